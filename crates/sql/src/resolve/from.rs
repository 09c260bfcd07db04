//! `FROM` and its joins.

use catchment_model::{
    lineage::Derivation::{Identity, Join as JoinInfluence},
    sql::{DiagnosticKind, Dialect},
};
use sqlparser::ast::{Ident, Join, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableFactor, TableWithJoins};

use super::{
    Resolver,
    expression::idents_of,
    last_ident,
    origins::{Origins, Step},
    scope::{Field, Name, Relation, Scope, Source, is_open},
    star::fields_of,
};
use crate::rules::Rules;

impl<'a> Resolver<'a> {
    pub(super) fn from(&mut self, items: impl IntoIterator<Item = &'a TableWithJoins>, scope: &mut Scope<'_, 'a>) {
        for item in items {
            let start = scope.fields.len();
            self.add_factor(&item.relation, false, scope);
            self.joins(&item.joins, start, scope);
        }
    }

    /// Joins to the scope's fields from `start` on.
    pub(super) fn joins(&mut self, joins: impl IntoIterator<Item = &'a Join>, start: usize, scope: &mut Scope<'_, 'a>) {
        use JoinOperator::*;
        for join in joins {
            let (operator, middle) = (&join.join_operator, scope.fields.len());
            let array_join = matches!(operator, ArrayJoin | LeftArrayJoin | InnerArrayJoin);
            match &join.relation {
                TableFactor::Table { name, alias, args: None, .. } if array_join => {
                    self.array_join(name, alias.as_ref(), scope)
                }
                relation => self.add_factor(relation, matches!(operator, CrossApply | OuterApply), scope),
            }
            // A semi or anti join only filters one side by the other.
            let kept = match operator {
                Semi(_) | LeftSemi(_) | Anti(_) | LeftAnti(_) => Some(self.copy(&scope.fields[start..middle])),
                RightSemi(_) | RightAnti(_) => Some(self.copy(&scope.fields[middle..])),
                _ => None,
            };
            if let AsOf { match_condition, .. } = operator {
                self.influences(JoinInfluence, [match_condition], scope);
            }
            match constraint(operator) {
                JoinConstraint::On(condition) => self.influences(JoinInfluence, [condition], scope),
                JoinConstraint::None => {}
                shared => self.join_on_names(shared, start, middle, scope),
            }
            if let Some(kept) = kept {
                scope.fields.truncate(start);
                scope.fields.extend(kept);
            }
        }
    }

    /// `USING` and `NATURAL`: each shared column appears once, first, and comes from both sides.
    fn join_on_names(
        &mut self,
        constraint: &'a JoinConstraint,
        start: usize,
        middle: usize,
        scope: &mut Scope<'_, 'a>,
    ) {
        let mut right = scope.fields.split_off(middle);
        let mut left = scope.fields.split_off(start);
        self.budget.spend((left.len() + right.len()) / 16);
        let shared: Vec<(Name, Option<&Ident>)> = match constraint {
            JoinConstraint::Using(names) => {
                names.iter().filter_map(last_ident).map(|ident| (self.name(ident), Some(ident))).collect()
            }
            _ => self.namesakes(&left, &right).into_iter().map(|name| (name, None)).collect(),
        };
        for (name, at) in shared {
            let sides =
                [&left, &right].map(|side| self.accept(self.find(side, &name), &name, at, || name.text.to_string()));
            let origins = self.merge(&sides, Step::implied(Identity));
            self.sway(&origins, Step::implied(JoinInfluence));
            self.remove(&mut left, &name);
            self.remove(&mut right, &name);
            scope.fields.push(Field::named(name, origins));
        }
        scope.fields.extend(left.into_iter().chain(right));
    }

    fn namesakes(&mut self, left: &[Field<'a>], right: &[Field<'a>]) -> Vec<Name> {
        for side in [left, right].into_iter().filter(|side| is_open(side)) {
            self.report_open(side, None, "the columns of a natural join are not either");
        }
        let is_shared =
            |name: &Name| self.budget.spend(right.len() / 32) && right.iter().any(|field| field.is_named(name));
        left.iter().filter_map(|field| field.column()?.name.clone()).filter(is_shared).collect()
    }

    /// ClickHouse's `ARRAY JOIN tags AS tag`. Without an alias the element takes the array's name and origins.
    fn array_join(&mut self, array: &ObjectName, alias: Option<&'a TableAlias>, scope: &mut Scope<'_, 'a>) {
        let (origins, _) = self.reference(&idents_of(array), scope);
        if alias.is_some() {
            let source = self.unnested(vec![origins], false, alias);
            scope.add(source);
        }
    }

    pub(super) fn add_factor(&mut self, factor: &'a TableFactor, lateral: bool, scope: &mut Scope<'_, 'a>) {
        match factor {
            TableFactor::NestedJoin { table_with_joins, alias: None } => self.from([&**table_with_joins], scope),
            _ => {
                let source = self.factor(factor, lateral, scope);
                scope.add(source);
            }
        }
    }

