//! Keeps a statement to the catalogs that its connection lists.

use catchment_model::{
    Error, Result,
    sql::{StatementKind, TableName},
};
use serde::Deserialize;

use super::Trino;
use crate::{
    connections::remote::{Intent, dotted_names},
    querying::Statement,
};

/// Statements whose tables Trino's planner lists.
const PLANNED: &[&str] = &["select", "with", "values", "table", "insert", "update", "delete", "merge", "refresh"];
/// What else may run. The rest would change a session that is not kept, or reach past the catalogs.
const UNPLANNED: &[&str] = &["show", "describe", "desc", "create", "alter", "drop", "truncate", "comment", "analyze"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Plan {
    input_table_column_infos: Vec<Input>,
    output_table: Option<PlannedTable>,
}

#[derive(Deserialize)]
struct Input {
    table: PlannedTable,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlannedTable {
    catalog: String,
    schema_table: SchemaTable,
}

#[derive(Deserialize)]
struct SchemaTable {
    schema: String,
    table: String,
}

impl Trino {
    /// Refuses a statement that names or scans another catalog, and gives the tables that it scans.
    pub(super) async fn confine(&mut self, statement: &Statement, intent: &Intent) -> Result<Vec<TableName>> {
        let ((verb, subject), names) = (statement.subject(), dotted_names(statement));
        let noun = names.get(1).and_then(|name| name.first()).map_or("", String::as_str);
        let is_planned = PLANNED.contains(&&*verb);
        if !is_planned && !UNPLANNED.contains(&&*verb) || ["catalog", "role", "function"].contains(&noun) {
            return Err(Error::Invalid(
                "a Trino connection runs queries, and statements on tables, views and schemas".into(),
            ));
        }
        intent.tables().iter().try_for_each(|table| self.require(&table.segments()[0]))?;
        let is_analysed = |kind| !matches!(kind, StatementKind::Other | StatementKind::Unparsed);
        if !is_planned && !intent.analysis.statements.iter().all(|statement| is_analysed(statement.kind)) {
            // Nothing tells which of its names are tables, so all that could start with a catalog must.
            let in_full = match noun {
                "schema" | "tables" => 2,
                _ => 3,
            };
            names.iter().filter(|name| name.len() >= in_full).try_for_each(|name| self.require(&name[0]))?;
        }
        // Some connectors create a table while its statement is only being planned.
        if let Some(query) = statement.query_of_new_table() {
            return self.scanned(&query).await;
        }
        let has_query = verb == "create" && statement.words().any(|(word, _)| word == "as");
        if is_planned || has_query || verb == "show" { self.scanned(subject).await } else { Ok(Vec::new()) }
    }

    async fn scanned(&mut self, sql: &str) -> Result<Vec<TableName>> {
        // The line break keeps the columns in Trino's errors right, and `line_up` the lines.
        let explained = self.select(&format!("EXPLAIN (TYPE IO, FORMAT JSON)\n{sql}"), 1).await.map_err(line_up)?;
        let text = explained.values.iter().flatten().flatten().next().unwrap_or_default().to_owned();
        // A statement that only defines something is explained by its own name.
        if !text.starts_with('{') {
            return Ok(Vec::new());
        }
        let plan: Plan = serde_json::from_str(&text).map_err(catchment_catalog::fault::internal)?;
        let inputs: Vec<PlannedTable> = plan.input_table_column_infos.into_iter().map(|input| input.table).collect();
        inputs.iter().chain(&plan.output_table).try_for_each(|table| self.require(&table.catalog))?;
        let name =
            |table: PlannedTable| TableName::new([table.catalog, table.schema_table.schema, table.schema_table.table]);
        Ok(inputs.into_iter().map(name).collect())
    }

    /// It does not name the catalog, which a view may be hiding.
    fn require(&self, catalog: &str) -> Result<()> {
        if self.target.has_catalog(&catalog.to_lowercase()) {
            return Ok(());
        }
        let (name, listed) = (&self.target.name, self.target.settings.catalogs.join(", "));
        Err(Error::Forbidden(format!("this uses a catalog other than those of {name:?}: {listed}")))
    }
}

fn line_up(error: Error) -> Error {
    let Error::Invalid(message) = &error else { return error };
    let place = message.strip_prefix("line ").and_then(|rest| rest.split_once(':'));
    match place.and_then(|(line, rest)| Some((line.parse::<u32>().ok()?.checked_sub(1)?, rest))) {
        Some((line, rest)) => Error::Invalid(format!("line {line}:{rest}")),
        None => error,
    }
}
