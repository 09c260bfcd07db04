//! Two versions of a source compared, and one node through all its versions.

use std::collections::BTreeSet;

use catchment_graph::compare;
use catchment_model::{
    Result, Timestamp,
    harvest::{Diff, DiffQuery, DiffTally, Downstream, Fate, ItemChange, Ledger, Life, LifeEvent, LifeQuery, Version},
    limits::page_size,
};

use super::Extract;
use crate::{Catalog, Viewer, reading::Place, store::OPEN};

impl Catalog {
    pub async fn diff(&self, viewer: &Viewer, query: DiffQuery) -> Result<Diff> {
        let (offset, size) = (query.offset.unwrap_or(0) as usize, page_size(query.limit)?);
        let to = self.version(viewer, &query.source, query.to.as_deref()).await?;
        let from = match &query.from {
            Some(id) => Some(self.version(viewer, &query.source, Some(id)).await?),
            None => self.version_before(viewer, &to).await?,
        };
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            let changes = catalog.changes_between(&viewer, from.as_ref(), &to).await?;
            let tally = DiffTally::of(&changes);
            let mut changes: Vec<ItemChange> = changes.into_iter().skip(offset).take(size).collect();
            for change in &mut changes {
                catalog.add_downstream(&viewer, from.as_ref().unwrap_or(&to).as_of, to.as_of, change).await?;
            }
            Ok(Diff { from, to, tally, changes })
        })
        .await
    }

    /// What a version changed in the one before it, if there is one.
    pub async fn tally_of(&self, viewer: &Viewer, version: &Version) -> Result<Option<DiffTally>> {
        Ok(match self.version_before(viewer, version).await? {
            None => None,
            Some(_) if version.is_unchanged => Some(DiffTally::default()),
            Some(before) => Some(DiffTally::of(&self.changes_between(viewer, Some(&before), version).await?)),
        })
    }

    pub async fn life(&self, viewer: &Viewer, query: &LifeQuery) -> Result<Life> {
        let (id, _) = self.locate(viewer, None, &query.reference)?;
        let names = self.see(viewer, None, |sight| sight.names(&id).to_vec());
        let sources: Vec<String> = self.sources(viewer).await?.into_iter().map(|source| source.name).collect();
        let Ledger { entries, expressions } = self.ledger_of(viewer, &sources, &names, 0..=OPEN).await?;
        let mut steps = Vec::new();
        for entry in &entries {
            let states = entry.states.iter().flat_map(|held| [held.began, held.ended]);
            let sources = entry.sources.iter().flat_map(|held| [held.began, held.ended]);
            let columns = entry.columns.iter().flat_map(|held| [held.began, held.ended]);
            let mut before = None;
            for moment in
                BTreeSet::from_iter(states.chain(sources).chain(columns)).into_iter().filter(|moment| moment.0 != OPEN)
            {
                let after = entry.at(moment);
                steps.extend(
                    compare(&entry.link, before.as_ref(), after.as_ref(), &expressions)
                        .map(|change| (moment, &entry.source, change)),
                );
                before = after;
            }
        }
        steps.sort_by_key(|(moment, ..)| std::cmp::Reverse(*moment));
        let (total, mut events) = (steps.len() as u64, Vec::new());
        for (as_of, source, change) in
            steps.into_iter().skip(query.offset.unwrap_or(0) as usize).take(page_size(query.limit)?)
        {
            let version =
                self.versions_after(viewer, std::slice::from_ref(source), Timestamp(as_of.0 - 1), Some(1)).await?.pop();
            let version_id = version.map_or_default(|version| version.version_id);
            events.push(LifeEvent { source: source.clone(), version_id, as_of, change });
        }
        Ok(Life { events, total })
    }

    async fn changes_between(&self, viewer: &Viewer, from: Option<&Version>, to: &Version) -> Result<Vec<ItemChange>> {
        let (before, after) = (from.map(|version| version.as_of), to.as_of);
        let extract = before.map_or(Extract::At(after), |before| Extract::Between(before, after));
        let Ledger { entries, expressions } = self.ledger(viewer, vec![to.source.clone()], extract).await?;
        self.off_thread(move |_| {
            let changes = entries.iter().filter_map(|entry| {
                compare(
                    &entry.link,
                    before.and_then(|moment| entry.at(moment)).as_ref(),
                    entry.at(after).as_ref(),
                    &expressions,
                )
            });
            let mut changes: Vec<ItemChange> = changes.collect();
            changes.sort_by(|a, b| (a.fate, &a.link.name).cmp(&(b.fate, &b.link.name)));
            Ok(changes)
        })
        .await
    }

    /// What was removed is followed as it stood before, and the rest as it stands after.
    async fn add_downstream(
        &self,
        viewer: &Viewer,
        before: Timestamp,
        after: Timestamp,
        change: &mut ItemChange,
    ) -> Result<()> {
        let reference = change.link.reference.clone();
        let below = async |fate: Fate, column: Option<&str>| -> Result<Downstream> {
            let as_of = Some(if fate == Fate::Removed { before } else { after });
            // It may since have been merged into a node that was not there yet.
            let Ok((node, _)) = self.locate(viewer, as_of, &reference) else { return Ok(Downstream::default()) };
            self.downstream(viewer, as_of, column.map_or(Place::whole(node), |name| Place::column(node, name)), |_| {
                true
            })
            .await
        };
        change.downstream = below(change.fate, None).await?;
        let stays = change.fate == Fate::Changed;
        for column in
            change.columns.iter_mut().filter(|column| stays && column.fate != Fate::Added && column.name.is_some())
        {
            column.downstream = below(column.fate, column.name.as_deref()).await?;
        }
        Ok(())
    }
}
