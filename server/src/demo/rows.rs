//! Rows that can be traced: items from a drive and a CRM with entities over them, and a flow that stamps customers.

use anyhow::ensure;
use catchment_catalog::Viewer;
use catchment_engine::Engine;
use catchment_model::scripts::{RunRequest, ScriptEdit, ScriptState};
use serde_json::json;

use super::warehouse::run_script;

pub async fn build(engine: &Engine, admin: &Viewer) -> anyhow::Result<()> {
    let file = |id, name, supplier, total| json!({ "id": id, "name": name, "supplier": supplier, "total": total });
    let account = |id, name, city| json!({ "id": id, "name": name, "city": city });
    let customer = |id, name, email| json!({ "id": id, "name": name, "email": email });
    let landings = [
        (
            "drive",
            "file",
            [
                file("f_88", "po-1042.pdf", "Blue Harbor Wholesale", 18_400),
                file("f_61", "po-1017.pdf", "Blue Harbor Wholesale", 7_250),
                file("f_93", "po-1050.pdf", "Fern Valley Growers", 3_120),
            ],
        ),
        (
            "crm",
            "account",
            [
                account("0017", "Blue Harbor Wholesale", "Portland"),
                account("0023", "blue-harbor wholesale", "Portland"),
                account("0031", "Fern Valley Growers", "Salem"),
            ],
        ),
        (
            "shop",
            "customer",
            [
                customer(1, "Alice", " Alice@Example.com"),
                customer(2, "Bob", "bob@example.com"),
                customer(3, "Carol", "unknown"),
            ],
        ),
    ];
    for (source, table, items) in landings {
        let request = json!({ "connection": "acme", "source": source, "table": table, "items": items });
        engine.land(admin, serde_json::from_str(&request.to_string())?).await?;
    }
    run_script(engine, admin, include_str!("records.sql")).await?;
    let edit = ScriptEdit {
        connection: "acme".into(),
        name: "load-customers".into(),
        source: include_str!("customers.flow.json").into(),
        is_flow: true,
        ..ScriptEdit::default()
    };
    let reference = engine.save_script(admin, edit).await?.summary.link.reference.to_string();
    let run = engine.run_script(admin, RunRequest { reference, ..RunRequest::default() }).await?;
    ensure!(run.state == ScriptState::Succeeded, "the demo's flow failed: {:?}", run.report);
    Ok(())
}
