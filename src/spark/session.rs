//! One session on a Spark Connect server, for a thread that may block. Values reach Spark only as
//! parameters.
//!
//! Statements run as plain streaming calls. The client's reattaching kind takes the server's
//! periodic hang-up for the end of the rows, and retries a dead server for minutes.

use std::{collections::HashMap, time::Duration};

use arrow_array::cast::AsArray;
use arrow_ipc::reader::StreamReader;
use serde::de::DeserializeOwned;
use serde_json::Value;
use spark_connect_core::{ChannelBuilder, RetryPolicy, SparkConnectClient, SparkError};
use spark_connect_proto::{
    CheckpointCommand, Command, CreateDataFrameViewCommand, ExecutePlanRequest,
    ExecutePlanResponse, Expression, Plan, Relation, Sql, UserContext, command::CommandType,
    data_type, execute_plan_response::ResponseType, expression, expression::literal::LiteralType,
    plan::OpType, relation::RelType,
};
use termsift_input::progress::Progress;
use tokio::{runtime::Runtime, time};

use crate::error::{Code, Error, Result};

const TAG: &str = "termsift";
/// How often a running statement's server is asked whether it is alive, and how long it has to
/// answer.
const PULSE: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Session<'a> {
    client: SparkConnectClient,
    runtime: Runtime,
    progress: &'a Progress,
    parameters: HashMap<String, Expression>,
    cached: Vec<&'static str>,
    /// How many units of progress the next statement stands for.
    share: u64,
}

impl<'a> Session<'a> {
    pub fn open(url: &str, progress: &'a Progress) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        // The URL may hold a token, which the library's message would quote.
        let channel = ChannelBuilder::parse(url)
            .map_err(|_| Code::SparkFailed.because("--spark-url is malformed"))?;
        let mut client = runtime
            .block_on(SparkConnectClient::connect(&channel))?
            .with_new_session_id();
        client.set_retry_policy(RetryPolicy::no_retries());
        Ok(Self {
            client,
            runtime,
            progress,
            parameters: HashMap::new(),
            cached: Vec::new(),
            share: 0,
        })
    }

    /// Gives values to the `:name`s of later statements. A list or an object goes as JSON.
    pub fn set(&mut self, values: Value) {
        for (name, value) in values.as_object().into_iter().flatten() {
            let literal = match value {
                Value::Bool(value) => LiteralType::Boolean(*value),
                Value::Number(number) => match number.as_i64() {
                    Some(whole) => {
                        i32::try_from(whole).map_or(LiteralType::Long(whole), LiteralType::Integer)
                    }
                    None => LiteralType::Double(number.as_f64().unwrap_or_default()),
                },
                Value::String(text) => LiteralType::String(text.clone()),
                other => LiteralType::String(other.to_string()),
            };
            let literal = expression::Literal {
                literal_type: Some(literal),
                ..Default::default()
            };
            let expression = Expression {
                expr_type: Some(expression::ExprType::Literal(literal)),
                ..Default::default()
            };
            self.parameters.insert(name.clone(), expression);
        }
    }

    /// Has a column of timestamps read in UTC, as in an uploaded Parquet file, whatever the
    /// cluster's time zone.
    pub fn use_utc(&mut self) -> Result<()> {
        self.run(OpType::Root(self.sql("set time zone 'UTC'")), 0, |_| Ok(()))
    }

    /// Makes the next statement advance the progress by `share`.
    pub fn taking(&mut self, share: u64) -> &mut Self {
        self.share = share;
        self
    }

    fn sql(&self, query: &str) -> Relation {
        let used = self
            .parameters
            .iter()
            .filter(|(name, _)| query.contains(&format!(":{name}")));
        let named_arguments = used
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        relation(RelType::Sql(Sql {
            query: query.into(),
            named_arguments,
            ..Default::default()
        }))
    }

