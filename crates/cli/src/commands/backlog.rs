//! Joins `arrears backlog` to the terminal.

use arrears_render::{json, terminal};
use arrears_workflows::backlog::{self, Draft};
use arrears_workflows::{Context, Result};

use crate::args::BacklogCommand;

pub fn run(
    command: Option<&BacklogCommand>,
    all: bool,
    as_json: bool,
    context: &Context<'_>,
) -> Result<String> {
    let result = match command {
        None => backlog::list(context, all),
        Some(BacklogCommand::Close { id, reason }) => backlog::close(context, id, reason.as_deref()),
        Some(BacklogCommand::Add { title, priority, description, location }) => backlog::add(
            context,
            &Draft {
                title,
                priority: *priority,
                source: "manual",
                description,
                location: location.as_deref(),
                key: None,
            },
        ),
    }?;
    Ok(match command {
        _ if as_json => json(&result),
        None => terminal::backlog::list(&result),
        Some(_) => terminal::backlog::change(&result),
    })
}
