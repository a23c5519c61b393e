//! A model's request to run a tool.

use crate::error::Result;
use crate::field::Field;
use crate::json::schema::find_inexact;
use crate::json::{Document, Encode, Kind, Path, Writer};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// The model's own text, which need not be JSON.
    pub args: String,
    /// The id that the call came with, if another call had it. A result may still name it.
    pub given_id: Option<String>,
}

impl ToolCall {
    pub fn read(field: &Field) -> Result<Self> {
        field.object(&["id", "name", "args", "givenId"])?;
        Ok(Self {
            id: field.get("id").optional_text()?.unwrap_or_default(),
            name: field.get("name").text()?,
            args: Self::read_args(&field.get("args")),
            given_id: field.get("givenId").optional_text()?,
        })
    }

    /// A string is taken for the arguments' text, as [`ToolCall::args_value`] gives it out.
    pub fn read_args(field: &Field) -> String {
        match field.json.kind() {
            Kind::Absent | Kind::Null => "{}".to_owned(),
            Kind::String => field.json.text().into_owned(),
            _ => field.json.to_json(),
        }
    }

    /// The arguments as a provider takes them back. Most refuse a history that holds anything but an object.
    pub fn args_object(&self) -> String {
        let document = Document::trusted(&self.args);
        if document.root().kind() == Kind::Object { document.root().to_json() } else { "{}".to_owned() }
    }

    /// The arguments as callers see them: an object, or the text if JavaScript cannot hold it exactly.
    pub fn args_value(&self) -> impl Encode {
        ArgsValue(&self.args)
    }

    pub fn answers_to(&self, id: &str) -> bool {
        self.id == id || self.given_id.as_deref() == Some(id)
    }
}

struct ArgsValue<'a>(&'a str);

impl Encode for ArgsValue<'_> {
    fn encode(&self, out: &mut Writer) {
        let document = Document::trusted(self.0);
        let args = document.root();
        if args.kind() == Kind::Object && find_inexact(args, &Path::Root("")).is_none() {
            out.raw(&args.to_json());
        } else {
            out.value(self.0);
        }
    }
}

impl Encode for ToolCall {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("id", &self.id).field("name", &self.name).field("args", self.args_value());
        });
    }
}
