//! Finds the installed PostgreSQL programs, and runs them as an unprivileged user if termsift runs
//! as root.

use std::{
    collections::BTreeSet,
    env, fs,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use nix::unistd::{Uid, User};

use crate::error::{Code, Result};

/// Folders that hold a folder for each major version: Debian's, Red Hat's, and Homebrew's on both
/// kinds of Mac.
const PARENTS: [&str; 4] = [
    "/usr/lib/postgresql",
    "/usr",
    "/opt/homebrew/opt",
    "/usr/local/opt",
];
/// The first with `gen_random_uuid` built in.
const OLDEST: u32 = 13;

#[derive(Clone)]
pub struct Programs {
    folder: PathBuf,
    /// Who runs the server in root's place.
    pub user: Option<User>,
}

impl Programs {
    /// The newest installation, or the one of major version `wanted`. `only` names the one folder
    /// to look in.
    pub fn find(only: Option<&Path>, wanted: Option<u32>) -> Result<Self> {
        let versioned = PARENTS
            .iter()
            .filter_map(|parent| fs::read_dir(parent).ok())
            .flatten()
            .flatten();
        let versioned = versioned.map(|entry| entry.path().join("bin"));
        let folders: Vec<PathBuf> = match only {
            Some(folder) => vec![folder.into()],
            None => versioned
                .chain(env::split_paths(&env::var_os("PATH").unwrap_or_default()))
                .collect(),
        };
        // A folder on the PATH may have links to only some of the programs, so go to where they
        // really are.
        let real = |folder: PathBuf| {
            Some(
                fs::canonicalize(folder.join("initdb"))
                    .ok()?
                    .parent()?
                    .to_owned(),
            )
        };
        let folders: BTreeSet<PathBuf> = folders.into_iter().filter_map(real).collect();
        let installed = folders
            .into_iter()
            .filter_map(|folder| Some((major_version(&folder)?, folder)));
        let installed: Vec<(u32, PathBuf)> = installed
            .filter(|&(version, _)| version >= OLDEST)
            .collect();
        let fitting = installed
            .iter()
            .filter(|(version, _)| wanted.is_none_or(|wanted| wanted == *version));
        let folder = match (fitting.max(), installed.iter().max(), wanted) {
            (Some((_, folder)), ..) => folder.clone(),
            (None, Some((newest, _)), Some(wanted)) => {
                return Err(Code::IncompatibleData.because(format!(
                    "the data folder was made by PostgreSQL {wanted}, but the installed version is {newest}. Install \
                    PostgreSQL {wanted} beside it, or name its programs with --postgres-bin, and termsift will use it. To \
                    move to {newest} after that, run `termsift backup FILE`, then `termsift restore FILE` with a new --data-dir"
                )));
            }
            _ => {
                return Err(Code::Unavailable.because(format!(
                    "PostgreSQL {OLDEST} or later is not installed. Install it (`apt install postgresql`, `brew install \
                    postgresql@17`), name its programs with --postgres-bin, or use a running server with --database-url"
                )));
            }
        };
        let unprivileged = || {
            ["postgres", "nobody"]
                .into_iter()
                .find_map(|name| User::from_name(name).ok()?)
        };
        let user = Uid::effective().is_root().then(|| {
            unprivileged().ok_or_else(|| {
                Code::Unavailable
                    .because("PostgreSQL cannot run as root, and there is no user postgres")
            })
        });
        Ok(Self {
            folder,
            user: user.transpose()?,
        })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.folder.join(program));
        command.stdin(Stdio::null());
        command
    }

    /// A server program. It has a process group of its own, so that Ctrl-C reaches termsift first.
    pub fn server_command(&self, program: &str) -> Command {
        let mut command = self.command(program);
        command.current_dir("/").process_group(0).env("LC_ALL", "C");
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"PG"))
        {
            command.env_remove(name);
        }
        if let Some(user) = &self.user {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }
}

/// Runs a program to its end, and fails with what it printed.
pub fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command
        .output()
        .map_err(|error| Code::Unavailable.because(format!("cannot run {name}: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    Err(Code::Unavailable.because(format!(
        "{name} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    )))
}

fn major_version(folder: &Path) -> Option<u32> {
    let output = Command::new(folder.join("postgres"))
        .arg("--version")
        .output();
    let version = String::from_utf8(output.ok()?.stdout).ok()?;
    version
        .split(|c: char| !c.is_ascii_digit())
        .find(|part| !part.is_empty())?
        .parse()
        .ok()
}
