//! Starts programs within limits of time and output. This crate knows no particular program.
//!
//! **Internal.** This API changes without notice.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// For each of the two output streams.
    pub bytes: u64,
}

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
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

/// Runs a program on some input. Past a limit, it is killed with all that it started.
pub fn run(command: &mut Command, input: Vec<u8>, limits: Limits) -> Result<Finished, Error> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    watch(&mut child, input, limits).inspect_err(|_| kill(&mut child))
}

fn watch(child: &mut Child, input: Vec<u8>, limits: Limits) -> Result<Finished, Error> {
    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        // A program is free to end without reading it.
        thread::Builder::new().spawn(move || _ = stdin.write_all(&input))?;
    }
    let deadline = Instant::now() + limits.time;
    let (sender, streams) = mpsc::channel();
    let pipes: [Option<Box<dyn Read + Send>>; 2] =
        [child.stdout.take().map(|it| Box::new(it) as _), child.stderr.take().map(|it| Box::new(it) as _)];
    for (position, pipe) in pipes.into_iter().flatten().enumerate() {
        let sender = sender.clone();
        thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            let read = pipe.take(limits.bytes + 1).read_to_end(&mut bytes);
            // Nobody listens once the program has been given up on.
            _ = sender.send((position, read.map(|_| bytes)));
        })?;
    }
    let mut outputs = [Vec::new(), Vec::new()];
    for _ in 0..outputs.len() {
        let left = deadline.saturating_duration_since(Instant::now());
        let (position, bytes) = streams.recv_timeout(left).map_err(|_| Error::TimedOut(limits.time))?;
        outputs[position] = bytes?;
        if outputs[position].len() as u64 > limits.bytes {
            return Err(Error::TooMuchOutput(limits.bytes));
        }
    }
    // A program can close its output and go on.
    loop {
        match child.try_wait()? {
            Some(status) => {
                let [stdout, stderr] = outputs;
                return Ok(Finished { status, stdout, stderr });
            }
            None if Instant::now() < deadline => thread::sleep(Duration::from_millis(1)),
            None => return Err(Error::TimedOut(limits.time)),
        }
    }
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
