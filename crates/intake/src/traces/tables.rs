//! The tables that a database span read and wrote. Of its statement, nothing else is kept.

use std::{
    hash::BuildHasher,
    sync::{Arc, LazyLock},
};

use catchment_model::{
    limits::SPAN_SQL_BYTES,
    lineage::Side,
    naming::{Address, Layout, Name, Path, System, check_name},
    sql::Dialect,
};
use catchment_sql::Analyser;
use regex::Regex;

use super::recent::Recent;

const STATEMENTS_KEPT: usize = 20_000;
const SYSTEM_SCHEMAS: [&str; 5] = ["pg_catalog", "information_schema", "performance_schema", "sys", "system"];
const READS: [&str; 8] = ["select", "find", "get", "query", "scan", "aggregate", "count", "batchget"];
const WRITES: [&str; 8] = ["insert", "update", "delete", "put", "merge", "upsert", "findandmodify", "batchwrite"];

/// What drivers and sanitisers leave in place of a value.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"%\(\w+\)s|%s|\?").expect("the pattern is valid"));

/// Each table, and on which side of the service it lies.
pub type Uses = Arc<[(Side, Arc<Name>)]>;

#[derive(Hash)]
pub struct Database<'a> {
    pub system: &'a str,
    pub host: Option<String>,
    /// A database, or `database|schema`.
    pub namespace: Option<&'a str>,
    pub collection: Option<&'a str>,
    pub operation: Option<&'a str>,
}

/// Remembers what statements came to, by a hash that ignores their literals.
pub struct Statements {
    hasher: foldhash::quality::RandomState,
    known: Recent<u64, Uses>,
}

impl Default for Statements {
    fn default() -> Self {
        Self { hasher: Default::default(), known: Recent::new(STATEMENTS_KEPT) }
    }
}

impl Statements {
    pub fn uses(&mut self, database: &Database, sql: Option<&str>) -> Uses {
        let sql = sql.filter(|sql| sql.len() <= SPAN_SQL_BYTES).unwrap_or_default();
        let key = self.hasher.hash_one((database, without_literals(sql)));
        self.known.get(&key).cloned().unwrap_or_else(|| {
            let uses = database.uses(sql);
            self.known.insert(key, uses.clone());
            uses
        })
    }
}

impl Database<'_> {
    fn uses(&self, sql: &str) -> Uses {
        let kind = match self.system {
            "microsoft.sql_server" => "mssql",
            "oracle.db" => "oracle",
            "cockroachdb" => "postgres",
            other => other.rsplit('.').next().unwrap_or(other),
        };
        let address = Address::parse(&format!("{kind}://{}", self.host.as_deref().unwrap_or_default()));
        let (database, schema) = self
            .namespace
            .and_then(|name| name.split_once('|'))
            .map_or((self.namespace, None), |(database, schema)| (Some(database), Some(schema)));
        let (default_catalog, default_schema) = match (address.platform().layout, &*address.kind) {
            (_, "postgres" | "redshift") => (database, schema.or(Some("public"))),
            // Here the two are an instance and a database.
            (_, "mssql") => (schema.or(database), Some("dbo")),
            (Layout::Tables(3), _) => (database, schema),
            _ => (None, database),
        };
        let analyser = Analyser { default_catalog, default_schema, ..Analyser::new(Dialect::of_kind(&address.kind)) };
        let mut paths = Vec::new();
        // The first fits where a value or a list does, and the second in `FETCH FIRST ?` or `numeric(?)`.
        let filled_with = |value| analyser.analyse(&PLACEHOLDER.replace_all(sql, value));
        let usual = filled_with("(NULL)");
        let other = usual.unread().next().map(|_| filled_with("1")).filter(|other| other.unread().next().is_none());
        for statement in other.unwrap_or(usual).statements {
            paths.extend(statement.reads.iter().map(|table| (Side::Upstream, table.path())));
            let lasting = statement.outputs.iter().filter(|output| statement.kind.moves_data() && !output.temporary);
            paths.extend(lasting.filter_map(|output| Some((Side::Downstream, output.table.as_ref()?.path()))));
        }
        if paths.is_empty() {
            paths.extend(self.named_use(sql, [default_catalog, default_schema]));
        }
        let mut uses: Vec<(Side, Arc<Name>)> = Vec::new();
        for (side, path) in
            paths.into_iter().filter(|(_, path)| check_name(&path.plain()).is_ok() && !is_system_table(path))
        {
            let own = (side, Arc::new(Name::Dataset { system: System::At(address.clone()), path }));
            if !uses.contains(&own) {
                uses.push(own);
            }
        }
        uses.into()
    }

    /// The table that the span itself names.
    fn named_use(&self, sql: &str, place: [Option<&str>; 2]) -> Option<(Side, Path)> {
        let operation = self.operation.or(sql.split_whitespace().next())?.to_lowercase();
        let is_among = |verbs: [&str; 8]| verbs.iter().any(|verb| operation.starts_with(verb));
        let side = if is_among(WRITES) { Side::Downstream } else { is_among(READS).then_some(Side::Upstream)? };
        // A dot in the name of MongoDB's collections separates nothing.
        let own = self
            .collection
            .map(|name| if self.system == "mongodb" { Path::single(name) } else { Path::parse(name) })?;
        let lacking = place.into_iter().take(3usize.saturating_sub(own.segments().len())).flatten();
        Some((side, Path::new(lacking.chain(own.segments().iter().map(String::as_str)))?))
    }
}

fn is_system_table(path: &Path) -> bool {
    let schema = path.segments().iter().rev().nth(1).map(|schema| schema.to_lowercase());
    schema.is_some_and(|schema| SYSTEM_SCHEMAS.contains(&&*schema))
        || path.last().starts_with("pg_")
        || path.last().eq_ignore_ascii_case("dual")
}

/// Two statements with the same result name the same tables. Where quotes could be misread, nothing is taken out.
fn without_literals(sql: &str) -> Vec<u8> {
    let (mut kept, mut quote) = (Vec::with_capacity(sql.len()), None);
    if sql.contains(['\\', '#']) || sql.contains("--") || sql.contains("$$") {
        return sql.into();
    }
    for byte in sql.bytes() {
        let is_literal = match quote {
            Some(b'\'') => byte != b'\'',
            Some(_) => false,
            None => byte.is_ascii_digit() && kept.last().is_some_and(|last| b" \n\t=<>(,".contains(last)),
        };
        quote = if quote == Some(byte) { None } else { quote.or(b"'\"`".contains(&byte).then_some(byte)) };
        kept.extend((!is_literal).then_some(byte));
    }
    if quote.is_some() { sql.into() } else { kept }
}
