//! What a source says, on its way into the catalog.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    NodeKind,
    facts::{Authority, Column, Fact, SqlText},
    naming::column_key,
    observation::{NodeReport, Nodes, Slot, Sources},
    sql::TableName,
};

/// All that one source said at one time. The nodes that it describes have a [`Fact::Item`]; the rest are only named.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub nodes: Nodes,
    pub into: BTreeMap<Slot, Sources<Slot>>,
    /// Items whose sources are not all known this time, so that those known before stand.
    pub partial: BTreeSet<Slot>,
    /// Tables that its SQL drops.
    pub dropped: BTreeSet<Slot>,
    pub unread: Vec<Unread>,
    pub problems: Vec<String>,
}

/// That a source describes a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub kind: NodeKind,
    /// Where in the source it was read: a file, or a catalog and schema. An item of no part is never taken back.
    pub part: Vec<String>,
    /// What the source itself knows it by, if not by its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unread {
    pub part: Vec<String>,
    pub cause: String,
}

impl Item {
    pub fn is_within(&self, unread: &[Unread]) -> bool {
        unread.iter().any(|unread| self.part.starts_with(&unread.part))
    }
}

impl std::fmt::Display for Unread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.part.join("."), self.cause)
    }
}

/// What one source's facts about a node come to.
#[derive(Clone, Debug, Default)]
pub struct Description<'a> {
    pub item: Option<&'a Item>,
    /// Empty if they are not known.
    pub columns: Vec<Column>,
    pub description: Option<&'a str>,
    pub sql: Option<&'a SqlText>,
}

impl<'a> Description<'a> {
    pub fn of(report: &'a NodeReport) -> Self {
        Self::new(&report.facts)
    }

    /// A dbt project may list columns twice. Its SQL is the newer word on their names, and its catalog has their types.
    pub fn new(facts: impl IntoIterator<Item = &'a (Authority, Fact)>) -> Self {
        let (mut own, mut lists) = (Self::default(), BTreeMap::new());
        for (authority, fact) in facts {
            match fact {
                Fact::Item(item) => own.item = Some(item),
                Fact::Columns(columns) => drop(lists.insert(authority, columns)),
                Fact::Description(text) => own.description = Some(text),
                Fact::Sql(sql) => own.sql = Some(sql),
                _ => {}
            }
        }
        own.columns = lists.pop_first().map_or_default(|(_, columns)| columns.clone());
        if let Some((_, typed)) = lists.pop_last() {
            let types: BTreeMap<_, _> =
                typed.iter().map(|column| (column_key(&column.name), &column.data_type)).collect();
            for column in &mut own.columns {
                column.data_type = types.get(&column_key(&column.name)).copied().cloned().flatten();
            }
        }
        own
    }
}

/// A database's own account of its tables.
#[derive(Clone, Debug, Default)]
pub struct Scan {
    pub tables: Vec<ScannedTable>,
    /// Tables elsewhere that its views read.
    pub neighbours: Vec<(TableName, Vec<Column>)>,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug)]
pub struct ScannedTable {
    pub name: TableName,
    pub kind: NodeKind,
    pub columns: Vec<Column>,
    pub comment: Option<String>,
    pub view: Option<ScannedView>,
}

#[derive(Clone, Debug, Default)]
pub struct ScannedView {
    /// A query, or the statement that created it. Empty if the system does not tell.
    pub sql: String,
    /// The catalog and schema in which its names may have been meant, likeliest first.
    pub scopes: Vec<(Option<String>, String)>,
    /// What the system itself says that it reads.
    pub depends_on: Vec<TableName>,
    /// The connection of each catalog that is not its own connection's.
    pub connections: BTreeMap<String, String>,
}
