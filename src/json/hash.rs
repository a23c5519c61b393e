//! A hash that is the same in every release and on every machine, so that it may be stored or sent.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Positions by fingerprint, or by any other key that is well mixed already.
pub type Positions = HashMap<u64, usize, BuildHasherDefault<Unhashed>>;

/// Positions in a list, by name.
pub type NameIndex = HashMap<String, usize, BuildHasherDefault<Unhashed>>;

#[derive(Default)]
pub struct Unhashed(u64);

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

/// FNV-1a from a mixed seed. To hash several pieces, pass one result as the next `seed`; start with 0.
pub fn fingerprint(seed: u64, bytes: &[u8]) -> u64 {
    extend_fingerprint((seed ^ 0xcbf2_9ce4_8422_2325).wrapping_mul(0x9e37_79b9_7f4a_7c15), bytes)
}

/// Given the fingerprint of a text's start, gives that of the start and `bytes` as one text.
pub fn extend_fingerprint(start: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(start, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
