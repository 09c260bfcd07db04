//! Trino's account of the listed catalogs, a schema at a time: any one connector or schema may be out of order.

use catchment_model::{
    Error, NodeKind, Result,
    harvest::{Patterns, Scan, ScannedTable, ScannedView, Unread},
    sql::identifier,
};

use super::{Trino, columns_of};
use crate::{connections::remote, querying::text_literal};

impl Trino {
    pub(super) async fn read_dictionary(&mut self, patterns: &Patterns) -> Result<Scan> {
        let mut scan = Scan::default();
        for catalog in
            self.target.settings.catalogs.clone().into_iter().filter(|catalog| !patterns.excludes(&[catalog]))
        {
            let sql = format!(
                "SELECT schema_name FROM {}.information_schema.schemata WHERE schema_name <> 'information_schema' ORDER BY 1",
                identifier(&catalog)
            );
            let schemas = or_unread(self.select(&sql, usize::MAX).await, &[&catalog], &mut scan)?;
            for schema in schemas
                .values
                .iter()
                .flatten()
                .flatten()
                .filter(|schema| !patterns.excludes(&[catalog.as_str(), schema]))
            {
                let tables = or_unread(self.read_schema(&catalog, schema).await, &[&catalog, schema], &mut scan)?;
                scan.tables.extend(tables);
            }
        }
        Ok(scan)
    }

    async fn read_schema(&mut self, catalog: &str, schema: &str) -> Result<Vec<ScannedTable>> {
        let is_here = format!("table_schema = {}", text_literal(schema));
        let columns = self.select(&columns_of(catalog, &is_here), usize::MAX).await?;
        let in_system = format!("catalog_name = {} AND schema_name = {}", text_literal(catalog), text_literal(schema));
        let comments = format!(
            "SELECT catalog_name, schema_name, table_name, comment FROM system.metadata.table_comments WHERE {in_system}"
        );
        let comments = remote::texts_in(self.select(&comments, usize::MAX).await?);
        let views = format!(
            "SELECT table_catalog, table_schema, table_name, view_definition FROM {}.information_schema.views WHERE {is_here} \
             UNION ALL SELECT catalog_name, schema_name, name, definition FROM system.metadata.materialized_views WHERE {in_system}",
            identifier(catalog)
        );
        let mut views = remote::texts_in(self.select(&views, usize::MAX).await?);
        // Trino does not tell in which schema a view's unqualified names were written.
        let scopes = [(catalog, schema), (self.target.default_catalog(), self.target.default_schema())];
        let scopes = scopes.map(|(catalog, schema)| (Some(catalog.to_owned()), schema.to_owned()));
        let tables = remote::tables_in(&self.target, columns).into_iter().map(|mut table| {
            let (comment, sql) = (comments.get(&table.dataset.name).cloned(), views.remove(&table.dataset.name));
            // It lists a materialised view as a base table.
            table.kind = if sql.is_some() { NodeKind::View } else { table.kind };
            table.scanned(comment, || ScannedView {
                sql: sql.unwrap_or_default(),
                scopes: scopes.to_vec(),
                ..ScannedView::default()
            })
        });
        Ok(tables.collect())
    }
}

/// A refusal concerns one part. Any other failure concerns the server, and so the whole scan.
fn or_unread<T: Default>(read: Result<T>, part: &[&str], scan: &mut Scan) -> Result<T> {
    let Err(Error::Invalid(cause)) = read else { return read };
    scan.unread.push(Unread { part: part.iter().map(ToString::to_string).collect(), cause });
    Ok(T::default())
}
