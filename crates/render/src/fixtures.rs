//! A made-up result with something in every section, for the tests of each view.

use std::fs;
use std::path::Path;

use arrears_model::*;

/// Compares with a file in `snapshots/`, or rewrites it if `ARREARS_BLESS=1`.
pub fn assert_snapshot(name: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots").join(name);
    if std::env::var("ARREARS_BLESS").is_ok_and(|value| value == "1") {
        fs::write(&path, actual).unwrap();
    }
    let expected = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(actual == expected, "{name} differs; ARREARS_BLESS=1 rewrites it as:\n{actual}");
}

fn hex(seed: usize) -> String {
    format!("{:016x}", (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

pub fn claim(number: usize, status: Status, reason: &str) -> Claim {
    let is_open = status == Status::NeedsMeasurement;
    Claim {
        id: ClaimId(format!("c-{}", hex(number))),
        rule: "unused-symbol".into(),
        lens: Lens::UnusedCode,
        locus: Locus::DeadCode,
        cause: Cause::NeverUsed,
        statement: format!("Nothing reaches the method `Cart.rebate_{number}`."),
        status,
        tier: if is_open { Some(Tier::C2) } else { (status == Status::Finding).then_some(Tier::C3) },
        reason: reason.into(),
        settled_by: is_open.then(|| "Find out whether that code ever asks for this name.".into()),
        action: ActionKind::DeleteSymbol,
        sites: vec![Site {
            kind: SiteKind::Symbol,
            file: format!("src/shop/cart_{number}.py"),
            symbol: Some(format!("Cart.rebate_{number}")),
            start_line: 40,
            end_line: 51,
            label: "method".into(),
        }],
        related: vec![],
        burden: Burden { files: 0.1, lines: 12, ..Burden::default() },
        safety_flags: vec![],
        resolved_flags: vec![],
        usage_evidence: UsageEvidence::StaticComplete,
        checks: vec![Check::new("text-search", CheckResult::Passed, "Searched 310 files for the name.")],
        owners: vec![],
        cautions: vec![],
        fix: None,
        copies: None,
        last_caller: None,
        upkeep: None,
    }
}

fn finding(rank: usize, claims: &[Claim]) -> Finding {
    let size = claims.len();
    let step = |claim: &Claim| format!("Delete `{}`", claim.sites[0].symbol.as_ref().unwrap());
    Finding {
        id: FindingId(format!("f-{}", hex(rank + 9000))),
        rank,
        title: format!("{} in src/shop", wording::count(size, "unused method")),
        lens: Lens::UnusedCode,
        locus: Locus::DeadCode,
        cause: Cause::NeverUsed,
        tier: Tier::C3,
        reason: "All 8 checks ran and none found a consumer.".into(),
        payoff: 12.0 * size as f64,
        upkeep: None,
        materiality: 10.12 * size as f64,
        burden: Burden { files: 0.1 * size as f64, lines: 12 * size as u32, ..Burden::default() },
        claims: claims.iter().map(|claim| claim.id.clone()).collect(),
        resolved_flags: vec![SafetyFlag::TestOnly],
        owners: vec!["@acme/shop".into()],
        action: Action {
            kind: ActionKind::DeleteSymbol,
            steps: claims.iter().map(step).collect(),
            side_effects: vec!["One test goes with it.".into()],
            validation: vec!["python -m pytest".into()],
            rollback: "Revert the commit.".into(),
            recovery: "Minutes.".into(),
        },
        activity: Some(Activity { commits: 12, bug_fixes: 1, authors: 3 }),
    }
}

pub fn collection() -> Collection {
    let kinds = [
        (13, Status::Finding, "All 8 checks ran and none found a consumer."),
        (40, Status::NeedsMeasurement, "A `getattr` at src/shop/hooks.py:12 could reach it."),
        (2, Status::NeedsMeasurement, "The decorator `@task` may register it."),
        (1, Status::NeedsMeasurement, "A file that could not be parsed names it."),
        (1200, Status::Retained, "It is declared API of the package `shop`."),
        (3, Status::Retained, "It is named at templates/cart.html:7."),
        (1, Status::Retained, "Kept: the billing job calls it."),
        (2, Status::Hint, "Code like this is often better left as it is."),
    ];
    let each = kinds.iter().flat_map(|&(count, status, reason)| std::iter::repeat_n((status, reason), count));
    let claims: Vec<_> = each.enumerate().map(|(n, (status, reason))| claim(n, status, reason)).collect();
    let clusters = [0..4, 4..7, 7..9, 9..10, 10..11, 11..12, 12..13];
    let gap = |n| Gap { file: format!("src/draft_{n}.py"), line: Some(3), reason: "Expected `:`.".into() };
    Collection {
        schema: Collection::SCHEMA.into(),
        scope: Scope::new(ScopeType::Project, "."),
        summary: Summary {
            not_analysed: Vec::new(),
            source_files: 2823,
            text_files: 310,
            symbols: 41_200,
            entry_points: 96,
            leads: 1262,
            retained: 1204,
            needs_measurement: 43,
            hints: 2,
            unvalidated: 0,
            confirmed: 13,
            findings: 7,
        },
        method: Method {
            lenses: vec![Lens::UnusedCode],
            closed_world: false,
            owner: None,
            order: Order::Payoff,
            weights: Weights::default(),
            languages: vec!["Python".into()],
            frameworks: vec!["Django".into(), "pytest".into()],
            external_evidence: Default::default(),
        },
        doubts: vec![Doubt {
            id: "q-7d41be0295c3a6f8".into(),
            question: "Does a name that src/shop/hooks.py computes ever stand for these?".into(),
            origin: "src/shop/hooks.py".into(),
            claims: claims[13..53].iter().map(|it| it.id.clone()).collect(),
            lines: claims[13..53].iter().map(|it| it.burden.lines).sum(),
        }],
        findings: clusters.into_iter().zip(1..).map(|(range, rank)| finding(rank, &claims[range])).collect(),
        claims,
        gaps: (1..4).map(gap).collect(),
        crossings: Vec::new(),
        new_cycles: Vec::new(),
        proof: None,
        judge: None,
        measured_findings: None,
    }
}

/// The same result, with `text` in every field that a repository can influence.
pub fn with_every_text(text: &str) -> Collection {
    let mut collection = collection();
    let text = || text.to_owned();
    collection.scope = Scope::new(ScopeType::File, text());
    collection.method.owner = Some(text());
    collection.doubts[0].question = text();
    collection.gaps = vec![Gap { file: text(), line: None, reason: text() }];
    collection.method.external_evidence.coverage = vec![text()];
    let (install, commands, output) = (vec![], vec![text()], Some(text()));
    let (outcome, detail) = (TrialOutcome::RedBaseline, text() + ".");
    collection.proof = Some(vec![Trial {
        install,
        commands,
        outcome,
        detail,
        output,
        runs: 1,
        proven: 0,
        refuted: 0,
        unproven: 1,
    }]);
    for claim in &mut collection.claims {
        claim.checks.push(Check { output: Some(text()), ..Check::new(PROOF, CheckResult::Refuted, text()) });
        (claim.statement, claim.reason, claim.settled_by) = (text(), text(), Some(text()));
        claim.cautions = vec![text()];
        (claim.sites[0].file, claim.sites[0].symbol, claim.checks[0].detail) = (text(), Some(text()), text());
    }
    for Finding { title, reason, owners, action, .. } in &mut collection.findings {
        (*title, *reason, *owners) = (text(), text(), vec![text()]);
        (action.steps, action.side_effects, action.validation) = (vec![text()], vec![text()], vec![text()]);
    }
    collection
}
