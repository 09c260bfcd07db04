use catchment_graph::NodeId;
use catchment_model::{access::Action, lineage::WriterKind};
use sha2::{Digest, Sha256};

use crate::{Viewer, access::Reach, commit::Author, draft::Draft};

/// The numbers below it stand for whole kinds of writer.
const FIRST_NODE_WRITER: i64 = 16;

/// A writer with its node resolved, and the user who reports for it.
#[derive(Clone)]
pub struct Writer {
    pub id: i64,
    pub kind: WriterKind,
    pub node: Option<NodeId>,
    /// None when it is the node's reference.
    pub reference: Option<String>,
    pub viewer: Viewer,
    /// Its caller logs what it does, in better words.
    pub is_quiet: bool,
}

impl Writer {
    pub fn of_node(kind: WriterKind, node: NodeId, viewer: Viewer) -> Self {
        Self { id: writer_of_node(node), kind, node: Some(node), reference: None, viewer, is_quiet: false }
    }

    pub fn of_account(kind: WriterKind, node: NodeId, viewer: Viewer) -> Self {
        Self {
            id: digest(&[<&str>::from(kind).as_bytes(), &node.0.to_le_bytes()]),
            ..Self::of_node(kind, node, viewer)
        }
    }

    pub fn named(kind: WriterKind, key: &str, reference: String, viewer: Viewer) -> Self {
        Self { id: named_writer(kind, key), kind, node: None, reference: Some(reference), viewer, is_quiet: false }
    }

    pub fn author(&self) -> Author {
        // The change log knows what people did by its having no writer.
        let writer_kind = Some(self.kind).filter(|&kind| kind != WriterKind::Manual);
        Author { user: self.viewer.name().clone(), writer_kind, writer_node: self.node }
    }

    /// Whose claims its facts about a node count as. All the statements that write one table speak with one voice.
    pub fn claimant_of(&self, node: NodeId) -> i64 {
        if self.kind == WriterKind::Sql { digest(&[b"statements", &node.0.to_le_bytes()]) } else { self.id }
    }

    /// Whether the store may hold earlier claims of this writer.
    pub fn has_past(&self, draft: &Draft) -> bool {
        self.node.is_none_or(|node| !draft.is_new(node))
    }
}

/// The store's number for a writer that is no node.
pub fn named_writer(kind: WriterKind, key: &str) -> i64 {
    digest(&[<&str>::from(kind).as_bytes(), b"key", key.as_bytes()])
}

/// The store's number for a node as a writer. Nodes that are made together lie together in the indexes by writer.
pub fn writer_of_node(node: NodeId) -> i64 {
    FIRST_NODE_WRITER + i64::from(node.0)
}

/// The first of these nodes that the viewer may not record on, under its own name or the one it is known by.
pub fn first_forbidden(viewer: &Viewer, draft: &Draft, nodes: &[NodeId]) -> Option<NodeId> {
    // A steward records manual edges without being a pipeline.
    let reach = Reach::new(viewer, if viewer.may(Action::Ingest) { Action::Ingest } else { Action::Curate });
    let covers = |id| draft.with_node(id, |node| reach.covers(&draft.connections, node));
    nodes.iter().copied().find(|&id| !(reach.is_everything() || covers(id) && covers(draft.names(id)[0])))
}

/// A stable 64-bit hash, for the store.
pub fn digest(parts: &[&[u8]]) -> i64 {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    i64::from_le_bytes(std::array::from_fn(|place| hash[place]))
}
