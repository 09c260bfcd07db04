//! The outcomes of tests and freshness checks, on the tables that they are about.

use std::collections::{BTreeMap, HashMap};

use catchment_model::{
    facts::{Authority, Check, Fact},
    observation::Slot,
};

use super::{
    artifacts::{Manifest, Outcome, Outcomes, Resource},
    warehouse::Warehouse,
};

/// Gives the number of outcomes. A test with none has neither passed nor failed, so it is listed as a property.
pub fn record(manifest: &Manifest, runs: &Outcomes, freshness: &Outcomes, warehouse: &mut Warehouse) -> usize {
    let outcomes: HashMap<_, _> = runs.results.iter().map(|outcome| (&outcome.unique_id, outcome)).collect();
    let (mut checks, mut not_run) = (BTreeMap::<Slot, Vec<_>>::new(), BTreeMap::<Slot, Vec<_>>::new());
    for (id, test) in manifest.nodes.iter().filter(|(_, node)| node.resource_type == "test") {
        let check = outcomes.get(id).and_then(|outcome| test_check(test, outcome));
        for (_, slot) in subjects(test, manifest).into_iter().filter_map(|id| warehouse.relation(id)) {
            match &check {
                Some(check) => checks.entry(slot).or_default().push(check.clone()),
                None => not_run.entry(slot).or_default().push(test.name.as_str()),
            }
        }
    }
    for outcome in &freshness.results {
        if let Some((_, slot)) = warehouse.relation(&outcome.unique_id) {
            checks.entry(slot).or_default().push(freshness_check(outcome));
        }
    }
    for (slot, names) in not_run {
        for (_, fact) in &mut warehouse.nodes[slot].facts {
            if let Fact::Properties(properties) = fact {
                properties.insert("tests not run".to_owned(), names.join(", "));
            }
        }
    }
    let count = checks.values().map(Vec::len).sum();
    checks.into_iter().for_each(|(slot, checks)| warehouse.state(slot, Authority::Sql, Fact::Checks(checks)));
    count
}

/// The resource under which a test was declared or, for a test in a file of its own, all that it reads.
fn subjects<'m>(test: &'m Resource, manifest: &Manifest) -> Vec<&'m String> {
    let declared_under = test.file_key_name.as_deref().and_then(|key| key.split_once('.')).map(|(_, name)| name);
    let is_declarer = |id: &&String| {
        let is_source =
            declared_under.is_some_and(|name| id.starts_with("source.") && id.split('.').nth(2) == Some(name));
        is_source || manifest.resource(id).is_some_and(|resource| Some(&*resource.name) == declared_under)
    };
    let mut subjects: Vec<_> =
        match test.attached_node.as_ref().or_else(|| test.depends_on.nodes.iter().rfind(is_declarer)) {
            Some(declarer) => vec![declarer],
            None => test.depends_on.nodes.iter().collect(),
        };
    subjects.sort_unstable();
    subjects.dedup();
    subjects
}

/// `dbt compile` also lists tests, as `success`, without running them.
fn test_check(test: &Resource, outcome: &Outcome) -> Option<Check> {
    matches!(&*outcome.status, "pass" | "warn" | "fail" | "error").then(|| Check {
        name: test.name.clone(),
        column: test.column_name.clone(),
        passed: outcome.status == "pass",
        severity: if outcome.status == "warn" {
            Some("warn".to_owned())
        } else {
            test.config.severity.as_deref().map(str::to_lowercase)
        },
        expected: None,
        actual: outcome.failures.map(|rows| format!("{rows} failing rows")).or_else(|| outcome.message.clone()),
    })
}

fn freshness_check(outcome: &Outcome) -> Check {
    let limit = |name: &str| {
        let limit = &outcome.criteria[name];
        Some(format!("loaded within {} {}s", limit["count"].as_i64()?, limit["period"].as_str()?))
    };
    let is_error = outcome.status.contains("error");
    let [first, second] = if is_error { ["error_after", "warn_after"] } else { ["warn_after", "error_after"] };
    Check {
        name: "freshness".to_owned(),
        column: None,
        passed: outcome.status == "pass",
        severity: Some(if is_error { "error" } else { "warn" }.to_owned()),
        expected: limit(first).or_else(|| limit(second)),
        actual: outcome
            .max_loaded_at
            .as_ref()
            .map(|time| format!("loaded at {time}"))
            .or_else(|| outcome.message.clone()),
    }
}
