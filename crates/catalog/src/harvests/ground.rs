//! What the catalog already knows that a source's SQL is read against.

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    connection::SqlSettings,
    facts::Column,
    harvest::{Description, Unread},
    naming::{Path, Reference},
};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    said::{self, NOW},
    writer_of,
};
use crate::{
    Catalog, Viewer,
    profile::Profile,
    store::{Among, OPEN, tables::claim},
};

/// A connection, as the SQL of a source needs to know it.
pub struct Ground {
    pub kind: String,
    pub sql: Option<SqlSettings>,
    /// What OpenLineage calls it.
    pub namespace: String,
}

impl Catalog {
    pub fn ground(&self, viewer: &Viewer, connection: &str) -> Result<Ground> {
        self.see(&viewer.looking_up(), None, |sight| {
            let known = sight.connection(connection)?;
            let namespace =
                known.addresses.first().map_or_else(|| format!("{}://{}", known.kind, known.name), ToString::to_string);
            Ok(Ground { kind: known.kind.clone(), sql: known.sql.clone(), namespace })
        })
    }

    /// The columns of a connection's tables, by every account but that of the source `except`.
    pub async fn known_tables(
        &self,
        viewer: &Viewer,
        connection: &str,
        except: Option<&str>,
    ) -> Result<Vec<(Path, Vec<Column>)>> {
        let viewer = viewer.looking_up();
        let (connection, except) = (connection.to_owned(), except.map(writer_of));
        self.apart(async move |catalog| {
            let tables: Vec<(Reference, Vec<i32>)> = catalog.see(&viewer, None, |sight| {
                let named = |id: NodeId| (sight.node(id).reference(), sight.stored_names(id));
                sight.connection(&connection).map_or_default(|known| sight.present(known).map(named).collect())
            });
            let open =
                claim::Entity::find().filter(claim::Column::Ended.eq(OPEN)).filter(claim::Column::Aspect.eq("columns"));
            let names = tables.iter().flat_map(|(_, names)| names).copied();
            let mut claims: HashMap<i32, Vec<claim::Model>> = HashMap::default();
            for row in open.among(catalog.reader(), claim::Column::Node, names).await? {
                claims.entry(row.node).or_default().extend(Some(row).filter(|row| Some(row.writer) != except));
            }
            let mut known = Vec::new();
            for (reference, names) in tables {
                if let Reference::Dataset { path, .. } = reference {
                    known.push((
                        path,
                        Profile::new(names.iter().filter_map(|name| claims.get(name)).flatten())?.columns,
                    ));
                }
            }
            Ok(known)
        })
        .await
    }

    /// The columns that a source last gave to the tables in these parts, so that what reads those can still be followed.
    pub async fn unread_tables(
        &self,
        viewer: &Viewer,
        source: &str,
        unread: &[Unread],
    ) -> Result<Vec<(Path, Vec<Column>)>> {
        if unread.is_empty() {
            return Ok(Vec::new());
        }
        let items = said::items(self.reader(), writer_of(source), NOW).await?;
        let nodes: Vec<NodeId> =
            items.into_iter().filter(|(_, item)| item.is_within(unread)).map(|(node, _)| node).collect();
        let sayings = said::load(self.reader(), &[writer_of(source)], &nodes, NOW).await?;
        Ok(self.see(&viewer.looking_up(), None, |sight| {
            let table = |((_, node), said): ((i64, NodeId), said::Said)| {
                let Reference::Dataset { path, .. } = sight.visible(node).map(|_| sight.node(node).reference())? else {
                    return None;
                };
                Some((path, Description::new(said.facts.iter().map(|fact| &fact.what)).columns))
            };
            sayings.into_iter().filter_map(table).collect()
        }))
    }
}
