use std::io::{IsTerminal, stderr};

use tracing::Level;
use tracing_subscriber::{Layer, filter::Targets, layer::SubscriberExt};

/// Lines of text on a terminal, and of JSON anywhere else. Libraries are kept to warnings, so no statement or header is logged.
pub fn start() -> anyhow::Result<()> {
    let levels = Targets::new().with_default(Level::WARN).with_target("catchment", Level::INFO);
    let lines = tracing_subscriber::fmt::layer().with_writer(stderr);
    let lines = if stderr().is_terminal() { lines.boxed() } else { lines.json().flatten_event(true).boxed() };
    Ok(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(levels))?)
}
