//! Single hops, with stewards' corrections applied.

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    corrections::Corrected,
    diagram::{Neighbours, NeighboursQuery},
    limits::page_size,
    lineage::{Side, WriterKind},
    naming::column_key,
};
use foldhash::HashSet;

use super::{Course, Sight};
use crate::{
    Catalog, Viewer,
    memory::{Claim, RuleBody},
};

impl Catalog {
    pub async fn neighbours(&self, viewer: &Viewer, query: NeighboursQuery) -> Result<Neighbours> {
        let (hub, _) = self.locate(viewer, query.as_of, &query.reference)?;
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            let hops = catalog.hops(Course::of_nodes(&viewer, query.as_of, Some(hub)), query.side, &[hub]).await?;
            let (text, nodes) = (query.text.trim().to_lowercase(), hops.iter().flatten().map(|(far, _)| *far));
            let mut links = catalog.see(&viewer, query.as_of, |sight| {
                sight.links(nodes.filter(|&id| sight.node(id).key.path.to_lowercase().contains(&text)))
            });
            let except: HashSet<_> = query.except.iter().collect();
            links.retain(|link| !except.contains(&link.reference));
            let (total, offset) = (links.len() as u64, query.offset.unwrap_or(0) as usize);
            Ok(Neighbours { links: links.into_iter().skip(offset).take(page_size(None)?).collect(), total })
        })
        .await
    }
}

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
        self.claims_now(near, side, true)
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
