//! Crates depend on each other in one direction, and so do the modules of each.

mod modules;

use std::fs;
use std::path::{Path, PathBuf};

use modules::Modules;
use toml::{Table, Value};

use crate::support::Project;

/// Each crate by its folder, with those that it may depend on. A `*` at the end matches any rest.
const LAYERS: &[(&str, &[&str])] = &[
    ("model", &[]),
    ("process", &[]),
    ("git", &["model", "process"]),
    ("vfs", &["model", "git"]),
    ("ir", &["model"]),
    ("cst", &["model", "ir"]),
    ("jvm", &["model", "ir"]),
    ("lang-*", &["model", "ir", "cst", "jvm"]),
    ("link", &["model", "ir"]),
    ("fix", &["model", "ir", "vfs"]),
    ("facts", &["model", "git", "vfs", "ir", "link", "lang-*"]),
    ("analysis", &["model"]),
    ("judge", &["model", "process"]),
    ("workflows", &["model", "process", "git", "vfs", "ir", "fix", "facts", "analysis", "judge"]),
    ("render", &["model", "workflows"]),
    ("cli", &["model", "git", "workflows", "render"]),
];
const PARSERS: &[&str] = &["oxc_*", "ruff_*", "ra_ap_*", "tree-sitter*"];
const MAY_PARSE: &[&str] = &["lang-*", "cst"];

fn is_among(name: &str, patterns: &[&str]) -> bool {
    patterns.iter().any(|it| it.strip_suffix('*').map_or(*it == name, |start| name.starts_with(start)))
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn manifest(folder: &Path) -> Table {
    fs::read_to_string(folder.join("Cargo.toml")).unwrap().parse().unwrap()
}

/// Each with the name of its folder.
fn crates(root: &Path) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(root.join("crates")).unwrap().map(Result::unwrap);
    let mut all = Vec::from_iter(entries.map(|it| (it.file_name().into_string().unwrap(), it.path())));
    all.retain(|it| it.1.join("Cargo.toml").exists());
    all.sort();
    assert!(!all.is_empty());
    all
}

/// The packages that a crate is built with on any platform, by their real names.
fn dependencies(manifest: &Table, workspace: &Table) -> Vec<String> {
    let platforms = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let sections = platforms.filter_map(Value::as_table).chain([manifest]);
    let listed = sections.filter_map(|it| it.get("dependencies")?.as_table()).flatten();
    let real_name = |(key, own): (&String, &Value)| {
        let shared = workspace["workspace"].get("dependencies").and_then(|it| it.get(key));
        let package = [Some(own), shared].into_iter().find_map(|it| it?.get("package")?.as_str());
        package.unwrap_or(key).to_owned()
    };
    listed.map(real_name).collect()
}

fn wrong_dependencies(root: &Path) -> Vec<String> {
    let (workspace, mut faults) = (manifest(root), Vec::new());
    let all = Vec::from_iter(crates(root).into_iter().map(|(name, folder)| (name, manifest(&folder))));
    for (name, manifest) in &all {
        let Some((_, allowed)) = LAYERS.iter().find(|it| is_among(name, &[it.0])) else {
            faults.push(format!("{name} has no layer"));
            continue;
        };
        for package in dependencies(manifest, &workspace) {
            match all.iter().find(|it| it.1["package"]["name"].as_str() == Some(&package)) {
                Some((used, _)) if !is_among(used, allowed) => {
                    faults.push(format!("{name} depends on {used}"))
                }
                None if is_among(&package, PARSERS) && !is_among(name, MAY_PARSE) => {
                    faults.push(format!("{name} depends on the parser {package}"))
                }
                _ => {}
            }
        }
    }
    faults
}

fn circles(root: &Path) -> String {
    let mut report = String::new();
    for (name, folder) in crates(root) {
        let files = ["src/lib.rs", "src/main.rs"].map(|it| folder.join(it));
        assert!(files.iter().any(|it| it.exists()), "{name} has no root module");
        for circle in files.iter().filter(|it| it.exists()).flat_map(|it| Modules::read(it).circles()) {
            report += &format!("In {name}:\n{circle}");
        }
    }
    report
}

#[test]
fn crates_depend_only_in_the_stated_direction() {
    let faults = wrong_dependencies(&root());
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn no_sibling_modules_form_a_circle() {
    let circles = circles(&root());
    assert!(circles.is_empty(), "Move what they share into a module below them.\n{circles}");
}

/// A profile inherits the settings of single packages too.
#[test]
fn the_packaged_build_optimises_every_crate_fully() {
    let profiles = &manifest(&root())["profile"];
    for package in profiles["release"]["package"].as_table().unwrap().keys() {
        let level = profiles["dist"]["package"].get(package).and_then(|it| it.get("opt-level")?.as_integer());
        assert_eq!(level, Some(3), "{package}");
    }
}

#[test]
fn a_wrong_dependency_is_named() {
    let project = Project::new(
        r#"
-- Cargo.toml --
workspace.dependencies.syntax = { package = "ra_ap_syntax" }
-- crates/extra/Cargo.toml --
package.name = "x-extra"
-- crates/lang-a/Cargo.toml --
package.name = "x-lang-a"
dependencies = { x-model = "1", x-lang-b = "1", tree-sitter = "1" }
-- crates/lang-b/Cargo.toml --
package.name = "x-lang-b"
dev-dependencies.x-lang-a = "1"
-- crates/model/Cargo.toml --
package.name = "x-model"
target.'cfg(unix)'.dependencies.syntax.workspace = true
"#,
    );
    assert_eq!(
        wrong_dependencies(&project.path("")),
        ["extra has no layer", "lang-a depends on lang-b", "model depends on the parser ra_ap_syntax"]
    );
}

#[test]
fn a_circle_is_found_through_re_exports_and_macros_at_any_depth() {
    let project = Project::new(
        r#"
-- crates/shop/Cargo.toml --
-- crates/shop/src/lib.rs --
mod cart;
mod price;
mod tax;
pub use cart::*;
pub use tax::Rate as TaxRate;
-- crates/shop/src/cart/mod.rs --
mod line;
mod total { pub fn sum() { super::line::count(); } }
pub struct Cart(crate::price::Price);
-- crates/shop/src/cart/line.rs --
pub fn count() { println!("{:?}", super::total::sum()); }
-- crates/shop/src/price.rs --
use crate::TaxRate;
pub struct Price;
#[cfg(test)]
mod tests { use crate::Cart; }
-- crates/shop/src/tax.rs --
use super::Cart;
pub struct Rate;
"#,
    );
    let outer = "In shop:\ncart -> price (Price in cart)\nprice -> tax (TaxRate in price)\ntax -> cart (Cart in tax)\n";
    let inner =
        "In shop:\ncart::line -> cart::total (sum in line)\ncart::total -> cart::line (count in total)\n";
    assert_eq!(circles(&project.path("")), [outer, inner].concat());
    project.replace("crates/shop/src/tax.rs", "use super::Cart;", "");
    assert_eq!(circles(&project.path("")), inner);
}
