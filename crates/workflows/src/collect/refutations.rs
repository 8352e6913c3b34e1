//! What a proof or coverage showed to be needed, remembered for as long as that code is unchanged.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;

use arrears_analysis::Validation;
use arrears_model::{
    Check, CheckResult, DependencyId, Facts, FileId, Name, Node, NodeId, Observation, ObservationKind, PROOF,
    SymbolId,
};
use arrears_vfs::Snapshot;
use serde::{Deserialize, Serialize};

use crate::runs::Store;
use crate::runs::document::{self, Unreadable};
use crate::{Context, files};

/// Beside the runs and not in one, so that pruning leaves it.
const FILE: &str = ".arrears/runs/refutations.json";
const SCHEMA: &str = "arrears.refutations/1";

#[derive(Serialize, Deserialize)]
struct Stored {
    schema: String,
    refutations: Vec<Refutation>,
}

#[derive(Serialize, Deserialize)]
struct Refutation {
    code: Code,
    ground: Ground,
}

/// A file, or else a symbol or a dependency in it.
#[derive(Serialize, Deserialize)]
struct Code {
    file: String,
    name: Option<String>,
    /// Of a whole file, so that a search for it after a rename reads few others.
    lines: u32,
    digest: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ground {
    Proof(Check),
    /// With the data file.
    Coverage(String),
    Telemetry(String),
}

/// Adds to the observations what earlier runs found of the code that is still as it was.
pub(crate) fn recall(context: &Context<'_>, snapshot: &Snapshot, facts: &mut Facts) {
    let known = load(context).unwrap_or_else(|why| {
        (context.warn)(&format!("{} What earlier runs refuted is not known.", why.explain(FILE).cause));
        Vec::new()
    });
    if known.is_empty() {
        return;
    }
    let mut finder = Finder::new(snapshot, facts);
    let found = Vec::from_iter(known.iter().map(|it| (finder.find(&it.code), &it.ground)));
    let seen = BTreeSet::from_iter(facts.observations.seen.iter().map(|it| (it.subject, it.observed)));
    for (subject, ground) in
        found.iter().flat_map(|(nodes, ground)| nodes.iter().map(move |&it| (it, *ground)))
    {
        let (observed, data) = match ground {
            Ground::Coverage(data) => (ObservationKind::RanInTests, data),
            Ground::Telemetry(data) => (ObservationKind::RanInProduction, data),
            Ground::Proof(check) => {
                let detail = format!("{} That was in an earlier proof, of the same code.", check.detail);
                facts.observations.failed.insert(subject, Check { detail, ..check.clone() });
                continue;
            }
        };
        if let (Node::Symbol(symbol), ObservationKind::RanInProduction) =
            (facts.graph.node(subject), observed)
        {
            facts.observations.idle.remove(&symbol);
        }
        if !seen.contains(&(subject, observed)) {
            let source = Name::from(&format!("{data} in an earlier run"));
            facts.observations.seen.push(Observation { subject, observed, source });
        }
    }
}

/// Records what this run's proof and its `fresh` observations refuted, and forgets what its proof let go.
pub(super) fn record(
    context: &Context<'_>,
    snapshot: &Snapshot,
    facts: &Facts,
    validation: &Validation,
    fresh: &[Observation],
) {
    let mut finder = Finder::new(snapshot, facts);
    let (mut news, mut proven) = (Vec::new(), BTreeSet::new());
    for observation in fresh.iter().filter(|it| validation.is_unexplained(it)) {
        let ground = if observation.observed == ObservationKind::RanInTests {
            Ground::Coverage
        } else {
            Ground::Telemetry
        };
        let code = finder.describe(observation.subject);
        news.extend(code.map(|code| Refutation { code, ground: ground(observation.source.to_string()) }));
    }
    for claim in validation.claims() {
        let Some(check) = claim.checks.iter().find(|it| it.name == PROOF) else { continue };
        let Some(code) = validation.subject(&claim.id).and_then(|it| finder.describe(it)) else { continue };
        match check.result {
            CheckResult::Refuted => news.push(Refutation { code, ground: Ground::Proof(check.clone()) }),
            CheckResult::Passed => _ = proven.insert((code.name, code.digest)),
            _ => {}
        }
    }
    if news.is_empty() && proven.is_empty() {
        return;
    }
    let save = || {
        // Where no lock can be had, a lone command is still safe.
        let _lock = Store::of(&context.folders.root).lock("refutations");
        let mut known = match load(context) {
            Err(Unreadable::Newer(_)) => return Err(io::Error::other("it has a newer format")),
            known => known.unwrap_or_default(),
        };
        let key = |it: &Refutation| {
            (it.code.file.clone(), it.code.name.clone(), std::mem::discriminant(&it.ground))
        };
        let replaced: HashSet<_> = news.iter().map(key).collect();
        known.retain(|it| {
            let is_proven = proven.contains(&(it.code.name.clone(), it.code.digest.clone()));
            !(replaced.contains(&key(it)) || is_proven && matches!(it.ground, Ground::Proof(_)))
        });
        known.extend(news);
        let json = serde_json::to_vec(&Stored { schema: SCHEMA.into(), refutations: known })?;
        files::write_atomically(&files::unlinked(&context.folders.root, FILE)?, &json)
    };
    if let Err(error) = save() {
        (context.warn)(&format!(
            "What this run refuted will not be remembered: cannot write {FILE}: {error}."
        ));
    }
}

fn load(context: &Context<'_>) -> Result<Vec<Refutation>, Unreadable> {
    // Nothing is saved through a link or under a plain file, and a run says so itself.
    let Some(path) = files::unlinked(&context.folders.root, FILE).ok().filter(|it| it.exists()) else {
        return Ok(Vec::new());
    };
    document::read::<Stored>(&path, SCHEMA).map(|it| it.refutations)
}

/// Goes between nodes and their [`Code`].
struct Finder<'a> {
    snapshot: &'a Snapshot,
    facts: &'a Facts,
    texts: BTreeMap<FileId, Option<String>>,
}

