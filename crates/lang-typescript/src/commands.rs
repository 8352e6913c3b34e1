//! The commands that check, format and lock a package. A script is chosen by what it runs, and not by its name alone.

use arrears_ir::project::{PackageInfo, Project};
use arrears_ir::{in_folder, lock_in};
use arrears_model::{Commands, Formatter, PackageId, paths};

use crate::manifest::NpmFields;
use crate::tsconfig::TsConfig;

struct Manager {
    name: &'static str,
    lockfiles: &'static [&'static str],
    /// What runs an installed program, and never fetches one.
    runner: &'static str,
    lock: &'static str,
    setup: &'static str,
}

const NPM: Manager = Manager {
    name: "npm",
    lockfiles: &["package-lock.json", "npm-shrinkwrap.json"],
    runner: "npx --no-install",
    lock: "npm install --package-lock-only",
    setup: "npm install",
};
const MANAGERS: &[Manager] = &[
    // Where `CI` is set, pnpm would refuse to update its lockfile.
    Manager {
        name: "pnpm",
        lockfiles: &["pnpm-lock.yaml"],
        runner: "pnpm exec",
        lock: "pnpm install --lockfile-only --no-frozen-lockfile",
        setup: "pnpm install --no-frozen-lockfile",
    },
    Manager {
        name: "bun",
        lockfiles: &["bun.lock", "bun.lockb"],
        runner: "bun run",
        lock: "bun install",
        setup: "bun install",
    },
    Manager {
        name: "yarn",
        lockfiles: &["yarn.lock"],
        runner: "yarn run",
        lock: "yarn install",
        setup: "yarn install",
    },
    NPM,
];

/// The usual names of scripts that are there to check types, and of those that may do so among other things.
const TYPE_SCRIPTS: &[&str] = &[
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "test:typecheck",
    "test:types",
    "lint:types",
    "tsc",
];
const LINT_SCRIPTS: &[&str] = &["check", "lint"];
const TYPE_CHECKERS: &[&str] = &["tsc", "tsgo", "vue-tsc", "svelte-check", "ngc", "astro"];
/// With one of these, a script changes files or never ends.
const UNFIT: &[&str] = &[
    "--write",
    "--fix",
    "--apply",
    "--apply-unsafe",
    "--watch",
    "--watchAll",
    "-w",
    "-u",
    "--updateSnapshot",
];
/// By the package that has each.
const FORMATTERS: &[(&str, &str)] = &[
    ("prettier", "prettier --write --ignore-unknown"),
    ("@biomejs/biome", "biome check --write --linter-enabled=false --no-errors-on-unmatched"),
    ("oxfmt", "oxfmt"),
    ("dprint", "dprint fmt"),
];

pub fn of(project: &Project, id: PackageId) -> Commands {
    let (package, tree) = (project.package(id), project.tree);
    let locked = paths::ancestors(&package.root).find_map(|folder| {
        Some((
            folder,
            MANAGERS
                .iter()
                .find(|it| it.lockfiles.iter().any(|name| tree.file_in(folder, name).is_some()))?,
        ))
    });
    let (folder, manager) = locked.unwrap_or((&project.outermost(id).root, &NPM));
    // A package with no script of its own for a job leaves that to the workspace.
    let script = |names: &[&str], does: &dyn Fn(&[&str]) -> bool| {
        project.around(id).find_map(|home| {
            let fits = |name: &&&str| words(home, name).is_some_and(|it| is_fit(&it) && does(&it));
            Some(in_folder(&home.root, &format!("{} run {}", manager.name, names.iter().find(fits)?)))
        })
    };
    let declarer = |name: &str| {
        let homes = project.declarations(package.ecosystem, name.into()).iter();
        let homes =
            Vec::from_iter(homes.map(|it| &project.package(project.dependencies[it.index()].package).root));
        project.around(id).find(|it| homes.contains(&&it.root))
    };
    let checks_types = |words: &[&str]| words.iter().any(|it| TYPE_CHECKERS.contains(it));
    let compiler = || {
        let config =
            project.sources[tree.file_in(&package.root, "tsconfig.json")?.index()].config.as_ref()?;
        // Such a file lists projects, and on its own has no source to check.
        let option = if config.downcast_ref::<TsConfig>()?.has_references { "--build" } else { "--noEmit" };
        let is_needed = declarer("typescript").is_some() && script(&["build"], &checks_types).is_none();
        is_needed.then(|| in_folder(&package.root, &format!("{} tsc {option}", manager.runner)))
    };
    let types =
        script(TYPE_SCRIPTS, &|_| true).or_else(|| script(LINT_SCRIPTS, &checks_types)).or_else(compiler);
    let linter = script(&["lint"], &|_| true).filter(|it| Some(it) != types.as_ref());
    Commands {
        checks: [types, script(&["build"], &|_| true), script(&["test"], &|_| true)]
            .into_iter()
            .flatten()
            .collect(),
        linters: Vec::from_iter(linter),
        formatter: FORMATTERS.iter().find_map(|(name, command)| {
            let command = format!("{} {command}", manager.runner);
            Some(Formatter { folder: declarer(name)?.root.clone(), command, takes_files: true })
        }),
        lock: locked.map(|_| lock_in(folder, manager.lock, manager.lockfiles)),
        setup: package.manifest.map(|_| vec![in_folder(folder, manager.setup)]),
    }
}

/// Those of a script, and of the scripts that it runs.
fn words<'p>(package: &'p PackageInfo, name: &str) -> Option<Vec<&'p str>> {
    let mut unseen = Vec::from_iter(&NpmFields::of(package).scripts);
    let mut body =
        |name: &str| Some(unseen.swap_remove(unseen.iter().position(|it| it.0 == name)?).1.as_str());
    let (mut pending, mut all) = (vec![body(name)?], Vec::new());
    while let Some(script) = pending.pop() {
        for command in script.split(['&', '|', ';']) {
            let own = Vec::from_iter(command.split([' ', '"', '\'']).filter(|it| !it.is_empty()));
            let runs_scripts = |it: &&str| {
                MANAGERS.iter().any(|manager| manager.name == *it)
                    || it.starts_with("run-")
                    || it.starts_with("npm-run-all")
            };
            pending.extend(own.iter().skip_while(|it| !runs_scripts(it)).filter_map(|it| body(it)));
            all.extend(own);
        }
    }
    Some(all)
}

/// `npm init` writes a test script that only fails.
fn is_fit(words: &[&str]) -> bool {
    // To a package manager, `-w` names a workspace.
    let is_unfit = |word: &&str| UNFIT.contains(word) && (*word != "-w" || words.contains(&"tsc"));
    !words.iter().any(is_unfit) && !words.windows(2).any(|it| it == ["no", "test"])
}
