//! The search index as one commit left it.

use catchment_graph::NodeId;
use tantivy::{
    DocSet, Score, Searcher, TERMINATED, TantivyError,
    columnar::Column,
    query::{EnableScoring, Query},
    schema::Field,
};

use super::fields::Fields;

pub struct Contents {
    pub fields: Fields,
    searcher: Searcher,
    /// Each segment's nodes. Opening them takes longer than most searches.
    ids: Vec<Column<u64>>,
}

impl Contents {
    pub fn new(searcher: Searcher, fields: Fields) -> tantivy::Result<Self> {
        let ids = searcher.segment_readers().iter().map(|segment| segment.fast_fields().u64("id"));
        Ok(Self { fields, ids: ids.collect::<Result<_, _>>()?, searcher })
    }

    pub fn last_node(&self) -> Option<NodeId> {
        self.ids.iter().map(|ids| NodeId(ids.max_value() as u32)).max()
    }

    /// Whether the field holds a word strictly between these two.
    pub fn has_word_between(&self, field: Field, first: &str, last: &str) -> tantivy::Result<bool> {
        for segment in self.searcher.segment_readers() {
            if segment.inverted_index(field)?.terms().range().gt(first).lt(last).into_stream()?.advance() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Every match, whoever may see it.
    pub fn matches(&self, query: &dyn Query) -> tantivy::Result<Vec<(NodeId, Score)>> {
        let weight = query.weight(EnableScoring::enabled_from_searcher(&self.searcher))?;
        let mut matches = Vec::new();
        for (segment, ids) in self.searcher.segment_readers().iter().zip(&self.ids) {
            let mut scorer = weight.scorer(segment, 1.0)?;
            while scorer.doc() != TERMINATED {
                if !segment.is_deleted(scorer.doc()) {
                    let id =
                        ids.first(scorer.doc()).ok_or_else(|| TantivyError::InternalError("a hit has no id".into()))?;
                    matches.push((NodeId(id as u32), scorer.score()));
                }
                scorer.advance();
            }
        }
        Ok(matches)
    }
}
