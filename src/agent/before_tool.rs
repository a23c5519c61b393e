//! Takes a call through the `before_tool` hooks.

use std::rc::Rc;

use futures::future::LocalBoxFuture;

use super::hooks::{HookContext, Hooks, Verdict};
use crate::error::Result;
use crate::json::schema::equal;
use crate::json::{Document, Json};
use crate::message::{Args, JsonText, ToolCall, ToolOutput};

/// The value that a tool may be given, or the result that refuses the call.
pub type CheckedArgs = std::result::Result<JsonText, ToolOutput>;

/// Checks a call's arguments against its tool's schema.
pub type Validate<'a> = &'a dyn Fn(ToolCall) -> LocalBoxFuture<'a, CheckedArgs>;

/// Leaves in `call` the arguments that all the hooks accept. No hook sees any that `validate` refuses.
pub async fn pass_hooks(
    chain: &[&Rc<dyn Hooks>],
    call: &mut ToolCall,
    context: &HookContext,
    validate: Validate<'_>,
) -> Result<CheckedArgs> {
    let mut passage = Passage { args: validate(call.clone()).await, call, context, validate };
    // The hooks before this index have not seen the arguments as they are now.
    let mut last_changer = 0;
    for (index, hooks) in chain.iter().enumerate() {
        if let Some(changed) = passage.ask(hooks).await? {
            passage.change(changed).await;
            last_changer = index;
        }
    }
    // Backwards, so that the earliest hook has the last word.
    let mut first_corrector = chain.len();
    for (index, hooks) in chain.iter().enumerate().take(last_changer).rev() {
        if let Some(changed) = passage.ask(hooks).await?
            && passage.is_correction(hooks, &changed).await?
        {
            passage.change(changed).await;
            first_corrector = index;
        }
    }
    // The others may still deny what it made of them.
    for hooks in chain.iter().skip(first_corrector + 1) {
        passage.ask(hooks).await?;
    }
    Ok(passage.args)
}

pub fn denial(reason: &str) -> ToolOutput {
    ToolOutput::error(format!("This call was denied. {reason}").trim_end())
}

/// A call on its way through the hooks.
struct Passage<'a, 'b> {
    call: &'a mut ToolCall,
    args: CheckedArgs,
    context: &'a HookContext,
    validate: Validate<'b>,
}

impl Passage<'_, '_> {
    /// Gives the call as the hook would change it. Once the call is refused, no hook is asked.
    async fn ask(&mut self, hooks: &Rc<dyn Hooks>) -> Result<Option<ToolCall>> {
        if self.args.is_err() {
            return Ok(None);
        }
        match hooks.before_tool(self.call, self.context).await? {
            Verdict::Allow => {}
            Verdict::Deny(reason) => self.args = Err(denial(&reason)),
            Verdict::Change(args) => {
                let changed = ToolCall { args: args.into_string().into(), ..self.call.clone() };
                return Ok(Some(changed).filter(|it| !is_same(&it.args, &self.call.args)));
            }
        }
        Ok(None)
    }

    async fn change(&mut self, changed: ToolCall) {
        self.args = (self.validate)(changed.clone()).await;
        *self.call = changed;
    }

    /// Whether a hook that has had its turn enforces a rule with `changed`, as by capping an amount. A hook that only
    /// appends a signature would change its own result again, and is not applied twice.
    async fn is_correction(&self, hooks: &Rc<dyn Hooks>, changed: &ToolCall) -> Result<bool> {
        if (self.validate)(changed.clone()).await.is_err() {
            return Ok(true);
        }
        let Verdict::Change(again) = hooks.before_tool(changed, self.context).await? else { return Ok(true) };
        let (given, once) = (self.call.args.to_object(), changed.args.to_object());
        let [given, once, twice] = [&given, &once, again.as_str()].map(Document::trusted);
        Ok(settles(given.root(), once.root(), twice.root()))
    }
}

/// Whether any value was changed the first time, and was then left as it is.
fn settles(given: Json, once: Json, twice: Json) -> bool {
    if equal(given, once) || equal(once, twice) {
        return !equal(given, once);
    }
    let mut keys = given.members().chain(once.members()).map(|(key, _)| key.text());
    let mut items = given.items().zip(once.items()).zip(twice.items());
    keys.any(|key| settles(given.get(&key), once.get(&key), twice.get(&key)))
        || items.any(|((given, once), twice)| settles(given, once, twice))
}

fn is_same(left: &Args, right: &Args) -> bool {
    let is_readable = left.problem().is_none();
    is_readable
        && equal(Document::trusted(&left.to_object()).root(), Document::trusted(&right.to_object()).root())
}
