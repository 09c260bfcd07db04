//! A diagram as text for other programs.

use std::fmt::Write;

use super::{Diagram, End, Wire, WireClaim};
use crate::{
    formats::{self, mermaid_label},
    lineage::Effect,
};

const HEADING: [&str; 15] = [
    "source",
    "source_column",
    "target",
    "target_column",
    "source_reference",
    "target_reference",
    "effect",
    "how",
    "expression",
    "writer_kind",
    "writer",
    "written_by",
    "written_at",
    "edges",
    "change",
];

impl Diagram {
    /// A row for each writer of each wire, and one for each card that has no wire.
    pub fn csv(&self) -> Vec<u8> {
        let wired = self.wires.iter().flat_map(|wire| {
            let claims = wire.claims.iter().map(Some).chain(wire.claims.is_empty().then_some(None));
            claims.map(move |claim| self.csv_row(wire, claim))
        });
        let mut is_wired = vec![false; self.cards.len()];
        self.wires.iter().flat_map(|wire| [wire.source, wire.target]).for_each(|end| is_wired[end.card] = true);
        let lone = self.cards.iter().zip(is_wired).filter(|(_, is_wired)| !is_wired).map(|(card, _)| {
            let mut row: [String; HEADING.len()] = Default::default();
            (row[0], row[4]) = (card.name.to_string(), card.key.to_string());
            row
        });
        [formats::csv_heading(HEADING), formats::csv_rows(wired.chain(lone))].concat()
    }

    fn csv_row(&self, wire: &Wire, claim: Option<&WireClaim>) -> [String; HEADING.len()] {
        let text = |text: Option<&str>| text.unwrap_or_default().to_owned();
        let (source, target) = (&self.cards[wire.source.card], &self.cards[wire.target.card]);
        let authorship = claim.map(|claim| &claim.authorship);
        [
            source.name.to_string(),
            text(self.column(wire.source).map(|name| &**name)),
            target.name.to_string(),
            text(self.column(wire.target).map(|name| &**name)),
            source.key.to_string(),
            target.key.to_string(),
            text(Some(wire.effect.into())),
            text(claim.and_then(|claim| claim.how).map(Into::into)),
            text(claim.and_then(|claim| claim.expression.as_deref())),
            text(authorship.map(|own| own.writer_kind.into())),
            text(authorship.and_then(|own| own.writer_ref.as_deref())),
            text(authorship.and_then(|own| own.written_by.as_deref())),
            authorship.and_then(|own| own.written_at).map_or_default(|at| at.to_string()),
            wire.edges.to_string(),
            text(wire.difference.map(Into::into)),
        ]
    }

    /// A flowchart, with a box around the columns of each card.
    pub fn mermaid(&self) -> String {
        let mut chart = "flowchart LR\n".to_owned();
        let id = |end: End| format!("n{}{}", end.card, end.row.map_or_default(|row| format!("c{row}")));
        for (place, card) in self.cards.iter().enumerate() {
            let name = mermaid_label(&card.name);
            if card.rows.is_empty() {
                let _ = writeln!(chart, "  n{place}[\"{name}\"]");
                continue;
            }
            let _ = writeln!(chart, "  subgraph n{place}[\"{name}\"]");
            for (row, column) in card.rows.iter().enumerate() {
                let _ = writeln!(chart, "    n{place}c{row}[\"{}\"]", mermaid_label(&column.name));
            }
            chart += "  end\n";
        }
        for wire in &self.wires {
            let arrow = if wire.effect == Effect::Direct { "-->" } else { "-.->" };
            let doubt = (wire.effect == Effect::Possible).then_some("no column lineage");
            let words: Vec<&str> =
                [wire.difference.map(Into::into), wire.caption(), doubt].into_iter().flatten().collect();
            let label =
                if words.is_empty() { String::new() } else { format!("|\"{}\"|", mermaid_label(&words.join(": "))) };
            let _ = writeln!(chart, "  {} {arrow}{label} {}", id(wire.source), id(wire.target));
        }
        chart
    }
}
