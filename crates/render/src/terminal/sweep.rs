//! The recap and the result of `arrears sweep`.

use arrears_model::wording::{count, number, short_commit};
use arrears_model::{Fate, FollowUp, Sweep, SweepCheck, Timing};

use super::line::{Line, Screen};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, heading, plan};

const MOST_LISTED: usize = 5;

/// What stands before the question.
pub fn recap(sweep: &Sweep) -> String {
    let mut screen = Screen::default();
    let since = sweep.inputs.base.iter().map(|it| {
        let [added, removed] = [sweep.lines_added, sweep.lines_removed].map(number);
        format!(
            " · {} changed since {}, +{added} −{removed}",
            count(sweep.files_changed, "file"),
            short_commit(it)
        )
    });
    let branch = sweep.branch.as_ref().map(|it| format!(" of {it}")).unwrap_or_default();
    screen.line(Line::styled(STRONG, format!("Sweep{branch}")).text(FAINT, String::from_iter(since)));
    for condition in &sweep.preconditions {
        let mark = if condition.met { Line::styled(GOOD, "  ✓ ") } else { Line::styled(DOUBT, "  ✗ ") };
        screen.paragraph(mark.prose(PLAIN, &condition.detail), 4);
    }
    sweep.notes.iter().for_each(|it| screen.paragraph(Line::indented(2).prose(DOUBT, it), 4));
    if !sweep.blocked.is_empty() {
        heading(&mut screen, "Blocked", "not offered");
    }
    for item in &sweep.blocked {
        let way = item
            .unblocked_by
            .as_ref()
            .map_or("It does not say what unblocks it".to_owned(), |it| format!("Unblocked by: {it}"));
        screen.wrapped(Line::indented(2).prose(PLAIN, &item.item), 4);
        screen.wrapped(Line::indented(4).prose(FAINT, format!("{} · {way}", item.path)), 4);
    }
    let later = Vec::from_iter(
        sweep.candidates.iter().filter(|it| it.timing == Timing::Later && it.fate != Fate::Settled),
    );
    if !later.is_empty() {
        heading(&mut screen, "Later", "for the backlog");
    }
    for item in later.iter().take(MOST_LISTED) {
        screen.wrapped(Line::indented(2).prose(PLAIN, &item.title), 4);
        screen.wrapped(
            Line::indented(4)
                .prose(FAINT, format!("{} · {}", item.place(), item.caveat.as_deref().unwrap_or_default())),
            4,
        );
    }
    if later.len() > MOST_LISTED {
        screen.line(Line::indented(2).text(FAINT, format!("and {} more", later.len() - MOST_LISTED)));
    }
    screen.finish()
}

fn item(screen: &mut Screen, mark: Line, item: &FollowUp) {
    screen.wrapped(mark.prose(STRONG, &item.title), 2);
    let facts = [Some(&item.place()), item.issue.as_ref(), item.result.as_ref()].map(|it| it.cloned());
    screen.paragraph(
        Line::indented(2).prose(FAINT, Vec::from_iter(facts.into_iter().flatten()).join(" · ")),
        2,
    );
    if item.fate != Fate::Closed {
        screen.paragraph(Line::indented(2).prose(FAINT, format!("Done when: {}", item.finish_line)), 2);
        screen.line(Line::indented(2).text(FAINT, "Check: ").text(CODE, &item.check));
    }
}

/// What follows the recap.
pub fn result(sweep: &Sweep, from_start: impl Fn(&str) -> String) -> String {
    let mut screen = Screen::default();
    screen.blank();
    if sweep.stopped {
        screen
            .paragraph(Line::styled(BAD, "The sweep stops here, since the plan has an unfinished task."), 0);
        return screen.finish();
    }
    let with = |fate| sweep.candidates.iter().filter(move |it| it.fate == fate);
    sweep.closed_since.iter().for_each(|it| screen.wrapped(Line::styled(GOOD, "★ ").prose(STRONG, it), 2));
    with(Fate::Closed).for_each(|it| item(&mut screen, Line::styled(GOOD, "★ "), it));
    let unasked =
        with(Fate::Filed).filter(|it| it.timing == Timing::Now && sweep.answers.is_empty()).take(MOST_LISTED);
    with(Fate::Open).chain(unasked).for_each(|it| item(&mut screen, Line::styled(DOUBT, "☆ "), it));
    let tally = [
        (with(Fate::Closed).count() + sweep.closed_since.len(), "closed"),
        (with(Fate::Open).count(), "open"),
        (with(Fate::Declined).count(), "declined"),
        (with(Fate::Filed).count(), "filed unasked"),
        (with(Fate::Settled).count(), "put off earlier"),
    ];
    let tally =
        Vec::from_iter(tally.iter().filter(|it| it.0 > 0).map(|(total, what)| format!("{total} {what}")));
    let is_filed = sweep.candidates.iter().any(|it| it.issue.is_some());
    screen.paragraph(
        match tally.join(" · ") {
            none if none.is_empty() => Line::styled(GOOD, "The sweep found nothing left to finish."),
            all => Line::styled(PLAIN, all)
                .prose(FAINT, if is_filed { " · `arrears backlog` lists what is left" } else { "" }),
        },
        0,
    );
    sweep.aftermath.iter().for_each(|it| screen.paragraph(Line::default().prose(PLAIN, it), 2));
    if !sweep.lessons.is_empty() {
        heading(&mut screen, "Possible lessons", "`arrears lesson add` records one with its rule");
    }
    for lesson in &sweep.lessons {
        let line = Line::indented(2).text(CODE, format!("{} ", lesson.category));
        screen.paragraph(line.prose(PLAIN, format!("{} {}", lesson.trigger, lesson.cost)), 4);
    }
    let record =
        sweep.record.iter().map(|it| Line::styled(FAINT, format!("Record: {}", from_start(it))).to_string());
    screen.finish() + &String::from_iter(sweep.closeout.iter().map(plan::closeout).chain(record))
}

/// The result of `--check`.
pub fn gate(sweep: &Sweep) -> String {
    let mut screen = Screen::default();
    let (blockers, others): (Vec<_>, Vec<_>) = sweep.candidates.iter().partition(|it| it.blocks_merge);
    let others = Vec::from_iter(others.into_iter().filter(|it| it.timing == Timing::Now));
    for (title, items, most) in
        [("Must not merge", &blockers, usize::MAX), ("Also left", &others, MOST_LISTED)]
    {
        if !items.is_empty() {
            heading(&mut screen, title, "");
        }
        for item in items.iter().take(most) {
            screen.wrapped(Line::indented(2).prose(STRONG, &item.title), 4);
            screen.paragraph(
                Line::indented(4).prose(FAINT, format!("{} · {}", item.place(), item.evidence)),
                4,
            );
        }
        if items.len() > most {
            screen.line(Line::indented(2).text(FAINT, format!("and {} more", items.len() - most)));
        }
    }
    screen.blank();
    screen.line(match blockers.len() {
        0 => Line::styled(GOOD, "Nothing stands in the way of a merge."),
        total => Line::styled(BAD, format!("{} must not merge.", count(total, "item"))),
    });
    recap(sweep) + &screen.finish()
}

pub fn check(check: &SweepCheck) -> String {
    let mut screen = Screen::default();
    match &check.open {
        Some(open) => item(
            &mut screen,
            Line::styled(DOUBT, "☆ "),
            &FollowUp { result: Some(open.evidence.clone()), ..open.clone() },
        ),
        None => screen.line(Line::styled(GOOD, format!("★ {} is finished.", check.id))),
    }
    screen.finish()
}
