//! Reaching the database from the command line, and looking after it: API keys, backups and
//! restores.

use std::{
    env,
    fs::File,
    path::{Path, PathBuf},
};

use sqlx::postgres::PgConnectOptions;
use termsift_language::fold::one_line;

use super::{files::about, output};
use crate::{
    error::{Code, Result},
    postgres::Cluster,
    store::{
        self,
        keys::{self, LOCAL_OWNER},
    },
};

#[derive(clap::Args)]
pub struct DataDir {
    /// The folder for termsift's data [default: ~/.local/share/termsift, or /var/lib/termsift for
    /// root]
    #[arg(long, env = "TERMSIFT_DATA_DIR", value_name = "DIR", global = true)]
    data_dir: Option<PathBuf>,
}

impl DataDir {
    pub fn path(&self) -> Result<PathBuf> {
        let system = || {
            nix::unistd::Uid::effective()
                .is_root()
                .then(|| PathBuf::from("/var/lib"))
        };
        let personal = || {
            env::var_os("XDG_DATA_HOME")
                .map(PathBuf::from)
                .filter(|folder| folder.is_absolute())
        };
        let default = || {
            Some(
                system()
                    .or_else(personal)
                    .or_else(|| Some(env::home_dir()?.join(".local/share")))?
                    .join("termsift"),
            )
        };
        self.data_dir
            .clone()
            .or_else(default)
            .ok_or_else(|| Code::InvalidOptions.because("there is no home folder; set --data-dir"))
    }
}

#[derive(clap::Args)]
pub struct Embedded {
    #[command(flatten)]
    data_dir: DataDir,
    /// The folder of PostgreSQL's programs, for the embedded database [default: found]
    #[arg(long, env = "TERMSIFT_POSTGRES_BIN", value_name = "DIR", global = true)]
    postgres_bin: Option<PathBuf>,
}

impl Embedded {
    async fn open(&self, may_join: bool) -> Result<Cluster> {
        Cluster::open(
            &self.data_dir.path()?,
            self.postgres_bin.as_deref(),
            may_join,
        )
        .await
    }

    fn exists(&self) -> Result<bool> {
        Ok(Cluster::exists(&self.data_dir.path()?))
    }
}

#[derive(clap::Args)]
pub struct Database {
    /// A Postgres to use in place of the embedded one
    #[arg(
        long,
        env = "TERMSIFT_DATABASE_URL",
        value_name = "URL",
        hide_env_values = true,
        global = true
    )]
    database_url: Option<String>,
    #[command(flatten)]
    embedded: Embedded,
}

pub fn connect_options(url: &str) -> Result<PgConnectOptions> {
    let is_postgres = url.starts_with("postgres://") || url.starts_with("postgresql://");
    let options = url.parse().ok().filter(|_| is_postgres);
    options.ok_or_else(|| {
        Code::InvalidOptions
            .because("--database-url must look like postgres://user:password@host/database")
    })
}

impl Database {
    pub fn data_dir(&self) -> Result<PathBuf> {
        self.embedded.data_dir.path()
    }

    /// The way to connect, and the embedded cluster, which runs until it is dropped.
    pub async fn open(&self, may_join: bool) -> Result<(PgConnectOptions, Option<Cluster>)> {
        match &self.database_url {
            Some(url) => Ok((connect_options(url)?, None)),
            None => self
                .embedded
                .open(may_join)
                .await
                .map(|cluster| (cluster.connect_options(), Some(cluster))),
        }
    }
}

#[derive(clap::Args)]
pub struct Keys {
    #[command(subcommand)]
    action: KeyAction,
    #[command(flatten)]
    database: Database,
}

#[derive(clap::Subcommand)]
enum KeyAction {
    /// Print a new key. From then on every request needs one
    Create {
        /// Who the key belongs to. Keys of one owner see the same logs, jobs and glossaries; the
        /// default owner has those that were made without a key
        #[arg(default_value = LOCAL_OWNER)]
        owner: String,
    },
    /// List the keys' ids and owners
    List,
    /// Make a key stop working
    Revoke {
        /// The key, or its id
        key: String,
    },
}

impl Keys {
    pub async fn run(self) -> Result<()> {
        let (options, _cluster) = self.database.open(true).await?;
        store::migrate(&options).await?;
        let pool = store::connect(&options, 1);
        match self.action {
            KeyAction::Create { owner } if owner.is_empty() || one_line(&owner) != owner => {
                Err(Code::InvalidOptions.because("an owner's name must be one line of text"))
            }
            KeyAction::Create { owner } => {
                if owner != LOCAL_OWNER && keys::has_data(&pool, LOCAL_OWNER).await? {
                    output::warn(&[format!(
                        "this key does not see the jobs and glossaries that were made without a key, which belong to \
                         {LOCAL_OWNER}; `termsift keys create` makes one that does"
                    )]);
                }
                let (id, key) = keys::create(&pool, &owner).await?;
                eprintln!("key {id} for {owner}; it is shown only this once:");
                output::print(|out| writeln!(out, "{key}"))
            }
            KeyAction::List => {
                let rows = keys::list(&pool).await?.into_iter().map(|key| {
                    let revoked = key
                        .revoked_at
                        .map(|time| time.date_naive().to_string())
                        .unwrap_or_default();
                    [
                        key.id.to_string(),
                        key.owner,
                        key.created_at.date_naive().to_string(),
                        revoked,
                    ]
                });
                output::print(|out| output::table(out, ["id", "owner", "created", "revoked"], rows))
            }
            KeyAction::Revoke { key } => keys::revoke(&pool, &key).await,
        }
    }
}

#[derive(clap::Args)]
pub struct Backup {
    /// The backup, in pg_dump's custom format
    file: PathBuf,
    #[command(flatten)]
    embedded: Embedded,
}

impl Backup {
    pub async fn save(self) -> Result<()> {
        if !self.embedded.exists()? {
            return Err(Code::NotFound.because(
                "the data folder has no embedded database; for another Postgres, use pg_dump",
            ));
        }
        let cluster = self.embedded.open(true).await?;
        // Written beside its place and then moved, so that a failure does not cost the previous
        // backup.
        let draft = tempfile::NamedTempFile::new_in(self.file.parent().unwrap_or(Path::new(".")))
            .map_err(about(&self.file))?;
        let output = draft.reopen()?;
        cluster.run_client("pg_dump", |command| {
            command
                .args(["--format=custom", "--compress=1"])
                .stdout(output)
        })?;
        draft.as_file().sync_all()?;
        draft
            .persist(&self.file)
            .map(drop)
            .map_err(|error| about(&self.file)(error.error))
    }

    pub async fn restore(self) -> Result<()> {
        let input = File::open(&self.file).map_err(about(&self.file))?;
        let cluster = self.embedded.open(false).await?;
        if store::is_in_use(&cluster.connect_options()).await? {
            return Err(Code::Conflict
                .because("the data folder already has a database; restore into a new --data-dir"));
        }
        cluster.run_client("pg_restore", |command| {
            command
                .args(["--no-owner", "--no-acl", "--single-transaction"])
                .stdin(input)
        })?;
        store::migrate(&cluster.connect_options()).await
    }
}
