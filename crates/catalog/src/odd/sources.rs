//! Collectors, and the data sources that they register.

use std::collections::BTreeMap;

use catchment_model::{
    Error, Result,
    access::{Action, NewToken, Persona, UserSettings},
    naming::{Oddrn, System, check_label},
    odd::DataSource,
};
use sea_orm::{EntityTrait, QueryOrder};

use crate::{
    Catalog, Viewer, fault,
    store::{Among, save_all, tables::odd_source},
};

impl Catalog {
    /// A collector should not hold an admin's rights, so an admin's gets a user of its own, who may only ingest where the
    /// admin reaches. Anyone else's acts as that user.
    pub async fn collector_token(&self, viewer: &Viewer, collector: &str) -> Result<NewToken> {
        viewer.require(Action::Ingest)?;
        check_label("name", collector)?;
        let name = format!("odd:{collector}");
        if !viewer.may(Action::Admin) {
            return self.create_token(viewer, viewer.name(), &name).await;
        }
        if self.viewer_named(&name).is_none() {
            self.refuse_deleted_name(&name)?;
            let rights =
                Persona { connections: viewer.identity().rights.connections.clone(), can: vec![Action::Ingest] };
            self.put_persona(viewer, &name, &rights).await?;
            self.put_user(viewer, &name, UserSettings { persona: name.clone(), ..UserSettings::default() }).await?;
        }
        self.create_token(viewer, &name, "collector").await
    }

    /// Adds or changes them all, or none, and gives them with their ids.
    pub async fn put_data_sources(&self, viewer: &Viewer, sources: Vec<DataSource>) -> Result<Vec<DataSource>> {
        viewer.require(Action::Ingest)?;
        for DataSource { oddrn, name, description, namespace_name, .. } in &sources {
            check_label("a data source's name", name)?;
            if description.iter().chain(namespace_name).any(|text| text.contains('\0')) {
                return Err(Error::Invalid(format!("the data source {name:?} holds a NUL character")));
            }
            if !self.covers_system(viewer, &Oddrn::parse(oddrn)?.system()) {
                return Err(Error::Forbidden(format!("{oddrn} is outside what your persona may record on")));
            }
        }
        let mut commit = self.begin().await?;
        let oddrns = Vec::from_iter(sources.iter().map(|source| source.oddrn.clone()));
        let stored = odd_source::Entity::find().among(&commit.txn, odd_source::Column::Oddrn, oddrns).await?;
        let mut rows: BTreeMap<String, odd_source::Model> =
            stored.into_iter().map(|row| (row.oddrn.clone(), row)).collect();
        for DataSource { oddrn, name, description, namespace_name, .. } in sources {
            // A collector does not know the namespace that a person chose.
            let (id, namespace) =
                rows.remove(&oddrn).map_or_else(|| (commit.next_row(), None), |row| (row.id, row.namespace));
            rows.insert(
                oddrn.clone(),
                odd_source::Model { oddrn, id, name, description, namespace: namespace_name.or(namespace) },
            );
        }
        save_all(&commit.txn, rows.values().cloned().collect()).await?;
        commit.finish().await.map(|()| rows.into_values().map(data_source).collect())
    }

    /// Those on connections that the viewer reaches whole, oldest first.
    pub async fn data_sources(&self, viewer: &Viewer) -> Result<Vec<DataSource>> {
        viewer.looking_up().require(Action::Read)?;
        let rows = odd_source::Entity::find()
            .order_by_asc(odd_source::Column::Id)
            .all(self.reader())
            .await
            .map_err(fault::store)?;
        let is_in_reach = |row: &odd_source::Model| {
            Oddrn::parse(&row.oddrn).is_ok_and(|oddrn| self.covers_system(viewer, &oddrn.system()))
        };
        Ok(rows.into_iter().filter(is_in_reach).map(data_source).collect())
    }

    /// Whether the viewer's globs cover all of a system's connection, which need not exist yet.
    pub fn covers_system(&self, viewer: &Viewer, system: &System) -> bool {
        let memory = self.memory.read();
        let (connections, now) = (&memory.connections, memory.moment);
        let (known, name, kind) = match system {
            System::At(address) => (connections.at(address), &address.authority, &address.kind),
            System::Connection { name, kind } => (connections.named(name), name, kind),
        };
        let connection =
            known.map_or_else(|| connections.blank(name, kind, now), |known| connections.principal(known.id).clone());
        viewer.coverage(&connection).is_whole()
    }
}

fn data_source(odd_source::Model { oddrn, id, name, description, namespace }: odd_source::Model) -> DataSource {
    DataSource { id, oddrn, name, description, namespace_name: namespace }
}
