//! `[[boundary]]`, and the cycles that a change adds.

use crate::support::{Project, rows};

const LAYERS: &str = r#"
-- arrears.toml --
[[boundary]]
from = "core/**"
deny = ["web"]
reason = "The core runs without a server."
-- main.py --
from core import old, rules
from web import pages
if __name__ == "__main__":
    print(old.title(), rules.total(), pages.show())
-- core/__init__.py --
-- core/old.py --
from web.texts import TITLE
def title():
    return TITLE
-- core/rules.py --
def total():
    return 1
-- web/__init__.py --
-- web/texts.py --
TITLE = "Shop"
-- web/pages.py --
from core.rules import total
def show():
    return total()
"#;

const CHECK: [&str; 4] = ["collect", "--base", "HEAD", "--check"];

fn layers() -> Project {
    let project = Project::new(LAYERS);
    project.commit("Start");
    project
}

#[test]
fn a_comparison_fails_only_on_a_new_crossing() {
    let project = layers();
    project.run(&["collect", "--check"]).exits(1).complains("core/old.py:1 uses web/");
    project.git(&["mv", "core/old.py", "core/older.py"]);
    project.replace("main.py", "import old,", "import older as old,");
    project.run(&CHECK).exits(0);

    project.write("core/rules.py", "def total():\n    from web.texts import TITLE\n    return len(TITLE)\n");
    project
        .run(&CHECK)
        .exits(1)
        .prints("Boundaries crossed")
        .complains("core/rules.py:2 uses web/texts.py. The core runs without a server.");
    project
        .run(&["collect", "--base", "HEAD", "--format", "github"])
        .exits(0)
        .prints("::error file=core/rules.py,line=2");
    assert_eq!(
        rows(&project.json(&CHECK[..3])["crossings"], &["file", "target"]),
        ["core/rules.py web/texts.py"]
    );
}

#[test]
fn a_new_cycle_fails_only_on_request_and_types_make_none() {
    let project = layers();
    project.write("arrears.toml", "");
    let strict = [&CHECK[..], &["--fail-on-cycles"]].concat();
    project.write("core/rules.py", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from web.pages import show\ndef total() -> show:\n    return 1\n");
    project.run(&strict).exits(0);
    project.write("core/rules.py", "def total():\n    from web.pages import show\n    return show()\n");
    project.run(&CHECK).exits(0).prints("New cycles");
    project.run(&strict).exits(1).complains("core/rules.py:2 uses web/pages.py");
    project.write("core/rules.py", "import web.pages\ndef total():\n    return 1\n");
    project.run(&strict).exits(1).complains("core/rules.py:1 uses web/pages.py");
    project.run(&["collect", "--fail-on-cycles"]).exits(2).complains("--base");
}

#[test]
fn a_boundary_that_guards_nothing_is_reported() {
    let project = layers();
    project.replace("arrears.toml", "[\"web\"]", "\"wbe\"");
    project.run(&["collect"]).exits(0).complains("The `boundary` glob `wbe` matches nothing");
    project.replace("arrears.toml", "\"wbe\"", "3");
    project.run(&["collect"]).exits(2).complains("a glob, or a list of globs");
}
