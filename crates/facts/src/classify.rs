//! What a file is, going by its path and its first lines.

use arrears_model::{Language, paths};

use crate::text::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Source(Language),
    Manifest,
    Lockfile,
    Text(Style),
    /// Images, data and the like, which are never opened.
    Inert,
}

const INERT_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "ico", "icns", "webp", "avif", "bmp", "tif", "tiff", "svg", "psd", "pdf",
    "woff", "woff2", "ttf", "otf", "eot", "mp3", "mp4", "wav", "ogg", "webm", "mov", "zip", "gz", "tgz",
    "bz2", "xz", "tar", "whl", "egg", "jar", "wasm", "so", "dll", "dylib", "exe", "bin", "pyc", "class",
    "db", "sqlite", "sqlite3", "po", "pot", "mo", "csv", "tsv", "map", "snap", "log", "patch", "diff",
    "lock", "lockb", "sum", "pem", "crt", "key", "geojson", "jsonl", "golden",
];
/// Files that record the past or grant rights. Whatever they name, they use none of it.
const RECORDS: &[&str] = &[
    "changelog",
    "changes",
    "history",
    "news",
    "releases",
    "license",
    "licence",
    "copying",
    "notice",
    "authors",
];
const TEST_FOLDERS: &[&str] =
    &["test", "tests", "__tests__", "__tests_dts__", "spec", "specs", "e2e", "cypress"];
/// Folders of helpers for tests, which a package may also offer to the tests of others.
const TEST_SUPPORT_FOLDERS: &[&str] =
    &["testing", "test-utils", "test_utils", "testUtils", "testutils", "test-helpers"];
/// Folders whose files are data for tests, read by path.
const FIXTURE_FOLDERS: &[&str] = &[
    "fixtures",
    "fixture",
    "__fixtures__",
    "__testfixtures__",
    "testdata",
    "test_data",
    "test-data",
    "__mocks__",
];
/// Folders whose files people read, copy or run one by one.
const SAMPLE_FOLDERS: &[&str] = &[
    "example",
    "examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "playground",
    "playgrounds",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "docs_src",
];
const AUXILIARY_WORDS: &[&str] =
    &["benchsuite", "evals", "fuzz", "its", "mocks", "stubs", "test", "testing", "tests"];
const VENDOR_FOLDERS: &[&str] =
    &["vendor", "vendored", "_vendor", "third_party", "third-party", "bower_components", ".yarn"];
const OTHER_TEMPLATES: &[&str] = &["pug", "haml", "slim", "cshtml", "razor", "vm", "mako", "templ", "eta"];
const OTHER_LANGUAGES: &[(&str, &[&str])] = &[
    ("C", &["c"]),
    ("C#", &["cs"]),
    ("C++", &["cc", "cpp", "cxx", "hpp"]),
    ("Clojure", &["clj", "cljs", "cljc"]),
    ("CoffeeScript", &["coffee"]),
    ("Dart", &["dart"]),
    ("Elixir", &["ex", "exs"]),
    ("Elm", &["elm"]),
    ("Erlang", &["erl"]),
    ("F#", &["fs"]),
    ("Fortran", &["f90", "f95"]),
    ("Groovy", &["groovy"]),
    ("Haskell", &["hs"]),
    ("Julia", &["jl"]),
    ("Kotlin", &["kt", "kts"]),
    ("Lua", &["lua"]),
    ("OCaml", &["ml"]),
    ("Objective-C", &["m", "mm"]),
    ("PHP", &["php"]),
    ("Perl", &["pl", "pm"]),
    ("R", &["R", "r"]),
    ("Ruby", &["rb"]),
    ("Scala", &["scala"]),
    ("Solidity", &["sol"]),
    ("Swift", &["swift"]),
    ("Visual Basic", &["vb"]),
    ("Zig", &["zig"]),
];

