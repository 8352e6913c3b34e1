//! The result of `arrears runs`.

use arrears_workflows::runs::{RunList, RunStatus, RunSummary};

use super::line::{Line, Screen};
use super::{BAD, DOUBT, FAINT, GOOD, PLAIN, STRONG};

pub fn runs(list: &RunList) -> String {
    let mut screen = Screen::default();
    let Some(id_width) = list.runs.iter().map(|run| run.id.len()).max() else {
        screen.line(Line::default().prose(PLAIN, "No saved runs. `arrears collect` starts one."));
        return screen.finish();
    };
    let heading = format!("{:id_width$}  {:16}  {:11}  Scope", "Run", "Started (UTC)", "Status");
    screen.line(Line::styled(STRONG, heading));
    for run in &list.runs {
        screen.line(row(run, id_width));
        if let Some(problem) = &run.problem {
            screen.wrapped(Line::indented(2).prose(FAINT, problem), 2);
        }
    }
    let can_continue = |run: &&RunSummary| {
        // The others need their arguments again, and print their own command.
        matches!(run.workflow.as_str(), "collect" | "prospect" | "sweep" | "analyze")
            && matches!(run.status, RunStatus::Failed | RunStatus::Interrupted | RunStatus::Paused)
    };
    if let Some(RunSummary { workflow, id, .. }) = list.runs.iter().find(can_continue) {
        screen.blank();
        screen.line(Line::default().prose(PLAIN, format!("To go on: `arrears {workflow} --continue={id}`")));
    }
    screen.finish()
}

fn row(run: &RunSummary, id_width: usize) -> Line {
    let started = run.started.map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default();
    let (style, status) = match run.status {
        RunStatus::Running => (PLAIN, "running"),
        RunStatus::Finished => (GOOD, "finished"),
        RunStatus::Paused => (DOUBT, "paused"),
        RunStatus::Failed => (BAD, "failed"),
        RunStatus::Interrupted => (DOUBT, "interrupted"),
        RunStatus::Unreadable => (BAD, "unreadable"),
    };
    let scope = run.options.get("scope").and_then(|scope| scope["target"].as_str());
    let scope = scope
        .or_else(|| run.options.get("path")?.as_str().map(|it| if it.is_empty() { "." } else { it }))
        .or_else(|| run.options.get("subject")?.as_str())
        .unwrap_or("-");
    let last_stage = run.finished_stages.last().filter(|_| run.status != RunStatus::Finished);
    Line::styled(PLAIN, format!("{:id_width$}  {started:16}  ", run.id))
        .text(style, format!("{status:11}  "))
        .text(PLAIN, scope)
        .text(FAINT, last_stage.map(|stage| format!("  ({stage} done)")).unwrap_or_default())
}
