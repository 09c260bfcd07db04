//! The worker's side.

use std::{
    io::Write,
    process::exit,
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    thread,
    time::Duration,
};

use catchment_catalog::fault;
use catchment_model::{Error, Result};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use thread_priority::{ThreadPriority, set_current_thread_priority};

use super::{Job, Message, OUT_OF_MEMORY, Setup, script, sql};

/// Plans are walked recursively. Only the part of a stack that is used takes memory.
pub const STACK_BYTES: usize = 64 << 20;
/// Of 99, which is a niceness of 5. With less, statements would starve on a busy machine.
const STATEMENT_PRIORITY: u8 = 35;
const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// The server, as a job sees it.
#[derive(Clone)]
pub struct Server {
    lines: Arc<Mutex<Receiver<String>>>,
}

/// Does one job after another, until the server ends.
pub fn serve() -> Result<()> {
    let working = thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(fault::internal)?;
    working.join().unwrap_or_else(|_| Err(fault::internal("the worker panicked")))
}

fn work() -> Result<()> {
    let server = Server::listen();
    let sql = sql::Runner::new()?;
    let setup: Setup = server.receive()?;
    let limit = setup.mebibytes << 20;
    thread::spawn(move || watch_memory(limit));
    let sql = sql.with_storage(&setup)?;
    loop {
        match server.receive()? {
            Job::Sql(job) => server.finish(sql.run(&server, job), limit),
            Job::Script(job) => server.finish(script::run(&server, &setup.scratch, job), limit),
            Job::File(job) => server.finish(job.run(&sql.runtime, &sql.store), limit),
        }
    }
}

impl Server {
    /// Blocks until the server has answered.
    pub fn ask<Answer: DeserializeOwned>(&self, question: &impl Serialize) -> Result<Answer> {
        send(&Message::<_, ()>::Ask(question));
        self.receive()?
    }

    fn listen() -> Self {
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let _ = std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
            // The server has gone, so whatever is under way is for nobody.
            exit(0)
        });
        Self { lines: Arc::new(Mutex::new(lines)) }
    }

    fn receive<T: DeserializeOwned>(&self) -> Result<T> {
        fault::from_json(&self.lines.lock().recv().map_err(fault::internal)?)
    }

    fn finish(&self, outcome: Result<impl Serialize>, limit: usize) {
        send(&Message::<(), _>::Done { outcome, is_bloated: resident_bytes() > limit / 2 });
    }
}

fn send(message: &impl Serialize) {
    if std::io::stdout().write_all((fault::to_json(message) + "\n").as_bytes()).is_err() {
        exit(0);
    }
}

/// Address-space limits would count what the allocator has merely reserved, and not every system enforces them.
fn watch_memory(limit: usize) {
    // Should the machine run out first, the kernel is to choose this process and not the server.
    if cfg!(target_os = "linux") {
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    }
    while resident_bytes() <= limit {
        thread::sleep(MEMORY_CHECK_INTERVAL);
    }
    exit(OUT_OF_MEMORY);
}

/// The server's pages come before a heavy statement.
pub fn give_way() {
    if let Ok(priority) = STATEMENT_PRIORITY.try_into() {
        let _ = set_current_thread_priority(ThreadPriority::Crossplatform(priority));
    }
}

pub fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem)
}

pub(super) fn out_of_memory(mebibytes: usize) -> Error {
    Error::TooLarge(format!(
        "this needs more than the {mebibytes} MiB of memory that a worker may use (--worker-memory)"
    ))
}
