//! Embeddings. The Gemini API has one form of request for them, and Vertex has two others.

use super::resource;
use crate::json::{self, Json, Writer};
use crate::wire::compat::EmbeddingFormat;
use crate::wire::{Embedder, Endpoint};

pub struct Embeddings;

impl Embedder for Embeddings {
    /// Vendor options, such as `outputDimensionality`, are written the same for each form, and put where it has them.
    fn encode(&self, endpoint: &Endpoint, texts: &[String]) -> (String, String) {
        let options = json::merged("{}", &endpoint.extra_body);
        let mut out = Writer::default();
        let method = match endpoint.profile.compat.embedding_format {
            EmbeddingFormat::Predict => {
                out.object(|out| write_instances(texts, &options, out));
                "predict"
            }
            EmbeddingFormat::EmbedContent => {
                out.object(|out| {
                    texts.iter().take(1).for_each(|text| write_content(text, out));
                    out.key("embedContentConfig").raw(&options);
                });
                "embedContent"
            }
            EmbeddingFormat::Default | EmbeddingFormat::Base64 => {
                let item =
                    |text| json::object(|out| write_content(text, out.field("model", resource(endpoint))));
                let write_items = |out: &mut Writer| {
                    texts.iter().for_each(|text| out.raw(&json::merged(&item(text), &options)))
                };
                out.object(|out| out.key("requests").array(write_items));
                "batchEmbedContents"
            }
        };
        (format!("/{}:{method}", resource(endpoint)), out.finish())
    }

    fn decode<'a>(&self, body: Json<'a>) -> Vec<Json<'a>> {
        let predicted = body.get("predictions").items().map(|it| it.get("embeddings"));
        let single = Some(body.get("embedding")).filter(Json::is_set);
        body.get("embeddings").items().chain(predicted).chain(single).map(|it| it.get("values")).collect()
    }
}

fn write_content(text: &str, out: &mut Writer) {
    out.key("content")
        .object(|out| out.key("parts").array(|out| out.object(|out| out.key("text").value(text))));
}

fn write_instances(texts: &[String], options: &str, out: &mut Writer) {
    let document = json::Document::trusted(options);
    let [task, title] = ["taskType", "title"].map(|key| document.root().get(key));
    out.key("instances").array(|out| {
        for text in texts {
            out.object(|out| out.field("task_type", task).field("title", title).key("content").value(text));
        }
    });
    out.key("parameters").raw(&json::merged(options, r#"{"taskType":null,"title":null}"#));
}
