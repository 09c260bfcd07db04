//! Lineage as a Mermaid flowchart, with a box of columns for each table.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
};

use catchment_model::{formats::mermaid_label, lineage::Derivation, sql::Output};

use super::title;

pub fn write(lineage: &[Output], indirect: bool, out: &mut impl Write) -> io::Result<()> {
    let mut chart = Chart::default();
    for (place, output) in lineage.iter().enumerate() {
        let target = if output.table.is_some() { title(output) } else { format!("result {}", place + 1) };
        chart.add(&target, output, indirect);
    }
    writeln!(out, "flowchart LR")?;
    for (name, table) in &chart.tables {
        writeln!(out, "  subgraph t{}[\"{}\"]", table.number, mermaid_label(name))?;
        let mut columns: Vec<_> = table.columns.iter().collect();
        columns.sort_by_key(|(_, number)| **number);
        for (column, number) in columns {
            writeln!(out, "    t{}c{number}[\"{}\"]", table.number, mermaid_label(column))?;
        }
        writeln!(out, "  end")?;
    }
    chart.arrows.iter().try_for_each(|arrow| writeln!(out, "  {arrow}"))
}

#[derive(Default)]
struct Chart {
    tables: BTreeMap<String, Table>,
    arrows: Vec<String>,
}

struct Table {
    number: usize,
    columns: BTreeMap<String, usize>,
}

impl Chart {
    fn add(&mut self, target: &str, output: &Output, indirect: bool) {
        let whole = self.node(target, None);
        for column in &output.columns {
            self.node(target, Some(column));
        }
        let mut undrawn: BTreeSet<_> = output.sources.iter().collect();
        for edge in output.edges.iter().filter(|edge| indirect || edge.how.is_direct()) {
            let from = self.node(&edge.source.to_string(), Some(&edge.source_column));
            let (to, how) = (self.node(target, edge.target_column.as_deref()), <&str>::from(edge.how));
            self.arrows.push(match edge.how {
                Derivation::Identity => format!("{from} --> {to}"),
                direct if direct.is_direct() => format!("{from} -->|{how}| {to}"),
                _ => format!("{from} -.->|{how}| {to}"),
            });
            undrawn.remove(&edge.source);
        }
        for source in undrawn {
            let from = self.node(&source.to_string(), None);
            self.arrows.push(format!("{from} -.-> {whole}"));
        }
    }

    /// The identifier of a table or one of its columns.
    fn node(&mut self, table: &str, column: Option<&str>) -> String {
        let number = self.tables.len();
        let table = self.tables.entry(table.to_owned()).or_insert(Table { number, columns: BTreeMap::new() });
        let next = table.columns.len();
        match column {
            Some(column) => format!("t{}c{}", table.number, table.columns.entry(column.to_owned()).or_insert(next)),
            None => format!("t{}", table.number),
        }
    }
}
