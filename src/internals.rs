//! The private modules that this repository's tests and fuzz targets look into. Nothing here is promised.

pub use crate::host::Environment;
pub use crate::model::{count_tickets, forget_queues};

pub mod history {
    pub use crate::history::*;
}

pub mod js {
    pub use crate::js::*;
}

pub mod json {
    pub use crate::json::*;
}

pub mod wire {
    pub use crate::wire::*;
}

/// Reads a list of messages as a caller would give it.
pub fn read_messages(json: &str) -> crate::error::Result<Vec<crate::message::Message>> {
    let code = crate::error::Code::InvalidInput;
    crate::read::from_text(json, "messages", code).map(crate::message::MessageJson::into_messages)
}

pub fn code_named(name: &str) -> Option<crate::error::Code> {
    crate::error::Code::named(name)
}

/// The reply that a transport would pick up for this request.
pub fn resume_id(request: &crate::host::HttpRequest) -> Option<String> {
    request.resume_id.clone()
}
