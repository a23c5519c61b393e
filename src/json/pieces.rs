//! JSON text that stays in the pieces which it shares with others. Wasm memory never shrinks, so a whole
//! history is not copied within it.

use std::rc::Rc;

/// Large enough that a block costs more to copy than to hand over, and small enough to stay in the cache.
const BLOCK: usize = 16 << 10;

/// Each piece holds values, or opens or closes a list of them. The commas between pieces are implied.
#[derive(Default)]
pub struct Pieces {
    /// The first piece, which no other text shares.
    start: String,
    rest: Vec<Rc<str>>,
}

impl Pieces {
    pub fn new(start: String, rest: Vec<Rc<str>>) -> Self {
        Self { start, rest }
    }

    pub fn is_empty(&self) -> bool {
        self.start.is_empty() && self.rest.is_empty()
    }

    /// In bytes.
    pub fn length(&self) -> usize {
        let mut length = 0;
        self.each(|has_comma, piece| length += usize::from(has_comma) + piece.len());
        length
    }

    /// Writes the text in blocks, which may part a character.
    pub fn write(&self, write: &mut dyn FnMut(&[u8])) {
        let mut block = Vec::with_capacity(BLOCK + 1);
        self.each(|has_comma, piece| {
            if has_comma {
                block.push(b',');
            }
            if block.len() + piece.len() > BLOCK {
                write(&block);
                block.clear();
            }
            if piece.len() > BLOCK { write(piece) } else { block.extend_from_slice(piece) }
        });
        write(&block);
    }

    /// Visits each piece, with whether a comma comes before it.
    #[inline(always)]
    fn each(&self, mut visit: impl FnMut(bool, &[u8])) {
        visit(false, self.start.as_bytes());
        let mut follows_value = !matches!(self.start.as_bytes(), [] | [.., b'[']);
        for piece in &self.rest {
            let piece = piece.as_bytes();
            visit(follows_value && !matches!(piece, [b']', ..]), piece);
            follows_value = !matches!(piece, [.., b'[']);
        }
    }
}
