//! The results of the `lesson` commands.

use arrears_model::wording::{count, list as joined, number};
use arrears_model::{LessonAudit, Lessons};

use super::line::{Line, Screen};
use super::{CODE, DOUBT, FAINT, PLAIN, STRONG};

pub fn list(lessons: &Lessons) -> String {
    let mut screen = Screen::default();
    for lesson in &lessons.lessons {
        let id = lesson.id.as_ref().map(|it| format!("{it} ")).unwrap_or_default();
        let state = lesson.file.as_deref().unwrap_or(if id.is_empty() { "not kept" } else { "retired" });
        screen.paragraph(Line::styled(CODE, id).prose(STRONG, lesson.rule.to_string()), 2);
        let facts =
            format!("{state} · {} · {} · {} · {}", lesson.category, lesson.date, lesson.trigger, lesson.cost);
        screen.paragraph(Line::indented(2).prose(FAINT, facts), 2);
        if let Some(check) = &lesson.check {
            screen
                .paragraph(Line::indented(2).text(FAINT, "A program could check it: ").text(CODE, check), 4);
        }
    }
    if let Some(file) = &lessons.promoted_to {
        screen.paragraph(
            Line::styled(PLAIN, format!("It is copied to {file}, with a note on how to revert.")),
            0,
        );
    }
    if lessons.lessons.is_empty() {
        screen.line(Line::default().prose(PLAIN, "No lesson is recorded. `arrears lesson add` records one."));
    }
    screen.finish()
}

pub fn audit(audit: &LessonAudit) -> String {
    let mut screen = Screen::default();
    for page in &audit.large_files {
        screen.wrapped(
            Line::styled(STRONG, &page.file)
                .text(DOUBT, format!(" has {} bytes, over 12 KB", number(page.bytes))),
            2,
        );
    }
    for rule in &audit.stale_rules {
        let gone = joined(&Vec::from_iter(rule.gone.iter().map(|it| format!("`{it}`"))));
        screen.paragraph(
            Line::styled(STRONG, &rule.id)
                .prose(DOUBT, format!(" in {} names what is gone: {gone}", rule.file)),
            2,
        );
    }
    let advice = if audit.stale_rules.is_empty() { "" } else { " To retire one, delete it from its file." };
    let summary = format!(
        "{}, {} with a path that is gone.{advice}",
        count(audit.rules, "rule"),
        audit.stale_rules.len()
    );
    screen.paragraph(Line::styled(PLAIN, summary), 0);
    screen.finish()
}
