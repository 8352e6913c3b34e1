//! How a file is read, going by its name.

use arrears_model::{EcosystemId, LanguageId, paths};

use crate::Registry;
use crate::search::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Source(LanguageId),
    Manifest,
    Lockfile(EcosystemId),
    Text(Style),
    /// Images, data and the like, which are never opened.
    Inert,
}

const INERT_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "ico", "icns", "webp", "avif", "bmp", "tif", "tiff", "svg", "psd", "pdf",
    "woff", "woff2", "ttf", "otf", "eot", "mp3", "mp4", "wav", "ogg", "webm", "mov", "zip", "gz", "tgz",
    "bz2", "xz", "tar", "whl", "egg", "jar", "wasm", "so", "dll", "dylib", "exe", "bin", "pyc", "class",
    "db", "sqlite", "sqlite3", "po", "pot", "mo", "csv", "tsv", "map", "snap", "log", "patch", "diff",
    "lock", "lockb", "sum", "pem", "crt", "key", "geojson", "jsonl", "golden", "xlf", "xliff", "arb", "resx",
    "strings", "har",
];
/// Folders whose settings files are messages for people.
const TRANSLATIONS: &[&str] = &["i18n", "intl", "l10n", "lang", "langs", "locale", "locales", "translations"];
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
const OTHER_TEMPLATES: &[&str] = &["pug", "haml", "slim", "cshtml", "razor", "vm", "mako", "templ", "eta"];
const OTHER_LANGUAGES: &[(&str, &[&str])] = &[
    ("C", &["c"]),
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
    ("Lua", &["lua"]),
    ("OCaml", &["ml"]),
    ("Objective-C", &["m", "mm"]),
    ("Perl", &["pl", "pm"]),
    ("R", &["R", "r"]),
    ("Scala", &["scala"]),
    ("Solidity", &["sol"]),
    ("Swift", &["swift"]),
    ("Visual Basic", &["vb"]),
    ("Zig", &["zig"]),
];

pub fn kind_of(registry: &Registry, path: &str) -> Kind {
    let (name, extension) = (paths::file_name(path), paths::extension(path));
    if is_leftover_copy(name) || is_for_an_editor(name) || is_a_package_manager(path) {
        return Kind::Inert;
    }
    if let Some(language) = registry.language_of(path) {
        return Kind::Source(language);
    }
    if let Some(ecosystem) = registry.lockfile_of(path) {
        return Kind::Lockfile(ecosystem);
    }
    if registry.manifest_of(path).is_some() {
        return Kind::Manifest;
    }
    let is_template = || paths::parent(path).split('/').any(|it| it == "templates");
    let names_a_record =
        |part: &str| RECORDS.iter().any(|record| paths::stem(part).eq_ignore_ascii_case(record));
    let is_record = match extension {
        "" => names_a_record(name),
        "md" | "rst" | "txt" => {
            path.split('/').any(names_a_record) && !is_template() && name != "CMakeLists.txt"
        }
        _ => false,
    };
    let is_a_form = path.contains("ISSUE_TEMPLATE/") || path.contains("DISCUSSION_TEMPLATE/");
    let uses_nothing =
        name == "arrears.toml" || name == "PKG-INFO" || path.contains(".egg-info/") || is_a_form;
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
        "php" => Style::Blade,
        "sh" | "bash" | "zsh" | "fish" | "mk" | "bat" | "cmd" | "ps1" | "cron" => Style::Commands,
        "" if matches!(name, "INSTALL" | "README" | "TODO" | "USAGE") => Style::Prose,
        "" if !name.starts_with('.') => Style::Commands,
        "xml" | "fxml" | "tld" | "plist" | "ui" => Style::Xml,
        "html" | "htm" | "xhtml" | "jinja" | "jinja2" | "j2" | "njk" | "hbs" | "handlebars" | "mustache"
        | "ejs" | "erb" | "liquid" | "twig" | "tmpl" | "tpl" | "gohtml" | "jsp" | "ftl" => Style::Template,
        "txt" | "md" | "rst" if is_template() => Style::Template,
        "css" | "scss" | "sass" | "less" | "styl" | "pcss" => Style::Stylesheet,
        "sql" => Style::Sql,
        "md" | "markdown" | "mdc" => Style::Markdown,
        "mdx" | "svx" => Style::Mdx,
        "txt" | "rst" | "adoc" if name != "CMakeLists.txt" => Style::Prose,
        "1" | "5" | "7" | "8" if paths::parent(path).split('/').any(|it| it.starts_with("man")) => {
            Style::Prose
        }
        "json" | "yaml" | "yml" | "toml" | "properties" if is_translation(path) => Style::Messages,
        "json" | "jsonc" | "json5" | "code-workspace" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "conf"
        | "env" | "properties" | "service" | "tf" | "hcl" | "webmanifest" | "" => Style::Settings,
        "kts" | "groovy" | "scala" => Style::JvmCode,
        _ if name.starts_with(".env") => Style::Settings,
        _ => Style::Code,
    })
}

/// Its name starts or ends with a language's code, or that of a folder between is one.
fn is_translation(path: &str) -> bool {
    let is_code = |part: &str| {
        let language = part.split(['-', '_', '.']).next().unwrap_or_default();
        (2..=3).contains(&language.len()) && language.bytes().all(|it| it.is_ascii_lowercase())
    };
    let stem = paths::without_extension(path);
    let mut parts = stem.split('/').skip_while(|it| !TRANSLATIONS.contains(it)).skip(1);
    parts.any(|it| is_code(it) || is_code(paths::extension(it)))
}

/// Declarations that are written for an editor's completions, and never run.
fn is_for_an_editor(name: &str) -> bool {
    name.starts_with("_ide_helper") || name == ".phpstorm.meta.php"
}

/// The copy of Yarn that a project pins, with its plugins and what it writes. None of it runs with the program.
fn is_a_package_manager(path: &str) -> bool {
    let inside = path.split_once(".yarn/").map_or("", |it| it.1);
    ["plugins/@yarnpkg/", "releases/", "sdks/"].iter().any(|it| inside.starts_with(it))
        || matches!(paths::file_name(path), ".pnp.cjs" | ".pnp.js" | ".pnp.loader.mjs")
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

/// The programming language of a file that no front end reads.
pub fn other_language_of(path: &str) -> Option<&'static str> {
    let extension = paths::extension(path);
    let known = OTHER_LANGUAGES.iter().find(|(_, extensions)| extensions.contains(&extension));
    known.map(|(name, _)| *name)
}

/// Whether a file's name shows it to be more than data or prose.
pub fn can_hold_code(registry: &Registry, path: &str) -> bool {
    match kind_of(registry, path) {
        Kind::Source(_) | Kind::Manifest | Kind::Lockfile(_) => true,
        Kind::Text(Style::Template | Style::Blade | Style::Mdx | Style::JvmCode) => true,
        Kind::Text(Style::Commands) => !paths::extension(path).is_empty(),
        Kind::Text(_) => {
            other_language_of(path).is_some() || OTHER_TEMPLATES.contains(&paths::extension(path))
        }
        Kind::Inert => false,
    }
}

/// Whether an inert file can still link to an image or use a class: a drawing, or a record in prose.
pub fn may_name_resources(path: &str) -> bool {
    matches!(paths::extension(path), "csv" | "md" | "rst" | "svg")
}
