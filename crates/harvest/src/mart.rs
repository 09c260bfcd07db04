//! The lineage mart: tables that a governance tool can query by version. Each row is stored once, with the first and last
//! version that had it, and views spread the rows out.

use std::collections::{BTreeMap, BTreeSet};

use catchment_catalog::{Extract, Viewer};
use catchment_engine::{Load, off_thread, parquet_of};
use catchment_model::{
    Error, NodeLink, Result, Timestamp,
    formats::csv_of_result,
    harvest::{Entry, Held, Ledger, MartQuery, Version},
    naming::Reference,
    query::{Form, ResultColumn, Rows},
    sql::identifier,
};

use crate::Harvester;

const VERSION_COLUMNS: &str = "source_name version_id version_number harvested_at change_number";
const ITEM_COLUMNS: &str = "item_id parent_id item_type item_name data_type description expression_id";
const BASE_COLUMNS: &str = "item_id base_id derivation expression_id";
const NUMBERS: [&str; 4] = ["version_number", "change_number", "first_version", "last_version"];

type Row = Vec<Option<String>>;
type RowsOfEntry = fn(&Entry) -> Vec<Held<Row>>;

pub struct Mart {
    /// By source, oldest first.
    versions: BTreeMap<String, Vec<Version>>,
    ledger: Ledger,
}

impl Harvester {
    /// One table of the mart as a file, with its name.
    pub async fn export_mart(&self, viewer: &Viewer, query: MartQuery) -> Result<(String, Vec<u8>)> {
        let MartQuery { table, format, source, version_id } = query;
        let format = format.unwrap_or("csv".to_owned());
        if !["csv", "parquet"].contains(&format.as_str()) {
            return Err(Error::Invalid("format must be csv or parquet".into()));
        }
        let sources = match source {
            Some(name) => vec![self.catalog.source(viewer, &name).await?],
            None => self.catalog.sources(viewer).await?,
        };
        let mart = self
            .mart(viewer, sources.into_iter().map(|source| source.name).collect(), None, table != "versions")
            .await?;
        off_thread(move || {
            let rows = mart.table(&table, version_id.as_deref())?;
            Ok((format!("{table}.{format}"), if format == "csv" { csv_of_result(&rows) } else { parquet_of(&rows)? }))
        })
        .await?
    }

    /// The versions are read first, so that the ledger holds all that they do.
    pub(crate) async fn mart(
        &self,
        viewer: &Viewer,
        sources: Vec<String>,
        until: Option<Timestamp>,
        with_ledger: bool,
    ) -> Result<Mart> {
        let mut versions: BTreeMap<String, Vec<Version>> = BTreeMap::new();
        let all = self.catalog.versions_after(viewer, &sources, Timestamp(0), None).await?;
        for version in all.into_iter().filter(|version| until.is_none_or(|until| version.as_of <= until)) {
            versions.entry(version.source.clone()).or_default().push(version);
        }
        let ledger = if with_ledger {
            self.catalog.ledger(viewer, sources, Extract::Everything).await?
        } else {
            Ledger::default()
        };
        Ok(Mart { versions, ledger })
    }
}

impl Mart {
    /// Without `with_ledger`, only the list of versions.
    pub fn into_load(self, schema: String, with_ledger: bool) -> Result<Load> {
        let names = ["versions", "item_spans", "base_spans", "expressions"];
        let tables = names.into_iter().take(if with_ledger { names.len() } else { 1 });
        let tables = tables.map(|name| Ok((name, self.table(name, None)?))).collect::<Result<_>>()?;
        let view = |spans: &str, columns: &str| {
            let (schema, columns) =
                (identifier(&schema), Vec::from_iter(columns.split(' ').map(|name| format!("s.{name}"))).join(", "));
            format!(
                "SELECT v.source_name, v.version_id, {columns} FROM {schema}.versions v JOIN {schema}.{spans} s \
                 ON s.source_name = v.source_name AND v.version_number >= s.first_version \
                 AND v.version_number <= COALESCE(s.last_version, v.version_number)"
            )
        };
        let views = vec![("items", view("item_spans", ITEM_COLUMNS)), ("bases", view("base_spans", BASE_COLUMNS))];
        Ok(Load { schema, tables, views })
    }

    fn table(&self, name: &str, version_id: Option<&str>) -> Result<Rows> {
        let (columns, rows): (_, RowsOfEntry) = match name {
            "versions" => return Ok(rows_of(VERSION_COLUMNS, self.version_rows())),
            "expressions" => {
                let rows = self.ledger.expressions.iter().map(|(id, text)| vec![Some(id.clone()), Some(text.clone())]);
                return Ok(rows_of("expression_id expression_text", rows.collect()));
            }
            "items" | "item_spans" => (ITEM_COLUMNS, item_rows),
            "bases" | "base_spans" => (BASE_COLUMNS, base_rows),
            _ => {
                return Err(Error::Invalid(
                    "table must be versions, items, bases, expressions, item_spans or base_spans".into(),
                ));
            }
        };
        match name.ends_with("_spans") {
            true => Ok(rows_of(&format!("source_name {columns} first_version last_version"), self.spans(rows))),
            false => Ok(rows_of(&format!("source_name version_id {columns}"), self.of_version(version_id, rows)?)),
        }
    }

