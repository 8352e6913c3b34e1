//! The edits that rewrites make in one file.

use std::collections::BTreeSet;
use std::ops::Range;

use arrears_ir::FileIr;
use arrears_ir::edit::{EditSyntax, Group, Span, TextEdit, widen};
use arrears_model::{
    BindingKind, Call, Facts, FileId, Kinship, Name, NodeId, Parameter, Rewrite, Routine, Slot, SymbolId,
    TokenKind, paths,
};

use crate::tokens::{List, Tokens};
use crate::{branches, loading};

type Result<T> = std::result::Result<T, String>;

#[derive(Default)]
pub struct Rewritten {
    pub edits: Vec<TextEdit>,
    pub groups: Vec<Group>,
    /// Each name that has to be imported, with its module.
    pub imports: BTreeSet<(String, String)>,
}

pub struct Rewriter<'a> {
    facts: &'a Facts,
    file: FileId,
    ir: &'a FileIr,
    syntax: &'a EditSyntax,
    tokens: Tokens<'a>,
    out: Rewritten,
}

/// The files that a rewrite changes.
pub fn files(facts: &Facts, rewrite: Rewrite) -> BTreeSet<FileId> {
    let with_callers = |id| {
        let calls = facts.shapes.routine(id).into_iter().flat_map(|it| &it.calls);
        calls.map(|it| it.at.file).chain([facts.symbol(id).file]).collect()
    };
    match rewrite {
        Rewrite::DropBranch(index) => {
            facts.file_of(facts.constant_branches[index].owner).into_iter().collect()
        }
        Rewrite::DropParameter { function: id, .. } | Rewrite::Redirect { from: id, .. } => with_callers(id),
        Rewrite::Move { to, .. } => [to].into(),
    }
}

impl<'a> Rewriter<'a> {
    pub fn new(
        facts: &'a Facts,
        file: FileId,
        text: &'a str,
        ir: &'a FileIr,
        syntax: &'a EditSyntax,
    ) -> Self {
        Self {
            facts,
            file,
            ir,
            syntax,
            tokens: Tokens { text, all: &ir.outline.tokens },
            out: Rewritten::default(),
        }
    }

    /// An error says why the file cannot be edited.
    pub fn rewrite(mut self, rewrites: &[Rewrite]) -> Result<Rewritten> {
        let facts = self.facts;
        let routine = |id| facts.shapes.routine(id).ok_or("its calls are not known");
        let mut dead = Vec::new();
        for &rewrite in rewrites {
            match rewrite {
                Rewrite::DropBranch(index) => {
                    let branch = &facts.constant_branches[index];
                    let flag = facts.symbol(branch.flag).name;
                    dead.push((branch.owner, self.tokens.of(branch.extent)));
                    self.out.edits.push(branches::without(
                        branch,
                        &flag,
                        &self.syntax.conditionals,
                        self.tokens,
                    )?);
                }
                Rewrite::DropParameter { function, index } => {
                    self.drop_parameter(routine(function)?, index)?
                }
                Rewrite::Redirect { from, to, kinship } => self.redirect(routine(from)?, to, kinship)?,
                Rewrite::Move { .. } => {}
            }
        }
        self.ensure_nothing_is_idle(&dead)?;
        let edits = &self.out.edits;
        let is_lost_in = |inner: &TextEdit, outer: &TextEdit| {
            inner != outer && !outer.with.is_empty() && outer.span.contains(&inner.span.start)
        };
        match edits.iter().any(|inner| edits.iter().any(|outer| is_lost_in(inner, outer))) {
            true => Err("another edit of this patch rewrites the same code".to_owned()),
            false => Ok(self.out),
        }
    }

    /// Each call in this file, with the token of its name.
    fn calls(&self, routine: &'a Routine) -> Result<Vec<(&'a Call, usize)>> {
        let name = self.facts.symbol(routine.symbol).name;
        let mut calls = Vec::from_iter(routine.calls.iter().filter(|it| it.at.file == self.file));
        calls.sort_by_key(|it| it.at.line);
        let mut found = Vec::new();
        for on_line in calls.chunk_by(|a, b| a.at.line == b.at.line) {
            let line = on_line[0].at.line;
            let names = self.tokens.calls(&name, line);
            let slots = |call: &Call| Vec::from_iter(call.arguments.iter().map(|it| it.slot));
            if names.len() != on_line.len() || on_line.iter().any(|it| slots(it) != slots(on_line[0])) {
                return Err(format!("the call of `{name}` on line {line} is not written as a plain one"));
            }
            found.extend(on_line.iter().copied().zip(names));
        }
        Ok(found)
    }

