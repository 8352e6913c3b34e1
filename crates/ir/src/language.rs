//! What a language has to provide.

use std::any::Any;

use arrears_model::{EcosystemId, LanguageId, LanguageProfile, Symbol};
use include_dir::Dir;

use crate::edit::EditSyntax;
use crate::project::Project;
use crate::resolver::Resolve;
use crate::text::Vocabulary;
use crate::top_level::TopLevel;
use crate::{DeclarationId, Depth, FileIr, Problem};

pub trait Language: Sync {
    fn profile(&self) -> &'static LanguageProfile;

    fn conventions(&self) -> &'static Conventions;

    fn semantics(&self) -> &'static Semantics;

    /// `language.toml`, and the files under `frameworks`. The format is [`crate::knowledge::FrameworkFile`].
    /// Those under `libraries` are summaries, deflated.
    fn data(&self) -> &'static Dir<'static>;

    /// What the path of one of its files says of it.
    fn classify(&self, path: &str) -> FileRole;

    /// The result may depend on nothing but the input, since it is cached.
    fn lower(&self, input: Input) -> Result<FileIr, Problem>;

    /// The settings in a file for which [`Conventions::is_config`] holds. Only its own resolver reads them.
    fn read_config(&self, _path: &str, _text: &str) -> Result<Box<dyn Any + Send + Sync>, Problem> {
        Ok(Box::new(()))
    }

    fn resolver<'a>(&self, project: &'a Project<'a>, own: OwnIds) -> Box<dyn Resolve + 'a>;

    /// What a patch has to know of a file.
    fn edit_syntax(&self, input: Input) -> Result<EditSyntax, Problem>;

    /// What moving its declarations has to know of a file. `None` if they are not moved in this language.
    fn top_level(&self, input: Input) -> Result<Option<TopLevel>, Problem>;

    /// The declarations that are marked for other files in a way that could simply be taken off.
    fn removable_exports(&self, ir: &FileIr) -> Vec<DeclarationId>;
}

/// How a language finds its own files and packages.
#[derive(Clone, Copy)]
pub struct OwnIds {
    pub language: LanguageId,
    pub ecosystem: EcosystemId,
    /// A bit for each language of its runtime.
    pub(crate) peers: u64,
}

impl OwnIds {
    pub fn shares_runtime(self, other: LanguageId) -> bool {
        self.peers >> other.index() & 1 == 1
    }
}

/// One file, on its way to a front end.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub depth: Depth,
    /// Whether to fill in [`FileIr::markers`].
    pub wants_markers: bool,
    pub is_test: bool,
    pub is_tool_settings: bool,
    pub vocabulary: &'a Vocabulary,
}

/// How a language shows in paths, commands and pages.
pub struct Conventions {
    /// The [`crate::Ecosystem::name`] of its packages.
    pub ecosystem: &'static str,
    /// Languages with the same one see each other's members.
    pub runtime: &'static str,
    pub extensions: &'static [&'static str],
    /// The names of its files that have no extension.
    pub file_names: &'static [&'static str],
    /// How the names of templates end that have one of its extensions.
    pub template_endings: &'static [&'static str],
    /// With their dot: those of the files that a sentence may ask someone to run.
    pub script_extensions: &'static [&'static str],
    /// The names, without extension, of a file that stands for its folder.
    pub index_stems: &'static [&'static str],
    /// Whether a word of a shebang makes a script with no extension one of its files.
    pub is_shebang: fn(&str) -> bool,
    /// Programs that run their first operand as the main module, and call nothing in it.
    pub interpreters: &'static [&'static str],
    /// Programs whose next word is a script of the project or a program of a dependency.
    pub launchers: &'static [&'static str],
    /// Programs that fetch and run the one that follows them.
    pub runners: &'static [&'static str],
    /// Whether its tools could compile a fenced block, given the words after the fence and the code.
    pub compiles_example: fn(&str, &str) -> bool,
    /// Whether a file holds settings that decide where imports lead.
    pub is_config: fn(&str) -> bool,
    /// The files that its compiler would turn into this one, beside it.
    pub compiled_from: fn(&str) -> Vec<String>,
}

/// What a file's path says of it in its own language. Folder names are weighed besides.
#[derive(Default)]
pub struct FileRole {
    /// A test runner picks it up by its name, and takes all that it offers.
    pub is_test_program: bool,
    /// It is a test, which no package offers to others.
    pub is_test: bool,
    pub is_test_support: bool,
    /// It is settings written as code, which a tool loads by their name.
    pub is_tool_settings: bool,
    /// The toolchain passes it over.
    pub is_sample: bool,
    /// It only describes other code.
    pub is_stub: bool,
    /// A server could hand it to a browser as it is.
    pub can_be_served: bool,
    /// It has markup around its code.
    pub has_markup: bool,
    /// Markup can use it by its name, with no import.
    pub is_global_component: bool,
    /// Why its name makes it an entry point.
    pub entry: Option<&'static str>,
    /// Where its folders start to spell a package's name, and so no longer say what it is for.
    pub package_start: Option<usize>,
}

