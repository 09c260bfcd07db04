//! A mock of Exasol's WebSocket protocol, version 3, from its documentation.

use std::sync::{Arc, Mutex};

use aws_lc_rs::{
    encoding::AsDer,
    rsa::{KeyPair, KeySize, Pkcs1PrivateDecryptingKey, PrivateDecryptingKey},
    signature::KeyPair as _,
};
use axum::{
    Router,
    extract::ws::{Message, WebSocket, WebSocketUpgrade},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::support::Mock;

pub const PASSWORD: &str = "exasol-secret";
/// From this many rows on, a result has to be fetched.
const ROWS_INLINE: usize = 1_000;
const ROWS_A_FETCH: usize = 700;

#[derive(Default)]
pub struct Database {
    /// The rows of each system table, in the columns that Catchment asks for.
    pub system_tables: Vec<(&'static str, Vec<Value>)>,
    /// It hangs up on this many statements.
    pub hang_ups: u32,
    pub sign_ins: u32,
    pub written: Vec<String>,
}

pub fn serve(database: Database) -> (Mock, Arc<Mutex<Database>>) {
    let (database, key) = (Arc::new(Mutex::new(database)), Arc::new(KeyPair::generate(KeySize::Rsa2048).unwrap()));
    let shared = database.clone();
    let upgrade =
        async move |upgrade: WebSocketUpgrade| upgrade.on_upgrade(move |socket| converse(socket, shared, key));
    (Mock::serve(Router::new().fallback(upgrade)), database)
}

async fn converse(mut socket: WebSocket, database: Arc<Mutex<Database>>, key: Arc<KeyPair>) {
    let mut open = Vec::new();
    while let Some(Ok(Message::Text(request))) = socket.recv().await {
        let Some(reply) =
            answer(&serde_json::from_str(&request).unwrap(), &mut database.lock().unwrap(), &key, &mut open)
        else {
            return;
        };
        let _ = socket.send(reply.to_string().into()).await;
    }
}

fn answer(request: &Value, database: &mut Database, key: &KeyPair, open: &mut Vec<Value>) -> Option<Value> {
    let data = match request["command"].as_str() {
        Some("login") => {
            let pem = format!(
                "-----BEGIN RSA PUBLIC KEY-----\n{}\n-----END RSA PUBLIC KEY-----\n",
                BASE64_STANDARD.encode(key.public_key())
            );
            json!({ "publicKeyPem": pem, "publicKeyModulus": "", "publicKeyExponent": "010001" })
        }
        None => {
            database.sign_ins += 1;
            let private = Pkcs1PrivateDecryptingKey::new(
                PrivateDecryptingKey::from_pkcs8(key.as_der().unwrap().as_ref()).unwrap(),
            )
            .unwrap();
            let (sent, mut clear) = (BASE64_STANDARD.decode(request["password"].as_str()?).unwrap(), [0; 256]);
            if private.decrypt(&sent, &mut clear).unwrap() != PASSWORD.as_bytes() {
                return Some(
                    json!({ "status": "error", "exception": { "text": "authentication failed", "sqlCode": "08004" } }),
                );
            }
            json!({ "sessionId": 1, "protocolVersion": 3, "releaseVersion": "8.0.0", "databaseName": "db", "productName": "EXASolution" })
        }
        Some("execute") if database.hang_ups > 0 => {
            database.hang_ups -= 1;
            return None;
        }
        Some("execute") => {
            json!({ "numResults": 1, "results": [execute(request["sqlText"].as_str()?, database, open)] })
        }
        Some("fetch") => {
            let rest = &open[request["startPosition"].as_u64()? as usize..];
            let rows = &rest[..rest.len().min(ROWS_A_FETCH)];
            json!({ "numRows": rows.len(), "data": by_column(rows) })
        }
        Some(_) => return Some(json!({ "status": "ok" })),
    };
    Some(json!({ "status": "ok", "responseData": data }))
}

fn execute(sql: &str, database: &mut Database, open: &mut Vec<Value>) -> Value {
    let Some((names, rest)) = sql.strip_prefix("SELECT ").and_then(|rest| rest.split_once(" FROM SYS.")) else {
        database.written.push(sql.to_owned());
        return json!({ "resultType": "rowCount", "rowCount": 0 });
    };
    let table = database
        .system_tables
        .iter()
        .find(|(name, _)| rest.starts_with(name))
        .filter(|_| !rest.contains("LINEAGE_MART"));
    *open = table.map_or_default(|(_, rows)| rows.clone());
    let columns = Value::from_iter(
        names.split(", ").map(|name| json!({ "name": name, "dataType": { "type": "VARCHAR", "size": 2_000_000 } })),
    );
    let mut set = json!({ "numColumns": names.split(", ").count(), "numRows": open.len(), "numRowsInMessage": 0, "columns": columns });
    match open.len() {
        0 => {}
        1..ROWS_INLINE => (set["numRowsInMessage"], set["data"]) = (open.len().into(), by_column(open)),
        _ => set["resultSetHandle"] = 1.into(),
    }
    json!({ "resultType": "resultSet", "resultSet": set })
}

fn by_column(rows: &[Value]) -> Value {
    (0..rows[0].as_array().unwrap().len())
        .map(|place| Value::from_iter(rows.iter().map(|row| row[place].clone())))
        .collect()
}
