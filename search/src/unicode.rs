//! Makes equal what people write in several ways. In Wasm the tables are JavaScript's, since they would be larger
//! than all the rest.

/// These change no word: a soft hyphen, the dot that lowercase İ keeps, Arabic's tatweel and a zero-width joiner.
const IGNORED: [char; 4] = ['\u{ad}', '\u{307}', '\u{640}', '\u{200d}'];

/// In lowercase, and in Unicode's form NFKC.
pub fn normalize(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let normal = platform::lowercase_nfkc(text);
    normal.chars().filter(|letter| !IGNORED.contains(letter)).map(in_arabic_form).collect()
}

/// Persian has its own forms of two letters, and its writers use either.
fn in_arabic_form(letter: char) -> char {
    match letter {
        '\u{6a9}' => '\u{643}',
        '\u{6cc}' => '\u{64a}',
        _ => letter,
    }
}

/// A normalized word as people type it in a hurry.
pub fn without_accents(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    let mut plain = String::new();
    for letter in platform::nfd(word).chars() {
        match letter {
            // Accents, and the vowel signs of Hebrew and Arabic.
            '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' => {}
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ł' => plain.push('l'),
            'ø' => plain.push('o'),
            'ς' => plain.push('σ'),
            _ => plain.push(letter),
        }
    }
    plain
}

#[cfg(target_arch = "wasm32")]
mod platform {
    use js_sys::JsString;

    pub fn lowercase_nfkc(text: &str) -> String {
        JsString::from(text).normalize("NFKC").to_lower_case().into()
    }

    pub fn nfd(text: &str) -> String {
        JsString::from(text).normalize("NFD").into()
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod platform {
    use unicode_normalization::UnicodeNormalization;

    pub fn lowercase_nfkc(text: &str) -> String {
        text.nfkc().collect::<String>().to_lowercase()
    }

    pub fn nfd(text: &str) -> String {
        text.nfd().collect()
    }
}
