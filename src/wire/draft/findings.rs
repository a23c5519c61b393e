//! What the provider's own tools add to a reply: their calls, the sources that they found, and the files that they made.

use super::{DELTA_OVERHEAD, Draft};
use crate::json::Json;
use crate::message::{JsonText, MAX_CALLS, Media, ProviderCall, ProviderCallStatus, Source};
use crate::substring;

/// Of one reply. Any more are left out.
const MAX_SOURCES: usize = 1000;
/// In bytes. A source whose text is this long takes no further passage.
const LONGEST_PASSAGES: usize = 8 << 10;

/// What providers call a source's `url`, `title`, `id` and `text`.
const SOURCE_KEYS: [&[&str]; 4] = [
    &["url", "uri", "retrievedUrl"],
    &["title", "filename", "document_title"],
    &["id", "file_id", "source"],
    &["text", "cited_text", "snippet", "content"],
];

impl Draft {
    /// Starts a call, or updates the one with this `id`. An empty `id` starts one. Gives the call's id.
    ///
    /// A call keeps its first name, and its arguments unless `args` is set.
    pub fn report_provider_call(
        &mut self,
        id: &str,
        name: &str,
        status: ProviderCallStatus,
        args: Json,
    ) -> String {
        self.size = self.size.saturating_add(DELTA_OVERHEAD + id.len() + name.len() + args.raw().len());
        let calls = &mut self.provider_calls;
        let known = calls.iter().rposition(|call| call.id == id);
        if known.is_none() && calls.len() < MAX_CALLS {
            let id = if id.is_empty() { self.listener.call_id("") } else { id.to_owned() };
            let is_undeclared = self.provider_tools.is_empty();
            calls.push(ProviderCall { id, name: name.to_owned(), status, args: None, is_undeclared });
        } else if known.is_none() {
            self.has_unknown_tool_use = true;
            return String::new();
        }
        let place = known.unwrap_or(calls.len() - 1);
        let Some(call) = calls.get_mut(place) else { return String::new() };
        call.status = status;
        if args.is_set() {
            call.args = Some(JsonText::or_null(args));
        }
        self.listener.provider_call(call);
        call.id.clone()
    }

    pub fn provider_calls(&self) -> &[ProviderCall] {
        &self.provider_calls
    }

    /// `found` is a search result or a citation in any provider's form, or only a URL.
    pub fn add_source(&mut self, found: Json) {
        let [url, title, id, text] = SOURCE_KEYS.map(|keys| {
            let value = keys.iter().map(|key| found.get(key)).find(|value| !value.escaped().is_empty())?;
            Some(value.text().into_owned())
        });
        let url = url.or_else(|| Some(found.text().into_owned()).filter(|url| !url.is_empty()));
        // Claude's search results have one key for both.
        let url =
            url.or_else(|| id.clone().filter(|id| id.starts_with("https://") || id.starts_with("http://")));
        // Beside a URL, these keys name the search engine or the like.
        let id = id.filter(|_| url.is_none());
        self.join_source(Source { url, title, id, text });
    }

    /// A reply has one source for each page or file, with all the passages that were cited from it.
    pub fn join_source(&mut self, new: Source) {
        // A citation may name by its title alone a page that was fetched.
        let Some(field) = fields(&new).iter().position(|field| field.is_some()) else { return };
        let place = self.sources.iter().position(|known| fields(known).get(field) == fields(&new).get(field));
        let Some(known) = place.and_then(|place| self.sources.get_mut(place)) else {
            if self.sources.len() < MAX_SOURCES {
                self.size = self.size.saturating_add(size_of(&new));
                self.sources.push(new);
            }
            return;
        };
        let before = size_of(known);
        known.title = known.title.take().or(new.title);
        if let Some(passage) = new.text {
            let text = known.text.get_or_insert_default();
            if text.len() < LONGEST_PASSAGES && !substring::contains(text, &passage) {
                text.extend([if text.is_empty() { "" } else { "\n\n" }, &passage]);
            }
        }
        self.size = self.size.saturating_add(size_of(known) - before);
    }

    pub fn add_file(&mut self, file: Media) {
        self.size = self.size.saturating_add(DELTA_OVERHEAD + file.media_type.len() + file.size() as usize);
        self.files.push(file);
    }
}

/// The most telling first.
fn fields(Source { url, title, id, text }: &Source) -> [&Option<String>; 4] {
    [url, id, title, text]
}

fn size_of(source: &Source) -> usize {
    fields(source).iter().map(|field| field.as_ref().map_or(0, String::len)).sum()
}