    /// The tokens of a symbol, or of the file.
    fn around(&self, holder: NodeId) -> Range<usize> {
        let caller = self.facts.graph.symbol_at(holder);
        caller.map_or(0..self.tokens.all.len(), |it| self.tokens.of(self.facts.symbol(it).extent))
    }

    /// From its parameters to its end, and where its body starts.
    fn function(&self, id: SymbolId) -> Option<(Range<usize>, usize)> {
        let mut routines = self.ir.outline.routines.iter();
        let found = routines.find(|it| self.ir.declaration(it.id).extent == self.facts.symbol(id).extent)?;
        Some((widen(found.tokens.whole.clone()), found.tokens.body as usize))
    }

    fn cut_from(&mut self, list: &List, item: &Range<usize>) {
        let group = self.tokens.group(list);
        if self.out.groups.iter().all(|it| it.items != group.items) {
            self.out.groups.push(group);
        }
        self.out.edits.push(TextEdit::cut(self.tokens.span(item)));
    }

    fn drop_parameter(&mut self, routine: &'a Routine, index: usize) -> Result<()> {
        let (parameter, tokens) = (&routine.signature.parameters[index], self.tokens);
        if self.facts.symbol(routine.symbol).file == self.file {
            self.undeclare(routine, index).ok_or_else(|| {
                format!("`{}` cannot be told apart from the other parameters", parameter.name)
            })?;
        }
        let mut dropped = Vec::new();
        for (call, name) in self.calls(routine)?.into_iter().filter(|it| it.0.value_for(parameter).is_some())
        {
            let line = call.at.line;
            let (list, item, value) = self
                .argument(call, name, parameter)
                .ok_or_else(|| format!("the arguments on line {line} cannot be told apart"))?;
            if !tokens.is_inert(value.clone()) {
                return Err(format!("the argument on line {line} may have an effect"));
            }
            let is_plain = |it: Name| {
                it.starts_with('&') || it.starts_with(char::is_lowercase) && !it.contains([' ', ':'])
            };
            let is_given_up = value.clone().any(|at| tokens.all[at].kind == TokenKind::Variable)
                && !parameter.declared.is_some_and(is_plain);
            if self.syntax.moves_arguments && is_given_up {
                return Err(format!("the argument on line {line} would live longer"));
            }
            self.cut_from(&list, &item);
            dropped.push((call.caller, value));
        }
        self.ensure_nothing_is_idle(&dropped)
    }

    /// Refuses to drop the only use of a local variable. Each range of tokens comes with the code that holds it.
    fn ensure_nothing_is_idle(&self, dropped: &[(NodeId, Range<usize>)]) -> Result<()> {
        let tokens = self.tokens;
        for (holder, code) in dropped {
            let function = self.facts.graph.symbol_at(*holder).and_then(|it| self.facts.shapes.routine(it));
            let is_parameter =
                |name| function.is_some_and(|it| it.signature.parameters.iter().any(|it| it.name == name));
            let is_global = |name| {
                self.syntax.imports.iter().any(|it| it.name == name || paths::file_name(&it.name) == name)
                    || self.facts.file(self.file).symbol_ids().any(|it| self.facts.symbol(it).name == name)
            };
            for at in code.clone().filter(|&at| tokens.all[at].kind == TokenKind::Variable) {
                let name = tokens.word(at);
                let others = self.around(*holder).filter(|other| {
                    tokens.word(*other) == name
                        && !tokens.is_qualified(*other)
                        && !dropped.iter().any(|it| it.1.contains(other))
                });
                if matches!(Vec::from_iter(others)[..], [only] if only < at)
                    && !is_parameter(name)
                    && !is_global(name)
                {
                    return Err(format!("`{name}` on line {} would be left unused", tokens.all[at].line));
                }
            }
        }
        Ok(())
    }

    /// The list of a call, the argument for a parameter, and its value.
    fn argument(
        &self,
        call: &Call,
        name: usize,
        parameter: &Parameter,
    ) -> Option<(List, Range<usize>, Range<usize>)> {
        let slots = || call.arguments.iter().map(|it| it.slot).filter(|it| !matches!(it, Slot::Property(..)));
        let list = self.tokens.list(name + 1, false).filter(|it| it.items.len() == slots().count())?;
        let is_named = slots().any(|it| it == Slot::Named(parameter.name));
        let by_name = |it: &&Range<usize>| {
            parameter.name == self.tokens.word(it.start) && self.tokens.word(it.start + 1) == "="
        };
        let item = if is_named {
            list.items.iter().find(by_name)
        } else {
            list.items.get(usize::from(parameter.position))
        };
        let item = item?.clone();
        Some((list, item.clone(), item.start + 2 * usize::from(is_named)..item.end))
    }

