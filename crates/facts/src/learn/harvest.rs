//! What the files of one library say.

use std::collections::BTreeSet;

use arrears_ir::classify::{self, Kind};
use arrears_ir::installed::{Contents, Disk, Installed, Installs};
use arrears_ir::knowledge::{Knowledge, LONGEST_UNLISTED};
use arrears_ir::search::Style;
use arrears_ir::{Computed, Expr, ExprId, FileIr, Form, ImportNames, Semantics, Usage, text};
use arrears_model::{EcosystemId, paths};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{self, Class};
use super::disk::{self, Machine};
use super::shapes;
use crate::languages::registry;
use crate::read::{LARGEST_PARSED, Reader};

/// A declaration with more strings than this is a table of data.
const MOST_STRINGS: usize = 150;
const LONGEST_NAME: usize = 60;

#[derive(Default)]
pub struct Harvest {
    pub contents: Contents,
    pub shapes: BTreeSet<String>,
    pub loads: BTreeSet<String>,
    pub classes: Vec<Class>,
}

impl Harvest {
    pub fn merged(mut self, other: Self) -> Self {
        self.contents.add(other.contents);
        self.shapes.extend(other.shapes);
        self.loads.extend(other.loads);
        self.classes.extend(other.classes);
        self
    }
}

impl From<Contents> for Harvest {
    fn from(contents: Contents) -> Self {
        Self { contents, ..Self::default() }
    }
}

pub struct Harvester<'a> {
    pub reader: &'a Reader<'a>,
    pub knowledge: &'a Knowledge,
    pub ecosystem: EcosystemId,
    pub installs: &'a dyn Installs,
}

impl Harvester<'_> {
    pub fn harvest(&self, library: &Installed) -> Harvest {
        if let Some(contents) = self.installs.read_compiled(&Machine, &library.path) {
            return contents.into();
        }
        let is_left_out = |name: &str| {
            matches!(
                name,
                "node_modules" | "__pycache__" | "tests" | "__tests__" | "testdata" | "locale" | "locales"
            ) || matches!(name, "examples" | "_examples" | "example" | "cmd")
                || name.contains("_test.")
                || name.contains(".test.")
                || name.contains(".spec.")
        };
        let outer = paths::parent(&library.path).len() + 1;
        let files = disk::files_at(&library.path, is_left_out).into_par_iter();
        let read = |(path, size): (String, u64)| self.file(&path, path.get(outer..).unwrap_or(&path), size);
        files.filter_map(read).reduce(Harvest::default, Harvest::merged)
    }

    fn file(&self, path: &str, shown: &str, size: u64) -> Option<Harvest> {
        let unseen = |why| Some(Contents::unseen(shown, why).into());
        if self.installs.is_native(path) {
            return unseen("which is machine code");
        }
        let kind = classify::kind_of(registry(), shown);
        let language = match kind {
            Kind::Source(it) if registry().ecosystem_of(it) == self.ecosystem => {
                Some(registry().language(it))
            }
            Kind::Text(Style::Template) if shown.contains("/templates/") => None,
            _ => return None,
        };
        if language.is_some_and(|it| it.classify(shown).is_stub) {
            return None;
        }
        let Some(source) = Machine.read(path).filter(|_| size <= LARGEST_PARSED) else {
            return unseen("which could not be read");
        };
        if !self.installs.is_run(shown, &source) {
            return None;
        }
        let ir = self.reader.lower(shown, kind, &source).ir;
        let mut harvest = Harvest::default();
        harvest.contents.names = names(&ir, language.map(|it| it.semantics()));
        let Some(semantics) = language.map(|it| it.semantics()) else { return Some(harvest) };
        harvest.contents.types.extend(self.installs.types_in(&ir));
        harvest.contents.imports = ir.imports.iter().map(|it| it.specifier.to_string()).collect();
        harvest.contents.reflects = match ir.problem {
            Some(_) => Some(format!("{shown}, which could not be parsed")),
            None => self.reflection(&ir).map(|line| format!("{shown}:{line}")),
        };
        if !semantics.is_static {
            harvest.shapes = shapes::find(&source);
            let is_path = registry().ecosystem(self.ecosystem).rules().import_names == ImportNames::Exact;
            let separator = if is_path { '/' } else { '.' };
            harvest.loads =
                ir.computed_imports.iter().filter_map(|it| loaded_name(it.specifier, separator)).collect();
            // Where every class is plain the data files say so, and where none is loaded, a scan may find any.
            let needs_no_list = self.knowledge.base(self.ecosystem, "*").is_some() || semantics.autoloads();
            harvest.classes =
                if needs_no_list { Vec::new() } else { classes::find(&ir, self.knowledge, self.ecosystem) };
        }
        Some(harvest)
    }

    /// The first line at which it may reach a member whose name it does not have.
    fn reflection(&self, ir: &FileIr) -> Option<u32> {
        let lists = |name: &str| self.knowledge.lists(self.ecosystem, |data| &data.member_listers, name);
        let called = FxHashSet::from_iter(ir.called_tables());
        let references = ir.references.iter().filter(|it| match (it.usage, ir.expr(it.expr)) {
            (_, Expr::Module | Expr::Collection | Expr::Record) => false,
            (Usage::Computed(ends), _) => !ends.is_telling(),
            (Usage::Indexed, _) => called.contains(&it.expr),
            (Usage::Read, Expr::Member(_, name) | Expr::Scoped(name)) => lists(&name),
            _ => false,
        });
        let imports = ir.imports.iter().filter(|it| lists(&it.specifier));
        references.map(|it| it.line).chain(imports.map(|it| it.line)).min()
    }
}

