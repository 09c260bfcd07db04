//! PostgreSQL. Each call has a connection and a transaction of its own.

mod loading;
mod scan;

use async_trait::async_trait;
use catchment_catalog::SqlConnection;
use catchment_model::{
    Error, Result,
    harvest::{Patterns, Scan},
    limits::CONNECT_TIME,
    query::{Form, ResultColumn, Rows},
    sql::{TableName, identifier},
};
use futures_util::TryStreamExt;
use sqlx::{
    AssertSqlSafe, Column, Connection as _, Either, Executor, PgConnection, Row, SqlSafeStr, Statement as _, TypeInfo,
    postgres::{PgColumn, PgConnectOptions, PgDatabaseError, PgRow, PgSeverity},
};

use super::{
    Connection, Ran, Table, Written,
    remote::{self, Intent},
};
use crate::querying::{Collector, Statement, text_literal};

/// Whether the user is, or can become, one who reaches the server's own files and programs.
const IS_PRIVILEGED: &str = "EXISTS (SELECT FROM pg_catalog.pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER') AND \
    (rolsuper OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')))";
const RELATIONS: &str = "pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace \
    AND c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^(pg_|information_schema$)'";
const COUNTING_VERBS: &[&str] = &["insert", "update", "delete", "merge"];

pub struct Postgres {
    target: SqlConnection,
    options: PgConnectOptions,
    session: PgConnection,
    backend: i32,
    /// The server may still be working on what was last sent.
    is_busy: bool,
    /// Set while there is a write to commit.
    intent: Option<Intent>,
    is_in_doubt: bool,
}

#[async_trait]
impl Connection for Postgres {
    async fn tables(&mut self, limit: usize) -> Result<Vec<TableName>> {
        let sql = format!(
            "SELECT current_database(), n.nspname, c.relname FROM {RELATIONS} WHERE NOT c.relispartition \
             AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT') ORDER BY 2, 3 LIMIT {limit}"
        );
        Ok(remote::names_in(self.select(&sql, limit).await?))
    }

    async fn describe(&mut self, names: &[TableName]) -> Result<Vec<Table>> {
        let names = remote::in_catalog(names, self.target.default_catalog());
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let rows = self.select(&columns_of(&remote::is_among("n.nspname", "c.relname", &names)), usize::MAX).await?;
        Ok(remote::tables_in(&self.target, rows))
    }

    async fn scan(&mut self, _: &Patterns) -> Result<Scan> {
        self.read_dictionary().await
    }

    async fn query(&mut self, statement: &Statement, limit: usize) -> Result<Ran> {
        let read = Intent::of_query(&self.target, statement).await?.read(&self.target);
        // Once it has taken a snapshot, a transaction cannot be made writable.
        self.command("BEGIN READ ONLY; SELECT").await?;
        Ok(Ran { rows: self.select(&statement.text, limit).await?, read, ..Ran::default() })
    }

    async fn execute(&mut self, statement: &Statement, limit: usize) -> Result<Ran> {
        self.command("BEGIN").await?;
        let intent = Intent::of(&self.target, statement).await?.look_before(self).await?;
        let (rows, count) = self.run(&statement.text, limit, true).await?;
        let counts = COUNTING_VERBS.contains(&&*statement.verb()) || rows.columns.is_empty() && count > 0;
        let read = self.intent.insert(intent).read(&self.target);
        Ok(Ran { rows, rows_affected: counts.then_some(count), read, ..Ran::default() })
    }

    async fn finish(&mut self) -> Result<Written> {
        let Some(intent) = self.intent.take() else { return Ok(Written::default()) };
        let written = intent.look_after(self).await?;
        self.is_in_doubt = true;
        let committed = self.session.execute("COMMIT").await;
        self.is_in_doubt = !committed.as_ref().is_err_and(|cause| refusal(cause).is_some());
        committed.map(|_| written).map_err(|cause| explain(&self.target, cause))
    }

    async fn close(self: Box<Self>) -> bool {
        let Self { options, session, backend, is_busy, is_in_doubt, .. } = *self;
        let closing = async {
            if !is_busy {
                return session.close().await;
            }
            // Hanging up goes unnoticed until there is something to send.
            let mut other = PgConnection::connect_with(&options).await?;
            sqlx::query("SELECT pg_terminate_backend($1)").bind(backend).execute(&mut other).await?;
            other.close().await
        };
        let _ = tokio::time::timeout(CONNECT_TIME, closing).await;
        is_in_doubt
    }
}

impl Postgres {
    pub async fn connect(target: &SqlConnection) -> Result<Self> {
        let (options, failed) = (options(target)?, |cause| explain(target, cause));
        let connecting = tokio::time::timeout(CONNECT_TIME, PgConnection::connect_with(&options)).await;
        let late = || std::io::Error::other(format!("timed out at the limit of {} s", CONNECT_TIME.as_secs()));
        let connected = connecting.unwrap_or_else(|_| Err(sqlx::Error::Io(late())));
        let mut session = connected.map_err(|cause| unreachable(target, cause))?;
        // Names must mean to the server what they mean to the analyser, and literals what they meant when bound.
        let sql = format!(
            "SELECT pg_backend_pid(), {IS_PRIVILEGED}, set_config('search_path', {}, false), \
             set_config('standard_conforming_strings', 'on', false)",
            text_literal(&identifier(target.default_schema()))
        );
        let (backend, is_privileged): (i32, bool) =
            sqlx::query_as(AssertSqlSafe(sql)).fetch_one(&mut session).await.map_err(failed)?;
        if is_privileged {
            return Err(Error::Invalid(format!(
                "the user of {:?} is a superuser, or can use the server's files; give the connection an ordinary role",
                target.name
            )));
        }
        Ok(Self { target: target.clone(), options, session, backend, is_busy: false, intent: None, is_in_doubt: false })
    }

