//! `PIVOT`, `UNPIVOT` and `MATCH_RECOGNIZE`.

use catchment_model::{
    lineage::Derivation::{Aggregation, Condition, Filter, Group, Identity, Sort, Window},
    sql::Dialect,
};
use sqlparser::ast::{Expr, ExprWithAlias, Ident, PivotValueSource, RowsPerMatch, TableFactor};

use super::{
    Resolver,
    expression::operands,
    functions::{arguments, expressions},
    origins::{Origins, Step},
    scope::{Field, Name, Relation, Scope, Source},
    star::fields_of,
};

impl<'a> Resolver<'a> {
    pub(super) fn reshaped(&mut self, factor: &'a TableFactor, outer: &Scope<'_, 'a>) -> Source<'a> {
        let (TableFactor::Pivot { table, alias, .. }
        | TableFactor::Unpivot { table, alias, .. }
        | TableFactor::MatchRecognize { table, alias, .. }) = factor
        else {
            return Source::default();
        };
        let mut scope = Scope::within(Some(outer));
        let input = self.factor(table, false, outer);
        let (own_alias, path) = (input.alias.clone(), input.path.clone());
        scope.add(input);
        let fields = match factor {
            TableFactor::Pivot { aggregate_functions, value_column, value_source, .. } => {
                self.pivot(aggregate_functions, value_column, value_source, &scope)
            }
            TableFactor::Unpivot { value, name, columns, .. } => self.unpivot(value, name, columns, &scope),
            _ => self.match_recognize(factor, scope),
        };
        match alias {
            Some(_) => self.aliased(fields, alias.as_ref()),
            None => Source { alias: own_alias, path, fields, element: None },
        }
    }

    /// The columns that the clause does not use, and then one for each value and aggregate.
    fn pivot(
        &mut self,
        aggregates: &'a [ExprWithAlias],
        keys: &'a [Expr],
        values: &'a PivotValueSource,
        scope: &Scope<'_, 'a>,
    ) -> Relation<'a> {
        let mut fields = self.copy(&scope.fields);
        let used = aggregates.iter().map(|aggregate| &aggregate.expr).chain(keys).flat_map(columns_in);
        used.for_each(|ident| self.remove(&mut fields, &self.name(ident)));
        fields.iter().for_each(|field| self.sway(field.origins(), Step::implied(Group)));
        self.influences(Group, keys, scope);
        let measures: Vec<_> =
            aggregates.iter().map(|aggregate| self.value_as(Aggregation, &aggregate.expr, scope)).collect();
        let PivotValueSource::List(values) = values else {
            if let PivotValueSource::Subquery(query) = values {
                self.query(query, scope.parent);
            }
            fields.extend(fields_of(self.merge(&measures, Step::implied(Identity))));
            return fields;
        };
        for value in values {
            for (aggregate, origins) in aggregates.iter().zip(&measures) {
                let name = self.pivoted_name(value, aggregate, aggregates.len() > 1);
                if !self.budget.spend_on_text(&name) {
                    return fields;
                }
                fields.push(Field::named(Name::new(name), origins.clone()));
            }
        }
        fields
    }

    fn pivoted_name(&self, value: &ExprWithAlias, aggregate: &ExprWithAlias, is_one_of_many: bool) -> String {
        let label = match (&value.alias, &value.expr) {
            (Some(ident), _) | (None, Expr::Identifier(ident)) => self.name(ident).text.to_string(),
            // These keep the quotes of a string in the column's name.
            (None, Expr::Value(_)) if matches!(self.dialect, Dialect::Snowflake | Dialect::Oracle) => {
                value.expr.to_string()
            }
            (None, Expr::Value(literal)) => literal.value.clone().into_string().unwrap_or_else(|| literal.to_string()),
            (None, other) => other.to_string(),
        };
        match (aggregate.alias.as_ref().map(|alias| self.name(alias).text), self.dialect) {
            (Some(prefix), Dialect::BigQuery) => format!("{prefix}_{label}"),
            (Some(_), Dialect::Spark) if !is_one_of_many => label,
            (Some(suffix), _) => format!("{label}_{suffix}"),
            (None, _) if is_one_of_many => format!("{label}_{}", aggregate.expr),
            (None, _) => label,
        }
    }

