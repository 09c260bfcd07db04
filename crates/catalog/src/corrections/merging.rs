//! Saying that two names are one table, or that they are not.

use catchment_graph::NodeId;
use catchment_model::{Error, Result, access::Action, corrections::Verdict, history::Change, naming::Reference};

use super::duplicates::prefix_rule;
use crate::{
    Catalog, Viewer,
    commit::{Author, Commit},
    memory::{Link, LinkKind, RuleBody},
};

impl Catalog {
    pub async fn judge(&self, viewer: &Viewer, verdict: &Verdict) -> Result<()> {
        let mut commit = self.begin_curating(viewer).await?;
        let (keep, other) = (self.dataset_name(viewer, &verdict.keep)?, self.dataset_name(viewer, &verdict.other)?);
        if keep == other {
            return Err(Error::Invalid("give two different names".into()));
        }
        if verdict.same && verdict.with_siblings {
            let rule = self.see(viewer, None, |sight| prefix_rule(sight, keep, other));
            commit.add_schema_rule(viewer, rule).await?;
        }
        commit.judge(viewer, keep, other, verdict.same)?;
        commit.finish().await
    }

    /// The node of this very name, not the one that leads its group.
    fn dataset_name(&self, viewer: &Viewer, text: &str) -> Result<NodeId> {
        let reference @ Reference::Dataset { column: None, .. } = text.parse()? else {
            return Err(Error::Invalid(format!("only datasets can be merged, and {text} is not one")));
        };
        self.see(viewer, None, |sight| sight.find_name(&reference)).ok_or_else(|| Error::NotFound(text.to_owned()))
    }
}

impl Commit<'_> {
    pub fn judge(&mut self, viewer: &Viewer, keep: NodeId, other: NodeId, are_same: bool) -> Result<()> {
        let are_one = self.draft.names(keep).contains(&other);
        if are_one != are_same {
            // The leading name decides who sees the dataset, so this is more than curation.
            viewer.require(Action::Ingest)?;
        }
        let is_pair = |a: NodeId, b: NodeId| [(a, b), (b, a)].contains(&(keep, other));
        self.repeal(|rule| matches!(rule.body, RuleBody::Distinct(a, b) if is_pair(a, b)));
        let author = Author::person(viewer);
        match (are_one, are_same) {
            (true, true) => {}
            (false, true) => drop(self.link(&author, LinkKind::Steward, keep, other)),
            (false, false) => drop(self.lay_down(viewer, RuleBody::Distinct(keep, other))),
            (true, false) => {
                let is_between = |link: &Link| link.kind.merges() && is_pair(link.node, link.other);
                let links: Vec<Link> = self.draft.memory.read().links.open().copied().filter(is_between).collect();
                if links.is_empty() || links.iter().any(|link| link.kind == LinkKind::Address) {
                    return Err(Error::Conflict(
                        "these are one through a third name or a connection's address; undo that instead".into(),
                    ));
                }
                self.part(&author, links);
            }
        }
        Ok(())
    }

    pub fn part(&mut self, author: &Author, links: Vec<Link>) {
        for link in links {
            self.draft.end_link(link);
            self.log(author, link.node, Some(link.other), &Change::Parted);
        }
    }
}
