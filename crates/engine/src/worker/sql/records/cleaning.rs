//! NORMALISE: a landed table's rows in groups, as `clean.<source>.<table>` and its member map.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use catchment_model::{
    NodeKind,
    connection::{CLEANED, LANDED},
    sql::{TableName, identifier},
};
use datafusion::arrow::{
    array::{ArrayRef, Int64Array, ListBuilder, RecordBatch, StringArray, StringBuilder, UInt64Array},
    compute::take,
};
use sqlparser::ast::ObjectName;

use super::{
    super::{
        Attempt, Change, Outcome, Question, Run,
        reading::{properties, texts},
        refusal,
        scope::missing,
    },
    grouping::{Spelling, groups},
};
use crate::tables::{Cleaning, Definition, ID, MEMBERS, Role, StoredTable};

/// A landed table, its cleaned one, and the map between them.
struct Names([TableName; 3]);

impl Run<'_> {
    pub async fn normalise(&self, table: &ObjectName, cleaning: Cleaning) -> Attempt<Outcome> {
        let names = self.names_around(table, LANDED)?;
        let before = self.claim_cleaned(&names)?;
        self.clean(names, before, cleaning).await
    }

    pub async fn refresh(&self, table: &ObjectName) -> Attempt<Outcome> {
        let names = self.names_around(table, CLEANED)?;
        let before = self.claim_cleaned(&names)?;
        match before.as_ref().and_then(|table| table.definition.role.clone()) {
            Some(Role::Cleaned(cleaning)) => self.clean(names, before, cleaning).await,
            _ => Err(missing(&names.0[1]).into()),
        }
    }

    pub fn drop_normalise(&self, table: &ObjectName) -> Attempt<Outcome> {
        let names = self.names_around(table, LANDED)?;
        self.claim_cleaned(&names)?.ok_or_else(|| refusal(format!("{} is not normalised", names.0[0])))?;
        Ok(Outcome::of(Change::Several(vec![None, None]), None))
    }

    fn names_around(&self, table: &ObjectName, expected: &str) -> Attempt<Names> {
        match self.scope().name(table)?.segments() {
            [catalog, source, name] if catalog == expected => Ok(Names(
                [(LANDED, name.clone()), (CLEANED, name.clone()), (CLEANED, format!("{name}_map"))]
                    .map(|(catalog, name)| TableName::new([catalog, source, &name])),
            )),
            _ => Err(refusal(format!("this takes a table of the form {expected}.<source>.<table>"))),
        }
    }

    /// Gives the cleaned table as it stands.
    fn claim_cleaned(&self, names: &Names) -> Attempt<Option<StoredTable>> {
        let mut standing = self.ask(Question::Targets(names.0[1..].to_vec()))?;
        for (place, table) in standing.iter().enumerate() {
            match (place, table.as_ref().map(|table| &table.definition.role)) {
                (_, None) | (0, Some(Some(Role::Cleaned(_)))) | (1, Some(Some(Role::MemberMap))) => {}
                _ => return Err(refusal(format!("{} is there already, and is something else", names.0[place + 1]))),
            }
        }
        Ok(standing.swap_remove(0))
    }

    async fn clean(&self, names: Names, before: Option<StoredTable>, cleaning: Cleaning) -> Attempt<Outcome> {
        let landed = self.source(&names.0[0])?;
        if !landed.definition.is_landed() {
            return Err(refusal(format!("{} was not made by landing items", names.0[0])));
        }
        let spelt: Vec<&str> = [ID, &cleaning.column].into_iter().chain(cleaning.alias_columns()).collect();
        let wanted = BTreeSet::from_iter(spelt.iter().copied().chain(cleaning.keep.iter().map(String::as_str)));
        let rows = self.collect(&landed, None, &Vec::from_iter(wanted)).await?;
        let column = |name: &str| rows.column_by_name(name).expect("it was selected");
        let spelt = spelt.iter().map(|name| texts(column(name))).collect::<Attempt<Vec<_>>>()?;
        let spelling = |row: usize| Spelling {
            value: spelt[1][row].as_deref().unwrap_or_default(),
            aliases: spelt[2..].iter().filter_map(|column| column[row].as_deref()).collect(),
        };
        let spellings: Vec<Spelling> = (0..rows.num_rows()).map(spelling).collect();
        let groups = groups(&spellings, &cleaning.steps);
        let member = |row: usize| (spelt[0][row].as_deref().unwrap_or_default(), spellings[row].value);
        let (mut cleaned, map, leaders) = summarised(&groups, member);
        let members = cleaned.split_off(cleaned.len() - 1);
        for name in &cleaning.keep {
            cleaned.push((name, take(column(name), &leaders, None)?));
        }
        let gone = match &before {
            Some(before) => texts(self.collect(before, None, &[ID]).await?.column(0))?,
            None => Vec::new(),
        };
        let facts = [
            ("table", names.0[1].to_string()),
            ("map", names.0[2].to_string()),
            ("rows_read", rows.num_rows().to_string()),
            ("groups", groups.len().to_string()),
            ("rows_written", groups.len().to_string()),
            ("rows_removed", gone.iter().flatten().filter(|id| !groups.contains_key(*id)).count().to_string()),
        ];
        let (plain_sql, guards) = (Some(as_sql(&names, &cleaning)), &landed.definition.guards);
        let tables = [
            self.store(cleaned, members, Role::Cleaned(cleaning.clone()), "cleaned").await?,
            self.store(map, Vec::new(), Role::MemberMap, "map").await?,
        ];
        let change = Change::Several(tables.map(|table| Some(Definition { guards: guards.clone(), ..table })).into());
        Ok(Outcome { rows: properties(facts), plain_sql, ..Outcome::of(change, Some(groups.len() as u64)) })
    }

    async fn store(&self, shown: Columns<'_>, hidden: Columns<'_>, role: Role, folder: &str) -> Attempt<Definition> {
        let rows = RecordBatch::try_from_iter(shown.into_iter().chain(hidden.clone()))?;
        let table = Definition::new(NodeKind::Table, &rows.schema())?.hiding_last(hidden.len());
        let mut writer = self.writer_in(folder, &table)?;
        writer.write(rows.columns()).await?;
        Ok(Definition { files: writer.finish().await?, role: Some(role), ..table })
    }
}

