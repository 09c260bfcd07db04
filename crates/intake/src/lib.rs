//! Turns outside metadata into observations. No I/O.

mod credentials;
pub mod openlineage;
