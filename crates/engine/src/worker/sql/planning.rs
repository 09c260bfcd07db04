//! Gives a statement the tables that it names, as far as the server hands them over. It can see no others.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use catchment_catalog::fault;
use catchment_model::{Error, limits::VIEW_DEPTH, sql::TableName};
use datafusion::{
    catalog::{MemoryCatalogProvider, MemoryCatalogProviderList, MemorySchemaProvider, TableProvider},
    common::{DFSchema, TableReference},
    datasource::{
        MemTable, ViewTable,
        file_format::parquet::ParquetFormat,
        listing::{ListingOptions, ListingTable, ListingTableConfig, ListingTableUrl},
        provider_as_source,
    },
    execution::{SendableRecordBatchStream, SessionState, context::SQLOptions},
    logical_expr::{DdlStatement, LogicalPlan, LogicalPlanBuilder},
    physical_plan::execute_stream,
    prelude::ident,
    sql::{parser::Statement as Parsed, planner::object_name_to_table_reference},
};
use sqlparser::ast::ObjectName;

use super::{Attempt, OBJECTS_URL, Question, Run, information_schema, refusal};
use crate::tables::{Definition, StoredTable, TableId, View};

/// Where names are looked up: that of a statement, or of one view.
pub struct Scope {
    pub state: SessionState,
    /// The connection of each catalog in which a table was found.
    pub connections: BTreeMap<String, String>,
}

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
            Some(view) => Box::pin(self.view(table, view, depth + 1)).await,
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
        let urls = definition.files.iter().map(|file| ListingTableUrl::parse(format!("{OBJECTS_URL}/{}", file.path)));
        let config = ListingTableConfig::new_with_multi_paths(urls.collect::<Result<_, _>>()?)
            .with_listing_options(ListingOptions::new(Arc::new(ParquetFormat::default())).with_file_extension(""))
            .with_schema(schema);
        let statistics = template.runtime_env().cache_manager.get_file_statistic_cache();
        Ok(Arc::new(ListingTable::try_new(config)?.with_cache(statistics).with_column_defaults(defaults)))
    }

    async fn view(&self, table: &StoredTable, view: &View, depth: usize) -> Attempt<Arc<dyn TableProvider>> {
        let name = &table.id.name;
        if depth > VIEW_DEPTH {
            return Err(refusal(format!("the view {name} reads itself, or is more than {VIEW_DEPTH} views deep")));
        }
        // It names nothing, since what is out of reach must look like what is gone.
        let broken = || refusal(format!("the view {name} reads a table that was not found"));
        let statement = self.parse(&view.sql)?;
        let scope = Scope::new(&self.runner.template, &view.default_catalog, &view.default_schema);
        let names = scope.unknown_names(&super::creating::query_of_view(&statement))?;
        let id = |name: &TableName| TableId::new(view.connections.get(&name.segments()[0].to_lowercase())?, name).ok();
        let ids = names.iter().map(id).collect::<Option<_>>().ok_or_else(broken)?;
        for (name, source) in names.iter().zip(self.ask(Question::Beneath(ids))?) {
            let source = source.ok_or_else(broken)?;
            // Plans tell scans apart by name, and here a name may mean another table than it does outside the view.
            let unique = TableReference::bare(format!("{}/{}", source.id.connection, source.id.name));
            let scan =
                LogicalPlanBuilder::scan(unique, provider_as_source(self.provider(&source, depth).await?), None)?;
            scope.add(name, Arc::new(ViewTable::new(scan.build()?, None)))?;
        }
        let LogicalPlan::Ddl(DdlStatement::CreateView(created)) = scope.state.statement_to_plan(statement).await?
        else {
            return Err(fault::internal(format_args!("{name} is not defined by CREATE VIEW")).into());
        };
        // Its `*` stands for the columns that there were when it was created.
        let columns = table.definition.columns.iter().map(|column| ident(&column.name));
        Ok(Arc::new(ViewTable::new(LogicalPlanBuilder::from(created.input).project(columns)?.build()?, None)))
    }
}

impl Scope {
    fn new(template: &SessionState, default_catalog: &str, default_schema: &str) -> Self {
        let mut state = template.clone();
        state.register_catalog_list(Arc::new(MemoryCatalogProviderList::new()));
        state.mark_start_execution();
        let defaults = &mut state.config_mut().options_mut().catalog;
        (defaults.default_catalog, defaults.default_schema) = (default_catalog.to_owned(), default_schema.to_owned());
        Self { state, connections: BTreeMap::new() }
    }

    pub fn name(&self, written: &ObjectName) -> Attempt<TableName> {
        Ok(self.in_full(object_name_to_table_reference(written.clone(), true)?))
    }

    pub fn add(&self, name: &TableName, table: Arc<dyn TableProvider>) -> Attempt<()> {
        let [catalog_name, schema_name, table_name] = name.segments() else { return Err(missing(name).into()) };
        let catalogs = self.state.catalog_list();
        let catalog = catalogs.catalog(catalog_name).unwrap_or_else(|| Arc::new(MemoryCatalogProvider::new()));
        let schema = catalog.schema(schema_name).unwrap_or_else(|| Arc::new(MemorySchemaProvider::new()));
        schema.deregister_table(table_name)?;
        schema.register_table(table_name.clone(), table)?;
        catalog.register_schema(schema_name, schema)?;
        catalogs.register_catalog(catalog_name.clone(), catalog);
        Ok(())
    }

    /// Runs a plan that can only read.
    pub async fn stream(&self, plan: &LogicalPlan) -> Attempt<SendableRecordBatchStream> {
        let reading = SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false);
        reading.verify_plan(plan).map_err(|_| super::unsupported())?;
        Ok(execute_stream(self.state.create_physical_plan(plan).await?, self.state.task_ctx())?)
    }

    pub fn unknown_names(&self, statement: &Parsed) -> Attempt<Vec<TableName>> {
        let is_function = |name: &TableReference| name.schema().is_none() && is_called(statement, name.table());
        let is_known = |name: &TableReference| {
            self.state.schema_for_ref(name.clone()).is_ok_and(|schema| schema.table_exist(name.table()))
        };
        let names = self.state.resolve_table_references(statement)?.into_iter();
        Ok(names.filter(|name| !is_known(name) && !is_function(name)).map(|name| self.in_full(name)).collect())
    }

    fn in_full(&self, name: TableReference) -> TableName {
        let defaults = &self.state.config_options().catalog;
        let name = name.resolve(&defaults.default_catalog, &defaults.default_schema);
        TableName::new([&*name.catalog, &*name.schema, &*name.table])
    }
}

/// Whether a name in a FROM clause is followed by arguments, and so is a function's.
fn is_called(statement: &Parsed, name: &str) -> bool {
    use std::ops::ControlFlow;

    use sqlparser::ast::{TableFactor, Visit, Visitor};

    struct Search<'a>(&'a str);

    impl Visitor for Search<'_> {
        type Break = ();

        fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
            match factor {
                TableFactor::Table { name, args: Some(_), .. } if name.to_string().eq_ignore_ascii_case(self.0) => {
                    ControlFlow::Break(())
                }
                _ => ControlFlow::Continue(()),
            }
        }
    }

    match statement {
        Parsed::Statement(statement) => statement.visit(&mut Search(name)).is_break(),
        Parsed::Explain(explain) => is_called(&explain.statement, name),
        _ => false,
    }
}

pub fn missing(name: &TableName) -> Error {
    Error::NotFound(format!("table {name}"))
}
