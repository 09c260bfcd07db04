//! What PostgreSQL and Trino share. The analyser says what a statement means to do, and the system's own account of
//! those tables, before and after, says what it did.

use std::collections::{BTreeSet, HashMap};

use catchment_catalog::{SqlConnection, read_secret};
use catchment_model::{
    Error, NodeKind, Result,
    facts::Column,
    query::Rows,
    sql::{Analysis, Output, StatementKind, TableName},
};
use sqlparser::tokenizer::Token;

use super::{Connection, Dataset, Effect, Table, Written};
use crate::querying::{Statement, analysis_request, off_thread, only_queries, text_literal as literal};

/// Verbs that run code of which nothing can be seen from here.
const OPAQUE: &[&str] = &["call", "do", "execute"];

/// What a statement means to do.
#[derive(Default)]
pub struct Intent {
    pub analysis: Analysis,
    /// The table of an ALTER TABLE that moves no data.
    altered: Option<TableName>,
    is_conditional: bool,
    is_opaque: bool,
    /// The tables that it names, as they stood before it ran.
    before: Vec<Table>,
}

impl Intent {
    pub async fn of(target: &SqlConnection, statement: &Statement) -> Result<Self> {
        let mut request = analysis_request(target, statement);
        request.sql = statement.subject().1.to_owned();
        let words: Vec<String> = statement.words().take(8).map(|(word, _)| word).collect();
        Ok(Self {
            analysis: off_thread(move || catchment_sql::analyse(&request)).await?,
            altered: altered_table(target, statement),
            is_conditional: words.windows(3).any(|words| words == ["if", "not", "exists"]),
            is_opaque: OPAQUE.contains(&&*statement.verb()),
            before: Vec::new(),
        })
    }

    pub async fn of_query(target: &SqlConnection, statement: &Statement) -> Result<Self> {
        let intent = Self::of(target, statement).await?;
        if intent.outputs().next().is_some() { Err(only_queries()) } else { Ok(intent) }
    }

    pub fn read(&self, target: &SqlConnection) -> Vec<Dataset> {
        let names: BTreeSet<&TableName> =
            self.analysis.statements.iter().flat_map(|statement| &statement.reads).collect();
        names.into_iter().map(|name| Dataset::on(target, name.clone())).collect()
    }

    pub fn tables(&self) -> Vec<TableName> {
        let named = self.analysis.statements.iter().flat_map(|statement| {
            statement
                .reads
                .iter()
                .chain(statement.writes())
                .chain(statement.outputs.iter().flat_map(|output| &output.sources))
        });
        BTreeSet::from_iter(named.chain(&self.altered).cloned()).into_iter().collect()
    }

    pub async fn look_before(mut self, connection: &mut impl Connection) -> Result<Self> {
        if self.outputs().next().is_some() {
            self.before = connection.describe(&self.tables()).await?;
        }
        Ok(self)
    }

    pub async fn look_after(self, connection: &mut impl Connection) -> Result<Written> {
        let written: Vec<TableName> = self.outputs().map(|(name, _)| name).chain(&self.altered).cloned().collect();
        let after = connection.describe(&written).await?;
        let mut effects: Vec<Effect> =
            self.outputs().filter_map(|(name, output)| self.effect(name, output, &after)).collect();
        if effects.is_empty() {
            effects.extend(self.altered.iter().filter_map(|name| find(&after, name)).map(Effect::Altered));
        }
        let is_lasting =
            |output: &Output| !output.temporary && !matches!(output.kind, StatementKind::Drop | StatementKind::Rename);
        let lost = self.outputs().filter(|(name, output)| is_lasting(output) && find(&after, name).is_none());
        let causes = self
            .analysis
            .unread()
            .map(ToString::to_string)
            .chain(lost.map(|(name, _)| format!("{name} was not found afterwards")))
            .chain(self.is_opaque.then(|| "it runs code of its own".to_owned()));
        let warnings = causes.map(|cause| format!("whatever this wrote has no lineage: {cause}")).collect();
        Ok(Written { effects, commit: None, warnings })
    }

    fn outputs(&self) -> impl Iterator<Item = (&TableName, &Output)> {
        let outputs = self.analysis.statements.iter().flat_map(|statement| &statement.outputs);
        outputs.filter_map(|output| Some((output.table.as_ref()?, output)))
    }

