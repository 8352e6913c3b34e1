//! What Ctrl-C and a request to terminate do. A program that we start has a process group of its own, which
//! a terminal's signals do not reach.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::TERM_SIGNALS;

/// A signal handler cannot be taken back, so there is only one.
static FLAGS: Mutex<Option<Flags>> = Mutex::new(None);
/// The programs that are running, other than a supervisor's.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

pub(crate) fn running() -> MutexGuard<'static, Vec<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, a signal that ends this process first ends the programs that it is running.
pub fn end_programs_on_signal() -> io::Result<()> {
    Flags::shared().map(drop)
}

#[derive(Clone)]
pub(crate) struct Flags {
    pub is_interrupted: Arc<AtomicBool>,
    /// There is no supervisor, so a signal ends this process.
    pub is_gone: Arc<AtomicBool>,
}

impl Flags {
    pub fn shared() -> io::Result<Self> {
        let mut shared = FLAGS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(flags) = &*shared {
            return Ok(flags.clone());
        }
        let flags = Self { is_interrupted: Arc::default(), is_gone: Arc::new(true.into()) };
        flags.clone().listen()?;
        Ok(shared.insert(flags).clone())
    }

    #[cfg(unix)]
    fn listen(self) -> io::Result<()> {
        use std::sync::atomic::Ordering::Relaxed;

        use rustix::process::{Pid, Signal, kill_process_group};

        let mut signals =
            signal_hook::iterator::Signals::new(TERM_SIGNALS.iter().chain(&[signal_hook::consts::SIGHUP]))?;
        let listen = move || {
            for signal in signals.forever() {
                if !self.is_gone.load(Relaxed) {
                    self.is_interrupted.store(true, Relaxed);
                    continue;
                }
                // While the list is held, no other program starts.
                let running = running();
                let groups = running.iter().filter_map(|&it| Pid::from_raw(it as i32));
                groups.for_each(|it| _ = kill_process_group(it, Signal::KILL));
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        };
        std::thread::Builder::new().spawn(listen).map(drop)
    }

    /// A console sends Ctrl-C to the programs too.
    #[cfg(not(unix))]
    fn listen(self) -> io::Result<()> {
        for &signal in TERM_SIGNALS {
            signal_hook::flag::register_conditional_default(signal, self.is_gone.clone())?;
            signal_hook::flag::register(signal, self.is_interrupted.clone())?;
        }
        Ok(())
    }
}
