//! Records what writers claim about nodes, and logs what readers will see differently as a result.

mod book;
mod curated;

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    facts::{Authority, Fact},
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use self::book::{Book, Statement};
pub use self::curated::{profiles_in, set_curated};
use super::{
    in_bulk,
    writer::{Writer, first_forbidden},
};
use crate::{
    commit::{Author, Commit},
    fault,
    profile::{Profile, is_cumulative, may_tell_of_trouble},
    store::{Among, OPEN, save_all, tables::claim},
};

/// Stands for all jobs, on aspects where only the newest statement matters. A table with thousands of readers would
/// otherwise have a row for each.
const ANY_JOB: i64 = 0;

/// Stands for all stewards: the last edit wins, whoever made it.
const STEWARDS: i64 = 1;

/// The facts of one commit.
#[derive(Default)]
pub struct Stated {
    facts: Vec<(Author, Statement)>,
    with_past: BTreeSet<(i64, Option<NodeId>)>,
    /// Writers whose claims end unless they are stated again.
    afresh: BTreeMap<i64, Writer>,
    carried: Vec<Rename>,
}

struct Rename {
    author: Author,
    old: NodeId,
    new: NodeId,
    at: Timestamp,
}

impl Stated {
    pub fn add(&mut self, writer: &Writer, at: Timestamp, node: NodeId, authority: Authority, fact: Fact) {
        let is_shared = writer.node.is_some() && matches!(fact, Fact::Facet { .. } | Fact::Statistics(_));
        let claimant = if is_shared { ANY_JOB } else { writer.claimant_of(node) };
        if !is_shared {
            self.with_past.insert((claimant, writer.node));
        }
        let statement = Statement {
            node,
            aspect: fact.aspect().into_owned(),
            writer: claimant,
            authority: authority as i32,
            value: fault::to_json(&fact),
            has_history: fact.has_history(),
            at,
        };
        self.facts.push((writer.author(), statement));
    }

    pub fn start_afresh(&mut self, writer: &Writer) {
        if !self.with_past.insert((writer.id, writer.node)) {
            self.facts.retain(|(_, statement)| statement.writer != writer.id);
        }
        self.afresh.insert(writer.id, writer.clone());
    }

    /// What was known of a dataset before a rename goes with it.
    pub fn carry(&mut self, writer: &Writer, old: NodeId, new: NodeId, at: Timestamp) {
        self.carried.push(Rename { author: writer.author(), old, new, at });
    }
}

pub async fn reconcile(commit: &mut Commit<'_>, stated: Stated) -> Result<()> {
    let mut book = load(commit, &stated).await?;
    let mut authors: BTreeMap<NodeId, Author> = BTreeMap::new();
    let withdrawable = book.keys_of(|writer| stated.afresh.contains_key(&writer));
    let restated = stated.facts.iter().filter(|_| !withdrawable.is_empty()).map(|(_, statement)| statement.key());
    let restated = BTreeSet::from_iter(restated);
    for (node, key) in withdrawable {
        let writer = &stated.afresh[&key.writer];
        if !restated.contains(&(node, key.clone())) && first_forbidden(&writer.viewer, &commit.draft, &[node]).is_none()
        {
            book.withdraw(node, &key);
            authors.insert(node, writer.author());
        }
    }
    for (author, statement) in stated.facts {
        let (node, may_fail) = (statement.node, is_cumulative(&statement.aspect));
        if book.state(statement, commit.draft.with_node(node, |node| node.retired_at), || commit.next_row()) || may_fail
        {
            authors.insert(node, author);
        }
    }
    for Rename { author, old, new, at } in stated.carried {
        for statement in book.statements_until(old, at)? {
            book.state(Statement { node: new, ..statement }, None, || commit.next_row());
        }
        authors.insert(new, author);
    }
    book.add(open_claims().among(&commit.txn, claim::Column::Node, book.weakened()).await?);
    book.elect();
    let told = in_bulk(authors.keys().map(|&node| commit.draft.names(node)).collect(), |names| {
        let before = Profile::new(names.iter().flat_map(|&name| book.before(name)))?;
        Ok(before.changes_to(&Profile::new(names.iter().flat_map(|&name| book.after(name)))?))
    });
    for ((node, author), changes) in authors.into_iter().zip(told.into_iter().collect::<Result<Vec<_>>>()?) {
        changes.iter().for_each(|change| commit.log(&author, node, None, change));
    }
    save(commit, book).await
}

async fn save(commit: &mut Commit<'_>, book: Book) -> Result<()> {
    let rows = book.into_changed_rows();
    for row in rows.iter().filter(|row| may_tell_of_trouble(row)) {
        commit.draft.node_mut(row.node.into()).is_flagged = true;
    }
    save_all(&commit.txn, rows).await
}

/// The claims that these facts could replace or outrank.
async fn load(commit: &Commit<'_>, stated: &Stated) -> Result<Book> {
    let (txn, draft) = (&commit.txn, &commit.draft);
    let stored = |nodes: BTreeSet<NodeId>| -> Vec<i32> {
        nodes
            .into_iter()
            .filter(|&node| !draft.is_new(node))
            .flat_map(|node| draft.names(node))
            .map(i32::from)
            .collect()
    };
    let writers = stated.with_past.iter().filter(|(_, node)| node.is_none_or(|node| !draft.is_new(node)));
    let own = open_claims().among(txn, claim::Column::Writer, writers.map(|&(writer, _)| writer)).await?;
    let withdrawable = own.iter().filter(|row| stated.afresh.contains_key(&row.writer)).map(|row| row.node.into());
    let touched = stored(stated.facts.iter().map(|(_, statement)| statement.node).chain(withdrawable).collect());
    let renamed = stored(stated.carried.iter().flat_map(|rename| [rename.old, rename.new]).collect());

    let mut book = Book::new(commit.moment);
    book.add(own);
    book.add(
        claim::Entity::find().filter(claim::Column::Prevails.eq(true)).among(txn, claim::Column::Node, touched).await?,
    );
    book.add(open_claims().among(txn, claim::Column::Node, renamed).await?);
    Ok(book)
}

fn open_claims() -> sea_orm::Select<claim::Entity> {
    claim::Entity::find().filter(claim::Column::Ended.eq(OPEN))
}
