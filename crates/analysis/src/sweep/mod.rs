//! What a change left unfinished: one file for each source, and the ranking.

mod added;
mod defers;
mod documentation;
mod notes;
mod outdated;
mod partial;
mod residue;
mod signals;
pub(crate) mod testing;
mod verification;
mod warnings;

use std::collections::BTreeSet;

use arrears_model::wording::{count, list_some};
use arrears_model::{
    Caution, Claim, Factor, Facts, Fate, FileDiff, FileId, FollowUp, FollowUpKind, History, Residue, Signal,
    Timing, paths,
};
use jiff::civil::Date;
pub use notes::{Impact, Note};
pub use verification::Unverified;
pub use warnings::{Level, Warning};
use xxhash_rust::xxh3::xxh3_64;

/// Both sets of facts need their shapes and notices.
pub struct Work<'a> {
    pub before: &'a Facts,
    pub after: &'a Facts,
    /// In the order of their paths.
    pub diff: &'a [FileDiff],
    /// At the base.
    pub earlier_claims: &'a [Claim],
    /// The findings that the change introduced.
    pub new_claims: &'a [Claim],
    /// What the sensors find at the base, and now.
    pub earlier_signals: &'a [Signal],
    pub signals: &'a [Signal],
    /// The text of a file as it is now.
    pub read: &'a (dyn Fn(&str) -> Option<String> + Sync),
    /// Given a path and a text.
    pub residue: &'a dyn Fn(&str, &str) -> Vec<Residue>,
    /// Up to the base.
    pub history: Option<&'a History>,
    pub uncommitted: &'a [String],
    pub notes: &'a [&'a Note],
    pub impacts: &'a [Impact],
    pub warnings: &'a [Warning],
    pub unverified: &'a [Unverified],
    /// The plan and the notes, which are about the work and no part of it.
    pub papers: &'a [&'a str],
    /// Whether a part of some kind of item, in some file, has been put off.
    pub is_put_off: &'a dyn Fn(FollowUpKind, &str, &str) -> bool,
    pub today: Date,
}

#[derive(Default)]
pub struct Harvest {
    /// In order of rank.
    pub follow_ups: Vec<FollowUp>,
    /// What could not be examined.
    pub notes: Vec<String>,
    /// The touched files in packages that no test refers to.
    beyond_tests: Vec<String>,
}

const SOURCES: &[fn(&Work, &mut Harvest)] = &[
    defers::harvest,
    notes::harvest,
    partial::harvest,
    testing::harvest,
    documentation::harvest,
    outdated::harvest,
    added::harvest,
    residue::harvest,
    signals::harvest,
    warnings::harvest,
    verification::harvest,
];

pub fn harvest(work: &Work) -> Harvest {
    let (mut harvest, mut seen) = (Harvest::default(), BTreeSet::new());
    SOURCES.iter().for_each(|source| source(work, &mut harvest));
    // A line of a sample that a patch can delete need not be mended too.
    let dead = harvest.follow_ups.iter().filter(|it| it.kind == FollowUpKind::DeadCode);
    let dead = BTreeSet::from_iter(dead.map(|it| (it.path.clone(), it.line)));
    harvest
        .follow_ups
        .retain(|it| it.kind != FollowUpKind::StaleName || !dead.contains(&(it.path.clone(), it.line)));
    harvest.follow_ups.retain(|it| seen.insert(it.id.clone()));
    harvest
        .follow_ups
        .iter_mut()
        .for_each(|it| it.score = it.risk.points * it.blast_radius.points * it.cheapness.points);
    harvest.follow_ups.sort_by_cached_key(|it| {
        (it.timing, !it.blocks_merge, u8::MAX - it.score, it.kind, it.path.clone(), it.line)
    });
    harvest
}

/// What a source knows of a follow-up.
struct Found<'a> {
    kind: FollowUpKind,
    path: &'a str,
    line: Option<u32>,
    /// What tells it from others of its kind in its file: a line for each part.
    key: &'a str,
    title: String,
    evidence: String,
    finish_line: String,
    risk: Factor,
    cheapness: Factor,
}

impl Harvest {
    /// Why an item could be missing here and yet not be finished, as a clause.
    pub fn blindness(&self, kind: FollowUpKind, path: &str) -> Option<String> {
        let takes_the_graph = kind.source() == 3
            || matches!(kind, FollowUpKind::Untested | FollowUpKind::Undocumented)
            || matches!(kind, FollowUpKind::DeadCode | FollowUpKind::ConstantFlag | FollowUpKind::Duplicate);
        let mut unparsed =
            self.follow_ups.iter().filter(|it| it.kind == FollowUpKind::Unparsed && kind != it.kind);
        let has_no_tests = kind == FollowUpKind::Untested && self.beyond_tests.iter().any(|it| it == path);
        let unparsed = unparsed
            .find(|it| takes_the_graph || it.path == path)
            .map(|it| format!("{} does not parse", it.path));
        unparsed.or_else(|| has_no_tests.then(|| "no test refers to its package".to_owned()))
    }

