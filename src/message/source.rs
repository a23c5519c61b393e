//! Where an answer's facts came from.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::json::{Encode, Writer};

/// A page or a document that an answer draws on. It is for the user, and no model receives it.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// Its address.
    pub url: Option<String>,
    /// Its name, for a person to read.
    pub title: Option<String>,
    /// Your own id for it, or the provider's id of a file.
    pub id: Option<String>,
    /// The passage that was used.
    pub text: Option<String>,
}

/// Other keys pass, so that a search hit can be cited as it is.
#[derive(Deserialize)]
pub struct SourceJson {
    url: Option<String>,
    title: Option<String>,
    id: Option<String>,
    text: Option<String>,
    #[serde(rename = "*")]
    _others: IgnoredAny,
}

impl SourceJson {
    pub fn into_sources(list: Vec<Self>) -> Vec<Source> {
        list.into_iter().map(|Self { url, title, id, text, .. }| Source { url, title, id, text }).collect()
    }
}

impl Encode for Source {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("url", &self.url)
                .field("title", &self.title)
                .field("id", &self.id)
                .field("text", &self.text);
        });
    }
}
