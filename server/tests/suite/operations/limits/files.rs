//! Files that are read as tables, previewed or landed.

use super::*;

fn preview(client: &Client, options: &str, file: String) -> Reply {
    client.send("POST", &format!("/api/v1/files/preview?name=a.csv{options}"), &[], file.as_bytes())
}

#[test]
fn a_table_in_a_file() {
    let wh = capped(&[]);
    refused_past_the_edge(&[
        ("columns", FILE_COLUMNS, 413, "2000 columns", &|n| {
            preview(
                &wh,
                "",
                format!("{}\n{}\n", Vec::from_iter((0..n).map(|n| format!("c{n}"))).join(","), vec!["1"; n].join(",")),
            )
        }),
        ("a row", FILE_ROW_BYTES, 413, "8 MiB", &|n| {
            preview(&wh, "&header_row=1&delimiter=,", format!("a\n{}\n", letters(n)))
        }),
        // The header is the last of the rows that are looked at.
        ("rows above the header", FILE_MARGIN_ROWS, 400, "100 rows", &|n| {
            preview(&wh, &format!("&header_row={n}"), format!("{}a,b\n1,2\n", "note\n".repeat(n - 1)))
        }),
        ("rows left out at the end", FILE_MARGIN_ROWS, 400, "limit of 100", &|n| {
            preview(&wh, &format!("&footer_rows={n}"), format!("a,b\n{}", "1,2\n".repeat(n + 1)))
        }),
    ]);
    cut_past_the_edge(
        FAR,
        &[
            ("rows of a preview", PREVIEW_ROWS, &|n| {
                let read = preview(&wh, "", format!("a\n{}", "1\n".repeat(n))).ok();
                let shown = list(&read["first_rows"]).len();
                (shown, read["rows"] != shown)
            }),
            ("a value in a preview", PREVIEW_CHARS, &|n| {
                let read = preview(&wh, "&header_row=1", format!("a\n{}\n", "é".repeat(n))).ok();
                let shown = read["first_rows"][0][0].as_str().unwrap();
                (shown.chars().count(), shown.contains('…'))
            }),
        ],
    );
}

#[test]
fn too_many_cells_are_refused() {
    // Short rows are filled up, so a small file has them.
    let header = Vec::from_iter((0..FILE_COLUMNS).map(|n| format!("c{n}"))).join(",");
    let file = format!("{header}\n{}", "1\n".repeat(2 * FILE_CELLS as usize / FILE_COLUMNS));
    assert!(preview(&capped(&[]), "&header_row=1&delimiter=,", file).problem(413).contains("4000000000 cells"));
}

#[test]
fn a_landing_that_is_too_large_is_refused() {
    let wh = capped(&[]);
    let rows = "1\n".repeat(LANDING_BYTES as usize);
    let file = wh.send("POST", "/api/v1/files?connection=wh&name=a.csv", &[], rows.as_bytes()).ok();
    let landing = json!({ "connection": "wh", "source": "a", "table": "b", "file": file["reference"] });
    assert!(wh.post("/api/v1/landings", landing).problem(413).contains("128 MiB"));
}

#[test]
fn a_large_files_page_previews_it_only_when_asked() {
    let wh = capped(&[]);
    for (bytes, waits) in [(QUICK_PREVIEW_BYTES, false), (QUICK_PREVIEW_BYTES * 2, true)] {
        let path = format!("/api/v1/files?connection=wh&name={bytes}.csv");
        let file = wh.send("POST", &path, &[], &b"1\n".repeat(bytes as usize / 2)).ok();
        let page = wh.get("/node", &[("ref", file["reference"].as_str().unwrap())]).body;
        assert_eq!([page.contains("Read the whole file"), page.contains("Reading the file")], [waits, !waits]);
    }
}
