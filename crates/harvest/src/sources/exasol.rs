//! Exasol's system tables, which show what the user may see.

use std::collections::BTreeMap;

use catchment_model::{
    NodeKind, Result,
    facts::Column,
    harvest::{Login, Scan, ScannedTable, ScannedView},
    sql::TableName,
};

use crate::exasol::{Exasol, Row};

const TABLES: &str = "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_COMMENT FROM SYS.EXA_ALL_TABLES";
const VIEWS: &str = "SELECT VIEW_SCHEMA, VIEW_NAME, VIEW_COMMENT, SCOPE_SCHEMA, VIEW_TEXT FROM SYS.EXA_ALL_VIEWS";
const COLUMNS: &str = "SELECT COLUMN_SCHEMA, COLUMN_TABLE, COLUMN_NAME, COLUMN_TYPE, COLUMN_COMMENT FROM SYS.EXA_ALL_COLUMNS \
    ORDER BY COLUMN_SCHEMA, COLUMN_TABLE, COLUMN_ORDINAL_POSITION";
const DEPENDENCIES: &str = "SELECT OBJECT_SCHEMA, OBJECT_NAME, REFERENCED_OBJECT_SCHEMA, REFERENCED_OBJECT_NAME \
    FROM SYS.EXA_ALL_DEPENDENCIES WHERE OBJECT_TYPE = 'VIEW' AND REFERENCED_OBJECT_TYPE IN ('TABLE', 'VIEW') ORDER BY 1, 2, 3, 4";

pub async fn scan(login: &Login) -> Result<Scan> {
    let mut session = Exasol::open(login).await?;
    let scan = read(&mut session).await;
    session.close().await;
    scan
}

async fn read(session: &mut Exasol) -> Result<Scan> {
    let name_in = |row: &[Option<String>]| TableName::new(row[..2].iter().flatten());
    let entry = |row: &Row, kind, view| {
        (name_in(row), ScannedTable { name: name_in(row), kind, columns: Vec::new(), comment: row[2].clone(), view })
    };
    let mut tables =
        BTreeMap::from_iter(session.select(TABLES).await?.iter().map(|row| entry(row, NodeKind::Table, None)));
    for row in session.select(VIEWS).await? {
        // Its names mean what they did in the schema that was open when it was created.
        let scope = row[3].as_ref().or(row[0].as_ref()).map(|schema| (None, schema.clone()));
        let view = ScannedView {
            sql: row[4].clone().unwrap_or_default(),
            scopes: Vec::from_iter(scope),
            ..ScannedView::default()
        };
        tables.extend([entry(&row, NodeKind::View, Some(view))]);
    }
    for row in session.select(COLUMNS).await? {
        if let (Some(table), Some(name)) = (tables.get_mut(&name_in(&row)), row[2].clone()) {
            table.columns.push(Column { name, data_type: row[3].clone(), description: row[4].clone() });
        }
    }
    for row in session.select(DEPENDENCIES).await?.into_iter().filter(|row| row.iter().all(Option::is_some)) {
        if let Some(view) = tables.get_mut(&name_in(&row)).and_then(|table| table.view.as_mut()) {
            view.depends_on.push(name_in(&row[2..]));
        }
    }
    Ok(Scan { tables: tables.into_values().collect(), ..Scan::default() })
}
