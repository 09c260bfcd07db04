//! What stewards do when the recorded graph is wrong. Ingestion never undoes any of it.

mod duplicates;
mod edges;
mod merging;
mod schema_rules;
