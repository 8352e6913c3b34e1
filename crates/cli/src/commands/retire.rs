//! Joins `arrears retire` to its formats.

use arrears_render::{json, markdown, terminal};
use arrears_workflows::patch::Delivery;
use arrears_workflows::retire::{self, Request};
use arrears_workflows::{Context, Result};

use super::{PullRequestPages, Reply, tools};
use crate::args::{Format, RetireArgs};

pub fn run(args: &RetireArgs, format: Format, context: &Context<'_>) -> Result<Reply> {
    let delivery = match () {
        _ if args.commit => Delivery::Branch,
        _ if args.apply => Delivery::Apply,
        _ => Delivery::Diff,
    };
    let tools = &tools(args.execute, args.prove, &args.pass_env);
    let request = Request {
        targets: &args.targets,
        flags: &args.flag,
        closed_world: args.closed_world,
        delivery,
        tools,
    };
    let retirement = retire::retire(context, &request, &PullRequestPages)?;
    let (text, remarks) = match format {
        Format::Json => (json(&retirement), Vec::new()),
        Format::Markdown => (markdown::retirement(&retirement), Vec::new()),
        _ => (terminal::retire::plan(&retirement), terminal::retire::remarks(&retirement)),
    };
    Ok(Reply {
        text,
        remarks,
        needs_human: retirement.plan.is_blocked()
            && (delivery != Delivery::Diff || args.execute || args.prove),
        is_rejected: retirement.patch.proof.as_ref().is_some_and(|it| !it.dropped.is_empty()),
        ..Reply::default()
    })
}
