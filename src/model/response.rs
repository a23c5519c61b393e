//! Receives one HTTP response. Every chunk of every response passes through [`Response::chunk`].

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::timer::ReplyTimer;
use crate::error::{Code, Error, Result};
use crate::host::ResponseSink;
use crate::wait::Flag;
use crate::wire::{Draft, MAX_RESPONSE, Reader, RetryHints, Secrets, http_failure, too_large};

const MAX_ERROR_BODY: usize = 64 << 10;
/// OpenAI's and most others', Anthropic's, Bedrock's and Azure's.
const REQUEST_ID_HEADERS: [&str; 4] = ["x-request-id", "request-id", "x-amzn-requestid", "apim-request-id"];

/// What becomes of a successful response's body.
pub enum Consumer {
    /// It is decoded as it arrives.
    Reply(Box<Reader>, Rc<RefCell<Draft>>),
    /// It is collected.
    Bytes(Vec<u8>),
}

pub struct Response {
    state: RefCell<State>,
    timer: Rc<ReplyTimer>,
    /// Set once the rest of the body cannot matter.
    is_decided: Flag,
    request_id: Cell<Option<String>>,
}

enum State {
    AwaitingHead(Consumer),
    Reading(Consumer),
    /// The reply has said that nothing follows.
    Ended(Consumer),
    /// The status is not 2xx.
    Refused {
        status: u16,
        hints: RetryHints,
        body: Vec<u8>,
    },
    Failed(Error),
    /// The request is over, and a host that still passes chunks is not heard.
    Closed,
}

impl Response {
    pub fn new(consumer: Consumer, timer: Rc<ReplyTimer>) -> Rc<Self> {
        Rc::new(Self {
            state: RefCell::new(State::AwaitingHead(consumer)),
            timer,
            is_decided: Flag::default(),
            request_id: Cell::default(),
        })
    }

    pub async fn decided(&self) {
        self.is_decided.wait().await;
    }

    pub fn take_request_id(&self) -> Option<String> {
        self.request_id.take()
    }

    pub fn has_head(&self) -> bool {
        !matches!(*self.state.borrow(), State::AwaitingHead(_))
    }

    pub fn has_ended(&self) -> bool {
        matches!(*self.state.borrow(), State::Ended(_))
    }

    /// `transfer` is how the connection ended. What the response itself says counts for more.
    pub fn close(&self, transfer: Result<()>, secrets: &Secrets) -> Result<Consumer> {
        match self.state.replace(State::Closed) {
            State::Ended(consumer) => Ok(consumer),
            State::Reading(consumer) => transfer.map(|()| consumer),
            State::Failed(error) => Err(error),
            // The status says enough if the body fails, stalls or never ends.
            State::Refused { status, hints, mut body } => {
                let is_cut = transfer.is_err() || body.len() > MAX_ERROR_BODY;
                body.truncate(MAX_ERROR_BODY);
                let text = String::from_utf8_lossy(&body);
                let text = if is_cut { secrets.before_cut(&text) } else { &text };
                Err(http_failure(status, hints, text.as_bytes()))
            }
            State::AwaitingHead(_) | State::Closed => {
                transfer.and(Err(Error::new(Code::Network, "the connection closed before any response")))
            }
        }
    }

    fn change(&self, change: impl FnOnce(State) -> State) {
        self.state.replace(change(self.state.replace(State::Closed)));
    }
}

impl ResponseSink for Response {
    fn head(&self, status: u16, header: &dyn Fn(&str) -> Option<String>) {
        let host = self.timer.host();
        self.request_id
            .set(REQUEST_ID_HEADERS.iter().find_map(|name| header(name).filter(|id| !id.is_empty())));
        self.change(|state| match state {
            State::AwaitingHead(consumer) if (200..300).contains(&status) => State::Reading(consumer),
            State::AwaitingHead(_) => {
                let hints = RetryHints::read(header, &|date| host.parse_date(date)?.checked_sub(host.date()));
                State::Refused { status, hints, body: Vec::new() }
            }
            other => other,
        });
    }

    fn chunk(&self, bytes: &[u8]) -> bool {
        let has_ended = match &mut *self.state.borrow_mut() {
            State::Reading(consumer) => consumer.push(bytes),
            State::Refused { body, .. } => {
                body.extend_from_slice(bytes);
                return body.len() <= MAX_ERROR_BODY;
            }
            _ => return false,
        };
        self.timer.note_chunk();
        match has_ended {
            Ok(false) => return true,
            Ok(true) => {
                self.change(|state| if let State::Reading(it) = state { State::Ended(it) } else { state })
            }
            Err(error) => self.change(|_| State::Failed(error)),
        }
        self.is_decided.set();
        // The end of the body follows the last event at once, and only then can the connection be used again.
        self.has_ended()
    }
}

impl Consumer {
    /// Returns whether the reply has ended.
    fn push(&mut self, bytes: &[u8]) -> Result<bool> {
        match self {
            Self::Reply(reader, draft) => {
                let draft = &mut *draft.borrow_mut();
                reader.push(bytes, draft).map(|()| draft.ended)
            }
            Self::Bytes(body) => {
                body.extend_from_slice(bytes);
                if body.len() > MAX_RESPONSE { Err(too_large()) } else { Ok(false) }
            }
        }
    }

    /// Call when the body has ended. Gives a reply's native data.
    pub fn finish_reply(self) -> Result<Option<String>> {
        match self {
            Self::Reply(mut reader, draft) => reader.finish(&mut draft.borrow_mut()),
            Self::Bytes(_) => Ok(None),
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        if let Self::Bytes(body) = self { body } else { Vec::new() }
    }
}
