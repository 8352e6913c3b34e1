//! What moving declarations to other files has to know of a file: its outermost statements, and its imports.

use std::collections::BTreeSet;

use crate::edit::{Span, TextEdit};

pub struct TopLevel {
    /// In order, without the imports.
    pub statements: Vec<Statement>,
    /// At any depth. There are none unless the linkage is by imports.
    pub imports: Vec<ImportedName>,
    /// Where the comments at the head of the file end.
    pub code_start: usize,
    pub linkage: Linkage,
    /// Why nothing can leave the file, as a clause.
    pub obstacle: Option<&'static str>,
    /// The words that a new file cannot be named for.
    pub reserved: BTreeSet<String>,
}

/// How code gets at the names of another file.
pub enum Linkage {
    /// The files of a folder share their names.
    Package,
    /// A new file is a child, which sees its parent's names and hands its own back.
    Child {
        /// What gives a child those names, and the same for one that may need none of them.
        preludes: [&'static str; 2],
        /// The statements that make children of some files.
        adopt: fn(&[NewChild]) -> String,
    },
    Imports(Box<dyn ImportStyle>),
}

/// The name of a new child, and what it hands back to its parent.
pub type NewChild<'a> = (&'a str, Vec<HandedBack<'a>>);

pub struct HandedBack<'a> {
    pub name: &'a str,
    /// As its declaration had it.
    pub visibility: &'a str,
    pub is_for_tests: bool,
}

/// How one file writes its imports.
pub trait ImportStyle {
    /// The statements that take some names from a module, with `\n` between them.
    fn statements(&self, module: &str, names: &[ImportedName]) -> String;

    /// How `importer` would spell `target`, given how some other file is spelled and where that is.
    fn specifier(&self, importer: &str, target: &str, example: [&str; 2]) -> Option<String>;

    /// The line breaks before some code at the top level of a file.
    fn gap_before(&self, code: &str) -> &'static str;

    /// Whether the names of one module share a statement.
    fn joins_names(&self) -> bool;

    /// Whether a module has a dotted name by which strings can refer to it, and its imports copy values as it loads.
    fn has_dotted_names(&self) -> bool;
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Declaration,
    /// It is gone once the code is compiled.
    Type,
    /// Each file can have one of its own, as of a logger.
    Copyable,
    /// It stays, and only the code below it can use it.
    Macro,
    /// It stays, and new imports follow those at the top.
    Link,
    /// It stays, and does nothing when the file is loaded.
    Inert,
    /// It stays, and any code of the file may count on its having run.
    Effect,
}

#[derive(Default)]
pub struct Statement {
    /// With the comments above it.
    pub span: Span,
    pub role: Role,
    /// The method of a type in another statement is `Type.method`.
    pub declares: Vec<String>,
    /// The names that it takes from the file's scope or beyond.
    pub uses: BTreeSet<String>,
    /// Those that it reads as the file is loaded, and those that it calls then.
    pub reads_at_load: BTreeSet<String>,
    pub calls_at_load: BTreeSet<String>,
    pub assigns: BTreeSet<String>,
    /// It reads more than types as the file is loaded.
    pub computes_at_load: bool,
    /// It declares a value, and no function or class.
    pub is_variable: bool,
    /// Names that some compilers use for its markup.
    pub implies: &'static [&'static str],
    /// The words after a dot or before a colon, which may be members.
    pub members: BTreeSet<String>,
    /// Why it cannot move, as a clause.
    pub anchor: Option<&'static str>,
    /// It names another file by the way there.
    pub is_tied_to_folder: bool,
    pub is_for_tests: bool,
    /// Other files can import it.
    pub is_exported: bool,
    pub visibility: String,
    /// Where it has the name of its own module.
    pub module_name: Option<Span>,
    /// What lets other files see it.
    pub export: Vec<TextEdit>,
    /// What lets them see its private members, each with the names whose use calls for that.
    pub member_exports: Vec<(Vec<String>, TextEdit)>,
    /// What keeps its meaning one module further down.
    pub nesting: Vec<TextEdit>,
    /// It has to be in scope wherever one of these members is used.
    pub methods: Vec<String>,
}

#[derive(Clone, Default)]
pub struct ImportedName {
    pub span: Span,
    pub statement: Span,
    pub module: String,
    /// `None` for a whole module.
    pub takes: Option<String>,
    /// What it binds or passes on. It is empty for an import that any of the file's code may need.
    pub name: String,
    /// It loads nothing.
    pub is_type: bool,
    /// It is offered to other files.
    pub is_passed_on: bool,
    /// It stands in a function or another statement, and moves with that.
    pub is_nested: bool,
    /// It loads its module only when a function runs.
    pub is_deferred: bool,
    /// The name in the condition that it stands under.
    pub guard: Option<String>,
}

impl TopLevel {
    pub fn new(linkage: Linkage) -> Self {
        let (statements, imports, reserved) = Default::default();
        Self { statements, imports, code_start: 0, linkage, obstacle: None, reserved }
    }
}

/// Widens the spans of all the outermost statements of a file to the comments above each. The first takes only those
/// that no blank line parts from it.
pub fn with_comments(text: &str, spans: &[Span]) -> Vec<Span> {
    let widen = |(at, span): (usize, &Span)| {
        let Some(before) = at.checked_sub(1).map(|it| spans[it].end) else {
            let lines = text[..span.start].split_inclusive('\n').rev();
            let own = lines.take_while(|it| !it.trim().is_empty() && !it.starts_with("#!"));
            return span.start - own.map(str::len).sum::<usize>()..span.end;
        };
        let below = text[before..span.start].find('\n').map_or(span.start, |it| before + it);
        span.start - text[below..span.start].trim_start().len()..span.end
    };
    spans.iter().enumerate().map(widen).collect()
}

/// The parts of a specifier for `target`, given those of another specifier and of the path that it leads to.
pub fn rebased<'a>(specifier: &[&'a str], path: &[&'a str], target: &[&'a str]) -> Option<Vec<&'a str>> {
    let shared =
        specifier.iter().rev().zip(path.iter().rev()).take_while(|(own, other)| own == other).count();
    let rest = target.strip_prefix(&path[..path.len() - shared]).filter(|_| shared > 0)?;
    Some([&specifier[..specifier.len() - shared], rest].concat())
}
