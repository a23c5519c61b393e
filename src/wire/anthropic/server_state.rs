//! What the server's own tools leave open from one request to the next: calls, a container and MCP servers.

use crate::json::{self, Document, Json, Writer};
use crate::message::{Assistant, Role, SharedMessage};
use crate::substring;
use crate::wire::{Endpoint, FittedRequest};

/// The member of a reply's native data which says that one of the server's calls has no result in it.
pub const HAS_OPEN_CALL: &str = "hasOpenCall";
/// In bytes. That member comes within this much, so that no other reply has to be parsed.
const START_OF_NATIVE: usize = 48;

/// The request's messages. A call of the server's is refused without its result, unless it can still go on. So where a
/// turn has ended before that result, or the call's tool is now left out, the rest of the turn goes without native data.
pub fn without_abandoned_calls(fitted: &FittedRequest, issuer: &str) -> Option<Vec<SharedMessage>> {
    let messages = &fitted.request.messages;
    let mut changed: Option<Vec<SharedMessage>> = None;
    let mut is_abandoned = false;
    for (index, message) in messages.iter().enumerate() {
        is_abandoned &= !is_from_user(message);
        let Some(reply) = message.assistant() else { continue };
        let native = reply.native_for(issuer);
        if !is_abandoned
            && substring::contains(native.get(..START_OF_NATIVE).unwrap_or_default(), HAS_OPEN_CALL)
        {
            is_abandoned = has_abandoned_call(fitted, index, issuer);
        }
        if is_abandoned && let Some(place) = changed.get_or_insert_with(|| messages.clone()).get_mut(index) {
            *place = message.with_role(Role::Assistant(Assistant { native: None, ..reply.clone() }));
        }
    }
    changed
}

/// Reads the turn from the message at `start` on.
fn has_abandoned_call(fitted: &FittedRequest, start: usize, issuer: &str) -> bool {
    let mut open: Vec<(String, String)> = Vec::new();
    for message in fitted.request.messages.iter().skip(start) {
        if is_from_user(message) {
            return true;
        }
        let document = Document::trusted(message.assistant().map_or("", |reply| reply.native_for(issuer)));
        for block in document.root().get("layout").items().map(|slot| slot.get("block")) {
            open.retain(|(id, _)| !block.get("tool_use_id").is(id));
            open.extend(server_call_name(block).map(|name| (block.get("id").text().into_owned(), name)));
        }
        if open.is_empty() {
            return false;
        }
    }
    open.iter().any(|(_, name)| !may_run(fitted, name))
}

/// `None` unless the block is a call that the server runs.
pub fn server_call_name(block: Json) -> Option<String> {
    match block.get("type").escaped() {
        "server_tool_use" => Some(block.get("name").text().into_owned()),
        "mcp_tool_use" => Some(format!("mcp.{}", block.get("name").text())),
        _ => None,
    }
}

/// One tool can make another's calls, as web search runs code. So once any is left out, only those offered may go on.
fn may_run(fitted: &FittedRequest, call_name: &str) -> bool {
    let is_left_out = fitted.left_out_tools.iter().any(|tool| tool.may_make(call_name));
    let is_offered = fitted.request.provider_tools.iter().any(|tool| tool.may_make(call_name));
    fitted.left_out_tools.is_empty() || (is_offered && !is_left_out)
}

fn is_from_user(message: &SharedMessage) -> bool {
    matches!(message.role, Role::User(_))
}

/// Code that the server runs goes on in the container where it began. Without the vendor's tools, one is refused.
pub fn write_container(endpoint: &Endpoint, fitted: &FittedRequest, extra: Json, out: &mut Writer) {
    // Code that waits in the container for a call's result would get that result, cleared or not.
    if !may_run(fitted, "code_execution") {
        return;
    }
    let has_vendor_tools = extra.get("tools").is_set() || !fitted.request.provider_tools.is_empty();
    let messages =
        fitted.request.messages.iter().rev().take_while(|it| has_vendor_tools || !is_from_user(it));
    let mut natives = messages.filter_map(|message| Some(message.assistant()?.native_for(&endpoint.issuer)));
    let Some(native) = natives.find(|native| has_container(native)) else { return };
    let document = Document::trusted(native);
    let id = document.root().get("container");
    // Vendor options may describe the container, and are merged with its id.
    if extra.get("container").members().next().is_some() {
        out.key("container").object(|out| out.key("id").value(id));
    } else {
        out.field("container", id);
    }
}

/// Its id is the last member.
fn has_container(native: &str) -> bool {
    native.ends_with("\"}")
}

/// A reply's native data without its container, if it has one.
pub fn without_container(native: &str) -> Option<String> {
    has_container(native).then(|| json::merged(native, r#"{"container":null}"#))
}

/// The vendor options without the MCP servers whose tools are left out, since each server needs its toolset.
pub fn without_unused_servers(endpoint: &Endpoint, fitted: &FittedRequest, extra: Json) -> Option<String> {
    let servers = extra.get("mcp_servers");
    if !servers.is_set() || fitted.left_out_tools.is_empty() {
        return None;
    }
    let is_used = |server: &Json| {
        let name = server.get("name").text();
        !fitted
            .left_out_tools
            .iter()
            .any(|it| Document::trusted(&it.definition).root().get("mcp_server_name").is(&name))
    };
    let used = json::object(|out| {
        if servers.items().any(|server| is_used(&server)) {
            out.key("mcp_servers").array(|out| servers.items().filter(is_used).for_each(|it| out.value(it)));
        }
    });
    Some(json::merged(&json::merged(&endpoint.extra_body, r#"{"mcp_servers":null}"#), &used))
}
