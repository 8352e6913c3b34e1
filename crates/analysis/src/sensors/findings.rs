//! The claims of `collect` that passed grading.

use arrears_model::{
    ActionKind, Category, FactKind, FileFact, Locus, Severity, SignalKind, SiteKind, Status,
};

use super::{Field, Sink};
use crate::cluster::materiality;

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
        let signal =
            sink.add(SignalKind::Finding, (&site.file, &file_fact), claim.statement.clone(), recommendation);
        signal.key = format!("{} {}", claim.rule, site.symbol.as_deref().unwrap_or_default());
        signal.hint = match (site.kind, claim.locus) {
            (SiteKind::Dependency, _) => Category::DependencyVersion,
            (_, Locus::OverAbstraction | Locus::RedundantAbstraction) => Category::Architecture,
            _ => Category::CodeQuality,
        };
        signal.is_minor = claim.action == ActionKind::DropExport;
        // As much as a whole file.
        if materiality(&claim.burden, field.weights) >= field.weights.files.max(1.0) {
            signal.severity = Severity::High;
        }
    }
}
