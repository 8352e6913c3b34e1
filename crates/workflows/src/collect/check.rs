//! `--check`: whether a result should fail a build.

use arrears_model::{Collection, Lens};

use crate::{Error, Result};

/// How many findings are of the `unused-code` lens or of one in `fail_on`. A check that could not
/// have failed is an error, because passing it would prove nothing.
pub fn failing_findings(collection: &Collection, fail_on: &[Lens]) -> Result<usize> {
    if collection.summary.source_files == 0 {
        return Err(Error::new(
            "`--check` has nothing to check: no source file could be analysed.",
            "Run it in a repository with TypeScript, JavaScript, Python, Rust, Go or Java. \
             Without `--check`, the report lists any files that could not be parsed.",
        ));
    }
    let required = if fail_on.is_empty() { &[Lens::UnusedCode] } else { fail_on };
    if let Some(lens) = required.iter().find(|lens| !collection.method.lenses.contains(lens)) {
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
    Ok(lenses.into_iter().filter(|&it| fails(it)).count())
}
