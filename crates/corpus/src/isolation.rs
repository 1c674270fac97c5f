//! Reads each PDF in a process of its own, with limits on its time and memory. A PDF is a program
//! of sorts, and one that loops, inflates or overflows the stack can be stopped in no other way.

use std::{
    env,
    io::{self, Read, Write},
    path::PathBuf,
    process::{Command, ExitCode, Stdio},
    sync::OnceLock,
};

use rlimit::Resource;

use super::{SkipReason, pdf};

const ARGUMENT: &str = "--read-one-pdf";
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// For the start of `main`. In a process that was started to read a PDF, does that and returns how
/// to exit. In any other, has PDFs read by such processes from now on; without this call they are
/// read in the caller's.
pub fn isolate_pdfs() -> Option<ExitCode> {
    if env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == ARGUMENT)
    {
        return Some(if answer().is_ok() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        });
    }
    _ = env::current_exe().map(|program| PROGRAM.set(program));
    None
}

pub fn pdf_text(bytes: &[u8]) -> Result<String, SkipReason> {
    let Some(program) = PROGRAM.get() else {
        return pdf::text(bytes.to_vec());
    };
    let mut command = Command::new(program);
    command
        .arg(ARGUMENT)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let output = command.spawn().and_then(|mut child| {
        // A child that stops reading has died, which its answer will show.
        _ = child.stdin.take().map(|mut input| input.write_all(bytes));
        child.wait_with_output()
    });
    let output =
        output.inspect_err(|error| tracing::warn!(%error, "cannot start a process to read a PDF"));
    postcard::from_bytes(&output.or(Err(SkipReason::Unreadable))?.stdout)
        .unwrap_or(Err(SkipReason::TooLarge))
}

fn answer() -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let size = bytes.len() as u64;
    let seconds = 10 + 20 * size / (1 << 20);
    for (resource, limit) in [
        (Resource::CORE, 0),
        (Resource::CPU, seconds.min(600)),
        (Resource::DATA, (2 << 30) + 4 * size),
    ] {
        // This fails where the operator's limit is lower already.
        _ = resource.set(limit, limit);
    }
    io::stdout().write_all(&postcard::to_stdvec(&pdf::text(bytes)).map_err(io::Error::other)?)?;
    io::stdout().flush()
}
