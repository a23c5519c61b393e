//! Labels on data, which decide the models that may see it.

use std::rc::Rc;

use serde::Deserialize;

use crate::error::Result;
use crate::field::Field;
use crate::json::{Encode, Kind, Writer};
use crate::read::Name;

/// A set of labels, in the order that they came. It can only grow. Copies share their memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scopes(Option<Rc<Vec<String>>>);

impl Scopes {
    /// Reads the option `scope`: a label, or a list of them.
    pub fn read_option(field: &Field) -> Result<Self> {
        match field.json.kind() {
            Kind::Absent | Kind::Null | Kind::Array => Self::read_list(field),
            Kind::String => Ok(Self(Some(Rc::new(vec![field.name()?])))),
            _ => Err(field.expected("a string or an array of strings")),
        }
    }

    pub fn read_list(field: &Field) -> Result<Self> {
        let mut scopes = Self::default();
        field.each(&mut |label| label.name().map(|label| scopes.insert(&label)))?;
        Ok(scopes)
    }

    pub fn labels(&self) -> &[String] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, other: &Self) {
        match self.0 {
            None => self.clone_from(other),
            Some(_) => other.labels().iter().for_each(|label| self.insert(label)),
        }
    }

    /// The first label that `clearance` lacks.
    pub fn beyond(&self, clearance: &Self) -> Option<&String> {
        self.labels().iter().find(|label| !clearance.labels().contains(label))
    }

    fn insert(&mut self, label: &str) {
        if !self.labels().iter().any(|known| known == label) {
            Rc::make_mut(self.0.get_or_insert_default()).push(label.to_owned());
        }
    }
}

/// Labels as JSON has them.
#[derive(Deserialize)]
#[serde(from = "Vec<Name>")]
pub struct ScopeList(pub Scopes);

impl From<Vec<Name>> for ScopeList {
    fn from(labels: Vec<Name>) -> Self {
        let mut scopes = Scopes::default();
        labels.iter().for_each(|label| scopes.insert(&label.0));
        Self(scopes)
    }
}

impl Encode for Scopes {
    fn encode(&self, out: &mut Writer) {
        out.value(self.labels());
    }

    fn is_absent(&self) -> bool {
        self.0.is_none()
    }
}
