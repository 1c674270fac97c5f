//! What the tests share: the real program as a command or a server, a database for each test, and a
//! small HTTP client.
//!
//! ```ignore
//! let server = Server::start().await;
//! let id = server.mine(pests(json!({"top": 50}))).await;
//! let terms = server.get(&format!("/jobs/{id}/terms")).await.json();
//! ```

use std::{
    env, fs,
    ops::Deref,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::Mutex,
    time::{Duration, Instant},
};

use nix::{
    sys::{
        signal::{Signal, kill},
        wait::{WaitPidFlag, waitpid},
    },
    unistd::Pid,
};
use reqwest::{
    Method, RequestBuilder,
    header::HeaderMap,
    multipart::{Form, Part},
};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, ConnectOptions, PgPool};
use tempfile::{NamedTempFile, TempDir};
use termsift::{crawl::guarded_client, postgres::Cluster, store};
use url::Url;

/// How long anything may take before a test gives up. It is no measure of speed.
const PATIENCE: Duration = Duration::from_secs(120);
const LOOPBACK: &str = "127.0.0.1/32";

/// Polls until `look` finds something.
pub async fn until<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// The path of a file in the repository.
pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The text of `log.tsv`, `seeds.txt` or `pages.jsonl` of the example.
pub fn example(name: &str) -> String {
    fs::read_to_string(repository(&format!("examples/pests/{name}"))).unwrap()
}

/// A multipart body of files, each named after its part, and the options.
pub fn form(files: &[(&str, &str)], options: Value) -> Form {
    let file = |form: Form, &(name, text): &(&str, &str)| {
        form.part(
            name.to_owned(),
            Part::text(text.to_owned()).file_name(name.to_owned()),
        )
    };
    files
        .iter()
        .fold(Form::new(), file)
        .text("options", options.to_string())
}

/// `options`, with the method `manifold` unless they name another.
pub fn manifold(mut options: Value) -> Value {
    options
        .as_object_mut()
        .unwrap()
        .entry("method")
        .or_insert(json!("manifold"));
    options
}

/// The example with its supplied pages, for the method `manifold` unless `options` name another.
pub fn pests(options: Value) -> Form {
    let [log, seeds, pages] = ["log.tsv", "seeds.txt", "pages.jsonl"].map(example);
    form(
        &[("log", &log), ("seeds", &seeds), ("pages", &pages)],
        manifold(options),
    )
}

/// The program, in the repository's folder and without the developer's own settings.
pub fn termsift(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_termsift"));
    for (name, _) in env::vars()
        .filter(|(name, _)| name.starts_with("TERMSIFT_") && name != "TERMSIFT_POSTGRES_BIN")
    {
        command.env_remove(name);
    }
    command
        .args(arguments)
        .current_dir(repository(""))
        .stdin(Stdio::null());
    command
}

/// What a command that has ended left.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn from(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Asserts that the command failed, and that its message holds `words`.
    #[track_caller]
    pub fn fails(self, code: i32, words: &str) {
        assert!(
            self.code == Some(code) && self.stderr.contains(words),
            "{self:?}"
        );
    }
}

/// Runs the program to its end.
pub fn cli(arguments: &[&str]) -> Ran {
    Ran::from(&mut termsift(arguments))
}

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

fn cluster_url(data_dir: &Path, database: &str) -> String {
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

/// A running `serve` or `worker`. It is killed when dropped, and shows its log if the test has
/// failed.
pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        Self {
            child: command.stderr(log.reopen().unwrap()).spawn().unwrap(),
            log,
        }
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    /// The log lines so far that have this message.
    pub fn lines(&self, message: &str) -> Vec<Value> {
        let log = self.log();
        log.lines()
            .filter_map(|line| line.parse::<Value>().ok())
            .filter(|line| line["message"] == message)
            .collect()
    }

    /// Waits for a log line with this message.
    pub async fn logged(&mut self, message: &str) -> Value {
        until(message, async || {
            assert_eq!(
                self.child.try_wait().unwrap(),
                None,
                "it ended before it logged {message:?}"
            );
            self.lines(message).pop()
        })
        .await
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    /// Returns once every thread has stopped, which on a busy machine is well after the signal.
    pub fn freeze(&self) {
        self.signal(Signal::SIGSTOP);
        let pid = Pid::from_raw(self.child.id() as i32);
        waitpid(pid, Some(WaitPidFlag::WUNTRACED)).unwrap();
    }

    /// Sends a signal, and waits for the process to end.
    pub async fn end(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.ended().await
    }

    pub async fn ended(&mut self) -> ExitStatus {
        until("the process to end", async || {
            self.child.try_wait().unwrap()
        })
        .await
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
        if std::thread::panicking() {
            eprintln!("log of process {}:\n{}", self.child.id(), self.log());
        }
    }
}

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

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub key: Option<String>,
    http: reqwest::Client,
}

