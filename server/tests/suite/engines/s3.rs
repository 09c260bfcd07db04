use serde_json::json;

use crate::support::{Server, Store, Warehouse};

#[test]
#[ignore = "needs the S3 server that .ci/engines starts"]
fn embedded_tables_live_in_a_bucket() {
    let endpoint = std::env::var("CATCHMENT_TEST_ENGINE_S3").expect("an S3 server's URL");
    let variables = [
        ("AWS_ENDPOINT", &*endpoint),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", "test"),
        ("AWS_SECRET_ACCESS_KEY", "test"),
    ];
    let serve = |store| Server::in_environment(store, &["--objects", "s3://test/some/prefix"], &variables);
    let wh = Warehouse::embedded_on(serve(Store::new()));
    super::statements::merge_update_and_delete_change_rows(&wh);

    let store = wh.store.clone();
    drop(wh);
    assert!(!store.path().join("objects").exists());
    assert_eq!(serve(store).rows("SELECT count(*) FROM products"), json!([[2]]));
}
