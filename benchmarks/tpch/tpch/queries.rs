//! The 22 queries, from tpchgen's templates.

use tpchgen::q_and_a::queries::query;

/// The specification's validation parameters, and how many rows it asks for.
const PARAMETERS: [(&[&str], Option<u32>); 22] = [
    (&["90"], None),
    (&["15", "BRASS", "EUROPE"], Some(100)),
    (&["BUILDING", "1995-03-15"], Some(10)),
    (&["1993-07-01"], None),
    (&["ASIA", "1994-01-01"], None),
    (&["1994-01-01", "0.06", "24"], None),
    (&["FRANCE", "GERMANY"], None),
    (&["BRAZIL", "AMERICA", "ECONOMY ANODIZED STEEL"], None),
    (&["green"], None),
    (&["1993-10-01"], Some(20)),
    (&["GERMANY", "0.0001"], None),
    (&["MAIL", "SHIP", "1994-01-01"], None),
    (&["special", "requests"], None),
    (&["1995-09-01"], None),
    (&["1996-01-01"], None),
    (&["Brand#45", "MEDIUM POLISHED", "49", "14", "23", "45", "19", "3", "36", "9"], None),
    (&["Brand#23", "MED BOX"], None),
    (&["300"], Some(100)),
    (&["Brand#12", "Brand#23", "Brand#34", "1", "10", "20"], None),
    (&["forest", "1994-01-01", "CANADA"], None),
    (&["SAUDI ARABIA"], Some(100)),
    (&["13", "31", "23", "29", "30", "18", "17"], None),
];

pub fn all() -> impl Iterator<Item = String> {
    (1..).map_while(query).zip(PARAMETERS).map(|(template, (values, limit))| {
        // From the last, so that :1 does not take a bite out of :10.
        let values = values.iter().enumerate().rev();
        let sql =
            values.fold(one_query(template), |sql, (place, value)| sql.replace(&format!(":{}", place + 1), value));
        sql + &limit.map_or_default(|rows| format!(" limit {rows}"))
    })
}

/// Q15 comes as a view, a query and a drop. Q1 gives a precision that DataFusion does not take.
fn one_query(template: &str) -> String {
    let template = template.replace("revenue:s", "revenue").replace("day (3)", "day");
    match template.split(';').map(str::trim).collect::<Vec<_>>()[..] {
        [view, query, _drop, ..] => {
            let (name, body) = view.trim_start_matches("create view").split_once(" as").unwrap_or_default();
            format!("with {name} as ({body}) {query}")
        }
        _ => template.replace(';', ""),
    }
}
