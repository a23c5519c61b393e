//! How a run ended, in the one form that records hold and callers read.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::Code;
use crate::event::{Ending, Outcome, Status};
use crate::json::{Encode, Writer};
use crate::message::FinishReason;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EndingJson {
    status: String,
    code: Option<String>,
    finish_reason: Option<String>,
    blocked: bool,
    #[serde(rename = "*")]
    _others: IgnoredAny,
}

impl EndingJson {
    /// `None` for a status that only a later release knows.
    pub fn into_ending(self) -> Option<Ending> {
        let outcome = match self.status.as_str() {
            "failed" => {
                Outcome::Failed(Code::named(&self.code.unwrap_or_default()).unwrap_or(Code::Internal))
            }
            "interrupted" => Outcome::Interrupted,
            status => Outcome::Ended(Status::named(status)?),
        };
        let finish = self.finish_reason.map(|name| FinishReason::from_name(&name));
        Some(Ending { outcome, finish, is_blocked: self.blocked })
    }
}

impl Encode for Ending {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            match self.outcome {
                Outcome::Ended(status) => out.field("status", status.name()),
                Outcome::Failed(code) => out.field("status", "failed").field("code", code.to_string()),
                Outcome::Interrupted => out.field("status", "interrupted"),
            }
            .field("finishReason", self.finish.map(FinishReason::name))
            .field("blocked", self.is_blocked.then_some(true));
        });
    }
}
