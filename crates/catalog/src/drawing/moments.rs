//! The edges of one moment, or of two laid over each other.

use std::ops::BitOrAssign;

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    diagram::{DiagramQuery, Difference},
    lineage::Side,
};

use super::Drawer;
use crate::reading::{Attribution, Course, Place};

#[derive(Clone, Copy)]
pub struct Moments {
    /// None for now.
    pub later: Option<Timestamp>,
    /// None unless two are compared.
    pub earlier: Option<Timestamp>,
}

/// At which of the moments something held.
#[derive(Clone, Copy, Default)]
pub struct Held {
    earlier: bool,
    later: bool,
}

pub struct Hop {
    pub far: Place,
    pub claim: Attribution,
    pub held: Held,
}

impl Moments {
    pub fn of(query: &DiagramQuery) -> Self {
        match (query.as_of, query.compare) {
            (Some(one), Some(other)) => Self { later: Some(one.max(other)), earlier: Some(one.min(other)) },
            (later, earlier) => Self { later, earlier },
        }
    }

    pub fn each(self) -> impl Iterator<Item = Option<Timestamp>> {
        [self.later].into_iter().chain(self.earlier.map(Some))
    }
}

impl Held {
    pub const ALWAYS: Self = Self { earlier: true, later: true };

    pub fn difference(self) -> Option<Difference> {
        match (self.earlier, self.later) {
            (false, true) => Some(Difference::Added),
            (true, false) => Some(Difference::Removed),
            _ => None,
        }
    }

    pub fn holds_later(self) -> bool {
        self.later
    }
}

impl BitOrAssign for Held {
    fn bitor_assign(&mut self, other: Self) {
        (self.earlier, self.later) = (self.earlier || other.earlier, self.later || other.later);
    }
}

impl Drawer<'_> {
    pub(super) fn course(&self, as_of: Option<Timestamp>, root: Option<NodeId>) -> Course<'_> {
        Course {
            viewer: self.viewer,
            as_of,
            root,
            indirect: self.query.traced.as_ref().map(|_| !self.query.values_only),
        }
    }

    /// For each place in turn, the hops on one side of it at either moment, the later first.
    pub(super) async fn hops(self, root: Option<NodeId>, side: Side, places: &[Place]) -> Result<Vec<Vec<Hop>>> {
        let Moments { later, earlier } = self.moments;
        let held = Held { earlier: earlier.is_none(), later: true };
        let all = self.catalog.place_hops(self.course(later, root), side, places).await?.into_iter();
        let mut all: Vec<Vec<Hop>> =
            all.map(|hops| hops.into_iter().map(|(far, claim)| Hop { far, claim, held }).collect()).collect();
        if earlier.is_none() {
            return Ok(all);
        }
        // What is one dataset at the later moment may have been several at the earlier.
        let names: Vec<Vec<NodeId>> =
            self.see(|sight| places.iter().map(|place| sight.names(&place.node).to_vec()).collect());
        let (owners, then): (Vec<usize>, Vec<Place>) = self.catalog.see(self.viewer, earlier, |sight| {
            let names =
                names.iter().enumerate().flat_map(|(owner, names)| names.iter().map(move |&name| (owner, name)));
            names
                .filter_map(|(owner, name)| {
                    Some((owner, Place { node: sight.visible(name)?, ..places[owner].clone() }))
                })
                .unzip()
        });
        let before = self.catalog.place_hops(self.course(earlier, root), side, &then).await?;
        self.see(|sight| {
            for (owner, hops) in owners.into_iter().zip(before) {
                all[owner].extend(hops.into_iter().filter_map(|(far, claim)| {
                    let far = Place { node: sight.visible(far.node)?, ..far };
                    Some(Hop { far, claim, held: Held { earlier: true, later: false } })
                }));
            }
        });
        Ok(all)
    }
}