    /// Names a relation, without computing it.
    pub fn name(&mut self, name: &str, input: Relation) -> Result<()> {
        let view = CreateDataFrameViewCommand {
            input: Some(input),
            name: name.into(),
            is_global: false,
            replace: true,
        };
        self.run(command(CommandType::CreateDataframeView(view)), 0, |_| {
            Ok(())
        })
    }

    pub fn view(&mut self, name: &str, query: &str) -> Result<()> {
        self.name(name, self.sql(query))
    }

    /// Computes a large table and keeps it. Spark can compute again what a lost executor held.
    ///
    /// Neither the query nor any view that it reads may have a `with` clause: Spark would not
    /// recognise the table inside a later statement that has one, and would compute it again from
    /// the log.
    pub fn cache(&mut self, name: &'static str, query: &str) -> Result<()> {
        self.view(name, query)?;
        self.cached.push(name);
        self.run(
            OpType::Root(self.sql(&format!("cache table {name}"))),
            self.share,
            |_| Ok(()),
        )
    }

    /// Computes a small table and forgets how, which keeps the plan of an iteration from doubling
    /// at each step.
    pub fn checkpoint(&mut self, name: &str, query: &str) -> Result<()> {
        let checkpoint = CheckpointCommand {
            relation: Some(self.sql(query)),
            local: true,
            eager: true,
            storage_level: None,
        };
        let mut kept = None;
        self.run(
            command(CommandType::CheckpointCommand(checkpoint)),
            self.share,
            |response| {
                if let Some(ResponseType::CheckpointCommandResult(result)) = response.response_type
                {
                    kept = result.relation;
                }
                Ok(())
            },
        )?;
        self.name(
            name,
            relation(RelType::CachedRemoteRelation(
                kept.ok_or_else(|| garbled("no checkpoint"))?,
            )),
        )
    }

    pub fn column_names(&mut self, input: Relation) -> Result<Vec<String>> {
        self.name("described", input)?;
        let mut names = Vec::new();
        self.run(
            OpType::Root(self.sql("select * from described limit 0")),
            0,
            |response| {
                if let Some(data_type::Kind::Struct(row)) =
                    response.schema.and_then(|schema| schema.kind)
                {
                    names = row.fields.into_iter().map(|field| field.name).collect();
                }
                Ok(())
            },
        )?;
        Ok(names)
    }

    /// Passes each row to `take` as its batch arrives.
    pub fn stream<T: DeserializeOwned>(
        &mut self,
        query: &str,
        mut take: impl FnMut(T),
    ) -> Result<()> {
        let as_json = self.sql(&format!("select to_json(struct(*)) from (\n{query}\n)"));
        self.run(OpType::Root(as_json), self.share, |response| {
            let Some(ResponseType::ArrowBatch(batch)) = response.response_type else {
                return Ok(());
            };
            for batch in StreamReader::try_new(&batch.data[..], None).map_err(garbled)? {
                let batch = batch.map_err(garbled)?;
                let rows = batch
                    .columns()
                    .first()
                    .and_then(|column| column.as_string_opt::<i32>());
                for row in rows.ok_or_else(|| garbled("no text"))?.iter().flatten() {
                    take(serde_json::from_str(row).map_err(garbled)?);
                }
            }
            Ok(())
        })
    }

