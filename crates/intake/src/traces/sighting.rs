//! What each span shows, under old and current attribute names.

use std::{hash::BuildHasher, sync::Arc};

use catchment_model::{Result, Text, limits::SPAN_NAME_BYTES, lineage::Side, naming::Name};
use foldhash::quality::FixedState;
use prost::bytes::Bytes;

use super::{
    paths::{split_url, template},
    tables::{Database, Statements},
    wire::{AnyValue, Encoding, KeyValue, Span},
};

const HOSTS: [&str; 5] =
    ["server.address", "net.peer.name", "network.peer.address", "net.sock.peer.addr", "net.peer.ip"];
const PORTS: [&str; 4] = ["server.port", "net.peer.port", "network.peer.port", "net.sock.peer.port"];
const URLS: [&str; 2] = ["url.full", "http.url"];

/// What one export showed.
#[derive(Default)]
pub struct Export {
    pub(super) sightings: Vec<(Text, Sighting)>,
    /// Spans whose resource names no service.
    pub(super) nameless: u64,
}

pub(super) enum Sighting {
    /// The service answered a call. `pair` is shared with the span that made it.
    Answered {
        operation: String,
        pair: Option<u64>,
    },
    Called {
        host: String,
        operation: String,
        pair: u64,
    },
    /// It read or wrote a table or a topic.
    Used(Side, Arc<Name>),
}

#[derive(Default)]
pub struct Reader(Statements);

#[derive(Clone, Copy)]
struct Attributes<'a>(&'a [KeyValue]);

impl Reader {
    pub fn read(&mut self, encoding: Encoding, body: Bytes) -> Result<Export> {
        let mut export = Export::default();
        encoding.each_span(
            body,
            |resource| Attributes(resource).service(),
            |service, span| match service {
                Some(service) => self.sight(&span, |sighting| export.sightings.push((service.clone(), sighting))),
                None => export.nameless += 1,
            },
        )?;
        Ok(export)
    }

    fn sight(&mut self, span: &Span, mut note: impl FnMut(Sighting)) {
        let attributes = Attributes(&span.attributes);
        let pair = |id: &[u8]| FixedState::default().hash_one((&span.trace_id, id));
        if let Some(database) = attributes.database() {
            // The table that a failed statement names may not exist.
            if !span.has_failed() {
                let uses = self.0.uses(&database, attributes.text(&["db.query.text", "db.statement"]));
                uses.iter().for_each(|(side, table)| note(Sighting::Used(*side, table.clone())));
            }
        } else if let Some(system) = attributes.name(&["messaging.system"]) {
            attributes.message(system, span).into_iter().for_each(note);
        } else if span.kind == Span::SERVER {
            let pair = (!span.parent_span_id.is_empty()).then(|| pair(&span.parent_span_id));
            attributes.operation(true).into_iter().for_each(|operation| note(Sighting::Answered { operation, pair }));
        } else if let Some(operation) = attributes.operation(false).filter(|_| span.kind == Span::CLIENT) {
            note(Sighting::Called {
                host: attributes.callee().unwrap_or_default(),
                operation,
                pair: pair(&span.span_id),
            });
        }
    }
}

