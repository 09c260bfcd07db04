//! Which tables a worker is given, when it asks: those that the viewer reaches.

use catchment_model::{Error, Result, access::Action, sql::TableName};

use super::Embedded;
use crate::{
    querying::only_queries,
    tables::{StoredTable, TableId},
    worker::sql::Question,
};

impl Embedded {
    pub(super) async fn answer(&mut self, question: Question, may_write: bool) -> Result<Vec<Option<StoredTable>>> {
        let (tables, handed) = match question {
            Question::Targets(names) if may_write => return self.claim(&names).await,
            Question::Targets(_) => return Err(only_queries()),
            Question::OwnRows => {
                let pass = |table: &StoredTable| {
                    self.engine.pass_guards(&self.viewer, &table.id.name, &table.definition.guards)
                };
                return self.targets.iter().flat_map(|(_, table)| table).try_for_each(pass).map(|()| Vec::new());
            }
            Question::Deliver(_) => return Ok(Vec::new()),
            Question::Listing => return Ok(self.listing().await?.into_iter().map(Some).collect()),
            Question::Sources(names) => (self.named(&names).await?, &mut self.sources),
            Question::Beneath(ids) => (self.readable(ids.into_iter().map(Some).collect()).await?, &mut self.beneath),
        };
        for table in tables.iter().flatten() {
            self.engine.pass_guards(&self.viewer, &table.id.name, &table.definition.guards)?;
            if handed.iter().all(|known| known.id != table.id) {
                handed.push(table.clone());
            }
        }
        Ok(tables)
    }

    pub(super) async fn named(&self, names: &[TableName]) -> Result<Vec<Option<StoredTable>>> {
        self.readable(names.iter().map(|name| self.locate(name)).collect::<Result<_>>()?).await
    }

    async fn readable(&self, ids: Vec<Option<TableId>>) -> Result<Vec<Option<StoredTable>>> {
        self.viewer.require(Action::Query)?;
        let in_reach: Vec<TableId> = ids.iter().flatten().filter(|id| self.reaches(id)).cloned().collect();
        let stored = self.engine.stored_tables(&in_reach).await?;
        Ok(ids.iter().map(|id| stored.iter().find(|table| Some(&table.id) == id.as_ref()).cloned()).collect())
    }

    pub(super) async fn listing(&self) -> Result<Vec<StoredTable>> {
        self.viewer.require(Action::Query)?;
        let mut tables = Vec::new();
        for connection in [&self.home].into_iter().chain(&self.neighbours) {
            tables.extend(self.engine.tables_on(&connection.name).await?);
        }
        tables.retain(|table| self.locate(&table.id.name).is_ok_and(|id| id.as_ref() == Some(&table.id)));
        Ok(tables)
    }

    async fn claim(&mut self, names: &[TableName]) -> Result<Vec<Option<StoredTable>>> {
        let writable = |name: &TableName| {
            let is_read_only = |id: &TableId| {
                self.neighbours.iter().any(|other| other.name == id.connection && other.settings.read_only)
            };
            // The same whether the catalog is hidden or missing.
            let refusal = || Error::Forbidden(format!("{name} is not in a catalog and schema that you may write to"));
            self.locate(name)?.filter(|id| !is_read_only(id)).ok_or_else(refusal)
        };
        let ids = names.iter().map(writable).collect::<Result<_>>()?;
        self.hold(ids, true).await
    }

    /// Where a name points, if that is in reach. The connection's own catalogs come before its neighbours'.
    fn locate(&self, name: &TableName) -> Result<Option<TableId>> {
        let own = TableId::new(&self.home.name, name)?;
        let catalog = own.name.segments().first().map_or("", String::as_str);
        if self.home.has_catalog(catalog) {
            return Ok(self.reaches(&own).then_some(own));
        }
        let holders = self.neighbours.iter().filter(|other| other.has_catalog(catalog));
        let mut ids = holders
            .map(|other| TableId { connection: other.name.clone(), ..own.clone() })
            .filter(|id| self.reaches(id));
        match (ids.next(), ids.next()) {
            (Some(one), Some(other)) => Err(Error::Invalid(format!(
                "both {:?} and {:?} have a catalog called {catalog}; run this on the one that you mean",
                one.connection, other.connection
            ))),
            (id, _) => Ok(id),
        }
    }

    pub(super) fn reaches(&self, id: &TableId) -> bool {
        self.engine.catalog.reaches(&self.viewer, &id.connection, &id.name.path())
    }
}
