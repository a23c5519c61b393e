//! The vectors of one model, side by side in memory. A scan of scattered vectors takes three times as long.

use crate::vector::{Probe, Vector};

/// One block for all would need room for two copies of itself whenever it grew.
const BLOCK_BYTES: usize = 256 * 1024;

pub struct VectorTable {
    pub model: u16,
    pub dimensions: usize,
    /// All but the last are full.
    blocks: Vec<Vec<i8>>,
    /// In the order of their passages.
    rows: Vec<Row>,
}

struct Row {
    passage: u32,
    inverse_norm: f32,
}

impl VectorTable {
    /// `dimensions` is not 0.
    pub fn new(model: u16, dimensions: usize) -> Self {
        Self { model, dimensions, blocks: Vec::new(), rows: Vec::new() }
    }

    pub fn add(&mut self, passage: u32, vector: &Vector) {
        if self.rows.len().is_multiple_of(self.rows_in_block()) {
            // The first block starts small, since most memories are.
            let rows = if self.blocks.is_empty() { 0 } else { self.rows_in_block() };
            self.blocks.push(Vec::with_capacity(rows * self.dimensions));
        }
        if let Some(block) = self.blocks.last_mut() {
            block.extend_from_slice(&vector.0);
        }
        self.rows.push(Row { passage, inverse_norm: vector.inverse_norm() });
    }

    pub fn get(&self, passage: u32) -> Option<Vector> {
        let row = self.rows.binary_search_by_key(&passage, |row| row.passage).ok()?;
        let block = self.blocks.get(row / self.rows_in_block())?;
        Some(Vector(block.chunks_exact(self.dimensions).nth(row % self.rows_in_block())?.to_vec()))
    }

    /// Writes the similarity of each visible passage that has a vector here. Both slices are by passage.
    pub fn compare(&self, probe: &Probe, is_visible: &[bool], similarities: &mut [f32]) {
        for (block, rows) in self.blocks.iter().zip(self.rows.chunks(self.rows_in_block())) {
            for (values, row) in block.chunks_exact(self.dimensions).zip(rows) {
                let passage = row.passage as usize;
                if let (Some(true), Some(similarity)) =
                    (is_visible.get(passage), similarities.get_mut(passage))
                {
                    *similarity = probe.similarity(values, row.inverse_norm);
                }
            }
        }
    }

    fn rows_in_block(&self) -> usize {
        BLOCK_BYTES.div_ceil(self.dimensions)
    }
}
