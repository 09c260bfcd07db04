//! Table and column lineage from SQL text. Nothing here performs I/O.
//!
//! `syntax` turns text into commands, `resolve` follows each name in a command back to the columns of real tables,
//! `session` remembers what earlier statements did, and `bridge` joins the statements of a script.
//!
//! ```
//! use catchment_model::sql::Request;
//!
//! let request = Request { sql: "CREATE VIEW v AS SELECT a + 1 AS b FROM t".into(), ..Request::default() };
//! let analysis = catchment_sql::analyse(&request);
//! let edge = &analysis.lineage[0].edges[0];
//! assert_eq!((&*edge.source_column, edge.expression.as_deref()), ("a", Some("a + 1")));
//! ```

mod bridge;
mod budget;
mod resolve;
mod rules;
mod schemas;
mod session;
mod syntax;

use catchment_model::{
    limits,
    sql::{Analysis, Diagnostic, DiagnosticKind, Dialect, Position, Request, Statement, StatementKind},
};
use sqlparser::tokenizer::Location;

pub use self::{
    bridge::end_to_end,
    schemas::{KnownTables, Schemas},
    syntax::essence,
};
use self::{budget::Budget, session::Session};

/// Analyses a request, which carries its own schemas.
pub fn analyse(request: &Request) -> Analysis {
    let analyser = Analyser {
        dialect: request.dialect,
        default_catalog: request.default_catalog.as_deref(),
        default_schema: request.default_schema.as_deref(),
        schemas: &KnownTables::from_dotted(&request.schemas),
    };
    analyser.analyse(&request.sql)
}

/// The setting in which SQL is read.
#[derive(Clone, Copy)]
pub struct Analyser<'a> {
    pub dialect: Dialect,
    /// As the system stores it: no case rule is applied.
    pub default_catalog: Option<&'a str>,
    /// Likewise.
    pub default_schema: Option<&'a str>,
    pub schemas: &'a dyn Schemas,
}

impl Analyser<'_> {
    /// An analyser with no defaults that knows no tables.
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, default_catalog: None, default_schema: None, schemas: &() }
    }

    /// Never fails: what was not understood is in the diagnostics of its statement.
    pub fn analyse(&self, sql: &str) -> Analysis {
        if let Some(message) = self.excess(sql) {
            let start = Location::new(1, 1);
            let statements = vec![unparsed(start, problem(DiagnosticKind::Limit, start, message))];
            return Analysis { statements, lineage: Vec::new() };
        }
        let (mut session, budget) = (Session::new(*self), Budget::new());
        let mut statements = Vec::new();
        syntax::each_command(sql, self.dialect, &budget, |start, command| match command {
            Ok(command) => {
                let statement = resolve::statement(&command, start, &session, &budget);
                session.learn(&command, &statement);
                statements.push(statement);
            }
            Err(diagnostic) => statements.push(unparsed(start, diagnostic)),
        });
        let lineage = bridge::over_temporary_tables(&statements, &budget);
        if let Some(last) = statements.last_mut().filter(|_| budget.is_spent()) {
            budget.report(last);
        }
        Analysis { statements, lineage }
    }

    fn excess(&self, sql: &str) -> Option<String> {
        let sizes = [
            ("SQL", Some(sql), limits::SQL_BYTES),
            ("default catalog", self.default_catalog, limits::NAME_BYTES),
            ("default schema", self.default_schema, limits::NAME_BYTES),
        ];
        let (what, _, limit) =
            sizes.into_iter().find(|(_, text, limit)| text.is_some_and(|text| text.len() > *limit))?;
        Some(format!("the {what} is longer than the limit of {limit} bytes"))
    }
}

fn unparsed(start: Location, diagnostic: Diagnostic) -> Statement {
    let (reads, outputs) = Default::default();
    Statement {
        kind: StatementKind::Unparsed,
        position: position(start),
        reads,
        outputs,
        diagnostics: vec![diagnostic],
    }
}

fn problem(kind: DiagnosticKind, at: Location, message: impl Into<String>) -> Diagnostic {
    Diagnostic { kind, position: position(at), message: message.into() }
}

fn position(at: Location) -> Position {
    Position { line: at.line, column: at.column }
}
