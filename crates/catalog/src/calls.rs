//! The record of every statement that was sent to a connection.

use std::collections::HashSet;

use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    calls::{CALL_PREFIX, Call, Calls, CallsQuery, Mode, Outcome},
    formats::without_nul,
    history::{AuditEntry, Change},
    limits::{AUDITED_TEXT_BYTES, NAME_BYTES, page_size},
};
use parking_lot::Mutex;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::{
    Catalog, OwnRows, Viewer, fault, random_hex,
    store::{Among, save_all, tables::call},
};

/// The references of the calls that this process has under way.
pub type Running = Mutex<HashSet<String>>;

/// A call that is on record as of unknown outcome, which it stays unless its ending is committed.
pub struct OpenCall {
    catalog: Catalog,
    row: call::Model,
}

impl Catalog {
    /// Puts a call on record, durably, before anything runs.
    pub async fn open_call(&self, viewer: &Viewer, connection: &str, mode: Mode, sql: &str) -> Result<OpenCall> {
        let mut commit = self.begin().await?;
        let row = call::Model {
            reference: format!("{CALL_PREFIX}{}", random_hex::<16>()),
            user_name: viewer.name().to_string(),
            connection: storable(connection, NAME_BYTES),
            mode: <&str>::from(mode).to_owned(),
            sql: storable(sql, AUDITED_TEXT_BYTES),
            started_at: commit.moment.0,
            finished_at: None,
            outcome: <&str>::from(Outcome::Unknown).to_owned(),
            rows: None,
            problem: None,
        };
        commit.log_call(viewer, Call { sql: None, ..self.call_of(row.clone())? });
        save_all(&commit.txn, vec![row.clone()]).await?;
        self.running.lock().insert(row.reference.clone());
        let call = OpenCall { catalog: self.clone(), row };
        commit.finish().await.map(|()| call)
    }

    /// The viewer's own calls.
    pub async fn calls(&self, viewer: &Viewer, query: &CallsQuery) -> Result<Calls> {
        use call::Column::{StartedAt, UserName};
        let size = page_size(query.limit)?;
        let before = query.before.map_or(i64::MAX, |moment| moment.0);
        let own = call::Entity::find().filter(UserName.eq(&**viewer.name())).filter(StartedAt.lt(before));
        let page = own.order_by_desc(StartedAt).limit(size as u64 + 1);
        let rows = page.all(&self.store.reader).await.map_err(fault::store)?;
        let next = (rows.len() > size).then(|| Timestamp(rows[size - 1].started_at));
        Ok(Calls { calls: rows.into_iter().take(size).map(|row| self.call_of(row)).collect::<Result<_>>()?, next })
    }

    /// One call, for whoever made it and for admins.
    pub async fn call(&self, viewer: &Viewer, reference: &str) -> Result<Call> {
        let row = call::Entity::find_by_id(storable(reference, NAME_BYTES)).one(&self.store.reader).await;
        let call = row.map_err(fault::store)?.and_then(|row| self.call_for(viewer, row));
        call.unwrap_or_else(|| Err(Error::NotFound(reference.to_owned())))
    }

    /// Brings the calls on a page of the audit log up to date, and takes out those that the viewer may not see.
    pub(crate) async fn complete_calls(&self, viewer: &Viewer, entries: Vec<AuditEntry>) -> Result<Vec<AuditEntry>> {
        let references = entries.iter().filter_map(|entry| match &entry.change {
            Change::Call { call } => Some(call.reference.clone()),
            _ => None,
        });
        let references: Vec<String> = references.collect();
        let rows = call::Entity::find().among(&self.store.reader, call::Column::Reference, references).await?;
        let calls: Vec<Call> = rows.into_iter().filter_map(|row| self.call_for(viewer, row)).collect::<Result<_>>()?;
        let complete = |mut entry: AuditEntry| {
            if let Change::Call { call } = &mut entry.change {
                *call = calls.iter().find(|known| known.reference == call.reference)?.clone();
            }
            Some(entry)
        };
        Ok(entries.into_iter().filter_map(complete).collect())
    }

    fn call_for(&self, viewer: &Viewer, row: call::Model) -> Option<Result<Call>> {
        if *row.user_name == **viewer.name() || viewer.may(Action::Admin) && viewer.reaches_everything() {
            return Some(self.call_of(row));
        }
        let is_theirs = self.see(viewer, None, |sight| {
            let connections = &sight.memory.connections;
            connections.named(&row.connection).is_some_and(|named| sight.reach.administers(connections, named.id))
        });
        // A statement can name the tables of other connections, and so can its error.
        is_theirs.then(|| Ok(Call { sql: None, problem: None, ..self.call_of(row)? }))
    }

    fn call_of(&self, row: call::Model) -> Result<Call> {
        let is_running = row.finished_at.is_none() && self.running.lock().contains(&row.reference);
        Ok(Call {
            outcome: if is_running { Outcome::Running } else { fault::from_name(&row.outcome)? },
            reference: row.reference,
            connection: row.connection,
            mode: fault::from_name(&row.mode)?,
            sql: Some(row.sql),
            started_at: Timestamp(row.started_at),
            finished_at: row.finished_at.map(Timestamp),
            rows: row.rows.map(|rows| rows as u64),
            problem: row.problem,
        })
    }
}

impl OpenCall {
    pub fn reference(&self) -> &str {
        &self.row.reference
    }

    /// The rows that say how it ended, to be committed with whatever it changed.
    pub fn ending(&self, outcome: Outcome, rows: Option<u64>, problem: Option<&str>) -> OwnRows {
        let row = call::Model {
            finished_at: Some(Timestamp::now().0),
            outcome: <&str>::from(outcome).to_owned(),
            rows: rows.map(|rows| rows as i64),
            problem: problem.map(|problem| storable(problem, AUDITED_TEXT_BYTES)),
            ..self.row.clone()
        };
        Box::new(move |txn| Box::pin(save_all(txn, vec![row])))
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.catalog.running.lock().remove(&self.row.reference);
    }
}

/// Cut to size, and fit for either store.
fn storable(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    without_nul(kept) + if kept.len() < text.len() { "…" } else { "" }
}
