//! Single hops, with stewards' corrections applied.

use catchment_graph::NodeId;
use catchment_model::{
    corrections::Corrected,
    lineage::{Side, WriterKind},
    naming::column_key,
};
use foldhash::HashSet;

use super::Sight;
use crate::memory::{Claim, RuleBody};

impl Sight<'_> {
    /// The node at the far end of a claim, unless it is out of reach or a steward has hidden the edge.
    pub fn far_end(&self, near: NodeId, side: Side, far: NodeId, claim: &Claim) -> Option<NodeId> {
        let far = self.visible(far)?;
        let (source, target) = side.ends(near, far);
        (claim.writer_kind == WriterKind::Manual || !self.is_hidden(source, target, None)).then_some(far)
    }

    /// Hiding an edge hides its column edges too. `columns` are keys.
    pub fn is_hidden(&self, source: NodeId, target: NodeId, columns: Option<(&str, &str)>) -> bool {
        let rules = &self.memory.rules;
        let are_these = |(from, to): &(String, String)| columns == Some((&column_key(from), &column_key(to)));
        rules.hides_any()
            && self.names(&target).iter().flat_map(|&name| rules.hidden_into(name, self.as_of)).any(
                |(hidden, columns)| self.names(&source).contains(&hidden) && columns.as_ref().is_none_or(are_these),
            )
    }

    /// The nodes one hop away now, some perhaps more than once. A job's are its inputs and outputs.
    pub fn hops_from<'a>(&'a self, near: &'a NodeId, side: Side) -> impl Iterator<Item = NodeId> {
        let graph = &self.memory.graph;
        let touching = self.names(near).iter().flat_map(move |&name| graph.edges(name, side));
        let authored = graph.authored_by(*near).filter(|_| self.node(*near).link.kind.is_process());
        let authored = authored.map(move |(source, target, claim)| (side.far_end(source, target), claim));
        touching
            .chain(authored)
            .filter_map(move |(far, claim)| self.far_end(*near, side, far, claim))
            .filter(move |far| far != near)
    }

    pub fn neighbour_count(&self, near: NodeId, side: Side) -> u32 {
        self.hops_from(&near, side).collect::<HashSet<_>>().len() as u32
    }

    /// The corrections of edges into and out of a node.
    pub fn corrections(&self, id: NodeId) -> Vec<Corrected> {
        let held = self.memory.rules.all().iter().filter(|rule| rule.holds(self.as_of));
        let corrections = held.filter_map(|rule| match &rule.body {
            RuleBody::Correction { source, target, columns, correction }
                if [source, target].iter().any(|end| self.names(&id).contains(end)) =>
            {
                let (source, target) = self.link(*source).zip(self.link(*target))?;
                let (columns, correction) = (columns.clone(), correction.clone());
                Some(Corrected { source, target, columns, correction, by: rule.author.clone(), at: rule.began })
            }
            _ => None,
        });
        corrections.collect()
    }
}