    fn effect(&self, name: &TableName, output: &Output, after: &[Table]) -> Option<Effect> {
        let mut sources = output.sources.iter().filter_map(|source| find(&self.before, source));
        match (output.kind, find(&self.before, name), find(after, name)) {
            _ if output.temporary => None,
            (StatementKind::Drop, Some(table), None) => Some(Effect::Dropped(table)),
            (StatementKind::Drop, ..) | (_, _, None) => None,
            (StatementKind::Rename, _, Some(to)) => Some(Effect::Renamed { from: sources.next()?.dataset, to }),
            (kind, Some(_), _) if kind.creates() && self.is_conditional => None,
            (kind, _, Some(table)) => {
                Some(Effect::Filled { table, sources: sources.collect(), is_afresh: kind.replaces() })
            }
        }
    }
}

fn find(tables: &[Table], name: &TableName) -> Option<Table> {
    tables.iter().find(|table| table.dataset.is_called(name)).cloned()
}

fn altered_table(target: &SqlConnection, statement: &Statement) -> Option<TableName> {
    let names = dotted_names(statement);
    let is_any = |name: &[String], words: &[&str]| matches!(name, [word] if words.contains(&&**word));
    let [verb, noun, rest @ ..] = &names[..] else { return None };
    let name = rest.iter().find(|name| !is_any(name, &["if", "exists", "only"]))?;
    let defaults =
        [target.default_catalog(), target.default_schema()].into_iter().take(3_usize.saturating_sub(name.len()));
    (is_any(verb, &["alter"]) && is_any(noun, &["table"]))
        .then(|| TableName::new(defaults.chain(name.iter().map(String::as_str))))
}

/// Each run of words that dots join, in lower case unless quoted. A keyword is a run of one.
pub fn dotted_names(statement: &Statement) -> Vec<Vec<String>> {
    let (mut names, mut follows_dot): (Vec<Vec<String>>, bool) = Default::default();
    for (token, _) in &statement.tokens {
        if let Token::Word(word) = token {
            let part = if word.quote_style.is_some() { word.value.clone() } else { word.value.to_lowercase() };
            match names.last_mut().filter(|_| follows_dot) {
                Some(name) => name.push(part),
                None => names.push(vec![part]),
            }
        }
        follows_dot = *token == Token::Period;
    }
    names
}

/// Reads rows of catalog, schema and table.
pub fn names_in(rows: Rows) -> Vec<TableName> {
    rows.values.iter().map(|row| TableName::new(row.into_iter().flatten())).collect()
}

/// Reads rows of catalog, schema, table and a text.
pub fn texts_in(rows: Rows) -> HashMap<TableName, String> {
    let with_text = |mut row: Vec<Option<&str>>| {
        row.pop()?.map(|text| (TableName::new(row.into_iter().flatten()), text.to_owned()))
    };
    rows.values.iter().filter_map(with_text).collect()
}

/// Reads rows of catalog, schema, table, `VIEW` or not, column, type and comment, in the order of tables and columns.
pub fn tables_in(target: &SqlConnection, rows: Rows) -> Vec<Table> {
    let table = |rows: &[Vec<Option<&str>>]| Table {
        dataset: Dataset::on(target, TableName::new(rows[0][..3].iter().flatten().copied())),
        kind: if rows[0][3] == Some("VIEW") { NodeKind::View } else { NodeKind::Table },
        columns: rows
            .iter()
            .filter_map(|row| {
                let [name, data_type, description] = [4, 5, 6].map(|place| row[place].map(str::to_owned));
                Some(Column { name: name?, data_type, description })
            })
            .collect(),
    };
    Vec::from_iter(rows.values.iter()).chunk_by(|a, b| a[..3] == b[..3]).map(table).collect()
}

/// A condition on the columns that hold a table's schema and name.
pub fn is_among(schema: &str, table: &str, names: &[&TableName]) -> String {
    let is = |name: &&TableName| {
        format!("({schema} = {} AND {table} = {})", literal(&name.segments()[1]), literal(&name.segments()[2]))
    };
    names.iter().map(is).collect::<Vec<_>>().join(" OR ")
}

pub fn in_catalog<'a>(names: &'a [TableName], catalog: &str) -> Vec<&'a TableName> {
    names.iter().filter(|name| matches!(name.segments(), [first, _, _] if first == catalog)).collect()
}

pub fn password(target: &SqlConnection) -> Result<Option<String>> {
    let unread = |cause| {
        tracing::warn!("the password of connection {:?}: {cause}", target.name);
        Error::Unavailable(format!("the password of {:?} cannot be read; the server's log says why", target.name))
    };
    target.settings.password.as_deref().map(read_secret).transpose().map_err(unread)
}
