//! Names that a macro or a generator puts together, and that are therefore written nowhere.

use arrears_ir::knowledge::wildcard;
use arrears_ir::{Expr, Owner, Sign, spelling};
use arrears_model::{EdgeKind, FileId, Name, SymbolId, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::patterns::PatternIndex;
use super::{Found, Linker, Origin};

/// Code that makes names, and what it has to make them from.
#[derive(Default)]
struct Assembler {
    origins: Vec<Origin>,
    /// The names by which other code invokes it.
    names: Vec<Name>,
    words: FxHashSet<String>,
}

impl Linker<'_> {
    pub(super) fn link_assembled_names(&self, found: &mut Found) {
        let files = Vec::from_iter(self.project.tree.files().map(|it| it.0));
        let (mut generators, mut macros, mut shapes) = (Assembler::default(), Vec::new(), Vec::new());
        let mut runtimes = FxHashSet::default();
        for &file in &files {
            let (ir, writes_code) = (self.ir(file), self.resolver(file).writes_code(file));
            for clue in &ir.clues {
                let origin = Origin::at(self.owner_node(file, clue.owner), clue.line);
                match clue.sign {
                    Sign::Spells(shape) if writes_code => shapes.push((origin, shape)),
                    Sign::SpellsWithin(holder) if writes_code => {
                        self.link_any_within(file, origin, holder, found)
                    }
                    Sign::JoinsWords => macros.push((file, clue.owner, origin)),
                    _ => continue,
                }
                runtimes.insert(self.runtime(file));
            }
            if writes_code && self.resolver(file).roots_of(file).contains(&file) {
                runtimes.insert(self.runtime(file));
                generators.origins.push(Origin::at(self.facts.graph.file(file), 1));
                // A macro goes by the name of its function, or by one that an attribute gives it.
                let decorated = ir.declarations.iter().filter(|it| !it.decorators.is_empty());
                generators.names.extend(decorated.map(|it| it.name));
                let given = ir
                    .references
                    .iter()
                    .filter(|it| it.owner.is_some_and(|owner| !ir.declaration(owner).decorators.is_empty()));
                let given = given.filter_map(|it| loose_name(ir.expr(it.expr)));
                generators.names.extend(given.filter(|it| it.starts_with(char::is_uppercase)));
            }
        }
        let files = Vec::from_iter(files.into_iter().filter(|&it| runtimes.contains(&self.runtime(it))));
        let symbols = files.iter().flat_map(|&it| self.facts.file(it).symbol_ids());
        let symbols = symbols.filter(|&it| {
            !matches!(
                self.facts.symbol(it).kind,
                SymbolKind::Extension | SymbolKind::Module | SymbolKind::Test
            )
        });
        let symbols = Vec::from_iter(symbols.map(|it| (it, spelling::words(&self.facts.symbol(it).name))));
        let mut link = |origin: Origin, note: Name, id: SymbolId| {
            found.add(origin.noting(note), EdgeKind::ComputedMember, self.facts.graph.symbol(id))
        };

        // Words from data may stand on either side of a bare joint.
        let has_joint = shapes.iter().any(|it| it.1 == "*_*");
        let mut patterns = Vec::new();
        for spelled @ &(_, shape) in shapes.iter().filter(|it| it.1.contains(char::is_alphabetic)) {
            let pattern = shape.to_lowercase();
            if !shape.contains('*') {
                generators.words.extend(spelling::words(&shape));
                let ends = [format!("{pattern}_*"), format!("*_{pattern}")];
                patterns.extend(ends.into_iter().filter(|_| has_joint).map(|it| (it, spelled)));
            }
            patterns.push((pattern, spelled));
        }
        let index = PatternIndex::new(patterns.iter().map(|it| it.0.as_str()));
        for &(id, _) in &symbols {
            let name = self.facts.symbol(id).name.to_lowercase();
            for (pattern, (origin, shape)) in
                index.candidates([name.as_str()]).into_iter().map(|it| &patterns[it])
            {
                if wildcard(pattern, &name) {
                    link(*origin, *shape, id);
                }
            }
        }

        let given = self.words_by_owner(&files);
        let words_of =
            |file, owner| given.get(&(file, owner)).into_iter().flatten().flat_map(|it| spelling::words(it));
        let macros = macros.into_iter().map(|(file, owner, origin)| Assembler {
            origins: vec![origin],
            names: Vec::from_iter(owner.map(|it| self.ir(file).declaration(it).name)),
            words: words_of(file, owner).collect(),
        });
        for mut assembler in macros.chain([generators]).filter(|it| !it.origins.is_empty()) {
            let mut callers = FxHashSet::default();
            // A macro may pass on what it is given.
            while !assembler.names.is_empty() {
                let names = FxHashSet::from_iter(assembler.names.drain(..).map(|it| it.as_str()));
                for (&(file, owner), words) in &given {
                    let invokes =
                        words.iter().any(|it| it.strip_suffix('!').is_some_and(|it| names.contains(it)));
                    if invokes && callers.insert((file, owner)) {
                        assembler.words.extend(words_of(file, owner));
                        let caller = owner.map(|it| self.ir(file).declaration(it));
                        assembler
                            .names
                            .extend(caller.filter(|it| it.kind == SymbolKind::Macro).map(|it| it.name));
                    }
                }
            }
            for (id, words) in &symbols {
                let name = self.facts.symbol(*id).name;
                if !words.is_empty() && words.iter().all(|it| assembler.words.contains(it)) {
                    assembler.origins.iter().for_each(|&origin| link(origin, name, *id));
                }
            }
        }
    }

    /// The words that each piece of code gives to macros. An item that is decorated gives its own names too.
    fn words_by_owner(&self, files: &[FileId]) -> FxHashMap<(FileId, Owner), Vec<Name>> {
        let mut given: FxHashMap<_, Vec<Name>> = FxHashMap::default();
        for &file in files {
            let ir = self.ir(file);
            let outermost = |owner: Owner| {
                let around = std::iter::successors(owner, |&it| ir.declaration(it).container);
                around
                    .filter(|&it| !ir.declaration(it).decorators.is_empty())
                    .chain(owner)
                    .map(Some)
                    .chain(owner.is_none().then_some(None))
            };
            let loose = ir.references.iter().filter_map(|it| Some((it.owner, loose_name(ir.expr(it.expr))?)));
            for (owner, name) in loose.chain(ir.mentions.iter().map(|it| (it.owner, it.text))) {
                outermost(owner).for_each(|it| given.entry((file, it)).or_default().push(name));
            }
            for (id, declaration) in (0..).map(arrears_ir::DeclarationId).zip(&ir.declarations) {
                let around = std::iter::successors(Some(id), |&it| ir.declaration(it).container);
                for holder in around.filter(|&it| !ir.declaration(it).decorators.is_empty()) {
                    given.entry((file, Some(holder))).or_default().push(declaration.name);
                }
                for decorator in &declaration.decorators {
                    let invocation = format!("{}!", self.spell(file, decorator.expr));
                    given.entry((file, Some(id))).or_default().push(invocation.into());
                }
            }
        }
        given
    }

    fn link_any_within(&self, file: FileId, origin: Origin, holder: Name, found: &mut Found) {
        let files =
            self.project.tree.files().map(|it| it.0).filter(|&it| self.runtime(it) == self.runtime(file));
        for file in files {
            let is_module = self.groups.with_stem(&holder).contains(&file);
            let inside = self.facts.file(file).symbol_ids().filter(|&it| {
                self.facts.symbol(it).container.map_or(is_module, |it| self.facts.symbol(it).name == holder)
            });
            let origin = origin.noting(format!("{holder}.*").as_str());
            found.add_all(origin, EdgeKind::ComputedMember, inside.map(|it| self.facts.graph.symbol(it)));
        }
    }
}

fn loose_name(expr: Expr) -> Option<Name> {
    if let Expr::Anywhere(name) = expr { Some(name) } else { None }
}
