//! A call's arguments: the model's own text, which need not be JSON.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use crate::json::schema::find_inexact;
use crate::json::{Document, Encode, Kind, Path, Writer, clipped, well_formed};

/// A call's arguments as the model wrote them, which need not be valid JSON. It dereferences to that text.
#[derive(Debug, Clone, Default)]
pub struct Args(Rc<Inner>);

/// Copies share the text, and the one reading of it that events, validation and requests all need.
#[derive(Debug, Default)]
struct Inner {
    text: String,
    reading: OnceCell<Reading>,
}

#[derive(Debug)]
struct Reading {
    is_object: bool,
    problem: Option<String>,
}

impl Args {
    /// As a provider takes them back. Most refuse a history that holds anything but an object.
    pub(crate) fn to_object(&self) -> String {
        if self.reading().is_object { well_formed(self.trim_ascii()) } else { "{}".to_owned() }
    }

    /// Why they are no object that JavaScript can hold exactly, in words for the model.
    pub(crate) fn problem(&self) -> Option<&str> {
        self.reading().problem.as_deref()
    }

    fn reading(&self) -> &Reading {
        self.0.reading.get_or_init(|| {
            let problem = match Document::parse(self) {
                Ok(document) if document.root().kind() == Kind::Object => {
                    let problem = find_inexact(document.root(), &Path::Root("args"));
                    return Reading { is_object: true, problem };
                }
                Ok(_) => format!("args must be a JSON object, but is: {}", clipped(self, 200)),
                Err(error) => format!("args is not valid JSON, as {error}: {}", clipped(self, 200)),
            };
            Reading { is_object: false, problem: Some(problem) }
        })
    }
}

impl From<String> for Args {
    fn from(text: String) -> Self {
        Self(Rc::new(Inner { text, reading: OnceCell::new() }))
    }
}

impl Deref for Args {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl PartialEq for Args {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

/// As callers see them: an object, or the text if there is a problem with it.
impl Encode for Args {
    fn encode(&self, out: &mut Writer) {
        match self.problem() {
            None => out.raw(&self.to_object()),
            Some(_) => out.value(&**self),
        }
    }
}
