//! The systems that run SQL, behind one trait.

mod embedded;
mod postgres;
mod remote;
mod setup;
mod trino;

use async_trait::async_trait;
use catchment_catalog::{OwnRows, SqlConnection, Viewer};
use catchment_model::{
    NodeKind, NodeLink, Result,
    access::Action,
    connection::{EMBEDDED, POSTGRES},
    facts::Column,
    harvest::{Patterns, Scan, ScannedTable, ScannedView},
    naming::{Name, Platform, Reference, System},
    query::Rows,
    sql::TableName,
};

pub use self::{embedded::Embedded, postgres::Postgres, setup::is_loopback};
use crate::{Engine, querying::Statement, worker::sql::Threads};

/// A session for one call. Nothing that a statement sets or leaves behind outlasts it.
#[async_trait]
pub trait Connection: Send {
    /// In order of their names.
    async fn tables(&mut self, limit: usize) -> Result<Vec<TableName>>;

    /// Those of these tables that exist.
    async fn describe(&mut self, names: &[TableName]) -> Result<Vec<Table>>;

    /// Every table and view, with its comments and its SQL.
    async fn scan(&mut self, patterns: &Patterns) -> Result<Scan>;

    /// Sees to it that nothing is written. The future may be dropped.
    async fn query(&mut self, statement: &Statement, limit: usize) -> Result<Ran>;

    /// Sends the statement once and never again. The future may be dropped.
    async fn execute(&mut self, statement: &Statement, limit: usize) -> Result<Ran>;

    /// Follows a statement that succeeded, and tells what it wrote.
    async fn finish(&mut self) -> Result<Written>;

    /// Stops whatever still runs. Says whether a write was sent of which it is not known that it failed.
    async fn close(self: Box<Self>) -> bool;
}

#[derive(Default)]
pub struct Ran {
    pub rows: Rows,
    pub rows_affected: Option<u64>,
    /// The tables and views that the statement names.
    pub read: Vec<Dataset>,
    /// What those views read in turn, as far as the connection tells.
    pub beneath: Vec<Dataset>,
    /// What the analyser is to read in place of the statement.
    pub plain_sql: Option<String>,
    pub threads: Threads,
}

#[derive(Default)]
pub struct Written {
    pub effects: Vec<Effect>,
    /// Set if the write has yet to happen, and happens by committing these.
    pub commit: Option<OwnRows>,
    /// Why the effects may not be all.
    pub warnings: Vec<String>,
}

pub enum Effect {
    /// Created, or its rows changed. `is_afresh` if nothing is left of what it held.
    Filled {
        table: Table,
        sources: Vec<Table>,
        is_afresh: bool,
    },
    /// Its columns may have changed.
    Altered(Table),
    Renamed {
        from: Dataset,
        to: Table,
    },
    Dropped(Table),
}

/// A table as its connection describes it.
#[derive(Clone)]
pub struct Table {
    pub dataset: Dataset,
    pub kind: NodeKind,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dataset {
    pub kind: String,
    pub connection: String,
    pub name: TableName,
}

impl Engine {
    pub(crate) async fn connect(&self, viewer: &Viewer, target: &SqlConnection) -> Result<Box<dyn Connection>> {
        if target.kind != EMBEDDED {
            // Nothing keeps a remote statement that writes from reading too.
            viewer.require(Action::Query)?;
        }
        self.dial(viewer, target).await
    }

    /// For a caller who sends no SQL of the viewer's.
    pub(crate) async fn dial(&self, viewer: &Viewer, target: &SqlConnection) -> Result<Box<dyn Connection>> {
        Ok(match target.kind.as_str() {
            EMBEDDED => Box::new(Embedded::new(self, viewer, target)),
            POSTGRES => Box::new(Postgres::connect(target).await?),
            _ => Box::new(trino::Trino::connect(target)?),
        })
    }
}

impl Table {
    pub fn link(&self) -> NodeLink {
        self.dataset.link(self.kind)
    }

    fn scanned(self, comment: Option<String>, view: impl FnOnce() -> ScannedView) -> ScannedTable {
        let Self { dataset, kind, columns } = self;
        ScannedTable { name: dataset.name, kind, columns, comment, view: (kind == NodeKind::View).then(view) }
    }
}

impl Effect {
    pub fn table(&self) -> &Table {
        let (Self::Filled { table, .. }
        | Self::Altered(table)
        | Self::Renamed { to: table, .. }
        | Self::Dropped(table)) = self;
        table
    }

    pub fn sources(&self) -> &[Table] {
        if let Self::Filled { sources, .. } = self { sources } else { &[] }
    }
}

impl Dataset {
    fn on(connection: &SqlConnection, name: TableName) -> Self {
        Self { kind: connection.kind.clone(), connection: connection.name.clone(), name }
    }

    /// What an observation calls it.
    pub fn node(&self) -> Name {
        let system = System::Connection { name: self.connection.clone(), kind: self.kind.clone() };
        Name::Dataset { system, path: self.name.path() }
    }

    pub fn reference(&self) -> Reference {
        let (kind, connection) = (self.kind.clone(), self.connection.clone());
        Reference::Dataset { kind, connection, path: self.name.path(), column: None }
    }

    pub fn link(&self, kind: NodeKind) -> NodeLink {
        let reference = self.reference();
        NodeLink { name: reference.name_and_place().0.into(), reference: reference.to_string().into(), kind }
    }

    /// By its system's rules for case.
    pub fn is_called(&self, name: &TableName) -> bool {
        let platform = Platform::of(&self.kind);
        platform.key(&self.name.path()) == platform.key(&name.path())
    }
}
