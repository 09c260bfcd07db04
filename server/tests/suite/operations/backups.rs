use std::{os::unix::fs::MetadataExt, path::Path, process::Command};

use serde_json::{Value, json};

use crate::{demo::MARGIN, support::*};

fn admin(store: &Store, verb: &str, file: &Path) -> Result<String, String> {
    let output = store.command(&["admin", verb, file.to_str().unwrap()]).output().unwrap();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// Something of everything in the demo.
fn answers(client: &Client) -> Vec<Value> {
    let record = client.fetch(MARGIN);
    let export = record["upstream"][0]["source"].as_str().unwrap();
    vec![
        client.get("/api/v1/files/content", &[("reference", export)]).body.into(),
        client.post("/api/v1/query", json!({ "connection": "acme", "sql": "SELECT * FROM products ORDER BY 1" })).ok()
            ["rows"]
            .take(),
        client.get("/api/v1/history", &[("reference", MARGIN)]).ok(),
        client.get("/api/v1/diff", &[("source", "acme-finance"), ("from", "release-41"), ("to", "release-42")]).ok(),
        client.get("/api/v1/search", &[("q", "customers tag:pii")]).ok(),
        client.get("/api/v1/users", &[]).ok(),
        record,
    ]
}

/// When the tests run on PostgreSQL, this goes from there to SQLite and back.
#[test]
fn a_live_server_is_backed_up_with_its_files_and_restored_into_either_database() {
    let (server, folder) = (Server::on(Store::new(), &["--demo"]), tempfile::tempdir().unwrap());
    let (file, expected) = (folder.path().join("backup.tar"), answers(&server));
    std::thread::scope(|scope| {
        let backup = scope.spawn(|| admin(&server.store, "backup", &file).unwrap());
        (0..).take_while(|_| !backup.is_finished()).for_each(|n| server.emit(made(&format!("t{n}"), &["a"], 1)));
    });
    let token = server.token.clone();
    drop(server);
    for store in [Store::sqlite(), Store::new()] {
        assert!(admin(&store, "restore", &file).unwrap().starts_with("Restored "));
        admin(&store, "backup", &file).unwrap();
        let restored = Server::on(store, &[]);
        assert_eq!(answers(&Client::new(&restored.url, token.as_deref())), expected);
        restored.emit(made("later", &["a"], 2));
    }
}

#[test]
fn a_restore_never_overwrites_and_never_leaves_half_a_store() {
    let (wh, folder) = (Warehouse::embedded(), tempfile::tempdir().unwrap());
    let (file, cut) = (folder.path().join("backup.tar"), folder.path().join("cut.tar"));
    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    admin(&wh.store, "backup", &file).unwrap();
    assert!(admin(&Store::new(), "backup", &file).unwrap_err().contains("no store"));
    assert!(admin(&wh.store, "restore", &file).unwrap_err().contains("another Catchment server"));
    assert!(admin(&wh.store.with_own_directory(), "restore", &file).is_err());
    let used = Server::start().store.clone();
    assert!(admin(&used, "restore", &file).unwrap_err().contains("the store is not empty"));

    let link = folder.path().join("link.tar");
    std::os::unix::fs::symlink(&file, &link).unwrap();
    admin(&wh.store, "backup", &link).unwrap();
    assert!(link.is_symlink());
    assert!(admin(&Store::new(), "password", Path::new("admin")).unwrap_err().contains("no store"));
    std::fs::write(&cut, "notes").unwrap();
    assert!(admin(&wh.store, "backup", &cut).unwrap_err().contains("exists and is not a backup"));
    assert_eq!(std::fs::read(&cut).unwrap(), b"notes");

    let (empty, bytes) = (Store::new(), std::fs::read(&file).unwrap());
    for (length, cause) in
        [(100, "not a backup"), (bytes.len() / 2, "damaged"), (bytes.len() - 4 * 512, "ends too soon")]
    {
        std::fs::write(&cut, &bytes[..length]).unwrap();
        assert!(admin(&empty, "restore", &cut).unwrap_err().contains(cause), "{length}");
    }
    let mut flipped = bytes.clone();
    flipped[bytes.windows(4).position(|magic| magic == b"PAR1").unwrap() + 10] ^= 1;
    std::fs::write(&cut, flipped).unwrap();
    assert!(admin(&empty, "restore", &cut).unwrap_err().contains("do not match their checksum"));
    std::fs::write(&cut, &bytes).unwrap();
    assert!(
        Command::new("tar")
            .args(["--delete", "--wildcards", "tables/changes/*", "-f"])
            .arg(&cut)
            .status()
            .unwrap()
            .success()
    );
    assert!(admin(&empty, "restore", &cut).unwrap_err().contains("do not match their checksum"));
    let mut flipped = bytes.clone();
    flipped[bytes.windows(5).position(|column| column == b"actor").unwrap()] ^= 2;
    std::fs::write(&cut, flipped).unwrap();
    assert!(admin(&empty, "restore", &cut).unwrap_err().contains("damaged"));
    let left = Command::new("find").arg(empty.path()).args(["-path", "*/objects/*", "-type", "f"]).output().unwrap();
    assert_eq!(text(&left.stdout), "");

    admin(&empty, "restore", &file).unwrap();
    assert_eq!(Server::on(empty, &[]).rows("SELECT n FROM t"), json!([[1]]));
}

/// Each archive is the data directory of a stopped `serve --demo`, without its search index, under the name of its last migration.
#[test]
fn a_store_of_every_format_opens_whole() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let names = |folder: &str| {
        Vec::from_iter(
            std::fs::read_dir(root.join(folder))
                .unwrap()
                .map(|entry| entry.unwrap().file_name().into_string().unwrap()),
        )
    };
    let (archives, newest) = (names("tests/stores"), names("../migrations/src").into_iter().max().unwrap());
    assert!(archives.contains(&newest.replace(".rs", ".tar.gz")), "keep a store of the newest format");
    for archive in archives {
        let (original, copy, folder) = (Store::sqlite(), Store::new(), tempfile::tempdir().unwrap());
        let mut unpack = Command::new("tar");
        unpack.arg("-xzf").arg(root.join("tests/stores").join(&archive)).current_dir(original.path());
        assert!(unpack.status().unwrap().success());
        admin(&original, "backup", &folder.path().join("backup.tar")).unwrap();
        let format: String = original.value("SELECT max(version) FROM seaql_migrations");
        assert_eq!(format + ".tar.gz", archive, "a backup leaves the store as it is");
        // So the copy is filled in the old format, and then migrated on whichever database the tests run on.
        admin(&copy, "restore", &folder.path().join("backup.tar")).unwrap();
        for store in [original, copy] {
            assert_holds_the_demo(&Server::on(store, &[]), &archive);
        }
    }
}

fn assert_holds_the_demo(server: &Server, archive: &str) {
    let [export, products, history, diff, hits, users, record] = &answers(server)[..] else { panic!() };
    assert!(export.as_str().unwrap().contains("Snacks"), "{archive}");
    assert!(!list(products).is_empty() && !list(&history["changes"]).is_empty(), "{archive}");
    assert!(diff.to_string().contains("added") && hits["total"].as_u64() > Some(0), "{archive}");
    assert_eq!((list(users).len(), list(&record["upstream"]).len()), (3, 7), "{archive}");
    let script = json!({ "reference": record["upstream"][1]["writer_ref"] });
    assert_eq!(server.post("/api/v1/script/runs", script).ok()["state"], "succeeded");
    // The script is still the writer that it was, so it has not gained a second set of edges.
    assert_eq!(list(&server.fetch(record["reference"].as_str().unwrap())["upstream"]).len(), 7, "{archive}");
}

#[test]
fn a_store_in_a_directory_that_others_can_read_is_private() {
    let server = Server::on(Store::sqlite(), &[]);
    for file in ["catchment.db", "catchment.db-wal"] {
        assert_eq!(server.store.path().join(file).metadata().unwrap().mode() & 0o777, 0o600);
    }
}
