//! Connections that run SQL.
