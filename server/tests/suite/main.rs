//! The product as its users meet it: the real binary, over HTTP and on the command line.
//!
//! With `CATCHMENT_TEST_POSTGRES` set to a server's URL, every test gets a database of its own there instead of SQLite.

mod access;
mod agents;
mod borrowing;
mod clients;
mod command_line;
mod corrections;
mod curation;
mod demo;
mod diagrams;
mod embedded;
mod engines;
mod facets;
mod file_reading;
mod files;
mod harvests;
mod health;
mod identity;
mod impact;
mod intake;
mod leaks;
mod odd;
mod operations;
mod outside;
mod ownership;
mod pages;
mod properties;
mod reach;
mod reading;
mod rows;
mod runs;
mod scripts;
mod sql;
mod support;
mod traces;
