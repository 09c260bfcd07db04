//! Reads the stamps on a managed table's rows, and the way that each row came.

use std::collections::HashMap;

use catchment_catalog::Viewer;
use catchment_model::{
    Error, NodeLink, Result,
    connection::EMBEDDED,
    limits::{DEFAULT_STAMPED_ROWS, STAMPED_ROWS},
    query::QueryRequest,
    records::{FlowRows, STAMP_COLUMNS, StampPath, Stamps, StampsQuery},
    scripts::ScriptQuery,
};
use serde::Deserialize;

use super::{Graph, graph::Node, managed::dataset_of};
use crate::{Engine, connections::Dataset, tables::in_full};

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    run_id: String,
    source_node_id: String,
    source_node_ids: Option<Vec<String>>,
}

impl Engine {
    pub async fn stamps(&self, viewer: &Viewer, query: &StampsQuery) -> Result<Stamps> {
        let (schema, name) = (query.schema.as_deref().unwrap_or("public").to_lowercase(), query.table.to_lowercase());
        let mut found = Vec::new();
        for table in self.managed_called(&name).await? {
            let is_named = table.name.segments()[1] == schema
                && query.connection.as_ref().is_none_or(|own| *own == table.connection);
            if is_named && self.may_read_stamps(viewer, &table).await? {
                found.push(table);
            }
        }
        match &found[..] {
            [] => Err(Error::NotFound(format!("a managed table {schema}.{name}"))),
            [table] => self.read_stamps(viewer, table, query.limit).await,
            several => Err(Error::Invalid(format!(
                "{schema}.{name} is on {}; say which with connection=",
                Vec::from_iter(several.iter().map(|table| &*table.connection)).join(" and ")
            ))),
        }
    }

    /// Without `table`, the flow's first target.
    pub async fn flow_rows(&self, viewer: &Viewer, flow: &str, table: Option<&str>) -> Result<FlowRows> {
        let mut tables: Vec<NodeLink> = Vec::new();
        for link in self.catalog.written_by(viewer, flow)? {
            if let Some(table) = dataset_of(&link.reference)
                && self.may_read_stamps(viewer, &table).await?
            {
                tables.push(link);
            }
        }
        let chosen = tables.iter().find(|link| Some(&*link.reference) == table).or(tables.first());
        let shown = match chosen.and_then(|link| dataset_of(&link.reference)) {
            Some(table) => Some(self.read_stamps(viewer, &table, None).await?),
            None => None,
        };
        Ok(FlowRows { tables, shown })
    }

    async fn may_read_stamps(&self, viewer: &Viewer, table: &Dataset) -> Result<bool> {
        Ok(self.catalog.sql_connection(viewer, &table.connection).is_ok()
            && self.catalog.reaches(viewer, &table.connection, &table.name.path())
            && self.pass_guards(viewer, &table.name, &self.managed_guards(table).await?).is_ok())
    }

