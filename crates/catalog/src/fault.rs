//! Turns failures inside the catalog into errors that are safe to show.

use std::fmt::Display;

use catchment_model::{Error, Result};
use sea_orm::{DbErr, RuntimeErr, sqlx};
use serde::{Serialize, de::DeserializeOwned};

use crate::access::random_hex;

/// How the system, SQLite and PostgreSQL say it, through whichever library.
const FULL_DISK: [&str; 3] = ["No space left on device", "database or disk is full", "Disk quota exceeded"];

/// Logs the cause, and gives the caller only an identifier to find it by. A full disk is named, since it passes.
pub fn internal(cause: impl Display) -> Error {
    let (id, cause) = (random_hex::<6>(), cause.to_string());
    tracing::error!(id, "{cause}");
    if FULL_DISK.iter().any(|words| cause.contains(words)) { full_disk() } else { Error::Internal(id) }
}

pub fn full_disk() -> Error {
    Error::Unavailable("the server's disk is full; try again once there is room".into())
}

pub fn store(cause: DbErr) -> Error {
    let is_lost = match &cause {
        DbErr::Conn(_) | DbErr::ConnectionAcquire(_) => true,
        DbErr::Exec(RuntimeErr::SqlxError(inner)) | DbErr::Query(RuntimeErr::SqlxError(inner)) => match &**inner {
            sqlx::Error::Io(_) => true,
            // PostgreSQL is shutting down or starting.
            sqlx::Error::Database(refusal) => refusal.code().is_some_and(|code| code.starts_with("57P")),
            _ => false,
        },
        _ => false,
    };
    match internal(cause) {
        Error::Internal(_) if is_lost => Error::Unavailable("the database cannot be reached; try again shortly".into()),
        other => other,
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have string or number keys")
}

pub fn from_json<T: DeserializeOwned>(stored: &str) -> Result<T> {
    serde_json::from_str(stored).map_err(internal)
}

/// Reads a name that the store holds for one of our own enums.
pub fn from_name<T: std::str::FromStr>(stored: &str) -> Result<T> {
    stored.parse().map_err(|_| internal(format_args!("the store holds an unknown value: {stored:?}")))
}
