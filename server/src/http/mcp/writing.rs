//! The tools that change something, each as the token's user.

use catchment_model::{
    Result,
    access::Action,
    curation::Edit,
    files::Register,
    query::QueryRequest,
    scripts::{RunRequest, ScriptEdit},
};
use serde_json::json;

use super::{
    paging::Reply,
    tools::{
        Agent,
        Effect::{Destroys, Revises},
        Tool,
    },
};
use crate::http::QueryReply;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "execute",
            Action::Write,
            Destroys,
            "Run one SQL statement that may write, such as CREATE TABLE AS, INSERT, \
            MERGE or DROP. Its lineage is recorded. Call `impact` before you drop or change what others may read, and use \
            `query` for reading.",
            execute,
        ),
        Tool::new(
            "curate",
            Action::Curate,
            Revises,
            "Replace one aspect of a dataset, column or other node. `value` is Markdown \
            text for description and deprecation, a name for domain, and the whole list of names for tags, glossary_terms, owners \
            and groups: to add one, fetch the list first and pass it as `expect`. History keeps the old value.",
            curate,
        ),
        Tool::new(
            "register_table",
            Action::Write,
            Revises,
            "Make a table over an upload (mcp:resource:…) or a script's export \
            (mcp:asset:…), so that SQL can read and join it. The table follows each new version of the file. Leave the reading \
            options out unless an error asks for one.",
            register_table,
        ),
        Tool::new(
            "save_script",
            Action::Write,
            Revises,
            "Create a script on an embedded connection, or save its next version, \
            optionally with a schedule. Its language is Rhai: `let rows = query(\"connection\", \"SELECT …\");` gives a list of \
            maps, `export(\"name\", rows, \"csv\");` publishes a file, and `print` writes to the log. A run records lineage from the \
            tables that it read to its exports. Saving does not run it.",
            save_script,
        ),
        Tool::new(
            "run_script",
            Action::Write,
            Destroys,
            "Run a saved script or flow, and give its state, log and exports. A \
            run that fails has `state` failed and says why in `report.error`. Try `dry_run` first: it publishes nothing.",
            run_script,
        ),
    ]
}

async fn execute(Agent { engine, viewer }: Agent, request: QueryRequest, _: usize) -> Result<Reply> {
    Reply::new(&QueryReply::json(&engine.execute(&viewer, request).await?), &["rows"])
}

async fn curate(Agent { engine, viewer }: Agent, edit: Edit, _: usize) -> Result<Reply> {
    Reply::new(&json!({ "value": engine.catalog.curate(&viewer, edit).await? }), &[])
}

async fn register_table(Agent { engine, viewer }: Agent, request: Register, _: usize) -> Result<Reply> {
    Reply::new(&engine.register(&viewer, request).await?, &[])
}

async fn save_script(Agent { engine, viewer }: Agent, edit: ScriptEdit, _: usize) -> Result<Reply> {
    Reply::new(&engine.save_script(&viewer, edit).await?, &[])
}

async fn run_script(Agent { engine, viewer }: Agent, request: RunRequest, _: usize) -> Result<Reply> {
    Reply::new(&engine.run_script(&viewer, request).await?, &[])
}
