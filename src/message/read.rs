//! Messages in the form that callers write and that records hold.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::{
    Assistant, Content, MAX_CALLS, Media, MediaSource, Message, Native, Part, Role, SourceJson, ToolCall,
    ToolResult,
};
use crate::json::Document;
use crate::read::{Name, RawJson};
use crate::scope::ScopeList;

pub struct MessageJson(pub Message);

#[derive(Deserialize)]
#[serde(rename = "a message, by role", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum RoleJson {
    System {
        content: ContentJson,
        scopes: ScopeList,
    },
    User {
        content: ContentJson,
        scopes: ScopeList,
    },
    Assistant {
        content: Option<String>,
        tool_calls: Vec<CallJson>,
        reasoning: Option<String>,
        native: Option<RawJson>,
        files: Vec<MadeFileJson>,
        scopes: ScopeList,
        sources: Vec<SourceJson>,
    },
    Tool {
        tool_call_id: String,
        content: ContentJson,
        is_error: bool,
        scopes: ScopeList,
        sources: Vec<SourceJson>,
    },
}

#[derive(Deserialize)]
#[serde(rename = "a string or an array of parts")]
pub enum ContentJson {
    #[serde(rename = "<string>")]
    Text(String),
    #[serde(rename = "<array>")]
    Parts(Vec<PartJson>),
}

#[derive(Deserialize)]
#[serde(try_from = "PartKindJson")]
pub struct PartJson(Part);

/// A model's file. Its base64 is not checked, since all that a provider gave must be read back.
#[derive(Deserialize)]
#[serde(try_from = "PartKindJson")]
pub struct MadeFileJson(Media);

#[derive(Deserialize)]
#[serde(rename = "a part, by type", rename_all = "lowercase")]
enum PartKindJson {
    Text { text: String },
    Image(MediaJson),
    File(MediaJson),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MediaJson {
    media_type: Name,
    /// A file may be empty, and an address may not.
    data: Option<String>,
    url: Option<Name>,
    name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallJson {
    id: Option<String>,
    name: String,
    args: ArgsJson,
    given_id: Option<String>,
}

#[derive(Deserialize)]
enum ArgsJson {
    #[serde(rename = "<unset>")]
    None,
    /// The model's own text, which is how inexact arguments are given out.
    #[serde(rename = "<string>")]
    Text(String),
    #[serde(rename = "<any>")]
    Value(RawJson),
}

impl<'de> Deserialize<'de> for MessageJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (role, ScopeList(scopes), sources) = match RoleJson::deserialize(deserializer)? {
            RoleJson::System { content, scopes } => (Role::System(content.into()), scopes, Vec::new()),
            RoleJson::User { content, scopes } => (Role::User(content.into()), scopes, Vec::new()),
            RoleJson::Assistant { content, tool_calls, reasoning, native, files, scopes, sources } => {
                let assistant = Assistant {
                    text: content.unwrap_or_default(),
                    reasoning: reasoning.unwrap_or_default(),
                    calls: tool_calls.into_iter().map(ToolCall::from).collect(),
                    files: MadeFileJson::into_files(files),
                    native: native.and_then(read_native),
                };
                (Role::Assistant(assistant), scopes, sources)
            }
            RoleJson::Tool { tool_call_id, content, is_error, scopes, sources } => (
                Role::Tool(ToolResult { call_id: tool_call_id, content: content.into(), is_error }),
                scopes,
                sources,
            ),
        };
        match &role {
            Role::System(content) if content.media().next().is_some() => {
                Err(D::Error::custom("is a system message, which can hold only text"))
            }
            Role::Assistant(reply) if reply.calls.len() > MAX_CALLS => {
                Err(D::Error::invalid_length(MAX_CALLS, &"tool calls"))
            }
            _ => Ok(Self(Message { role, scopes, sources: SourceJson::into_sources(sources) })),
        }
    }
}

impl MessageJson {
    pub fn into_messages(list: Vec<Self>) -> Vec<Message> {
        list.into_iter().map(|message| message.0).collect()
    }
}

impl From<ContentJson> for Content {
    fn from(content: ContentJson) -> Self {
        match content {
            ContentJson::Text(text) => Self::Text(text),
            ContentJson::Parts(parts) => Self::Parts(parts.into_iter().map(|part| part.0).collect()),
        }
    }
}

impl TryFrom<PartKindJson> for PartJson {
    type Error = &'static str;

    fn try_from(part: PartKindJson) -> Result<Self, Self::Error> {
        let mut media = match part {
            PartKindJson::Text { text } => return Ok(Self(Part::Text(text))),
            file => MadeFileJson::try_from(file)?.0,
        };
        media.source = match media.source {
            MediaSource::Base64(data) => {
                MediaSource::from_data(&data).ok_or(".data must be bytes or base64")?
            }
            MediaSource::Url(url) => MediaSource::from_url(url).ok_or(".url must be bytes or base64")?,
        };
        Ok(Self(Part::Media(media)))
    }
}

impl TryFrom<PartKindJson> for MadeFileJson {
    type Error = &'static str;

    fn try_from(part: PartKindJson) -> Result<Self, Self::Error> {
        let (is_image, media) = match part {
            PartKindJson::Text { .. } => return Err("must be an image or a file"),
            PartKindJson::Image(media) => (true, media),
            PartKindJson::File(media) => (false, media),
        };
        let source = match (media.data, media.url) {
            (Some(data), None) => MediaSource::Base64(data),
            (None, Some(url)) => MediaSource::Url(url.0),
            _ => return Err("must have either data or url"),
        };
        Ok(Self(Media { is_image, media_type: media.media_type.0, source, name: media.name }))
    }
}

impl MadeFileJson {
    pub fn into_files(list: Vec<Self>) -> Vec<Media> {
        list.into_iter().map(|file| file.0).collect()
    }
}

impl From<CallJson> for ToolCall {
    fn from(call: CallJson) -> Self {
        let args = match call.args {
            ArgsJson::None => "{}".to_owned(),
            ArgsJson::Text(text) | ArgsJson::Value(RawJson(text)) => text,
        };
        Self { id: call.id.unwrap_or_default(), name: call.name, args: args.into(), given_id: call.given_id }
    }
}

/// It has no fixed form. Data that names no issuer is kept, and goes to nobody.
fn read_native(RawJson(json): RawJson) -> Option<Box<Native>> {
    let document = Document::trusted(&json);
    let native = document.root();
    let issuer = native.get("issuer").text().into_owned();
    let data = match native.get("text").text() {
        _ if issuer.is_empty() => json.clone(),
        text if Document::parse(&text).is_ok() => text.into_owned(),
        _ => native.get("data").is_set().then(|| native.get("data").to_json())?,
    };
    Some(Box::new(Native { issuer, data }))
}
