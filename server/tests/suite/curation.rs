//! Stewards' edits, their history, and what search and the glossary make of them.

use serde_json::{Value, json};

use crate::support::*;

fn with_table() -> Server {
    let server = Server::start();
    server.emit(
        made("t", &["a"], 1)
            .output("schema", schema(&["id", "Email"]))
            .output("documentation", json!({ "description": "From the job." })),
    );
    server
}

#[test]
fn every_aspect_can_be_set_on_a_dataset_and_on_a_column() {
    let server = with_table();
    for (aspect, value) in [
        ("description", json!("**Bold**")),
        ("tags", json!(["pii", "gold"])),
        ("glossary_terms", json!(["Customer"])),
        ("owners", json!(["team:crm"])),
        ("domain", json!("Sales")),
        ("groups", json!(["Board pack"])),
        ("properties", json!({ "retention": "90 days" })),
        ("links", json!([{ "title": "Wiki", "url": "https://wiki.example/t" }])),
        ("deprecation", json!("Use u.")),
        ("documents", json!([{ "title": "Runbook", "category": "ops", "body": "Restart it." }])),
    ] {
        server.curate(&table("t"), aspect, value.clone());
        server.curate(&column("t", "email"), aspect, value.clone());
        let record = server.fetch(&table("t"));
        assert_eq!((&record[aspect], &record["columns"][1][aspect]), (&value, &value));
        assert_ne!(record["columns"][0][aspect], value);
    }
}

#[test]
fn a_bad_edit_is_refused_with_its_cause() {
    let server = with_table();
    let edit = |client: &Client, reference: &str, aspect: &str, value: Value| {
        client.put("/api/v1/curation", json!({ "reference": reference, "aspect": aspect, "value": value }))
    };
    for (aspect, value, expected) in [
        ("colour", json!("red"), "unknown variant `colour`"),
        ("tags", json!("pii"), "tags takes a list of names"),
        ("links", json!([{ "url": "javascript:alert(1)" }]), "must start with https://"),
        ("description", json!("x".repeat(300_000)), "limit of 256 KiB"),
    ] {
        let detail = edit(&server, &table("t"), aspect, value).problem(400);
        assert!(detail.contains(expected), "{detail}");
    }
    assert!(
        server
            .put("/api/v1/curation", json!({ "reference": table("t"), "aspect": "description" }))
            .problem(400)
            .contains("`value`")
    );
    edit(&server, &column("t", "ghost"), "tags", json!([])).problem(404);
    edit(&server.user("reader", &["*"], &["read"]), &table("t"), "tags", json!([])).problem(403);
    edit(&server.user("outsider", &["etl"], &["read", "curate"]), &table("t"), "tags", json!([])).problem(404);
}

#[test]
fn of_editors_who_saw_the_same_value_exactly_one_wins() {
    let server = with_table();
    let admin: &Client = &server;
    let edit = |text: String, expect: Value| {
        admin.put(
            "/api/v1/curation",
            json!({ "reference": table("t"), "aspect": "description", "value": text, "expect": expect }),
        )
    };
    edit("Mine.".into(), Value::Null).problem(409);
    let statuses: Vec<u16> = std::thread::scope(|threads| {
        let editors: Vec<_> =
            (0..6).map(|n| threads.spawn(move || edit(format!("v{n}"), json!("From the job.")).status)).collect();
        editors.into_iter().map(|editor| editor.join().unwrap()).collect()
    });
    assert_eq!(statuses.iter().filter(|&&status| status == 409).count(), 5);
    assert_eq!(
        server.fetch(&table("t"))["description"],
        format!("v{}", statuses.iter().position(|&status| status == 200).unwrap())
    );
}

#[test]
fn a_rollback_is_a_change_and_is_refused_once_the_value_has_moved_on() {
    let server = with_table();
    let description = || server.fetch(&table("t"))["description"].take();
    server.curate(&table("t"), "description", json!("One."));
    let then = now();
    server.curate(&table("t"), "description", json!("Two."));
    assert!(server.roll_back(&table("t"), 1).problem(409).contains("changed again"));
    server.roll_back(&table("t"), 0).ok();
    assert_eq!(description(), "One.");
    let changes = server.get("/api/v1/history", &[("reference", &table("t"))]).ok()["changes"].take();
    assert_eq!(
        (&changes[0]["rolls_back"], &changes[0]["old"], &changes[0]["by"]),
        (&changes[1]["number"], &json!("Two."), &json!("admin"))
    );

    // Rolling back the first edit hands the description back to the job.
    server.roll_back(&table("t"), 2).ok();
    server.emit(made("t", &["a"], 2).output("documentation", json!({ "description": "Newer." })));
    assert_eq!(description(), "Newer.");
    server.roll_back(&table("t"), 0).ok();
    assert_eq!(description(), "From the job.");
    assert_eq!(
        server.get("/api/v1/fetch", &[("reference", &table("t")), ("as_of", &then)]).ok()["description"],
        "One."
    );
}

#[test]
fn ingestion_drops_and_renames_never_undo_curation() {
    let server = with_table();
    let tagged = |at| {
        made("t", &["a"], at).output("tags", json!({ "tags": [{ "key": "raw" }] })).output("schema", schema(&["EMAIL"]))
    };
    server.emit(tagged(2));
    server.curate(&table("t"), "tags", json!([]));
    server.curate(&column("t", "email"), "description", json!("Mine."));
    server.emit(made("t", &[], 3).dropping());
    server.emit(made("t", &["a"], 4).output("schema", schema(&["other"])));
    server.emit(tagged(5).output("tags", json!({ "tags": [{ "key": "fresh" }] })));
    server.emit(made("u", &[], 6).renaming("t"));
    for name in ["t", "u"] {
        let record = server.fetch(&table(name));
        assert_eq!((&record["tags"], &record["columns"][0]["description"]), (&json!([]), &json!("Mine.")), "{name}");
    }
}

