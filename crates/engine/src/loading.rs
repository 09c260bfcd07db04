//! Tables whose rows Catchment itself supplies, and replaces whole.

use std::sync::Arc;

use catchment_catalog::{OwnRows, SqlConnection, Viewer, fault};
use catchment_model::{
    Error, NodeKind, Result, Timestamp,
    access::Action,
    connection::{EMBEDDED, POSTGRES},
    facts::{Authority, Fact},
    formats::without_nul,
    lineage::WriterKind,
    observation::{Lifecycle, Lineage, Nodes, Observation, Writer, WriterIdentity},
    query::{Form, QueryRequest, Rows},
    sql::{TableName, identifier},
};
use datafusion::{
    arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray},
    parquet::arrow::ArrowWriter,
};

use crate::{
    Engine,
    connections::Postgres,
    querying::{all_of, off_thread, text_literal},
    tables::{Definition, FOLDER, Swap, TableId, TableWriter},
};

const ROWS_AN_INSERT: usize = 500;

/// Tables of one schema, and views over them. Every column is text or a whole number.
pub struct Load {
    pub schema: String,
    pub tables: Vec<(&'static str, Rows)>,
    /// Each is made from its query if it is missing.
    pub views: Vec<(&'static str, String)>,
}

impl Load {
    /// For one transaction on a server that calls a column of text `text_type`. A table of the same name with other
    /// columns fails it, and so is left alone.
    pub fn statements(&self, text_type: &str) -> Vec<String> {
        let mut statements = Vec::new();
        for (name, rows) in &self.tables {
            let table = format!("{}.{name}", identifier(&self.schema));
            let type_of = |form| if form == Form::Number { "bigint" } else { text_type };
            let declared =
                Vec::from_iter(rows.columns.iter().map(|column| format!("{} {}", column.name, type_of(column.form))));
            let names = Vec::from_iter(rows.columns.iter().map(|column| column.name.as_str())).join(", ");
            statements.push(format!("CREATE TABLE IF NOT EXISTS {table} ({})", declared.join(", ")));
            statements.push(format!("INSERT INTO {table} ({names}) SELECT {names} FROM {table} WHERE 1 = 0"));
            statements.push(format!("DELETE FROM {table}"));
            let tuple = |row: &Vec<Option<&str>>| {
                let values = row.iter().zip(&rows.columns).map(|(value, column)| match value {
                    Some(number) if column.form == Form::Number => number.to_string(),
                    Some(text) => text_literal(&without_nul(text)),
                    None => "NULL".to_owned(),
                });
                format!("({})", Vec::from_iter(values).join(", "))
            };
            let insert = |rows: &[_]| {
                format!("INSERT INTO {table} ({names}) VALUES {}", Vec::from_iter(rows.iter().map(tuple)).join(", "))
            };
            statements.extend(Vec::from_iter(rows.values.iter()).chunks(ROWS_AN_INSERT).map(insert));
        }
        statements
    }

    pub fn view_statement(&self, (name, query): &(&str, String)) -> String {
        format!("CREATE VIEW {}.{name} AS {query}", identifier(&self.schema))
    }
}

impl Engine {
    /// The connection, if the viewer may have tables loaded onto it.
    pub fn loadable(&self, viewer: &Viewer, connection: &str) -> Result<SqlConnection> {
        viewer.require(Action::Write)?;
        let target = self.catalog.sql_connection(viewer, connection)?;
        if target.settings.read_only || ![EMBEDDED, POSTGRES].contains(&target.kind.as_str()) {
            return Err(Error::Invalid(format!(
                "{connection:?} is not a PostgreSQL or embedded connection that may be written"
            )));
        }
        Ok(target)
    }

    /// All the tables change together, or none.
    pub async fn load_tables(&self, viewer: &Viewer, connection: &str, load: Load) -> Result<()> {
        let target = self.loadable(viewer, connection)?;
        let named = |name: &str| TableName::new([target.default_catalog(), &load.schema, name]);
        let views: Vec<(TableName, String)> =
            load.views.iter().map(|view| (named(view.0), load.view_statement(view))).collect();
        if target.kind == EMBEDDED {
            let ids =
                load.tables.iter().map(|(name, _)| TableId::new(&target.name, &named(name))).collect::<Result<_>>()?;
            self.load_embedded(viewer, ids, load.tables.into_iter().map(|(_, rows)| rows).collect()).await?;
        } else {
            let schema = load.schema.clone();
            let statements = off_thread(move || load.statements("text")).await?;
            self.in_time(Postgres::connect(&target).await?.transact(&schema, statements)).await?;
        }
        for (name, sql) in views {
            if matches!(self.columns(viewer, connection, &name).await, Err(Error::NotFound(_))) {
                self.execute(
                    viewer,
                    QueryRequest { connection: connection.to_owned(), sql, ..QueryRequest::default() },
                )
                .await?;
            }
        }
        Ok(())
    }

    async fn load_embedded(&self, viewer: &Viewer, ids: Vec<TableId>, tables: Vec<Rows>) -> Result<()> {
        let _turns = self.table_turns.take(ids.clone()).await;
        let (stored, mut nodes, mut swaps) = (self.stored_tables(&ids).await?, Nodes::default(), Vec::<OwnRows>::new());
        // The files are swept away if their commit never comes, and not before.
        let mut drafts = Vec::new();
        for (id, rows) in ids.into_iter().zip(tables) {
            let batch = off_thread(move || batch_of(&rows)).await??;
            let mut definition = Definition::new(NodeKind::Table, &batch.schema())?;
            let before = stored.iter().find(|table| table.id == id);
            if before.is_some_and(|table| {
                (table.definition.kind, table.definition.described()) != (NodeKind::Table, definition.described())
            }) {
                return Err(Error::Conflict(format!(
                    "{} is there already, and is something else; choose another schema",
                    id.name
                )));
            }
            let draft = drafts.push_mut(self.objects.draft(FOLDER));
            let mut writer = TableWriter::new(self.objects.store.clone(), draft.folder.clone(), definition.schema()?);
            writer.write(batch.columns()).await?;
            definition.files = writer.finish().await?;
            let slot = nodes.slot(id.dataset().node());
            nodes[slot].facts.push((Authority::Scan, Fact::Columns(definition.described())));
            nodes[slot].lifecycle = Some(Lifecycle::Exists);
            let swap = Swap { id, from: before.map(|table| table.version.clone()), to: Some(definition) };
            swaps.push(Box::new(move |txn| Box::pin(swap.apply(txn))));
        }
        let writer = Writer {
            kind: WriterKind::Sql,
            identity: WriterIdentity::Named { key: "load".into(), reference: "load".into() },
        };
        self.catalog
            .record_work(
                viewer,
                Observation { writer, at: Timestamp::now(), nodes, lineage: Lineage::Silent },
                all_of(swaps),
            )
            .await
    }
}

/// Rows of text and whole numbers as a Parquet file.
pub fn parquet_of(rows: &Rows) -> Result<Vec<u8>> {
    let batch = batch_of(rows)?;
    let mut file = ArrowWriter::try_new(Vec::new(), batch.schema(), None).map_err(fault::internal)?;
    file.write(&batch).and_then(|()| file.into_inner()).map_err(fault::internal)
}

fn batch_of(rows: &Rows) -> Result<RecordBatch> {
    let all = Vec::from_iter(rows.values.iter());
    let columns = rows.columns.iter().enumerate().map(|(place, column)| {
        let values = all.iter().map(|row| row[place]);
        let array: ArrayRef = match column.form {
            Form::Number => Arc::new(Int64Array::from_iter(values.map(|value| value?.parse::<i64>().ok()))),
            _ => Arc::new(StringArray::from_iter(values)),
        };
        (&column.name, array, true)
    });
    RecordBatch::try_from_iter_with_nullable(columns).map_err(fault::internal)
}