    fn undeclare(&mut self, routine: &Routine, index: usize) -> Option<()> {
        let (tokens, parameters) = (self.tokens, &routine.signature.parameters);
        let (name, (mut whole, _)) = (parameters[index].name, self.function(routine.symbol)?);
        let list = tokens.list(whole.find(|&at| tokens.word(at) == "(")?, true)?;
        let names_it = |item: &&Range<usize>| (*item).clone().any(|at| name == tokens.word(at));
        let [item] = Vec::from_iter(list.items.iter().filter(names_it))[..] else { return None };
        // In `a, b int`, the one before has no type of its own.
        let before = index.checked_sub(1).map(|it| &parameters[it]).filter(|it| it.declared.is_some());
        let sharer = list
            .items
            .iter()
            .find(|it| it.len() == 1 && before.is_some_and(|own| own.name == tokens.word(it.start)));
        match sharer {
            Some(sharer) if item.len() > 1 => {
                self.out.edits.push(TextEdit::replace(
                    tokens.span(&(sharer.start..item.start + 1)),
                    tokens.word(sharer.start),
                ));
            }
            _ => self.cut_from(&list, item),
        }
        let extent = self.facts.symbol(routine.symbol).extent;
        self.out
            .edits
            .extend(documentation(tokens.text, widen(extent.start..extent.end), &name).map(TextEdit::cut));
        Some(())
    }

    fn redirect(&mut self, from: &'a Routine, to: SymbolId, kinship: Kinship) -> Result<()> {
        let (facts, tokens) = (self.facts, self.tokens);
        let (old, new) = (facts.symbol(from.symbol), facts.symbol(to));
        let loads_it = facts.bindings_in(self.file).iter().any(|it| it.loads.contains(&new.file));
        let imports_old = self.syntax.imports.iter().any(|it| old.name == it.name && it.takes.is_some());
        for (call, name) in self.calls(from)? {
            let unreachable =
                || format!("the call on line {} has no way to reach `{}`", call.at.line, new.name);
            let is_qualified = tokens.is_qualified(name);
            let (replaced, spelling) = match kinship {
                Kinship::Sibling if is_qualified && (new.container.is_some() || loads_it) => {
                    (name..name + 1, &*new.name)
                }
                Kinship::Sibling if !is_qualified && !imports_old && self.sees_the_home_of(from.symbol) => {
                    (name..name + 1, &*new.name)
                }
                Kinship::Caller if old.file == self.file => {
                    let is_own = |it: &Range<usize>| {
                        it.len() == 1
                            || it.len() == 3
                                && matches!(tokens.word(it.start), "self" | "this" | "cls" | "Self")
                    };
                    (tokens.path(name).filter(is_own).zip(self.callee_of(from.symbol)))
                        .ok_or_else(unreachable)?
                }
                _ if !is_qualified && new.container.is_none() => {
                    self.import(from.symbol, to)?.ok_or_else(unreachable)?;
                    (name..name + 1, &*new.name)
                }
                _ => return Err(unreachable()),
            };
            let head = arrears_ir::text::identifiers(spelling).next().unwrap_or(spelling);
            let hides = |at: usize| {
                tokens.word(at) == head
                    && !tokens.is_qualified(at)
                    && !matches!(tokens.word(at + 1), "(" | "." | "::")
            };
            if !tokens.is_qualified(replaced.start)
                && facts.graph.symbol_at(call.caller).is_some()
                && self.around(call.caller).any(hides)
            {
                return Err(format!("`{head}` may mean something else on line {}", call.at.line));
            }
            self.out.edits.push(TextEdit::replace(tokens.span(&replaced), spelling));
        }
        Ok(())
    }

    /// Whether this file has the names beside a symbol with no import.
    fn sees_the_home_of(&self, id: SymbolId) -> bool {
        let home = self.facts.symbol(id).file;
        let folder = |file| paths::parent(&self.facts.file(file).path);
        home == self.file
            || self.facts.code_of(home).is_some_and(|it| it.folder_is_package)
                && folder(home) == folder(self.file)
    }

