//! The store and its rules. Every interface calls the methods of [`Catalog`], each with a [`Viewer`].

pub mod fault;

mod access;
mod calls;
mod commit;
mod connections;
mod corrections;
mod curation;
mod draft;
mod drawing;
mod harvests;
mod impact;
mod labels;
mod memory;
mod odd;
mod ownership;
mod profile;
mod querying;
mod reading;
mod recording;
mod retention;
mod search;
mod store;
mod vitals;

use std::{
    ops::Deref,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

pub use access::{Viewer, Vouched, check_secret, generate_password, random_hex, read_secret};
pub use calls::OpenCall;
use catchment_model::Result;
pub use harvests::{Extract, Ground, StoredSource};
pub use impact::ImpactPages;
use parking_lot::RwLock;
pub use querying::SqlConnection;
pub use recording::OwnRows;
pub use retention::is_superseded;
pub use store::{Among, OpenError, Restoration, ServerLock, Snapshot, save_all};

/// How often a server looks for what another process wrote.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

/// What is derived from the change log waits for a pause in writing this long, so that it does not slow a bulk load.
/// A read that needs it does not wait.
const PAUSE: Duration = Duration::from_millis(500);
const LONGEST_LAG: Duration = Duration::from_secs(10);

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);

/// Where a catalog keeps what it knows.
#[derive(Clone, Debug)]
pub struct Location {
    /// Holds the search index, and the store too unless `database` is given.
    pub data: PathBuf,
    /// A `postgres://` or `sqlite://` URL.
    pub database: Option<String>,
}

/// A handle on one catalog. Clones share it.
#[derive(Clone)]
pub struct Catalog(Arc<Shared>);

#[doc(hidden)]
pub struct Shared {
    store: store::Store,
    memory: Arc<RwLock<memory::Memory>>,
    directory: RwLock<access::Directory>,
    /// Held by whoever commits or catches up, so that memory changes in commit order.
    turn: tokio::sync::Mutex<()>,
    queue: recording::Queue,
    gate: access::Gate,
    analyses: reading::Analyses,
    search: search::Search,
    running: calls::Running,
}

impl Deref for Catalog {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Catalog {
    /// Opens the store, creating or migrating it if need be, and loads the index.
    pub async fn open(location: &Location) -> Result<Self, OpenError> {
        let catalog = Self(Arc::new(Shared {
            store: store::Store::open(location).await?,
            memory: Arc::default(),
            directory: RwLock::default(),
            turn: tokio::sync::Mutex::default(),
            queue: recording::Queue::default(),
            gate: access::Gate::default(),
            analyses: reading::Analyses::default(),
            search: search::Search::new(location.data.join("search")),
            running: calls::Running::default(),
        }));
        catalog.follow().await.map_err(OpenError::Unreadable)?;
        Ok(catalog)
    }

    /// Follows what other processes write, and keeps the search index and the labels near the change log. Never returns.
    pub async fn keep_up(&self) {
        let following = async {
            loop {
                tokio::time::sleep(FOLLOW_INTERVAL).await;
                // The cause is already logged, and the next round tries again.
                let _ = self.follow().await;
            }
        };
        let deriving = async {
            let (mut seen, mut derived_at) = (0, Instant::now());
            loop {
                tokio::time::sleep(PAUSE).await;
                let last_change = self.memory.read().last_change;
                if std::mem::replace(&mut seen, last_change) == last_change || derived_at.elapsed() > LONGEST_LAG {
                    let _ = (self.refresh_index().await, self.refresh_labels().await);
                    derived_at = Instant::now();
                }
            }
        };
        let checkpointing = async {
            loop {
                tokio::time::sleep(CHECKPOINT_INTERVAL).await;
                let _ = self.store.checkpoint().await.map_err(fault::store);
            }
        };
        tokio::join!(following, deriving, checkpointing);
    }

    /// For reading the rows that a caller keeps through [`OwnRows`].
    pub fn reader(&self) -> &sea_orm::DatabaseConnection {
        &self.store.reader
    }

    /// Tells this store from every other, so that what is kept outside it is never taken for another's.
    pub async fn store_id(&self) -> Result<String> {
        Ok(self.head().await?.store)
    }

    /// Runs work that may take long on a thread where it holds up no other request.
    async fn off_thread<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let catalog = self.clone();
        tokio::task::spawn_blocking(move || work(&catalog)).await.map_err(fault::internal)?
    }

    /// The same, for work that also waits for the store.
    async fn apart<T: Send + 'static>(&self, work: impl AsyncFnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        self.off_thread(|catalog| tokio::runtime::Handle::current().block_on(work(catalog))).await
    }
}
