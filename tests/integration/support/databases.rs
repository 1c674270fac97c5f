//! A database for each test.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Mutex,
};

use sqlx::{AssertSqlSafe, ConnectOptions, PgPool};
use tempfile::TempDir;
use termsift::{postgres::Cluster, store};

use super::PATIENCE;

/// Runs the embedded cluster of a data folder in this process.
pub async fn open_cluster(data_dir: &Path) -> Cluster {
    Cluster::open(
        data_dir,
        env::var_os("TERMSIFT_POSTGRES_BIN")
            .map(PathBuf::from)
            .as_deref(),
        false,
    )
    .await
    .unwrap()
}

/// One cluster serves all the tests of a process, since making one takes a second.
static SHARED: Mutex<Option<(Cluster, TempDir)>> = Mutex::new(None);

/// The URL of a new, empty database.
pub async fn database_url() -> String {
    static STARTED: tokio::sync::OnceCell<PathBuf> = tokio::sync::OnceCell::const_new();
    extern "C" fn stop() {
        drop(SHARED.lock().map(|mut shared| shared.take()));
    }
    let start = async || {
        let folder = TempDir::new().unwrap();
        let cluster = open_cluster(folder.path()).await;
        // Its data is thrown away, so flushing each test's database would only cost time.
        let mut connection = cluster.connect_options().connect().await.unwrap();
        for sql in ["alter system set fsync = off", "select pg_reload_conf()"] {
            sqlx::raw_sql(sql).execute(&mut connection).await.unwrap();
        }
        let data_dir = folder.path().to_owned();
        *SHARED.lock().unwrap() = Some((cluster, folder));
        // SAFETY: `stop` does not unwind. Statics are never dropped, so nothing else would remove
        // the folder.
        unsafe { libc::atexit(stop) };
        data_dir
    };
    let data_dir = STARTED.get_or_init(start).await;
    let name = format!("test_{}", uuid::Uuid::new_v4().simple());
    let mut connection = connect_options(&cluster_url(data_dir, "postgres"))
        .connect()
        .await
        .unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("create database {name}")))
        .execute(&mut connection)
        .await
        .unwrap();
    cluster_url(data_dir, &name)
}

pub(super) fn cluster_url(data_dir: &Path, database: &str) -> String {
    format!(
        "postgres:///{database}?user=termsift&port=5432&host={}",
        data_dir.join("postgres").display()
    )
}

fn connect_options(url: &str) -> sqlx::postgres::PgConnectOptions {
    url.parse().unwrap()
}

pub fn pool(url: &str) -> PgPool {
    sqlx::postgres::PgPoolOptions::new()
        .acquire_timeout(PATIENCE)
        .connect_lazy_with(connect_options(url))
}

/// A new database with termsift's tables.
pub async fn database() -> PgPool {
    let url = database_url().await;
    store::migrate(&connect_options(&url)).await.unwrap();
    pool(&url)
}
