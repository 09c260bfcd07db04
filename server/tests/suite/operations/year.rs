//! A year of nights on which nothing changes.

use std::{collections::BTreeMap, time::Duration};

use catchment_model::{Timestamp, limits::RETENTION_DAYS};
use serde_json::json;

use super::limits::capped_on;
use crate::support::*;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const LAST_NIGHT: u32 = 365;
const JOBS: u32 = 3;
const STATEMENTS: u32 = 2;

/// The year ends today, so each night is dated that much earlier.
fn pass(server: &Server, night: u32) {
    let (began, ago) = (Timestamp::now(), DAY * (LAST_NIGHT - night) + DAY / 2);
    let events = (1..=JOBS).flat_map(|job| {
        ["START", "COMPLETE"].map(|kind| {
            let input = format!("t{}", job - 1);
            run(&format!("job{job}"), &format!("night-{night}"), kind, 0)
                .with("/eventTime", json!(began.minus(ago)))
                .reads(&[&input])
                .writes(&[&format!("t{job}")])
                .output("schema", schema(&["id int", "total int"]))
                .output("columnLineage", copies(&[("total", &format!("{input}.total"))]))
                .with("/outputs/0/outputFacets/outputStatistics", json!({ "rowCount": 1_000 + night }))
        })
    });
    server.emit_all(events);
    server.query("SELECT n FROM t").ok();
    server.query(&format!("SELECT {night}")).ok();
    let (began, ago) = (began.0, ago.as_micros());
    server.store.execute(&format!(
        "UPDATE calls SET started_at = started_at - {ago} WHERE started_at >= {began}; \
         UPDATE changes SET at = at - {ago} WHERE kind = 'call' AND at >= {began}"
    ));
}

/// A server forgets as it starts. To it, the night was long ago, so it is told to keep that much more.
fn forget(server: Server, night: u32) -> Server {
    let days = (RETENTION_DAYS + LAST_NIGHT - night).to_string();
    let server = capped_on(server.stop(), &["--retention-days", &days]);
    let queries = || server.store.value::<u32>("SELECT count(*) FROM calls WHERE mode = 'query'");
    eventually(|| queries() <= RETENTION_DAYS * STATEMENTS);
    assert_eq!(queries(), RETENTION_DAYS * STATEMENTS);
    server
}

/// The rows of every table, and the pages in use.
fn size(store: &Store) -> (BTreeMap<String, u32>, u32) {
    let tables: String = store.value("SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'");
    let rows = tables.split(',').map(|name| (name.to_owned(), store.value(&format!("SELECT count(*) FROM {name}"))));
    (rows.collect(), store.value("SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count"))
}

#[test]
fn a_year_of_unchanged_nightly_runs_stops_growing_the_store() {
    let wh = Warehouse::embedded_on(capped_on(Store::sqlite(), &[]));
    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    let (mut server, mut sizes) = (wh.server, Vec::new());
    for night in 1..=LAST_NIGHT {
        pass(&server, night);
        if (100..=LAST_NIGHT).step_by(53).any(|own| own == night) {
            server = forget(server, night);
            let (mut rows, pages) = size(&server.store);
            // Each start gives the test a token and offers a set-up link, and both are audited.
            rows.remove("credentials");
            let logged = server.store.value("SELECT count(*) FROM changes WHERE kind <> 'administration'");
            rows.insert("changes".into(), logged);
            println!("night {night}: {pages} pages, {} rows: {rows:?}", rows.values().sum::<u32>());
            sizes.push((rows, pages));
        }
    }
    let (first_rows, first_pages) = &sizes[0];
    assert_eq!((sizes.len(), first_rows["runs"]), (6, RETENTION_DAYS * JOBS));
    for (rows, pages) in &sizes {
        assert_eq!(rows, first_rows);
        // Pages are not always equally full.
        assert!(*pages <= first_pages + first_pages / 10, "{first_pages} pages became {pages}");
    }
    assert_eq!(server.edges(&column("t3", "total"), &[]).len(), JOBS as usize);
}
