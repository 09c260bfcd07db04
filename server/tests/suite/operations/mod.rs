//! Running it for years: crashes, backups, upgrades, replicas and retention.

mod backups;
mod faults;
mod limits;
mod replicas;
mod retention;
mod store;
mod watching;
mod year;
