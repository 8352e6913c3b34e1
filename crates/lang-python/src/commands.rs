//! The commands that check, format and lock a Python package.

use arrears_ir::project::Project;
use arrears_ir::{in_folder, lock_in};
use arrears_model::{Commands, Formatter, PackageId, paths};

struct Manager {
    lockfile: &'static str,
    /// What runs a program in the package's environment.
    runner: &'static str,
    lock: &'static str,
    setup: &'static [&'static str],
}

const MANAGERS: &[Manager] = &[
    Manager { lockfile: "uv.lock", runner: "uv run ", lock: "uv lock", setup: &["uv sync"] },
    Manager {
        lockfile: "poetry.lock",
        runner: "poetry run ",
        lock: "poetry lock",
        setup: &["poetry lock", "poetry install"],
    },
    Manager {
        lockfile: "pdm.lock",
        runner: "pdm run ",
        lock: "pdm lock --update-reuse",
        setup: &["pdm install"],
    },
    Manager {
        lockfile: "Pipfile.lock",
        runner: "pipenv run ",
        lock: "pipenv lock",
        setup: &["pipenv install --dev"],
    },
];

pub fn of(project: &Project, id: PackageId) -> Commands {
    let (package, tree) = (project.package(id), project.tree);
    let managed = paths::ancestors(&package.root).find_map(|folder| {
        Some((folder, MANAGERS.iter().find(|it| tree.file_in(folder, it.lockfile).is_some())?))
    });
    let runner = managed.map_or("", |(_, manager)| manager.runner);
    let has = |file| tree.file_in(&package.root, file).is_some();
    let uses = |tool| {
        project.declares(package.ecosystem, tool) || package.frameworks.iter().any(|it| it.data.name == tool)
    };
    let has_tests = || {
        tree.under(&package.root)
            .any(|(_, it)| paths::file_name(it).starts_with("test_") && it.ends_with(".py"))
    };
    let test = match () {
        _ if uses("pytest") => Some("pytest"),
        _ if has("manage.py") => Some("python manage.py test"),
        _ if has("tox.ini") => Some("tox"),
        _ => has_tests().then_some("pytest"),
    };
    let all = |commands: &[Option<&str>]| {
        Vec::from_iter(commands.iter().flatten().map(|it| in_folder(&package.root, &format!("{runner}{it}"))))
    };
    let formatter =
        uses("black").then_some("black --quiet").or(uses("ruff").then_some("ruff format --force-exclude"));
    Commands {
        checks: all(&[uses("mypy").then_some("mypy ."), test]),
        linters: all(&[uses("ruff").then_some("ruff check --no-fix"), uses("flake8").then_some("flake8")]),
        formatter: formatter.map(|it| Formatter {
            folder: package.root.clone(),
            command: format!("{runner}{it}"),
            takes_files: true,
        }),
        lock: managed.map(|(folder, it)| lock_in(folder, it.lock, &[it.lockfile])),
        setup: managed.map(|(folder, it)| it.setup.iter().map(|it| in_folder(folder, it)).collect()),
    }
}
