//! A base URL, as people paste it.

use base64ct::{Base64, Encoding};
use percent_encoding::percent_decode_str;

use crate::substring;

/// Endpoints that get pasted along with the base.
const KNOWN_PATHS: [&str; 4] = ["/chat/completions", "/responses", "/messages", "/embeddings"];

pub struct Address {
    /// Empty for a path on the page's own origin.
    pub origin: String,
    path: String,
    query: String,
    /// The `user:password` before the host, which `fetch` refuses in a URL.
    credentials: String,
}

impl Address {
    /// `None` unless it is an HTTP URL or an absolute path.
    pub fn parse(text: &str) -> Option<Self> {
        if text.bytes().any(|byte| byte <= b' ' || byte == b'\\') {
            return None;
        }
        let (text, _fragment) = split(text, '#');
        let (text, query) = split(text, '?');
        let (credentials, origin, path) = match text.strip_prefix('/') {
            Some(path) if !path.starts_with('/') => ("", String::new(), path),
            _ => {
                let (scheme, rest) = substring::split_once(text, "://")?;
                let (authority, path) = split(rest, '/');
                let (credentials, host) = substring::rsplit_once(authority, b'@').unwrap_or(("", authority));
                (credentials, origin(scheme, host)?, path)
            }
        };
        let path = format!("/{path}");
        let path = path.trim_end_matches('/');
        let path = KNOWN_PATHS.iter().find_map(|known| path.strip_suffix(known)).unwrap_or(path);
        Some(Self {
            origin,
            path: path.to_owned(),
            query: query.to_owned(),
            credentials: credentials.to_owned(),
        })
    }

    /// `path` may bring a query of its own.
    pub fn url(&self, path: &str) -> String {
        let separator = match (self.query.is_empty(), substring::contains(path, "?")) {
            (true, _) => "",
            (false, true) => "&",
            (false, false) => "?",
        };
        format!("{}{path}{separator}{}", self.public(), self.query)
    }

    /// The base without what may be secret.
    pub fn public(&self) -> String {
        format!("{}{}", self.origin, self.path)
    }

    pub fn basic_authorization(&self) -> Option<String> {
        let mut credentials: Vec<u8> = percent_decode_str(&self.credentials).collect();
        if !substring::contains(&self.credentials, ":") {
            credentials.push(b':');
        }
        (!self.credentials.is_empty()).then(|| format!("Basic {}", Base64::encode_string(&credentials)))
    }
}

fn origin(scheme: &str, host: &str) -> Option<String> {
    let scheme = scheme.to_ascii_lowercase();
    let default_port = match scheme.as_str() {
        "https" => ":443",
        "http" => ":80",
        _ => return None,
    };
    let host = host.strip_suffix(default_port).unwrap_or(host).to_ascii_lowercase();
    (!host.is_empty()).then(|| format!("{scheme}://{host}"))
}

pub(super) fn split(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}
