//! Connections as an admin sets them up.

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    access::Action,
    connection::{ConnectionSettings, SqlSettings},
    naming::{Address, Platform, check_label, check_name},
};

use crate::{
    Catalog, Viewer,
    commit::{Author, Commit},
    memory::{Connection, ConnectionId, Link, LinkKind},
};

impl Catalog {
    /// Creates or changes a connection. An address that sources have already reported under joins their graph to this
    /// connection's, and taking the address away parts the two again.
    ///
    /// The engine checks and completes the SQL settings first: with no catalog among them, the connection runs no SQL.
    /// `server` is where it runs SQL, if elsewhere.
    pub async fn put_connection(
        &self,
        viewer: &Viewer,
        name: &str,
        settings: ConnectionSettings,
        server: Option<Address>,
    ) -> Result<()> {
        viewer.require(Action::Admin)?;
        check_label("kind", &settings.kind)?;
        let kind = Platform::kind_of_scheme(&settings.kind);
        let mut commit = self.begin().await?;
        let connections = commit.draft.connections.clone();
        let mut connection = match connections.named(name) {
            Some(known) => known.clone(),
            None => check_label("name", name).map(|()| connections.blank(name, &kind, commit.moment))?,
        };
        if !viewer.coverage(&connection).is_whole() {
            return Err(Error::Forbidden(format!(
                "your persona does not reach the whole of a connection named {name:?}"
            )));
        }
        if connection.kind != kind && connection.kind != settings.kind {
            return Err(Error::Conflict(format!(
                "{name:?} is a {} connection, and its kind cannot change",
                connection.kind
            )));
        }
        if let Some(principal) = connection.joined_to {
            return Err(Error::Conflict(format!(
                "{name:?} is part of {:?}; change that",
                &*connections.get(principal).name
            )));
        }
        if let Some(addresses) = settings.addresses {
            connection.addresses = addresses.iter().map(|address| parse_address(address)).collect::<Result<_>>()?;
        }
        // Sources report on the server under its address, unless an admin has given that to another connection.
        let is_taken = |address: &Address| {
            connections.all().iter().any(|other| other.addresses.contains(address) && other.is_set_up())
        };
        connection
            .addresses
            .extend(server.filter(|address| !is_taken(address) && !connection.addresses.contains(address)));
        if settings.sql != SqlSettings::default() {
            connection.sql = Some(settings.sql).filter(|sql| !sql.catalogs.is_empty());
        }
        commit.draft.put_connection(connection.clone());
        for other in connections.all().iter().filter(|other| other.id != connection.id) {
            let shared = other.addresses.iter().filter(|address| connection.addresses.contains(address)).count();
            let is_joinable = shared == other.addresses.len()
                && other.sql.is_none()
                && !connections.all().iter().any(|c| c.joined_to == Some(other.id));
            match other.joined_to {
                Some(principal) if principal == connection.id && shared == 0 => part(&mut commit, viewer, other),
                Some(principal) if principal == connection.id => {}
                _ if shared == 0 => {}
                None if is_joinable && viewer.coverage(other).is_whole() => {
                    join(&mut commit, viewer, other, connection.id)
                }
                _ => return Err(Error::Conflict("one of these addresses belongs to another connection".into())),
            }
        }
        commit.log_administration(viewer.name(), format!("set connection {name:?}"));
        commit.finish().await
    }
}

fn parse_address(text: &str) -> Result<Address> {
    check_name(text).map_err(|error| Error::Invalid(format!("addresses: each {error}")))?;
    let address = Address::parse(text);
    if address.authority.contains('@') && address.platform().default_port.is_some() {
        return Err(Error::Invalid("addresses: an address holds no user name or password".into()));
    }
    Ok(address)
}

fn join(commit: &mut Commit, viewer: &Viewer, joined: &Connection, principal: ConnectionId) {
    let author = Author::person(viewer);
    commit.draft.put_connection(Connection { joined_to: Some(principal), ..joined.clone() });
    let mark = commit.draft.mark();
    let nodes: Vec<NodeId> = commit.draft.memory.read().nodes_of(joined.id).collect();
    let twins: Vec<_> = nodes.into_iter().filter_map(|node| Some((commit.draft.twin(node)?, node))).collect();
    commit.log_discoveries(&author, &mark);
    for (twin, node) in twins {
        commit.link(&author, LinkKind::Address, twin, node);
    }
}

fn part(commit: &mut Commit, viewer: &Viewer, joined: &Connection) {
    commit.draft.put_connection(Connection { joined_to: None, ..joined.clone() });
    let links: Vec<Link> = {
        let memory = commit.draft.memory.read();
        let is_twin = |link: &&Link| link.kind == LinkKind::Address && memory.node(link.other).connection == joined.id;
        memory.links.open().filter(is_twin).copied().collect()
    };
    commit.part(&Author::person(viewer), links);
}
