use catchment_catalog::{Catalog, Location};
use catchment_model::{
    Timestamp,
    access::Action,
    browse::BrowseQuery,
    connection::ConnectionSettings,
    lineage::WriterKind,
    naming::{Name, Shelf, Titled},
    observation::{Lineage, Nodes, Observation, Scope, Sources, Writer, WriterIdentity},
    record::FetchQuery,
    search::SearchQuery,
};

#[tokio::test(flavor = "multi_thread")]
async fn titled_nodes_are_shown_by_title_and_found_by_id_after_a_restart() {
    let data = tempfile::tempdir().unwrap();
    let location = Location { data: data.path().into(), database: None };
    let catalog = Catalog::open(&location).await.unwrap();
    let admin = catalog.operator().await.unwrap();
    let settings = ConnectionSettings { kind: "trino".into(), ..ConnectionSettings::default() };
    catalog.put_connection(&admin, "acme", settings, None).await.unwrap();
    let all = [(Shelf::Uploads, "Prices.csv"), (Shelf::Scripts, "weekly"), (Shelf::Exports, "margin")]
        .map(|(shelf, title)| Titled::new(shelf, "acme", title));
    let links = all.each_ref().map(|titled| catalog.titled_link(&admin, Action::Write, titled).unwrap());
    let mut nodes = Nodes::default();
    let [upload, script, export] = all.clone().map(|titled| nodes.slot(Name::Titled(titled)));
    let into = [(export, Sources { nodes: [upload].into(), ..Sources::default() })].into();
    let observation = Observation {
        writer: Writer { kind: WriterKind::Script, identity: WriterIdentity::Node(script) },
        at: Timestamp::now(),
        nodes,
        lineage: Lineage::Edges { into, replaces: Scope::Targets },
    };
    catalog.record_one(&admin, observation).await.unwrap();

    let catalog = Catalog::open(&location).await.unwrap();
    let query = FetchQuery { reference: links[2].reference.to_string(), ..FetchQuery::default() };
    let record = catalog.fetch(&admin, &query).await.unwrap();
    assert!(query.reference.starts_with("mcp:asset:"));
    assert_eq!((&record.link, &record.neighbours[..]), (&links[2], &links[..1]));
    assert_eq!(record.upstream[0].writer_ref.as_ref(), Some(&links[1].reference));
    assert_eq!(record.upstream[0].authorship().label(), "weekly");
    assert_eq!(catalog.titled(&admin, &links[0].reference).unwrap(), all[0]);

    for q in ["prices", "acme uploads", &links[0].reference] {
        let found = catalog.search(&admin, &SearchQuery { q: q.into(), ..SearchQuery::default() }).await.unwrap();
        assert_eq!(Vec::from_iter(found.hits.iter().map(|hit| &hit.link)), [&links[0]], "{q}");
    }
    let uploads = BrowseQuery { connection: "acme".into(), folder: Some("uploads".into()), ..BrowseQuery::default() };
    assert_eq!(catalog.browse(&admin, &uploads).await.unwrap().nodes[0].link, links[0]);
}
