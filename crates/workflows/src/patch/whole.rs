//! A change that is made and tested as one: a design, or a retirement.

use arrears_model::{Change, Removal};

use super::assembly::{self, Assembled};
use super::request::{Request, Tools};
use super::result::{Dropped, Failed, Redesign};
use super::workshop::Workshop;
use crate::bench::{Bench, Suite};
use crate::collect::Review;
use crate::{Context, Result};

pub(crate) trait Whole {
    fn title(&self) -> String;

    fn branch(&self) -> String;

    /// That of its commit, below the subject. It is asked for after [`Self::edit`].
    fn body(&self) -> String;

    fn edit(&self, context: &Context<'_>, review: &Review) -> Result<Edit>;

    fn design(&self) -> Option<&Redesign> {
        None
    }
}

#[derive(Default)]
pub(crate) struct Edit {
    pub changes: Vec<Change>,
    pub cautions: Vec<String>,
    /// What they take out, so that text which still names it can be listed.
    pub removal: Removal,
}

/// `commit` is what the review read, unless that is the working tree.
pub(super) fn assemble(
    whole: &dyn Whole,
    context: &Context<'_>,
    review: &Review,
    request: &Request,
    commit: Option<&str>,
) -> Result<Assembled> {
    let Review { facts, snapshot, settings, .. } = review;
    context.progress.begin("Editing", None);
    let Edit { changes, cautions, removal } = whole.edit(context, review)?;
    let mut assembled = Assembled { states: vec![changes], cautions, removal, ..Assembled::default() };
    let Some(permission) = request.tools.permission().filter(|_| !assembled.changes().is_empty()) else {
        return Ok(assembled);
    };

    let packages = assembly::touched_packages(facts, assembled.changes());
    let proves = matches!(request.tools, Tools::Prove(_));
    let is_fresh = proves
        && assembled.changes().iter().any(|it| arrears_facts::registry().manifest_of(&it.path).is_some());
    let suite = Suite::of(&packages, is_fresh, facts, &settings.prove, &context.folders.root);
    let mut sandbox = assembly::sandbox(context, snapshot, commit)?;
    let bench = Bench::new(context, &mut sandbox, &suite, facts, permission, &settings.prove)?;
    let mut workshop = Workshop::new(bench, context, facts, snapshot, settings);
    let changes = match workshop.finish(assembled.changes())? {
        Ok(changes) => changes,
        Err(failure) => {
            (context.warn)(&format!(
                "The lockfile is not updated, since {}: {}",
                failure.what,
                failure.last_line()
            ));
            workshop.format(assembled.changes())?
        }
    };
    assembled.executed = workshop.executed();
    if proves {
        let bench = &mut workshop.bench;
        let mut proof = assembly::baseline(context, bench, &packages)?;
        let failure = match proof.passed.is_empty() {
            true => None,
            false => bench
                .prepare("with the change", &changes)?
                .map_or_else(|| bench.execute("with the change", &proof.passed), |it| Ok(Some(it)))?,
        };
        if let Some(failure) = failure {
            proof.passed.clear();
            proof.dropped.push(Dropped {
                title: whole.title(),
                claims: Vec::new(),
                failure: Failed::from(&failure),
            });
            return Ok(Assembled { proof: Some(proof), ..Assembled::default() });
        }
        assembled.proof = Some(proof);
    }
    Ok(Assembled { states: vec![changes], ..assembled })
}
