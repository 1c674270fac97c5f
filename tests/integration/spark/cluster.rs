//! A real Spark cluster for the tests.

use std::{
    fs,
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
};

use serde_json::Value;
use spark_connect_core::{ChannelBuilder, SparkConnectClient};
use spark_connect_proto::{
    ExecutePlanRequest, Plan, Relation, Sql, plan::OpType, relation::RelType,
};
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::{
    servers::{Daemon, free_ports, installed},
    support::{send, until},
};

pub struct Spark {
    pub daemon: Daemon,
    pub port: u16,
    pub ui_port: u16,
}

impl Spark {
    pub async fn start() -> Self {
        let home = installed("TERMSIFT_TEST_SPARK");
        let folder = TempDir::new().unwrap();
        let [port, ui_port] = free_ports();
        let mut command = Command::new(home.join("bin/spark-submit"));
        command
            .env("SPARK_HOME", &home)
            .env("SPARK_LOCAL_DIRS", folder.path());
        command.envs([
            ("SPARK_LOCAL_IP", "127.0.0.1"),
            ("SPARK_SCALA_VERSION", "2.13"),
        ]);
        command.args([
            "--class",
            "org.apache.spark.sql.connect.service.SparkConnectServer",
        ]);
        command.args([
            "--master",
            "local-cluster[2,1,1024]",
            "--driver-memory",
            "2g",
        ]);
        let settings = format!(
            "connect.grpc.binding.address=127.0.0.1 connect.grpc.binding.port={port} ui.port={ui_port} sql.shuffle.partitions=2"
        );
        // Small jobs end before the optimising compiler has paid for itself.
        command.env(
            "JAVA_TOOL_OPTIONS",
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        );
        // Dates must not depend on the cluster's time zone.
        command.args(["--conf", "spark.sql.session.timeZone=Asia/Shanghai"]);
        command.args(
            settings
                .split(' ')
                .flat_map(|setting| ["--conf".into(), format!("spark.{setting}")]),
        );
        let spark = Self {
            daemon: Daemon::spawn(&mut command, folder),
            port,
            ui_port,
        };
        until("Spark", async || {
            TcpStream::connect(("127.0.0.1", port)).await.ok()
        })
        .await;
        until("two executors", async || {
            (spark.status("executors").await.len() == 3).then_some(())
        })
        .await;
        spark
    }

    pub fn url(&self) -> String {
        format!("sc://127.0.0.1:{}", self.port)
    }

    pub fn path(&self, name: &str) -> String {
        self.daemon
            .folder
            .path()
            .join("lake")
            .join(name)
            .to_str()
            .unwrap()
            .into()
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        fs::create_dir_all(Path::new(&self.path(name)).parent().unwrap()).unwrap();
        fs::write(self.path(name), text)
            .map(|()| self.path(name))
            .unwrap()
    }

    pub async fn execute(&self, query: &str) {
        let client = SparkConnectClient::connect(&ChannelBuilder::parse(&self.url()).unwrap())
            .await
            .unwrap();
        let sql = Relation {
            common: None,
            rel_type: Some(RelType::Sql(Sql {
                query: query.into(),
                ..Sql::default()
            })),
        };
        let plan = Some(Plan {
            op_type: Some(OpType::Root(sql)),
        });
        let request = ExecutePlanRequest {
            session_id: client.session_id().into(),
            plan,
            ..Default::default()
        };
        let mut responses = client.execute_plan(request).await.unwrap();
        while responses.message().await.unwrap().is_some() {}
    }

    /// A list from the cluster's own monitoring.
    pub async fn status(&self, what: &str) -> Vec<Value> {
        termsift::crawl::install_crypto();
        let url = format!("http://127.0.0.1:{}/api/v1/applications", self.ui_port);
        let get = async |url: &str| {
            serde_json::from_slice(&send(reqwest::Client::new().get(url)).await.bytes)
                .unwrap_or_default()
        };
        let applications: Vec<Value> = get(&url).await;
        get(&format!(
            "{url}/{}/{what}",
            applications
                .first()
                .and_then(|first| first["id"].as_str())
                .unwrap_or("none")
        ))
        .await
    }

    /// A URL that leads to the cluster, and all that the cluster has sent through it.
    pub async fn tapped(&self) -> (String, Arc<Mutex<Vec<u8>>>) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let heard = Arc::<Mutex<Vec<u8>>>::default();
        let url = format!("sc://{}", listener.local_addr().unwrap());
        let port = self.port;
        let record = Arc::clone(&heard);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (mut asked, mut answer) = client.into_split();
                let record = Arc::clone(&record);
                let (mut answered, mut ask) = TcpStream::connect(("127.0.0.1", port))
                    .await
                    .unwrap()
                    .into_split();
                tokio::spawn(async move { tokio::io::copy(&mut asked, &mut ask).await });
                tokio::spawn(async move {
                    let mut bytes = Vec::with_capacity(1 << 16);
                    while answered
                        .read_buf(&mut bytes)
                        .await
                        .is_ok_and(|length| length > 0)
                        && answer.write_all(&bytes).await.is_ok()
                    {
                        record.lock().unwrap().append(&mut bytes);
                    }
                });
            }
        });
        (url, heard)
    }
}
