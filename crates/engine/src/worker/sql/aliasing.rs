//! `data.orders` is `orders` in the connection's default schema.

use std::ops::ControlFlow;

use catchment_model::connection::DEFAULT_SCHEMA_ALIAS;
use sqlparser::{
    ast::{Ident, ObjectName, ObjectNamePart, Statement, visit_relations_mut},
    dialect::GenericDialect,
    parser::Parser,
};

/// Says whether the name had the alias.
pub fn unalias(name: &mut ObjectName, default_schema: &str) -> bool {
    let [ObjectNamePart::Identifier(schema), _] = &mut name.0[..] else { return false };
    let is_alias = schema.value.eq_ignore_ascii_case(DEFAULT_SCHEMA_ALIAS);
    if is_alias {
        *schema = Ident::with_quote('"', default_schema);
    }
    is_alias
}

/// The statement without the alias, if it has it. That is what is run, stored and analysed, so nothing else has to know.
pub fn spelt_out(sql: &str, default_schema: &str) -> Option<String> {
    if !sql.to_lowercase().contains(DEFAULT_SCHEMA_ALIAS) {
        return None;
    }
    let mut statement = Parser::parse_sql(&GenericDialect, sql).ok()?.pop()?;
    let mut has_alias =
        if let Statement::CreateView(view) = &mut statement { unalias(&mut view.name, default_schema) } else { false };
    let _ = visit_relations_mut(&mut statement, |name| {
        has_alias |= unalias(name, default_schema);
        ControlFlow::<()>::Continue(())
    });
    has_alias.then(|| statement.to_string())
}
