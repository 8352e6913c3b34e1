//! From a diff to what it does to the product.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::analyze::{MatchedFile, SubjectKind};
use arrears_model::wording::count;
use arrears_model::{
    Claim, Degree, Facts, FileDiff, FileId, Parameter, Passing, SymbolId, SymbolKind, Visibility,
};

use super::scores::LONG_FUNCTION;
use super::subject::{Change, extend_anew};
use super::{Intent, Promise, Subject, Terrain, guards, is_product};
use crate::boundaries::{Earlier, new_cycles};
use crate::promises::promises;

pub struct Diff<'a> {
    pub before: &'a Facts,
    pub files: &'a [FileDiff],
    /// The findings that it ends, and those that it brings.
    pub paid: Vec<Claim>,
    pub incurred: Vec<Claim>,
}

impl Terrain<'_> {
    /// The core is the declarations whose lines it changes.
    pub fn changed(&self, text: &str, diff: Diff) -> Subject {
        let (facts, before) = (self.facts, diff.before);
        let was_product = |it: &FileDiff| before.file_at(it.old_path.as_ref()?).map(is_product);
        let is_own =
            |it: &&FileDiff| facts.file_at(&it.path).map(is_product).or(was_product(it)) == Some(true);
        let size = |it: &FileDiff| it.hunks.iter().map(|it| it.old.len() + it.new.len()).sum::<usize>();
        let mut own = Vec::from_iter(diff.files.iter().filter(is_own));
        own.sort_by_key(|it| std::cmp::Reverse(size(it)));
        let (mut core, mut files, mut grown) = (Vec::new(), Vec::new(), Vec::new());
        for &file in &own {
            let symbols = facts.file_id(&file.path).map(|id| self.changed_in(id, file)).unwrap_or_default();
            extend_anew(&mut core, symbols.iter().map(|&it| facts.graph.symbol(it)));
            let was_long = |id| {
                earlier(before, facts, file, id)
                    .iter()
                    .any(|&it| before.symbol(it).extent.lines() > LONG_FUNCTION)
            };
            let is_long = |&id: &SymbolId| {
                facts.shapes.routine(id).is_some() && facts.symbol(id).extent.lines() > LONG_FUNCTION
            };
            grown.extend(symbols.iter().copied().filter(|it| is_long(it) && !was_long(*it)));
            files.push(MatchedFile {
                path: file.path.clone(),
                symbols: symbols.iter().map(|&it| facts.qualified_name(it)).collect(),
                is_core: true,
                reason: format!("{} changed", count(size(file), "line")),
            });
        }
        let survives = |file: &FileDiff, line: u32| {
            let Some(old) = file.old_path.as_ref().and_then(|it| before.file_at(it)) else { return false };
            let holds = |&it: &SymbolId| {
                (before.symbol(it).extent.start_line..=before.symbol(it).extent.end_line).contains(&line)
            };
            let function = old.symbol_ids().filter(holds).find(|&it| before.shapes.routine(it).is_some());
            facts.file_at(&file.path).is_some()
                && function.is_none_or(|it| !later(before, facts, file, it).is_empty())
        };
        let moves = |old: &str| {
            diff.files.iter().find(|it| it.old_path.as_deref() == Some(old)).map(|it| it.path.as_str())
        };
        let change = Change {
            lines: own.iter().map(|it| size(it)).sum(),
            paths: diff.files.iter().flat_map(|it| it.old_path.iter().chain([&it.path])).cloned().collect(),
            guards: guards::removed(&own, survives),
            broken: self.broken(before, &own),
            cycles: new_cycles(facts, Earlier { facts: before, moves: &moves }),
            grown,
            paid: diff.paid,
            incurred: diff.incurred,
        };
        let mut subject = self.exact(SubjectKind::Diff, text, core, Intent::Diff(Box::new(change)), "");
        (subject.matched.files, subject.matched.quality) = (files, Some(Degree::High));
        subject
    }

    /// The innermost declarations around its changed lines, other than classes: those would bring all their methods.
    fn changed_in(&self, file: FileId, diff: &FileDiff) -> Vec<SymbolId> {
        let facts = self.facts;
        let holders = BTreeSet::from_iter(
            self.declarations(file)
                .filter(|&it| facts.shapes.routine(it).is_some())
                .filter_map(|it| facts.symbol(it).container),
        );
        let is_changed = |&id: &SymbolId| {
            let (symbol, is_function) = (facts.symbol(id), facts.shapes.routine(id).is_some());
            let is_data = matches!(symbol.kind, SymbolKind::Field | SymbolKind::EnumMember);
            diff.changes(symbol.extent.start_line, symbol.extent.end_line)
                && !is_data
                && (is_function || !holders.contains(&id))
        };
        self.declarations(file).filter(is_changed).collect()
    }

    fn broken(&self, before: &Facts, files: &[&FileDiff]) -> Vec<String> {
        let (facts, promised) = (self.facts, promises(before));
        let is_published = |facts: &Facts, promised: &[Promise], id: SymbolId| {
            promised[facts.graph.symbol(id).index()] == Promise::Declared
                && facts.symbol(id).visibility == Visibility::Public
        };
        // By name, so that an item may move to another file.
        let mut offered = BTreeMap::<_, Vec<_>>::new();
        for id in
            (0..facts.symbols.len()).map(SymbolId::new).filter(|&it| is_published(facts, &self.promises, it))
        {
            offered.entry(facts.qualified_name(id)).or_default().push(id);
        }
        let touched =
            BTreeSet::from_iter(files.iter().filter_map(|it| before.file_at(it.old_path.as_ref()?)?.package));
        let mut broken = Vec::new();
        for id in
            (0..before.symbols.len()).map(SymbolId::new).filter(|&it| is_published(before, &promised, it))
        {
            let (symbol, name) = (before.symbol(id), before.qualified_name(id));
            let is_told = symbol.container.is_some_and(|it| {
                is_published(before, &promised, it) && !offered.contains_key(&before.qualified_name(it))
            });
            if is_told
                || symbol.kind == SymbolKind::Extension
                || before.file(symbol.file).package.is_none_or(|it| !touched.contains(&it))
            {
                continue;
            }
            let accepts = |&now: &SymbolId| match (before.shapes.routine(id), facts.shapes.routine(now)) {
                (Some(old), Some(new)) => {
                    takes_the_same_calls(&old.signature.parameters, &new.signature.parameters)
                }
                _ => true,
            };
            let what = match offered.get(&name) {
                None => "is no longer published",
                Some(all) if !all.iter().any(accepts) => "no longer takes the same arguments",
                Some(_) => continue,
            };
            extend_anew(
                &mut broken,
                [format!("`{name}`, which was at {}, {what}.", before.place(before.location(id)))],
            );
        }
        broken
    }
}

