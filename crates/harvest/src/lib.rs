//! Versioned harvests of outside systems, and the places to which they are sent on.
//!
//! `sources` sets a source up and reads it. `harvesting` hands the readings to the catalog, by request or on a schedule.
//! `targets` delivers what follows: the `mart`, OpenLineage events and webhooks. `collecting` takes in what ODD's
//! collectors and traced services send of their own accord.

mod checking;
mod collecting;
mod exasol;
mod harvesting;
mod mart;
mod remote;
mod sources;
mod targets;

use std::{collections::HashMap, ops::Deref, sync::Arc, time::Duration};

use catchment_catalog::Catalog;
use catchment_engine::Engine;
pub use collecting::SpanTicket;
use parking_lot::Mutex;

const TICK: Duration = Duration::from_secs(1);

/// A handle on one harvester. Clones share it.
#[derive(Clone)]
pub struct Harvester(Arc<Shared>);

#[doc(hidden)]
pub struct Shared {
    pub engine: Engine,
    catalog: Catalog,
    /// What each source that is being harvested has come to.
    stages: Mutex<HashMap<String, String>>,
    traces: collecting::Traces,
}

impl Deref for Harvester {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Harvester {
    pub fn new(engine: Engine) -> Self {
        catchment_engine::choose_tls_provider();
        Self(Arc::new(Shared {
            catalog: engine.catalog.clone(),
            engine,
            stages: Mutex::default(),
            traces: collecting::Traces::default(),
        }))
    }

    /// Starts harvests and deliveries as they fall due. Never returns.
    pub async fn keep_up(&self) {
        loop {
            // Any cause is already logged, and the next round tries again.
            let _ = (self.start_due_harvests().await, self.start_due_deliveries().await);
            tokio::time::sleep(TICK).await;
        }
    }
}
