//! Commits a harvest: every source's reading and its version, or nothing.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    facts::Fact,
    formats::without_nul,
    harvest::{Description, Harvested, Reading, Report},
    lineage::WriterKind,
    naming::Name,
    observation::{Lineage, NodeReport, Observation, Scope, Slot, Writer, WriterIdentity},
};
use rayon::prelude::*;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};
use sha2::{Digest, Sha256};

use super::{
    StoredSource,
    carrying::carry_over,
    rows::{report, version},
    writer_of,
};
use crate::{
    Catalog, Viewer,
    commit::Commit,
    fault,
    recording::Batch,
    store::{Among, save_all, tables::expression},
};

/// A reading with all that can be worked out before the store is locked.
struct Prepared {
    source: StoredSource,
    reading: Reading,
    digest: String,
    report: Report,
}

impl Catalog {
    /// A source that is new is made along with its first version.
    pub async fn record_harvest(
        &self,
        viewer: &Viewer,
        id: String,
        readings: Vec<(StoredSource, Reading)>,
    ) -> Result<Vec<Harvested>> {
        readings.iter().try_for_each(|(source, _)| self.require_whole(viewer, Action::Ingest, &source.settings))?;
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            let prepare = |(source, reading): (StoredSource, Reading)| {
                let (digest, report) = rayon::join(|| digest(&source.name, &reading), || report_on(&reading));
                Prepared { source, reading, digest, report }
            };
            let all: Vec<Prepared> = readings.into_iter().map(prepare).collect();
            let (mut commit, mut batch, mut rows) = (catalog.begin().await?, Batch::default(), Vec::new());
            for prepared in all {
                rows.push(admit(&mut commit, &mut batch, &viewer, &id, prepared).await?);
            }
            batch.write(&mut commit).await?;
            rows.iter_mut()
                .filter(|(_, is_repeat)| !is_repeat)
                .for_each(|(row, _)| row.change_number = commit.head.last_change);
            let (rows, repeats): (Vec<version::Model>, Vec<bool>) = rows.into_iter().unzip();
            save_all(&commit.txn, rows.clone()).await?;
            commit.finish().await?;
            let versions = catalog.spell_out_versions(&viewer.as_reader(), rows).await?.into_iter().zip(repeats);
            Ok(versions.map(|(version, is_repeat)| Harvested { version, is_repeat, changes: None }).collect())
        })
        .await
    }
}

/// Gives the version's row, and whether it was there already.
async fn admit(
    commit: &mut Commit<'_>,
    batch: &mut Batch,
    viewer: &Viewer,
    id: &str,
    prepared: Prepared,
) -> Result<(version::Model, bool)> {
    let Prepared { source, mut reading, digest, report } = prepared;
    let own = version::Entity::find().filter(version::Column::Source.eq(&source.name));
    let namesake = own.clone().filter(version::Column::Id.eq(id)).one(&commit.txn).await.map_err(fault::store)?;
    let stored = StoredSource::load(&commit.txn, &source.name).await?;
    // An admin may have changed a scanned source while it was read.
    let current = stored
        .as_ref()
        .filter(|stored| stored.settings.kind.is_scanned() && stored.settings.kind == source.settings.kind);
    let current = current.filter(|stored| stored.settings.connection == source.settings.connection).unwrap_or(&source);
    StoredSource { failure: None, ..current.clone() }.save(&commit.txn, stored.as_ref()).await?;
    match namesake {
        Some(row) if row.digest == digest => return Ok((row, true)),
        Some(_) => {
            return Err(Error::Conflict(format!(
                "the source {:?} has a version {id:?} already, with other content; give this harvest another id",
                source.name
            )));
        }
        None => {}
    }
    let latest = own.order_by_desc(version::Column::At).one(&commit.txn).await.map_err(fault::store)?;
    let is_unchanged = latest.is_some_and(|latest| latest.digest == digest);
    let (nodes, connections) = look_up(commit, &reading);
    let mut items = reading.nodes.reports().iter().zip(&nodes).filter(|(report, _)| !report.facts.is_empty());
    let finds_what_was_dropped = source.settings.kind.is_scanned()
        && items.any(|(_, node)| node.is_some_and(|node| commit.draft.is_retired(node)));
    if !is_unchanged || finds_what_was_dropped {
        set_sql_aside(commit, &source.name, &mut reading).await?;
        carry_over(commit, &source, &mut reading, &nodes).await?;
        // The refusal would name a table that the harvest found, and that its caller may not know of.
        batch.admit(commit, viewer.clone(), observation(&source.name, reading)).map_err(|_| {
            Error::Forbidden(format!(
                "the source {:?} names something outside what your persona may record on",
                source.name
            ))
        })?;
        let connections = connections.iter().filter_map(|name| Some(commit.draft.connections.named(name)?.id));
        let connections = fault::to_json(&Vec::from_iter(connections));
        save_all(
            &commit.txn,
            vec![report::Model { digest: digest.clone(), report: fault::to_json(&report), connections }],
        )
        .await?;
    }
    let (at, harvested_by) = (commit.moment.0, viewer.name().to_string());
    Ok((
        version::Model {
            source: source.name,
            id: id.to_owned(),
            at,
            change_number: 0,
            harvested_by,
            digest,
            is_unchanged,
        },
        false,
    ))
}

