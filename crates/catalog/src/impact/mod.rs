//! Impact: a walk to any depth as a table, with the path that explains each row and the owners to tell.

mod findings;

use catchment_model::{
    Error, Result,
    diagram::Filter,
    impact::{Impact, ImpactQuery, ImpactRow},
    labels::LabelKind,
    limits::{DEFAULT_PAGE_ITEMS, IMPACT_ROWS, WALK_NODES},
    lineage::Side,
};

use self::findings::Findings;
use crate::{
    Catalog, Viewer,
    reading::{Course, Extent, Place},
};

const ROWS_A_PAGE: usize = 1_000;

/// Every row of an impact, a page at a time. The walk is done; each page is spelt out as it is asked for.
pub struct ImpactPages {
    catalog: Catalog,
    viewer: Viewer,
    findings: Findings,
    next: usize,
}

impl Catalog {
    pub async fn impact(&self, viewer: &Viewer, query: ImpactQuery) -> Result<Impact> {
        let (offset, size) = (query.offset.unwrap_or(0) as usize, query.limit.unwrap_or(DEFAULT_PAGE_ITEMS));
        if !(1..=IMPACT_ROWS).contains(&size) {
            return Err(Error::Invalid(format!("limit must be between 1 and {IMPACT_ROWS}; the CSV holds every row")));
        }
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            let findings = catalog.find_impact(&viewer, query).await?;
            Ok(catalog.see(&viewer, findings.as_of, |sight| findings.answer(sight, offset, size as usize)))
        })
        .await
    }

    /// Refuses a walk that reached its limit, since a file cannot say that it is incomplete.
    pub async fn whole_impact(&self, viewer: &Viewer, query: ImpactQuery) -> Result<ImpactPages> {
        let (catalog, viewer) = (self.clone(), viewer.clone());
        self.apart(async move |_| match catalog.find_impact(&viewer, query).await? {
            findings if findings.is_truncated() => {
                Err(Error::TooLarge(format!("this reaches more than the limit of {WALK_NODES} nodes; give a depth")))
            }
            findings => Ok(ImpactPages { catalog, viewer, findings, next: 0 }),
        })
        .await
    }

    async fn find_impact(&self, viewer: &Viewer, query: ImpactQuery) -> Result<Findings> {
        let ImpactQuery { reference, tag, direction, depth, as_of, hop, kind, connection, owner, .. } = query;
        let side = direction.unwrap_or(Side::Downstream);
        let extent = Extent::new(side.into(), depth.or(Some(u64::MAX)), WALK_NODES)?;
        let (starts, course) = match (reference, tag) {
            (Some(reference), None) => {
                let start = self.place(viewer, as_of, &reference).await?;
                let (root, indirect) = (Some(start.node), start.column.as_ref().map(|_| true));
                (vec![start], Course { viewer, as_of, root, indirect })
            }
            (None, Some(tag)) => {
                let mut carriers = self.carrying(LabelKind::Tag, &[tag]).await?;
                carriers.retain(|(_, column)| !column.is_empty());
                let starts = self.see(viewer, as_of, |sight| {
                    carriers
                        .iter()
                        .filter_map(|(node, column)| Some(Place::column(sight.visible(*node)?, column)))
                        .collect()
                });
                (starts, Course { viewer, as_of, root: None, indirect: Some(false) })
            }
            _ => return Err(Error::Invalid("give either a reference or a tag".into())),
        };
        let spread = self.spread(course, side, starts, extent.depth, extent.nodes as usize).await?;
        let sieve = self.sieve(Filter { kind, connection, owner }).await?;
        // A tag is carried by values, and jobs hold none.
        let mut findings = Findings::new(spread, as_of, course.root.is_some());
        self.see(viewer, as_of, |sight| findings.sift(sight, &sieve, hop));
        // Owners are today's, and so under today's names.
        let nodes = findings.nodes();
        let today: Vec<_> = self.see(viewer, None, |sight| nodes.iter().map(|node| sight.names(node)[0]).collect());
        let owners = self.owners_of(&today).await?;
        findings.owners = nodes
            .into_iter()
            .zip(today)
            .filter_map(|(node, today)| Some((node, owners.get(&today)?.clone())))
            .collect();
        Ok(findings)
    }
}

impl Iterator for ImpactPages {
    type Item = Vec<ImpactRow>;

    fn next(&mut self) -> Option<Self::Item> {
        let rows = self
            .catalog
            .see(&self.viewer, self.findings.as_of, |sight| self.findings.page(sight, self.next, ROWS_A_PAGE));
        self.next += rows.len();
        Some(rows).filter(|rows| !rows.is_empty())
    }
}
