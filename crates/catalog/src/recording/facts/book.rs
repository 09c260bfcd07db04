//! The claims that one commit works on.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    facts::{Authority, Fact},
};
use foldhash::{HashMap, HashSet};

use crate::{
    fault,
    profile::{is_cumulative, precedence},
    store::{OPEN, tables::claim},
};

pub struct Statement {
    pub node: NodeId,
    pub aspect: String,
    pub writer: i64,
    pub authority: i32,
    pub value: String,
    pub has_history: bool,
    pub at: Timestamp,
}

/// A node has one open claim for each of these.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    aspect: String,
    authority: i32,
    pub writer: i64,
}

impl Statement {
    pub fn key(&self) -> (NodeId, Key) {
        (self.node, Key { aspect: self.aspect.clone(), authority: self.authority, writer: self.writer })
    }
}

pub struct Book {
    moment: Timestamp,
    /// As they were loaded.
    stored: HashMap<NodeId, HashMap<i64, claim::Model>>,
    open: BTreeMap<NodeId, BTreeMap<Key, claim::Model>>,
    ended: Vec<claim::Model>,
    /// Nodes where a claim that was not loaded may now be the best.
    weakened: BTreeSet<NodeId>,
}

impl Book {
    pub fn new(moment: Timestamp) -> Self {
        Self { moment, stored: HashMap::default(), open: BTreeMap::new(), ended: Vec::new(), weakened: BTreeSet::new() }
    }

    /// Adds stored claims, but for those it has already.
    pub fn add(&mut self, rows: Vec<claim::Model>) {
        for row in rows {
            if self.stored.entry(row.node.into()).or_default().insert(row.id, row.clone()).is_none() {
                let key = Key { aspect: row.aspect.clone(), authority: row.authority, writer: row.writer };
                self.open.entry(row.node.into()).or_default().entry(key).or_insert(row);
            }
        }
    }

    pub fn keys_of(&self, is_wanted: impl Fn(i64) -> bool) -> Vec<(NodeId, Key)> {
        let all = self.open.iter().flat_map(|(&node, claims)| claims.keys().map(move |key| (node, key)));
        all.filter(|(_, key)| is_wanted(key.writer)).map(|(node, key)| (node, key.clone())).collect()
    }

    /// Takes a statement in, unless its writer has made a later one. Says whether History may have something to tell.
    /// `retired_at` is when the node was last dropped or renamed.
    pub fn state(
        &mut self,
        statement: Statement,
        retired_at: Option<Timestamp>,
        next_row: impl FnOnce() -> i64,
    ) -> bool {
        let (node, key) = statement.key();
        let Statement { aspect, writer, authority, value, has_history, at: Timestamp(at), .. } = statement;
        let claims = self.open.entry(node).or_default();
        match claims.get_mut(&key) {
            Some(known) if known.value == value => {
                known.stated_at = known.stated_at.max(at);
                // Said of a table that has been made anew, an old value is news again.
                let rank = |time: i64| (retired_at.is_some_and(|retired| time > retired.0), std::cmp::Reverse(time));
                let moves = rank(at) > rank(known.since);
                if moves {
                    known.since = at;
                    self.weakened.insert(node);
                }
                return moves && has_history;
            }
            Some(known) if (at, &value) < (known.stated_at, &known.value) => return false,
            // A value that began in this commit was never seen by anyone.
            Some(known) if !has_history || known.began == self.moment.0 => {
                (known.value, known.since, known.stated_at) = (value, at, at);
                return has_history;
            }
            Some(known) => self.ended.push(claim::Model { ended: self.moment.0, prevails: false, ..known.clone() }),
            None => {}
        }
        let row = claim::Model {
            id: next_row(),
            node: node.into(),
            aspect,
            writer,
            authority,
            value,
            since: at,
            stated_at: at,
            prevails: false,
            began: self.moment.0,
            ended: OPEN,
        };
        claims.insert(key, row);
        has_history
    }

    pub fn withdraw(&mut self, node: NodeId, key: &Key) {
        if let Some(row) = self.open.get_mut(&node).and_then(|claims| claims.remove(key)) {
            self.ended.push(claim::Model { ended: self.moment.0, prevails: false, ..row });
            self.weakened.insert(node);
        }
    }

    /// The lasting claims on a node that were first made no later than `until`, and all of stewards', whose clock is not
    /// the source's.
    pub fn statements_until(&self, node: NodeId, until: Timestamp) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        for row in self.after(node).filter(|row| row.since <= until.0 || row.authority == Authority::Steward as i32) {
            if fault::from_json::<Fact>(&row.value)?.has_history() {
                let claim::Model { aspect, writer, authority, value, since, .. } = row.clone();
                statements.push(Statement {
                    node,
                    aspect,
                    writer,
                    authority,
                    value,
                    has_history: true,
                    at: Timestamp(since),
                });
            }
        }
        Ok(statements)
    }

    pub fn weakened(&self) -> Vec<i32> {
        self.weakened.iter().map(|&node| node.into()).collect()
    }

    /// Marks the best claim on each aspect at each authority.
    pub fn elect(&mut self) {
        for claims in self.open.values_mut() {
            let mut rows: Vec<&mut claim::Model> = claims.values_mut().collect();
            rows.sort_by(|a, b| precedence(a, b));
            let mut decided = HashSet::default();
            for row in rows {
                row.prevails = is_cumulative(&row.aspect) || decided.insert((row.aspect.clone(), row.authority));
            }
        }
    }

    pub fn before(&self, node: NodeId) -> impl Iterator<Item = &claim::Model> {
        self.stored.get(&node).into_iter().flat_map(HashMap::values)
    }

    pub fn after(&self, node: NodeId) -> impl Iterator<Item = &claim::Model> {
        self.open.get(&node).into_iter().flat_map(BTreeMap::values)
    }

    pub fn into_changed_rows(self) -> Vec<claim::Model> {
        let stored = |row: &claim::Model| self.stored.get(&row.node.into()).and_then(|rows| rows.get(&row.id));
        let open = self.open.into_values().flat_map(BTreeMap::into_values);
        open.filter(|row| stored(row) != Some(row)).chain(self.ended).collect()
    }
}
