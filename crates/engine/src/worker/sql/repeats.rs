//! DataFusion refuses `SELECT id, NULL, NULL`, which other engines take and an INSERT often needs.

use std::{collections::HashMap, ops::ControlFlow};

use sqlparser::ast::{Expr, Ident, Select, SelectItem, Statement, VisitMut, VisitorMut};

/// Gives a name to each unnamed expression that a list selects for a second time.
pub fn name_apart(statement: &mut Statement) {
    let _ = statement.visit(&mut Namer);
}

struct Namer;

impl VisitorMut for Namer {
    type Break = ();

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for item in &mut select.projection {
            let SelectItem::UnnamedExpr(expr) = item else { continue };
            let count = *counts.entry(expr.to_string()).and_modify(|count| *count += 1).or_insert(1);
            if count > 1 {
                let alias = Ident::with_quote('"', format!("{}_{count}", label(expr)));
                *item = SelectItem::ExprWithAlias { expr: expr.clone(), alias };
            }
        }
        ControlFlow::Continue(())
    }
}

fn label(expr: &Expr) -> String {
    match expr {
        Expr::Identifier(name) => name.value.clone(),
        other => other.to_string(),
    }
}
