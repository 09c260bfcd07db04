//! The command line. Results go to stdout; progress and errors to stderr.

mod admin;
mod client;
mod disk;
mod harvests;
mod import;
mod lineage;
mod logging;
mod query;
mod serve;
mod sql;
mod upload;

use std::{io::Write, path::PathBuf, process::ExitCode};

use anyhow::Context;
use catchment_catalog::Location;
use catchment_engine::ObjectsLocation;

#[derive(clap::Parser)]
#[command(name = "catchment", version, about)]
pub enum Command {
    /// Run the server
    Serve(serve::Args),
    /// Work on the data directory itself
    #[command(subcommand)]
    Admin(admin::Command),
    /// Send OpenLineage events, ODD payloads or a dbt project to a server
    Import(import::Args),
    /// Print the lineage of a dataset, column or job as a tree
    Lineage(lineage::Args),
    /// Print the table and column lineage of SQL, without running it
    Sql(sql::Args),
    /// Run a SQL statement on a connection
    Query(query::Args),
    /// Send a file to a server, and register a table over it
    Upload(upload::Args),
    /// Read sources, and record what they hold as a version
    Harvest(harvests::harvest::Args),
    /// Print what differs between two versions of a source
    Diff(harvests::diff::Args),
    /// Print what changed SQL files or a dbt project would break
    Check(harvests::check::Args),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Do a server's jobs. The server starts these itself
    #[command(name = catchment_engine::WORKER_COMMAND, hide = true)]
    Worker,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let done = match self {
            Self::Harvest(args) => return harvests::harvest::run(args),
            Self::Check(args) => return Ok(harvests::check::run(args)),
            Self::Diff(args) => harvests::diff::run(args),
            Self::Serve(args) => on_runtime(serve::run(args)),
            Self::Admin(command) => on_runtime(command.run()),
            Self::Import(args) => import::run(args),
            Self::Lineage(args) => lineage::run(args),
            Self::Sql(args) => sql::run(args),
            Self::Query(args) => query::run(args),
            Self::Upload(args) => upload::run(args),
            Self::Completions { shell } => completions(shell),
            Self::Worker => logging::start().and_then(|()| Ok(catchment_engine::serve_as_worker()?)),
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut <Command as clap::CommandFactory>::command(), "catchment", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

fn on_runtime(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    logging::start()?;
    // Rendering a page nests deeply in the dev profile.
    tokio::runtime::Builder::new_multi_thread().thread_stack_size(8 << 20).enable_all().build()?.block_on(work)
}

#[derive(clap::Args)]
pub struct StoreArgs {
    /// The directory for the search index, embedded tables and, without --database, the SQLite store
    #[arg(long, value_name = "DIR", env = "CATCHMENT_DATA", default_value = "catchment-data")]
    data: PathBuf,
    /// Keep the store in this database, such as postgres://user@host/catchment
    #[arg(long, value_name = "URL", env = "CATCHMENT_DATABASE", hide_env_values = true)]
    database: Option<String>,
}

/// A store, and its files.
#[derive(clap::Args)]
pub struct WholeStoreArgs {
    #[command(flatten)]
    store: StoreArgs,
    /// Keep embedded tables and files in this directory, or at s3://bucket/prefix [default: objects, in --data]
    #[arg(long, value_name = "PLACE", env = "CATCHMENT_OBJECTS")]
    objects: Option<String>,
}

impl WholeStoreArgs {
    fn locate(self) -> anyhow::Result<(Location, ObjectsLocation)> {
        let in_data = ObjectsLocation::Directory(self.store.data.join("objects"));
        Ok((
            self.store.into(),
            self.objects.as_deref().map_or(Ok(in_data), ObjectsLocation::parse).context("--objects")?,
        ))
    }
}

impl From<StoreArgs> for Location {
    fn from(args: StoreArgs) -> Self {
        Self { data: args.data, database: args.database }
    }
}

/// Text from the catalog, without the control characters that could drive a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
