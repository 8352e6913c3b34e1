//! Grading: from a draft and its evidence to a status and a tier.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrears_model::{
    Applicability, Autofix, Check, CheckResult, Claim, ClaimId, Facts, Lens, Node, NodeId, Rewrite,
    SafetyFlag, Status, Tier, UsageEvidence, wording,
};

use crate::evidence::{Effect, Evidence};
use crate::graded::Graded;
use crate::ids::fingerprint;
use crate::liveness::{Liveness, State};
use crate::question::Question;
use crate::rules::{Basis, Case, Draft, Method};
use crate::shape_checks::{self, ShapeCheck, ShapeEvidence, WORTH};
use crate::{answers, cautions, checks, second_source, sites, topics};

/// The check that a person's answer is recorded as.
const SETTLED: &str = "settled";

pub fn id(draft: &Draft) -> ClaimId {
    let subject =
        draft.sites.first().map_or(["", ""], |site| [&site.file, site.symbol.as_deref().unwrap_or_default()]);
    ClaimId(fingerprint('c', &[draft.rule.name, subject[0], subject[1], &draft.distinction]))
}

pub fn grade(liveness: &Liveness, draft: Draft) -> Graded {
    let mut claim = Claim {
        id: id(&draft),
        rule: draft.rule.name.to_owned(),
        lens: draft.rule.lens,
        locus: draft.rule.lens.locus(),
        cause: draft.cause,
        statement: draft.statement,
        status: Status::Unvalidated,
        tier: None,
        reason: "The checks failed on it, which is a fault in arrears.".to_owned(),
        settled_by: None,
        action: draft.rule.action,
        fix: None,
        sites: draft.sites,
        related: draft.related,
        burden: draft.burden,
        safety_flags: Vec::new(),
        resolved_flags: Vec::new(),
        usage_evidence: UsageEvidence::None,
        checks: Vec::new(),
        owners: Vec::new(),
        cautions: Vec::new(),
        copies: None,
        last_caller: None,
        upkeep: None,
    };
    let mut case = draft.case.unwrap_or_default();
    claim.copies = case.copies.take();
    let mut waiting = None;
    let outcome = catch_unwind(AssertUnwindSafe(|| match draft.rule.method {
        Method::Reach { .. } => {
            waiting = grade_reach(liveness, draft.node, draft.basis, &mut claim);
            second_source::weigh_telemetry(liveness, draft.node, draft.basis, &mut claim);
        }
        Method::Shape { checks, .. } => grade_shape(liveness, draft.node, checks, &mut case, &mut claim),
    }));
    if outcome.is_err() {
        (claim.status, claim.tier) = (Status::Unvalidated, None);
    }
    if let Some(reason) =
        case.others.iter().chain([&draft.node]).find_map(|&it| liveness.kept.get(&(claim.lens, it)))
    {
        claim.retain(checks::KEEP, reason.clone());
    }
    if claim.status == Status::Finding
        && matches!(claim.lens, Lens::UnusedCode | Lens::UnusedResources)
        && claim.is_removal()
    {
        claim.cautions = cautions::on_deleting(liveness, draft.node);
    }
    let rewrites = case.rewrites.unwrap_or_else(|| match draft.rule.method {
        Method::Shape { obstacle, .. } if !claim.is_removal() => Err(obstacle.to_owned()),
        _ => Ok(Vec::new()),
    });
    claim.fix = Some(fix(&rewrites));
    Graded {
        rewrites: rewrites.unwrap_or_default(),
        rule: draft.rule,
        node: draft.node,
        claim,
        subject: case.subject,
        steps: case.steps,
        user: waiting.as_ref().and_then(|it| it.1),
        question: waiting.map(|it| it.0),
        is_selected: true,
    }
}

fn fix(rewrites: &Result<Vec<Rewrite>, String>) -> Autofix {
    let applicability = match rewrites {
        Ok(all) if all.iter().all(|it| matches!(it, Rewrite::Move { .. })) => Applicability::Safe,
        Ok(_) => Applicability::NeedsReview,
        Err(_) => Applicability::Manual,
    };
    Autofix { applicability, obstacle: rewrites.as_ref().err().cloned() }
}

