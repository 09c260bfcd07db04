use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_transformer_stands_between_its_tables_and_its_declaration_is_replaced() {
    let server = Server::start();
    server.emit(made("b", &["other"], 1));
    server.collect([transformer("load", &["a"], &["b"])]).ok();
    assert_eq!(server.calls(&table("b")), ["a > nightly.load × null", "nightly.load > b × null", "other > b × null"]);
    let id = server.entity(&oddrn("a"))["id"].clone();

    server.collect([odd_table("a", &["id"]), transformer("load", &[], &[])]).ok();
    assert_eq!((server.edges(&table("b"), &[]), &server.entity(&oddrn("a"))["id"]), (vec!["other>b".to_owned()], &id));
    let changes = server.changes(&table("a"));
    server.collect([odd_table("a", &["id"])]).ok();
    assert_eq!(server.changes(&table("a")), changes);
}

#[test]
fn oddrns_are_the_nodes_that_openlineage_names() {
    let server = Server::start();
    let cases = [
        ("//postgresql/host/DB:5432/databases/dw/schemas/s/views/v", "postgres://db", "dw.s.v"),
        ("//mysql/host/my/databases/shop/tables/t", "mysql://my:3306", "shop.t"),
        (
            "//snowflake/host/acme-x1.snowflakecomputing.com/databases/DW/schemas/S/tables/T",
            "snowflake://acme-x1",
            "dw.s.t",
        ),
        ("//trino/host/tr:8443/catalogs/hive/schemas/s/tables/t", "trino://tr:8443", "hive.s.t"),
        ("//bigquery_storage/cloud/gcp/project/p/datasets/d/tables/t", "bigquery", "p.d.t"),
        ("//s3/cloud/aws/buckets/lake/keys/raw\\\\a.csv", "s3://lake", "raw/a.csv"),
        ("//s3/cloud/aws/account/buckets/lake/keys/raw/b.csv", "s3://lake", "raw/b.csv"),
        ("//s3-custom/endpoint/minio/buckets/own/keys/c", "s3a://own", "/c"),
        ("//kafka/host/k1:9092,k2:9092/clusters/k1:9092,k2:9092/topics/a.b", "kafka://k1", "a.b"),
        ("//kafka/host/k1/topics/c", "kafka://k1:9092", "c"),
    ];
    for (oddrn, namespace, name) in cases {
        server.collect([entity(oddrn, "TABLE", json!({ "dataset": {} }))]).ok();
        let facets = json!({ "documentation": { "description": name } });
        server
            .emit(json!({ "eventTime": now(), "dataset": { "namespace": namespace, "name": name, "facets": facets } }));
        assert_eq!(server.fetch_entity(oddrn)["description"], name, "{oddrn}");
    }
}

#[test]
fn sql_gives_column_lineage_against_columns_from_any_chunk() {
    let server = Server::start();
    server.collect([odd_table("orders", &["id", "amount"])]).ok();
    let mut view = odd_table("paid", &["id", "amount", "rate"]);
    (view["type"], view["data_transformer"]) = (json!("VIEW"), json!({ "sql": "SELECT o.*, rate FROM orders o, fx" }));
    let mut job = transformer("sum", &["paid"], &["totals"]);
    job["data_transformer"]["sql"] = json!("INSERT INTO totals (total) SELECT sum(amount * rate) FROM paid");
    server.collect([job, view, odd_table("fx", &["rate"])]).ok();
    assert_eq!(
        server.edges(&column("totals", "total"), &[]),
        ["fx.rate>paid.rate", "orders.amount>paid.amount", "paid.amount>totals.total", "paid.rate>totals.total"]
    );
}

