//! The results of `arrears loop`.

use arrears_model::wording::{count, number};
use arrears_workflows::recurring::{Course, LoopCheck, LoopInit, LoopRun, LoopStatus, Objection, Ruling};
use serde::Serialize;

use super::line::{Line, Screen};
use super::{BAD, DOUBT, FAINT, GOOD, PLAIN, STRONG};
use crate::debt_phrases;

const OBJECTIONS_SHOWN: usize = 20;

/// As JSON spells it.
fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|it| it.as_str().map(str::to_owned)).unwrap_or_default()
}

pub fn run(run: &LoopRun) -> String {
    let mut screen = Screen::default();
    for visit in &run.targets {
        let result = match visit.course {
            Course::Skipped => Line::styled(DOUBT, format!("skipped ({})", word(visit.skip))),
            Course::Rejected => Line::styled(BAD.bold(), "REJECT"),
            course => Line::styled(GOOD, word(course).replace('_', " ")),
        };
        screen.line(Line::styled(STRONG, format!("{}: ", visit.branch)).then(result));
        screen.paragraph(Line::indented(2).prose(PLAIN, &visit.detail), 2);
        let made = visit
            .report_file
            .as_ref()
            .zip(visit.counts)
            .map(|(file, counts)| format!("{file}: {}", debt_phrases::sections(&counts)));
        made.iter()
            .chain(&visit.pull_request)
            .for_each(|it| screen.paragraph(Line::indented(2).text(FAINT, it), 2));
        objections(&mut screen, &visit.objections);
    }
    screen.finish()
}

fn objections(screen: &mut Screen, objections: &[Objection]) {
    for objection in objections.iter().take(OBJECTIONS_SHOWN) {
        screen.paragraph(Line::styled(BAD, "  - ").prose(PLAIN, &objection.detail), 4);
    }
    if objections.len() > OBJECTIONS_SHOWN {
        screen
            .line(Line::styled(FAINT, format!("  and {} more", number(objections.len() - OBJECTIONS_SHOWN))));
    }
}

pub fn check(check: &LoopCheck) -> String {
    let mut screen = Screen::default();
    let verdict =
        Line::styled(if check.verdict == Ruling::Approve { GOOD } else { BAD }.bold(), word(check.verdict));
    let report = check.report_file.as_deref().unwrap_or("no report");
    screen.paragraph(
        verdict.text(FAINT, format!("  {report}, {}", count(check.changed_files.len(), "changed file"))),
        2,
    );
    objections(&mut screen, &check.objections);
    screen.finish()
}

pub fn status(status: &LoopStatus) -> String {
    let mut screen = Screen::default();
    for target in &status.targets {
        let state = &target.state;
        let outcome = state.outcome.map_or("has not run yet".to_owned(), word);
        let breaker = Line::styled(BAD, if target.breaker_open { ", circuit breaker open" } else { "" });
        screen.line(Line::styled(STRONG, format!("{}: ", target.branch)).text(PLAIN, outcome).then(breaker));
        let failures = || {
            format!(
                "{}. {}",
                number(state.consecutive_failures as usize),
                state.last_reject_reason.as_deref().unwrap_or_default()
            )
        };
        let facts = [
            ("Last run", state.last_run.map(|it| it.strftime("%Y-%m-%d %H:%M UTC").to_string())),
            ("Covered up to", state.last_sha.clone()),
            (
                "Pending",
                state
                    .pending
                    .as_ref()
                    .map(|it| format!("{} since {}", it.pr_url, it.created_at.strftime("%Y-%m-%d"))),
            ),
            ("Failures", (state.consecutive_failures > 0).then(failures)),
        ];
        for (label, value) in facts.into_iter().filter_map(|(label, value)| Some((label, value?))) {
            screen.paragraph(Line::styled(FAINT, format!("  {label:<15}")).prose(PLAIN, value), 17);
        }
    }
    let [runs, most_runs, tokens, most_tokens] = [
        status.usage.runs,
        status.budget.max_runs_per_day,
        status.usage.tokens,
        status.budget.max_tokens_per_day,
    ]
    .map(|it| number(it as usize));
    screen.line(Line::styled(
        FAINT,
        format!("Today: {runs} of {most_runs} runs, {tokens} of {most_tokens} tokens"),
    ));
    if status.is_unpushed {
        screen.line(
            Line::default()
                .prose(DOUBT, "This is recorded only in this clone. Run the command again with `--push`."),
        );
    }
    screen.finish()
}

pub fn init(init: &LoopInit) -> String {
    let mut screen = Screen::default();
    screen.line(Line::styled(STRONG, format!("Wrote {}", init.file)));
    for (step, position) in init.next_steps.iter().zip(1..) {
        screen.paragraph(Line::styled(FAINT, format!(" {position}. ")).prose(PLAIN, step), 4);
    }
    screen.finish()
}
