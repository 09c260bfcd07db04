//! Impact of datasets, columns and tags, over REST, as CSV and on the command line.

use serde_json::{Value, json};

use crate::{ownership::owned, support::*};

/// Each row as `hops name effect`.
fn rows(client: &Client, query: &[(&str, &str)]) -> Vec<String> {
    let row = |row: &Value| {
        let column = row["column"].as_str().map_or_default(|name| format!(".{name}"));
        format!("{} {}{column} {}", row["hops"], row["name"].as_str().unwrap(), row["effect"].as_str().unwrap())
    };
    list(&client.get("/api/v1/impact", query).ok()["rows"]).iter().map(row).collect()
}

/// `a.x` is copied to `b.y` and on to `c.z`. It chooses the rows of `joined`, and `opaque` reads `b` without saying how.
fn columns(server: &Server) {
    let join = json!([field("a.x", "INDIRECT", "JOIN", "")]);
    server.emit_all([
        made("b", &["a"], 1).output("columnLineage", copies(&[("y", "a.x"), ("other", "a.w")])),
        made("c", &["b"], 2).output("columnLineage", copies(&[("z", "b.y")])),
        made("unrelated", &["b"], 3).output("columnLineage", copies(&[("v", "b.other")])),
        made("joined", &["a"], 4)
            .output("columnLineage", copies(&[("w", "a.w")]))
            .output("columnLineage/dataset", join),
        made("after_join", &["joined"], 5).output("columnLineage", copies(&[("w", "joined.w")])),
        made("opaque", &["b"], 6),
        made("behind", &["opaque"], 7).output("columnLineage", copies(&[("q", "opaque.p")])),
    ]);
}

#[test]
fn impact_lists_all_downstream_with_jobs_paths_and_owners() {
    let server = Server::start();
    server.emit_all((1..=30).map(|n| made(&format!("t{n}"), &[&format!("t{}", n - 1)], n)));
    server.emit_all([owned(made("far/side", &["t1"], 1), "ann"), made("t0", &["t30"], 40)]);
    server.curate(&job("make_t2"), "owners", json!(["ann", "bob"]));
    let root = table("t0");
    let asked = |more: &[(&str, &str)]| server.get("/api/v1/impact", &[&[("reference", &*root)], more].concat()).ok();

    let all = asked(&[]);
    assert_eq!((&all["total"], &all["unowned"], list(&all["rows"]).len()), (&json!(63), &json!(61), 50));
    assert_eq!(all["tally"], json!({ "columns": 0, "datasets": 31, "possible": 0, "jobs": 32 }));
    assert_eq!(all["owners"], json!([{ "name": "ann", "nodes": 2 }, { "name": "bob", "nodes": 1 }]));
    let third = &asked(&[("hop", "3"), ("kind", "table")])["rows"][0];
    assert_eq!((&third["name"], &third["job"]["name"]), (&json!("t3"), &json!("make_t3")));
    assert_eq!(third["path"], json!([table("t0"), table("t1"), table("t2")]));

    let names = |more: &[(&str, &str)]| each(&asked(more)["rows"], "name");
    assert_eq!(names(&[("owner", "ANN")]), ["side", "make_t2"]);
    assert_eq!(names(&[("connection", "far:5432")]), ["side"]);
    assert_eq!(names(&[("direction", "upstream"), ("depth", "1")]), ["t30", "make_t0"]);
    assert_eq!(names(&[("offset", "62")]), ["make_t0"]);
    let outsider = server.user("outsider", &["db:*"], &["read"]);
    assert_eq!(
        outsider.get("/api/v1/impact", &[("reference", &root)]).ok()["tally"],
        json!({ "columns": 0, "datasets": 30, "possible": 0, "jobs": 0 })
    );
    assert!(server.get("/api/v1/impact", &[]).problem(400).contains("reference or a tag"));
    assert!(server.get("/api/v1/impact", &[("reference", &root), ("limit", "10001")]).problem(400).contains("10000"));
}

