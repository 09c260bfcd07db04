//! How often a dataset is usually written.

use std::{sync::Arc, time::Duration};

use catchment_model::Timestamp;
use serde::{Deserialize, Serialize};

const HOUR: Duration = Duration::from_secs(60 * 60);
/// Enough to hold two nights of a job that keeps office hours, or four weekends of one that keeps weekdays.
const HOURS_KEPT: usize = 24;
const FEWEST_PAUSES: usize = 4;

/// The latest hours in which it was written, in order. Counting hours makes a burst of writes count once.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rhythm(Arc<[u32]>);

impl Rhythm {
    /// With one more write, unless that tells nothing new. The order of writes does not matter.
    pub fn with(&self, at: Timestamp) -> Option<Self> {
        let hour = (at.since(Timestamp(0)).as_secs() / HOUR.as_secs()) as u32;
        let place = self.0.binary_search(&hour).err().filter(|&place| place > 0 || self.0.len() < HOURS_KEPT)?;
        let hours = [&self.0[..place], &[hour], &self.0[place..]].concat();
        Some(Self(hours[hours.len().saturating_sub(HOURS_KEPT)..].into()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The second longest pause, so that weekends count and one outage does not.
    pub fn usual_hours(&self) -> Option<u32> {
        let mut pauses: Vec<u32> = self.0.windows(2).map(|pair| pair[1] - pair[0]).collect();
        pauses.sort_unstable();
        (pauses.len() >= FEWEST_PAUSES).then(|| pauses[pauses.len() - 2])
    }

    /// The usual pause, if `silence` is more than an hour past one and a half of it.
    pub fn broken_by(&self, silence: Duration) -> Option<u32> {
        self.usual_hours().filter(|&usual| silence > HOUR * usual * 3 / 2 + HOUR)
    }
}
