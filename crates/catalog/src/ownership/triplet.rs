//! My objects, and their upstream and downstream dependents.
//!
//! The anchor set is enforced twice. Only this module can make [`Anchors`], and only from a `Viewer`; and every query
//! that loads a page joins the viewer's bindings, the anchor's ownership and the viewer's reach again.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    labels::LabelKind,
    limits::{MY_OBJECTS, page_size},
    ownership::{EmptyReason, MyList, MyObjects},
};
use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait, SelectStatement},
};

use crate::{
    Catalog, Viewer, fault,
    store::tables::{binding, dependent, label},
};

/// The owners that a user acts for, which stand for all that they own.
pub(super) struct Anchors(Vec<String>);

impl Catalog {
    /// `page` counts from 1.
    pub async fn my_objects(&self, viewer: &Viewer, list: MyList, page: u32, size: u32) -> Result<MyObjects> {
        let size = page_size(Some(size)).map_err(|error| Error::Invalid(error.to_string().replace("limit", "size")))?;
        let skipped = (page as usize).checked_sub(1).map(|pages| pages * size).filter(|&skipped| skipped <= MY_OBJECTS);
        let skipped = skipped
            .ok_or_else(|| Error::Invalid(format!("page counts from 1, up to the limit of {MY_OBJECTS} objects")))?;
        let anchors = self.anchors(viewer).await?;
        let found = self.first_objects(viewer, &anchors, list, skipped + size + 1).await?;
        let empty_reason = if found.is_empty() { Some(self.empty_reason(viewer, &anchors, list).await?) } else { None };
        let nodes: Vec<NodeId> = found.iter().skip(skipped).take(size).copied().collect();
        let nodes = self.entities(viewer, &nodes).await?;
        Ok(MyObjects { nodes, has_more: found.len() > skipped + size, empty_reason })
    }

    pub(super) async fn anchors(&self, viewer: &Viewer) -> Result<Anchors> {
        self.refresh_labels().await?;
        let owners = bindings(viewer).select_only().column(binding::Column::Owner).into_tuple();
        owners.all(&self.store.reader).await.map(Anchors).map_err(fault::store)
    }

    /// The first `count` of a list, newest first. Each owner's part is read in index order, and never beyond the count.
    pub(super) async fn first_objects(
        &self,
        viewer: &Viewer,
        anchors: &Anchors,
        list: MyList,
        count: usize,
    ) -> Result<Vec<NodeId>> {
        let mut all = BTreeSet::new();
        for owner in &anchors.0 {
            let (mut theirs, mut before) = (BTreeSet::new(), i32::MAX);
            // One neighbour may be next to very many anchors, so each read starts past the last one found.
            while theirs.len() < count {
                let rows = self.read_objects(viewer, owner, list, before, count).await?;
                before = rows.last().copied().unwrap_or(before);
                theirs.extend(&rows);
                if rows.len() < count {
                    break;
                }
            }
            all.append(&mut theirs);
        }
        Ok(all.into_iter().rev().take(count).map(|id: i32| id.into()).collect())
    }

    async fn read_objects(
        &self,
        viewer: &Viewer,
        owner: &str,
        list: MyList,
        before: i32,
        count: usize,
    ) -> Result<Vec<i32>> {
        let is_bound = Expr::exists(bindings(viewer).filter(binding::Column::Owner.eq(owner)).into_query());
        if list == MyList::Owned {
            let owned = self
                .labels_in_reach(viewer, LabelKind::Owner)
                .filter(label::Column::Key.eq(owner))
                .filter(label::Column::ColumnName.eq(""));
            return self.newest(owned.filter(is_bound), label::Column::Node, before, count).await;
        }
        let [anchor, neighbour] =
            [dependent::Column::Anchor, dependent::Column::Neighbour].map(|end| Expr::col((dependent::Entity, end)));
        let mut border = dependent::Entity::find()
            .filter(dependent::Column::Owner.eq(owner))
            .filter(dependent::Column::IsUpstream.eq(list == MyList::Upstream))
            .filter(is_bound)
            .filter(Expr::exists(owned_by(viewer, anchor.clone())))
            .filter(Expr::exists(owned_by(viewer, neighbour.clone())).not());
        self.join_reach(QueryTrait::query(&mut border), viewer, "anchor_node", anchor);
        self.join_reach(QueryTrait::query(&mut border), viewer, "neighbour_node", neighbour);
        self.newest(border, dependent::Column::Neighbour, before, count).await
    }

