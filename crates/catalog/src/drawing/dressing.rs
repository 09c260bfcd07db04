//! Puts on each card what the catalog knows of its node.

use catchment_graph::NodeId;
use catchment_model::{
    Result, Text,
    diagram::{Bundling, Card, Details, Diagram, Row, Shape},
    limits::{CANVAS_CARDS, CARD_COLUMNS},
    naming::Reference,
};

use foldhash::{HashMap, HashSet};

use super::{Drawer, sketch::Sketch};
use crate::{profile::Profile, reading::Sight};

impl Drawer<'_> {
    /// The diagram, and for each card the groups by which it may be bundled.
    pub(super) async fn dress(self, sketch: Sketch) -> Result<(Diagram, Vec<Vec<String>>)> {
        let Sketch { mut diagram, mut nodes, .. } = sketch;
        nodes.truncate(CANVAS_CARDS);
        let (known, is_trace): (Vec<NodeId>, _) = (nodes.iter().flatten().copied().collect(), diagram.is_trace);
        let profiles = match self.query.is_full && !is_trace {
            true => self.catalog.full_profiles(&known, self.moments.later).await?,
            false => self.catalog.brief_profiles(&known, self.moments.later).await?,
        };
        let mut profiles = profiles.into_iter();
        let groups = self.see(|sight| {
            let dress = |(card, node): (&mut Card, Option<NodeId>)| {
                let profile = node.and_then(|_| profiles.next()).unwrap_or_default();
                card.troubles = node.map_or_default(|node| sight.troubles(node, &profile));
                let groups = if is_trace { Vec::new() } else { self.groups(card, &profile) };
                self.detail(sight, card, node, profile, is_trace);
                groups
            };
            diagram.cards.iter_mut().zip(nodes).map(dress).collect()
        });
        if !self.query.is_full {
            tell_namesakes_apart(&mut diagram.cards);
        }
        Ok((diagram, groups))
    }

    fn groups(self, card: &Card, profile: &Profile) -> Vec<String> {
        match (self.query.bundling, &card.shape) {
            (Some(Bundling::Group), Shape::Node(_)) => profile.notes.groups.clone(),
            (Some(Bundling::Schema), Shape::Node(_)) => {
                Vec::from_iter(Some(whereabouts(card)).filter(|name| !name.is_empty()))
            }
            _ => Vec::new(),
        }
    }

    fn detail(self, sight: &Sight, card: &mut Card, node: Option<NodeId>, profile: Profile, is_trace: bool) {
        // Outside a trace, any rows are the columns that pasted SQL names.
        let mut columns = if is_trace { Vec::new() } else { std::mem::take(&mut card.rows) };
        if !self.query.is_full || matches!(card.shape, Shape::More { .. }) {
            return;
        }
        if columns.is_empty() {
            columns.extend(
                profile.columns.into_iter().map(|column| Row { name: column.name.into(), data_type: column.data_type }),
            );
        }
        let has_fold_out = !is_trace && matches!(card.shape, Shape::Node(kind) if kind.has_columns());
        card.details = Some(Box::new(Details {
            whereabouts: node.map_or_else(|| whereabouts(card), |node| sight.memory.whereabouts(node)),
            owners: profile.notes.owners,
            written_at: node.and_then(|node| sight.last_written(node)).map(|written| written.at),
            columns: has_fold_out.then_some(columns.len() as u32),
        }));
        if has_fold_out && self.query.with_columns.iter().any(|key| **key == *card.key) {
            columns.truncate(CARD_COLUMNS);
            card.rows = columns;
        }
    }
}

fn whereabouts(card: &Card) -> String {
    match &card.shape {
        Shape::Folder { connection, schema: Some(_), .. } => format!("Schema in {connection}"),
        Shape::Folder { .. } => "Connection".to_owned(),
        _ => card.key.parse::<Reference>().map_or_default(|reference| reference.whereabouts()),
    }
}

/// A compact card shows only a name, so those that share one get their schema before it, or else their connection.
fn tell_namesakes_apart(cards: &mut [Card]) {
    let mut namesakes: HashMap<Text, Vec<(&mut Card, Reference)>> = HashMap::default();
    for card in cards {
        if let Ok(reference @ Reference::Dataset { .. }) = card.key.parse() {
            namesakes.entry(card.name.clone()).or_default().push((card, reference));
        }
    }
    let schema =
        |reference: &Reference| reference.name_and_place().1.rsplit(['.', '/']).next().unwrap_or_default().to_owned();
    for namesakes in namesakes.into_values().filter(|all| all.len() > 1) {
        let schemas: HashSet<String> = namesakes.iter().map(|(_, reference)| schema(reference)).collect();
        let is_enough = schemas.len() == namesakes.len() && !schemas.contains("");
        for (card, reference) in namesakes {
            card.name = if is_enough {
                format!("{}.{}", schema(&reference), card.name)
            } else {
                format!("{}: {}", reference.system(), card.name)
            }
            .into();
        }
    }
}
