//! Curation that follows lineage.

use serde_json::{Value, json};

use crate::support::*;

/// `far` feeds `mid`, which feeds `near`, which feeds `t`. All but `near` have a column called dept.
fn chain() -> Server {
    let server = Server::start();
    server.emit_all([
        made("far", &[], 1).output("schema", schema(&["dept"])),
        made("vault/mid", &["far"], 2).output("schema", schema(&["DEPT"])),
        made("near", &["vault/mid"], 3),
        made("t", &["near"], 4).output("schema", schema(&["dept"])),
    ]);
    server
}

fn first_column(client: &Client) -> Value {
    client.fetch(&table("t"))["columns"][0].take()
}

#[test]
fn a_column_shows_what_it_lacks_from_its_nearest_namesake_within_two_hops() {
    let server = chain();
    server.curate(&column("far", "dept"), "description", json!("Three hops away."));
    assert_eq!(first_column(&server)["inherited_from"], Value::Null);

    for (aspect, value) in
        [("description", json!("Lent.")), ("glossary_terms", json!(["Department"])), ("tags", json!(["pii"]))]
    {
        server.curate(&column("vault/mid", "dept"), aspect, value);
    }
    let changes = server.changes(&table("t"));
    let shown = first_column(&server);
    assert_eq!(
        (&shown["description"], &shown["glossary_terms"], &shown["tags"]),
        (&json!("Lent."), &json!(["Department"]), &json!([]))
    );
    let lender = json!({ "source_dataset": table("vault/mid"), "source_name": "mid", "source_column": "DEPT", "hops": 2, "match_method": "name_exact", "aspects": ["description", "glossary_terms"] });
    assert_eq!(shown["inherited_from"], lender);

    server.curate(&column("vault/mid", "dept"), "description", json!("Improved."));
    assert_eq!(
        (first_column(&server)["description"].take(), server.changes(&table("t"))),
        (json!("Improved."), changes)
    );
    assert_eq!(first_column(&server.user("analyst", &["db:*"], &["read"]))["description"], Value::Null);

    server.curate(&column("t", "dept"), "description", json!("Its own."));
    let shown = first_column(&server);
    assert_eq!(
        (&shown["description"], &shown["inherited_from"]["aspects"]),
        (&json!("Its own."), &json!(["glossary_terms"]))
    );
}

#[test]
fn the_nearest_lender_wins_and_a_tie_goes_to_the_first_reference() {
    let server = chain();
    let lender = |name: &str| {
        made(name, &[], 5).output("schema", json!({ "fields": [{ "name": "dept", "description": name }] }))
    };
    server.curate(&column("vault/mid", "dept"), "description", json!("mid"));
    server.emit_all([lender("z"), lender("b"), made("t", &["z", "near", "b"], 6)]);
    assert_eq!(first_column(&server)["description"], "b");
}

#[test]
fn a_value_that_passed_through_unchanged_lends_under_another_name() {
    let server = Server::start();
    let described = json!({ "fields": [{ "name": "region", "description": "Where." }, { "name": "n", "description": "How many." }] });
    let total = json!({ "inputFields": [field("mid.n", "DIRECT", "AGGREGATION", "sum(n)")] });
    server.emit_all([
        made("source", &[], 1).output("schema", described),
        made("mid", &["source"], 2).output("columnLineage", copies(&[("area", "source.region"), ("n", "source.n")])),
        made("t", &["mid"], 3)
            .output("columnLineage", copies(&[("place", "mid.area")]))
            .output("columnLineage/fields/total", total),
    ]);
    let columns = server.fetch(&table("t"))["columns"].take();
    assert_eq!(each(&columns, "description"), ["Where.", "null"]);
    let lender = &columns[0]["inherited_from"];
    assert_eq!(
        (&lender["source_column"], &lender["hops"], &lender["match_method"]),
        (&json!("region"), &json!(2), &json!("column_lineage"))
    );
}
