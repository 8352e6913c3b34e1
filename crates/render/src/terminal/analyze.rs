//! The result of `arrears analyze`.

use anstyle::Style;
use arrears_model::analyze::{
    Classification, Conclusions, IssueReport, Matched, Recommendation, Score, SubjectKind, TaskStatus,
};
use arrears_model::paths;
use arrears_model::wording::{count, list, list_some};

use super::line::{Line, Screen};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, heading};
use crate::forecast;
use crate::phrases::short_id;

const MOST_FILES: usize = 5;
const MOST_RISKS: usize = 4;
const MOST_DECISIONS: usize = 8;
const BAR: usize = 10;
/// The width of the labels of a forecast.
const LABEL: usize = 12;
/// Where the evidence of a score starts.
const EVIDENCE: usize = 4;

/// What stands before the gate `tasks`.
pub fn matched(subject: &str, matched: &Matched) -> String {
    let mut screen = Screen::default();
    title(&mut screen, subject, matched.title.as_deref(), String::new());
    code(&mut screen, matched);
    screen.finish()
}

fn title(screen: &mut Screen, subject: &str, meaning: Option<&str>, facts: String) {
    screen.paragraph(Line::styled(STRONG, "Analysis of ").prose(STRONG, subject).text(FAINT, facts), 2);
    meaning.into_iter().for_each(|it| screen.paragraph(Line::default().prose(PLAIN, it), 0));
}

fn code(screen: &mut Screen, matched: &Matched) {
    let note = match matched.quality {
        None if matched.files.is_empty() => "no code matches".to_owned(),
        None => "these files share only a word or two with it".to_owned(),
        Some(quality) if matched.is_guessed => {
            format!("a guess from its words, with a {quality} match; ● is likeliest")
        }
        Some(_) if matched.kind == SubjectKind::Diff => "for the files that it changes".to_owned(),
        Some(_) => "● is the code that it names".to_owned(),
    };
    heading(screen, "Forecast", &note);
    for file in matched.files.iter().take(MOST_FILES) {
        let (mark, style) = if file.is_core { ("  ● ", PLAIN) } else { ("  ○ ", FAINT) };
        let names = list_some(file.symbols.clone(), 3);
        screen.wrapped(
            Line::styled(style, format!("{mark}{}  ", file.path))
                .text(if file.is_core { CODE } else { FAINT }, names),
            6,
        );
    }
    if let Some(more @ 1..) = matched.files.len().checked_sub(MOST_FILES) {
        screen.line(Line::indented(4).text(FAINT, format!("and {}", count(more, "more file"))));
    }
    if !matched.missing_words.is_empty() {
        let words = list_some(matched.missing_words.iter().map(|it| format!("`{it}`")).collect(), 6);
        screen.wrapped(Line::indented(2).prose(DOUBT, format!("Not in the code: {words}.")), 2);
    }
}

fn outlook(screen: &mut Screen, conclusions: &Conclusions) {
    let rows = forecast::rows(conclusions);
    rows.iter().take(1).for_each(|_| screen.blank());
    for (label, entries) in rows {
        for (at, entry) in entries.iter().take(forecast::FEW).enumerate() {
            let label = format!("  {:1$}", if at == 0 { label } else { "" }, LABEL);
            screen.paragraph(Line::styled(STRONG, label).prose(PLAIN, entry), LABEL + 4);
        }
        if let more @ 1.. = entries.len().saturating_sub(forecast::FEW) {
            screen.line(Line::indented(LABEL + 2).text(FAINT, format!("and {more} more")));
        }
    }
}

fn colour(score: u8) -> Style {
    match score {
        70.. => GOOD,
        40.. => DOUBT,
        _ => BAD,
    }
}

fn score(screen: &mut Screen, score: &Score) {
    let name = Line::styled(STRONG, format!("  {:16}", score.name));
    screen.line(match score.score {
        Some(value) => {
            let filled = (usize::from(value) * BAR).div_ceil(100);
            name.text(colour(value), format!("{value:3} {}", "█".repeat(filled)))
                .text(FAINT, "░".repeat(BAR - filled.min(BAR)))
        }
        None if score.applicable => name.text(DOUBT, "unscored"),
        None => name.text(FAINT, "does not apply"),
    });
    screen.paragraph(Line::indented(EVIDENCE).prose(FAINT, score.findings.join(" ")), EVIDENCE);
}

