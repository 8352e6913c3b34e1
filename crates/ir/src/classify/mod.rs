//! What a file is for, going by its path and its first lines.

mod kind;
pub mod origin;

use std::sync::LazyLock;

use arrears_model::{Folders, paths};
pub use kind::*;

use crate::{Depth, FileRole, Input, Registry};

static SHIPPED: LazyLock<Folders> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/folders.toml")).expect("every test reads this file")
});

pub struct Classifier<'r> {
    pub registry: &'r Registry,
    folders: Folders,
}

/// A path, with what its language makes of it.
struct Classified<'p> {
    path: &'p str,
    role: FileRole,
}

impl Classified<'_> {
    /// The folders that say what the file is for.
    fn layout(&self) -> &str {
        self.role.package_start.map_or(paths::parent(self.path), |end| &self.path[..end])
    }

    fn is_in(&self, names: &[impl AsRef<str>]) -> bool {
        let layout = self.layout();
        let mut tails =
            std::iter::once(layout).chain(layout.match_indices('/').map(|(at, _)| &layout[at + 1..]));
        tails
            .any(|tail| names.iter().any(|it| !it.as_ref().is_empty() && paths::is_within(tail, it.as_ref())))
    }
}

impl<'r> Classifier<'r> {
    /// `changes` are the user's, to the folder names that arrears ships.
    pub fn new(registry: &'r Registry, changes: &Folders) -> Self {
        let merged = |list: fn(&Folders) -> &Vec<String>| {
            let is_kept =
                |name: &&String| !list(changes).contains(&format!("!{name}")) && !name.starts_with('!');
            list(&SHIPPED).iter().chain(list(changes)).filter(is_kept).cloned().collect()
        };
        let folders = Folders {
            tests: merged(|it| &it.tests),
            test_support: merged(|it| &it.test_support),
            fixtures: merged(|it| &it.fixtures),
            samples: merged(|it| &it.samples),
            vendored: merged(|it| &it.vendored),
            auxiliary: merged(|it| &it.auxiliary),
        };
        Self { registry, folders }
    }

    pub fn role(&self, path: &str) -> FileRole {
        let language = self.registry.language_of(path);
        language.map(|it| self.registry.language(it).classify(path)).unwrap_or_default()
    }

