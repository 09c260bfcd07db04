use std::io::{Write, stdout};

use catchment_model::{
    harvest::{ColumnChange, ColumnState, Diff, DiffQuery, Downstream, Fate, ItemChange, TextChange},
    letters_wide,
    limits::PAGE_ITEMS,
    naming::Reference,
    shortened,
};

use crate::cli::{
    client::{Client, ServerArgs},
    printable,
};

const SIDE_WIDTH: usize = 56;
const DOWNSTREAM_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    source: String,
    /// The earlier version [default: the one before B]
    #[arg(value_name = "A")]
    from: Option<String>,
    /// The later version [default: the latest]
    #[arg(value_name = "B")]
    to: Option<String>,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let mut query =
        DiffQuery { source: args.source, from: args.from, to: args.to, offset: None, limit: Some(PAGE_ITEMS) };
    let mut diff: Diff = client.get("/api/v1/diff", &query)?;
    query.to = Some(diff.to.version_id.clone());
    for offset in (PAGE_ITEMS..diff.tally.nodes.total() as u32).step_by(PAGE_ITEMS as usize) {
        diff.changes
            .extend(client.get::<Diff>("/api/v1/diff", &DiffQuery { offset: Some(offset), ..query.clone() })?.changes);
    }
    if args.json {
        return Ok(writeln!(stdout(), "{}", serde_json::to_string_pretty(&diff)?)?);
    }
    let from = diff.from.as_ref().map_or("nothing", |version| &version.version_id);
    let heading = format!("{}, from {from} to {}: {}", query.source, diff.to.version_id, diff.tally.in_words());
    let lines = [heading].into_iter().chain(diff.changes.iter().flat_map(item)).map(|line| printable(&line));
    Ok(writeln!(stdout(), "{}", Vec::from_iter(lines).join("\n"))?)
}

fn sign(fate: Fate) -> char {
    match fate {
        Fate::Removed => '-',
        Fate::Changed => '~',
        Fate::Added => '+',
    }
}

fn item(change: &ItemChange) -> Vec<String> {
    let place = change.link.reference.parse::<Reference>().map_or_default(|reference| reference.whereabouts());
    let was = change.was.map_or_default(|kind| format!(", was a {}", kind.label()));
    let mut lines = vec![
        String::new(),
        format!("{} {} {}  ({place}){was}", sign(change.fate), change.link.kind.label(), change.link.name),
    ];
    for (fate, sources) in [(Fate::Removed, &change.edges_removed), (Fate::Added, &change.edges_added)] {
        lines.extend(sources.iter().map(|source| format!("    {} edge from {}", sign(fate), source.name)));
    }
    if change.fate == Fate::Changed {
        lines.extend(change.columns.iter().flat_map(column));
        for (what, TextChange { old, new }) in [("description", &change.description), ("SQL", &change.sql)]
            .into_iter()
            .filter_map(|(what, text)| Some((what, text.as_ref()?)))
        {
            let [old, new] =
                [old, new].map(|text| text.iter().flat_map(|text| text.lines()).map(String::from).collect());
            lines.push(format!("    ~ {what}"));
            lines.extend(side_by_side(old, new));
        }
    }
    lines.extend(downstream("    ", &change.downstream));
    lines
}

fn column(change: &ColumnChange) -> Vec<String> {
    let [old, new] = [&change.old, &change.new].map(|state| state.clone().unwrap_or_default());
    let types = match (change.fate, old.data_type.as_deref(), new.data_type.as_deref()) {
        (Fate::Changed, old, new) if old != new => {
            format!("  {} -> {}", old.unwrap_or("unknown"), new.unwrap_or("unknown"))
        }
        (Fate::Changed, ..) => String::new(),
        (_, old, new) => old.or(new).map_or_default(|own| format!("  {own}")),
    };
    let name = change.name.as_ref().map_or("what chooses its rows".to_owned(), |name| format!("column {name}"));
    let mut lines = vec![format!("    {} {name}{types}", sign(change.fate))];
    let texts = |state: &ColumnState| Vec::from_iter(state.expressions().into_iter().chain(state.description.clone()));
    if change.fate == Fate::Changed && texts(&old) != texts(&new) {
        lines.extend(side_by_side(texts(&old), texts(&new)));
    }
    lines.extend(downstream("        ", &change.downstream));
    lines
}

/// `--json` has the texts whole.
fn side_by_side(old: Vec<String>, new: Vec<String>) -> impl Iterator<Item = String> {
    (0..old.len().max(new.len())).map(move |line| {
        let [left, right] = [&old, &new]
            .map(|side| shortened(&side.get(line).map_or("", String::as_str).replace('\t', "  "), SIDE_WIDTH));
        format!("        {left}{} | {right}", " ".repeat(SIDE_WIDTH.saturating_sub(letters_wide(&left))))
            .trim_end()
            .to_owned()
    })
}

fn downstream(indent: &str, downstream: &Downstream) -> Option<String> {
    (downstream.total > 0).then(|| format!("{indent}downstream: {}", super::in_words(downstream, DOWNSTREAM_SHOWN)))
}
