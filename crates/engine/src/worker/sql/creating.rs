//! Creating, dropping and renaming.

use catchment_model::{Error, NodeKind, sql::TableName};
use datafusion::{
    common::Constraint,
    logical_expr::{CreateMemoryTable, DdlStatement, LogicalPlan},
    sql::parser::Statement as Parsed,
};
use sqlparser::ast::{
    AlterTable, AlterTableOperation, ColumnDef, ColumnOption, CreateTable, CreateView, ObjectName, ObjectType, Query,
    RenameTableNameKind, Statement,
};

use super::{Attempt, Change, Outcome, Question, Run, information_schema, refusal, scope::missing, unsupported};
use crate::tables::{Definition, Role, StoredTable, View};

impl Run<'_> {
    pub async fn create_table(&self, create: CreateTable) -> Attempt<Outcome> {
        if !self.makes_way(&create.name, NodeKind::Table, create.or_replace, create.if_not_exists)? {
            return Ok(Outcome::default());
        }
        let (mut scope, declared, has_query) = (self.scope(), create.columns.clone(), create.query.is_some());
        if let Some(query) = &create.query {
            self.gather(&mut scope, &parsed(query)).await?;
        }
        let plan = scope.state.statement_to_plan(Parsed::Statement(Statement::CreateTable(create).into())).await?;
        let LogicalPlan::Ddl(DdlStatement::CreateMemoryTable(created @ CreateMemoryTable { temporary: false, .. })) =
            plan
        else {
            return Err(unsupported());
        };
        let (definition, rows) = self.append(&scope, &created.input, define(&created, &declared)?).await?;
        Ok(Outcome::of(Change::Replace(definition), has_query.then_some(rows)))
    }

    pub async fn create_view(&self, create: CreateView, sql: &str) -> Attempt<Outcome> {
        if create.materialized || create.temporary {
            return Err(unsupported());
        }
        if !self.makes_way(&create.name, NodeKind::View, create.or_replace, create.if_not_exists)? {
            return Ok(Outcome::default());
        }
        Ok(Outcome::of(Change::Replace(self.define_view(create, sql).await?), None))
    }

    /// `sql` is the text of `create`.
    pub async fn define_view(&self, create: CreateView, sql: &str) -> Attempt<Definition> {
        let (mut scope, query) = (self.scope(), parsed(&create.query));
        if scope.unknown_names(&query)?.iter().any(information_schema::holds) {
            return Err(refusal("a view cannot read information_schema"));
        }
        self.gather(&mut scope, &query).await?;
        let plan = scope.state.statement_to_plan(Parsed::Statement(Statement::CreateView(create).into())).await?;
        let LogicalPlan::Ddl(DdlStatement::CreateView(created)) = plan else { return Err(unsupported()) };
        let view = View {
            sql: sql.to_owned(),
            default_catalog: self.job.default_catalog.clone(),
            default_schema: self.job.default_schema.clone(),
            connections: scope.connections,
        };
        Ok(Definition { view: Some(view), ..Definition::new(NodeKind::View, created.input.schema().as_arrow())? })
    }

    pub fn drop(&self, object_type: ObjectType, names: &[ObjectName], if_exists: bool) -> Attempt<Outcome> {
        let (name, kind) = match (names, object_type) {
            ([name], ObjectType::Table) => (name, NodeKind::Table),
            ([name], ObjectType::View) => (name, NodeKind::View),
            _ => return Err(unsupported()),
        };
        self.drop_one(name, kind, if_exists)
    }

    pub fn drop_one(&self, name: &ObjectName, kind: NodeKind, if_exists: bool) -> Attempt<Outcome> {
        match self.target(name)? {
            (_, Some(table)) => require(&table, kind).map(|()| Outcome::of(Change::Drop, None)),
            (_, None) if if_exists => Ok(Outcome::default()),
            (name, None) => Err(missing(&name).into()),
        }
    }

    pub fn rename(&self, alter: AlterTable) -> Attempt<Outcome> {
        let [AlterTableOperation::RenameTable { table_name: RenameTableNameKind::To(new) }] = &alter.operations[..]
        else {
            return Err(unsupported());
        };
        let scope = self.scope();
        let (old, given) = (scope.name(&alter.name)?, scope.name(new)?);
        // What the new name leaves out stays as it is.
        let kept = old.segments().len().saturating_sub(new.0.len());
        let new = TableName::new(old.segments()[..kept].iter().chain(&given.segments()[kept..]));
        match &self.ask(Question::Targets(vec![old.clone(), new.clone()]))?[..] {
            [None, _] if alter.if_exists => Ok(Outcome::default()),
            [Some(table), None] => require_plain(table, NodeKind::Table).map(|()| Outcome::of(Change::Rename, None)),
            [Some(_), Some(_)] => Err(Error::Conflict(format!("{new} already exists")).into()),
            _ => Err(missing(&old).into()),
        }
    }

    /// Claims the one table that the statement changes.
    pub fn target(&self, written: &ObjectName) -> Attempt<(TableName, Option<StoredTable>)> {
        let name = self.scope().name(written)?;
        if information_schema::holds(&name) {
            return Err(refusal("information_schema cannot be written to"));
        }
        Ok((name.clone(), self.ask(Question::Targets(vec![name]))?.pop().flatten()))
    }

    /// Whether there is anything to create.
    pub fn makes_way(&self, name: &ObjectName, kind: NodeKind, or_replace: bool, if_not_exists: bool) -> Attempt<bool> {
        match self.target(name)? {
            (_, None) => Ok(true),
            (_, Some(_)) if if_not_exists => Ok(false),
            (_, Some(table)) if or_replace => require_plain(&table, kind).map(|()| true),
            (name, Some(_)) => Err(Error::Conflict(format!("{name} already exists; use CREATE OR REPLACE")).into()),
        }
    }
}

