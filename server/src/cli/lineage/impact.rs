//! An impact as a table.

use std::io::{self, Write};

use catchment_model::{
    counted,
    impact::{Impact, ImpactQuery, ImpactRow},
    letters_wide,
    lineage::{Effect, Side},
};

use crate::cli::printable;

pub fn write(out: &mut impl Write, impact: &Impact, query: &ImpactQuery) -> io::Result<()> {
    let side = query.direction.unwrap_or(Side::Downstream);
    if impact.total == 0 {
        return writeln!(
            out,
            "{}",
            match (impact.found.starts, impact.found.rows) {
                (0, _) => "No column that you can see has this tag.".to_owned(),
                (_, 0) if query.tag.is_some() =>
                    "Every column that you can see fed by a tagged one has the tag too.".to_owned(),
                (_, 0) => format!("Nothing that you can see is {} of this.", <&str>::from(side)),
                (_, rows) => format!("None of {} passes the filters.", counted(rows, "row")),
            }
        );
    }
    let heading = ["HOPS", "NAME", "KIND", "CONNECTION", "OWNERS", "PATH"].map(String::from);
    let rows: Vec<_> = [heading].into_iter().chain(impact.rows.iter().map(|row| cells(row, side))).collect();
    let widths: [usize; 5] =
        std::array::from_fn(|column| rows.iter().map(|row| letters_wide(&row[column])).max().unwrap_or(0));
    for [padded @ .., path] in &rows {
        for (cell, width) in padded.iter().zip(widths) {
            write!(out, "{cell}{:1$}", "", width + 2 - letters_wide(cell))?;
        }
        writeln!(out, "{path}")?;
    }
    if let left_out @ 1.. = impact.total - impact.rows.len() as u64 {
        writeln!(out, "{} left out; --csv gives all.", counted(left_out, "more row"))?;
    }
    if impact.truncated {
        writeln!(out, "The walk stopped at its limit, so there is more.")?;
    }
    writeln!(out, "\n{}", printable(&impact.tally.in_words(side, query.tag.as_deref())))?;
    let owners = impact.owners.iter().map(|owner| format!("{} ({})", printable(&owner.name), owner.nodes));
    let nobody = (impact.unowned > 0).then(|| format!("nobody ({})", impact.unowned));
    writeln!(out, "Owners to tell: {}", Vec::from_iter(owners.chain(nobody)).join(", "))
}

fn cells(row: &ImpactRow, side: Side) -> [String; 6] {
    let remark = match row.effect {
        Effect::Direct => "",
        Effect::Indirect => " (rows)",
        Effect::Possible => " (may be)",
    };
    let (name, owners) = (format!("{}{remark}", row.name()), row.owners.join(", "));
    [row.hops.to_string(), name, row.link.kind.label(), row.connection.to_string(), owners, row.path_in_words(side)]
        .map(|cell| printable(&cell))
}
