//! Takes the observations of one commit apart, so that each table is read and written once.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Error, NodeKind, Result, Timestamp,
    facts::Fact,
    history::Change,
    lineage::WriterKind,
    naming::Name,
    observation::{Lifecycle, Lineage, NodeReport, Observation, Scope, Slot, WriterIdentity},
};

use super::{
    edges::{self, Statement},
    facts::{self, Stated},
    in_bulk,
    lifecycle::{self, Unsettled},
    members::Memberships,
    runs::{self, JobNews, RunRecord},
    statements::Sequel,
    writer::{Writer, first_forbidden},
};
use crate::{
    Viewer,
    commit::Commit,
    draft::{Draft, Mark},
    memory::LinkKind,
};

#[derive(Default)]
pub struct Batch {
    pub jobs: BTreeMap<NodeId, JobNews>,
    /// By writer.
    pub statements: BTreeMap<i64, Statement>,
    pub stated: Stated,
    /// Every node that was named, if any schema rule might care.
    pub named: BTreeSet<NodeId>,
    pub unsettled: Vec<Unsettled>,
    /// Each an old name and a new one.
    pub renames: Vec<(NodeId, NodeId)>,
    pub sequels: Vec<Sequel>,
    pub memberships: Memberships,
}

impl Batch {
    /// Adds an observation, or refuses it and leaves no trace of it.
    pub fn admit(&mut self, commit: &mut Commit, viewer: Viewer, observation: Observation) -> Result<()> {
        let Observation { writer, at, nodes, lineage } = observation;
        let reports = nodes.into_reports();
        let mark = commit.draft.mark();
        let ids = match resolve(&mut commit.draft, &mark, &viewer, &reports, &writer.identity, &lineage) {
            Ok(ids) => ids,
            Err(refusal) => {
                commit.draft.rewind(mark);
                return Err(refusal);
            }
        };
        let id = |slot: Slot| ids[slot.index()];
        let writer = match writer.identity {
            WriterIdentity::Node(slot) => Writer::of_node(writer.kind, id(slot), viewer),
            WriterIdentity::Account(slot) => Writer::of_account(writer.kind, id(slot), viewer),
            WriterIdentity::Named { key, reference } => Writer::named(writer.kind, &key, reference, viewer),
        };
        // A clock that runs ahead must not let one report outrank all that follow it.
        let at = at.min(commit.moment);
        let twins: Vec<_> = ids.iter().filter_map(|&node| Some((commit.draft.twin(node)?, node))).collect();
        commit.log_discoveries(&writer.author(), &mark);
        if commit.draft.rules.schema_rules().next().is_some() {
            self.named.extend(ids.iter().chain(twins.iter().map(|(twin, _)| twin)));
        }
        for (twin, node) in twins {
            commit.link(&writer.author(), LinkKind::Address, twin, node);
        }

        // A source that states everything afresh is always right about itself, whatever its clock says.
        let stated_at =
            if matches!(lineage, Lineage::Edges { replaces: Scope::Everything, .. }) { commit.moment } else { at };
        match lineage {
            Lineage::Silent => {}
            Lineage::Edges { into, replaces } => {
                if replaces == Scope::Everything {
                    self.stated.start_afresh(&writer);
                }
                for &target in
                    into.keys().filter(|target| reports[target.index()].lifecycle != Some(Lifecycle::Dropped))
                {
                    if writer.kind.moves_data() {
                        lifecycle::write(commit, &writer, at, id(target));
                    }
                    if (writer.kind, replaces) == (WriterKind::Sql, Scope::Targets) {
                        self.sequels.push(Sequel::Emptied { by: writer.clone(), table: id(target) });
                    }
                }
                let into = in_bulk(Vec::from_iter(into), |(target, sources)| (id(target), sources.map(id))).into_iter();
                self.statement(&writer).add(&writer, at, into, replaces);
            }
            Lineage::Calls { source, target, count } => {
                self.statement(&writer).add_calls(&writer, at, (id(source), id(target)), count)
            }
            Lineage::Declared(flow) => self.add_run(&writer, RunRecord::declared(at, flow, id)),
            Lineage::Run(run) => self.add_run(&writer, RunRecord::reported(at, run, id)),
        }
        let datasets = reports.iter().zip(&ids).filter(|(report, _)| matches!(report.name, Name::Dataset { .. }));
        let datasets: Vec<NodeId> = datasets.map(|(_, &node)| node).collect();
        for (mut report, &node) in reports.into_iter().zip(&ids) {
            for (_, fact) in report.facts.iter_mut().filter(|_| writer.node == Some(node)) {
                if let Fact::Sql(sql) = fact {
                    sql.reported_with = datasets.iter().map(|&dataset| dataset.into()).collect();
                }
            }
            self.describe(commit, &writer, stated_at, node, report, id);
        }
        Ok(())
    }

