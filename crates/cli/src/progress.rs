//! A progress bar on stderr, for work that lasts long enough to need one.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use arrears_model::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A bar that shows for less than this is only a flicker.
const DELAY: Duration = Duration::from_millis(300);
const FRAME: Duration = Duration::from_millis(80);

/// Shows nothing unless stderr is a terminal, and clears itself when dropped.
pub struct Meter(Option<Painter>);

struct Painter {
    bar: ProgressBar,
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

impl Meter {
    pub fn start() -> Self {
        Self(io::stderr().is_terminal().then(Painter::start).flatten())
    }

    pub fn hidden() -> Self {
        Self(None)
    }

    /// Takes the bar off the screen while `print` writes to stderr.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(painter) => painter.bar.suspend(print),
            None => print(),
        }
    }
}

impl Painter {
    fn start() -> Option<Self> {
        let bar = ProgressBar::hidden().with_style(style(None));
        let (stop, stopped) = mpsc::channel();
        let shown = bar.clone();
        let paint = move || {
            let outlasts = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(DELAY) {
                shown.set_draw_target(ProgressDrawTarget::stderr());
                while outlasts(FRAME) {
                    shown.tick();
                }
            }
        };
        Some(Self { bar, stop, thread: thread::Builder::new().spawn(paint).ok()? })
    }
}

fn style(total: Option<u64>) -> ProgressStyle {
    let template = match total {
        Some(_) => "{spinner} {msg} {bar:30} {human_pos}/{human_len}",
        None => "{spinner} {msg}",
    };
    ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("━╸ ")
}

impl Progress for Meter {
    fn begin(&self, label: &str, total: Option<u64>) {
        if let Some(Painter { bar, .. }) = &self.0 {
            bar.set_style(style(total));
            bar.update(|state| {
                state.set_pos(0);
                state.set_len(total.unwrap_or(0));
            });
            bar.set_message(label.to_owned());
        }
    }

    fn step(&self) {
        if let Some(painter) = &self.0 {
            painter.bar.inc(1);
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some(Painter { bar, stop, thread }) = self.0.take() {
            drop(stop);
            // Only a panic in the painter fails this, and the result does not depend on it.
            let _ = thread.join();
            bar.finish_and_clear();
        }
    }
}
