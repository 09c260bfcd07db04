//! How anything gets written, and how memory keeps up with the store.

use std::sync::Arc;

use catchment_graph::NodeId;
use catchment_model::{Result, Text, Timestamp, calls::Call, history::Change, lineage::WriterKind};
use sea_orm::{DatabaseTransaction, EntityTrait, QuerySelect, Select};

use crate::{
    Catalog,
    access::{Directory, Viewer},
    draft::Draft,
    fault,
    memory::{Revision, Rule, RuleBody, Rules},
    store::{
        OPEN, Saves,
        tables::{change, edge, head},
    },
};

/// A transaction that holds the store's one write lock. Dropped unfinished, it leaves no trace.
pub struct Commit<'a> {
    catalog: &'a Catalog,
    pub txn: DatabaseTransaction,
    pub moment: Timestamp,
    pub draft: Draft,
    /// Edges begun, ended or seen again.
    pub edges: Vec<edge::Model>,
    pub head: head::Model,
    /// Its writer is answered only once it is in the search index, so no search need wait for it.
    pub is_indexed_first: bool,
    changes: Vec<change::Model>,
    _turn: tokio::sync::MutexGuard<'a, ()>,
}

/// Who is behind a change.
#[derive(Clone)]
pub struct Author {
    pub user: Text,
    pub writer_kind: Option<WriterKind>,
    pub writer_node: Option<NodeId>,
}

impl Author {
    pub fn person(viewer: &Viewer) -> Self {
        Self { user: viewer.name().clone(), writer_kind: None, writer_node: None }
    }
}

impl Catalog {
    pub(crate) async fn begin(&self) -> Result<Commit<'_>> {
        let turn = self.turn.lock().await;
        let txn = self.store.begin_writing().await.map_err(fault::store)?;
        let head = read_head(head::Entity::find().lock_exclusive(), &txn).await?;
        self.catch_up(&txn, &head).await?;
        let moment = Timestamp::now().max(Timestamp(head.moment + 1));
        let draft = Draft::new(self.memory.clone(), moment);
        Ok(Commit {
            catalog: self,
            txn,
            moment,
            draft,
            edges: Vec::new(),
            head,
            is_indexed_first: false,
            changes: Vec::new(),
            _turn: turn,
        })
    }

    /// Brings memory up to what other processes have written.
    pub(crate) async fn follow(&self) -> Result<()> {
        if self.head().await?.moment <= self.memory.read().moment.0 {
            return Ok(());
        }
        let _turn = self.turn.lock().await;
        let txn = self.store.begin_snapshot().await.map_err(fault::store)?;
        self.catch_up(&txn, &read_head(head::Entity::find(), &txn).await?).await
    }

    pub(crate) async fn head(&self) -> Result<head::Model> {
        read_head(head::Entity::find(), &self.store.reader).await
    }

    async fn catch_up(&self, txn: &DatabaseTransaction, head: &head::Model) -> Result<()> {
        let since = self.memory.read().moment;
        if head.access_moment > since.0 {
            let directory = Directory::load(txn).await?;
            *self.directory.write() = directory;
        }
        let mut revision = Revision::default();
        if head.graph_moment > since.0 {
            let take = |part| match since.0 {
                // Nobody reads yet during the first load, so it need not hold every row at once.
                0 => self.memory.write().apply(part),
                _ => {
                    revision.absorb(part);
                    Ok(())
                }
            };
            Revision::read(txn, since, take).await?;
        }
        self.advance(revision, head, false)
    }

    fn advance(&self, revision: Revision, head: &head::Model, is_indexed_first: bool) -> Result<()> {
        let mut memory = self.memory.write();
        memory.apply(revision)?;
        memory.moment = Timestamp(head.moment);
        memory.last_change = head.last_change;
        if !is_indexed_first {
            memory.last_acknowledged = head.last_change;
        }
        Ok(())
    }
}