pub fn language_of(path: &str) -> Option<Language> {
    match paths::extension(path) {
        "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" | "vue" | "svelte" | "astro" => {
            Some(Language::TypeScript)
        }
        "py" | "pyi" | "pyw" | "ipynb" => Some(Language::Python),
        "rs" => Some(Language::Rust),
        "go" => Some(Language::Go),
        "java" => Some(Language::Java),
        _ => None,
    }
}

pub fn kind_of(path: &str) -> Kind {
    let (name, extension) = (paths::file_name(path), paths::extension(path));
    if is_leftover_copy(name) {
        return Kind::Inert;
    }
    if let Some(language) = language_of(path) {
        return Kind::Source(language);
    }
    if crate::manifest::is_lockfile(name) {
        return Kind::Lockfile;
    }
    if crate::manifest::is_manifest(path) {
        return Kind::Manifest;
    }
    let names_a_record =
        |part: &str| RECORDS.iter().any(|record| paths::stem(part).eq_ignore_ascii_case(record));
    let is_record = match extension {
        "" => names_a_record(name),
        "md" | "rst" | "txt" => {
            path.split('/').any(names_a_record)
                && !in_folder(path, &["templates"])
                && name != "CMakeLists.txt"
        }
        _ => false,
    };
    let uses_nothing = name == "arrears.toml" || name == "PKG-INFO" || path.contains(".egg-info/");
    if is_record || uses_nothing || INERT_EXTENSIONS.iter().any(|inert| extension.eq_ignore_ascii_case(inert))
    {
        return Kind::Inert;
    }
    let lower = name.to_ascii_lowercase();
    let is_script = ["dockerfile", "containerfile", "makefile", "procfile", "justfile", "jenkinsfile"]
        .iter()
        .any(|known| lower.contains(known));
    Kind::Text(match extension {
        _ if is_script => Style::Commands,
        "sh" | "bash" | "zsh" | "fish" | "mk" | "bat" | "cmd" | "ps1" | "cron" => Style::Commands,
        "" if !name.starts_with('.') => Style::Commands,
        "xml" | "fxml" | "tld" | "plist" | "ui" => Style::Xml,
        "html" | "htm" | "xhtml" | "jinja" | "jinja2" | "j2" | "njk" | "hbs" | "handlebars" | "mustache"
        | "ejs" | "erb" | "liquid" | "twig" | "tmpl" | "tpl" | "gohtml" | "jsp" | "ftl" => Style::Template,
        "txt" | "md" | "rst" if in_folder(path, &["templates"]) => Style::Template,
        "css" | "scss" | "sass" | "less" | "styl" | "pcss" => Style::Stylesheet,
        "md" | "markdown" => Style::Markdown,
        "mdx" | "svx" => Style::Mdx,
        "txt" | "rst" | "adoc" if name != "CMakeLists.txt" => Style::Prose,
        "json" | "jsonc" | "json5" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "conf" | "env"
        | "properties" | "service" | "tf" | "hcl" | "webmanifest" | "" => Style::Settings,
        "kt" | "kts" | "groovy" | "scala" => Style::JvmCode,
        _ if name.starts_with(".env") => Style::Settings,
        _ => Style::Code,
    })
}

/// What an editor, a merge or an interrupted patch leaves beside a file.
fn is_leftover_copy(name: &str) -> bool {
    matches!(
        paths::extension(name),
        "orig" | "rej" | "bak" | "backup" | "old" | "save" | "swp" | "swo" | "tmp"
    ) || name.ends_with('~')
        || name.starts_with('#') && name.ends_with('#')
        || name.starts_with(".arrears-")
}

/// The programming language of a file that no front end reads. Build scripts are not counted.
pub fn other_language_of(path: &str) -> Option<&'static str> {
    let extension = paths::extension(path);
    let known = OTHER_LANGUAGES.iter().find(|(_, extensions)| extensions.contains(&extension));
    known.filter(|_| !path.ends_with(".gradle.kts")).map(|(name, _)| *name)
}

