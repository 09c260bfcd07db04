//! The life of a run. Its row in the store is the truth, so any server can cancel it or find it abandoned.

use std::time::Duration;

use catchment_catalog::{OwnRows, Viewer, fault, random_hex, save_all};
use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    formats::without_nul,
    limits::OPEN_RUNS,
    scripts::{RunReport, RunRequest, ScriptQuery, ScriptRun, ScriptState, Trigger},
};
use sea_orm::{ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, Select};

use super::{
    hosting::Host,
    rows::{run, script},
};
use crate::{Engine, querying::all_of};

/// How often a run looks whether it has been cancelled.
const GLANCE: Duration = Duration::from_millis(250);
const HEARTBEAT: Duration = Duration::from_secs(10);
/// A run that has been silent this long has lost its server.
const SILENCE: Duration = Duration::from_secs(60);

impl Engine {
    /// Hanging up does not stop it.
    pub async fn run_script(&self, viewer: &Viewer, request: RunRequest) -> Result<ScriptRun> {
        let RunRequest { reference, dry_run, source, detach } = request;
        let script = self.script_row(viewer, &reference).await?;
        self.catalog.titled_link(viewer, Action::Write, &script.titled())?;
        let (row, source) = match (dry_run, source) {
            (false, Some(_)) => {
                return Err(Error::Invalid("source: only a dry run takes source that is not saved".into()));
            }
            (false, None) => {
                (new_run(&script, Trigger::Manual), self.script_version(&script, script.version as u32).await?.source)
            }
            (true, given) => {
                let saved = self.script(viewer, &ScriptQuery { reference, version: None }).await?.shown;
                let version = (given.is_none() || given == saved.source).then_some(saved.number as i32);
                let withheld = || Error::Forbidden("this script may name things outside your persona's reach".into());
                let row =
                    run::Model { version, ran_as: viewer.name().to_string(), ..new_run(&script, Trigger::DryRun) };
                (row, given.or(saved.source).ok_or_else(withheld)?)
            }
        };
        // A task of its own, so that a run which has begun is never left without one.
        let (engine, begun, own) = (self.clone(), row.clone(), script.clone());
        let beginning = tokio::spawn(async move {
            engine.catalog.write_rows(begin(begun.clone())).await?;
            Ok::<_, Error>(tokio::spawn(engine.see_through(own, begun, source)))
        });
        let running = beginning.await.map_err(fault::internal)??;
        if !detach {
            running.await.map_err(fault::internal)?;
        }
        self.run_for(viewer, &script, self.run_row(&row.id).await?)
    }

    /// `claim` fails unless this server is the one to do it.
    pub(super) async fn run_on_schedule(&self, script: script::Model, claim: OwnRows) -> Result<()> {
        let (row, source) =
            (new_run(&script, Trigger::Schedule), self.script_version(&script, script.version as u32).await?.source);
        self.catalog.write_rows(all_of(vec![claim, begin(row.clone())])).await?;
        if self.run_row(&row.id).await?.is(ScriptState::Running) {
            tokio::spawn(self.clone().see_through(script, row, source));
        }
        Ok(())
    }

    pub async fn cancel_run(&self, viewer: &Viewer, id: &str) -> Result<()> {
        let row = self.run_row(id).await?;
        let script = self.script_row(viewer, &row.script).await.map_err(|_| no_such_run(id))?;
        self.catalog.titled_link(viewer, Action::Write, &script.titled())?;
        self.catalog.write_rows(advance(ended(row, ScriptState::Cancelled))).await
    }

    pub(super) async fn give_up_abandoned_runs(&self) -> Result<()> {
        let silent = under_way().filter(run::Column::AliveAt.lt(Timestamp::now().minus(SILENCE).0));
        for row in silent.all(self.catalog.reader()).await.map_err(fault::store)? {
            let error = Some("its server stopped before it ended, so nothing was published".to_owned());
            let report = fault::to_json(&RunReport { error, ..fault::from_json(&row.report)? });
            self.catalog.write_rows(advance(run::Model { report, ..ended(row, ScriptState::Failed) })).await?;
        }
        Ok(())
    }

