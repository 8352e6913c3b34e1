//! The modules in a `vendor` folder, or in the module cache.

use arrears_ir::installed::{Disk, Installed, Installs};

/// The most parts that a module's path has in the cache.
const DEEPEST: usize = 8;

pub struct ModuleCache;

impl Installs for ModuleCache {
    fn folders(&self, disk: &dyn Disk, package: &str) -> Vec<String> {
        let home = || disk.variable("HOME").or_else(|| disk.variable("USERPROFILE")).map(|it| it + "/go");
        let cache =
            disk.variable("GOMODCACHE").or_else(|| Some(disk.variable("GOPATH").or_else(home)? + "/pkg/mod"));
        std::iter::once(format!("{package}/vendor")).chain(cache).collect()
    }

    fn installed(&self, disk: &dyn Disk, folder: &str) -> Vec<Installed> {
        let module = |name: &str, version: &str, path| Installed {
            package: name.to_owned(),
            version: version.to_owned(),
            module: name.to_owned(),
            path,
            requires: None,
            ..Installed::default()
        };
        if let Some(list) = disk.read(&format!("{folder}/modules.txt")) {
            let lines = list.lines().filter_map(|it| it.strip_prefix("# ")?.split_once(" v"));
            let version = |rest: &str| format!("v{}", rest.split(' ').next().unwrap_or_default());
            return lines
                .map(|(name, rest)| module(name, &version(rest), format!("{folder}/{name}")))
                .collect();
        }
        let hosts = disk.list(folder).into_iter().filter(|it| it.contains('.'));
        let (mut pending, mut found) = (Vec::from_iter(hosts), Vec::new());
        while let Some(inside) = pending.pop() {
            let path = format!("{folder}/{inside}");
            match inside.split_once("@v") {
                Some((name, version)) => found.push(module(&unescaped(name), &format!("v{version}"), path)),
                None if inside.matches('/').count() < DEEPEST => {
                    pending.extend(disk.list(&path).iter().map(|it| format!("{inside}/{it}")))
                }
                None => {}
            }
        }
        found
    }

    fn is_run(&self, _: &str, text: &str) -> bool {
        !text
            .lines()
            .any(|it| matches!(it.trim_end(), "package main" | "//go:build ignore" | "//go:build tools"))
    }

    fn is_local(&self, specifier: &str) -> bool {
        !specifier.split('/').next().unwrap_or_default().contains('.')
    }
}

/// The cache writes `!b` for `B`.
fn unescaped(name: &str) -> String {
    let mut parts = name.split('!');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |whole, part| {
        let mut letters = part.chars();
        whole
            + &letters.next().map(|it| it.to_ascii_uppercase().to_string()).unwrap_or_default()
            + letters.as_str()
    })
}