pub fn observation(source: &str, reading: Reading) -> Observation {
    let identity = WriterIdentity::Named { key: source.to_owned(), reference: source.to_owned() };
    Observation {
        writer: Writer { kind: WriterKind::Harvest, identity },
        at: Timestamp::now(),
        nodes: reading.nodes,
        lineage: Lineage::Edges { into: reading.into, replaces: Scope::Everything },
    }
}

/// The node of each slot that the catalog has, and the names of the connections of them all.
fn look_up(commit: &mut Commit, reading: &Reading) -> (Vec<Option<NodeId>>, BTreeSet<String>) {
    let (draft, mut connections) = (&mut commit.draft, BTreeSet::new());
    let mark = draft.mark();
    let mut nodes = Vec::new();
    for report in reading.nodes.reports() {
        let node = draft.resolve(report.name.clone());
        connections.extend(node.map(|node| draft.with_node(node, |node| node.connection)));
        nodes.push(node.filter(|&node| !draft.is_new(node)));
    }
    let connections = connections.into_iter().map(|id| draft.connections.get(id).name.to_string()).collect();
    draft.rewind(mark);
    (nodes, connections)
}

/// Each text is stored once for its source, as it was last laid out. Sources share none, or one's comments would show in another.
async fn set_sql_aside(commit: &Commit<'_>, source: &str, reading: &mut Reading) -> Result<()> {
    let (writer, mut texts) = (writer_of(source), BTreeMap::new());
    for (_, fact) in reading.nodes.iter_mut().flat_map(|(_, report)| &mut report.facts) {
        if let Fact::Sql(sql) = fact
            && let Some(id) = &sql.expression_id
        {
            let key = sql.stored_as.insert(format!("{id}{writer:016x}"));
            texts.insert(key.clone(), without_nul(&std::mem::take(&mut sql.text)));
        }
    }
    for stored in expression::Entity::find().among(&commit.txn, expression::Column::Hash, texts.keys()).await? {
        if texts.get(&stored.hash) == Some(&stored.text) {
            texts.remove(&stored.hash);
        }
    }
    save_all(&commit.txn, texts.into_iter().map(|(hash, text)| expression::Model { hash, text }).collect()).await
}

/// Readers give the same slots for the same input, so the slots can stand for the names.
fn digest(source: &str, reading: &Reading) -> String {
    let mut hash = Sha256::new_with_prefix(fault::to_json(&(source, &reading.unread, &reading.problems)));
    let of_node = |(slot, report): (Slot, &NodeReport)| {
        Sha256::digest(fault::to_json(&(report.name.to_string(), &report.facts, reading.into.get(&slot))))
    };
    let nodes: Vec<_> = Vec::from_iter(reading.nodes.iter()).into_par_iter().map(of_node).collect();
    nodes.iter().for_each(|node| hash.update(node));
    hex::encode(&hash.finalize()[..16])
}

fn report_on(reading: &Reading) -> Report {
    let reports = reading.nodes.reports();
    let items: Vec<Description> = reports.iter().map(Description::of).filter(|own| own.item.is_some()).collect();
    let edges =
        reading.into.iter().flat_map(|(target, sources)| sources.nodes.iter().map(move |source| (source, target)));
    let edges: Vec<(u32, u32)> = edges.map(|(source, target)| (source.index() as u32, target.index() as u32)).collect();
    let name = |&slot: &u32| match &reports[slot as usize].name {
        Name::Dataset { path, .. } => path.plain(),
        other => other.to_string(),
    };
    Report {
        items: items.len() as u64,
        columns: items.iter().map(|own| own.columns.len() as u64).sum(),
        edges: edges.len() as u64,
        column_edges: reading.into.values().map(|sources| sources.columns.len() as u64).sum(),
        unread: reading.unread.iter().map(ToString::to_string).collect(),
        problems: reading.problems.iter().cloned().collect(),
        cycles: catchment_graph::cycles(&edges)
            .iter()
            .map(|set| Vec::from_iter(set.iter().map(name)).join(", "))
            .collect(),
    }
}
