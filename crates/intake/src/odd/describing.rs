//! What an entity says of itself, besides its edges.

use std::collections::{BTreeMap, HashMap, HashSet};

use catchment_model::{
    NodeKind,
    facts::{Authority, Column, Fact, Statistics},
    naming::{Layout, Name, Oddrn, System, check_label, check_name, column_key},
    observation::{NodeReport, Nodes, Slot},
    odd::{IDENTITY_FACET, Identity},
};
use serde_json::{Value, json};

use super::entity::{Entity, Field, Named, Tag};

/// Metadata that is longer, or has one of these in its name, may be a statement. Only a facet keeps that.
const PROPERTY_CHARS: usize = 100;
const STATEMENTS: [&str; 4] = ["sql", "query", "definition", "command"];

/// The slot of another entity, which may not have been described yet.
pub fn mention(nodes: &mut Nodes, named: &Named) -> Slot {
    let slot = nodes.slot(named.name.clone());
    nodes[slot]
        .facts
        .push((Authority::Glimpse, identity(Identity { oddrn: named.oddrn.clone(), ..Identity::default() })));
    slot
}

pub fn describe(nodes: &mut Nodes, slot: Slot, kind: NodeKind, entity: Entity, data_source: &str) {
    let group = entity.data_entity_group.as_ref();
    let listed =
        group.map(|group| &group.entities_list).or(entity.data_quality_test.as_ref().map(|test| &test.dataset_list));
    let joined =
        entity.data_relationship.as_ref().map(|own| vec![&own.source_dataset_oddrn, &own.target_dataset_oddrn]);
    let members = listed.map(|list| Vec::from_iter(list.iter().flatten())).or(joined);
    nodes[slot].members = members.map(|members| members.into_iter().map(|member| mention(nodes, member)).collect());
    nodes[slot].parent = group.and_then(|group| group.group_oddrn.as_ref()).map(|parent| mention(nodes, parent));

    let report = &mut nodes[slot];
    (report.kind, report.title) = (Some(kind), title(report, kind, &entity.name));
    let metadata = entity.metadata.iter().flatten().flat_map(|item| item.metadata.iter().flatten());
    let metadata = BTreeMap::from_iter(metadata.filter(|(_, value)| !value.is_null()));
    let rows = entity.dataset.as_ref().and_then(|dataset| u64::try_from(dataset.rows_number?).ok());
    let own = Identity {
        oddrn: entity.oddrn.oddrn.clone(),
        entity_type: Some(entity.type_name()),
        data_source: Some(data_source.to_owned()),
    };
    let scanned = [
        Some(identity(own)),
        columns(&entity).map(Fact::Columns),
        entity.description.clone().filter(|text| !text.trim().is_empty()).map(Fact::Description),
        rows.map(|rows| Fact::Statistics(Statistics { rows: Some(rows), ..Statistics::default() })),
        (!metadata.is_empty()).then(|| Fact::Facet { name: "odd_metadata".into(), value: json!(metadata) }),
    ];
    // A collector gives a database role as the owner, which says less than what a project's authors wrote.
    let hinted = [
        entity.owner.clone().filter(|owner| check_label("", owner).is_ok()).map(|owner| Fact::Owners(vec![owner])),
        tags(&entity.tags).map(Fact::Tags),
        Some(column_tags(&entity)).filter(|tags| !tags.is_empty()).map(Fact::ColumnTags),
        Some(properties(&entity, kind, metadata)).filter(|all| !all.is_empty()).map(Fact::Properties),
    ];
    report.facts.extend(scanned.into_iter().flatten().map(|fact| (Authority::Scan, fact)));
    report.facts.extend(hinted.into_iter().flatten().map(|fact| (Authority::Event, fact)));
}

/// None if it lists none.
pub fn columns(entity: &Entity) -> Option<Vec<Column>> {
    let column = |(name, field): (String, &Field)| {
        let data_type = field.field_type.as_ref().and_then(|own| {
            own.logical_type.clone().or_else(|| Some(own.family.as_ref()?.trim_start_matches("TYPE_").to_lowercase()))
        });
        Column { name, data_type, description: field.description.clone().filter(|text| !text.trim().is_empty()) }
    };
    Some(Vec::from_iter(fields(entity).into_iter().map(column))).filter(|columns| !columns.is_empty())
}

