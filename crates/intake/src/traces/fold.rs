//! Adds up what spans show, and pairs each call with its answer.
//!
//! A call is counted at once under the address that it went to. If its answer comes before the next drain, the count moves
//! to the endpoint that answered. Each pair also teaches which endpoint is behind an address, for the calls whose answers
//! come late or never. An address that had become a node of its own by then is merged into its endpoint.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use catchment_model::{
    Text, Timestamp,
    limits::{HOLDER_ENDPOINTS, TRACED_HOLDERS, UNPAIRED_SPANS, UNWRITTEN_CALLS},
    lineage::{Side, WriterKind},
    naming::{Name, Titled},
    observation::{Lineage, Nodes, Observation, Slot, Writer, WriterIdentity},
};
use foldhash::{HashMap, HashSet};

use super::{
    paths::serves,
    recent::Recent,
    sighting::{Export, Sighting},
};

const OTHER_PATHS: &str = "(other paths)";
/// Callers and addresses that are kept once, however many spans wait with them.
const SHARED_CALLS: usize = 50_000;

/// A service or a host, and one thing that it does.
type Endpoint = (Text, Text);

/// Who sent a span, and the service that it is of.
type Origin = (Text, Text);

#[derive(PartialEq, Eq, Hash)]
struct Call {
    origin: Origin,
    address: Endpoint,
}

#[derive(PartialEq, Eq, Hash)]
enum Far {
    Dataset(Arc<Name>),
    Endpoint(Arc<Endpoint>),
}

enum Half {
    /// With the number of drains before it.
    Call(Arc<Call>, u32),
    Answer(Arc<Endpoint>),
}

pub struct Fold {
    /// Each edge by its service, the side of the service that it is on, and its far end.
    counts: HashMap<(Origin, Side, Far), u64>,
    unanswered: HashMap<Arc<Call>, u64>,
    calls: Recent<Arc<Call>, Arc<Call>>,
    halves: Recent<u64, Half>,
    drains: u32,
    /// The endpoints of each service, and those of each host that no service is known to answer for.
    endpoints: HashMap<Text, HashMap<Text, Arc<Endpoint>>>,
    /// By host: the operations that pairs have shown, and who answers each.
    routes: HashMap<Text, Vec<(Text, Arc<Endpoint>)>>,
    /// Addresses that have been written as nodes of their own, by host.
    strangers: HashMap<Text, Vec<(Origin, Arc<Endpoint>)>>,
    merges: HashSet<(Origin, Arc<Endpoint>, Arc<Endpoint>)>,
}

impl Default for Fold {
    fn default() -> Self {
        let (counts, unanswered, drains, endpoints, routes, strangers, merges) = Default::default();
        let (calls, halves) = (Recent::new(SHARED_CALLS), Recent::new(UNPAIRED_SPANS));
        Self { counts, unanswered, calls, halves, drains, endpoints, routes, strangers, merges }
    }
}

impl Fold {
    pub fn is_full(&self) -> bool {
        self.counts.len() + self.unanswered.len() >= UNWRITTEN_CALLS
    }

    /// Gives how many spans were rejected and why, if any were.
    pub fn add(&mut self, sender: &Text, export: Export) -> Option<(u64, String)> {
        let mut excess = 0;
        for (service, sighting) in export.sightings {
            if !self.admits(&service) {
                excess += 1;
                continue;
            }
            let origin = (sender.clone(), service);
            match sighting {
                Sighting::Used(side, name) => self.count(origin, side, Far::Dataset(name), 1),
                Sighting::Answered { operation, pair } => self.answer(origin, &operation, pair),
                Sighting::Called { host, operation, pair } => {
                    self.call(Call { origin, address: (host.into(), operation.into()) }, pair)
                }
            }
        }
        match (export.nameless, excess) {
            (0, 0) => None,
            (nameless, 0) => Some((
                nameless,
                "a resource has no service.name, or one that is too long or holds control characters".to_owned(),
            )),
            (nameless, _) => Some((
                nameless + excess,
                format!("there are more services and hosts than the limit of {TRACED_HOLDERS}"),
            )),
        }
    }

    /// What has been counted since the last time, each with the user who sent it.
    pub fn drain(&mut self) -> Vec<(Text, Observation)> {
        self.drains += 1;
        for (call, count) in std::mem::take(&mut self.unanswered) {
            if let Some(endpoint) =
                (count > 0).then(|| self.behind(&call.address).or_else(|| self.stranger(&call))).flatten()
            {
                self.count(call.origin.clone(), Side::Upstream, Far::Endpoint(endpoint), count);
            }
        }
        let counted = self.counts.drain().map(|((origin, side, far), count)| {
            observe(origin, |nodes, service| {
                let far = match far {
                    Far::Dataset(name) => nodes.slot(Name::clone(&name)),
                    Far::Endpoint(endpoint) => nodes.slot(name_of(&endpoint)),
                };
                let (source, target) = side.ends(service, far);
                Lineage::Calls { source, target, count }
            })
        });
        let merged = self.merges.drain().map(|(origin, endpoint, stranger)| {
            observe(origin, |nodes, _| {
                let [endpoint, stranger] = [endpoint, stranger].map(|own| nodes.slot(name_of(&own)));
                nodes[endpoint].same_as.push(stranger);
                Lineage::Silent
            })
        });
        counted.chain(merged).collect()
    }

