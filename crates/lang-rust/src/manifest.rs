//! `Cargo.toml`.

use arrears_model::{FileId, Role, paths};
use std::sync::Arc;

use arrears_ir::project::PackageInfo;
use serde_json::Value;

use arrears_ir::Tree;
use arrears_ir::json;
use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader};
use arrears_ir::{Form, Problem};

/// Each kind of target: its table, the key that turns discovery off, its folder and its role.
const TARGETS: &[(&str, &str, &str, Role)] = &[
    ("bin", "autobins", "src/bin", Role::Production),
    ("test", "autotests", "tests", Role::Test),
    ("example", "autoexamples", "examples", Role::Support),
    ("bench", "autobenches", "benches", Role::Support),
];

#[derive(Clone, Debug, Default)]
pub struct CargoFields {
    pub library_name: Option<String>,
    library_path: Option<String>,
    /// The library is built for a linker or the compiler to load.
    pub is_loaded: bool,
    pub is_macro: bool,
    pub build_script: Option<String>,
    /// By the names of their packages.
    pub build_dependencies: Vec<String>,
    /// Crate roots that may exist, and folders in which more are discovered.
    roots: Vec<(String, Role)>,
    folders: Vec<(&'static str, Role)>,
    /// A dependency's name here, and the package that it stands for.
    pub renames: Vec<(String, String)>,
}

impl CargoFields {
    pub fn has_a_target_elsewhere(&self) -> bool {
        self.roots.iter().any(|it| it.0.starts_with("../"))
    }

    pub fn of<'p>(package: &'p PackageInfo) -> &'p Self {
        static NONE: std::sync::LazyLock<CargoFields> = std::sync::LazyLock::new(CargoFields::default);
        package.details().unwrap_or(&NONE)
    }

    pub fn library_root(&self, tree: &Tree, package: &str) -> Option<FileId> {
        tree.file_in(package, self.library_path.as_ref()?)
    }

    /// The root of each crate in the package.
    pub fn targets(&self, tree: &Tree, package: &str) -> Vec<(FileId, Role)> {
        let named = self.roots.iter().filter_map(|(path, role)| Some((tree.file_in(package, path)?, *role)));
        let mut targets: Vec<_> = named.collect();
        for &(folder, role) in &self.folders {
            let is_root = |inside: &str| match inside.split_once('/') {
                Some((_, rest)) => rest == "main.rs",
                None => paths::extension(inside) == "rs",
            };
            let files = tree.under(&paths::join(package, folder).unwrap_or_default());
            targets.extend(files.filter(|(_, inside)| is_root(inside)).map(|(file, _)| (file, role)));
        }
        targets.extend(self.library_root(tree, package).map(|root| (root, Role::Support)));
        targets
    }
}

pub fn parse(reader: &mut Reader) -> Result<Manifest, Problem> {
    let document = json::parse_toml(reader.out.text)?;
    let (package, workspace) = (&document["package"], &document["workspace"]);
    let mut manifest = Manifest { defines_package: true, ..reader.blank() };
    manifest.name = package["name"].as_str().map(str::to_owned);
    let forbids = |publish: &Value| publish == false || publish.as_array().is_some_and(Vec::is_empty);
    // Cargo does not publish a package with no version.
    manifest.private = package.is_object() && (forbids(&package["publish"]) || package["version"].is_null());
    manifest.inherits_privacy = package["publish"]["workspace"] == true;
    manifest.private_members = workspace.is_object().then(|| forbids(&workspace["package"]["publish"]));
    manifest.importable = package.is_object();
    manifest.is_native = package["links"].is_string();
    let mut fields = if package.is_object() { targets(&document) } else { CargoFields::default() };

    let platforms = json::fields(&document["target"]).map(|(_, tables)| tables);
    for (key, table) in std::iter::once(&document).chain(platforms).flat_map(json::fields) {
        if key.ends_with("dependencies") {
            let declared = json::fields(table).map(|(name, details)| dependency(reader, key, name, details));
            manifest.dependencies.extend(declared);
            fields.renames.extend(renames(table));
            let for_build = json::fields(table).filter(|_| key.starts_with("build"));
            fields
                .build_dependencies
                .extend(for_build.map(|(name, it)| it["package"].as_str().unwrap_or(name).to_owned()));
        }
    }
    fields.renames.extend(renames(&workspace["dependencies"]));
    let shared = json::fields(&workspace["dependencies"]);
    manifest.shared =
        shared.map(|(name, details)| dependency(reader, "workspace.dependencies", name, details)).collect();

    // A feature that names a dependency stops the manifest from loading without it.
    let section = reader.find("[features]", 0);
    for feature in json::strings(&document["features"]) {
        let name = feature.trim_start_matches("dep:").split(['?', '/']).next().unwrap_or_default();
        reader.out.mention(name, Form::Package, reader.find(feature, section));
    }
    for metadata in [&package["metadata"], &workspace["metadata"]] {
        reader.scan_settings(metadata, reader.find("metadata", 0));
    }
    Ok(Manifest { details: Some(Arc::new(fields)), ..manifest })
}

