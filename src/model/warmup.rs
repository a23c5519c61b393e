//! Opens connections ahead of the first request.

use std::cell::Cell;
use std::rc::Rc;

use futures::FutureExt;

use super::config::{Backend, Model};
use super::timer::{ReplyTimer, Timeouts};
use crate::error::{Code, Result};
use crate::host::{Host, Millis};
use crate::wait;

const TIMEOUTS: Timeouts = Timeouts { first_byte: 10_000, idle: 10_000 };

#[derive(Clone, Copy)]
pub struct WarmUp {
    pub is_ok: bool,
    pub duration: Millis,
}

/// Asks each model's server for its list of models, which costs no tokens.
pub async fn warm_up(host: &Rc<dyn Host>, models: &[Rc<Model>]) -> Result<Vec<WarmUp>> {
    let started = host.now();
    let reports = vec![Cell::new(WarmUp { is_ok: true, duration: 0 }); models.len()];
    let probes = models.iter().zip(&reports).map(|(model, report)| {
        let probe = async move {
            if let Backend::Http(model) = &model.backend {
                let failure = model.ping(&ReplyTimer::start(host, TIMEOUTS)).await.err();
                // A server that has no such list has still answered.
                let is_ok = failure
                    .is_none_or(|it| it.code() == Code::BadRequest && matches!(it.status(), Some(404 | 405)));
                report.set(WarmUp { is_ok, duration: host.now() - started });
            }
            Ok(())
        };
        probe.boxed_local()
    });
    wait::all(probes.collect()).await?;
    Ok(reports.iter().map(Cell::get).collect())
}