fn grade_shape(
    liveness: &Liveness,
    node: NodeId,
    checks: &[&ShapeCheck],
    case: &mut Case,
    claim: &mut Claim,
) {
    let facts = liveness.facts;
    let mut seen = case.others.iter().chain([&node]).flat_map(|&it| liveness.evidence_on(it));
    let kept = seen.find(|it| checks::ALL[it.check].name == checks::KEEP && checks::covers_every_lens(it));
    let kept = kept.map(|it| ShapeEvidence { at: it.at, ..shape_checks::KEEP.refutes(it.saw(facts)) });
    let worth = checks.iter().find(|it| it.name == WORTH.name).map(|it| {
        let step = case.steps.first().map_or("", String::as_str);
        it.hints("Code like this is often better left as it is.", format!("{step}."))
    });
    let mut evidence: Vec<_> = kept.into_iter().chain(case.evidence.drain(..)).chain(worth).collect();
    evidence.sort_by_key(|it| {
        (it.effect != Effect::Refutes, it.effect != Effect::Hints, it.effect != Effect::Blocks)
    });

    let record = |check: &ShapeCheck| {
        let (result, detail) = match evidence.iter().find(|it| it.check == check.name) {
            Some(evidence) => (evidence.effect.result(), evidence.saw.clone()),
            None => (CheckResult::Passed, check.searched.to_owned()),
        };
        Check::new(check.name, result, detail)
    };
    claim.checks = std::iter::once(&shape_checks::KEEP).chain(checks.iter().copied()).map(record).collect();
    claim.usage_evidence = match () {
        _ if claim.copies.is_some() => UsageEvidence::NotApplicable,
        _ if evidence.iter().any(|it| it.effect.is_a_gap()) => UsageEvidence::StaticPartial,
        _ => UsageEvidence::StaticComplete,
    };
    let Some(strongest) = evidence.first() else {
        (claim.status, claim.tier) = (Status::Finding, Some(Tier::C3));
        claim.reason = format!("All {} checks ran, and none found a reason for it.", claim.checks.len());
        return;
    };
    claim.related.extend(strongest.at.map(|at| sites::line(facts, at.file, at.line, "evidence")));
    let other = claim.sites.get(1).filter(|_| claim.copies.is_some()).map(sites::lines_of);
    claim.reason = match strongest.at.map(|at| facts.place(at)).or(other) {
        Some(place) => wording::with_place(strongest.saw.clone(), &place),
        None => strongest.saw.clone(),
    };
    if strongest.effect == Effect::Refutes {
        claim.status = Status::Retained;
        return;
    }
    (claim.status, claim.tier) = match strongest.effect {
        // Evidence would not settle it, so its doubts are not worth anyone's time.
        Effect::Hints => (Status::Hint, None),
        Effect::Blocks => (Status::NeedsMeasurement, Some(Tier::C1)),
        _ => (Status::NeedsMeasurement, Some(Tier::C2)),
    };
    claim.settled_by = Some(strongest.settled_by.clone());
    claim.safety_flags = evidence.iter().filter_map(|it| it.effect.flag()).collect();
    claim.safety_flags.sort_unstable();
    claim.safety_flags.dedup();
}

/// A piece of evidence, with what it does to this particular claim.
struct Point<'a> {
    evidence: &'a Evidence,
    effect: Effect,
    saw: String,
    /// The code that it is about, if that is not the item but uses it.
    user: Option<NodeId>,
}

