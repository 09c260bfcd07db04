//! The server's side of an embedded statement. A worker runs it, and gets from here only the tables in reach.

mod effects;
mod lending;

use std::collections::BTreeSet;

use async_trait::async_trait;
use catchment_catalog::{OwnRows, SqlConnection, Viewer, fault};
use catchment_model::{
    Result,
    connection::EMBEDDED,
    harvest::{Patterns, Scan, ScannedView},
    sql::TableName,
};

use self::effects::described;
use super::{Connection, Dataset, Ran, Table, Written};
use crate::{
    Engine,
    objects::Draft,
    querying::{Statement, all_of},
    tables::{FOLDER, StoredTable, TableId, View},
    turns::Turn,
    worker::{
        Heard, Job, Worker,
        sql::{self, Change, Delivery, Outcome, Question, Work},
    },
};

pub struct Embedded {
    engine: Engine,
    viewer: Viewer,
    home: SqlConnection,
    /// The other embedded connections that the viewer knows of.
    neighbours: Vec<SqlConnection>,
    draft: Draft,
    worker: Option<Worker>,
    /// What was handed to the worker, which is all that it can have read.
    sources: Vec<StoredTable>,
    beneath: Vec<StoredTable>,
    targets: Vec<(TableId, Option<StoredTable>)>,
    turns: Vec<Turn>,
    change: Option<Change>,
    warnings: Vec<String>,
    user_turn: Vec<Turn>,
    /// Its files may have become a table's.
    is_finished: bool,
}

#[async_trait]
impl Connection for Embedded {
    async fn tables(&mut self, limit: usize) -> Result<Vec<TableName>> {
        Ok(self.listing().await?.into_iter().take(limit).map(|table| table.id.name).collect())
    }

    async fn describe(&mut self, names: &[TableName]) -> Result<Vec<Table>> {
        let tables = self.named(names).await?.into_iter().flatten();
        Ok(tables.map(|table| described(&table.id, &table.definition)).collect())
    }

    async fn scan(&mut self, _: &Patterns) -> Result<Scan> {
        let (mut scan, mut others) = (Scan::default(), BTreeSet::new());
        for StoredTable { id, definition, .. } in self.engine.tables_on(&self.home.name).await? {
            let table = described(&id, &definition);
            let view = definition.view.map(|View { sql, default_catalog, default_schema, connections }| {
                others.extend(connections.values().filter(|&name| *name != self.home.name).cloned());
                ScannedView {
                    sql,
                    scopes: vec![(Some(default_catalog), default_schema)],
                    connections,
                    ..ScannedView::default()
                }
            });
            scan.tables.push(table.scanned(None, || view.unwrap_or_default()));
        }
        for connection in others {
            let tables = self.engine.tables_on(&connection).await?.into_iter().filter(|table| self.reaches(&table.id));
            let unknown = tables.filter(|table| !self.home.has_catalog(&table.id.name.segments()[0]));
            scan.neighbours.extend(unknown.map(|table| (table.id.name, table.definition.described())));
        }
        Ok(scan)
    }

    async fn query(&mut self, statement: &Statement, limit: usize) -> Result<Ran> {
        self.run(statement, limit, false).await
    }

    async fn execute(&mut self, statement: &Statement, limit: usize) -> Result<Ran> {
        self.run(statement, limit, true).await
    }

    async fn finish(&mut self) -> Result<Written> {
        let written = self.change.take().map(|change| self.settle(change)).transpose()?.unwrap_or_default();
        Ok(Written { warnings: std::mem::take(&mut self.warnings), ..written })
    }

    async fn close(mut self: Box<Self>) -> bool {
        if let Some(worker) = self.worker.take() {
            worker.kill().await;
        }
        if let Some(draft) = self.abandoned_draft() {
            self.engine.objects.discard(&draft).await;
        }
        false
    }
}

/// A flow or a landing that fails or is cancelled is only dropped.
impl Drop for Embedded {
    fn drop(&mut self) {
        if let Some(draft) = self.abandoned_draft() {
            let (engine, worker) = (self.engine.clone(), self.worker.take());
            tokio::spawn(async move {
                if let Some(worker) = worker {
                    worker.kill().await;
                }
                engine.objects.discard(&draft).await;
            });
        }
    }
}

impl Embedded {
    pub fn new(engine: &Engine, viewer: &Viewer, home: &SqlConnection) -> Self {
        let mut neighbours = engine.catalog.sql_connections(viewer);
        neighbours.retain(|other| other.kind == EMBEDDED && other.name != home.name);
        Self {
            engine: engine.clone(),
            viewer: viewer.clone(),
            home: home.clone(),
            neighbours,
            draft: engine.objects.draft(FOLDER),
            worker: None,
            sources: Vec::new(),
            beneath: Vec::new(),
            targets: Vec::new(),
            turns: Vec::new(),
            change: None,
            warnings: Vec::new(),
            user_turn: Vec::new(),
            is_finished: false,
        }
    }

