//! Runs a command that the user asked for, and leaves no process of it behind.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::signals::Flags;

/// How much of the end of its output is kept, in bytes.
const TAIL: usize = 256 << 10;
const POLL: Duration = Duration::from_millis(10);

/// While one exists, Ctrl-C and requests to terminate stop its jobs and not this process, so that the
/// caller can clean up. No other program may be started meanwhile.
pub struct Supervisor {
    flags: Flags,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Interrupted,
}

impl Supervisor {
    pub fn new() -> io::Result<Self> {
        let flags = Flags::shared()?;
        flags.is_gone.store(false, Ordering::Relaxed);
        let supervisor = Self { flags };
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        Ok(supervisor)
    }

    pub fn is_interrupted(&self) -> bool {
        self.flags.is_interrupted.load(Ordering::Relaxed)
    }

    /// How it ended, and the end of what it wrote to both streams.
    pub fn run(&self, mut command: Command, time: Duration) -> io::Result<(Ending, String)> {
        let (mut reader, writer) = io::pipe()?;
        let tail = Arc::new(Mutex::new(VecDeque::new()));
        let (kept, (done, closed)) = (tail.clone(), mpsc::channel::<()>());
        thread::Builder::new().spawn(move || {
            let (mut chunk, _done) = ([0; 8192], done);
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&chunk[..length]);
                let excess = kept.len().saturating_sub(TAIL);
                kept.drain(..excess);
            }
        })?;
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        // It holds the pipe open.
        drop(command);

        let start = Instant::now();
        let ending = loop {
            match child.try_wait() {
                _ if self.is_interrupted() => break Ok(Ending::Interrupted),
                Ok(None) if start.elapsed() < time => thread::sleep(POLL),
                waited => break waited.map(|status| status.map_or(Ending::TimedOut, Ending::Exited)),
            }
        };
        crate::kill(&mut child);
        #[cfg(target_os = "linux")]
        kill_orphans();
        _ = closed.recv_timeout(Duration::from_secs(1));
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        Ok((ending?, String::from_utf8_lossy(tail.make_contiguous()).into_owned()))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.flags.is_gone.store(true, Ordering::Relaxed);
    }
}

/// A daemon leaves its process group, but becomes our child once its parent is gone.
#[cfg(target_os = "linux")]
fn kill_orphans() {
    use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

    loop {
        let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let children = processes.filter_map(|entry| {
            let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            // After the name come the state and the parent.
            let status = std::fs::read_to_string(entry.path().join("stat")).ok()?;
            (status.rsplit_once(") ")?.1.split(' ').nth(1)?.parse() == Ok(std::process::id())).then_some(id)
        });
        let is_ended = |&child: &Pid| {
            kill_process(child, Signal::KILL).is_ok() && waitpid(Some(child), WaitOptions::empty()).is_ok()
        };
        if children.filter(is_ended).count() == 0 {
            return;
        }
    }
}
