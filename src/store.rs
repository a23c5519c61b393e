//! Where conversations are kept.

use async_trait::async_trait;

use crate::error::Result;

/// Keeps an append-only log of records for each conversation. A record is a text that the store never reads.
///
/// The records are the same as those of the npm package, so either can open what the other stored.
#[async_trait(?Send)]
pub trait Store {
    /// All of a conversation's records, oldest first. An unknown id has none.
    async fn load(&self, id: &str) -> Result<Vec<String>>;

    /// Adds `records` if the log has exactly `position` records, and returns whether it did.
    ///
    /// The check and the write must be one transaction. Return only once the records would survive a crash.
    async fn append(&self, id: &str, position: usize, records: Vec<String>) -> Result<bool>;

    /// Takes the conversation for one run. It never waits: return `false` while another run has it.
    ///
    /// A lock is optional, since `append` keeps two writers apart. It must lapse if its holder dies or drops its run.
    async fn lock(&self, _id: &str) -> Result<bool> {
        Ok(true)
    }

    /// Releases what `lock` took. It is also called when `lock` failed, was refused or was cancelled.
    async fn unlock(&self, _id: &str) {}

    /// The record at `position`, which is expected to be the last. Override this to avoid loading the whole log.
    ///
    /// A run checks by it that the conversation was not deleted and started again.
    async fn last_record(&self, id: &str, position: usize) -> Result<Option<String>> {
        Ok(self.load(id).await?.into_iter().nth(position))
    }

    /// The record at any position. It is asked only for a history that was loaded in part.
    #[doc(hidden)]
    async fn record(&self, id: &str, position: usize) -> Result<Option<String>> {
        self.last_record(id, position).await
    }

    /// Which of the optional methods this store has.
    fn abilities(&self) -> StoreAbilities {
        StoreAbilities::default()
    }
}

/// Tells a run how often to call [`Store::last_record`].
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct StoreAbilities {
    /// `lock` keeps out every other writer, so one check for each run is enough.
    pub locks: bool,
    /// `last_record` is cheap, so it can be called before every write.
    pub reads_last_record: bool,
}