    /// Runs statements of Catchment's own in one transaction, in a schema that it makes if need be.
    pub async fn transact(mut self, schema: &str, statements: Vec<String>) -> Result<()> {
        // Even with IF NOT EXISTS, making a schema takes a right that its owner need not have.
        let namesakes = format!("SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = {}", text_literal(schema));
        let is_missing = self.select(&namesakes, 1).await?.values.is_empty();
        self.command("BEGIN").await?;
        for sql in is_missing.then(|| format!("CREATE SCHEMA {}", identifier(schema))).into_iter().chain(statements) {
            self.command(&sql).await?;
        }
        self.command("COMMIT").await
    }

    async fn command(&mut self, sql: &str) -> Result<()> {
        self.session.execute(AssertSqlSafe(sql)).await.map(drop).map_err(|cause| explain(&self.target, cause))
    }

    async fn select(&mut self, sql: &str, limit: usize) -> Result<Rows> {
        Ok(self.run(sql, limit, false).await?.0)
    }

    /// The rows, and the server's count of them.
    async fn run(&mut self, sql: &str, limit: usize, to_the_end: bool) -> Result<(Rows, u64)> {
        self.is_busy = true;
        let ran = fetch(&mut self.session, sql, limit, to_the_end).await;
        self.is_busy = ran.as_ref().is_ok_and(|(rows, _)| rows.truncated && !to_the_end);
        ran.map_err(|cause| explain(&self.target, cause))
    }
}

/// The query for [`remote::tables_in`], on the relations that meet a condition.
fn columns_of(condition: &str) -> String {
    format!(
        "SELECT current_database(), n.nspname, c.relname, CASE WHEN c.relkind IN ('v', 'm') THEN 'VIEW' END, a.attname, \
         format_type(a.atttypid, a.atttypmod), col_description(c.oid, a.attnum) FROM {RELATIONS} \
         LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped \
         WHERE {condition} ORDER BY c.oid, a.attnum"
    )
}

async fn fetch(session: &mut PgConnection, sql: &str, limit: usize, to_the_end: bool) -> sqlx::Result<(Rows, u64)> {
    // Preparing it has the server itself refuse more than one statement. Running it unprepared gives any type as text.
    let prepared = session.prepare(AssertSqlSafe(sql).into_sql_str()).await?;
    let columns: Vec<ResultColumn> = prepared.columns().iter().map(column).collect();
    let (mut rows, mut count) = (Collector::new(columns.clone(), limit), 0);
    let mut results = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_many(session);
    while (to_the_end || !rows.is_full())
        && let Some(result) = results.try_next().await?
    {
        match result {
            Either::Left(done) => count += done.rows_affected(),
            Either::Right(row) => rows.push(&values(&row, &columns)?),
        }
    }
    Ok((rows.finish(), count))
}

fn column(column: &PgColumn) -> ResultColumn {
    let data_type = column.type_info().name().to_lowercase();
    let form = match data_type.as_str() {
        "int2" | "int4" | "int8" | "float4" | "float8" | "numeric" | "oid" => Form::Number,
        "bool" => Form::Boolean,
        "json" | "jsonb" => Form::Json,
        _ => Form::Text,
    };
    ResultColumn { name: column.name().to_owned(), data_type, form }
}

fn values(row: &PgRow, columns: &[ResultColumn]) -> sqlx::Result<Vec<Option<String>>> {
    let value = |(place, column): (usize, &ResultColumn)| {
        let text: Option<String> = row.try_get_unchecked(place)?;
        Ok(text.map(|text| if column.form == Form::Boolean { (text == "t").to_string() } else { text }))
    };
    columns.iter().enumerate().map(value).collect()
}

fn options(target: &SqlConnection) -> Result<PgConnectOptions> {
    let settings = &target.settings;
    let options: PgConnectOptions =
        settings.url.as_deref().unwrap_or_default().parse().map_err(|cause| Error::Invalid(format!("url: {cause}")))?;
    // Even an empty password is given, or the driver would send the one meant for Catchment's own store.
    let password = remote::password(target)?.unwrap_or_default();
    Ok(options.username(settings.user.as_deref().unwrap_or_default()).password(&password).application_name("catchment"))
}

/// The server's reply, if it turned the statement down and lived.
fn refusal(cause: &sqlx::Error) -> Option<&PgDatabaseError> {
    let reply = cause.as_database_error()?.try_downcast_ref::<PgDatabaseError>();
    reply.filter(|reply| reply.severity() == PgSeverity::Error)
}

fn explain(target: &SqlConnection, cause: sqlx::Error) -> Error {
    match refusal(&cause) {
        Some(reply) => Error::Invalid(
            [Some(reply.message()), reply.detail(), reply.hint()].into_iter().flatten().collect::<Vec<_>>().join(". "),
        ),
        None => unreachable(target, cause),
    }
}

fn unreachable(target: &SqlConnection, cause: sqlx::Error) -> Error {
    let cause = cause.as_database_error().map_or_else(|| cause.to_string(), |reply| reply.message().to_owned());
    Error::Unavailable(format!("cannot reach {:?}: {cause}", target.name))
}
