use std::{
    io::{Write, stdout},
    path::PathBuf,
    process::ExitCode,
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use catchment_model::harvest::{HarvestRequest, Harvested, Source};

use super::files::FileArgs;
use crate::cli::{
    client::{Client, ServerArgs},
    printable,
};

/// The version was recorded, but part of a source could not be read.
const PARTIAL: u8 = 3;
const LOOK_EVERY: Duration = Duration::from_secs(1);
const NOTES_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 when the version is recorded, 3 when it is but a part could not be read, 1 when nothing is."
)]
pub struct Args {
    /// Sources, or connections that run SQL. With --from, a new name makes a source
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<String>,
    /// The version's name, such as a pipeline's id [default: the time]
    #[arg(long, value_name = "V")]
    version_id: Option<String>,
    /// Send this folder of SQL files, dbt project or query log
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    #[command(flatten)]
    files: FileArgs,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let client = Client::new(args.server)?;
    let from = args.from.map(|path| args.files.read(&path)).transpose()?;
    let request = HarvestRequest { sources: args.sources, version_id: args.version_id, from };
    let (_running, ended) = mpsc::channel::<()>();
    let (watcher, sources) = (client.clone(), request.sources.clone());
    std::thread::spawn(move || show_progress(&watcher, &sources, &ended));
    let all: Vec<Harvested> = client.post("/api/v1/harvests", &serde_json::to_vec(&request)?)?;

    let lines =
        if args.json { vec![serde_json::to_string_pretty(&all)?] } else { all.iter().flat_map(summary).collect() };
    writeln!(stdout(), "{}", lines.join("\n"))?;
    let is_partial =
        all.iter().filter_map(|harvested| harvested.version.report.as_ref()).any(|report| report.unread.total > 0);
    Ok(ExitCode::from(if is_partial { PARTIAL } else { 0 }))
}

/// A line for each new stage, which reads as well in a pipeline's log as on a terminal.
fn show_progress(client: &Client, names: &[String], ended: &mpsc::Receiver<()>) {
    let mut shown = Vec::new();
    while ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
        let sources: Vec<Source> = client.get("/api/v1/sources", &()).unwrap_or_default();
        let own = sources.into_iter().filter(|source| names.contains(&source.name));
        let lines: Vec<String> = own.filter_map(|source| Some(format!("{}: {}", source.name, source.stage?))).collect();
        lines.iter().filter(|line| !shown.contains(*line)).for_each(|line| eprintln!("{}", printable(line)));
        shown = lines;
    }
}

fn summary(Harvested { version, is_repeat, changes }: &Harvested) -> Vec<String> {
    let outcome = if *is_repeat { "was there already, with this content" } else { "is recorded" };
    let mut lines = vec![format!("{}: version {} {outcome}", version.source, version.version_id)];
    lines.extend(version.report.as_ref().map(|report| format!("  {}", report.in_words())));
    lines.extend(changes.map(|changes| format!("  since the version before: {}", changes.in_words())));
    for (heading, notes) in version.report.iter().flat_map(|report| report.notes()) {
        lines.push(format!("  {heading}:"));
        lines.extend(notes.first.iter().take(NOTES_SHOWN).map(|note| format!("    {note}")));
        lines.extend((notes.total > NOTES_SHOWN as u64).then(|| "    …".to_owned()));
    }
    lines.iter().map(|line| printable(line)).collect()
}
