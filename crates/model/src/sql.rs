//! What is asked of the SQL analyser, and what it answers.

use std::{collections::BTreeMap, fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use crate::{Error, NodeLink, Text, lineage::Derivation, naming::Path};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase")]
pub enum Dialect {
    /// Whatever the other dialects do not disagree about.
    #[default]
    Generic,
    BigQuery,
    ClickHouse,
    DataFusion,
    DuckDb,
    Exasol,
    Hive,
    MySql,
    Oracle,
    Postgres,
    Redshift,
    Snowflake,
    Spark,
    Sqlite,
    Teradata,
    Trino,
    TSql,
}

impl Dialect {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Generic => "Generic SQL",
            Self::BigQuery => "BigQuery",
            Self::ClickHouse => "ClickHouse",
            Self::DataFusion => "DataFusion",
            Self::DuckDb => "DuckDB",
            Self::Exasol => "Exasol",
            Self::Hive => "Hive",
            Self::MySql => "MySQL",
            Self::Oracle => "Oracle",
            Self::Postgres => "PostgreSQL",
            Self::Redshift => "Redshift",
            Self::Snowflake => "Snowflake",
            Self::Spark => "Spark and Databricks",
            Self::Sqlite => "SQLite",
            Self::Teradata => "Teradata",
            Self::Trino => "Trino and Athena",
            Self::TSql => "T-SQL",
        }
    }

    /// The dialect of a kind of connection, such as `postgres` or `awsathena`.
    pub fn of_kind(kind: &str) -> Self {
        kind.parse().unwrap_or_default()
    }
}

impl FromStr for Dialect {
    type Err = Error;

    /// Reads a dialect's name, or the name of a system that speaks it.
    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name.to_lowercase().as_str() {
            "ansi" | "db2" | "vertica" => Self::Generic,
            "embedded" => Self::DataFusion,
            "glue" | "impala" => Self::Hive,
            "mariadb" | "tidb" | "starrocks" | "doris" => Self::MySql,
            "postgresql" | "greenplum" | "cockroachdb" | "materialize" => Self::Postgres,
            "databricks" | "sparksql" | "unitycatalog" => Self::Spark,
            "presto" | "athena" | "awsathena" => Self::Trino,
            "mssql" | "sqlserver" | "synapse" | "fabric" => Self::TSql,
            other => *Self::ALL.iter().find(|dialect| dialect.name() == other).ok_or_else(|| {
                let names: Vec<_> = Self::ALL.iter().map(|dialect| dialect.name()).collect();
                Error::Invalid(format!("{name:?} is not a dialect; choose one of {}", names.join(", ")))
            })?,
        })
    }
}

impl TryFrom<String> for Dialect {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = SqlRequest)]
pub struct Request {
    /// One statement or a script.
    pub sql: String,
    #[serde(default)]
    pub dialect: Dialect,
    pub default_catalog: Option<String>,
    pub default_schema: Option<String>,
    /// The columns of known tables, in order, by the table's dotted name.
    #[serde(default)]
    pub schemas: BTreeMap<String, Vec<String>>,
}

/// A request that may draw on the catalog.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CatalogRequest {
    #[serde(flatten)]
    pub request: Request,
    /// The connection whose tables the SQL means. Their columns are then known, and need not be given.
    pub connection: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CatalogAnalysis {
    #[serde(flatten)]
    pub analysis: Analysis,
    /// The tables that were found on the connection.
    pub known: Vec<KnownTable>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct KnownTable {
    pub table: TableName,
    pub link: NodeLink,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = SqlAnalysis)]
pub struct Analysis {
    pub statements: Vec<Statement>,
    /// What the script leaves behind, one entry for each table and query result, with temporary tables bridged.
    pub lineage: Vec<Output>,
}

impl Analysis {
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.statements.iter().flat_map(|statement| &statement.diagnostics)
    }

    /// The diagnostics which say that part of the text was not read at all.
    pub fn unread(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics().filter(|problem| matches!(problem.kind, DiagnosticKind::Syntax | DiagnosticKind::Limit))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = SqlStatement)]