/// Whether a file's name shows it to be more than data or prose.
pub fn can_hold_code(path: &str) -> bool {
    match kind_of(path) {
        Kind::Source(_) | Kind::Manifest | Kind::Lockfile => true,
        Kind::Text(Style::Template | Style::Mdx | Style::JvmCode) => true,
        Kind::Text(Style::Commands) => !paths::extension(path).is_empty(),
        Kind::Text(_) => {
            other_language_of(path).is_some() || OTHER_TEMPLATES.contains(&paths::extension(path))
        }
        Kind::Inert => false,
    }
}

/// The files that a compiler would turn into this one, beside it.
pub fn compiled_from(path: &str) -> impl Iterator<Item = String> {
    let module =
        [".d.ts", ".d.mts", ".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|it| path.strip_suffix(it));
    module.into_iter().flat_map(|module| ["ts", "tsx", "mts", "cts"].map(|it| format!("{module}.{it}")))
}

/// A folder in which a build, a test run or an installer puts copies of code.
pub fn is_output_folder(name: &str) -> bool {
    matches!(name, "dist" | "build" | "out" | "target" | "coverage" | "vendor" | "env" | "venv")
}

/// Whether its name or its folder shows a file to be the work of a generator.
pub fn has_generated_path(path: &str) -> bool {
    let name = paths::file_name(path);
    in_folder(path, &["generated", "__generated__"])
        || [".gen.", ".generated.", "_pb2", "_pb.", ".bundle."].iter().any(|mark| name.contains(mark))
}

/// The language of a script with no extension.
pub fn language_by_shebang(text: &str) -> Option<Language> {
    let line = text.strip_prefix("#!")?.lines().next()?;
    line.split([' ', '/']).find_map(|word| match word {
        "node" | "tsx" | "ts-node" | "bun" | "deno" | "zx" => Some(Language::TypeScript),
        _ if word.starts_with("python") => Some(Language::Python),
        _ => None,
    })
}

fn in_folder(path: &str, names: &[&str]) -> bool {
    layout(path).split('/').any(|folder| names.contains(&folder))
}

/// The folders that say what a file is for. Those of a Java package, such as `com/example/demo`, do not.
fn layout(path: &str) -> &str {
    let folder = paths::parent(path);
    let starts = ["/java/", "/com/", "/org/", "/net/", "/io/"].iter().filter(|_| path.ends_with(".java"));
    starts.filter_map(|start| path.find(start)).min().map_or(folder, |end| &path[..end])
}

pub fn is_vendored(path: &str) -> bool {
    in_folder(path, VENDOR_FOLDERS)
}

/// A project inside another's resources, which is data for its tests.
pub fn is_embedded_project(path: &str) -> bool {
    path.contains("src/test/resources") || (path.contains("src/it/") && !path.contains("src/it/java/"))
}

/// A file that a JavaScript test runner picks up by its name.
pub fn is_test_program(path: &str) -> bool {
    let name = paths::file_name(path);
    let marked = [".test.", ".spec.", ".test-d.", "-spec.", "_test.", ".cy.", ".e2e.", ".bench."];
    language_of(path) == Some(Language::TypeScript) && marked.iter().any(|mark| name.contains(mark))
}

/// A test, or anything that exists for the sake of tests.
pub fn is_test(path: &str) -> bool {
    is_private_test(path)
        || in_folder(path, TEST_FOLDERS)
        || in_folder(path, TEST_SUPPORT_FOLDERS)
        || is_fixture(path)
        || paths::stem(path) == "setupTests"
        || layout(path)
            .split_once("src/")
            .is_some_and(|(_, set)| set.ends_with("Test") || set == "testFixtures")
}

/// Test code that no package offers to others. A folder named `test` may be such an offer, as
/// `django/test` is.
pub fn is_private_test(path: &str) -> bool {
    let name = paths::file_name(path);
    let python_test = name.ends_with(".py")
        && (name.starts_with("test_")
            || name.ends_with("_test.py")
            || matches!(name, "tests.py" | "conftest.py"));
    python_test
        || name.ends_with("_test.go")
        || is_test_program(path)
        || path.starts_with("test/")
        || in_folder(path, &TEST_FOLDERS[1..])
}

/// Code whose design is nobody's concern: it tries the product out, describes other code, is kept as a
/// copy of some, or is a
/// migration, which has to stay as it was written.
pub fn is_auxiliary(path: &str, text: &str) -> bool {
    let mut header = text.lines().take(5).filter(|line| line.starts_with(['/', '#', ' ', '"']));
    let is_borrowed =
        header.any(|line| ["Copied from", "Vendored from", "Taken from"].iter().any(|it| line.contains(it)));
    let mut words = layout(path).split(['/', '-', '_']);
    let name = paths::file_name(path);
    let is_numbered = name.trim_start_matches(['v', 'V', 'm']).starts_with(|c: char| c.is_ascii_digit());
    words.any(|word| AUXILIARY_WORDS.contains(&word) || (is_numbered && word.starts_with("migrat")))
        || is_borrowed
        || path.contains("alembic/versions/")
        || path.contains("migrations/versions/")
        || [".d.", ".eval.", ".stories.", "Benchmark"].iter().any(|mark| name.contains(mark))
}

pub fn is_fixture(path: &str) -> bool {
    is_embedded_project(path)
        || in_folder(path, FIXTURE_FOLDERS)
        || paths::parent(path).split('/').any(|folder| folder.starts_with("fixture-"))
}

/// Why a file is not the project's own code to maintain, if it is not.
pub fn consumer_only(path: &str, text: &str) -> Option<&'static str> {
    let name = paths::file_name(path);
    let is_served = language_of(path) == Some(Language::TypeScript) && in_folder(path, &["public", "static"]);
    // Go's tools pass over what starts with an underscore, and Java's do not compile resources.
    let is_passed_over = (name.ends_with(".go") && path.split('/').any(|part| part.starts_with('_')))
        || (name.ends_with(".java") && path.contains("/resources/"));
    let is_scaffold = is_passed_over
        || paths::parent(path)
            .split('/')
            .any(|folder| folder.starts_with("template-") || folder.contains("{{"));
    if is_vendored(path) {
        Some("vendored code")
    } else if is_fixture(path) {
        Some("a test fixture")
    } else if in_folder(path, SAMPLE_FOLDERS) || is_scaffold {
        Some("a sample")
    } else if in_folder(path, &["dist"]) || has_generated_path(path) || has_generated_header(text) {
        Some("generated code")
    } else if name.contains(".min.") || is_minified(text) {
        Some("minified code")
    } else if is_served && !in_folder(path, &["src"]) {
        Some("a file that is served as it is")
    } else {
        name.ends_with(".pyi").then_some("a type stub")
    }
}

/// Settings written as code, which a tool loads by their name.
pub fn is_tool_settings(path: &str) -> bool {
    let name = paths::file_name(path);
    path.split('/').any(|part| part.starts_with('.'))
        || [".config.", ".conf.", ".workspace."].iter().any(|mark| name.contains(mark))
            && !in_folder(path, &["src"])
        || matches!(paths::stem(path), "gulpfile" | "Gruntfile" | "dangerfile")
        || name == "setup.py"
}

fn has_generated_header(text: &str) -> bool {
    let is_comment = |line: &&str| line.trim_start().starts_with(['#', '/', '*', '"', '<']);
    // Go's mark may stand anywhere above the package clause, as it does below a licence.
    let go_mark =
        |line: &str| line.starts_with("// Code generated ") && line.trim_end().ends_with("DO NOT EDIT.");
    text.lines().take(60).any(go_mark)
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

fn is_minified(text: &str) -> bool {
    text.len() > 4096 && text.len() / (memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1) > 400
}
