//! What groups hold, tests check and relationships join; and what a test's last run says of what it checks.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    NodeKind,
    facts::{Authority, Check, Fact},
};

use super::{
    facts::Stated,
    writer::{Writer, first_forbidden},
};
use crate::{
    commit::Commit,
    memory::{Link, LinkKind},
};

/// By holder: who last reported it in this commit, and its members if any report listed them.
#[derive(Default)]
pub struct Memberships(BTreeMap<NodeId, (Writer, Option<BTreeSet<NodeId>>)>);

impl Memberships {
    pub fn add(&mut self, writer: &Writer, holder: NodeId, members: Option<BTreeSet<NodeId>>) {
        let earlier = self.0.remove(&holder).and_then(|(_, members)| members);
        self.0.insert(holder, (writer.clone(), members.or(earlier)));
    }

    /// It comes after the runs, whose outcomes it passes on.
    pub fn settle(&mut self, commit: &mut Commit, stated: &mut Stated) {
        for (holder, (writer, listed)) in std::mem::take(&mut self.0) {
            let may_touch = |commit: &Commit, node| first_forbidden(&writer.viewer, &commit.draft, &[node]).is_none();
            let before = links_to(commit, holder);
            let members = listed.unwrap_or_else(|| before.iter().map(|link| link.node).collect());
            for link in before {
                if !members.contains(&link.node) && may_touch(commit, link.node) {
                    commit.draft.end_link(link);
                }
            }
            let checks = checks_of(commit, holder);
            let tester = Writer::of_account(writer.kind, holder, writer.viewer.clone());
            for member in members {
                if may_touch(commit, member) {
                    commit.link(&writer.author(), LinkKind::Member, member, holder);
                    checks.iter().for_each(|checks| {
                        stated.add(&tester, commit.moment, member, Authority::Event, checks.clone())
                    });
                }
            }
        }
    }
}

fn links_to(commit: &Commit, holder: NodeId) -> Vec<Link> {
    let links = &commit.draft.memory.read().links;
    links.members(holder).filter_map(|member| links.latest(LinkKind::Member, member, holder).copied()).collect()
}

/// None unless it is a test that has run.
fn checks_of(commit: &Commit, holder: NodeId) -> Option<Fact> {
    commit.draft.with_node(holder, |test| {
        let passed = !test.outcome.filter(|_| test.link.kind == NodeKind::QualityTest)?.failed;
        let name = test.link.name.to_string();
        Some(Fact::Checks(vec![Check { name, column: None, passed, severity: None, expected: None, actual: None }]))
    })
}
