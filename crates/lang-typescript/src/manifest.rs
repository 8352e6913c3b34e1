//! `package.json`.

use std::sync::Arc;

use arrears_ir::project::PackageInfo;
use serde_json::Value;

use arrears_ir::json;
use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader};
use arrears_ir::text::command;
use arrears_ir::{Form, Problem};

const DEPENDENCY_TABLES: &[(&str, Purpose)] = &[
    ("peerDependencies", Purpose::Peer),
    ("optionalDependencies", Purpose::Optional),
    ("dependencies", Purpose::Runtime),
    ("devDependencies", Purpose::Development),
];
pub const PATCHED: &str = "patchedDependencies";
const MAIN_FIELDS: &[&str] = &["main", "module", "types", "typings", "source", "svelte", "unpkg", "jsdelivr"];
/// Fields that load nothing, or that are read as more than text.
const NOT_SETTINGS: &[&str] = &[
    "name",
    "version",
    "description",
    "keywords",
    "homepage",
    "bugs",
    "repository",
    "author",
    "contributors",
    "license",
    "funding",
    "files",
    "workspaces",
    "engines",
    "exports",
    "imports",
    "bin",
    "sideEffects",
    "overrides",
    "resolutions",
    "pnpm",
    "peerDependenciesMeta",
    PATCHED,
    "typesVersions",
    "publishConfig",
    "packageManager",
    "knip",
];

#[derive(Clone, Debug, Default)]
pub struct NpmFields {
    /// Each subpath, with one of its targets. `main` and its kin are targets of `.`.
    pub exports: Vec<(String, String)>,
    /// An `exports` map keeps outsiders from importing anything that it does not list.
    pub is_sealed: bool,
    /// It has a field or a script that only a published package needs.
    pub is_packed: bool,
    pub imports: Vec<(String, String)>,
    /// Each command, with its file.
    pub bins: Vec<(String, String)>,
    /// Each script, with its command.
    pub scripts: Vec<(String, String)>,
    /// The key of each patched package, with the path of its patch.
    pub patched: Vec<(String, String)>,
}

impl NpmFields {
    pub fn of<'p>(package: &'p PackageInfo) -> &'p Self {
        static NONE: NpmFields = NpmFields {
            exports: Vec::new(),
            is_sealed: false,
            is_packed: false,
            imports: Vec::new(),
            bins: Vec::new(),
            scripts: Vec::new(),
            patched: Vec::new(),
        };
        package.details().unwrap_or(&NONE)
    }
}

pub fn parse(reader: &mut Reader) -> Result<Manifest, Problem> {
    let document = json::parse(reader.out.text)?;
    let mut manifest = reader.blank();
    manifest.name = document["name"].as_str().map(str::to_owned);
    let is_extension = document["engines"]["vscode"].is_string();
    manifest.private = document["private"] == true
        || document["private"] == "true"
        || manifest.name.is_none()
        || is_extension;
    // `{"type": "module"}` alone only says how to parse the folder.
    manifest.defines_package = json::fields(&document).any(|(key, _)| !matches!(key, "type" | "sideEffects"));
    let fields = fields(&document, manifest.name.as_deref());
    manifest.programs = fields.bins.iter().map(|(name, _)| name.clone()).collect();
    manifest.scripts = json::fields(&document["scripts"]).map(|(name, _)| name.to_owned()).collect();
    manifest.importable =
        !fields.exports.is_empty() || (document["files"].is_array() && fields.bins.is_empty());

    for (key, value) in json::fields(&document) {
        let section = reader.find(&format!("\"{key}\""), 0);
        if let Some(&(_, purpose)) = DEPENDENCY_TABLES.iter().find(|(table, _)| *table == key) {
            manifest.dependencies.extend(json::fields(value).map(|(name, range)| Declared {
                alias_of: range.as_str().and_then(aliased),
                inherits: range.as_str().is_some_and(|it| it.starts_with("catalog:")),
                ..reader.declare(name, section, purpose).allowing(range.as_str())
            }));
        } else if key == "scripts" {
            json::strings(value).for_each(|script| reader.scan(script, section, command::scan));
        } else if !NOT_SETTINGS.contains(&key) && !MAIN_FIELDS.contains(&key) {
            reader.mention(key, section, Form::Package);
            reader.scan_settings(value, section);
        }
    }
    let forced = [&document["overrides"], &document["resolutions"], &document["pnpm"]["overrides"]];
    manifest.overridden =
        forced.into_iter().flat_map(json::fields).map(|(name, _)| name.to_owned()).collect();
    // An override of `$name` takes its version from the dependency of that name.
    let overrides = json::strings(&document["overrides"]).chain(json::strings(&document["pnpm"]));
    overrides
        .filter_map(|version| version.strip_prefix('$'))
        .for_each(|name| reader.mention(name, 0, Form::Package));
    Ok(Manifest { details: Some(Arc::new(fields)), ..manifest })
}

/// The package in `npm:theirs@1`.
fn aliased(range: &str) -> Option<String> {
    let target = range.strip_prefix("npm:").or(range.strip_prefix("workspace:"))?;
    let end = target.get(1..)?.find('@').map_or(target.len(), |at| at + 1);
    target.starts_with(|it: char| it == '@' || it.is_alphabetic()).then(|| target[..end].into())
}

fn fields(document: &Value, name: Option<&str>) -> NpmFields {
    let pairs = |map: &Value, lone_key: &str| -> Vec<(String, String)> {
        let is_map = json::fields(map).any(|(key, _)| lone_key != "." || key.starts_with('.'));
        let entries: Vec<_> = if is_map { json::fields(map).collect() } else { vec![(lone_key, map)] };
        entries
            .into_iter()
            .flat_map(|(key, to)| json::strings(to).map(move |to| (key.to_owned(), to.to_owned())))
            .collect()
    };
    let (mut exports, mut imports, mut bins) = (Vec::new(), Vec::new(), Vec::new());
    // pnpm and Yarn put these fields in the place of the others when they pack.
    for fields in [document, &document["publishConfig"]] {
        imports.extend(pairs(&fields["imports"], ""));
        bins.extend(pairs(&fields["bin"], name.and_then(|name| name.rsplit('/').next()).unwrap_or_default()));
        exports.extend(pairs(&fields["exports"], "."));
        let mains =
            MAIN_FIELDS.iter().chain(&["browser", "react-native"]).filter_map(|field| fields[field].as_str());
        exports.extend(mains.map(|target| (".".to_owned(), target.to_owned())));
    }
    let table = |table: &Value| {
        Vec::from_iter(
            json::fields(table).filter_map(|(key, it)| Some((key.to_owned(), it.as_str()?.to_owned()))),
        )
    };
    let patched = [table(&document["pnpm"][PATCHED]), table(&document[PATCHED])].concat();
    let is_sealed = !document["exports"].is_null();
    let is_packed = ["bin", "exports", "files", "peerDependencies", "publishConfig"]
        .iter()
        .any(|it| !document[it].is_null())
        || json::fields(&document["scripts"]).any(|(name, command)| {
            name.contains("publish")
                || name == "prepack"
                || command.as_str().is_some_and(|it| it.contains("publish"))
        });
    NpmFields { exports, is_sealed, is_packed, imports, bins, scripts: table(&document["scripts"]), patched }
}