    /// The listed columns become values, and their names a label that depends on which of them hold one.
    fn unpivot(
        &mut self,
        value: &'a Expr,
        label: &Ident,
        groups: &'a [ExprWithAlias],
        scope: &Scope<'_, 'a>,
    ) -> Relation<'a> {
        let mut fields = self.copy(&scope.fields);
        let targets = columns_in(value);
        let mut inputs: Vec<Vec<Origins>> = vec![Vec::new(); targets.len()];
        for group in groups {
            for (ident, input) in columns_in(&group.expr).into_iter().zip(&mut inputs) {
                input.push(self.column_of(&scope.fields, ident));
                self.remove(&mut fields, &self.name(ident));
            }
        }
        let label = Field::named(self.name(label), self.merge(inputs.iter().flatten(), Step::implied(Condition)));
        let values = targets
            .iter()
            .zip(&inputs)
            .map(|(name, input)| Field::named(self.name(name), self.merge(input, Step::implied(Identity))));
        match self.dialect {
            Dialect::BigQuery | Dialect::TSql => fields.extend(values.chain([label])),
            _ => fields.extend([label].into_iter().chain(values)),
        }
        fields
    }

    fn match_recognize(&mut self, factor: &'a TableFactor, mut scope: Scope<'_, 'a>) -> Relation<'a> {
        let TableFactor::MatchRecognize { partition_by, order_by, measures, rows_per_match, symbols, .. } = factor
        else {
            return Vec::new();
        };
        // Each pattern variable is another name for the input's rows. Those that are not defined match any row.
        let mut variables = self.names(symbols.iter().map(|symbol| &symbol.symbol));
        let exprs = measures.iter().map(|measure| &measure.expr).chain(symbols.iter().map(|symbol| &symbol.definition));
        variables.extend(self.names(exprs.flat_map(references).filter(|parts| parts.len() > 1).map(|parts| &parts[0])));
        for variable in variables {
            let fields = self.copy(&scope.fields);
            scope.sources.push(Source { alias: Some(variable), fields, ..Source::default() });
        }
        self.influences(Group, partition_by, &scope);
        self.influences(Sort, order_by.iter().map(|key| &key.expr), &scope);
        self.influences(Filter, symbols.iter().map(|symbol| &symbol.definition), &scope);
        let mut fields = match rows_per_match {
            Some(RowsPerMatch::AllRows(_)) => self.copy(&scope.fields),
            _ => partition_by.iter().map(|key| self.item(key, None, &scope)).collect(),
        };
        for measure in measures {
            fields.push(Field::named(self.name(&measure.alias), self.value_as(Window, &measure.expr, &scope)));
        }
        fields
    }
}

/// The dotted names in an expression, outside any subquery.
fn references(expr: &Expr) -> Vec<&[Ident]> {
    let parts = match expr {
        Expr::Identifier(ident) => return vec![std::slice::from_ref(ident)],
        Expr::CompoundIdentifier(idents) => return vec![idents],
        Expr::Nested(inner) => vec![&**inner],
        Expr::Function(call) => expressions(arguments(call)).collect(),
        Expr::Case { conditions, else_result, .. } => {
            conditions.iter().flat_map(|when| [&when.condition, &when.result]).chain(else_result.as_deref()).collect()
        }
        other => operands(other),
    };
    parts.into_iter().flat_map(references).collect()
}

fn columns_in(expr: &Expr) -> Vec<&Ident> {
    references(expr).into_iter().filter_map(<[_]>::last).collect()
}