impl<'a> Attributes<'a> {
    /// The first of these that it has.
    fn values(self, keys: &[&str]) -> impl Iterator<Item = &'a AnyValue> {
        keys.iter().filter_map(move |key| self.0.iter().find(|attribute| attribute.key == *key)?.value.as_ref())
    }

    fn text(self, keys: &[&str]) -> Option<&'a str> {
        self.values(keys).find_map(|value| value.string_value.as_deref().filter(|text| !text.is_empty()))
    }

    /// Text that can be part of a node's name.
    fn name(self, keys: &[&str]) -> Option<&'a str> {
        self.text(keys).map(str::trim).filter(|name| is_name(name))
    }

    fn number(self, keys: &[&str]) -> Option<i64> {
        self.values(keys).find_map(|value| value.int_value.or_else(|| value.string_value.as_ref()?.parse().ok()))
    }

    fn service(self) -> Option<Text> {
        let name = self.name(&["service.name"])?;
        Some(self.name(&["service.namespace"]).map_or_else(|| name.into(), |space| format!("{space}/{name}").into()))
    }

    /// With its port, if it has one.
    fn host(self) -> Option<String> {
        let host = self.name(&HOSTS)?;
        Some(self.number(&PORTS).map_or_else(|| host.to_owned(), |port| format!("{host}:{port}")))
    }

    fn callee(self) -> Option<String> {
        let in_url = || Some(split_url(self.text(&URLS)?)?.0).filter(|host| is_name(host));
        let named = self.name(&["peer.service", "service.peer.name"]).map(str::to_owned);
        let host =
            named.or_else(|| self.host()).or_else(|| in_url().or(self.name(&["http.host"])).map(str::to_owned))?;
        Some(host.trim_end_matches(":80").trim_end_matches(":443").to_lowercase())
    }

    /// Such as `GET /orders/{id}` or `shop.Orders/Place`.
    fn operation(self, is_served: bool) -> Option<String> {
        if let Some(method) = self.name(&["rpc.method"]) {
            return Some(
                self.name(&["rpc.service"]).map_or_else(|| method.to_owned(), |service| format!("{service}/{method}")),
            );
        }
        let method = self.name(&["http.request.method", "http.method"])?.to_uppercase();
        if let Some(route) = self.name(if is_served { &["http.route"] } else { &["url.template"] }) {
            return Some(format!("{method} /{}", route.trim_start_matches('/')));
        }
        // Anyone can ask a server for a path that it does not have.
        if is_served && self.number(&["http.response.status_code", "http.status_code"]) == Some(404) {
            return None;
        }
        let target = self.text(&["url.path", "http.target"]).or_else(|| Some(split_url(self.text(&URLS)?)?.1));
        Some(format!("{method} {}", template(target.unwrap_or_default())))
    }

    fn database(self) -> Option<Database<'a>> {
        Some(Database {
            system: self.name(&["db.system.name", "db.system"])?,
            host: self.host(),
            namespace: self.name(&["db.namespace", "db.name"]),
            collection: self.name(&[
                "db.collection.name",
                "db.sql.table",
                "db.mongodb.collection",
                "db.cassandra.table",
            ]),
            operation: self.name(&["db.operation.name", "db.operation"]),
        })
    }

    fn message(self, system: &str, span: &Span) -> Option<Sighting> {
        let topic = self.name(&["messaging.destination.name", "messaging.destination", "messaging.source.name"])?;
        let passing =
            ["messaging.destination.temporary", "messaging.destination.anonymous", "messaging.temp_destination"];
        if span.has_failed() || self.values(&passing).any(|value| value.bool_value == Some(true)) {
            return None;
        }
        let side = match (self.text(&["messaging.operation.type", "messaging.operation"]), span.kind) {
            (Some("settle"), _) => return None,
            (Some("send" | "publish"), _) | (_, Span::PRODUCER) => Side::Downstream,
            (Some("receive" | "process"), _) | (_, Span::CONSUMER) => Side::Upstream,
            _ => return None,
        };
        // Python's instrumentation gives its brokers as a JSON list.
        let listed = self.text(&["messaging.url", "messaging.kafka.bootstrap.servers"]).and_then(|list| {
            let first = list.split(',').next()?.trim_matches(['[', ']', '"', '\'', ' ']);
            Some(split_url(first).map_or(first, |(host, _)| host)).filter(|host| is_name(host))
        });
        let broker = self.host().or(listed.map(str::to_owned)).unwrap_or_default();
        Some(Sighting::Used(side, Name::dataset(&format!("{system}://{broker}"), topic).into()))
    }
}

fn is_name(text: &str) -> bool {
    (1..=SPAN_NAME_BYTES).contains(&text.len()) && !text.contains(char::is_control)
}
