//! Sorts chains into those that can be carried out and those that cannot.

use arrears_analysis::Chain;
use arrears_fix::{Editor, Refusal};
use arrears_model::{Change, Removal};

use crate::{Error, Result};

pub(crate) struct Plan {
    pub chains: Vec<Chain>,
    /// Of all those chains together.
    pub changes: Vec<Change>,
    /// Each has its obstacle.
    pub blocked: Vec<Chain>,
}

impl Plan {
    pub fn new(editor: &Editor, mut chains: Vec<Chain>) -> Result<Self> {
        let all_of = |chains: &[Chain]| editor.changes(&Removal::union(chains.iter().map(|it| &it.removal)));
        let mut blocked = Vec::from_iter(chains.extract_if(.., |it| it.obstacle.is_some()));
        let changes = all_of(&chains).or_else(|_| {
            chains.iter_mut().for_each(|it| it.obstacle = editor.changes(&it.removal).err().map(obstacle));
            blocked.extend(chains.extract_if(.., |it| it.obstacle.is_some()));
            all_of(&chains)
        });
        // Each works alone, so of two that clash the later one waits.
        let changes = changes.or_else(|_| {
            chains.sort_by_key(|it| !it.removal.rewrites.is_empty());
            for chain in std::mem::take(&mut chains) {
                chains.push(chain);
                if let Err(refusal) = all_of(&chains) {
                    blocked.extend(chains.pop().map(|it| Chain { obstacle: Some(obstacle(refusal)), ..it }));
                }
            }
            all_of(&chains)
        });
        Ok(Self { changes: changes.map_err(clash)?, chains, blocked })
    }
}

fn obstacle(refusal: Refusal) -> String {
    format!("in {}, {}", refusal.file, refusal.reason)
}

/// For edits that each work on their own.
pub(crate) fn clash(refusal: Refusal) -> Error {
    Error::new(
        format!("The edits clash: {}.", obstacle(refusal)),
        "Name fewer findings, or narrow the scope.",
    )
}
