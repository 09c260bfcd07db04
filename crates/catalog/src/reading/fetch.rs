//! Everything about one node.

use catchment_graph::NodeId;
use catchment_model::{
    Error, NodeLink, Result, Timestamp,
    facts::{Check, SqlText},
    limits::FETCH_NODES,
    lineage::{Direction, Side},
    naming::column_key,
    record::{ColumnOrigin, FetchQuery, LeftOut, Record, RecordColumn, Retired},
};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder};

use super::walk::Extent;
use crate::{
    Catalog, Viewer, fault,
    profile::Profile,
    recording::writer_of_node,
    store::{
        Among,
        tables::{change, edge, expression},
    },
};

impl Catalog {
    /// A column's reference gives the record of its dataset.
    pub async fn fetch(&self, viewer: &Viewer, query: &FetchQuery) -> Result<Record> {
        let as_of = query.as_of;
        let side = |direction| Extent::new(direction, query.depth, FETCH_NODES + 1);
        let (up, down) = (side(Direction::Upstream)?, side(Direction::Downstream)?);
        let (id, column) = self.locate(viewer, as_of, &query.reference)?;
        let profile = self.full_profiles(&[id], as_of).await?.pop().unwrap_or_default();
        if column.is_some_and(|name| profile.column(&name).is_none()) {
            return Err(Error::NotFound(query.reference.clone()));
        }
        let (upstream, _) = self.walk_nodes(viewer, id, up, as_of).await?;
        let (downstream, _) = self.walk_nodes(viewer, id, down, as_of).await?;
        let mut columns = self.record_columns(viewer, as_of, id, &profile).await?;
        self.borrow(viewer, as_of, id, &mut columns).await?;
        let retired = self.retired(viewer, as_of, id).await?;
        let sql = self.readable_sql(viewer, id, profile.sql.clone()).await?;
        let sql_withheld = profile.sql.is_some() && sql.is_none();

        let mut neighbours: Vec<NodeLink> =
            upstream.nodes.into_iter().chain(downstream.nodes).map(|node| node.link).collect();
        let mut seen = foldhash::HashSet::default();
        neighbours.retain(|link| seen.insert(link.reference.clone()));
        Ok(self.see(viewer, as_of, |sight| {
            let (node, links) = (sight.node(id), &sight.memory.links);
            let other_names = sight.names(&id).iter().filter(|&&name| name != id && sight.reaches(name));
            Record {
                link: node.link.clone(),
                connection: sight.connection_name(id).clone(),
                notes: profile.notes,
                columns,
                upstream: upstream.edges,
                downstream: downstream.edges,
                neighbours: neighbours.split_off(1),
                truncated: upstream.truncated || downstream.truncated,
                left_out: LeftOut { upstream: upstream.left_out, downstream: downstream.left_out },
                query_availability: sight.query_availability(viewer, id),
                last_written: sight.last_written(id),
                retired,
                also_known_as: other_names.map(|&name| sight.node(name).link.clone()).collect(),
                parents: sight.links(links.parents(id).iter().copied()),
                children: sight.links(links.children(id).iter().copied()),
                members: sight.links(links.members(id)),
                member_of: sight.links(sight.holders(&id)),
                sql,
                sql_withheld,
                checks: profile
                    .checks
                    .into_iter()
                    .map(|check| Check { name: sight.check_name(check.name, id, None), ..check })
                    .collect(),
                statistics: profile.statistics,
                corrections: sight.corrections(id),
                facets: if sight.reach.is_everything() { profile.facets } else { Default::default() },
            }
        }))
    }

    pub(super) async fn record_columns(
        &self,
        viewer: &Viewer,
        as_of: Option<Timestamp>,
        id: NodeId,
        profile: &Profile,
    ) -> Result<Vec<RecordColumn>> {
        let edges = self.column_edges(viewer, as_of, Side::Upstream, &[id], None).await?;
        let mut sources: HashMap<String, Vec<ColumnOrigin>> = HashMap::default();
        self.see(viewer, as_of, |sight| {
            for edge in edges {
                let Some(column) = edge.target_column else { continue };
                let dataset = sight.node(edge.source).link.clone();
                let origin =
                    ColumnOrigin { dataset, column: edge.source_column, how: edge.how, expression: edge.expression };
                let known = sources.entry(column_key(&column)).or_default();
                if !known.contains(&origin) {
                    known.push(origin);
                }
            }
        });
        let columns = profile.columns.iter().map(|column| {
            let key = column_key(&column.name);
            RecordColumn {
                name: column.name.clone(),
                data_type: column.data_type.clone(),
                notes: profile.column_notes.get(&key).cloned().unwrap_or_default(),
                sources: sources.get(&key).cloned().unwrap_or_default(),
                inherited_from: None,
            }
        });
        Ok(columns.collect())
    }

    /// A view's or a job's SQL may name whatever it was reported with, and whatever the node has ever read or written.
    pub(super) async fn readable_sql(
        &self,
        viewer: &Viewer,
        id: NodeId,
        sql: Option<SqlText>,
    ) -> Result<Option<SqlText>> {
        let Some(mut sql) = sql else { return Ok(None) };
        if let Some(key) = sql.stored_as.take() {
            let stored = expression::Entity::find_by_id(key).one(&self.store.reader).await.map_err(fault::store)?;
            sql.text = stored.map_or_default(|row| row.text);
        }
        let names = self.see(viewer, None, |sight| sight.stored_names(id));
        let sources = self.sources_ever(viewer, names).await?.into_values().flatten();
        let writer = (!viewer.reaches_everything()).then(|| writer_of_node(id));
        let written = edge::Entity::find().among(&self.store.reader, edge::Column::Writer, writer).await?;
        let ends = written
            .into_iter()
            .flat_map(|edge| [edge.source, edge.target])
            .chain(std::mem::take(&mut sql.reported_with));
        let concerned = ends.map(NodeId::from).chain(sources).chain([id]);
        Ok(self.see(viewer, None, |sight| sight.may_read_text(&sql.text, concerned)).then_some(sql))
    }

    async fn retired(&self, viewer: &Viewer, as_of: Option<Timestamp>, id: NodeId) -> Result<Option<Retired>> {
        let Some(moment) = as_of else {
            return Ok(self.see(viewer, None, |sight| {
                let last = sight.memory.retirements.get(&sight.retired_name(id)?)?.last()?;
                Some(Retired { at: last.at, renamed_to: last.successor.and_then(|new| sight.link(new)) })
            }));
        };
        // Memory knows only the present; the change log says what had become of it by then.
        use change::Column::{At, Kind, Node, Number, Other};
        let names = self.see(viewer, as_of, |sight| sight.stored_names(id));
        let own = Condition::all().add(Node.is_in(names.clone())).add(Kind.is_in(["dropped", "recreated"]));
        let renamed = Condition::all().add(Other.is_in(names)).add(Kind.eq("renamed"));
        let last = change::Entity::find().filter(Condition::any().add(own).add(renamed)).filter(At.lte(moment.0));
        let last = last.order_by_desc(Number).one(&self.store.reader).await.map_err(fault::store)?;
        Ok(last.filter(|row| row.kind != "recreated").map(|row| {
            let new = row.node.filter(|_| row.kind == "renamed");
            Retired { at: Timestamp(row.at), renamed_to: self.see(viewer, as_of, |sight| sight.link(new?.into())) }
        }))
    }
}
