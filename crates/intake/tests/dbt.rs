//! Imports of a small project made up for these tests.

use catchment_intake::dbt::{self, Summary, Target};
use catchment_model::{
    Error, NodeKind,
    facts::{Authority, Fact},
    naming::{Address, Name, System},
    observation::{Lineage, NodeReport, Observation, Scope, Slot, WriterIdentity},
};
use serde_json::{Value, json};

fn model(name: &str, materialized: &str, depends_on: &[&str], sql: &str) -> Value {
    json!({
        "resource_type": "model", "name": name, "package_name": "mill", "database": "dw", "schema": "m", "alias": name,
        "relation_name": format!("\"dw\".\"m\".\"{name}\""), "config": {"materialized": materialized},
        "depends_on": {"nodes": depends_on}, "compiled_code": sql,
    })
}

fn manifest() -> Value {
    let mut flour = model(
        "flour",
        "incremental",
        &["model.mill.milled"],
        "with __dbt__cte__milled as (select id, kg * 0.7 as kg from dw.m.sacks)
         select * from __dbt__cte__milled where id > (select max(id) from dw.m.flour)",
    );
    flour["description"] = json!("What was milled. ");
    flour["tags"] = json!(["daily"]);
    flour["group"] = json!("millers");
    flour["columns"] =
        json!({"kg": {"description": "Net weight", "tags": ["measure"]}, "gone": {"description": "Old"}});
    json!({
        "metadata": {
            "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
            "adapter_type": "postgres", "project_name": "mill", "generated_at": "2026-01-02T03:04:05Z",
        },
        "nodes": {
            "model.mill.bread": model("bread", "table", &["model.mill.flour"], "select * from dw.m.flour"),
            "model.mill.flour": flour,
            "model.mill.milled": model("milled", "ephemeral", &["model.mill.sacks"], "select id, kg from dw.m.sacks"),
            "model.mill.sacks": model("sacks", "view", &["source.mill.farm.grain"], "select * from dw.farm.grain"),
            "test.mill.unique_id": {
                "resource_type": "test", "name": "unique_id", "column_name": "id", "config": {"severity": "ERROR"},
                "file_key_name": "models.flour", "depends_on": {"nodes": ["model.mill.flour", "model.mill.sacks"]},
            },
        },
        "sources": {"source.mill.farm.grain": {
            "resource_type": "source", "name": "grain", "database": "dw", "schema": "farm", "identifier": "grain",
            "meta": {"owner": "Farm"},
        }},
        "exposures": {"exposure.mill.yield": {
            "name": "yield", "type": "dashboard", "owner": {"name": null, "email": "bo@example.com"},
            "depends_on": {"nodes": ["model.mill.milled", "model.mill.bread"]},
        }},
        "groups": {"group.mill.millers": {"name": "millers", "owner": {"name": "Millers"}}},
    })
}

fn catalog() -> Value {
    json!({"nodes": {}, "sources": {"source.mill.farm.grain": {"columns": {
        "kg": {"name": "kg", "index": 2, "type": "numeric"},
        "id": {"name": "id", "index": 1, "type": "bigint"},
        "moisture": {"name": "moisture", "index": 3, "type": "real"},
    }}}})
}

struct Import(Observation, Summary);

/// The other files are catalog.json, run_results.json and sources.json.
fn import(manifest: &Value, others: [Option<Value>; 3]) -> Import {
    let others = others.map(|file| file.map(|json| json.to_string()));
    let [catalog, run_results, sources] = others.each_ref().map(|text| text.as_deref().map(str::as_bytes));
    let manifest = manifest.to_string();
    let (observation, summary) =
        dbt::read(Target { manifest: manifest.as_bytes(), catalog, run_results, sources }, None).unwrap();
    Import(observation, summary)
}

fn last(report: &NodeReport) -> &str {
    let Name::Dataset { path, .. } = &report.name else { panic!("dbt reports only datasets") };
    path.last()
}

impl Import {
    fn node(&self, name: &str) -> &NodeReport {
        self.0.nodes.reports().iter().find(|report| last(report) == name).unwrap()
    }

    fn fact(&self, name: &str, aspect: &str) -> Option<(Authority, Value)> {
        let (authority, fact) = self.node(name).facts.iter().find(|(_, fact)| fact.aspect() == aspect)?;
        Some((*authority, json!(fact)[aspect].clone()))
    }

