//! A walk as a tree.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    io::{self, Write},
};

use catchment_model::{
    lineage::{Direction, Edge, Side, Walk},
    naming::Reference,
};

use crate::cli::printable;

pub fn write(out: &mut impl Write, walk: &Walk, direction: Direction) -> io::Result<()> {
    let Some(root) = walk.nodes.first() else { return Ok(()) };
    writeln!(out, "{}", label(&root.link.reference, Some(&root.link.name)))?;
    for &side in direction.sides() {
        write_side(out, walk, &root.link.reference, side)?;
    }
    if walk.truncated {
        writeln!(out, "\nAt least {} more nodes were left out; raise --limit to see them.", walk.left_out.max(1))?;
    }
    if !walk.gaps.is_empty() {
        writeln!(out, "\nWhere there is no column lineage the tree stops; --impact lists what lies behind.")?;
    }
    Ok(())
}

/// Each node's branches are shown once, at its fewest hops from the root.
fn write_side(out: &mut impl Write, walk: &Walk, root: &str, side: Side) -> io::Result<()> {
    let mut branches: HashMap<&str, BTreeMap<&str, Vec<&Edge>>> = HashMap::new();
    for edge in walk.edges.iter().chain(&walk.gaps).filter(|edge| edge.direction == side) {
        let (near, far) = edge.near_and_far();
        branches.entry(near).or_default().entry(far).or_default().push(edge);
    }
    writeln!(out, "\n{}", if side == Side::Upstream { "Built from" } else { "Feeds" })?;
    if branches.is_empty() {
        return writeln!(out, "  nothing that you can see has been recorded");
    }
    let names: HashMap<&str, &str> = walk.nodes.iter().map(|node| (&*node.link.reference, &*node.link.name)).collect();
    let rows = |near: &str, indent: String| {
        let all = branches.get(near).into_iter().flatten().rev().enumerate();
        all.map(move |(from_end, (&far, edges))| (far, edges, indent.clone(), from_end == 0)).collect::<Vec<_>>()
    };
    let (mut waiting, mut opened) = (rows(root, String::new()), HashSet::from([root]));
    while let Some((node, edges, indent, is_last)) = waiting.pop() {
        let own_depth = branches.get(node).and_then(|all| all.values().next()).map(|own| own[0].depth);
        let opens = own_depth == Some(edges[0].depth + 1) && opened.insert(node);
        let note = if own_depth.is_some() && !opens { "  (continued elsewhere)" } else { "" };
        writeln!(
            out,
            "{indent}{} {}  [{}]{note}",
            if is_last { "└─" } else { "├─" },
            label(node, names.get(node).copied()),
            writers(edges)
        )?;
        if opens {
            waiting.extend(rows(node, format!("{indent}{}", if is_last { "   " } else { "│  " })));
        }
    }
    Ok(())
}

fn label(reference: &str, name: Option<&str>) -> String {
    let Ok(parsed) = reference.parse::<Reference>() else { return printable(reference) };
    printable(&format!("{}  ({})", name.unwrap_or(parsed.name_and_place().0), parsed.whereabouts()))
}

fn writers(edges: &[&Edge]) -> String {
    let describe = |edge: &&Edge| {
        let is_gap = [&edge.source, &edge.target].iter().any(|end| end.starts_with("mcp:column:"));
        let how = edge.how.map(<&str>::from).or(is_gap.then_some("no column lineage"));
        Vec::from_iter([edge.authorship().label().as_str()].into_iter().chain(how)).join(", ")
    };
    printable(&Vec::from_iter(edges.iter().map(describe).collect::<BTreeSet<_>>()).join("; "))
}
