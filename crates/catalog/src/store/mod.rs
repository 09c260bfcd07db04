//! The database: opening it, its tables, and reading and writing many rows at once.

mod bulk;
mod lock;
mod saving;
pub mod tables;
mod transfer;

use std::{path::PathBuf, time::Duration};

pub use bulk::{Among, KEYS_A_QUERY, delete_among};
use catchment_migrations::{Migrator, MigratorTrait};
use catchment_model::{Timestamp, limits::CONNECT_TIME};
pub use lock::ServerLock;
pub use saving::{Saves, save_all};
use sea_orm::{
    ConnectOptions, ConnectionTrait, Database, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, EntityTrait,
    IntoActiveModel, IsolationLevel, SqliteTransactionMode, TransactionOptions, TransactionTrait,
    sqlx::{
        postgres::PgConnectOptions,
        sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
    },
};

use self::tables::head;
pub use self::transfer::{Restoration, Snapshot};
use crate::{Location, access::random_hex};

/// The `ended` of a row that still holds.
pub const OPEN: i64 = i64::MAX;
/// How many rows are loaded into memory at a time, and so how far SQLite may read ahead of whoever asked.
pub const ROWS_A_PAGE: usize = 5_000;
const READERS: u32 = 8;
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// In KiB, as SQLite takes it. Most commits look through all of it, so more would slow the small ones.
const WRITER_CACHE: &str = "-16384";
/// A large commit may hold this many pages before it writes some that it might have to write again.
const SPILL_PAGES: &str = "16000";
/// A PostgreSQL connection that was in use this recently is not first asked whether it is alive.
const TRUSTED_IDLENESS: Duration = Duration::from_millis(100);
/// A commit checkpoints only if the log has grown this long between the checkpoints that are made beside it.
const CHECKPOINT_PAGES: &str = "25000";
/// Any number that no other user of the database takes as an advisory lock.
const MIGRATION_LOCK: i64 = 0x6361_7463_686d_656e;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot use {path}: {cause}")]
    Directory { path: PathBuf, cause: std::io::Error },
    #[error("--database must be a postgres:// or sqlite:// URL")]
    UnknownDatabase,
    #[error("cannot open the store: {0}")]
    Database(DbErr),
    #[error(
        "the store was written by a newer Catchment (it has migration {0}), and was left as it is; upgrade this binary"
    )]
    Newer(String),
    #[error("another Catchment server is using {0}; stop it, or give this one its own --data")]
    InUse(PathBuf),
    #[error("there is no store at {0}; check --data and --database")]
    Missing(PathBuf),
    #[error("the database holds no store; check --database")]
    Empty,
    #[error("the backup is damaged, and nothing was restored: it names columns that its format does not have")]
    Misfit,
    #[error("the store is not empty, and was left as it is; restore into a new directory or database")]
    NotEmpty,
    #[error("cannot read the store: {0}")]
    Unreadable(catchment_model::Error),
}

/// Not as its source, since its own words already hold those of all its causes.
impl From<DbErr> for OpenError {
    fn from(cause: DbErr) -> Self {
        Self::Database(cause)
    }
}

impl From<OpenError> for catchment_model::Error {
    fn from(cause: OpenError) -> Self {
        Self::Invalid(cause.to_string())
    }
}

pub struct Store {
    /// One connection: writes take turns.
    writer: DatabaseConnection,
    pub reader: DatabaseConnection,
}

enum Engine {
    Sqlite(PathBuf),
    Postgres(String),
}

impl Location {
    fn engine(&self) -> Result<Engine, OpenError> {
        match self.database.as_deref() {
            None => Ok(Engine::Sqlite(self.data.join("catchment.db"))),
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                Ok(Engine::Postgres(url.to_owned()))
            }
            Some(url) if url.starts_with("sqlite:") => {
                let options: SqliteConnectOptions = url.parse().map_err(|_| OpenError::UnknownDatabase)?;
                Ok(Engine::Sqlite(options.get_filename().to_owned()))
            }
            Some(_) => Err(OpenError::UnknownDatabase),
        }
    }

    /// A mistyped directory or database must not give an empty store.
    pub async fn require_store(&self) -> Result<(), OpenError> {
        match self.engine()? {
            Engine::Sqlite(file) if !file.exists() => Err(OpenError::Missing(file)),
            engine => {
                let tables = transfer::tables_of(&connect(&engine, false).await?).await?;
                if tables.contains_key("head") { Ok(()) } else { Err(OpenError::Empty) }
            }
        }
    }

    /// Creates the data directory, readable by its owner only.
    fn create_directory(&self) -> Result<(), OpenError> {
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&self.data)
            .map_err(|cause| OpenError::Directory { path: self.data.clone(), cause })
    }
}

impl Store {
    pub async fn open(location: &Location) -> Result<Self, OpenError> {
        let store = Self::connect(location).await?;
        store.migrate().await.map(|()| store)
    }

    async fn connect(location: &Location) -> Result<Self, OpenError> {
        location.create_directory()?;
        let engine = location.engine()?;
        if let Engine::Sqlite(file) = &engine {
            create_privately(file);
        }
        Ok(Self { writer: connect(&engine, true).await?, reader: connect(&engine, false).await? })
    }

