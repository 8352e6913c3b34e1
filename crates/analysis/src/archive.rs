//! Questions about the contents of earlier commits.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Commit, Facts, FileId, FunctionTokens, HotFunction, Lineage, SymbolId, Touch};

/// What to ask history about the declarations of some files.
#[derive(Default)]
pub struct HistoryQuery<'a> {
    pub commits: Vec<&'a str>,
    /// With the names that they had before.
    pub paths: Vec<&'a str>,
}

/// `paths` are the names that one file has had.
pub trait Archive {
    fn touches(&self, query: &HistoryQuery) -> Option<Vec<Touch>>;

    fn text_at(&self, commit: &str, paths: &[&str]) -> Option<String>;

    /// That of each function, by its name.
    fn complexities(&self, commit: &str, paths: &[&str]) -> BTreeMap<String, u32>;
}

/// Gives the past of each stretch, which is a path with a first and a last line. It gives none if it fails.
pub type Lineages<'a> = &'a dyn Fn(&[(&str, u32, u32)]) -> Vec<Lineage>;

/// The functions of a file that several of some commits changed, the hottest first. The commits are in the
/// order of history, and `names` are those that the file has had.
pub(crate) fn hot_functions(
    facts: &Facts,
    file: FileId,
    commits: &[&Commit],
    names: Vec<&str>,
    archive: &dyn Archive,
) -> Option<Vec<HotFunction>> {
    let query = HistoryQuery { commits: commits.iter().map(|it| it.id.as_str()).collect(), paths: names };
    let (code, touches) = (facts.code_of(file)?, archive.touches(&query)?);
    let earlier = archive.complexities(&format!("{}^", query.commits.last()?), &query.paths);
    let mut by_name = BTreeMap::<_, BTreeSet<_>>::new();
    touches.iter().for_each(|it| _ = by_name.entry(it.name.as_str()).or_default().insert(&it.commit));
    let describe = |(id, tokens): &(SymbolId, FunctionTokens)| {
        let name = facts.qualified_name(*id);
        let ids = by_name.get(name.as_str()).filter(|it| it.len() > 1)?;
        Some(HotFunction {
            line: facts.symbol(*id).extent.start_line,
            complexity: code.complexity_of(&tokens.whole),
            earlier_complexity: earlier.get(&name).copied(),
            commits: ids.len(),
            bug_fixes: commits.iter().filter(|it| it.is_bug_fix() && ids.contains(&it.id)).count(),
            name,
        })
    };
    let mut all = Vec::from_iter(code.functions.iter().filter_map(describe));
    all.sort_by_key(|it| std::cmp::Reverse(it.heat()));
    Some(all)
}
