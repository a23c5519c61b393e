//! A hash that is the same in every release and on every machine, so that it may be stored or sent.

/// FNV-1a from a mixed seed. To hash several pieces, pass one result as the next `seed`; start with 0.
pub fn fingerprint(seed: u64, bytes: &[u8]) -> u64 {
    extend_fingerprint((seed ^ 0xcbf2_9ce4_8422_2325).wrapping_mul(0x9e37_79b9_7f4a_7c15), bytes)
}

/// Given the fingerprint of a text's start, gives that of the start and `bytes` as one text.
pub fn extend_fingerprint(start: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(start, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
