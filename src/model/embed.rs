//! Embeddings, in batches.

use std::rc::Rc;

use super::config::{Backend, Model};
use super::router::Router;
use super::timer::ReplyTimer;
use crate::error::{Code, Error, Result};
use crate::json::{Json, Kind};
use crate::scope::Scopes;
use crate::wire::{Compat, EmbeddingFormat};

/// OpenAI takes 300,000 tokens in a request, and no token is less than a byte.
const MAX_BATCH_BYTES: usize = 300_000;
/// Vertex takes 20,000.
const MAX_PREDICT_BYTES: usize = 20_000;

impl<'a> Router<'a> {
    /// Passes each batch's vectors to `on_vectors` with their model's id and the index of the first, so that they do
    /// not gather in Wasm memory.
    pub async fn embed(
        self,
        chain: &'a [Rc<Model>],
        texts: &[String],
        scopes: &Scopes,
        on_vectors: &dyn Fn(&str, usize, &[Json]),
    ) -> Result<()> {
        let mut route = self.route(chain, scopes)?;
        let mut offset = 0;
        while let Some(rest @ [_, ..]) = texts.get(offset..) {
            let (model, _) = route.current()?;
            let batch = next_batch(rest, &model.profile().compat);
            let mut deliver = |vectors: &[Json]| {
                check_vectors(vectors, batch.len())?;
                on_vectors(model.id(), offset, vectors);
                Ok(())
            };
            let sending = async {
                let timer = ReplyTimer::start(self.host, self.timeouts);
                match &model.backend {
                    Backend::Http(model) => model.embed(batch, &mut deliver, &timer).await,
                    Backend::Custom(model) => model.embed(batch, &mut deliver, &timer).await,
                }
            };
            match model.limits().admit(&**self.host, sending).await {
                Ok(()) => {
                    offset += batch.len();
                    route.reset_attempts();
                }
                Err(error) => {
                    let delay = route.delay(&error);
                    route.recover(error, delay, &drop).await?;
                }
            }
            // Two models' vectors cannot be compared, so the next model does every text.
            if !std::ptr::eq(model, route.current()?.0) {
                offset = 0;
            }
        }
        Ok(())
    }
}

/// At least one text, however long.
fn next_batch<'t>(texts: &'t [String], compat: &Compat) -> &'t [String] {
    let (most_texts, most_bytes) = match compat.embedding_format {
        EmbeddingFormat::EmbedContent => (1, MAX_BATCH_BYTES),
        EmbeddingFormat::Predict => (compat.embedding_batch.0, MAX_PREDICT_BYTES),
        EmbeddingFormat::Default | EmbeddingFormat::Base64 => (compat.embedding_batch.0, MAX_BATCH_BYTES),
    };
    let mut bytes = 0;
    let fitting = texts.iter().take(most_texts as usize).take_while(|text| {
        bytes += text.len();
        bytes <= most_bytes
    });
    texts.get(..fitting.count().max(1)).unwrap_or_default()
}

fn check_vectors(vectors: &[Json], texts: usize) -> Result<()> {
    let is_vector = |vector: &&Json| match vector.kind() {
        Kind::Array => vector.first().is_set() && vector.items().all(|item| item.kind() == Kind::Number),
        _ => !vector.escaped().is_empty(),
    };
    let found = vectors.iter().filter(is_vector).count();
    if found != texts || vectors.len() != texts {
        return Err(Error::new(
            Code::InvalidResponse,
            format!("the reply has {found} vectors for {texts} texts"),
        ));
    }
    Ok(())
}
