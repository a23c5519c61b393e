//! Where a model is reached, and with what credentials.

use std::rc::Rc;

use super::address::Address;
use super::secrets::Naming;
use super::{Compat, Profile, Protocol, Secrets, Target};
use crate::error::{Code, Result, invalid_config};
use crate::host::HttpRequest;
use crate::json::{Document, Kind, Path, Pieces, fingerprint};
use crate::read;
use crate::substring;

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
    /// The option `compat`, as JSON. Empty if it is not set.
    pub compat: String,
    pub cache: Option<Cache>,
}

/// How long the provider is asked to cache a request.
#[derive(Clone, Copy, PartialEq)]
pub enum Cache {
    Off,
    FiveMinutes,
    OneHour,
}

/// The key and the caller's own headers. Functions may give other ones for each request.
#[derive(Clone, Default)]
pub struct Credentials {
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
}

pub struct Endpoint {
    pub protocol: &'static dyn Protocol,
    pub model: String,
    pub address: Address,
    /// The protocol at the origin: the one party that gets native data back.
    pub issuer: Rc<str>,
    pub credentials: Credentials,
    pub stream: bool,
    /// The caller's vendor options, as JSON. Empty if there are none.
    pub extra_body: String,
    pub profile: Profile,
    pub cache: Option<Cache>,
}

impl EndpointConfig {
    pub fn new(protocol: &'static dyn Protocol, model: String) -> Self {
        let (base_url, api_key, headers, body, compat, cache) = Default::default();
        Self { protocol, model, base_url, api_key, headers, body, stream: true, compat, cache }
    }
}

impl Endpoint {
    /// An error's message starts with the name of the option that is wrong.
    pub fn new(config: EndpointConfig) -> Result<Self> {
        let EndpointConfig { protocol, model, base_url, api_key, headers, body, stream, compat, cache } =
            config;
        let address = Address::parse(base_url.as_deref().unwrap_or(protocol.default_base_url()).trim())
            .ok_or_else(|| {
                invalid_config("baseURL must start with http://, https:// or /, and hold no spaces")
            })?;
        if model.trim().is_empty() {
            return Err(invalid_config("model must be a string that is not empty"));
        }
        // Routes of one site can be proxies to different vendors, so there the path counts too.
        let place = if address.origin.is_empty() { address.public() } else { address.origin.clone() };
        let model = model.trim().to_owned();
        let key = clean_key(&api_key.unwrap_or_default(), "apiKey")?;
        let extra_body = body.map_or(Ok(String::new()), checked_body)?;
        let target = Target { protocol: protocol.name(), origin: &address.origin, model: &model };
        let profile = Profile::new(&target, compat)?;
        check_header_name(&profile.compat.key_header.0, "compat.keyHeader")?;
        Ok(Self {
            protocol,
            model,
            issuer: format!("{} {place}", protocol.name()).into(),
            address,
            credentials: Credentials { key, headers: clean_headers(headers, "headers")? },
            stream,
            cache: cache.or(asks_for_an_hour(&extra_body).then_some(Cache::OneHour)),
            extra_body,
            profile,
        })
    }

    /// The value of `cache_control`, where one is to be sent.
    pub fn cache_mark(&self, compat: &Compat) -> Option<&'static str> {
        match self.cache.unwrap_or(Cache::FiveMinutes) {
            _ if !compat.cache_marks => None,
            Cache::Off => None,
            Cache::FiveMinutes => Some(r#"{"type":"ephemeral"}"#),
            Cache::OneHour => Some(r#"{"type":"ephemeral","ttl":"1h"}"#),
        }
    }

    /// A POST, or a GET if there is no body.
    pub fn request(&self, path: &str, credentials: &Credentials, body: Pieces) -> HttpRequest {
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
        self.protocol.headers().iter().for_each(|&(name, value)| set(name, value.to_owned()));
        if let Some(key) = &credentials.key {
            match self.profile.compat.key_header.0.to_ascii_lowercase().as_str() {
                name if name != "authorization" && !is_token(name, key) => set(name, key.clone()),
                _ => set("authorization", format!("Bearer {key}")),
            }
        }
        credentials.headers.iter().for_each(|(name, value)| set(name, value.clone()));
        let method = if body.is_empty() { "GET" } else { "POST" };
        HttpRequest { method, url: self.address.url(path), headers, body, resume_id: None }
    }

    /// The same for two endpoints if they reach one model under one account, as far as their options tell.
    pub fn account_fingerprint(&self) -> u64 {
        let HttpRequest { url, headers, .. } = self.request("", &self.credentials, Pieces::default());
        let keys = headers.iter().filter(|(name, _)| Naming::of(name).is_key()).map(|(_, value)| value);
        keys.chain([&url, &self.model]).fold(0, |hash, text| fingerprint(hash, text.as_bytes()))
    }

    /// All that a request with these credentials carries and nobody else should see.
    pub fn secrets(&self, credentials: &Credentials) -> Secrets {
        let HttpRequest { url, headers, .. } = self.request("", credentials, Pieces::default());
        let mut secrets = Secrets::of_request(&url, &headers);
        // The caller's headers may have replaced it, and it may still be in the path.
        secrets.add_key(credentials.key.as_deref().unwrap_or_default());
        // Anthropic takes the credentials of an MCP server among the vendor options.
        for server in Document::trusted(&self.extra_body).root().get("mcp_servers").items() {
            secrets.add_key(&server.get("authorization_token").text());
        }
        secrets
    }

    /// The base URL as it may be shown. Some proxies take the key in their path.
    pub fn public_url(&self) -> String {
        self.secrets(&self.credentials).without_keys(self.address.public().into()).into_owned()
    }
}

/// Azure and Google take an OAuth token in the place of a key, but not in the key's header.
fn is_token(header: &str, key: &str) -> bool {
    match header {
        "api-key" => key.starts_with("eyJ") && substring::contains(key, "."),
        "x-goog-api-key" => key.starts_with("ya29."),
        _ => false,
    }
}

/// Whether vendor options hold a cache mark of one hour, which Anthropic refuses after a shorter one.
fn asks_for_an_hour(body: &str) -> bool {
    let document = Document::trusted(body);
    let root = document.root();
    let mut marked = root.get("system").items().chain(root.get("tools").items()).chain([root]);
    marked.any(|it| it.get("cache_control").get("ttl").is("1h"))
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

pub fn clean_headers(mut headers: Vec<(String, String)>, option: &str) -> Result<Vec<(String, String)>> {
    for (name, value) in &mut headers {
        check_header_name(name, option)?;
        *value = clean_header_value(value, &Path::Key(&Path::Root(option), name))?;
        name.make_ascii_lowercase();
    }
    Ok(headers)
}

fn check_header_name(name: &str, option: &str) -> Result<()> {
    let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    if name.is_empty() || !name.bytes().all(is_legal) {
        return Err(invalid_config(format!("{option} has a name that is not legal for a header")));
    }
    Ok(())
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
