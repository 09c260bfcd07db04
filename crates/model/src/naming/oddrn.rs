//! ODD's names, such as `//postgresql/host/db/databases/dw/schemas/public/tables/orders`.
//!
//! A name follows from the ODDRN alone, because entities are referred to before they are described.

use super::{Address, Layout, Name, Path, Platform, Reference, System, Titled, check_name};
use crate::{Error, Result, connection::SERVICES};

/// Before a reference, it makes an ODDRN of it.
const OWN_PREFIX: &str = "//catchment/";
/// What a value has in place of a slash.
const SLASH: &str = "\\\\";
/// Keys that say where a system is, ahead of those that say what is in it.
const PLACES: [&str; 8] = ["host", "endpoint", "cloud", "account", "region", "domain", "project", "workspace"];
const SCHEMAS: [&str; 5] = ["catalogs", "databases", "keyspaces", "schemas", "datasets"];
const TABLES: [&str; 3] = ["tables", "views", "collections"];
const JOBS: [&str; 14] = [
    "dags",
    "tasks",
    "jobs",
    "flows",
    "pipelines",
    "activities",
    "connectors",
    "connections",
    "functions",
    "pipes",
    "transformers",
    "test",
    "tests",
    "types",
];

pub struct Oddrn<'a> {
    text: &'a str,
    source: &'a str,
    place: Vec<(&'a str, String)>,
    /// A last value without a key has the empty one.
    path: Vec<(&'a str, String)>,
}

impl<'a> Oddrn<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        check_name(text).map_err(|cause| Error::Invalid(format!("an ODDRN {cause}")))?;
        let malformed =
            || Error::Invalid(format!("{text:?} is not an ODDRN such as //postgresql/host/db/databases/dw"));
        let mut parts = text.strip_prefix("//").ok_or_else(malformed)?.split('/').filter(|part| !part.is_empty());
        let (source, mut parts) = (parts.next().ok_or_else(malformed)?, Vec::from_iter(parts));
        // Some senders leave the account's number out, and its key in.
        if let Some(place) = parts.windows(2).position(|pair| pair == ["account", "buckets"]) {
            parts.remove(place);
        }
        let pair = |pair: &[&'a str]| match *pair {
            [key, value] => (key, value.replace(SLASH, "/")),
            _ => ("", pair.concat().replace(SLASH, "/")),
        };
        let mut place: Vec<_> = parts.chunks(2).map(pair).collect();
        let path = place.split_off(place.iter().take_while(|(key, _)| PLACES.contains(key)).count());
        Ok(Self { text, source, place, path })
    }

    pub fn of_reference(reference: &str) -> String {
        format!("{OWN_PREFIX}{reference}")
    }

    /// The reference, if this was made of one.
    pub fn reference(&self) -> Option<Reference> {
        self.text.strip_prefix(OWN_PREFIX)?.parse().ok()
    }

    pub fn name(&self) -> Name {
        match self.reference() {
            Some(Reference::Job { namespace, name }) => return Name::Job { namespace, name },
            Some(Reference::Dataset { kind, connection, path, .. }) => {
                return Name::Dataset { system: System::Connection { name: connection, kind }, path };
            }
            _ => {}
        }
        if let Some(titled) = self.in_topology() {
            return Name::Titled(titled);
        }
        let (address, values) = (self.address(), || self.path.iter().map(|(_, value)| value.as_str()));
        let last = self.path.last().map_or("", |(key, _)| key);
        let path = match address.platform().layout {
            Layout::Objects if let Some(bucket) = self.value("buckets").or(self.value("container")) => {
                // Not every sender escapes the slashes in a key.
                let key = self.text.split_once("/keys/").map_or("", |(_, key)| key);
                return Name::dataset(&format!("{}://{bucket}", address.kind), &key.replace(SLASH, "/"));
            }
            Layout::Topics if ["topics", "streams"].contains(&last) => values().next_back().map(Path::single),
            _ if TABLES.contains(&last) => self.table_path(),
            _ if JOBS.contains(&last) => {
                return Name::Job { namespace: address.to_string(), name: Vec::from_iter(values()).join(".") };
            }
            _ if SCHEMAS.contains(&last) => Path::new(values()),
            // The last key stays, since a dashboard and a chart may have the same number.
            _ => Path::new(
                values()
                    .take(self.path.len().saturating_sub(1))
                    .chain(Some(last).filter(|key| !key.is_empty()))
                    .chain(values().next_back()),
            ),
        };
        let path = path.unwrap_or_else(|| Path::single(&address.authority));
        Name::Dataset { system: System::At(address), path }
    }

    /// The system that it is in, or that it is.
    pub fn system(&self) -> System {
        match self.name() {
            Name::Dataset { system, .. } => system,
            Name::Job { namespace, .. } => System::At(Address::parse(&namespace)),
            Name::Titled(_) => System::Connection { name: SERVICES.to_owned(), kind: SERVICES.to_owned() },
        }
    }

    /// Its last value, which for a field is its name.
    pub fn last(&self) -> &str {
        self.path.last().map_or("", |(_, value)| value)
    }

    fn in_topology(&self) -> Option<Titled> {
        let host = self.value("host").unwrap_or(self.source);
        match (
            self.source,
            self.value("method").zip(self.value("path")),
            self.value("services").zip(self.value("methods")),
        ) {
            // `//microservice/named/name/N` and `//microservice/docker/image/I`
            ("microservice", ..) => {
                Some(Titled::service(Some(self.last()).filter(|name| !name.is_empty()).unwrap_or(host)))
            }
            ("http", Some((method, path)), _) => {
                Some(Titled::endpoint(host, &format!("{} {path}", method.to_uppercase())))
            }
            ("grpc", _, Some((service, method))) => Some(Titled::endpoint(host, &format!("{service}/{method}"))),
            ("http" | "grpc", ..) => Some(Titled::endpoint(self.value("services").unwrap_or(host), "API")),
            _ => None,
        }
    }

    fn address(&self) -> Address {
        let kind = match self.source {
            "s3-custom" => "s3",
            "athena" => "awsathena",
            "bigquery_storage" => return Address::parse("bigquery"),
            "databricks_unity_catalog" => "unitycatalog",
            "scylladb" => "cassandra",
            other => other,
        };
        let host = self.value("host").or(self.value("endpoint")).map(|host| host.rsplit("://").next().unwrap_or(host));
        let authority = match host {
            // Of a list of brokers, the first.
            Some(host) => host.split(',').next().unwrap_or(host).trim_end_matches(".snowflakecomputing.com").to_owned(),
            None => {
                let parts = self.place.iter().filter(|(key, _)| *key != "cloud").map(|(_, value)| value.as_str());
                Vec::from_iter(parts).join(".")
            }
        };
        Address::parse(&match authority.rsplit('@').next() {
            None | Some("") => Platform::kind_of_scheme(kind),
            Some(authority) => format!("{kind}://{authority}"),
        })
    }

    fn table_path(&self) -> Option<Path> {
        let project = self.place.iter().filter(|(key, _)| *key == "project");
        // A source's own ODDRN may end in a database that the table's then names anew.
        let is_last =
            |(place, (key, _)): &(usize, &(&str, String))| self.path[place + 1..].iter().all(|(later, _)| later != key);
        let own = self.path.iter().enumerate().filter(is_last).map(|(_, pair)| pair);
        Path::new(project.chain(own).map(|(_, value)| value))
    }

    fn value(&self, wanted: &str) -> Option<&str> {
        self.place.iter().chain(&self.path).find(|(key, _)| *key == wanted).map(|(_, value)| value.as_str())
    }
}
