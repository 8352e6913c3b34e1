//! Up to three designs for a candidate, each a list of moves, and the choice between them.

mod concerns;
mod describe;
mod estimator;
mod gathering;
mod groups;
mod interface;
mod merit;
mod proposals;
mod rewiring;
mod simulation;
mod site;
mod splitting;

use std::cell::RefCell;

use arrears_model::Constraint::{self, *};
use arrears_model::wording::count;
use arrears_model::{
    Candidate, CauseType, Comparison, Design, Frame, Friction, Measure, ModuleLayout, MoveKind, Symptom,
    Touch,
};

use super::Ground;
use super::frame::Read;
use describe::Describer;
pub(super) use groups::groups;
use merit::{best, is_subset};
pub use proposals::Proposal;
use simulation::{Layout, Step};
pub use site::Rehearsal;
use site::Site;

/// What may stand in for a constraint that gives no design of its own.
fn spares(symptom: Symptom) -> &'static [Constraint] {
    match symptom {
        Symptom::Cycle => &[ClearOwnership, SharedAbstraction, InjectDependencies, Consolidate],
        Symptom::Forwarding | Symptom::Fragments => &[Consolidate, DirectApproach],
        Symptom::SharedState => &[InjectDependencies],
        _ => &[],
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
        match constraint {
            _ if self.symptom == Symptom::StalledMigration => Vec::new(),
            MostFlexible => vec![Self::split_by_concern],
            // Any other would be a part of that split.
            _ if self.symptom == Symptom::Overload => Vec::new(),
            SmallestInterface if self.symptom == Symptom::Forwarding => {
                vec![Self::go_direct, Self::hand_over]
            }
            SmallestInterface => vec![Self::hand_over, Self::go_direct],
            CommonestCaller => vec![Self::serve_the_commonest],
            HideTheMost => vec![Self::swallow_helpers, Self::merge],
            Consolidate => vec![Self::merge, Self::regroup],
            Facade => vec![Self::facade],
            SharedAbstraction => vec![Self::extract_shared],
            Seal => vec![Self::seal],
            DirectApproach => vec![Self::go_direct],
            PortsAndAdapters => vec![Self::add_ports],
            TestAtTheBoundary => vec![Self::one_seam],
            InjectDependencies | AdoptFrameworkPattern => vec![Self::inject],
            PureCore => vec![Self::purify],
            OneDomainModule => vec![Self::gather_domain, Self::merge],
            Events => vec![Self::announce],
            ClearOwnership => vec![Self::rehome],
            RightModel => vec![Self::gather_domain, Self::regroup, Self::merge],
            BoundaryAtTheSeam => vec![Self::seal, Self::extract_shared],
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
        (read, rehearsal): (Read, &dyn Rehearsal),
    ) -> Contest {
        let site = Site::new(self, candidate, lead, frame, touches).surveyed(rehearsal);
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
            rehearsal,
        };
        let forbids_cycles = site.structure.modules[site.centre()]
            .language
            .is_some_and(|it| site.structure.facts.language(it).forbids_import_cycles);
        let can_be_built =
            |design: &Design| !forbids_cycles || !design.worsens.contains(&Measure::ModulesInCycles);

        // Where the source is rewritten, what stops a patch of moves stops a person too.
        let is_refused = |design: &Design| {
            let has_imports = site
                .structure
                .facts
                .language_of(site.files[0])
                .is_some_and(|it| matches!(it.modules, ModuleLayout::Sibling(_)));
            let only_moves = design.moves.iter().all(|it| {
                matches!(it.kind, MoveKind::Move | MoveKind::Split | MoveKind::Merge | MoveKind::Hide)
            });
            !design.has_patch && only_moves && (has_imports || site.symptom == Symptom::Overload)
        };
        let refusals = RefCell::new(Vec::new());
        let attempt = |constraint: Constraint, taken: &[Option<(Vec<Step>, Design)>]| {
            let plans = site.plans(constraint).into_iter().filter(|_| site.unparsed_language().is_none());
            let plans = plans.map(|plan| plan(&site)).filter(|it| !it.is_empty());
            let is_thorough = matches!(constraint, SmallestInterface | HideTheMost);
            let plans = plans
                .map(|it| if constraint == MostFlexible { it } else { site.tidy(&today, it, is_thorough) });
            let designs = plans
                .filter(|it| is_new(it, taken))
                .map(|steps| (describer.design(&[constraint], &steps), steps));
            let mut designs = designs.filter(|it| can_be_built(&it.0) && site.is_worthwhile(&it.0, measure));
            let is_offered = |(design, _): &(Design, _)| {
                let obstacle = design.patch_obstacle.iter().filter(|_| is_refused(design));
                refusals.borrow_mut().extend(obstacle.map(|it| format!("`{constraint}` is left out: {it}.")));
                !is_refused(design) && !taken.iter().flatten().any(|other| is_subset(design, &other.1))
            };
            designs.find(is_offered).map(|(design, steps)| (steps, design))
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
                _ if site.unparsed_language().is_some() => "moves code that cannot be parsed",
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
            let unused = spares(lead.symptom).iter().filter(|own| {
                slots[at].is_none()
                    && !frame.slots.contains(own)
                    && !slots.iter().flatten().any(|(_, it)| it.constraints.contains(own))
            });
            let spares = Vec::from_iter(unused.filter_map(|&it| attempt(it, &slots)));
            let pick = best(spares.iter().map(|it| &it.1)).map(|it| it.constraints[0]);
            if let Some(spare) = spares.into_iter().find(|it| Some(it.1.constraints[0]) == pick) {
                substitutions.push(format!(
                    "`{usual}` gains too little here, so `{}` takes its place.",
                    spare.1.constraints[0]
                ));
                slots[at] = Some(spare);
            }
        }
        let all = Vec::from_iter(slots.into_iter().flatten());
        let is_part = |own: &Design| {
            own.rationale.is_none()
                && all.iter().any(|other| is_subset(own, &other.1) && !is_subset(&other.1, own))
        };
        let mut made = Vec::from_iter(all.iter().filter(|it| !is_part(&it.1)).cloned());
        substitutions.extend(refusals.take().into_iter().take(usize::from(made.is_empty())));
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
        let hybrids = Vec::from_iter(hybrids.filter(|it| {
            can_be_built(it)
                && !is_refused(it)
                && made.iter().all(|own| it.leverage > own.1.leverage || !it.id.contains(&own.1.id))
        }));
        let nothing = Design { id: "nothing".to_owned(), ..describer.design(&[], &[]) };
        let designs = Vec::from_iter(made.into_iter().map(|it| it.1).chain(hybrids).chain([nothing]));
        let (recommended, reason) = site.recommend(&designs, measure, candidate, lead);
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
