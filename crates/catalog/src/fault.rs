//! Turns failures inside the catalog into errors that are safe to show.

use std::fmt::Display;

use catchment_model::{Error, Result};
use sea_orm::DbErr;
use serde::{Serialize, de::DeserializeOwned};

use crate::access::random_hex;

/// Logs the cause, and gives the caller only an identifier to find it by.
pub fn internal(cause: impl Display) -> Error {
    let id = random_hex::<6>();
    tracing::error!(id, "{cause}");
    Error::Internal(id)
}

pub fn store(cause: DbErr) -> Error {
    match cause {
        DbErr::Conn(_) | DbErr::ConnectionAcquire(_) => {
            tracing::error!("{cause}");
            Error::Unavailable("the database cannot be reached; try again shortly".into())
        }
        other => internal(other),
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
