//! Whose entry it is: the conversation's own, or a sub-agent's, a script's or a workflow step's.
//!
//! Children write to the same branch as their parent, each under its own lane. One head then covers the
//! whole run, so a snapshot, a merge or a sum of usage needs no case for them.

use std::rc::Rc;

use crate::json::fingerprint;

/// Levels of sub-agents and workflow steps below a run.
pub const MAX_NESTING: usize = 16;

/// A path of random names, such as `/a1/b2`. The conversation's own is empty.
///
/// Every entry has one, so it is a single pointer.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lane(Option<Rc<String>>);

impl Lane {
    pub fn parse(path: &str) -> Self {
        Self((!path.is_empty()).then(|| Rc::new(path.to_owned())))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_deref().map_or("", String::as_str)
    }

    pub fn is_main(&self) -> bool {
        self.0.is_none()
    }

    pub fn hash(&self) -> u64 {
        fingerprint(0, self.as_str().as_bytes())
    }

    pub fn child(&self, name: &str) -> Self {
        Self::parse(&format!("{}/{name}", self.as_str()))
    }

    /// Whether a run could have opened this lane from `parent`.
    pub fn is_child_of(&self, parent: &Self) -> bool {
        self.is_within(parent) && self.depth() == parent.depth() + 1 && self.depth() <= MAX_NESTING
    }

    fn depth(&self) -> usize {
        self.as_str().bytes().filter(|&byte| byte == b'/').count()
    }

    /// Whether this is `other`, or lies under it. Names have one length, so a prefix is enough to tell.
    pub fn is_within(&self, other: &Self) -> bool {
        self.as_str().starts_with(other.as_str())
    }
}
