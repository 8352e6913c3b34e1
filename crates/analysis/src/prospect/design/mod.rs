//! Three designs for a candidate, each a list of moves, and the choice between them.

mod describe;
mod estimator;
mod gathering;
mod groups;
mod proposals;
mod rewiring;
mod simulation;
mod site;
mod splitting;

use std::cmp::Reverse;

use arrears_model::Constraint::{self, *};
use arrears_model::wording::count;
use arrears_model::{
    Candidate, CauseType, Comparison, Design, Frame, Friction, FrictionType, Measure, MoveKind, Symptom,
    Touch,
};

use super::Ground;
use super::frame::Read;
use describe::Describer;
pub(super) use groups::groups;
pub use proposals::Proposal;
use simulation::{Layout, Step};
pub use site::HistoryQuery;
use site::Site;
use splitting::First;

/// What may stand in for a constraint that gives no design of its own.
fn spares(kind: FrictionType) -> &'static [Constraint] {
    match kind {
        FrictionType::Other => &[BoundaryAtTheSeam, CommonestCaller, ClearOwnership, PureCore],
        FrictionType::TestabilityBarrier => {
            &[CommonestCaller, SharedAbstraction, PortsAndAdapters, MostFlexible]
        }
        FrictionType::ShallowModules => &[Consolidate, DirectApproach, ClearOwnership, Facade],
        _ => &[
            ClearOwnership,
            SharedAbstraction,
            InjectDependencies,
            OneDomainModule,
            Consolidate,
            Facade,
            MostFlexible,
            CommonestCaller,
        ],
    }
}

pub struct Contest {
    /// Ending with Do Nothing.
    pub designs: Vec<Design>,
    pub comparison: Comparison,
    /// How many of the proposed moves could not be made.
    pub dropped: usize,
}

impl Site<'_> {
    /// The plans that would meet a constraint, the most fitting first.
    fn plans(&self, constraint: Constraint) -> Vec<fn(&Self) -> Vec<Step>> {
        let seam = |site: &Self| site.split_by_concern(First::Busiest, 0, 1);
        let is_overload = self.symptom == Symptom::Overload;
        match constraint {
            SmallestInterface if is_overload => vec![|site| site.split_by_concern(First::Narrowest, 0, 1)],
            SmallestInterface if self.symptom == Symptom::Forwarding => {
                vec![Self::go_direct, Self::hand_over]
            }
            SmallestInterface => vec![Self::hand_over, Self::go_direct],
            CommonestCaller if self.symptom == Symptom::Patching => {
                vec![|site| site.inject().into_iter().take(1).collect()]
            }
            CommonestCaller => vec![Self::serve_the_commonest],
            HideTheMost => vec![Self::swallow_helpers, Self::merge],
            MostFlexible => vec![|site| site.split_by_concern(First::Largest, 0, 4), |site| {
                site.split_by_concern(First::Largest, 1, 1)
            }],
            Consolidate => vec![Self::merge, Self::regroup, Self::merge_the_pair],
            Facade => vec![Self::facade],
            SharedAbstraction => vec![Self::extract_shared],
            Seal => vec![Self::seal, Self::regroup],
            DirectApproach => vec![Self::go_direct, Self::hand_over],
            PortsAndAdapters => vec![Self::add_ports],
            TestAtTheBoundary => vec![Self::one_seam],
            InjectDependencies | AdoptFrameworkPattern => vec![Self::inject],
            PureCore => vec![Self::purify],
            OneDomainModule => vec![Self::gather_domain, Self::merge],
            Events => vec![Self::announce],
            ClearOwnership => vec![Self::rehome],
            RightModel => vec![Self::gather_domain, Self::regroup, Self::merge],
            BoundaryAtTheSeam if is_overload => {
                vec![seam, |site| site.split_by_concern(First::Busiest, 1, 1)]
            }
            BoundaryAtTheSeam => vec![Self::seal, Self::extract_shared, seam],
            FrameworkOnly => vec![Self::announce, Self::inject],
        }
    }

    fn deciding_measure(&self) -> Measure {
        match self.symptom {
            Symptom::CoChange | Symptom::Scattering if !self.replay.is_empty() => Measure::ModulesPerCommit,
            Symptom::Overload if !self.replay.is_empty() => Measure::LinesPerCommit,
            Symptom::Overload => Measure::LargestModule,
            Symptom::Cycle => Measure::Cycles,
            Symptom::Patching => Measure::HardWiredUses,
            Symptom::RepeatedSequence | Symptom::SharedState => Measure::CrossModuleReferences,
            _ => Measure::CrossModuleEdges,
        }
    }
}

