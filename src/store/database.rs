//! Connecting to Postgres, migrating it, and what its errors mean to a user.

use std::time::Duration;

use serde::Serialize;
use sqlx::{
    ConnectOptions, Connection, PgPool,
    migrate::MigrateError,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use crate::error::{Code, Error, Result};

/// A pool that connects when it is first used, and again whenever the server has come back.
pub fn connect(options: &PgConnectOptions, connections: u32) -> PgPool {
    PgPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(Duration::from_secs(3))
        .connect_lazy_with(
            options
                .clone()
                .application_name("termsift")
                .disable_statement_logging(),
        )
}

/// Brings the schema up to date, and refuses one that is newer than this program.
pub async fn migrate(options: &PgConnectOptions) -> Result<()> {
    let unreachable =
        |error| Code::Unavailable.because(format!("cannot connect to Postgres: {error}"));
    let mut connection = options.connect().await.map_err(unreachable)?;
    sqlx::migrate!().run(&mut connection).await.map_err(|error| match error {
        MigrateError::VersionMissing(version) => Code::IncompatibleData.because(format!(
            "the database was written by a newer termsift (migration {version}); upgrade termsift, or restore a backup"
        )),
        other => Code::Internal.because(format!("cannot migrate the database: {other}")),
    })?;
    Ok(connection.close().await?)
}

/// Whether termsift has ever run on this database.
pub async fn is_in_use(options: &PgConnectOptions) -> Result<bool> {
    let mut connection = options.connect().await?;
    let has_jobs = sqlx::query_scalar!(r#"select to_regclass('jobs') is not null as "has_jobs!""#);
    Ok(has_jobs.fetch_one(&mut connection).await?)
}

pub async fn ping(pool: &PgPool) -> Result<()> {
    sqlx::query!("select").execute(pool).await?;
    Ok(())
}

/// A value as text for a `::text::json` parameter. sqlx would send jsonb, which reorders keys and
/// refuses a NUL.
pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have only string keys")
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let state = error
            .as_database_error()
            .and_then(|error| error.code())
            .unwrap_or_default();
        let is_outage = matches!(
            error,
            sqlx::Error::Io(_)
                | sqlx::Error::Tls(_)
                | sqlx::Error::Protocol(_)
                | sqlx::Error::PoolTimedOut
                | sqlx::Error::PoolClosed
        );
        // Broken connections, shutdowns, deadlocks, too many clients and a timed-out transaction
        // all pass by themselves.
        if is_outage
            || ["08", "57", "40", "53300", "25P03"]
                .iter()
                .any(|class| state.starts_with(class))
        {
            return Code::Unavailable
                .because("the database cannot be reached just now; try again shortly");
        }
        if state == "53100" {
            return Code::StorageFull
                .because("the database's disk is full; free some space and try again");
        }
        // The server's message can quote a row, so only its code is logged.
        tracing::error!(sqlstate = %state, "a database statement failed");
        Code::Internal.because(format!(
            "the database refused a statement (SQLSTATE {state})"
        ))
    }
}
