//! Moves statements between modules that import each other's names.

use std::collections::{BTreeMap, BTreeSet};

use arrears_ir::edit::TextEdit;
use arrears_ir::top_level::{ImportedName, Role, Statement};
use arrears_model::paths;

use super::draft::Draft;
use super::importers;
use super::sheet::{Homes, Result, Sheet, destinations};
use super::ties::{Ties, spellings};
use crate::neighbours::has_word;

struct Plan<'p> {
    source: &'p Sheet,
    homes: &'p Homes<'p>,
    /// The new file of each name that moves.
    moved: BTreeMap<&'p str, &'p str>,
    /// The names that each file needs, where `None` is the source.
    needs: BTreeMap<Option<&'p str>, BTreeSet<&'p str>>,
    /// The source's name, as a literal.
    own_name: String,
}

pub fn relocate(draft: &mut Draft, source: &Sheet, ties: &Ties, homes: &Homes) -> Result<()> {
    let statements = &source.top.statements;
    let moved = BTreeMap::from_iter(
        homes
            .iter()
            .flat_map(|(&at, &home)| statements[at].declares.iter().map(move |it| (it.as_str(), home))),
    );
    let wants_factory = wants_factory(draft, source);
    let places = destinations(homes).into_iter().map(Some).chain([None]);
    let needs =
        places.map(|home| (home, needs(source, source.going_to(homes, home), wants_factory))).collect();
    let plan =
        Plan { source, homes, moved, needs, own_name: format!("\"{}\"", draft.dotted_name(&source.path)) };

    for (name, home) in plan.moved.iter().filter(|it| draft.exists(it.1)) {
        let sheet = draft.sheet(home)?;
        if sheet.using(name).next().is_some() && !sheet.names().contains(name) {
            return Err(format!("`{name}` means something else in {home}"));
        }
    }
    let is_public = |name: &&str| source.declaring(name).any(|it| statements[it].is_exported);
    let public = BTreeMap::from_iter(
        plan.moved.iter().filter(|it| is_public(it.0)).map(|(&name, &home)| (name, home)),
    );
    let mut offered = BTreeSet::from_iter(ties.offered.iter().map(String::as_str));
    for importer in BTreeSet::from_iter(draft.importers_of(&source.path).into_iter().map(|it| it.0)) {
        let sheet = draft.sheet(&importer)?;
        let own =
            sheet.top.imports.iter().filter(|it| draft.target(&importer, &it.module) == Some(&source.path));
        let (mut taken, mut spelled) = (BTreeSet::new(), false);
        own.for_each(|it| {
            (spelled, ()) = (
                true,
                taken.extend(it.takes.as_deref().and_then(|it| public.get_key_value(it)).map(|it| *it.0)),
            )
        });
        // It has `require` or `import()`.
        offered.extend(public.keys().filter(|it| !spelled && has_word(&sheet.text, it)));
        let package = |path: &str| draft.file_id(path).map(|it| draft.repository.facts.file(it).package);
        match &ties.facade {
            _ if taken.is_empty() => {}
            Some(reason) if destinations(homes).contains(importer.as_str()) => {
                return Err(format!("{importer} has to go on loading it, since {reason}"));
            }
            None if package(&importer) == package(&source.path) => {
                importers::redirect(draft, &importer, &source.path, &public)?
            }
            _ => {
                offered.extend(taken);
                draft.relocation.unredirected.push(importer);
            }
        }
    }
    offered.extend(
        public
            .keys()
            .filter(|_| ties.facade.is_some() && !source.style().is_ok_and(|it| it.has_dotted_names())),
    );
    for home in destinations(homes) {
        match draft.exists(home) {
            true => plan.join(draft, home)?,
            false => plan.found(draft, home)?,
        }
        plan.import_kin(draft, Some(home), &BTreeSet::new())?;
    }
    plan.leave(draft, &offered)?;
    offered.retain(|it| public.contains_key(it));
    plan.import_kin(draft, None, &offered)?;
    destinations(homes)
        .into_iter()
        .chain([&*source.path])
        .try_for_each(|it| importers::space_out(draft, it))?;
    draft.relocation.still_offered.extend(offered.iter().map(|it| it.to_string()));
    ties.mocks.keys().try_for_each(|it| plan.respell(draft, it, ties))
}

