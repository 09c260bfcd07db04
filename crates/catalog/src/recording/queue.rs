//! Lets concurrent writes share commits: whatever arrives during one commit goes into the next.

use std::{collections::VecDeque, panic::AssertUnwindSafe};

use catchment_model::{Error, Result, limits::QUEUED_WRITES, observation::Observation};
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::oneshot};

use crate::{Catalog, Viewer, fault};

/// Larger commits gain little, and keep readers waiting while memory is brought up to date.
const OBSERVATIONS_A_COMMIT: usize = 2_000;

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
        while let Some(group) = self.queue.next_group() {
            let (mut observations, mut replies) = (Vec::new(), Vec::new());
            for Request { viewer, observations: theirs, reply } in group {
                replies.push((reply, theirs.len()));
                observations.extend(theirs.into_iter().map(|observation| (viewer.clone(), observation)));
            }
            let count = observations.len();
            let committed = AssertUnwindSafe(self.commit_observations(observations, None)).catch_unwind().await;
            let committed = committed.unwrap_or_else(|_| Err(fault::internal("recording panicked")));
            let mut outcomes = committed.unwrap_or_else(|error| vec![Err(error); count]).into_iter();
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

    fn next_group(&self) -> Option<Vec<Request>> {
        let mut line = self.0.lock();
        let (mut group, mut size) = (Vec::new(), 0);
        while size < OBSERVATIONS_A_COMMIT
            && let Some(request) = line.waiting.pop_front()
        {
            size += request.observations.len();
            group.push(request);
        }
        line.is_served = !group.is_empty();
        line.is_served.then_some(group)
    }
}
