//! However a stream is cut, its events are those that a plain reading of the whole gives.

use agentfold::internals::wire::EventSource;

use super::chunks;

pub fn sse(bytes: &[u8]) -> bool {
    let mut events = Vec::new();
    let mut note = |data: &[u8]| {
        events.push(data.to_vec());
        Ok(())
    };
    let mut source = EventSource::default();
    for chunk in chunks(bytes) {
        source.push(chunk, &mut note).unwrap();
        assert!(source.waiting() <= bytes.len());
    }
    source.finish(&mut note).unwrap();
    assert_eq!(events, read_whole(bytes));
    !events.is_empty()
}

fn read_whole(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut events = vec![Vec::new()];
    for line in with_line_feeds(bytes).split(|&byte| byte == b'\n') {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        match line.strip_prefix(b"data:") {
            Some(data) => events.last_mut().unwrap().push(data.to_vec()),
            None if line.is_empty() => events.push(Vec::new()),
            None => {}
        }
    }
    let joined = events.iter().map(|lines| lines.join(&b'\n').trim_ascii().to_vec());
    joined.filter(|data| !data.is_empty()).collect()
}

fn with_line_feeds(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\r' if bytes.get(index + 1) == Some(&b'\n') => {}
            b'\r' => plain.push(b'\n'),
            _ => plain.push(byte),
        }
    }
    plain
}
