//! SHOW LINEAGE: from a record down to the items that it was made from, or from a row up to the records built on it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};

use catchment_catalog::fault;
use catchment_model::{
    Error,
    connection::{CLEANED, LANDED},
    grouped,
    limits::{TRACE_LEVELS, TRACE_ROWS},
};
use datafusion::{
    error::DataFusionError,
    functions_nested::expr_fn::array_has,
    prelude::{ident, lit},
};
use sqlparser::ast::ObjectName;

use super::{
    super::{Attempt, Failure, Outcome, Question, Run, numbering::number_at, refusal, tracing::Wanted},
    grammar::Way,
    listing::{Step, StepKind},
    looking::with_ids,
};
use crate::tables::{ID, MEMBERS, Role, StoredTable, TableId};

/// Rows by leaf and id, each with the step at which it was first met.
type Frontier = BTreeMap<usize, BTreeMap<String, usize>>;

struct Walk<'a> {
    run: &'a Run<'a>,
    steps: Vec<Step>,
    met: HashSet<(usize, String)>,
    warnings: Vec<String>,
}

impl Run<'_> {
    pub async fn show_lineage(
        &self,
        table: Option<ObjectName>,
        ids: Vec<String>,
        is_list: bool,
        way: Option<Way>,
    ) -> Attempt<Outcome> {
        self.is_tracing.set(true);
        let mut walk = Walk { run: self, steps: Vec::new(), met: HashSet::new(), warnings: Vec::new() };
        let mut names_roots = is_list;
        match table.map(|name| self.traceable(&name)).transpose()? {
            None => names_roots = walk.anywhere(&ids[0], way).await?,
            Some(table) if table.definition.entity().is_some() && way != Some(Way::Up) => {
                walk.down_from(self.leaf(&table), &ids).await?
            }
            Some(table) if is_list || way == Some(Way::Down) => {
                let name = self.short_name(&table);
                return Err(refusal(format!("a walk from a table goes UP only: SHOW LINEAGE OF {name} '<row id>' UP")));
            }
            Some(table) => {
                names_roots = true;
                if let Some(root) = walk.start_at(&table, &ids[0]).await? {
                    walk.up(root).await?;
                }
            }
        }
        if walk.steps.is_empty() {
            walk.warnings.push(format!(
                "nothing has the key or id {}",
                Vec::from_iter(ids.iter().map(|id| format!("{id:?}"))).join(" or ")
            ));
        }
        Ok(self.listed(&walk.steps, names_roots, walk.warnings))
    }
}