/// How a language behaves, as far as linking has to know. There are no defaults: a language answers each.
pub struct Semantics {
    /// A compiler holds each value to its declared type, and each name to its visibility.
    pub is_static: bool,
    /// A value is of its declared type, and a name that is not public is hidden, if only because the program would fail.
    pub enforces_types: bool,
    /// An import loads a file. Otherwise a file is only where its declarations happen to stand.
    pub loads_files: bool,
    /// A base class or a scanner can find the subtypes of a type.
    pub finds_subtypes: bool,
    /// Libraries usually scan for the classes that implement their interfaces.
    pub finds_implementers: bool,
    /// An internal member can be seen from other packages or namespaces of its module.
    pub internal_spans_packages: bool,
    /// A function from anywhere can be called as if it were a method of its first argument.
    pub has_extensions: bool,
    /// The module whose names need no import, where any other name does need one.
    pub prelude: Option<&'static str>,
    /// A member overrides nothing unless it says so.
    pub marks_overrides: bool,
    /// Any library can add methods to any class. Its plugins call back only into classes that ask for them.
    pub has_open_classes: bool,
    /// A name means the same in capitals or not.
    pub ignores_case: bool,
    /// The method that runs when an object is called.
    pub call_method: Option<&'static str>,
    /// The names under which the other languages of its runtime see a symbol as a member. Where case is ignored, its
    /// name in lower case.
    pub other_names: fn(&Symbol) -> Vec<String>,
    pub reflection: Reflection,
    /// The names of which a file needs one, or else a [`Sign::Pries`](crate::Sign::Pries), to reach a private member
    /// by a computed name. If none, it needs nothing.
    pub private_reflection: &'static [&'static str],
    /// A type satisfies an interface without naming it, so a library may ask for any of its public methods.
    pub has_implicit_interfaces: bool,
    /// The methods by which a value says how it is printed. With none of them, a formatter prints every field.
    pub printing_methods: &'static [&'static str],
    /// A name is public if it starts with a capital, and no other package can supply one that does not.
    pub exports_by_capital: bool,
    /// A field and a method of one type can have the same name.
    pub fields_hide_no_methods: bool,
    /// A class inherits the nested types of its bases.
    pub inherits_nested_types: bool,
    /// A lambda can implement an interface that has one method.
    pub has_lambdas: bool,
    /// A method that is called through its class takes the object as a first argument.
    pub has_unbound_calls: bool,
    /// The methods that every object has, which a lambda therefore need not implement.
    pub universal_methods: &'static [&'static str],
    /// Methods can share a name, and a call chooses among them by its arguments.
    pub has_overloads: bool,
    /// The methods and decorators by which a type hands on the calls that none of its own methods takes.
    /// Where there are any, a trait's method may take such a call too.
    pub forwarding_names: &'static [&'static str],
    /// A test can make a double of an interface without declaring a type.
    pub mocks_freely: bool,
    /// A member of an enum is a bare number or string.
    pub has_plain_enums: bool,
    /// How the qualified names of the classes start whose subclasses are enums.
    pub enum_bases: &'static [&'static str],
    /// The bases that make a class a mere list of members, which any object may satisfy.
    pub structural_bases: &'static [&'static str],
    /// The methods through which an object takes over the assignments to a member.
    pub store_hooks: &'static [&'static str],
    /// The static methods of an enum that reach all its members.
    pub enum_listers: &'static [&'static str],
    /// A module can be replaced by a class or an instance.
    pub module_may_be_object: bool,
    /// A script's top-level names are members of a global object. Among tests, such a script is a test.
    pub has_classic_scripts: bool,
    /// A word in a string may be a module for an interpreter, its own or one that it embeds.
    pub words_name_modules: bool,
    /// Decorators that neither call a function nor change it.
    pub marker_decorators: &'static [&'static str],
    /// Those of them after which a method's receiver is its class.
    pub class_method_decorators: &'static [&'static str],
    /// Suffixes of a type's name by which only libraries find it, and not the platform.
    pub library_suffixes: &'static [&'static str],
}

impl Semantics {
    /// A running program loads a class when it first meets the name.
    pub fn autoloads(&self) -> bool {
        !self.is_static && !self.loads_files
    }
}

/// What a running program can find by a name in a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reflection {
    Anything,
    /// Public members. The linker can also be told to set a variable.
    PublicMembers,
    Nothing,
}
