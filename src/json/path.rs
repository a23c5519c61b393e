//! Names a place in a value, as `rows[2].id`. Nothing is allocated until a message needs it.

use std::fmt;

use super::clipped;

/// Each problem under a key repeats it.
const LONGEST_KEY: usize = 100;

#[derive(Clone, Copy)]
pub enum Path<'a> {
    Root(&'a str),
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Root(name) | Self::Key(Self::Root(""), name) => out.write_str(&clipped(name, LONGEST_KEY)),
            Self::Key(parent, key) => write!(out, "{parent}.{}", clipped(key, LONGEST_KEY)),
            Self::Index(parent, index) => write!(out, "{parent}[{index}]"),
        }
    }
}
