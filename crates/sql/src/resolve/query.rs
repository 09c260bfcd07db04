//! Queries and their CTEs.

use catchment_model::{
    lineage::Derivation::{Filter, Identity},
    sql::{DiagnosticKind, Dialect},
};
use sqlparser::ast::{
    self, Expr, LimitClause, OrderBy, OrderByExpr, OrderByKind, Query, SelectFlavor, SetExpr, TableAlias, Values, With,
};

use super::{
    Resolver,
    origins::{Origins, Step, TableId, settle},
    scope::{Column, Field, Name, Relation, Scope, Source, is_open, leading},
    set_operations::arms,
};
use crate::{rules::Rules, syntax::SCALAR};

pub struct Cte<'a> {
    fields: Relation<'a>,
    /// It joins the statement's influence only where the CTE is read.
    influence: Origins<'a>,
    is_read: bool,
}

impl<'a> Resolver<'a> {
    pub(super) fn query(&mut self, query: &'a Query, outer: Option<&Scope<'_, 'a>>) -> Relation<'a> {
        self.with(query.with.as_ref(), outer, |this| {
            let order = match &query.order_by {
                Some(OrderBy { kind: OrderByKind::Expressions(keys), .. }) => keys.as_slice(),
                _ => &[],
            };
            let mut scope = Scope::within(outer);
            match &*query.body {
                // The aliases of a bare `FROM` stay in scope for the pipe operators after it.
                SetExpr::Select(select)
                    if select.flavor == SelectFlavor::FromFirstNoSelect && !query.pipe_operators.is_empty() =>
                {
                    this.from(&select.from, &mut scope);
                }
                body => scope.fields = this.body(body, order, outer),
            }
            if let Some(LimitClause::LimitOffset { limit: Some(limit @ Expr::Subquery(_)), .. }) = &query.limit_clause {
                this.influences(Filter, [limit], &Scope::within(outer));
            }
            this.pipes(scope, query)
        })
    }

    /// Runs `work` with these CTEs in scope.
    pub(super) fn with<T>(
        &mut self,
        with: Option<&'a With>,
        outer: Option<&Scope<'_, 'a>>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut defined = Vec::new();
        let recursive = with.is_some_and(|with| with.recursive) || self.dialect.recurses_unasked();
        let mut constants = Vec::new();
        for ast::Cte { alias, query, .. } in with.iter().flat_map(|with| &with.cte_tables) {
            if let (Some(select), [only]) = (query.body.as_select(), &alias.columns[..])
                && only.name.value == SCALAR
            {
                constants.push(select.projection.as_slice());
                continue;
            }
            let columns = self.names(alias.columns.iter().map(|column| &column.name));
            let (fields, influence) =
                self.apart(|this| this.named_query(&alias.name, columns, query, recursive, outer));
            defined.push(self.define(&alias.name, fields, influence));
        }
        self.constants.extend(constants);
        let result = work(self);
        defined.iter().for_each(|key| drop(self.forget(key)));
        result
    }

    fn define(&mut self, name: &ast::Ident, fields: Relation<'a>, influence: Origins<'a>) -> String {
        let key = self.key(&self.name(name));
        self.ctes.entry(key.clone()).or_default().push(Cte { fields, influence, is_read: false });
        key
    }

    fn forget(&mut self, key: &str) -> Option<Cte<'a>> {
        self.ctes.get_mut(key)?.pop()
    }

