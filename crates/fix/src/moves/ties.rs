//! What holds the statements of a file where they are, or to each other: the order in which they run, the tests that
//! patch them, and the strings and frameworks that find them by their module.

use std::collections::{BTreeMap, BTreeSet};

use arrears_ir::text::is_identifier_char;
use arrears_ir::top_level::{ImportedName, Linkage, Role, Statement};
use arrears_model::{BindingKind, EdgeKind, Facts, FileId, FileTraits, Node, NodeId, paths};

use super::draft::Draft;
use super::mocks::{self, Mock};
use super::sheet::{Result, Sheet};
use crate::neighbours::has_word;

const SERIALISERS: &[&str] = &["dill", "joblib", "pickle", "shelve"];
const DOCUMENTS: &[&str] = &["md", "mdx", "rst", "txt", "po", "pot"];

#[derive(Default)]
pub struct Ties {
    /// Why each statement has to stay, by its position.
    pub anchors: BTreeMap<usize, String>,
    /// Statements that have to share a file, with the reason.
    pub bonds: Vec<(Vec<usize>, String)>,
    /// Those that could not be loaded before the file, since what they need loads it.
    pub entangled: BTreeSet<usize>,
    /// The names that the file has to go on offering.
    pub offered: BTreeSet<String>,
    /// Why its importers have to go on importing it.
    pub facade: Option<String>,
    /// By test file and in its order, each string that has one of its names. One that goes on to a member has `None`,
    /// since any module with the name will do.
    pub mocks: BTreeMap<String, Vec<Option<Mock>>>,
}

/// Each place in a text where a string has a name of a module: where the module starts, the name, and whether a member follows.
pub fn spellings<'t>(
    text: &'t str,
    module: &'t str,
    is_code: bool,
) -> impl Iterator<Item = (usize, &'t str, bool)> {
    text.match_indices(module).filter_map(move |(at, _)| {
        let (before, rest) = (&text[..at], text[at + module.len()..].strip_prefix(['.', ':'])?);
        let start = before.trim_end_matches(|it| it == '.' || is_identifier_char(it));
        let name = &rest[..rest.find(|it| !is_identifier_char(it)).unwrap_or(rest.len())];
        let is_spelled = !before.ends_with(is_identifier_char) && (!is_code || start.ends_with(['"', '\'']));
        is_spelled.then_some((at, name, rest[name.len()..].starts_with('.')))
    })
}

impl Ties {
    pub fn of(draft: &Draft, sheet: &Sheet) -> Result<Self> {
        let (facts, file) = (draft.repository.facts, draft.file_id(&sheet.path)?);
        if let Some(reason) = sheet.top.obstacle.or_else(|| place_obstacle(draft, sheet, file)) {
            return Err(format!("nothing can leave {}, since {reason}", sheet.path));
        }
        let mut ties = Self::default();
        for (at, statement) in sheet.top.statements.iter().enumerate() {
            let stays = !matches!(statement.role, Role::Declaration | Role::Type | Role::Copyable);
            let own = statement.anchor.or(stays.then_some("it is no plain declaration"));
            ties.anchors.extend(own.map(|it| (at, it.to_owned())));
            for name in &statement.declares {
                ties.bonds.push((sheet.declaring(name).collect(), format!("both declare `{name}`")));
            }
        }
        if let Linkage::Imports(style) = &sheet.top.linkage {
            ties.order(draft, sheet, style.has_dotted_names());
            ties.conventions(draft, sheet, file);
            ties.whole_uses(draft, sheet, file, style.has_dotted_names());
            if style.has_dotted_names() {
                ties.strings(draft, sheet);
            } else {
                // There a module does not offer what it imports.
                ties.offered.retain(|it| sheet.declaring(it).next().is_some());
            }
        } else {
            let entries = facts
                .entries
                .iter()
                .filter_map(|it| facts.graph.symbol_at(it.node))
                .filter(|&it| facts.symbol(it).file == file);
            entries.for_each(|it| {
                ties.anchor(sheet.declaring(&facts.qualified_name(it)), "it is an entry point")
            });
        }
        Ok(ties)
    }

