//! Runs one embedded statement on DataFusion. DataFusion only ever runs queries: all writing is done here, to new files.

mod aliasing;
mod bags;
mod creating;
mod decimals;
mod failure;
mod flows;
mod information_schema;
mod merging;
mod numbering;
mod planning;
mod reading;
mod records;
mod repeats;
mod rewriting;
mod scope;
mod tracing;
mod writing;

use std::{
    cell::{Cell, RefCell},
    path::PathBuf,
    rc::Rc,
    sync::Arc,
};

use catchment_catalog::fault;
use catchment_model::{Error, Result, query::Rows, sql::TableName};
use datafusion::{
    execution::{FunctionRegistry, SessionState, SessionStateBuilder, runtime_env::RuntimeEnvBuilder},
    prelude::SessionConfig,
    sql::parser::Statement as Parsed,
};
use object_store::{ObjectStore, memory::InMemory};
use serde::{Deserialize, Serialize};
use sqlparser::ast::Statement;
use tokio::runtime::Runtime;

use self::failure::{Attempt, Failure};
pub use self::{
    flows::{Delivery, FlowJob, Loaded, Place, source_name},
    records::{Threads, landing::Landing},
};
use super::{
    Server, Setup,
    process::{STACK_BYTES, give_way},
};
use crate::tables::{Definition, StoredTable, TableId};

/// What plans call the object store. It is the only one that a statement has.
const OBJECTS_URL: &str = "catchment://objects";
/// The part of a worker's memory past which sorting and grouping spill to disk. DataFusion does not count the rest.
const COUNTED_MEMORY: f64 = 0.6;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub work: Work,
    pub default_catalog: String,
    pub default_schema: String,
    pub limit: usize,
    /// Where new files go.
    pub folder: String,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Statement(String),
    Landing(Box<Landing>),
    Flow(FlowJob),
}

/// Each is answered with a list of `Option<StoredTable>`, in which what is out of reach is missing.
#[derive(Serialize, Deserialize)]
pub enum Question {
    /// The tables that the statement reads, one for each name.
    Sources(Vec<TableName>),
    /// The tables that a view reads, one for each.
    Beneath(Vec<TableId>),
    /// Every table that the statement could read.
    Listing,
    /// The tables that the statement is about to change, one for each name. It is asked first, if at all.
    Targets(Vec<TableName>),
    /// Whether the statement may look at the rows of its target. The answer is an empty list, or a refusal.
    OwnRows,
    /// The answer is an empty list.
    Deliver(Delivery),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    pub rows: Rows,
    pub rows_affected: Option<u64>,
    pub change: Option<Change>,
    pub warnings: Vec<String>,
    /// What the analyser is to read, if it would not understand the statement as it was sent.
    pub plain_sql: Option<String>,
    pub threads: Threads,
    pub loads: Vec<Loaded>,
}

/// What is to become of the targets.
#[derive(Serialize, Deserialize)]
pub enum Change {
    /// Nothing is left of what the table held before, if there was one.
    Replace(Definition),
    /// It has gained, lost or changed rows.
    Revise(Definition),
    Drop,
    /// From the first target to the second.
    Rename,
    /// What each target is replaced by. None drops it.
    Several(Vec<Option<Definition>>),
}

pub struct Runner {
    pub(super) runtime: Runtime,
    /// Each statement starts from a copy.
    template: SessionState,
    pub(super) store: Arc<dyn ObjectStore>,
    mebibytes: usize,
    scratch: PathBuf,
}

/// One statement under way.
struct Run<'a> {
    runner: &'a Runner,
    server: &'a Server,
    job: &'a Job,
    /// While rows are traced, plans read each table as a leaf.
    is_tracing: Cell<bool>,
    leaves: RefCell<Vec<Rc<StoredTable>>>,
}

impl Runner {
    /// Gets ready while there is nothing to do yet.
    pub(super) fn new() -> Result<Self> {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.thread_stack_size(STACK_BYTES).on_thread_start(give_way).enable_all().build();
        let config = SessionConfig::new().with_create_default_catalog_and_schema(false);
        let mut template = SessionStateBuilder::new_with_default_features().with_config(config).build();
        template.add_analyzer_rule(Arc::new(bags::CountCopies));
        template.register_function_rewrite(Arc::new(decimals::CastAsSpelt)).map_err(fault::internal)?;
        Ok(Self {
            runtime: runtime.map_err(fault::internal)?,
            template,
            store: Arc::new(InMemory::new()),
            mebibytes: 0,
            scratch: PathBuf::new(),
        })
    }

