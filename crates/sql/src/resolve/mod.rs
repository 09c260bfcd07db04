//! Follows the names in one statement back to the columns of real tables.
//!
//! There is one walk, split across these files by construct. A query gives a [`Relation`], an expression gives
//! [`Origins`], and whatever chooses or orders rows is added to the resolver's `influence` on the way.

mod alterations;
mod assignments;
mod changes;
mod commands;
mod expression;
mod from;
mod functions;
mod inserts;
mod joined_updates;
mod lookup;
mod merge;
mod origins;
mod output;
mod pipes;
mod query;
mod receivers;
mod reshape;
mod scope;
mod select;
mod set_operations;
mod star;
mod table_functions;
mod vocabulary;

use std::{collections::HashMap, rc::Rc};

use catchment_model::{
    Text, limits,
    sql::{Diagnostic, DiagnosticKind, Dialect, Output, Statement, TableName},
};
use sqlparser::{
    ast::{Expr, Ident, ObjectName, SelectInto, SelectItem},
    tokenizer::Location,
};

use self::{
    origins::{Origin, Origins, Register, Step, TableId, settle},
    query::Cte,
    scope::{Column, Field, Name, Relation, Rest, leading},
};
use crate::{
    budget::Budget,
    position, problem,
    rules::Rules,
    session::{Session, Shape},
    syntax::Command,
};

pub fn statement(command: &Command, start: Location, session: &Session, budget: &Budget) -> Statement {
    let mut resolver = Resolver {
        dialect: session.dialect,
        session,
        budget,
        start,
        register: Register::default(),
        tables: HashMap::new(),
        ctes: HashMap::new(),
        lambda_parameters: Vec::new(),
        in_window: false,
        into: None,
        constants: Vec::new(),
        targets: HashMap::new(),
        influence: Vec::new(),
        printed: HashMap::new(),
        reads: Vec::new(),
        outputs: Vec::new(),
        diagnostics: Vec::new(),
    };
    resolver.command(command);
    let Resolver { register, mut reads, outputs, diagnostics, .. } = resolver;
    reads.sort_unstable();
    reads.dedup();
    let reads = reads.into_iter().map(|table| register.name(table).clone()).collect();
    let kind = outputs.last().map_or_default(|output| output.kind);
    let mut statement = Statement { kind, position: position(start), reads, outputs, diagnostics };
    if budget.is_spent() {
        budget.report(&mut statement);
    }
    statement
}

