//! One conversation in a JavaScript store.

use std::rc::Rc;

use async_trait::async_trait;
use serde::Deserialize;

use super::bridge::Callback;
use crate::error::{Code, Error, Result};
use crate::json;
use crate::read;
use crate::run::StoreLink;
use crate::store::{Store, StoreAbilities};

/// Its functions know the conversation's id.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JsStore {
    append: Callback,
    /// Takes the lock if given `true`, and releases it if given `false`.
    lock: Option<Callback>,
    last_record: Option<Callback>,
    record: Option<Callback>,
    /// Whether `lock` is the store's own. If not, it holds only within this process.
    locks: bool,
    reads_last_record: bool,
}

impl JsStore {
    pub fn into_link(self) -> StoreLink {
        StoreLink { store: Rc::new(self), id: String::new() }
    }
}

async fn call(function: Callback, input: String) -> Result<String> {
    let reply = function.call(&input);
    // Records may be large, and JavaScript has its copy.
    drop(input);
    reply.await.map_err(|thrown| thrown.into_error(Code::Store))
}

async fn read_record(function: Option<Callback>, position: usize) -> Result<Option<String>> {
    let Some(function) = function else { return Ok(None) };
    read::from_text(&call(function, json::encode(position as u64)).await?, "its record", Code::Store)
}

#[async_trait(?Send)]
impl Store for JsStore {
    async fn load(&self, _: &str) -> Result<Vec<String>> {
        Err(Error::new(Code::Internal, "JavaScript loads a conversation itself, one record at a time"))
    }

    async fn append(&self, _: &str, position: usize, records: Vec<String>) -> Result<bool> {
        let input = json::object(|out| {
            out.field("position", position as u64).key("records").value(records.as_slice())
        });
        drop(records);
        call(self.append, input)
            .await?
            .parse()
            .map_err(|_| Error::new(Code::Store, "it must give true or false"))
    }

    async fn lock(&self, _: &str) -> Result<bool> {
        let Some(lock) = self.lock else { return Ok(true) };
        Ok(call(lock, json::encode(true)).await? == "true")
    }

    async fn unlock(&self, _: &str) {
        if let Some(lock) = self.lock {
            // A lock that cannot be released lapses with its holder.
            call(lock, json::encode(false)).await.ok();
        }
    }

    async fn last_record(&self, _: &str, position: usize) -> Result<Option<String>> {
        read_record(self.last_record, position).await
    }

    async fn record(&self, _: &str, position: usize) -> Result<Option<String>> {
        read_record(self.record, position).await
    }

    fn abilities(&self) -> StoreAbilities {
        StoreAbilities { locks: self.locks, reads_last_record: self.reads_last_record }
    }
}
