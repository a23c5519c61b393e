//! A provider that plays scripted responses, and keeps what it was asked.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use agentfold::internals::js::Thrown;
use agentfold::{HttpRequest, Millis, ResponseSink};
use serde_json::{Value, json};

use super::{Callable, World, new_identity};

#[derive(Clone, Default)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub chunks: Vec<Vec<u8>>,
    /// Before the headers, and before each chunk.
    pub pace: Millis,
    pub ending: Ending,
    /// Is told how many bytes of the body the client has been given, at each chunk.
    pub on_sent: Option<Rc<dyn Fn(usize)>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ending {
    #[default]
    Close,
    Hang,
    Break,
}

#[derive(Clone)]
pub struct Request {
    pub time: Millis,
    pub url: String,
    pub headers: Value,
    pub text: String,
    pub body: Value,
    pub resume_id: Option<String>,
}

#[derive(Clone)]
pub struct Provider(Rc<State>);

type Script = dyn Fn(usize, &Request) -> Response;

struct State {
    world: World,
    script: Box<Script>,
    requests: RefCell<Vec<Request>>,
    skips_bodies: Cell<bool>,
    open: Cell<usize>,
    most_open: Cell<usize>,
    config: RefCell<Value>,
}

impl World {
    pub fn provider(&self, responses: Vec<Response>) -> Provider {
        self.provider_with(move |index, _| responses.get(index).expect("an unexpected request").clone())
    }

    /// Gives one response to every request, and reads no body: in a long run, that would take most of the time.
    pub fn repeater(&self, response: Response) -> Provider {
        let provider = self.provider_with(move |_, _| response.clone());
        provider.0.skips_bodies.set(true);
        provider
    }

    pub fn provider_with(&self, script: impl Fn(usize, &Request) -> Response + 'static) -> Provider {
        let (requests, skips_bodies, open, most_open, config) = Default::default();
        let state = State {
            world: self.clone(),
            script: Box::new(script),
            requests,
            skips_bodies,
            open,
            most_open,
            config,
        };
        let provider = Provider(Rc::new(state));
        provider.0.config.replace(json!({
            "protocol": "openai-compat",
            "model": "sim",
            "baseURL": "https://sim.test/v1",
            "fetch": self.register(Callable::Fetch(provider.clone())),
            "$identity": new_identity(),
        }));
        provider
    }
}

impl Provider {
    pub fn model(&self) -> Value {
        self.0.config.borrow().clone()
    }

    pub fn model_with(&self, changes: Value) -> Value {
        super::with(self.model(), changes)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.0.requests.borrow().clone()
    }

    pub fn body(&self, index: usize) -> Value {
        self.0.requests.borrow()[index].body.clone()
    }

    pub fn open_connections(&self) -> usize {
        self.0.open.get()
    }

    pub fn most_connections(&self) -> usize {
        self.0.most_open.get()
    }

    /// Counts as open until it is dropped.
    pub fn connect(&self) -> Connection {
        self.0.open.set(self.0.open.get() + 1);
        self.0.most_open.set(self.0.most_open.get().max(self.0.open.get()));
        Connection(self.clone())
    }

    pub(super) async fn respond(
        self,
        request: HttpRequest,
        sink: Rc<dyn ResponseSink>,
    ) -> Result<(), Thrown> {
        let world = self.0.world.clone();
        let bytes = if self.0.skips_bodies.get() { Vec::new() } else { request.body() };
        let text = String::from_utf8(bytes).unwrap();
        let body = if text.is_empty() { Value::Null } else { serde_json::from_str(&text).expect(&text) };
        let resume_id = agentfold::internals::resume_id(&request);
        let headers = request.headers.into_iter().collect();
        let request = Request { time: world.now(), url: request.url, headers, text, body, resume_id };
        let response = (self.0.script)(self.0.requests.borrow().len(), &request);
        self.0.requests.borrow_mut().push(request);

        let _connection = self.connect();
        let Response { status, headers, chunks, pace, ending, on_sent } = response;
        world.sleep(pace).await;
        sink.head(status, &|name| {
            headers.iter().find(|(other, _)| other == name).map(|(_, value)| value.clone())
        });
        let mut sent = 0;
        for chunk in chunks {
            world.sleep(pace).await;
            sent += chunk.len();
            on_sent.iter().for_each(|tell| tell(sent));
            if !sink.chunk(&chunk) {
                return Ok(());
            }
        }
        match ending {
            Ending::Close => Ok(()),
            Ending::Hang => std::future::pending().await,
            Ending::Break => Err(Thrown::with_message("connection reset")),
        }
    }
}

pub struct Connection(Provider);

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.0.open.set(self.0.0.open.get() - 1);
    }
}

impl Response {
    pub fn text(status: u16, body: &str) -> Self {
        Self { status, chunks: vec![body.into()], ..Self::default() }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::text(status, &body.to_string())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({ "error": { "message": message } }))
    }

    /// One event to a chunk, with no end marker.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        let chunks = events.into_iter().map(|event| format!("data: {event}\n\n").into_bytes()).collect();
        Self { status: 200, chunks, ..Self::default() }
    }

    /// A chat completion of these deltas, which uses 10 tokens and gives 5.
    pub fn deltas(deltas: impl IntoIterator<Item = Value>, finish: &str) -> Self {
        let usage = json!({ "prompt_tokens": 10, "completion_tokens": 5 });
        let last = json!({ "choices": [{ "delta": {}, "finish_reason": finish }], "usage": usage });
        let mut response = Self::events(deltas.into_iter().map(chunk).chain([last]));
        response.chunks.push(b"data: [DONE]\n\n".into());
        response
    }

    pub fn paced(self, pace: Millis) -> Self {
        Self { pace, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Keeps the first `chunks`, and then ends in this way.
    pub fn cut(mut self, chunks: usize, ending: Ending) -> Self {
        self.chunks.truncate(chunks);
        Self { ending, ..self }
    }

    /// The same bytes, in chunks of the sizes that `size` gives.
    pub fn split(self, mut size: impl FnMut() -> usize) -> Self {
        let (bytes, mut chunks) = (self.chunks.concat(), Vec::new());
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let (chunk, after) = rest.split_at(size().min(rest.len()));
            chunks.push(chunk.to_vec());
            rest = after;
        }
        Self { chunks, ..self }
    }
}

pub fn chunk(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta }] })
}

/// A reply that streams word by word.
pub fn say(text: &str) -> Response {
    Response::deltas(text.split_inclusive(' ').map(|word| json!({ "content": word })), "stop")
}

/// A reply of calls, each an id, a name and the text of its arguments.
pub fn calls(calls: &[(&str, &str, &str)]) -> Response {
    let deltas = calls.iter().enumerate().map(|(index, (id, name, args))| {
        json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": args } }] })
    });
    Response::deltas(deltas, "tool_calls")
}
