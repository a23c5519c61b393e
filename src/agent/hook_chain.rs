//! Several sets of hooks, which are called in order.

use std::rc::Rc;

use futures::FutureExt;

use super::hooks::{HookContext, HookName, Hooks};
use crate::error::{Code, Error, Result};
use crate::host::{Host, Millis};
use crate::run::UsageHook;
use crate::scope::Scopes;
use crate::usage::UsageReport;
use crate::wait::{self, within};

#[derive(Clone, Default)]
pub struct HookChain(Vec<Rc<dyn Hooks>>);

impl HookChain {
    pub fn push(&mut self, hooks: Rc<dyn Hooks>) {
        self.0.push(hooks);
    }

    /// The sets that have this hook.
    pub fn with(&self, name: HookName) -> Vec<&Rc<dyn Hooks>> {
        self.0.iter().filter(|hooks| hooks.has(name)).collect()
    }

    pub fn has(&self, name: HookName) -> bool {
        self.0.iter().any(|hooks| hooks.has(name))
    }

    pub fn reads_history(&self) -> bool {
        self.0.iter().any(|hooks| hooks.reads_history())
    }

    pub fn usage_hooks(&self, host: &Rc<dyn Host>, timeout: Millis) -> Vec<UsageHook> {
        let to_usage_hook = |hooks: &Rc<dyn Hooks>| {
            let identity = hooks.usage_identity().unwrap_or(Rc::as_ptr(hooks).addr() as u64);
            let (hooks, host) = (hooks.clone(), host.clone());
            let call = move |input| call_on_usage(hooks.clone(), host.clone(), timeout, input).boxed_local();
            UsageHook { identity, call: Rc::new(call) }
        };
        self.with(HookName::OnUsage).into_iter().map(to_usage_hook).collect()
    }
}

async fn call_on_usage(
    hooks: Rc<dyn Hooks>,
    host: Rc<dyn Host>,
    timeout: Millis,
    (report, scopes): (UsageReport, Scopes),
) -> Result<()> {
    limit_hook("onUsage", &*host, timeout, hooks.on_usage(&report, &HookContext { scopes })).await
}

/// For a hook that no abort interrupts, so that it cannot hold up the result for ever.
pub fn limit_hook(
    name: &str,
    host: &dyn Host,
    timeout: Millis,
    hook: impl Future<Output = Result<()>>,
) -> impl Future<Output = Result<()>> {
    let timed_out =
        move || Error::new(Code::Timeout, format!("{name} took over {timeout} ms (timeouts.toolMs)"));
    wait::map(within(host, timeout, hook), move |outcome| outcome.ok_or_else(timed_out)?)
}
