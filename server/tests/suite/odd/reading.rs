use serde_json::{Value, json};

use crate::support::*;

/// As `source>target`, by name and sorted.
fn edges_of(stream: &Value) -> Vec<String> {
    let name = |id: &Value| {
        list(&stream["nodes"]).iter().find(|node| node["id"] == *id).unwrap()["external_name"]
            .as_str()
            .unwrap()
            .replace("nightly.", "")
    };
    let mut edges = Vec::from_iter(
        list(&stream["edges"]).iter().map(|edge| format!("{}>{}", name(&edge["source_id"]), name(&edge["target_id"]))),
    );
    edges.sort();
    edges
}

fn lineage(client: &Client, id: &Value, side: &str, query: &[(&str, &str)]) -> Reply {
    client.get(&format!("/api/dataentities/{id}/lineage/{side}"), query)
}

#[test]
fn depth_counts_edges_and_a_cycle_ends() {
    let server = Server::start();
    let mut first = transformer("j", &["a"], &["b"]);
    first["data_transformer"]["sql"] = json!("INSERT INTO b SELECT id FROM a");
    server.collect([first, transformer("k", &["b"], &["c", "a"]), odd_table("a", &["id"])]).ok();
    let [a, c] = ["a", "c"].map(|name| server.entity(&oddrn(name))["id"].clone());
    let downstream = |query: &[(&str, &str)]| edges_of(&lineage(&server, &a, "downstream", query).ok()["downstream"]);
    assert_eq!(downstream(&[]), ["a>j"]);
    assert_eq!(downstream(&[("lineage_depth", "2")]), ["a>j", "j>b"]);
    assert_eq!(downstream(&[("lineage_depth", "2147483647")]), ["a>j", "b>k", "j>b", "k>a", "k>c"]);
    assert_eq!(
        downstream(&[("expanded_entity_ids", &format!("{},999", server.entity(&task("k"))["id"]))]),
        ["a>j", "k>a", "k>c"]
    );

    let answer = lineage(&server, &c, "upstream", &[]).ok();
    let k = list(&answer["upstream"]["nodes"]).iter().find(|node| node["oddrn"] == task("k")).unwrap();
    assert_eq!(
        [&k["parents_count"], &k["children_count"], &k["entity_classes"][0]["name"]],
        [&json!(1), &json!(2), &json!("DATA_TRANSFORMER")]
    );
    assert_eq!(answer["root"]["oddrn"], oddrn("c"));
    assert!(lineage(&server, &a, "upstream", &[("lineage_depth", "0")]).problem(400).starts_with("lineage_depth"));

    let narrow = server.user("narrow", &["db:5432", "etl/nightly.j"], &["read"]);
    let hidden = server.entity(&task("k"))["id"].clone();
    let seen =
        lineage(&narrow, &a, "downstream", &[("lineage_depth", "9"), ("expanded_entity_ids", &hidden.to_string())])
            .ok();
    assert_eq!(edges_of(&seen["downstream"]), ["a>j", "j>b"]);
    assert_eq!(lineage(&narrow, &hidden, "upstream", &[]).json()["code"], "USR002");
}

#[test]
fn a_groups_lineage_opens_the_groups_within_it() {
    let server = Server::start();
    let group = |name: &str, members: &[String]| {
        entity(
            &format!("//airflow/host/etl/dags/{name}"),
            "DAG",
            json!({ "data_entity_group": { "entities_list": members } }),
        )
    };
    let [outer, inner] = ["outer", "inner"].map(|name| format!("//airflow/host/etl/dags/{name}"));
    server
        .collect([
            group("outer", &[inner.clone(), oddrn("a"), oddrn("lone")]),
            group("inner", &[outer.clone(), task("j"), oddrn("b")]),
            group("empty", &[]),
            transformer("j", &["a", "outside"], &["b"]),
        ])
        .ok();
    let streams =
        |oddrn: &str| server.get(&format!("/api/dataentitygroups/{}/lineage", server.entity(oddrn)["id"]), &[]);
    let mut found = Vec::from_iter(
        list(&streams(&outer).ok()["items"])
            .iter()
            .map(|stream| (list(&stream["nodes"]).len(), edges_of(stream).join(" "))),
    );
    found.sort();
    assert_eq!(found, [(1, String::new()), (3, "a>j j>b".to_owned())]);
    streams("//airflow/host/etl/dags/empty").problem(404);
    let upstream = lineage(&server, &server.entity(&oddrn("b"))["id"], "upstream", &[]).ok()["upstream"].take();
    assert_eq!(
        (each(&upstream["groups"], "oddrn"), &upstream["nodes"][0]["group_id_list"][0]),
        (vec![inner], &upstream["groups"][0]["id"])
    );
}