/// Each under its full name, which for a nested one is `parent.child`.
fn fields(entity: &Entity) -> Vec<(String, &Field)> {
    let all = entity.dataset.iter().flat_map(|dataset| dataset.field_list.iter().flatten());
    let by_oddrn: HashMap<&str, &Field> = all.clone().map(|field| (&*field.oddrn, field)).collect();
    let mut seen = HashSet::new();
    let named = all.filter_map(|field| {
        let (mut name, mut inner) = (field.name.clone(), field);
        // Parents that go round in a circle end at the limit on a name's length.
        while let Some(parent) = inner.parent_field_oddrn.as_deref().and_then(|parent| by_oddrn.get(parent)) {
            (name, inner) = (format!("{}.{name}", parent.name), parent);
            check_name(&name).ok()?;
        }
        (check_name(&name).is_ok() && seen.insert(column_key(&name))).then_some((name, field))
    });
    named.collect()
}

fn column_tags(entity: &Entity) -> BTreeMap<String, Vec<String>> {
    fields(entity).into_iter().filter_map(|(name, field)| Some((name, tags(&field.tags)?))).collect()
}

fn tags(tags: &Option<Vec<Tag>>) -> Option<Vec<String>> {
    let names =
        tags.iter().flatten().map(|tag| tag.name.trim().to_owned()).filter(|name| check_label("", name).is_ok());
    Some(Vec::from_iter(names)).filter(|names| !names.is_empty())
}

fn identity(identity: Identity) -> Fact {
    Fact::Facet { name: IDENTITY_FACET.into(), value: json!(identity) }
}

/// Tables, files and topics go by the names that other sources know too, and a task keeps its pipeline's name before its own.
fn title(report: &NodeReport, kind: NodeKind, given: &str) -> Option<String> {
    let is_named_well = match &report.name {
        Name::Dataset { system: System::At(address), .. }
            if address.platform().layout != Layout::Unknown && kind.has_columns() =>
        {
            true
        }
        Name::Dataset { path, .. } => path.last() == given,
        Name::Job { name, .. } => name.ends_with(given) && kind == NodeKind::Job,
        Name::Titled(_) => true,
    };
    (!is_named_well && check_name(given).is_ok()).then(|| given.to_owned())
}

fn properties(entity: &Entity, kind: NodeKind, metadata: BTreeMap<&String, &Value>) -> BTreeMap<String, String> {
    let (test, details) =
        (entity.data_quality_test.as_ref(), entity.data_relationship.as_ref().and_then(|own| own.details.as_ref()));
    let plain = |(name, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let is_statement =
            text.chars().count() > PROPERTY_CHARS || STATEMENTS.iter().any(|word| name.to_lowercase().contains(word));
        // Python's collectors spell null out.
        (!is_statement && !["", "None", "null"].contains(&&*text)).then(|| (name.clone(), text))
    };
    let keys = |fields: &Option<Vec<String>>| {
        let names = fields.as_ref()?.iter().filter_map(|field| Some(Oddrn::parse(field).ok()?.last().to_owned()));
        Some(Vec::from_iter(names).join(", "))
    };
    let type_name = entity.type_name().to_lowercase().replace('_', " ");
    let own = [
        ("type", Some(type_name).filter(|name| *name != kind.label() && kind != NodeKind::QualityTest)),
        ("source code", entity.processes().find_map(|process| process.source_code_url.clone())),
        ("suite", test.and_then(|test| test.suite_name.clone())),
        ("suite address", test.and_then(|test| test.suite_url.clone())),
        ("cardinality", details.and_then(|details| details.cardinality.clone())),
        ("source columns", details.and_then(|details| keys(&details.source_dataset_field_oddrns_list))),
        ("target columns", details.and_then(|details| keys(&details.target_dataset_field_oddrns_list))),
    ];
    let expected = test.and_then(|test| test.expectation.as_ref()).into_iter().flatten();
    let own = own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    metadata.into_iter().chain(expected).filter_map(plain).chain(own).collect()
}
