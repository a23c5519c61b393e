//! One request, with its response's body passed on as it arrives.

use std::fmt::Display;

use gloo_net::http::{Method, RequestBuilder, Response};
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestRedirect};

use crate::error::{Code, Error, Result};
use crate::host::{HttpRequest, ResponseSink};

/// The most of a chunk that enters Wasm memory at once, so that limits apply before it is all there.
const LARGEST_PIECE: u32 = 1 << 20;

/// Cancels the request when its future is dropped. After the body's end that does nothing.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub async fn fetch(request: HttpRequest, sink: &dyn ResponseSink) -> Result<()> {
    let controller = AbortOnDrop(AbortController::new().map_err(js_failure)?);
    let response = send(request, &controller.0).await?;
    let headers = response.headers();
    sink.head(response.status(), &|name| headers.get(name));
    let Some(body) = response.body() else { return Ok(()) };
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    loop {
        let read: ReadableStreamReadResult =
            JsFuture::from(reader.read()).await.map_err(js_failure)?.unchecked_into();
        if read.get_done() == Some(true) {
            return Ok(());
        }
        let chunk: Uint8Array = read.get_value().unchecked_into();
        let mut starts = (0..chunk.length()).step_by(LARGEST_PIECE as usize);
        if !starts
            .all(|start| sink.chunk(&chunk.subarray(start, start.saturating_add(LARGEST_PIECE)).to_vec()))
        {
            return Ok(());
        }
    }
}

async fn send(request: HttpRequest, controller: &AbortController) -> Result<Response> {
    let is_post = request.method == "POST";
    let mut builder = RequestBuilder::new(&request.url)
        .method(if is_post { Method::POST } else { Method::GET })
        .redirect(RequestRedirect::Manual)
        .abort_signal(Some(&controller.signal()));
    for (name, value) in &request.headers {
        builder = builder.header(name, value);
    }
    let built =
        if is_post { builder.body(Uint8Array::from(request.body().as_slice())) } else { builder.build() };
    drop(request);
    built.map_err(failure)?.send().await.map_err(failure)
}

fn js_failure(thrown: JsValue) -> Error {
    match thrown.dyn_into::<js_sys::Error>() {
        Ok(error) => failure(error.to_string()),
        Err(_) => failure("the request failed"),
    }
}

fn failure(reason: impl Display) -> Error {
    Error::new(Code::Network, reason.to_string())
}
