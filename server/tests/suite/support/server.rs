use std::{
    io::{BufRead, BufReader, Lines},
    path::Path,
    process::{Child, ChildStdout, Command, Output, Stdio},
    sync::Arc,
};

use sea_orm::{ConnectionTrait, Database, Statement, TransactionTrait};
use serde_json::json;
use tempfile::TempDir;

use super::Client;

/// A data directory, and a database if the tests run on PostgreSQL.
#[derive(Clone)]
pub struct Store {
    directory: Arc<TempDir>,
    pub database: Option<String>,
}

pub struct Server {
    process: Child,
    pub store: Store,
    pub url: String,
    pub printed: Lines<BufReader<ChildStdout>>,
    /// Acts as the admin.
    admin: Client,
}

impl Store {
    pub fn new() -> Self {
        std::env::var("CATCHMENT_TEST_POSTGRES").map_or_else(|_| Self::sqlite(), |server| Self::on_postgres(&server))
    }

    pub fn sqlite() -> Self {
        Self { directory: Arc::new(tempfile::tempdir().unwrap()), database: None }
    }

    pub fn on_postgres(server: &str) -> Self {
        let Self { directory, .. } = Self::sqlite();
        let name = format!("test{}", directory.path().file_name().unwrap().to_str().unwrap().replace('.', "_"));
        execute(&format!("{server}/postgres"), &format!("CREATE DATABASE \"{name}\""));
        Self { directory, database: Some(format!("{server}/{name}")) }
    }

    /// The same database, as a second server would be given it.
    pub fn with_own_directory(&self) -> Self {
        Self { directory: Arc::new(tempfile::tempdir().unwrap()), database: Some(self.url()) }
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_catchment"));
        command
            .args(args)
            .arg("--data")
            .arg(self.path())
            .args(self.database.iter().flat_map(|url| ["--database", url]));
        command
    }

    /// Goes behind the product's back.
    pub fn execute(&self, sql: &str) {
        execute(&self.url(), sql);
    }

    /// The one value of a query.
    pub fn value<T: sea_orm::TryGetable>(&self, sql: &str) -> T {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let db = Database::connect(self.url()).await.unwrap();
            let row = db.query_one_raw(Statement::from_string(db.get_database_backend(), sql)).await.unwrap();
            db.close().await.unwrap();
            row.unwrap().try_get_by_index(0).unwrap()
        })
    }

    /// Holds the write lock, as a slow commit would.
    pub fn while_locked(&self, work: impl FnOnce()) {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let txn = Database::connect(self.url()).await.unwrap().begin().await.unwrap();
            txn.execute_unprepared("UPDATE head SET moment = moment").await.unwrap();
            work();
            txn.rollback().await.unwrap();
        });
    }

    fn url(&self) -> String {
        self.database.clone().unwrap_or_else(|| format!("sqlite://{}", self.path().join("catchment.db").display()))
    }
}

pub fn execute(url: &str, sql: &str) {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let db = Database::connect(url).await.unwrap();
        db.execute_unprepared(sql).await.unwrap();
        db.close().await.unwrap();
    });
}

impl Server {
    pub fn start() -> Self {
        Self::on(Store::new(), &[])
    }

    pub fn on(store: Store, args: &[&str]) -> Self {
        Self::in_environment(store, args, &[])
    }

    pub fn in_environment(store: Store, args: &[&str], variables: &[(&str, &str)]) -> Self {
        let mut serve = store.command(&["serve", "--listen", "127.0.0.1:0"]);
        serve.args(args).envs(variables.iter().copied());
        Self::of_command(serve, store)
    }

    /// With its objects on the S3 server that .ci/engines starts.
    pub fn on_bucket(store: Store) -> Self {
        let endpoint = std::env::var("CATCHMENT_TEST_ENGINE_S3").expect("an S3 server's URL");
        let keys = [
            ("AWS_ENDPOINT", &*endpoint),
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test-secret"),
        ];
        Self::in_environment(store, &["--objects", "s3://test/some/prefix"], &keys)
    }

    pub fn of_command(mut serve: Command, store: Store) -> Self {
        let mut process = serve.stdout(Stdio::piped()).spawn().unwrap();
        let mut printed = BufReader::new(process.stdout.take().unwrap()).lines();
        let url = printed.next().expect("the server starts").unwrap().rsplit(' ').next().unwrap().to_owned();
        let token = text(&store.command(&["admin", "token"]).output().unwrap().stdout);
        Self { process, admin: Client::new(&url, Some(token.trim())), store, url, printed }
    }

    /// Kills the process, as a crash would, and starts another on the same store.
    pub fn crash_and_restart(self) -> Self {
        let store = self.store.clone();
        drop(self);
        Self::on(store, &[])
    }

    /// Asks the process to end, as a service manager would, and waits until it has.
    pub fn stop(self) -> Store {
        self.terminate();
        self.wait()
    }

    pub fn wait(mut self) -> Store {
        assert!(self.process.wait().unwrap().success());
        self.store.clone()
    }

    pub fn terminate(&self) {
        assert!(Command::new("kill").arg(self.process.id().to_string()).status().unwrap().success());
    }

    /// How many worker processes it has.
    pub fn workers(&self) -> usize {
        let children = Command::new("pgrep").arg("-P").arg(self.process.id().to_string()).output().unwrap();
        text(&children.stdout).lines().count()
    }

    pub fn anonymous(&self) -> Client {
        Client::new(&self.url, None)
    }

    /// A new user with a persona of their own.
    pub fn user(&self, name: &str, connections: &[&str], can: &[&str]) -> Client {
        self.put(&format!("/api/v1/personas/{name}"), json!({ "connections": connections, "can": can })).ok();
        self.put(&format!("/api/v1/users/{name}"), json!({ "persona": name })).ok();
        let token = self.post(&format!("/api/v1/users/{name}/tokens"), json!({ "name": "test" })).ok();
        Client::new(&self.url, token["token"].as_str())
    }

    /// Runs the command line against this server, in its data directory.
    pub fn cli(&self, args: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_catchment"));
        command.args(args).current_dir(self.store.path());
        command.env("CATCHMENT_URL", &self.url).env("CATCHMENT_TOKEN", self.token.as_ref().unwrap()).output().unwrap()
    }
}

impl std::ops::Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.admin
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
