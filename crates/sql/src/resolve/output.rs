//! Turns resolved columns into the answer.

use std::fmt::{self, Write};

use catchment_model::{
    Text, limits,
    lineage::Derivation,
    sql::{ColumnEdge, Output, StatementKind, TableName},
};
use sqlparser::ast::Expr;

use super::{
    Resolver,
    origins::{Origin, settle},
    scope::{Field, is_open},
};

impl<'a> Resolver<'a> {
    /// Records that `fields` are written to a table, or are the result, under the influence found so far.
    pub(super) fn emit(&mut self, kind: StatementKind, table: Option<TableName>, fields: &[Field<'a>]) -> &mut Output {
        let temporary = table.as_ref().is_some_and(|table| self.session.is_temporary(table));
        let mut output = Output { kind, table, temporary, open: is_open(fields), ..Output::default() };
        if output.open {
            self.report_open(fields, None, "* is not expanded");
            let copies = fields
                .iter()
                .filter_map(Field::rest)
                .flat_map(|rest| &rest.tables)
                .map(|&table| self.register.name(table));
            output.copies = copies.take_while(|table| self.budget.spend_on_table(table)).cloned().collect();
        }
        for (place, column) in fields.iter().filter_map(Field::column).enumerate() {
            let name = column.name.as_ref().map_or_else(|| format!("_col{place}").into(), |name| name.text.clone());
            if !self.budget.spend_on_text(&name) {
                break;
            }
            output.edges.extend(column.origins.iter().map_while(|origin| self.edge(origin, Some(&name))));
            output.types.extend(cast_type(&column.origins).map(|data_type| (name.clone(), data_type)));
            output.columns.push(name);
        }
        // Tables outlast the budget, except where a statement has many outputs to repeat them for.
        let is_affordable = self.budget.spend(self.influence.len()) || self.outputs.is_empty();
        for origin in settle(if is_affordable { self.influence.clone() } else { Vec::new() }).iter() {
            match self.register.column(origin.column) {
                (table, None) => output.sources.push(table.clone()),
                _ => output.edges.extend(self.edge(origin, None)),
            }
        }
        self.outputs.push_mut(output)
    }

    fn edge(&mut self, origin: &Origin<'a>, target_column: Option<&Text>) -> Option<ColumnEdge> {
        self.budget.spend(1).then_some(())?;
        let (source, column) = self.register.column(origin.column);
        let edge = ColumnEdge {
            source: source.clone(),
            source_column: column?.clone(),
            target_column: target_column.cloned(),
            how: origin.how,
            expression: origin.expression.map(|expr| self.printed.entry(expr).or_insert_with(|| print(expr)).clone()),
        };
        self.budget.spend_on_edge(&edge).then_some(edge)
    }
}

/// The type that a column was last cast to, if that was the last that was done to it.
fn cast_type(origins: &[Origin]) -> Option<String> {
    let mut types = origins.iter().map(|origin| {
        let mut inner = origin.expression?;
        while let Expr::Nested(within) = inner {
            inner = within;
        }
        if let Expr::Cast { data_type, .. } = inner { Some(data_type) } else { None }
    });
    let first = types.next()??;
    // An aggregate's expression outlasts the lesser steps after it, which may change its type.
    let is_last = origins.iter().any(|origin| origin.how == Derivation::Transformation);
    (is_last && types.all(|other| other == Some(first))).then(|| first.to_string())
}

fn print(expr: &Expr) -> Text {
    let mut text = Bounded(String::new());
    if write!(text, "{expr}").is_err() {
        text.0.push('…');
    }
    text.0.into()
}

/// Stops the printing at the limit.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(limits::SQL_EXPRESSION_BYTES - self.0.len());
        self.0.push_str(&text[..fits]);
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
