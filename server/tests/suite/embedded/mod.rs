//! What is particular to embedded connections, and the interfaces to running SQL.

mod interfaces;
mod reach;
mod tables;
