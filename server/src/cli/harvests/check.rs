use std::{
    io::{Write, stdout},
    path::PathBuf,
    process::ExitCode,
};

use catchment_model::{
    counted,
    harvest::{Break, Breakage, CheckReport, CheckRequest},
    naming::Reference,
};

use super::{files::FileArgs, in_words};
use crate::cli::{
    client::{Client, ServerArgs},
    printable,
};

const BREAKING: u8 = 1;
const UNDECIDED: u8 = 2;
const DOWNSTREAM_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 when nothing breaks, 1 when something does, 2 when the check could not be made in full."
)]
pub struct Args {
    /// The source that the files would change
    source: String,
    /// A folder of SQL files, or a dbt project
    #[arg(long, value_name = "PATH")]
    from: PathBuf,
    #[command(flatten)]
    files: FileArgs,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Print them as Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    #[command(flatten)]
    server: ServerArgs,
}

/// A pipeline has to tell a breaking change from a server that is down.
pub fn run(args: Args) -> ExitCode {
    ExitCode::from(check(args).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        UNDECIDED
    }))
}

fn check(args: Args) -> anyhow::Result<u8> {
    let client = Client::new(args.server)?;
    let request = CheckRequest { source: args.source, from: args.files.read(&args.from)? };
    let report: CheckReport = client.post("/api/v1/check", &serde_json::to_vec(&request)?)?;
    let output = match (args.json, args.markdown) {
        (true, _) => serde_json::to_string_pretty(&report)?,
        (_, true) => markdown(&report).join("\n"),
        _ => Vec::from_iter(text(&report).iter().map(|line| printable(line))).join("\n"),
    };
    writeln!(stdout(), "{output}")?;
    Ok(match () {
        () if !report.breaking.is_empty() => BREAKING,
        () if !report.unread.is_empty() => UNDECIDED,
        () => 0,
    })
}

fn text(report: &CheckReport) -> Vec<String> {
    let mut lines = vec![verdict(report)];
    for breakage in &report.breaking {
        lines.extend([
            String::new(),
            sentence(breakage),
            format!("  used by: {}", in_words(&breakage.downstream, DOWNSTREAM_SHOWN)),
        ]);
        lines.extend(
            Some(owners(breakage)).filter(|owners| !owners.is_empty()).map(|owners| format!("  owners:  {owners}")),
        );
    }
    for (heading, notes) in notes(report) {
        lines.extend(
            [String::new(), format!("{heading}:")].into_iter().chain(notes.iter().map(|note| format!("  {note}"))),
        );
    }
    lines
}

fn markdown(report: &CheckReport) -> Vec<String> {
    let mut lines = vec![format!("### {}", verdict(report))];
    if !report.breaking.is_empty() {
        lines.extend(["", "| Change | Used by | Owners |", "|---|---|---|"].map(String::from));
    }
    for breakage in &report.breaking {
        let cells = [sentence(breakage), in_words(&breakage.downstream, DOWNSTREAM_SHOWN), owners(breakage)];
        lines.push(format!("| {} |", cells.map(|cell| escaped(&cell)).join(" | ")));
    }
    for (heading, notes) in notes(report) {
        lines.extend([String::new(), format!("**{heading}**"), String::new()]);
        lines.extend(notes.iter().map(|note| format!("- {}", escaped(note))));
    }
    lines
}

fn verdict(report: &CheckReport) -> String {
    let among = counted(report.compared, "item");
    match (report.breaking.len(), report.unread.len()) {
        (0, 0) => format!("No breaking change in {among}"),
        (0, unread) => format!("No breaking change in {among}, but {} could not be read", counted(unread, "file")),
        (breaking, _) => format!("{} in {among}", counted(breaking, "breaking change")),
    }
}

fn sentence(Breakage { node, column, change, .. }: &Breakage) -> String {
    let place = node.reference.parse::<Reference>().map_or_default(|reference| reference.name_and_place().1);
    let name = format!("{place}.{}", node.name_with(column.as_deref()));
    let subject = format!(
        "{} {}",
        if column.is_some() { "column".to_owned() } else { node.kind.label() },
        name.trim_start_matches('.')
    );
    match change {
        Break::Dropped => format!("{subject} is dropped"),
        Break::Renamed { to } => format!("{subject} is renamed to {to}"),
        Break::Retyped { old, new } => format!("{subject} is retyped from {old} to {new}"),
    }
}

fn owners(breakage: &Breakage) -> String {
    Vec::from_iter(breakage.downstream.owners.iter().map(|owner| &**owner)).join(", ")
}

fn notes(report: &CheckReport) -> impl Iterator<Item = (&'static str, Vec<String>)> {
    let all = [
        ("Changed, but used by nothing", report.harmless.iter().map(sentence).collect()),
        ("Not read", report.unread.clone()),
        (
            "Not compared, since their columns could not be worked out",
            report.uncompared.iter().map(|node| node.name.to_string()).collect(),
        ),
    ];
    all.into_iter().filter(|(_, notes): &(_, Vec<String>)| !notes.is_empty())
}

/// Names stay text: they make no markup, link or mention.
fn escaped(text: &str) -> String {
    let letter = |letter: char| match letter {
        '@' | '#' | ':' => format!("{letter}\u{200b}"),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '!' | '$' => format!("\\{letter}"),
        other => other.to_string(),
    };
    printable(text).chars().map(letter).collect()
}
