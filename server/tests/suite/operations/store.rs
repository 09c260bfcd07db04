//! Starting, stopping and sharing a store.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use crate::support::*;

fn refusal(store: &Store, args: &[&str]) -> String {
    let output = store.command(&["serve", "--listen", "127.0.0.1:0"]).args(args).output().unwrap();
    assert!(!output.status.success());
    text(&output.stderr)
}

#[test]
fn what_was_acknowledged_survives_a_crash() {
    let server = Server::start();
    let link = json!({ "identifiers": [{ "namespace": "s3://lake", "name": "orders" }] });
    server.emit(made("orders", &["a"], 1).output("schema", schema(&["total"])).output("symlinks", link));
    server.search("total");
    server.emit_all([made("orders", &["b"], 2), made("report", &["orders"], 3), made("gone", &[], 4).dropping()]);
    let read = |server: &Server| {
        (server.fetch(&table("orders")), server.fetch(&table("gone")), server.search("total"), server.search("report"))
    };
    let before = read(&server);
    let server = server.crash_and_restart();
    assert_eq!(read(&server), before);

    let store = server.store.clone();
    drop(server);
    std::fs::write(store.path().join("search/meta.json"), "damaged").unwrap();
    assert_eq!(read(&Server::on(store.clone(), &[])), before);

    // A power cut can leave zeros in a file that is of the right length.
    let files = std::fs::read_dir(store.path().join("search")).unwrap().map(|file| file.unwrap().path());
    let postings = Vec::from_iter(files.filter(|file| file.extension().is_some_and(|kind| kind == "idx")));
    assert!(!postings.is_empty());
    for file in postings {
        let mut bytes = std::fs::read(&file).unwrap();
        bytes[..48].fill(0);
        std::fs::write(file, bytes).unwrap();
    }
    assert_eq!(read(&Server::on(store, &[])), before);
}

#[test]
fn a_store_from_a_newer_version_is_refused_untouched() {
    let store = Server::start().store.clone();
    store.execute("INSERT INTO seaql_migrations VALUES ('m9999_future', 0)");
    let file = || std::fs::read(store.path().join("catchment.db")).ok();
    let before = file();
    assert!(refusal(&store, &[]).contains("written by a newer Catchment"));
    assert_eq!(file(), before);
}

#[test]
fn a_second_server_is_refused_on_sqlite_and_shares_postgresql() {
    let first = Server::start();
    assert!(refusal(&first.store, &[]).contains("another Catchment server"));
    let shared = first.store.with_own_directory();
    if first.store.database.is_none() {
        return assert!(refusal(&shared, &[]).contains("another Catchment server"));
    }
    let second = Server::on(shared, &[]);
    first.emit(made("b", &["a"], 1));
    second.emit(made("c", &["b"], 2));
    second.emit(made("b", &["z"], 3));
    let agrees = |_| {
        sleep(Duration::from_millis(50));
        first.edges(&table("b"), &[]) == ["b>c", "z>b"]
    };
    assert!((0..200).any(agrees));
    assert_eq!(first.search("make c"), ["make_c"]);
}

#[test]
fn the_demo_fills_only_a_store_that_is_not_in_use() {
    let demo = Server::on(Store::new(), &["--demo"]);
    assert_eq!(demo.search("supplier margin")[0], "supplier_margin");
    let store = demo.store.clone();
    drop(demo);
    assert!(Server::on(store, &["--demo"]).printed.next().unwrap().unwrap().contains("sign in as admin"));

    let real = Server::start();
    real.emit(made("t", &[], 1));
    let store = real.store.clone();
    drop(real);
    assert!(refusal(&store, &["--demo"]).contains("not in use"));
}
