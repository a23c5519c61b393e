//! The passages that have one word. Each is its distance from the one before, and then a byte with the count.
//! A passage comes again if its count needs more.

#[derive(Default)]
pub struct Postings {
    bytes: Vec<u8>,
    last: u32,
}

impl Postings {
    /// Counts one more occurrence.
    pub fn count(&mut self, passage: u32) {
        match self.bytes.last_mut() {
            Some(count) if self.last == passage && *count < u8::MAX => *count += 1,
            _ => self.push(passage, 1),
        }
    }

    /// `passage` is never before the last one.
    #[inline(always)]
    pub fn push(&mut self, passage: u32, count: u8) {
        write_number(passage.wrapping_sub(self.last), &mut self.bytes);
        self.bytes.push(count);
        self.last = passage;
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Each passage of [`Postings::as_bytes`], with its count.
pub fn read(mut bytes: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let mut passage = 0_u32;
    std::iter::from_fn(move || {
        passage = passage.wrapping_add(read_number(&mut bytes)?);
        Some((passage as usize, *bytes.split_off_first()?))
    })
}

/// In LEB128.
#[inline(always)]
pub fn write_number(mut number: u32, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline(always)]
pub fn read_number(bytes: &mut &[u8]) -> Option<u32> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & 0x7f).checked_shl(shift)?;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}
