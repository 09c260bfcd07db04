//! `catchment sql`: prints the lineage of SQL files. It needs no server.

mod cases;
mod mermaid;
mod table;

use std::{
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use catchment_model::{
    limits,
    sql::{Analysis, Dialect, Output, Request, StatementKind},
};

#[derive(clap::Args)]
pub struct Args {
    /// Files of SQL, read in order as one session. With none, or `-`, reads standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// trino, exasol, postgres, datafusion, duckdb, snowflake, bigquery, spark, hive, redshift, mysql, tsql, ...
    #[arg(long, short, default_value = "generic")]
    dialect: Dialect,
    /// The catalog of tables whose names give none
    #[arg(long, value_name = "NAME")]
    default_catalog: Option<String>,
    /// The schema of tables whose names give none
    #[arg(long, value_name = "NAME")]
    default_schema: Option<String>,
    /// A JSON file of known tables: {"sales.orders": ["id", "total"]}
    #[arg(long, value_name = "FILE")]
    schemas: Option<PathBuf>,
    /// Also list the columns that join, filter, group or sort
    #[arg(long)]
    indirect: bool,
    /// Print the whole analysis as JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print a Mermaid flowchart
    #[arg(long, group = "format")]
    mermaid: bool,
    /// Answer one JSON case a line from standard input, for scoring
    #[arg(long, group = "format", conflicts_with = "files")]
    jsonl: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.jsonl {
        return ignore_closed_pipe(cases::answer_standard_input(args.dialect));
    }
    let script = Script::read(&args.files)?;
    let analysis = catchment_sql::analyse(&request(&args, script.text.clone())?);
    ignore_closed_pipe(print(&args, &analysis, &mut BufWriter::new(io::stdout().lock())))?;
    for diagnostic in analysis.diagnostics() {
        let (file, line) = script.place(diagnostic.position.line);
        eprintln!("{}:{line}:{}: {}", file.display(), diagnostic.position.column, printable(&diagnostic.message));
    }
    match analysis.statements.iter().filter(|statement| statement.kind == StatementKind::Unparsed).count() {
        0 => Ok(()),
        unparsed => bail!("{unparsed} of {} statements could not be read", analysis.statements.len()),
    }
}

fn request(args: &Args, sql: String) -> anyhow::Result<Request> {
    let schemas = args.schemas.as_deref().map(|path| {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        serde_json::from_slice(&bytes)
            .with_context(|| format!("{} must map table names to lists of columns", path.display()))
    });
    Ok(Request {
        sql,
        dialect: args.dialect,
        default_catalog: args.default_catalog.clone(),
        default_schema: args.default_schema.clone(),
        schemas: schemas.transpose()?.unwrap_or_default(),
    })
}

fn print(args: &Args, analysis: &Analysis, out: &mut impl Write) -> io::Result<()> {
    if args.json {
        serde_json::to_writer_pretty(&mut *out, analysis)?;
        writeln!(out)?;
    } else if args.mermaid {
        mermaid::write(&analysis.lineage, args.indirect, out)?;
    } else {
        table::write(&analysis.lineage, args.indirect, out)?;
    }
    out.flush()
}

/// `catchment sql ... | head` is no failure.
fn ignore_closed_pipe(outcome: io::Result<()>) -> anyhow::Result<()> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// The files as one text.
#[derive(Default)]
struct Script {
    text: String,
    /// Each file, and the lines that come before it.
    files: Vec<(PathBuf, u64)>,
}

impl Script {
    fn read(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let (mut script, standard_input) = (Self::default(), [PathBuf::from("-")]);
        for path in if paths.is_empty() { &standard_input } else { paths } {
            if !script.files.is_empty() {
                script.text += "\n;\n";
            }
            script.files.push((path.clone(), script.text.lines().count() as u64));
            script.text += read_text(path)
                .with_context(|| format!("cannot read {}", path.display()))?
                .trim_start_matches('\u{feff}');
            if script.text.len() > limits::SQL_BYTES {
                bail!("the SQL is longer than the limit of {} bytes", limits::SQL_BYTES);
            }
        }
        Ok(script)
    }

    /// The file that holds a line of the whole text, and the line's number there.
    fn place(&self, line: u64) -> (&Path, u64) {
        let file = self.files.iter().rfind(|(_, before)| *before < line);
        file.map_or((Path::new("-"), line), |(path, before)| (path, line - before))
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    super::disk::text_of(source).take(limits::SQL_BYTES as u64 + 4).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy_owned(bytes))
}

fn title(output: &Output) -> String {
    output.table.as_ref().map_or_else(|| "(result)".to_owned(), ToString::to_string)
}

/// Names and literals may hold line breaks and terminal escapes.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
