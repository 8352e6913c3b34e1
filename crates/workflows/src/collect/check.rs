//! `--check`: whether a result should fail a build.

use arrears_model::{Claim, Collection, Crossing, Lens, Status, judge};

use crate::{Error, Result};

/// What fails a check.
#[derive(Debug, Default, PartialEq)]
pub struct Failures {
    pub findings: usize,
    /// Claims that code is unused, which cannot be told.
    pub doubts: Vec<Claim>,
    /// Uses across a boundary, and any new cycles that count.
    pub crossings: Vec<Crossing>,
}

/// The findings of the `unused-code` lens or of one in `fail_on`, and if `is_strict` the former's doubts. A check
/// that could not have failed is an error, because passing it would prove nothing.
pub fn failures(
    collection: &Collection,
    fail_on: &[Lens],
    is_strict: bool,
    with_cycles: bool,
) -> Result<Failures> {
    if with_cycles && collection.scope.base.is_none() {
        return Err(Error::new(
            "`--fail-on-cycles` is about the cycles that a change adds.",
            "Add `--base REF`.",
        ));
    }
    if collection.summary.source_files == 0 {
        return Err(Error::new(
            "`--check` has nothing to check: no source file could be analysed.",
            "Run it in a repository with TypeScript, JavaScript, Python, Rust, Go, Java, C#, Kotlin, Ruby or PHP. \
             Without `--check`, the report lists any files that could not be parsed.",
        ));
    }
    let unused = (fail_on.is_empty() || is_strict).then_some(&Lens::UnusedCode);
    if let Some(lens) = fail_on.iter().chain(unused).find(|lens| !collection.method.lenses.contains(lens)) {
        return Err(Error::new(
            format!("The check is on the `{lens}` lens, which did not run."),
            format!("Add `--lens {lens}`, or name the lenses that did run with `--fail-on`."),
        ));
    }
    let fails = |lens| lens == Lens::UnusedCode || fail_on.contains(&lens);
    let lenses = collection
        .measured_findings
        .clone()
        .unwrap_or_else(|| collection.findings.iter().map(|it| it.lens).collect());
    // What a judge has proposed or put in doubt changes no result.
    let is_doubted = |it: &&Claim| {
        (it.lens, it.status) == (Lens::UnusedCode, Status::NeedsMeasurement)
            && it.rule != judge::SCOUTED
            && it.checks.iter().all(|check| check.name != judge::CHECK)
    };
    Ok(Failures {
        crossings: collection
            .crossings
            .iter()
            .chain(collection.new_cycles.iter().filter(|_| with_cycles))
            .cloned()
            .collect(),
        findings: lenses.into_iter().filter(|&it| fails(it)).count(),
        doubts: collection.claims.iter().filter(|it| is_strict && is_doubted(it)).cloned().collect(),
    })
}
