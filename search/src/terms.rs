//! Turns words into terms, which are what an index holds and a query looks for.
//!
//! A word gives its stem, and the first letters of that stem. Those letters join the forms of a word in languages
//! that have no stemmer here, and the stem ranks a closer match higher.
//!
//! Words and terms are stored. After any change to either, raise `TERMS_VERSION` in pkg-template/memory/terms.ts.

use frostem::{Algorithm, Stemmer};

use crate::unicode::{normalize, without_accents};
use crate::words::{Token, characters, first_letters, has_own_meaning, tokens};

/// Two words that share this many letters count as related. One fewer joins "password" with "passport".
const PREFIX_LETTERS: usize = 5;
/// A word of this length is related to any that starts with it, as Turkish "iade" is to "iadesi".
const ROOT_LETTERS: usize = 4;

// In a query. A word that matches in full weighs 1.
const STEM_WEIGHT: f32 = 0.35;
const PREFIX_WEIGHT: f32 = 0.65;
const ROOT_WEIGHT: f32 = 0.15;
const CHARACTER_WEIGHT: f32 = 0.5;

// What a word and an unspaced character add to the length of a passage.
const WORD_LENGTH: u8 = 2;
const CHARACTER_LENGTH: u8 = 1;

/// They are indexed, but are looked for only by a query that has no other word, or that writes one as a name.
const ENGLISH_STOP_WORDS: &str = "\
    a about also am an and any are as at be been but by can could d did do does for from had has have he \
    her here him his how i if in into is it its just ll m me my no not of on or our re s she should so \
    some such t than that the their them then there these they this those to too ve very was we were what \
    when where which who whom why will with would you your";
const LONGEST_STOP_WORD: usize = "should".len();

/// Hebrew joins "the", "and", "in" and a few more to the front of a word.
const HEBREW_PARTICLES: [char; 7] = ['ה', 'ו', 'ב', 'ל', 'מ', 'ש', 'כ'];

#[derive(Debug, PartialEq)]
pub struct QueryTerm {
    /// The word of the query that it came from.
    pub word: String,
    pub term: String,
    pub weight: f32,
}

