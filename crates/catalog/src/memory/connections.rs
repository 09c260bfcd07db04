use catchment_model::{
    Result, Text, Timestamp,
    connection::SqlSettings,
    naming::{Address, Path, Platform, Reference, Titled},
};
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::{Node, NodeKey};
use crate::{fault, store::tables::connection};

/// Connections are numbered from zero and never removed.
pub type ConnectionId = i32;

#[derive(Clone)]
pub struct Connection {
    pub id: ConnectionId,
    pub name: Text,
    pub kind: String,
    pub addresses: Vec<Address>,
    /// The connection that this one turned out to be. Each of its datasets has a twin there.
    pub joined_to: Option<ConnectionId>,
    /// The names of those that turned out to be this one. [`Connections`] keeps it up to date.
    pub other_names: Vec<Text>,
    pub revised: Timestamp,
    /// Set if it runs SQL, and then with a catalog and a schema.
    pub sql: Option<SqlSettings>,
}

#[derive(Clone, Default)]
pub struct Connections {
    all: Vec<Connection>,
    by_name: HashMap<Text, ConnectionId>,
    by_address: HashMap<Address, ConnectionId>,
    /// The names of the joined ones, by what they turned out to be, which may be put later.
    joined: HashMap<ConnectionId, Vec<Text>>,
}

impl Connections {
    pub fn all(&self) -> &[Connection] {
        &self.all
    }

    pub fn get(&self, id: ConnectionId) -> &Connection {
        &self.all[id as usize]
    }

    /// The connection itself, or the one that it turned out to be.
    pub fn principal(&self, id: ConnectionId) -> &Connection {
        self.get(self.get(id).joined_to.unwrap_or(id))
    }

    pub fn named(&self, name: &str) -> Option<&Connection> {
        self.by_name.get(name).map(|&id| self.get(id))
    }

    pub fn at(&self, address: &Address) -> Option<&Connection> {
        self.by_address.get(address).map(|&id| self.get(id))
    }

    /// A connection with the next number, not yet among the others.
    pub fn blank(&self, name: &str, kind: &str, moment: Timestamp) -> Connection {
        let id = self.all.len() as ConnectionId;
        Connection {
            id,
            name: name.into(),
            kind: kind.to_owned(),
            addresses: Vec::new(),
            joined_to: None,
            other_names: Vec::new(),
            revised: moment,
            sql: None,
        }
    }

    /// Replaces a connection, or adds it if it is the next in number.
    pub fn put(&mut self, connection: Connection) {
        match self.all.get_mut(connection.id as usize) {
            Some(known) => {
                *known = connection;
                self.by_address.clear();
                self.joined.clear();
                (0..self.all.len()).for_each(|place| self.index(place));
            }
            None => {
                self.all.push(connection);
                self.index(self.all.len() - 1);
            }
        }
    }

    fn index(&mut self, place: usize) {
        let connection = &self.all[place];
        self.by_name.insert(connection.name.clone(), connection.id);
        for address in &connection.addresses {
            // Sources go on reporting to a joined connection, so that their claims keep one name and can be parted again.
            if connection.joined_to.is_some() || !self.by_address.contains_key(address) {
                self.by_address.insert(address.clone(), connection.id);
            }
        }
        let (id, principal) = (connection.id, connection.joined_to);
        if let Some(principal) = principal {
            self.joined.entry(principal).or_default().push(connection.name.clone());
        }
        for id in principal.into_iter().chain([id]) {
            if let Some(known) = self.all.get_mut(id as usize) {
                known.other_names = self.joined.get(&id).cloned().unwrap_or_default();
            }
        }
    }
}

impl Connection {
    pub fn platform(&self) -> Platform {
        Platform::of(&self.kind)
    }

    /// Whether an admin has made more of it than the first report of its address did.
    pub fn is_set_up(&self) -> bool {
        self.sql.is_some() || !matches!(&self.addresses[..], [only] if self.name.ends_with(&only.authority))
    }

    /// The reference of a dataset on this connection.
    pub fn reference(&self, path: Path) -> Reference {
        Reference::Dataset { kind: self.kind.clone(), connection: self.name.to_string(), path, column: None }
    }

    /// A titled node as it would be on this connection. Its id follows from its place, so writers who race to make it
    /// agree on its reference.
    pub fn titled(&self, Titled { shelf, title, .. }: &Titled, moment: Timestamp) -> Node {
        let key = NodeKey::titled(self.platform(), *shelf, title);
        let hash = hex::encode(Sha256::digest(format!("{}\0{}", self.name, key.path)));
        let id = [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hash[part]).join("-");
        let reference = Reference::Titled { shelf: *shelf, id, column: None };
        Node::new(&reference, key, shelf.kind(), self.id, moment).with_title(title)
    }

    pub fn from_row(row: connection::Model) -> Result<Self> {
        let addresses: Vec<(String, String)> = fault::from_json(&row.addresses)?;
        Ok(Self {
            id: row.id,
            name: row.name.into(),
            kind: row.kind,
            addresses: addresses.into_iter().map(|(kind, authority)| Address { kind, authority }).collect(),
            joined_to: row.joined_to,
            other_names: Vec::new(),
            revised: Timestamp(row.revised),
            sql: row.sql.as_deref().map(fault::from_json).transpose()?,
        })
    }

    pub fn row(&self) -> connection::Model {
        let addresses: Vec<_> = self.addresses.iter().map(|address| (&address.kind, &address.authority)).collect();
        connection::Model {
            id: self.id,
            name: self.name.to_string(),
            kind: self.kind.clone(),
            addresses: fault::to_json(&addresses),
            joined_to: self.joined_to,
            revised: self.revised.0,
            sql: self.sql.as_ref().map(fault::to_json),
        }
    }
}
