//! A reading in the making, in which each table is one node however it is spelt.

use std::collections::HashMap;

use catchment_model::{
    facts::{Authority, Column, Fact, SqlText},
    harvest::{Item, Reading},
    naming::{Name, Path, Platform, System, check_name},
    observation::Slot,
    sql::Dialect,
};
use sha2::{Digest, Sha256};

use super::Setting;

#[derive(Default)]
pub struct Gathering {
    pub reading: Reading,
    slots: HashMap<(String, String), Slot>,
}

/// What a source says of one item, besides its edges.
pub struct Account {
    pub item: Item,
    pub columns: Vec<Column>,
    pub description: Option<String>,
    pub sql: Option<SqlText>,
}

impl Gathering {
    /// None for what cannot be a name.
    pub fn slot(&mut self, connection: &str, kind: &str, path: Path) -> Option<Slot> {
        let key = Platform::of(kind).key(&path);
        check_name(&key).ok()?;
        let system = || System::Connection { name: connection.to_owned(), kind: kind.to_owned() };
        let known = self.slots.entry((connection.to_owned(), key));
        Some(*known.or_insert_with(|| self.reading.nodes.slot(Name::Dataset { system: system(), path })))
    }

    pub fn table(&mut self, setting: &Setting, path: Path) -> Option<Slot> {
        self.slot(&setting.connection, &setting.kind, path)
    }

    /// The first account of a node stands.
    pub fn describe(&mut self, slot: Slot, authority: Authority, account: Account) {
        let Account { item, mut columns, description, sql } = account;
        let report = &mut self.reading.nodes[slot];
        if !report.facts.is_empty() {
            return;
        }
        if let (Name::Dataset { path, .. }, Some(problem)) =
            (&report.name, sql.iter().flat_map(|sql| &sql.problems).next())
        {
            self.reading.problems.push(format!("{}: {problem}", path.plain()));
        }
        columns.retain(|column| check_name(&column.name).is_ok());
        report.kind = Some(item.kind);
        let facts = [
            Some(Fact::Item(item)),
            (!columns.is_empty()).then_some(Fact::Columns(columns)),
            description.filter(|text| !text.trim().is_empty()).map(Fact::Description),
            sql.map(Fact::Sql),
        ];
        report.facts.extend(facts.into_iter().flatten().map(|fact| (authority, fact)));
    }
}

pub fn identified(sql: SqlText, dialect: Dialect) -> SqlText {
    let hash = Sha256::digest(catchment_sql::essence(&sql.text, dialect));
    SqlText { expression_id: Some(hex::encode(&hash[..16])), ..sql }
}
