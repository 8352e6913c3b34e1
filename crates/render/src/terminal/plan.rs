//! The results of the `plan` commands.

use anstyle::Style;
use arrears_model::wording::{count, list};
use arrears_model::{
    Closeout, Decision, Marked, PlanAudit, PlanRun, PlanSync, PlanVerdict, Readiness, TaskState,
};

use super::line::{Line, Screen};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, command_output};

/// `mark-done` reads the line that opens each task.
pub fn run(run: &PlanRun, from_start: impl Fn(&str) -> String) -> String {
    let mut screen = Screen::default();
    for task in &run.tasks {
        let style = if task.status.is_done() {
            GOOD
        } else if task.status.is_failure() {
            BAD
        } else {
            DOUBT
        };
        screen.line(Line::styled(STRONG, format!("{}: ", task.id)).text(style, task.status.as_str()));
        screen.paragraph(Line::indented(4).prose(FAINT, &task.detail), 4);
        if let Some(attempt) = task.attempts.last().filter(|_| task.status.is_failure()) {
            command_output(&mut screen, &attempt.output, 10);
        }
    }
    screen.blank();
    let done = run.tasks.iter().filter(|it| it.status.is_done()).count();
    let summary = match run.executed {
        true => format!("{done} of {} done.", count(run.tasks.len(), "task")),
        false => "Nothing was run. `--execute` runs these commands.".to_owned(),
    };
    screen.line(Line::default().prose(PLAIN, summary));
    let log = run.log.as_deref().filter(|_| done > 0);
    let next =
        log.map(|it| format!("arrears plan mark-done {} --from {}", from_start(&run.plan), from_start(it)));
    screen.finish()
        + &next
            .map(|it| Line::styled(FAINT, "To tick their steps: ").text(CODE, it).to_string())
            .unwrap_or_default()
}

pub fn marked(marked: &Marked) -> String {
    let mut screen = Screen::default();
    for task in &marked.tasks {
        let line = Line::styled(STRONG, &task.id)
            .text(PLAIN, format!("  {} ticked", count(task.steps_ticked, "step")));
        screen.line(match task.evidence {
            Some(status) => line.text(FAINT, format!(", since the log says {status}")),
            None => line.text(DOUBT, ", with no evidence that the task is done"),
        });
    }
    if marked.tasks.is_empty() {
        screen.line(Line::styled(PLAIN, "No task passed or was skipped in that log, so nothing is ticked."));
    }
    screen.finish()
}

fn verdict(verdict: PlanVerdict) -> Line {
    let style: Style = match verdict {
        PlanVerdict::Ready => GOOD,
        PlanVerdict::NeedsHuman => DOUBT,
        PlanVerdict::NotReady => BAD,
    };
    Line::styled(style.bold(), verdict.as_str())
}

pub fn readiness(readiness: &Readiness) -> String {
    let mut screen = Screen::default();
    for task in &readiness.tasks {
        let style = match task.state {
            TaskState::Done => GOOD,
            TaskState::Unproven => DOUBT,
            TaskState::Open | TaskState::Unread => BAD,
        };
        let line = Line::styled(STRONG, format!("{}: ", task.id)).text(style, task.state.as_str());
        let open = (task.open_steps > 0)
            .then(|| format!(" · {} of {} open", task.open_steps, count(task.steps, "step")));
        screen.line(line.text(BAD, open.unwrap_or_default()));
        screen.paragraph(Line::indented(4).prose(FAINT, &task.reason), 4);
    }
    readiness.open_rows.iter().for_each(|it| screen.wrapped(Line::styled(BAD, "NOW ").prose(PLAIN, it), 4));
    for step in &readiness.unassigned_steps {
        screen.wrapped(Line::styled(BAD, "An open step of no known task: ").prose(PLAIN, step), 4);
    }
    if readiness.tasks.is_empty() {
        readiness.remains.last().into_iter().for_each(|it| screen.line(Line::styled(DOUBT, it)));
    }
    screen.blank();
    let others = Some(readiness.other_open_boxes).filter(|&it| it > 0);
    let others =
        others.map(|it| format!(" · {}, not blocking", count(it, "other open box"))).unwrap_or_default();
    screen.line(
        verdict(readiness.verdict)
            .text(FAINT, format!(" · {} · {}{others}", readiness.plan_id, readiness.status)),
    );
    screen.finish()
}

pub fn closeout(closeout: &Closeout) -> String {
    let (mut screen, readiness) = (Screen::default(), &closeout.readiness);
    let (style, outcome) = match closeout.decision {
        Decision::Complete => (GOOD, "is marked Complete. Commit that edit with the branch."),
        Decision::KeepOpen => (PLAIN, "stays open. Its closeout status says why."),
        Decision::Refused => (BAD, "stays open: Mark Complete is refused unless it is READY."),
    };
    screen.paragraph(verdict(readiness.verdict).text(style, format!(" · {} {outcome}", readiness.plan)), 2);
    readiness.remains.iter().for_each(|it| screen.wrapped(Line::indented(2).prose(PLAIN, it), 4));
    screen.finish()
}

pub fn synced(sync: &PlanSync) -> String {
    Line::styled(GOOD, format!("Closed issue {}, since {} has merged as Complete.", sync.issue, sync.plan))
        .to_string()
}

pub fn audit(audit: &PlanAudit) -> String {
    let mut screen = Screen::default();
    for plan in &audit.plans {
        screen.line(Line::styled(STRONG, &plan.plan).text(DOUBT, format!("  {}", plan.status)));
        let branches =
            Vec::from_iter(plan.branches.iter().map(|it| format!("`{}` is {}", it.name, it.state)));
        screen.wrapped(Line::indented(2).prose(FAINT, list(&branches)), 2);
    }
    let advice = if audit.plans.is_empty() { "" } else { " `arrears plan close FILE --execute` closes one." };
    let summary = format!(
        "{} of {} merged and left open.{advice}",
        audit.plans.len(),
        count(audit.registered, "registered plan")
    );
    screen.paragraph(Line::default().prose(PLAIN, summary), 0);
    screen.finish()
}
