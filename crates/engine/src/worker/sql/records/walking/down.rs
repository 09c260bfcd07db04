//! From records to the rows and items that they were made from.

use std::collections::{BTreeMap, HashMap};

use catchment_catalog::fault;
use catchment_model::{
    connection::LANDED,
    limits::{TRACE_LEVELS, TRACE_ROWS},
};

use super::{Frontier, Walk, too_deep, too_many, untraceable};
use crate::tables::{ID, MEMBERS};
use crate::worker::sql::{
    Attempt,
    records::{listing::StepKind, looking::with_ids},
    tracing::Wanted,
};

impl Walk<'_> {
    pub(super) async fn down_from(&mut self, entity: usize, keys: &[String]) -> Attempt<()> {
        let mut frontier = Frontier::new();
        self.open_records(entity, keys, &BTreeMap::new(), &mut frontier).await?;
        self.down(frontier, 1).await
    }

    /// `level` entities' bodies have been run on the way to the frontier.
    pub(super) async fn down(&mut self, mut frontier: Frontier, mut level: usize) -> Attempt<()> {
        let first = frontier.values().flat_map(BTreeMap::values).copied().min().unwrap_or(self.steps.len());
        loop {
            let entities: Frontier =
                frontier.extract_if(.., |&leaf, _| self.table(leaf).definition.entity().is_some()).collect();
            if entities.is_empty() {
                break;
            }
            for (leaf, records) in entities {
                if level == TRACE_LEVELS {
                    self.stop(leaf, records.values().next().copied(), too_deep());
                } else {
                    self.open_records(leaf, &Vec::from_iter(records.keys().cloned()), &records, &mut frontier).await?;
                }
            }
            level += 1;
        }
        for (leaf, groups) in frontier {
            self.open_groups(leaf, groups).await?;
        }
        self.finish_rows(first).await
    }

    /// A record that is not among the `known` becomes a root.
    async fn open_records(
        &mut self,
        leaf: usize,
        keys: &[String],
        known: &BTreeMap<String, usize>,
        next: &mut Frontier,
    ) -> Attempt<()> {
        let mut traced = match self.run.trace(&self.table(leaf), Wanted::Records(keys)).await? {
            Ok(traced) => traced,
            Err(why) => {
                let stop = self.stop(leaf, known.values().next().copied(), untraceable(&why));
                self.steps[stop].id = if let [key] = keys { key.clone() } else { String::new() };
                return Ok(());
            }
        };
        let asked: HashMap<&String, usize> = keys.iter().zip(0..).collect();
        let mut order: Vec<usize> = (0..traced.records.len()).collect();
        order.sort_by_key(|&record| asked.get(&traced.records[record].0));
        let mut places = vec![0; order.len()];
        for record in order {
            let (key, title) = std::mem::take(&mut traced.records[record]);
            places[record] =
                known.get(&key).copied().unwrap_or_else(|| self.push(leaf, key, None, None, StepKind::Row));
            self.steps[places[record]].title = title;
        }
        self.steps.reserve(traced.links.len());
        for (record, source, id) in traced.links {
            self.reach(source, id, places[record], None, next);
        }
        if traced.is_cut {
            self.stop(leaf, places.first().copied(), too_many());
        }
        Ok(())
    }

    async fn open_groups(&mut self, leaf: usize, groups: BTreeMap<String, usize>) -> Attempt<()> {
        let table = self.table(leaf);
        let landed = if table.definition.is_cleaned() { self.fetch(table.id.in_catalog(LANDED))? } else { None };
        let Some(landed) = landed.filter(|landed| landed.definition.is_landed()) else { return Ok(()) };
        let (landed, mut room) = (self.run.leaf(&landed), TRACE_ROWS);
        for row in self.run.look_up(&table, with_ids(groups.keys().map(String::as_str)), &[ID, MEMBERS]).await? {
            let [Some(id), Some(members)] = &row[..] else { continue };
            for member in fault::from_json::<Vec<String>>(members)? {
                if room == 0 {
                    self.stop(leaf, Some(groups[id]), too_many());
                    return Ok(());
                }
                room -= 1;
                self.push(landed, member, Some(groups[id]), None, StepKind::Row);
            }
        }
        Ok(())
    }

    /// Gives the rows from this step on their titles, and each landed one its original.
    async fn finish_rows(&mut self, first: usize) -> Attempt<()> {
        let mut by_leaf: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (place, step) in self.steps.iter().enumerate().skip(first).filter(|(_, step)| step.kind == StepKind::Row) {
            by_leaf.entry(step.leaf).or_default().push(place);
        }
        for (leaf, places) in by_leaf {
            let table = self.table(leaf);
            let steps = places.iter().map(|&place| &self.steps[place]);
            let titles = match table.definition.id_column() {
                None => continue,
                Some(_) if table.definition.entity().is_none() => {
                    self.titles(&table, steps.map(|step| &*step.id)).await?
                }
                // A record that is met twice is opened once.
                Some(_) => steps.rev().map(|step| (step.id.clone(), step.title.clone())).collect(),
            };
            for place in places {
                let step = &mut self.steps[place];
                let Some(title) = titles.get(&step.id) else {
                    step.kind = StepKind::Gone;
                    continue;
                };
                step.title = title.clone();
                if table.definition.is_landed() {
                    let id = step.id.clone();
                    self.push(leaf, id, Some(place), None, StepKind::Original);
                }
            }
        }
        Ok(())
    }
}
