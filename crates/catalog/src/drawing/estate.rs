//! The whole estate as a map: connections, which open into schemas, which open into datasets.

use std::{cmp::Reverse, collections::BTreeMap};

use catchment_graph::NodeId;
use catchment_model::{
    Result, Text,
    diagram::{Card, End, Shape},
    limits::FOLDER_CARDS,
    lineage::Effect,
};
use foldhash::HashMap;

use super::{Drawer, sketch::Sketch};
use crate::reading::{Sight, folder};

/// The nodes of each schema of each connection. Those in no schema are under the empty name.
type Tree<'a> = BTreeMap<&'a Text, BTreeMap<&'a str, Vec<NodeId>>>;

/// The map so far, and the card that stands for each node.
struct Map<'a> {
    drawer: Drawer<'a>,
    sketch: Sketch,
    ends: HashMap<NodeId, End>,
    /// How many claims touch each node.
    degrees: Vec<u32>,
}

impl Drawer<'_> {
    pub(super) async fn sketch_estate(self) -> Result<Sketch> {
        let count = self.see(|sight| sight.memory.graph.node_count());
        let members = self.sifted((0..count as u32).map(NodeId).collect()).await?;
        let mut map =
            Map { drawer: self, sketch: Sketch::default(), ends: HashMap::default(), degrees: vec![0; count] };
        let mut edges = Vec::new();
        self.each_edge_among(&members, |_, source, hop| {
            [source, hop.far.node].iter().for_each(|end| map.degrees[end.0 as usize] += 1);
            edges.push((source, hop.far.node, hop.held));
        })
        .await?;
        self.see(|sight| map.add_connections(sight, &members));

        let Map { mut sketch, ends, .. } = map;
        let mut last = None;
        for (source, target, held) in edges.into_iter().filter(|(source, target, _)| ends[source] != ends[target]) {
            let known = sketch.diagram.wires.len();
            let is_new_pair = last.replace((source, target)) != Some((source, target));
            sketch.wire((ends[&source], ends[&target]), Effect::Direct, held).edges += u32::from(is_new_pair);
            // A new wire counts its first edge itself.
            sketch.diagram.wires[known..].iter_mut().for_each(|wire| wire.edges = 1);
        }
        // Between two datasets, a wire also says who wrote it.
        let mut shown: Vec<NodeId> = sketch.nodes.iter().flatten().copied().collect();
        shown.sort_unstable();
        self.each_edge_among(&shown, |sight, source, hop| {
            sketch.claim(sight, (ends[&source], ends[&hop.far.node]), Effect::Direct, &hop, hop.far.node);
        })
        .await?;
        Ok(sketch)
    }
}

impl Map<'_> {
    fn add_connections(&mut self, sight: &Sight, members: &[NodeId]) {
        let mut tree = Tree::new();
        for &id in members {
            let node = sight.node(id);
            // A job is on the map only as the end of an edge, and so is a dataset that has gone.
            let has_gone = sight
                .retired_name(id)
                .is_some_and(|name| sight.as_of.is_none_or(|moment| sight.node(name).retired_at <= Some(moment)));
            if self.degrees[id.0 as usize] > 0 || !(node.link.kind.is_process() || has_gone) {
                tree.entry(sight.connection_name(id)).or_default().entry(folder(node)).or_default().push(id);
            }
        }
        for (connection, mut schemas) in tree {
            let whole = folder_card(connection, None, schemas.values().map(Vec::len).sum());
            if !self.is_opened(&whole) {
                self.add_folder(whole, schemas.into_values().flatten());
                continue;
            }
            let loose = schemas.remove("").unwrap_or_default();
            self.add_nodes(sight, &whole, loose);
            let mut schemas = Vec::from_iter(schemas);
            schemas.sort_by_key(|(_, nodes)| Reverse(nodes.len()));
            let rest = schemas.split_off(schemas.len().min(FOLDER_CARDS));
            for (schema, nodes) in schemas {
                let part = Card { parent: parent(&whole), ..folder_card(connection, Some(schema), nodes.len()) };
                if self.is_opened(&part) { self.add_nodes(sight, &part, nodes) } else { self.add_folder(part, nodes) }
            }
            self.add_rest(&whole, "schemas", rest.into_iter().flat_map(|(_, nodes)| nodes).collect());
        }
    }

    /// Those with most edges get cards of their own.
    fn add_nodes(&mut self, sight: &Sight, folder: &Card, mut nodes: Vec<NodeId>) {
        nodes.sort_by_key(|node| Reverse(self.degrees[node.0 as usize]));
        let rest = nodes.split_off(nodes.len().min(FOLDER_CARDS));
        for node in nodes {
            let end = self.drawer.member(&mut self.sketch, sight, node);
            self.sketch.diagram.cards[end.card].parent = parent(folder);
            self.ends.insert(node, end);
        }
        self.add_rest(folder, "datasets", rest);
    }

    fn add_rest(&mut self, folder: &Card, what: &str, rest: Vec<NodeId>) {
        let Shape::Folder { connection, schema, .. } = folder.shape.clone() else { return };
        let shape = Shape::Folder { connection, schema, nodes: rest.len() as u32, opens: false };
        let card = Card::new(format!("{}:other {what}", folder.key).into(), format!("other {what}").into(), shape);
        if !rest.is_empty() {
            self.add_folder(Card { parent: parent(folder), ..card }, rest);
        }
    }

    fn add_folder(&mut self, card: Card, nodes: impl IntoIterator<Item = NodeId>) {
        let end = End { card: self.sketch.card(card, None), row: None };
        self.ends.extend(nodes.into_iter().map(|node| (node, end)));
    }

    fn is_opened(&self, folder: &Card) -> bool {
        self.drawer.query.opened.iter().any(|key| **key == *folder.key)
    }
}

fn folder_card(connection: &Text, schema: Option<&str>, nodes: usize) -> Card {
    // Quoted, so that no two pairs of names make one key.
    let key = format!("folder:{:?}{}", &**connection, schema.map_or_default(|name| format!("/{name:?}")));
    let name = schema.map_or_else(|| connection.clone(), |name| name.trim_start_matches('/').into());
    let shape = Shape::Folder {
        connection: connection.clone(),
        schema: schema.map(Text::from),
        nodes: nodes as u32,
        opens: true,
    };
    Card::new(key.into(), name, shape)
}

fn parent(folder: &Card) -> Option<(Text, Text)> {
    Some((folder.key.clone(), folder.name.clone()))
}
