//! Interprets a script. It has no files, network or modules: all that it can do is ask the server.

mod arrays;
mod exports;
mod values;

use std::{
    cell::{Cell, RefCell},
    path::{Path, PathBuf},
    rc::Rc,
};

use catchment_model::{
    Error, Result, Timestamp,
    files::Format,
    limits::{SCRIPT_BYTES, SCRIPT_LOG_BYTES, SCRIPT_STEPS},
    query::{Params, QueryRequest, Rows},
};
use rhai::{Array, Dynamic, Engine, EvalAltResult, Map, NativeCallContext, OptimizationLevel, Scope, Token};
use serde::{Deserialize, Serialize};

use super::Server;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub source: String,
    pub run: String,
    pub started_at: Timestamp,
}

/// The server ends the run rather than refuse one of these, so a script cannot catch a failure and go on.
#[derive(Serialize, Deserialize)]
pub enum Question {
    Print(String),
    /// Answered with its rows.
    Query {
        line: usize,
        request: QueryRequest,
    },
    /// The file is there until the answer comes.
    Export {
        line: usize,
        name: String,
        format: Format,
        rows: u64,
        file: PathBuf,
    },
}

type Outcome<T> = std::result::Result<T, Box<EvalAltResult>>;

/// What the functions of one run share.
struct Run {
    server: Server,
    scratch: PathBuf,
    /// The columns of each result so far. A Rhai map forgets their order, and an empty array forgets them all.
    results: RefCell<Vec<exports::Shape>>,
    printed: Cell<usize>,
}

/// Refuses source that could not run, without running any of it.
pub fn check(source: &str) -> Result<()> {
    if source.len() > SCRIPT_BYTES {
        return Err(Error::TooLarge(format!("the script is longer than the limit of {} KiB", SCRIPT_BYTES >> 10)));
    }
    if source.contains('\0') {
        return Err(Error::Invalid("source: it holds a NUL character".into()));
    }
    interpreter().compile(source).map(drop).map_err(|error| Error::Invalid(format!("source: {error}")))
}

pub fn run(server: &Server, scratch: &Path, job: Job) -> Result<()> {
    check(&job.source)?;
    let run = Rc::new(Run {
        server: server.clone(),
        scratch: scratch.to_owned(),
        results: RefCell::default(),
        printed: Cell::default(),
    });
    let mut engine = interpreter();
    register(&mut engine, &run);
    let time = job.started_at.to_string();
    let about = [("id", &*job.run), ("started_at", &time), ("date", &time[..10])];
    let mut scope = Scope::new();
    scope.push_constant("run", Map::from_iter(about.map(|(name, value)| (name.into(), value.into()))));
    engine.run_with_scope(&mut scope, &job.source).map_err(|error| match error.unwrap_inner() {
        EvalAltResult::ErrorTooManyOperations(place) => {
            Error::Invalid(format!("the script was stopped at the limit of {SCRIPT_STEPS} steps ({place})"))
        }
        _ => Error::Invalid(error.to_string()),
    })
}

fn interpreter() -> Engine {
    let mut engine = Engine::new();
    // Folding constants would run parts of a script as it is checked. The depths are those of a release build.
    engine.set_optimization_level(OptimizationLevel::None).set_max_expr_depths(64, 32).set_max_call_levels(64);
    // A misspelt column is an error, and not an empty value in an export.
    engine.set_fail_on_invalid_map_property(true).set_max_operations(SCRIPT_STEPS).disable_symbol("eval");
    // Rhai keeps this word for its modules, of which there are none here.
    #[expect(deprecated, reason = "Rhai marks as deprecated what it may yet change")]
    engine.on_parse_token(|token, _, _| match token {
        Token::Reserved(word) if *word == "export" => Token::Identifier(word),
        other => other,
    });
    engine
}

fn register(engine: &mut Engine, run: &Rc<Run>) {
    let own = run.clone();
    engine.on_print(move |text| own.print(text));
    let own = run.clone();
    engine.on_debug(move |text, _, _| own.print(text));
    let own = run.clone();
    engine.register_fn("query", move |call: NativeCallContext, connection: &str, sql: &str| {
        own.query(&call, connection, sql, &Dynamic::UNIT)
    });
    let own = run.clone();
    engine.register_fn("query", move |call: NativeCallContext, connection: &str, sql: &str, params: Dynamic| {
        own.query(&call, connection, sql, &params)
    });
    let own = run.clone();
    engine.register_fn("export", move |call: NativeCallContext, name: &str, rows: Array| {
        own.export(&call, name, &rows, None, None)
    });
    let own = run.clone();
    engine.register_fn("export", move |call: NativeCallContext, name: &str, rows: Array, format: &str| {
        own.export(&call, name, &rows, Some(format), None)
    });
    let own = run.clone();
    engine.register_fn(
        "export",
        move |call: NativeCallContext, name: &str, rows: Array, format: &str, columns: Array| {
            own.export(&call, name, &rows, Some(format), Some(columns.iter().map(ToString::to_string).collect()))
        },
    );
}

impl Run {
    fn print(&self, text: &str) {
        let room = SCRIPT_LOG_BYTES.saturating_sub(self.printed.replace(self.printed.get() + text.len() + 1));
        if room > 0 {
            let kept = &text[..text.floor_char_boundary(room)];
            let note = if text.len() + 1 >= room {
                format!("\n… the log is cut at {} KiB", SCRIPT_LOG_BYTES >> 10)
            } else {
                String::new()
            };
            let _ = self.server.ask::<()>(&Question::Print(format!("{kept}{note}")));
        }
    }

    fn query(&self, call: &NativeCallContext, connection: &str, sql: &str, params: &Dynamic) -> Outcome<Array> {
        let request = QueryRequest {
            connection: connection.to_owned(),
            sql: sql.to_owned(),
            limit: None,
            params: serde_json::value::to_raw_value(&values::to_json(params)?).ok().map(Params),
        };
        let rows: Rows = self.ask(&Question::Query { line: line(call), request })?;
        self.results.borrow_mut().push(exports::Shape::of(&rows));
        Ok(values::from_rows(rows))
    }

    fn export(
        &self,
        call: &NativeCallContext,
        name: &str,
        rows: &Array,
        format: Option<&str>,
        columns: Option<Vec<String>>,
    ) -> Outcome<()> {
        let unknown = || "export: the format is csv, tsv, jsonl or parquet";
        let format = format.map_or(Some(Format::of(name).unwrap_or(Format::Csv)), |format| format.parse().ok());
        let format = format.filter(|&format| format != Format::Xlsx).ok_or_else(unknown)?;
        let file = tempfile::NamedTempFile::new_in(&self.scratch).map_err(|cause| format!("export: {cause}"))?;
        let table = exports::Table::new(rows, columns, &self.results.borrow())?;
        table.write(file.as_file(), format).map_err(|cause| format!("export: {cause}"))?;
        self.ask(&Question::Export {
            line: line(call),
            name: name.to_owned(),
            format,
            rows: rows.len() as u64,
            file: file.path().to_owned(),
        })
    }

    fn ask<T: serde::de::DeserializeOwned>(&self, question: &Question) -> Outcome<T> {
        self.server.ask(question).map_err(|error| error.to_string().into())
    }
}

fn line(call: &NativeCallContext) -> usize {
    call.call_position().line().unwrap_or_default()
}
