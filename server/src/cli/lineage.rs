//! `catchment lineage`

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    io::{self, Write},
};

use catchment_model::{
    Timestamp,
    lineage::{Direction, Edge, Side, Walk, WalkQuery},
    naming::Reference,
};

use super::{
    client::{Client, ServerArgs},
    printable,
};

#[derive(clap::Args)]
pub struct Args {
    /// Such as 'mcp:dataset:(postgres,db:5432,shop.public.orders)'
    reference: String,
    /// upstream, downstream or both
    #[arg(long, default_value = "both")]
    direction: Direction,
    /// Hops to follow [default: 3]
    #[arg(long)]
    depth: Option<u64>,
    /// The most nodes to show [default: 10000]
    #[arg(long)]
    limit: Option<u32>,
    /// Show what the catalog knew at this RFC 3339 time
    #[arg(long, value_name = "TIME")]
    as_of: Option<Timestamp>,
    /// For a column, also follow join, filter, group and sort influence
    #[arg(long)]
    indirect: bool,
    /// Print the walk as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { reference, direction, depth, limit, as_of, indirect, json, server } = args;
    let query = WalkQuery { reference, direction, depth, limit, as_of, indirect };
    let walk: Walk = Client::new(server)?.get("/api/v1/walk", &query)?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    if json {
        writeln!(out, "{}", serde_json::to_string_pretty(&walk)?)?;
    } else if let Some(root) = walk.nodes.first() {
        writeln!(out, "{}", label(&root.link.reference))?;
        for &side in direction.sides() {
            write_side(&mut out, &walk, &root.link.reference, side)?;
        }
        if walk.truncated {
            writeln!(out, "\nAt least {} more nodes were left out; raise --limit to see them.", walk.left_out)?;
        }
    }
    Ok(out.flush()?)
}

/// Each node's branches are shown once, at its fewest hops from the root.
fn write_side(out: &mut impl Write, walk: &Walk, root: &str, side: Side) -> io::Result<()> {
    let mut branches: HashMap<&str, BTreeMap<&str, Vec<&Edge>>> = HashMap::new();
    for edge in walk.edges.iter().filter(|edge| edge.direction == side) {
        let (near, far) = edge.near_and_far();
        branches.entry(near).or_default().entry(far).or_default().push(edge);
    }
    writeln!(out, "\n{}", if side == Side::Upstream { "Built from" } else { "Feeds" })?;
    if branches.is_empty() {
        return writeln!(out, "  nothing that you can see has been recorded");
    }
    let rows = |near: &str, indent: String| {
        let all = branches.get(near).into_iter().flatten().rev().enumerate();
        all.map(move |(from_end, (&far, edges))| (far, edges, indent.clone(), from_end == 0)).collect::<Vec<_>>()
    };
    let (mut waiting, mut opened) = (rows(root, String::new()), HashSet::from([root]));
    while let Some((node, edges, indent, is_last)) = waiting.pop() {
        let own_depth = branches.get(node).and_then(|all| all.values().next()).map(|own| own[0].depth);
        let opens = own_depth == Some(edges[0].depth + 1) && opened.insert(node);
        let note = if own_depth.is_some() && !opens { "  (continued elsewhere)" } else { "" };
        writeln!(out, "{indent}{} {}  [{}]{note}", if is_last { "└─" } else { "├─" }, label(node), writers(edges))?;
        if opens {
            waiting.extend(rows(node, format!("{indent}{}", if is_last { "   " } else { "│  " })));
        }
    }
    Ok(())
}

fn label(reference: &str) -> String {
    let Ok(parsed) = reference.parse::<Reference>() else { return printable(reference) };
    printable(&format!("{}  ({})", parsed.name_and_place().0, parsed.whereabouts()))
}

fn writers(edges: &[&Edge]) -> String {
    let describe = |edge: &&Edge| match edge.how {
        Some(how) => format!("{}, {}", edge.writer_label(), <&str>::from(how)),
        None => edge.writer_label(),
    };
    printable(&Vec::from_iter(edges.iter().map(describe).collect::<BTreeSet<_>>()).join("; "))
}
