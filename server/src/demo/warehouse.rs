//! What ACME does within Catchment itself: statements, an upload, a weekly script and a table over its export. Each of
//! them records its own edges.

use anyhow::ensure;
use catchment_catalog::Viewer;
use catchment_engine::Engine;
use catchment_model::{
    connection::EMBEDDED,
    files::{ReadOptions, Register, Upload},
    query::QueryRequest,
    scripts::{Publication, RunRequest, Schedule, ScriptEdit, ScriptState},
};
use futures_util::{StreamExt, stream};
use serde_json::json;

pub async fn build(engine: &Engine, admin: &Viewer) -> anyhow::Result<()> {
    for (connection, catalog) in [("acme", "warehouse"), ("scratch", "scratch")] {
        engine
            .put_connection(
                admin,
                connection,
                serde_json::from_value(json!({ "kind": EMBEDDED, "catalogs": [catalog] }))?,
            )
            .await?;
    }
    run_script(engine, admin, include_str!("warehouse.sql")).await?;
    let table = Some("scratch.uploads.admin_supplier_price_sheet".into());
    let upload = Upload { connection: "scratch".into(), name: "blue-harbor-quotes.csv".into(), table };
    engine.upload(admin, upload, ReadOptions::default(), stream::iter([Ok(price_sheet().into())]).boxed()).await?;

    let edit = ScriptEdit {
        connection: "scratch".into(),
        name: "acme-supplier-margin".into(),
        source: include_str!("supplier-margin.rhai").into(),
        schedule: Some(Schedule { cron: "0 6 * * MON".into(), time_zone: "America/New_York".into() }),
        ..ScriptEdit::default()
    };
    let reference = engine.save_script(admin, edit).await?.summary.link.reference.to_string();
    engine.publish_script(admin, &Publication { reference: reference.clone(), is_published: true }).await?;
    let run = engine.run_script(admin, RunRequest { reference, ..RunRequest::default() }).await?;
    let report = run.report.unwrap_or_default();
    ensure!(run.state == ScriptState::Succeeded, "the demo's script failed: {}", report.error.unwrap_or_default());

    let (reference, table) =
        (report.exports[0].link.reference.to_string(), "scratch.uploads.admin_supplier_margin_by_category".into());
    engine.register(admin, Register { reference, table, ..Register::default() }).await?;
    Ok(())
}

pub async fn run_script(engine: &Engine, admin: &Viewer, script: &str) -> anyhow::Result<()> {
    for sql in script.split_terminator(";\n").map(str::trim) {
        engine
            .execute(admin, QueryRequest { connection: "acme".into(), sql: sql.into(), ..QueryRequest::default() })
            .await?;
    }
    Ok(())
}

/// As the supplier's spreadsheet saves it. Some categories rise more than others.
fn price_sheet() -> String {
    let quote = |product: u64| {
        let cost = (400 + product * 7919 % 2600) * (58 + product * 31 % 17) / 100;
        let cents = cost * (115 - product % 10 * 2) / 100;
        format!("SKU-{product:04};{},{:02}\r\n", cents / 100, cents % 100)
    };
    format!(
        "\u{feff}Blue Harbor Wholesale: next month's prices\r\n\r\nSKU;Quoted cost\r\n{}",
        String::from_iter((1..=60).map(quote))
    )
}