/// The names that some statements use, with those that the statements and imports behind them do.
fn needs<'s>(
    source: &'s Sheet,
    own: impl Iterator<Item = &'s Statement>,
    wants_factory: bool,
) -> BTreeSet<&'s str> {
    let of = |it: &'s Statement| {
        it.uses.iter().map(String::as_str).chain(it.implies.iter().copied().filter(move |_| wants_factory))
    };
    let mut names = BTreeSet::from_iter(own.filter(|it| it.role != Role::Copyable).flat_map(of));
    let copies =
        source.top.statements.iter().filter(|it| {
            it.role == Role::Copyable && it.declares.iter().any(|it| names.contains(it.as_str()))
        });
    names.extend(Vec::from_iter(copies.flat_map(of)));
    names.extend(Vec::from_iter(
        source.header().filter(|it| names.contains(it.name.as_str())).filter_map(|it| it.guard.as_deref()),
    ));
    names
}

/// Whether markup needs an import. It does not if a file of the same package does without.
fn wants_factory(draft: &Draft, source: &Sheet) -> bool {
    let (facts, Some(implied)) =
        (draft.repository.facts, source.top.statements.iter().map(|it| it.implies).find(|it| !it.is_empty()))
    else {
        return false;
    };
    let package = facts.file_at(&source.path).map(|it| it.package);
    let peers = facts.files.iter().filter(|it| {
        Some(it.package) == package && paths::extension(&it.path) == paths::extension(&source.path)
    });
    let mut texts = peers.filter_map(|it| draft.text(&it.path).ok());
    !texts.any(|text| text.contains("</") && !implied.iter().any(|it| has_word(text, it)))
}

