//! The canvas's subjects that only the engine knows: a flow's graph, and the trace of one row.

use std::collections::HashMap;

use catchment_catalog::Viewer;
use catchment_model::{
    Error, NodeKind, Result,
    calls::Mode,
    capitalised, counted,
    diagram::{Card, Details, Diagram, DiagramQuery, End, Shape, Step, Subject, Wire, WireClaim},
    grouped,
    limits::{HUB_NEIGHBOURS, RESULT_ROWS},
    lineage::{Authorship, Side, WriterKind},
    query::QueryRequest,
    scripts::ScriptQuery,
};

use crate::{
    Engine,
    files::embedded_table,
    flows::{self, Graph},
    querying::{Answered, off_thread, text_literal},
};

impl Engine {
    pub async fn diagram(&self, viewer: &Viewer, query: DiagramQuery) -> Result<Diagram> {
        let mut diagram = match &query.subject {
            Subject::Flow(flow) => self.sketch_flow(viewer, flow).await?,
            Subject::Row { table, id } => self.sketch_row(viewer, table, id).await?,
            _ => return self.catalog.diagram(viewer, query).await,
        };
        off_thread(move || {
            catchment_graph::arrange(&mut diagram);
            diagram
        })
        .await
    }

    async fn sketch_flow(&self, viewer: &Viewer, flow: &ScriptQuery) -> Result<Diagram> {
        let withheld = || Error::Forbidden("this flow may name things outside your persona's reach".into());
        let (graph, mut diagram) =
            (Graph::parse(&self.script(viewer, flow).await?.shown.source.ok_or_else(withheld)?)?, Diagram::default());
        for (place, node) in graph.nodes.iter().enumerate() {
            let (kind, what, detail) = match &node.step {
                flows::Step::Source { table: Some(table), .. } => (NodeKind::Table, "Source", table.clone()),
                flows::Step::Source { file, .. } => {
                    let link = file.as_ref().and_then(|file| self.catalog.link(viewer, file).ok());
                    (NodeKind::File, "Source", link.map_or_default(|link| link.name.to_string()))
                }
                flows::Step::Transform { ops, .. } => (NodeKind::Job, "Transform", counted(ops.len(), "step")),
                flows::Step::Join { on, .. } => {
                    (NodeKind::Flow, "Join", format!("on {}", Vec::from_iter(on.keys().cloned()).join(", ")))
                }
                flows::Step::Validate { rejects, .. } => {
                    (NodeKind::QualityTest, "Validate", format!("rejects to {rejects}"))
                }
                flows::Step::Target { table, .. } => (NodeKind::Table, "Target", table.clone()),
            };
            let step = Step { kind, text: Some(node.text.clone()), query: None, row: None };
            diagram.cards.push(card(&node.id, &node.id, [what.to_owned(), detail], step));
            let inputs = node.inputs().into_iter().filter_map(|input| graph.find(input));
            diagram.wires.extend(inputs.map(|input| wire((input, place), WriterKind::Flow)));
        }
        Ok(diagram)
    }

    async fn sketch_row(&self, viewer: &Viewer, reference: &str, id: &str) -> Result<Diagram> {
        let link = self.catalog.link(viewer, reference)?;
        let table =
            embedded_table(reference).ok_or_else(|| Error::Invalid("only embedded tables' rows are traced".into()))?;
        let ways: &[(Side, &str)] = &[(Side::Upstream, "DOWN"), (Side::Downstream, "UP")];
        let mut drawing = Trace {
            diagram: Diagram { is_rooted: true, ..Diagram::default() },
            places: HashMap::new(),
            connection: &table.connection,
        };
        for &(side, word) in &ways[usize::from(link.kind != NodeKind::Entity)..] {
            let sql = format!("SHOW LINEAGE OF {} {} {word}", table.name.to_sql(), text_literal(id));
            let request = QueryRequest {
                connection: table.connection.clone(),
                sql,
                limit: Some(RESULT_ROWS),
                ..QueryRequest::default()
            };
            drawing.add(self.call(viewer, Mode::Query, request).await?, side);
        }
        Ok(drawing.diagram)
    }
}

