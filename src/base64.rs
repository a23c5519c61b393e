//! Base64 with the standard alphabet and padding. The crates for it are over a kilobyte larger in the gzipped binary.

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

pub fn encode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len().div_ceil(3) * 4);
    for group in bytes.chunks(3) {
        let bits =
            group.iter().fold(0, |bits, &byte| bits << 8 | usize::from(byte)) << (8 * (3 - group.len()));
        for place in 0..4 {
            let letter = ALPHABET.get(bits >> (18 - 6 * place) & 63).filter(|_| place <= group.len());
            text.push(letter.map_or('=', |&letter| letter.into()));
        }
    }
    text
}

/// `None` unless `text` is what [`encode`] gives for some bytes.
pub fn decode(text: &str) -> Option<Vec<u8>> {
    let ([letters @ .., b'=', b'='] | [letters @ .., b'='] | letters) = text.as_bytes();
    let mut bytes = Vec::with_capacity(text.len() / 4 * 3);
    // The bits that make no whole byte yet.
    let (mut bits, mut bit_count) = (0, 0);
    for &letter in letters {
        bits = bits << 6 | u32::from(value_of(letter)?);
        bit_count += 6;
        if bit_count >= 8 {
            bit_count -= 8;
            bytes.push((bits >> bit_count) as u8);
            bits &= (1 << bit_count) - 1;
        }
    }
    (text.len().is_multiple_of(4) && bits == 0).then_some(bytes)
}

fn value_of(letter: u8) -> Option<u8> {
    match letter {
        b'A'..=b'Z' => Some(letter - b'A'),
        b'a'..=b'z' => Some(letter - b'a' + 26),
        b'0'..=b'9' => Some(letter - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use base64ct::{Base64, Encoding};

    use crate::base64::*;

    #[test]
    fn encodes_as_base64ct_does() {
        let bytes: Vec<u8> = (0..=255).chain((0..=255).rev()).collect();
        for part in (1..8).flat_map(|length| bytes.windows(length)).chain([&[][..], &bytes]) {
            assert_eq!(encode(part), Base64::encode_string(part));
            assert_eq!(decode(&encode(part)).as_deref(), Some(part));
        }
    }

    #[test]
    fn refuses_what_base64ct_does() {
        let mut texts = vec![String::new()];
        for _ in 0..6 {
            for text in
                texts.iter().flat_map(|text| [text.clone(), format!("Zm9v{text}"), format!("{text}Zg==")])
            {
                assert_eq!(decode(&text), Base64::decode_vec(&text).ok(), "{text:?}");
            }
            texts = texts
                .iter()
                .flat_map(|text| "AQE/=-é".chars().map(move |it| format!("{text}{it}")))
                .collect();
        }
    }
}
