//! Who may run SQL where. The engine asks, and does the running.

use catchment_graph::NodeId;
use catchment_model::{
    Error, NodeKind, Result,
    access::Action,
    connection::{CLEANED, EMBEDDED, LANDED, SqlSettings},
    naming::{Path, Reference},
    record::QueryAvailability,
    sql::TableName,
};

use crate::{Catalog, Viewer, memory::Connection, reading::Sight};

/// A connection that runs SQL.
#[derive(Clone)]
pub struct SqlConnection {
    pub name: String,
    pub kind: String,
    pub settings: SqlSettings,
}

impl SqlConnection {
    pub fn default_catalog(&self) -> &str {
        self.settings.catalogs.first().map_or("", String::as_str)
    }

    pub fn default_schema(&self) -> &str {
        self.settings.schema.as_deref().unwrap_or_default()
    }

    pub fn has_catalog(&self, name: &str) -> bool {
        self.settings.catalogs.iter().any(|catalog| catalog == name)
            || self.kind == EMBEDDED && [LANDED, CLEANED].contains(&name)
    }
}

impl Catalog {
    /// The connection, if the viewer's reach lets them send it SQL. Their rights are for the caller to check.
    pub fn sql_connection(&self, viewer: &Viewer, name: &str) -> Result<SqlConnection> {
        self.see(viewer, None, |sight| {
            let connections = &sight.memory.connections;
            let named = connections.named(name).map(|named| connections.principal(named.id));
            let known = named.filter(|connection| sight.knows_of(viewer, connection));
            usable(viewer, known.ok_or_else(|| Error::NotFound(format!("connection {name:?}")))?)
        })
    }

    /// All such connections, by name.
    pub fn sql_connections(&self, viewer: &Viewer) -> Vec<SqlConnection> {
        let mut connections: Vec<SqlConnection> = self.see(viewer, None, |sight| {
            let all = sight.memory.connections.all().iter();
            let known = all.filter(|connection| connection.sql.is_some() && sight.knows_of(viewer, connection));
            known.filter_map(|connection| usable(viewer, connection).ok()).collect()
        });
        connections.sort_by(|a, b| a.name.cmp(&b.name));
        connections
    }

    /// Whether the viewer's globs cover a dataset of this name. It need not exist.
    pub fn reaches(&self, viewer: &Viewer, connection: &str, path: &Path) -> bool {
        let connections = self.memory.read().connections.clone();
        connections.named(connection).is_some_and(|named| viewer.coverage(named).covers(&named.platform().key(path)))
    }
}

fn usable(viewer: &Viewer, connection: &Connection) -> Result<SqlConnection> {
    let name = connection.name.to_string();
    let Some(settings) = connection.sql.clone() else {
        return Err(Error::Invalid(format!("the connection {name:?} does not run SQL")));
    };
    if connection.kind != EMBEDDED && !viewer.coverage(connection).is_whole() {
        return Err(Error::Forbidden(format!(
            "SQL on {name:?} can read all of it, and your persona reaches only a part"
        )));
    }
    Ok(SqlConnection { name, kind: connection.kind.clone(), settings })
}

impl Sight<'_> {
    /// A glob that spells out a connection's name tells of it, though nothing there is in reach yet.
    fn knows_of(&self, viewer: &Viewer, connection: &Connection) -> bool {
        let (coverage, prefix) = (viewer.coverage(connection), format!("{}/", connection.name));
        let is_spelt_out = || viewer.identity().rights.connections.iter().any(|glob| glob.starts_with(&prefix));
        coverage.is_whole() || coverage.is_some() && (is_spelt_out() || self.present(connection).next().is_some())
    }

    pub(crate) fn query_availability(&self, viewer: &Viewer, id: NodeId) -> QueryAvailability {
        let names = self.names(&id).iter().filter(|&&name| name != id && self.reaches(name));
        let mut others = names.filter_map(|&name| self.queried_as(viewer, name).ok());
        let found = self.queried_as(viewer, id).or_else(|reason| others.next().ok_or(reason));
        let found = if self.retired_name(id).is_some() { Err("it no longer exists".to_owned()) } else { found };
        let (connection, query_table) = found.clone().ok().unzip();
        QueryAvailability { available: found.is_ok(), connection, query_table, reason: found.err() }
    }

    /// The connection and the name in SQL, or why there are none.
    fn queried_as(&self, viewer: &Viewer, id: NodeId) -> Result<(String, String), String> {
        let node = self.node(id);
        let connection = self.memory.connections.principal(node.connection);
        let (
            Reference::Dataset { path, .. },
            NodeKind::Table | NodeKind::View | NodeKind::RegisteredTable | NodeKind::Entity,
        ) = (node.reference(), node.link.kind)
        else {
            return Err("it is not a table or a view".into());
        };
        let usable = usable(viewer, connection).map_err(|refusal| refusal.to_string())?;
        viewer.require(Action::Query).map_err(|refusal| refusal.to_string())?;
        let name = TableName::new(Path::parse(&connection.platform().key(&path)).segments());
        match name.segments() {
            [catalog, _, _] if usable.has_catalog(catalog) => Ok((usable.name, name.to_sql())),
            _ => Err("it is not in a catalog that its connection queries".into()),
        }
    }
}
