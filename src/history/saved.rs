//! The whole tree as one JSON value, with a record for each entry in the order written.

use super::History;
use super::record_read::Record;
use crate::error::{Code, Error, Result};
use crate::json::{self, Json, Kind, Path};
use crate::read::{self, Count};

pub const VERSION: u64 = 1;
/// The levels of JSON around a message in a record, and in what `to_json` gives.
pub const RECORD_LEVELS: usize = 1;
const SAVED_LEVELS: usize = RECORD_LEVELS + 2;

impl History {
    pub fn to_json(&self) -> String {
        json::object(|out| {
            out.field("version", VERSION).field("head", self.head_id());
            out.key("records").array(|out| self.log.since(0).iter().for_each(|entry| out.value(&**entry)));
        })
    }

    /// Reads one record at a time, since Wasm memory never shrinks.
    pub fn from_json(text: &str) -> Result<Self> {
        let (code, path) = (Code::InvalidInput, Path::Root("context"));
        let document = read::parse(text, SAVED_LEVELS, "the context", code)?;
        let saved = document.root();
        if saved.kind() != Kind::Object {
            return Err(read::expected("what toJSON gives", saved, &path, code));
        }
        check_version(saved, &path, code)?;
        let (records, records_path) = (saved.get("records"), Path::Key(&path, "records"));
        if records.kind() != Kind::Array {
            return Err(read::expected("an array", records, &records_path, code));
        }
        let mut history = Self::default();
        for (index, record) in records.items().enumerate() {
            let path = Path::Index(&records_path, index);
            history.add_record(Record::read(record, index, &path, code)?, &path, code)?;
        }
        let head: String = read::from_json(saved.get("head"), &Path::Key(&path, "head"), code)?;
        history.head =
            history.find(&head).map_err(|_| Error::new(code, "context.head names no record before it"))?;
        Ok(history)
    }
}

/// Comes before all else is read, since a newer version may differ in anything.
pub fn check_version(holder: Json, path: &Path, code: Code) -> Result<()> {
    let path = Path::Key(path, "version");
    match read::from_json(holder.get("version"), &path, code)? {
        Count(VERSION) => Ok(()),
        Count(newer) => {
            Err(Error::new(code, format!("{path} is {newer}, which only a newer agentfold can read")))
        }
    }
}
