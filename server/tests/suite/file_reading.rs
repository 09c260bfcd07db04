//! Files as people save them, through the preview.

use proptest::{collection::vec, option, prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{properties::check, support::*};

const CLEAN: &str = r#"sku,name,unit_price,qty,day,ok
00123,"Café, Zürich",1234.50,1200,2026-03-14,true
00456,Plain,3.25,7,2026-11-02,false
00789,"Say ""hi""",-19.99,,2025-01-25,true
"#;
const WORKBOOK: &[u8] = include_bytes!("../files/prices.xlsx");

/// `asked` is the file's name, and any options as in a query string.
fn preview(server: &Server, asked: &str, file: impl AsRef<[u8]>) -> Reply {
    server.send("POST", &format!("/api/v1/files/preview?name={asked}"), &[], file.as_ref())
}

/// The names, the types and the rows.
#[track_caller]
fn table(reply: Reply) -> Value {
    let preview = reply.ok();
    json!([each(&preview["columns"], "name"), each(&preview["columns"], "type"), preview["first_rows"]])
}

#[test]
fn files_as_people_save_them_give_the_table_of_a_clean_one() {
    let server = Server::start();
    let clean = json!([
        ["sku", "name", "unit_price", "qty", "day", "ok"],
        ["varchar", "varchar", "decimal(18,2)", "bigint", "date", "boolean"],
        [
            ["00123", "Café, Zürich", "1234.50", "1200", "2026-03-14", "true"],
            ["00456", "Plain", "3.25", "7", "2026-11-02", "false"],
            ["00789", "Say \"hi\"", "-19.99", null, "2025-01-25", "true"],
        ],
    ]);
    let german = "Preisliste;;;;;\r\n;;;;;\r\nSKU;Name;Unit Price;Qty;Day;OK\r\n\
        00123;Café, Zürich;1.234,50;1.200;14.03.2026;TRUE\r\n00456;Plain;3,25;7;02.11.2026;FALSE\r\n;;;;;\r\n\
        00789;\"Say \"\"hi\"\"\";-19,99;#N/A;25.01.2025;TRUE\r\n;;;;;\r\n";
    let american = "Exported by,ann\nExported on,today\n\nsku, name, unit price , qty, day, ok,\n\
        00123, \"Café, Zürich\", \"$1,234.50\", \"1,200\", 3/14/2026, true,\n   \n\
        00456, Plain , $3.25, 7.0, \"Nov 2, 2026\", false,\n00789, Say \"hi\", ($19.99), n/a, 25-Jan-25, true,";
    let json_lines = r#"{"sku": "00123", "name": "Caf\u00e9, Zürich", "unit_price": 1.2345e3, "qty": 12e2, "day": "2026-03-14", "ok": true}
        {"ok": false, "day": "2026-11-02", "qty": 7, "unit_price": 3.25, "name": "Plain", "sku": "00456"}

        {"sku": "00789", "name": "Say \"hi\"", "unit_price": -19.99, "day": "2025/01/25", "ok": true}"#;
    let tabs = german.replace(';', "\t");
    let utf16: Vec<u8> = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (asked, file) in [
        ("a.csv", CLEAN.into()),
        ("a.CSV", format!("\u{feff}{}", CLEAN.replace('\n', "\r")).into_bytes()),
        ("a.csv", german.into()),
        ("a.csv", format!("sep=:\n{}", german.replace(';', ":")).into()),
        ("a.csv", american.into()),
        ("a.txt", utf16),
        ("a.csv&encoding=windows-1252", CLEAN.chars().map(|letter| letter as u8).collect()),
        ("a.csv&footer_rows=2", format!("{CLEAN}Total,,1217.76,1207,,\n\nPrinted today\n").into()),
        ("a.jsonl", json_lines.into()),
        ("a&format=parquet", include_bytes!("../files/prices.parquet").into()),
        ("a.xlsx&sheet=prices", WORKBOOK.into()),
    ] {
        assert_eq!(table(preview(&server, asked, &file)), clean, "{asked}: {}", text(&file));
    }
}

#[test]
fn a_column_gets_the_type_that_holds_all_its_values_exactly() {
    let server = Server::start();
    let huge = "1".repeat(39);
    for (values, data_type, read) in [
        ("1|-9223372036854775808", "bigint", "1|-9223372036854775808"),
        ("1|9223372036854775808", "decimal(38,0)", "1|9223372036854775808"),
        (&format!("1|{huge}"), "varchar", &*format!("1|{huge}")),
        ("0.1|12345678901234567890.12", "decimal(38,2)", "0.10|12345678901234567890.12"),
        ("0.30000000000000004|1e-300", "double", "0.30000000000000004|1e-300"),
        ("0.1234567890123456789|1", "decimal(38,19)", "0.1234567890123456789|1.0000000000000000000"),
        ("12.00|3.00", "decimal(18,2)", "12.00|3.00"),
        ("12,34,567|−2|3-|.5", "decimal(18,1)", "1234567.0|-2.0|-3.0|0.5"),
        ("1 234,5|1'000", "decimal(18,1)", "1234.5|1000.0"),
        ("1.234|2.500", "decimal(18,3)", "1.234|2.500"),
        ("12|007", "varchar", "12|007"),
        ("+4915112345678", "varchar", "+4915112345678"),
        ("12E3", "varchar", "12E3"),
        ("$1|€2", "varchar", "$1|€2"),
        ("NA|DE", "varchar", "NA|DE"),
        ("1.2.10|3.4.11", "varchar", "1.2.10|3.4.11"),
        ("01/01/2026|02/02/2026", "date", "2026-01-01|2026-02-02"),
        ("13/01/2026|01/13/2026", "varchar", "13/01/2026|01/13/2026"),
        ("2026-02-30", "varchar", "2026-02-30"),
        ("2026-03-14|3/14/2026 12:05 AM", "timestamp", "2026-03-14T00:00:00|2026-03-14T00:05:00"),
        ("2026-03-14T09:30:00.1234567", "timestamp", "2026-03-14T09:30:00.123456700"),
        (
            "2026-03-14 09:30:00+02|2026-03-14T09:30Z",
            "timestamp with time zone",
            "2026-03-14T07:30:00Z|2026-03-14T09:30:00Z",
        ),
        ("2026-03-14 09:30|2026-03-14T09:30Z", "varchar", "2026-03-14 09:30|2026-03-14T09:30Z"),
    ] {
        let file: String = values.split('|').map(|value| format!("\"{value}\"\n")).collect();
        let rows: Vec<_> = read.split('|').map(|value| [value]).collect();
        assert_eq!(table(preview(&server, "a.csv", format!("v\n{file}"))), json!([["v"], [data_type], rows]));
    }
}

#[test]
fn the_last_row_counts_as_much_as_the_first() {
    let server = Server::start();
    let file = format!("code,amount,day\n{}00123,0.5,13/04/2026\nabout 3,NULL,\n", "1,2,03/04/2026\n".repeat(20_000));
    let read = preview(&server, "a.csv", file).ok();
    assert_eq!((&read["rows"], &read["first_rows"][0]), (&json!(20_002), &json!(["1", "2.0", "2026-04-03"])));
    assert_eq!(
        read["notes"],
        json!([
            r#"Column "code" is text, not numbers, because of "00123" on line 20002 and 1 more."#,
            r#"Column "amount" is empty in place of "NULL" on line 20003."#,
        ])
    );
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    let server = Server::start();
    for (file, told, option, last_row) in [
        (&b"id,due\n1,03/04/2026\n"[..], r#"column "due""#, "date_order=mdy", json!(["1", "2026-03-04"])),
        (b"id,due\n1,14/03/26\n", "dmy or ymd", "date_order=dmy", json!(["1", "2026-03-14"])),
        (b"id,due\n1,03/04/2026\n", r#"column "due""#, "text_columns=Due", json!(["1", "03/04/2026"])),
        (b"id;qty\n1;1.234\n", r#"column "qty""#, "decimal_mark=comma", json!(["1", "1234"])),
        (b"id,qty\n1,\"1,234\"\n", r#"column "qty""#, "decimal_mark=comma", json!(["1", "1.234"])),
        (b"a;b\n1.5;1,2\n", r#"column "b""#, "decimal_mark=point", json!(["1.5", "1,2"])),
        (b"id,city\n1,Z\xfcrich\n", r#"column "city""#, "encoding=latin1", json!(["1", "Zürich"])),
        (b"a\0\n\0b\0", "UTF-16", "encoding=utf-16le", json!(["b"])),
        (b"a,b;c\nx,y;z\n", "separated by", "delimiter=;", json!(["x,y", "z"])),
        (b"ann,12\nbob,13\n", "line 1", "header_row=0", json!(["bob", "13"])),
        (b"by,ann\n\nid,qty\n1,2\n", "lines 1 and 3", "header_row=3", json!(["1", "2"])),
        (b"id,qty\na,2\nTotal,2\n", "line 3", "footer_rows=1", json!(["a", "2"])),
        (b"id,qty\na,2\nTotal,2\n", "line 3", "footer_rows=0", json!(["Total", "2"])),
    ] {
        let message = preview(&server, "a.csv", file).problem(400);
        assert!(message.contains(told) && message.contains(option.split('=').next().unwrap()), "{message}");
        let settled = preview(&server, &format!("a.csv&{option}"), file).ok();
        assert_eq!(list(&settled["first_rows"]).last(), Some(&last_row), "{option}");
    }
    assert!(preview(&server, "a.xlsx", WORKBOOK).problem(400).contains(r#"set sheet to one of "Prices", "Shifts""#));
    let with_notes = preview(&server, "a.xlsx", include_bytes!("../files/with_notes.xlsx")).ok();
    assert_eq!(
        json!([with_notes["first_rows"], with_notes["notes"]]),
        json!([[["1", "2"]], [r#"Only the sheet "Data" is read."#]])
    );
    let shifts = table(preview(&server, "a.xlsx&sheet=Shifts", WORKBOOK));
    assert_eq!(shifts[2], json!([["2026-03-14T09:30:00", "08:15:00"]]));
}

#[test]
fn odd_headers_and_rows_lose_nothing() {
    let server = Server::start();
    for (asked, file, names, rows) in [
        (
            "a.csv",
            ",Name,name,Margin %\n0,a,b,c\n",
            json!(["column_1", "name", "name_2", "margin_pct"]),
            json!([["0", "a", "b", "c"]]),
        ),
        ("a.csv", ",value\n0,a\n1,b\n", json!(["column_1", "value"]), json!([["0", "a"], ["1", "b"]])),
        ("a.csv", "land,2025,2026\nDE,1,2\n", json!(["land", "2025", "2026"]), json!([["DE", "1", "2"]])),
        ("a.csv", "a,b,c\n1,2\n3,4,5\n", json!(["a", "b", "c"]), json!([["1", "2", null], ["3", "4", "5"]])),
        ("a.csv", "a,b\r\n\"x\r\n\r\ny\",\" z\"\r\n", json!(["a", "b"]), json!([["x\n\ny", " z"]])),
        ("a.csv", "a,b\n", json!(["a", "b"]), json!([])),
        ("a.tsv", "a\tb\n\"Big\" Joe\t5\" disk\n", json!(["a", "b"]), json!([["\"Big\" Joe", "5\" disk"]])),
        ("a.jsonl", "{\"a\":null}\n{\"a\":\"12\",\"b\":[1]}", json!(["a", "b"]), json!([[null, null], ["12", "[1]"]])),
    ] {
        let read = table(preview(&server, asked, file));
        assert_eq!((&read[0], &read[2]), (&names, &rows), "{file}");
    }
}

#[test]
fn a_broken_or_oversized_file_is_refused_with_the_cause() {
    let server = Server::start();
    // The size that the archive's directory states for its first part.
    let mut bomb = WORKBOOK.to_vec();
    let entry = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(3u32 << 30).to_le_bytes());
    for (asked, file, status, told) in [
        ("a.csv", b"".to_vec(), 400, "is empty"),
        ("a.pdf", CLEAN.into(), 400, "set format"),
        ("a.csv", b"a,b\n1,2\n3,Smith, Ann\n4,5\n".into(), 400, "line 3 has 3 fields"),
        ("a.csv", b"a,b\n1,\"x\n2,y\n".into(), 400, "on line 2 is not closed"),
        ("a.csv", b"a,b\n1,\"x\n2,\"y\"\n".into(), 400, "on line 2 is not closed"),
        ("a.csv&encoding=klingon", CLEAN.into(), 400, "encoding"),
        ("a.csv&text_columns=zip", CLEAN.into(), 400, "no column called \"zip\""),
        ("a.jsonl", b"{}\n[1]\n".into(), 400, "line 2 is not one JSON object"),
        ("a.jsonl", br#"{"a":1,"a":2}"#.into(), 400, "twice"),
        ("a.parquet", CLEAN.into(), 400, "not Parquet"),
        ("a.xlsx", WORKBOOK[..2_000].into(), 400, "damaged"),
        ("a.xlsx", bomb, 413, "1 GiB, unpacked"),
        ("a.csv", "a,".repeat(2_001).into(), 413, "2000 columns"),
        ("a.csv", vec![b'a'; 9 << 20], 413, "8 MiB"),
    ] {
        let message = preview(&server, asked, file).problem(status);
        assert!(message.contains(told), "{message}");
    }
}

#[derive(Clone, Debug)]
struct Habits {
    delimiter: char,
    line_end: &'static str,
    /// Between thousands, and before the cents.
    marks: (&'static str, char),
    /// With `d`, `m` and `y` for the parts.
    date: &'static str,
    preamble: &'static str,
    quotes_all: bool,
    ends_with_delimiter: bool,
    leaves_gaps: bool,
}

/// Words, cents and a day, month and year.
type Sale = (Option<String>, Option<i64>, Option<(u32, u32, u32)>);

fn habits() -> impl Strategy<Value = Habits> {
    let spelling = (
        select(&[',', ';', '\t', '|'][..]),
        select(&["\n", "\r\n", "\r"][..]),
        select(&[("", '.'), (",", '.'), ("'", '.'), ("", ','), (".", ','), ("\u{a0}", ',')][..]),
        select(&["y-m-d", "d.m.y", "m/d/y", "d/m/y", "y/m/d"][..]),
        select(&["", "\u{feff}", "Sales\n", "\nSales\nby shop\n\n"][..]),
    );
    (spelling, any::<[bool; 3]>()).prop_map(|((delimiter, line_end, marks, date, preamble), flags)| {
        let [quotes_all, ends_with_delimiter, leaves_gaps] = flags;
        Habits { delimiter, line_end, marks, date, preamble, quotes_all, ends_with_delimiter, leaves_gaps }
    })
}

impl Habits {
    /// The cells of a sale.
    fn spell(&self, number: usize, (words, cents, date): &Sale) -> [Option<String>; 4] {
        let amount = |cents: i64| {
            let whole = catchment_model::grouped(cents.unsigned_abs() / 100).replace(',', self.marks.0);
            format!("{}{whole}{}{:02}", if cents < 0 { "-" } else { "" }, self.marks.1, cents.abs() % 100)
        };
        let date = date.map(|(day, month, year)| {
            self.date
                .replace('d', &format!("{day:02}"))
                .replace('m', &format!("{month:02}"))
                .replace('y', &year.to_string())
        });
        [Some(format!("{number:05}")), words.clone(), cents.map(amount), date]
    }

    fn line(&self, cells: [Option<String>; 4]) -> String {
        let field = |cell: String| match self.quotes_all || cell.contains([self.delimiter, '"', '\n']) {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell,
        };
        let fields = cells.map(Option::unwrap_or_default).map(field).into_iter();
        let fields: Vec<_> = fields.chain(self.ends_with_delimiter.then(String::new)).collect();
        fields.join(&self.delimiter.to_string()) + if self.leaves_gaps { "\n\n" } else { "\n" }
    }
}

#[test]
fn any_table_saved_with_any_habits_reads_back() {
    let server = Server::start();
    let sale = (
        option::of("x[aé\"';,|\t\n 😀]{0,8}y"),
        option::of(prop_oneof![-200_000i64..200_000, -10i64.pow(17)..10i64.pow(17)]),
        option::of((1..=28u32, 1..=12u32, 1900..2100u32)),
    );
    check(400, (habits(), vec(sale, 0..12)), |_, (habits, mut sales): (Habits, Vec<Sale>)| {
        // Only the last row need show the order of the dates.
        sales.push((Some("x".into()), Some(150), Some((28, 2, 2026))));
        let header = habits.line(["code", "words", "amount", "day"].map(|name| Some(name.to_owned())));
        let lines = sales.iter().enumerate().map(|(number, sale)| habits.line(habits.spell(number, sale)));
        let file = format!("{}{header}{}", habits.preamble, String::from_iter(lines)).replace('\n', habits.line_end);
        let plain = Habits { marks: ("", '.'), date: "y-m-d", ..habits.clone() };
        let expected: Vec<_> = sales.iter().enumerate().map(|(number, sale)| plain.spell(number, sale)).collect();
        let reply = preview(&server, "a.csv", &file);
        prop_assert_eq!(&reply.json()["first_rows"], &json!(expected), "{:?} gave {}", file, reply.body);
        Ok(())
    });
}

#[test]
fn no_bytes_break_the_reader() {
    let server = Server::start();
    let samples = [
        ("csv", CLEAN.as_bytes()),
        ("xlsx&sheet=Prices", WORKBOOK),
        ("parquet", include_bytes!("../files/prices.parquet")),
    ];
    let damage = vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), select(&b"\",\n-e.9"[..])]), 1..6);
    check(300, (select(samples.to_vec()), damage), |_, ((format, sample), damage)| {
        let mut file = sample.to_vec();
        damage.iter().for_each(|(place, byte)| *place.get_mut(&mut file) = *byte);
        let reply = preview(&server, &format!("a.{format}"), file);
        prop_assert!(reply.status < 500, "{reply:?}");
        Ok(())
    });
}

#[test]
fn addresses_are_not_numbers_and_gzip_is_not_text() {
    let server = Server::start();
    let file = "ip;big;v\n10.100.200.100;10.100.200.100;1,5\n192.168.100.200;1.000.000.000;2,5\n";
    let reply = preview(&server, "a.csv", file);
    assert_eq!(reply.json()["notes"], json!([]));
    assert_eq!(table(reply)[1], json!(["varchar", "bigint", "decimal(18,1)"]));
    assert!(preview(&server, "a.csv", b"\x1f\x8b\x08\0\0\0").problem(400).contains("unpack it"));
}