/// What a passage is made of.
#[derive(Clone, Copy)]
pub(crate) enum Unit<'a> {
    Word(&'a str),
    /// These two are of unspaced text.
    Character(&'a str),
    Pair(&'a str),
}

impl<'a> Unit<'a> {
    pub fn text(self) -> &'a str {
        let (Self::Word(text) | Self::Character(text) | Self::Pair(text)) = self;
        text
    }
}

#[derive(Clone, Copy)]
pub struct Analyzer {
    /// For words in Latin letters. Other scripts tell their own language well enough.
    latin: Algorithm,
}

impl Analyzer {
    /// `language` is a code of ISO 639-1. Any other text gives the default, which suits all languages.
    pub fn new(language: &str) -> Self {
        let latin = match language {
            "de" => Algorithm::German,
            "es" => Algorithm::Spanish,
            "fr" => Algorithm::French,
            "it" => Algorithm::Italian,
            "pt" => Algorithm::Portuguese,
            "tr" => Algorithm::Turkish,
            _ => Algorithm::English,
        };
        Self { latin }
    }

    /// Each term of a passage as often as it occurs, and the passage's length.
    pub fn passage_terms(self, text: &str) -> (Vec<String>, u32) {
        let (mut terms, mut length) = (Vec::new(), 0);
        for_each_unit(text, |unit| {
            let (more, added) = self.terms_of(unit);
            terms.extend(more);
            length += u32::from(added);
        });
        (terms, length)
    }

    /// No term comes twice.
    pub fn query_terms(self, query: &str) -> Vec<QueryTerm> {
        let (written, query) = (query, normalize(query));
        let is_stop_word = |token: &Token| match token {
            Token::Word(word) => self.is_stop_word(word) && !is_written_as_a_name(word, written),
            Token::Unspaced(_) => false,
        };
        let has_other_words = !tokens(&query).all(|token| is_stop_word(&token));

        let mut terms: Vec<QueryTerm> = Vec::new();
        for token in tokens(&query).filter(|token| !(has_other_words && is_stop_word(token))) {
            let (word, weighted) = match token {
                Token::Word(word) => (word, self.weighted_word_terms(word)),
                Token::Unspaced(text) => (text, weighted_character_terms(text)),
            };
            for (term, weight) in weighted {
                match terms.iter_mut().find(|known| known.term == term) {
                    Some(known) => known.weight = known.weight.max(weight),
                    None => terms.push(QueryTerm { word: word.to_owned(), term, weight }),
                }
            }
        }
        terms
    }

    /// The terms under which `unit` is indexed, and what it adds to its passage's length.
    pub(crate) fn terms_of(self, unit: Unit) -> (Vec<String>, u8) {
        let itself = || vec![unit.text().to_owned()];
        match unit {
            Unit::Word(word) if self.is_stop_word(word) => (itself(), 0),
            Unit::Word(word) if has_digit(word) => (vec![without_accents(word)], WORD_LENGTH),
            Unit::Word(word) => (self.word_terms(word), WORD_LENGTH),
            Unit::Character(_) => (itself(), CHARACTER_LENGTH),
            Unit::Pair(_) => (itself(), 0),
        }
    }

    fn word_terms(self, word: &str) -> Vec<String> {
        let mut terms = Vec::new();
        for stem in self.stems(word) {
            let plain = self.plain_stem(word, &stem);
            terms.extend([stem, prefix_term(&plain, ROOT_LETTERS), prefix_term(&plain, PREFIX_LETTERS)]);
        }
        terms.dedup();
        terms
    }

    fn weighted_word_terms(self, word: &str) -> Vec<(String, f32)> {
        if has_digit(word) {
            return vec![(without_accents(word), 1.0)];
        }
        if self.is_stop_word(word) {
            // It may be another language's word without its accents, as "me" is for Vietnamese "mẹ".
            return vec![(word.to_owned(), 1.0), (prefix_term(word, PREFIX_LETTERS), ROOT_WEIGHT)];
        }
        let mut terms = Vec::new();
        for stem in self.stems(word) {
            terms.push((prefix_term(&self.plain_stem(word, &stem), PREFIX_LETTERS), PREFIX_WEIGHT));
            terms.push((stem, STEM_WEIGHT));
        }
        // These two go by the word, since the English stemmer shortens other languages' roots: "iade" gives "iad".
        let root = first_letters(word, ROOT_LETTERS);
        if root == word {
            terms.push((prefix_term(&without_accents(word), ROOT_LETTERS), PREFIX_WEIGHT));
        } else if !self.is_stop_word(root) {
            terms.extend(self.stems(root).into_iter().map(|stem| (stem, ROOT_WEIGHT)));
        }
        terms
    }

    /// The English stemmer does not know accented vowels, and so would treat "días" otherwise than "dias".
    fn plain_stem(self, word: &str, stem: &str) -> String {
        let plain = without_accents(word);
        if self.latin == Algorithm::English && plain != word && plain.is_ascii() {
            return Stemmer::new(self.latin).stem(&plain).into_owned();
        }
        without_accents(stem)
    }

    /// There are two if the word can be read in two ways.
    fn stems(self, word: &str) -> Vec<String> {
        let algorithm = match word.chars().next().unwrap_or_default() {
            '\u{400}'..='\u{52f}' => Algorithm::Russian,
            '\u{590}'..='\u{5ff}' => return hebrew_stems(word),
            '\u{600}'..='\u{6ff}' => Algorithm::Arabic,
            '\u{900}'..='\u{97f}' => Algorithm::Hindi,
            _ => self.latin,
        };
        vec![Stemmer::new(algorithm).stem(word).into_owned()]
    }

    fn is_stop_word(self, word: &str) -> bool {
        self.latin == Algorithm::English
            && word.len() <= LONGEST_STOP_WORD
            && ENGLISH_STOP_WORDS.split_ascii_whitespace().any(|stop_word| stop_word == word)
    }
}

pub(crate) fn for_each_unit(text: &str, mut visit: impl FnMut(Unit)) {
    for token in tokens(&normalize(text)) {
        match token {
            Token::Word(word) => visit(Unit::Word(word)),
            Token::Unspaced(text) => {
                for (character, pair) in characters(text) {
                    visit(Unit::Character(character));
                    pair.into_iter().for_each(|pair| visit(Unit::Pair(pair)));
                }
            }
        }
    }
}

fn weighted_character_terms(text: &str) -> Vec<(String, f32)> {
    let mut terms = Vec::new();
    for (character, pair) in characters(text) {
        if character == text || character.starts_with(has_own_meaning) {
            terms.push((character.to_owned(), CHARACTER_WEIGHT));
        }
        terms.extend(pair.map(|pair| (pair.to_owned(), CHARACTER_WEIGHT)));
    }
    terms
}

/// Whether `query` has the stop word as in "ask Will", "the IT desk" or "vitamin d".
fn is_written_as_a_name(stop_word: &str, query: &str) -> bool {
    let has_lowercase = query.bytes().any(|byte| byte.is_ascii_lowercase());
    let mut starts_sentence = true;
    query.split_ascii_whitespace().any(|written| {
        let word = written.trim_matches(|letter: char| letter.is_ascii_punctuation());
        let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
        let has_own_capital = has_lowercase && capitals > usize::from(starts_sentence) && word != "I";
        let is_lone_letter = matches!(stop_word, "d" | "m" | "s" | "t");
        starts_sentence = written.ends_with(['.', '!', '?', ':']);
        word.eq_ignore_ascii_case(stop_word) && (has_own_capital || is_lone_letter)
    })
}

/// Such a word is a number or a code, which must match in full.
fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

fn prefix_term(word: &str, letters: usize) -> String {
    [first_letters(word, letters), "*"].concat()
}

fn hebrew_stems(word: &str) -> Vec<String> {
    let bare = word.strip_prefix(HEBREW_PARTICLES).filter(|rest| rest.chars().count() >= 3);
    [Some(word), bare].into_iter().flatten().map(str::to_owned).collect()
}
