//! A `transformText` hook: text goes to its JavaScript stream by calls, and comes back as a series.

use std::cell::Cell;
use std::rc::Rc;
use std::task::Poll;

use futures::{FutureExt, StreamExt};
use serde::Deserialize;

use super::bridge::Callback;
use crate::agent::TextStream;
use crate::error::{Error, Result};
use crate::json;
use crate::scope::Scopes;
use crate::wait::{TextQueue, race};

const NAME: &str = "transformText";

thread_local! {
    static LAST_NUMBER: Cell<u64> = const { Cell::new(0) };
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename = "a function")]
pub struct JsTransform {
    /// Makes the stream that has a number, and gives its output as plain texts.
    #[serde(rename = "$open")]
    pub open: Callback,
    /// Writes a text to that stream, or without one closes it.
    #[serde(rename = "$write")]
    write: Callback,
}

impl JsTransform {
    pub fn apply(self, input: TextStream, scopes: &Scopes) -> TextStream {
        let number = LAST_NUMBER.replace(LAST_NUMBER.get() + 1);
        let output = Rc::<TextQueue>::default();
        let sink = output.clone();
        let on_text = move |bytes: &[u8]| {
            sink.push(String::from_utf8_lossy(bytes).into_owned());
            true
        };
        let opening = json::object(|out| out.field("stream", number).key("scopes").value(scopes));
        let reading = self.open.stream(&opening, Rc::new(on_text));
        let work = async move {
            race(reading, self.feed(number, input)).await?.map_err(|it| it.into_hook_error(NAME))
        };
        let mut work = Some(work.boxed_local());
        let next = move |task: &mut std::task::Context| {
            if let Poll::Ready(Some(text)) = output.poll_next(task.waker()) {
                return Poll::Ready(Some(Ok(text)));
            }
            let Some(running) = &mut work else { return Poll::Ready(None) };
            let outcome: Result<()> = std::task::ready!(running.poll_unpin(task));
            work = None;
            // Text that came with the end is taken at the next poll, unless the end is a failure.
            Poll::Ready(Some(outcome.map(|()| String::new())))
        };
        futures::stream::poll_fn(next).boxed_local()
    }

    /// Returns only if an earlier transform fails.
    async fn feed(self, number: u64, mut input: TextStream) -> Error {
        loop {
            let text = match input.next().await.transpose() {
                Ok(text) => text,
                Err(error) => return error,
            };
            if text.as_deref() != Some("") {
                // A stream that has failed says so to its reader.
                self.write
                    .call(&json::object(|out| {
                        out.field("stream", number).field("text", &text);
                    }))
                    .await
                    .ok();
            }
            if text.is_none() {
                return std::future::pending().await;
            }
        }
    }
}
