//! `catchment serve`

use std::{net::SocketAddr, time::Duration};

use anyhow::Context;
use axum::serve::ListenerExt;
use catchment_catalog::{Catalog, ServerLock};
use catchment_engine::{Engine, Settings};
use catchment_harvest::Harvester;
use catchment_model::limits::{RETENTION_DAYS, STATEMENT_SECONDS, TRACED_EDGE_DAYS, WORKER_MEBIBYTES};
use tokio::{net::TcpListener, signal};

use super::WholeStoreArgs;
use crate::{demo, http};

/// How long requests under way get to finish once the server is told to stop.
const DRAIN: Duration = Duration::from_secs(10);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    store: WholeStoreArgs,
    /// The address to listen on. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", env = "CATCHMENT_LISTEN", default_value = "127.0.0.1:3000")]
    listen: String,
    /// Fill an empty store with a sample company, and print sign-ins for it
    #[arg(long)]
    demo: bool,
    /// The memory that each worker process may use
    #[arg(long, value_name = "MIB", env = "CATCHMENT_WORKER_MEMORY", default_value_t = WORKER_MEBIBYTES as u32, value_parser = clap::value_parser!(u32).range(256..))]
    worker_memory: u32,
    /// How long a SQL statement may take
    #[arg(long, value_name = "SECONDS", env = "CATCHMENT_STATEMENT_TIMEOUT", default_value_t = STATEMENT_SECONDS as u32, value_parser = clap::value_parser!(u32).range(1..))]
    statement_timeout: u32,
    /// How long runs and audited statements are kept, but for those that an edge rests on
    #[arg(long, value_name = "DAYS", env = "CATCHMENT_RETENTION_DAYS", default_value_t = RETENTION_DAYS, value_parser = clap::value_parser!(u32).range(1..=36_500))]
    retention_days: u32,
    /// How long an edge that traces showed lasts unseen
    #[arg(long, value_name = "DAYS", env = "CATCHMENT_TRACED_EDGE_DAYS", default_value_t = TRACED_EDGE_DAYS, value_parser = clap::value_parser!(u32).range(1..=36_500))]
    traced_edge_days: u32,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (location, objects) = args.store.locate()?;
    let _lock = ServerLock::acquire(&location)?;
    let listener = TcpListener::bind(&args.listen).await;
    let listener =
        listener.with_context(|| format!("cannot listen on {}; choose another address with --listen", args.listen))?;
    let catalog = Catalog::open(&location).await?;
    let settings = Settings {
        objects,
        retention: DAY * args.retention_days,
        scratch: location.data.join("scratch"),
        worker_mebibytes: args.worker_memory as usize,
        statement_time: Duration::from_secs(args.statement_timeout.into()),
    };
    let engine = Engine::open(catalog.clone(), settings).await?;
    let harvester = Harvester::new(engine.clone());
    let sign_ins = if args.demo { demo::install(&harvester).await? } else { Vec::new() };
    let setup = catalog.offer_setup().await?;
    let router = http::router(harvester.clone());

    let url = browsable(listener.local_addr()?);
    println!("Catchment is at {url}");
    if let Some(secret) = setup {
        println!("Create the first admin with this one-time link: {url}/setup?secret={secret}");
    }
    for demo::SignIn { user, password, note } in sign_ins {
        println!("  sign in as {user:<8} with password {password}   ({note})");
    }

    // Answers are small, and must not wait for more to send.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(async move { catalog.keep_up().await });
    tokio::spawn(async move { engine.keep_up().await });
    let (scheduler, tracer) = (harvester.clone(), harvester.clone());
    tokio::spawn(async move { scheduler.keep_up().await });
    tokio::spawn(async move { tracer.keep_writing_calls(DAY * args.traced_edge_days).await });
    let serving = axum::serve(listener, router.into_make_service()).with_graceful_shutdown(stop_signal());
    tokio::select! {
        served = tokio::spawn(serving.into_future()) => served??,
        () = async { stop_signal().await; tokio::time::sleep(DRAIN).await } => {}
    }
    Ok(harvester.write_calls().await?)
}

fn browsable(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    }
}

async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = signal::unix::signal(signal::unix::SignalKind::terminate()) {
        tokio::select! {
            _ = terminate.recv() => return,
            _ = signal::ctrl_c() => return,
        }
    }
    let _ = signal::ctrl_c().await;
}
