//! The files as the moves so far have left them, and where their imports lead.

use std::collections::{BTreeMap, BTreeSet};

use arrears_ir::{Depth, Input, Registry};
use arrears_model::{Binding, Change, Facts, FileId, FileTraits, Relocation, paths};
use arrears_vfs::{Encoding, Snapshot};

use super::sheet::{Result, Sheet};
use crate::neighbours::Neighbours;

pub struct Repository<'a> {
    pub registry: &'a Registry,
    pub snapshot: &'a Snapshot,
    pub facts: &'a Facts,
    pub neighbours: Neighbours<'a>,
}

pub struct Draft<'a> {
    pub repository: &'a Repository<'a>,
    /// `None` for a file that is deleted.
    texts: BTreeMap<String, Option<String>>,
    /// The file that each new one was made of.
    origins: BTreeMap<String, String>,
    /// By the importer and its specifier.
    targets: BTreeMap<(String, String), String>,
    pub relocation: Relocation,
}

/// The file that the specifier of an import leads to. A name may be a module below that.
fn target_of(facts: &Facts, binding: &Binding) -> Option<FileId> {
    let is_taken =
        |file: &FileId| binding.name.is_some() && binding.denotes.contains(&facts.graph.file(*file));
    binding.loads.iter().copied().rfind(|it| !is_taken(it))
}

impl<'a> Draft<'a> {
    pub fn new(repository: &'a Repository<'a>) -> Self {
        let facts = repository.facts;
        let path = |file| facts.file(file).path.clone();
        let targets = facts
            .bindings
            .iter()
            .filter_map(|it| Some(((path(it.file), it.specifier?.to_string()), path(target_of(facts, it)?))));
        Self {
            repository,
            texts: BTreeMap::new(),
            origins: BTreeMap::new(),
            targets: targets.collect(),
            relocation: Relocation::default(),
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.texts.contains_key(path) || self.repository.snapshot.holds(path)
    }

    /// A new file counts as the one that it was made of.
    pub fn file_id(&self, path: &str) -> Result<FileId> {
        let known = self.origins.get(path).map_or(path, String::as_str);
        self.repository
            .facts
            .file_id(known)
            .ok_or_else(|| format!("{path} is no source file, and moves between packages are not made"))
    }

    pub fn text(&self, path: &str) -> Result<&str> {
        match self.texts.get(path) {
            Some(text) => text.as_deref().ok_or_else(|| format!("{path} is gone")),
            None => Ok(self.repository.neighbours.text(self.file_id(path)?)),
        }
    }

    pub fn sheet(&self, path: &str) -> Result<Sheet> {
        let (Repository { registry, facts, .. }, text) = (self.repository, self.text(path)?);
        let file = facts.file(self.file_id(path)?);
        let language = file.language.ok_or_else(|| format!("arrears does not parse {path}"))?;
        let input = Input {
            path,
            text,
            depth: Depth::References,
            wants_markers: false,
            is_test: file.is_test(),
            is_tool_settings: false,
            vocabulary: &registry.vocabulary,
        };
        let unreadable = |it: arrears_ir::Problem| {
            format!(
                "{path} {} a {}",
                if self.texts.contains_key(path) { "would have" } else { "has" },
                it.reason
            )
        };
        let top = registry.top_level(language, input).map_err(unreadable)?;
        let top =
            top.ok_or_else(|| format!("declarations are not moved in {}", facts.language(language).title))?;
        Ok(Sheet {
            path: path.to_owned(),
            text: text.to_owned(),
            top,
            syntax: registry.edit_syntax(language, input).map_err(unreadable)?,
        })
    }

    pub fn write(&mut self, path: &str, text: String) {
        self.texts.insert(path.to_owned(), Some(text));
    }

    /// A part of `origin`, whose imports lead where they did there.
    pub fn create(&mut self, path: &str, origin: &str, text: String) -> Result<()> {
        if self.exists(path) {
            return Err(format!("only a new file can take code of {origin}, and {path} exists"));
        }
        let own = Vec::from_iter(
            self.imports_of(origin)
                .map(|(specifier, target)| ((path.to_owned(), specifier.to_owned()), target.to_owned())),
        );
        self.targets.extend(own);
        self.origins.insert(path.to_owned(), origin.to_owned());
        self.write(path, text);
        Ok(())
    }

    /// Deletes a file whose declarations have all gone.
    pub fn dissolve(&mut self, sheet: &Sheet) -> Result<()> {
        let is_needed = self.importers_of(&sheet.path).into_iter().find(|(importer, specifier)| {
            self.sheet(importer).is_ok_and(|it| it.top.imports.iter().any(|it| it.module == *specifier))
        });
        if let Some((importer, _)) = is_needed {
            return Err(format!("{importer} would still import {}", sheet.path));
        }
        if !self.relocation.still_offered.is_empty() || sheet.top.imports.iter().any(|it| it.is_passed_on) {
            return Err(format!("{} has to go on offering its names", sheet.path));
        }
        self.texts.insert(sheet.path.clone(), None);
        Ok(())
    }

    pub fn target(&self, importer: &str, specifier: &str) -> Option<&str> {
        self.targets.get(&(importer.to_owned(), specifier.to_owned())).map(String::as_str)
    }

    pub fn link(&mut self, importer: &str, specifier: &str, target: &str) {
        self.targets.insert((importer.to_owned(), specifier.to_owned()), target.to_owned());
    }

    /// Each specifier with its target.
    pub fn imports_of<'s>(&'s self, importer: &'s str) -> impl Iterator<Item = (&'s str, &'s str)> {
        let own = self
            .targets
            .range((importer.to_owned(), String::new())..)
            .take_while(move |it| it.0.0 == importer);
        own.map(|((_, specifier), target)| (specifier.as_str(), target.as_str()))
    }

