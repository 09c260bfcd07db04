//! What a reader learns of an edge, besides its ends.

use std::hash::Hash;

use catchment_graph::NodeId;
use catchment_model::{
    Text, Timestamp,
    lineage::{Authorship, Derivation, Edge, Side, WriterKind},
};
use foldhash::HashMap;

use super::Sight;
use crate::memory::Claim;

#[derive(Clone)]
pub struct Attribution {
    pub writer: i64,
    pub kind: WriterKind,
    /// Its reference and user, unless it is out of reach.
    named: Option<(Text, Text)>,
    title: Option<Text>,
    /// The node that wrote it, unless that is out of reach.
    pub node: Option<NodeId>,
    pub at: Timestamp,
    calls: Option<u64>,
    pub has_columns: bool,
    /// Column edges only: how, and by what expression.
    pub column: Option<Box<(Derivation, Option<Text>)>>,
}

impl Sight<'_> {
    pub(super) fn attribution(&self, claim: &Claim) -> Attribution {
        let is_named = claim.writer_node.is_none_or(|writer| self.reaches(writer));
        let node = claim.writer_node.filter(|_| is_named);
        Attribution {
            // Hidden writers all look alike, so that they cannot be counted.
            writer: if is_named { claim.writer } else { 0 },
            kind: claim.writer_kind,
            named: is_named.then(|| (claim.writer_ref.clone(), claim.written_by.clone())),
            title: node.filter(|_| claim.is_titled).and_then(|node| self.node(node).title().cloned()),
            node,
            at: claim.written_at,
            calls: Some(claim.calls).filter(|&calls| calls > 0),
            has_columns: claim.has_columns,
            column: None,
        }
    }

    /// The job, script or flow that wrote an edge. A dataset that declares its own sources is none.
    pub fn job_of(&self, attribution: &Attribution) -> Option<NodeId> {
        attribution.node.filter(|&node| self.node(node).link.kind.is_process())
    }
}

impl Attribution {
    pub fn is_named(&self) -> bool {
        self.named.is_some()
    }

    pub fn authorship(&self) -> Authorship {
        let (writer_ref, written_by) = self.named.clone().unzip();
        let writer_title = self.title.clone();
        Authorship {
            writer_kind: self.kind,
            writer_ref,
            writer_title,
            written_by,
            written_at: Some(self.at),
            calls: self.calls,
        }
    }

    pub(super) fn into_edge(self, source: Text, target: Text, direction: Side, depth: u32) -> Edge {
        let (writer_ref, written_by) = self.named.unzip();
        let (how, expression) = self.column.map(|column| *column).unzip();
        let (writer_kind, written_at, expression) = (self.kind, self.at, expression.flatten());
        Edge {
            source,
            target,
            writer_kind,
            writer_ref,
            writer_title: self.title,
            written_by,
            written_at,
            calls: self.calls,
            depth,
            direction,
            how,
            expression,
        }
    }
}

/// Keeps the latest of the hops that a reader could not tell apart, with the calls of them all.
pub fn distinct<K: Clone + Eq + Hash>(mut all: Vec<(K, Attribution)>) -> Vec<(K, Attribution)> {
    all.sort_by_key(|(_, hop)| std::cmp::Reverse(hop.at));
    let (mut hops, mut places) = (Vec::<(K, Attribution)>::with_capacity(all.len()), HashMap::default());
    for (far, hop) in all {
        let place = *places.entry((far.clone(), hop.writer, hop.kind, hop.column.clone())).or_insert(hops.len());
        match hops.get_mut(place) {
            Some((_, kept)) => kept.calls = kept.calls.zip(hop.calls).map(|(kept, more)| kept + more),
            None => hops.push((far, hop)),
        }
    }
    hops
}
