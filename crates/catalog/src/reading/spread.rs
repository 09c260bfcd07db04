//! All that lies on one side of some places, each with the shortest way to it.

use catchment_graph::{NodeId, Traversal};
use catchment_model::{Result, lineage::Side};

use super::{Course, Place};
use crate::Catalog;

/// Memory is locked for this many places at a time.
const PLACES_A_STEP: usize = 2_000;

pub struct Spread {
    /// Where it began, then the rest, nearest first.
    pub steps: Vec<Step>,
    /// Each hop that a job made.
    pub jobs: Vec<JobHop>,
    pub truncated: bool,
}

pub struct Step {
    pub place: Place,
    pub hops: u32,
    /// The step before it, and the job that made that hop.
    pub from: Option<(usize, Option<NodeId>)>,
}

pub struct JobHop {
    pub job: NodeId,
    pub near: usize,
    pub far: usize,
}

impl Catalog {
    pub(crate) async fn spread(
        &self,
        course: Course<'_>,
        side: Side,
        starts: Vec<Place>,
        depth: u32,
        most: usize,
    ) -> Result<Spread> {
        let mut traversal = Traversal::new(starts, side.into(), depth, most);
        while let Some(level) = traversal.next_level() {
            for places in level.nodes.chunks(PLACES_A_STEP) {
                let hops = self.place_hops(course, side, places).await?;
                self.see(course.viewer, course.as_of, |sight| {
                    for (near, hops) in places.iter().zip(hops) {
                        traversal.cross(&level, near, hops.into_iter().map(|(far, hop)| (far, sight.job_of(&hop))));
                    }
                });
            }
        }
        let (reached, crossings, left_out) = traversal.finish();
        let mut steps: Vec<Step> =
            reached.into_iter().map(|node| Step { place: node.key, hops: node.depth, from: None }).collect();
        let mut jobs = Vec::new();
        for crossing in crossings {
            let (near, far) = side.ends(crossing.source as usize, crossing.target as usize);
            if steps[far].hops > 0 {
                steps[far].from.get_or_insert((near, crossing.edge));
            }
            jobs.extend(crossing.edge.map(|job| JobHop { job, near, far }));
        }
        Ok(Spread { steps, jobs, truncated: left_out > 0 })
    }
}

impl Spread {
    /// A step, then each before it, back to where the spread began.
    pub fn way_back(&self, step: usize) -> impl Iterator<Item = &Step> {
        std::iter::successors(Some(&self.steps[step]), |step| step.from.map(|(before, _)| &self.steps[before]))
    }
}
