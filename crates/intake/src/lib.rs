//! Turns outside metadata into observations. No I/O.

mod credentials;
pub mod dbt;
pub mod harvest;
pub mod openlineage;
pub mod sql_lineage;
