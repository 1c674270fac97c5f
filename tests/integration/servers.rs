//! Other people's servers, run for real on loopback: SeaweedFS for S3, and Spark.
//! `make test-servers` installs them.

use std::{
    env, fs,
    net::TcpListener,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use futures_util::TryStreamExt;
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use object_store::{
    ObjectStore, ObjectStoreExt,
    aws::{AmazonS3, AmazonS3Builder},
};
use serde_json::json;
use tempfile::TempDir;

use crate::support::until;

/// A server with its children and its folder, which all go when it is dropped.
pub struct Daemon {
    child: Child,
    pub folder: TempDir,
}

impl Daemon {
    pub fn spawn(command: &mut Command, folder: TempDir) -> Self {
        let log = fs::File::create(folder.path().join("log")).unwrap();
        let command = command
            .current_dir(&folder)
            .process_group(0)
            .stdin(Stdio::null());
        Self {
            child: command
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
            folder,
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = (
            killpg(Pid::from_raw(self.child.id() as i32), Signal::SIGKILL),
            self.child.wait(),
        );
        if std::thread::panicking() {
            let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
            eprintln!(
                "the end of the server's log:\n{}",
                &log[log.ceil_char_boundary(log.len().saturating_sub(3000))..]
            );
        }
    }
}

pub fn installed(variable: &str) -> PathBuf {
    env::var_os(variable)
        .unwrap_or_else(|| panic!("{variable} is not set; run make test-servers"))
        .into()
}

pub fn free_ports<const N: usize>() -> [u16; N] {
    [(); N]
        .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
        .map(|socket| socket.local_addr().unwrap().port())
}

/// An S3 server that checks signatures, with the bucket `lake`.
pub struct S3 {
    /// The variables that lead a program here.
    pub variables: [(&'static str, String); 4],
    pub bucket: AmazonS3,
    _daemon: Daemon,
}

impl S3 {
    pub async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let ports = free_ports::<8>();
        let credentials = json!([{"accessKey": "tester", "secretKey": "not-a-secret"}]);
        let config = json!({"identities": [{"name": "tester", "credentials": credentials, "actions": ["Admin"]}]});
        fs::write(folder.path().join("s3.json"), config.to_string()).unwrap();
        let mut command = Command::new(installed("TERMSIFT_TEST_WEED"));
        command.args([
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-s3",
            "-s3.config=s3.json",
            "-s3.port.iceberg=0",
        ]);
        command.args([
            "-master.volumeSizeLimitMB=256",
            "-volume.max=32",
            "-master.electionTimeout=1s",
            "-master.telemetry=false",
        ]);
        for (part, ports) in ["s3", "master", "volume", "filer"]
            .into_iter()
            .zip(ports.chunks(2))
        {
            command.args([
                format!("-{part}.port={}", ports[0]),
                format!("-{part}.port.grpc={}", ports[1]),
            ]);
        }
        let variables = [
            ("AWS_ENDPOINT", format!("http://127.0.0.1:{}", ports[0])),
            ("AWS_ALLOW_HTTP", "true".into()),
            ("AWS_ACCESS_KEY_ID", "tester".into()),
            ("AWS_SECRET_ACCESS_KEY", "not-a-secret".into()),
        ];
        termsift::crawl::install_crypto();
        let configure = |builder: AmazonS3Builder, (name, value): &(&str, String)| {
            builder.with_config(name.to_lowercase().parse().unwrap(), value)
        };
        let bucket = variables
            .iter()
            .fold(AmazonS3Builder::new().with_bucket_name("lake"), configure)
            .build()
            .unwrap();
        let s3 = Self {
            variables,
            bucket,
            _daemon: Daemon::spawn(&mut command, folder),
        };
        // An administrator's first write makes the bucket.
        until("S3", async || {
            s3.bucket.put(&"ready".into(), "yes".into()).await.ok()
        })
        .await;
        s3
    }

    pub async fn put(&self, path: &str, text: String) {
        self.bucket
            .put(&object_store::path::Path::parse(path).unwrap(), text.into())
            .await
            .unwrap();
    }

    pub async fn list(&self, folder: &str) -> Vec<String> {
        self.bucket
            .list(Some(&folder.into()))
            .map_ok(|file| file.location.into())
            .try_collect()
            .await
            .unwrap()
    }
}
