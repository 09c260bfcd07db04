//! Who may read what another user wrote or ran, when it may name anything that they reach.

use catchment_model::Result;

use super::Viewer;
use crate::Catalog;

impl Catalog {
    /// Whether nothing that a user wrote can have been out of the viewer's reach.
    pub fn sees_all_that(&self, viewer: &Viewer, user: &str) -> bool {
        viewer.reaches_everything() || **viewer.name() == *user
    }

    /// Whether the viewer may read free text that came with these references.
    pub fn may_read_text(&self, viewer: &Viewer, text: &str, references: &[String]) -> bool {
        let nodes: Result<Vec<_>> =
            references.iter().map(|reference| Ok(self.locate(viewer, None, reference)?.0)).collect();
        nodes.is_ok_and(|nodes| self.see(viewer, None, |sight| sight.may_read_text(text, nodes)))
    }
}