fn issue(screen: &mut Screen, IssueReport { id, title, analysis }: &IssueReport) {
    screen.blank();
    screen.wrapped(Line::styled(CODE, format!("{id}  ")).prose(STRONG, title), 2);
    analysis.root_cause.iter().for_each(|it| screen.paragraph(Line::indented(2).prose(PLAIN, it), 2));
    for suspect in &analysis.suspects {
        screen.line(
            Line::styled(PLAIN, format!("  {}:{}  ", suspect.file, suspect.line)).text(FAINT, &suspect.code),
        );
    }
    for commit in &analysis.suspect_commits {
        screen.line(
            Line::styled(PLAIN, format!("  {} {}  ", short_id(&commit.id), commit.date))
                .text(FAINT, &commit.subject),
        );
    }
    if !analysis.suspects.is_empty() {
        screen.paragraph(Line::indented(2).prose(FAINT, &analysis.impact_scope), 2);
    }
    screen.paragraph(Line::styled(PLAIN, "  → ").prose(PLAIN, &analysis.fix_direction), 4);
}

pub fn result(conclusions: &Conclusions) -> String {
    let mut screen = Screen::default();
    let meaning = conclusions.matched.as_ref().and_then(|it| it.title.as_deref());
    title(&mut screen, &conclusions.subject, meaning, format!(" · {}", conclusions.scope));
    conclusions.matched.iter().for_each(|it| code(&mut screen, it));
    outlook(&mut screen, conclusions);
    if let Some((recommendation, confidence)) = conclusions.recommendation.zip(conclusions.confidence) {
        let style = match recommendation {
            Recommendation::Go => GOOD,
            Recommendation::NoGo => BAD,
            Recommendation::Conditional => DOUBT,
        };
        let basis = conclusions
            .mean
            .map_or("no verdict yet".to_owned(), |it| format!("mean {it} · {confidence} confidence"));
        screen.blank();
        screen.line(Line::styled(style.bold(), recommendation.title()).text(FAINT, format!(" · {basis}")));
        conclusions
            .conditions
            .iter()
            .for_each(|it| screen.paragraph(Line::styled(PLAIN, "  → ").prose(PLAIN, it), 4));
    }
    conclusions.notes.iter().for_each(|it| screen.paragraph(Line::indented(2).prose(DOUBT, it), 2));
    for task in conclusions.unfinished_tasks.iter().filter(|it| it.status == TaskStatus::Failed) {
        screen.paragraph(
            Line::indented(2).prose(BAD, format!("Task {} ({}) failed. {}", task.id, task.title, task.error)),
            4,
        );
    }
    conclusions.issues.iter().flatten().for_each(|it| issue(&mut screen, it));
    if conclusions.has_scores() {
        heading(&mut screen, "Scores", "higher is better");
        conclusions.dimensions.iter().for_each(|it| score(&mut screen, it));
    }
    if !conclusions.risk_matrix.is_empty() {
        heading(&mut screen, "Risks", "probability × impact");
    }
    for risk in conclusions.risk_matrix.iter().take(MOST_RISKS) {
        let degrees = format!("{} × {}", risk.probability, risk.impact);
        screen.wrapped(Line::styled(FAINT, format!("  {degrees:17}")).prose(PLAIN, &risk.description), 19);
    }
    // That guessed code may change is no news.
    let is_guessed = conclusions.matched.as_ref().is_some_and(|it| it.is_guessed);
    let decisions =
        conclusions.decisions.iter().filter(|it| !is_guessed || it.classification != Classification::Free);
    if decisions.clone().next().is_some() || !conclusions.settled.is_empty() {
        heading(&mut screen, "Decisions", "");
    }
    for decision in decisions.take(MOST_DECISIONS) {
        let style = if decision.classification == Classification::Locked { DOUBT } else { FAINT };
        screen.wrapped(
            Line::styled(style, format!("  {:10}", decision.classification)).prose(PLAIN, &decision.title),
            12,
        );
    }
    for statement in conclusions.settled.iter().take(MOST_DECISIONS) {
        screen.wrapped(Line::styled(FAINT, format!("  {:10}", "settled")).prose(PLAIN, &statement.text), 12);
    }
    screen.finish()
}

/// What follows the result.
pub fn files(conclusions: &Conclusions, from_start: impl Fn(&str) -> String) -> String {
    let mut screen = Screen::default();
    screen.blank();
    let names = list(&Vec::from_iter(conclusions.files.iter().map(|it| paths::file_name(it).to_owned())));
    match (&conclusions.recorded, conclusions.files.first()) {
        (Some(recorded), _) => {
            screen.paragraph(
                Line::styled(
                    FAINT,
                    format!("Recorded as {} in {}/", recorded.artifact, from_start(&recorded.path)),
                ),
                2,
            );
            if !recorded.issues.is_empty() {
                screen
                    .paragraph(Line::styled(FAINT, format!("In the backlog: {}", list(&recorded.issues))), 2);
            }
            recorded
                .specs
                .iter()
                .for_each(|it| screen.line(Line::styled(FAINT, format!("Added to {}", from_start(it)))));
        }
        (None, Some(first)) => screen
            .paragraph(Line::styled(FAINT, format!("In {}/: {names}", from_start(paths::parent(first)))), 2),
        (None, None) => return String::new(),
    }
    screen.finish()
}