    async fn run(&mut self, statement: &Statement, limit: usize, may_write: bool) -> Result<Ran> {
        self.start(Work::Statement(statement.text.clone()), limit).await?;
        let Outcome { rows, rows_affected, change, warnings, plain_sql, threads, .. } = self.outcome(may_write).await?;
        (self.change, self.warnings) = (change, warnings);
        let read = self.sources.iter().map(|table| table.id.dataset()).collect();
        Ok(Ran { rows, rows_affected, read, beneath: self.beneath(), plain_sql, threads })
    }

    /// For work on tables that the caller has found itself, with [`Self::hold`] and [`Self::lend`].
    pub async fn work(&mut self, work: Work) -> Result<Outcome> {
        self.begin(work).await?;
        self.outcome(false).await
    }

    pub async fn begin(&mut self, work: Work) -> Result<()> {
        self.start(work, 0).await
    }

    async fn start(&mut self, work: Work, limit: usize) -> Result<()> {
        let job = Job::Sql(sql::Job {
            work,
            default_catalog: self.home.default_catalog().to_owned(),
            default_schema: self.home.default_schema().to_owned(),
            limit,
            folder: self.draft.folder.to_string(),
        });
        self.user_turn = self.engine.user_turns.take(vec![self.viewer.name().clone()]).await;
        self.worker = Some(self.engine.sql_workers.start(&job).await?);
        Ok(())
    }

    async fn outcome(&mut self, may_write: bool) -> Result<Outcome> {
        match self.proceed(may_write).await? {
            Heard::Done(outcome) => Ok(outcome),
            Heard::Question(_) => Err(fault::internal("only a flow's run delivers rows")),
        }
    }

    /// Answers the worker until it is done or has something to deliver.
    pub async fn proceed(&mut self, may_write: bool) -> Result<Heard<Delivery, Outcome>> {
        loop {
            match self.worker()?.hear().await? {
                Heard::Done(outcome) => {
                    (self.worker, self.user_turn) = (None, Vec::new());
                    return Ok(Heard::Done(outcome));
                }
                Heard::Question(Question::Deliver(delivery)) => {
                    self.worker()?.answer(Ok([(); 0])).await;
                    return Ok(Heard::Question(delivery));
                }
                Heard::Question(question) => {
                    let answer = self.answer(question, may_write).await;
                    self.worker()?.answer(answer).await;
                }
            }
        }
    }

    /// Makes these the targets, and gives them as they stand: with `waits`, once no other statement writes them.
    pub async fn hold(&mut self, ids: Vec<TableId>, waits: bool) -> Result<Vec<Option<StoredTable>>> {
        if waits {
            self.turns = self.engine.table_turns.take(ids.clone()).await;
        }
        let stored = self.engine.stored_tables(&ids).await?;
        self.targets =
            ids.into_iter().map(|id| (id.clone(), stored.iter().find(|table| table.id == id).cloned())).collect();
        Ok(self.targets.iter().map(|(_, table)| table.clone()).collect())
    }

    /// None if it is missing or out of reach.
    pub async fn lend(&mut self, id: TableId) -> Result<Option<StoredTable>> {
        Ok(self.answer(Question::Beneath(vec![id]), false).await?.pop().flatten())
    }

    pub fn beneath(&self) -> Vec<Dataset> {
        self.beneath.iter().map(|table| table.id.dataset()).collect()
    }

    /// The rows that make a change to the targets happen.
    pub fn settle(&mut self, change: Change) -> Result<Written> {
        let (effects, swaps) = self.consequences(change)?;
        let swaps = swaps.into_iter().map(|swap| -> OwnRows { Box::new(move |txn| Box::pin(swap.apply(txn))) });
        self.is_finished = true;
        Ok(Written { effects, commit: Some(all_of(swaps.collect())), warnings: Vec::new() })
    }

    fn abandoned_draft(&mut self) -> Option<Draft> {
        let is_abandoned = !self.is_finished && !std::mem::take(&mut self.targets).is_empty();
        is_abandoned.then(|| std::mem::replace(&mut self.draft, self.engine.objects.draft(FOLDER)))
    }

    fn worker(&mut self) -> Result<&mut Worker> {
        self.worker.as_mut().ok_or_else(|| fault::internal("no worker has the statement"))
    }
}
