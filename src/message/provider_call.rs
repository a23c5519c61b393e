//! What a provider tells of a reply, beside the message: the tools that it ran, and its own names for the reply.

use super::JsonText;
use crate::json::{Encode, Json, Raw, Writer, excerpt};

/// In characters. Anything longer is no id and no name.
pub const LONGEST_NAME: usize = 256;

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

/// The provider's names for one of its replies.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ResponseInfo {
    /// The reply's id.
    pub id: Option<String>,
    /// The model that served the request.
    pub model: Option<String>,
    /// The id from the response's headers, which the provider's support asks for.
    pub request_id: Option<String>,
}

/// `None` unless it is a string that is not empty.
pub fn read_name(name: Json) -> Option<String> {
    (!name.escaped().is_empty()).then(|| excerpt(&name.text(), LONGEST_NAME))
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

impl ResponseInfo {
    /// Reads what `encode` wrote.
    pub(crate) fn read(info: Json) -> Self {
        let [id, model, request_id] = ["id", "model", "requestId"].map(|key| read_name(info.get(key)));
        Self { id, model, request_id }
    }
}

impl Encode for ResponseInfo {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("id", &self.id).field("model", &self.model).field("requestId", &self.request_id);
        });
    }

    fn is_absent(&self) -> bool {
        self.id.is_none() && self.model.is_none() && self.request_id.is_none()
    }
}
