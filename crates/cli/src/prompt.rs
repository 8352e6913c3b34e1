//! Puts the questions of a gate to a person at a terminal.

use std::io::{self, IsTerminal};

use arrears_model::{Gate, Question, QuestionKind};
use arrears_render::terminal::gate::{choice, details, notes, plain};
use arrears_workflows::gates::{self, Reply};
use inquire::validator::Validation;
use inquire::{MultiSelect, Select, Text};

use crate::output;

const PAGE: usize = 12;
const TO_CHOOSE: &str = "↑↓ to move, enter to choose, esc to pause";
const TO_TICK: &str = "↑↓ to move, space to tick, → for all, ← for none, enter to go on, esc to pause";

pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// `None` after Escape or Ctrl-C.
pub fn ask(gate: &Gate) -> Option<Reply> {
    output::to_stderr(&notes(gate));
    let mut reply = Reply::new();
    // There is nothing to decide in a question with one option or none.
    let is_open = |it: &&Question| {
        it.kind == QuestionKind::Text || it.options.len() > usize::from(it.kind == QuestionKind::Single)
    };
    for question in gate.questions.iter().filter(is_open).filter(|it| !it.optional) {
        output::to_stderr(&details(question));
        reply.insert(question.id.clone(), answer(question, &question.recommended)?);
    }
    let can_be_ordered = |it: &Question| {
        // A list with "none" among its options is a checklist, and has no order.
        it.kind == QuestionKind::Multiple
            && it.options.iter().all(|it| it.id != Question::NONE)
            && reply.get(&it.id).is_some_and(|own| own.len() > 1)
    };
    let extras = Vec::from_iter(gate.questions.iter().filter(|it| it.optional || can_be_ordered(it)));
    while !extras.is_empty() {
        let labels =
            extras.iter().map(|it| if it.optional { plain(&it.text) } else { "Change the order".to_owned() });
        let menu = Select::new(
            "Anything to change?",
            ["No, proceed".to_owned()].into_iter().chain(labels).collect(),
        );
        let Some(at) = menu
            .with_page_size(PAGE)
            .without_filtering()
            .with_help_message(TO_CHOOSE)
            .raw_prompt()
            .ok()?
            .index
            .checked_sub(1)
        else {
            break;
        };
        let (question, so_far) = (extras[at], reply.get(&extras[at].id).unwrap_or(&extras[at].recommended));
        let changed = if question.optional { answer(question, so_far) } else { order(question, so_far) };
        reply.insert(question.id.clone(), changed?);
    }
    Some(reply)
}

fn answer(question: &Question, so_far: &[String]) -> Option<Vec<String>> {
    let (text, labels) = (plain(&question.text), question.options.iter().map(choice).collect());
    let positions = match question.kind {
        QuestionKind::Text => {
            return Text::new(&text)
                .with_initial_value(&plain(&so_far.concat()))
                .prompt()
                .ok()
                .map(|it| vec![it]);
        }
        QuestionKind::Single => {
            vec![
                Select::new(&text, labels)
                    .with_starting_cursor(
                        question.options.iter().position(|it| so_far.contains(&it.id)).unwrap_or(0),
                    )
                    .with_page_size(PAGE)
                    .without_filtering()
                    .with_help_message(TO_CHOOSE)
                    .raw_prompt()
                    .ok()?
                    .index,
            ]
        }
        QuestionKind::Multiple => {
            let ticked = Vec::from_iter(
                (0..question.options.len()).filter(|&at| so_far.contains(&question.options[at].id)),
            );
            let summary = |all: &[inquire::list_option::ListOption<&String>]| {
                Question::spell(&Vec::from_iter(all.iter().map(|it| question.options[it.index].id.clone())))
            };
            let boxes = MultiSelect::new(&text, labels)
                .with_default(&ticked)
                .with_page_size(PAGE)
                .without_filtering();
            boxes
                .with_help_message(TO_TICK)
                .with_formatter(&summary)
                .raw_prompt()
                .ok()?
                .into_iter()
                .map(|it| it.index)
                .collect()
        }
    };
    Some(positions.into_iter().map(|at| question.options[at].id.clone()).collect())
}

fn order(question: &Question, so_far: &[String]) -> Option<Vec<String>> {
    let own = question.clone();
    let check = move |text: &str| {
        Ok(gates::parse(&own, text)
            .map_or_else(|it| Validation::Invalid(it.cause.into()), |_| Validation::Valid))
    };
    let text = Text::new("In what order?")
        .with_initial_value(&Question::spell(so_far))
        .with_validator(check)
        .prompt()
        .ok()?;
    gates::parse(question, &text).ok()
}
