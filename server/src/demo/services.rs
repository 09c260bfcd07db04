//! An hour in ACME's shop, as its two services trace it. What they write is what the warehouse loads each night.

use catchment_catalog::Viewer;
use catchment_harvest::Harvester;
use catchment_intake::traces::Encoding;
use serde_json::{Value, json};

const VISITS: u32 = 240;
const SERVER: u8 = 2;
const CLIENT: u8 = 3;
const PRODUCER: u8 = 4;

pub async fn trace(harvester: &Harvester, admin: &Viewer) -> anyhow::Result<()> {
    let (mut storefront, mut checkout) = (Vec::new(), Vec::new());
    for visit in 1..=VISITS {
        let span = |id: u8, parent: u8, kind: u8, pairs: &[(&str, &str)]| {
            let [id, parent] = [id, parent].map(|id| format!("{id:016x}"));
            json!({ "traceId": format!("{visit:032x}"), "spanId": id, "parentSpanId": parent, "kind": kind, "attributes": attributes(pairs) })
        };
        let statement = |id: u8, parent: u8, sql: &str| {
            let place = [
                ("db.system.name", "postgresql"),
                ("server.address", "shop-db.acme.example"),
                ("db.namespace", "shop"),
            ];
            span(id, parent, CLIENT, &[&place[..], &[("db.query.text", sql)]].concat())
        };
        let clicks = [
            ("messaging.system", "kafka"),
            ("server.address", "broker.acme.example"),
            ("messaging.destination.name", "storefront.clicks"),
        ];
        storefront.extend([
            span(1, 0, SERVER, &[("http.request.method", "GET"), ("url.path", &format!("/products/{visit}"))]),
            statement(2, 1, "SELECT * FROM products WHERE id = $1"),
            span(3, 1, PRODUCER, &clicks),
        ]);
        if visit % 6 == 0 {
            storefront.push(span(
                4,
                1,
                CLIENT,
                &[("http.request.method", "POST"), ("url.full", "https://checkout.acme.example/orders")],
            ));
            checkout.extend([
                span(5, 4, SERVER, &[("http.request.method", "POST"), ("http.route", "/orders")]),
                statement(6, 5, "INSERT INTO orders (customer_id) VALUES ($1)"),
                statement(7, 5, "INSERT INTO order_items (order_id, product_id) VALUES ($1, $2)"),
            ]);
        }
    }
    for (service, spans) in [("storefront", storefront), ("checkout", checkout)] {
        let resource = json!({ "attributes": attributes(&[("service.name", service)]) });
        let export = json!({ "resourceSpans": [{ "resource": resource, "scopeSpans": [{ "spans": spans }] }] });
        harvester.fold_spans(harvester.admit_spans(admin)?, Encoding::Json, export.to_string().into()).await?;
    }
    Ok(harvester.write_calls().await?)
}

fn attributes(pairs: &[(&str, &str)]) -> Value {
    pairs.iter().map(|(key, text)| json!({ "key": key, "value": { "stringValue": text } })).collect()
}