#[test]
fn entities_of_every_class_have_their_place() {
    let server = Server::start();
    let (board, model, experiment) = (
        "//superset/host/bi/dashboards/12",
        "//sagemaker/cloud/aws/account/1/region/r/artifacts/m",
        "//sagemaker/cloud/aws/account/1/region/r/experiments/e",
    );
    let (key, call) = (format!("{}/relationships/fk", oddrn("a")), "//http/host/api/method/get/path/\\\\rates");
    let details = json!({ "source_dataset_field_oddrns_list": [format!("{}/columns/b_id", oddrn("a"))], "cardinality": "ONE_TO_EXACTLY_ONE" });
    let metadata =
        json!([{ "metadata": { "engine": "heap", "view_sql": "SELECT 1", "url": "postgres://ann:hunter2@db/dw" } }]);
    let mut nested = odd_table("a", &["address", "city"]);
    nested["dataset"]["field_list"][1]["parent_field_oddrn"] = nested["dataset"]["field_list"][0]["oddrn"].clone();
    (nested["metadata"], nested["owner"], nested["tags"]) = (metadata, json!("ann"), json!([{ "name": "gold" }]));
    let group = |members: &[&str]| {
        entity(experiment, "ML_EXPERIMENT", json!({ "data_entity_group": { "entities_list": members } }))
    };
    server.collect([group(&[model, board])]).ok();
    server.collect([
        nested,
        entity(board, "DASHBOARD", json!({ "name": "Sales", "data_consumer": { "inputs": [oddrn("a")] } })),
        entity(model, "ML_MODEL_ARTIFACT", json!({ "data_consumer": { "inputs": [oddrn("a")] } })),
        entity(call, "API_CALL", json!({ "data_input": { "outputs": [oddrn("a")] } })),
        entity(&key, "ENTITY_RELATIONSHIP", json!({ "data_relationship": { "source_dataset_oddrn": oddrn("a"), "target_dataset_oddrn": oddrn("b"), "details": details } })),
    ]).ok();

    let server = server.crash_and_restart();
    let a = server.fetch(&table("a"));
    assert_eq!(server.calls(&table("a")), ["a > Sales × null", "a > m × null", "api GET /rates > a × null"]);
    assert_eq!(
        (each(&a["columns"], "name"), each(&a["member_of"], "type")),
        (vec!["address".into(), "address.city".into()], vec!["relationship".into()])
    );
    assert_eq!(
        [&a["owners"], &a["tags"], &a["properties"]],
        [&json!(["ann"]), &json!(["gold"]), &json!({ "engine": "heap", "url": "postgres://db/dw" })]
    );
    assert_eq!(
        (&server.fetch_entity(&key)["properties"]["source columns"], server.search("sales")),
        (&json!("b_id"), vec!["Sales".to_owned()])
    );
    assert_eq!(each(&server.fetch_entity(experiment)["members"], "type"), ["dashboard", "ml_model"]);
    server.collect([group(&[model])]).ok();
    assert_eq!(
        server.get("/ingestion/entities/degs/children", &[("oddrn", experiment)]).ok(),
        json!({ "items": [{ "oddrn": model, "type": "ML_MODEL_ARTIFACT" }] })
    );
}

#[test]
fn runs_may_come_first_and_a_tests_latest_marks_its_datasets() {
    let server = Server::start();
    let test = "//great_expectations/suites/s/types/not_null";
    let run = |block: &str, of: &str, at: u32, status: &str| {
        let parent = block.replace("_run", "_oddrn").replace("data_transformer", "transformer");
        entity(
            &format!("{of}/runs/{at}"),
            "JOB_RUN",
            json!({ block: { parent: of, "start_time": minute(at), "end_time": minute(at + 1), "status": status, "status_reason": "why" } }),
        )
    };
    let declared = |tables: &[String]| {
        entity(test, "JOB", json!({ "data_quality_test": { "suite_name": "s", "dataset_list": tables } }))
    };
    let passed = |name: &str| {
        Value::from_iter(list(&server.fetch(&table(name))["checks"]).iter().map(|check| check["passed"].clone()))
    };
    server
        .collect([run("data_quality_test_run", test, 5, "FAILED"), run("data_quality_test_run", test, 1, "SUCCESS")])
        .ok();
    server.collect([declared(&[oddrn("a"), oddrn("b")]), transformer("load", &["a"], &["b"])]).ok();
    assert_eq!([passed("a"), passed("b")], [json!([false]), json!([false])]);
    let (name, outsider) =
        (server.fetch(&table("a"))["checks"][0]["name"].to_string(), server.user("outsider", &["db:5432"], &["read"]));
    for route in ["/api/v1/fetch", "/api/v1/history"] {
        let tells = |client: &Client| client.get(route, &[("reference", &table("a"))]).ok().to_string().contains(&name);
        assert_eq!((tells(&server), tells(&outsider)), (true, false), "{route}");
    }
    server.collect([declared(&[oddrn("a")])]).ok();
    server
        .collect([
            run("data_quality_test_run", test, 9, "SUCCESS"),
            run("data_transformer_run", &task("load"), 1, "BROKEN"),
        ])
        .ok();
    assert_eq!([passed("a"), passed("b")], [json!([true]), json!([])]);

    let job = server.entity(&task("load"))["reference"].clone();
    let runs = server.get("/api/v1/runs", &[("reference", job.as_str().unwrap())]).ok();
    assert_eq!(
        [&runs["total"], &runs["runs"][0]["state"], &runs["runs"][0]["error"]],
        [&json!(1), &json!("failed"), &json!("why")]
    );
    assert_eq!(
        server.get("/api/v1/health", &[("reference", &table("b"))]).ok()["troubles"][0]["trouble"],
        "failed_run"
    );
}