    pub async fn write(mut self, commit: &mut Commit<'_>) -> Result<()> {
        runs::settle(commit, &mut self).await?;
        self.memberships.settle(commit, &mut self.stated);
        for sequel in self.sequels {
            sequel.apply(commit).await?;
        }
        edges::reconcile(commit, self.statements).await?;
        facts::reconcile(commit, self.stated).await?;
        for (old, new) in self.renames {
            commit.carry_corrections(old, new).await?;
        }
        commit.apply_schema_rules(&self.named).await
    }

    fn statement(&mut self, writer: &Writer) -> &mut Statement {
        self.statements.entry(writer.id).or_insert_with(|| Statement::new(writer))
    }

    fn add_run(&mut self, writer: &Writer, run: (String, RunRecord)) {
        let Some(job) = writer.node else { return };
        let news = self.jobs.entry(job).or_insert_with(|| JobNews::new(writer));
        news.reporters.push(writer.viewer.clone());
        news.runs.push(run);
    }

    fn describe(
        &mut self,
        commit: &mut Commit,
        writer: &Writer,
        at: Timestamp,
        node: NodeId,
        report: NodeReport,
        id: impl Fn(Slot) -> NodeId + Copy,
    ) {
        if let Some(kind) = report.kind.filter(|&kind| commit.draft.with_node(node, |known| known.link.kind != kind)) {
            commit.draft.node_mut(node).link.kind = kind;
        }
        if let Some(title) =
            report.title.filter(|title| commit.draft.with_node(node, |known| *known.link.name != **title))
        {
            let known = commit.draft.node_mut(node);
            *known = known.clone().with_title(&title);
            if !commit.draft.is_new(node) {
                commit.log(&writer.author(), node, None, &Change::Titled { title });
            }
        }
        if report.members.is_some() || report.kind == Some(NodeKind::QualityTest) {
            self.memberships.add(writer, node, report.members.map(|members| members.into_iter().map(id).collect()));
        }
        let other_names = BTreeSet::from_iter(report.same_as.into_iter().map(id));
        for &other in &other_names {
            if commit.link(&writer.author(), LinkKind::Symlink, node, other) {
                self.unsettled.push(Unsettled { node, reporter: writer.viewer.clone() });
            }
        }
        if let Some(parent) = report.parent {
            commit.link(&writer.author(), LinkKind::Parent, node, id(parent));
        }
        for (authority, fact) in report.facts {
            self.stated.add(writer, at, node, authority, fact);
        }
        self.sequels.extend(report.rework.map(|rework| Sequel::Reworked { by: writer.clone(), table: node, rework }));
        if let Some(event) = report.lifecycle.map(|event| event.map(id)) {
            self.sequels.extend(Sequel::of(writer, node, event));
            self.befall(commit, writer, at, node, event);
            self.befall_other_names(commit, writer, at, node, &other_names, event);
        }
    }
}

/// The node of each report, if the viewer may record on them all.
fn resolve(
    draft: &mut Draft,
    mark: &Mark,
    viewer: &Viewer,
    reports: &[NodeReport],
    writer: &WriterIdentity,
    lineage: &Lineage,
) -> Result<Vec<NodeId>> {
    if matches!(
        (writer, lineage),
        (WriterIdentity::Named { .. } | WriterIdentity::Account(_), Lineage::Declared(_) | Lineage::Run(_))
    ) {
        return Err(Error::Invalid("only a node can have runs or declare its lineage".into()));
    }

    // Every refusal reads the same and repeats only what was sent, so that none tells what exists.
    let refusal =
        |report: &NodeReport| Error::Forbidden(format!("{} is outside what your persona may record on", report.name));
    let ids = reports.iter().map(|report| draft.resolve(report.name.clone()).ok_or_else(|| refusal(report)));
    let ids: Vec<NodeId> = ids.collect::<Result<_>>()?;
    let new_connections = draft.connections_since(mark);
    let uncreatable = new_connections.iter().find(|connection| !viewer.coverage(connection).is_named());
    let on_uncreatable =
        |id: &NodeId| uncreatable.is_some_and(|new| draft.with_node(*id, |node| node.connection == new.id));
    let forbidden = first_forbidden(viewer, draft, &ids).or_else(|| ids.iter().copied().find(on_uncreatable));
    match ids.iter().position(|&id| Some(id) == forbidden) {
        Some(place) => Err(refusal(&reports[place])),
        None => Ok(ids),
    }
}
