//! Tables of positions. Both kinds share one `HashMap`, since each type of key would be compiled again.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::hash::fingerprint;

/// Positions by fingerprint, or by any other key that is well mixed already.
#[derive(Default)]
pub struct Positions(HashMap<u64, usize, BuildHasherDefault<Unhashed>>);

impl Positions {
    pub fn get(&self, key: u64) -> Option<usize> {
        self.0.get(&key).copied()
    }

    pub fn contains(&self, key: u64) -> bool {
        self.get(key).is_some()
    }

    /// Gives the position that the key had.
    pub fn insert(&mut self, key: u64, position: usize) -> Option<usize> {
        self.0.insert(key, position)
    }

    pub fn insert_if_new(&mut self, key: u64, position: usize) {
        if !self.contains(key) {
            self.insert(key, position);
        }
    }

    pub fn remove(&mut self, key: u64) -> Option<usize> {
        self.0.remove(&key)
    }
}

#[derive(Default)]
struct Unhashed(u64);

impl Hasher for Unhashed {
    fn write(&mut self, bytes: &[u8]) {
        self.write_u64(fingerprint(self.0, bytes));
    }

    fn write_u64(&mut self, key: u64) {
        // Wasm's table reads only the low half, and a product's low bits are its worst.
        self.0 = key ^ (key >> 32);
    }

    fn finish(&self) -> u64 {
        self.0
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
    use crate::json::*;

    #[test]
    fn tells_apart_names_with_one_fingerprint() {
        let mut names = NameIndex::default();
        names.insert("first", 1);
        names.indices.insert(fingerprint(0, b"second"), 0);
        assert_eq!(names.insert("second", 2), None);
        assert_eq!((names.get("first"), names.get("second")), (Some(1), Some(2)));
    }
}
