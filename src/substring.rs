//! Searches for one text in another, in linear time.
//!
//! `str`'s own search for a `&str` holds a slice that could panic, and the message of that panic brings Unicode's
//! tables with it. One use that the optimiser cannot see through, even of `str::contains` with a `char`, can add
//! several kilobytes to the gzipped binary.

use memchr::arch::all::twoway::Finder;

pub fn contains(text: &str, part: &str) -> bool {
    find(text, part).is_some()
}

pub fn find(text: &str, part: &str) -> Option<usize> {
    Finder::new(part.as_bytes()).find(text.as_bytes(), part.as_bytes())
}

pub fn split_once<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let (before, rest) = text.split_at_checked(find(text, separator)?)?;
    Some((before, rest.get(separator.len()..)?))
}

/// `letter` must be ASCII. `str`'s own backward search for a `char` is half a kilobyte more.
pub fn rfind(text: &str, letter: u8) -> Option<usize> {
    text.bytes().rposition(|byte| byte == letter)
}

pub fn rsplit_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let (before, rest) = text.split_at_checked(rfind(text, separator)?)?;
    Some((before, rest.get(1..)?))
}

/// An empty `old` is found nowhere.
pub fn replace(mut text: &str, old: &str, new: &str) -> String {
    let mut replaced = String::with_capacity(text.len());
    while let Some((before, after)) = split_once(text, old).filter(|_| !old.is_empty()) {
        replaced.push_str(before);
        replaced.push_str(new);
        text = after;
    }
    replaced + text
}

#[cfg(test)]
mod tests {
    use crate::substring::*;

    #[test]
    fn agrees_with_std() {
        let texts = ["", "a", "aa", "aaa", "ab", "aab", "abab", "ababa", "é", "aéébé", "éé", "😀a😀"];
        for (text, part) in texts.iter().flat_map(|&text| texts.map(|part| (text, part))) {
            assert_eq!(find(text, part), text.find(part), "{part:?} in {text:?}");
            assert_eq!(split_once(text, part), text.split_once(part), "{part:?} in {text:?}");
            assert_eq!(rsplit_once(text, b'a'), text.rsplit_once('a'), "in {text:?}");
            let replaced = if part.is_empty() { text.to_owned() } else { text.replace(part, "ab") };
            assert_eq!(replace(text, part, "ab"), replaced, "{part:?} in {text:?}");
        }
    }
}
