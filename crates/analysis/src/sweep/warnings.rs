//! Source 6: what other tools say of the touched files.

use std::collections::BTreeMap;

use arrears_model::wording::count;
use arrears_model::{Factor, FollowUpKind};

use super::{Found, Harvest, Work, brief, effort};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Note,
    Warning,
    Error,
}

pub struct Warning {
    pub tool: String,
    pub rule: String,
    pub level: Level,
    pub message: String,
    pub path: String,
    pub line: Option<u32>,
}

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    let mut groups = BTreeMap::<_, Vec<&Warning>>::new();
    for warning in work.warnings.iter().filter(|it| work.diff_of(&it.path).is_some()) {
        groups.entry((&warning.path, &warning.tool, &warning.rule)).or_default().push(warning);
    }
    for ((path, tool, rule), warnings) in groups {
        let is_new =
            |it: &Warning| it.line.zip(work.diff_of(path)).is_some_and(|(line, diff)| diff.adds(line));
        let Some(first) = warnings.iter().rev().max_by_key(|it| (is_new(it), it.level)) else { continue };
        let found = Found {
            kind: FollowUpKind::Warning,
            path,
            line: first.line,
            key: &format!("{tool} {rule}"),
            title: format!("Clear `{rule}`: {}", brief(&first.message)),
            evidence: format!("{tool} reports it {} in this touched file.", count(warnings.len(), "time")),
            finish_line: format!("A fresh report from {tool} no longer has it there."),
            risk: match (first.level, is_new(first)) {
                (Level::Error, _) => Factor::new(3, "it is an error"),
                (Level::Warning, true) => Factor::new(2, "it is a warning on a changed line"),
                (Level::Warning, false) => Factor::new(1, "it is on a line that did not change"),
                (Level::Note, _) => Factor::new(1, "it is only a note"),
            },
            cheapness: effort(warnings.len(), "edit"),
        };
        harvest.add(work, found);
    }
}
