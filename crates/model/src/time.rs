use std::{fmt, str::FromStr, time::Duration};

use chrono::{DateTime, NaiveDateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

/// A moment, in microseconds since 1970. It is written as RFC 3339 in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn now() -> Self {
        Self(Utc::now().timestamp_micros())
    }

    pub fn plus(self, span: Duration) -> Self {
        Self(self.0 + span.as_micros() as i64)
    }

    pub fn minus(self, span: Duration) -> Self {
        Self(self.0 - span.as_micros() as i64)
    }

    /// The time passed since `earlier`; zero if that is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0).max(0) as u64)
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    fn rfc3339(self) -> String {
        self.utc().to_rfc3339_opts(SecondsFormat::AutoSi, true)
    }
}

impl FromStr for Timestamp {
    type Err = String;

    /// Reads RFC 3339. A time without a zone is UTC, as pipeline tools that omit it intend.
    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<DateTime<Utc>>()
            .or_else(|_| text.parse::<NaiveDateTime>().map(|time| time.and_utc()))
            .map(|time| Self(time.timestamp_micros()))
            .map_err(|_| format!("{text:?} is not a time such as 2026-12-01T03:00:00Z"))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rfc3339())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.rfc3339())
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
