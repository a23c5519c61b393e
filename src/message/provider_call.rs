//! A call of a tool that the provider runs itself.

use super::JsonText;
use crate::json::{Encode, Json, Raw, Writer};

/// One use of a tool that the provider runs itself, such as a web search.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ProviderCall {
    /// The same in each report of this call.
    pub id: String,
    /// Such as `web_search`.
    pub name: String,
    /// How far it has come.
    pub status: ProviderCallStatus,
    /// What it was asked to do, once the provider has said that.
    pub args: Option<JsonText>,
    /// Whether the request offered no provider tools, so that the provider had this one from elsewhere.
    pub is_undeclared: bool,
}

/// How far a [`ProviderCall`] has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProviderCallStatus {
    /// It has begun. It can end in a later step.
    Running,
    /// It gave its result to the model.
    Completed,
    /// It gave the model an error.
    Failed,
}

impl ProviderCallStatus {
    pub(crate) fn ended(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Completed }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Failed => "failed",
        }
    }
}

impl ProviderCall {
    /// Reads what `write_fields` wrote.
    pub(crate) fn read(call: Json) -> Self {
        let (status, args) = (call.get("status"), call.get("args"));
        Self {
            id: call.get("id").text().into_owned(),
            name: call.get("name").text().into_owned(),
            status: match status.escaped() {
                "running" => ProviderCallStatus::Running,
                name => ProviderCallStatus::ended(name == "failed"),
            },
            args: args.is_set().then(|| JsonText::or_null(args)),
            is_undeclared: call.get("undeclared").is_true(),
        }
    }

    pub(crate) fn write_fields<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        out.field("id", &self.id)
            .field("name", &self.name)
            .field("status", self.status.name())
            .field("args", self.args.as_ref().map(|args| Raw(args.as_str())))
            .field("undeclared", self.is_undeclared.then_some(true))
    }
}

impl Encode for ProviderCall {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            self.write_fields(out);
        });
    }
}
