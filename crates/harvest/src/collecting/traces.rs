//! Spans are folded in memory as they come, and what they add up to is written every few seconds.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use catchment_catalog::Viewer;
use catchment_engine::off_thread;
use catchment_intake::traces::{Encoding, Fold, Reader};
use catchment_model::{
    Error, Result, Text, Timestamp,
    access::Action,
    connection::SERVICES,
    limits::{OPEN_SPAN_EXPORTS, UNWRITTEN_CALLS},
    naming::System,
    observation::Observation,
};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Harvester;

/// It leaves a slow commit the rest of the five seconds that the manual promises.
const WRITE_EVERY: Duration = Duration::from_secs(2);
const EXPIRE_EVERY: Duration = Duration::from_secs(60 * 60);

pub struct Traces {
    open_exports: Arc<Semaphore>,
    /// One export is read at a time, so that spans never take more than one core from readers.
    folding: Mutex<(Reader, Fold)>,
    /// Drained, and not yet in the store. While any is, no more is drained, so the fold fills and senders back off.
    unwritten: tokio::sync::Mutex<Vec<(Text, Observation)>>,
}

/// Leave to send one export.
pub struct SpanTicket {
    sender: Text,
    _place: OwnedSemaphorePermit,
}

impl Default for Traces {
    fn default() -> Self {
        Self {
            open_exports: Semaphore::new(OPEN_SPAN_EXPORTS).into(),
            folding: Mutex::default(),
            unwritten: Default::default(),
        }
    }
}

impl Harvester {
    /// It is asked for before the body is read, so that overload costs no memory.
    pub fn admit_spans(&self, viewer: &Viewer) -> Result<SpanTicket> {
        viewer.require(Action::Ingest)?;
        if !self.catalog.covers_system(viewer, &System::Connection { name: SERVICES.into(), kind: SERVICES.into() }) {
            return Err(Error::Forbidden(format!(
                "spans are recorded on the connection {SERVICES:?}, which your persona does not reach"
            )));
        }
        let busy = |_| {
            Error::Unavailable(format!("{OPEN_SPAN_EXPORTS} exports of spans are under way already; try again shortly"))
        };
        Ok(SpanTicket {
            sender: viewer.name().clone(),
            _place: self.traces.open_exports.clone().try_acquire_owned().map_err(busy)?,
        })
    }

    /// Gives how many spans were rejected and why, if any were.
    pub async fn fold_spans(
        &self,
        ticket: SpanTicket,
        encoding: Encoding,
        body: Bytes,
    ) -> Result<Option<(u64, String)>> {
        let harvester = self.clone();
        off_thread(move || {
            let (ticket, (reader, fold)) = (ticket, &mut *harvester.traces.folding.lock());
            if fold.is_full() {
                return Err(Error::Unavailable(format!(
                    "{UNWRITTEN_CALLS} edges are waiting to be written; try again shortly"
                )));
            }
            Ok(fold.add(&ticket.sender, reader.read(encoding, body)?))
        })
        .await?
    }

    /// Writes what has been folded, each part with its sender's present rights.
    pub async fn write_calls(&self) -> Result<()> {
        let (mut unwritten, harvester) = (self.traces.unwritten.lock().await, self.clone());
        if unwritten.is_empty() {
            *unwritten = off_thread(move || harvester.traces.folding.lock().1.drain()).await?;
        }
        let (mut by_sender, mut outcome) = (BTreeMap::<Text, Vec<Observation>>::new(), Ok(()));
        unwritten.drain(..).for_each(|(sender, observation)| by_sender.entry(sender).or_default().push(observation));
        for (sender, observations) in by_sender {
            let Some(viewer) = self.catalog.viewer_named(&sender) else { continue };
            let recorded = self.catalog.record(&viewer, observations.clone()).await;
            let recorded = recorded.unwrap_or_else(|cause| vec![Err(cause); observations.len()]);
            let mut refusal = None;
            for (observation, cause) in
                observations.into_iter().zip(recorded).filter_map(|(own, recorded)| Some((own, recorded.err()?)))
            {
                if cause.is_retriable() {
                    unwritten.push((sender.clone(), observation));
                    outcome = Err(cause);
                } else {
                    refusal = Some(cause);
                }
            }
            if let Some(cause) = refusal {
                tracing::warn!(user = %sender, %cause, "some traced edges were not recorded");
            }
        }
        outcome
    }

    /// Also ends the edges that go unseen for their `lifetime`. Never returns.
    pub async fn keep_writing_calls(&self, lifetime: Duration) {
        let mut expired_at: Option<Instant> = None;
        loop {
            // Any cause is already logged, and the next round tries again.
            if expired_at.is_none_or(|at| at.elapsed() > EXPIRE_EVERY)
                && self.catalog.end_calls_unseen_since(Timestamp::now().minus(lifetime)).await.is_ok()
            {
                expired_at = Some(Instant::now());
            }
            let _ = tokio::join!(self.write_calls(), tokio::time::sleep(WRITE_EVERY));
        }
    }
}