    pub fn rows<T: DeserializeOwned>(&mut self, query: &str) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.stream(query, |row| rows.push(row)).map(|()| rows)
    }

    /// Runs a plan to its end, unless the job is cancelled or the server goes silent.
    fn run(
        &mut self,
        plan: OpType,
        share: u64,
        take: impl FnMut(ExecutePlanResponse) -> Result<()>,
    ) -> Result<()> {
        self.share -= share;
        let cancelled = async {
            loop {
                self.progress.check()?;
                time::sleep(Duration::from_millis(100)).await;
            }
        };
        let silent = async {
            loop {
                time::sleep(PULSE).await;
                let answer = time::timeout(
                    PATIENCE,
                    self.client.get_configs(&["spark.sql.session.timeZone"]),
                )
                .await;
                answer.map_err(|_| {
                    Code::SparkFailed.because("Spark has stopped answering; retry once it is back")
                })??;
            }
        };
        self.runtime.block_on(async {
            tokio::select! {
                result = cancelled => result,
                result = silent => result,
                result = self.execute(plan, share, take) => result,
            }
        })
    }

    async fn execute(
        &self,
        plan: OpType,
        share: u64,
        mut take: impl FnMut(ExecutePlanResponse) -> Result<()>,
    ) -> Result<()> {
        let user_id = self.client.user_id().unwrap_or_default().into();
        let request = ExecutePlanRequest {
            session_id: self.client.session_id().into(),
            user_context: Some(UserContext {
                user_id,
                ..Default::default()
            }),
            plan: Some(Plan {
                op_type: Some(plan),
            }),
            tags: vec![TAG.into()],
            ..Default::default()
        };
        let mut responses = self.client.execute_plan(request).await?;
        let mut done = 0;
        while let Some(response) = responses
            .message()
            .await
            .map_err(SparkError::from_grpc_status)?
        {
            if let Some(ResponseType::ExecutionProgress(report)) = &response.response_type {
                // Spark plans a stage only when the one before has ended, so one more is always
                // expected.
                let stages = report
                    .stages
                    .iter()
                    .map(|stage| stage.num_completed_tasks as f64 / stage.num_tasks.max(1) as f64);
                let reached =
                    (share as f64 * stages.sum::<f64>() / (report.stages.len() + 1) as f64) as u64;
                self.progress.advance(reached.saturating_sub(done));
                done = done.max(reached);
            }
            take(response)?;
        }
        self.progress.advance(share.saturating_sub(done));
        Ok(())
    }
}

impl Drop for Session<'_> {
    /// Stops what is running and frees what is kept. If this fails, Spark does the same when the
    /// session expires.
    fn drop(&mut self) {
        let release = async {
            self.client.interrupt_tag(TAG).await?;
            for name in self.cached.iter().rev() {
                self.execute(
                    OpType::Root(self.sql(&format!("uncache table {name}"))),
                    0,
                    |_| Ok(()),
                )
                .await?;
            }
            Ok::<_, Error>(self.client.release_session().await?)
        };
        _ = self
            .runtime
            .block_on(async { time::timeout(2 * PULSE, release).await });
    }
}

pub fn relation(kind: RelType) -> Relation {
    Relation {
        common: None,
        rel_type: Some(kind),
    }
}

fn command(kind: CommandType) -> OpType {
    OpType::Command(Command {
        command_type: Some(kind),
    })
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Code::SparkFailed.because(format!(
        "Spark's answer cannot be read ({cause}); termsift needs Spark 4"
    ))
}

impl From<SparkError> for Error {
    fn from(error: SparkError) -> Self {
        const UNAVAILABLE: i32 = 14;
        // Further lines are plans and stack traces.
        let message: String = error
            .message()
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(300)
            .collect();
        let is = |conditions: &[&str]| {
            conditions
                .iter()
                .any(|condition| message.contains(condition))
        };
        match () {
            () if is(&[
                "TABLE_OR_VIEW_NOT_FOUND",
                "PATH_NOT_FOUND",
                "SCHEMA_NOT_FOUND",
            ]) =>
            {
                Code::UnreadableInput.because("Spark has no such table or path")
            }
            () if is(&["CANNOT_READ_FILE_FOOTER", "UNABLE_TO_INFER_SCHEMA"]) => {
                Code::UnreadableInput.because(
                    "Spark finds no Parquet there; for TSV, set the option spark_format to tsv",
                )
            }
            () if error.grpc_code() == Some(UNAVAILABLE) => Code::SparkFailed.because(format!(
                "Spark cannot be reached ({message}); check --spark-url, and retry"
            )),
            () => Code::SparkFailed.because(format!("Spark failed: {message}")),
        }
    }
}
