//! Joins `arrears collect` and `arrears patch` to their formats.

use arrears_model::{Collection, ExternalEvidence, Lead};
use arrears_render::{annotations, html, json, markdown, terminal};
use arrears_workflows::collect::{self, Arguments, Outcome, Pages};
use arrears_workflows::{Context, Permission, Result, patch};

use super::{Reply, from_start, page, start};
use crate::args::{CollectArgs, Format, PatchArgs};

const DEFAULT_TOP: usize = 5;

pub fn patch(args: &PatchArgs, as_json: bool, context: &Context<'_>) -> Result<Reply> {
    if args.undo {
        return Ok(Reply::of(&patch::undo(context)?, as_json, terminal::patch::undone));
    }
    let request = patch::Request { ids: &args.ids, apply: args.apply, closed_world: args.closed_world };
    let patch = patch::patch(context, &request)?;
    let reply = Reply { remarks: terminal::patch::remarks(&patch), ..Reply::default() };
    Ok(match () {
        _ if as_json => Reply { text: json(&patch), ..Reply::default() },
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

    let is_checked = args.check || args.strict || !args.fail_on.is_empty();
    let failures = is_checked.then(|| collect::failures(&collection, &args.fail_on, args.strict));
    let failures = failures.transpose()?.unwrap_or_default();
    let text = match format {
        Format::Text => {
            let report = report.map(|path| from_start(context.folders, &path));
            terminal::collection(&collection, top, args.hints, report.as_deref())
        }
        Format::Json => json(&collection),
        Format::Markdown => markdown::report(&collection, top),
        Format::Html => {
            page(context.folders, collection.scope.head.as_deref(), &collection, html::collection)?
        }
        Format::Sarif => annotations::sarif(&collection, &collect::rule_pages()),
        Format::Gitlab => annotations::gitlab(&collection),
        Format::Github => annotations::github(&collection),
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