    pub(super) fn with_storage(self, setup: &Setup) -> Result<Self> {
        let store = setup.objects.open()?;
        let limits = RuntimeEnvBuilder::new().with_memory_limit(setup.mebibytes << 20, COUNTED_MEMORY);
        let environment = limits.with_temp_file_path(&setup.scratch).build_arc().map_err(fault::internal)?;
        environment.register_object_store(&OBJECTS_URL.parse().map_err(fault::internal)?, store.clone());
        let template = SessionStateBuilder::new_from_existing(self.template).with_runtime_env(environment).build();
        Ok(Self { runtime: self.runtime, template, store, mebibytes: setup.mebibytes, scratch: setup.scratch.clone() })
    }

    pub(super) fn run(&self, server: &Server, job: Job) -> Result<Outcome> {
        let run = Run { runner: self, server, job: &job, is_tracing: Cell::new(false), leaves: RefCell::default() };
        let outcome = match &job.work {
            Work::Statement(sql) => self.runtime.block_on(run.statement(sql)),
            Work::Landing(landing) => self.runtime.block_on(run.land(landing)),
            Work::Flow(flow) => {
                let files = self.read_sources(flow)?;
                self.runtime.block_on(run.flow(flow, &files))
            }
        };
        outcome.map_err(|failure| failure.explained(self.mebibytes))
    }
}

impl Run<'_> {
    async fn statement(&self, sql: &str) -> Attempt<Outcome> {
        if let Some(outcome) = self.on_records(sql).await? {
            return Ok(outcome);
        }
        let plain_sql = aliasing::spelt_out(sql, &self.job.default_schema);
        let outcome = self.carry_out(plain_sql.as_deref().unwrap_or(sql)).await?;
        Ok(Outcome { plain_sql, ..outcome })
    }

    async fn carry_out(&self, sql: &str) -> Attempt<Outcome> {
        let statement = match self.parse(sql)? {
            Parsed::Statement(statement) => *statement,
            explain @ Parsed::Explain(_) => return self.read(explain).await,
            _ => return Err(unsupported()),
        };
        match statement {
            Statement::Query(_) | Statement::ExplainTable { .. } | Statement::Explain { .. } => {
                self.read(Parsed::Statement(statement.into())).await
            }
            Statement::ShowTables { show_options, .. } if show_options.to_string().is_empty() => {
                self.read(self.parse("SELECT * FROM information_schema.tables ORDER BY 1, 2, 3")?).await
            }
            Statement::CreateTable(create) => self.create_table(create).await,
            Statement::CreateView(create) => self.create_view(create, sql).await,
            // A schema exists for as long as it has a table.
            Statement::CreateSchema { .. } => Ok(Outcome::default()),
            Statement::Drop { object_type, if_exists, names, cascade: false, .. } => {
                self.drop(object_type, &names, if_exists)
            }
            Statement::AlterTable(alter) => self.rename(alter),
            Statement::Insert(insert) => self.insert(insert).await,
            Statement::Truncate(truncate) => self.truncate(&truncate),
            Statement::Update(update) => self.update(update).await,
            Statement::Delete(delete) => self.delete(delete).await,
            Statement::Merge(merge) => self.merge(merge).await,
            _ => Err(unsupported()),
        }
    }

    fn parse(&self, sql: &str) -> Attempt<Parsed> {
        let template = &self.runner.template;
        let mut parsed = template.sql_to_statement(sql, &template.config_options().sql_parser.dialect)?;
        if let Parsed::Statement(statement) = &mut parsed {
            repeats::name_apart(statement);
            decimals::spell_in_casts(statement);
        }
        Ok(parsed)
    }
}

fn unsupported() -> Failure {
    refusal(
        "an embedded connection runs queries, EXPLAIN, DESCRIBE, SHOW TABLES, CREATE and DROP of one table or view, \
         ALTER TABLE … RENAME TO, INSERT, UPDATE, DELETE, MERGE, TRUNCATE and the statements about records, and nothing else",
    )
}

fn refusal(message: impl Into<String>) -> Failure {
    Error::Invalid(message.into()).into()
}
