//! The provider's own names for one of its replies.

use crate::json::{Encode, Json, Writer, clipped};

/// In characters. Anything longer is cut.
pub const LONGEST_RESPONSE_NAME: usize = 256;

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
pub fn read_response_name(name: Json) -> Option<String> {
    (!name.escaped().is_empty()).then(|| clipped(&name.text(), LONGEST_RESPONSE_NAME))
}

impl ResponseInfo {
    /// Reads what `encode` wrote.
    pub(crate) fn read(info: Json) -> Self {
        let [id, model, request_id] =
            ["id", "model", "requestId"].map(|key| read_response_name(info.get(key)));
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