    fn version_rows(&self) -> Vec<Row> {
        let row = |(number, version): (u64, &Version)| {
            let Version { source, version_id, as_of, change_number, .. } = version.clone();
            [source, version_id, number.to_string(), as_of.to_string(), change_number.to_string()].map(Some).into()
        };
        self.versions.values().flat_map(|own| (1..).zip(own)).map(row).collect()
    }

    fn spans(&self, rows: RowsOfEntry) -> Vec<Row> {
        let mut all = Vec::new();
        for (entry, versions) in
            self.ledger.entries.iter().filter_map(|entry| Some((entry, self.versions.get(&entry.source)?)))
        {
            let before = |moment: Timestamp| versions.partition_point(|version| version.as_of < moment);
            let numbered = rows(entry).into_iter().map(|held| (held.what, before(held.began) + 1, before(held.ended)));
            let mut spans: Vec<(Row, usize, usize)> = Vec::new();
            for (row, first, last) in BTreeSet::from_iter(numbered.filter(|(_, first, last)| first <= last)) {
                match spans.last_mut().filter(|(known, _, end)| *known == row && first <= end + 1) {
                    Some((_, _, end)) => *end = last.max(*end),
                    None => spans.push((row, first, last)),
                }
            }
            all.extend(spans.into_iter().map(|(row, first, last)| {
                let ends = [Some(first), Some(last).filter(|&last| last < versions.len())]
                    .map(|end| end.map(|end| end.to_string()));
                [Some(entry.source.clone())].into_iter().chain(row).chain(ends).collect()
            }));
        }
        all
    }

    fn of_version(&self, id: Option<&str>, rows: RowsOfEntry) -> Result<Vec<Row>> {
        let wanted = self
            .versions
            .values()
            .filter_map(|own| own.iter().rfind(|version| id.is_none_or(|id| version.version_id == id)));
        let wanted: BTreeMap<&String, &Version> = wanted.map(|version| (&version.source, version)).collect();
        if let Some(id) = id.filter(|_| wanted.is_empty()) {
            return Err(Error::NotFound(format!("version {id:?}")));
        }
        let mut all = Vec::new();
        for (entry, version) in self.ledger.entries.iter().filter_map(|entry| Some((entry, wanted.get(&entry.source)?)))
        {
            let held = rows(entry).into_iter().filter(|held| (held.began..held.ended).contains(&version.as_of));
            let stamp = [&version.source, &version.version_id].map(|text| Some(text.clone()));
            all.extend(
                BTreeSet::from_iter(held.map(|held| held.what))
                    .into_iter()
                    .map(|row| stamp.iter().cloned().chain(row).collect()),
            );
        }
        Ok(all)
    }
}

fn item_rows(entry: &Entry) -> Vec<Held<Row>> {
    let (mut rows, id) = (Vec::new(), id_of(&entry.link, None));
    for Held { began, ended, what: state } in entry.states.iter().cloned() {
        let (kind, name) = (<&str>::from(state.kind).to_owned(), entry.link.name.to_string());
        let own = vec![id.clone(), None, Some(kind), Some(name), None, state.description, state.expression_id];
        let columns = state.columns.into_iter().map(|column| {
            let own_id = id_of(&entry.link, Some(&column.name));
            vec![
                own_id,
                id.clone(),
                Some("column".to_owned()),
                Some(column.name),
                column.data_type,
                column.description,
                None,
            ]
        });
        rows.extend([own].into_iter().chain(columns).map(|what| Held { began, ended, what }));
    }
    rows
}

fn base_rows(entry: &Entry) -> Vec<Held<Row>> {
    let wholes = entry.sources.iter().map(|Held { began, ended, what }| Held {
        began: *began,
        ended: *ended,
        what: vec![id_of(&entry.link, None), id_of(what, None), None, None],
    });
    let columns = entry.columns.iter().map(|Held { began, ended, what: edge }| {
        let (item, base) =
            (id_of(&entry.link, edge.target_column.as_deref()), id_of(&edge.source, Some(&edge.source_column)));
        Held {
            began: *began,
            ended: *ended,
            what: vec![item, base, Some(<&str>::from(edge.how).to_owned()), edge.expression.clone()],
        }
    });
    wholes.chain(columns).collect()
}

fn id_of(link: &NodeLink, column: Option<&str>) -> Option<String> {
    column.map_or_else(|| Some(link.reference.to_string()), |column| Reference::column_of(&link.reference, column))
}

fn rows_of(columns: &str, values: Vec<Row>) -> Rows {
    let column = |name: &str| {
        let (data_type, form) = if NUMBERS.contains(&name) { ("bigint", Form::Number) } else { ("text", Form::Text) };
        ResultColumn { name: name.to_owned(), data_type: data_type.to_owned(), form }
    };
    Rows { columns: columns.split(' ').map(column).collect(), values: values.into_iter().collect(), truncated: false }
}
