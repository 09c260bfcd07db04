//! Reads what the collectors of the Open Data Discovery platform send.

mod describing;
mod entity;
mod lineage;
mod measures;
mod runs;

use std::collections::HashSet;

use catchment_model::{
    Error, Result, Timestamp,
    facts::Column,
    limits::ODD_ENTITIES,
    lineage::WriterKind,
    naming::Name,
    observation::{Lineage, Nodes, Observation, Scope, Writer, WriterIdentity},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use self::entity::Entity;
pub use self::measures::{observe_metrics, observe_statistics};
use crate::{credentials, json, sql_inference::KnownColumns};

/// One request's entities.
pub struct Payload {
    data_source: String,
    entities: Vec<Entity>,
}

impl Payload {
    pub fn read(json: &[u8]) -> Result<Self> {
        let (data_source, entities) = items::<Entity>(json)?;
        let data_source = data_source.ok_or_else(|| Error::Invalid("missing field `data_source_oddrn`".into()))?;
        if entities.is_empty() {
            return Err(Error::Invalid("items: there are none".into()));
        }
        Ok(Self { data_source, entities })
    }

    /// The datasets that its SQL may read. Their columns help to follow it.
    pub fn datasets_in_sql(&self) -> Vec<Name> {
        let names = self.entities.iter().filter(|entity| entity.sql().is_some()).flat_map(lineage::inputs_of_sql);
        Vec::from_iter(HashSet::<Name>::from_iter(names))
    }

    pub fn observe(self, known: Vec<(Name, Vec<Column>)>) -> Result<Vec<Observation>> {
        let mut known = KnownColumns::from_iter(known);
        if self.entities.iter().any(|entity| entity.sql().is_some()) {
            known.extend(
                self.entities
                    .iter()
                    .filter_map(|entity| Some((entity.oddrn.name.clone(), describing::columns(entity)?))),
            );
        }
        let mut observations = Vec::with_capacity(self.entities.len());
        for (place, entity) in self.entities.into_iter().enumerate() {
            let kind = entity.kind().map_err(|cause| Error::Invalid(format!("items[{place}]: {cause}")))?;
            let Some(kind) = kind else {
                observations.extend(runs::observe(entity));
                continue;
            };
            let mut nodes = Nodes::default();
            let slot = nodes.slot(entity.oddrn.name.clone());
            let into = lineage::declare(&mut nodes, slot, &entity, &known);
            describing::describe(&mut nodes, slot, kind, entity, &self.data_source);
            observations.push(observation(
                WriterIdentity::Account(slot),
                nodes,
                Lineage::Edges { into, replaces: Scope::Everything },
            ));
        }
        Ok(observations)
    }
}

fn observation(identity: WriterIdentity, nodes: Nodes, lineage: Lineage) -> Observation {
    Observation { writer: Writer { kind: WriterKind::Odd, identity }, at: Timestamp::now(), nodes, lineage }
}

/// The ODDRN of the data source, if any is given, and the items without the credentials in their URIs.
fn items<T: DeserializeOwned>(body: &[u8]) -> Result<(Option<String>, Vec<T>)> {
    #[derive(Deserialize)]
    struct List<'a> {
        data_source_oddrn: Option<entity::Named>,
        #[serde(borrow)]
        items: Option<Vec<&'a RawValue>>,
    }
    let list: List = json::read("", &mut serde_json::Deserializer::from_slice(body))?;
    let items = list.items.unwrap_or_default();
    if items.len() > ODD_ENTITIES {
        return Err(Error::TooLarge(format!(
            "there are more items than the limit of {ODD_ENTITIES}; send fewer at a time"
        )));
    }
    let read = |(place, item): (usize, &RawValue)| {
        let path = format!("items[{place}]");
        let mut item = json::read(&path, item)?;
        credentials::strip_within(&mut item);
        json::read(&path, item)
    };
    Ok((
        list.data_source_oddrn.map(|source| source.oddrn),
        items.into_iter().enumerate().map(read).collect::<Result<_>>()?,
    ))
}