    fn anchor(&mut self, statements: impl IntoIterator<Item = usize>, reason: &str) {
        statements.into_iter().for_each(|at| _ = self.anchors.entry(at).or_insert(reason.to_owned()));
    }

    /// What follows from the order in which statements and files are run.
    fn order(&mut self, draft: &Draft, sheet: &Sheet, copies_values: bool) {
        let statements = &sheet.top.statements;
        let line = |it: &Statement| sheet.text[..it.span.end].lines().count();
        for (at, statement) in statements.iter().enumerate() {
            for name in &statement.assigns {
                self.bonds.push((
                    sheet.declaring(name).chain(sheet.using(name)).collect(),
                    format!("`{name}` is assigned to again"),
                ));
            }
            for name in statement
                .declares
                .iter()
                .filter(|_| statement.is_variable && statement.role == Role::Declaration)
            {
                let takers = sheet
                    .using(name)
                    .filter(|&it| statements[it].is_variable && !statements[it].calls_at_load.is_empty());
                self.bonds.push((takers.collect(), format!("both may change `{name}` as they are loaded")));
            }
            if matches!(statement.role, Role::Effect | Role::Inert) {
                let reason = format!("line {} uses it as the file is loaded", line(statement));
                statement.reads_at_load.iter().for_each(|name| self.anchor(sheet.declaring(name), &reason));
            }
            if statement.role == Role::Effect {
                let late = Vec::from_iter(
                    sheet
                        .header()
                        .filter(|it| copies_values && it.span.start > statement.span.start)
                        .map(|it| &it.name),
                );
                let later = (0..statements.len()).filter(|&it| {
                    let own = &statements[it];
                    it > at
                        && (own.computes_at_load || !own.calls_at_load.is_empty())
                        && own.role == Role::Declaration
                        || late.iter().any(|name| name.is_empty() || own.uses.contains(*name))
                });
                self.anchor(later, &format!("it has to run after line {}", line(statement)));
                self.facade.get_or_insert(format!(
                    "line {} of {} runs when that is loaded",
                    line(statement),
                    sheet.path
                ));
            }
        }
        let is_idle = |it: &&ImportedName| {
            copies_values
                && !it.is_type
                && !it.name.is_empty()
                && sheet.using(&it.name).next().is_none()
                && !sheet.header().any(|other| other.guard.as_ref() == Some(&it.name))
        };
        if let Some(import) = sheet.header().find(is_idle) {
            self.facade.get_or_insert(format!("{} may import `{}` for its effect", sheet.path, import.name));
        }
        let targets =
            BTreeSet::from_iter(sheet.header().filter_map(|it| draft.target(&sheet.path, &it.module)));
        let circling = Vec::from_iter(targets.into_iter().filter(|it| draft.leads_back(it, &sheet.path)));
        let circles =
            |module: &str| draft.target(&sheet.path, module).is_some_and(|it| circling.contains(&it));
        let risky =
            Vec::from_iter(sheet.header().filter(|it| !it.is_type && circles(&it.module)).map(|it| &it.name));
        for (at, statement) in statements.iter().enumerate().filter(|_| !risky.is_empty()) {
            // What it calls may read anything.
            let early = if copies_values || !statement.calls_at_load.is_empty() {
                &statement.uses
            } else {
                &statement.reads_at_load
            };
            let calls_its_own = !copies_values
                && statement.calls_at_load.iter().any(|it| sheet.declaring(it).next().is_some());
            self.entangled
                .extend((calls_its_own || risky.iter().any(|it| early.contains(*it))).then_some(at));
            for name in early.iter().filter(|_| !copies_values) {
                let values = sheet.declaring(name).filter(|&it| statements[it].role != Role::Type);
                self.bonds.push((
                    values.chain([at]).collect(),
                    format!("`{name}` is read as a circle of imports is loaded"),
                ));
            }
        }
    }

