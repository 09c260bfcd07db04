//! `UNNEST` and other functions that give rows. Their columns are made from their arguments.

use catchment_model::{
    lineage::Derivation::{Identity, Transformation},
    sql::{DiagnosticKind, Dialect},
};
use sqlparser::ast::{Expr, FunctionArg, Ident, ObjectName, TableAlias, TableFactor};

use super::{
    Resolver,
    expression::Trace,
    functions::{arguments, expressions, function_name},
    last_ident,
    origins::{Origins, Step, settle},
    scope::{Field, Name, Relation, Scope, Source},
    star::fields_of,
    vocabulary,
};

impl<'a> Resolver<'a> {
    pub(super) fn table_function(&mut self, factor: &'a TableFactor, scope: &Scope<'_, 'a>) -> Source<'a> {
        match factor {
            TableFactor::UNNEST { alias, array_exprs, with_offset, with_offset_alias, with_ordinality } => {
                let mut source = self.unnest(array_exprs, *with_ordinality, alias.as_ref(), scope);
                if *with_offset {
                    let name = with_offset_alias.as_ref().map_or_else(|| Name::new("offset"), |alias| self.name(alias));
                    source.fields.push(Field::named(name, source.element.clone().unwrap_or_default()));
                }
                source
            }
            TableFactor::Table { name, alias, args: Some(args), with_ordinality, .. } => {
                self.call(name, &args.args, *with_ordinality, alias.as_ref(), scope)
            }
            TableFactor::Function { name, args, with_ordinality, alias, .. } => {
                self.call(name, args, *with_ordinality, alias.as_ref(), scope)
            }
            TableFactor::TableFunction { expr: Expr::Function(call), alias } => {
                self.call(&call.name, arguments(call), false, alias.as_ref(), scope)
            }
            TableFactor::TableFunction { expr, alias } => self.made_from([expr], Vec::new(), alias.as_ref(), scope),
            TableFactor::OpenJsonTable { json_expr, columns, alias, .. } => {
                self.made_from([json_expr], columns.iter().map(|column| &column.name).collect(), alias.as_ref(), scope)
            }
            TableFactor::JsonTable { json_expr, alias, .. } => {
                self.made_from([json_expr], Vec::new(), alias.as_ref(), scope)
            }
            TableFactor::XmlTable { passing, columns, alias, .. } => {
                let documents = passing.arguments.iter().map(|argument| &argument.expr);
                self.made_from(documents, columns.iter().map(|column| &column.name).collect(), alias.as_ref(), scope)
            }
            TableFactor::UnpivotExpr { expression, value_alias, attribute_alias } => {
                self.made_from([expression], [value_alias].into_iter().chain(attribute_alias).collect(), None, scope)
            }
            _ => Source::default(),
        }
    }

    /// Columns that all come from the same expressions. With no names, they are unknown.
    fn made_from(
        &mut self,
        inputs: impl IntoIterator<Item = &'a Expr>,
        names: Vec<&'a Ident>,
        alias: Option<&'a TableAlias>,
        scope: &Scope<'_, 'a>,
    ) -> Source<'a> {
        let inputs = self.inputs(inputs, scope);
        let origins = self.merge(&inputs, Step::implied(Identity));
        let fields = if names.is_empty() { fields_of(origins) } else { alike(self.names(names), &origins) };
        self.aliased(fields, alias)
    }

