//! What acting on a finding gains, for the trouble that it takes. The unit is one deleted line.

use arrears_model::{ActionKind, Claim, DifferenceKind, Facts, Locus, SiteKind, Tier, Upkeep};

const FILE: f64 = 10.0;
/// Times the square root of the packages that leave, since one that brings a hundred is still one decision.
const DEPENDENCY: f64 = 40.0;
/// For a dependency, even if others still bring it in.
const DECLARATION: f64 = 4.0;
const EDIT: f64 = 20.0;
/// On top of its being an edit.
const FIX: f64 = 20.0;
/// In lines.
const SHORT: f64 = 10.0;
const MISSED_FIX: f64 = 1000.0;

/// `upkeep` is that of all the claims, with each commit once.
pub fn of(facts: &Facts, claims: &[&Claim], upkeep: Option<&Upkeep>) -> f64 {
    let gain: f64 = claims.iter().map(|it| gain(facts, it) * ease(it)).sum();
    // All work on unused code is lost. Merged copies would still have needed half of theirs.
    let wasted = match &claims[0].copies {
        None => 1.0,
        // Tests repeat themselves so that each can be read alone.
        Some(_) if is_in_a_test(facts, claims[0]) => 0.1,
        Some(copies) if copies.differences.iter().any(|it| it.kind != DifferenceKind::Name) => 0.25,
        Some(_) => 0.5,
    };
    // An edit to a few lines cannot have cost much.
    let lines: u32 = claims.iter().map(|it| it.burden.lines).sum();
    let wasted = wasted * (f64::from(lines) / SHORT).min(1.0);
    let cost = upkeep.map_or(0.0, |it| (it.edits as f64 * EDIT + it.fixes as f64 * FIX) * wasted);
    let has_missed_fix = claims.iter().any(|it| it.copies.as_ref().is_some_and(|it| it.missed_fix.is_some()));
    let sum = gain + cost + if has_missed_fix { MISSED_FIX } else { 0.0 };
    (sum * 10.0).round() / 10.0
}

fn gain(facts: &Facts, claim: &Claim) -> f64 {
    let files = claim.sites.iter().filter(|it| it.kind == SiteKind::File).count();
    let declarations = claim.sites.iter().filter(|it| it.kind == SiteKind::Dependency).count();
    let size = f64::from(claim.burden.lines) + files as f64 * FILE + declarations as f64 * DECLARATION;
    f64::from(claim.burden.dependencies).sqrt() * DEPENDENCY
        + if is_in_a_test(facts, claim) { size / 2.0 } else { size }
}

fn is_in_a_test(facts: &Facts, claim: &Claim) -> bool {
    facts.file_at(&claim.sites[0].file).is_some_and(|it| it.is_test())
}

/// A patch deletes code. Anything else takes a person's time, and can change behaviour.
fn ease(claim: &Claim) -> f64 {
    let mechanical = match claim.action {
        ActionKind::DeleteFile | ActionKind::DeleteSymbol | ActionKind::RemoveDependency => 1.0,
        ActionKind::Simplify if claim.locus == Locus::DeadCode => 0.5,
        ActionKind::MoveDependency => 0.5,
        // A block has to be made into a function first.
        ActionKind::Merge if claim.sites[0].kind == SiteKind::Span => 0.15,
        ActionKind::Merge => 0.3,
        // Their lines are edited, and stay.
        ActionKind::Inline | ActionKind::Simplify | ActionKind::DropExport => 0.1,
    };
    let safe = match () {
        _ if !claim.cautions.is_empty() => 0.2,
        _ if claim.tier == Some(Tier::C4) => 1.25,
        _ => 1.0,
    };
    mechanical * safe
}
