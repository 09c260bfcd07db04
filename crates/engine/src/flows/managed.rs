//! The tables whose stamps can be read: flows' targets, and those that an admin has adopted.

use std::{
    collections::{BTreeSet, HashSet},
    sync::LazyLock,
};

use catchment_catalog::{OwnRows, Viewer, fault, save_all, table};
use catchment_model::{
    Error, Result, access::Action, connection::TRINO, formats::without_nul, naming::Reference, records::Adoption,
    sql::TableName,
};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter};

use super::places::MANAGED_PREFIX;
use crate::{
    Engine,
    connections::Dataset,
    files::embedded_table,
    tables::{Definition, Swap, in_full},
};

/// In place of a flow's reference.
const ADOPTED: &str = "";
/// PostgreSQL ignores the rest of a name.
const POSTGRES_NAME_BYTES: usize = 63;

table!(
    managed_table, "managed_tables", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub dataset: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub flow: String,
        /// The last part of its name.
        pub name: String,
        /// A JSON list of the references of nodes that whoever reads its rows must reach too.
        pub guards: String,
    }
);
use managed_table::{Column, Entity, Model};

/// Without `guards`, it keeps those that it has.
pub fn manage(table: &Dataset, flow: &str, guards: Option<&[String]>) -> OwnRows {
    let row = Model {
        dataset: table.reference().to_string(),
        flow: flow.to_owned(),
        name: table.name.path().last().to_owned(),
        guards: fault::to_json(&guards.unwrap_or_default()),
    };
    let keeps = guards.is_none();
    Box::new(move |txn| {
        Box::pin(async move {
            if keeps && rows_where(txn, Column::Dataset, &row.dataset).await?.iter().any(|known| known.flow == row.flow)
            {
                return Ok(());
            }
            save_all(txn, vec![row]).await
        })
    })
}

async fn rows_where(db: &impl ConnectionTrait, column: Column, value: &str) -> Result<Vec<Model>> {
    Entity::find().filter(column.eq(without_nul(value))).all(db).await.map_err(fault::store)
}

impl Engine {
    pub async fn adopt(&self, viewer: &Viewer, adoption: &Adoption) -> Result<()> {
        let table = self.adoptable(viewer, adoption)?;
        self.columns(viewer, &table.connection, &table.name).await?;
        self.catalog.write_rows(manage(&table, ADOPTED, None)).await
    }

    pub async fn disown(&self, viewer: &Viewer, adoption: &Adoption) -> Result<()> {
        let row = Entity::delete_by_id((self.adoptable(viewer, adoption)?.reference().to_string(), ADOPTED.to_owned()));
        self.catalog
            .write_rows(Box::new(|txn| Box::pin(async { row.exec(txn).await.map(drop).map_err(fault::store) })))
            .await
    }

    fn adoptable(&self, viewer: &Viewer, Adoption { connection, table }: &Adoption) -> Result<Dataset> {
        viewer.require(Action::Admin)?;
        let connection = self.catalog.sql_connection(viewer, connection)?;
        let id = in_full(&connection, table)?;
        if !id.name.segments()[2].starts_with(MANAGED_PREFIX) || connection.kind == TRINO {
            return Err(Error::Invalid(format!(
                "only an embedded or PostgreSQL table named {MANAGED_PREFIX}… can be adopted"
            )));
        }
        Ok(Dataset { kind: connection.kind, ..id.dataset() })
    }

    /// Whether or not anyone may see them.
    pub(super) async fn managed_called(&self, name: &str) -> Result<Vec<Dataset>> {
        let rows = rows_where(self.catalog.reader(), Column::Name, name).await?;
        let tables: BTreeSet<Dataset> = rows.iter().filter_map(|row| dataset_of(&row.dataset)).collect();
        Ok(tables.into_iter().collect())
    }

    /// An embedded table holds its own too, since SQL can rename it.
    pub(super) async fn managed_guards(&self, table: &Dataset) -> Result<Vec<String>> {
        let rows = rows_where(self.catalog.reader(), Column::Dataset, &table.reference().to_string()).await?;
        Ok(rows.iter().map(|row| fault::from_json(&row.guards)).collect::<Result<Vec<Vec<String>>>>()?.concat())
    }

    /// It goes by words, not by an analysis, since a table can be named in a string or in SQL that only PostgreSQL reads.
    pub(crate) async fn pass_guards_named_in(&self, viewer: &Viewer, connection: &str, sql: &str) -> Result<()> {
        let guarded = Entity::find().filter(Column::Guards.ne("[]")).all(self.catalog.reader()).await;
        let named = LazyLock::new(|| HashSet::<String>::from_iter(words(sql)));
        for row in guarded.map_err(fault::store)? {
            if let Some(table) = dataset_of(&row.dataset).filter(|table| table.connection == connection)
                && words(&row.name).next().is_some_and(|name| named.contains(&name))
            {
                self.pass_guards(viewer, &table.name, &fault::from_json::<Vec<String>>(&row.guards)?)?;
            }
        }
        Ok(())
    }

    /// Opens what a flow has loaded, as far as it is open to the viewer.
    pub(crate) fn lift_flow_guards(&self, viewer: &Viewer, flow: String) -> OwnRows {
        let (engine, viewer) = (self.clone(), viewer.clone());
        Box::new(move |txn| {
            Box::pin(async move {
                for row in rows_where(txn, Column::Flow, &flow).await? {
                    let own: Vec<String> = fault::from_json(&row.guards)?;
                    if engine.pass_guards(&viewer, &"", &own).is_err() {
                        continue;
                    }
                    if let Some(id) = embedded_table(&row.dataset)
                        && let Some(mut table) = id.stored(txn).await?
                    {
                        let guards = table.definition.guards.drain(..).filter(|guard| !own.contains(guard)).collect();
                        Swap { id, from: Some(table.version), to: Some(Definition { guards, ..table.definition }) }
                            .apply(txn)
                            .await?;
                    }
                    save_all(txn, vec![Model { guards: "[]".into(), ..row }]).await?;
                }
                Ok(())
            })
        })
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.map(|word| word[..word.floor_char_boundary(POSTGRES_NAME_BYTES)].to_ascii_lowercase())
}

pub fn dataset_of(reference: &str) -> Option<Dataset> {
    let Reference::Dataset { kind, connection, path, .. } = reference.parse().ok()? else { return None };
    Some(Dataset { kind, connection, name: TableName::new(path.segments()) })
}
