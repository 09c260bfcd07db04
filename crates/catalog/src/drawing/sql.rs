//! Pasted SQL: the tables that it reads and writes, or the trace of one of their columns.

use catchment_graph::Traversal;
use catchment_model::{
    NodeKind, NodeLink, Result, Text,
    diagram::{Card, WireClaim},
    limits::CANVAS_NODES,
    lineage::{Authorship, Direction, Effect, Side, WriterKind},
    naming::column_key,
    sql::{CatalogAnalysis, CatalogRequest, ColumnEdge, Output, StatementKind, TableName},
};
use foldhash::HashMap;

use super::{
    Drawer,
    moments::Held,
    sketch::{Sketch, add_claim},
};

/// A table's key, and the key of one of its columns.
type Place = (Text, Option<String>);

/// An analysis, with a link for each table in it.
struct Script<'a> {
    tables: HashMap<&'a TableName, NodeLink>,
    outputs: Vec<(NodeLink, &'a Output)>,
}

impl Drawer<'_> {
    pub(super) async fn sketch_sql(self, request: &CatalogRequest) -> Result<Sketch> {
        let found = self.catalog.analyse_sql(self.viewer, request.clone()).await?;
        let script = Script::new(&found);
        let trace =
            self.query.traced.as_ref().and_then(|(table, column)| script.trace(table, column, self.query.values_only));
        let mut sketch = trace.unwrap_or_else(|| script.tables());
        for (node, card) in sketch.nodes.iter_mut().zip(&sketch.diagram.cards) {
            *node = self.catalog.locate(self.viewer, None, &card.key).ok().map(|(node, _)| node);
        }
        Ok(sketch)
    }
}

impl<'a> Script<'a> {
    fn new(found: &'a CatalogAnalysis) -> Self {
        let mut tables: HashMap<_, _> = found.known.iter().map(|known| (&known.table, known.link.clone())).collect();
        let mut outputs = Vec::new();
        for (place, output) in found.analysis.lineage.iter().enumerate() {
            let is_view = matches!(output.kind, StatementKind::CreateView | StatementKind::CreateMaterializedView);
            let mut link = |table: &'a TableName, kind| {
                let unknown = || NodeLink {
                    reference: format!("mcp:table:{table}").into(),
                    name: table.to_string().into(),
                    kind,
                };
                tables.entry(table).or_insert_with(unknown).clone()
            };
            let result = || NodeLink {
                reference: format!("mcp:result:{place}").into(),
                name: "result".into(),
                kind: NodeKind::View,
            };
            let kind = if is_view { NodeKind::View } else { NodeKind::Table };
            outputs.push((output.table.as_ref().map_or_else(result, |table| link(table, kind)), output));
            output
                .sources
                .iter()
                .chain(output.edges.iter().map(|edge| &edge.source))
                .for_each(|table| drop(link(table, NodeKind::Table)));
        }
        Self { tables, outputs }
    }

    /// Each card has a row for each column that the SQL names.
    fn tables(&self) -> Sketch {
        let mut sketch = Sketch::default();
        for (link, output) in &self.outputs {
            let target = sketch.card(Card::of(link), None);
            for column in &output.columns {
                sketch.end(target, Some(column.clone()));
            }
            for table in &output.sources {
                let source = sketch.card(Card::of(&self.tables[table]), None);
                let ends = (sketch.end(source, None), sketch.end(target, None));
                add_claim(sketch.wire(ends, Effect::Direct, Held::ALWAYS), claim(None));
            }
            for edge in &output.edges {
                let source = sketch.card(Card::of(&self.tables[&edge.source]), None);
                sketch.end(source, Some(edge.source_column.clone()));
            }
        }
        sketch
    }

    /// None if no table here has that column.
    fn trace(&self, table: &str, column: &str, values_only: bool) -> Option<Sketch> {
        let all = self.tables().diagram;
        let root = &all.cards[all.find(table)?];
        let name = root.rows.iter().find(|row| column_key(&row.name) == column_key(column))?.name.clone();
        let mut by_near: HashMap<(Side, Place), Vec<(&NodeLink, &ColumnEdge)>> = HashMap::default();
        for (target, edge) in
            self.outputs.iter().flat_map(|(link, output)| output.edges.iter().map(move |edge| (link, edge)))
        {
            for side in Side::BOTH.into_iter().filter(|_| edge.how.is_direct() || !values_only) {
                let (source, target_place) = self.places(target, edge);
                by_near.entry((side, side.ends(source, target_place).0)).or_default().push((target, edge));
            }
        }
        let mut traversal =
            Traversal::new(vec![(root.key.clone(), Some(column_key(column)))], Direction::Both, u32::MAX, CANVAS_NODES);
        while let Some(level) = traversal.next_level() {
            for near in &level.nodes {
                // What chooses a table's rows bears on each of its columns.
                let whole = (level.side == Side::Upstream).then(|| (near.0.clone(), None));
                let named =
                    all.find(&near.0).into_iter().flat_map(|card| &all.cards[card].rows).filter(|_| near.1.is_none());
                let columns = named.map(|row| (near.0.clone(), Some(column_key(&row.name))));
                let froms = whole.into_iter().chain(columns).chain([near.clone()]);
                let edges = froms.filter_map(|from| by_near.get(&(level.side, from))).flatten();
                traversal.cross(
                    &level,
                    near,
                    edges.map(|&(target, edge)| {
                        let (source, target_place) = self.places(target, edge);
                        (level.side.far_end(source, target_place), (target, edge))
                    }),
                );
            }
        }
        let (_, crossings, left_out) = traversal.finish();
        let mut sketch = Sketch::default();
        (sketch.diagram.is_rooted, sketch.diagram.is_trace, sketch.diagram.left_out) = (true, true, left_out as u32);
        let root = sketch.card(Card::of(&root.link()?), None);
        sketch.end(root, Some(name));
        for crossing in crossings {
            let ((target, edge), side) = (crossing.edge, Some(crossing.side));
            let effect = if edge.how.is_direct() { Effect::Direct } else { Effect::Indirect };
            let [from, to] = [&self.tables[&edge.source], target]
                .map(|link| sketch.card(Card { side, effect, ..Card::of(link) }, None));
            let ends = (sketch.end(from, Some(edge.source_column.clone())), sketch.end(to, edge.target_column.clone()));
            add_claim(sketch.wire(ends, effect, Held::ALWAYS), claim(Some(edge)));
        }
        Some(sketch)
    }

    fn places(&self, target: &NodeLink, edge: &ColumnEdge) -> (Place, Place) {
        let source = (self.tables[&edge.source].reference.clone(), Some(column_key(&edge.source_column)));
        (source, (target.reference.clone(), edge.target_column.as_deref().map(column_key)))
    }
}

fn claim(edge: Option<&ColumnEdge>) -> WireClaim {
    let authorship = Authorship::bare(WriterKind::Sql);
    WireClaim { authorship, how: edge.map(|edge| edge.how), expression: edge.and_then(|edge| edge.expression.clone()) }
}
