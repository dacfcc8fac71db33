//! The project file.
//!
//! The file uses a rollback journal and full syncs, not WAL: whatever was
//! acknowledged is in the one file, so it can be copied while the app is open.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use evenhand_error::{AtPath, Error, Result};
use serde::de::DeserializeOwned;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Sqlite, SqlitePool, Transaction};
use tokio::sync::OnceCell;

use crate::base::{Hash, hash};

/// A handle on one open project. Clones share it.
#[derive(Clone)]
pub struct Store {
    /// One connection: a query waits while a transaction is open, so never mix the two in one function.
    pub(crate) pool: SqlitePool,
    pub(crate) path: Arc<Path>,
    pub(super) salt: Hash,
    /// Set once every page of the file has been checked.
    pub(super) sound: Arc<OnceCell<()>>,
}

impl Store {
    /// Opens the project, creating or upgrading it as needed.
    pub async fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::file(path, &std::io::ErrorKind::IsADirectory.into()));
        }
        let path = std::path::absolute(path).at(path)?;
        if let Some(folder) = path.parent() {
            std::fs::metadata(folder).at(folder)?;
        }
        let options = SqliteConnectOptions::new()
            .filename(&path)
            .create_if_missing(true)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(Duration::from_secs(20))
            // Calls have random keys, so one write touches many pages, and each spill is a sync.
            .pragma("cache_size", "-32000")
            .pragma("secure_delete", "ON");
        let mut store = Self::connect(&path, options).await?;
        store.salt = store.prepare().await?;
        Ok(store)
    }

    pub(super) async fn connect(path: &Path, options: SqliteConnectOptions) -> Result<Self> {
        let pool = SqlitePoolOptions::new()
            .max_connections(1)
            .acquire_timeout(Duration::from_secs(3600))
            .test_before_acquire(false)
            .connect_with(options.with_regexp())
            .await
            .map_err(|cause| explain(path, cause))?;
        Ok(Self { pool, path: path.into(), salt: Hash::default(), sound: Arc::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lets go of the file at once, for every clone.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// A hash that means nothing outside this project.
    pub fn salted(&self, parts: &[&[u8]]) -> Hash {
        hash(&[&self.salt, &hash(parts)])
    }

    /// Takes the write lock at once, so that another process makes it wait rather than fail.
    pub(crate) async fn begin(&self) -> Result<Transaction<'static, Sqlite>> {
        self.pool.begin_with("BEGIN IMMEDIATE").await.in_project(self)
    }

    /// Rewrites the file and removes our copies of it, so that what was deleted leaves no trace.
    pub async fn scrub(&self) -> Result<()> {
        self.query("VACUUM", ()).run().await?;
        self.remove_copies()
    }

    /// Reads the whole file, once, so that no work is written into a damaged one.
    pub(crate) async fn require_sound(&self) -> Result<()> {
        let check = || async {
            let found: String = self.query("PRAGMA quick_check(1)", ()).value().await?;
            if found == "ok" { Ok(()) } else { Err(damaged(&self.path)) }
        };
        self.sound.get_or_try_init(check).await.copied()
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, json: &str) -> Result<T> {
        serde_json::from_str(json).map_err(|_| damaged(&self.path))
    }
}

/// Turns a database error into one that the user can act on: `query.await.in_project(self)?`.
pub(crate) trait InProject<T> {
    fn in_project(self, store: &Store) -> Result<T>;
}

impl<T> InProject<T> for sqlx::Result<T> {
    fn in_project(self, store: &Store) -> Result<T> {
        self.map_err(|cause| explain(&store.path, cause))
    }
}

pub(super) fn explain(path: &Path, cause: sqlx::Error) -> Error {
    use std::io::ErrorKind;
    if matches!(cause, sqlx::Error::ColumnDecode { .. }) {
        return damaged(path);
    }
    let code = cause.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
    // The low byte of an extended result code is SQLite's primary code.
    match code.map(|code| code & 0xff) {
        Some(5 | 6) => Error::failure(
            "project_busy",
            format!("Another program is writing to {}.", path.display()),
            "Wait for it to finish or close it, then try again.",
        ),
        Some(3 | 8 | 14) => Error::file(path, &ErrorKind::PermissionDenied.into()),
        Some(10) => Error::file(path, &std::io::Error::other("the disk reported a fault")),
        Some(11) => damaged(path),
        Some(13) => Error::file(path, &ErrorKind::StorageFull.into()),
        Some(26) => not_a_project(path),
        _ => Error::internal(cause),
    }
}

pub(crate) fn damaged(path: &Path) -> Error {
    Error::failure(
        "project_damaged",
        format!("The project {} is damaged, and Evenhand has left it as it is.", path.display()),
        "Open a copy that you made earlier, or start a new project.",
    )
}

pub(super) fn not_a_project(path: &Path) -> Error {
    Error::input(
        "not_a_project",
        format!("{} is not an Evenhand project.", path.display()),
        "Choose a file that ends in .evenhand, or a new name.",
    )
}
