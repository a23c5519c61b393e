//! Hash tables of positions. With these two kinds of key, std's `HashMap` is 1.6 KB larger in the gzipped binary.

use super::hash::fingerprint;

/// Positions by fingerprint, or by any other number.
#[derive(Default)]
pub struct Positions {
    /// A key is in the first slot that was free, counting from its hash. The length is 0 or a power of two.
    slots: Vec<Option<Slot>>,
    used_slots: usize,
}

#[derive(Clone, Copy)]
struct Slot {
    key: u64,
    /// A removed key keeps its slot, since other keys may lie beyond it.
    position: Option<usize>,
}

impl Positions {
    pub fn get(&self, key: u64) -> Option<usize> {
        self.slots.get(self.index_of(key))?.as_ref()?.position
    }

    pub fn contains(&self, key: u64) -> bool {
        self.get(key).is_some()
    }

    /// Gives the position that the key had.
    pub fn insert(&mut self, key: u64, position: usize) -> Option<usize> {
        if self.used_slots * 4 >= self.slots.len() * 3 {
            self.grow();
        }
        let index = self.index_of(key);
        let earlier = self.slots.get_mut(index)?.replace(Slot { key, position: Some(position) });
        self.used_slots += usize::from(earlier.is_none());
        earlier?.position
    }

    pub fn insert_if_new(&mut self, key: u64, position: usize) {
        if !self.contains(key) {
            self.insert(key, position);
        }
    }

    pub fn remove(&mut self, key: u64) -> Option<usize> {
        let index = self.index_of(key);
        self.slots.get_mut(index)?.as_mut()?.position.take()
    }

    /// That of the key's slot, or of the free one that it would get.
    fn index_of(&self, key: u64) -> usize {
        let mask = self.slots.len().saturating_sub(1);
        // Keys that count up must not fill a row of slots. A product's high bits are its best.
        let mut index =
            key.wrapping_mul(0x9e37_79b9_7f4a_7c15).unbounded_shr(64 - mask.count_ones()) as usize;
        while matches!(self.slots.get(index), Some(Some(slot)) if slot.key != key) {
            index = (index + 1) & mask;
        }
        index
    }

    fn grow(&mut self) {
        let slots = vec![None; (self.slots.len() * 2).max(4)];
        for slot in &std::mem::replace(self, Self { slots, used_slots: 0 }).slots {
            if let Some(Slot { key, position: Some(position) }) = *slot {
                self.insert(key, position);
            }
        }
    }
}

/// Positions in a list, by name.
#[derive(Default)]
pub struct NameIndex {
    /// A removed name stays, without a position.
    entries: Vec<(String, Option<usize>)>,
    /// Of `entries`, by `key_of` the name.
    indices: Positions,
}

impl NameIndex {
    pub fn get(&self, name: &str) -> Option<usize> {
        self.entry(self.key_of(name))?.1
    }

    pub fn contains(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Gives the position that the name had.
    pub fn insert(&mut self, name: &str, position: usize) -> Option<usize> {
        let key = self.key_of(name);
        if let Some(index) = self.indices.get(key) {
            return self.entries.get_mut(index)?.1.replace(position);
        }
        self.indices.insert(key, self.entries.len());
        self.entries.push((name.to_owned(), Some(position)));
        None
    }

    pub fn remove(&mut self, name: &str) -> Option<usize> {
        let index = self.indices.get(self.key_of(name))?;
        self.entries.get_mut(index)?.1.take()
    }

    /// Its fingerprint, or the next number that no other name has.
    fn key_of(&self, name: &str) -> u64 {
        let mut key = fingerprint(0, name.as_bytes());
        while self.entry(key).is_some_and(|(other, _)| other != name) {
            key = key.wrapping_add(1);
        }
        key
    }

    fn entry(&self, key: u64) -> Option<&(String, Option<usize>)> {
        self.entries.get(self.indices.get(key)?)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use crate::json::*;

    #[test]
    fn both_agree_with_std() {
        for (key_count, shift) in [(1, 0), (7, 0), (3_000, 0), (3_000, 3), (3_000, 52)] {
            let (mut positions, mut names) = (Positions::default(), NameIndex::default());
            let mut expected = HashMap::new();
            for step in 0..20_000_usize {
                let random = fingerprint(0, &step.to_le_bytes()) >> 8;
                let key = (random / 3 % key_count) << shift;
                let name = key.to_string();
                let (position, named, wanted) = match random % 3 {
                    0 => (positions.get(key), names.get(&name), expected.get(&key).copied()),
                    1 => (positions.remove(key), names.remove(&name), expected.remove(&key)),
                    _ => (positions.insert(key, step), names.insert(&name, step), expected.insert(key, step)),
                };
                assert_eq!((position, named), (wanted, wanted), "{key} at step {step}");
            }
        }
    }

    #[test]
    fn tells_apart_names_with_one_fingerprint() {
        let mut names = NameIndex::default();
        names.insert("first", 1);
        names.indices.insert(fingerprint(0, b"second"), 0);
        assert_eq!(names.insert("second", 2), None);
        assert_eq!((names.get("first"), names.get("second")), (Some(1), Some(2)));
    }
}
