//! The edges that an entity declares, and the column lineage in its SQL.

use std::collections::BTreeMap;

use catchment_model::{
    facts::{Authority, Fact},
    naming::{Layout, Name, System, check_name},
    observation::{Flow, Nodes, Output, Slot, Sources},
    sql::Dialect,
};
use catchment_sql::Analyser;

use super::{describing::mention, entity::Entity};
use crate::sql_inference::{self, KnownColumns, may_mean};

/// A transformer stands between its inputs and its outputs. Column lineage goes past it.
pub fn declare(nodes: &mut Nodes, own: Slot, entity: &Entity, known: &KnownColumns) -> BTreeMap<Slot, Sources<Slot>> {
    let parent = entity.dataset.as_ref().and_then(|dataset| dataset.parent_oddrn.as_ref());
    let inputs = Vec::from_iter(entity.inputs().chain(parent).map(|input| mention(nodes, input)));
    let outputs = Vec::from_iter(entity.outputs().map(|output| mention(nodes, output)));
    let mut into: BTreeMap<Slot, Sources<Slot>> = BTreeMap::new();
    let edges = inputs.iter().map(|&input| (input, own)).chain(outputs.iter().map(|&output| (own, output)));
    for (source, target) in edges.filter(|(source, target)| source != target) {
        into.entry(target).or_default().nodes.insert(source);
    }
    if let Some(sql) = entity.sql() {
        let made = if entity.dataset.is_some() || outputs.is_empty() { vec![own] } else { outputs };
        let mut flow = Flow {
            inputs: inputs_of_sql(entity).into_iter().map(|name| nodes.slot(name)).collect(),
            outputs: made.into_iter().map(|slot| (slot, Output::default())).collect(),
            ..Flow::default()
        };
        let sql = sql_inference::infer(sql.to_owned(), None, nodes, &mut flow, known);
        nodes[own].facts.push((Authority::Scan, Fact::Sql(sql)));
        for (target, output) in flow.outputs {
            let sources = into.entry(target).or_default();
            sources.columns.extend(output.column_sources.into_iter().flatten());
            sources.nodes.extend(flow.inputs.iter().filter(|&&input| target == own && input != own));
        }
    }
    into
}

/// The inputs that it declares. A view need declare none, since its SQL names tables of its own database.
pub fn inputs_of_sql(entity: &Entity) -> Vec<Name> {
    let mut inputs = Vec::from_iter(entity.inputs().map(|input| input.name.clone()));
    let (Name::Dataset { system: system @ System::At(address), path }, Some(sql)) = (&entity.oddrn.name, entity.sql())
    else {
        return inputs;
    };
    if entity.dataset.is_none() || !matches!(address.platform().layout, Layout::Tables(_)) {
        return inputs;
    }
    let mut place = path.segments().iter().rev().skip(1).map(String::as_str);
    let (default_schema, default_catalog) = (place.next(), place.next());
    let analyser = Analyser { default_catalog, default_schema, ..Analyser::new(Dialect::of_kind(&address.kind)) };
    // Without defaults a name is as it was written, and may be a declared input's in another schema.
    let as_written =
        Analyser::new(analyser.dialect).analyse(sql).statements.into_iter().flat_map(|statement| statement.reads);
    let undeclared = Vec::from_iter(as_written.filter(|table| !inputs.iter().any(|input| may_mean(table, input))));
    for table in analyser.analyse(sql).statements.into_iter().flat_map(|statement| statement.reads) {
        let name = Name::Dataset { system: system.clone(), path: table.path() };
        if check_name(&table.to_string()).is_ok() && undeclared.iter().any(|written| may_mean(written, &name)) {
            inputs.push(name);
        }
    }
    inputs
}
