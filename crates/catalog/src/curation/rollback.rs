use catchment_graph::NodeId;
use catchment_model::{Error, Result, history::Change};
use sea_orm::EntityTrait;

use super::Subject;
use crate::{Catalog, Viewer, fault, store::tables::change};

impl Catalog {
    /// Undoes one change with a new one, unless what it changed has moved on since.
    pub async fn roll_back(&self, viewer: &Viewer, number: i64) -> Result<()> {
        let mut commit = self.begin_curating(viewer).await?;
        let missing = || Error::NotFound(format!("change {number}"));
        let row =
            change::Entity::find_by_id(number).one(&commit.txn).await.map_err(fault::store)?.ok_or_else(missing)?;
        let entry = self.see(viewer, None, |sight| sight.entry(&row))?.ok_or_else(missing)?;
        let (node, other) = (NodeId::from(row.node.ok_or_else(missing)?), row.other.map(NodeId::from));
        let moved_on = || Error::Conflict("this has changed again since, so it cannot be rolled back".into());
        match (entry.change, other) {
            (Change::Curation { column, aspect, old, new, was_curated, .. }, _) => {
                let subject = Subject {
                    node: self.see(viewer, None, |sight| sight.present_name(node)).ok_or_else(missing)?,
                    column,
                };
                commit
                    .expect(&subject, aspect, new)
                    .await
                    .map_err(|error| if error.status() == 409 { moved_on() } else { error })?;
                // A source's change is undone by overruling the source; a steward's first by giving way to it again.
                let restored = (was_curated || row.writer_kind.is_some()).then_some(old);
                commit.curate(viewer, &subject, aspect, restored, Some(number)).await?;
            }
            (Change::Correction { columns, old, new }, Some(source)) => {
                if commit.correction(source, node, &columns) != new {
                    return Err(moved_on());
                }
                commit.correct(viewer, source, node, columns, old).await?;
            }
            (change @ (Change::Merged | Change::Parted), Some(other)) => {
                let are_one = commit.draft.names(node).contains(&other);
                if are_one != (change == Change::Merged) {
                    return Err(moved_on());
                }
                commit.judge(viewer, node, other, !are_one)?;
            }
            _ => {
                return Err(Error::Invalid(
                    "this change only tells what happened in a source, and cannot be rolled back".into(),
                ));
            }
        }
        commit.finish().await
    }
}