impl Client {
    /// A request to build on and pass to [`send`].
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        self.key.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn get(&self, path: &str) -> Reply {
        send(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        send(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str) -> Reply {
        send(self.request(Method::POST, path)).await
    }

    pub async fn post_json(&self, path: &str, body: Value) -> Reply {
        send(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn post_form(&self, path: &str, form: Form) -> Reply {
        send(self.request(Method::POST, path).multipart(form)).await
    }

    /// Submits a job, and returns its id.
    pub async fn submit(&self, form: Form) -> String {
        self.post_form("/jobs", form).await.id()
    }

    /// The job once it has ended, in whatever way.
    pub async fn ended(&self, id: &str) -> Value {
        let job = self
            .get(&format!("/jobs/{id}?wait={}", PATIENCE.as_secs()))
            .await
            .json();
        assert!(!job["finished_at"].is_null(), "gave up waiting for {job}");
        job
    }

    pub async fn succeeded(&self, id: &str) -> Value {
        let job = self.ended(id).await;
        assert_eq!(job["status"], "succeeded", "{job}");
        job
    }

    /// Submits a job, waits for it to succeed, and returns its id.
    pub async fn mine(&self, form: Form) -> String {
        let id = self.submit(form).await;
        self.succeeded(&id).await;
        id
    }

    /// Stores the example's log, and returns its id.
    pub async fn store_log(&self) -> String {
        self.post_form("/logs", form(&[("log", &example("log.tsv"))], json!({})))
            .await
            .id()
    }

    /// Submits a job that mines the queries of a stored log, and crawls nothing.
    pub async fn submit_on(&self, log_id: &str) -> Reply {
        let options =
            manifold(json!({"log_id": log_id, "crawl": false, "min_frequency": 1, "min_users": 1}));
        let seeds: Vec<_> = example("seeds.txt").lines().map(String::from).collect();
        self.post_json("/jobs", json!({"seeds": seeds, "options": options}))
            .await
    }

    /// A job's `terms`, `queries` or `pages`.
    pub async fn results(&self, id: &str, list: &str) -> Vec<Value> {
        self.get(&format!("/jobs/{id}/{list}")).await.json()[list]
            .as_array()
            .unwrap()
            .clone()
    }
}

/// The text of one field of each item.
pub fn column(items: &[Value], field: &str) -> Vec<String> {
    items
        .iter()
        .map(|item| item[field].as_str().unwrap().into())
        .collect()
}

pub async fn send(request: RequestBuilder) -> Reply {
    let response = request.send().await.unwrap();
    let status = response.status().as_u16();
    let headers = response.headers().clone();
    Reply {
        status,
        headers,
        bytes: response.bytes().await.unwrap().into(),
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// The body of a request that must have succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(
            (200..300).contains(&self.status),
            "{}: {}",
            self.status,
            self.text()
        );
        serde_json::from_slice(&self.bytes).unwrap()
    }

    #[track_caller]
    pub fn id(&self) -> String {
        self.json()["id"].as_str().unwrap().into()
    }

    /// Asserts that this is a problem document with this status and code, and returns its detail.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        let problem: Value = serde_json::from_slice(&self.bytes).unwrap_or_default();
        assert_eq!(
            (self.status, problem["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text()
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
        problem["detail"].as_str().unwrap().into()
    }
}
