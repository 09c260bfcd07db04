//! Adding an edge that no source reports, and hiding one that is wrong.

use std::collections::BTreeMap;

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    corrections::{Correction, CorrectionAction, CorrectionEdit},
    history::Change,
    limits::REASON_CHARS,
    lineage::{Derivation, WriterKind},
    observation::{ColumnSource, Scope, Sources},
};

use crate::{
    Catalog, Viewer,
    commit::{Author, Commit},
    memory::{Columns, Rule, RuleBody},
    recording::Writer,
};

impl Catalog {
    pub async fn correct(&self, viewer: &Viewer, edit: CorrectionEdit) -> Result<()> {
        let mut commit = self.begin_curating(viewer).await?;
        let (source, target) =
            (self.subject(&commit, viewer, &edit.source).await?, self.subject(&commit, viewer, &edit.target).await?);
        if source.column.is_some() != target.column.is_some() {
            return Err(Error::Invalid("an edge joins two columns, or two whole nodes".into()));
        }
        if let Some(Correction { reason, .. }) = &edit.correction
            && (reason.trim().is_empty() || reason.chars().count() > REASON_CHARS || reason.contains('\0'))
        {
            return Err(Error::Invalid(format!("reason: say why, in up to {REASON_CHARS} characters")));
        }
        commit.correct(viewer, source.node, target.node, source.column.zip(target.column), edit.correction).await?;
        commit.finish().await
    }
}

impl Commit<'_> {
    pub fn correction(&self, source: NodeId, target: NodeId, columns: &Columns) -> Option<Correction> {
        self.correcting_rule(source, target, columns).map(|(_, correction)| correction)
    }

    pub async fn correct(
        &mut self,
        viewer: &Viewer,
        source: NodeId,
        target: NodeId,
        columns: Columns,
        new: Option<Correction>,
    ) -> Result<()> {
        let (old_rule, old) = self.correcting_rule(source, target, &columns).unzip();
        if old == new {
            return Ok(());
        }
        let writer = |rule: i64, correction: &Correction| Writer {
            is_quiet: true,
            ..Writer::named(WriterKind::Manual, &rule.to_string(), correction.reason.clone(), viewer.clone())
        };
        if let Some((rule, old)) = old_rule.zip(old.as_ref()) {
            self.repeal(|standing| standing.id == rule);
            self.state_edges(&writer(rule, old), BTreeMap::new(), Scope::Everything).await?;
        }
        if let Some(correction) = &new {
            let rule = self.lay_down(
                viewer,
                RuleBody::Correction { source, target, columns: columns.clone(), correction: correction.clone() },
            );
            if correction.action == CorrectionAction::Add {
                let refinement = columns.clone().map(|(source_column, target_column)| ColumnSource {
                    source,
                    source_column,
                    target_column: Some(target_column),
                    how: Derivation::Transformation,
                    expression: None,
                });
                let sources = Sources { nodes: [source].into(), columns: refinement.into_iter().collect() };
                self.state_edges(&writer(rule, correction), BTreeMap::from([(target, sources)]), Scope::Nothing)
                    .await?;
            }
        }
        self.log(&Author::person(viewer), target, Some(source), &Change::Correction { columns, old, new });
        Ok(())
    }

    /// Gives a renamed dataset the corrections of its old name. That keeps them too, as a table is often replaced by
    /// renaming it away and another into its place.
    pub async fn carry_corrections(&mut self, old: NodeId, new: NodeId) -> Result<()> {
        let rules = self.draft.rules.clone();
        for rule in rules.standing() {
            let RuleBody::Correction { source, target, columns, correction } = &rule.body else { continue };
            let [from, to] = [*source, *target].map(|end| if end == old { new } else { end });
            if self.correction(from, to, columns).is_none() && [*source, *target].contains(&old) {
                self.correct(&Viewer::acting_for(&rule.author), from, to, columns.clone(), Some(correction.clone()))
                    .await?;
            }
        }
        Ok(())
    }

    /// The standing correction of an edge, under whichever names it was made.
    fn correcting_rule(&self, source: NodeId, target: NodeId, columns: &Columns) -> Option<(i64, Correction)> {
        let (sources, targets) = (self.draft.names(source), self.draft.names(target));
        let folded = |columns: &Columns| columns.as_ref().map(|(from, to)| (from.to_lowercase(), to.to_lowercase()));
        self.draft.rules.standing().find_map(|Rule { id, body, .. }| match body {
            RuleBody::Correction { source, target, columns: own, correction }
                if sources.contains(source) && targets.contains(target) && folded(own) == folded(columns) =>
            {
                Some((*id, correction.clone()))
            }
            _ => None,
        })
    }
}