impl Outcome {
    pub fn of(change: Change, rows_affected: Option<u64>) -> Self {
        Self { change: Some(change), rows_affected, ..Self::default() }
    }
}

pub fn require(table: &StoredTable, kind: NodeKind) -> Attempt<()> {
    match (table.definition.kind, &table.id.name) {
        (actual, _) if actual == kind => Ok(()),
        (NodeKind::RegisteredTable, name) => Err(refusal(format!("{name} follows a file, so SQL cannot change it"))),
        (actual, name) => Err(refusal(format!("{name} is {}, not {}", with_article(actual), with_article(kind)))),
    }
}

fn with_article(kind: NodeKind) -> String {
    format!("{} {}", if kind == NodeKind::Entity { "an" } else { "a" }, kind.label())
}

/// Also refuses a table that Catchment fills itself.
pub fn require_plain(table: &StoredTable, kind: NodeKind) -> Attempt<()> {
    match (&table.definition.role, &table.id.name) {
        (Some(Role::Landed { .. }), name) => {
            Err(refusal(format!("{name} holds landed items, which SQL can only delete")))
        }
        (Some(Role::Cleaned(_) | Role::MemberMap), name) => {
            Err(refusal(format!("{name} is made by NORMALISE; use REFRESH TABLE")))
        }
        _ => require(table, kind),
    }
}

pub fn parsed(query: &Query) -> Parsed {
    Parsed::Statement(Statement::Query(query.clone().into()).into())
}

pub fn query_of_view(statement: &Parsed) -> Parsed {
    match statement {
        Parsed::Statement(create) if let Statement::CreateView(view) = &**create => parsed(&view.query),
        other => other.clone(),
    }
}

fn define(created: &CreateMemoryTable, declared: &[ColumnDef]) -> Attempt<Definition> {
    let mut definition = Definition::new(NodeKind::Table, created.input.schema().as_arrow())?;
    for (column, declared) in definition.columns.iter_mut().zip(declared) {
        for option in &declared.options {
            match &option.option {
                ColumnOption::NotNull => column.is_required = true,
                ColumnOption::Default(value) => column.default = Some(value.to_string()),
                ColumnOption::Null | ColumnOption::PrimaryKey(_) | ColumnOption::Unique(_) => {}
                other => return Err(refusal(format!("an embedded table cannot enforce {other}"))),
            }
        }
    }
    for constraint in created.constraints.iter() {
        let (Constraint::PrimaryKey(places) | Constraint::Unique(places)) = constraint;
        for &place in places {
            definition.columns[place].is_required |= matches!(constraint, Constraint::PrimaryKey(_));
        }
        definition.keys.push(places.iter().map(|&place| definition.columns[place].name.clone()).collect());
    }
    Ok(definition)
}