    /// Table edges and direct column edges, sorted.
    fn edges(&self) -> Vec<String> {
        let Lineage::Edges { into, replaces: Scope::Everything } = &self.0.lineage else {
            panic!("an import replaces all")
        };
        let name = |slot: Slot| last(&self.0.nodes[slot]);
        let mut edges = Vec::new();
        for (&target, sources) in into {
            edges.extend(sources.nodes.iter().map(|&source| format!("{} > {}", name(source), name(target))));
            edges.extend(sources.columns.iter().filter_map(|edge| {
                Some(format!(
                    "{}.{} > {}.{}",
                    name(edge.source),
                    edge.source_column,
                    name(target),
                    edge.target_column.as_ref()?
                ))
            }));
        }
        edges.sort();
        edges
    }
}

#[test]
fn models_are_traced_in_order_and_ephemeral_ones_are_bridged() {
    let import = import(&manifest(), [Some(catalog()), None, None]);
    let expected = "bread > yield, flour > bread, flour.id > bread.id, flour.kg > bread.kg, grain > sacks, \
        grain.id > sacks.id, grain.kg > sacks.kg, grain.moisture > sacks.moisture, \
        sacks > flour, sacks > yield, sacks.id > flour.id, sacks.kg > flour.kg";
    assert_eq!(import.edges().join(", "), expected);
    assert_eq!((import.1.models, import.1.ephemeral_models, import.1.edges), (4, 1, 5));
    assert!(import.1.diagnostics.is_empty());
    assert_eq!(import.0.nodes.reports().len(), 5);
}

#[test]
fn without_a_catalog_a_star_passes_on_the_columns_that_later_models_use() {
    let import = import(&manifest(), [None, None, None]);
    let from_grain: Vec<_> = import.edges().into_iter().filter(|edge| edge.starts_with("grain.")).collect();
    assert_eq!(from_grain, ["grain.id > sacks.id", "grain.kg > sacks.kg"]);
    assert_eq!(import.1.diagnostics.keys().collect::<Vec<_>>(), ["model.mill.sacks"]);
    assert_eq!(import.fact("sacks", "columns"), None);
    assert!(import.fact("sacks", "sql").unwrap().1["problems"][0].as_str().unwrap().contains("dw.farm.grain"));
}

#[test]
fn documentation_describes_but_creates_no_column() {
    let import = import(&manifest(), [Some(catalog()), None, None]);
    let said = |name, aspect| import.fact(name, aspect).unwrap().1;
    assert_eq!(import.fact("flour", "columns"), Some((Authority::Sql, json!([{"name": "id"}, {"name": "kg"}]))));
    assert_eq!(import.fact("grain", "columns").unwrap().0, Authority::Scan);
    assert_eq!(said("grain", "columns")[1], json!({"name": "kg", "type": "numeric"}));
    assert_eq!(said("flour", "column_descriptions"), json!({"gone": "Old", "kg": "Net weight"}));
    assert_eq!(said("flour", "column_tags"), json!({"kg": ["measure"]}));
    assert_eq!([said("flour", "description"), said("flour", "tags")], [json!("What was milled."), json!(["daily"])]);
    assert_eq!(
        ["flour", "grain", "yield"].map(|name| said(name, "owners")[0].clone()),
        ["Millers", "Farm", "bo@example.com"]
    );
    assert_eq!(
        ["description", "tags", "owners", "checks"].map(|aspect| import.fact("bread", aspect)),
        [None, None, None, None]
    );
    let kinds = ["sacks", "flour", "yield"].map(|name| import.node(name).kind.unwrap());
    assert_eq!(kinds, [NodeKind::View, NodeKind::Table, NodeKind::Dashboard]);
}