fn names(ir: &FileIr, semantics: Option<&Semantics>) -> BTreeSet<String> {
    // There a library reaches a method only through an interface, whose methods are read from the unknown.
    let by_interface = semantics.is_some_and(|it| it.has_implicit_interfaces);
    let read = ir.exprs.iter().filter_map(|it| match *it {
        Expr::Member(object, name) if !by_interface || object == ExprId::UNKNOWN => Some(name.as_str()),
        _ => None,
    });
    let is_member = |container| ir.declaration(container).kind.has_members();
    let declared = ir.declarations.iter().filter(|it| !by_interface && it.container.is_some_and(is_member));

    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    ir.mentions.iter().for_each(|it| *counts.entry(it.owner).or_default() += 1);
    let spelled = ir.mentions.iter().filter(|it| match it.form {
        Form::String => {
            !by_interface
                && !it.text.contains(['/', '-'])
                && (it.owner.is_none() || counts[&it.owner] <= MOST_STRINGS)
        }
        Form::Code => semantics.is_none() || !by_interface,
        form => form == Form::Unparsed,
    });
    let spelled = spelled.flat_map(|it| text::identifiers(it.text.as_str()));

    let is_usable = |name: &&str| {
        (LONGEST_UNLISTED + 1..=LONGEST_NAME).contains(&name.len())
            && text::is_identifier(name.trim_end_matches(['?', '!']))
            && !(name.starts_with("__") && name.ends_with("__"))
            // There a capital starts a class or a constant, which no library asks an object for.
            && !(semantics.is_some_and(Semantics::autoloads) && name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase))
            && (name.starts_with(char::is_uppercase) || !semantics.is_some_and(|it| it.exports_by_capital))
    };
    read.chain(declared.map(|it| it.name.as_str()))
        .chain(spelled)
        .filter(is_usable)
        .map(str::to_owned)
        .collect()
}

/// The `tasks` of `import_module(f"{app}.tasks")`.
fn loaded_name(specifier: Computed, separator: char) -> Option<String> {
    let Computed::Between(ends) = specifier else { return None };
    let last = ends.suffix.as_str().strip_prefix(separator).filter(|_| ends.prefix.is_empty())?;
    let name = if registry().language_of(last).is_some() {
        paths::stem(last)
    } else {
        last.rsplit(separator).next()?
    };
    Some(name.to_owned())
        .filter(|it| text::is_identifier(it) && registry().language_of(&format!("x.{it}")).is_none())
}
