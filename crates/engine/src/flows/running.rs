//! One run of a flow. PostgreSQL's transaction and the embedded tables' new versions wait until every row is in.

use catchment_catalog::{OwnRows, fault};
use catchment_intake::sql_lineage;
use catchment_model::{
    Result, Timestamp,
    access::Action,
    observation::{Lineage, Observation},
    run::RunState,
    scripts::Export,
    sql::TableName,
};

use super::{LoadMode, managed, places::Placed};
use crate::{
    connections::{Connection, Postgres, Table},
    files::merged_guards,
    querying::{all_of, describe},
    scripts::Host,
    tables::Definition,
    worker::{
        Heard,
        sql::{Change, Delivery, Loaded, source_name},
    },
};

impl Host<'_> {
    pub(crate) async fn run_flow(&mut self, source: &str) -> Result<()> {
        let (engine, viewer, flow) = (self.engine, self.viewer()?, self.script.titled());
        engine.catalog.titled_link(&viewer, Action::Write, &flow)?;
        let mut placed = engine.in_time(engine.place(&viewer, &flow, source, false)).await?;
        let mut postgres = None;
        if let Some(connection) = &placed.postgres {
            viewer.require(Action::Query)?;
            postgres.insert(Postgres::connect(connection).await?).begin().await?;
        }
        let job = placed.job(&self.script.reference, source, &self.row.id, Timestamp(self.row.started_at), false);
        placed.session.begin(job).await?;
        let loads = engine.in_time(deliver(&mut placed, postgres.as_mut())).await?;

        let read = placed.session.beneath().into_iter().map(|dataset| dataset.reference().to_string());
        let needs = engine.with_inherited(read.chain(placed.file_needs.clone()).collect()).await?;
        let guards = self.guards(&viewer, &needs).await?;
        let (mut tables, mut next) = (Vec::new(), Vec::new());
        for (loaded, (place, target)) in loads.iter().zip(&placed.targets) {
            let mut kept = Vec::new();
            // The rows that stay are still guarded by what they were made from.
            if placed.graph.nodes[*place].sink().is_some_and(|sink| sink.mode != LoadMode::Truncate) {
                kept = engine.managed_guards(target).await?;
                kept.extend(loaded.table.iter().flat_map(|table| table.guards.clone()));
            }
            let guards = merged_guards(guards.iter().cloned().chain(kept));
            let table = match (&loaded.table, &mut postgres) {
                (Some(table), _) => {
                    next.push(Some(Definition { guards: guards.clone(), ..table.clone() }));
                    Some(Table { dataset: target.clone(), kind: table.kind, columns: table.described() })
                }
                (None, Some(postgres)) => postgres.describe(std::slice::from_ref(&target.name)).await?.pop(),
                (None, None) => None,
            };
            let table = table.ok_or_else(|| fault::internal("a loaded table is missing"))?;
            self.report.exports.push(Export { link: table.link(), rows: loaded.rows });
            tables.push((table, guards));
        }
        let written =
            tables.iter().filter(|_| !self.row.is_dry()).map(|(table, _)| table.dataset.reference().to_string());
        let ending = self.ending_well(&Vec::from_iter(needs.into_iter().chain(written)));
        if self.row.is_dry() {
            return engine.catalog.write_rows(ending).await;
        }
        let observation = self.observe(&placed, &loads, &tables);
        let guarding = || {
            tables.iter().map(|(table, guards)| managed::manage(&table.dataset, &self.script.reference, Some(guards)))
        };
        if let Some(postgres) = &mut postgres {
            // The rows must not be seen before their guards are. This also fails if the run has been cancelled.
            engine.catalog.write_rows(all_of(guarding().chain([self.going_on()]).collect())).await?;
            postgres.commit().await?;
        }
        let swaps = placed.session.settle(Change::Several(next))?.commit;
        let rows: Vec<OwnRows> = swaps.into_iter().chain(guarding()).chain([ending]).collect();
        engine.catalog.record_work(&viewer, observation, all_of(rows)).await
    }

    fn observe(&self, placed: &Placed, loads: &[Loaded], tables: &[(Table, Vec<String>)]) -> Observation {
        let mut observation = self.observation(RunState::Succeeded);
        let (nodes, Lineage::Run(run)) = (&mut observation.nodes, &mut observation.lineage) else { return observation };
        let sources: Vec<_> =
            placed.sources.iter().map(|(place, name)| (source_name(*place), nodes.slot(name.clone()))).collect();
        let slot_of = |name: &TableName| sources.iter().find(|(own, _)| own == name).map(|(_, slot)| *slot);
        run.flow.inputs = sources.iter().map(|(_, slot)| *slot).collect();
        for (loaded, (table, _)) in loads.iter().zip(tables) {
            run.flow.explicit.insert(describe(nodes, table), sql_lineage::sources(&loaded.lineage, slot_of));
        }
        observation
    }
}

/// Sends PostgreSQL what the worker makes for it, until the worker is done.
async fn deliver(placed: &mut Placed, mut postgres: Option<&mut Postgres>) -> Result<Vec<Loaded>> {
    let mut heard = placed.session.proceed(false).await?;
    loop {
        let (place, columns, postgres) = match (heard, &mut postgres) {
            (Heard::Done(outcome), _) => return Ok(outcome.loads),
            (Heard::Question(Delivery::Table { node, columns }), Some(postgres)) => (node, columns, postgres),
            _ => return Err(fault::internal("the worker delivered rows for no table")),
        };
        let node = &placed.graph.nodes[place];
        let found = placed.targets.iter().find(|(own, _)| *own == place).zip(node.sink());
        let ((_, target), sink) = found.ok_or_else(|| fault::internal("the worker delivered rows for no target"))?;
        let mut copy = postgres.start_load(&target.name, &sink, &columns).await.map_err(|error| node.blame(error))?;
        heard = loop {
            match placed.session.proceed(false).await? {
                Heard::Question(Delivery::Rows(file)) => {
                    let rows = tokio::fs::read(&file).await.map_err(fault::internal)?;
                    tokio::fs::remove_file(&file).await.map_err(fault::internal)?;
                    copy.send(rows).await.map_err(|error| node.blame(error))?;
                }
                other => break other,
            }
        };
        copy.finish().await.map_err(|error| node.blame(error))?;
        if sink.mode == LoadMode::Upsert {
            postgres.merge_load(&target.name, sink.key, &columns).await.map_err(|error| node.blame(error))?;
        }
    }
}
