//! What a project says about its tables. Nothing empty is stated, so what a project stops saying simply ends.

use std::collections::{BTreeMap, BTreeSet};

use catchment_model::{
    NodeKind,
    facts::{Authority, Column, Fact, Statistics},
    observation::Slot,
};
use serde_json::Value;

use super::{
    ID_PROPERTY,
    artifacts::{Catalog, CatalogTable, Manifest, Resource},
    warehouse::Warehouse,
};
use crate::credentials;

pub fn describe_relations(manifest: &Manifest, catalog: &Catalog, warehouse: &mut Warehouse) {
    for (id, resource) in manifest.nodes.iter().chain(&manifest.sources) {
        let Some((_, slot)) = warehouse.relation(id) else { continue };
        let scanned = catalog.table(id);
        warehouse.nodes[slot].kind = warehouse.nodes[slot].kind.or(kind(resource, scanned));
        describe(id, resource, manifest, slot, warehouse);
        if let Some(scanned) = scanned {
            describe_scanned(scanned, slot, warehouse);
        }
    }
}

pub fn describe(id: &str, resource: &Resource, manifest: &Manifest, slot: Slot, warehouse: &mut Warehouse) {
    // A documented name keeps the quotes that it needs in SQL.
    let columns = || resource.columns.iter().map(|(name, column)| (name.trim_matches(['"', '`']).to_owned(), column));
    let descriptions: BTreeMap<_, _> =
        columns().filter_map(|(name, column)| Some((name, prose(column.description.as_deref())?))).collect();
    let column_tags: BTreeMap<_, _> =
        columns().filter_map(|(name, column)| Some((name, words(&column.tags)?))).collect();
    let facts = [
        prose(resource.description.as_deref()).map(Fact::Description),
        words(&resource.tags).map(Fact::Tags),
        owners(resource, manifest).map(Fact::Owners),
        (!descriptions.is_empty()).then_some(Fact::ColumnDescriptions(descriptions)),
        (!column_tags.is_empty()).then_some(Fact::ColumnTags(column_tags)),
        Some(Fact::Properties(properties(id, resource))),
    ];
    facts.into_iter().flatten().for_each(|fact| warehouse.state(slot, Authority::Sql, fact));
}

fn describe_scanned(table: &CatalogTable, slot: Slot, warehouse: &mut Warehouse) {
    if !table.columns.is_empty() {
        warehouse.state(slot, Authority::Scan, Fact::Columns(columns(table)));
    }
    if let Some(comment) = prose(table.metadata["comment"].as_str()) {
        warehouse.state(slot, Authority::Sql, Fact::Description(comment));
    }
    let figure =
        |names: &[&str]| names.iter().find_map(|name| table.stats[name]["value"].as_f64()).map(|value| value as u64);
    let statistics = Statistics {
        rows: figure(&["row_count", "num_rows", "rows"]),
        bytes: figure(&["bytes", "num_bytes"]),
        files: None,
    };
    if statistics != Statistics::default() {
        warehouse.state(slot, Authority::Sql, Fact::Statistics(statistics));
    }
}

/// In the table's own order.
pub fn columns(table: &CatalogTable) -> Vec<Column> {
    let mut columns: Vec<_> = table.columns.values().collect();
    columns.sort_by_key(|column| column.index);
    let columns = columns.into_iter().map(|column| Column {
        name: column.name.clone(),
        data_type: column.data_type.clone(),
        description: prose(column.comment.as_deref()),
    });
    columns.collect()
}

fn kind(resource: &Resource, scanned: Option<&CatalogTable>) -> Option<NodeKind> {
    let made_as =
        resource.config.materialized.as_deref().or_else(|| scanned?.metadata["type"].as_str())?.to_lowercase();
    Some(if made_as.contains("view") { NodeKind::View } else { NodeKind::Table })
}

/// The first that is given of an exposure's owner, `meta.owner`, and the owner of the resource's group.
fn owners(resource: &Resource, manifest: &Manifest) -> Option<Vec<String>> {
    let group = resource.group.as_ref().and_then(|name| manifest.groups.values().find(|group| group.name == *name));
    let in_meta = [&resource.meta, &resource.config.meta, &resource.source_meta]
        .into_iter()
        .flat_map(|meta| [&meta["owner"], &meta["owners"]]);
    [&resource.owner].into_iter().chain(in_meta).chain(group.map(|group| &group.owner)).find_map(words)
}

fn properties(id: &str, resource: &Resource) -> BTreeMap<String, String> {
    let properties = [
        (ID_PROPERTY, Some(id)),
        ("dbt file", resource.original_file_path.as_deref()),
        ("materialized", resource.config.materialized.as_deref()),
        ("url", resource.url.as_deref()),
        ("maturity", resource.maturity.as_deref()),
    ];
    properties.into_iter().filter_map(|(name, value)| Some((name.to_owned(), prose(value)?))).collect()
}

fn prose(text: Option<&str>) -> Option<String> {
    text.map(str::trim).filter(|text| !text.is_empty()).map(credentials::stripped)
}

/// One name or a list of them, where a person may be `{name, email}`.
fn words(value: &Value) -> Option<Vec<String>> {
    let word = |item: &Value| [item, &item["name"], &item["email"]].into_iter().find_map(|text| prose(text.as_str()));
    let words: BTreeSet<_> =
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(word).collect();
    (!words.is_empty()).then(|| words.into_iter().collect())
}
