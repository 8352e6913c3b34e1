//! Scripts that ignore failures, and downloads that are run unseen.

use arrears_model::{FactKind, Severity, SignalKind};

use super::{Field, Sink, code};

/// With one command, the script's status is that command's.
const FEWEST_COMMANDS: u32 = 2;

pub fn sense(field: &Field, sink: &mut Sink) {
    for place @ (path, file_fact) in field.file_facts() {
        match file_fact.what {
            // Husky runs its hooks with `sh -e`.
            FactKind::Script { .. } if path.contains(".husky/") => {}
            FactKind::Script { commands, handles_errors: false } if commands >= FEWEST_COMMANDS => {
                let detail = "The script goes on after a command fails.".to_owned();
                sink.add(SignalKind::NoErrorHandling, place, detail, "Start it with `set -eu`.").key.clear();
            }
            FactKind::PipedDownload => {
                let detail = format!("Whatever the server sends is run: {}", code(&file_fact.text));
                let recommendation = "Download a fixed version, and check its hash before running it.";
                sink.add(SignalKind::PipedDownload, place, detail, recommendation).severity =
                    if path.starts_with(".devcontainer/") { Severity::High } else { Severity::Critical };
            }
            _ => {}
        }
    }
}
