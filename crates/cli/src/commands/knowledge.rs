//! Joins the `lesson` and `graph` commands to the terminal.

use arrears_model::{Gate, LessonRule};
use arrears_render::terminal::{graph as show_graph, lesson as show_lesson};
use arrears_workflows::gates::Ending;
use arrears_workflows::{Context, Result, graph, lesson};

use super::{Reply, answers, start};
use crate::args::{Format, GraphCommand, LessonCommand};
use crate::progress::Meter;
use crate::prompt;

pub fn lesson(command: &LessonCommand, as_json: bool, context: &Context<'_>, meter: &Meter) -> Result<Reply> {
    Ok(match command {
        LessonCommand::List => Reply::of(&lesson::list(context)?, as_json, show_lesson::list),
        LessonCommand::Audit => Reply::of(&lesson::audit(context)?, as_json, show_lesson::audit),
        LessonCommand::Add(args) => {
            let draft = lesson::Draft {
                category: args.category,
                trigger: &args.trigger,
                cost: &args.cost,
                rule: LessonRule {
                    when: args.when.clone(),
                    action: args.action.clone(),
                    not: args.not.clone(),
                },
                topic: args.topic.as_deref(),
            };
            let ask = |gate: &Gate| meter.suspend(|| prompt::ask(gate));
            match lesson::add(context, &draft, (start(&args.gates.resume), answers(&args.gates, &ask)?))? {
                Ending::Paused(pause) => {
                    Reply::paused(pause, "", if as_json { Format::Json } else { Format::Text })
                }
                Ending::Done(added) => Reply::of(&added, as_json, show_lesson::list),
            }
        }
    })
}

pub fn graph(command: &GraphCommand, as_json: bool, context: &Context<'_>) -> Result<Reply> {
    Ok(match command {
        GraphCommand::Sync { check, install_hook } => {
            let hook = install_hook.then(|| graph::install_hook(context)).transpose()?;
            let sync = graph::sync(context, *check)?;
            Reply {
                is_rejected: *check && sync.was_stale,
                remarks: Vec::from_iter(hook.map(|it| format!("The hook {it} syncs it before each commit."))),
                ..Reply::of(&sync.graph, as_json, |_| show_graph::sync(&sync, *check))
            }
        }
        GraphCommand::Query { words, top } => {
            Reply::of(&graph::query(context, &words.join(" "), *top)?, as_json, show_graph::matches)
        }
        GraphCommand::Path { from, to } => {
            Reply::of(&graph::path(context, from, to)?, as_json, show_graph::path)
        }
        GraphCommand::Explain { node } => {
            Reply::of(&graph::explain(context, node)?, as_json, show_graph::explanation)
        }
    })
}