    async fn newest<E: EntityTrait>(
        &self,
        rows: Select<E>,
        node: E::Column,
        before: i32,
        count: usize,
    ) -> Result<Vec<i32>> {
        let rows = rows.select_only().column(node).filter(node.lt(before)).order_by_desc(node).limit(count as u64);
        rows.into_tuple().all(&self.store.reader).await.map_err(fault::store)
    }

    async fn empty_reason(&self, viewer: &Viewer, anchors: &Anchors, list: MyList) -> Result<EmptyReason> {
        let owns_any =
            list != MyList::Owned && !self.first_objects(viewer, anchors, MyList::Owned, 1).await?.is_empty();
        // An address alone binds a user only to an owner that exists.
        let user = &viewer.identity().user;
        let has_owner = !user.owners.is_empty()
            || user.address().is_some_and(|email| self.memory.read().rules.known_owner(email).is_some());
        Ok(match (owns_any, has_owner) {
            (true, _) => EmptyReason::NoNeighbours,
            (false, true) => EmptyReason::OwnsNothing,
            (false, false) => EmptyReason::NoOwner,
        })
    }
}

fn bindings(viewer: &Viewer) -> Select<binding::Entity> {
    binding::Entity::find().filter(binding::Column::UserName.eq(&**viewer.name()))
}

/// Finds a row if any of the viewer's owners owns the node.
pub(super) fn owned_by(viewer: &Viewer, node: Expr) -> SelectStatement {
    let own = bindings(viewer).select_only().column(binding::Column::Owner).into_query();
    let ownership =
        label::Entity::find().filter(label::Column::Kind.eq("owner")).filter(label::Column::ColumnName.eq(""));
    ownership
        .filter(label::Column::Key.in_subquery(own))
        .filter(Expr::col((label::Entity, label::Column::Node)).eq(node))
        .into_query()
}

#[cfg(test)]
mod tests {
    use catchment_model::{
        access::{Action, Persona, UserSettings},
        ownership::MyList,
    };

    use crate::{Catalog, Location};

    #[tokio::test(flavor = "multi_thread")]
    async fn another_owners_anchors_load_nothing() {
        let data = tempfile::tempdir().unwrap();
        let catalog = Catalog::open(&Location { data: data.path().into(), database: None }).await.unwrap();
        let admin = catalog.operator().await.unwrap();
        let event = r#"{"eventTime": "2026-01-01T00:00:00Z", "inputs": [{"namespace": "n", "name": "in"}], "outputs": [{"namespace": "n", "name": "out"}],
            "job": {"namespace": "n", "name": "j", "facets": {"ownership": {"owners": [{"name": "ann"}]}}}}"#;
        catalog.record_one(&admin, catchment_intake::openlineage::observe(event.as_bytes()).unwrap()).await.unwrap();
        catalog
            .put_persona(&admin, "all", &Persona { connections: vec!["*".into()], can: vec![Action::Read] })
            .await
            .unwrap();
        let mut viewers = Vec::new();
        for name in ["ann", "bob"] {
            let settings =
                UserSettings { persona: "all".into(), owners: Some(vec![name.into()]), ..UserSettings::default() };
            catalog.put_user(&admin, name, settings).await.unwrap();
            viewers.push(
                catalog
                    .authenticate_token(&catalog.create_token(&admin, name, "t").await.unwrap().token)
                    .await
                    .unwrap(),
            );
        }
        let anns = catalog.anchors(&viewers[0]).await.unwrap();
        for list in [MyList::Owned, MyList::Upstream, MyList::Downstream] {
            assert_eq!(catalog.first_objects(&viewers[0], &anns, list, 9).await.unwrap().len(), 1);
            assert_eq!(catalog.first_objects(&viewers[1], &anns, list, 9).await.unwrap(), []);
        }
    }
}