    /// Each with its specifier.
    pub fn importers_of(&self, target: &str) -> Vec<(String, String)> {
        self.targets.iter().filter(|it| it.1 == target && it.0.0 != target).map(|it| it.0.clone()).collect()
    }

    /// The name by which strings know a module, in a language whose packages are folders with an index.
    pub fn dotted_name(&self, path: &str) -> String {
        let Repository { registry, facts, .. } = self.repository;
        let is_package = |folder: &&str| {
            !folder.is_empty()
                && facts.files.iter().any(|it| {
                    paths::parent(&it.path) == *folder
                        && registry.is_index(&it.path)
                        && paths::extension(&it.path) == paths::extension(path)
                })
        };
        let root = paths::ancestors(paths::parent(path)).find(|it| !is_package(it)).unwrap_or_default();
        let module =
            if registry.is_index(path) { paths::parent(path) } else { paths::without_extension(path) };
        paths::relative_to(module, root).unwrap_or(module).replace('/', ".")
    }

    /// The files that one loads as it is loaded itself, before any move.
    fn loaded_before(&self, path: &str) -> BTreeSet<String> {
        let facts = self.repository.facts;
        let bindings = facts.file_id(path).map_or(&[][..], |it| facts.bindings_in(it)).iter();
        let eager = bindings.filter(|it| !it.is_type_only && !it.is_deferred);
        // A package is loaded before its modules, whatever they import.
        let is_own_package = |file: &FileId| {
            self.repository.registry.is_index(&facts.file(*file).path)
                && paths::is_within(path, paths::parent(&facts.file(*file).path))
        };
        let loads = eager.flat_map(|it| {
            it.loads.iter().filter(move |file| it.loads.last() == Some(file) || !is_own_package(file))
        });
        loads.map(|&it| facts.file(it).path.clone()).collect()
    }

    fn loaded_now(&self, path: &str) -> BTreeSet<String> {
        let Some(sheet) = self.texts.get(path).and_then(|_| self.sheet(path).ok()) else {
            return self.loaded_before(path);
        };
        let eager = sheet.top.imports.iter().filter(|it| !it.is_type && !it.is_deferred);
        eager.filter_map(|it| self.target(path, &it.module)).map(str::to_owned).collect()
    }

    /// Whether loading one file loads another, before any move.
    pub fn leads_back(&self, from: &str, to: &str) -> bool {
        paths::leads(from, to, |it| self.loaded_before(it))
    }

    /// Refuses a new import on a circle, if what it takes could be read before it is there.
    fn ensure_order(&self) -> Result<()> {
        let now = BTreeMap::from_iter(self.texts.keys().map(|it| (it.as_str(), self.loaded_now(it))));
        let loaded = |path: &str| now.get(path).cloned().unwrap_or_else(|| self.loaded_before(path));
        for path in self.texts.iter().filter(|it| it.1.is_some()).map(|it| it.0) {
            let Some(sheet) = self.sheet(path).ok().filter(|it| it.style().is_ok()) else { continue };
            let (before, copies_values) = (self.loaded_before(path), sheet.style()?.has_dotted_names());
            for import in sheet.top.imports.iter().filter(|it| !it.is_type && !it.is_deferred) {
                let Some(target) = self.target(path, &import.module).filter(|it| !before.contains(*it))
                else {
                    continue;
                };
                let is_early = copies_values
                    || sheet.top.statements.iter().any(|it| it.reads_at_load.contains(&import.name));
                let is_own_part =
                    self.origins.get(path).is_some_and(|it| it == target) && now[target].contains(path);
                if (is_early || is_own_part) && paths::leads(target, path, loaded) {
                    return Err(format!(
                        "{path} would need `{}` of {target}, whose imports lead back to it",
                        import.name
                    ));
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Relocation> {
        let Repository { snapshot, facts, .. } = self.repository;
        self.ensure_order()?;
        for (path, text) in &self.texts {
            let (file, origin) = (facts.file(self.file_id(path)?), self.origins.get(path));
            if !file.traits.contains(FileTraits::MAINTAINED) && !file.is_subject()
                || snapshot.is_left_out(path)
            {
                return Err(format!(
                    "{path} would have to change, but is generated, vendored or not checked out"
                ));
            }
            if text.is_some() && file.language.is_some() {
                self.sheet(path)?;
            }
            let before =
                snapshot.read_any(&file.path).map_err(|error| format!("{path} cannot be read ({error})"))?;
            let decoded =
                Encoding::decode(before.clone()).filter(|(text, encoding)| encoding.encode(text) == before);
            let (_, encoding) = decoded.ok_or_else(|| format!("the encoding of {path} is damaged"))?;
            let after = text.as_ref().map(|it| encoding.encode(it));
            let change = Change {
                path: path.clone(),
                before: if origin.is_some() { Vec::new() } else { before },
                after,
            };
            self.relocation.changes.extend((change.after.as_ref() != Some(&change.before)).then_some(change));
        }
        Ok(self.relocation)
    }
}
