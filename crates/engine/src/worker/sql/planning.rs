//! Gives a statement the tables that it names, as far as the server hands them over. It can see no others.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use catchment_catalog::fault;
use catchment_model::{NodeKind, limits::VIEW_DEPTH, sql::TableName};
use datafusion::{
    catalog::TableProvider,
    common::{DFSchema, TableReference},
    datasource::{
        MemTable, ViewTable,
        file_format::parquet::ParquetFormat,
        listing::{ListingOptions, ListingTable, ListingTableConfig, ListingTableUrl},
        provider_as_source,
    },
    logical_expr::{DdlStatement, LogicalPlan, LogicalPlanBuilder},
    prelude::ident,
    sql::parser::Statement as Parsed,
};
use futures_util::future::try_join_all;
use object_store::ObjectStoreExt;
use tokio::task::block_in_place;

use super::{
    Attempt, OBJECTS_URL, Question, Run, information_schema, refusal,
    scope::{Scope, missing},
};
use crate::{
    objects,
    tables::{Definition, StoredFile, StoredTable, TableId, View},
};

/// A name in a view, and the table that it meant to the view's author.
type Named = (TableName, Option<TableId>);

impl Run<'_> {
    pub fn scope(&self) -> Scope {
        Scope::new(&self.runner.template, &self.job.default_catalog, &self.job.default_schema)
    }

    pub fn ask(&self, question: Question) -> Attempt<Vec<Option<StoredTable>>> {
        Ok(self.server.ask(&question)?)
    }

    /// Adds the tables that a statement reads, but for those that the scope has already.
    pub async fn gather(&self, scope: &mut Scope, statement: &Parsed) -> Attempt<()> {
        let (listings, names): (Vec<_>, Vec<_>) =
            scope.unknown_names(statement)?.into_iter().partition(information_schema::holds);
        for name in listings {
            scope.add(&name, information_schema::table(&name, self.ask(Question::Listing)?)?)?;
        }
        if names.is_empty() {
            return Ok(());
        }
        for (name, table) in names.iter().zip(self.ask(Question::Sources(names.clone()))?) {
            let table = table.ok_or_else(|| missing(name))?;
            scope.connections.insert(table.id.name.segments()[0].clone(), table.id.connection.clone());
            scope.add(name, self.provider(&table, 0).await?)?;
        }
        Ok(())
    }

    pub async fn provider(&self, table: &StoredTable, depth: usize) -> Attempt<Arc<dyn TableProvider>> {
        match &table.definition.view {
            Some(view) => Ok(Arc::new(ViewTable::new(Box::pin(self.view_plan(table, view, depth + 1)).await?, None))),
            None => self.files(&table.definition),
        }
    }

    pub fn files(&self, definition: &Definition) -> Attempt<Arc<dyn TableProvider>> {
        let (schema, template) = (definition.schema()?, &self.runner.template);
        let mut defaults = HashMap::new();
        for (name, sql) in definition.columns.iter().filter_map(|column| Some((&column.name, column.default.as_ref()?)))
        {
            defaults.insert(name.clone(), template.create_logical_expr(sql, &DFSchema::empty())?);
        }
        if definition.files.is_empty() {
            return Ok(Arc::new(MemTable::try_new(schema, vec![Vec::new()])?.with_column_defaults(defaults)));
        }
        // DataFusion would take a file that is missing for an empty folder.
        let find = async |file: &StoredFile| self.runner.store.head(&file.path.as_str().into()).await;
        let found = block_in_place(|| self.runner.runtime.block_on(try_join_all(definition.files.iter().map(find))));
        found.map_err(|cause| objects::unread(&cause))?;
        let urls = definition.files.iter().map(|file| ListingTableUrl::parse(format!("{OBJECTS_URL}/{}", file.path)));
        let config = ListingTableConfig::new_with_multi_paths(urls.collect::<Result<_, _>>()?)
            .with_listing_options(ListingOptions::new(Arc::new(ParquetFormat::default())).with_file_extension(""))
            .with_schema(schema);
        let statistics = template.runtime_env().cache_manager.get_file_statistic_cache();
        Ok(Arc::new(ListingTable::try_new(config)?.with_cache(statistics).with_column_defaults(defaults)))
    }

    /// For each table, the entities that read it, themselves or through views.
    pub fn entities_by_source(&self) -> Attempt<HashMap<TableId, Vec<TableId>>> {
        let listing: Vec<StoredTable> = self.ask(Question::Listing)?.into_iter().flatten().collect();
        let mut reads = HashMap::new();
        for (table, view) in listing.iter().filter_map(|table| Some((table, table.definition.view.as_ref()?))) {
            reads.insert(
                &table.id,
                (table.definition.kind, self.read_by(view)?.2.into_iter().filter_map(|(_, id)| id).collect::<Vec<_>>()),
            );
        }
        let mut readers: HashMap<TableId, Vec<TableId>> = HashMap::new();
        for entity in listing.iter().filter(|table| table.definition.entity().is_some()) {
            let (mut pending, mut seen) = (Vec::from_iter(&reads[&entity.id].1), HashSet::new());
            while let Some(source) = pending.pop() {
                match reads.get(source) {
                    _ if !seen.insert(source) => {}
                    Some((NodeKind::View, beneath)) => pending.extend(beneath),
                    _ => readers.entry(source.clone()).or_default().push(entity.id.clone()),
                }
            }
        }
        Ok(readers)
    }

    /// A view's statement, a scope with its defaults, and the names that it reads.
    fn read_by(&self, view: &View) -> Attempt<(Parsed, Scope, Vec<Named>)> {
        let statement = self.parse(&view.sql)?;
        let scope = Scope::new(&self.runner.template, &view.default_catalog, &view.default_schema);
        let names = scope.unknown_names(&super::creating::query_of_view(&statement))?;
        let id = |name: &TableName| TableId::new(view.connections.get(&name.segments()[0].to_lowercase())?, name).ok();
        Ok((statement, scope, names.into_iter().map(|name| (name.clone(), id(&name))).collect()))
    }

    pub async fn view_plan(&self, table: &StoredTable, view: &View, depth: usize) -> Attempt<LogicalPlan> {
        let (name, kind) = (&table.id.name, table.definition.kind.label());
        if depth > VIEW_DEPTH {
            return Err(refusal(format!("the view {name} reads itself, or is more than {VIEW_DEPTH} views deep")));
        }
        // It names nothing, since what is out of reach must look like what is gone.
        let broken = || refusal(format!("the {kind} {name} reads a table that was not found"));
        let (statement, scope, names) = self.read_by(view)?;
        let ids = names.iter().map(|(_, id)| id.clone()).collect::<Option<_>>().ok_or_else(broken)?;
        for ((name, _), source) in names.iter().zip(self.ask(Question::Beneath(ids))?) {
            let source = source.ok_or_else(broken)?;
            let rows = self.provider(&source, depth).await?;
            let scan = if self.is_tracing.get() && source.definition.kind != NodeKind::View {
                self.as_leaf(&source, rows)?
            } else {
                // Plans tell scans apart by name, and here a name may mean another table than it does outside the view.
                let unique = TableReference::bare(format!("{}/{}", source.id.connection, source.id.name));
                LogicalPlanBuilder::scan(unique, provider_as_source(rows), None)?.build()?
            };
            scope.add(name, Arc::new(ViewTable::new(scan, None)))?;
        }
        let LogicalPlan::Ddl(DdlStatement::CreateView(created)) = scope.state.statement_to_plan(statement).await?
        else {
            return Err(fault::internal(format_args!("{name} is not defined by CREATE VIEW")).into());
        };
        // Its `*` stands for the columns that there were when it was created.
        let columns = table.definition.columns.iter().map(|column| ident(&column.name));
        Ok(LogicalPlanBuilder::from(created.input).project(columns)?.build()?)
    }
}