    pub(super) fn factor(&mut self, factor: &'a TableFactor, lateral: bool, scope: &Scope<'_, 'a>) -> Source<'a> {
        match factor {
            TableFactor::Table { name, alias, args: None, .. } => self.named_source(name, alias.as_ref(), scope),
            TableFactor::Table { name, alias, .. } if self.is_file(name, &self.path(name)) => {
                self.named_source(name, alias.as_ref(), scope)
            }
            TableFactor::Derived { lateral: declared, subquery, alias, .. } => {
                // DuckDB needs no keyword.
                let sees_siblings = lateral || *declared || self.dialect == Dialect::DuckDb;
                let fields = self.query(subquery, if sees_siblings { Some(scope) } else { scope.parent });
                self.aliased(fields, alias.as_ref())
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let mut inner = Scope::within(Some(scope));
                self.from([&**table_with_joins], &mut inner);
                self.aliased(inner.fields, alias.as_ref())
            }

            TableFactor::Pivot { .. } | TableFactor::Unpivot { .. } | TableFactor::MatchRecognize { .. } => {
                self.reshaped(factor, scope)
            }
            _ => self.table_function(factor, scope),
        }
    }

    pub(super) fn aliased(&mut self, fields: Relation<'a>, alias: Option<&'a TableAlias>) -> Source<'a> {
        Source {
            alias: alias.map(|alias| self.name(&alias.name)),
            fields: self.renamed(fields, alias),
            ..Source::default()
        }
    }

    /// A name in `FROM`: a CTE, a nested column, a file or a table.
    fn named_source(&mut self, name: &ObjectName, alias: Option<&'a TableAlias>, scope: &Scope<'_, 'a>) -> Source<'a> {
        let path = self.path(name);
        let is_target = self.targets.contains_key(&std::ptr::from_ref(name));
        let source = match &path[..] {
            [only]
                if (!is_target || self.dialect == Dialect::TSql)
                    && let Some(cte) = self.read_cte(only) =>
            {
                if is_target {
                    self.targets.insert(name, self.table_under(only));
                }
                cte
            }
            _ if self.is_nested_column(name, &path, scope) => {
                let (origins, _) = self.reference(&idents_of(name), scope);
                return self.unnested(vec![origins], false, alias);
            }
            _ if self.is_dual(&path) => Source::default(),
            _ if self.is_file(name, &path) => {
                self.report(
                    DiagnosticKind::Opaque,
                    last_ident(name),
                    format!("{name} is a file or stage, not a table"),
                );
                Source { fields: fields_of(Origins::default()), ..Source::default() }
            }
            _ => {
                let (table, source) = self.table_source(name);
                if is_target {
                    self.targets.insert(name, Some(table));
                } else {
                    self.read(table);
                }
                source
            }
        };
        Source { path: source.path, ..self.aliased(source.fields, alias) }
    }

    pub(super) fn table_source(&mut self, name: &ObjectName) -> (super::TableId, Source<'a>) {
        let name = self.session.table(name);
        let (table, fields) = self.table_fields(&name);
        let path = name.segments().iter().map(|segment| Name::new(segment.as_str())).collect();
        (table, Source { path, fields, ..Source::default() })
    }

    /// The second item of `FROM orders o, o.items`.
    fn is_nested_column(&self, name: &ObjectName, path: &[Name], scope: &Scope<'_, 'a>) -> bool {
        self.dialect.unnests_paths()
            && name.0.len() > 1
            && path.get(..1).is_some_and(|first| self.source(first, scope).is_some())
            && !self.shape(&self.session.table(name)).closed
    }

    fn is_dual(&self, path: &[Name]) -> bool {
        let words: Vec<_> = path.iter().map(|name| name.text.to_lowercase()).collect();
        matches!(self.dialect, Dialect::Oracle | Dialect::Exasol | Dialect::MySql | Dialect::Snowflake)
            && (words == ["dual"] || words == ["sys", "dual"])
    }

    fn is_file(&self, name: &ObjectName, path: &[Name]) -> bool {
        match self.dialect {
            Dialect::Snowflake => path.first().is_some_and(|first| first.text.starts_with('@')),
            Dialect::DuckDb | Dialect::DataFusion => {
                last_ident(name).is_some_and(|ident| ident.quote_style == Some('\''))
            }
            Dialect::Spark => matches!(path, [_, location] if location.text.contains('/')),
            _ => false,
        }
    }
}

fn constraint(operator: &JoinOperator) -> &JoinConstraint {
    use JoinOperator::*;
    match operator {
        Join(on) | Inner(on) | Left(on) | LeftOuter(on) | Right(on) | RightOuter(on) | FullOuter(on) => on,
        Semi(on) | LeftSemi(on) | RightSemi(on) | Anti(on) | LeftAnti(on) | RightAnti(on) => on,
        CrossJoin(on) | StraightJoin(on) | AsOf { constraint: on, .. } => on,
        CrossApply | OuterApply | ArrayJoin | LeftArrayJoin | InnerArrayJoin => &JoinConstraint::None,
    }
}