struct Resolver<'a> {
    dialect: Dialect,
    session: &'a Session<'a>,
    budget: &'a Budget,
    start: Location,
    register: Register,
    tables: HashMap<TableId, Relation<'a>>,
    /// Those in scope, by name. Of namesakes, the innermost is last.
    ctes: HashMap<String, Vec<Cte<'a>>>,
    /// The expressions that a `WITH` has named, until the `SELECT` that they belong to takes them.
    constants: Vec<&'a [SelectItem]>,
    lambda_parameters: Vec<Name>,
    in_window: bool,
    /// Where `SELECT ... INTO` sends the result of the whole statement.
    into: Option<&'a SelectInto>,
    /// The names in `FROM` that are being changed and not read, and their tables once they are met.
    targets: HashMap<*const ObjectName, Option<TableId>>,
    /// The tables read so far, and the columns that choose or order their rows.
    influence: Vec<Origin<'a>>,
    printed: HashMap<*const Expr, Text>,
    reads: Vec<TableId>,
    outputs: Vec<Output>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Resolver<'a> {
    fn name(&self, ident: &Ident) -> Name {
        Name::new(self.dialect.fold(ident))
    }

    fn names(&self, idents: impl IntoIterator<Item = &'a Ident>) -> Vec<Name> {
        idents.into_iter().map(|ident| self.name(ident)).collect()
    }

    fn path(&self, name: &ObjectName) -> Vec<Name> {
        self.session.parts(name).into_iter().map(Name::new).collect()
    }

    /// Whether two names of tables or aliases are one name in this dialect.
    fn same(&self, a: &Name, b: &Name) -> bool {
        a.resembles(b) && (!self.dialect.minds_case() || a.text == b.text)
    }

    fn shape(&self, table: &TableName) -> Shape {
        let shape = if self.budget.spend_on_table(table) { self.session.shape(table) } else { Shape::default() };
        self.budget.spend(shape.columns.len());
        shape
    }

    /// The column at a position, if that can be told.
    fn nth<'f>(&self, fields: &'f [Field<'a>], place: usize) -> Option<&'f Column<'a>> {
        self.budget.spend(place.min(fields.len()) / 32).then(|| leading(fields).nth(place))?
    }

    /// The columns of a real table. Naming them does not count as reading it.
    fn table_fields(&mut self, name: &TableName) -> (TableId, Relation<'a>) {
        let table = self.register.table(name);
        if !self.tables.contains_key(&table) {
            let shape = self.shape(name);
            let column =
                |text: Text| Field::named(Name::new(text.clone()), [self.register.add(table, Some(text))].into());
            let mut fields: Relation = shape.columns.into_iter().map(column).collect();
            if !shape.closed {
                fields.push(Field::Rest(Rc::new(Rest { tables: vec![table], ..Rest::default() })));
            }
            self.tables.insert(table, fields);
        }
        (table, self.copy(&self.tables[&table]))
    }

    fn read(&mut self, table: TableId) {
        self.reads.push(table);
        self.influence.push(self.register.rows(table));
    }

    /// Once the budget is spent relations are empty, so the walk still finds every table but does no more.
    fn copy(&self, fields: &[Field<'a>]) -> Relation<'a> {
        if self.budget.spend(fields.len() * 2) { fields.to_vec() } else { Vec::new() }
    }

    fn pass(&self, origins: &[Origin<'a>], step: Step<'a>, into: &mut Vec<Origin<'a>>) {
        if self.budget.spend(origins.len()) {
            into.extend(origins.iter().map(|&origin| step.apply(origin)));
        }
    }

    fn sway(&mut self, origins: &[Origin<'a>], step: Step<'a>) {
        let mut influence = std::mem::take(&mut self.influence);
        self.pass(origins, step, &mut influence);
        self.influence = influence;
    }

    fn merge<'o>(&self, parts: impl IntoIterator<Item = &'o Origins<'a>>, step: Step<'a>) -> Origins<'a>
    where
        'a: 'o,
    {
        let mut merged = Vec::new();
        parts.into_iter().for_each(|origins| self.pass(origins, step, &mut merged));
        settle(merged)
    }

    /// Runs `work` and gives the influence that it found, which does not join the influence around it.
    fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Origins<'a>) {
        let outer = std::mem::take(&mut self.influence);
        let result = work(self);
        (result, settle(std::mem::replace(&mut self.influence, outer)))
    }

    fn report(&mut self, kind: DiagnosticKind, at: Option<&Ident>, message: impl Into<String>) {
        let at = at.map(|ident| ident.span.start).filter(|at| at.line > 0).unwrap_or(self.start);
        let diagnostic = match self.diagnostics.len() {
            count if count > limits::SQL_DIAGNOSTICS => return,
            limits::SQL_DIAGNOSTICS => problem(
                DiagnosticKind::Limit,
                at,
                format!("only the first {} problems are listed", limits::SQL_DIAGNOSTICS),
            ),
            _ => problem(kind, at, message),
        };
        let is_new = !self.diagnostics.iter().any(|earlier| earlier.message == diagnostic.message);
        if is_new && self.budget.spend_on_text(&diagnostic.message) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Says that `consequence` follows from not knowing the columns that `fields` leaves open.
    fn report_open(&mut self, fields: &[Field<'a>], at: Option<&Ident>, consequence: &str) {
        let tables = fields.iter().filter_map(Field::rest).flat_map(|rest| &rest.tables);
        let names: Vec<_> = tables.take(3).map(|&table| self.register.name(table).to_string()).collect();
        let subject = if names.is_empty() { "a function, struct or file".to_owned() } else { names.join(", ") };
        self.report(
            DiagnosticKind::UnknownSchema,
            at,
            format!("the columns of {subject} are not known, so {consequence}"),
        );
    }
}

fn last_ident(name: &ObjectName) -> Option<&Ident> {
    name.0.last()?.as_ident()
}
