//! Lineage as aligned text, one block for each output.

use std::{
    collections::HashMap,
    io::{self, Write},
};

use catchment_model::sql::{ColumnEdge, Output};

use super::{printable, title};

type Row = [String; 4];

pub fn write(lineage: &[Output], indirect: bool, out: &mut impl Write) -> io::Result<()> {
    if lineage.is_empty() {
        return writeln!(out, "No statement writes a table or gives a result.");
    }
    for (place, output) in lineage.iter().enumerate() {
        let sources: Vec<_> = output.sources.iter().map(ToString::to_string).collect();
        let from = if sources.is_empty() { String::new() } else { format!(" from {}", sources.join(", ")) };
        let kind = <&str>::from(output.kind).replace('_', " ");
        let gap = if place == 0 { "" } else { "\n" };
        writeln!(out, "{gap}{}", printable(&format!("{}: {kind}{from}", title(output))))?;
        write_rows(rows(output, indirect), out)?;
    }
    Ok(())
}

fn rows(output: &Output, indirect: bool) -> Vec<Row> {
    let mut edges: HashMap<Option<&str>, Vec<&ColumnEdge>> = HashMap::new();
    for edge in &output.edges {
        edges.entry(edge.target_column.as_deref()).or_default().push(edge);
    }
    let mut rows = Vec::new();
    for column in &output.columns {
        match edges.remove(&Some(&**column)) {
            Some(edges) => rows.extend(edges.into_iter().map(|edge| row(column, edge))),
            None => rows.push([column, "-", "", ""].map(printable)),
        }
    }
    rows.extend(output.copies.iter().map(|table| ["*", &format!("{table}.*"), "identity", ""].map(printable)));
    rows.extend(edges.remove(&None).into_iter().flatten().filter(|_| indirect).map(|edge| row("(rows)", edge)));
    rows
}

fn row(column: &str, edge: &ColumnEdge) -> Row {
    let source = format!("{}.{}", edge.source, edge.source_column);
    [column, &source, edge.how.into(), edge.expression.as_deref().unwrap_or("")].map(printable)
}

fn write_rows(mut rows: Vec<Row>, out: &mut impl Write) -> io::Result<()> {
    /// A longer cell pushes its own row along, not every row.
    const WIDEST: usize = 80;
    if !rows.is_empty() {
        rows.insert(0, ["COLUMN", "SOURCE", "HOW", "EXPRESSION"].map(str::to_owned));
    }
    let width = |cell: usize| rows.iter().map(|row| row[cell].chars().count()).max().unwrap_or(0).min(WIDEST);
    let [a, b, c] = [0, 1, 2].map(width);
    for [column, source, how, expression] in &rows {
        writeln!(out, "{}", format!("  {column:a$}  {source:b$}  {how:c$}  {expression}").trim_end())?;
    }
    Ok(())
}
