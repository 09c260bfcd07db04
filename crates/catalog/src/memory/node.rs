use catchment_graph::NodeId;
use catchment_model::{
    NodeKind, NodeLink, Result, Text, Timestamp,
    naming::{Platform, Reference, Shelf},
};

use super::{ConnectionId, Rhythm};
use crate::{
    fault,
    store::tables::{node, retirement},
};

#[derive(Clone)]
pub struct Node {
    pub link: NodeLink,
    pub connection: ConnectionId,
    pub key: NodeKey,
    /// Its name is not the one in its reference.
    has_title: bool,
    /// It has at some time failed a check or been deprecated. Only such a node's claims can tell of trouble.
    pub is_flagged: bool,
    pub created_at: Timestamp,
    pub written: Option<Written>,
    pub rhythm: Rhythm,
    /// Of a job's last run to end.
    pub outcome: Option<Outcome>,
    pub seen_at: Option<Timestamp>,
    pub retired_at: Option<Timestamp>,
}

/// What identifies a node within its connection. A job and a dataset may share a name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeKey {
    pub family: Family,
    pub path: Text,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Job,
    Dataset,
    /// Its reference is an id, and its name a title.
    Titled,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Written {
    pub at: Timestamp,
    pub by: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outcome {
    pub at: Timestamp,
    pub failed: bool,
}

#[derive(Clone, Copy)]
pub struct Retirement {
    pub node: NodeId,
    pub at: Timestamp,
    /// None for a drop.
    pub successor: Option<NodeId>,
}

impl NodeKey {
    pub fn of(reference: &Reference) -> Self {
        match reference {
            Reference::Dataset { kind, path, .. } => Self::dataset(Platform::of(kind).key(path)),
            Reference::Job { name, .. } => Self { family: Family::Job, path: name.as_str().into() },
            Reference::Titled { .. } | Reference::Other { .. } => {
                Self { family: Family::Titled, path: reference.to_string().into() }
            }
        }
    }

    pub fn dataset(path: impl Into<Text>) -> Self {
        Self { family: Family::Dataset, path: path.into() }
    }

    pub fn is_dataset(&self) -> bool {
        self.family == Family::Dataset
    }

    /// Such as `uploads/prices.csv`.
    pub fn titled(platform: Platform, shelf: Shelf, title: &str) -> Self {
        let path = format!("{}/{title}", shelf.folder());
        Self { family: Family::Titled, path: if platform.ignores_case { path.to_lowercase() } else { path }.into() }
    }
}

impl Node {
    pub fn new(
        reference: &Reference,
        key: NodeKey,
        kind: NodeKind,
        connection: ConnectionId,
        created_at: Timestamp,
    ) -> Self {
        Self {
            link: NodeLink { reference: reference.to_string().into(), name: reference.name_and_place().0.into(), kind },
            connection,
            key,
            has_title: false,
            is_flagged: false,
            created_at,
            written: None,
            rhythm: Rhythm::default(),
            outcome: None,
            seen_at: None,
            retired_at: None,
        }
    }

    pub fn with_title(self, title: &str) -> Self {
        Self { link: NodeLink { name: title.into(), ..self.link }, has_title: true, ..self }
    }

    pub fn title(&self) -> Option<&Text> {
        self.has_title.then_some(&self.link.name)
    }

    pub fn reference(&self) -> Reference {
        self.link.reference.parse().expect("a node's reference was written from a Reference")
    }

    /// Dropped or renamed, and not seen since.
    pub fn is_retired(&self) -> bool {
        self.retired_at.is_some() && self.retired_at >= self.seen_at
    }

    /// When it was last heard of, and whether it existed then. The greatest among a dataset's names speaks for all.
    pub fn last_heard(&self) -> (Option<Timestamp>, bool) {
        (self.retired_at.max(self.seen_at), !self.is_retired())
    }

    pub fn from_row(row: node::Model) -> Result<Self> {
        let (reference, kind) = (fault::from_name(&row.reference)?, fault::from_name(&row.kind)?);
        let key = match reference {
            Reference::Titled { .. } => NodeKey { family: Family::Titled, path: row.path.into() },
            _ => NodeKey::of(&reference),
        };
        let named = Self::new(&reference, key, kind, row.connection, Timestamp(row.created_at));
        let named = row.title.iter().fold(named, |node, title| node.with_title(title));
        Ok(Self {
            written: row.written_at.map(|at| Written { at: Timestamp(at), by: row.written_by.map(NodeId::from) }),
            rhythm: row.write_hours.as_deref().map(fault::from_json).transpose()?.unwrap_or_default(),
            outcome: row.ran_at.map(|at| Outcome { at: Timestamp(at), failed: row.run_failed }),
            is_flagged: row.is_flagged,
            seen_at: row.seen_at.map(Timestamp),
            retired_at: row.retired_at.map(Timestamp),
            ..named
        })
    }

    pub fn row(&self, id: NodeId, revised: Timestamp) -> node::Model {
        node::Model {
            id: id.into(),
            connection: self.connection,
            kind: <&str>::from(self.link.kind).to_owned(),
            reference: self.link.reference.to_string(),
            path: self.key.path.trim_start_matches('/').to_owned(),
            title: self.title().map(Text::to_string),
            created_at: self.created_at.0,
            written_at: self.written.map(|written| written.at.0),
            written_by: self.written.and_then(|written| written.by).map(i32::from),
            write_hours: (!self.rhythm.is_empty()).then(|| fault::to_json(&self.rhythm)),
            ran_at: self.outcome.map(|outcome| outcome.at.0),
            run_failed: self.outcome.is_some_and(|outcome| outcome.failed),
            is_flagged: self.is_flagged,
            seen_at: self.seen_at.map(|at| at.0),
            retired_at: self.retired_at.map(|at| at.0),
            revised: revised.0,
        }
    }
}

impl Retirement {
    pub fn from_row(row: retirement::Model) -> Self {
        Self { node: row.node.into(), at: Timestamp(row.at), successor: row.successor.map(NodeId::from) }
    }

    pub fn row(&self, revised: Timestamp) -> retirement::Model {
        let successor = self.successor.map(i32::from);
        retirement::Model { node: self.node.into(), at: self.at.0, successor, revised: revised.0 }
    }
}
