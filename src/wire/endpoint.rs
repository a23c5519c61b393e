//! Where a model is reached, and with what credentials.

use std::rc::Rc;

use super::address::Address;
use super::{Protocol, Secrets};
use crate::error::{Code, Result, invalid_config};
use crate::host::HttpRequest;
use crate::json::{Document, Kind, Path, Pieces};
use crate::read;

/// An endpoint as the caller describes it.
#[derive(Clone)]
pub struct EndpointConfig {
    pub protocol: &'static dyn Protocol,
    pub model: String,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub headers: Vec<(String, String)>,
    /// Vendor options, as JSON.
    pub body: Option<String>,
    pub stream: bool,
}

pub struct Endpoint {
    pub protocol: &'static dyn Protocol,
    pub model: String,
    pub address: Address,
    /// The protocol at the origin: the one party that gets native data back.
    pub issuer: Rc<str>,
    pub key: Option<String>,
    pub stream: bool,
    /// The caller's vendor options, as JSON. Empty if there are none.
    pub extra_body: String,
    headers: Vec<(String, String)>,
}

impl EndpointConfig {
    pub fn new(protocol: &'static dyn Protocol, model: String) -> Self {
        Self { protocol, model, base_url: None, api_key: None, headers: Vec::new(), body: None, stream: true }
    }
}

impl Endpoint {
    /// An error's message starts with the name of the option that is wrong.
    pub fn new(config: EndpointConfig) -> Result<Self> {
        let EndpointConfig { protocol, model, base_url, api_key, headers, body, stream } = config;
        let address = Address::parse(base_url.as_deref().unwrap_or(protocol.default_base_url()).trim())
            .ok_or_else(|| {
                invalid_config("baseURL must start with http://, https:// or /, and hold no spaces")
            })?;
        if model.trim().is_empty() {
            return Err(invalid_config("model must be a string that is not empty"));
        }
        // Routes of one site can be proxies to different vendors, so there the path counts too.
        let place = if address.origin.is_empty() { address.public() } else { address.origin.clone() };
        Ok(Self {
            protocol,
            model: model.trim().to_owned(),
            issuer: format!("{} {place}", protocol.name()).into(),
            address,
            key: clean_key(&api_key.unwrap_or_default(), "apiKey")?,
            stream,
            extra_body: body.map_or(Ok(String::new()), checked_body)?,
            headers: clean_headers(headers)?,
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
        HttpRequest { method, url: self.address.url(path), headers, body }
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
        self.secrets(self.key.as_deref()).without_keys(self.address.public().into()).into_owned()
    }
}

/// An empty key is no key, as a local server needs none.
pub fn clean_key(key: &str, name: &str) -> Result<Option<String>> {
    Ok(Some(clean_header_value(key, &Path::Root(name))?).filter(|key| !key.is_empty()))
}

fn checked_body(body: String) -> Result<String> {
    let document = Document::trusted(&body);
    let root = document.root();
    if root.kind() != Kind::Object {
        return Err(read::expected("an object", root, &Path::Root("body"), Code::InvalidConfig));
    }
    match ["messages", "input", "contents"].into_iter().find(|key| root.get(key).kind() != Kind::Absent) {
        Some(key) => Err(invalid_config(format!("body.{key} cannot be set: it holds the context"))),
        None => Ok(body),
    }
}

fn clean_headers(mut headers: Vec<(String, String)>) -> Result<Vec<(String, String)>> {
    for (name, value) in &mut headers {
        let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        if name.is_empty() || !name.bytes().all(is_token) {
            return Err(invalid_config("headers has a name that is not legal for a header"));
        }
        *value = clean_header_value(value, &Path::Key(&Path::Root("headers"), name))?;
        name.make_ascii_lowercase();
    }
    Ok(headers)
}

/// Checked here because `fetch` would quote the value in its own error.
fn clean_header_value(text: &str, path: &Path) -> Result<String> {
    let value = text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    if !value.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        let problem = "holds a line break or a character outside ASCII, which a header cannot carry";
        return Err(invalid_config(format!("{path} {problem}")));
    }
    Ok(value.to_owned())
}
