//! The commands with which each package builds, tests and installs itself.

use arrears_model::{Ecosystem, PackageId, paths};

use super::{PackageInfo, Project};

/// Scripts that would notice a bad deletion, in the order in which to run them.
const CHECKING_SCRIPTS: &[&[&str]] =
    &[&["typecheck", "type-check", "test:typecheck", "check", "tsc"], &["build"], &["test"]];

impl Project<'_> {
    /// To be run from the root of the repository.
    pub fn checking_commands(&self, id: PackageId) -> Vec<String> {
        let package = self.package(id);
        // A workspace is checked whole, since any member may be the one that breaks.
        let outermost = self.around(id).last().unwrap_or(package);
        let all_in = |home: &PackageInfo, commands: &[&str]| {
            commands.iter().map(|it| in_folder(&home.root, it)).collect()
        };
        let has = |file| self.tree.file_in(&outermost.root, file).is_some();
        match package.ecosystem {
            Ecosystem::Npm => self.npm_scripts(id),
            Ecosystem::Pypi => self.python_checks(package),
            _ if package.manifest.is_none() => Vec::new(),
            Ecosystem::Cargo => {
                let folder = package.lockfile.map_or(outermost.root.as_str(), |(folder, _)| folder);
                ["cargo check --workspace --all-targets", "cargo test --workspace"]
                    .map(|it| in_folder(folder, it))
                    .into()
            }
            Ecosystem::Go => all_in(package, &["go build ./...", "go test ./..."]),
            Ecosystem::Maven if has("pom.xml") => {
                all_in(outermost, &[if has("mvnw") { "./mvnw verify" } else { "mvn verify" }])
            }
            Ecosystem::Maven => {
                let wrapper =
                    paths::ancestors(&package.root).find(|it| self.tree.file_in(it, "gradlew").is_some());
                vec![wrapper.map_or_else(
                    || in_folder(&outermost.root, "gradle build"),
                    |it| in_folder(it, "./gradlew build"),
                )]
            }
        }
    }

    /// What brings the lockfile up to date.
    pub fn install_command(&self, id: PackageId) -> Option<String> {
        let package = self.package(id);
        let verb = match package.ecosystem {
            Ecosystem::Npm => "install",
            Ecosystem::Pypi => "lock",
            Ecosystem::Cargo => "update --workspace",
            Ecosystem::Go => return Some(in_folder(&package.root, "go mod tidy")),
            Ecosystem::Maven => return None,
        };
        package.lockfile.map(|(folder, lockfile)| in_folder(folder, &format!("{} {verb}", lockfile.manager)))
    }

    /// What puts exactly the declared dependencies into a copy that has none.
    pub fn setup_commands(&self, id: PackageId) -> Option<Vec<String>> {
        let package = self.package(id);
        let locked = package.lockfile.map(|(folder, lockfile)| (folder, lockfile.manager));
        let outermost = self.around(id).last().unwrap_or(package);
        let (folder, commands): (_, &[&str]) = match (package.ecosystem, locked) {
            (Ecosystem::Cargo | Ecosystem::Maven, _) => ("", &[]),
            _ if package.manifest.is_none() => return None,
            (Ecosystem::Go, _) => (&package.root, &["go mod tidy"]),
            // Where `CI` is set, pnpm would refuse to update its lockfile.
            (Ecosystem::Npm, Some((folder, "pnpm"))) => (folder, &["pnpm install --no-frozen-lockfile"]),
            (Ecosystem::Npm, Some((folder, manager))) => {
                return Some(vec![in_folder(folder, &format!("{manager} install"))]);
            }
            (Ecosystem::Npm, None) => (&outermost.root, &["npm install"]),
            (Ecosystem::Pypi, Some((folder, "uv"))) => (folder, &["uv sync"]),
            (Ecosystem::Pypi, Some((folder, "poetry"))) => (folder, &["poetry lock", "poetry install"]),
            (Ecosystem::Pypi, _) => return None,
        };
        Some(commands.iter().map(|it| in_folder(folder, it)).collect())
    }

    /// The package, and then those around it.
    fn around(&self, id: PackageId) -> impl Iterator<Item = &PackageInfo<'_>> {
        let package = self.package(id);
        let outer =
            package.manifest.into_iter().flat_map(|manifest| self.enclosing(package.ecosystem, manifest));
        std::iter::once(package).chain(outer.map(|it| self.package(it)).filter(|it| it.manifest.is_some()))
    }

    /// A package with no script of its own for a job leaves that to the workspace.
    fn npm_scripts(&self, id: PackageId) -> Vec<String> {
        let manager = self.package(id).lockfile.map_or("npm", |(_, lockfile)| lockfile.manager);
        let scripts = CHECKING_SCRIPTS.iter().filter_map(|names| {
            self.around(id).find_map(|it| {
                Some((it, names.iter().find(|name| it.npm.scripts.iter().any(|own| own == *name))?))
            })
        });
        scripts.map(|(home, script)| in_folder(&home.root, &format!("{manager} run {script}"))).collect()
    }

    fn python_checks(&self, package: &PackageInfo) -> Vec<String> {
        let runner =
            package.lockfile.map(|(_, lockfile)| format!("{} run ", lockfile.manager)).unwrap_or_default();
        let has = |file| self.tree.file_in(&package.root, file).is_some();
        let uses = |tool| {
            self.declares(Ecosystem::Pypi, tool) || package.frameworks.iter().any(|it| it.data.name == tool)
        };
        let test =
            if uses("pytest") { Some("pytest") } else { has("manage.py").then_some("python manage.py test") };
        let has_tests = || {
            self.tree
                .under(&package.root)
                .any(|(_, it)| paths::file_name(it).starts_with("test_") && it.ends_with(".py"))
        };
        let checks = [
            uses("mypy").then_some("mypy ."),
            test.or(has("tox.ini").then_some("tox")).or_else(|| has_tests().then_some("pytest")),
        ];
        checks
            .into_iter()
            .flatten()
            .map(|command| in_folder(&package.root, &format!("{runner}{command}")))
            .collect()
    }
}

fn in_folder(folder: &str, command: &str) -> String {
    let is_plain =
        !folder.starts_with('-') && folder.chars().all(|it| it.is_alphanumeric() || "/._-@".contains(it));
    match folder {
        "" => command.to_owned(),
        _ if is_plain => format!("(cd {folder} && {command})"),
        _ => format!("(cd './{}' && {command})", folder.replace('\'', r"'\''")),
    }
}
