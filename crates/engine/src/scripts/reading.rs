//! Scripts and their runs, as far as each reader may see them.

use catchment_catalog::{Viewer, fault};
use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    limits::page_size,
    scripts::{
        PageQuery, RunReport, Script, ScriptQuery, ScriptRun, ScriptRuns, ScriptState, ScriptSummary, ScriptVersion,
        Scripts, Trigger,
    },
};
use sea_orm::{ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::{
    rows::{run, script, version},
    scheduling::in_words,
};
use crate::Engine;

impl Engine {
    pub async fn scripts(&self, viewer: &Viewer, page: &PageQuery) -> Result<Scripts> {
        use script::Column::{Connection, IsDeleted, Name};
        let (offset, size) = (page.offset.unwrap_or(0) as usize, page_size(page.limit)?);
        let all = script::Entity::find().filter(IsDeleted.eq(false)).order_by_asc(Connection).order_by_asc(Name);
        let mut rows = all.all(self.catalog.reader()).await.map_err(fault::store)?;
        rows.retain(|row| self.catalog.titled(viewer, &row.reference).is_ok());
        let mut scripts = Scripts { scripts: Vec::new(), total: rows.len() as u64 };
        for row in rows.into_iter().skip(offset).take(size) {
            scripts.scripts.push(self.summary(viewer, row).await?);
        }
        Ok(scripts)
    }

    pub async fn script(&self, viewer: &Viewer, query: &ScriptQuery) -> Result<Script> {
        let row = self.script_row(viewer, &query.reference).await?;
        let shown = self.script_version(&row, query.version.unwrap_or(row.version as u32)).await?;
        let is_readable = self.may_read_source(viewer, &shown).await?;
        Ok(Script {
            may_edit: is_readable && self.catalog.titled_link(viewer, Action::Write, &row.titled()).is_ok(),
            shown: ScriptVersion {
                number: shown.number as u32,
                saved_by: shown.saved_by,
                saved_at: Timestamp(shown.saved_at),
                source: is_readable.then_some(shown.source),
            },
            summary: self.summary(viewer, row).await?,
        })
    }

    pub async fn script_runs(&self, viewer: &Viewer, reference: &str, page: &PageQuery) -> Result<ScriptRuns> {
        let (script, size) = (self.script_row(viewer, reference).await?, page_size(page.limit)?);
        let total = runs_of(reference).count(self.catalog.reader()).await.map_err(fault::store)?;
        let rows = runs_of(reference).offset(u64::from(page.offset.unwrap_or(0))).limit(size as u64);
        let rows = rows.all(self.catalog.reader()).await.map_err(fault::store)?;
        Ok(ScriptRuns {
            runs: rows.into_iter().map(|row| self.run_for(viewer, &script, row)).collect::<Result<_>>()?,
            total,
        })
    }

    pub(super) async fn script_version(&self, script: &script::Model, number: u32) -> Result<version::Model> {
        let row = version::Entity::find_by_id((script.reference.clone(), number as i32)).one(self.catalog.reader());
        row.await.map_err(fault::store)?.ok_or_else(|| Error::NotFound(format!("version {number} of {}", script.name)))
    }

    pub(super) fn run_for(&self, viewer: &Viewer, script: &script::Model, row: run::Model) -> Result<ScriptRun> {
        let needs: Vec<String> = fault::from_json(&row.needs)?;
        let is_open = script.is_published && row.ran_as == script.owner && !row.is_dry();
        // Only a run that succeeded is known to have named nothing but what it read.
        let is_readable = self.catalog.sees_all_that(viewer, &row.ran_as)
            || row.is(ScriptState::Succeeded) && (is_open || self.pass_guards(viewer, &script.name, &needs).is_ok());
        let report = (is_readable && viewer.may(Action::Query)).then(|| fault::from_json(&row.report)).transpose()?;
        Ok(ScriptRun {
            version: row.version.map(|number| number as u32),
            trigger: fault::from_name(&row.trigger)?,
            state: fault::from_name(&row.state)?,
            started_at: Timestamp(row.started_at),
            ended_at: row.ended_at.map(Timestamp),
            report: report
                .map(|report| if row.ran_as == **viewer.name() { report } else { self.within_reach(viewer, report) }),
            id: row.id,
            ran_as: row.ran_as,
        })
    }

    /// Publishing a script opens what it made, and not the names of what it read.
    fn within_reach(&self, viewer: &Viewer, mut report: RunReport) -> RunReport {
        report.read.retain(|link| self.catalog.link(viewer, &link.reference).is_ok());
        report.exports.retain(|export| self.catalog.link(viewer, &export.link.reference).is_ok());
        report
    }

    /// Source is SQL, and may name anything. What it does name is known only once it has run to its end.
    async fn may_read_source(&self, viewer: &Viewer, version: &version::Model) -> Result<bool> {
        if self.catalog.sees_all_that(viewer, &version.saved_by) {
            return Ok(true);
        }
        let succeeded = runs_of(&version.script).filter(run::Column::State.eq(<&str>::from(ScriptState::Succeeded)));
        let run = succeeded.filter(run::Column::Version.eq(version.number)).one(self.catalog.reader());
        let Some(run) = run.await.map_err(fault::store)? else { return Ok(false) };
        let mut named: Vec<String> = fault::from_json(&run.needs)?;
        named.push(version.script.clone());
        Ok(self.catalog.may_read_text(viewer, &version.source, &named))
    }

    async fn summary(&self, viewer: &Viewer, row: script::Model) -> Result<ScriptSummary> {
        let real = runs_of(&row.reference).filter(run::Column::Trigger.ne(<&str>::from(Trigger::DryRun)));
        let last = real.one(self.catalog.reader()).await.map_err(fault::store)?;
        let schedule = row.schedule()?;
        Ok(ScriptSummary {
            link: self.catalog.titled_link(viewer, Action::Read, &row.titled())?,
            version: row.version as u32,
            schedule_in_words: schedule.as_ref().and_then(in_words),
            schedule,
            next_run_at: row.next_run_at.map(Timestamp),
            is_published: row.is_published,
            last_run: last
                .map(|run| Ok::<_, Error>((fault::from_name(&run.state)?, Timestamp(run.started_at))))
                .transpose()?,
            connection: row.connection,
            owner: row.owner,
        })
    }
}

/// Newest first.
pub fn runs_of(script: &str) -> Select<run::Entity> {
    run::Entity::find().filter(run::Column::Script.eq(script)).order_by_desc(run::Column::StartedAt)
}
