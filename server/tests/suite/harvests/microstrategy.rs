//! A mock of MicroStrategy's REST API, from its documentation.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use crate::support::Mock;

pub const PASSWORD: &str = "bi-secret";
const REQUESTS_A_SESSION: u32 = 12;
const OBJECTS_A_PAGE: usize = 2;

#[derive(Default)]
pub struct Library {
    /// What a search finds.
    pub listed: Vec<Value>,
    /// By path. One that is missing is refused.
    pub definitions: BTreeMap<String, Value>,
    /// It answers this many requests with 503.
    pub outages: u32,
    pub sessions: u32,
    pub requests: u32,
    pub is_signed_out: bool,
}

pub fn serve(library: Library) -> (Mock, Arc<Mutex<Library>>) {
    let library = Arc::new(Mutex::new(library));
    let shared = library.clone();
    let handler = async move |uri: Uri, headers: HeaderMap, body: String| {
        answer(&mut shared.lock().unwrap(), &uri, &headers, &body)
    };
    (Mock::serve(Router::new().fallback(handler)), library)
}

fn answer(library: &mut Library, uri: &Uri, headers: &HeaderMap, body: &str) -> Response {
    let refusal = |status: StatusCode, code: &str, message: &str| {
        (status, Json(json!({ "code": code, "message": message }))).into_response()
    };
    let header = |name: &str| headers.get(name).map_or("", |value| value.to_str().unwrap());
    let path = uri.path().strip_prefix("/MicroStrategyLibrary/api").unwrap();
    if library.outages > 0 {
        library.outages -= 1;
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    if path == "/auth/login" {
        if serde_json::from_str::<Value>(body).unwrap()
            != json!({ "username": "reader", "password": PASSWORD, "loginMode": 1 })
        {
            return refusal(StatusCode::UNAUTHORIZED, "ERR003", "Login failure");
        }
        (library.sessions, library.requests) = (library.sessions + 1, 0);
        let session = library.sessions.to_string();
        return (
            StatusCode::NO_CONTENT,
            [("X-MSTR-AuthToken", session.clone()), ("Set-Cookie", format!("JSESSIONID={session}; Path=/"))],
        )
            .into_response();
    }
    library.is_signed_out = path == "/auth/logout";
    let session = library.sessions.to_string();
    if header("X-MSTR-AuthToken") != session
        || header("Cookie") != format!("JSESSIONID={session}")
        || library.requests == REQUESTS_A_SESSION
    {
        return refusal(StatusCode::UNAUTHORIZED, "ERR009", "The user's session has expired");
    }
    library.requests += 1;
    let query: HashMap<String, String> = serde_urlencoded::from_str(uri.query().unwrap_or_default()).unwrap();
    let json = match (path, header("X-MSTR-ProjectID")) {
        ("/auth/logout", _) => json!({}),
        ("/projects", _) => json!([{ "id": "P1", "name": "Retail" }, { "id": "P2", "name": "Sandbox" }]),
        (_, "P2") => return refusal(StatusCode::FORBIDDEN, "ERR014", "No access to this project"),
        ("/searches/results", "P1") => {
            let all = Vec::from_iter(
                library.listed.iter().filter(|object| object["type"] == query["type"].parse::<u32>().unwrap()),
            );
            json!({ "totalItems": all.len(), "result": Vec::from_iter(all.iter().skip(query["offset"].parse().unwrap()).take(OBJECTS_A_PAGE)) })
        }
        (_, "P1") if library.definitions.contains_key(path) => library.definitions[path].clone(),
        _ => return refusal(StatusCode::INTERNAL_SERVER_ERROR, "ERR001", "The object cannot be loaded"),
    };
    Json(json).into_response()
}

/// A dashboard over a report and a free-form report, down to `MART.SALES`.
pub fn retail() -> Library {
    let reference = |subtype: &str, id: &str| json!({ "objectId": id, "subType": subtype, "name": id });
    let column = |name: &str| json!({ "type": "column_reference", "columnName": name, "objectId": "C" });
    let mapped = |table: &str, text: &str, tree: Value| json!([{ "expression": { "text": text, "tree": tree }, "tables": [reference("logical_table", table)] }]);
    let formula = |text: &str, subtype: &str, id: &str| json!({ "text": text, "tokens": [{ "type": "function", "target": reference("function", "Sum") }, { "type": "object_reference", "target": reference(subtype, id) }] });
    let units = json!([
        { "type": "attribute", "id": "A1", "name": "Region" },
        { "type": "metrics", "elements": [{ "id": "M2", "name": "Net Revenue", "subType": "metric" }] },
    ]);
    let sql = json!({ "tree": { "children": [{ "variant": { "value": "SELECT count(id) " } }, { "variant": { "value": "FROM stage.orders" } }] } });
    let objects = [
        (
            55,
            14081,
            "D1",
            "Sales Overview",
            "/v2/dossiers/D1/definition",
            json!({ "datasets": [
            { "id": "R1", "availableObjects": [{ "id": "A1", "name": "Region", "type": "attribute" }, { "id": "M2", "name": "Takings", "type": "metric" }] },
            { "id": "R2", "availableObjects": [{ "id": "M9", "name": "Orders", "type": "metric" }] },
        ] }),
        ),
        (
            3,
            768,
            "R1",
            "By Region",
            "/model/reports/R1",
            json!({ "sourceType": "cube", "dataSource": { "cube": reference("report_cube", "C1"), "dataTemplate": { "units": units } } }),
        ),
        (
            3,
            776,
            "C1",
            "Sales Cube",
            "/model/cubes/C1",
            json!({ "template": { "rows": [units[0]], "columns": [units[1]] }, "filter": { "tree": { "predicateTree": { "filter": reference("filter", "X1") } } } }),
        ),
        (
            3,
            768,
            "R2",
            "Order Count",
            "/model/reports/R2",
            json!({ "sourceType": "custom_sql_free_form", "dataSource": { "table": {
            "physicalTable": { "columns": [{ "name": "N" }], "sqlExpression": sql },
            "metrics": [{ "id": "M9", "name": "Orders", "expression": { "tree": column("N") } }],
        } } }),
        ),
        (4, 1024, "M1", "Revenue", "/model/metrics/M1", json!({ "expression": formula("Sum(Takings)", "fact", "F1") })),
        (
            4,
            1024,
            "M2",
            "Net Revenue",
            "/model/metrics/M2",
            json!({ "information": { "description": "After tax." }, "expression": formula("Revenue / 1.19", "metric", "M1") }),
        ),
        (
            13,
            3328,
            "F1",
            "Amount",
            "/model/facts/F1",
            json!({ "expressions": mapped("T1", "gross * 1", json!({ "type": "operator", "children": [column("gross")] })) }),
        ),
        (
            12,
            3072,
            "A1",
            "Region",
            "/model/attributes/A1",
            json!({ "forms": [{ "name": "ID", "expressions": mapped("T2", "REGION", column("REGION")) }] }),
        ),
    ];
    let mut library = Library::default();
    for (kind, subtype, id, name, path, definition) in objects {
        library
            .listed
            .push(json!({ "id": id, "name": name, "type": kind, "subtype": subtype, "viewMedia": 0x7000_0000 }));
        library.definitions.insert(path.into(), definition);
    }
    library.listed.extend(
        [("T1", "F_SALES"), ("T2", "LU_REGION")].map(|(id, name)| json!({ "id": id, "name": name, "type": 15 })),
    );
    let logical_view = json!({ "type": "sql", "sqlStatement": "SELECT area FROM mart.sales", "columns": [{ "columnName": "REGION" }] });
    library.definitions.extend([
        ("/model/filters/X1".into(), json!({ "qualification": { "tree": { "predicateTree": { "attribute": reference("attribute", "A1") } } } })),
        ("/model/tables/T1".into(), json!({ "information": { "name": "F_SALES" }, "physicalTable": { "type": "normal", "tableName": "sales", "tablePrefix": "mart." } })),
        ("/model/tables/T2".into(), json!({ "information": { "name": "LU_REGION" }, "physicalTable": logical_view })),
    ]);
    library
}