#[test]
fn outcomes_become_checks_on_the_table_under_test() {
    let run = |status| json!({"results": [{"unique_id": "test.mill.unique_id", "status": status, "failures": 3}]});
    let freshness = json!({"results": [{
        "unique_id": "source.mill.farm.grain", "status": "warn", "max_loaded_at": "2026-01-01T00:00:00Z",
        "criteria": {"warn_after": {"count": 12, "period": "hour"}},
    }]});
    let tested = import(&manifest(), [None, Some(run("fail")), Some(freshness)]);
    let check = |name| tested.fact(name, "checks").unwrap().1[0].clone();
    let failed = json!({"name": "unique_id", "column": "id", "passed": false, "severity": "error", "expected": null, "actual": "3 failing rows"});
    assert_eq!(check("flour"), failed);
    assert_eq!(
        (&check("grain")["passed"], &check("grain")["expected"]),
        (&json!(false), &json!("loaded within 12 hours"))
    );
    assert_eq!((tested.fact("sacks", "checks"), tested.1.checks), (None, 2));

    let compiled = import(&manifest(), [None, Some(run("success")), None]);
    assert_eq!(compiled.fact("flour", "checks"), None);
    assert_eq!(compiled.fact("flour", "properties").unwrap().1["tests not run"], "unique_id");
}

#[test]
fn a_model_that_cannot_be_read_keeps_its_declared_edges() {
    for (field, value) in
        [("compiled_code", json!("select (")), ("compiled_code", Value::Null), ("language", json!("python"))]
    {
        let mut manifest = manifest();
        manifest["nodes"]["model.mill.bread"][field] = value;
        let import = import(&manifest, [Some(catalog()), None, None]);
        assert_eq!(
            import.edges().iter().filter(|edge| edge.contains("> bread")).collect::<Vec<_>>(),
            ["flour > bread"]
        );
        assert_eq!(import.1.diagnostics.keys().collect::<Vec<_>>(), ["model.mill.bread"]);
    }
}

#[test]
fn a_snapshot_gains_the_columns_that_dbt_adds_and_a_cycle_ends() {
    let mut manifest = manifest();
    manifest["nodes"]["model.mill.flour"]["resource_type"] = json!("snapshot");
    manifest["nodes"]["model.mill.sacks"]["depends_on"]["nodes"] = json!(["model.mill.sacks"]);
    let import = import(&manifest, [Some(catalog()), None, None]);
    assert!(import.edges().contains(&"flour.dbt_valid_to > bread.dbt_valid_to".to_owned()));
    assert!(
        !import.node("bread").facts.iter().any(|(_, fact)| matches!(fact, Fact::Sql(sql) if !sql.problems.is_empty()))
    );
}

#[test]
fn the_writer_is_the_project_on_its_warehouse_in_every_version() {
    let read = |manifest: &Value, system| {
        let (observation, _) =
            dbt::read(Target { manifest: manifest.to_string().as_bytes(), ..Target::default() }, system).unwrap();
        let (WriterIdentity::Named { key, .. }, Name::Dataset { system, .. }) =
            (observation.writer.identity, observation.nodes.reports()[0].name.clone())
        else {
            panic!("a named writer of datasets")
        };
        (key, system)
    };
    let mut old = manifest();
    old["metadata"] = json!({
        "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v6.json",
        "adapter_type": "sqlserver", "project_id": "a90794a1d591a78fb8905e7870116ea1",
    });
    let production = System::Connection { name: "production".into(), kind: "postgres".into() };
    assert_eq!(read(&manifest(), Some("production")), ("mill@production".into(), production));
    assert_eq!(read(&old, None), ("mill@mssql".into(), System::At(Address::parse("mssql"))));
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    let refusal = |manifest: &Value, catalog: Option<&str>| {
        let manifest = manifest.to_string();
        match dbt::read(
            Target { manifest: manifest.as_bytes(), catalog: catalog.map(str::as_bytes), ..Target::default() },
            None,
        ) {
            Err(Error::Invalid(message)) => message,
            other => panic!("not refused: {other:?}"),
        }
    };
    let (mut too_old, mut malformed) = (manifest(), manifest());
    too_old["metadata"]["dbt_schema_version"] = json!("https://schemas.getdbt.com/dbt/manifest/v5.json");
    malformed["nodes"]["model.mill.bread"]["depends_on"]["nodes"] = json!(7);
    assert!(refusal(&too_old, None).contains("v6 to v12"));
    assert!(refusal(&malformed, None).starts_with("manifest.json: nodes.model.mill.bread.depends_on.nodes"));
    assert!(refusal(&manifest(), Some("{\"nodes\": {")).starts_with("catalog.json: "));
}
