//! Tells what each line of a Markdown text is, as far as splitting needs to know. Plain text passes as paragraphs.
//!
//! A full parser, such as pulldown-cmark, is about as large as this whole module may be.

use std::ops::Range;

/// In bytes. A longer line is text that only looks like a heading, and is not repeated in every passage.
const LONGEST_HEADING: usize = 300;

pub struct Line {
    /// Without its line break. For a heading that is underlined, it covers both lines.
    pub range: Range<usize>,
    pub kind: LineKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    Blank,
    Text,
    /// Within a code fence or front matter, or one of its marks.
    Fenced,
    /// With its level, from 1.
    Heading(usize),
}

/// A run of one character at the start of a line.
#[derive(Clone, Copy)]
struct Marks<'a> {
    mark: char,
    count: usize,
    indent: usize,
    rest: &'a str,
}

pub fn lines(text: &str) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut fence: Option<Marks> = None;
    let mut start = 0;
    for line in text.split('\n') {
        let range = start..start + line.len();
        start = range.end + 1;
        let kind = match (fence_in_list_item(line).or(Marks::of(line)), fence) {
            (marks, Some(open)) => {
                fence.take_if(|_| marks.is_some_and(|marks| marks.closes(open)));
                LineKind::Fenced
            }
            (None, None) => LineKind::Blank,
            (Some(marks), None) if marks.opens_fence() || (lines.is_empty() && has_front_matter(text)) => {
                fence = Some(marks);
                LineKind::Fenced
            }
            (Some(marks), None) => {
                if let (Some(level), Some(title)) = (marks.underline_level(), lone_last_line(&mut lines)) {
                    *title = Line { range: title.range.start..range.end, kind: LineKind::Heading(level) };
                    continue;
                }
                let level = marks.heading_level().filter(|_| line.len() <= LONGEST_HEADING);
                level.map_or(LineKind::Text, LineKind::Heading)
            }
        };
        lines.push(Line { range, kind });
    }
    lines
}

/// Its first line is `---` or `+++`, a field follows at once, and a later line is as the first.
fn has_front_matter(text: &str) -> bool {
    let mut lines = text.split('\n');
    let Some(mark @ ("---" | "+++")) = lines.next() else { return false };
    let has_field = mark == "+++" || lines.next().is_some_and(|field| field.contains(':'));
    has_field && lines.any(|line| line == mark)
}

/// A fence may open right after an item's bullet or number.
fn fence_in_list_item(line: &str) -> Option<Marks<'_>> {
    let is_of_marker = |letter| matches!(letter, ' ' | '-' | '*' | '+' | '.' | ')' | '0'..='9');
    Marks::of(line.trim_start_matches(is_of_marker)).filter(|marks| marks.opens_fence())
}

/// The last line, if it is a whole paragraph and is short enough for a heading.
fn lone_last_line(lines: &mut [Line]) -> Option<&mut Line> {
    let (last, before) = lines.split_last_mut()?;
    let is_lone = before.last().is_none_or(|line| line.kind != LineKind::Text);
    (is_lone && last.kind == LineKind::Text && last.range.len() <= LONGEST_HEADING).then_some(last)
}

impl<'a> Marks<'a> {
    /// `None` for a blank line.
    fn of(line: &'a str) -> Option<Self> {
        let text = line.trim_start();
        let mark = text.chars().next()?;
        let rest = text.trim_start_matches(mark);
        Some(Self { mark, count: text.len() - rest.len(), indent: line.len() - text.len(), rest })
    }

    fn opens_fence(self) -> bool {
        self.count >= 3 && (self.mark == '~' || (self.mark == '`' && !self.rest.contains('`')))
    }

    fn closes(self, open: Marks) -> bool {
        self.mark == open.mark && self.count >= open.count && self.rest.trim().is_empty()
    }

    fn heading_level(self) -> Option<usize> {
        let has_title = self.rest.starts_with([' ', '\t']) && !self.rest.trim().is_empty();
        (self.mark == '#' && self.count <= 6 && self.indent <= 3 && has_title).then_some(self.count)
    }

    fn underline_level(self) -> Option<usize> {
        let is_underline = (2..=LONGEST_HEADING).contains(&self.count) && self.rest.trim().is_empty();
        match self.mark {
            '=' if is_underline => Some(1),
            '-' if is_underline => Some(2),
            _ => None,
        }
    }
}
