//! What a gap could be hiding.

use arrears_model::EdgeKind;

use super::Check;
use crate::evidence::{Effect, Meaning};
use crate::topics;

pub const CHECK: Check = Check {
    name: "gaps",
    searched: "No file that could not be parsed, and no unresolved name, could refer to it.",
    topic: &topics::GAPS,
    applies_to: |_| true,
    reads: &[
        (
            EdgeKind::Unparsed,
            Meaning::new(
                Effect::Obscures,
                "`{note}` occurs at {at}, in a file that could not be parsed.",
                "Fix the file, so that it can be parsed.",
            ),
        ),
        (
            EdgeKind::Unresolved,
            Meaning::new(
                Effect::Obscures,
                "`{note}` at {at} resolves to nothing, and could mean it.",
                "Check what `{note}` at {at} refers to.",
            ),
        ),
        (
            EdgeKind::MissingModule,
            Meaning::new(
                Effect::Obscures,
                "{at} needs `{note}`, which is missing and could use it.",
                "Generate `{note}`, and run arrears again.",
            ),
        ),
        (
            EdgeKind::Unread,
            Meaning::new(
                Effect::Blocks,
                "{note} could not be read, and could use it.",
                "Close the gap that is listed for {note}.",
            ),
        ),
    ],
    ..Check::DEFAULT
};
