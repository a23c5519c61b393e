//! Tells which call a streamed fragment belongs to. Some servers send no index, some always 0, and some a new id each time.

use crate::error::Result;
use crate::json::{Json, Raw, Writer};
use crate::wire::Draft;

/// What the draft does not keep of its calls, in the same order.
#[derive(Default)]
pub struct CallReader(Vec<CallDetails>);

struct CallDetails {
    index: Option<u64>,
    /// Gemini's `extra_content`.
    extra: Option<String>,
}

struct Fragment<'a> {
    index: Option<u64>,
    id: &'a str,
    name: &'a str,
    args: Json<'a>,
}

enum Placement {
    /// The fragment goes on with this call.
    Within(usize),
    /// It starts a call, which may turn out to repeat or continue this one.
    MaybeWithin(usize),
    New,
}

impl CallReader {
    /// `is_whole` says that the reply is not streamed, so that each call comes in one piece.
    pub fn read(&mut self, call: Json, is_whole: bool, draft: &mut Draft) -> Result<()> {
        let (id, function) = (call.get("id"), call.get("function"));
        let (name, args) = (function.get("name"), function.get("arguments"));
        let index = call.get("index").count();
        let fragment = Fragment { index, id: &id.text(), name: &name.text(), args };
        let position = match if is_whole { Placement::New } else { self.place(&fragment, draft) } {
            Placement::Within(position) => position,
            Placement::MaybeWithin(earlier) => self.start(index, Some(earlier), draft)?,
            Placement::New => self.start(index, None, draft)?,
        };
        draft.push_call(position, id, name, args);
        let extra = call.get("extra_content");
        if let Some(details) = self.0.get_mut(position).filter(|_| extra.is_set()) {
            details.extra = Some(extra.to_json());
        }
        Ok(())
    }

    pub fn write_native(&self, draft: &Draft, out: &mut Writer) {
        if self.0.iter().any(|details| details.extra.is_some()) {
            let kept = self.0.iter().zip(draft.calls()).filter(|(_, call)| !call.is_joined);
            out.key("calls").array(|out| kept.for_each(|(it, _)| out.value(it.extra.as_deref().map(Raw))));
        }
    }

    fn start(&mut self, index: Option<u64>, earlier: Option<usize>, draft: &mut Draft) -> Result<usize> {
        self.0.push(CallDetails { index, extra: None });
        draft.start_call(earlier)
    }

    fn place(&self, fragment: &Fragment, draft: &mut Draft) -> Placement {
        let &Fragment { index, id, name, .. } = fragment;
        let find = |is_wanted: &dyn Fn(&str) -> bool| {
            self.0.iter().zip(draft.calls()).rposition(|(details, call)| {
                (index.is_none() || details.index == index) && is_wanted(&call.given_id)
            })
        };
        if let Some(position) = find(&|known| id.is_empty() || known.is_empty() || known == id) {
            return place_under_same_id(position, fragment, draft);
        }
        match (find(&|_| true), self.0.len().checked_sub(1)) {
            (Some(position), _) => place_under_new_id(position, fragment, draft),
            (None, Some(last)) if name.is_empty() && fragment.has_args() => Placement::MaybeWithin(last),
            (None, _) => Placement::New,
        }
    }
}

/// The fragment has the id of the call at `position`, or one of the two has none.
fn place_under_same_id(position: usize, fragment: &Fragment, draft: &mut Draft) -> Placement {
    let Some(call) = draft.calls().get(position) else { return Placement::New };
    let is_named = !fragment.name.is_empty() && !call.name.is_empty();
    if is_named && fragment.name != call.name && fragment.id.is_empty() && !call.has_args() {
        return Placement::New;
    }
    // Some servers send all the arguments so far in each fragment.
    if fragment.opens_args() && call.is_restarted_by(&fragment.args.text()) && fragment.index.is_some() {
        return Placement::MaybeWithin(position);
    }
    // Asked only where a call could start, since the answer takes a second reading of the arguments.
    let could_start =
        fragment.opens_args() || (is_named && (fragment.name != call.name || !fragment.has_args()));
    if !(could_start && draft.has_whole_args(position)) {
        return Placement::Within(position);
    }
    // With neither an index nor an id, nothing says that an equal call is a repetition.
    let is_own_call = is_named && fragment.index.is_none() && fragment.id.is_empty() && fragment.has_args();
    if is_own_call { Placement::New } else { Placement::MaybeWithin(position) }
}

/// The fragment has the index of the call at `position`, and another id.
fn place_under_new_id(position: usize, fragment: &Fragment, draft: &mut Draft) -> Placement {
    let is_whole = draft.has_whole_args(position);
    let Some(call) = draft.calls().get(position) else { return Placement::New };
    if fragment.name.is_empty() {
        return if is_whole { Placement::MaybeWithin(position) } else { Placement::Within(position) };
    }
    if fragment.index.is_none() || fragment.name != call.name {
        return Placement::New;
    }
    match (is_whole, fragment.has_args()) {
        (true, true) => Placement::New,
        (false, true) => Placement::Within(position),
        (false, false) if call.has_args() => Placement::Within(position),
        (_, false) => Placement::MaybeWithin(position),
    }
}

impl Fragment<'_> {
    fn has_args(&self) -> bool {
        self.args.is_set() && self.args.raw() != r#""""#
    }

    /// The arguments may be a string, or the object itself.
    fn opens_args(&self) -> bool {
        self.args.raw().trim_start_matches(['"', ' ']).starts_with('{')
    }
}
