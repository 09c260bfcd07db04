//! Tags, glossary terms, domains, groups and owners: what they mean, and what carries them.

mod deriving;
mod members;

use std::collections::BTreeMap;

use catchment_model::{
    Error, Result,
    access::Action,
    labels::{Carrier, Carriers, CarriersQuery, DefinitionEdit, Label, LabelKind, Labels, LabelsQuery},
    limits::{CURATION_BYTES, page_size},
    naming::check_label,
};
use sea_orm::{
    ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};

use crate::{
    Catalog, Viewer,
    access::Reach,
    fault,
    memory::{RuleBody, Rules},
    store::tables::{label, node},
};

/// What identifies a label among those of its kind.
pub fn label_key(rules: &Rules, kind: LabelKind, name: &str) -> String {
    if kind == LabelKind::Owner { rules.owner_key(name) } else { name.to_lowercase().replace('\0', "") }
}

impl Catalog {
    /// Those that are defined, and those that something within reach carries.
    pub async fn labels(&self, viewer: &Viewer, query: &LabelsQuery) -> Result<Labels> {
        let size = page_size(query.limit)?;
        self.refresh_labels().await?;
        let counts = self.labels_in_reach(viewer, query.kind).select_only().column(label::Column::Key);
        let counts = counts
            .expr(Expr::col(label::Column::Name).min())
            .expr(Expr::col(label::Column::Node).count())
            .group_by(label::Column::Key);
        let counts: Vec<(String, String, i64)> =
            counts.into_tuple().all(&self.store.reader).await.map_err(fault::store)?;
        let mut all: BTreeMap<String, Label> = counts
            .into_iter()
            .map(|(key, name, count)| (key, Label { name, definition: None, carriers: count as u64 }))
            .collect();
        for (key, defined) in self.defined_labels(viewer, query.kind) {
            let carriers = all.get(&key).map_or(0, |label| label.carriers);
            all.insert(key, Label { carriers, ..defined });
        }
        Ok(Labels {
            total: all.len() as u64,
            labels: all.into_values().skip(query.offset.unwrap_or(0) as usize).take(size).collect(),
        })
    }

    pub async fn carriers(&self, viewer: &Viewer, query: &CarriersQuery) -> Result<Carriers> {
        let size = page_size(query.limit)?;
        self.refresh_labels().await?;
        let key = label_key(&self.memory.read().rules, query.kind, &query.name);
        let all = self.labels_in_reach(viewer, query.kind).filter(label::Column::Key.eq(&key));
        let count = all.clone().count(&self.store.reader).await.map_err(fault::store)?;
        let page = all.order_by_asc(label::Column::Node).order_by_asc(label::Column::ColumnName);
        let page = page.offset(u64::from(query.offset.unwrap_or(0))).limit(size as u64);
        let rows = page.all(&self.store.reader).await.map_err(fault::store)?;

        let mut defined = self.defined_labels(viewer, query.kind);
        let is_child = |label: &&Label| {
            label.definition.iter().flat_map(|own| &own.parent).any(|parent| parent.to_lowercase() == key)
        };
        let children: Vec<String> = defined.values().filter(is_child).map(|label| label.name.clone()).collect();
        let name = rows.first().map_or(&query.name, |row| &row.name).clone();
        let undefined = (count > 0 || !children.is_empty()).then_some(Label { name, definition: None, carriers: 0 });
        let label = defined
            .remove(&key)
            .or(undefined)
            .ok_or_else(|| Error::NotFound(format!("{} {:?}", <&str>::from(query.kind), query.name)))?;
        let carriers = self.see(viewer, None, |sight| {
            let carrier = |row: label::Model| {
                Some(Carrier {
                    link: sight.link(row.node.into())?,
                    column: Some(row.column_name).filter(|name| !name.is_empty()),
                })
            };
            rows.into_iter().filter_map(carrier).collect()
        });
        Ok(Carriers { label: Label { carriers: count, ..label }, children, carriers })
    }

    /// Definitions belong to no connection: everyone who may read sees them, and every steward may edit them.
    pub async fn define(&self, viewer: &Viewer, edit: DefinitionEdit) -> Result<()> {
        let DefinitionEdit { kind, name, value, expect } = edit;
        let mut commit = self.begin_curating(viewer).await?;
        check_label("name", &name)?;
        value.iter().flat_map(|definition| &definition.parent).try_for_each(|parent| check_label("parent", parent))?;
        if value.as_ref().is_some_and(|definition| definition.description.len() > CURATION_BYTES) {
            return Err(Error::Invalid(format!(
                "the description is larger than the limit of {} KiB",
                CURATION_BYTES >> 10
            )));
        }
        let is_it = |other: &str| other.to_lowercase() == name.to_lowercase();
        let current = commit
            .draft
            .rules
            .definitions(kind)
            .find(|(other, _)| is_it(other))
            .map(|(_, definition)| definition.clone());
        if expect.is_some_and(|expected| expected != current) {
            return Err(Error::Conflict("someone has changed this definition in the meantime".into()));
        }
        commit.repeal(
            |rule| matches!(&rule.body, RuleBody::Definition { kind: own, name, .. } if *own == kind && is_it(name)),
        );
        let summary = format!(
            "changed the definition of {} {name:?} from {} to {}",
            <&str>::from(kind),
            fault::to_json(&current),
            fault::to_json(&value)
        );
        commit.log_administration(viewer.name(), summary);
        if let Some(definition) = value {
            commit.lay_down(viewer, RuleBody::Definition { kind, name, definition });
        }
        commit.finish().await
    }

    /// The rows of `labels` of one kind whose nodes are within reach.
    pub(crate) fn labels_in_reach(&self, viewer: &Viewer, kind: LabelKind) -> Select<label::Entity> {
        let mut rows = label::Entity::find().filter(label::Column::Kind.eq(<&str>::from(kind)));
        self.join_reach(
            QueryTrait::query(&mut rows),
            viewer,
            "carrier",
            Expr::col((label::Entity, label::Column::Node)),
        );
        rows
    }

    /// Keeps only the rows whose `node` is within reach, by joining `nodes` as `alias`.
    pub(crate) fn join_reach(
        &self,
        query: &mut sea_orm::sea_query::SelectStatement,
        viewer: &Viewer,
        alias: &'static str,
        node: Expr,
    ) {
        let reach =
            Reach::new(viewer, Action::Read).condition(&self.memory.read().connections, alias, self.store.is_sqlite());
        query
            .join_as(sea_orm::JoinType::InnerJoin, node::Entity, alias, Expr::col((alias, node::Column::Id)).eq(node))
            .cond_where(reach);
    }

    fn defined_labels(&self, viewer: &Viewer, kind: LabelKind) -> BTreeMap<String, Label> {
        let rules = self.memory.read().rules.clone();
        let owners = rules.owners.keys().filter(|_| kind == LabelKind::Owner).map(|name| (name, None));
        let defined = owners.chain(rules.definitions(kind).map(|(name, definition)| (name, Some(definition.clone()))));
        let label = |(name, definition): (&String, _)| {
            (label_key(&rules, kind, name), Label { name: name.clone(), definition, carriers: 0 })
        };
        defined.filter(|_| viewer.may(Action::Read)).map(label).collect()
    }
}
