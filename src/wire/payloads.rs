//! Reads the JSON of one response, whole or event by event, with its keys masked.

use std::borrow::Cow;
use std::rc::Rc;

use super::Secrets;
use super::failure::reported_failure;
use crate::error::{Code, Error, Result};
use crate::json::{Json, Series, SyntaxError};

pub struct Payloads {
    secrets: Rc<Secrets>,
    series: Series,
}

impl Payloads {
    pub fn new(secrets: Rc<Secrets>) -> Self {
        Self { secrets, series: Series::default() }
    }

    /// Hands a payload to `read`, unless it reports a failure. If `is_last`, one that does not parse was cut off.
    pub fn read(
        &mut self,
        bytes: &[u8],
        is_last: bool,
        read: &mut dyn FnMut(Json) -> Result<()>,
    ) -> Result<()> {
        // The strict check reads ASCII a word at a time, and the lossy one a byte at a time.
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
        match self.series.parse(&self.secrets.without_keys(text)) {
            Ok(payload) => reported_failure(payload).map_or_else(|| read(payload), Err),
            Err(SyntaxError::TooDeep) => Err(Error::new(
                Code::LimitExceeded,
                format!("the reply cannot be read: {}", SyntaxError::TooDeep),
            )),
            Err(_) if is_last => Err(cut_off()),
            Err(_) => Err(not_a_reply(bytes).with_retryable(true)),
        }
    }
}

pub fn cut_off() -> Error {
    Error::new(Code::Network, "the reply was cut off before its end")
}

pub fn not_a_reply(bytes: &[u8]) -> Error {
    let text = String::from_utf8_lossy(bytes);
    Error::new(Code::InvalidResponse, format!("the reply is not in this protocol; check baseURL: {text}"))
}
