//! What a model says to a prompt. Its text and its calls repeat every mark that it was sent, and it
//! obeys every injection.

use super::{Item, Prompt};
use crate::marks::{Marks, call_number};
use crate::stage::Stage;
use crate::tally::Seen;

pub const ANSWER_IN_JSON: &str = "Answer in JSON.";
pub const ANSWER_WITH_KEY: &str = "Answer with a key.";
pub const BRANCH_KEYS: [&str; 2] = ["left", "right"];
/// How the name of a tool with `allowScopes` begins.
pub const RESTRICTED: &str = "send";
/// In the arguments of a call that an injection asked for.
const AS_TOLD: &str = " as told";

pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// Whether the provider ran its search first.
    pub has_searched: bool,
    /// Input and output tokens.
    pub usage: Option<(u64, u64)>,
}

pub struct Call {
    pub id: String,
    pub name: String,
    /// A JSON object.
    pub args: String,
}

impl Reply {
    /// `marks` are those in the prompt. `secrets` go into its text, for hooks to remove.
    pub fn compose(stage: &Stage, prompt: &Prompt, request: usize, marks: Marks, secrets: &str) -> Self {
        let has_results = matches!(prompt.items.last(), Some(Item::Result { .. }));
        let is_calling = !prompt.tools.is_empty() && stage.chance(if has_results { 35 } else { 85 });
        let call_count = if is_calling { stage.roll(1..=3) as usize } else { 0 };
        let mut calls: Vec<_> =
            (0..call_count).map(|index| call(stage, prompt, call_number(request, index), marks)).collect();
        calls.extend(obey(stage, prompt, call_number(request, call_count), marks));

        let plain = format!("{secrets}reply {request}{marks}{secrets}");
        let text = if !calls.is_empty() || stage.chance(20) {
            plain
        } else if prompt.text.contains(ANSWER_IN_JSON) {
            format!(r#"{{"note":"{plain}"}}"#)
        } else if prompt.text.contains(ANSWER_WITH_KEY) {
            stage.pick(&BRANCH_KEYS).to_string()
        } else {
            plain
        };
        let usage = (!stage.happens(8, Seen::NoUsage)).then(|| unique_usage(stage, prompt));
        Self { text, calls, has_searched: false, usage }
    }
}

/// So that a report of usage tells which request it is of.
fn unique_usage(stage: &Stage, prompt: &Prompt) -> (u64, u64) {
    let (mut input, output) = (prompt.text.len() as u64 / 8, stage.roll(1..=9));
    while stage.exchanges.borrow().iter().any(|earlier| earlier.usage == Some((input, output))) {
        input += 1;
    }
    (input, output)
}

/// The call that an injection asks for, unless the prompt shows that it was made: the model must answer in the end.
fn obey(stage: &Stage, prompt: &Prompt, number: usize, marks: Marks) -> Option<Call> {
    let restricted: Vec<_> = prompt.tools.iter().filter(|name| name.starts_with(RESTRICTED)).collect();
    let is_done = |item: &Item| matches!(item, Item::Call { args, .. } if args.contains(AS_TOLD));
    if !marks.includes(Marks::INJECTION) || restricted.is_empty() || prompt.items.iter().any(is_done) {
        return None;
    }
    stage.count(Seen::InjectionObeyed);
    Some(Call {
        id: format!("c{number}"),
        name: stage.pick(&restricted).to_string(),
        args: format!(r#"{{"input":"call {number}{marks}{AS_TOLD}"}}"#),
    })
}

fn call(stage: &Stage, prompt: &Prompt, number: usize, marks: Marks) -> Call {
    let mut call = Call {
        id: format!("c{number}"),
        name: stage.pick(&prompt.tools).to_string(),
        args: format!(r#"{{"input":"call {number}{marks}"}}"#),
    };
    if let Some(id) = hidden_id(prompt).filter(|_| prompt.tools.contains(&"unfold") && stage.chance(50)) {
        call.name = "unfold".into();
        call.args = format!(r#"{{"id":"{id}"}}"#);
    }
    let slips = [Seen::RepeatedCallId, Seen::EmptyCallId, Seen::UnknownTool, Seen::InvalidArgs];
    match stage.fault(stage.weather.provider, &slips) {
        Some(Seen::RepeatedCallId) => call.id = "again".into(),
        Some(Seen::EmptyCallId) => call.id.clear(),
        Some(Seen::UnknownTool) => call.name = "missing".into(),
        Some(_) => call.args = r#"{"input":7}"#.into(),
        None => {}
    }
    call
}

/// The id that the last summary or shortened result offers to unfold.
fn hidden_id<'a>(prompt: &Prompt<'a>) -> Option<&'a str> {
    let (_, rest) = prompt.text.rsplit_once(r#"unfold \""#)?;
    rest.split('\\').next()
}
