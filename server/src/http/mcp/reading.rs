//! The tools that change nothing.

use catchment_model::{
    NodeKind, Result,
    access::Action,
    calls::CALL_PREFIX,
    impact::ImpactQuery,
    query::QueryRequest,
    record::FetchQuery,
    scripts::{PageQuery, ScriptQuery},
    search::SearchQuery,
};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{
    paging::Reply,
    tools::{Agent, Effect::Reads, Tool},
};
use crate::http::QueryReply;

const RECORD_LISTS: [&str; 8] =
    ["columns", "upstream", "downstream", "neighbours", "checks", "children", "members", "member_of"];
/// A column has these even when they are empty.
const COLUMN_MEMBERS: [&str; 6] = ["name", "type", "description", "glossary_terms", "tags", "inherited_from"];
const HITS: u32 = 20;

#[derive(Deserialize, ToSchema)]
struct Nothing {}

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "search",
            Action::Read,
            Reads,
            "Find datasets, jobs, dashboards and services by words in their names, columns or \
            curation, best first. Start here, and pass a hit's `reference` to `fetch`.",
            search,
        ),
        Tool::new(
            "fetch",
            Action::Read,
            Reads,
            "Everything about one reference: description, owners, tags, columns, and lineage \
            three hops upstream and downstream. Each edge says what wrote it, as whom and when. Its `source`, `target` and \
            `writer_ref`, if that starts with mcp:, can be fetched in turn. A column's `sources` are the columns that it is made \
            from, and `inherited_from` marks curation that it borrows from upstream. `query_availability` gives the connection \
            and table name for `query`.",
            fetch,
        ),
        Tool::new(
            "impact",
            Action::Read,
            Reads,
            "What a change to a dataset or one column would affect, at any distance, with \
            the path to each and the owners to tell. With direction `upstream`, all that it depends on. A column's reference \
            is mcp:column:(kind,connection,dotted.path,column). Effect `possible` means that a hop has no column lineage.",
            impact,
        ),
        Tool::new(
            "list_connections",
            Action::Read,
            Reads,
            "The systems in the catalog, and under `queryable` those on which \
            you may run SQL.",
            connections,
        ),
        Tool::new(
            "query",
            Action::Query,
            Reads,
            "Run one SQL statement that only reads, in the connection's own dialect. \
            `column_context` says what the result's columns mean: read it before you interpret them. On an embedded connection, \
            SHOW MODEL lists the entities, and SHOW LINEAGE OF <Entity> '<key>' gives the source rows that made a record. A \
            cursor runs the statement again, so give it an ORDER BY; better still, aggregate.",
            query,
        ),
    ]
}

async fn search(Agent { engine, viewer }: Agent, query: SearchQuery, passed: usize) -> Result<Reply> {
    let query = SearchQuery { offset: Some(passed as u32), limit: query.limit.or(Some(HITS)), ..query };
    let hits = engine.catalog.search(&viewer, &query).await?;
    Ok(Reply::new(&hits, &["hits"])?.within(passed, hits.total))
}

async fn fetch(Agent { engine, viewer }: Agent, query: FetchQuery, _: usize) -> Result<Reply> {
    if query.reference.starts_with(CALL_PREFIX) {
        return Reply::new(&engine.catalog.call(&viewer, &query.reference).await?, &[]);
    }
    let record = engine.catalog.fetch(&viewer, &query).await?;
    let mut terse = json!(record);
    for column in terse["columns"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        column.retain(|name, value| {
            COLUMN_MEMBERS.contains(&&**name) || ![json!(null), json!([]), json!({})].contains(value)
        });
    }
    let reply = Reply::new(&terse, &RECORD_LISTS)?;
    if !matches!(record.link.kind, NodeKind::Script | NodeKind::Flow)
        || record.retired.is_some()
        || query.as_of.is_some()
    {
        return Ok(reply);
    }
    let script = engine.script(&viewer, &ScriptQuery { reference: query.reference.clone(), version: None }).await?;
    let runs = engine.script_runs(&viewer, &query.reference, &PageQuery { offset: None, limit: Some(1) }).await?;
    Ok(reply.with("script", &script).with("latest_run", &runs.runs.first()))
}

async fn impact(Agent { engine, viewer }: Agent, query: ImpactQuery, passed: usize) -> Result<Reply> {
    let impact = engine.catalog.impact(&viewer, ImpactQuery { offset: Some(passed as u32), ..query }).await?;
    Ok(Reply::new(&impact, &["rows"])?.within(passed, impact.total))
}

async fn connections(Agent { engine, viewer }: Agent, _: Nothing, _: usize) -> Result<Reply> {
    let lists = json!({ "connections": engine.catalog.connections(&viewer).await?, "queryable": engine.queryable(&viewer).unwrap_or_default() });
    Reply::new(&lists, &["connections", "queryable"])
}

async fn query(Agent { engine, viewer }: Agent, request: QueryRequest, _: usize) -> Result<Reply> {
    Reply::new(&QueryReply::json(&engine.query(&viewer, request).await?), &["rows"])
}