/// For an item that may be unused: the question that it waits for, and the user through which it does so.
fn grade_reach(
    liveness: &Liveness,
    node: NodeId,
    basis: Basis,
    claim: &mut Claim,
) -> Option<(Question, Option<NodeId>)> {
    let facts = liveness.facts;
    let points = points(liveness, node, basis);
    claim.checks = record(facts, node, &points);
    claim.usage_evidence = match basis {
        Basis::Evident => UsageEvidence::NotApplicable,
        _ if points.iter().any(|it| it.effect.is_a_gap()) => UsageEvidence::StaticPartial,
        _ => UsageEvidence::StaticComplete,
    };
    if let Some(refutation) = points.iter().find(|point| point.effect == Effect::Refutes) {
        claim.related.extend(place(facts, refutation.evidence));
        (claim.status, claim.reason) = (Status::Retained, refutation.saw.clone());
        return None;
    }

    claim.safety_flags = points.iter().filter_map(|it| it.effect.flag()).collect();
    let is_test_only = matches!(basis, Basis::Unused(State::TestOnly { .. }));
    claim.safety_flags.extend(is_test_only.then_some(SafetyFlag::TestOnly));
    claim.safety_flags.sort_unstable();
    claim.safety_flags.dedup();
    claim.resolved_flags.extend((basis == Basis::OwnTestsOnly).then_some(SafetyFlag::TestOnly));

    let blocker = points.iter().find(|point| point.effect == Effect::Blocks);
    (claim.status, claim.tier) =
        (Status::NeedsMeasurement, Some(if blocker.is_some() { Tier::C1 } else { Tier::C2 }));
    if let Some(doubt) = blocker.or(points.first()) {
        claim.related.extend(place(facts, doubt.evidence));
        (claim.reason, claim.settled_by) = (doubt.saw.clone(), Some(doubt.evidence.settled_by(facts)));
        let question = || (Question::raised_by(facts, doubt.evidence, node), points[0].user);
        return matches!(basis, Basis::Unused(_)).then(question);
    } else if is_test_only {
        let test =
            liveness.test_of(node).map(|at| format!(", as at {}", facts.place(at))).unwrap_or_default();
        claim.reason = format!(
            "Only tests reach it{test}. They also exercise other code, so they cannot simply go with it."
        );
        claim.settled_by =
            Some("Decide whether the tests need it. If they do, move it among them.".to_owned());
        return Some((Question::of(&topics::TESTS), liveness.test_only_user(node)));
    } else if matches!(basis, Basis::Unused(State::Refuted | State::Doubted)) {
        // Reachability says that it may be in use, so the lack of a reason must not make it a finding.
        (claim.tier, claim.reason) =
            (Some(Tier::C1), "It may be reachable, but no check could say how.".to_owned());
        claim.settled_by = Some("Search the repository for its name.".to_owned());
    } else {
        (claim.status, claim.tier) = (Status::Finding, Some(Tier::C3));
        claim.reason = match basis {
            Basis::OwnTestsOnly => "Only its own tests reach it, and they exercise nothing else.".to_owned(),
            Basis::Unchanged { .. } => {
                "The flag is a literal, and nothing assigns to it or could reach it by name.".to_owned()
            }
            Basis::Evident => {
                "Its own package does not use it, and the one that does has no declaration.".to_owned()
            }
            Basis::Unused(_) => format!("All {} checks ran, and none found a consumer.", claim.checks.len()),
        };
        let mut items = std::iter::once(node).chain(facts.contents(node));
        let freed = &liveness.settled.freed;
        if let Some(answer) = (!freed.is_empty()).then(|| items.find_map(|it| freed.get(&it))).flatten() {
            claim.reason =
                format!("No check found a consumer, and what was in doubt is settled {}", answer.word());
            claim.checks.push(Check::new(SETTLED, CheckResult::Passed, format!("Unused {}", answer.word())));
        }
    }
    None
}