type Columns<'a> = Vec<(&'a str, ArrayRef)>;

/// The columns of the cleaned table and of the map, and the row that speaks for each group. `member` gives a row's id
/// and value.
fn summarised<'a>(
    groups: &BTreeMap<String, Vec<usize>>,
    member: impl Fn(usize) -> (&'a str, &'a str),
) -> (Columns<'static>, Columns<'static>, UInt64Array) {
    let (mut names, mut spellings, mut leaders) = (Vec::new(), Vec::new(), Vec::new());
    let mut members = ListBuilder::new(StringBuilder::new());
    for rows in groups.values() {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        rows.iter().for_each(|&row| *counts.entry(member(row).1).or_default() += 1);
        let name = counts.iter().min_by_key(|(_, count)| Reverse(**count)).map_or("", |(name, _)| name);
        let leader = rows.iter().filter(|&&row| member(row).1 == name).min_by_key(|&&row| member(row).0);
        leaders.push(leader.map(|&row| row as u64));
        spellings.push(Vec::from_iter(counts.keys().copied()).join(" | "));
        names.push(name);
        members.append_value(rows.iter().map(|&row| Some(member(row).0)));
    }
    let text = |values: Vec<&str>| -> ArrayRef { Arc::new(StringArray::from(values)) };
    let keys = text(groups.keys().map(String::as_str).collect());
    let cleaned: Columns = vec![
        (ID, keys.clone()),
        ("key", keys),
        ("name", text(names)),
        ("names", text(spellings.iter().map(String::as_str).collect())),
        ("members", Arc::new(Int64Array::from_iter_values(groups.values().map(|rows| rows.len() as i64)))),
        (MEMBERS, Arc::new(members.finish())),
    ];
    let pairs = || groups.iter().flat_map(|(key, rows)| rows.iter().map(move |&row| (key.as_str(), row)));
    let map = vec![
        ("member_id", text(pairs().map(|(_, row)| member(row).0).collect())),
        ("clean_id", text(pairs().map(|(key, _)| key).collect())),
        ("value", text(pairs().map(|(_, row)| member(row).1).collect())),
    ];
    (cleaned, map, leaders.into())
}

/// Never run: it tells the analyser which column comes from which.
fn as_sql(Names([landed, cleaned, map]): &Names, cleaning: &Cleaning) -> String {
    let column = identifier(&cleaning.column);
    let also = cleaning.alias_columns();
    let key = format!("normalise({column}{})", String::from_iter(also.map(|other| format!(", {}", identifier(other)))));
    let kept = String::from_iter(cleaning.keep.iter().map(|name| format!(", any_value({0}) AS {0}", identifier(name))));
    let [landed, cleaned, map] = [landed, cleaned, map].map(TableName::to_sql);
    format!(
        "CREATE TABLE {cleaned} AS SELECT {key} AS _id, {key} AS key, mode({column}) AS name, \
         string_agg({column}, ' | ') AS names, count(_id) AS members{kept} FROM {landed} GROUP BY {key}; \
         CREATE TABLE {map} AS SELECT _id AS member_id, {key} AS clean_id, {column} AS value FROM {landed}"
    )
}
