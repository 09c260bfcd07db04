//! Finds nodes by their names, columns and curation.

mod contents;
mod fields;
mod filters;
mod folder;
mod index;
mod indexing;
mod query;
mod words;

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    facts::Column,
    limits::{SEARCH_CHARS, SEARCH_HITS, page_size},
    lineage::Side,
    search::{Hit, Hits, SearchQuery},
};
use foldhash::HashMap;
pub use indexing::Search;
use tantivy::Score;

use self::{
    filters::{Filters, separate},
    query::query,
    words::words,
};
use crate::{Catalog, Viewer, fault, reading::Sight};

/// People mostly look for data, and for data that still exists.
const JOB_SHARE: Score = 0.6;
const RETIRED_SHARE: Score = 0.3;
const COLUMNS_A_HIT: usize = 5;

impl Catalog {
    pub async fn search(&self, viewer: &Viewer, search: &SearchQuery) -> Result<Hits> {
        let (offset, size, as_of) = (search.offset.unwrap_or(0), page_size(search.limit)?, search.as_of);
        if search.q.chars().count() > SEARCH_CHARS {
            return Err(Error::Invalid(format!("q is longer than the limit of {SEARCH_CHARS} characters")));
        }
        if offset > SEARCH_HITS {
            return Err(Error::Invalid(format!(
                "offset is past the limit of {SEARCH_HITS} hits; search for something narrower"
            )));
        }
        let (text, given) = separate(search);
        let named =
            text.trim().parse().ok().map(|reference| self.see(viewer, None, |sight| sight.in_words(&reference)));
        let words = words(&named.unwrap_or(text));
        if words.is_empty() && given.is_empty() {
            return Ok(Hits { empty_reason: Some("the search holds no letters or digits".into()), ..Hits::default() });
        }
        let (index, filters) = (self.index_to_search().await?.contents(), self.filters(viewer, given).await?);
        let (asker, asked, wanted) = (viewer.clone(), words.clone(), offset as usize + size);
        let (ranked, total) = self
            .off_thread(move |catalog| {
                if asked.is_empty() {
                    let unscored = |sight: &Sight| filters.candidates(sight).into_iter().map(|id| (id, 1.0)).collect();
                    return Ok(catalog.see(&asker, as_of, |sight| sight.rank(unscored(sight), &filters, wanted)));
                }
                let ranked = |forgive_typos| {
                    let matches = query(&index, &asked, forgive_typos).and_then(|query| index.matches(&query));
                    let matches = matches.map_err(fault::internal)?;
                    Ok(catalog.see(&asker, as_of, |sight| sight.rank(matches, &filters, wanted)))
                };
                // Near misses would only be noise beside real hits.
                match ranked(false)? {
                    (_, 0) => ranked(true),
                    found => Ok(found),
                }
            })
            .await?;
        let page = ranked.get(offset as usize..).unwrap_or_default();
        let profiles = self.full_profiles(page, as_of).await?;
        let hits = self.see(viewer, None, |sight| {
            let hits = page.iter().zip(profiles).map(|(&id, profile)| Hit {
                link: sight.node(id).link.clone(),
                description: profile.notes.description,
                deprecated: profile.notes.deprecation.is_some(),
                owners: profile.notes.owners,
                tags: profile.notes.tags,
                upstream: sight.neighbour_count(id, Side::Upstream),
                downstream: sight.neighbour_count(id, Side::Downstream),
                columns: matching_columns(profile.columns, &words),
                retired: sight.retired_name(id).is_some(),
            });
            hits.collect()
        });
        let empty_reason =
            (total == 0).then(|| "nothing that you can see matches all of these words and filters".to_owned());
        Ok(Hits { hits, total: total as u64, empty_reason })
    }
}

impl Sight<'_> {
    /// The best `wanted` of the visible matches, and how many there are in all.
    fn rank(&self, matches: Vec<(NodeId, Score)>, filters: &Filters, wanted: usize) -> (Vec<NodeId>, usize) {
        let mut scores: HashMap<NodeId, Score> = HashMap::default();
        for (name, mut score) in matches {
            let Some(id) = self.visible(name).filter(|&id| self.reaches(name) && filters.admit(self, id)) else {
                continue;
            };
            score *= if self.node(id).link.kind.is_process() { JOB_SHARE } else { 1.0 };
            score *= if self.retired_name(id).is_some() { RETIRED_SHARE } else { 1.0 };
            scores.entry(id).and_modify(|best| *best = best.max(score)).or_insert(score);
        }
        let mut ranked: Vec<_> = scores.into_iter().map(|(id, score)| (id, score, &self.node(id).link)).collect();
        let best_first = |a: &(_, Score, &catchment_model::NodeLink), b: &(_, Score, &catchment_model::NodeLink)| {
            b.1.total_cmp(&a.1).then_with(|| (a.2.name.len(), &a.2.reference).cmp(&(b.2.name.len(), &b.2.reference)))
        };
        let total = ranked.len();
        if total > wanted {
            ranked.select_nth_unstable_by(wanted, best_first);
            ranked.truncate(wanted);
        }
        ranked.sort_by(best_first);
        (ranked.into_iter().map(|(id, ..)| id).collect(), total)
    }
}

fn matching_columns(columns: Vec<Column>, wanted: &[String]) -> Vec<String> {
    let holds_all = |name: &String| {
        let own = words(name);
        !wanted.is_empty() && wanted.iter().all(|wanted| own.iter().any(|word| word.starts_with(wanted)))
    };
    columns.into_iter().map(|column| column.name).filter(holds_all).take(COLUMNS_A_HIT).collect()
}
