//! What each generation of Claude takes. It answers anything else with a 400.

use crate::wire::version::{UNNUMBERED, Version, version};

pub struct ClaudeModel<'a> {
    name: &'a str,
    version: Version,
}

impl<'a> ClaudeModel<'a> {
    /// Another maker's model behind this protocol counts as the oldest.
    pub fn named(name: &'a str) -> Self {
        let version = match name.split_once("claude").map_or((0, 0), |(_, rest)| version(rest)) {
            // A gateway's alias could be any model. It is sent every setting, so that none is lost in silence.
            UNNUMBERED if !name.contains("mythos") => (4, 6),
            version => version,
        };
        Self { name, version }
    }

    /// The others take a budget.
    pub fn thinks_adaptively(&self) -> bool {
        self.version >= (4, 6)
    }

    pub fn takes_temperature(&self) -> bool {
        self.version < (4, 7)
    }

    pub fn thinks_by_default(&self) -> bool {
        self.version >= (5, 0)
    }

    pub fn takes_forced_choice(&self) -> bool {
        self.version <= (5, 0) || self.name.contains("haiku")
    }

    /// The `type` of `thinking` that turns it off, if one does.
    pub fn thinking_off(&self) -> Option<&'static str> {
        match self.name {
            name if name.contains("fable") || name.contains("mythos") => None,
            name if self.version <= (5, 0) || name.contains("haiku") => Some("disabled"),
            name => name.contains("sonnet").then_some("between_tools"),
        }
    }
}
