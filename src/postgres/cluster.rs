//! The embedded database: the installed PostgreSQL, run as a private child in the data folder. It
//! listens only on a Unix socket there, is restarted if it dies, and stops when termsift does,
//! however termsift ends.

use std::{
    fs::{self, File},
    io,
    os::{
        fd::AsRawFd,
        unix::{fs::chown, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::{Child, Command},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use sqlx::{
    ConnectOptions, Connection,
    postgres::{PgConnectOptions, PgSslMode},
};

use super::programs::{Programs, run};
use crate::{
    error::{Code, Result},
    store::folders::{about, private_data_dir, private_folder},
};

const ROLE: &str = "termsift";
const DATABASE: &str = "postgres";
const PORT: u16 = 5432;
/// Long enough for recovery after a crash in the middle of a large write.
const START_PATIENCE: Duration = Duration::from_secs(120);
const TICK: Duration = Duration::from_millis(20);

/// Error details and statements can quote users' text, so they stay out of the server's log.
const SETTINGS: [&str; 8] = [
    "listen_addresses=",
    "max_connections=300",
    "max_wal_size=2GB",
    "wal_level=minimal",
    "max_wal_senders=0",
    "log_checkpoints=off",
    "log_error_verbosity=terse",
    "log_min_error_statement=panic",
];

pub struct Cluster {
    place: Place,
    /// The way to stop the server, if this process runs it.
    supervisor: Option<(mpsc::Sender<()>, thread::JoinHandle<()>)>,
    _lock: File,
}

/// The cluster's folder, and the programs that fit it.
struct Place {
    folder: PathBuf,
    handle: File,
    programs: Programs,
}

impl Place {
    /// The folder as PostgreSQL is told of it. On Linux that is an inherited descriptor, so that
    /// neither parents which its user cannot enter nor the 107 bytes of a socket's path matter.
    fn path(&self) -> PathBuf {
        if cfg!(target_os = "linux") {
            format!("/proc/self/fd/{}", self.handle.as_raw_fd()).into()
        } else {
            self.folder.clone()
        }
    }

    fn initialise(&self) -> Result<()> {
        // Under another name until it is whole, so that an interrupted start is simply done again.
        let fresh = self.folder.join("fresh");
        _ = fs::remove_dir_all(&fresh);
        let mut command = self.programs.server_command("initdb");
        command
            .args([
                "--auth=trust",
                "--encoding=UTF8",
                "--locale=C",
                "--username",
                ROLE,
            ])
            .arg(self.path().join("fresh"));
        run(inherit(&mut command, &self.handle))?;
        fs::rename(fresh, self.folder.join("data"))
            .and_then(|()| self.handle.sync_all())
            .map_err(about(&self.folder))
    }

    /// Starts the server, unless the processes of an earlier one are still about.
    fn spawn(&self) -> io::Result<Option<Child>> {
        // Every process of a server inherits this lock, so it is free exactly when they have all
        // gone.
        let lock = File::create(self.folder.join("server.lock"))?;
        let pid_file = self.folder.join("data/postmaster.pid");
        if lock.try_lock().is_err() {
            // Elsewhere than on Linux, nothing has told an orphan to stop.
            if !cfg!(target_os = "linux") {
                let pid = fs::read_to_string(pid_file)
                    .ok()
                    .and_then(|text| text.lines().next()?.parse().ok());
                _ = pid
                    .filter(|&pid| pid > 0)
                    .map(|pid| kill(Pid::from_raw(pid), Signal::SIGINT));
            }
            return Ok(None);
        }
        // These name a process id, which something else may have by now.
        for stale in [pid_file, self.folder.join(format!(".s.PGSQL.{PORT}.lock"))] {
            _ = fs::remove_file(stale);
        }
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.folder.join("server.log"))?;
        let mut command = self.programs.server_command("postgres");
        command
            .arg("-D")
            .arg(self.path().join("data"))
            .arg("-k")
            .arg(self.path())
            .args(["-p", &PORT.to_string()]);
        command
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .stdout(log.try_clone()?)
            .stderr(log);
        // SAFETY: prctl is async-signal-safe. The signal comes when the spawning thread ends, which
        // is the supervisor.
        #[cfg(target_os = "linux")]
        unsafe {
            command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGINT)?));
        }
        inherit(inherit(&mut command, &self.handle), &lock)
            .spawn()
            .map(Some)
    }

    fn supervise(self, stop: &mpsc::Receiver<()>) {
        let mut server = None::<Child>;
        let mut not_before = Instant::now();
        loop {
            if server
                .take_if(|server| !matches!(server.try_wait(), Ok(None)))
                .is_some()
            {
                tracing::warn!("the embedded PostgreSQL stopped; starting it again");
            }
            if server.is_none() && Instant::now() >= not_before {
                server = self
                    .spawn()
                    .inspect_err(|error| tracing::error!(%error, "cannot start PostgreSQL"))
                    .unwrap_or(None);
                not_before = Instant::now()
                    + if server.is_some() {
                        Duration::from_secs(1)
                    } else {
                        TICK
                    };
            }
            if stop.recv_timeout(if server.is_some() { 10 * TICK } else { TICK })
                != Err(mpsc::RecvTimeoutError::Timeout)
            {
                break;
            }
        }
        if let Some(mut server) = server {
            _ = kill(Pid::from_raw(server.id() as i32), Signal::SIGINT);
            _ = server.wait();
        }
    }
}

