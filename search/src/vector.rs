//! Vectors in one byte for each dimension. Only their direction is kept, since that is all that a cosine depends on.

use base64ct::{Base64, Encoding};
use wide::{i8x16, i16x16, i32x8};

const LANES: usize = 16;

#[derive(Default)]
pub struct Vector {
    values: Box<[i8]>,
    inverse_norm: f32,
}

/// A query's vector. There is only one, so it can keep more precision.
pub struct Probe {
    blocks: Vec<i16x16>,
    /// The values that do not fill a block.
    rest: Vec<i16>,
    inverse_norm: f32,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        Self::of_bytes(scaled(values, f32::from(i8::MAX)).map(|value| value as i8).collect())
    }

    /// The inverse of [`Vector::encode`].
    pub fn decode(text: &str) -> Option<Self> {
        let bytes = Base64::decode_vec(text).ok()?;
        Some(Self::of_bytes(bytemuck::cast_slice(&bytes).into()))
    }

    /// The stored form: base64 of the signed bytes.
    pub fn encode(&self) -> String {
        Base64::encode_string(bytemuck::cast_slice(&self.values))
    }

    fn of_bytes(values: Box<[i8]>) -> Self {
        let inverse_norm = inverse_norm(values.iter().map(|&value| i32::from(value)));
        Self { values, inverse_norm }
    }
}

impl Probe {
    pub fn new(values: &[f32]) -> Self {
        // No sum of products may overflow 32 bits.
        let largest = (i32::MAX as usize / 128 / values.len().max(1)).min(i16::MAX as usize);
        let values: Vec<i16> = scaled(values, largest as f32).map(|value| value as i16).collect();
        let (blocks, rest) = values.as_chunks::<LANES>();
        Self {
            blocks: blocks.iter().copied().map(i16x16::new).collect(),
            rest: rest.to_vec(),
            inverse_norm: inverse_norm(values.iter().map(|&value| i32::from(value))),
        }
    }

    /// The cosine of their angle.
    pub fn similarity(&self, vector: &Vector) -> f32 {
        let (blocks, rest) = vector.values.as_chunks::<LANES>();
        let mut sums = i32x8::ZERO;
        for (ours, &theirs) in self.blocks.iter().zip(blocks) {
            sums += ours.dot(i16x16::from_i8x16(i8x16::new(theirs)));
        }
        let rest = self.rest.iter().zip(rest).map(|(&ours, &theirs)| i32::from(ours) * i32::from(theirs));
        let dot = sums.reduce_add() + rest.sum::<i32>();
        (dot as f32 * self.inverse_norm * vector.inverse_norm).clamp(-1.0, 1.0)
    }
}

/// Whole numbers, of which the one furthest from zero is `largest` or its negative.
fn scaled(values: &[f32], largest: f32) -> impl Iterator<Item = f32> {
    let furthest = values.iter().fold(f32::MIN_POSITIVE, |furthest, value| furthest.max(value.abs()));
    values.iter().map(move |value| (value / furthest * largest).round_ties_even())
}

/// It is 0 for a vector of zeros, which is then similar to nothing.
fn inverse_norm(values: impl Iterator<Item = i32>) -> f32 {
    let squares: i64 = values.map(|value| i64::from(value * value)).sum();
    if squares == 0 { 0.0 } else { (squares as f32).sqrt().recip() }
}