    fn add(&mut self, work: &Work, found: Found) -> &mut FollowUp {
        let Found { kind, path, line, key, title, evidence, finish_line, risk, cheapness } = found;
        let id = format!("s-{:08x}", xxh3_64(format!("{kind}\0{path}\0{key}").as_bytes()) >> 32);
        self.follow_ups.push_mut(FollowUp {
            check: format!("arrears sweep --verify {id}"),
            id,
            kind,
            blocks_merge: kind.blocks_merge(),
            source: kind.source(),
            parts: key.split('\n').map(str::to_owned).collect(),
            title,
            path: path.to_owned(),
            line,
            evidence,
            finish_line,
            risk,
            blast_radius: match kind.blocks_merge() {
                true => Factor::new(3, "it reaches everyone who pulls the branch"),
                false => work.blast_radius(path),
            },
            cheapness,
            score: 0,
            timing: Timing::Now,
            caveat: None,
            caution: None,
            claims: Vec::new(),
            fate: Fate::Undecided,
            result: None,
            issue: None,
        })
    }
}

fn postpone(follow_up: &mut FollowUp, why: impl Into<String>) {
    (follow_up.timing, follow_up.caveat, follow_up.caution) = (Timing::Later, Some(why.into()), None);
}

fn set_apart(follow_up: &mut FollowUp, caution: Caution, why: impl Into<String>) {
    (follow_up.caution, follow_up.caveat) = (Some(caution), Some(why.into()));
}

/// By how many things there are to do.
fn effort(things: usize, noun: &str) -> Factor {
    Factor::new(if things <= 3 { 2 } else { 1 }, format!("it takes {}", count(things, noun)))
}

fn names(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    list_some(names.into_iter().map(|it| format!("`{it}`")).collect(), 3)
}

/// The start of some text, on one line.
fn brief(text: &str) -> String {
    const LONGEST: usize = 70;
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    match text[..text.floor_char_boundary(LONGEST)].rsplit_once(' ') {
        Some((start, _)) if text.len() > LONGEST => format!("{start}…"),
        _ => text,
    }
}

/// The same, as code in a sentence.
fn quoted(text: &str) -> String {
    format!("`{}`", brief(&text.replace('`', "'")))
}

fn is_page(path: &str) -> bool {
    ["md", "mdx", "markdown", "rst", "adoc"].contains(&paths::extension(path)) || is_changelog(path)
}

fn is_changelog(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "changelog",
        "changelog.d",
        "changes",
        ".changeset",
        "history",
        "news",
        "newsfragments",
        "releasenotes",
        "release-notes",
    ];
    let lower = path.to_lowercase();
    ["", "md", "rst", "txt", "adoc", "yaml", "yml"].contains(&paths::extension(&lower))
        && paths::without_extension(&lower).split('/').any(|it| NAMES.contains(&it))
}

impl Work<'_> {
    fn diff_of(&self, path: &str) -> Option<&FileDiff> {
        self.diff.binary_search_by(|it| it.path.as_str().cmp(path)).ok().map(|at| &self.diff[at])
    }

    fn diff_from(&self, old_path: &str) -> Option<&FileDiff> {
        self.diff.iter().find(|it| it.old_path.as_deref() == Some(old_path))
    }

    /// The changed files that are still there.
    fn touched(&self) -> impl Iterator<Item = (FileId, &FileDiff)> {
        self.diff.iter().filter_map(|it| Some((self.after.file_id(&it.path)?, it)))
    }

    fn blast_radius(&self, path: &str) -> Factor {
        let (facts, graph) = (self.after, &self.after.graph);
        let Some(file) = facts.file_id(path).filter(|&it| facts.file(it).language.is_some()) else {
            return Factor::new(1, "it is not in source code");
        };
        let nodes = facts.file(file).symbol_ids().map(|it| graph.symbol(it)).chain([graph.file(file)]);
        let uses = nodes
            .flat_map(|it| graph.incoming(it))
            .filter(|it| it.kind <= arrears_model::EdgeKind::Run && !facts.is_test_code(it.from));
        let users =
            BTreeSet::from_iter(uses.filter_map(|it| facts.file_of(it.from)).filter(|&it| it != file)).len();
        Factor::new(
            1 + u8::from(users >= 2) + u8::from(users >= 10),
            format!("its file is used by {}", count(users, "other")),
        )
    }
}