    fn classify<'p>(&self, path: &'p str) -> Classified<'p> {
        Classified { path, role: self.role(path) }
    }

    pub fn input<'a>(&'a self, path: &'a str, text: &'a str, depth: Depth) -> Input<'a> {
        let (is_test, is_tool_settings) = (self.is_test(path), self.is_tool_settings(path));
        Input {
            path,
            text,
            depth,
            wants_markers: false,
            is_test,
            is_tool_settings,
            vocabulary: &self.registry.vocabulary,
        }
    }

    /// A test, or anything that exists for the sake of tests.
    pub fn is_test(&self, path: &str) -> bool {
        let file = self.classify(path);
        let source_set = file.layout().split_once("src/").map_or("", |(_, set)| set);
        self.is_private_test(path)
            || file.role.is_test_support
            || file.is_in(&self.folders.test_support)
            || self.is_fixture(path)
            || source_set.ends_with("Test")
            || source_set == "testFixtures"
    }

    /// Test code that no package offers to others.
    pub fn is_private_test(&self, path: &str) -> bool {
        let file = self.classify(path);
        let is_at_top = path.starts_with("test/") && self.folders.test_support.iter().any(|it| it == "test");
        file.role.is_test || file.role.is_test_program || is_at_top || file.is_in(&self.folders.tests)
    }

    pub fn is_fixture(&self, path: &str) -> bool {
        is_embedded_project(path)
            || self.classify(path).is_in(&self.folders.fixtures)
            || paths::parent(path).split('/').any(|folder| folder.starts_with("fixture-"))
    }

    pub fn is_vendored(&self, path: &str) -> bool {
        self.classify(path).is_in(&self.folders.vendored)
    }

    /// Code whose design is nobody's concern: it tries the product out, describes other code, is kept as a
    /// copy of some, or is a migration, which has to stay as it was written.
    pub fn is_auxiliary(&self, path: &str, text: &str) -> bool {
        let (file, name) = (self.classify(path), paths::file_name(path));
        file.layout().split(['/', '-', '_']).any(|word| self.folders.auxiliary.iter().any(|it| it == word))
            || origin::is_borrowed(text)
            || origin::is_a_migration(path)
            || [".d.", ".eval.", ".stories.", "Benchmark"].iter().any(|mark| name.contains(mark))
    }

    /// Whether its name or its folder shows a file to be the work of a generator.
    pub fn has_generated_path(&self, path: &str) -> bool {
        let name = paths::file_name(path);
        self.classify(path).is_in(&["generated", "__generated__"])
            || [".gen.", ".generated.", "_pb2", "_pb.", ".bundle."].iter().any(|mark| name.contains(mark))
    }

    /// Why a file is not the project's own code to maintain, if it is not.
    pub fn consumer_only(&self, path: &str, text: &str) -> Option<&'static str> {
        let file = self.classify(path);
        let is_scaffold = |folder: &str| folder.starts_with("template-") || folder.contains("{{");
        if self.is_vendored(path) {
            Some("vendored code")
        } else if self.is_fixture(path) {
            Some("a test fixture")
        } else if file.is_in(&self.folders.samples)
            || file.role.is_sample
            || paths::parent(path).split('/').any(is_scaffold)
        {
            Some("a sample")
        } else if file.is_in(&["dist"])
            || self.has_generated_path(path)
            || has_generated_header(text)
            || has_generated_prelude(text)
        {
            Some("generated code")
        } else if paths::file_name(path).contains(".min.") || is_minified(text) {
            Some("minified code")
        } else if file.role.can_be_served
            && file.is_in(&["_static", "public", "static"])
            && !file.is_in(&["src"])
        {
            Some("a file that is served as it is")
        } else {
            file.role.is_stub.then_some("a type stub")
        }
    }

    /// Settings written as code, which a tool loads by their name.
    pub fn is_tool_settings(&self, path: &str) -> bool {
        let (file, name) = (self.classify(path), paths::file_name(path));
        file.role.is_tool_settings
            || path.split('/').any(|part| part.starts_with('.'))
            || [".config.", ".conf.", ".workspace."].iter().any(|mark| name.contains(mark))
                && !file.is_in(&["src"])
    }
}

/// A project inside another's resources, which is data for its tests.
pub fn is_embedded_project(path: &str) -> bool {
    path.contains("src/test/resources") || (path.contains("src/it/") && !path.contains("src/it/java/"))
}

/// A folder in which a build, a test run or an installer puts copies of code.
pub fn is_output_folder(name: &str) -> bool {
    matches!(name, "dist" | "build" | "out" | "target" | "coverage" | "vendor" | "env" | "venv")
}

fn has_generated_header(text: &str) -> bool {
    let is_comment = |line: &&str| line.trim_start().starts_with(['#', '/', '*', '"', '<']);
    // These marks may also stand below a licence or a description.
    let opening = text.lines().take(60).take_while(|line| is_comment(line) || line.trim().is_empty());
    let opening = opening.filter(|line| line.len() < 400).collect::<String>().to_ascii_lowercase();
    let forbids_edits = opening.contains("generated") && opening.contains("do not edit");
    let is_standard_mark =
        |line: &str| line.starts_with("// Code generated ") && line.trim_end().ends_with("DO NOT EDIT.");
    forbids_edits
        || text.lines().take(60).any(is_standard_mark)
        || text.lines().take(8).filter(is_comment).filter(|line| line.len() < 400).any(|line| {
            let line = line.to_ascii_lowercase();
            [
                "@generated",
                "do not edit",
                "auto-generated",
                "autogenerated",
                "automatically generated",
                "generated by",
            ]
            .iter()
            .any(|mark| line.contains(mark))
        })
}

/// GraphQL Code Generator writes no header, but opens with the same helpers each time.
fn has_generated_prelude(text: &str) -> bool {
    let opening = &text[..text.floor_char_boundary(1000)];
    opening.contains("type Exact<T extends { [key: string]: unknown }>")
        && ["type InputMaybe<T>", "type Incremental<T>", "type MakeOptional<T"]
            .iter()
            .any(|it| opening.contains(it))
}

fn is_minified(text: &str) -> bool {
    text.len() > 4096 && text.len() / (memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1) > 400
}
