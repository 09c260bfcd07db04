//! Calls that run SQL. Each is audited before it starts, and what it wrote is recorded before it returns.

mod browsing;
mod parameters;
mod recording;
mod rows;
mod statement;

use catchment_catalog::{OpenCall, OwnRows, SqlConnection, Viewer, fault};
use catchment_model::{
    Error, Result,
    access::Action,
    calls::{Mode, Outcome},
    connection::POSTGRES,
    limits::{DEFAULT_RESULT_ROWS, OPEN_CALLS, RESULT_ROWS},
    query::{QueryRequest, QueryResult, Report},
    sql::{Dialect, Request},
};
use tokio::sync::{OwnedSemaphorePermit, oneshot};

pub use self::{parameters::text_literal, recording::describe, rows::Collector, statement::Statement};
use crate::{
    Engine,
    connections::{Connection, Dataset, Ran},
    worker::sql::Threads,
};

/// A result, and the datasets behind it.
pub(crate) struct Answered {
    pub result: QueryResult,
    /// The tables and views that the statement names.
    pub read: Vec<Dataset>,
    /// What those views read in turn, as far as the connection tells.
    pub beneath: Vec<Dataset>,
    pub threads: Threads,
}

/// How a call went wrong, for the audit log and for its caller.
struct Setback(Outcome, Error);

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self(Outcome::Failed, error)
    }
}

/// A call that has been found fit to run.
struct Order {
    viewer: Viewer,
    call: OpenCall,
    mode: Mode,
    target: SqlConnection,
    statement: Statement,
    limit: usize,
}

impl Engine {
    /// Runs a statement that cannot write. Dropping the future cancels it.
    pub async fn query(&self, viewer: &Viewer, request: QueryRequest) -> Result<QueryResult> {
        Ok(self.call(viewer, Mode::Query, request).await?.result)
    }

    /// Runs a statement that may write, and records its lineage. Dropping the future cancels it.
    pub async fn execute(&self, viewer: &Viewer, request: QueryRequest) -> Result<QueryResult> {
        Ok(self.call(viewer, Mode::Execute, request).await?.result)
    }

    pub(crate) async fn call(&self, viewer: &Viewer, mode: Mode, request: QueryRequest) -> Result<Answered> {
        let admitted = self.admit()?;
        // The work is a task of its own: it must be stopped, recorded and audited even once its caller has gone.
        let (_waiting, gone) = oneshot::channel();
        let (engine, viewer) = (self.clone(), viewer.clone());
        let work = tokio::spawn(async move {
            let _admitted = admitted;
            engine.carry_out(viewer, mode, request, gone).await
        });
        work.await.map_err(fault::internal)?
    }

    fn admit(&self) -> Result<OwnedSemaphorePermit> {
        let busy = |_| Error::Unavailable(format!("{OPEN_CALLS} statements are already under way; try again shortly"));
        self.open_calls.clone().try_acquire_owned().map_err(busy)
    }

    async fn carry_out(
        &self,
        viewer: Viewer,
        mode: Mode,
        request: QueryRequest,
        gone: oneshot::Receiver<()>,
    ) -> Result<Answered> {
        let call = self.catalog.open_call(&viewer, &request.connection, mode, &request.sql).await?;
        let (target, statement, limit) = match self.check(&viewer, mode, request).await {
            Ok(checked) => checked,
            Err(refusal) => return Err(self.give_up(&call, refusal.into()).await),
        };
        let order = Order { viewer, call, mode, target, statement, limit };
        match self.fulfil(&order, gone).await {
            Ok(answered) => Ok(answered),
            Err(setback) => Err(self.give_up(&order.call, setback).await),
        }
    }

    async fn check(
        &self,
        viewer: &Viewer,
        mode: Mode,
        request: QueryRequest,
    ) -> Result<(SqlConnection, Statement, usize)> {
        let target = self.catalog.sql_connection(viewer, &request.connection)?;
        viewer.require(if mode == Mode::Query { Action::Query } else { Action::Write })?;
        let limit = match request.limit.unwrap_or(DEFAULT_RESULT_ROWS) {
            limit @ 1..=RESULT_ROWS => limit as usize,
            _ => return Err(Error::Invalid(format!("limit must be between 1 and {RESULT_ROWS}"))),
        };
        if mode == Mode::Execute && target.settings.read_only {
            return Err(Error::Forbidden(format!("the connection {:?} is read-only", target.name)));
        }
        let dialect = Dialect::of_kind(&target.kind);
        let statement = off_thread(move || Statement::read(&request.sql, request.params, dialect)).await??;
        if !statement.looks_like_a_query() && (mode == Mode::Query || statement.verb() == "explain") {
            return Err(only_queries());
        }
        Ok((target, statement, limit))
    }