impl<'a> Finder<'a> {
    fn new(snapshot: &'a Snapshot, facts: &'a Facts) -> Self {
        Self { snapshot, facts, texts: BTreeMap::new() }
    }

    fn describe(&mut self, node: NodeId) -> Option<Code> {
        let (facts, id) = (self.facts, self.facts.file_of(node)?);
        let file = facts.file(id);
        let text = self.texts.entry(id).or_insert_with(|| self.snapshot.read_text(&file.path)).as_deref()?;
        let (name, lines, text) = match facts.graph.node(node) {
            Node::File(_) => (None, file.lines, text),
            Node::Symbol(symbol) => {
                let extent = facts.symbol(symbol).extent;
                (Some(facts.qualified_name(symbol)), 0, text.get(extent.start as usize..extent.end as usize)?)
            }
            // What needs a dependency does so at any version.
            Node::Dependency(dependency) => (Some(facts.dependency(dependency).name.to_string()), 0, ""),
            _ => return None,
        };
        let is_code =
            |line: &&str| !line.is_empty() && !["//", "# ", "/*", "* "].iter().any(|it| line.starts_with(it));
        let code = Vec::from_iter(text.lines().map(str::trim).filter(is_code));
        let digest = files::digest(code.join("\n").as_bytes());
        Some(Code { file: file.path.clone(), name, lines, digest })
    }

    /// If its file is gone, it may have moved to any other.
    fn find(&mut self, code: &Code) -> Vec<NodeId> {
        let facts = self.facts;
        let home = facts.file_id(&code.file);
        let files = home.map_or(0..facts.files.len(), |it| it.index()..it.index() + 1).map(FileId::new);
        let mut nodes: Vec<_> = match &code.name {
            None => files
                .filter(|&it| facts.file(it).lines == code.lines)
                .map(|it| facts.graph.file(it))
                .collect(),
            Some(name) => {
                let is_named = |it: &SymbolId| name.ends_with(facts.symbol(*it).name.as_str());
                let symbols = files.flat_map(|it| facts.file(it).symbol_ids()).filter(is_named);
                let dependencies = (0..facts.dependencies.len()).map(DependencyId::new).filter(|&it| {
                    facts.dependency(it).name == *name
                        && home.is_none_or(|home| facts.dependency(it).manifest == home)
                });
                symbols
                    .map(|it| facts.graph.symbol(it))
                    .chain(dependencies.map(|it| facts.graph.dependency(it)))
                    .collect()
            }
        };
        nodes.retain(|&node| {
            self.describe(node).is_some_and(|it| it.name == code.name && it.digest == code.digest)
        });
        nodes
    }
}