    /// How a wrapper spells what it calls.
    fn callee_of(&self, wrapper: SymbolId) -> Option<&'a str> {
        let (whole, body) = self.function(wrapper)?;
        let name = (body..whole.end)
            .find(|&at| self.tokens.word(at + 1) == "(" && self.tokens.all[at].kind == TokenKind::Callee)?;
        Some(&self.tokens.text[self.tokens.span(&self.tokens.path(name)?)])
    }

    /// Sees to it that this file has a function under its own name. `None` if it cannot import it.
    fn import(&mut self, old: SymbolId, id: SymbolId) -> Result<Option<()>> {
        let (facts, node) = (self.facts, self.facts.graph.symbol(id));
        let (name, home) = (facts.symbol(id).name, facts.symbol(id).file);
        let is_imported = facts
            .bindings_in(self.file)
            .iter()
            .any(|it| it.kind == BindingKind::Import && it.denotes == [node])
            && self.syntax.imports.iter().any(|it| name == it.name && it.takes.as_deref() == Some(&*name));
        if home == self.file || is_imported {
            return Ok(Some(()));
        }
        let mut names = (0..self.tokens.all.len()).filter(|&at| !self.tokens.is_qualified(at));
        if name != facts.symbol(old).name && names.any(|at| name == self.tokens.word(at)) {
            return Err(format!("the name `{name}` is taken"));
        }
        if loading::leads_to(facts, home, self.file) {
            return Err(format!("an import of {} would close a circle", facts.file(home).path));
        }
        let module = self.syntax.import_form.as_ref().and_then(|_| self.specifier_of(home));
        Ok(module.map(|it| _ = self.out.imports.insert((name.to_string(), it))))
    }

    /// How this file would spell a module, going by the files of its package that import it.
    fn specifier_of(&self, module: FileId) -> Option<String> {
        let (facts, own) = (self.facts, self.facts.file(self.file));
        let is_declared_there =
            |it: &_| facts.graph.symbol_at(*it).is_some_and(|it| facts.symbol(it).file == module);
        let imports = facts.bindings.iter().filter(|it| {
            it.kind == BindingKind::Import
                && facts.file(it.file).package == own.package
                && it.denotes.iter().any(is_declared_there)
        });
        let (folder, path) = (paths::parent(&own.path), &facts.file(module).path);
        let stem = [paths::stem(path), paths::file_name(paths::parent(path))]
            [usize::from(paths::stem(path) == "index")];
        let spellings = imports.filter_map(|import| {
            // One that passes through an index could load more than is wanted.
            let specifier =
                import.specifier.filter(|it| it.rsplit(['/', '.']).take(2).any(|it| it == stem))?;
            let theirs = paths::parent(&facts.file(import.file).path);
            let spelled = match () {
                _ if !specifier.starts_with('.') || theirs == folder => specifier.to_string(),
                _ if !specifier.contains('/') => return None,
                _ => match paths::route(folder, &paths::join(theirs, &specifier)?) {
                    route if route.starts_with("../") => route,
                    route => format!("./{route}"),
                },
            };
            Some((import.file != self.file, theirs != folder, spelled))
        });
        spellings.min().map(|it| it.2)
    }
}

/// The entries for a parameter in the comment of its function, each with the lines that continue it.
fn documentation(text: &str, function: Span, name: &str) -> impl Iterator<Item = Span> {
    let lines = arrears_ir::manifest::cuts::line_spans(&text[function.clone()]);
    let lines =
        Vec::from_iter(lines.into_iter().map(|it| function.start + it.start..function.start + it.end));
    let content = |line: &Span| text[line.clone()].trim_start_matches([' ', '\t', '*']);
    let is_entry = |line: &Span| {
        let entry = content(line);
        let rest = ["@param ", ":param ", ":type "].iter().find_map(|tag| entry.strip_prefix(tag));
        let rest =
            rest.map(|it| it.strip_prefix('{').and_then(|it| it.rsplit_once("} ")).map_or(it, |it| it.1));
        rest.and_then(|it| arrears_ir::text::identifiers(it).next()) == Some(name)
            && !entry.ends_with(['/', '"'])
    };
    let continues = |line: &&Span| {
        content(line).starts_with(char::is_alphanumeric) && !content(line).ends_with(['/', '"'])
    };
    let entries = lines.iter().enumerate().filter(|(_, it)| is_entry(it));
    let spans = entries
        .map(|(at, it)| it.start..lines[at + 1..].iter().take_while(continues).last().unwrap_or(it).end);
    Vec::from_iter(spans).into_iter()
}
