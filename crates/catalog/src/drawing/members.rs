//! A set of nodes, and the edges among them.

use catchment_graph::NodeId;
use catchment_model::{
    NodeKind, Result,
    diagram::{Card, Difference, End},
    labels::{CarriersQuery, LabelKind},
    lineage::{Effect, Side},
};

use super::{Drawer, moments::Hop, sketch::Sketch};
use crate::reading::{Place, Sight};

/// Memory is locked for this many nodes at a time.
const NODES_A_STEP: usize = 2_000;

impl Drawer<'_> {
    pub(super) async fn sketch_label(self, kind: LabelKind, name: &str) -> Result<Sketch> {
        // A label that only hidden nodes carry does not exist.
        self.catalog
            .carriers(self.viewer, &CarriersQuery { kind, name: name.to_owned(), offset: None, limit: Some(1) })
            .await?;
        let carriers = self.catalog.carrying(kind, &self.catalog.label_and_parts(kind, name)).await?;
        self.sketch_members(carriers.into_iter().map(|(node, _)| node).collect()).await
    }

    /// None unless the reference is a group's.
    pub(super) fn members_of(self, reference: &str) -> Result<Option<Vec<NodeId>>> {
        let (id, _) = self.catalog.locate(self.viewer, None, reference)?;
        Ok(self.see(|sight| (sight.node(id).link.kind == NodeKind::Group).then(|| sight.all_members(id))))
    }

    pub(super) async fn sketch_members(self, members: Vec<NodeId>) -> Result<Sketch> {
        let members = self.sifted(members).await?;
        let mut edges = Vec::new();
        self.each_edge_among(&members, |_, source, hop| edges.push((source, hop))).await?;

        let mut sketch = Sketch::default();
        self.see(|sight| {
            // Those with edges go first, since a limit cuts from the end.
            for (source, hop) in &edges {
                let [from, to] = [*source, hop.far.node].map(|node| self.member(&mut sketch, sight, node));
                sketch.claim(sight, (from, to), Effect::Direct, hop, hop.far.node);
            }
            for &node in &members {
                self.member(&mut sketch, sight, node);
            }
        });
        Ok(sketch)
    }

    /// Those of these nodes that are visible and pass the filter, in order and once each.
    pub(super) async fn sifted(self, nodes: Vec<NodeId>) -> Result<Vec<NodeId>> {
        let (sieve, mut sifted) = (self.catalog.sieve(self.query.filter.clone()).await?, Vec::new());
        for nodes in nodes.chunks(NODES_A_STEP) {
            self.see(|sight| {
                sifted.extend(
                    nodes.iter().filter_map(|&node| sight.visible(node)).filter(|&node| sieve.passes(sight, node)),
                )
            });
        }
        sifted.sort_unstable();
        sifted.dedup();
        Ok(sifted)
    }

    /// Visits each claim between two members, with its source. Those between one pair come together.
    pub(super) async fn each_edge_among(
        self,
        members: &[NodeId],
        mut visit: impl FnMut(&Sight, NodeId, Hop),
    ) -> Result<()> {
        for sources in members.chunks(NODES_A_STEP) {
            let places: Vec<Place> = sources.iter().copied().map(Place::whole).collect();
            let hops = self.hops(None, Side::Downstream, &places).await?;
            self.see(|sight| {
                for (&source, mut hops) in sources.iter().zip(hops) {
                    hops.retain(|hop| members.binary_search(&hop.far.node).is_ok());
                    hops.sort_by_key(|hop| hop.far.node);
                    hops.into_iter().for_each(|hop| visit(sight, source, hop));
                }
            });
        }
        Ok(())
    }

    pub(super) fn member(self, sketch: &mut Sketch, sight: &Sight, id: NodeId) -> End {
        let first_known = sight.names(&id).iter().map(|&name| sight.node(name).created_at).min();
        let difference = self.moments.earlier.filter(|&earlier| first_known > Some(earlier)).map(|_| Difference::Added);
        End { card: sketch.card(Card { difference, ..Card::of(&sight.node(id).link) }, Some(id)), row: None }
    }
}
