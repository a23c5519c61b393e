//! Takes a call through the `before_tool` hooks.

use std::rc::Rc;

use futures::future::LocalBoxFuture;

use super::hooks::{HookContext, Hooks, Verdict};
use crate::error::Result;
use crate::json::Document;
use crate::json::schema::equal;
use crate::message::{JsonText, ToolCall, ToolOutput};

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
    let mut args = validate(call.clone()).await;
    // The hooks before this index have not seen the arguments as they are now.
    let mut last_changer = 0;
    for (index, hooks) in chain.iter().enumerate() {
        if args.is_err() {
            break;
        }
        match ask(hooks, call, context).await? {
            Verdict::Allow => {}
            Verdict::Change(changed) => {
                (call.args, last_changer) = (changed.into_string().into(), index);
                args = validate(call.clone()).await;
            }
            Verdict::Deny(reason) => args = Err(denial(&reason)),
        }
    }
    for hooks in chain.iter().take(last_changer) {
        if args.is_ok()
            && let Some(reason) = find_objection(hooks, call, context, validate).await?
        {
            args = Err(denial(&reason));
        }
    }
    Ok(args)
}

pub fn denial(reason: &str) -> ToolOutput {
    ToolOutput::error(format!("This call was denied. {reason}").trim_end())
}

/// Asks an earlier hook about arguments that a later one has changed. A hook that would correct them, as one that caps
/// an amount does, objects. One that changes even its own result, as by adding a signature, has had its turn.
async fn find_objection(
    hooks: &Rc<dyn Hooks>,
    call: &ToolCall,
    context: &HookContext,
    validate: Validate<'_>,
) -> Result<Option<String>> {
    let changed = match ask(hooks, call, context).await? {
        Verdict::Allow => return Ok(None),
        Verdict::Deny(reason) => return Ok(Some(reason)),
        Verdict::Change(args) => ToolCall { args: args.into_string().into(), ..call.clone() },
    };
    let is_valid = validate(changed.clone()).await.is_ok();
    if is_valid && matches!(ask(hooks, &changed, context).await?, Verdict::Change(_)) {
        return Ok(None);
    }
    Ok(Some("One beforeTool hook changed its arguments to what an earlier one does not accept.".to_owned()))
}

/// The same arguments again are no change.
async fn ask(hooks: &Rc<dyn Hooks>, call: &ToolCall, context: &HookContext) -> Result<Verdict> {
    Ok(match hooks.before_tool(call, context).await? {
        Verdict::Change(args) if is_same(args.as_str(), &call.args.to_object()) => Verdict::Allow,
        verdict => verdict,
    })
}

fn is_same(left: &str, right: &str) -> bool {
    equal(Document::trusted(left).root(), Document::trusted(right).root())
}
