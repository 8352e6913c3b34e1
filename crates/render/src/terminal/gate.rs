//! A gate, for a prompt or for a run that has paused.

use arrears_model::{Choice, Gate, Pause, Question, QuestionKind};

use super::line::{Line, Screen};
use super::{CODE, DOUBT, FAINT, PLAIN, STRONG};
use crate::untrusted::visible;

pub fn notes(gate: &Gate) -> String {
    let mut screen = Screen::default();
    screen.blank();
    gate.notes.iter().for_each(|it| screen.paragraph(Line::default().prose(DOUBT, it), 2));
    screen.finish()
}

/// What the options mean, for a prompt, whose own list has one line for each.
pub fn details(question: &Question) -> String {
    let mut screen = Screen::default();
    for option in question.options.iter().filter(|it| it.description.is_some()) {
        screen.paragraph(Line::default().prose(STRONG, &option.label), 2);
        description(&mut screen, option, 2);
        screen.blank();
    }
    screen.finish()
}

fn description(screen: &mut Screen, option: &Choice, indent: usize) {
    for line in option.description.iter().flat_map(|it| it.lines()) {
        screen.paragraph(Line::indented(indent).prose(FAINT, line), indent);
    }
}

/// Without styles.
pub fn choice(choice: &Choice) -> String {
    visible(format!("{}  {}", choice.id, choice.label).trim_end())
}

/// Text for a prompt to show.
pub fn plain(text: &str) -> String {
    visible(text)
}

pub fn pause(pause: &Pause) -> String {
    let mut screen = Screen::default();
    for (at, question) in pause.gate.questions.iter().filter(|it| !it.optional).enumerate() {
        if at > 0 {
            screen.blank();
        }
        screen.paragraph(Line::styled(STRONG, &question.text), 2);
        let width = question.options.iter().map(|it| it.id.len()).max().unwrap_or(0);
        for option in &question.options {
            let mark = if question.recommended.contains(&option.id) { "*" } else { " " };
            screen.wrapped(
                Line::styled(CODE, format!(" {mark} {:width$}  ", option.id)).prose(PLAIN, &option.label),
                width + 5,
            );
            description(&mut screen, option, width + 5);
        }
    }
    let optional = Vec::from_iter(pause.gate.questions.iter().filter(|it| it.optional));
    // Questions that differ only in their subject are shown once.
    let family = |it: &Question| {
        it.id.rsplit_once('.').map(|(start, _)| start.to_owned()).filter(|start| start.contains('.'))
    };
    for question in
        optional.chunk_by(|one, next| family(one).is_some() && family(one) == family(next)).map(|it| it[0])
    {
        let ids = Vec::from_iter(question.options.iter().map(|it| it.id.as_str())).join("|");
        let value = if question.kind == QuestionKind::Text { "TEXT" } else { &ids };
        screen.paragraph(Line::styled(FAINT, format!("Optional: --answer {}={value}", question.id)), 4);
    }
    screen.blank();
    screen.line(Line::default().prose(
        PLAIN,
        format!("Paused at `{}`. `--yes` takes what is recommended (*), as does:", pause.gate.id),
    ));
    format!("{}{}  {}", notes(&pause.gate), screen.finish(), Line::styled(CODE, &pause.resume))
}