#[test]
fn a_bulk_edit_changes_all_or_none() {
    let server = with_table();
    server.curate(&table("t"), "tags", json!(["old", "kept"]));
    let bulk = |references: &[String]| {
        server.post(
            "/api/v1/curation/bulk",
            json!({ "references": references, "aspect": "tags", "add": ["new"], "remove": ["OLD"] }),
        )
    };
    bulk(&[table("t"), table("ghost")]).problem(404);
    assert_eq!(server.fetch(&table("t"))["tags"], json!(["old", "kept"]));
    assert_eq!(bulk(&[table("t"), table("a"), table("t")]).ok()["changed"], 2);
    assert_eq!(
        [server.fetch(&table("t"))["tags"].take(), server.fetch(&table("a"))["tags"].take()],
        [json!(["kept", "new"]), json!(["new"])]
    );
}

#[test]
fn search_finds_an_edit_at_once_and_narrows_by_label_and_lineage() {
    let server = with_table();
    server.emit(made("other/report", &["t"], 2));
    server.curate(&table("t"), "documents", json!([{ "title": "Runbook", "body": "Beware the quokka." }]));
    server.curate(&column("t", "email"), "tags", json!(["PII"]));
    server.curate(&table("a"), "owners", json!(["Data platform"]));
    server.curate(&table("a"), "domain", json!("Sales"));
    server.curate(&table("other/report"), "glossary_terms", json!(["Churn"]));
    for (words, expected) in [
        ("quokka", &["t"][..]),
        ("tag:pii", &["t"]),
        ("owner:\"data platform\" domain:sales", &["a"]),
        ("term:churn connection:other:5432", &["report"]),
        ("term:churn connection:db:5432", &[]),
        ("kind:job report", &["make_report"]),
        ("upstream:report", &["a", "t"]),
        (&format!("downstream:{} quokka", table("a")), &["t"]),
    ] {
        assert_eq!(server.search(words), expected, "{words}");
    }
    let hit = &server.get("/api/v1/search", &[("tag", "pii")]).ok()["hits"][0];
    assert_eq!((&hit["upstream"], &hit["downstream"]), (&json!(1), &json!(1)));
}

#[test]
fn the_glossary_lists_definitions_and_what_carries_them_within_reach() {
    let server = with_table();
    server.emit(made("vault/v", &[], 1));
    let define = |value: Value, expect: Value| {
        server.put("/api/v1/labels", json!({ "kind": "term", "name": "Customer", "value": value, "expect": expect }))
    };
    define(json!({ "description": "Someone who paid.", "parent": "Party" }), Value::Null).ok();
    define(json!({ "description": "Anyone." }), Value::Null).problem(409);
    let misplaced = json!({ "kind": "term", "name": "Customer", "description": "Anyone." });
    assert!(server.put("/api/v1/labels", misplaced).problem(400).contains("description"));
    server.curate(&column("t", "email"), "glossary_terms", json!(["customer"]));
    server.curate(&table("vault/v"), "glossary_terms", json!(["Customer", "Secret"]));

    let terms = |client: &Client| {
        list(&client.get("/api/v1/labels", &[("kind", "term")]).ok()["labels"])
            .iter()
            .map(|term| format!("{} {}", term["name"], term["carriers"]))
            .collect::<Vec<_>>()
    };
    let analyst = server.user("analyst", &["db:5432/dw.public.?", "!*/dw.public.[", "vault:5432/DW.*"], &["read"]);
    assert_eq!(terms(&server), ["\"Customer\" 2", "\"Secret\" 1"]);
    assert_eq!(terms(&analyst), ["\"Customer\" 1"]);
    let carriers = |name: &str| analyst.get("/api/v1/labels/carriers", &[("kind", "term"), ("name", name)]);
    assert_eq!(each(&carriers("CUSTOMER").ok()["carriers"], "column"), ["Email"]);
    assert_eq!(carriers("Party").ok()["children"], json!(["Customer"]));
    carriers("Secret").problem(404);
}

#[test]
fn the_audit_log_tells_what_people_did_and_exports_as_text() {
    let server = with_table();
    server.put("/api/v1/users/=cmd()", json!({ "persona": "admin" })).ok();
    let token = server.post("/api/v1/users/=cmd()/tokens", json!({ "name": "t" })).ok();
    let odd = Client::new(&server.url, token["token"].as_str());
    (0..520).for_each(|n| odd.curate(&table("t"), "domain", json!(format!("d{n}"))));
    let csv = server.get("/api/v1/audit.csv", &[("user", "=cmd()")]).body;
    assert_eq!((csv.lines().count(), csv.matches(",'=cmd(),curation,").count()), (521, 520));
    let all = server.get("/api/v1/audit.csv", &[]).body;
    assert!(
        all.contains("created token") && !all.contains("edge_began") && !all.contains(token["token"].as_str().unwrap())
    );
    server.user("reader", &["*"], &["read", "curate"]).get("/api/v1/audit.csv", &[]).problem(403);
}

#[test]
fn an_expected_list_of_names_may_differ_in_order_and_case() {
    let server = Server::start();
    server.emit(made("t", &["a"], 1));
    server.curate(&table("t"), "tags", json!(["two", "one"]));
    let edit = |expect| json!({ "reference": table("t"), "aspect": "tags", "value": [], "expect": expect });
    server.put("/api/v1/curation", edit(json!(["one"]))).problem(409);
    server.put("/api/v1/curation", edit(json!(["ONE", "two"]))).ok();
}
