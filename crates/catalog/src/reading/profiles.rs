//! Loads the profiles and columns of many nodes at once.

use std::{collections::BTreeMap, sync::Arc};

use catchment_graph::NodeId;
use catchment_model::{Result, Timestamp, facts::Column, lineage::Side, naming::column_key};
use foldhash::HashMap;
use parking_lot::RwLock;
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, Select};

use crate::{
    Catalog, fault,
    memory::{Connections, Memory, Node, Rules},
    ownership::settle_owners,
    profile::Profile,
    store::{
        Among, KEYS_A_QUERY, OPEN,
        tables::{claim, column_edge},
    },
};

/// What heads a page or marks a card. None of it grows with the number of columns.
const BRIEF_ASPECTS: [&str; 9] = [
    "description",
    "owners",
    "tags",
    "checks",
    "curated:description:",
    "curated:owners:",
    "curated:tags:",
    "curated:groups:",
    "curated:deprecation:",
];

/// Selects the rows that held at a past moment, or hold now.
pub fn held<C: ColumnTrait>(began: C, ended: C, as_of: Option<Timestamp>) -> Condition {
    match as_of {
        Some(moment) => Condition::all().add(began.lte(moment.0)).add(ended.gt(moment.0)),
        None => Condition::all().add(ended.eq(OPEN)),
    }
}

/// What it takes to load some nodes' profiles: from memory for a reader, or from a draft within a commit.
pub struct Profiles {
    /// Each node, and all its names.
    pub nodes: Vec<(Node, Vec<i32>)>,
    pub as_of: Option<Timestamp>,
    pub connections: Arc<Connections>,
    pub rules: Arc<Rules>,
    /// Says which names have column edges.
    pub memory: Arc<RwLock<Memory>>,
}

impl Catalog {
    /// One profile for each node, in order. The caller has checked that they are visible.
    pub(crate) async fn profiles(&self, nodes: &[NodeId], as_of: Option<Timestamp>) -> Result<Vec<Profile>> {
        Profiles::of(&self.memory, nodes, as_of).load(&self.store.reader).await
    }

    /// The same, with only the descriptions, owners, tags, groups, deprecations and checks of the nodes themselves.
    pub(crate) async fn brief_profiles(&self, nodes: &[NodeId], as_of: Option<Timestamp>) -> Result<Vec<Profile>> {
        let brief = claim::Entity::find().filter(claim::Column::Aspect.is_in(BRIEF_ASPECTS));
        Profiles::of(&self.memory, nodes, as_of).load_among(&self.store.reader, brief).await
    }

    /// Whole profiles, with the columns that only lineage names.
    pub(crate) async fn full_profiles(&self, nodes: &[NodeId], as_of: Option<Timestamp>) -> Result<Vec<Profile>> {
        Profiles::of(&self.memory, nodes, as_of).load_full(&self.store.reader).await
    }
}

impl Profiles {
    fn of(shared: &Arc<RwLock<Memory>>, nodes: &[NodeId], as_of: Option<Timestamp>) -> Self {
        let memory = shared.read();
        let aliases = memory.links.aliases(as_of, &memory);
        let named =
            |id: &NodeId| (memory.node(*id).clone(), aliases.names(id).iter().map(|&name| name.into()).collect());
        Self {
            nodes: nodes.iter().map(named).collect(),
            as_of,
            connections: memory.connections.clone(),
            rules: memory.rules.clone(),
            memory: shared.clone(),
        }
    }

    pub async fn load(&self, db: &impl ConnectionTrait) -> Result<Vec<Profile>> {
        self.load_among(db, claim::Entity::find()).await
    }

    async fn load_among(&self, db: &impl ConnectionTrait, claims: Select<claim::Entity>) -> Result<Vec<Profile>> {
        let wanted = match self.as_of {
            Some(_) => held(claim::Column::Began, claim::Column::Ended, self.as_of),
            None => Condition::all().add(claim::Column::Prevails.eq(true)),
        };
        let mut by_name: HashMap<i32, Vec<claim::Model>> = HashMap::default();
        for row in claims.filter(wanted).among(db, claim::Column::Node, self.names()).await? {
            by_name.entry(row.node).or_default().push(row);
        }
        let profile = |(node, names): &(Node, Vec<i32>)| {
            let mut profile = Profile::new(names.iter().filter_map(|name| by_name.get(name)).flatten())?;
            settle_owners(&mut profile, node, &self.connections, &self.rules);
            Ok(profile)
        };
        self.nodes.iter().map(profile).collect()
    }

    /// Adds the columns that only lineage names, after those of the schema.
    pub async fn load_full(&self, db: &impl ConnectionTrait) -> Result<Vec<Profile>> {
        let mentioned = self.mentioned_columns(db).await?;
        let mut profiles = self.load(db).await?;
        for (profile, (_, names)) in profiles.iter_mut().zip(&self.nodes) {
            let mut spellings: Vec<&String> = names.iter().filter_map(|name| mentioned.get(name)).flatten().collect();
            spellings.sort();
            let mut extra: BTreeMap<String, &String> =
                spellings.into_iter().map(|name| (column_key(name), name)).collect();
            for column in &profile.columns {
                extra.remove(&column_key(&column.name));
            }
            for (key, name) in extra {
                let description = profile.column_notes.get(&key).and_then(|notes| notes.description.clone());
                profile.columns.push(Column { name: name.clone(), data_type: None, description });
            }
        }
        Ok(profiles)
    }

    async fn mentioned_columns(&self, db: &impl ConnectionTrait) -> Result<HashMap<i32, Vec<String>>> {
        use column_edge::Column::{Began, Ended, Source, SourceColumn, Target, TargetColumn};
        let mut mentioned: HashMap<i32, Vec<String>> = HashMap::default();
        for (side, node, column) in [(Side::Upstream, Target, TargetColumn), (Side::Downstream, Source, SourceColumn)] {
            let names = self.names_with_column_edges(side);
            for chunk in names.chunks(KEYS_A_QUERY) {
                let rows = column_edge::Entity::find()
                    .select_only()
                    .columns([node, column])
                    .distinct()
                    .filter(node.is_in(chunk.iter().copied()))
                    .filter(held(Began, Ended, self.as_of))
                    .filter(column.is_not_null())
                    .into_tuple::<(i32, String)>();
                for (node, column) in rows.all(db).await.map_err(fault::store)? {
                    mentioned.entry(node).or_default().push(column);
                }
            }
        }
        Ok(mentioned)
    }

    /// Memory knows this only of the present.
    fn names_with_column_edges(&self, side: Side) -> Vec<i32> {
        let memory = self.memory.read();
        let has_any =
            |name: NodeId| memory.has(name) && memory.graph.edges(name, side).any(|(_, claim)| claim.has_columns);
        self.names().into_iter().filter(|&name| self.as_of.is_some() || has_any(name.into())).collect()
    }

    fn names(&self) -> Vec<i32> {
        self.nodes.iter().flat_map(|(_, names)| names).copied().collect()
    }
}
