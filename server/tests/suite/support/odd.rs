//! ODD's entities, on the database that `table` names.

use serde_json::{Value, json};

use super::{Client, Reply};

pub const ODD_SOURCE: &str = "//postgresql/host/db/databases/dw";

pub fn oddrn(table: &str) -> String {
    format!("{ODD_SOURCE}/schemas/public/tables/{table}")
}

/// With the explicit nulls that collectors send.
pub fn entity(oddrn: &str, kind: &str, blocks: Value) -> Value {
    let name = oddrn.rsplit('/').next();
    let mut entity = json!({ "oddrn": oddrn, "name": name, "type": kind, "description": null, "tags": null, "metadata": null, "dataset": null });
    entity.as_object_mut().unwrap().extend(blocks.as_object().unwrap().clone());
    entity
}

pub fn odd_table(name: &str, columns: &[&str]) -> Value {
    let field = |column: &&str| json!({ "oddrn": format!("{}/columns/{column}", oddrn(name)), "name": column, "type": { "type": "TYPE_INTEGER", "logical_type": null } });
    entity(
        &oddrn(name),
        "TABLE",
        json!({ "dataset": { "parent_oddrn": null, "field_list": Value::from_iter(columns.iter().map(field)) } }),
    )
}

pub fn task(name: &str) -> String {
    format!("//airflow/host/etl/dags/nightly/tasks/{name}")
}

pub fn transformer(name: &str, inputs: &[&str], outputs: &[&str]) -> Value {
    let [inputs, outputs] = [inputs, outputs].map(|tables| Vec::from_iter(tables.iter().copied().map(oddrn)));
    entity(&task(name), "JOB", json!({ "data_transformer": { "inputs": inputs, "outputs": outputs, "sql": null } }))
}

impl Client {
    pub fn collect(&self, items: impl IntoIterator<Item = Value>) -> Reply {
        self.post("/ingestion/entities", json!({ "data_source_oddrn": ODD_SOURCE, "items": Value::from_iter(items) }))
    }

    #[track_caller]
    pub fn entity(&self, oddrn: &str) -> Value {
        self.get("/api/dataentities", &[("oddrn", oddrn)]).ok()
    }

    #[track_caller]
    pub fn fetch_entity(&self, oddrn: &str) -> Value {
        self.fetch(self.entity(oddrn)["reference"].as_str().unwrap())
    }
}
