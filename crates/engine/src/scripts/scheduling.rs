//! Starts each script when its time comes, on one server only.

use std::time::Duration;

use catchment_catalog::fault;
use catchment_model::{Error, Result, Timestamp, scripts::Schedule};
use chrono_tz::Tz;
use croner::{
    Cron,
    parser::{CronParser, Seconds, Year},
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{rows::script, swap};
use crate::Engine;

const TICK: Duration = Duration::from_secs(1);

impl Engine {
    /// Never returns.
    pub(crate) async fn keep_to_schedule(&self) {
        loop {
            // Any cause is already logged, and the next round tries again.
            let _ = (self.give_up_abandoned_runs().await, self.start_due_scripts().await);
            tokio::time::sleep(TICK).await;
        }
    }

    /// However many times were missed while no server ran, a script runs once.
    async fn start_due_scripts(&self) -> Result<()> {
        let now = Timestamp::now();
        let due = script::Entity::find().filter(script::Column::NextRunAt.lte(now.0));
        for before in due.all(self.catalog.reader()).await.map_err(fault::store)? {
            let next = before.schedule()?.and_then(|schedule| next_run(&schedule, now).ok());
            let after = script::Model { next_run_at: next.map(|at| at.0), ..before.clone() };
            // It is a conflict if another server was first.
            let _ = self.run_on_schedule(after.clone(), swap(Some(before), after)).await;
        }
        Ok(())
    }
}

pub fn next_run(schedule: &Schedule, after: Timestamp) -> Result<Timestamp> {
    let Schedule { cron, time_zone } = schedule;
    let zone: Tz = time_zone
        .parse()
        .map_err(|_| Error::Invalid(format!("time_zone: {time_zone:?} is not a zone such as UTC or Europe/Berlin")))?;
    let next = parse(cron)?.find_next_occurrence(&after.utc().with_timezone(&zone), false);
    let next = next.map_err(|_| Error::Invalid(format!("cron: {cron:?} names no time that will ever come")))?;
    Ok(Timestamp(next.timestamp() * 1_000_000))
}

pub fn in_words(schedule: &Schedule) -> Option<String> {
    Some(format!("{} ({})", parse(&schedule.cron).ok()?.describe().trim_end_matches('.'), schedule.time_zone))
}

fn parse(cron: &str) -> Result<Cron> {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).build();
    parser
        .parse(cron)
        .map_err(|cause| Error::Invalid(format!("cron: {cron:?} is not five fields such as \"0 6 * * MON\": {cause}")))
}
