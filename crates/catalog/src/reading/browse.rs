//! Lists connections, their schemas or folders, and what is in each.

use std::collections::BTreeMap;

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    browse::{BrowseQuery, Folder, Listed, Listing},
    connection::ConnectionSummary,
    limits::page_size,
};
use foldhash::HashMap;

use super::Sight;
use crate::{
    Catalog, Viewer,
    memory::{Connection, ConnectionId, Family, Node, Tally},
};

impl Catalog {
    /// By name.
    pub async fn connections(&self, viewer: &Viewer) -> Result<Vec<ConnectionSummary>> {
        let viewer = viewer.clone();
        self.off_thread(move |catalog| {
            let (connections, tallies) =
                catalog.see(&viewer, None, |sight| (sight.memory.connections.clone(), sight.tallies()));
            // One connection at a time, so that a writer never waits for the whole count.
            let summary = |connection| catalog.see(&viewer, None, |sight| sight.summary(connection, &tallies));
            let mut summaries: Vec<ConnectionSummary> = connections.all().iter().filter_map(summary).collect();
            summaries.sort_by_cached_key(|summary| summary.name.to_lowercase());
            Ok(summaries)
        })
        .await
    }

    /// The same connections, without the work of counting what they hold.
    pub fn connection_names(&self, viewer: &Viewer) -> Vec<String> {
        let mut names: Vec<String> = self.see(viewer, None, |sight| {
            let listed = sight.memory.connections.all().iter().filter(|connection| sight.lists(connection));
            listed.map(|connection| connection.name.to_string()).collect()
        });
        names.sort_by_cached_key(|name| name.to_lowercase());
        names
    }

    pub async fn browse(&self, viewer: &Viewer, query: &BrowseQuery) -> Result<Listing> {
        let (offset, size) = (query.offset.unwrap_or(0) as usize, page_size(query.limit)?);
        let (asker, asked) = (viewer.clone(), query.clone());
        let (kind, folders, nodes) =
            self.off_thread(move |catalog| catalog.see(&asker, None, |sight| sight.contents(&asked))).await?;
        let total = (folders.len() + nodes.len()) as u64;
        let first_node = offset.saturating_sub(folders.len());
        let folders: Vec<Folder> = folders.into_iter().skip(offset).take(size).collect();
        let nodes: Vec<NodeId> = nodes.into_iter().skip(first_node).take(size - folders.len()).collect();
        let profiles = self.profiles(&nodes, None).await?;
        let nodes = self.see(viewer, None, |sight| {
            let listed = nodes.iter().zip(profiles).map(|(&id, profile)| Listed {
                link: sight.node(id).link.clone(),
                description: profile.notes.description,
                owners: profile.notes.owners,
                last_written_at: sight.last_written(id).map(|written| written.at),
            });
            listed.collect()
        });
        Ok(Listing { kind, folders, nodes, total })
    }
}

impl Sight<'_> {
    /// What a connection holds today, each dataset under its leading name only.
    pub(crate) fn present(&self, connection: &Connection) -> impl Iterator<Item = NodeId> {
        self.parts(connection).flat_map(|part| self.memory.nodes_of(part)).filter(|&id| self.is_present(id))
    }

    /// A connection, and those that turned out to be it.
    fn parts(&self, connection: &Connection) -> impl Iterator<Item = ConnectionId> {
        let connections = self.memory.connections.all().iter();
        connections.filter(|part| part.id == connection.id || part.joined_to == Some(connection.id)).map(|part| part.id)
    }

    /// A glob over paths, such as `*/public.*`, must not reveal connections where it finds nothing.
    fn knows(&self, connection: &Connection) -> bool {
        let (connections, id) = (&self.memory.connections, connection.id);
        self.reach.covers_whole(connections, id)
            || self.reach.covers_some(connections, id) && self.present(connection).next().is_some()
    }

    /// One that was joined to another is listed as part of that.
    fn lists(&self, connection: &Connection) -> bool {
        connection.joined_to.is_none() && self.knows(connection)
    }

    fn summary(&self, connection: &Connection, tallies: &HashMap<ConnectionId, Tally>) -> Option<ConnectionSummary> {
        let connections = &self.memory.connections;
        if !self.lists(connection) {
            return None;
        }
        let mut tally = Tally::default();
        if self.parts(connection).all(|part| self.reach.covers_whole(connections, part)) {
            tally = self.parts(connection).filter_map(|part| tallies.get(&part).copied()).fold(tally, Tally::plus);
        } else {
            self.present(connection).for_each(|id| tally.add(self.node(id), 1));
        }
        Some(ConnectionSummary {
            name: connection.name.to_string(),
            kind: connection.kind.clone(),
            addresses: connection.addresses.iter().map(ToString::to_string).collect(),
            datasets: tally.datasets as _,
            jobs: tally.jobs as _,
            others: tally.others as _,
            sql: connection.sql.clone().filter(|_| self.reach.administers(connections, connection.id)),
        })
    }

    pub fn connection(&self, name: &str) -> Result<&Connection> {
        let connections = &self.memory.connections;
        let connection =
            connections.named(name).map(|named| connections.principal(named.id)).filter(|known| self.knows(known));
        connection.ok_or_else(|| Error::NotFound(format!("connection {name:?}")))
    }

    /// The connection's kind, and the folders and nodes at the place asked for.
    fn contents(&self, query: &BrowseQuery) -> Result<(String, Vec<Folder>, Vec<NodeId>)> {
        let connection = self.connection(&query.connection)?;
        let wanted = query.folder.as_deref().unwrap_or_default();
        let wanted = if connection.platform().ignores_case { wanted.to_lowercase() } else { wanted.to_owned() };
        let mut folders: BTreeMap<&str, Folder> = BTreeMap::new();
        let mut nodes = Vec::new();
        // Jobs that run under another are listed on its page.
        for id in self
            .present(connection)
            .filter(|&id| !self.memory.links.parents(id).iter().any(|&parent| self.reaches(parent)))
        {
            let node = self.node(id);
            match folder(node) {
                folder if folder == wanted => nodes.push(id),
                folder if wanted.is_empty() => {
                    folders.entry(folder).or_insert_with(|| Folder { name: folder.to_owned(), nodes: 0 }).nodes += 1;
                }
                _ => {}
            }
        }
        Ok((connection.kind.clone(), folders.into_values().collect(), nodes))
    }
}

/// The part of a dataset's key before its own name: its schema, or its folder.
pub fn folder(node: &Node) -> &str {
    let path: &str = &node.key.path;
    if node.key.family == Family::Titled {
        return path.split_once('/').map_or("", |(shelf, _)| shelf);
    }
    let is_quoted = path.ends_with('"');
    let separator = match path.len().checked_sub(node.link.name.len() + 1) {
        _ if is_quoted => path.rfind(".\""),
        _ if node.title().is_some() => path.rfind('.'),
        Some(before) if matches!(path.as_bytes()[before], b'.' | b'/') => Some(before),
        _ => None,
    };
    separator.filter(|_| node.key.is_dataset()).map_or("", |separator| &path[..separator])
}
