use std::time::{Duration, Instant};

use catchment_model::{
    Error, Result,
    limits::{FREE_SIGN_IN_FAILURES, LONGEST_SIGN_IN_WAIT},
};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::secrets::{SecretHash, hash_secret};

/// Failures older than this no longer count.
const MEMORY: Duration = Duration::from_secs(60 * 60);

/// Slows the guessing of one user's password. Unknown names are slowed alike, so they look the same.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<SecretHash, Failures>>);

struct Failures {
    count: u32,
    last: Instant,
}

impl Throttle {
    /// Counts the attempt as failed until it is forgiven, so that guesses sent together gain nothing.
    pub fn attempt(&self, name: &str) -> Result<()> {
        let mut all = self.0.lock();
        if all.len() == all.capacity() {
            all.retain(|_, failures| failures.last.elapsed() < MEMORY);
        }
        let failures = all.entry(hash_secret(name)).or_insert(Failures { count: 0, last: Instant::now() });
        let waited = failures.last.elapsed();
        if let Some(left) = wait_after(failures.count).checked_sub(waited).filter(|left| !left.is_zero()) {
            return Err(Error::Slowed { seconds: left.as_secs() + 1 });
        }
        *failures = Failures { count: if waited < MEMORY { failures.count + 1 } else { 1 }, last: Instant::now() };
        Ok(())
    }

    pub fn forgive(&self, name: &str) {
        self.0.lock().remove(&hash_secret(name));
    }
}

fn wait_after(failures: u32) -> Duration {
    match failures.checked_sub(FREE_SIGN_IN_FAILURES) {
        Some(excess) => Duration::from_secs(5 << excess.min(10)).min(LONGEST_SIGN_IN_WAIT),
        None => Duration::ZERO,
    }
}