impl Commit<'_> {
    /// A number for a new edge, column edge, claim, link or rule.
    pub fn next_row(&mut self) -> i64 {
        self.head.last_row += 1;
        self.head.last_row
    }

    pub fn lay_down(&mut self, viewer: &Viewer, body: RuleBody) -> i64 {
        let rule = Rule {
            id: self.next_row(),
            body,
            author: viewer.name().clone(),
            began: self.moment,
            ended: Timestamp(OPEN),
        };
        let id = rule.id;
        self.draft.rules = Arc::new(Rules::new(self.draft.rules.all().iter().cloned().chain([rule]).collect()));
        id
    }

    /// Ends the standing rules that `is_repealed` picks.
    pub fn repeal(&mut self, is_repealed: impl Fn(&Rule) -> bool) {
        let mut rules = self.draft.rules.all().to_vec();
        rules.iter_mut().filter(|rule| rule.holds(None) && is_repealed(rule)).for_each(|rule| rule.ended = self.moment);
        self.draft.rules = Arc::new(Rules::new(rules));
    }

    pub fn log(&mut self, author: &Author, node: NodeId, other: Option<NodeId>, change: &Change) {
        self.append(author, Some(node), other, change);
    }

    /// Logs a change to anything but a node, such as a user, a connection or a rule.
    pub fn log_administration(&mut self, user: &str, summary: String) {
        let author = Author { user: user.into(), writer_kind: None, writer_node: None };
        self.append(&author, None, None, &Change::Administration { summary });
        self.head.access_moment = self.moment.0;
    }

    pub fn log_call(&mut self, viewer: &Viewer, call: Call) {
        self.append(&Author::person(viewer), None, None, &Change::Call { call });
    }

    fn append(&mut self, author: &Author, node: Option<NodeId>, other: Option<NodeId>, change: &Change) {
        self.head.last_change += 1;
        self.changes.push(change::Model {
            number: self.head.last_change,
            at: self.moment.0,
            kind: <&str>::from(change).to_owned(),
            actor: author.user.to_string(),
            node: node.map(i32::from),
            other: other.map(i32::from),
            writer_kind: author.writer_kind.map(|kind| <&str>::from(kind).to_owned()),
            writer_node: author.writer_node.map(i32::from),
            detail: fault::to_json(change),
        });
    }

    /// Makes everything durable, then visible.
    pub async fn finish(self) -> Result<()> {
        let Self { catalog, txn, moment, draft, edges, mut head, is_indexed_first, changes, _turn } = self;
        let first_added = draft.first_added();
        let revision = Revision { edges, ..draft.into_revision() };
        let (saves, is_revised) = rows_of(&revision, moment, first_added);
        if is_revised {
            head.graph_moment = moment.0;
        }
        head.moment = moment.0;
        saves.adding(changes.into_iter()).replacing([head.clone()].into_iter()).send(&txn).await?;
        let directory = if head.access_moment == moment.0 { Some(Directory::load(&txn).await?) } else { None };
        if let Some((directory, rules)) = directory.as_ref().zip(revision.rules.as_ref()) {
            directory.save_bindings(&txn, rules).await?;
        }
        txn.commit().await.map_err(fault::store)?;
        if let Some(directory) = directory {
            *catalog.directory.write() = directory;
        }
        catalog.advance(revision, &head, is_indexed_first)
    }
}

/// Also says whether there are any. Nodes from `first_added` on are new.
fn rows_of(revision: &Revision, moment: Timestamp, first_added: NodeId) -> (Saves<'_>, bool) {
    let Revision { connections, rules, nodes, links, retirements, edges } = revision;
    let revised = connections.iter().flat_map(|all| all.all()).filter(|connection| connection.revised == moment);
    let revised: Vec<_> = revised.map(|connection| connection.row()).collect();
    let laid_down =
        rules.iter().flat_map(|rules| rules.all()).filter(|rule| rule.began == moment || rule.ended == moment);
    let laid_down: Vec<_> = laid_down.map(|rule| rule.row()).collect();
    let count = revised.len() + laid_down.len() + nodes.len() + links.len() + retirements.len() + edges.len();
    let nodes = move |are_new| {
        nodes.iter().filter(move |(id, _)| (*id >= first_added) == are_new).map(move |(id, node)| node.row(*id, moment))
    };
    let edges = move |are_new| edges.iter().filter(move |edge| (edge.began == moment.0) == are_new).cloned();
    let saves = Saves::default()
        .replacing(revised.into_iter())
        .replacing(laid_down.into_iter())
        .adding(nodes(true))
        .replacing(nodes(false))
        .replacing(links.iter().map(move |link| link.row(moment)))
        .replacing(retirements.iter().map(move |retirement| retirement.row(moment)))
        .adding(edges(true))
        .replacing(edges(false));
    (saves, count > 0)
}

async fn read_head(query: Select<head::Entity>, db: &impl sea_orm::ConnectionTrait) -> Result<head::Model> {
    query.one(db).await.map_err(fault::store)?.ok_or_else(|| fault::internal("the store has no head row"))
}
