//! What the headings of a plan make of the text under them.

use std::collections::BTreeSet;

use pulldown_cmark::HeadingLevel;

/// Whose step a checkbox is.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Owner {
    #[default]
    Nobody,
    Task(String),
    /// It is a step, and the headings do not say whose. It holds the plan open, and no task's result ticks it.
    Unclear,
    /// A heading such as `Phase 2` hints at these tasks. That counts only if one has no heading of its own.
    Hinted(Vec<String>),
}

#[derive(Clone, Default)]
struct Section {
    owner: Owner,
    is_backlog: bool,
}

/// The headings above a place, as a plan is read from its start.
pub struct Outline<'a> {
    ids: &'a [&'a str],
    above: Vec<(HeadingLevel, Section)>,
    /// The tasks that have a heading.
    headed: BTreeSet<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn new(ids: &'a [&'a str]) -> Self {
        Self { ids, above: Vec::new(), headed: BTreeSet::new() }
    }

    pub fn enter(&mut self, level: HeadingLevel, heading: &str) {
        // The title of the plan may have any word in it.
        let is_title = level == HeadingLevel::H1 && self.above.is_empty();
        self.above.retain(|it| it.0 < level);
        let parent = self.above.last().map(|it| it.1.clone()).unwrap_or_default();
        let lower = heading.to_lowercase();
        let opens_backlog = level > HeadingLevel::H1
            && ["backlog", "follow-up", "followup", "follow up"].iter().any(|it| lower.contains(it));
        let first_word = lower.split(|it: char| !it.is_alphabetic()).find(|it| !it.is_empty());
        let is_in_task = matches!(parent.owner, Owner::Task(_));
        let task = after_the_word_task(heading, self.ids).or_else(|| {
            at_the_start(heading, self.ids).filter(|_| !is_title && !opens_backlog && !parent.is_backlog)
        });
        self.headed.extend(task);
        let owner = match (task, first_word) {
            (Some(id), _) => Owner::Task(id.to_owned()),
            _ if opens_backlog && is_in_task => Owner::Unclear,
            _ if opens_backlog => Owner::Nobody,
            _ if is_title || parent.is_backlog => parent.owner,
            (_, Some("task")) if !is_in_task || lower.contains(|it: char| it.is_ascii_digit()) => {
                Owner::Unclear
            }
            _ if is_in_task || parent.owner == Owner::Unclear => parent.owner,
            (_, Some("tasks" | "steps")) => Owner::Unclear,
            _ => hinted(heading, self.ids).map_or(parent.owner, Owner::Hinted),
        };
        let is_backlog = task.is_none() && (opens_backlog || parent.is_backlog);
        self.above.push((level, Section { owner, is_backlog }));
    }

    pub fn owner(&self) -> Owner {
        self.above.last().map(|it| it.1.owner.clone()).unwrap_or_default()
    }

    pub fn is_in_backlog(&self) -> bool {
        self.above.last().is_some_and(|it| it.1.is_backlog)
    }

    /// Decides a hint, once every heading has been read.
    pub fn settle(&self, owner: &mut Owner) {
        if let Owner::Hinted(ids) = owner {
            let are_elsewhere = ids.iter().all(|it| self.headed.contains(it.as_str()));
            *owner = if are_elsewhere { Owner::Nobody } else { Owner::Unclear };
        }
    }
}

/// As in `Task 2.1: Add it`, `task t1`, or `Task 1` for `T1`.
fn after_the_word_task<'a>(heading: &str, ids: &[&'a str]) -> Option<&'a str> {
    let (word, rest) =
        heading.trim_start_matches(|it: char| !it.is_alphabetic()).split_at_checked("task".len())?;
    if !word.eq_ignore_ascii_case("task") || rest.starts_with(char::is_alphabetic) {
        return None;
    }
    let name = rest.trim_start_matches(|it: char| !it.is_alphanumeric());
    [rest.trim_start(), name].into_iter().find_map(|it| leading_id(it, ids)).or_else(|| {
        let word = words(name).next()?;
        let is_bare = |it: &str| it.starts_with(|it: char| it.is_ascii_digit());
        let mut meant = Vec::from_iter(ids.iter().copied().filter(|id| {
            (is_bare(word) || is_bare(id)) && number(word).is_some() && number(id) == number(word)
        }));
        // A sweep adds `F1` to a plan that has `T1`.
        if meant.len() > 1 {
            meant.retain(|it| it.starts_with(['t', 'T']));
        }
        meant.pop().filter(|_| meant.is_empty())
    })
}

/// As in `T1 Add it` or `index: Add it`. A bare number may be that of any section, and a word may start a sentence.
fn at_the_start<'a>(heading: &str, ids: &[&'a str]) -> Option<&'a str> {
    let text = heading.trim_start_matches(|it: char| !it.is_alphabetic());
    leading_id(text, ids).filter(|id| {
        number(id).is_some() || !text[id.len()..].trim_start().starts_with(char::is_alphanumeric)
    })
}

/// The longest of `ids` that a text starts with. Case only breaks a tie.
fn leading_id<'a>(text: &str, ids: &[&'a str]) -> Option<&'a str> {
    let is_named = |id: &&str| {
        text.split_at_checked(id.len()).is_some_and(|(start, after)| {
            start.to_lowercase() == id.to_lowercase()
                && !after.strip_prefix(['.', '-', '_']).unwrap_or(after).starts_with(char::is_alphanumeric)
        })
    };
    ids.iter().copied().filter(is_named).max_by_key(|id| (id.len(), text.starts_with(id)))
}

/// The tasks whose ID or number is a word of a heading.
fn hinted(heading: &str, ids: &[&str]) -> Option<Vec<String>> {
    let is_hinted = |id: &&&str| {
        words(heading)
            .any(|it| it.eq_ignore_ascii_case(id) || number(it).is_some() && number(it) == number(id))
    };
    Some(Vec::from_iter(ids.iter().filter(is_hinted).map(|it| (*it).to_owned()))).filter(|it| !it.is_empty())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && !".-_".contains(it));
    words.map(|it| it.trim_matches(['.', '-', '_'])).filter(|it| !it.is_empty())
}

/// `1.2` in `T01.2`.
fn number(id: &str) -> Option<&str> {
    Some(id[id.find(|it: char| it.is_ascii_digit())?..].trim_start_matches('0'))
}
