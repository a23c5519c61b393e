//! Settles what one model takes: the table's rows, then what its refusals showed, then the caller's own `compat`.

use std::rc::Rc;

use super::Compat;
use super::condition::{Subject, own_name};
use super::table::{DEFAULTS, ROWS, SERVERS};
use crate::error::{Code, Result};
use crate::json::{self, Document, Json, Kind, Path};
use crate::read;
use crate::substring;

const COMPAT: Path = Path::Root("compat");

/// A model, as far as the table goes by it.
pub struct Target<'a> {
    pub protocol: &'a str,
    pub origin: &'a str,
    pub model: &'a str,
}

pub struct Profile {
    /// The rows that are about the model, the most particular last.
    rows: Vec<&'static str>,
    /// The caller's `compat`, as JSON. Empty if there is none.
    own: String,
    pub compat: Rc<Compat>,
}

impl Profile {
    /// An error's message starts with `compat`.
    pub fn new(target: &Target, own: String) -> Result<Self> {
        let server = server_of(target, Document::trusted(&own).root())?;
        let subject = Subject { protocol: target.protocol, server, model: &own_name(target.model) };
        let matching = ROWS.iter().filter(|(conditions, _)| conditions.iter().all(|it| it.holds(&subject)));
        let rows: Vec<_> = matching.map(|&(_, fields)| fields).collect();
        let compat = settle(&rows, &[], &own)?;
        Ok(Self { rows, own, compat })
    }

    /// `changes` are JSON objects of `Compat`'s fields. None of them overrules the caller.
    pub fn with(&self, changes: &[&str]) -> Rc<Compat> {
        let changed = (!changes.is_empty()).then(|| settle(&self.rows, changes, &self.own).ok());
        changed.flatten().unwrap_or_else(|| self.compat.clone())
    }
}

fn server_of(target: &Target, own: Json) -> Result<&'static str> {
    if own.is_set() && own.kind() != Kind::Object {
        return Err(read::expected("an object", own, &COMPAT, Code::InvalidConfig));
    }
    let names = SERVERS.map(|(name, _)| name);
    let index = match own.get("profile") {
        name if name.is_set() => {
            Some(read::choice(&names, name, &Path::Key(&COMPAT, "profile"), Code::InvalidConfig)?)
        }
        _ => {
            let host = substring::replace(target.origin, "/", ".");
            SERVERS.iter().position(|(_, hosts)| hosts.iter().any(|pattern| is_match(&host, pattern)))
        }
    };
    Ok(index.and_then(|index| names.get(index).copied()).unwrap_or_default())
}

fn is_match(host: &str, pattern: &str) -> bool {
    let (middle, end) = pattern.split_once('*').unwrap_or(("", pattern));
    host.ends_with(end) && substring::contains(host, middle)
}

fn settle(rows: &[&str], changes: &[&str], own: &str) -> Result<Rc<Compat>> {
    let layers = [&[DEFAULTS], rows, changes, &[own]].concat();
    // The reader takes the first member of each name.
    let fields = json::object(|out| {
        for layer in layers.iter().rev() {
            for (key, value) in Document::trusted(layer).root().members() {
                out.field(&key.text(), value);
            }
        }
    });
    read::from_text(&fields, "compat", Code::InvalidConfig).map(Rc::new)
}
