//! The packages that `dotnet restore` has chosen for a project.

use arrears_ir::installed::{Contents, Disk, Installed, Installs};
use arrears_ir::json;

use crate::assembly;

/// The starts of the packages that are part of the platform.
const PLATFORM: &[&str] =
    &["microsoft.bcl.", "microsoft.extensions.", "microsoft.netcore.", "netstandard.library"];

pub struct Restored;

impl Installs for Restored {
    fn folders(&self, _: &dyn Disk, package: &str) -> Vec<String> {
        vec![format!("{package}/obj")]
    }

    fn installed(&self, disk: &dyn Disk, folder: &str) -> Vec<Installed> {
        let assets = disk.read(&format!("{folder}/project.assets.json")).and_then(|it| json::parse(&it).ok());
        let (assets, mut found) = (assets.unwrap_or_default(), Vec::new());
        let chosen = json::fields(&assets["targets"]).flat_map(|it| json::fields(it.1));
        for (key, entry) in chosen.filter(|it| it.1["type"] == "package") {
            let (Some((name, version)), library) = (key.split_once('/'), &assets["libraries"][key]) else {
                continue;
            };
            let inside = library["path"].as_str().unwrap_or_default();
            let homes = json::fields(&assets["packageFolders"]).map(|it| it.0.replace('\\', "/") + inside);
            let Some(home) = homes.into_iter().find(|it| !disk.list(it).is_empty()) else { continue };

            let assemblies =
                |kind| json::fields(&entry[kind]).map(|it| it.0).filter(|it| it.ends_with(".dll"));
            let kind = if assemblies("runtime").next().is_some() { "runtime" } else { "compile" };
            // These run in the build, and may write calls.
            let is_a_tool = |it: &&str| {
                (it.starts_with("analyzers/") || it.starts_with("weaver/"))
                    && it.ends_with(".dll")
                    && !it.ends_with(".resources.dll")
            };
            let tools = json::strings(&library["files"]).filter(is_a_tool);
            let files = assemblies(kind).chain(assemblies("runtimeTargets")).chain(tools);
            let mut paths = Vec::from_iter(files.map(|it| format!("{home}/{it}")));
            // One with no code of its own may only bring in others.
            paths.resize(paths.len().max(1), home);
            found.extend(paths.into_iter().map(|path| Installed {
                package: name.to_lowercase(),
                version: version.to_owned(),
                module: name.to_lowercase(),
                path,
                requires: Some(json::fields(&entry["dependencies"]).map(|it| it.0.to_lowercase()).collect()),
                ..Installed::default()
            }));
        }
        found
    }

    fn goes_by_types(&self) -> bool {
        true
    }

    fn read_compiled(&self, disk: &dyn Disk, path: &str) -> Option<Contents> {
        Some(if disk.list(path).is_empty() { assembly::read(disk, path) } else { Contents::default() })
    }

    fn is_local(&self, package: &str) -> bool {
        PLATFORM.iter().any(|it| package.starts_with(it))
    }
}
