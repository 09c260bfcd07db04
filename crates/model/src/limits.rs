//! Every size, depth and time limit. docs/limits.md lists them for users.

use std::time::Duration;

/// A request body, after any gzip is undone.
pub const BODY_BYTES: usize = 64 << 20;
/// A body sent to any route that takes no metadata in bulk.
pub const SMALL_BODY_BYTES: usize = 2 << 20;
/// A namespace, dataset, job or column name.
pub const NAME_BYTES: usize = 2_048;
/// A run's identifier.
pub const RUN_ID_BYTES: usize = 256;
/// The name of a user, persona, token, hand-made connection, tag, term, domain, group or owner.
pub const LABEL_CHARS: usize = 128;
/// Events in one batch.
pub const BATCH_EVENTS: usize = 100_000;
/// Past this many input-output pairs, a job becomes the end of its edges.
pub const JOB_PAIRS: usize = 1_000;
/// Requests waiting to be recorded; more are answered with 503.
pub const QUEUED_WRITES: usize = 1_024;

/// Pasted SQL waiting to be analysed; more is answered with 503.
pub const WAITING_ANALYSES: usize = 16;

pub const WALK_NODES: u32 = 1_000_000;
pub const DEFAULT_WALK_NODES: u32 = 10_000;
pub const DEFAULT_DEPTH: u32 = 3;
/// Nodes on each side of a fetched record.
pub const FETCH_NODES: u32 = 1_000;
/// Nodes that a canvas draws unasked.
pub const CANVAS_NODES: usize = 1_000;
/// Cards on a canvas, with those that the reader has added.
pub const CANVAS_CARDS: usize = 1_500;
/// Wires on a canvas. With more, fewer cards are drawn.
pub const CANVAS_WIRES: usize = 4_000;
/// Layers that a canvas's wires pass through, all told. With more, fewer cards are drawn.
pub const CANVAS_WAYPOINTS: usize = 20_000;
/// Neighbours that are drawn on one side of a hub.
pub const HUB_NEIGHBOURS: usize = 20;
/// Cards that an opened connection or schema shows.
pub const FOLDER_CARDS: usize = 100;
/// Columns in a card's fold-out.
pub const CARD_COLUMNS: usize = 12;
/// Rows on one page of an impact.
pub const IMPACT_ROWS: u32 = 10_000;
/// Steps of the path that explains an impact row.
pub const PATH_STEPS: usize = 100;
/// Nodes upstream of a dataset that are examined for trouble.
pub const HEALTH_NODES: usize = 10_000;
/// How long the runs that wrote an edge may be silent before it is stale.
pub const EDGE_STALE_AFTER: Duration = Duration::from_secs(35 * 24 * 60 * 60);

pub const PAGE_ITEMS: u32 = 500;
pub const DEFAULT_PAGE_ITEMS: u32 = 50;
pub const SEARCH_CHARS: usize = 500;
/// Datasets that the name in an `upstream:` or `downstream:` filter may stand for.
pub const NAMESAKES: usize = 20;
/// How far into the hits a search can page.
pub const SEARCH_HITS: u32 = 10_000;

/// One aspect of one node or column, or one definition, as JSON.
pub const CURATION_BYTES: usize = 256 << 10;
/// Why an edge was added or hidden.
pub const REASON_CHARS: usize = 500;
/// References in one bulk edit.
pub const BULK_REFERENCES: usize = 1_000;
/// How far upstream a column looks for curation to borrow.
pub const BORROWING_HOPS: u32 = 2;
/// How far a list of the my-objects triplet can page.
pub const MY_OBJECTS: usize = 1_000_000;
/// How long after its last write ODD's routes call a dataset stale.
pub const STALE_AFTER: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Pairs of names weighed as possible duplicates at one time.
pub const DUPLICATE_PAIRS: usize = 500;

pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 10..=1_024;
/// Failed sign-ins for one name before each further try has to wait.
pub const FREE_SIGN_IN_FAILURES: u32 = 5;
pub const LONGEST_SIGN_IN_WAIT: Duration = Duration::from_secs(5 * 60);
pub const SESSION_LIFETIME: Duration = Duration::from_secs(14 * 24 * 60 * 60);
pub const SETUP_LINK_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// One version of a file.
pub const FILE_BYTES: u64 = 4 << 30;
/// Files that are read as tables at one time. More wait.
pub const FILE_WORKERS: usize = 2;
/// All that an xlsx file holds, unpacked.
pub const WORKBOOK_BYTES: u64 = 1 << 30;
/// One row of a file that is read as a table.
pub const FILE_ROW_BYTES: usize = 8 << 20;
pub const FILE_COLUMNS: usize = 2_000;
/// Rows times columns, the empty cells included.
pub const FILE_CELLS: u64 = 4_000_000_000;
/// Rows at the top of a file among which its header is looked for, and rows that can be left out at its end.
pub const FILE_MARGIN_ROWS: usize = 100;
/// The portal previews a file up to this size unasked, and before it is uploaded.
pub const QUICK_PREVIEW_BYTES: u64 = 32 << 20;
pub const PREVIEW_ROWS: usize = 20;
/// A longer value loses its middle in a preview.
pub const PREVIEW_CHARS: usize = 200;

/// The page size for a caller who asked for `limit` items.
pub fn page_size(limit: Option<u32>) -> crate::Result<usize> {
    match limit.unwrap_or(DEFAULT_PAGE_ITEMS) {
        size @ 1..=PAGE_ITEMS => Ok(size as usize),
        _ => Err(crate::Error::Invalid(format!("limit must be between 1 and {PAGE_ITEMS}"))),
    }
}

/// The SQL text of one analysis.
pub const SQL_BYTES: usize = 4 << 20;
/// Brackets, subqueries and expressions inside one another.
pub const SQL_NESTING: usize = 200;
/// Operators, keywords and set operations strung together in one statement. A join counts as ten.
pub const SQL_CHAIN: usize = 50_000;
/// Work on the columns of one script. A step is about one column handed from one query to the next.
pub const SQL_STEPS: usize = 10_000_000;
/// Diagnostics listed for one statement.
pub const SQL_DIAGNOSTICS: usize = 100;
/// The expression on a column edge; a longer one is cut and ends in an ellipsis.
pub const SQL_EXPRESSION_BYTES: usize = 2_000;
/// Unclosed quotes and comments in one script before the rest of it is given up.
pub const SQL_LEXICAL_ERRORS: usize = 20;
/// One file of a dbt target folder.
pub const DBT_FILE_BYTES: usize = 512 << 20;

/// Rows in the result of one statement.
pub const RESULT_ROWS: u32 = 100_000;
pub const DEFAULT_RESULT_ROWS: u32 = 1_000;
/// Rows on a dataset's Rows tab.
pub const SAMPLE_ROWS: u32 = 100;
/// The values in the result of one statement. Further rows are cut off.
pub const RESULT_BYTES: usize = 32 << 20;
/// A statement, once its parameters are in place.
pub const STATEMENT_BYTES: usize = 2 << 20;
/// How long a statement may wait and run, unless the server is given another time.
pub const STATEMENT_SECONDS: u64 = 10 * 60;
/// Statements under way or waiting for a worker; more are answered with 503.
pub const OPEN_CALLS: usize = 64;
/// Embedded statements that run at one time.
pub const SQL_WORKERS: usize = 4;
pub const SQL_WORKERS_A_USER: usize = 3;
/// The memory of one worker process, unless the server is given another amount.
pub const WORKER_MEBIBYTES: usize = 2_048;
/// How long a remote system has to accept a connection, or to take note of a cancellation.
pub const CONNECT_TIME: Duration = Duration::from_secs(10);
/// Embedded views inside one another.
pub const VIEW_DEPTH: usize = 32;
/// Tables listed beside the query editor.
pub const LISTED_TABLES: usize = 5_000;
/// What the audit log keeps of one statement, and of its error.
pub const AUDITED_TEXT_BYTES: usize = 64 << 10;

