//! `catchment import`

mod dbt;
mod events;
mod odd;
mod sources;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use catchment_model::{counted, limits::BODY_BYTES};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

pub use self::dbt::{TARGET_FILES, target_folder};
use self::sources::Sources;
use super::{
    client::{Client, ServerArgs},
    printable,
};
use crate::http::BatchReply;

const EVENTS_A_REQUEST: usize = 2_000;
const BYTES_A_REQUEST: usize = 8 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// .json and .jsonl files of events or ODD payloads, folders of them, or dbt target folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The warehouse that a dbt project builds in
    #[arg(long, value_name = "NAME")]
    connection: Option<String>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Default, Serialize)]
struct Summary {
    files: usize,
    imported: usize,
    odd: odd::Summary,
    failures: Vec<Failure>,
    dbt: Vec<catchment_intake::dbt::Summary>,
}

#[derive(Serialize)]
struct Failure {
    file: String,
    line: usize,
    reason: String,
}

/// Gathers events into requests, and remembers where each came from.
struct Sender<'a> {
    client: Client,
    progress: ProgressBar,
    body: Vec<u8>,
    origins: Vec<(&'a Path, usize)>,
    summary: Summary,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Sources { files, projects } = Sources::find(&args.paths)?;
    ensure!(
        args.connection.is_none() || !projects.is_empty(),
        "--connection is for a dbt project, and no path holds a manifest.json"
    );
    let client = Client::new(args.server)?;
    let dbt = projects
        .iter()
        .map(|folder| dbt::send(&client, folder, args.connection.clone()))
        .collect::<anyhow::Result<_>>()?;
    let bytes = files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
    let progress =
        ProgressBar::new(bytes).with_style(ProgressStyle::with_template("{wide_bar} {percent}%  {msg}  {eta} left")?);
    let summary = Summary { files: files.len(), dbt, ..Summary::default() };
    let mut sender = Sender { client, progress, body: Vec::new(), origins: Vec::new(), summary };
    let sent = files.iter().try_for_each(|file| sender.add_file(file)).and_then(|()| sender.send());
    sender.progress.finish_and_clear();
    let Summary { files, imported, odd, failures, dbt } = &sender.summary;
    sent.with_context(|| format!("stopped after {imported} events (importing them again is harmless)"))?;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&sender.summary)?);
    } else {
        dbt.iter().for_each(|project| println!("{}", dbt::describe(project)));
        if *files > 0 {
            let counts = [(odd.items, "ODD item"), (odd.data_sources, "ODD data source")]
                .into_iter()
                .filter(|&(count, _)| count > 0);
            let counts = (*imported > 0 || odd.is_empty()).then_some((*imported, "event")).into_iter().chain(counts);
            let counts = Vec::from_iter(counts.map(|(count, noun)| counted(count, noun)));
            println!("Imported {} from {}.", counts.join(" and "), counted(*files, "file"));
        }
    }
    ensure!(
        failures.is_empty(),
        "the import met {}, listed above; all else was kept",
        counted(failures.len(), "fault")
    );
    ensure!(*imported > 0 || !odd.is_empty() || *files == 0, "there are no events in what was given");
    Ok(())
}

impl<'a> Sender<'a> {
    fn add_file(&mut self, file: &'a Path) -> anyhow::Result<()> {
        let opened = std::fs::File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
        events::for_each(file, self.progress.wrap_read(opened), |line, event| {
            match event {
                Ok(event) if event.len() + 2 > BODY_BYTES => {
                    self.fail(file, line, format!("the event is larger than the limit of {} MiB", BODY_BYTES >> 20));
                }
                Ok(json) if let Some(shape) = odd::Shape::of(json) => {
                    if let Err(refusal) = shape.send(&self.client, json, &mut self.summary.odd) {
                        self.fail(file, line, format!("{refusal:#}"));
                    }
                }
                Ok(event) => {
                    if self.origins.len() >= EVENTS_A_REQUEST || self.body.len() + event.len() > BYTES_A_REQUEST {
                        self.send()?;
                    }
                    self.body.push(if self.origins.is_empty() { b'[' } else { b',' });
                    self.body.extend(event.as_bytes());
                    self.origins.push((file, line));
                }
                Err(reason) => self.fail(file, line, reason),
            }
            Ok(())
        })
    }

    fn send(&mut self) -> anyhow::Result<()> {
        if self.origins.is_empty() {
            return Ok(());
        }
        let (mut body, origins) = (std::mem::take(&mut self.body), std::mem::take(&mut self.origins));
        body.push(b']');
        let reply: BatchReply = self.client.post("/api/v1/lineage/batch", &body)?;
        self.summary.imported += reply.summary.successful;
        self.progress.set_message(counted(self.summary.imported, "event"));
        for failed in reply.failed_events {
            let &(file, line) = origins.get(failed.index).context("the server refused an event that was not sent")?;
            self.fail(file, line, failed.reason);
        }
        Ok(())
    }

    fn fail(&mut self, file: &Path, line: usize, reason: String) {
        self.progress.suspend(|| eprintln!("{}:{line}: {}", file.display(), printable(&reason)));
        self.summary.failures.push(Failure { file: file.display().to_string(), line, reason });
    }
}