    /// What frameworks and outsiders expect.
    fn conventions(&mut self, draft: &Draft, sheet: &Sheet, file: FileId) {
        let facts = draft.repository.facts;
        let is_ours = |name: &String| {
            sheet.declaring(name).next().is_some()
                || sheet
                    .header()
                    .any(|it| it.name == *name && draft.target(&sheet.path, &it.module).is_some())
        };
        let is_open = is_reached(
            facts,
            facts.graph.file(file),
            &[
                EdgeKind::Whole,
                EdgeKind::Enumerated,
                EdgeKind::ComputedMember,
                EdgeKind::Chosen,
                EdgeKind::Glob,
            ],
        );
        for id in facts.file(file).symbol_ids().filter(|&it| facts.symbol(it).container.is_none()) {
            let (node, name) = (facts.graph.symbol(id), facts.symbol(id).name);
            let has = |kinds: &[EdgeKind]| {
                facts.graph.incoming(node).any(|it| kinds.contains(&it.kind) && !facts.is_test_code(it.from))
            };
            let calls_ours =
                sheet.declaring(&name).any(|at| sheet.top.statements[at].calls_at_load.iter().any(is_ours));
            let is_used = facts.graph.incoming(node).any(|it| {
                matches!(it.kind, EdgeKind::Use | EdgeKind::Import | EdgeKind::Write)
                    && !facts.holders(it.from).any(|it| it == node)
            });
            let is_published = is_reached(facts, node, &[EdgeKind::Declared, EdgeKind::Importable]);
            let reason = match () {
                _ if facts.entries.iter().any(|it| it.node == node)
                    || has(&[EdgeKind::Convention, EdgeKind::Hosted]) =>
                {
                    Some("a framework looks for it there")
                }
                _ if has(&[EdgeKind::Registered, EdgeKind::Subclass]) => {
                    Some("it is registered as its file is loaded")
                }
                _ if calls_ours && has(&[EdgeKind::Effect, EdgeKind::UnknownDecorator]) => {
                    Some("it may be registered as its file is loaded")
                }
                _ => (!is_used
                    && !is_published
                    && has(&[EdgeKind::UnknownDecorator, EdgeKind::UnknownBase, EdgeKind::Effect]))
                .then_some("nothing but its file would load it"),
            };
            reason.into_iter().for_each(|it| self.anchor(sheet.declaring(&name), it));
            let is_private = name.starts_with('_') && sheet.style().is_ok_and(|it| it.has_dotted_names());
            self.offered.extend(((is_published || is_open) && !is_private).then(|| name.to_string()));
        }
    }

    /// What follows from files that take the module, and not its names.
    fn whole_uses(&mut self, draft: &Draft, sheet: &Sheet, file: FileId, has_dotted_names: bool) {
        let (facts, names) = (draft.repository.facts, sheet.names());
        let module = draft.repository.registry.module_stem(&sheet.path);
        let takes_it = |it: &&arrears_model::Binding| {
            it.file != file && it.kind != BindingKind::Export && it.denotes.contains(&facts.graph.file(file))
        };
        for binding in facts.bindings.iter().filter(takes_it) {
            let (user, text) = (facts.file(binding.file), draft.repository.neighbours.text(binding.file));
            let is_star = binding.kind == BindingKind::Star;
            // Without dotted names, an import of everything passes it all on.
            let is_taken = |name: &str| {
                if has_dotted_names && !is_star {
                    has_word(text, &format!(".{name}"))
                } else {
                    is_star && !has_dotted_names || has_word(text, name)
                }
            };
            let is_searched = text
                .match_indices("getattr(")
                .any(|(at, _)| text[at..].split(',').next().is_some_and(|it| it.ends_with(module)));
            let is_passed_on =
                is_searched || is_star && facts.bindings.iter().any(|it| it.loads.contains(&binding.file));
            self.offered.extend(
                names
                    .iter()
                    .filter(|it| {
                        is_taken(it)
                            || is_passed_on && !it.starts_with('_') && sheet.declaring(it).next().is_some()
                    })
                    .map(|it| it.to_string()),
            );
            // As in `views.name = fake`, or `patch.object(views, "name")`.
            let follows_the_module = |rest: &str, joint: char| {
                let receivers =
                    text.match_indices(rest).filter_map(|(at, _)| text[..at].trim_end().strip_suffix(joint));
                let mut receivers = receivers.filter_map(|it| it.rsplit(|it| !is_identifier_char(it)).next());
                receivers.any(|it| it == module || has_word(text, &format!("as {it}")))
            };
            let is_replaced = |name: &&&str| {
                ['"', '\''].iter().any(|mark| follows_the_module(&format!("{mark}{name}{mark}"), ','))
                    || follows_the_module(&format!("{name} = "), '.')
                    || user.path.contains("migrations/") && is_taken(name)
            };
            for name in names.iter().filter(is_replaced) {
                self.pin(sheet, name, &user.path);
            }
            if user.is_test() && !has_dotted_names && text.contains("mock(") {
                self.facade.get_or_insert(format!("{} mocks {}", user.path, sheet.path));
            }
        }
        let borrowed = facts
            .bindings
            .iter()
            .filter(|it| it.loads.last() == Some(&file) && it.file != file)
            .filter_map(|it| it.name);
        self.offered.extend(
            borrowed
                .filter(|name| {
                    sheet.header().any(|it| *name == it.name)
                        || sheet.declaring(name).any(|it| sheet.top.statements[it].role == Role::Copyable)
                })
                .map(|it| it.to_string()),
        );
    }

