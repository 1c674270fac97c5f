//! A process that keeps running, and its log.

use std::{
    fs,
    process::{Child, Command, ExitStatus},
};

use nix::{
    sys::{
        signal::{Signal, kill},
        wait::{WaitPidFlag, waitpid},
    },
    unistd::Pid,
};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::until;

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
