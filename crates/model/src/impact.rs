//! Everything that a dataset or column bears on, or that bears on it, as a table.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    NodeKind, NodeLink, Text, Timestamp, counted,
    lineage::{Effect, Side},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct ImpactQuery {
    /// A dataset, job or column. Give this or `tag`.
    pub reference: Option<String>,
    /// Start from every column that has this tag, and list where its values flow without it.
    pub tag: Option<String>,
    /// Downstream by default.
    #[param(inline)]
    pub direction: Option<Side>,
    /// Hops to follow: any positive number, all of them by default.
    pub depth: Option<u64>,
    /// Follow the edges that the catalog knew at this time. Owners and tags are today's.
    #[param(inline)]
    pub as_of: Option<Timestamp>,
    /// Only rows at exactly this many hops.
    pub hop: Option<u32>,
    #[param(inline)]
    pub kind: Option<NodeKind>,
    pub connection: Option<String>,
    pub owner: Option<String>,
    pub offset: Option<u32>,
    /// 50 by default, up to 10,000.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Impact {
    /// Nearest first, then by name.
    pub rows: Vec<ImpactRow>,
    /// Rows on all pages.
    pub total: u64,
    pub tally: Tally,
    /// Who owns the rows on all pages, those with most first.
    pub owners: Vec<OwnerToTell>,
    /// The datasets and jobs among them that nobody owns.
    pub unowned: u64,
    /// What the filters can choose from.
    pub found: Found,
    /// Whether the walk reached its limit, so that there is more.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ImpactRow {
    /// The dataset or job.
    #[serde(flatten)]
    pub link: NodeLink,
    /// Null when it is the whole that is affected.
    pub column: Option<Text>,
    pub hops: u32,
    pub effect: Effect,
    pub connection: Text,
    pub owners: Vec<Text>,
    /// The job that made the last hop.
    pub job: Option<NodeLink>,
    /// References, from the start to the step before this row. Of a long path, only the end is given.
    pub path: Vec<Text>,
    /// The same steps by name: `orders`, or `orders.id`.
    pub path_names: Vec<String>,
}

/// Counts over the rows on all pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    pub columns: u64,
    /// Those that are surely affected, in a column or as a whole.
    pub datasets: u64,
    /// The other datasets, which lie behind a hop without column lineage.
    pub possible: u64,
    pub jobs: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OwnerToTell {
    pub name: Text,
    /// Their datasets and jobs.
    pub nodes: u64,
}

/// What the walk met, before any filter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Found {
    /// Where it started: one node or column, or every column with the tag.
    pub starts: u64,
    pub rows: u64,
    pub most_hops: u32,
    pub kinds: Vec<NodeKind>,
    pub connections: Vec<Text>,
}

impl ImpactRow {
    /// `orders`, or `orders.id`
    pub fn name(&self) -> String {
        self.link.name_with(self.column.as_deref())
    }

    /// `orders > sales > margin`, with arrows that point the way the data goes.
    pub fn path_in_words(&self, side: Side) -> String {
        let cut = (self.path.len() < self.hops as usize).then(|| "…".to_owned());
        let steps = self.path_names.iter().cloned();
        Vec::from_iter(cut.into_iter().chain(steps).chain([self.name()])).join(side.far_end(" < ", " > "))
    }
}

impl Tally {
    /// `tag` is the one whose flow was followed, if any was.
    pub fn in_words(self, side: Side, tag: Option<&str>) -> String {
        let Self { columns, datasets, possible, jobs } = self;
        let mut reached = Vec::new();
        if datasets > 0 {
            let of = if columns > 0 { format!(" ({})", counted(columns, "column")) } else { String::new() };
            reached.push(format!("{}{of}", counted(datasets, "dataset")));
        }
        reached.extend((jobs > 0).then(|| counted(jobs, "job")));
        let sure = (!reached.is_empty()).then(|| match tag {
            Some(tag) => format!("Values tagged {tag} flow without the tag into {}.", reached.join(" and ")),
            None => format!("{} {}.", side.far_end("This depends on", "A change here reaches"), reached.join(" and ")),
        });
        let unsure = (possible > 0).then(|| {
            let may = side.far_end("may be among its sources", "may be affected");
            format!(
                "{} {may}: a hop on the way has no column lineage.",
                counted(possible, if datasets > 0 { "more dataset" } else { "dataset" })
            )
        });
        Vec::from_iter(sure.into_iter().chain(unsure)).join(" ")
    }
}
