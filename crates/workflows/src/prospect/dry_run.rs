//! The text that moves would change, for the analysis of friction.

use arrears_analysis::prospect::Rehearsal;
use arrears_fix::Mover;
use arrears_model::{Division, Move, Relocation};

pub(super) struct DryRun<'a>(pub Mover<'a>);

impl Rehearsal for DryRun<'_> {
    fn division(&self, path: &str) -> Result<Division, String> {
        self.0.division(path)
    }

    fn carry_out(&self, moves: &[Move]) -> Result<Relocation, String> {
        self.0.carry_out(moves)
    }
}
