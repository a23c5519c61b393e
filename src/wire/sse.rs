//! Server-sent events, from chunks that may end at any byte.
//!
//! Only `data` is read: every protocol repeats an event's name in its payload.

use crate::error::Result;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const MAX_STRAY: usize = 64 << 10;

type OnEvent<'a> = dyn FnMut(&[u8]) -> Result<()> + 'a;

#[derive(Default)]
pub struct EventSource {
    /// A line whose end has not come.
    line: Vec<u8>,
    data: Vec<u8>,
    after_carriage_return: bool,
    /// Lines that are not SSE. Gemini reports an error so, and a proxy's page is nothing else.
    pub stray: Vec<u8>,
}

impl EventSource {
    pub fn push(&mut self, mut chunk: &[u8], on_event: &mut OnEvent) -> Result<()> {
        while let Some((&first, rest)) = chunk.split_first() {
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                chunk = rest;
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk).and_then(|end| chunk.split_at_checked(end));
            let Some((line, [ending, rest @ ..])) = end else { break };
            self.after_carriage_return = *ending == b'\r';
            self.end_line(line, on_event)?;
            chunk = rest;
        }
        self.line.extend_from_slice(chunk);
        Ok(())
    }

    /// The last event may lack its blank line, and even its line's end.
    pub fn finish(&mut self, on_event: &mut OnEvent) -> Result<()> {
        self.end_line(&[], on_event)?;
        self.read_line(&[], on_event)
    }

    /// How many bytes wait for the end of their event.
    pub fn waiting(&self) -> usize {
        self.line.len() + self.data.len()
    }

    fn end_line(&mut self, end: &[u8], on_event: &mut OnEvent) -> Result<()> {
        if self.line.is_empty() {
            return self.read_line(end, on_event);
        }
        let mut line = std::mem::take(&mut self.line);
        line.extend_from_slice(end);
        self.read_line(&line, on_event)
    }

    fn read_line(&mut self, line: &[u8], on_event: &mut OnEvent) -> Result<()> {
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        if let Some(data) = line.strip_prefix(b"data:") {
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        } else if line.is_empty() {
            let data = self.data.trim_ascii();
            if !data.is_empty() {
                on_event(data)?;
            }
            self.data.clear();
        } else if !is_other_field(line) && self.stray.len() < MAX_STRAY {
            self.stray.extend_from_slice(line);
            self.stray.push(b' ');
        }
        Ok(())
    }
}

fn is_other_field(line: &[u8]) -> bool {
    [":", "event:", "id:", "retry:"].iter().any(|name| line.starts_with(name.as_bytes()))
}