impl Plan<'_> {
    fn is_copied(&self, statement: &Statement, home: Option<&str>) -> bool {
        statement.role == Role::Copyable
            && statement.declares.iter().any(|it| self.needs[&home].contains(it.as_str()))
    }

    /// What lets the other files see a statement, and keeps the name that it has for its module.
    fn adaptations(&self, statement: &Statement, home: Option<&str>) -> Vec<TextEdit> {
        let is_shared = self.needs.iter().any(|(other, names)| {
            *other != home && statement.declares.iter().any(|it| names.contains(it.as_str()))
        });
        let name = statement
            .module_name
            .clone()
            .filter(|_| home.is_some())
            .map(|it| TextEdit::replace(it, &self.own_name));
        statement.export.iter().filter(|_| is_shared).cloned().chain(name).collect()
    }

    /// A new file is the source without all that it does not need.
    fn found(&self, draft: &mut Draft, home: &str) -> Result<()> {
        let (source, statements) = (self.source, &self.source.top.statements);
        if paths::parent(home) != paths::parent(&source.path) {
            return Err(format!("the new {home} would not stand beside {}", source.path));
        }
        let is_here =
            |at: usize| self.homes.get(&at) == Some(&home) || self.is_copied(&statements[at], Some(home));
        let mut edits = source.cuts_for_a_part(is_here);
        edits.extend(
            (0..statements.len())
                .filter(|&it| is_here(it))
                .flat_map(|it| self.adaptations(&statements[it], Some(home))),
        );
        let idle = source
            .header()
            .filter(|it| !it.name.is_empty() && !self.needs[&Some(home)].contains(it.name.as_str()));
        edits.extend(idle.map(|it| TextEdit::cut(it.span.clone())));
        draft.create(home, &source.path, source.with(edits))
    }

    fn join(&self, draft: &mut Draft, home: &str) -> Result<()> {
        let (source, sheet) = (self.source, draft.sheet(home)?);
        if sheet.text.is_empty() {
            return Err(format!("{home} is empty"));
        }
        if let Some(reason) =
            sheet.top.obstacle.or((paths::extension(home) != paths::extension(&source.path))
                .then_some("it is another kind of file"))
        {
            return Err(format!("nothing can join {home}, since {reason}"));
        }
        let (known, needed) = (sheet.names(), &self.needs[&Some(home)]);
        let has_its_own = |it: &Statement| {
            it.module_name.is_none()
                && sheet
                    .top
                    .statements
                    .iter()
                    .any(|own| sheet.text[own.span.clone()] == source.text[it.span.clone()])
        };
        let lacks = |it: &&Statement| self.is_copied(it, Some(home)) && !has_its_own(it);
        let own = Vec::from_iter(
            source.top.statements.iter().filter(lacks).chain(source.going_to(self.homes, Some(home))),
        );
        if let Some(name) = own.iter().flat_map(|it| &it.declares).find(|it| known.contains(it.as_str())) {
            return Err(format!("{home} has another `{name}`"));
        }
        if own.iter().any(|it| it.is_tied_to_folder) && paths::parent(home) != paths::parent(&source.path) {
            return Err(format!("the code that would go to {home} has a relative path"));
        }
        if let Some(name) = needed.iter().find(|it| known.contains(*it) && !source.names().contains(*it)) {
            return Err(format!("`{name}` means something else in {home}"));
        }
        let (mut wanted, mut shared) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for import in source.header().filter(|it| it.name.is_empty() || needed.contains(it.name.as_str())) {
            let target = draft.target(&source.path, &import.module);
            let is_same = |it: &ImportedName| {
                (&it.name, &it.takes) == (&import.name, &import.takes)
                    && (!it.is_type || import.is_type)
                    && target.map_or(it.module == import.module, |_| draft.target(home, &it.module) == target)
            };
            match () {
                _ if sheet.header().any(is_same) => {}
                _ if target == Some(home) && import.takes.as_ref() == Some(&import.name) => {
                    shared.push(&import.name)
                }
                _ if import.name.is_empty() || import.guard.is_some() || target == Some(home) => {
                    return Err(format!(
                        "{home} lacks the import of `{}` that the code needs",
                        import.module
                    ));
                }
                _ if known.contains(import.name.as_str()) || sheet.using(&import.name).next().is_some() => {
                    return Err(format!("`{}` means something else in {home}", import.name));
                }
                _ => wanted
                    .entry((&import.module, target.map(str::to_owned)))
                    .or_default()
                    .push(ImportedName { is_passed_on: false, ..import.clone() }),
            }
        }
        // It follows what it reads as the file is loaded, and has to precede what reads it.
        let is_read = |name: &String| {
            own.iter().any(|it| {
                it.reads_at_load.contains(name) || !it.calls_at_load.is_empty() && it.uses.contains(name)
            })
        };
        let earliest = shared.into_iter().filter(|it| is_read(it)).flat_map(|it| sheet.declaring(it)).max();
        let reads_it = |it: &Statement| {
            !it.calls_at_load.is_empty() && it.role != Role::Copyable
                || own.iter().flat_map(|it| &it.declares).any(|name| it.reads_at_load.contains(name))
        };
        let next = sheet.top.statements.iter().position(reads_it);
        if earliest.zip(next).is_some_and(|(needed, reader)| needed >= reader) {
            return Err(format!("no place in {home} keeps the order in which the code runs"));
        }
        let gap = own
            .iter()
            .map(|it| source.style().map_or("", |style| style.gap_before(&source.text[it.span.clone()])))
            .max()
            .unwrap_or_default();
        let code = Vec::from_iter(own.iter().map(|it| self.code_of(it, home))).join(gap);
        let edit = match next.map(|it| sheet.top.statements[it].span.start) {
            Some(at) => TextEdit::replace(at..at, format!("{code}{gap}")),
            None => {
                TextEdit::replace(sheet.text.trim_end().len()..sheet.text.len(), format!("{gap}{code}\n"))
            }
        };
        draft.write(home, sheet.with(vec![edit]));
        wanted.into_iter().try_for_each(|((module, target), names)| match target {
            Some(target) => importers::import(draft, home, &target, &target, &names),
            None if module.starts_with('.') && paths::parent(home) != paths::parent(&source.path) => {
                Err(format!("{home} has no way to spell `{module}`"))
            }
            None => importers::add(draft, home, module, &names),
        })
    }

    fn code_of(&self, statement: &Statement, home: &str) -> String {
        let start = statement.span.start;
        let mut code = self.source.text[start..self.source.line_end(statement.span.end)].to_owned();
        for edit in self.adaptations(statement, Some(home)).into_iter().rev() {
            code.replace_range(edit.span.start - start..edit.span.end - start, &edit.with);
        }
        code
    }

    /// Takes what has moved out of the source, with the imports and loggers that only it used.
    fn leave(&self, draft: &mut Draft, offered: &BTreeSet<&str>) -> Result<()> {
        let source = self.source;
        let is_idle = |name: &str| {
            !self.needs[&None].contains(name)
                && !offered.contains(name)
                && self.needs.values().any(|it| it.contains(name))
        };
        let mut edits = Vec::new();
        for (at, statement) in source.top.statements.iter().enumerate() {
            let is_spare =
                statement.role == Role::Copyable && statement.declares.iter().all(|it| is_idle(it));
            match self.homes.contains_key(&at) || is_spare {
                true => edits.push(TextEdit::cut(statement.span.clone())),
                false => edits.extend(self.adaptations(statement, None)),
            }
        }
        let is_copy_left = |name: &str| {
            source.top.statements.iter().any(|it| {
                it.role == Role::Copyable
                    && it.uses.contains(name)
                    && !it.declares.iter().all(|it| is_idle(it))
            })
        };
        let idle =
            source.header().filter(|it| is_idle(&it.name) && !it.is_passed_on && !is_copy_left(&it.name));
        draft.write(
            &source.path,
            source.with(edits.into_iter().chain(idle.map(|it| TextEdit::cut(it.span.clone()))).collect()),
        );
        Ok(())
    }

    /// Has a file import the declarations that it needs or goes on offering, and that are now elsewhere.
    fn import_kin(&self, draft: &mut Draft, home: Option<&str>, offered: &BTreeSet<&str>) -> Result<()> {
        let (source, statements) = (self.source, &self.source.top.statements);
        let (path, needed) = (home.unwrap_or(&source.path), &self.needs[&home]);
        let (sheet, binds_what_it_offers) = (draft.sheet(path)?, source.style()?.has_dotted_names());
        let (mut by_origin, taken) = (BTreeMap::<_, Vec<_>>::new(), sheet.names());
        for &name in needed.union(offered) {
            let own = source.declaring(name).map(|it| &statements[it]).filter(|it| it.role != Role::Copyable);
            let origin = self.moved.get(name).copied().unwrap_or(&source.path);
            let is_there =
                |it: &ImportedName| it.name == name && draft.target(path, &it.module) == Some(origin);
            if own.clone().next().is_none() || origin == path || sheet.header().any(is_there) {
                continue;
            }
            if taken.contains(name) {
                return Err(format!("`{name}` means something else in {path}"));
            }
            if origin == source.path && own.clone().any(|it| it.role == Role::Inert) {
                return Err(format!("{path} would need `{name}`, which {origin} does not offer by name"));
            }
            let is_type = own.clone().all(|it| it.role == Role::Type);
            let import = |is_passed_on| ImportedName {
                takes: Some(name.to_owned()),
                name: name.to_owned(),
                is_type,
                is_passed_on,
                ..ImportedName::default()
            };
            let (is_used, is_offered) = (needed.contains(name), offered.contains(name));
            by_origin.entry(origin).or_default().extend(
                [
                    is_used.then(|| import(false)),
                    (is_offered && !(is_used && binds_what_it_offers)).then(|| import(true)),
                ]
                .into_iter()
                .flatten(),
            );
        }
        by_origin
            .into_iter()
            .try_for_each(|(origin, names)| importers::import(draft, path, origin, &source.path, &names))
    }

    /// Points the strings of a test to the module that now has each name.
    fn respell(&self, draft: &mut Draft, path: &str, ties: &Ties) -> Result<()> {
        let (module, before) = (draft.dotted_name(&self.source.path), draft.text(path)?.to_owned());
        let mut text = before.clone();
        let names = self.source.names();
        let strings = spellings(&before, &module, true).filter(|it| names.contains(it.1));
        for ((at, name, _), mock) in Vec::from_iter(strings.zip(&ties.mocks[path])).into_iter().rev() {
            let is_left = self.needs[&None].contains(name) || ties.offered.contains(name);
            let user = self.needs.iter().filter(|it| it.1.contains(name) && !is_left).find_map(|it| *it.0);
            let is_declared =
                self.source.declaring(name).any(|it| self.source.top.statements[it].role != Role::Copyable);
            let home = match mock.as_ref().and_then(|it| it.statements.first()) {
                Some(at) => self.homes.get(at).copied(),
                None if is_declared => self.moved.get(name).copied(),
                None => user,
            };
            let is_parted = self.needs.values().filter(|it| it.contains(name)).count() > 1;
            if is_parted && mock.as_ref().is_some_and(|it| it.is_guessed) {
                draft.relocation.guessed_mocks.insert(path.to_owned());
            }
            if let Some(home) = home {
                text.replace_range(at..at + module.len(), &draft.dotted_name(home));
            }
        }
        draft.write(path, text);
        Ok(())
    }
}
