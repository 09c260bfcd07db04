//! The nodes of a project, under the names that the warehouse and OpenLineage give them.

use std::collections::HashMap;

use catchment_model::{
    Error, Result,
    facts::{Authority, Fact},
    naming::{Address, Name, Platform, System, check_label, check_name},
    observation::{Nodes, Slot},
    sql::{Dialect, TableName},
};
use catchment_sql::Analyser;

use super::artifacts::{Manifest, Resource};

pub struct Warehouse {
    pub system: System,
    pub dialect: Dialect,
    pub nodes: Nodes,
    platform: Platform,
    slots: HashMap<String, Slot>,
    /// By unique id. A seed and the source that reads it are one table.
    relations: HashMap<String, (TableName, Slot)>,
}

impl Warehouse {
    pub fn new(manifest: &Manifest, connection: Option<&str>) -> Result<Self> {
        let kind = manifest.metadata.adapter_type.as_deref().filter(|adapter| !adapter.is_empty()).map(kind_of_adapter);
        let Some(kind) = kind.or_else(|| connection.map(|_| "dbt".to_owned())) else {
            return Err(Error::Invalid(
                "manifest.json: it names no adapter, so say which connection it describes".into(),
            ));
        };
        [&kind]
            .into_iter()
            .map(String::as_str)
            .chain(connection)
            .try_for_each(|name| check_label("a connection's name or kind", name))?;
        let named = |name: &str| System::Connection { name: name.to_owned(), kind: kind.clone() };
        let system = connection.map_or_else(|| System::At(Address::parse(&kind)), named);
        let (dialect, platform) = (Dialect::of_kind(&kind), Platform::of(&kind));
        let mut warehouse = Self {
            system,
            dialect,
            platform,
            nodes: Nodes::default(),
            slots: HashMap::new(),
            relations: HashMap::new(),
        };
        for (id, resource) in
            manifest.nodes.iter().chain(&manifest.sources).filter(|(_, resource)| resource.is_relation())
        {
            let table = warehouse.table_name(resource);
            check_name(&table.path().plain())
                .map_err(|cause| Error::Invalid(format!("manifest.json: the name of {id} {cause}")))?;
            let slot = warehouse.slot(&table);
            warehouse.relations.insert(id.clone(), (table, slot));
        }
        Ok(warehouse)
    }

    /// Compiled SQL spells a relation as `relation_name` does, so the same analyser reads both.
    pub fn table_name(&self, resource: &Resource) -> TableName {
        let as_compiled = resource.relation_name.as_ref().and_then(|name| {
            Analyser::new(self.dialect).analyse(&format!("SELECT 1 FROM {name}")).statements.pop()?.reads.pop()
        });
        as_compiled.unwrap_or_else(|| {
            let name = resource.alias.as_ref().unwrap_or(&resource.name);
            TableName::new(resource.database.iter().chain(&resource.schema).chain([name]))
        })
    }

    pub fn slot(&mut self, table: &TableName) -> Slot {
        let path = table.path();
        let known = self.slots.entry(self.platform.key(&path));
        *known.or_insert_with(|| self.nodes.slot(Name::Dataset { system: self.system.clone(), path }))
    }

    pub fn relation(&self, id: &str) -> Option<(&TableName, Slot)> {
        self.relations.get(id).map(|(table, slot)| (table, *slot))
    }

    /// States a fact, unless another resource has said the same kind of thing about the table.
    pub fn state(&mut self, slot: Slot, authority: Authority, fact: Fact) {
        let facts = &mut self.nodes[slot].facts;
        if !facts.iter().any(|(_, stated)| stated.aspect() == fact.aspect()) {
            facts.push((authority, fact));
        }
    }
}

fn kind_of_adapter(adapter: &str) -> String {
    match adapter {
        "athena" => "awsathena".to_owned(),
        "synapse" | "fabric" => "mssql".to_owned(),
        other => Platform::kind_of_scheme(other),
    }
}
