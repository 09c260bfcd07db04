//! What each kind of statement writes.

use catchment_model::sql::{DiagnosticKind, Dialect, StatementKind};
use sqlparser::ast::{Expr, ObjectName, Query, SelectItem, SetExpr};

use super::{
    Resolver,
    functions::{arguments, expressions, function_name, table_argument},
    last_ident,
    origins::Origins,
    scope::{Field, Relation, Scope, is_open},
};
use crate::syntax::{Body, Command, Definition};

impl<'a> Resolver<'a> {
    pub(super) fn command(&mut self, command: &'a Command) {
        match command {
            Command::Query(query) => self.top_query(query),
            Command::Read(query) => drop(self.query(query, None)),
            Command::Insert(insert) => drop(self.change(insert, None)),
            Command::FanOut { with, from, inserts } => self.with(with.as_ref(), None, |this| {
                let mut scope = Scope::default();
                let ((), shared) = this.apart(|this| this.from(from, &mut scope));
                for insert in inserts {
                    this.influence = if this.budget.spend(shared.len()) { shared.to_vec() } else { Vec::new() };
                    this.query(insert, Some(&scope));
                }
            }),
            Command::Create(definition) => self.create(definition),
            Command::Move { source, target } => self.move_rows(source.as_ref(), target.as_ref()),
            Command::Drop(names) => self.emit_each(StatementKind::Drop, names),
            Command::Truncate(names) => self.emit_each(StatementKind::Delete, names),
            Command::Rename(pairs) => pairs.iter().for_each(|(old, new)| self.rename_table(old, new)),
            Command::Dynamic => {
                self.report(DiagnosticKind::Opaque, None, "the statement runs SQL that is not in this text")
            }
            Command::Alter(name, alterations) => self.alter(name, alterations),
            Command::Use(..) | Command::Declare(_) | Command::Other => {}
        }
    }

    fn top_query(&mut self, query: &'a Query) {
        if let Some([source, target]) = partition_move(query) {
            return self.move_rows(Some(&source), Some(&target));
        }
        let fields = self.query(query, None);
        let changes_rows =
            matches!(*query.body, SetExpr::Insert(_) | SetExpr::Update(_) | SetExpr::Delete(_) | SetExpr::Merge(_));
        let is_variable = |field: &Field| {
            field.column().and_then(|column| column.name.as_ref()).is_some_and(|name| name.text.starts_with('@'))
        };
        match self.into {
            Some(into) => self.select_into(into, fields),
            None if changes_rows || (self.dialect == Dialect::TSql && fields.iter().any(is_variable)) => {}
            None => drop(self.emit(StatementKind::Query, None, &fields)),
        }
    }

    fn create(&mut self, definition: &'a Definition) {
        let table = self.session.table(&definition.name);
        let existing = definition.if_absent.then(|| self.shape(&table));
        if existing.is_some_and(|shape| shape.is_made_here && shape.temporary && definition.temporary) {
            return;
        }
        let names = self.names(&definition.columns);
        let fields = match &definition.body {
            Body::Empty => names.into_iter().map(|name| Field::named(name, Origins::default())).collect(),
            // MySQL adds the query's columns to those declared, matching them by name.
            Body::Query(query) if self.dialect == Dialect::MySql && definition.kind == StatementKind::CreateTable => {
                self.query(query, None)
            }
            Body::Query(query) => match last_ident(&definition.name) {
                Some(name) => self.named_query(name, names, query, definition.recursive, None),
                None => Vec::new(),
            },
            Body::Clone(source) => self.read_whole(source),
            Body::Like(source) => {
                let fields = Some(self.read_whole(source)).filter(|fields| !is_open(fields)).unwrap_or_default();
                let names = fields.iter().filter_map(|field| field.column()?.name.clone());
                names.map(|name| Field::named(name, Origins::default())).collect()
            }
        };
        let types: Vec<_> = definition.types.iter().map(|(name, own)| (self.name(name).text, own.clone())).collect();
        let output = self.emit(definition.kind, Some(table), &fields);
        output.temporary |= definition.temporary;
        output.types.extend(types);
    }

    fn read_whole(&mut self, name: &ObjectName) -> Relation<'a> {
        let (table, source) = self.table_source(name);
        self.read(table);
        source.fields
    }

    fn move_rows(&mut self, source: Option<&ObjectName>, target: Option<&ObjectName>) {
        let fields = source.map_or_default(|source| self.read_whole(source));
        if source.is_none() {
            self.report(DiagnosticKind::Opaque, None, "the rows come from a file or another system");
        }
        if let Some(target) = target {
            self.emit(StatementKind::Insert, Some(self.session.table(target)), &fields);
        }
    }

    fn emit_each(&mut self, kind: StatementKind, names: &[ObjectName]) {
        for name in names {
            self.emit(kind, Some(self.session.table(name)), &[]);
        }
    }

    fn rename_table(&mut self, old: &ObjectName, new: &ObjectName) {
        let old = self.session.table(old);
        let shape = self.shape(&old);
        let output = self.emit(StatementKind::Rename, Some(self.session.table(new)), &[]);
        (output.sources, output.columns) = (vec![old], shape.columns);
        (output.temporary, output.open) = (shape.temporary, !shape.closed);
    }
}

/// Vertica moves rows by a function: `SELECT move_partitions_to_table('from', min, max, 'to')`.
fn partition_move(query: &Query) -> Option<[ObjectName; 2]> {
    const FUNCTIONS: [&str; 3] =
        ["swap_partitions_between_tables", "move_partitions_to_table", "copy_partitions_to_table"];
    let [SelectItem::UnnamedExpr(Expr::Function(call))] = &query.body.as_select()?.projection[..] else { return None };
    FUNCTIONS.contains(&function_name(&call.name).as_str()).then_some(())?;
    let table = |place| expressions(arguments(call)).nth(place).and_then(table_argument);
    Some([table(0)?, table(3)?])
}
