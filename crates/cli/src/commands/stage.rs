//! What a workflow shows before a gate.

use std::cell::RefCell;

use arrears_model::{Gate, Pause};
use arrears_workflows::gates;

use super::Reply;
use crate::args::Format;
use crate::progress::Meter;
use crate::{output, prompt};

/// Holds what goes before a gate, until a prompt or a pause needs it.
#[derive(Default)]
pub struct Stage(RefCell<(String, String)>);

impl Stage {
    pub fn set(&self, gate: &str, text: String) {
        self.0.replace((gate.to_owned(), text));
    }

    /// It is empty once it has been shown.
    pub fn before(&self, gate: &str) -> String {
        let (id, text) = self.0.take();
        if id == gate { text } else { String::new() }
    }

    pub fn ask(&self, gate: &Gate, meter: &Meter) -> Option<gates::Reply> {
        meter.suspend(|| {
            output::to_stderr(&self.before(&gate.id));
            prompt::ask(gate)
        })
    }

    pub fn pause(&self, pause: Pause, format: Format) -> Reply {
        let shown = self.before(&pause.gate.id);
        Reply::paused(pause, &shown, format)
    }
}