    fn pin(&mut self, sheet: &Sheet, name: &str, by: &str) {
        self.anchor(
            sheet.declaring(name).chain(sheet.using(name)),
            &format!("{by} may replace `{name}` in its module"),
        );
        self.offered.insert(name.to_owned());
    }

    fn strings(&mut self, draft: &Draft, sheet: &Sheet) {
        let (facts, module, names) = (draft.repository.facts, draft.dotted_name(&sheet.path), sheet.names());
        let is_read = |it: &&arrears_model::File| {
            it.traits.intersects(FileTraits::PARSED | FileTraits::SEARCHED)
                && !DOCUMENTS.contains(&paths::extension(&it.path))
        };
        let mut patched = BTreeSet::new();
        for (id, file) in facts.files.iter().enumerate().filter(|it| is_read(&it.1)) {
            let text = draft.repository.neighbours.text(FileId::new(id));
            for (at, name, has_member) in
                spellings(text, &module, file.language.is_some()).filter(|it| names.contains(it.1))
            {
                if !file.is_test() || file.language.is_none() {
                    self.anchor(sheet.declaring(name), &format!("{} names it in a string", file.path));
                    self.offered.insert(name.to_owned());
                    continue;
                }
                let mock = (!has_member).then(|| mocks::of(facts, sheet, name, (file, text, at)));
                self.bonds.extend(
                    mock.as_ref().map(|it| {
                        (it.statements.clone(), format!("{} patches `{name}` for both", file.path))
                    }),
                );
                patched.extend(mock.is_some().then(|| name.to_owned()));
                self.mocks.entry(file.path.clone()).or_default().push(mock);
            }
            // With an import of only its package, code can still spell the whole way.
            let in_strings = BTreeSet::from_iter(spellings(text, &module, true).map(|it| it.0));
            let in_code = spellings(text, &module, false)
                .filter(|it| file.language.is_some() && !in_strings.contains(&it.0));
            self.offered.extend(in_code.map(|it| it.1.to_owned()));
            if file.is_test() {
                // A built-in name, as in `patch("shop.open", create=True)`, and those in `patch.multiple("shop", now=…)`.
                let strangers =
                    spellings(text, &module, true).map(|it| it.1).filter(|it| !names.contains(it));
                let calls = ['"', '\''].into_iter().flat_map(|mark| {
                    text.split(&format!("{mark}{module}{mark},")).skip(1).collect::<Vec<_>>()
                });
                let keywords = calls.filter_map(|it| it.split("\n\n").next()).flat_map(|rest| {
                    names.iter().copied().filter(move |it| rest.contains(&format!(" {it}=")))
                });
                strangers.chain(keywords).for_each(|name| self.pin(sheet, name, &file.path));
            }
            // As in `patch(f"{MODULE}.name")`.
            if file.is_test() && text.contains(&module) {
                let is_built = |name: &&&str| {
                    ["}.", "\".", "'.", "%s."].iter().any(|it| {
                        text.match_indices(&format!("{it}{name}"))
                            .any(|(at, own)| text[at + own.len()..].starts_with(['"', '\'', '.']))
                    })
                };
                names.iter().filter(is_built).for_each(|name| self.pin(sheet, name, &file.path));
            }
        }
        // What was stored names its class by its module.
        let mut users =
            draft.importers_of(&sheet.path).into_iter().map(|it| it.0).chain([sheet.path.clone()]);
        if users.any(|it| draft.text(&it).is_ok_and(|text| SERIALISERS.iter().any(|it| has_word(text, it)))) {
            let types = facts
                .file_at(&sheet.path)
                .into_iter()
                .flat_map(|it| it.symbol_ids())
                .map(|it| facts.symbol(it));
            self.offered.extend(
                types.filter(|it| it.kind.is_type() && it.container.is_none()).map(|it| it.name.to_string()),
            );
        }
        // Code that reads a name from the module has to see what a test puts there.
        for name in Vec::from_iter(patched.intersection(&self.offered).cloned()) {
            self.pin(sheet, &name, "a test");
        }
    }
}