    async fn fulfil(&self, order: &Order, gone: oneshot::Receiver<()>) -> Result<Answered, Setback> {
        let mut connection = self.connect(&order.viewer, &order.target).await?;
        let ran = self.run(order, &mut *connection, gone).await;
        let outcome = match self.pass_postgres_guards(order).await.map_err(Setback::from).and(ran) {
            Ok(ran) => self.conclude(order, &mut *connection, ran).await,
            Err(setback) => Err(setback),
        };
        let may_have_written = connection.close().await;
        outcome.map_err(|setback| if may_have_written { in_doubt(&setback.1) } else { setback })
    }

    /// The part that can be cancelled.
    async fn run(
        &self,
        order: &Order,
        connection: &mut dyn Connection,
        gone: oneshot::Receiver<()>,
    ) -> Result<Ran, Setback> {
        let running = match order.mode {
            Mode::Execute if order.statement.verb() != "explain" => connection.execute(&order.statement, order.limit),
            _ => connection.query(&order.statement, order.limit),
        };
        tokio::select! {
            biased;
            ran = self.in_time(running) => Ok(ran?),
            _ = gone => Err(Setback(Outcome::Cancelled, Error::Invalid("the call was cancelled".into()))),
        }
    }

    pub(crate) async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let time = self.settings.statement_time;
        let late = |_| {
            Error::Invalid(format!(
                "the statement was stopped at the limit of {} s (--statement-timeout)",
                time.as_secs()
            ))
        };
        tokio::time::timeout(time, work).await.map_err(late)?
    }

    /// It follows the statement, since a flow commits its guards before its rows, and it outranks the statement's error,
    /// which may quote them. The embedded engine passes its tables' guards before it reads them.
    async fn pass_postgres_guards(&self, order: &Order) -> Result<()> {
        if order.target.kind != POSTGRES {
            return Ok(());
        }
        self.pass_guards_named_in(&order.viewer, &order.target.name, &order.statement.text).await
    }

    async fn conclude(&self, order: &Order, connection: &mut dyn Connection, ran: Ran) -> Result<Answered, Setback> {
        let Ran { rows, rows_affected, read, beneath, plain_sql, threads } = ran;
        let mut analysed = analysis_request(&order.target, &order.statement);
        analysed.sql = plain_sql.unwrap_or(analysed.sql);
        let mut report = Report { call: order.call.reference().to_owned(), rows_affected, ..Report::default() };
        // A trace's columns are no table's.
        if order.statement.looks_like_a_query() && threads.references.is_empty() {
            let tables: Vec<_> = read.iter().map(|dataset| (dataset.name.clone(), dataset.reference())).collect();
            report.column_context =
                self.catalog.column_context(&order.viewer, analysed.clone(), &tables, &rows.columns).await?;
            let lenders = report.column_context.values().filter_map(|context| context.inherited_from.as_ref());
            report.inheritance_sources = lenders.map(|lender| lender.source_dataset.clone()).collect();
        }
        let written = self.in_time(connection.finish()).await?;
        self.record(order, analysed, written, rows_affected.unwrap_or(rows.values.len() as u64), &mut report).await?;
        Ok(Answered { result: QueryResult { rows, report }, read, beneath, threads })
    }

    async fn give_up(&self, call: &OpenCall, Setback(outcome, error): Setback) -> Error {
        // If even this fails, the cause is logged and the call stays on record as of unknown outcome.
        let _ = self.catalog.write_rows(call.ending(outcome, None, Some(&error.to_string()))).await;
        error
    }
}

pub fn only_queries() -> Error {
    Error::Invalid("only a query can be run this way; a statement that writes goes through execute".into())
}

/// Not a status on which clients try again by themselves.
fn in_doubt(cause: &Error) -> Setback {
    let message = format!("{cause}; the statement may or may not have taken effect, so look before you run it again");
    Setback(Outcome::Unknown, Error::Conflict(message))
}

/// Asks the analyser about a statement, knowing no table's columns yet.
pub fn analysis_request(target: &SqlConnection, statement: &Statement) -> Request {
    Request {
        sql: statement.text.clone(),
        dialect: statement.dialect,
        default_catalog: Some(target.default_catalog().to_owned()),
        default_schema: Some(target.default_schema().to_owned()),
        ..Request::default()
    }
}

pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(fault::internal)
}

/// Rows to commit together.
pub fn all_of(parts: Vec<OwnRows>) -> OwnRows {
    Box::new(move |txn| {
        Box::pin(async move {
            for part in parts {
                part(txn).await?;
            }
            Ok(())
        })
    })
}
