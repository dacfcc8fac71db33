//! Creating a project file, and upgrading one from an earlier release.

use evenhand_error::{AtPath, Error, Result};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{SqlSafeStr, SqliteConnection};

use super::store::{InProject, Store, damaged, explain, not_a_project};
use crate::base::Hash;

/// Append only. sqlx refuses a project whose applied migration has since been edited.
const MIGRATIONS: &[(i64, &str, &str)] = &[
    (1, "audits", include_str!("../../../../../migrations/0001_audits.sql")),
    (2, "reward", include_str!("../../../../../migrations/0002_reward.sql")),
    (3, "studies", include_str!("../../../../../migrations/0003_studies.sql")),
    (4, "audit parts", include_str!("../../../../../migrations/0004_audit_parts.sql")),
    (5, "feature tags", include_str!("../../../../../migrations/0005_feature_tags.sql")),
    (6, "review", include_str!("../../../../../migrations/0006_review.sql")),
    // A new migration goes last, with the next number.
];

const VERSION: i64 = MIGRATIONS[MIGRATIONS.len() - 1].0;

/// "EVNH" in the file's header tells a project from any other SQLite file.
const APPLICATION_ID: i64 = 0x4556_4e48;

/// A larger file is checked before its first model call instead, so that results open at once.
const CHECKED_ON_OPENING: u64 = 20_000_000;

impl Store {
    /// Brings the file to the current format and returns its salt. A current file is only read.
    pub(crate) async fn prepare(&self) -> Result<Hash> {
        let mut connection = self.pool.acquire().await.in_project(self)?;
        let is_current = self.applied_migrations(&mut connection).await?.len() >= MIGRATIONS.len();
        drop(connection);
        if !is_current || std::fs::metadata(&self.path).at(&self.path)?.len() < CHECKED_ON_OPENING {
            self.require_sound().await?;
        }
        if !is_current {
            self.upgrade().await?;
        }
        let salt = sqlx::query_scalar("SELECT salt FROM project").fetch_optional(&self.pool).await;
        let salt: Option<Vec<u8>> = salt.in_project(self)?;
        salt.and_then(|salt| salt.try_into().ok()).ok_or_else(|| damaged(&self.path))
    }

    /// Refuses what is not a project of this or an earlier version.
    async fn applied_migrations(&self, connection: &mut SqliteConnection) -> Result<Vec<i64>> {
        let (id, tables, has_history): (i64, i64, bool) = sqlx::query_as(
            "SELECT application_id, (SELECT count(*) FROM sqlite_schema),
                    EXISTS (SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations')
             FROM pragma_application_id",
        )
        .fetch_one(&mut *connection)
        .await
        .in_project(self)?;
        match (id, tables, has_history) {
            (0 | APPLICATION_ID, 0, _) => return Ok(Vec::new()),
            (APPLICATION_ID, _, true) => {}
            (APPLICATION_ID, _, false) => return Err(damaged(&self.path)),
            _ => return Err(not_a_project(&self.path)),
        }
        let applied = sqlx::query_scalar("SELECT version FROM _sqlx_migrations ORDER BY version");
        let applied: Vec<i64> = applied.fetch_all(connection).await.in_project(self)?;
        if applied.last().is_some_and(|version| *version > VERSION) {
            return Err(Error::input(
                "project_newer",
                format!("{} was saved by a newer version of Evenhand.", self.path.display()),
                "Update Evenhand to open it. The file has not been changed.",
            ));
        }
        Ok(applied)
    }

    /// One transaction, so that the file is either as it was or current, and another process waits.
    async fn upgrade(&self) -> Result<()> {
        let mut tx = self.begin().await?;
        let applied = self.applied_migrations(&mut tx).await?;
        if applied.len() >= MIGRATIONS.len() {
            return Ok(());
        }
        if let Some(&version) = applied.last() {
            self.back_up(version).await?;
        }
        let mark = sqlx::AssertSqlSafe(format!("PRAGMA application_id = {APPLICATION_ID}"));
        self.query(mark, ()).within(&mut tx).run().await?;
        let migrations = MIGRATIONS.iter().map(|&(version, name, sql)| {
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        let migrator = Migrator::with_migrations(migrations.collect());
        // `run` on a borrowed connection gives a future that cannot move between threads.
        migrator.run_direct(None, &mut *tx, false).await.map_err(|cause| match cause {
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => {
                explain(&self.path, cause)
            }
            _ => damaged(&self.path),
        })?;
        let sql =
            "INSERT INTO project SELECT randomblob(32) WHERE NOT EXISTS (SELECT 1 FROM project)";
        self.query(sql, ()).within(&mut tx).run().await?;
        tx.commit().await.in_project(self)
    }
}
