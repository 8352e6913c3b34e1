//! The claims of `collect` that passed grading.

use arrears_model::{
    ActionKind, Category, Claim, FactKind, FileFact, Locus, Severity, SignalKind, SiteKind, Status, wording,
};

use super::{Field, Sink};

/// A finding that takes out as many lines is worth a pull request of its own.
const LARGE: u32 = 200;

pub fn sense(field: &Field, sink: &mut Sink) {
    for claim in field.claims.iter().filter(|it| it.status == Status::Finding) {
        let Some(site) = claim.sites.first().filter(|it| !(field.is_pruned)(&it.file)) else { continue };
        let command = if claim.has_patch() { "patch" } else { "why" };
        let action = claim.action.as_str().replace('_', " ");
        let recommendation = format!(
            "{}{}: `arrears {command} {}`",
            action[..1].to_uppercase(),
            &action[1..],
            claim.id.short()
        );
        let file_fact =
            FileFact::new(site.start_line, &claim.statement, FactKind::Marker(SignalKind::Finding));
        let signal = sink.add(SignalKind::Finding, (&site.file, &file_fact), detail(claim), recommendation);
        signal.key = format!("{} {}", claim.rule, site.symbol.as_deref().unwrap_or_default());
        signal.hint = match (site.kind, claim.locus) {
            (SiteKind::Dependency, _) => Category::DependencyVersion,
            (_, Locus::OverAbstraction | Locus::RedundantAbstraction) => Category::Architecture,
            _ => Category::CodeQuality,
        };
        signal.is_minor = claim.action == ActionKind::DropExport;
        if site.kind != SiteKind::Dependency {
            signal.lines = claim.burden.lines.max(1);
        }
        if claim.burden.lines >= LARGE || claim.copies.as_ref().is_some_and(|it| it.missed_fix.is_some()) {
            signal.severity = Severity::High;
        }
    }
}

fn detail(claim: &Claim) -> String {
    let twins = claim.subjects().iter().skip(1).map(|it| format!("`{}:{}`", it.file, it.start_line));
    match Vec::from_iter(twins) {
        twins if twins.len() > 1 => {
            format!("{} Its twins are at {}.", claim.statement, wording::list_some(twins, 3))
        }
        twins if twins.len() == 1 => format!("{} Its twin is at {}.", claim.statement, twins[0]),
        _ => claim.statement.clone(),
    }
}
