//! Times TPC-H through `POST /api/v1/query` and on bare DataFusion, in turns and over the same rows:
//! `cargo run --release --example tpch -- "$(scripts/build)"`
//!
//! Catchment's time runs from sending the statement to having the whole answer, so it includes the audit, the worker
//! and JSON. DataFusion's runs from the statement to Arrow batches, in this process and with its default settings.

mod data;
mod queries;
mod server;
mod tracing;

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use clap::Parser;
use datafusion::{
    arrow::array::RecordBatch,
    prelude::{ParquetReadOptions, SessionContext},
};
use tokio::runtime::Runtime;

use self::server::Server;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Args {
    /// The catchment program
    binary: PathBuf,
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Timed runs of each query, after one to warm up. The median counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Time the trace of one record of each query instead, beside the query itself
    #[arg(long)]
    trace: bool,
}

fn main() -> Result<()> {
    let (args, folder, runtime) = (Args::parse(), tempfile::tempdir()?, Runtime::new()?);
    let (server, bare) = (Server::start(&args.binary, &folder.path().join("data"))?, SessionContext::new());
    for (table, rows) in data::tables(args.scale) {
        eprintln!("loading {table}");
        let file = folder.path().join(format!("{table}.parquet"));
        data::write(rows, &file)?;
        server.register(table, &file)?;
        runtime.block_on(bare.register_parquet(table, file.to_string_lossy(), ParquetReadOptions::default()))?;
    }
    if args.trace {
        return tracing::run(&server, args.rounds);
    }
    println!("{:<6}{:>16}{:>16}{:>8}", "query", "DataFusion, ms", "Catchment, ms", "ratio");
    let mut total = [Duration::ZERO; 2];
    for (number, sql) in (1..).zip(queries::all()) {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..=args.rounds {
            let batches = timed(&mut times[0], || runtime.block_on(async { bare.sql(&sql).await?.collect().await }))?;
            let answer = timed(&mut times[1], || server.query(&sql))?;
            let rows = serde_json::from_slice::<serde_json::Value>(&answer)?["rows"].as_array().map(Vec::len);
            ensure!(rows == Some(batches.iter().map(RecordBatch::num_rows).sum()), "the answers to Q{number} differ");
        }
        let medians = times.map(|mut times| median(&mut times[1..]));
        total = [total[0] + medians[0], total[1] + medians[1]];
        print(&format!("Q{number}"), medians);
    }
    print("all", total);
    Ok(())
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    times.push(start.elapsed());
    outcome
}

fn median(times: &mut [Duration]) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn print(label: &str, times: [Duration; 2]) {
    let [bare, served] = times.map(|time| time.as_secs_f64() * 1e3);
    println!("{label:<6}{bare:>16.1}{served:>16.1}{:>8.2}", served / bare);
}
