//! The real program as a command.

use std::{
    env,
    process::{Command, Stdio},
};

use super::repository;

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