impl Ground<'_> {
    /// `proposals` go with the slots of the frame. Where one is lacking or comes to nothing, a plan fills its slot.
    pub fn designs(
        &self,
        candidate: &Candidate,
        lead: &Friction,
        frame: &Frame,
        (touches, proposals): (&[Touch], &[Option<Proposal>]),
        read: Read,
    ) -> Contest {
        let site = Site::new(self, candidate, lead, frame, touches);
        let today = Layout::of(&site);
        let (before, measure) = (today.figures(), site.deciding_measure());
        let describer = Describer {
            site: &site,
            today: &today,
            before,
            measure,
            frame,
            cause: lead.root_cause.as_ref().map(|it| it.kind),
            read,
        };
        let forbids_cycles = site.structure.modules[site.centre()]
            .language
            .is_some_and(|it| site.structure.facts.language(it).forbids_import_cycles);
        let can_be_built =
            |design: &Design| !forbids_cycles || !design.worsens.contains(&Measure::ModulesInCycles);

        let attempt = |constraint: Constraint, taken: &[Option<(Vec<Step>, Design)>]| {
            let is_thorough = matches!(constraint, SmallestInterface | HideTheMost);
            let plans =
                site.plans(constraint).into_iter().map(|plan| plan(&site)).filter(|it| !it.is_empty());
            let plans = plans.chain(is_thorough.then(Vec::new)).map(|it| site.tidy(&today, it, is_thorough));
            let mut designs = plans
                .filter(|it| !it.is_empty() && is_new(it, taken))
                .map(|steps| (describer.design(&[constraint], &steps), steps));
            // An edit to a fiftieth of an overloaded file leaves it as it is.
            let is_trivial = |it: &Design| {
                site.symptom == Symptom::Overload && 50 * it.lines_changed < site.lines(&site.items)
            };
            designs
                .find(|it| can_be_built(&it.0) && !is_trivial(&it.0))
                .map(|(design, steps)| (steps, design))
        };
        let (mut slots, mut dropped, mut substitutions) = (vec![None; frame.slots.len()], 0, Vec::new());
        let proposed = frame.slots.iter().zip(proposals).enumerate();
        for (at, constraint, proposal) in
            proposed.filter_map(|(at, (own, it))| Some((at, *own, it.as_ref()?)))
        {
            let (steps, lost) = site.steps_of(&today, &proposal.moves);
            let mut design = describer.design(&[constraint], &steps);
            dropped += lost;
            let fault = match () {
                _ if steps.is_empty() => "has no move that can be made",
                _ if !is_new(&steps, &slots) => "has the same moves as another",
                _ if !can_be_built(&design) => "adds an import cycle, which Go forbids",
                _ => {
                    design.rationale = Some(proposal.rationale.clone());
                    design.trade_offs.extend(proposal.trade_offs.iter().cloned());
                    design.trade_offs.extend((lost > 0).then(|| {
                        format!("It is simulated without {} that could not be made.", count(lost, "move"))
                    }));
                    slots[at] = Some((steps, design));
                    continue;
                }
            };
            substitutions.push(format!("The judge's design for `{constraint}` {fault}, so it is left out."));
        }
        for (at, &constraint) in frame.slots.iter().enumerate() {
            slots[at] = slots[at].take().or_else(|| attempt(constraint, &slots));
        }
        for (at, usual) in frame.slots.iter().enumerate() {
            // If none of the three helps, the last gives way to one that does.
            let is_last_hope = at + 1 == slots.len() && !slots.iter().flatten().any(|it| is_sound(&it.1));
            if slots[at].is_some() && !is_last_hope {
                continue;
            }
            let unused = spares(lead.kind)
                .iter()
                .filter(|own| !slots.iter().flatten().any(|(_, it)| it.constraints.contains(own)));
            let spares = Vec::from_iter(unused.filter_map(|&it| attempt(it, &slots)));
            let designs = || spares.iter().map(|it| &it.1);
            let any = designs()
                .find(|it| !it.improves.is_empty())
                .or(designs().next())
                .filter(|_| slots[at].is_none());
            let pick = best(designs()).or(any).map(|it| it.constraints[0]);
            let why = if slots[at].is_some() {
                format!("does not lower the {}", measure.title())
            } else {
                "finds no moves of its own here".to_owned()
            };
            match spares.into_iter().find(|it| Some(it.1.constraints[0]) == pick) {
                Some(spare) => {
                    substitutions
                        .push(format!("`{usual}` {why}, so `{}` takes its place.", spare.1.constraints[0]));
                    slots[at] = Some(spare);
                }
                None => substitutions
                    .extend(slots[at].is_none().then(|| format!("`{usual}` {why}, and nor does any other."))),
            }
        }
        let mut made = Vec::from_iter(slots.into_iter().flatten());
        made.iter_mut().zip(["a", "b", "c"]).for_each(|((_, design), id)| id.clone_into(&mut design.id));

        let pairs = made
            .iter()
            .enumerate()
            .flat_map(|(at, one)| made[at + 1..].iter().map(move |other| (one, other)));
        let hybrids = pairs.filter(|(one, other)| are_independent(&one.1, &other.1)).map(|(one, other)| {
            let steps = Vec::from_iter(essence(&one.0).chain(essence(&other.0)).cloned());
            let design = describer
                .design(&[one.1.constraints[0], other.1.constraints[0]], &site.tidy(&today, steps, false));
            Design { id: format!("{}+{}", one.1.id, other.1.id), ..design }
        });
        let hybrids = Vec::from_iter(hybrids.filter(can_be_built));
        let nothing = Design { id: "nothing".to_owned(), ..describer.design(&[], &[]) };
        let designs = Vec::from_iter(made.into_iter().map(|it| it.1).chain(hybrids).chain([nothing]));
        let (recommended, reason) = recommend(&designs, measure, candidate);
        let comparison = Comparison {
            deciding_measure: measure,
            replayed_commits: site.replay.len(),
            chosen: recommended.clone(),
            recommended,
            reason,
            substitutions,
        };
        Contest { designs, comparison, dropped }
    }
}

