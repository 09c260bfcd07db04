//! What sources have said, as one viewer may see it. Diffs, lives, the mart and pushes are all read from this.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    harvest::{Description, Entry, Held, Ledger, State},
    naming::column_key,
    observation::ColumnSource,
};
use foldhash::{HashMap, HashSet};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use super::{
    said::{self, Said, Window},
    writer_of,
};
use crate::{
    Catalog, Viewer, fault,
    reading::Sight,
    store::{
        KEYS_A_QUERY, OPEN,
        tables::{claim, column_edge, edge},
    },
};

/// The part of the ledger that is wanted.
#[derive(Clone, Copy)]
pub enum Extract {
    Everything,
    /// The items of one moment.
    At(Timestamp),
    /// The items that may differ between two moments, and only what held from the one to the other.
    Between(Timestamp, Timestamp),
}

impl Catalog {
    pub async fn ledger(&self, viewer: &Viewer, sources: Vec<String>, extract: Extract) -> Result<Ledger> {
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            let window = match extract {
                Extract::Everything => 0..=OPEN,
                Extract::At(moment) => moment.0..=moment.0,
                Extract::Between(one, other) => one.0.min(other.0)..=one.0.max(other.0),
            };
            let mut nodes = BTreeSet::new();
            for writer in sources.iter().map(|source| writer_of(source)) {
                match extract {
                    Extract::Between(..) => nodes.extend(catalog.touched(writer, &window).await?),
                    _ => nodes.extend(said::items(catalog.reader(), writer, window.clone()).await?.into_keys()),
                }
            }
            catalog.ledger_of(&viewer, &sources, &Vec::from_iter(nodes), window).await
        })
        .await
    }

    pub(super) async fn ledger_of(
        &self,
        viewer: &Viewer,
        sources: &[String],
        nodes: &[NodeId],
        window: Window,
    ) -> Result<Ledger> {
        let names: HashMap<i64, &String> = sources.iter().map(|source| (writer_of(source), source)).collect();
        let (writers, mut ledger) = (Vec::from_iter(names.keys().copied()), Ledger::default());
        // Memory is locked for one of these at a time.
        for nodes in nodes.chunks(KEYS_A_QUERY) {
            let sayings = said::load(self.reader(), &writers, nodes, window.clone()).await?;
            let texts = said::expressions(self.reader(), &sayings).await?;
            let ever = self.sources_ever(viewer, nodes.iter().map(|&node| node.into()).collect()).await?;
            self.see(viewer, None, |sight| {
                for ((writer, node), said) in sayings {
                    let mut scribe =
                        Scribe { sight, node, ever: ever.get(&node), texts: &texts, shown: &mut ledger.expressions };
                    ledger.entries.extend(scribe.entry(names[&writer], said));
                }
            });
        }
        ledger.entries.sort_by(|a, b| (&a.source, &a.link.reference).cmp(&(&b.source, &b.link.reference)));
        Ok(ledger)
    }

    /// The nodes of which something began or ended after the window opened.
    async fn touched(&self, writer: i64, window: &Window) -> Result<Vec<NodeId>> {
        fn moved<C: ColumnTrait>(began: C, ended: C, window: &Window) -> Condition {
            let (first, last) = (window.start() + 1, *window.end());
            Condition::any().add(began.between(first, last)).add(ended.between(first, last))
        }
        let claims =
            claim::Entity::find().select_only().column(claim::Column::Node).filter(claim::Column::Writer.eq(writer));
        let claims = claims.filter(moved(claim::Column::Began, claim::Column::Ended, window));
        let targets =
            edge::Entity::find().select_only().column(edge::Column::Target).filter(edge::Column::Writer.eq(writer));
        let edges = targets.clone().filter(moved(edge::Column::Began, edge::Column::Ended, window));
        let columns = column_edge::Entity::find()
            .select_only()
            .column(column_edge::Column::Target)
            .filter(column_edge::Column::Target.in_subquery(targets.into_query()))
            .filter(moved(column_edge::Column::Began, column_edge::Column::Ended, window));
        let db = self.reader();
        let found = [
            claims.distinct().into_tuple::<i32>().all(db).await,
            edges.distinct().into_tuple::<i32>().all(db).await,
            columns.distinct().into_tuple::<i32>().all(db).await,
        ];
        let found: Vec<Vec<i32>> = found.into_iter().collect::<Result<_, _>>().map_err(fault::store)?;
        Ok(found.into_iter().flatten().map(NodeId::from).collect())
    }
}

/// Writes one node's entry, leaving out what is hidden.
struct Scribe<'a> {
    sight: &'a Sight<'a>,
    node: NodeId,
    /// Its SQL may name whatever it was ever made from.
    ever: Option<&'a HashSet<NodeId>>,
    texts: &'a HashMap<String, String>,
    shown: &'a mut BTreeMap<String, String>,
}

impl Scribe<'_> {
    fn entry(&mut self, source: &str, said: Said) -> Option<Entry> {
        let sight = self.sight;
        let target = sight.visible(self.node)?;
        let link = |source: NodeId, columns: Option<(&str, &str)>| {
            sight
                .visible(source)
                .filter(|&source| !sight.is_hidden(source, target, columns))
                .and_then(|source| sight.link(source))
        };
        let states = self.states(&said);
        let sources = said
            .sources
            .iter()
            .filter_map(|&Held { began, ended, what }| Some(Held { began, ended, what: link(what, None)? }));
        let columns = said.columns.into_iter().filter_map(|Held { began, ended, what }| {
            let keys =
                what.target_column.as_deref().map(|target| (column_key(&what.source_column), column_key(target)));
            let source = link(what.source, keys.as_ref().map(|(from, to)| (from.as_str(), to.as_str())))?;
            let ColumnSource { source_column, target_column, how, expression, .. } = what;
            let expression = expression.and_then(|key| self.show(&key, &key));
            Some(Held { began, ended, what: ColumnSource { source, source_column, target_column, how, expression } })
        });
        Some(Entry {
            source: source.to_owned(),
            link: sight.link(target)?,
            is_dropped: sight.retired_name(target).is_some(),
            states,
            sources: sources.collect(),
            columns: columns.collect(),
        })
    }

    fn states(&mut self, said: &Said) -> Vec<Held<State>> {
        let cuts: BTreeSet<Timestamp> = said.facts.iter().flat_map(|fact| [fact.began, fact.ended]).collect();
        let mut states: Vec<Held<State>> = Vec::new();
        for (&began, &ended) in cuts.iter().zip(cuts.iter().skip(1)) {
            let facts = said.facts.iter().filter(|fact| (fact.began..fact.ended).contains(&began));
            let Description { item: Some(item), columns, description, sql } =
                Description::new(facts.map(|fact| &fact.what))
            else {
                continue;
            };
            let expression_id = sql.and_then(|sql| self.show(sql.expression_id.as_ref()?, sql.stored_as.as_ref()?));
            let what = State { kind: item.kind, columns, description: description.map(String::from), expression_id };
            match states.last_mut().filter(|last| last.ended == began && last.what == what) {
                Some(last) => last.ended = ended,
                None => states.push(Held { began, ended, what }),
            }
        }
        states
    }

    /// The id, if the viewer may read the text.
    fn show(&mut self, id: &str, key: &str) -> Option<String> {
        let concerned = self.ever.into_iter().flatten().copied().chain([self.node]);
        let text = self.texts.get(key).filter(|text| self.sight.may_read_text(text, concerned))?;
        self.shown.entry(id.to_owned()).or_insert_with(|| text.clone());
        Some(id.to_owned())
    }
}
