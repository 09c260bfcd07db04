//! Turns outside metadata into observations. No I/O.

mod credentials;
pub mod dbt;
pub mod harvest;
mod json;
pub mod odd;
pub mod openlineage;
mod sql_inference;
pub mod sql_lineage;
pub mod traces;
