use catchment_catalog::{Catalog, Location, OwnRows, fault};
use catchment_intake::openlineage::observe;
use catchment_model::{Error, record::FetchQuery};
use sea_orm::ConnectionTrait;

fn running(sql: &'static str) -> OwnRows {
    Box::new(move |txn| Box::pin(async move { txn.execute_unprepared(sql).await.map(drop).map_err(fault::store) }))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_callers_rows_commit_with_its_observation_or_not_at_all() {
    let data = tempfile::tempdir().unwrap();
    let catalog = Catalog::open(&Location { data: data.path().into(), database: None }).await.unwrap();
    let admin = catalog.operator().await.unwrap();
    let event =
        || observe(br#"{"eventTime": "2026-01-01T00:00:00Z", "dataset": {"namespace": "n", "name": "t"}}"#).unwrap();
    let query = FetchQuery { reference: "mcp:dataset:(n,n,t)".into(), ..FetchQuery::default() };

    assert!(catalog.record_work(&admin, event(), running("INSERT INTO missing VALUES (1)")).await.is_err());
    assert!(matches!(catalog.fetch(&admin, &query).await, Err(Error::NotFound(_))));

    catalog.record_work(&admin, event(), running("CREATE TABLE missing (n integer)")).await.unwrap();
    catalog.record_work(&admin, event(), running("INSERT INTO missing VALUES (1)")).await.unwrap();
    assert_eq!(&*catalog.fetch(&admin, &query).await.unwrap().link.name, "t");
}