struct Trace<'a> {
    diagram: Diagram,
    /// Of each card, by its key.
    places: HashMap<String, usize>,
    connection: &'a str,
}

impl Trace<'_> {
    /// Past so many rows of one table beside one card, a single card counts the rest.
    fn add(&mut self, Answered { result, threads, .. }: Answered, side: Side) {
        let mut cards: Vec<Option<usize>> = Vec::new();
        let mut counts: HashMap<(usize, usize), usize> = HashMap::new();
        for (row, (parent, table)) in result.rows.values.iter().zip(threads.of_rows()) {
            let near = parent.map(|parent| cards[parent]);
            let [layer, name, id, _, _, title] = std::array::from_fn(|place| row[place].unwrap_or_default().to_owned());
            let count = near
                .flatten()
                .map_or(0, |near| *counts.entry((near, table)).and_modify(|count| *count += 1).or_insert(1));
            let mut step = Step { kind: NodeKind::Table, text: None, query: None, row: None };
            let place = if near == Some(None) {
                None
            } else if count > HUB_NEIGHBOURS && layer != "untraced" {
                step.text = Some("SHOW LINEAGE on the Query page lists them all.".into());
                let rest = card(&format!("more:{near:?}:{name}"), "", ["Rows of".into(), name], step);
                let place = self.draw(rest, near.flatten(), side);
                self.diagram.cards[place].name = format!("{} more", grouped((count - HUB_NEIGHBOURS) as u64)).into();
                None
            } else {
                step.query = row[3].as_ref().map(|key| QueryRequest {
                    connection: self.connection.to_owned(),
                    sql: format!("SHOW RAW {}", text_literal(key)),
                    ..QueryRequest::default()
                });
                step.row = (layer != "untraced").then(|| (threads.references[table].clone(), id.clone()));
                (step.kind, step.text) = match layer.as_str() {
                    "record" => (NodeKind::Entity, None),
                    "cleaned" => (NodeKind::Group, None),
                    "original" => (NodeKind::File, None),
                    "untraced" => (NodeKind::QualityTest, Some(capitalised(&title))),
                    _ => (NodeKind::Table, None),
                };
                let heading = if layer == "untraced" { "Not traced" } else { &id };
                let own = card(
                    &format!("{layer}:{name}:{id}"),
                    heading,
                    [format!("{} · {name}", capitalised(&layer)), title],
                    step,
                );
                Some(self.draw(own, near.flatten(), side))
            };
            cards.push(place);
        }
    }

    fn draw(&mut self, card: Card, near: Option<usize>, side: Side) -> usize {
        let Diagram { cards, wires, .. } = &mut self.diagram;
        let place = *self.places.entry(card.key.to_string()).or_insert_with(|| {
            cards.push(Card { side: near.map(|_| side), ..card });
            cards.len() - 1
        });
        let new = near.map(|near| wire(side.far_end((place, near), (near, place)), WriterKind::Entity));
        wires.extend(
            new.filter(|new| wires.iter().rev().all(|known| (known.source, known.target) != (new.source, new.target))),
        );
        place
    }
}

fn card(key: &str, name: &str, [whereabouts, detail]: [String; 2], step: Step) -> Card {
    let details = Details { whereabouts, owners: vec![detail], ..Details::default() };
    Card {
        details: Some(details.into()),
        ..Card::new(format!("mcp:result:{key}").into(), name.into(), Shape::Step(step.into()))
    }
}

fn wire((source, target): (usize, usize), writer_kind: WriterKind) -> Wire {
    let authorship = Authorship::bare(writer_kind);
    let [source, target] = [source, target].map(|card| End { card, row: None });
    Wire {
        source,
        target,
        edges: 1,
        claims: vec![WireClaim { authorship, how: None, expression: None }],
        ..Wire::default()
    }
}
