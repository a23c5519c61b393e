//! Labels on data, which decide the models that may see it and the tools that may be called with it.

use std::rc::Rc;

use serde::Deserialize;

use crate::json::{Encode, Writer};
use crate::read::Name;

/// Labels on data, such as `"pii"`. Labelled data goes only to models that are cleared for all of its labels.
///
/// The set keeps the order in which the labels came, and can only grow.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scopes(Option<Rc<Vec<String>>>);

impl Scopes {
    /// The labels, each once.
    pub fn labels(&self) -> &[String] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn add(&mut self, other: &Self) {
        match self.0 {
            None => self.clone_from(other),
            Some(_) => other.labels().iter().for_each(|label| self.insert(label)),
        }
    }

    /// The first label that `clearance` lacks.
    pub(crate) fn beyond(&self, clearance: &Self) -> Option<&String> {
        self.labels().iter().find(|label| !clearance.labels().contains(label))
    }

    /// All the labels that `clearance` lacks.
    pub(crate) fn without(&self, clearance: &Self) -> Self {
        self.labels().iter().filter(|label| !clearance.labels().contains(label)).map(String::as_str).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn insert(&mut self, label: &str) {
        if !self.labels().iter().any(|known| known == label) {
            Rc::make_mut(self.0.get_or_insert_default()).push(label.to_owned());
        }
    }
}

impl<'a> FromIterator<&'a str> for Scopes {
    fn from_iter<T: IntoIterator<Item = &'a str>>(labels: T) -> Self {
        let mut scopes = Self::default();
        labels.into_iter().for_each(|label| scopes.insert(label));
        scopes
    }
}

/// Labels as JSON has them.
#[derive(Deserialize)]
#[serde(from = "Vec<Name>")]
pub struct ScopeList(pub Scopes);

impl From<Vec<Name>> for ScopeList {
    fn from(labels: Vec<Name>) -> Self {
        Self(labels.iter().map(|label| label.0.as_str()).collect())
    }
}

/// The option `scope`.
#[derive(Deserialize)]
#[serde(rename = "a string or an array of strings")]
pub enum ScopeOption {
    #[serde(rename = "<unset>")]
    None,
    #[serde(rename = "<string>")]
    One(Name),
    #[serde(rename = "<array>")]
    Many(ScopeList),
}

impl ScopeOption {
    pub fn to_scopes(&self) -> Scopes {
        match self {
            Self::None => Scopes::default(),
            Self::One(Name(label)) => Scopes(Some(Rc::new(vec![label.clone()]))),
            Self::Many(ScopeList(scopes)) => scopes.clone(),
        }
    }
}

impl Encode for Scopes {
    fn encode(&self, out: &mut Writer) {
        out.value(self.labels());
    }

    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}
