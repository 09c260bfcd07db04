//! The writer `sql`: turns what a statement did into an observation.
//!
//! The connection says which tables were written from which. The analyser adds which columns.

use std::collections::BTreeMap;

use catchment_intake::sql_lineage;
use catchment_model::{
    NodeKind, Result, Timestamp,
    calls::Outcome,
    facts::{Authority, Fact, SqlText},
    lineage::WriterKind,
    observation::{Lifecycle, Lineage, Nodes, Observation, Rework, Scope, Slot, Sources, Writer, WriterIdentity},
    query::Report,
    sql::{Analysis, Output, Request, TableName},
};

use super::{Order, all_of, off_thread};
use crate::{
    Engine,
    connections::{Effect, Table, Written},
};

impl Engine {
    /// Commits the end of the call with its edges and, on an embedded connection, with the write itself.
    pub(super) async fn record(
        &self,
        order: &Order,
        analysed: Request,
        written: Written,
        rows: u64,
        report: &mut Report,
    ) -> Result<()> {
        let Written { effects, commit, warnings } = written;
        let analysis = analyse(order, analysed, &effects).await?;
        let diagnostics = analysis.diagnostics().map(|problem| format!("the lineage may be incomplete: {problem}"));
        report.warnings = warnings.into_iter().chain(diagnostics).collect();
        report.written = effects.iter().map(|effect| effect.table().link()).collect();
        let ending = |warnings: &[String]| {
            order.call.ending(
                Outcome::Succeeded,
                Some(rows),
                Some(&*warnings.join("\n")).filter(|text| !text.is_empty()),
            )
        };
        if effects.is_empty() {
            return self.catalog.write_rows(ending(&report.warnings)).await;
        }
        let has_happened = commit.is_none();
        let own_rows = all_of(commit.into_iter().chain([ending(&report.warnings)]).collect());
        match self.catalog.record_work(&order.viewer, observe(order, &effects, &analysis), own_rows).await {
            // An error would invite the caller to write it all again.
            Err(error) if has_happened => {
                report.warnings.push(format!("the statement ran, but its lineage was not recorded: {error}"));
                let _ = self.catalog.write_rows(ending(&report.warnings)).await;
                Ok(())
            }
            recorded => recorded,
        }
    }
}

async fn analyse(order: &Order, mut request: Request, effects: &[Effect]) -> Result<Analysis> {
    // These read their own table without naming it as a source.
    if effects.iter().all(|effect| effect.sources().is_empty())
        && !["update", "merge"].contains(&&*order.statement.verb())
    {
        return Ok(Analysis::default());
    }
    // A table that is made from itself is read with the columns that it had.
    for table in effects.iter().map(Effect::table).chain(effects.iter().flat_map(Effect::sources)) {
        let columns = table.columns.iter().map(|column| column.name.clone());
        request.schemas.insert(table.dataset.name.to_string(), columns.collect());
    }
    off_thread(move || catchment_sql::analyse(&request)).await
}

fn observe(order: &Order, effects: &[Effect], analysis: &Analysis) -> Observation {
    let (mut nodes, mut into, mut replaces) = (Nodes::default(), BTreeMap::new(), Scope::Nothing);
    for effect in effects {
        match effect {
            Effect::Dropped(table) => {
                let slot = nodes.slot(table.dataset.node());
                nodes[slot].lifecycle = Some(Lifecycle::Dropped);
                if table.kind == NodeKind::Entity {
                    (into, replaces) = ([(slot, Sources::default())].into(), Scope::Targets);
                }
            }
            Effect::Altered(table) => drop(describe(&mut nodes, table)),
            Effect::Renamed { from, to } => {
                let (old, new) = (nodes.slot(from.node()), describe(&mut nodes, to));
                nodes[new].lifecycle = Some(Lifecycle::RenamedFrom(old));
            }
            Effect::Filled { table, sources, is_afresh } => {
                // What it keeps of itself still comes from wherever it came from.
                let (own, others): (Vec<&Table>, Vec<&Table>) =
                    sources.iter().partition(|source| source.dataset == table.dataset);
                let target = describe(&mut nodes, table);
                if table.kind == NodeKind::Entity {
                    nodes[target].lifecycle = Some(Lifecycle::Exists);
                }
                into.insert(target, made_from(&mut nodes, table, &others, analysis));
                if *is_afresh && own.is_empty() {
                    replaces = Scope::Targets;
                }
                let is_understood = analysis.diagnostics().next().is_none();
                nodes[target].rework = rework(table, analysis, *is_afresh && !own.is_empty() && is_understood);
                if *is_afresh || !is_understood && !sources.is_empty() {
                    // A table's VALUES are rows, which not everyone who reads its page may see.
                    let is_shown = !sources.is_empty() || matches!(table.kind, NodeKind::View | NodeKind::Entity);
                    let sql =
                        if is_shown { sql_lineage::text(&order.statement.text, analysis) } else { SqlText::default() };
                    nodes[target].facts.push((Authority::Sql, Fact::Sql(sql)));
                }
            }
        }
    }
    // An entity is the writer of its own edges, whoever last defined it.
    let (kind, key) = match effects.iter().map(Effect::table).find(|table| table.kind == NodeKind::Entity) {
        Some(entity) => (WriterKind::Entity, entity.dataset.reference().to_string()),
        None => {
            (WriterKind::Sql, format!("{}\0{}\0{}", order.viewer.name(), order.target.name, order.statement.shape()))
        }
    };
    let identity = WriterIdentity::Named { key, reference: order.call.reference().to_owned() };
    let lineage = Lineage::Edges { into, replaces };
    Observation { writer: Writer { kind, identity }, at: Timestamp::now(), nodes, lineage }
}

fn made_from(nodes: &mut Nodes, table: &Table, sources: &[&Table], analysis: &Analysis) -> Sources<Slot> {
    let slots: Vec<Slot> = sources.iter().map(|source| describe(nodes, source)).collect();
    let slot_of = |name: &TableName| Some(slots[sources.iter().position(|source| source.dataset.is_called(name))?]);
    let mut made_from = Sources { nodes: slots.iter().copied().collect(), ..Sources::default() };
    outputs(table, analysis).for_each(|output| made_from.absorb(sql_lineage::sources(output, slot_of)));
    made_from
}

fn rework(table: &Table, analysis: &Analysis, is_whole: bool) -> Option<Rework> {
    let steps = outputs(table, analysis).flat_map(sql_lineage::own_steps);
    let steps = Vec::from_iter(steps.map(|edge| sql_lineage::column_source((), edge)));
    (is_whole || !steps.is_empty()).then_some(Rework { steps, is_whole })
}

fn outputs<'a>(table: &Table, analysis: &'a Analysis) -> impl Iterator<Item = &'a Output> {
    analysis.lineage.iter().filter(|output| output.table.as_ref().is_some_and(|name| table.dataset.is_called(name)))
}

/// States what the connection itself says of a table.
pub fn describe(nodes: &mut Nodes, table: &Table) -> Slot {
    let slot = nodes.slot(table.dataset.node());
    let report = &mut nodes[slot];
    // A registered table's columns are for its registration to state.
    if report.kind.is_none() && table.kind != NodeKind::RegisteredTable {
        report.kind = Some(table.kind);
        report.facts.push((Authority::Scan, Fact::Columns(table.columns.clone())));
    }
    slot
}