    fn count(&mut self, origin: Origin, side: Side, far: Far, calls: u64) {
        *self.counts.entry((origin, side, far)).or_default() += calls;
    }

    fn answer(&mut self, origin: Origin, operation: &str, pair: Option<u64>) {
        let endpoint = self.endpoint(&origin.1, operation);
        self.count(origin, Side::Downstream, Far::Endpoint(endpoint.clone()), 1);
        let Some(pair) = pair else { return };
        let Some(Half::Call(call, drains)) = self.halves.remove(&pair) else {
            return self.halves.insert(pair, Half::Answer(endpoint));
        };
        let waiting = self.unanswered.get_mut(&call).filter(|_| drains == self.drains).map(|count| *count -= 1);
        self.learn(&call, &endpoint);
        if waiting.is_some() || !is_lasting(&call.address.0) {
            self.count(call.origin.clone(), Side::Upstream, Far::Endpoint(endpoint), 1);
        }
    }

    fn call(&mut self, call: Call, pair: u64) {
        if let Some(Half::Answer(endpoint)) = self.halves.remove(&pair) {
            self.learn(&call, &endpoint);
            return self.count(call.origin, Side::Upstream, Far::Endpoint(endpoint), 1);
        }
        let call = Arc::new(call);
        let call = self.calls.get(&call).cloned().unwrap_or_else(|| {
            self.calls.insert(call.clone(), call.clone());
            call
        });
        if is_lasting(&call.address.0) {
            *self.unanswered.entry(call.clone()).or_default() += 1;
        }
        self.halves.insert(pair, Half::Call(call, self.drains));
    }

    fn learn(&mut self, Call { address: (host, operation), .. }: &Call, endpoint: &Arc<Endpoint>) {
        if !is_lasting(host) || !self.admits(host) {
            return;
        }
        // A gateway may have rewritten the path.
        let route = if serves(&endpoint.1, operation) { &endpoint.1 } else { operation };
        let routes = self.routes.entry(host.clone()).or_default();
        match routes.iter().position(|(known, _)| known == route) {
            Some(place) => routes[place].1 = endpoint.clone(),
            None if routes.len() < HOLDER_ENDPOINTS => routes.push((route.clone(), endpoint.clone())),
            None => {}
        }
        // Which of the other paths that a route's parameters fit are routes of their own is not known yet.
        for (origin, stranger) in
            self.strangers.get_mut(host).into_iter().flat_map(|all| all.extract_if(.., |(_, own)| own.1 == *operation))
        {
            self.merges.insert((origin, endpoint.clone(), stranger));
        }
    }

    /// The endpoint that is known to answer at an address. A route without parameters comes first.
    fn behind(&self, (host, operation): &Endpoint) -> Option<Arc<Endpoint>> {
        let fitting = self.routes.get(host)?.iter().filter(|(route, _)| serves(route, operation));
        fitting.max_by_key(|(route, _)| route == operation).map(|(_, endpoint)| endpoint.clone())
    }

    fn stranger(&mut self, Call { origin, address: (host, operation) }: &Call) -> Option<Arc<Endpoint>> {
        let endpoint = self.admits(host).then(|| self.endpoint(host, operation))?;
        let strangers = self.strangers.entry(host.clone()).or_default();
        if strangers.iter().all(|(_, known)| *known != endpoint) {
            strangers.push((origin.clone(), endpoint.clone()));
        }
        Some(endpoint)
    }

    fn admits(&mut self, holder: &Text) -> bool {
        self.endpoints.contains_key(holder)
            || self.endpoints.len() < TRACED_HOLDERS
                && self.endpoints.insert(holder.clone(), HashMap::default()).is_none()
    }

    fn endpoint(&mut self, holder: &Text, operation: &str) -> Arc<Endpoint> {
        let known = self.endpoints.entry(holder.clone()).or_default();
        if let Some(endpoint) = known.get(operation) {
            return endpoint.clone();
        }
        let operation: Text = if known.len() < HOLDER_ENDPOINTS { operation } else { OTHER_PATHS }.into();
        known.entry(operation.clone()).or_insert_with(|| Arc::new((holder.clone(), operation))).clone()
    }
}

/// An IP address is soon another process's, so a call to one counts only once its answer is seen.
fn is_lasting(host: &str) -> bool {
    !host.is_empty() && host.parse::<SocketAddr>().is_err() && host.trim_matches(['[', ']']).parse::<IpAddr>().is_err()
}

fn name_of((holder, operation): &Endpoint) -> Name {
    Name::Titled(Titled::endpoint(holder, operation))
}

fn observe((sender, service): Origin, tell: impl FnOnce(&mut Nodes, Slot) -> Lineage) -> (Text, Observation) {
    let mut nodes = Nodes::default();
    let service = nodes.slot(Name::Titled(Titled::service(&*service)));
    let lineage = tell(&mut nodes, service);
    let writer = Writer { kind: WriterKind::Trace, identity: WriterIdentity::Account(service) };
    (sender, Observation { writer, at: Timestamp::now(), nodes, lineage })
}