    async fn read_stamps(&self, viewer: &Viewer, table: &Dataset, limit: Option<i64>) -> Result<Stamps> {
        let columns = self.columns(viewer, &table.connection, &table.name).await?;
        let stamped =
            Vec::from_iter(STAMP_COLUMNS.into_iter().filter(|name| columns.iter().any(|column| column.name == *name)));
        let Some(&column) = stamped.first() else {
            return Err(Error::Invalid(format!(
                "{} has no column {}; run a flow that loads it, which adds the column and stamps the rows it loads",
                table.name, STAMP_COLUMNS[0]
            )));
        };
        let limit = limit.unwrap_or(DEFAULT_STAMPED_ROWS).clamp(1, STAMPED_ROWS);
        let sql = format!(
            "SELECT * FROM {} ORDER BY {} LIMIT {limit}",
            table.name.to_sql(),
            newest_first(&table.kind, column)
        );
        let request = QueryRequest {
            connection: table.connection.clone(),
            sql,
            limit: Some(limit as u32),
            ..QueryRequest::default()
        };
        let mut rows = self.query(viewer, request).await?.rows;
        let mut texts: Vec<Option<String>> = vec![None; rows.values.len()];
        for name in stamped {
            let Some(place) = rows.columns.iter().position(|column| column.name == name) else { continue };
            rows.columns.remove(place);
            for (row, text) in rows.values.iter_mut().zip(&mut texts) {
                *text = text.take().or(row.remove(place));
            }
        }
        let (mut paths, mut stamps): (HashMap<Origin, Option<StampPath>>, _) = (HashMap::new(), Vec::new());
        for text in texts {
            let origin = text.as_deref().and_then(|text| serde_json::from_str::<Origin>(text).ok());
            if let Some(origin) = origin.as_ref().filter(|origin| !paths.contains_key(origin)) {
                let path = match self.path(viewer, table, origin).await {
                    Err(Error::NotFound(_)) => None,
                    path => path?,
                };
                paths.insert(origin.clone(), path);
            }
            stamps.push((text, origin.and_then(|origin| paths[&origin].clone())));
        }
        let [schema, name] = [1, 2].map(|place| table.name.segments()[place].clone());
        Ok(Stamps {
            reference: table.reference().to_string(),
            schema,
            table: name,
            column: column.to_owned(),
            rows,
            stamps,
        })
    }

    /// None if the viewer may not read the flow's source.
    async fn path(&self, viewer: &Viewer, table: &Dataset, origin: &Origin) -> Result<Option<StampPath>> {
        let run = self.run_row(&origin.run_id).await?;
        let read = async |version| self.script(viewer, &ScriptQuery { reference: run.script.clone(), version }).await;
        let used = read(run.version.map(|number| number as u32)).await?;
        let Some(graph) = used.shown.source.and_then(|source| Graph::parse(&source).ok()) else { return Ok(None) };
        let loads_it = |node: &Node| {
            node.sink().is_some_and(|sink| {
                let connection =
                    self.catalog.sql_connection(viewer, sink.connection.unwrap_or(&used.summary.connection));
                let id = connection.and_then(|connection| in_full(&connection, sink.table));
                id.is_ok_and(|id| (&id.connection, &id.name) == (&table.connection, &table.name))
            })
        };
        let Some(target) = graph.nodes.iter().position(loads_it) else { return Ok(None) };
        let sources = origin.source_node_ids.clone().unwrap_or_else(|| vec![origin.source_node_id.clone()]);
        let newest = read(None).await?.shown.source.and_then(|source| Graph::parse(&source).ok());
        let gone = sources.iter().filter(|id| newest.as_ref().is_some_and(|newest| newest.find(id).is_none()));
        let version = used.shown.number;
        let notes = gone
            .map(|id| format!("source node {id} is no longer in the flow; this row was loaded by version {version}"));
        Ok(Some(StampPath {
            flow: used.summary.link,
            version,
            notes: notes.collect(),
            chains: graph.chains(&sources, target),
        }))
    }
}

/// Where a row is stored does not tell its age once rows have been replaced. Only Kaireon's stamps leave nothing better.
fn newest_first(kind: &str, column: &str) -> String {
    let between = |start: &str, end: &str| format!("split_part(split_part({column}, '{start}', 2), '{end}', 1)");
    match (kind == EMBEDDED, column == STAMP_COLUMNS[0]) {
        (true, _) => format!(
            "{} DESC NULLS LAST, try_cast(trim({}) AS bigint) DESC NULLS LAST",
            between("\"loadedAt\":\"", "\""),
            between("\"writeOrder\":", "}")
        ),
        (false, true) => format!(
            "({column} ->> 'loadedAt') COLLATE \"C\" DESC NULLS LAST, {column} -> 'writeOrder' DESC NULLS LAST, ctid DESC"
        ),
        (false, false) => "ctid DESC".to_owned(),
    }
}
