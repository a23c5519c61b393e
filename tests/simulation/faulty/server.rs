//! A model's server, over HTTP or behind an adapter. It has each request checked, and fails some.

use std::future::pending;
use std::rc::Rc;

use agentfold::internals::js::Thrown;
use serde_json::{Value, json};

use super::reply::Reply;
use super::{Prompt, RESTRICTED, thrown};
use crate::checks::{clearance, guardrails, injection, pairing};
use crate::marks::{Marks, child_input, number_after};
use crate::sim::{Ending, Provider, Response, Returned};
use crate::stage::{Exchange, Stage};
use crate::tally::Seen;

/// In the definition of the provider's search, and nowhere else in a request.
const SEARCH_SETTING: &str = "max_searches";

const FAULTS: [Seen; 9] = [
    Seen::CutStream,
    Seen::BrokenStream,
    Seen::StalledStream,
    Seen::MalformedStream,
    Seen::RateLimit,
    Seen::ServerError,
    Seen::BadRequest,
    Seen::NamedRefusal,
    Seen::Overflow,
];

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Adapter,
}

#[derive(Clone, Copy)]
pub struct Model {
    pub number: usize,
    pub protocol: Protocol,
    pub clearance: Marks,
    /// For a million tokens of either kind.
    pub price: u64,
    pub concurrency: Option<usize>,
    pub per_minute: Option<usize>,
    pub search: Option<Search>,
}

/// A tool that the provider runs. What it finds holds the marks of its `scope`.
#[derive(Clone, Copy)]
pub struct Search {
    pub scope: Marks,
    pub clearance: Option<Marks>,
}

pub struct Server {
    pub model: Model,
    /// Counts the connections, an adapter's too.
    pub provider: Provider,
    pub config: Value,
}

/// A reply's events, and what will go wrong with them.
struct Answer {
    request: usize,
    events: Vec<String>,
    /// The index of the event that reports usage.
    usage_event: Option<usize>,
    fault: Option<Seen>,
    /// Those of the request, which an error echoes.
    marks: Marks,
}

impl Protocol {
    pub const ALL: [Self; 5] = [Self::Chat, Self::Responses, Self::Anthropic, Self::Gemini, Self::Adapter];

    fn name_and_counter(self) -> (&'static str, Seen) {
        match self {
            Self::Chat => ("openai-compat", Seen::ChatRequest),
            Self::Responses => ("openai-responses", Seen::ResponsesRequest),
            Self::Anthropic => ("anthropic", Seen::AnthropicRequest),
            Self::Gemini => ("gemini", Seen::GeminiRequest),
            Self::Adapter => ("adapter", Seen::AdapterRequest),
        }
    }
}

impl Server {
    pub fn start(stage: &Rc<Stage>, model: Model) -> Self {
        let own_stage = stage.clone();
        let provider = stage.world.provider_with(move |_, request| {
            let answer = model.answer(&own_stage, &request.text, &request.body);
            answer.over_http(&own_stage).paced(own_stage.roll(1..=2))
        });
        let mut config = provider.model();
        if model.protocol == Protocol::Adapter {
            let methods = json!({ "chatStream": adapter(stage, model, provider.clone()) });
            config = json!({ "$adapter": methods, "$identity": config["$identity"] });
        } else {
            config["protocol"] = model.protocol.name_and_counter().0.into();
        }
        config["id"] = format!("model{}", model.number).into();
        config["allowScopes"] = model.clearance.labels().into();
        config["price"] = json!({ "input": model.price, "output": model.price });
        config["limits"] = json!({ "concurrency": model.concurrency, "requestsPerMinute": model.per_minute });
        if let Some(Search { scope, clearance }) = model.search {
            let definition = json!({ "type": "search", SEARCH_SETTING: 1 });
            let (scope, clearance) = (scope.label(), clearance.map(Marks::labels));
            config["providerTools"] =
                json!([{ "definition": definition, "scope": scope, "allowScopes": clearance }]);
        }
        Self { model, provider, config }
    }
}

fn adapter(stage: &Rc<Stage>, model: Model, provider: Provider) -> Value {
    let own_stage = stage.clone();
    stage.world.function(move |request| {
        let (stage, connection) = (own_stage.clone(), provider.connect());
        let answer = model.answer(&stage, &request.to_string(), &request);
        async move {
            let _open = connection;
            stage.world.sleep(stage.roll(1..=6)).await;
            answer.through_adapter(&stage).await
        }
    })
}

