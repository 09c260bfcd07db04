//! SHOW LINEAGE: from a record down to the items that it was made from, or from a row up to the records built on it.

mod down;
mod up;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};

use catchment_model::{
    Error, grouped,
    limits::{TRACE_LEVELS, TRACE_ROWS},
};
use datafusion::error::DataFusionError;
use sqlparser::ast::ObjectName;

use crate::tables::{ID, Role, StoredTable, TableId};
use crate::worker::sql::{
    Attempt, Failure, Outcome, Question, Run,
    numbering::number_at,
    records::{
        grammar::Way,
        listing::{Step, StepKind},
        looking::with_ids,
    },
    refusal,
};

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

    /// Those of these rows of a landed or cleaned table that exist.
    async fn titles(
        &self,
        table: &StoredTable,
        ids: impl Iterator<Item = &str>,
    ) -> Attempt<HashMap<String, Option<String>>> {
        let title =
            if let Some(Role::Landed { title, .. }) = &table.definition.role { title.as_deref() } else { Some("name") };
        let rows = self.run.look_up(table, with_ids(ids), &Vec::from_iter([ID].into_iter().chain(title))).await?;
        Ok(rows
            .into_iter()
            .map(Vec::into_iter)
            .filter_map(|mut row| Some((row.next()??, row.next().flatten())))
            .collect())
    }

    fn reach(&mut self, leaf: usize, id: String, parent: usize, title: Option<String>, next: &mut Frontier) {
        let leads_on = self.run.leaves.borrow()[leaf].definition.id_column().is_some();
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
