//! Column lineage from compiled SQL. Models are read in dependency order, so each knows the columns of those before it.
//!
//! dbt has already put each ephemeral model into its readers as a CTE, which bridges it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use catchment_model::{
    facts::{Authority, Column, Fact, SqlText},
    lineage::Derivation,
    naming::column_key,
    observation::{ColumnSource, Slot, Sources},
    sql::{Output, StatementKind, TableName},
};
use catchment_sql::{Analyser, KnownTables};

use super::{
    artifacts::{Catalog, CatalogTable, Manifest, Resource},
    dependencies::Dependencies,
    documentation,
    warehouse::Warehouse,
};
use crate::sql_lineage;

type Edges = BTreeMap<Slot, Sources<Slot>>;

const SNAPSHOT_COLUMNS: [&str; 4] = ["dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"];

pub fn trace(
    manifest: &Manifest,
    catalog: &Catalog,
    dependencies: &Dependencies,
    warehouse: &mut Warehouse,
    diagnostics: &mut BTreeMap<String, Vec<String>>,
) -> Edges {
    let mut known = scanned_tables(manifest, catalog, warehouse);
    let (mut edges, mut copies) = (Edges::new(), Vec::new());
    for &(id, model) in dependencies.order.iter().filter(|(_, resource)| resource.is_built()) {
        let (sql, output) = analyse(model, warehouse, &known);
        if !sql.problems.is_empty() {
            diagnostics.insert(id.to_owned(), sql.problems.clone());
        }
        let Some((table, slot)) = warehouse.relation(id).map(|(table, slot)| (table.clone(), slot)) else { continue };
        warehouse.state(slot, Authority::Sql, Fact::Sql(sql));
        if let Some(columns) = built_columns(model, &output) {
            known.insert(table, columns.iter().map(|column| column.name.clone()).collect());
            warehouse.state(slot, Authority::Sql, Fact::Columns(columns));
        }
        // An incremental model reads itself only to find what is new.
        let mut slot_of = |table: &TableName| {
            Some(table)
                .filter(|table| !is_ephemeral_cte(table))
                .map(|table| warehouse.slot(table))
                .filter(|&source| source != slot)
        };
        let sources = edges.entry(slot).or_default();
        sources.absorb(sql_lineage::sources(&output, &mut slot_of));
        sources.nodes.extend(dependencies.upstream(model).into_iter().filter(|&source| source != slot));
        if let [only] = &output.copies[..] {
            copies.extend(slot_of(only).map(|source| StarCopy::new(source, slot, &output, catalog.table(id))));
        }
    }
    complete_copies(&copies, &mut edges);
    edges
}

fn scanned_tables(manifest: &Manifest, catalog: &Catalog, warehouse: &Warehouse) -> KnownTables {
    let mut known = KnownTables::default();
    for id in manifest.nodes.keys().chain(manifest.sources.keys()) {
        if let (Some((table, _)), Some(scanned)) = (warehouse.relation(id), catalog.table(id)) {
            known
                .insert(table.clone(), documentation::columns(scanned).into_iter().map(|column| column.name).collect());
        }
    }
    known
}

/// The model's SQL with its problems, and its result, which is empty if there is none.
fn analyse(model: &Resource, warehouse: &Warehouse, known: &KnownTables) -> (SqlText, Output) {
    let code = model.compiled_code.as_deref().unwrap_or_default();
    let without_lineage = |problem: &str| {
        (
            SqlText {
                text: crate::credentials::stripped(code),
                problems: vec![problem.to_owned()],
                ..SqlText::default()
            },
            Output::default(),
        )
    };
    if model.language.as_deref().is_some_and(|language| language != "sql") {
        return without_lineage("the model is not SQL, so its columns are not traced");
    }
    if code.trim().is_empty() {
        return without_lineage("the manifest holds no compiled SQL for it; run `dbt compile` or `dbt docs generate`");
    }
    let own = warehouse.table_name(model);
    let mut defaults = own.segments().iter().rev().skip(1).map(String::as_str);
    let (default_schema, default_catalog) = (defaults.next(), defaults.next());
    let analysis =
        Analyser { dialect: warehouse.dialect, default_catalog, default_schema, schemas: known }.analyse(code);
    let sql = sql_lineage::text(code, &analysis);
    match analysis.lineage.into_iter().rfind(|output| output.kind == StatementKind::Query) {
        Some(result) => (sql, result),
        None if sql.problems.is_empty() => without_lineage("the compiled SQL holds no query"),
        None => (sql, Output::default()),
    }
}

fn built_columns(model: &Resource, output: &Output) -> Option<Vec<Column>> {
    let mut columns = sql_lineage::columns(output)?;
    if model.resource_type == "snapshot" {
        let renamed = |usual| model.config.snapshot_meta_column_names[usual].as_str().unwrap_or(usual);
        columns.extend(SNAPSHOT_COLUMNS.map(|usual| Column::untyped(renamed(usual))));
    }
    Some(columns)
}

/// What a `ref` to an ephemeral model compiles to, which is left dangling if dbt did not finish compiling its reader.
fn is_ephemeral_cte(table: &TableName) -> bool {
    table.path().last().to_lowercase().starts_with("__dbt__cte__")
}

/// A model that selects `*` from a table whose columns are not known.
struct StarCopy {
    source: Slot,
    model: Slot,
    /// The keys of the columns that it makes itself.
    own: BTreeSet<String>,
    scanned: Vec<String>,
}

impl StarCopy {
    fn new(source: Slot, model: Slot, output: &Output, scanned: Option<&CatalogTable>) -> Self {
        let scanned = scanned.into_iter().flat_map(documentation::columns).map(|column| column.name);
        let scanned = scanned.filter(|name| !SNAPSHOT_COLUMNS.contains(&&*column_key(name))).collect();
        Self { source, model, own: output.columns.iter().map(|name| column_key(name)).collect(), scanned }
    }
}

/// A column that the catalog or a later model finds in such a copy must have come through the `*`.
fn complete_copies(copies: &[StarCopy], edges: &mut Edges) {
    let mut used: HashMap<Slot, BTreeSet<String>> = HashMap::new();
    for edge in edges.values().flat_map(|sources| &sources.columns) {
        used.entry(edge.source).or_default().insert(edge.source_column.clone());
    }
    for copy in copies.iter().rev() {
        let names = used.remove(&copy.model).into_iter().flatten().chain(copy.scanned.iter().cloned());
        let by_key: BTreeMap<_, _> = names.map(|name| (column_key(&name), name)).collect();
        for (_, name) in by_key.into_iter().filter(|(key, _)| !copy.own.contains(key)) {
            used.entry(copy.source).or_default().insert(name.clone());
            edges.entry(copy.model).or_default().columns.insert(ColumnSource {
                source: copy.source,
                source_column: name.clone(),
                target_column: Some(name),
                how: Derivation::Identity,
                expression: None,
            });
        }
    }
}
