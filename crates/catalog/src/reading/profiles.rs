//! Loads the profiles and columns of many nodes at once.

use std::collections::BTreeMap;

use catchment_graph::NodeId;
use catchment_model::{Result, Timestamp, facts::Column, naming::column_key};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect};

use crate::{
    Catalog, fault,
    profile::Profile,
    store::{
        Among, OPEN,
        tables::{claim, column_edge},
    },
};

const NODES_A_QUERY: usize = 1_000;

/// Selects the rows that held at a past moment, or hold now.
pub fn held<C: ColumnTrait>(began: C, ended: C, as_of: Option<Timestamp>) -> Condition {
    match as_of {
        Some(moment) => Condition::all().add(began.lte(moment.0)).add(ended.gt(moment.0)),
        None => Condition::all().add(ended.eq(OPEN)),
    }
}

impl Catalog {
    /// One profile for each node, in order. The caller has checked that they are visible.
    pub(crate) async fn profiles(&self, nodes: &[NodeId], as_of: Option<Timestamp>) -> Result<Vec<Profile>> {
        let names = self.names_of(nodes, as_of);
        let wanted = match as_of {
            Some(_) => held(claim::Column::Began, claim::Column::Ended, as_of),
            None => Condition::all().add(claim::Column::Prevails.eq(true)),
        };
        let mut by_name: HashMap<i32, Vec<claim::Model>> = HashMap::default();
        for row in
            claim::Entity::find().filter(wanted).among(&self.store.reader, claim::Column::Node, names.concat()).await?
        {
            by_name.entry(row.node).or_default().push(row);
        }
        names.iter().map(|names| Profile::new(names.iter().filter_map(|name| by_name.get(name)).flatten())).collect()
    }

    /// The same, with the columns that only lineage names added after those of the schema.
    pub(crate) async fn full_profiles(&self, nodes: &[NodeId], as_of: Option<Timestamp>) -> Result<Vec<Profile>> {
        use column_edge::Column::{Source, SourceColumn, Target, TargetColumn};
        let names = self.names_of(nodes, as_of);
        let mut mentioned: HashMap<i32, Vec<String>> = HashMap::default();
        for (node, column) in [(Target, TargetColumn), (Source, SourceColumn)] {
            for chunk in names.concat().chunks(NODES_A_QUERY) {
                let rows = column_edge::Entity::find()
                    .select_only()
                    .columns([node, column])
                    .distinct()
                    .filter(node.is_in(chunk.iter().copied()))
                    .filter(held(column_edge::Column::Began, column_edge::Column::Ended, as_of))
                    .filter(column.is_not_null())
                    .into_tuple::<(i32, String)>();
                for (node, column) in rows.all(&self.store.reader).await.map_err(fault::store)? {
                    mentioned.entry(node).or_default().push(column);
                }
            }
        }
        let mut profiles = self.profiles(nodes, as_of).await?;
        for (profile, names) in profiles.iter_mut().zip(&names) {
            let mut spellings: Vec<&String> = names.iter().filter_map(|name| mentioned.get(name)).flatten().collect();
            spellings.sort();
            let mut extra: BTreeMap<String, &String> =
                spellings.into_iter().map(|name| (column_key(name), name)).collect();
            for column in &profile.columns {
                extra.remove(&column_key(&column.name));
            }
            for (key, name) in extra {
                let description = profile.column_descriptions.get(&key).cloned();
                profile.columns.push(Column { name: name.clone(), data_type: None, description });
            }
        }
        Ok(profiles)
    }

    fn names_of(&self, nodes: &[NodeId], as_of: Option<Timestamp>) -> Vec<Vec<i32>> {
        let memory = self.memory.read();
        let aliases = memory.links.aliases(as_of, &memory);
        nodes.iter().map(|node| aliases.names(node).iter().map(|&name| name.into()).collect()).collect()
    }
}
