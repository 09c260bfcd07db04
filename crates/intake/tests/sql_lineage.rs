use catchment_intake::sql_lineage;
use catchment_model::{naming::Name, observation::Nodes, sql::Dialect};
use catchment_sql::Analyser;

#[test]
fn only_lasting_targets_and_sources_with_a_slot_are_stated() {
    let sql = "CREATE TEMP TABLE w AS SELECT t.a, h.b FROM t, hidden h;
        UPDATE n SET x = n.x + w.a, y = w.b FROM w; DROP TABLE old; SELECT a FROM t";
    let mut nodes = Nodes::default();
    let mut slot = |table: &str| nodes.slot(Name::dataset("postgres://db", table));
    let (source, target) = (slot("t"), slot("n"));
    let analysis = Analyser::new(Dialect::Postgres).analyse(sql);
    let edges =
        sql_lineage::edges(&analysis, |table| (table.to_string() != "hidden").then(|| slot(&table.to_string())));
    assert_eq!(edges.keys().collect::<Vec<_>>(), [&target]);
    assert_eq!(edges[&target].nodes, [source].into());
    let columns: Vec<_> =
        edges[&target].columns.iter().map(|edge| (&*edge.source_column, edge.expression.as_deref())).collect();
    assert_eq!(columns, [("a", Some("n.x + w.a"))]);
}
