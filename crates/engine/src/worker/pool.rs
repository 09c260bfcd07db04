//! The server's side: starting workers, lending them out, and talking to them.

use std::{path::PathBuf, process::Stdio, sync::Arc};

use catchment_catalog::fault;
use catchment_model::{Error, Result};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::{OwnedSemaphorePermit, Semaphore},
};

use super::{Job, Message, OUT_OF_MEMORY, Setup, WORKER_COMMAND};
use crate::Settings;

/// What a pipe holds on Linux.
const PIPE_BYTES: usize = 64 << 10;

/// Lends up to so many workers at a time. A kind of job that waits for another kind needs workers of its own.
#[derive(Clone)]
pub struct Workers {
    settings: Arc<Settings>,
    idle: Arc<Mutex<Vec<Process>>>,
    places: Arc<Semaphore>,
}

/// A worker with a job. Dropping it before the job is done kills it.
pub struct Worker {
    workers: Workers,
    /// None once it has gone back.
    process: Option<Process>,
    _place: OwnedSemaphorePermit,
}

pub enum Heard<Question, Outcome> {
    /// The worker waits for [`Worker::answer`].
    Question(Question),
    Done(Outcome),
}

struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Sent ahead of its first job.
    setup: Option<Setup>,
    _scratch: TempDir,
}

impl Workers {
    pub fn new(settings: &Settings, at_once: usize) -> Self {
        Self { settings: Arc::new(settings.clone()), idle: Arc::default(), places: Arc::new(Semaphore::new(at_once)) }
    }

    pub fn keep_one_warm(&self) {
        let mut idle = self.idle.lock();
        if idle.is_empty() {
            idle.extend(Process::start(&self.settings));
        }
    }

    /// Waits for a worker, and gives it the job.
    pub async fn start(&self, job: &Job) -> Result<Worker> {
        let place = self.places.clone().acquire_owned().await.map_err(fault::internal)?;
        let mut process = self.take_idle().map_or_else(|| Process::start(&self.settings), Ok)?;
        if let Some(setup) = process.setup.take() {
            process.send(&setup).await;
        }
        process.send(job).await;
        Ok(Worker { workers: self.clone(), process: Some(process), _place: place })
    }

    fn take_idle(&self) -> Option<Process> {
        let mut idle = self.idle.lock();
        idle.retain_mut(|process| matches!(process.child.try_wait(), Ok(None)));
        idle.pop()
    }
}

impl Worker {
    pub async fn hear<Question: DeserializeOwned, Outcome: DeserializeOwned>(
        &mut self,
    ) -> Result<Heard<Question, Outcome>> {
        let process = self.process.as_mut().ok_or_else(|| fault::internal("the worker's job is over"))?;
        let mut line = Vec::new();
        if process.output.read_until(b'\n', &mut line).await.is_err() || !line.ends_with(b"\n") {
            return Err(process.cause_of_death(self.workers.settings.worker_mebibytes).await);
        }
        match serde_json::from_slice(&line).map_err(fault::internal)? {
            Message::Ask(question) => Ok(Heard::Question(question)),
            Message::Done { outcome, is_bloated } => {
                self.workers.idle.lock().extend(self.process.take().filter(|_| !is_bloated));
                outcome.map(Heard::Done)
            }
        }
    }

    pub async fn answer(&mut self, answer: Result<impl Serialize + Sync>) {
        if let Some(process) = &mut self.process {
            process.send(&answer).await;
        }
    }

    /// Returns once it can write nothing more.
    pub async fn kill(mut self) {
        if let Some(process) = &mut self.process {
            let _ = process.child.kill().await;
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.process = None;
        self.workers.keep_one_warm();
    }
}

impl Process {
    fn start(settings: &Settings) -> Result<Self> {
        let unstarted = |cause| fault::internal(format_args!("cannot start a worker: {cause}"));
        let scratch = tempfile::tempdir_in(&settings.scratch).map_err(unstarted)?;
        let mut command = Command::new(this_program().map_err(unstarted)?);
        command.arg(WORKER_COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        // All that it keeps is where to find the certificates by which it trusts an object store.
        let certificates = ["SSL_CERT_FILE", "SSL_CERT_DIR"].map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(certificates.into_iter().flatten());
        // Ctrl-C is for the server, which lets what is under way finish.
        #[cfg(unix)]
        command.arg0("catchment").process_group(0);
        let mut child = command.spawn().map_err(unstarted)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let setup = Setup {
            objects: settings.objects.clone(),
            scratch: scratch.path().to_owned(),
            mebibytes: settings.worker_mebibytes,
        };
        Ok(Self {
            child,
            input,
            output: BufReader::with_capacity(PIPE_BYTES, output),
            setup: Some(setup),
            _scratch: scratch,
        })
    }

    /// If the worker has died, hearing from it will tell why.
    async fn send(&mut self, message: &(impl Serialize + Sync)) {
        let _ = self.input.write_all((fault::to_json(message) + "\n").as_bytes()).await;
    }

    async fn cause_of_death(&mut self, mebibytes: usize) -> Error {
        match self.child.wait().await {
            Ok(status) if status.code() == Some(OUT_OF_MEMORY) => super::process::out_of_memory(mebibytes),
            Ok(status) => Error::Invalid(format!(
                "the worker that ran this crashed ({status}); it may be too large or too deeply nested"
            )),
            Err(cause) => fault::internal(cause),
        }
    }
}

/// The very program that is running, even if an upgrade has since replaced its file.
fn this_program() -> std::io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
