//! The edges that result from the objects that have escaped.

use arrears_model::{EdgeKind, Location, Name, SymbolId, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::solver::Solver;
use crate::Origin;
use crate::flow_graph::{Cause, Index, Node, Object};
use crate::libraries::Strangers;

impl Solver<'_, '_> {
    /// Puts the members of each class that has escaped in doubt.
    pub fn report(mut self, strangers: &Strangers) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let (mut reported, mut notes) = (FxHashSet::default(), FxHashMap::default());
        for (object, cause) in std::mem::take(&mut self.ways_out) {
            let subclasses =
                if let Object::Family(class) = object { linker.hierarchy.descendants(class) } else { &[] };
            let classes = object.class().into_iter().chain(subclasses.iter().copied());
            match cause {
                Cause::At(site) => self.report_scan(object, Some(site)),
                Cause::Within(_) => self.report_scan(object, None),
                _ => {}
            }
            let home = object.class().map(|it| linker.facts.symbol(it).file);
            let site = if let Cause::At(site) | Cause::Within(site) = cause { Some(site.0) } else { None };
            if home.is_some_and(|home| !strangers.may_get(linker, home, site)) {
                continue;
            }
            if let Cause::At(site) = cause
                && let Some(target) = self.flow(site).sites[site.1 as usize].target
                && let Some(note) = *notes.entry((site.0, target)).or_insert_with(|| {
                    let note = Name::from(self.target(site)?);
                    self.note_library(note, cause);
                    Some(note)
                })
            {
                let origin = self.origin(site).noting(note);
                match object {
                    Object::Module(file) => {
                        self.found.add_all(origin, EdgeKind::Handed, linker.file_surface(file))
                    }
                    Object::Family(class) => {
                        self.found.add_all(origin, EdgeKind::Handed, linker.surfaces_below(class))
                    }
                    _ => self.found.add_all(
                        origin,
                        EdgeKind::Handed,
                        classes.filter_map(|it| linker.surface(it)),
                    ),
                }
                continue;
            }
            // Only the first way out of what holds it is known, and that one may be dead code.
            let mut note = None;
            for class in classes.filter(|&it| reported.insert(it)) {
                let note = *note.get_or_insert_with(|| {
                    let note = Name::from(self.describe(cause));
                    self.note_library(note, cause);
                    note
                });
                let origin = Origin::at(graph.symbol(class), linker.facts.symbol(class).extent.start_line);
                self.found.add_all(origin.noting(note), EdgeKind::Escaped, linker.surface(class));
            }
        }
    }

    fn note_library(&mut self, note: Name, cause: Cause) {
        let (Cause::At(site) | Cause::Within(site)) = cause else { return };
        let (linker, Some(target)) = (self.linker, self.flow(site).sites[site.1 as usize].target) else {
            return;
        };
        let name = linker.held(&linker.evaluate(site.0, target)).iter().find_map(|it| it.outside_name());
        self.found.libraries.extend(name.and_then(|it| Some((note, linker.stranger_behind(site.0, it)?))));
    }

    /// An access on an annotated value reaches its class, what flows into that, and what may come from outside.
    pub fn report_namesakes(&mut self, accesses: &mut Vec<(SymbolId, SymbolId)>) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let mut impostors: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        self.impostors.iter().for_each(|&(class, other)| {
            impostors.entry(class).or_default().extend(linker.hierarchy.family(other))
        });
        accesses.sort_unstable();
        accesses.dedup();
        for &(class, member) in accesses.iter() {
            let symbol = linker.facts.symbol(member);
            let may_arrive = |it: &SymbolId| {
                linker.facts.symbol(*it).container.map(|it| linker.symbols.first_declaration(it)).is_none_or(
                    |holder| {
                        self.shared.contains(&holder)
                            || impostors.get(&class).is_some_and(|it| it.contains(&holder))
                    },
                )
            };
            let others =
                Vec::from_iter(self.layout.namesakes(symbol.name).iter().copied().filter(may_arrive));
            let others = others
                .into_iter()
                .filter(|&it| linker.runtime(linker.facts.symbol(it).file) == linker.runtime(symbol.file));
            self.found.add_all(
                Origin::at(graph.symbol(member), 0),
                EdgeKind::Candidate,
                others.map(|it| graph.symbol(it)),
            );
        }
    }

    /// Whether some code can list the members of the class's objects.
    pub fn is_listed(&self, class: SymbolId) -> bool {
        let objects = [Object::Instance(class), Object::Family(class), Object::Class(class)];
        let symbol = self.linker.facts.symbol(class);
        let has_escaped = objects.iter().any(|it| self.escaped.contains(it));
        // There known code cannot see a field that is not public, and an enum is written by its name.
        if self.linker.semantics(symbol.file).has_implicit_interfaces || symbol.kind == SymbolKind::Enum {
            // A formatter is the exception: it prints every field, unless a method says how the value reads.
            let is_printed = || {
                objects.iter().any(|it| self.known.shown.contains(it))
                    && self
                        .linker
                        .semantics(symbol.file)
                        .printing_methods
                        .iter()
                        .all(|&it| self.layout.member(class, it.into(), true).is_none())
            };
            return symbol.kind != SymbolKind::Enum && (has_escaped || is_printed());
        }
        let as_bases = self.linker.hierarchy.line(class).map(Object::Family);
        self.shared.contains(&class)
            || objects.into_iter().chain(as_bases).any(|it| self.listed.contains(&it))
    }

    /// Outside code that gets the description of a type may search for its subtypes. `site` gives it first-hand.
    pub fn report_scan(&mut self, object: Object, site: Option<Index>) {
        let (linker, Object::Class(class)) = (self.linker, object) else { return };
        let (symbol, graph) = (linker.facts.symbol(class), &linker.facts.graph);
        if linker.semantics(symbol.file).finds_subtypes && !linker.semantics(symbol.file).loads_files {
            let own = Origin::at(graph.symbol(class), symbol.extent.start_line);
            let origin = site.map_or(own, |it| self.origin(it));
            let subtypes = linker.hierarchy.descendants(class).iter().map(|&it| graph.symbol(it));
            self.found.add_all(origin.noting(symbol.name), EdgeKind::Scanned, subtypes);
        }
    }

    /// What is called or assigned to at a site, as the source spells it.
    fn target(&self, site: Index) -> Option<String> {
        let target = self.flow(site).sites[site.1 as usize].target?;
        Some(self.linker.spell(site.0, target)).filter(|it| it != "…")
    }

    pub fn describe(&self, cause: Cause) -> String {
        let linker = self.linker;
        match cause {
            Cause::At(site) | Cause::Within(site) => {
                let what = self.target(site).map_or("the code".to_owned(), |it| format!("`{it}`"));
                match self.origin(site).line {
                    0 => format!("{what} in {}", linker.path(site.0)),
                    line => format!("{what} at {}:{line}", linker.path(site.0)),
                }
            }
            Cause::Leak(runtime) => {
                format!(
                    "a library that may pass it on to one with no summary, such as {}",
                    self.describe(self.known.leaks.causes[&runtime])
                )
            }
            Cause::UseOf(id) => format!(
                "outside code that uses `{}` at {}",
                linker.facts.symbol(id).name,
                linker.facts.place(linker.facts.location(id))
            ),
            Cause::Code(file) => format!("whatever calls a function that {} passes on", linker.path(file)),
            Cause::Cap(node) => match self.place_of(node) {
                Some(at) => format!(
                    "code that handles too many kinds of value to follow, near {}",
                    linker.facts.place(at)
                ),
                None => "code that handles too many kinds of value to follow".to_owned(),
            },
        }
    }

    /// About where the source has what a node stands for.
    fn place_of(&self, node: Node) -> Option<Location> {
        let (linker, node) = (self.linker, self.made_for(node)?);
        if let Some(symbol) = self.layout.symbol_at(node) {
            return Some(linker.facts.location(symbol));
        }
        let file = self.layout.file(node)?;
        // Expressions are numbered in the order of the source.
        let calls = linker.ir(file).flow.calls.iter().filter(|it| it.line > 0);
        let nearest = calls.min_by_key(|it| self.layout.expr(file, it.result).0.abs_diff(node.0));
        Some(Location { file, line: nearest.map_or(1, |it| it.line) })
    }
}