/// Lets the program keep `file` open.
fn inherit<'a>(command: &'a mut Command, file: &File) -> &'a mut Command {
    let descriptor = file.as_raw_fd();
    // SAFETY: fcntl is async-signal-safe, and changes only the child's copy of the descriptor.
    unsafe {
        command.pre_exec(move || {
            if libc::fcntl(descriptor, libc::F_SETFD, 0) < 0 {
                Err(io::Error::last_os_error())
            } else {
                Ok(())
            }
        })
    }
}

impl Cluster {
    pub fn exists(data_dir: &Path) -> bool {
        data_dir.join("postgres/data").is_dir()
    }

    /// Starts the cluster in `data_dir`, making it first if need be. If another termsift is running
    /// it, joins that one if `may_join`, and otherwise refuses.
    pub async fn open(
        data_dir: &Path,
        postgres_bin: Option<&Path>,
        may_join: bool,
    ) -> Result<Self> {
        let folder = std::path::absolute(data_dir)
            .map_err(about(data_dir))?
            .join("postgres");
        private_data_dir(data_dir)?;
        private_folder(&folder)?;
        let lock = File::create(data_dir.join("termsift.lock")).map_err(about(data_dir))?;
        let is_ours = lock.try_lock().is_ok();
        if !is_ours && !may_join {
            let detail = format!(
                "another termsift is using {}; stop it, or choose another --data-dir",
                data_dir.display()
            );
            return Err(Code::Conflict.because(detail));
        }
        let version = fs::read_to_string(folder.join("data/PG_VERSION"))
            .ok()
            .and_then(|text| text.trim().parse().ok());
        let programs = Programs::find(postgres_bin, version)?;
        let place = Place {
            handle: File::open(&folder).map_err(about(&folder))?,
            folder,
            programs,
        };
        let mut supervisor = None;
        if is_ours {
            if let Some(user) = &place.programs.user {
                chown(
                    &place.folder,
                    Some(user.uid.as_raw()),
                    Some(user.gid.as_raw()),
                )
                .map_err(about(&place.folder))?;
            }
            if version.is_none() {
                place.initialise()?;
            }
            let handle = place.handle.try_clone().map_err(about(&place.folder))?;
            let supervised = Place {
                handle,
                folder: place.folder.clone(),
                programs: place.programs.clone(),
            };
            let (stop, stopped) = mpsc::channel();
            supervisor = Some((stop, thread::spawn(move || supervised.supervise(&stopped))));
        }
        let cluster = Self {
            place,
            supervisor,
            _lock: lock,
        };
        cluster.wait_until_ready().await?;
        Ok(cluster)
    }

    async fn wait_until_ready(&self) -> Result<()> {
        let started = Instant::now();
        let log = self.place.folder.join("server.log");
        loop {
            let error = match self.connect_options().connect().await {
                Ok(connection) => return Ok(connection.close().await?),
                Err(error) => error,
            };
            // A server that is recovering answers; one that cannot start does not.
            let patience = if error.as_database_error().is_some() {
                START_PATIENCE
            } else {
                START_PATIENCE / 6
            };
            if started.elapsed() > patience {
                let last = fs::read_to_string(&log)
                    .ok()
                    .and_then(|log| log.lines().last().map(String::from));
                let log = log.display();
                let last = last.unwrap_or(error.to_string());
                return Err(Code::Unavailable.because(format!(
                    "the embedded PostgreSQL did not start ({log}): {last}"
                )));
            }
            tokio::time::sleep(TICK / 4).await;
        }
    }

    pub fn connect_options(&self) -> PgConnectOptions {
        let options = PgConnectOptions::new_without_pgpass()
            .socket(self.place.path())
            .port(PORT);
        options
            .username(ROLE)
            .database(DATABASE)
            .ssl_mode(PgSslMode::Disable)
    }

    /// Runs one of PostgreSQL's client programs, such as pg_dump, against the cluster.
    pub fn run_client(
        &self,
        program: &str,
        configure: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<()> {
        let mut command = self.place.programs.command(program);
        command.arg("--host").arg(self.place.path()).args([
            "--port",
            &PORT.to_string(),
            "--username",
            ROLE,
            "--dbname",
            DATABASE,
        ]);
        run(inherit(configure(&mut command), &self.place.handle))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if let Some((stop, supervisor)) = self.supervisor.take() {
            drop(stop);
            _ = supervisor.join();
        }
    }
}