/// Whether an edge of some kinds leads to a node, or to a group or surface that has it.
pub fn is_reached(facts: &Facts, node: NodeId, kinds: &[EdgeKind]) -> bool {
    let (graph, mut seen, mut pending) = (&facts.graph, BTreeSet::from([node]), vec![node]);
    while let Some(node) = pending.pop() {
        if graph.incoming(node).any(|it| kinds.contains(&it.kind) && !facts.is_test_code(it.from)) {
            return true;
        }
        pending.extend(
            graph.incoming(node).map(|it| it.from).filter(|&it| graph.is_group(it) && seen.insert(it)),
        );
    }
    false
}

/// Why a new file could not stand where it would.
fn place_obstacle(draft: &Draft, sheet: &Sheet, file: FileId) -> Option<&'static str> {
    let (facts, registry) = (draft.repository.facts, draft.repository.registry);
    let is_entry =
        |file: FileId| facts.entries.iter().any(|it| facts.graph.node(it.node) == Node::File(file));
    match sheet.top.linkage {
        Linkage::Package => None,
        Linkage::Child { .. } => {
            let spelled = format!("{}\"]", paths::file_name(&sheet.path));
            let mut kin = facts.files.iter().filter(|it| {
                it.language == facts.file(file).language && it.package == facts.file(file).package
            });
            let has_own_path = kin.any(|it| draft.text(&it.path).is_ok_and(|it| it.contains(&spelled)));
            (has_own_path || is_entry(file) && !matches!(paths::stem(&sheet.path), "lib" | "main"))
                .then_some("its modules would be those of its folder")
        }
        Linkage::Imports(ref style)
            if style.has_dotted_names()
                && sheet.text.contains("__main__")
                && draft.dotted_name(&sheet.path).contains('.')
                && draft.imports_of(&sheet.path).next().is_none() =>
        {
            Some("it may be run as a script, outside its package")
        }
        Linkage::Imports(_) => {
            let is_peer = |&it: &FileId| {
                let other = facts.file(it);
                paths::parent(&other.path) == paths::parent(&sheet.path)
                    && other.language == facts.file(file).language
                    && !registry.is_index(&other.path)
            };
            let peers = Vec::from_iter((0..facts.files.len()).map(FileId::new).filter(is_peer));
            let is_globbed = facts
                .graph
                .incoming(facts.graph.file(file))
                .any(|it| it.kind == EdgeKind::Glob && !facts.is_test_code(it.from));
            (is_globbed || peers.len() > 2 && peers.into_iter().all(is_entry))
                .then_some("every file in its folder is loaded by its place")
        }
    }
}