#[test]
fn chunks_may_be_sent_at_once() {
    let server = Server::start();
    std::thread::scope(|scope| {
        for chunk in 0..6 {
            let client = Client::clone(&server);
            scope.spawn(move || {
                client
                    .collect((0..20).map(|n| transformer(&format!("t{chunk}_{n}"), &["hub"], &[&format!("out{n}")])))
                    .ok()
            });
        }
    });
    assert_eq!(list(&server.walk(&table("hub"), &[])["nodes"]).len(), 1 + 120 + 20);
}

#[test]
fn a_bad_or_forbidden_payload_is_refused_whole_in_odds_words() {
    let server = Server::start();
    let message = |reply: Reply, status: u16| {
        assert_eq!(reply.problem(status), reply.json()["message"]);
        reply.problem(status)
    };
    message(server.anonymous().collect([odd_table("a", &[])]), 401);
    message(server.anonymous().post("/api/collectors", json!({ "name": "c" })), 401);
    assert_eq!(message(server.collect([]), 400), "items: there are none");
    let blockless = entity(&oddrn("b"), "TABLE", json!({}));
    assert_eq!(
        message(server.collect([odd_table("a", &[]), blockless]), 400),
        "items[1]: an entity of the type TABLE needs dataset"
    );
    assert!(
        message(server.collect([entity("orders", "TABLE", json!({}))]), 400)
            .starts_with("items[0].oddrn: \"orders\" is not an ODDRN")
    );
    let narrow = server.user("narrow", &["db:5432"], &["ingest"]);
    message(narrow.collect([odd_table("a", &[]), transformer("load", &["a"], &[])]), 403);
    server.get("/api/v1/fetch", &[("reference", &table("a"))]).problem(404);
}

#[test]
fn an_admins_collector_may_only_ingest() {
    let server = Server::start();
    let made = server.post("/api/collectors", json!({ "name": "pg", "description": null })).ok();
    let collector = Client::new(&server.url, made["token"]["value"].as_str());
    assert_eq!(
        collector.get("/api/identity/whoami", &[]).ok()["identity"],
        json!({ "username": "odd:pg", "permissions": ["INGEST"] })
    );
    server.post("/api/datasources", json!({ "oddrn": ODD_SOURCE, "name": "Old", "namespace_name": "Sales" })).ok();
    collector.post("/ingestion/datasources", json!({ "items": [{ "oddrn": ODD_SOURCE, "name": "Warehouse" }] })).ok();
    let listed = server.get("/api/datasources", &[("page", "1"), ("size", "1000")]).ok();
    assert_eq!([&listed["items"][0]["name"], &listed["items"][0]["namespace"]["name"]], ["Warehouse", "Sales"]);
    assert_eq!(server.user("other", &["etl"], &["read"]).get("/api/datasources", &[]).ok()["page_info"]["total"], 0);

    let profile = json!({ "items": [{ "dataset_oddrn": oddrn("a"), "fields": { "id": { "nulls": 0 } } }] });
    assert_eq!(collector.post("/ingestion/entities/datasets/stats", profile).status, 201);
    assert_eq!(server.fetch(&table("a"))["facets"]["odd_field_statistics"]["id"]["nulls"], 0);
}

#[test]
fn import_takes_payloads_beside_events() {
    let server = Server::start();
    server.write(
        "in/odd.json",
        json!({ "data_source_oddrn": ODD_SOURCE, "items": [transformer("load", &["a"], &["b"])] }).to_string(),
    );
    server.write("in/sources.json", json!([{ "oddrn": ODD_SOURCE, "name": "Warehouse" }]).to_string());
    server.write("in/event.json", made("c", &["b"], 1).0.to_string());
    assert_eq!(
        text(&server.cli(&["import", "in"]).stdout),
        "Imported 1 event and 1 ODD item and 1 ODD data source from 3 files.\n"
    );
    assert_eq!(server.edges(&table("c"), &[]).len(), 3);
}