fn is_new(steps: &[Step], taken: &[Option<(Vec<Step>, Design)>]) -> bool {
    !taken.iter().flatten().any(|(other, _)| other == steps || essence(other).eq(essence(steps)))
}

/// The steps besides hiding, which follows from them.
fn essence(steps: &[Step]) -> impl Iterator<Item = &Step> {
    steps.iter().filter(|it| !matches!(it, Step::Hide { .. }))
}

/// No symbol or module that one of them changes is changed by the other.
fn are_independent(one: &Design, other: &Design) -> bool {
    let parts = |design: &Design| {
        let moves = design.moves.iter().filter(|it| it.kind != MoveKind::Hide);
        Vec::from_iter(
            moves
                .flat_map(|it| it.symbols.iter().chain(it.to.iter().filter(|_| it.kind != MoveKind::Move)))
                .cloned(),
        )
    };
    let (own, theirs) = (parts(one), parts(other));
    let merges = [one, other].iter().flat_map(|it| &it.moves).any(|it| it.kind == MoveKind::Merge);
    !merges && !own.is_empty() && !theirs.is_empty() && !own.iter().any(|it| theirs.contains(it))
}

fn is_sound(design: &Design) -> bool {
    design.leverage > 0.0 && !design.worsens.contains(&Measure::Cycles)
}

/// The sound one that most helps. Among those within a third of it, the root cause, the effort and the other measures decide.
fn best<'d>(designs: impl Iterator<Item = &'d Design>) -> Option<&'d Design> {
    let sound = Vec::from_iter(designs.filter(|it| is_sound(it)));
    let most = sound.iter().map(|it| it.leverage).fold(0.0, f64::max);
    let standing = |it: &&Design| {
        let balance = it.improves.len() as i64 - it.worsens.len() as i64;
        (
            it.addresses_root_cause == Some(true),
            Reverse(it.effort),
            balance,
            (it.leverage * 100.0) as i64,
            Reverse(it.lines_changed),
        )
    };
    sound.into_iter().rev().filter(|it| 3.0 * it.leverage >= 2.0 * most).max_by_key(standing)
}

fn recommend(designs: &[Design], measure: Measure, candidate: &Candidate) -> (String, String) {
    let best = |parts: usize| best(designs.iter().filter(|it| it.constraints.len() == parts));
    let title = measure.title();
    let Some(single) = best(1) else {
        return ("nothing".to_owned(), format!("No design lowers the {title} without adding a cycle."));
    };
    if candidate.track_only {
        return ("nothing".to_owned(), "It changes too seldom to repay a redesign.".to_owned());
    }
    // Twice the work has to buy clearly more.
    let chosen = best(2).filter(|it| it.leverage >= 1.5 * single.leverage).unwrap_or(single);
    let [before, after] = [chosen.before, chosen.after].map(|it| it.show(measure));
    let cause = if chosen.addresses_root_cause == Some(true) { ", addresses the root cause," } else { "" };
    (
        chosen.id.clone(),
        format!(
            "It takes the {title} from {before} to {after}{cause} and adds no pair of modules that use each other."
        ),
    )
}

/// The moves that remove a kind of cause.
fn remedies(cause: CauseType) -> &'static [MoveKind] {
    match cause {
        CauseType::MissingPattern => &[MoveKind::Invert, MoveKind::Wrap],
        CauseType::WrongAbstraction => &[MoveKind::Merge, MoveKind::Inline, MoveKind::Move, MoveKind::Split],
        CauseType::AbsentBoundary => &[MoveKind::Split, MoveKind::Route, MoveKind::Invert],
        CauseType::MisalignedOwnership => &[MoveKind::Move, MoveKind::Merge],
        CauseType::Other => &[],
    }
}