pub struct Statement {
    pub kind: StatementKind,
    pub position: Position,
    /// Every table that it reads, even in a CTE that nothing uses. The target of an update is not read.
    pub reads: Vec<TableName>,
    /// The tables that it writes, or its result. Most statements have one.
    pub outputs: Vec<Output>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Statement {
    pub fn writes(&self) -> impl Iterator<Item = &TableName> {
        self.outputs.iter().filter_map(|output| output.table.as_ref())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StatementKind {
    Query,
    /// With or without `OR REPLACE`; also `SELECT INTO`.
    CreateTable,
    CreateView,
    CreateMaterializedView,
    Insert,
    /// Replaces every row: `INSERT OVERWRITE`.
    Overwrite,
    Merge,
    Update,
    /// Also `TRUNCATE`.
    Delete,
    Drop,
    /// The output's one source is its former name.
    Rename,
    /// Moves no data.
    #[default]
    Other,
    /// Its diagnostic says why.
    Unparsed,
}

impl StatementKind {
    pub fn creates(self) -> bool {
        matches!(self, Self::CreateTable | Self::CreateView | Self::CreateMaterializedView)
    }

    pub fn moves_data(self) -> bool {
        !matches!(self, Self::Drop | Self::Rename | Self::Other)
    }

    /// Whether what the table was made from before no longer holds.
    pub fn replaces(self) -> bool {
        self.creates() || self == Self::Overwrite
    }
}

/// A table that is written, or the result of a query, and what it is made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = SqlOutput)]
pub struct Output {
    pub kind: StatementKind,
    /// None for the result of a query.
    pub table: Option<TableName>,
    pub temporary: bool,
    /// The columns written, in order.
    pub columns: Vec<Text>,
    /// The types of those that the statement declares or casts.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub types: BTreeMap<Text, String>,
    /// There are further columns, which are not known: a `*` covers a table of unknown schema.
    pub open: bool,
    /// The tables from which those further columns are copied under their own names.
    pub copies: Vec<TableName>,
    pub sources: Vec<TableName>,
    pub edges: Vec<ColumnEdge>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[schema(as = SqlColumnEdge)]
pub struct ColumnEdge {
    pub source: TableName,
    pub source_column: Text,
    /// None for indirect influence, which bears on the whole output.
    pub target_column: Option<Text>,
    pub how: Derivation,
    /// None for a plain copy.
    pub expression: Option<Text>,
}

impl ColumnEdge {
    /// From where `earlier` starts to where this ends.
    pub fn after(&self, earlier: &Self) -> Self {
        let step = if self.how.outweighs(earlier.how) { self } else { earlier };
        let (source, source_column) = (earlier.source.clone(), earlier.source_column.clone());
        Self { source, source_column, target_column: self.target_column.clone(), ..step.clone() }
    }
}

/// Catalog, schema and table, as far as they are known, in the case in which the system stores them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[schema(value_type = Vec<String>)]
pub struct TableName(Arc<[String]>);

impl TableName {
    pub fn new(segments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(segments.into_iter().map(Into::into).collect())
    }

    pub fn segments(&self) -> &[String] {
        &self.0
    }

    pub fn path(&self) -> Path {
        Path::new(self.segments()).unwrap_or_else(|| Path::single(""))
    }

    /// As it is written in standard SQL.
    pub fn to_sql(&self) -> String {
        self.0.iter().map(|segment| identifier(segment)).collect::<Vec<_>>().join(".")
    }
}

/// A name as standard SQL needs it: in quotes, unless it means the same without them.
pub fn identifier(name: &str) -> String {
    const RESERVED: &str = "all alter analyse analyze and any array as asc asymmetric authorization between binary both \
        by case cast check collate collation column concurrently constraint create cross cube deallocate default \
        deferrable delete desc describe distinct do drop else end escape except execute exists extract false fetch for \
        foreign freeze from full grant group grouping having ilike in initially inner insert intersect interval into is \
        isnull join lateral leading left like limit listagg localtime localtimestamp natural normalize not notnull null \
        offset on only or order outer overlaps placing prepare primary recursive references returning right rollup \
        select session_user similar skip some symmetric table tablesample then to top trailing trim true uescape union \
        unique unnest user using values variadic verbose when where window with";
    let is_reserved = name.starts_with("current_") || RESERVED.split(' ').any(|word| word == name);
    let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '_'));
    if is_plain && !is_reserved { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path().fmt(f)
    }
}

/// Both count from 1, and a column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[schema(as = SqlPosition)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

/// Something that the analyser did not understand. All else in its statement still holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = SqlDiagnostic)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub position: Position,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DiagnosticKind {
    Syntax,
    /// No table in scope has the column.
    UnknownColumn,
    /// Several tables could have the column.
    AmbiguousColumn,
    /// The answer needs the columns of a table, and they were not given.
    UnknownSchema,
    /// An `INSERT` with no column list into an unknown table was taken to fill the columns that its query names.
    AssumedColumns,
    /// Two lists of columns that must pair up differ in length.
    ColumnCount,
    /// Data comes from where the analyser cannot look: a file, another system, or SQL built at run time.
    Opaque,
    Limit,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.position.line, self.position.column, self.message)
    }
}
