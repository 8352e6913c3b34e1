//! Starts programs within limits of time and output. This crate knows no particular program.
//!
//! **Internal.** This API changes without notice.

mod job;
mod signals;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

pub use job::{Ending, Supervisor};
pub use signals::end_programs_on_signal;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// For each of the two output streams.
    pub bytes: u64,
}

#[derive(Debug)]
pub struct Finished<T = Vec<u8>> {
    pub status: ExitStatus,
    pub stdout: T,
    pub stderr: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("could not be run: {0}")]
    Io(#[from] io::Error),
    #[error("did not finish within {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("wrote more than {0} bytes")]
    TooMuchOutput(u64),
}

/// A command line, for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    command.arg(if cfg!(windows) { "/C" } else { "-c" }).arg(line);
    command
}

/// Runs a program on some input. Past a limit, it is killed with all that it started.
pub fn run(command: &mut Command, input: Vec<u8>, limits: Limits) -> Result<Finished, Error> {
    stream(command, input, limits, read_all)
}

/// The same, with `consume` reading the output as it comes.
pub fn stream<T: Send + 'static>(
    command: &mut Command,
    input: Vec<u8>,
    limits: Limits,
    consume: impl FnOnce(&mut dyn BufRead) -> io::Result<T> + Send + 'static,
) -> Result<Finished<T>, Error> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut running = signals::running();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    running.push(child.id());
    drop(running);
    let finished = watch(&mut child, input, limits, consume).inspect_err(|_| kill(&mut child));
    signals::running().retain(|&it| it != child.id());
    finished
}

fn read_all(pipe: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes).map(|_| bytes)
}

enum Output<T> {
    Stdout(T),
    Stderr(Vec<u8>),
}

fn watch<T: Send + 'static>(
    child: &mut Child,
    input: Vec<u8>,
    limits: Limits,
    consume: impl FnOnce(&mut dyn BufRead) -> io::Result<T> + Send + 'static,
) -> Result<Finished<T>, Error> {
    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        // A program is free to end without reading it.
        thread::Builder::new().spawn(move || _ = stdin.write_all(&input))?;
    }
    let deadline = Instant::now() + limits.time;
    let (sender, outputs) = mpsc::channel();
    drain(child.stdout.take(), limits, sender.clone(), |pipe| consume(pipe).map(Output::Stdout))?;
    drain(child.stderr.take(), limits, sender, |pipe| read_all(pipe).map(Output::Stderr))?;
    let next = || {
        let left = deadline.saturating_duration_since(Instant::now());
        outputs.recv_timeout(left).map_err(|_| Error::TimedOut(limits.time))?
    };
    let ((Output::Stdout(stdout), Output::Stderr(stderr)) | (Output::Stderr(stderr), Output::Stdout(stdout))) =
        (next()?, next()?)
    else {
        unreachable!("each stream is sent once")
    };
    // A program can close its output and go on.
    loop {
        match child.try_wait()? {
            Some(status) => return Ok(Finished { status, stdout, stderr }),
            None if Instant::now() < deadline => thread::sleep(Duration::from_millis(1)),
            None => return Err(Error::TimedOut(limits.time)),
        }
    }
}

/// Reads a pipe on a thread of its own, and sends what comes of it.
fn drain<T: Send + 'static>(
    pipe: Option<impl Read + Send + 'static>,
    limits: Limits,
    sender: mpsc::Sender<Result<T, Error>>,
    consume: impl FnOnce(&mut dyn BufRead) -> io::Result<T> + Send + 'static,
) -> io::Result<()> {
    let mut pipe = BufReader::new(pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(limits.bytes + 1));
    let read = move || {
        let consumed = consume(&mut pipe).map_err(Error::Io);
        let is_cut_off = pipe.get_ref().limit() == 0;
        // Nobody listens once the program has been given up on.
        _ = sender.send(if is_cut_off { Err(Error::TooMuchOutput(limits.bytes)) } else { consumed });
    };
    thread::Builder::new().spawn(read).map(drop)
}

/// Each step fails only if the program has ended already.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    _ = child.kill();
    _ = child.wait();
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, time: Duration) -> Result<Finished, Error> {
        run(Command::new("sh").args(["-c", script]), b"in ".to_vec(), Limits { time, bytes: 1000 })
    }

    const AMPLE: Duration = Duration::from_secs(60);

    #[test]
    fn both_streams_and_the_status_come_back() {
        let finished = shell("cat; echo out; echo err >&2; exit 3", AMPLE).unwrap();
        assert_eq!(
            (finished.status.code(), &finished.stdout[..], &finished.stderr[..]),
            (Some(3), &b"in out\n"[..], &b"err\n"[..])
        );
    }

    #[test]
    fn endless_output_is_cut_off() {
        assert!(matches!(shell("yes", AMPLE), Err(Error::TooMuchOutput(1000))));
    }

    #[test]
    fn a_hang_is_cut_off_with_or_without_open_streams() {
        for script in ["sleep 600 & wait", "exec >&- 2>&-; sleep 600"] {
            assert!(matches!(shell(script, Duration::from_millis(50)), Err(Error::TimedOut(_))));
        }
    }
}
