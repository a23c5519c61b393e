//! The words of some passages, in a form that is stored beside them. An index loads it several times as fast as it would
//! read the passages. It holds no stems, so it serves any language.
//!
//! Each word is its text, with its kind as the first letter, and then its postings. Both come after their length.

use rustc_hash::FxHashMap;

use crate::hash::fnv1a;
use crate::postings::{Postings, read_number, write_number};
use crate::terms::{Unit, for_each_unit};

/// The passages are numbered from 0.
pub fn word_list<'a>(passages: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let mut words: Vec<(String, Postings)> = Vec::new();
    let mut places = FxHashMap::default();
    for (passage, text) in (0..).zip(passages) {
        for_each_unit(text, |unit| {
            let place = *places.entry(fnv1a(unit.text().as_bytes())).or_insert_with(|| {
                words.push(([kind_of(unit), unit.text()].concat(), Postings::default()));
                words.len() as u32 - 1
            });
            if let Some((_, postings)) = words.get_mut(place as usize) {
                postings.count(passage);
            }
        });
    }

    let mut list = Vec::new();
    for (word, postings) in &words {
        for part in [word.as_bytes(), postings.as_bytes()] {
            write_number(part.len() as u32, &mut list);
            list.extend_from_slice(part);
        }
    }
    list
}

/// Takes the first word and its postings off `list`. `None` if the list is damaged.
pub fn take_word<'a>(list: &mut &'a [u8]) -> Option<(Unit<'a>, &'a [u8])> {
    let (kind, text) = str::from_utf8(take_part(list)?).ok()?.split_at_checked(1)?;
    let unit = match kind {
        "w" => Unit::Word(text),
        "c" => Unit::Character(text),
        "p" => Unit::Pair(text),
        _ => return None,
    };
    Some((unit, take_part(list)?))
}

fn kind_of(unit: Unit) -> &'static str {
    match unit {
        Unit::Word(_) => "w",
        Unit::Character(_) => "c",
        Unit::Pair(_) => "p",
    }
}

fn take_part<'a>(list: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = read_number(list)? as usize;
    list.split_off(..length)
}
