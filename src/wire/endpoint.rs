//! Where a model is reached, and with what credentials.

use std::rc::Rc;

use super::address::Address;
use super::{PROTOCOLS, Protocol, Secrets};
use crate::error::{Handle, Result};
use crate::field::Field;
use crate::host::HttpRequest;
use crate::json::{Kind, Pieces};

pub struct Endpoint {
    pub protocol: &'static dyn Protocol,
    pub model: String,
    pub address: Address,
    /// The protocol at the origin: the one party that gets native data back.
    pub issuer: Rc<str>,
    pub key: ApiKey,
    pub stream: bool,
    /// The caller's vendor options, as JSON. Empty if there are none.
    pub extra_body: String,
    headers: Vec<(String, String)>,
    fetch: Option<Handle>,
}

pub enum ApiKey {
    Fixed(Option<String>),
    Function(Handle),
}

impl Endpoint {
    pub fn read(config: &Field) -> Result<Self> {
        let index = config.get("protocol").choice(&PROTOCOLS.map(Protocol::name))?;
        let protocol = *PROTOCOLS.get(index).ok_or_else(|| config.get("protocol").expected("a protocol"))?;
        let address = read_address(&config.get("baseURL"), protocol)?;
        // Routes of one site can be proxies to different vendors, so there the path counts too.
        let place = if address.origin.is_empty() { address.public() } else { address.origin.clone() };
        let key = config.get("apiKey");
        Ok(Self {
            protocol,
            model: config.get("model").name()?,
            issuer: format!("{} {place}", protocol.name()).into(),
            address,
            key: match key.as_function() {
                Some(function) => ApiKey::Function(function),
                None => ApiKey::Fixed(ApiKey::read(&key)?),
            },
            stream: config.get("stream").flag()?.unwrap_or(true),
            extra_body: read_body(&config.get("body"))?,
            headers: read_headers(&config.get("headers"))?,
            fetch: config.get("fetch").function()?,
        })
    }

    /// A POST, or a GET if there is no body.
    pub fn request(&self, path: &str, key: Option<&str>, body: Pieces) -> HttpRequest {
        let mut headers = Vec::new();
        let mut set = |name: &str, value: String| {
            headers.retain(|(other, _)| other != name);
            headers.push((name.to_owned(), value));
        };
        if !body.is_empty() {
            set("content-type", "application/json".to_owned());
        }
        if let Some(basic) = self.address.basic_authorization() {
            set("authorization", basic);
        }
        self.protocol.headers(self, key).into_iter().for_each(|(name, value)| set(name, value));
        self.headers.iter().for_each(|(name, value)| set(name, value.clone()));
        let method = if body.is_empty() { "GET" } else { "POST" };
        HttpRequest { method, url: self.address.url(path), headers, body, fetch: self.fetch }
    }

    /// All that a request with this key carries and nobody else should see.
    pub fn secrets(&self, key: Option<&str>) -> Secrets {
        let HttpRequest { url, headers, .. } = self.request("", key, Pieces::default());
        let mut secrets = Secrets::of_request(&url, &headers);
        // The caller's headers may have replaced it, and it may still be in the path.
        secrets.add_key(key.unwrap_or_default());
        secrets
    }

    /// The base URL as it may be shown. Some proxies take the key in their path.
    pub fn public_url(&self) -> String {
        let key = if let ApiKey::Fixed(key) = &self.key { key.as_deref() } else { None };
        self.secrets(key).without_keys(self.address.public().into()).into_owned()
    }
}

impl ApiKey {
    /// An empty key is no key, as a local server needs none.
    pub fn read(field: &Field) -> Result<Option<String>> {
        let key = if field.is_set() { read_header_value(field)? } else { String::new() };
        Ok((!key.is_empty()).then_some(key))
    }
}

fn read_address(field: &Field, protocol: &dyn Protocol) -> Result<Address> {
    let text = if field.is_set() { field.name()? } else { protocol.default_base_url().to_owned() };
    Address::parse(&text)
        .ok_or_else(|| field.error("must start with http://, https:// or /, and hold no spaces"))
}

fn read_body(field: &Field) -> Result<String> {
    field.each_member(&mut |key, member| match key {
        "messages" | "input" | "contents" => Err(member.error("cannot be set: it holds the context")),
        _ => Ok(()),
    })?;
    Ok(if field.json.kind() == Kind::Object { field.json.to_json() } else { String::new() })
}

fn read_headers(field: &Field) -> Result<Vec<(String, String)>> {
    let mut headers = Vec::new();
    field.each_member(&mut |name, value| {
        let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        if name.is_empty() || !name.bytes().all(is_token) {
            return Err(field.error("has a name that is not legal for a header"));
        }
        headers.push((name.to_ascii_lowercase(), read_header_value(value)?));
        Ok(())
    })?;
    Ok(headers)
}

/// Checked here because `fetch` would quote the value in its own error.
fn read_header_value(field: &Field) -> Result<String> {
    let text = field.text()?;
    let value = text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    if !value.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return Err(
            field.error("holds a line break or a character outside ASCII, which a header cannot carry")
        );
    }
    Ok(value.to_owned())
}