pub const SCRIPT_BYTES: usize = 256 << 10;
/// Operations of one run of a script. Its memory and time are a statement's.
pub const SCRIPT_STEPS: u64 = 20_000_000;
/// What one run prints. The rest is left out of its log.
pub const SCRIPT_LOG_BYTES: usize = 64 << 10;
/// Files that one run exports.
pub const SCRIPT_EXPORTS: usize = 16;
/// Scripts that run at one time; more wait.
pub const SCRIPT_WORKERS: usize = 2;
/// Runs under way or waiting; more are answered with 503.
pub const OPEN_RUNS: u64 = 256;

/// The files sent with one harvest or check.
pub const HARVEST_BYTES: usize = 512 << 20;
/// Sources in one harvest.
pub const HARVEST_SOURCES: usize = 50;
/// Unread parts, problems and cycles that a version lists, of each.
pub const HARVEST_NOTES: usize = 100;
/// How often a source is asked before a passing fault fails the harvest.
pub const SOURCE_TRIES: u32 = 4;
/// How long a source or a target may take over one request.
pub const REMOTE_TIME: Duration = Duration::from_secs(5 * 60);
/// One reply of MicroStrategy or of a target.
pub const REMOTE_REPLY_BYTES: usize = 64 << 20;
/// Nodes followed downstream of one change in a diff or a check, and how many of them are listed.
pub const DOWNSTREAM_NODES: usize = 100_000;
pub const LISTED_DOWNSTREAM: usize = 50;
/// The wait before a failed delivery is tried again doubles up to this.
pub const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(60 * 60);

/// The file of one landing, which is held in a worker's memory.
pub const LANDING_BYTES: u64 = 128 << 20;
/// Rows that one step of SHOW LINEAGE reads, and keys after its IN.
pub const TRACE_ROWS: usize = 10_000;
/// Entities built on entities that SHOW LINEAGE follows.
pub const TRACE_LEVELS: usize = 4;
pub const FLOW_NODES: usize = 100;
/// Rows in one answer about stamps.
pub const STAMPED_ROWS: i64 = 1_000;
pub const DEFAULT_STAMPED_ROWS: i64 = 100;

/// One reply of an MCP tool, as it is sent.
pub const AGENT_REPLY_CHARS: usize = 25_000;
/// Entities in one ODD payload.
pub const ODD_ENTITIES: usize = 50_000;
/// Nodes in one answer of ODD's lineage routes.
pub const ODD_LINEAGE_NODES: usize = 100_000;

/// One export of spans, after any gzip is undone.
pub const SPAN_EXPORT_BYTES: usize = 16 << 20;
/// How long its body may take to arrive.
pub const SPAN_EXPORT_TIME: Duration = Duration::from_secs(30);
/// Exports that are received or read at one time; more are answered with 503.
pub const OPEN_SPAN_EXPORTS: usize = 16;
/// Edges that wait to be written; with more, exports are answered with 503.
pub const UNWRITTEN_CALLS: usize = 50_000;
/// The newest client and server spans that wait for their other half. Up to as many again are kept.
pub const UNPAIRED_SPANS: usize = 400_000;
/// Endpoints of one service or host. Calls to any more count towards one for all its other paths.
pub const HOLDER_ENDPOINTS: usize = 500;
/// Services and hosts that are told apart while the server runs. Spans of any more are rejected.
pub const TRACED_HOLDERS: usize = 5_000;
/// A service's name, a host or a path in a span. A longer path is cut.
pub const SPAN_NAME_BYTES: usize = 256;
/// A statement in a span. Of a longer one, only the table that the span itself names counts.
pub const SPAN_SQL_BYTES: usize = 64 << 10;
/// How long a traced edge lasts unseen, unless the server is given another time.
pub const TRACED_EDGE_DAYS: u32 = 30;

/// How long runs and audited statements are kept, unless the server is given another time.
pub const RETENTION_DAYS: u32 = 90;
/// The latest runs of each job or script, which are kept however old they are.
pub const RUNS_ALWAYS_KEPT: u64 = 10;
