//! `catchment query`

use std::io::{self, Write};

use catchment_model::{
    counted,
    formats::csv_of_result,
    letters_wide,
    query::{Form, QueryRequest, QueryResult, Rows},
    shortened,
};

use super::{
    client::{Client, ServerArgs},
    printable,
};
use crate::http::QueryReply;

/// A longer value is shortened in a table, and only there.
const WIDEST: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    /// One statement, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    sql: String,
    #[arg(long, value_name = "NAME")]
    connection: String,
    /// Let the statement write, and record its lineage
    #[arg(long)]
    execute: bool,
    /// The most rows to fetch [default: 1000]
    #[arg(long, value_name = "ROWS")]
    limit: Option<u32>,
    /// Print the API's answer
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print the rows as CSV
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let sql = if args.sql == "-" { io::read_to_string(super::disk::text_of(io::stdin()))? } else { args.sql };
    let request = QueryRequest { connection: args.connection, sql, limit: args.limit, ..QueryRequest::default() };
    let path = if args.execute { "/api/v1/execute" } else { "/api/v1/query" };
    let reply: QueryReply = client.post(path, &serde_json::to_vec(&request)?)?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&reply)?)?;
    }
    let result = QueryResult::try_from(reply)?;
    match (args.json || result.rows.columns.is_empty(), args.csv) {
        (true, _) => {}
        (false, true) => out.write_all(&csv_of_result(&result.rows))?,
        (false, false) => write_table(&result.rows, &mut out)?,
    }
    out.flush()?;
    remarks(&result).for_each(|remark| eprintln!("{}", printable(&remark)));
    Ok(())
}

fn write_table(rows: &Rows, out: &mut impl Write) -> io::Result<()> {
    let cell = |text: &str| shortened(&printable(&text.replace(['\n', '\t'], " ")), WIDEST);
    let heading: Vec<String> = rows.columns.iter().map(|column| cell(&column.name)).collect();
    let body = rows.values.iter().map(|row| row.iter().map(|value| cell(value.unwrap_or("NULL"))).collect());
    let mut lines: Vec<Vec<String>> = [heading].into_iter().chain(body).collect();
    let widest = |place: usize| lines.iter().map(|line| letters_wide(&line[place])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.columns.len()).map(widest).collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    for line in lines {
        let cells = line.iter().zip(&widths).zip(&rows.columns).map(|((text, room), column)| {
            let padding = " ".repeat(room - letters_wide(text));
            if column.form == Form::Number { format!("{padding}{text}") } else { format!("{text}{padding}") }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

fn remarks(QueryResult { rows, report }: &QueryResult) -> impl Iterator<Item = String> {
    let cut = rows
        .truncated
        .then(|| format!("only the first {}; ask for more with --limit", counted(rows.values.len(), "row")));
    let affected = report.rows_affected.map(|count| format!("{} affected", counted(count, "row")));
    let written = report.written.iter().map(|link| format!("recorded {}", link.reference));
    cut.into_iter()
        .chain(affected)
        .chain(written)
        .chain(report.warnings.iter().map(|warning| format!("warning: {warning}")))
}
