//! Joins `arrears collect` and `arrears patch` to their formats.

use arrears_model::{Collection, ExternalEvidence, Lead};
use arrears_render::annotations::Annotations;
use arrears_render::{html, json, markdown, terminal};
use arrears_workflows::collect::{self, Arguments, Outcome, Pages};
use arrears_workflows::patch::{self, Delivery};
use arrears_workflows::{Context, Permission, Result};

use super::{PullRequestPages, Reply, from_start, page, start, tools};
use crate::args::{CollectArgs, Format, PatchArgs};

const DEFAULT_TOP: usize = 5;

pub fn patch(args: &PatchArgs, format: Format, context: &Context<'_>) -> Result<Reply> {
    if args.undo {
        return Ok(Reply::of(&patch::undo(context)?, format == Format::Json, terminal::patch::undone));
    }
    let request = patch::Request {
        ids: &args.ids,
        lenses: &args.lens,
        closed_world: args.closed_world,
        max_lines: args.max_lines,
        delivery: match () {
            _ if args.push => Delivery::PullRequest,
            _ if args.commit => Delivery::Branch,
            _ if args.apply => Delivery::Apply,
            _ => Delivery::Diff,
        },
        tools: &tools(args.execute, args.prove, &args.pass_env),
    };
    let patch = patch::patch(context, &request, &PullRequestPages)?;
    let reply = Reply { remarks: terminal::patch::remarks(&patch), ..Reply::default() };
    Ok(match (format, &patch.branch) {
        (Format::Json, _) => Reply { text: json(&patch), ..Reply::default() },
        (Format::Markdown, _) => Reply { text: markdown::patch(&patch), ..Reply::default() },
        (_, Some(branch)) => Reply { text: terminal::patch::committed(&patch, branch), ..reply },
        _ if patch.applied => Reply { text: terminal::patch::applied(&patch), ..reply },
        _ => Reply { text: terminal::patch::diff(&patch), exact: Some(patch.diff), ..reply },
    })
}

pub fn run(args: &CollectArgs, format: Format, context: &Context<'_>) -> Result<Reply> {
    let top = args.top.unwrap_or(DEFAULT_TOP);

    let arguments = Arguments {
        scope: args.scope.clone(),
        base: args.base.clone(),
        lenses: args.lens.clone(),
        order: args.sort,
        owner: args.owner.clone(),
        tracked: args.tracked,
        closed_world: args.closed_world,
        history: args.history,
        shown: if matches!(format, Format::Text | Format::Markdown | Format::Html) || args.history {
            top
        } else {
            0
        },
        external_evidence: ExternalEvidence {
            coverage: args.coverage.clone(),
            telemetry: args.telemetry.clone(),
            consumers: args.consumers.clone(),
        },
        prove: args.prove.then(|| Permission { variables: args.pass_env.clone() }),
    };
    let Outcome { collection, report } =
        collect::collect(context, start(&args.resume), &arguments, &MarkdownPages { top })?;

    let is_checked = args.check || args.strict || args.fail_on_cycles || !args.fail_on.is_empty();
    let failures =
        is_checked.then(|| collect::failures(&collection, &args.fail_on, args.strict, args.fail_on_cycles));
    let failures = failures.transpose()?.unwrap_or_default();
    let annotated = || Annotations::of_collection(&collection, &collect::rule_pages());
    let text = match format {
        Format::Text => {
            let report = report.map(|path| from_start(context.folders, &path));
            // Whoever asks about a change, or runs a check, needs the small findings too.
            let is_an_overview = args.top.is_none() && !is_checked && collection.scope.base.is_none();
            let top = collection.without_trifles().filter(|_| is_an_overview).map_or(top, |it| it.min(top));
            terminal::collection(&collection, top, args.hints, report.as_deref())
        }
        Format::Json => json(&collection),
        Format::Markdown => markdown::report(&collection, top),
        Format::Html => {
            page(context.folders, collection.scope.head.as_deref(), &collection, html::collection)?
        }
        Format::Sarif => annotated().sarif(),
        Format::Gitlab => annotated().gitlab(),
        Format::Github => annotated().github(),
    };
    Ok(Reply { text, failures, ..Reply::default() })
}

struct MarkdownPages {
    top: usize,
}

impl Pages for MarkdownPages {
    fn hypotheses(&self, leads: &[Lead]) -> String {
        markdown::hypotheses(leads)
    }

    fn report(&self, collection: &Collection) -> String {
        markdown::report(collection, self.top)
    }
}