impl Model {
    fn answer(self, stage: &Stage, text: &str, body: &Value) -> Answer {
        let request = stage.exchanges.borrow().len();
        stage.note(|| format!("request {request} to model{}: {text}", self.number));
        stage.count(self.protocol.name_and_counter().1);
        let prompt = Prompt::read(self.protocol, text, body);
        pairing::check(stage, &prompt);
        let (marks, agent) = (Marks::found_in(text), number_after("You are agent ", text));
        let input = child_input(text);
        stage.count_if(agent.is_none(), Seen::ModelSummary);
        clearance::check(stage, &self, text, marks);
        guardrails::check_request(stage, agent, text);
        injection::count_routes(stage, &prompt, marks);
        input.into_iter().for_each(|input| injection::check_use(stage, input, injection::Use::Child));

        let secrets = agent.map(|agent| stage.agents.borrow()[agent].secrets.clone()).unwrap_or_default();
        stage.count_if(secrets.len() > 1, Seen::TwoTransforms);
        let found = self.search(stage, text, marks, agent.is_some());
        let marks = marks.and(found.unwrap_or_default());
        let reply = Reply {
            has_searched: found.is_some(),
            ..Reply::compose(stage, &prompt, request, marks, &secrets)
        };
        let fault = stage.fault(stage.weather.provider, &FAULTS);
        let tools: Vec<_> = reply.calls.iter().map(|call| tool_number(&call.name)).collect();
        let entered = injection::entered(stage);
        injection::enter_tools(stage, &tools);
        stage.exchanges.borrow_mut().push(Exchange {
            actor: stage.actor.get(),
            model: self.number,
            time: stage.world.now(),
            agent,
            parent_call: input.and_then(|input| number_after("call ", input)),
            marks,
            entered,
            text: reply.text.replace(|letter| secrets.contains(letter), ""),
            tools,
            usage: reply.usage,
            has_sent_usage: false,
            has_sent_all: false,
            is_whole: fault.is_none(),
        });
        let events = reply.events(self.protocol);
        let usage_event = reply.usage.and(events.iter().position(|event| event.contains(r#""usage"#)));
        Answer { request, events, usage_event, fault, marks: Marks::found_in(text) }
    }

    /// Perhaps uses the provider's search, if `body` offers it. Gives the marks of what that found.
    fn search(self, stage: &Stage, body: &str, marks: Marks, is_step: bool) -> Option<Marks> {
        let search = self.search?;
        if !body.contains(SEARCH_SETTING) {
            stage.count_if(is_step, Seen::SearchLeftOut);
            return None;
        }
        clearance::check_search(stage, &search, body, marks);
        // Where a reply does not show whether it searched, it rightly gets the label anyway.
        injection::enter(stage, search.scope);
        stage.happens(40, Seen::Searched).then_some(search.scope)
    }
}

fn tool_number(name: &str) -> Option<usize> {
    number_after("tool", name).or_else(|| number_after(RESTRICTED, name))
}

impl Answer {
    fn over_http(self, stage: &Rc<Stage>) -> Response {
        if let Some((status, message)) = self.refusal() {
            return Response::error(status, &message).header("retry-after-ms", "3");
        }
        let mut events: Vec<_> = self.events.iter().map(|data| format!("data: {data}\n\n")).collect();
        let damaged = stage.index(events.len() - 1);
        let usage_event = self.usage_event.filter(|&index| self.fault.is_none() || index < damaged);
        let usage_end = usage_event.map(|index| events[..=index].iter().map(String::len).sum::<usize>());
        let mut ending = Ending::Close;
        match self.fault {
            None => {}
            Some(Seen::MalformedStream) => events[damaged] = "data: {\"cut\n\n".into(),
            Some(fault) => {
                events.truncate(damaged + 1);
                let kept = stage.index(events[damaged].trim_end().len());
                events[damaged].truncate(kept);
                ending = match fault {
                    Seen::BrokenStream => Ending::Break,
                    Seen::StalledStream => Ending::Hang,
                    _ => Ending::Close,
                };
            }
        }
        let body = events.concat();
        let (own_stage, length) = (stage.clone(), body.len());
        let on_sent = move |sent| {
            let exchange = &mut own_stage.exchanges.borrow_mut()[self.request];
            exchange.has_sent_usage = usage_end.is_some_and(|end| sent >= end);
            exchange.has_sent_all = sent == length;
        };
        let whole = Response { ending, on_sent: Some(Rc::new(on_sent)), ..Response::text(200, &body) };
        whole.split(|| stage.roll(20..=500) as usize)
    }

    async fn through_adapter(mut self, stage: &Stage) -> Returned {
        if let Some((status, message)) = self.refusal() {
            return Err(Thrown { status: Some(status.into()), ..thrown(message) });
        }
        match self.fault {
            None => {}
            Some(Seen::StalledStream) => pending().await,
            Some(Seen::MalformedStream) => self.events.push(r#"{"type":"unheard of"}"#.into()),
            Some(_) => return Err(Thrown { code: "network".into(), ..thrown("connection reset") }),
        }
        let exchange = &mut stage.exchanges.borrow_mut()[self.request];
        (exchange.has_sent_usage, exchange.has_sent_all) = (self.usage_event.is_some(), true);
        Ok(self.events.iter().map(|chunk| serde_json::from_str::<Value>(chunk).unwrap()).collect())
    }

    fn refusal(&self) -> Option<(u16, String)> {
        let (status, message) = match self.fault? {
            Seen::RateLimit => (429, "slow down"),
            Seen::ServerError => (500, "server error"),
            Seen::BadRequest => (400, "cannot read"),
            Seen::NamedRefusal => (400, "roles must alternate; single tool-calls; bad signature; bad image"),
            Seen::Overflow => (400, "prompt is too long"),
            _ => return None,
        };
        Some((status, format!("{message}{}", self.marks)))
    }
}
