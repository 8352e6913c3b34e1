//! What a new interface must respect, and which three constraints the designs get.

use arrears_model::Constraint::*;
use arrears_model::wording::count;
use arrears_model::{
    Candidate, CauseType, Constraint, Excerpt, Frame, Friction, FrictionType, Location, RootCause,
};

use super::Ground;

const SKETCHED: usize = 6;

/// The text of a file.
pub type Read<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Ground<'_> {
    pub fn frame(&self, candidate: &Candidate, lead: &Friction, read: Read) -> Frame {
        let (structure, files) = (&self.structure, self.ids(&candidate.files));
        let items = self.items_in(&files);
        let (callers, published) = (
            self.callers(&files, &items),
            Vec::from_iter(items.iter().copied().filter(|&it| structure.items[it].is_published)),
        );
        let patched = Vec::from_iter(items.iter().copied().filter(|it| structure.patches.contains_key(it)));
        let used = super::commonest(callers.values().flatten().copied());
        let constraints = [
            (!used.is_empty()).then(|| {
                format!(
                    "{} must still get {}.",
                    count(callers.len(), "other file"),
                    self.some_of(used.iter().copied())
                )
            }),
            (!published.is_empty()).then(|| {
                format!("What is published must keep its import path: {}.", self.some_of(published))
            }),
            (!patched.is_empty())
                .then(|| format!("Tests that patch {} have to change with it.", self.some_of(patched))),
            files
                .iter()
                .find_map(|&it| structure.facts.language_of(it).filter(|it| it.forbids_import_cycles))
                .map(|it| format!("{} allows no import cycle.", it.title)),
        ];
        let mut shown = Vec::new();
        self.heart_of(lead)
            .into_iter()
            .take(SKETCHED / 2)
            .chain(used)
            .for_each(|it| shown.extend((!shown.contains(&it)).then_some(it)));
        let sketch = shown.into_iter().filter_map(|it| {
            let symbol = structure.facts.symbol(structure.items[it].symbol?);
            let (text, first) = (read(structure.path(symbol.file))?, symbol.extent.start_line);
            // The extent starts with its comments.
            let is_head = |line: &str| {
                line.contains(symbol.name.as_str()) && !line.trim_start().starts_with(['/', '*', '#', '@'])
            };
            let offset = text
                .lines()
                .skip(first as usize - 1)
                .take(symbol.extent.lines() as usize)
                .position(is_head)?;
            self.excerpt(Location { file: symbol.file, line: first + offset as u32 }, read)
        });
        let (slots, overrides) = slots(lead.kind, lead.root_cause.as_ref());
        Frame {
            candidate: candidate.id.clone(),
            constraints: constraints.into_iter().flatten().collect(),
            pinned: Vec::new(),
            dependency_category: candidate.dependency_category,
            testing: candidate.dependency_category.testing().to_owned(),
            sketch: sketch.take(SKETCHED).collect(),
            slots: slots.into(),
            overrides,
        }
    }

    pub(super) fn excerpt(&self, at: Location, read: Read) -> Option<Excerpt> {
        let path = self.structure.path(at.file);
        let code =
            read(path)?.lines().nth((at.line as usize).checked_sub(1)?)?.trim().chars().take(160).collect();
        Some(Excerpt { path: path.to_owned(), line: at.line, code })
    }
}

fn slots(kind: FrictionType, cause: Option<&RootCause>) -> ([Constraint; 3], Vec<String>) {
    let mut slots = match kind {
        FrictionType::ShallowModules => [SmallestInterface, CommonestCaller, HideTheMost],
        FrictionType::Coupling => [Consolidate, Facade, SharedAbstraction],
        FrictionType::LeakyAbstraction => [Seal, DirectApproach, PortsAndAdapters],
        FrictionType::TestabilityBarrier => [TestAtTheBoundary, InjectDependencies, PureCore],
        FrictionType::ScatteredDomain => [OneDomainModule, Events, ClearOwnership],
        FrictionType::Other => [SmallestInterface, MostFlexible, CommonestCaller],
    };
    let (slot, constraint, why) = match cause.map(|it| (it.kind, &it.framework_solution)) {
        Some((CauseType::MissingPattern, Some(native))) => {
            (0, AdoptFrameworkPattern, format!("a pattern is missing, and there is {native}"))
        }
        Some((CauseType::WrongAbstraction, _)) => (2, RightModel, "the abstraction is wrong".to_owned()),
        Some((CauseType::AbsentBoundary, _)) => (2, BoundaryAtTheSeam, "a boundary is absent".to_owned()),
        Some((_, Some(native))) => (2, FrameworkOnly, format!("there is {native}")),
        _ => return (slots, Vec::new()),
    };
    let usual = std::mem::replace(&mut slots[slot], constraint);
    (slots, vec![format!("Slot {} is `{constraint}` in place of `{usual}`, because {why}.", slot + 1)])
}
