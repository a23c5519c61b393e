//! What the names of credentials look like.

/// A credential's name has one of these as a word or as its end, as in `x-secret-2` or `PHPSESSID`.
const CREDENTIAL_WORDS: [&str; 18] = [
    "apikey",
    "auth",
    "authentication",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "jwt",
    "pass",
    "passphrase",
    "password",
    "pwd",
    "secret",
    "session",
    "sessionid",
    "sid",
    "signature",
    "token",
];
/// Beside one of these, "key" means a credential.
const ACCESS_WORDS: [&str; 4] = ["access", "api", "private", "subscription"];
/// A name that ends in one of these tells of a credential and holds none, as in `x-session-id`.
const DESCRIPTIVE_WORDS: [&str; 10] =
    ["count", "email", "id", "limit", "name", "path", "type", "url", "user", "version"];
/// The starts of words for what identifies and does not authorise, as in `idempotency-key`.
const LOOKUP_WORDS: [&str; 14] = [
    "affinity",
    "cache",
    "conversation",
    "correlation",
    "dedup",
    "idempoten",
    "lookup",
    "object",
    "order",
    "partition",
    "request",
    "routing",
    "shard",
    "trace",
];

/// What the name of a header, a cookie or a query's parameter says of its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Credential,
    /// A key to something, as in `x-tenant-key`, which may authorise or only identify.
    Key,
    Unknown,
    NoCredential,
}

impl Naming {
    pub fn of(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let words: Vec<_> = name
            .split(|letter: char| !letter.is_ascii_alphabetic())
            .filter(|word| !word.is_empty())
            .collect();
        let last = words.last().copied().unwrap_or_default();
        let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
        let is_key = last.ends_with("key") || has(&["key"]);
        let is_access_key = is_key && (words == ["key"] || has(&ACCESS_WORDS));

        if DESCRIPTIVE_WORDS.contains(&last) {
            Self::NoCredential
        } else if is_access_key
            || has(&CREDENTIAL_WORDS)
            || CREDENTIAL_WORDS.iter().any(|it| last.ends_with(it))
        {
            Self::Credential
        } else if words.iter().any(|word| LOOKUP_WORDS.iter().any(|it| word.starts_with(it))) {
            Self::NoCredential
        } else if is_key {
            Self::Key
        } else {
            Self::Unknown
        }
    }

    /// Azure takes keys under two more names in a query.
    pub fn of_parameter(name: &str) -> Self {
        if matches!(name, "code" | "sig") { Self::Credential } else { Self::of(name) }
    }

    pub fn is_key(self) -> bool {
        matches!(self, Self::Credential | Self::Key)
    }
}
