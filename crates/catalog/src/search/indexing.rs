//! Keeps the search index level with the change log.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use catchment_graph::NodeId;
use catchment_model::Result;
use parking_lot::RwLock;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};
use tokio::sync::Mutex;

use super::{fields::Called, index::Index};
use crate::{Catalog, fault, profile::Profile, store::tables::change};

const CHANGES_A_READ: i64 = 50_000;
const NODES_A_STEP: usize = 1_000;
/// Someone who searched this recently is likely to search again.
const SEARCHING: Duration = Duration::from_secs(10);

/// The index, and the change that it has reached.
type Opened = (Arc<Index>, i64);

pub struct Search {
    directory: PathBuf,
    /// The index is opened on first use, as only a server may write to it.
    opened: RwLock<Option<Opened>>,
    updating: Arc<Mutex<()>>,
    searched_at: RwLock<Option<Instant>>,
}

impl Search {
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, opened: RwLock::default(), updating: Arc::default(), searched_at: RwLock::default() }
    }

    fn reaching(&self, change: i64) -> Option<Arc<Index>> {
        self.opened.read().as_ref().filter(|(_, reached)| *reached >= change).map(|(index, _)| index.clone())
    }
}

impl Catalog {
    /// The index, holding every change that was acknowledged before this call.
    pub(super) async fn index_to_search(&self) -> Result<Arc<Index>> {
        *self.search.searched_at.write() = Some(Instant::now());
        let wanted = self.memory.read().last_acknowledged;
        self.index_reaching(wanted).await
    }

    pub(crate) async fn refresh_index(&self) -> Result<()> {
        self.index_reaching(self.last_change()).await.map(drop)
    }

    /// Whether a bulk load should wait for the index, so that those who are searching need not.
    pub(crate) fn is_being_searched(&self) -> bool {
        let is_recent = self.search.searched_at.read().is_some_and(|at| at.elapsed() < SEARCHING);
        // Other writes wait behind the load, and must not wait for a long backlog.
        is_recent && self.search.reaching(self.last_change() - CHANGES_A_READ).is_some()
    }

    /// Must follow a commit that is indexed first.
    pub(crate) async fn index_and_acknowledge(&self) {
        // If this fails, the next search tries again and reports why.
        let _ = self.refresh_index().await;
        let mut memory = self.memory.write();
        memory.last_acknowledged = memory.last_change;
    }

    async fn index_reaching(&self, wanted: i64) -> Result<Arc<Index>> {
        if let Some(index) = self.search.reaching(wanted) {
            return Ok(index);
        }
        let turn = self.search.updating.clone().lock_owned().await;
        if let Some(index) = self.search.reaching(wanted) {
            return Ok(index);
        }
        // The lock goes with the work, which finishes even if this caller hangs up.
        self.apart(async move |catalog| {
            let (_turn, before) = (turn, catalog.search.opened.read().clone());
            let updated = catalog.update_index(before).await;
            *catalog.search.opened.write() = updated.clone().ok();
            updated.map(|(index, _)| index)
        })
        .await
    }

    async fn update_index(&self, state: Option<Opened>) -> Result<Opened> {
        let last_change = self.last_change();
        let (index, reached) = match state {
            Some(open) => open,
            None => {
                let opened = Index::open(&self.search.directory, &self.head().await?.store, last_change);
                opened.map(|(index, reached)| (Arc::new(index), reached)).map_err(fault::internal)?
            }
        };
        let changed = Vec::from_iter(self.changed_nodes(reached, last_change).await?);
        for nodes in changed.chunks(NODES_A_STEP) {
            let profiles = self.full_profiles(nodes, None).await?;
            for ((&id, (called, leads)), profile) in nodes.iter().zip(self.called(nodes)).zip(profiles) {
                // A further name is found by its name alone, and leads to the dataset.
                index.put(id, &called, &if leads { profile } else { Profile::default() }).map_err(fault::internal)?;
            }
        }
        if !changed.is_empty() {
            index.commit(last_change).map_err(fault::internal)?;
        }
        Ok((index, last_change))
    }

    /// What each node is called, and whether it leads its names.
    fn called(&self, nodes: &[NodeId]) -> Vec<(Called, bool)> {
        let memory = self.memory.read();
        let aliases = memory.links.aliases(None, &memory);
        let called = |id| Called { own_name: memory.node(id).link.name.clone(), whereabouts: memory.whereabouts(id) };
        nodes.iter().map(|&id| (called(id), aliases.leader(id) == id)).collect()
    }

    async fn changed_nodes(&self, after: i64, until: i64) -> Result<BTreeSet<NodeId>> {
        if after == 0 {
            return Ok((0..self.memory.read().graph.node_count() as u32).map(NodeId).collect());
        }
        let mut changed = BTreeSet::new();
        for first in (after + 1..=until).step_by(CHANGES_A_READ as usize) {
            let rows = change::Entity::find()
                .select_only()
                .columns([change::Column::Node, change::Column::Other])
                .filter(change::Column::Number.between(first, until.min(first + CHANGES_A_READ - 1)))
                .into_tuple::<(Option<i32>, Option<i32>)>();
            let rows = rows.all(&self.store.reader).await.map_err(fault::store)?;
            let memory = self.memory.read();
            let aliases = memory.links.aliases(None, &memory);
            for id in rows.into_iter().flat_map(|(node, other)| [node, other]).flatten() {
                changed.extend(aliases.names(&id.into()));
            }
        }
        Ok(changed)
    }
}
