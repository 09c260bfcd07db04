//! Sends each item that has changed as an OpenLineage dataset event, which states all that is now true of it.

use std::collections::{BTreeMap, HashMap};

use catchment_catalog::{Extract, fault};
use catchment_engine::off_thread;
use catchment_model::{
    Error, NodeLink, Result, Timestamp,
    harvest::{Entry, Ledger, Snapshot},
    lineage::Derivation,
    naming::Reference,
    observation::{ColumnSource, Sources},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::delivering::{Delivered, Delivery};
use crate::{Harvester, remote};

const PRODUCER: &str = concat!("urn:catchment:", env!("CARGO_PKG_VERSION"));
const SPECIFICATION: &str = "https://openlineage.io/spec";
const EVENTS_A_BATCH: usize = 200;
const REQUESTS_AT_ONCE: usize = 8;

impl Harvester {
    pub(super) async fn push_events(&self, delivery: Delivery) -> Result<Delivered> {
        let Delivery { settings, viewer, sources, sent_up_to, .. } = delivery;
        let news = self.catalog.versions_after(&viewer, &sources, Timestamp(sent_up_to), None).await?;
        let Some(latest) = news.last().map(|version| version.as_of) else { return Ok((sent_up_to, false)) };
        let extract =
            if sent_up_to == 0 { Extract::At(latest) } else { Extract::Between(Timestamp(sent_up_to), latest) };
        let ledger = self.catalog.ledger(&viewer, sources, extract).await?;
        let (catalog, url) = (self.catalog.clone(), settings.login.url.clone().unwrap_or_default());
        let is_batched = url.split('?').next().is_some_and(|path| path.ends_with("/batch"));
        let bodies: Vec<String> = off_thread(move || {
            let namespace =
                |connection: &str| catalog.ground(&viewer, connection).map_or_default(|ground| ground.namespace);
            let events = Events { ledger: &ledger, namespace: &namespace, namespaces: HashMap::new() }.all(latest);
            if is_batched {
                events.chunks(EVENTS_A_BATCH).map(|batch| format!("[{}]", batch.join(","))).collect()
            } else {
                events
            }
        })
        .await?;

        let (client, token, has_sent) =
            (remote::http_client()?, remote::secret_of(&settings.login)?, !bodies.is_empty());
        let posts = bodies.into_iter().map(move |body| {
            post(token.iter().fold(client.post(&url), |request, token| request.bearer_auth(token)), body)
        });
        stream::iter(posts).buffer_unordered(REQUESTS_AT_ONCE).boxed().try_collect::<()>().await?;
        Ok((latest.0, has_sent))
    }
}

async fn post(request: reqwest::RequestBuilder, body: String) -> Result<()> {
    let reply: Value = serde_json::from_slice(&remote::post_json(request, body).await?.body).unwrap_or_default();
    match reply["failed_events"].get(0) {
        Some(failure) => Err(Error::Unavailable(format!(
            "it refused an event: {}",
            catchment_model::shortened(&failure["reason"].to_string(), 300)
        ))),
        None => Ok(()),
    }
}

struct Events<'a> {
    ledger: &'a Ledger,
    namespace: &'a dyn Fn(&str) -> String,
    namespaces: HashMap<String, String>,
}

