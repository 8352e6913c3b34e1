//! `arrears collect`: scoping, scouting, validating, reporting.

mod analysis;
mod check;
pub(crate) mod comparison;
mod history;
mod judged;
mod options;
mod proof;
mod pull_request;
pub(crate) mod refutations;
mod repository;
mod review;
pub(crate) mod scope;
mod sources;

use arrears_model::{Collection, ExternalEvidence, Lead};

pub use analysis::Leads;
pub use arrears_analysis::{RulePage, rule_pages};
pub use check::{Failures, failures};
pub(crate) use history::Chronicle;
pub use options::{Arguments, Options};
use repository::Repository;
pub(crate) use review::{
    Recalled, Review, Terms, find, review, review_as, review_with_history, run_to_follow,
};
pub use sources::Sources;

use crate::runs::{Run, Start, Store};
use crate::{Context, Result};

const WORKFLOW: &str = "collect";

const SCOPING: &str = "scoping";
const SCOUTING: &str = "scouting";
const VALIDATING: &str = "validating";
const REPORTING: &str = "reporting";

const LEADS: &str = "leads.json";
const HYPOTHESES: &str = "hypotheses.md";
const RESULT: &str = "result.json";
const SOURCES: &str = "sources.json";
const REPORT: &str = "report.md";

/// Writes the Markdown pages that a run keeps.
pub trait Pages {
    fn hypotheses(&self, leads: &[Lead]) -> String;
    fn report(&self, collection: &Collection) -> String;
}

pub struct Outcome {
    pub collection: Collection,
    /// Where the Markdown report was saved, as seen from the root.
    pub report: Option<String>,
}

pub fn collect(
    context: &Context<'_>,
    start: Start<'_>,
    arguments: &Arguments,
    pages: &dyn Pages,
) -> Result<Outcome> {
    let repository = Repository::open(context)?;
    let (mut run, options, validated) = match start {
        Start::Afresh => {
            let options = arguments.resolve(context.folders, &repository)?;
            (Run::start(context, WORKFLOW, &repository.fingerprint, &options), options, None)
        }
        Start::Continue(wanted) => resume(context, &repository, arguments, wanted)?,
    };

    // Scoping is done before a run exists, so that a mistyped argument leaves nothing behind. Its
    // artifact is the invocation.
    if !run.has_finished(SCOPING) {
        run.start_stage(SCOPING);
        run.finish_stage();
    }
    let collection = match validated {
        Some(collection) => collection,
        None => analysis::analyse(context, &repository, &options, &mut run, pages, arguments)
            .inspect_err(|error| run.fail_stage(error))?,
    };
    run.start_stage(REPORTING);
    run.save_text(REPORT, || pages.report(&collection));
    run.finish_stage();

    Ok(Outcome { collection, report: run.finish().map(|folder| format!("{folder}/{REPORT}")) })
}

/// The run to go on with, its options, and its result if it got that far.
fn resume<'a>(
    context: &'a Context<'a>,
    repository: &Repository,
    arguments: &Arguments,
    wanted: Option<&str>,
) -> Result<(Run<'a>, Options, Option<Collection>)> {
    let saved = Store::of(&context.folders.root).find(WORKFLOW, wanted)?;
    let invocation = saved.invocation::<Options>()?;
    let options = invocation.options;
    arguments.ensure_agreement(&options, context.folders, repository)?;

    if invocation.fingerprint == repository.fingerprint {
        // The fingerprint does not cover outside evidence, and a proof or a judge is used whenever it is asked for.
        let is_final = options.external_evidence == ExternalEvidence::default()
            && arguments.prove.is_none()
            && context.judge.is_none();
        let validated = saved.artifact(context, VALIDATING, RESULT, Collection::SCHEMA)?.filter(|_| is_final);
        return Ok((Run::resume(context, saved)?, options, validated));
    }
    // A stale verdict could have someone delete code that has since come into use.
    let changed =
        if invocation.version == env!("CARGO_PKG_VERSION") { "repository" } else { "version of arrears" };
    (context.warn)(&format!(
        "The {changed} has changed since run {}. Analysing again, in a new run.",
        saved.id
    ));
    options.ensure_still_valid(repository)?;
    Ok((Run::start(context, WORKFLOW, &repository.fingerprint, &options), options, None))
}