    async fn see_through(self, script: script::Model, row: run::Model, source: String) {
        let mut host = Host::new(&self, script, row.clone());
        let time = self.settings.statement_time;
        let work = async {
            if host.script.is_flow() {
                return host.run_flow(&source).await;
            }
            host.interpret(source, time).await?;
            host.publish().await
        };
        let outcome = tokio::select! {
            biased;
            outcome = work => outcome,
            () = self.stay_alive_until_cancelled(&row) => return,
        };
        if let Err(error) = outcome {
            // If even this fails, the cause is logged and the run is found abandoned.
            let _ = host.fail(error).await;
        }
    }

    async fn stay_alive_until_cancelled(&self, row: &run::Model) {
        loop {
            tokio::time::sleep(GLANCE).await;
            match self.run_row(&row.id).await {
                Ok(row)
                    if row.is(ScriptState::Running) && Timestamp::now().since(Timestamp(row.alive_at)) > HEARTBEAT =>
                {
                    let _ = self.catalog.write_rows(advance(run::Model { alive_at: Timestamp::now().0, ..row })).await;
                }
                // Once it has succeeded, its own commit is just ending.
                Ok(row) if !row.is(ScriptState::Running) && !row.is(ScriptState::Succeeded) => return,
                _ => {}
            }
        }
    }

    pub(crate) async fn run_row(&self, id: &str) -> Result<run::Model> {
        let row = run::Entity::find_by_id(without_nul(id)).one(self.catalog.reader()).await;
        row.map_err(fault::store)?.ok_or_else(|| no_such_run(id))
    }
}

fn new_run(script: &script::Model, trigger: Trigger) -> run::Model {
    let now = Timestamp::now().0;
    run::Model {
        id: format!("run_{}", random_hex::<16>()),
        script: script.reference.clone(),
        version: Some(script.version),
        trigger: <&str>::from(trigger).to_owned(),
        ran_as: script.owner.clone(),
        state: <&str>::from(ScriptState::Running).to_owned(),
        started_at: now,
        alive_at: now,
        ended_at: None,
        report: fault::to_json(&RunReport::default()),
        needs: "[]".to_owned(),
    }
}

pub fn ended(row: run::Model, state: ScriptState) -> run::Model {
    run::Model { state: <&str>::from(state).to_owned(), ended_at: Some(Timestamp::now().0), ..row }
}

/// A script makes one real run at a time. Its schedule skips a turn, and anyone else is told to wait.
fn begin(row: run::Model) -> OwnRows {
    Box::new(move |txn| {
        Box::pin(async move {
            let (trigger, dry_run) = (fault::from_name(&row.trigger)?, <&str>::from(Trigger::DryRun));
            let real = under_way().filter(run::Column::Script.eq(&row.script)).filter(run::Column::Trigger.ne(dry_run));
            let is_busy = trigger != Trigger::DryRun && real.count(txn).await.map_err(fault::store)? > 0;
            let row = match trigger {
                Trigger::Schedule if is_busy => ended(row, ScriptState::Skipped),
                Trigger::Schedule => row,
                _ if is_busy => {
                    return Err(Error::Conflict("this script is running already; wait for it, or cancel it".into()));
                }
                _ if under_way().count(txn).await.map_err(fault::store)? < OPEN_RUNS => row,
                _ => {
                    return Err(Error::Unavailable(format!(
                        "{OPEN_RUNS} runs are already under way; try again shortly"
                    )));
                }
            };
            save_all(txn, vec![row]).await
        })
    })
}

/// Saves a run's row, unless the run has ended meanwhile.
pub fn advance(row: run::Model) -> OwnRows {
    Box::new(move |txn| {
        Box::pin(async move {
            if under_way().filter(run::Column::Id.eq(&row.id)).count(txn).await.map_err(fault::store)? == 0 {
                return Err(Error::Conflict("this run has ended already".into()));
            }
            save_all(txn, vec![row]).await
        })
    })
}

fn under_way() -> Select<run::Entity> {
    run::Entity::find().filter(run::Column::State.eq(<&str>::from(ScriptState::Running)))
}

fn no_such_run(id: &str) -> Error {
    Error::NotFound(format!("run {id:?}"))
}