impl Events<'_> {
    /// A dataset has one voice there, so what several sources say of it is put together.
    fn all(&mut self, moment: Timestamp) -> Vec<String> {
        let mut by_node: BTreeMap<&NodeLink, Vec<&Entry>> = BTreeMap::new();
        self.ledger.entries.iter().for_each(|entry| by_node.entry(&entry.link).or_default().push(entry));
        let event = |(link, entries): (&NodeLink, Vec<&Entry>)| {
            let mut dataset = self.mention(link);
            dataset["facets"] =
                self.facets(entries.iter().filter_map(|entry| entry.at(moment)).collect(), entries[0].is_dropped);
            let schema_url = format!("{SPECIFICATION}/2-0-2/OpenLineage.json#/$defs/DatasetEvent");
            fault::to_json(
                &json!({ "eventTime": Timestamp::now(), "producer": PRODUCER, "schemaURL": schema_url, "dataset": dataset }),
            )
        };
        by_node.into_iter().map(event).collect()
    }

    fn facets(&mut self, snapshots: Vec<Snapshot>, is_dropped: bool) -> Value {
        let mut made_from = Sources::default();
        snapshots.iter().for_each(|snapshot| made_from.absorb(snapshot.made_from.clone()));
        let (mut fields, mut whole): (BTreeMap<&String, Vec<Value>>, Vec<Value>) = Default::default();
        for edge in &made_from.columns {
            edge.target_column
                .as_ref()
                .map_or(&mut whole, |column| fields.entry(column).or_default())
                .push(self.input(edge));
        }
        let by_column = |list: &str| {
            Value::from_iter(fields.iter().map(|(&column, inputs)| (column.clone(), json!({ list: inputs }))))
        };
        let inputs: Vec<Value> =
            made_from.nodes.iter().map(|source| self.input_of(source)).chain(whole.iter().cloned()).collect();
        let mut facets = vec![
            ("lineage", "1-0-0/LineageFacet", json!({ "inputs": inputs, "fields": by_column("inputs") })),
            (
                "columnLineage",
                "1-2-0/ColumnLineageDatasetFacet",
                json!({ "fields": by_column("inputFields"), "dataset": whole }),
            ),
        ];
        let typed =
            |snapshot: &&Snapshot| snapshot.state.columns.iter().filter(|column| column.data_type.is_some()).count();
        if let Some(best) = snapshots.iter().max_by_key(|snapshot| (typed(snapshot), snapshot.state.columns.len())) {
            let description =
                snapshots.iter().find_map(|snapshot| snapshot.state.description.as_deref()).unwrap_or_default();
            facets.extend([
                ("schema", "1-1-1/SchemaDatasetFacet", json!({ "fields": best.state.columns })),
                ("documentation", "1-0-1/DocumentationDatasetFacet", json!({ "description": description })),
                (
                    "datasetType",
                    "1-0-0/DatasetTypeDatasetFacet",
                    json!({ "datasetType": <&str>::from(best.state.kind).to_uppercase() }),
                ),
            ]);
        } else if is_dropped {
            facets.push((
                "lifecycleStateChange",
                "1-0-1/LifecycleStateChangeDatasetFacet",
                json!({ "lifecycleStateChange": "DROP" }),
            ));
        }
        let stamped = facets.into_iter().map(|(name, schema, mut facet)| {
            facet["_producer"] = PRODUCER.into();
            facet["_schemaURL"] = format!("{SPECIFICATION}/facets/{schema}.json").into();
            (name, facet)
        });
        Value::from_iter(stamped)
    }

    fn input(&mut self, edge: &ColumnSource<NodeLink>) -> Value {
        let (kind, subtype) = match edge.how {
            Derivation::Identity => ("DIRECT", "IDENTITY"),
            Derivation::Transformation => ("DIRECT", "TRANSFORMATION"),
            Derivation::Aggregation => ("DIRECT", "AGGREGATION"),
            Derivation::Window => ("INDIRECT", "WINDOW"),
            Derivation::Condition => ("INDIRECT", "CONDITIONAL"),
            Derivation::Join => ("INDIRECT", "JOIN"),
            Derivation::Filter => ("INDIRECT", "FILTER"),
            Derivation::Group => ("INDIRECT", "GROUP_BY"),
            Derivation::Sort => ("INDIRECT", "SORT"),
        };
        let expression =
            edge.expression.as_ref().and_then(|id| self.ledger.expressions.get(id)).map_or("", String::as_str);
        let mut input = self.input_of(&edge.source);
        input["field"] = edge.source_column.as_str().into();
        input["transformations"] = json!([{ "type": kind, "subtype": subtype, "description": expression }]);
        input
    }

    fn input_of(&mut self, source: &NodeLink) -> Value {
        let mut input = self.mention(source);
        input["type"] = "DATASET".into();
        input
    }

    fn mention(&mut self, link: &NodeLink) -> Value {
        let Ok(Reference::Dataset { connection, path, .. }) = link.reference.parse() else {
            return json!({ "namespace": "catchment", "name": link.reference });
        };
        let namespace = self.namespaces.entry(connection).or_insert_with_key(|connection| (self.namespace)(connection));
        json!({ "namespace": namespace, "name": path.to_string() })
    }
}
