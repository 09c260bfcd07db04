//! A dbt target folder as a source.

use catchment_model::{
    Error, NodeKind, Result,
    facts::{Authority, Fact},
    harvest::{File, Item, Reading},
    naming::{Name, System},
    observation::{Lineage, NodeReport},
    sql::Dialect,
};

use super::{Setting, gathering::identified};
use crate::dbt::{self, ID_PROPERTY};

pub fn read(files: &[File], setting: &Setting) -> Result<Reading> {
    let file = |name: &str| match files.iter().find(|file| file.path == name) {
        Some(File { text: None, .. }) => Err(Error::Invalid(format!("{name} could not be read as UTF-8 text"))),
        found => Ok(found.and_then(|file| file.text.as_deref()).map(str::as_bytes)),
    };
    let target = dbt::Target {
        manifest: file("manifest.json")?
            .ok_or_else(|| Error::Invalid("from.files: manifest.json is missing".into()))?,
        catalog: file("catalog.json")?,
        run_results: file("run_results.json")?,
        sources: file("sources.json")?,
    };
    let (observation, summary) = dbt::read(target, Some(&setting.connection))?;
    let into = if let Lineage::Edges { into, .. } = observation.lineage { into } else { Default::default() };
    let mut reading = Reading { nodes: observation.nodes, into, ..Reading::default() };
    for (slot, report) in reading.nodes.iter_mut() {
        let is_admitted =
            matches!(&report.name, Name::Dataset { path, .. } if setting.patterns.admits(path.segments()));
        let Some(key) = unique_id(report).filter(|_| is_admitted) else {
            report.facts.clear();
            reading.into.remove(&slot);
            continue;
        };
        // The project's own word, since before its first harvest there may be no connection to ask.
        let dialect = match &report.name {
            Name::Dataset { system: System::Connection { kind, .. }, .. } => Dialect::of_kind(kind),
            _ => Dialect::default(),
        };
        for (_, fact) in &mut report.facts {
            if let Fact::Sql(sql) = fact {
                *sql = identified(std::mem::take(sql), dialect);
            }
        }
        if let Some(problem) = summary.diagnostics.get(&key).and_then(|problems| problems.first()) {
            reading.problems.push(format!("{key}: {problem}"));
        }
        let item = Item { kind: report.kind.unwrap_or(NodeKind::Table), part: vec![key.clone()], key: Some(key) };
        report.facts.push((Authority::Sql, Fact::Item(item)));
    }
    Ok(reading)
}

fn unique_id(report: &NodeReport) -> Option<String> {
    let id_in =
        |fact: &Fact| if let Fact::Properties(properties) = fact { properties.get(ID_PROPERTY).cloned() } else { None };
    report.facts.iter().find_map(|(_, fact)| id_in(fact))
}
