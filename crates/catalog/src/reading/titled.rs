//! Uploads, exports and scripts: between the titles that people know and the ids in their references.

use catchment_model::{
    Error, NodeLink, Result,
    access::Action,
    naming::{Reference, Titled, check_label},
};

use crate::{Catalog, Viewer, access::Reach};

impl Catalog {
    /// The link that a titled node has or would have, provided that the viewer may do `action` there.
    pub fn titled_link(&self, viewer: &Viewer, action: Action, titled: &Titled) -> Result<NodeLink> {
        viewer.require(action)?;
        check_label("name", &titled.title)?;
        let memory = self.memory.read();
        let connection = memory.connections.named(&titled.connection);
        let node = connection.map(|connection| connection.titled(titled, memory.moment));
        let node =
            node.filter(|node| Reach::new(viewer, action).covers(&memory.connections, node)).ok_or_else(|| {
                let Titled { shelf, connection, title } = titled;
                Error::NotFound(format!(
                    "a connection {connection:?} where your persona reaches {}/{title}",
                    shelf.folder()
                ))
            })?;
        Ok(memory.find(node.connection, &node.key).map_or(node.link, |known| memory.node(known).link.clone()))
    }

    /// The node that a reference names, if the viewer may see it.
    pub fn link(&self, viewer: &Viewer, reference: &str) -> Result<NodeLink> {
        let (id, _) = self.locate(viewer, None, reference)?;
        Ok(self.memory.read().node(id).link.clone())
    }

    /// The titled node that a reference names, if the viewer may see it.
    pub fn titled(&self, viewer: &Viewer, reference: &str) -> Result<Titled> {
        let (id, _) = self.locate(viewer, None, reference)?;
        self.see(viewer, None, |sight| {
            let node = sight.node(id);
            let shelf = match node.reference() {
                Reference::Titled { shelf, .. } if !shelf.is_topology() => shelf,
                _ => return Err(Error::Invalid(format!("{reference} is not an upload, an export or a script"))),
            };
            Ok(Titled::new(shelf, &*sight.memory.connections.get(node.connection).name, &*node.link.name))
        })
    }
}
