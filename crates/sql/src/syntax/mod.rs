//! From text to commands.
//!
//! `sqlparser` reads queries and the statements that change rows. The rest differ so much between systems, and say so
//! little about lineage, that only their names and queries are picked out of their tokens.

mod alterations;
mod definitions;
mod depth;
mod expressions;
mod grammar;
mod lexer;
mod look;
mod maintenance;
mod respell;

mod statements;

use catchment_model::{
    limits,
    sql::{Diagnostic, DiagnosticKind, Dialect, StatementKind},
};
use sqlparser::{
    ast::{Expr, Ident, ObjectName, Query, Statement, TableWithJoins, With},
    parser::{Parser, ParserError},
    tokenizer::{Location, TokenWithSpan},
};

use self::{grammar::Grammar, look::Look, respell::Respeller, statements::Reader};
pub use self::{
    lexer::essence,
    respell::{BY_NAME, SCALAR},
};
use crate::{budget::Budget, problem};

/// A statement, reduced to what bears on lineage.
pub enum Command {
    /// Also `INSERT`, `UPDATE`, `DELETE` and `MERGE`.
    Query(Box<Query>),
    /// A query whose result is only tested, stored in a variable or sent to a file.
    Read(Box<Query>),
    /// `INSERT ALL`, `INSERT FIRST` and `REPLACE INTO`, which cannot stand where a query does.
    Insert(Box<Statement>),
    /// Hive's `FROM source INSERT ... INSERT ...`.
    FanOut {
        with: Option<With>,
        from: Vec<TableWithJoins>,
        inserts: Vec<Query>,
    },
    Create(Definition),
    /// Rows move between tables whole. No source is a file, and so is no target.
    Move {
        source: Option<ObjectName>,
        target: Option<ObjectName>,
    },
    Drop(Vec<ObjectName>),
    Truncate(Vec<ObjectName>),
    /// From and to.
    Rename(Vec<(ObjectName, ObjectName)>),
    /// Changes the table's columns.
    Alter(ObjectName, Vec<Alteration>),
    Use(Level, ObjectName),
    /// Variables and parameters, which look like columns in later statements.
    Declare(Vec<Ident>),
    /// Runs SQL that is not in the text.
    Dynamic,
    Other,
}

pub struct Definition {
    pub kind: StatementKind,
    pub name: ObjectName,
    pub temporary: bool,
    pub recursive: bool,
    pub if_absent: bool,
    pub columns: Vec<Ident>,
    pub types: Vec<(Ident, String)>,
    pub body: Body,
}

pub enum Body {
    Empty,
    Query(Box<Query>),
    /// The columns of another table, without its rows.
    Like(ObjectName),
    Clone(ObjectName),
}

pub enum Alteration {
    Add(Ident, Option<Place>),
    Drop(Ident),
    /// Renames or moves a column: from and to.
    Change(Ident, Ident, Option<Place>),
    /// Fills a column from the others.
    Compute(Ident, Box<Expr>),
    Type(Ident, String),
    Unknown,
}

/// Where a column is put.
#[derive(Clone)]
pub enum Place {
    First,
    After(Ident),
}

/// What a `USE` names.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Catalog,
    Schema,
}

/// Hands each statement to `visit`, on a stack that is deep enough for any walk of its tree.
pub fn each_command(
    sql: &str,
    dialect: Dialect,
    budget: &Budget,
    mut visit: impl FnMut(Location, Result<Command, Diagnostic>),
) {
    let respeller = Respeller::new(dialect, budget);
    let runs: Vec<_> = lexer::runs(sql, dialect)
        .into_iter()
        .map(|run| {
            // Checked before respelling, which searches through brackets, and again if that changed anything.
            let mut tokens = run?;
            let stack = depth::stack_needed(&tokens)?;
            Ok((if respeller.respell(&mut tokens) { depth::stack_needed(&tokens)? } else { stack }, tokens))
        })
        .collect();
    let stack = runs.iter().flatten().map(|(stack, _)| *stack).max().unwrap_or(0);
    stacker::maybe_grow(stack, stack, || {
        let mut in_routine = false;
        for run in runs {
            match run {
                Ok((_, tokens)) => read_run(tokens, dialect, &mut in_routine, &mut visit),
                Err::<_, Diagnostic>(error) => {
                    visit(Location::new(error.position.line, error.position.column), Err(error))
                }
            }
        }
    });
}

fn read_run(
    tokens: Vec<TokenWithSpan>,
    dialect: Dialect,
    in_routine: &mut bool,
    visit: &mut impl FnMut(Location, Result<Command, Diagnostic>),
) {
    let Some(end) = tokens.last().map(|last| last.span.end) else { return };
    let grammar = Grammar::new(dialect, tokens.len());
    let mut parser = Parser::new(&grammar).with_recursion_limit(limits::SQL_NESTING).with_tokens_with_locations(tokens);
    while !parser.at_end() {
        let (first, start) = (parser.index(), parser.peek_token_ref().span.start);
        let mut reader = Reader { parser: &mut parser, dialect, in_routine };
        match reader.command() {
            Ok(None) => {}
            Ok(Some(command)) => visit(start, Ok(command)),
            Err(error) => {
                reader.recover(first);
                visit(start, Err(diagnose(error, start, end)));
            }
        }
    }
}

fn diagnose(error: ParserError, start: Location, end: Location) -> Diagnostic {
    let (ParserError::ParserError(message) | ParserError::TokenizerError(message)) = error else {
        return depth::too_deep(start);
    };
    // The parser tells the place only as the end of its message, and not at all if the tokens ran out.
    let placed = message.rsplit_once(" at Line: ").and_then(|(message, place)| {
        let (line, column) = place.split_once(", Column: ")?;
        Some((message, Location::new(line.parse().ok()?, column.parse().ok()?)))
    });
    let (message, at) = placed.unwrap_or((&message, end));
    problem(DiagnosticKind::Syntax, at, message.replacen("Expected:", "expected", 1).replacen("found:", "found", 1))
}