#[test]
fn column_impact_counts_influence_and_what_lies_behind_a_gap() {
    let server = Server::start();
    columns(&server);
    let (x, before) = (column("a", "X"), now());
    let expected = [
        "1 b.y direct",
        "1 joined indirect",
        "2 after_join indirect",
        "2 c.z direct",
        "2 opaque possible",
        "3 behind possible",
    ];
    assert_eq!(rows(&server, &[("reference", &x), ("kind", "table")]), expected);
    let upstream = [("reference", &*column("behind", "q")), ("direction", "upstream"), ("kind", "table")];
    assert_eq!(rows(&server, &upstream), ["1 opaque.p direct", "2 b possible", "3 a possible"]);
    let walk = server.walk(&x, &[("direction", "downstream")]);
    assert_eq!(
        (each(&walk["gaps"], "source"), each(&walk["gaps"], "target")),
        (vec![column("b", "y")], vec![table("opaque")])
    );

    // Once the gap is closed it is gone, but not from the past.
    server.emit(made("opaque", &["b"], 8).output("columnLineage", copies(&[("p", "b.other")])));
    assert_eq!(rows(&server, &[("reference", &x), ("kind", "table")]), expected[..4]);
    assert_eq!(rows(&server, &[("reference", &x), ("kind", "table"), ("as_of", &before)]), expected);
    // One writer's column lineage does not speak for another's edge.
    server.emit(run("patch", "1", "COMPLETE", 9).reads(&["b"]).writes(&["unrelated"]));
    assert!(rows(&server, &[("reference", &x)]).contains(&"2 unrelated possible".to_owned()));
}

#[test]
fn a_tag_flows_into_the_columns_that_lack_it() {
    let server = Server::start();
    columns(&server);
    assert_eq!(server.get("/api/v1/impact", &[("tag", "pii")]).ok()["found"]["starts"], 0);
    server.curate(&column("a", "x"), "tags", json!(["PII"]));
    assert_eq!(
        rows(&server, &[("tag", "pii")]),
        ["1 b.y direct", "2 c.z direct", "2 opaque possible", "3 behind possible"]
    );
    server.curate(&column("b", "y"), "tags", json!(["pii"]));
    assert_eq!(rows(&server, &[("tag", "pii")]), ["1 c.z direct", "1 opaque possible", "2 behind possible"]);
    assert_eq!(server.fetch(&table("c"))["columns"][0]["tags"], json!([]));
}

#[test]
fn the_csv_holds_every_row_and_no_formula() {
    let server = Server::start();
    server.emit_all((0..1_300).map(|n| made(&format!("reader{n}"), &["hub"], n)));
    server.emit(owned(made("=1+1", &["hub"], 1), "@ann, \"the\" owner"));
    let reply = server.get("/api/v1/impact.csv", &[("reference", &table("hub"))]);
    assert_eq!(
        (reply.header("transfer-encoding"), reply.header("content-type")),
        ("chunked", "text/csv; charset=utf-8")
    );
    let lines: Vec<&str> = reply.body.lines().collect();
    assert_eq!(
        (lines.len(), lines[0]),
        (2_603, "\u{feff}name,column,type,connection,hops,effect,owners,job,path,reference")
    );
    assert!(
        lines[1].starts_with("'=1+1,,table,db:5432,1,direct,\"'@ann, \"\"the\"\" owner\",make_=1+1,hub > =1+1,"),
        "{}",
        lines[1]
    );
    assert_eq!(text(&server.cli(&["lineage", &table("hub"), "--impact", "--csv"]).stdout), reply.body);
    server.get("/api/v1/impact.csv", &[("reference", &table("nowhere"))]).problem(404);
}

#[test]
fn the_command_line_prints_impact_and_gaps() {
    let server = Server::start();
    columns(&server);
    server.curate(&job("make_c"), "owners", json!(["ann"]));
    server.curate(&column("b", "y"), "tags", json!(["pii"]));
    let printed = |args: &[&str]| text(&server.cli(&[&["lineage"], args].concat()).stdout);
    assert_eq!(
        printed(&[&column("b", "y"), "--impact", "--depth", "1"]),
        "HOPS  NAME                  KIND   CONNECTION  OWNERS  PATH\n\
         1     c.z                   table  db:5432             b.y > c.z\n\
         1     opaque (may be)       table  db:5432             b.y > opaque\n\
         1     make_c                job    etl         ann     b.y > make_c\n\
         1     make_opaque (may be)  job    etl                 b.y > make_opaque\n\n\
         A change here reaches 1 dataset (1 column) and 2 jobs. 1 more dataset may be affected: a hop on the way has no column lineage.\n\
         Owners to tell: ann (1), nobody (3)\n"
    );
    assert!(printed(&["--tag", "pii"]).contains("Values tagged pii flow without the tag into 1 dataset (1 column)."));
    assert!(printed(&[&column("b", "y")]).contains("opaque  (db:5432 / dw.public)  [make_opaque, no column lineage]"));
    assert!(text(&server.cli(&["lineage", &table("a"), "--impact", "--direction", "both"]).stderr).contains("one way"));
}
