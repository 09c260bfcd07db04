//! Reads the stamps on a managed table's rows.

use catchment_catalog::Viewer;
use catchment_model::{
    Error, NodeLink, Result,
    connection::EMBEDDED,
    limits::{DEFAULT_STAMPED_ROWS, STAMPED_ROWS},
    query::QueryRequest,
    records::{FlowRows, STAMP_COLUMNS, Stamps, StampsQuery},
};

use super::{managed::dataset_of, paths::Paths};
use crate::{Engine, connections::Dataset};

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
            for (own, text) in rows.values.take_column(place).into_iter().zip(&mut texts) {
                *text = text.take().or(own);
            }
        }
        let (mut paths, mut stamps) = (Paths::new(self, viewer, table), Vec::new());
        for text in texts {
            let path = paths.of(text.as_deref().unwrap_or_default()).await?;
            stamps.push((text, path));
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