fn dependency(reader: &Reader, table: &str, name: &str, details: &Value) -> Declared {
    let version = details.as_str().or(details["version"].as_str()).unwrap_or_default();
    let purpose = match () {
        _ if details["optional"] == true => Purpose::Optional,
        _ if details["features"].is_array() || version.contains(['=', '<', '>', '~']) => Purpose::Configures,
        _ if table.starts_with("dev") => Purpose::Development,
        _ => Purpose::Runtime,
    };
    let is_header = |line: &str| {
        line.starts_with('[')
            && line.contains(table)
            && line.starts_with("[workspace") == table.starts_with("workspace")
    };
    let (mut in_table, mut place) = (false, None);
    for (line, number) in reader.out.text.lines().map(str::trim).zip(1..) {
        in_table = if line.starts_with('[') { is_header(line) } else { in_table };
        let key = line.split(['=', '.']).next().unwrap_or_default().trim().trim_matches('"');
        if in_table && (key == name || (is_header(line) && line.ends_with(&format!(".{name}]")))) {
            place = Some(number);
            break;
        }
    }
    let declared = reader.declare(name, 0, purpose);
    Declared {
        line: place.unwrap_or(declared.line),
        alias_of: details["package"].as_str().map(str::to_owned),
        inherits: details["workspace"] == true,
        drops_defaults: details["default-features"] == false || details["default_features"] == false,
        ..declared
    }
    .allowing(Some(version).filter(|it| !it.is_empty()))
}

fn renames(table: &Value) -> impl Iterator<Item = (String, String)> {
    json::fields(table)
        .filter_map(|(name, details)| Some((name.to_owned(), details["package"].as_str()?.to_owned())))
}

fn targets(document: &Value) -> CargoFields {
    let (package, library) = (&document["package"], &document["lib"]);
    let mut kinds = json::strings(&library["crate-type"]).chain(json::strings(&library["crate_type"]));
    let mut fields = CargoFields {
        library_name: library["name"].as_str().map(str::to_owned),
        library_path: Some(library["path"].as_str().unwrap_or("src/lib.rs").to_owned()),
        is_loaded: library["proc-macro"] == true || kinds.any(|kind| !matches!(kind, "lib" | "rlib")),
        is_macro: library["proc-macro"] == true || library["proc_macro"] == true,
        roots: vec![("src/main.rs".to_owned(), Role::Production)],
        ..CargoFields::default()
    };
    if package["build"] != false {
        let script = package["build"].as_str().unwrap_or("build.rs");
        fields.roots.push((script.to_owned(), Role::Support));
        fields.build_script = Some(script.to_owned());
    }
    for &(table, discovery, folder, role) in TARGETS {
        fields.folders.extend((package[discovery] != false).then_some((folder, role)));
        for target in document[table].as_array().into_iter().flatten() {
            let name = target["name"].as_str().unwrap_or_default();
            let paths = match target["path"].as_str() {
                Some(path) => vec![path.to_owned()],
                None => vec![format!("{folder}/{name}.rs"), format!("{folder}/{name}/main.rs")],
            };
            fields.roots.extend(paths.into_iter().map(|path| (path, role)));
        }
    }
    fields
}