    /// A CTE or view. If it reads itself, its later arms are read again until no column gains an origin.
    pub(super) fn named_query(
        &mut self,
        name: &ast::Ident,
        columns: Vec<Name>,
        query: &'a Query,
        recursive: bool,
        outer: Option<&Scope<'_, 'a>>,
    ) -> Relation<'a> {
        let (first, others) = arms(&query.body);
        if !recursive || others.is_empty() {
            let fields = self.query(query, outer);
            return self.by_position(fields, columns, Some(name));
        }
        let size = |fields: &Relation| fields.iter().map(|field| 1 + field.origins().len()).sum::<usize>();
        self.with(query.with.as_ref(), outer, |this| {
            let fields = this.body(first, &[], outer);
            let mut fields = this.by_position(fields, columns, Some(name));
            loop {
                let before = size(&fields);
                let key = this.define(name, this.copy(&fields), Origins::default());
                fields = this.combine(fields, &others, outer);
                let reads_itself = this.forget(&key).is_some_and(|own| own.is_read);
                if !reads_itself || size(&fields) <= before || this.budget.is_spent() {
                    return fields;
                }
            }
        })
    }

    /// The one table under a CTE, which T-SQL can change through it.
    pub(super) fn table_under(&self, name: &Name) -> Option<TableId> {
        let cte = self.ctes.get(&self.key(name))?.last()?;
        let mut tables = cte.influence.iter().filter_map(|origin| self.register.table_of_rows(origin.column));
        tables.next().filter(|_| tables.next().is_none())
    }

    /// Reads the CTE of this name, if one is in scope.
    pub(super) fn read_cte(&mut self, name: &Name) -> Option<Source<'a>> {
        let key = self.key(name);
        self.ctes.get_mut(&key)?.last_mut()?.is_read = true;
        let cte = self.ctes.get(&key)?.last()?;
        let (fields, influence) = (self.copy(&cte.fields), cte.influence.clone());
        self.sway(&influence, Step::implied(Identity));
        Some(Source { path: vec![name.clone()], fields, ..Source::default() })
    }

    pub(super) fn body(
        &mut self,
        body: &'a SetExpr,
        order: &'a [OrderByExpr],
        outer: Option<&Scope<'_, 'a>>,
    ) -> Relation<'a> {
        let fields = match body {
            SetExpr::Select(select) => return self.select(select, order, outer),
            SetExpr::Query(query) => self.query(query, outer),
            SetExpr::Values(values) => self.values(values, outer),
            SetExpr::SetOperation { .. } => self.set_operation(body, outer),
            SetExpr::Insert(change) | SetExpr::Update(change) | SetExpr::Delete(change) | SetExpr::Merge(change) => {
                self.change(change, outer)
            }
            SetExpr::Table(_) => {
                self.report(DiagnosticKind::Syntax, None, "TABLE is not understood here; write SELECT * FROM");
                Vec::new()
            }
        };
        if order.is_empty() {
            return fields;
        }
        let mut scope = Scope::over(self.copy(&fields), outer);
        scope.outputs = fields;
        self.order_by(order, &mut scope);
        scope.outputs
    }

    pub(super) fn values(&mut self, values: &'a Values, outer: Option<&Scope<'_, 'a>>) -> Relation<'a> {
        let scope = Scope::within(outer);
        let mut columns: Vec<Vec<_>> = Vec::new();
        for row in &values.rows {
            columns.resize_with(columns.len().max(row.content.len()), Vec::new);
            for (column, expr) in columns.iter_mut().zip(&row.content) {
                column.extend(self.value(expr, &scope).iter());
            }
        }
        let name = |place: usize| match self.dialect {
            Dialect::Postgres | Dialect::DataFusion | Dialect::Sqlite => Some(format!("column{}", place + 1)),
            Dialect::Snowflake => Some(format!("COLUMN{}", place + 1)),
            Dialect::Spark => Some(format!("col{}", place + 1)),
            Dialect::DuckDb => Some(format!("col{place}")),
            _ => None,
        };
        let column =
            |(place, origins)| Field::Column(Column { name: name(place).map(Name::new), origins: settle(origins) });
        columns.into_iter().enumerate().map(column).collect()
    }

    /// Applies the column list of `AS t (a, b)`.
    pub(super) fn renamed(&mut self, fields: Relation<'a>, alias: Option<&'a TableAlias>) -> Relation<'a> {
        let names = self.names(alias.iter().flat_map(|alias| &alias.columns).map(|column| &column.name));
        self.by_position(fields, names, alias.map(|alias| &alias.name))
    }

    /// Gives the first columns these names. A name whose column cannot be told gets no origins.
    pub(super) fn by_position(
        &mut self,
        fields: Relation<'a>,
        names: Vec<Name>,
        at: Option<&ast::Ident>,
    ) -> Relation<'a> {
        let known = leading(&fields).count();
        if names.len() <= known {
            let mut names = names.into_iter();
            let rename = |field: Field<'a>| {
                names.next().map_or(field.clone(), |name| Field::named(name, field.origins().clone()))
            };
            return fields.into_iter().map(rename).collect();
        }
        // Unknown columns that all have the same origins need no positions.
        let rests: Vec<_> = fields.iter().filter_map(Field::rest).collect();
        let unknown = match rests[..] {
            [only] if only.tables.is_empty() && known + 1 == fields.len() => only.origins.clone(),
            _ if is_open(&fields) => {
                self.report_open(&fields, at, "they cannot be matched by position");
                Origins::default()
            }
            _ => {
                self.report(
                    DiagnosticKind::ColumnCount,
                    at,
                    format!("{} columns are named but {known} are given", names.len()),
                );
                Origins::default()
            }
        };
        let origins = leading(&fields).map(|column| column.origins.clone()).chain(std::iter::repeat(unknown));
        names.into_iter().zip(origins).map(|(name, origins)| Field::named(name, origins)).collect()
    }
}