/// The evidence that bears on a claim, best first, one piece for each meaning.
fn points<'a>(liveness: &'a Liveness, node: NodeId, basis: Basis) -> Vec<Point<'a>> {
    let facts = liveness.facts;
    let is_keep = |evidence: &Evidence| checks::ALL[evidence.check].name == checks::KEEP;
    let mut found = liveness.evidence_on(node);
    if matches!(basis, Basis::Unused(State::Doubted | State::TestOnly { doubted: true })) {
        // Beside a doubt about the file, those about its classes say more. Alone, they are inherited below.
        if let (Node::File(file), false) = (facts.graph.node(node), found.is_empty()) {
            let items = facts.file(file).symbol_ids().filter(|&it| facts.symbol(it).kind.is_type());
            let on_items = items.flat_map(|it| liveness.evidence_on(facts.graph.symbol(it)));
            found.extend(on_items.filter(|it| facts.file_of(it.source).is_some_and(|from| from != file)));
        }
        answers::leave_open(liveness, node, &mut found);
        // Code that is in doubt still uses it.
        found.retain(|_| !liveness.settled.unused.contains(&node));
    }
    if let Basis::Unchanged { within } = basis {
        found.extend(liveness.evidence_on(within).into_iter().filter(|it| is_keep(it)));
    }
    let effect_of = |evidence: &Evidence| match (basis, evidence.meaning.effect) {
        (Basis::Evident, _) if !checks::covers_every_lens(evidence) => None,
        (Basis::Evident | Basis::Unchanged { .. }, _) if is_keep(evidence) => Some(Effect::Refutes),
        // What would be a use of the flag is here a chance to change it.
        (Basis::Unchanged { .. }, Effect::Refutes) => Some(Effect::Flags(SafetyFlag::HiddenConsumer)),
        (Basis::Unused(State::Refuted), Effect::Refutes) => {
            liveness.is_certain(evidence, node).then_some(Effect::Refutes)
        }
        // Evidence can stand on a dead member, waiting for a container that never came alive.
        (
            Basis::Evident
            | Basis::OwnTestsOnly
            | Basis::Unused(State::Dead | State::TestOnly { doubted: false }),
            _,
        ) => None,
        // The consumer is real, but is itself in doubt or a test.
        (Basis::Unused(_), Effect::Refutes) => None,
        (_, effect) => Some(effect),
    };
    found.sort_by_key(|evidence| evidence.check);

    let mut points: Vec<Point> = Vec::new();
    for evidence in found {
        let is_new = !points.iter().any(|point| std::ptr::eq(point.evidence.meaning, evidence.meaning));
        if let Some(effect) = effect_of(evidence).filter(|_| is_new) {
            points.push(Point { evidence, effect, saw: evidence.saw(facts), user: None });
        }
    }
    let is_doubted = matches!(basis, Basis::Unused(State::Doubted | State::TestOnly { doubted: true }));
    if let Some((referrer, origin)) =
        liveness.inherited_doubt(node).filter(|_| is_doubted && points.is_empty())
    {
        points.extend(inherited(facts, node, referrer, origin));
    }
    points
}

fn inherited<'a>(facts: &Facts, node: NodeId, referrer: NodeId, origin: &'a Evidence) -> Vec<Point<'a>> {
    let doubt = Point { evidence: origin, effect: origin.meaning.effect, saw: origin.saw(facts), user: None };
    // A doubt about a file is a doubt about what is in it, and the other way round.
    let is_same_item = referrer == origin.source
        || facts.holders(referrer).any(|it| it == node)
        || facts.file_of(origin.subject) == facts.file_of(node)
            && !matches!(facts.graph.node(node), Node::Symbol(_));
    let Some(site) = sites::of(facts, referrer).filter(|_| !is_same_item) else { return vec![doubt] };
    let user = site
        .symbol
        .as_ref()
        .map_or(site.file.clone(), |name| format!("`{name}` at {}:{}", site.file, site.start_line));
    let saw = format!("Only code that is itself in doubt uses it, such as {user}.");
    vec![
        Point {
            evidence: origin,
            effect: Effect::Flags(SafetyFlag::IndirectConsumer),
            saw,
            user: Some(referrer),
        },
        doubt,
    ]
}

/// What each check that applies saw, or else what it searched.
fn record(facts: &Facts, node: NodeId, points: &[Point]) -> Vec<Check> {
    let results = checks::ALL.iter().enumerate().filter_map(|(position, check)| {
        let own = || points.iter().filter(|point| point.evidence.check == position);
        let (result, detail) = match own().find(|point| point.effect == Effect::Refutes).or(own().next_back())
        {
            Some(point) if point.effect == Effect::Refutes => (CheckResult::Refuted, point.saw.clone()),
            Some(point) if point.effect == Effect::Blocks => (CheckResult::Skipped, point.saw.clone()),
            Some(_) => {
                (CheckResult::Flagged, own().map(|point| point.saw.as_str()).collect::<Vec<_>>().join(" "))
            }
            None if (check.applies_to)(facts.graph.node(node))
                || check.name == checks::CONSUMERS.name && facts.observations.has_consumers =>
            {
                (CheckResult::Passed, check.searched.to_owned())
            }
            None => return None,
        };
        Some(Check::new(check.name, result, detail))
    });
    results.collect()
}

fn place(facts: &Facts, evidence: &Evidence) -> Option<arrears_model::Site> {
    evidence.at.map(|at| sites::line(facts, at.file, at.line, "evidence"))
}
