//! Where the names of one statement, or of one view, are looked up.

use std::{collections::BTreeMap, ops::ControlFlow, sync::Arc};

use catchment_model::{Error, sql::TableName};
use datafusion::{
    catalog::{MemoryCatalogProvider, MemoryCatalogProviderList, MemorySchemaProvider, TableProvider},
    common::TableReference,
    execution::{SendableRecordBatchStream, SessionState, context::SQLOptions},
    logical_expr::LogicalPlan,
    physical_plan::execute_stream,
    sql::{parser::Statement as Parsed, planner::object_name_to_table_reference},
};
use sqlparser::ast::{ObjectName, TableFactor, Visit, Visitor};

use super::Attempt;

pub struct Scope {
    pub state: SessionState,
    /// The connection of each catalog in which a table was found.
    pub connections: BTreeMap<String, String>,
}

impl Scope {
    pub fn new(template: &SessionState, default_catalog: &str, default_schema: &str) -> Self {
        let mut state = template.clone();
        state.register_catalog_list(Arc::new(MemoryCatalogProviderList::new()));
        state.mark_start_execution();
        let defaults = &mut state.config_mut().options_mut().catalog;
        (defaults.default_catalog, defaults.default_schema) = (default_catalog.to_owned(), default_schema.to_owned());
        Self { state, connections: BTreeMap::new() }
    }

    pub fn name(&self, written: &ObjectName) -> Attempt<TableName> {
        let mut written = written.clone();
        super::aliasing::unalias(&mut written, &self.state.config_options().catalog.default_schema);
        Ok(self.in_full(object_name_to_table_reference(written, true)?))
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