    /// On SQLite this takes the write lock at once, so that two processes cannot deadlock.
    pub async fn begin_writing(&self) -> Result<DatabaseTransaction, DbErr> {
        let mode = self.is_sqlite().then_some(SqliteTransactionMode::Immediate);
        self.writer.begin_with_options(TransactionOptions { sqlite_transaction_mode: mode, ..Default::default() }).await
    }

    /// A transaction whose queries all see the same commit.
    pub async fn begin_snapshot(&self) -> Result<DatabaseTransaction, DbErr> {
        self.reader.begin_with_config((!self.is_sqlite()).then_some(IsolationLevel::RepeatableRead), None).await
    }

    /// Moves SQLite's log into its database, without holding a writer up.
    pub async fn checkpoint(&self) -> Result<(), DbErr> {
        if self.is_sqlite() {
            self.reader.execute_unprepared("PRAGMA wal_checkpoint(PASSIVE)").await?;
        }
        Ok(())
    }

    /// PostgreSQL plans by what it last knew of a table's size, and takes a minute or more to look again. This has it
    /// look at those that have doubled.
    pub async fn note_growth(&self, tables: &[&str]) -> Result<(), DbErr> {
        if !self.is_sqlite() {
            let sql = format!(
                "DO $$ DECLARE grown regclass; BEGIN \
                   FOR grown IN SELECT oid FROM pg_class WHERE oid = ANY('{{{}}}'::regclass[]) \
                     AND pg_relation_size(oid) > 2 * current_setting('block_size')::bigint * relpages \
                   LOOP EXECUTE format('ANALYZE (SKIP_LOCKED) %s', grown); END LOOP; \
                 END $$",
                tables.join(",")
            );
            self.reader.execute_unprepared(&sql).await?;
        }
        Ok(())
    }

    pub fn is_sqlite(&self) -> bool {
        self.writer.get_database_backend() == DbBackend::Sqlite
    }

    async fn migrate(&self) -> Result<(), OpenError> {
        let txn = self.begin_writing().await?;
        if !self.is_sqlite() {
            txn.execute_unprepared(&format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")).await?;
        }
        refuse_newer(&applied_migrations(&txn).await?)?;
        Migrator::up(&txn, None).await?;
        if head::Entity::find().one(&txn).await?.is_none() {
            let moment = Timestamp::now().0;
            let first = head::Model {
                id: 1,
                store: random_hex::<16>(),
                moment,
                graph_moment: moment,
                access_moment: moment,
                last_change: 0,
                last_row: 0,
                labelled_change: 0,
                relabelled_nodes: OPEN,
            };
            head::Entity::insert(first.into_active_model()).exec_without_returning(&txn).await?;
        }
        Ok(txn.commit().await?)
    }
}

async fn applied_migrations(txn: &DatabaseTransaction) -> Result<Vec<String>, DbErr> {
    Ok(Migrator::get_migration_models(txn).await?.into_iter().map(|migration| migration.version).collect())
}

fn refuse_newer(migrations: &[String]) -> Result<(), OpenError> {
    let known = Migrator::migrations();
    let unknown = migrations.iter().find(|name| known.iter().all(|migration| migration.name() != *name));
    unknown.map_or(Ok(()), |name| Err(OpenError::Newer(name.clone())))
}

/// The store holds password hashes, and its directory may be one that others can read. SQLite reports any failure.
fn create_privately(file: &std::path::Path) {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let _ = options.write(true).create_new(true).open(file);
}

async fn connect(engine: &Engine, is_writer: bool) -> Result<DatabaseConnection, DbErr> {
    let mut options = match engine {
        Engine::Postgres(url) => ConnectOptions::new(url)
            .acquire_timeout(CONNECT_TIME)
            .test_before_acquire_if_idle_for(TRUSTED_IDLENESS)
            .clone(),
        Engine::Sqlite(path) => {
            let path = path.clone();
            let mut options = ConnectOptions::new("sqlite://catchment.db");
            options.test_before_acquire(false).map_sqlx_sqlite_opts(move |sqlite| {
                let sqlite = if is_writer {
                    sqlite.pragma("cache_size", WRITER_CACHE).pragma("cache_spill", SPILL_PAGES)
                } else {
                    sqlite
                };
                sqlite
                    .filename(&path)
                    .create_if_missing(true)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .busy_timeout(BUSY_TIMEOUT)
                    .row_buffer_size(ROWS_A_PAGE + 1)
                    // Otherwise each statement that writes many rows journals them to a file of its own.
                    .pragma("temp_store", "memory")
                    .pragma("wal_autocheckpoint", CHECKPOINT_PAGES)
            });
            options
        }
    };
    options.max_connections(if is_writer { 1 } else { READERS }).sqlx_logging(false);
    // The library's own words for a bad address would repeat it, password and all.
    if let Engine::Postgres(url) = engine {
        url.parse::<PgConnectOptions>().map_err(|cause| {
            DbErr::Custom(format!("--database: {cause}; signs such as / and # in a password need percent-encoding"))
        })?;
    }
    Database::connect(options).await
}
