//! Relations between nodes that are not lineage: being one dataset, running under a job, and being in a group.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use catchment_graph::NodeId;
use catchment_model::{Result, Timestamp};
use foldhash::HashMap;
use strum::{EnumString, IntoStaticStr};

use super::{Aliases, Memory};
use crate::{
    fault,
    store::{OPEN, tables::link},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum LinkKind {
    /// A source gave `other` as a further name of `node`.
    Symlink,
    /// `other` is on a connection that turned out to be `node`'s.
    Address,
    /// A steward merged `other` into `node`.
    Steward,
    /// A prefix rule maps `other` to `node`.
    Prefix,
    /// `node` runs under `other`.
    Parent,
    /// `node` is among what `other` holds, checks or joins.
    Member,
}

impl LinkKind {
    /// Whether it makes two names one.
    pub fn merges(self) -> bool {
        !matches!(self, Self::Parent | Self::Member)
    }
}

#[derive(Clone, Copy)]
pub struct Link {
    pub id: i64,
    pub kind: LinkKind,
    pub node: NodeId,
    pub other: NodeId,
    pub began: Timestamp,
    pub ended: Timestamp,
}

#[derive(Default)]
pub struct Links {
    /// Ended ones too.
    all: BTreeMap<i64, Link>,
    latest: HashMap<(LinkKind, NodeId, NodeId), i64>,
    parents: HashMap<NodeId, Vec<NodeId>>,
    children: HashMap<NodeId, Vec<NodeId>>,
    members: HashMap<NodeId, BTreeSet<NodeId>>,
    holders: HashMap<NodeId, BTreeSet<NodeId>>,
    aliases: Aliases,
    aliases_changed_at: Timestamp,
}

impl Links {
    pub fn open(&self) -> impl Iterator<Item = &Link> {
        self.all.values().filter(|link| link.is_open())
    }

    /// The newest such link, even if it has ended.
    pub fn latest(&self, kind: LinkKind, node: NodeId, other: NodeId) -> Option<&Link> {
        self.latest.get(&(kind, node, other)).map(|id| &self.all[id])
    }

    pub fn parents(&self, job: NodeId) -> &[NodeId] {
        self.parents.get(&job).map_or(&[], Vec::as_slice)
    }

    pub fn children(&self, job: NodeId) -> &[NodeId] {
        self.children.get(&job).map_or(&[], Vec::as_slice)
    }

    pub fn members(&self, holder: NodeId) -> impl Iterator<Item = NodeId> {
        self.members.get(&holder).into_iter().flatten().copied()
    }

    pub fn holders(&self, member: NodeId) -> impl Iterator<Item = NodeId> {
        self.holders.get(&member).into_iter().flatten().copied()
    }

    /// Which names were one dataset at a past moment, or are now.
    pub fn aliases(&self, as_of: Option<Timestamp>, memory: &Memory) -> Cow<'_, Aliases> {
        match as_of.filter(|&moment| moment < self.aliases_changed_at) {
            Some(moment) => {
                Cow::Owned(Aliases::from_links(self.all.values().filter(|link| link.merged_at(moment)), memory))
            }
            None => Cow::Borrowed(&self.aliases),
        }
    }

    /// `reranked` are nodes that changed in ways that may alter which name leads their group.
    pub(super) fn apply(&mut self, links: Vec<Link>, reranked: &[NodeId], memory: &Memory) {
        let mut merges = Vec::new();
        for link in links {
            let is_new = self.all.insert(link.id, link).is_none();
            self.latest.insert((link.kind, link.node, link.other), link.id);
            if link.kind.merges() {
                self.aliases_changed_at =
                    self.aliases_changed_at.max(if link.is_open() { link.began } else { link.ended });
                merges.push(link);
            } else if link.kind == LinkKind::Member {
                for (sets, own, far) in
                    [(&mut self.members, link.other, link.node), (&mut self.holders, link.node, link.other)]
                {
                    let set = sets.entry(own).or_default();
                    if link.is_open() {
                        set.insert(far)
                    } else {
                        set.remove(&far)
                    };
                }
            } else if is_new {
                self.parents.entry(link.node).or_default().push(link.other);
                self.children.entry(link.other).or_default().push(link.node);
            }
        }
        if merges.iter().all(Link::is_open) {
            merges.iter().for_each(|link| self.aliases.join(link, memory));
            reranked.iter().for_each(|&node| self.aliases.rerank(node, memory));
        } else {
            self.aliases = Aliases::from_links(self.open().filter(|link| link.kind.merges()), memory);
        }
    }
}

impl Link {
    pub fn is_open(&self) -> bool {
        self.ended.0 == OPEN
    }

    fn merged_at(&self, moment: Timestamp) -> bool {
        self.kind.merges() && (self.began..self.ended).contains(&moment)
    }

    pub fn from_row(row: link::Model) -> Result<Self> {
        Ok(Self {
            id: row.id,
            kind: fault::from_name(&row.kind)?,
            node: row.node.into(),
            other: row.other.into(),
            began: Timestamp(row.began),
            ended: Timestamp(row.ended),
        })
    }

    pub fn row(&self, revised: Timestamp) -> link::Model {
        link::Model {
            id: self.id,
            kind: <&str>::from(self.kind).to_owned(),
            node: self.node.into(),
            other: self.other.into(),
            began: self.began.0,
            ended: self.ended.0,
            revised: revised.0,
        }
    }
}
