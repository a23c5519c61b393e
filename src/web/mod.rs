//! A host for Rust programs that run in a page or a web worker.

mod fetch;

use std::rc::Rc;

use async_trait::async_trait;
use gloo_timers::future::TimeoutFuture;
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::host::{Host, HttpRequest, Millis, ResponseSink};
use crate::platform;

/// `setTimeout` takes a longer delay for none at all.
const LONGEST_DELAY: Millis = i32::MAX as Millis;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn performance_now() -> f64;
}

/// The [`Host`] over the browser's `fetch` and timers. Start its runs with `wasm_bindgen_futures::spawn_local`, or
/// await them in any async function that you export.
#[derive(Debug, Clone, Copy, Default)]
pub struct WebHost;

#[async_trait(?Send)]
impl Host for WebHost {
    async fn fetch(&self, request: HttpRequest, sink: Rc<dyn ResponseSink>) -> Result<()> {
        fetch::fetch(request, &*sink).await
    }

    async fn sleep_until(&self, time: Millis) {
        // A timer can fire a little early.
        while let Some(delay @ 1..) = time.checked_sub(self.now()) {
            TimeoutFuture::new(delay.min(LONGEST_DELAY) as u32).await;
        }
    }

    fn now(&self) -> Millis {
        performance_now() as Millis
    }

    fn date(&self) -> Millis {
        platform::date()
    }

    fn random(&self) -> u64 {
        platform::random()
    }

    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        platform::matches(pattern, text)
    }

    fn parse_date(&self, text: &str) -> Option<Millis> {
        platform::parse_date(text)
    }
}
