//! `catchment upload`

use std::{fs::File, path::PathBuf};

use anyhow::{Context, ensure};
use catchment_model::{
    counted,
    files::{DateOrder, DecimalMark, Format, ReadOptions, Upload, Uploaded, check_file_size},
};
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    client::{Client, ServerArgs},
    printable,
};

#[derive(clap::Args)]
pub struct Args {
    /// A CSV, TSV, JSON Lines, Parquet or xlsx file
    file: PathBuf,
    /// The connection that it belongs to
    #[arg(long)]
    connection: String,
    /// What to call it, if not what it is called here. A file of the same name gets a new version
    #[arg(long)]
    name: Option<String>,
    /// Register a table over it: name, schema.name or catalog.schema.name
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    reading: Reading,
}

/// Each also goes by the name that the server's messages give it.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading it as a table")]
struct Reading {
    /// csv, tsv, jsonl, parquet or xlsx, if its name does not say
    #[arg(long)]
    format: Option<Format>,
    /// Such as windows-1252, if it is not UTF-8 and has no byte order mark
    #[arg(long)]
    encoding: Option<String>,
    /// One character, or `tab`
    #[arg(long)]
    delimiter: Option<String>,
    /// The sheet of a workbook
    #[arg(long)]
    sheet: Option<String>,
    /// The line that names the columns, or 0 if none does
    #[arg(long, alias = "header_row", value_name = "LINE")]
    header_row: Option<u32>,
    /// How many rows to leave out at the end
    #[arg(long, alias = "footer_rows", value_name = "COUNT")]
    footer_rows: Option<u32>,
    /// point or comma
    #[arg(long, alias = "decimal_mark", value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
    /// dmy, mdy or ymd
    #[arg(long, alias = "date_order", value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The columns to keep as text, with commas between them, or * for all
    #[arg(long, alias = "text_columns", value_name = "NAMES")]
    text_columns: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { file: path, connection, name, table, json, server, reading } = args;
    let client = Client::new(server)?;
    let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "{} is not a file", path.display());
    check_file_size(metadata.len())?;
    let name = name.unwrap_or_else(|| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let (upload, options) = (Upload { connection, name, table }, ReadOptions::from(reading));
    let query = [serde_urlencoded::to_string(upload)?, serde_urlencoded::to_string(options)?].join("&");

    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes} sent  {elapsed}")?;
    let progress = ProgressBar::new(metadata.len()).with_style(style);
    // The clock goes on while the server reads the file.
    progress.enable_steady_tick(std::time::Duration::from_millis(200));
    let sent = client.send(&format!("/api/v1/files?{query}"), progress.wrap_read(file), metadata.len());
    progress.finish_and_clear();
    let uploaded: Uploaded = sent?;

    if json {
        println!("{}", serde_json::to_string_pretty(&uploaded)?);
    } else {
        describe(&uploaded).iter().for_each(|line| println!("{}", printable(line)));
    }
    let behind = uploaded.tables.iter().filter(|table| table.problem.is_some()).count();
    ensure!(behind == 0, "the file is uploaded, but {} could not follow it", counted(behind, "table"));
    Ok(())
}

fn describe(Uploaded { link, version, tables }: &Uploaded) -> Vec<String> {
    let mut lines = vec![format!("Uploaded version {version} of {} as {}", link.name, link.reference)];
    for registration in tables {
        let (table, outline) = (&registration.table.reference, &registration.outline);
        if let Some(problem) = &registration.problem {
            lines.push(format!("{table} stays at version {}: {problem}", registration.version));
            continue;
        }
        lines.push(format!(
            "{table} holds {} of {}",
            counted(outline.rows, "row"),
            counted(outline.columns.len(), "column")
        ));
        lines.extend(outline.notes.iter().map(|note| format!("  {note}")));
    }
    lines
}

impl From<Reading> for ReadOptions {
    fn from(given: Reading) -> Self {
        Self {
            format: given.format,
            encoding: given.encoding,
            delimiter: given.delimiter,
            sheet: given.sheet,
            header_row: given.header_row,
            footer_rows: given.footer_rows,
            decimal_mark: given.decimal_mark,
            date_order: given.date_order,
            text_columns: given.text_columns,
        }
    }
}
