//! Opens connections ahead of the first request.

use std::cell::Cell;

use futures::FutureExt;

use super::{Registry, Timeouts, Transport, http};
use crate::error::{Code, Result};
use crate::host::Host;
use crate::json::Writer;
use crate::tool::run_together;

const TIMEOUTS: Timeouts = Timeouts { first_byte: 10_000, idle: 10_000 };

impl Registry {
    /// Asks each server for its list of models, which costs no tokens. Gives `[{ id, ok, ms }]`.
    pub async fn warm_up(&self, host: &dyn Host) -> Result<String> {
        let started = host.now();
        let reports: Vec<_> = self.models.iter().map(|_| Cell::new((true, 0))).collect();
        let probes = self.models.iter().zip(&reports).map(|(model, report)| {
            let probe = async move {
                if let Transport::Http(endpoint) = &model.transport {
                    // A server that has no such list has still answered.
                    let failure = http::ping(host, endpoint, TIMEOUTS).await.err();
                    let is_ok = failure
                        .is_none_or(|it| it.code == Code::BadRequest && matches!(it.status, Some(404 | 405)));
                    report.set((is_ok, host.now() - started));
                }
                Ok(())
            };
            probe.boxed_local()
        });
        run_together(probes.collect()).await?;
        let mut out = Writer::default();
        out.array(|out| {
            for (model, (is_ok, time)) in self.models.iter().zip(reports.iter().map(Cell::get)) {
                out.object(|out| out.field("id", &model.id).field("ok", is_ok).key("ms").value(time));
            }
        });
        Ok(out.finish())
    }
}
