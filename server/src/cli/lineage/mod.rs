//! `catchment lineage`

mod impact;
mod tree;

use std::io::{self, Write};

use anyhow::bail;
use catchment_model::{
    NodeKind,
    impact::{Impact, ImpactQuery},
    limits::IMPACT_ROWS,
    lineage::{Direction, Walk, WalkQuery},
};
use clap::ArgGroup;

use super::client::{Client, ServerArgs};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("table").args(["impact", "tag"]).multiple(true)))]
pub struct Args {
    /// Such as 'mcp:dataset:(postgres,db:5432,shop.public.orders)'
    #[arg(required_unless_present = "tag")]
    reference: Option<String>,
    /// upstream, downstream or both [default: both, or for a table downstream]
    #[arg(long)]
    direction: Option<Direction>,
    /// Hops to follow [default: 3, or for a table all]
    #[arg(long)]
    depth: Option<u64>,
    /// The most nodes to show [default: 10000]
    #[arg(long)]
    limit: Option<u32>,
    /// Show what the catalog knew at this RFC 3339 time, or at this version
    #[arg(long, value_name = "MOMENT")]
    as_of: Option<String>,
    /// In a column's tree, also follow join, filter, group and sort influence
    #[arg(long)]
    indirect: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten, next_help_heading = "Impact")]
    table: TableArgs,
}

#[derive(clap::Args)]
struct TableArgs {
    /// Print a table of all that is affected, with the jobs on the way and the owners to tell
    #[arg(long)]
    impact: bool,
    /// Print a table of the columns into which this tag's values flow without it
    #[arg(long, conflicts_with = "reference")]
    tag: Option<String>,
    /// Only rows at exactly this many hops
    #[arg(long, requires = "table")]
    hop: Option<u32>,
    /// Only rows of this kind, such as table, view, dashboard or job
    #[arg(long, requires = "table")]
    kind: Option<NodeKind>,
    /// Only rows on this connection
    #[arg(long, requires = "table")]
    connection: Option<String>,
    /// Only rows with this owner
    #[arg(long, requires = "table")]
    owner: Option<String>,
    /// Print every row as CSV
    #[arg(long, requires = "table", conflicts_with_all = ["json", "limit"])]
    csv: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { reference, direction, depth, limit, as_of, indirect, json, server, table } = args;
    let TableArgs { impact, tag, hop, kind, connection, owner, csv } = table;
    let (client, mut out) = (Client::new(server)?.at_moment(as_of), io::BufWriter::new(io::stdout().lock()));
    if impact || tag.is_some() {
        let direction = match direction.map(Direction::sides) {
            Some(&[side]) => Some(side),
            Some(_) => bail!("a table goes one way; give --direction upstream or downstream"),
            None => None,
        };
        let limit = limit.or(Some(IMPACT_ROWS));
        let query = ImpactQuery {
            reference,
            tag,
            direction,
            depth,
            as_of: None,
            hop,
            kind,
            connection,
            owner,
            offset: None,
            limit,
        };
        if csv {
            io::copy(&mut client.download("/api/v1/impact.csv", &query)?, &mut out)?;
        } else {
            let impact: Impact = client.get("/api/v1/impact", &query)?;
            if json { write_json(&mut out, &impact) } else { impact::write(&mut out, &impact, &query) }?;
        }
    } else {
        let direction = direction.unwrap_or_default();
        let query =
            WalkQuery { reference: reference.unwrap_or_default(), direction, depth, limit, as_of: None, indirect };
        let walk: Walk = client.get("/api/v1/walk", &query)?;
        if json { write_json(&mut out, &walk) } else { tree::write(&mut out, &walk, direction) }?;
    }
    Ok(out.flush()?)
}

fn write_json(out: &mut impl Write, answer: &impl serde::Serialize) -> io::Result<()> {
    writeln!(out, "{}", serde_json::to_string_pretty(answer)?)
}
