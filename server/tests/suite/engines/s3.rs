use serde_json::json;

use crate::support::{Server, Store, Warehouse};

#[test]
#[ignore = "needs the S3 server that .ci/engines starts"]
fn tables_and_files_live_in_a_bucket() {
    let serve = Server::on_bucket;
    let wh = Warehouse::embedded_on(serve(Store::new()));
    super::statements::merge_update_and_delete_change_rows(&wh);

    // Large enough to go in parts.
    let content = format!("words\n{}", format!("{}\n", "a".repeat(1_000)).repeat(11_000));
    let uploaded = wh.send("POST", "/api/v1/files?connection=wh&name=a.csv", &[], content.as_bytes()).ok();
    let file = uploaded["reference"].as_str().unwrap();
    assert!(wh.get("/api/v1/files/content", &[("reference", file)]).body == content);
    wh.post("/api/v1/registrations", json!({ "reference": file, "table": "words" })).ok();
    assert_eq!(wh.rows("SELECT count(*) FROM words"), json!([[11_000]]));

    let store = wh.store.clone();
    drop(wh);
    assert!(!store.path().join("objects").exists());
    assert_eq!(serve(store).rows("SELECT count(*) FROM products"), json!([[2]]));
}
