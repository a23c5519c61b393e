//! Tells which values in a request's URL and headers are credentials.

use base64ct::{Base64, Encoding};
use percent_encoding::percent_decode_str;

use super::Secrets;
use super::names::Naming;
use super::secret::Secret;
use super::shapes::{has_key_prefix, is_word_sign, looks_generated};
use crate::substring;
use crate::wire::address::split;

/// The schemes that mark a credential, under whatever header's name.
const SCHEMES: [&str; 2] = ["bearer", "basic"];
/// Of a token in a URL's path, or in the place of its user.
const SHORTEST_TOKEN: usize = 24;
/// A deployment's name has no such run of letters and digits.
const SHORTEST_RANDOM_RUN: usize = 12;

impl Secrets {
    pub fn of_request(url: &str, headers: &[(String, String)]) -> Self {
        let mut secrets = Self::default();
        secrets.add_url(url);
        headers.iter().for_each(|(name, value)| secrets.add_header(name, value.trim_ascii()));
        secrets
    }

    pub fn add_key(&mut self, key: &str) {
        self.insert(Secret::key(key));
    }

    fn add_url(&mut self, url: &str) {
        let (base, query) = split(split(url, '#').0, '?');
        let (authority, path) = split(substring::split_once(base, "://").map_or(base, |(_, rest)| rest), '/');
        if let Some((login, _)) = substring::rsplit_once(authority, b'@') {
            self.add_login(&decoded(login));
        }
        // Some proxies take a token in their path.
        for segment in path.split('/').filter(|segment| is_token(segment)) {
            self.insert(Secret::private(segment));
        }
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (name, value) = parameter.split_once('=').unwrap_or(("key", parameter));
            let naming = Naming::of_parameter(name);
            // Servers disagree on whether a plus sign is a space.
            for reading in [value.to_owned(), decoded(value), decoded(&substring::replace(value, "+", " "))] {
                self.add_value(naming, &reading);
            }
        }
    }

    pub fn add_header(&mut self, name: &str, value: &str) {
        let (scheme, token) = split(value, ' ');
        let has_scheme = SCHEMES.iter().any(|it| it.eq_ignore_ascii_case(scheme));
        let naming = if has_scheme { Naming::Credential } else { Naming::of(name) };
        if name.eq_ignore_ascii_case("cookie") {
            value.split(';').for_each(|cookie| self.add_cookie(cookie));
        } else if naming == Naming::Credential && !token.is_empty() {
            // The token of `Bearer token` is echoed by itself too.
            self.insert(Secret::private(value));
            self.add_key(token.trim_ascii());
            if let Some(login) =
                Base64::decode_vec(token).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))
            {
                self.add_login(&String::from_utf8_lossy(&login));
            }
        } else {
            self.add_value(naming, value);
        }
    }

    fn add_value(&mut self, naming: Naming, value: &str) {
        match naming {
            Naming::Credential => self.add_key(value),
            Naming::Key if looks_generated(value) => self.add_key(value),
            Naming::Key => self.insert(Secret::outside_replies(value)),
            Naming::Unknown if looks_generated(value) => self.insert(Secret::doubtful(value)),
            Naming::Unknown | Naming::NoCredential => {}
        }
        // A gateway's header may hold JSON with the key for the next server.
        let mut word_before = "";
        for word in value.split(|letter| !is_word_sign(letter)).filter(|word| !word.is_empty()) {
            if has_key_prefix(word)
                || (looks_generated(word) && Naming::of(word_before) == Naming::Credential)
            {
                self.add_key(word);
            }
            word_before = word;
        }
    }

    /// Any cookie may sign its holder in. But an address or a time zone there must not be taken out of a reply.
    fn add_cookie(&mut self, cookie: &str) {
        let (name, value) = split(cookie, '=');
        let value = value.trim_ascii().trim_matches('"');
        let is_key = Naming::of(name).is_key() || substring::contains(&name.to_ascii_lowercase(), "sess");
        self.insert(if is_key { Secret::password(value) } else { Secret::private(value) });
    }

    /// Some services take the key as the user's name.
    fn add_login(&mut self, login: &str) {
        let (user, password) = split(login, ':');
        self.insert(Secret::password(password));
        if password.is_empty() || is_token(user) {
            self.insert(Secret::password(user));
        }
    }
}

fn is_token(text: &str) -> bool {
    let is_random = |run: &str| run.len() >= SHORTEST_RANDOM_RUN && run.bytes().any(|it| it.is_ascii_digit());
    let mut runs = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    text.len() >= SHORTEST_TOKEN && (looks_generated(text) || runs.any(is_random))
}

fn decoded(text: &str) -> String {
    String::from_utf8_lossy(&percent_decode_str(text).collect::<Vec<_>>()).into_owned()
}