impl Walk<'_> {
    /// Landed and cleaned rows come first, since finding a record means running each entity. Says whether it went up.
    async fn anywhere(&mut self, id: &str, way: Option<Way>) -> Attempt<bool> {
        let listing: Vec<StoredTable> = self.run.ask(Question::Listing)?.into_iter().flatten().collect();
        let (entities, tables): (Vec<_>, Vec<_>) = listing
            .iter()
            .filter(|table| table.definition.id_column().is_some())
            .partition(|table| table.definition.entity().is_some());
        for candidates in [tables, entities] {
            for listed in candidates {
                let Ok(Some(table)) = unless_closed(self.fetch(listed.id.clone()))? else { continue };
                let Ok(Some(root)) = unless_closed(self.start_at(&table, id).await)? else { continue };
                let is_record = table.definition.entity().is_some();
                if way != Some(Way::Up) {
                    self.down(
                        Frontier::from([(self.steps[root].leaf, [(self.steps[root].id.clone(), root)].into())]),
                        0,
                    )
                    .await?;
                }
                if way == Some(Way::Up) || way.is_none() && !is_record {
                    self.up(root).await?;
                }
            }
            if let Some(root) = self.steps.first() {
                return Ok(way == Some(Way::Up) || self.table(root.leaf).definition.entity().is_none());
            }
        }
        Ok(false)
    }

    /// None if the table has no such row.
    async fn start_at(&mut self, table: &StoredTable, id: &str) -> Attempt<Option<usize>> {
        let (leaf, definition) = (self.run.leaf(table), &table.definition);
        let found = match &definition.role {
            Some(Role::Entity(entity)) => self.run.record(table, entity, id).await?,
            Some(Role::Landed { .. } | Role::Cleaned(_)) => {
                let in_key = id.strip_prefix(&table.id.source_key("")).filter(|_| definition.is_landed());
                let mut titles = self.titles(table, in_key.into_iter().chain([id])).await?;
                in_key.into_iter().chain([id]).find_map(|id| titles.remove_entry(id))
            }
            _ => id
                .parse()
                .ok()
                .filter(|&place| number_at(definition, place).is_some())
                .map(|place| (place.to_string(), None)),
        };
        Ok(found.map(|(id, title)| self.push(leaf, id, None, title, StepKind::Row)))
    }

    async fn down_from(&mut self, entity: usize, keys: &[String]) -> Attempt<()> {
        let mut frontier = Frontier::new();
        self.open_records(entity, keys, &BTreeMap::new(), &mut frontier).await?;
        self.down(frontier, 1).await
    }

    /// `level` entities' bodies have been run on the way to the frontier.
    async fn down(&mut self, mut frontier: Frontier, mut level: usize) -> Attempt<()> {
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

    async fn up(&mut self, root: usize) -> Attempt<()> {
        let (leaf, id) = (self.steps[root].leaf, self.steps[root].id.clone());
        let (table, mut frontier) = (self.table(leaf), Frontier::from([(leaf, [(id.clone(), root)].into())]));
        self.met.clear();
        if table.definition.is_landed()
            && let Ok(Some(cleaned)) = unless_closed(self.fetch(table.id.in_catalog(CLEANED)))?
            && cleaned.definition.is_cleaned()
        {
            for mut group in self.run.look_up(&cleaned, array_has(ident(MEMBERS), lit(id)), &[ID, "name"]).await? {
                let (id, name) = (group[0].take().unwrap_or_default(), group[1].take());
                self.reach(self.run.leaf(&cleaned), id, root, name, &mut frontier);
            }
        }
        let readers = self.run.entities_by_source()?;
        for level in 0..=TRACE_LEVELS {
            for (leaf, rows) in std::mem::take(&mut frontier) {
                for entity in readers.get(&self.table(leaf).id).into_iter().flatten() {
                    let Some(entity) = self.fetch(entity.clone())? else { continue };
                    if level == TRACE_LEVELS {
                        self.stop(self.run.leaf(&entity), rows.values().next().copied(), too_deep());
                    } else {
                        self.find_records(&entity, leaf, &rows, &mut frontier).await?;
                    }
                }
            }
        }
        Ok(())
    }

    async fn find_records(
        &mut self,
        entity: &StoredTable,
        source: usize,
        rows: &BTreeMap<String, usize>,
        next: &mut Frontier,
    ) -> Attempt<()> {
        let (leaf, first) = (self.run.leaf(entity), rows.values().next().copied());
        let ids: Vec<String> = rows.keys().cloned().collect();
        match unless_closed(self.run.trace(entity, Wanted::Rows(source, &ids)).await)?.and_then(|traced| traced) {
            Err(why) => drop(self.stop(leaf, first, untraceable(&why))),
            Ok(mut traced) => {
                traced.links.sort_by(|one, other| traced.records[one.0].cmp(&traced.records[other.0]));
                for (record, _, id) in traced.links {
                    let (key, title) = traced.records[record].clone();
                    self.reach(leaf, key, rows[&id], title, next);
                }
                if traced.is_cut {
                    self.stop(leaf, first, too_many());
                }
            }
        }
        Ok(())
    }

    /// Those of these rows of a landed or cleaned table that exist.
    async fn titles(
        &self,
        table: &StoredTable,
        ids: impl Iterator<Item = &str>,
    ) -> Attempt<HashMap<String, Option<String>>> {
        let title =
            if let Some(Role::Landed { title }) = &table.definition.role { title.as_deref() } else { Some("name") };
        let rows = self.run.look_up(table, with_ids(ids), &Vec::from_iter([ID].into_iter().chain(title))).await?;
        Ok(rows
            .into_iter()
            .map(Vec::into_iter)
            .filter_map(|mut row| Some((row.next()??, row.next().flatten())))
            .collect())
    }

    fn reach(&mut self, leaf: usize, id: String, parent: usize, title: Option<String>, next: &mut Frontier) {
        let leads_on = self.table(leaf).definition.id_column().is_some();
        if leads_on && self.met.insert((leaf, id.clone())) {
            next.entry(leaf).or_default().insert(id.clone(), self.steps.len());
        }
        self.push(leaf, id, Some(parent), title, StepKind::Row);
    }

    fn stop(&mut self, leaf: usize, parent: Option<usize>, why: String) -> usize {
        self.warnings.push(format!("{}: {why}", self.run.short_name(&self.table(leaf))));
        self.push(leaf, String::new(), parent, Some(why), StepKind::Untraced)
    }

    fn push(&mut self, leaf: usize, id: String, parent: Option<usize>, title: Option<String>, kind: StepKind) -> usize {
        self.steps.push(Step { leaf, id, parent, title, kind });
        self.steps.len() - 1
    }

    fn table(&self, leaf: usize) -> Rc<StoredTable> {
        self.run.leaves.borrow()[leaf].clone()
    }

    /// None if it is gone or out of reach.
    fn fetch(&self, id: TableId) -> Attempt<Option<StoredTable>> {
        Ok(self.run.ask(Question::Beneath(vec![id]))?.pop().flatten())
    }
}

/// What the caller cannot read does not fail a walk that only came across it. The inner error says why.
fn unless_closed<T>(attempt: Attempt<T>) -> Attempt<Result<T, String>> {
    match attempt {
        Err(Failure::Ours(Error::Invalid(why) | Error::Forbidden(why))) => Ok(Err(why)),
        Err(Failure::Theirs(cause))
            if matches!(cause.find_root(), DataFusionError::Plan(_) | DataFusionError::SchemaError(..)) =>
        {
            Ok(Err(cause.find_root().message().into_owned()))
        }
        other => other.map(Ok),
    }
}

fn untraceable(why: &str) -> String {
    format!("it cannot be traced: {why}")
}

fn too_many() -> String {
    format!("there are more rows than the {} that one step of a walk reads", grouped(TRACE_ROWS as u64))
}

fn too_deep() -> String {
    format!("a walk follows {TRACE_LEVELS} levels of entities; start another from here")
}