    fn inputs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, scope: &Scope<'_, 'a>) -> Vec<Origins<'a>> {
        exprs.into_iter().map(|expr| self.value_as(Transformation, expr, scope)).collect()
    }

    fn call(
        &mut self,
        name: &'a ObjectName,
        args: &'a [FunctionArg],
        ordinality: bool,
        alias: Option<&'a TableAlias>,
        scope: &Scope<'_, 'a>,
    ) -> Source<'a> {
        let function = function_name(name);
        if function == "unnest" {
            return self.unnest(expressions(args), ordinality, alias, scope);
        }
        let mut trace = Trace { scope, origins: Vec::new() };
        if vocabulary::reads_outside(&function) {
            self.report(DiagnosticKind::Opaque, last_ident(name), format!("what {name} reads is outside this SQL"));
        } else if self.read_table_arguments(&function, args, scope) {
            self.report(DiagnosticKind::Opaque, last_ident(name), format!("columns are not followed through {name}"));
        } else {
            let step = Step { how: Transformation, expression: expressions(args).next() };
            self.trace_receiver(&[], name, step, &mut trace);
            self.trace_arguments(&function, args, step, &mut trace);
        }
        let origins = settle(trace.origins);
        let listed = alias.map_or(0, |alias| alias.columns.len());
        let fields = match vocabulary::columns_of(&function, self.dialect) {
            Some(names) if listed <= names.split_whitespace().count() => {
                alike(names.split_whitespace().map(|name| self.name(&Ident::new(name))), &origins)
            }
            None if listed == 0 && vocabulary::gives_one_column(&function) => {
                let own =
                    alias.filter(|_| self.dialect != Dialect::DuckDb).map(|alias| &alias.name).or(last_ident(name));
                alike(self.names(own), &origins)
            }
            _ => fields_of(origins),
        };
        Source { path: self.path(name), ..self.aliased(fields, alias) }
    }

    /// Reads the tables that a function is given whole. What it makes of their columns cannot be told.
    fn read_table_arguments(&mut self, function: &str, args: &'a [FunctionArg], scope: &Scope<'_, 'a>) -> bool {
        let takes_tables = matches!(self.dialect, Dialect::Trino | Dialect::BigQuery) && function != "sequence";
        let tables = expressions(args)
            .filter(|_| takes_tables)
            .filter_map(|arg| if let Expr::Subquery(query) = arg { Some(query) } else { None });
        tables.map(|query| self.query(query, Some(scope))).count() > 0
    }

    fn unnest(
        &mut self,
        arrays: impl IntoIterator<Item = &'a Expr>,
        ordinality: bool,
        alias: Option<&'a TableAlias>,
        scope: &Scope<'_, 'a>,
    ) -> Source<'a> {
        let arrays = self.inputs(arrays, scope);
        self.unnested(arrays, ordinality, alias)
    }

    /// An array gives one column, but a map gives two and an array of rows any number.
    pub(super) fn unnested(
        &mut self,
        mut arrays: Vec<Origins<'a>>,
        ordinality: bool,
        alias: Option<&'a TableAlias>,
    ) -> Source<'a> {
        for array in arrays.iter_mut().filter(|array| array.iter().any(|origin| origin.how < Transformation)) {
            *array = self.merge([&*array], Step::implied(Transformation));
        }
        let all = self.merge(&arrays, Step::implied(Identity));
        let own_name = alias.map(|alias| self.name(&alias.name));
        let names = self.names(alias.iter().flat_map(|alias| &alias.columns).map(|column| &column.name));
        if names.is_empty() {
            let names =
                own_name.iter().cloned().chain(alias.and_then(|alias| alias.at.as_ref()).map(|index| self.name(index)));
            let fields = if alias.is_some() { alike(names, &all) } else { fields_of(all.clone()) };
            return Source { alias: own_name, fields, element: Some(all), ..Source::default() };
        }
        let values = names.len() - usize::from(ordinality && names.len() > arrays.len());
        let is_paired = values == arrays.len() || arrays.len() == 1;
        if !is_paired {
            let message =
                "the element types are not known, so the columns of UNNEST cannot be matched to its arguments";
            self.report(DiagnosticKind::UnknownSchema, alias.map(|alias| &alias.name), message);
        }
        let origins = |place: usize| match place {
            _ if place >= values || arrays.len() == 1 => all.clone(),
            _ if is_paired || place == 0 => arrays.get(place).cloned().unwrap_or_default(),
            _ if place + 1 == values => arrays.last().cloned().unwrap_or_default(),
            _ => Origins::default(),
        };
        let fields = names.into_iter().enumerate().map(|(place, name)| Field::named(name, origins(place))).collect();
        Source { alias: own_name, fields, ..Source::default() }
    }
}

fn alike<'a>(names: impl IntoIterator<Item = Name>, origins: &Origins<'a>) -> Relation<'a> {
    names.into_iter().map(|name| Field::named(name, origins.clone())).collect()
}
