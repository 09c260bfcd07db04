//! Listing versions, and finding one by its id.

use catchment_model::{
    Error, Result, Timestamp,
    formats::without_nul,
    harvest::{Version, Versions, VersionsQuery},
    limits::page_size,
};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select};

use super::rows::{
    report,
    version::{
        self,
        Column::{At, Id, Source},
    },
};
use crate::{Catalog, Viewer, fault, memory::ConnectionId, store::Among};

impl Catalog {
    pub async fn versions(&self, viewer: &Viewer, query: &VersionsQuery) -> Result<Versions> {
        let all = self.versions_in_reach(viewer, query.source.as_deref()).await?;
        let total = all.clone().count(self.reader()).await.map_err(fault::store)?;
        let page = all
            .order_by_desc(At)
            .order_by_asc(Source)
            .offset(query.offset.map(u64::from))
            .limit(page_size(query.limit)? as u64);
        Ok(Versions { versions: self.find_versions(viewer, page).await?, total })
    }

    /// Those of these sources that came after a moment, oldest first. The caller has checked that they are in reach.
    pub async fn versions_after(
        &self,
        viewer: &Viewer,
        sources: &[String],
        moment: Timestamp,
        most: Option<u64>,
    ) -> Result<Vec<Version>> {
        let later = version::Entity::find().filter(Source.is_in(sources)).filter(At.gt(moment.0));
        self.find_versions(viewer, later.order_by_asc(At).order_by_asc(Source).limit(most)).await
    }

    /// Without an id, the latest.
    pub async fn version(&self, viewer: &Viewer, source: &str, id: Option<&str>) -> Result<Version> {
        let own = self.versions_in_reach(viewer, Some(source)).await?;
        let own = own.apply_if(id, |own, id| own.filter(Id.eq(without_nul(id)))).order_by_desc(At).limit(1);
        let what = id.map_or("a version".to_owned(), |id| format!("version {id:?}"));
        self.find_versions(viewer, own)
            .await?
            .pop()
            .ok_or_else(|| Error::NotFound(format!("{what} of the source {source:?}")))
    }

    /// The moment of the version that `id` or `source@id` names.
    pub async fn moment_of_version(&self, viewer: &Viewer, name: &str) -> Result<Timestamp> {
        if let Some((source, id)) = name.split_once('@') {
            return Ok(self.version(viewer, source, Some(id)).await?.as_of);
        }
        let namesakes = self.versions_in_reach(viewer, None).await?.filter(Id.eq(without_nul(name)));
        match &namesakes.all(self.reader()).await.map_err(fault::store)?[..] {
            [] => Err(Error::Invalid(format!("{name:?} is not a time such as 2026-12-01T03:00:00Z, or a version"))),
            [first, rest @ ..] if rest.iter().all(|other| other.at == first.at) => Ok(Timestamp(first.at)),
            [first, ..] => Err(Error::Invalid(format!(
                "several sources have a version {name:?}; say whose, as in {}@{name}",
                first.source
            ))),
        }
    }

    pub(super) async fn version_before(&self, viewer: &Viewer, later: &Version) -> Result<Option<Version>> {
        let earlier = version::Entity::find().filter(Source.eq(&later.source)).filter(At.lt(later.as_of.0));
        Ok(self.find_versions(viewer, earlier.order_by_desc(At).limit(1)).await?.pop())
    }

    pub(super) async fn spell_out_versions(&self, viewer: &Viewer, rows: Vec<version::Model>) -> Result<Vec<Version>> {
        let mut reports = HashMap::default();
        for row in report::Entity::find()
            .among(self.reader(), report::Column::Digest, rows.iter().map(|row| &row.digest))
            .await?
        {
            let connections: Vec<ConnectionId> = fault::from_json(&row.connections)?;
            let is_open = self.see(viewer, None, |sight| {
                let known = &sight.memory.connections;
                // A report with no node in it may still tell of what could not be read.
                sight.may_read_text(&row.report, [])
                    && connections
                        .iter()
                        .all(|&id| (id as usize) < known.all().len() && sight.reach.covers_whole(known, id))
            });
            if is_open {
                reports.insert(row.digest, fault::from_json(&row.report)?);
            }
        }
        let spell_out = |row: version::Model| Version {
            report: reports.get(&row.digest).cloned(),
            source: row.source,
            version_id: row.id,
            as_of: Timestamp(row.at),
            change_number: row.change_number,
            harvested_by: row.harvested_by,
            is_unchanged: row.is_unchanged,
        };
        Ok(rows.into_iter().map(spell_out).collect())
    }

    async fn find_versions(&self, viewer: &Viewer, query: Select<version::Entity>) -> Result<Vec<Version>> {
        self.spell_out_versions(viewer, query.all(self.reader()).await.map_err(fault::store)?).await
    }

    async fn versions_in_reach(&self, viewer: &Viewer, source: Option<&str>) -> Result<Select<version::Entity>> {
        let sources = match source {
            Some(name) => vec![self.source(viewer, name).await?],
            None => self.sources(viewer).await?,
        };
        Ok(version::Entity::find().filter(Source.is_in(sources.into_iter().map(|source| source.name))))
    }
}
