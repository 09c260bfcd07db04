//! Lets concurrent writes share commits: whatever arrives during one commit goes into the next.

use std::{
    collections::VecDeque,
    iter::{from_fn, repeat},
    panic::AssertUnwindSafe,
};

use catchment_model::{Error, Result, limits::QUEUED_WRITES, observation::Observation};
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::oneshot};

use crate::{Catalog, Viewer, fault};

/// Larger commits gain little, and keep readers waiting while memory is brought up to date.
const OBSERVATIONS_A_COMMIT: usize = 2_000;
/// So many take long enough to commit that indexing them at once adds only a part.
const BULK: usize = 100;

#[derive(Default)]
pub struct Queue(Mutex<Line>);

#[derive(Default)]
struct Line {
    waiting: VecDeque<Request>,
    is_served: bool,
}

struct Request {
    viewer: Viewer,
    observations: Vec<Observation>,
    reply: oneshot::Sender<Vec<Result<()>>>,
}

impl Catalog {
    pub(super) async fn enqueue(&self, viewer: &Viewer, observations: Vec<Observation>) -> Result<Vec<Result<()>>> {
        if self.queue.length() >= QUEUED_WRITES {
            return Err(Error::Unavailable(format!("{QUEUED_WRITES} writes are already waiting; try again shortly")));
        }
        let mut outcomes = Vec::with_capacity(observations.len());
        let mut rest = observations.into_iter();
        while rest.len() > 0 {
            let (reply, answer) = oneshot::channel();
            let observations = rest.by_ref().take(OBSERVATIONS_A_COMMIT).collect();
            self.join_line(Request { viewer: viewer.clone(), observations, reply });
            outcomes.extend(answer.await.map_err(fault::internal)?);
        }
        Ok(outcomes)
    }

    fn join_line(&self, request: Request) {
        let mut line = self.queue.0.lock();
        line.waiting.push_back(request);
        if !std::mem::replace(&mut line.is_served, true) {
            // A thread of its own: this work is heavy, and must finish even if the caller hangs up.
            let catalog = self.clone();
            tokio::task::spawn_blocking(move || Handle::current().block_on(catalog.serve_line()));
        }
    }

    async fn serve_line(&self) {
        while self.queue.goes_on() {
            let (mut replies, mut size) = (Vec::new(), 0);
            let is_indexed_first = self.queue.observations() >= BULK && self.is_being_searched();
            // Each is taken only when its turn comes, so that those who arrive while the commit begins are in it too.
            let requests = from_fn(|| {
                let Request { viewer, observations, reply } = self.queue.next_if(size < OBSERVATIONS_A_COMMIT)?;
                size += observations.len();
                replies.push((reply, observations.len()));
                Some(repeat(viewer).zip(observations))
            });
            let mut observations = requests.fuse().flatten();
            let committing = async {
                let mut commit = self.begin().await?;
                commit.is_indexed_first = is_indexed_first;
                commit.record(&mut observations, None).await
            };
            let committed = AssertUnwindSafe(committing).catch_unwind().await;
            let committed = committed.unwrap_or_else(|_| Err(fault::internal("recording panicked")));
            if is_indexed_first {
                self.index_and_acknowledge().await;
            }
            // If the commit could not begin, those who waited for it are told why.
            observations.for_each(drop);
            let mut outcomes = committed.unwrap_or_else(|error| vec![Err(error); size]).into_iter();
            for (reply, count) in replies {
                let _ = reply.send(outcomes.by_ref().take(count).collect());
            }
        }
    }
}

impl Queue {
    pub fn length(&self) -> usize {
        self.0.lock().waiting.len()
    }

    fn observations(&self) -> usize {
        self.0.lock().waiting.iter().map(|request| request.observations.len()).sum()
    }

    fn goes_on(&self) -> bool {
        let mut line = self.0.lock();
        line.is_served = !line.waiting.is_empty();
        line.is_served
    }

    fn next_if(&self, has_room: bool) -> Option<Request> {
        self.0.lock().waiting.pop_front_if(|_| has_room)
    }
}
