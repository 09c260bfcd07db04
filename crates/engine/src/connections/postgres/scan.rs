//! PostgreSQL's own account of its tables and views.

use std::collections::HashMap;

use catchment_model::{
    Result,
    harvest::{Scan, ScannedView},
    sql::TableName,
};

use super::{Postgres, RELATIONS, columns_of};
use crate::connections::remote;

impl Postgres {
    pub(super) async fn read_dictionary(&mut self) -> Result<Scan> {
        // One snapshot for all of it. With no search path, every name in a definition comes in full.
        self.command("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL search_path = ''").await?;
        let name = "current_database(), n.nspname, c.relname";
        let columns = self.select(&columns_of("NOT c.relispartition"), usize::MAX).await?;
        let comments = format!("SELECT {name}, obj_description(c.oid, 'pg_class') FROM {RELATIONS}");
        let comments = remote::texts_in(self.select(&comments, usize::MAX).await?);
        let views = format!("SELECT {name}, pg_get_viewdef(c.oid) FROM {RELATIONS} WHERE c.relkind IN ('v', 'm')");
        let mut views = remote::texts_in(self.select(&views, usize::MAX).await?);
        let reads = format!(
            "SELECT DISTINCT {name}, current_database(), bn.nspname, b.relname FROM {RELATIONS} \
             JOIN pg_catalog.pg_rewrite r ON r.ev_class = c.oid AND r.ev_type = '1' \
             JOIN pg_catalog.pg_depend d ON d.objid = r.oid AND d.classid = 'pg_catalog.pg_rewrite'::regclass \
               AND d.refclassid = 'pg_catalog.pg_class'::regclass AND d.refobjid <> c.oid \
             JOIN pg_catalog.pg_class b ON b.oid = d.refobjid AND b.relkind IN ('r', 'p', 'f', 'v', 'm') \
             JOIN pg_catalog.pg_namespace bn ON bn.oid = b.relnamespace ORDER BY 2, 3, 5, 6"
        );
        let mut depends_on: HashMap<TableName, Vec<TableName>> = HashMap::new();
        for row in self.select(&reads, usize::MAX).await?.values.iter() {
            let [view, base] = [&row[..3], &row[3..]].map(|name| TableName::new(name.iter().flatten().copied()));
            depends_on.entry(view).or_default().push(base);
        }
        let scope = (Some(self.target.default_catalog().to_owned()), "pg_catalog".to_owned());
        let tables = remote::tables_in(&self.target, columns).into_iter().map(|table| {
            let name = table.dataset.name.clone();
            table.scanned(comments.get(&name).cloned(), || ScannedView {
                sql: views.remove(&name).unwrap_or_default(),
                scopes: vec![scope.clone()],
                depends_on: depends_on.remove(&name).unwrap_or_default(),
                ..ScannedView::default()
            })
        });
        Ok(Scan { tables: tables.collect(), ..Scan::default() })
    }
}
