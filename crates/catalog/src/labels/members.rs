//! The nodes and columns that carry labels today, whoever may see them.

use catchment_graph::NodeId;
use catchment_model::{Result, Text, labels::LabelKind};
use foldhash::{HashMap, HashSet};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::label_key;
use crate::{
    Catalog, fault,
    store::{
        KEYS_A_QUERY,
        tables::label::{
            self,
            Column::{ColumnName, Key, Kind, Name, Node},
        },
    },
};

impl Catalog {
    /// The nodes that carry a label, themselves or on a column.
    pub(crate) async fn nodes_labelled(&self, kind: LabelKind, name: &str) -> Result<Vec<NodeId>> {
        Ok(self.carrying(kind, &[name.to_owned()]).await?.into_iter().map(|(node, _)| node).collect())
    }

    /// The nodes that themselves carry any of these labels.
    pub(crate) async fn wholly_labelled(&self, kind: LabelKind, names: &[String]) -> Result<Vec<NodeId>> {
        let all = self.carrying(kind, names).await?.into_iter();
        Ok(all.filter(|(_, column)| column.is_empty()).map(|(node, _)| node).collect())
    }

    /// Each node that carries any of these labels, with the column that does or the empty name.
    pub(crate) async fn carrying(&self, kind: LabelKind, names: &[String]) -> Result<Vec<(NodeId, String)>> {
        self.refresh_labels().await?;
        let rules = self.memory.read().rules.clone();
        let labels = label::Entity::find().select_only().filter(Kind.eq(<&str>::from(kind)));
        let mut carriers = Vec::new();
        for names in names.chunks(KEYS_A_QUERY) {
            let rows = labels.clone().filter(Key.is_in(names.iter().map(|name| label_key(&rules, kind, name))));
            let rows = rows.columns([Node, ColumnName]).order_by_asc(Node).into_tuple::<(i32, String)>();
            let rows = rows.all(&self.store.reader).await.map_err(fault::store)?;
            carriers.extend(rows.into_iter().map(|(node, column)| (node.into(), column)));
        }
        Ok(carriers)
    }

    /// A label, those that are part of it, theirs, and so on. They may be parts of one another.
    pub(crate) fn label_and_parts(&self, kind: LabelKind, name: &str) -> Vec<String> {
        let rules = self.memory.read().rules.clone();
        let mut parts: HashMap<String, Vec<&String>> = HashMap::default();
        for (part, whole) in rules.definitions(kind).filter_map(|(part, own)| Some((part, own.parent.as_ref()?))) {
            parts.entry(label_key(&rules, kind, whole)).or_default().push(part);
        }
        let (mut names, mut next) = (vec![name.to_owned()], 0);
        while let Some(whole) = names.get(next) {
            // Each label's parts are taken once, so a cycle ends.
            names.extend(parts.remove(&label_key(&rules, kind, whole)).into_iter().flatten().cloned());
            next += 1;
        }
        names
    }

    /// The owners of those of these nodes that have any.
    pub(crate) async fn owners_of(&self, nodes: &[NodeId]) -> Result<HashMap<NodeId, Vec<Text>>> {
        self.refresh_labels().await?;
        let (mut owners, mut names) = (HashMap::<NodeId, Vec<Text>>::default(), HashSet::<Text>::default());
        for nodes in nodes.chunks(KEYS_A_QUERY) {
            // Naming the kind in the query would tempt SQLite to read every owner's every node.
            let rows = label::Entity::find().select_only().columns([Node, Kind, Name]).filter(ColumnName.eq(""));
            let rows = rows
                .filter(Node.is_in(nodes.iter().map(|&node| i32::from(node))))
                .into_tuple::<(i32, String, String)>();
            let rows = rows.all(&self.store.reader).await.map_err(fault::store)?;
            for (node, _, name) in rows.into_iter().filter(|(_, kind, _)| kind == <&str>::from(LabelKind::Owner)) {
                let name = names.get(&*name).cloned().unwrap_or_else(|| name.into());
                names.insert(name.clone());
                owners.entry(node.into()).or_default().push(name);
            }
        }
        owners.values_mut().for_each(|names| names.sort());
        Ok(owners)
    }
}
