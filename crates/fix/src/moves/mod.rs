//! Moves declarations between files, and keeps every name meaning what it did.

mod children;
mod draft;
mod importers;
mod mocks;
mod package;
mod pieces;
mod sheet;
mod siblings;
mod ties;

use arrears_ir::Registry;
use arrears_ir::top_level::Linkage;
use arrears_model::{Division, Facts, Move, MoveKind, Relocation};
use arrears_vfs::Snapshot;

use crate::neighbours::Neighbours;
use draft::{Draft, Repository};
use sheet::Result;
use ties::Ties;

pub struct Mover<'a> {
    repository: Repository<'a>,
}

impl<'a> Mover<'a> {
    /// The facts need their bindings.
    pub fn new(registry: &'a Registry, snapshot: &'a Snapshot, facts: &'a Facts) -> Self {
        Self {
            repository: Repository {
                registry,
                snapshot,
                facts,
                neighbours: Neighbours::new(registry, snapshot, facts),
            },
        }
    }

    /// The smallest parts in which the declarations of a file can leave it.
    pub fn division(&self, path: &str) -> Result<Division> {
        let draft = Draft::new(&self.repository);
        let sheet = draft.sheet(path)?;
        Ok(pieces::of(&sheet, &Ties::of(&draft, &sheet)?))
    }

    /// Making a name private is left to a person, since nothing depends on it.
    pub fn carry_out(&self, moves: &[Move]) -> Result<Relocation> {
        let mut by_source = Vec::<(&str, Vec<(Option<&str>, &str)>)>::new();
        for step in moves.iter().filter(|it| it.kind != MoveKind::Hide) {
            let to = step.to.as_deref().unwrap_or_default();
            let names = match step.kind {
                MoveKind::Move | MoveKind::Split => Vec::from_iter(
                    step.symbols
                        .iter()
                        .filter_map(|it| it.split_once("::"))
                        .map(|(path, name)| (path, Some(name))),
                ),
                MoveKind::Merge => step.from.iter().map(|it| (it.as_str(), None)).collect(),
                _ => return Err("it takes new code, and not only moves".to_owned()),
            };
            for (path, name) in names {
                match by_source.iter_mut().find(|it| it.0 == path) {
                    Some(known) => known.1.push((name, to)),
                    None => by_source.push((path, vec![(name, to)])),
                }
            }
        }
        if by_source.is_empty() {
            return Err("it moves nothing".to_owned());
        }
        let mut draft = Draft::new(&self.repository);
        for (source, wanted) in by_source {
            let sheet = draft.sheet(source)?;
            let ties = Ties::of(&draft, &sheet)?;
            let homes = pieces::homes(&sheet, &ties, &wanted)?;
            match &sheet.top.linkage {
                Linkage::Package => package::split(&mut draft, &sheet, &homes)?,
                Linkage::Child { preludes, adopt } => {
                    children::split(&mut draft, &sheet, &homes, (*preludes, *adopt))?
                }
                Linkage::Imports(_) => siblings::relocate(&mut draft, &sheet, &ties, &homes)?,
            }
            if wanted.iter().any(|it| it.0.is_none()) {
                draft.dissolve(&sheet)?;
            }
        }
        draft.finish()
    }
}
