//! A server, and the place where it keeps its data.

use std::{fs, ops::Deref, path::PathBuf, process::Command};

use nix::sys::signal::Signal;
use sqlx::PgPool;
use tempfile::TempDir;
use termsift::crawl::guarded_client;
use url::Url;

use super::{
    Client, LOOPBACK, PATIENCE, Process, Ran, database_url, databases::cluster_url, pool, termsift,
    until,
};

/// `termsift serve` on a free port, with a data folder and a database of its own. It derefs to a
/// keyless [`Client`]. Its crawler and its webhooks can reach loopback and nothing else.
pub struct Server {
    pub process: Process,
    pub client: Client,
    pub place: Place,
}

/// Where a server keeps its data.
pub struct Place {
    pub data: TempDir,
    /// `None` for an embedded cluster.
    external: Option<String>,
}

impl Place {
    pub fn embedded() -> Self {
        Self {
            data: TempDir::new().unwrap(),
            external: None,
        }
    }

    pub async fn external() -> Self {
        Self {
            data: TempDir::new().unwrap(),
            external: Some(database_url().await),
        }
    }

    /// Another data folder, on the same database.
    pub fn sibling(&self) -> Self {
        Self {
            data: TempDir::new().unwrap(),
            external: Some(self.database_url()),
        }
    }

    pub fn database_url(&self) -> String {
        self.external
            .clone()
            .unwrap_or_else(|| cluster_url(self.data.path(), "postgres"))
    }

    /// The program, set up through its environment to use this place.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = termsift(arguments);
        command.env("TERMSIFT_DATA_DIR", self.data.path()).envs([
            ("TERMSIFT_LISTEN", "127.0.0.1:0"),
            ("TERMSIFT_CRAWL_NETWORKS", LOOPBACK),
            ("TERMSIFT_WEBHOOK_NETWORKS", LOOPBACK),
            ("TERMSIFT_CRAWL_DELAY_MS", "0"),
            ("TERMSIFT_CRAWL_TIMEOUT", "5m"),
        ]);
        command.envs(
            self.external
                .iter()
                .map(|url| ("TERMSIFT_DATABASE_URL", url)),
        );
        command
    }

    /// Runs a command such as `keys create` on this place.
    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    pub async fn serve(self, flags: &[&str]) -> Server {
        let mut command = self.command(&["serve"]);
        self.serve_by(command.args(flags)).await
    }

    pub async fn serve_by(self, command: &mut Command) -> Server {
        let mut process = Process::spawn(command);
        let url = process.logged("listening").await["url"]
            .as_str()
            .unwrap()
            .to_owned();
        let http = guarded_client(&LOOPBACK.parse().unwrap())
            .timeout(2 * PATIENCE)
            .build()
            .unwrap();
        Server {
            process,
            client: Client {
                url,
                key: None,
                http,
            },
            place: self,
        }
    }

    /// Starts `termsift worker` with one worker.
    pub async fn worker(&self) -> Process {
        let database = self.database_url();
        let storage = Url::from_file_path(self.data.path()).unwrap();
        let arguments = [
            "worker",
            "--workers",
            "1",
            "--database-url",
            &database,
            "--storage-url",
            storage.as_str(),
        ];
        let mut process = Process::spawn(&mut self.command(&arguments));
        process.logged("working").await;
        process
    }

    /// The files in the storage.
    pub fn uploads(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.data.path().join("uploads"))
            .into_iter()
            .flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| entry.into_path())
            .collect()
    }
}

impl Drop for Place {
    /// An embedded cluster stops a moment after its server, and would write into a folder that is
    /// being removed.
    fn drop(&mut self) {
        _ = fs::File::open(self.data.path().join("postgres/server.lock"))
            .and_then(|lock| lock.lock());
    }
}

impl Server {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    /// With further flags for `serve`.
    pub async fn with(flags: &[&str]) -> Self {
        Place::external().await.serve(flags).await
    }

    /// Ends the server with a signal, and keeps its data.
    pub async fn end(mut self, signal: Signal) -> Place {
        let status = self.process.end(signal).await;
        assert!(signal == Signal::SIGKILL || status.success(), "{status}");
        self.place
    }

    /// A client with a new key. From then on the server refuses requests without one.
    pub fn client_of(&self, owner: &str) -> Client {
        Client {
            key: Some(
                self.place
                    .run(&["keys", "create", owner])
                    .ok()
                    .trim()
                    .into(),
            ),
            ..self.client.clone()
        }
    }

    pub fn pool(&self) -> PgPool {
        pool(&self.place.database_url())
    }

    pub async fn execute(&self, sql: &'static str) {
        sqlx::raw_sql(sql).execute(&self.pool()).await.unwrap();
    }

    /// Waits until a query answers true.
    pub async fn until_sql(&self, sql: &'static str) {
        let pool = self.pool();
        until(sql, async || {
            sqlx::query_scalar(sql)
                .fetch_optional(&pool)
                .await
                .unwrap()
                .filter(|&holds: &bool| holds)
        })
        .await;
    }

    pub async fn until_no_uploads(&self) {
        until("the uploads to go", async || {
            self.place.uploads().is_empty().then_some(())
        })
        .await;
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
