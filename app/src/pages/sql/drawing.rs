//! An analysis as something that the canvas can draw.

use catchment_model::{
    NodeKind, NodeLink, Text, Timestamp,
    facts::Column,
    limits::CANVAS_NODES,
    lineage::{Edge, Side, Walk, WalkNode, WriterKind},
    record::{Card, Drawing},
    sql::{CatalogAnalysis, StatementKind, TableName},
};

pub fn of(found: &CatalogAnalysis) -> Drawing {
    let mut drawing = Drawing {
        walk: Walk { nodes: Vec::new(), edges: Vec::new(), truncated: false, left_out: 0 },
        cards: Vec::new(),
    };
    let mut left_out = std::collections::BTreeSet::new();
    let link_of = |table: &TableName| {
        let known = found.known.iter().find(|known| known.table == *table).map(|known| known.link.clone());
        known.unwrap_or_else(|| NodeLink {
            reference: format!("mcp:table:{table}").into(),
            name: table.to_string().into(),
            kind: NodeKind::Table,
        })
    };
    for (place, output) in found.analysis.lineage.iter().enumerate() {
        let result = || NodeLink {
            reference: format!("mcp:result:{place}").into(),
            name: "result".into(),
            kind: NodeKind::View,
        };
        let mut target = output.table.as_ref().map_or_else(result, link_of);
        if matches!(output.kind, StatementKind::CreateView | StatementKind::CreateMaterializedView) {
            target.kind = NodeKind::View;
        }
        let has_target = add(&mut drawing, &target, output.columns.iter());
        left_out.extend((!has_target).then(|| target.reference.clone()));
        for table in &output.sources {
            let (source, read) = (
                link_of(table),
                output.edges.iter().filter(|edge| edge.source == *table).map(|edge| &edge.source_column),
            );
            if !add(&mut drawing, &source, read) {
                left_out.insert(source.reference);
            } else if has_target {
                drawing.walk.edges.push(edge(source.reference, target.reference.clone()));
            }
        }
    }
    (drawing.walk.truncated, drawing.walk.left_out) = (!left_out.is_empty(), left_out.len() as u32);
    drawing
}

/// Says whether there was room for the card.
fn add<'a>(drawing: &mut Drawing, link: &NodeLink, columns: impl Iterator<Item = &'a Text>) -> bool {
    let known = drawing.walk.nodes.iter().position(|node| node.link.reference == link.reference);
    if known.is_none() && drawing.cards.len() < CANVAS_NODES as usize {
        drawing.walk.nodes.push(WalkNode { link: link.clone(), depth: 0 });
        drawing.cards.push(Card::default());
        return add(drawing, link, columns);
    }
    let Some(card) = known.map(|place| &mut drawing.cards[place]) else { return false };
    for name in columns {
        if card.columns.iter().all(|column| *column.name != **name) {
            card.columns.push(Column { name: name.to_string(), data_type: None, description: None });
        }
    }
    true
}

fn edge(source: Text, target: Text) -> Edge {
    Edge {
        source,
        target,
        writer_kind: WriterKind::Sql,
        writer_ref: None,
        written_by: None,
        written_at: Timestamp::default(),
        depth: 1,
        direction: Side::Downstream,
        how: None,
        expression: None,
    }
}
