//! The packages in a `node_modules` folder, as npm, Yarn and pnpm lay them out.

use arrears_ir::installed::{Disk, Installed, Installs};
use arrears_ir::json;

/// Links between packages can form a circle.
const DEEPEST: usize = 4;

pub struct NodeModules;

impl Installs for NodeModules {
    fn folders(&self, _: &dyn Disk, package: &str) -> Vec<String> {
        vec![format!("{package}/node_modules")]
    }

    fn installed(&self, disk: &dyn Disk, folder: &str) -> Vec<Installed> {
        let store = disk.list(&format!("{folder}/.pnpm")).into_iter();
        let mut pending =
            Vec::from_iter(store.map(|it| (format!("{folder}/.pnpm/{it}/node_modules"), DEEPEST)));
        pending.push((folder.to_owned(), 0));
        let mut found = Vec::new();
        while let Some((folder, depth)) = pending.pop() {
            for name in disk.list(&folder).into_iter().filter(|it| !it.starts_with('.') && it != "@types") {
                let path = format!("{folder}/{name}");
                if name.starts_with('@') {
                    pending.push((path, depth));
                } else {
                    pending.extend((depth < DEEPEST).then(|| (format!("{path}/node_modules"), depth + 1)));
                    found.extend(package(disk, path));
                }
            }
        }
        found
    }

    fn is_run(&self, path: &str, _: &str) -> bool {
        !arrears_model::paths::file_name(path).contains(".d.")
    }

    fn is_local(&self, specifier: &str) -> bool {
        specifier.starts_with(['.', '#', '/'])
            || specifier.contains(':')
            || nodejs_built_in_modules::is_nodejs_builtin_module(specifier)
    }
}

fn package(disk: &dyn Disk, path: String) -> Option<Installed> {
    let manifest = json::parse(&disk.read(&format!("{path}/package.json"))?).ok()?;
    let name = manifest["name"].as_str()?;
    let peers = json::fields(&manifest["peerDependencies"]);
    let peers = peers.filter(|(peer, _)| manifest["peerDependenciesMeta"][peer]["optional"] != true);
    Some(Installed {
        package: name.to_owned(),
        version: manifest["version"].as_str()?.to_owned(),
        module: name.to_owned(),
        path,
        requires: Some(
            json::fields(&manifest["dependencies"]).chain(peers).map(|it| it.0.to_owned()).collect(),
        ),
        ..Installed::default()
    })
}