fn same_named(facts: &Facts, path: Option<&str>, name: &str) -> Vec<SymbolId> {
    let symbols = path.and_then(|it| facts.file_at(it)).into_iter().flat_map(|it| it.symbol_ids());
    symbols.filter(|&it| facts.qualified_name(it) == name).collect()
}

fn earlier(before: &Facts, after: &Facts, file: &FileDiff, id: SymbolId) -> Vec<SymbolId> {
    same_named(before, file.old_path.as_deref(), &after.qualified_name(id))
}

fn later(before: &Facts, after: &Facts, file: &FileDiff, id: SymbolId) -> Vec<SymbolId> {
    same_named(after, Some(&file.path), &before.qualified_name(id))
}

/// It goes by how many arguments can and must be given, and not by their types.
fn takes_the_same_calls(old: &[Parameter], new: &[Parameter]) -> bool {
    let plain = |all: &[Parameter]| all.iter().filter(|it| it.passing == Passing::Plain).count();
    let needed = |all: &[Parameter]| {
        all.iter()
            .filter(|it| it.default.is_none() && matches!(it.passing, Passing::Plain | Passing::NameOnly))
            .count()
    };
    let takes_any = new.iter().any(|it| it.passing == Passing::Rest);
    let has_names = old
        .iter()
        .filter(|it| it.passing == Passing::NameOnly)
        .all(|own| new.iter().any(|it| it.name == own.name));
    needed(new) <= needed(old) && (takes_any || plain(new) >= plain(old) && has_names)
}
