//! `arrears patch c1/a`: designs that are carried out.

use std::process::Command;

use serde_json::json;

use super::{Code, prospect};
use crate::support::{Output, Project, rows};

/// A line that has only `LONG` becomes 200 of `filler`. The file is then changed often enough to be a hotspot.
pub fn hot(files: &str, path: &str, filler: &str) -> Project {
    let long = |line: &str| match line.strip_suffix("LONG") {
        Some(indent) => format!("{indent}{filler}\n").repeat(200),
        None => format!("{line}\n"),
    };
    let project = Project::new(&String::from_iter(files.lines().map(long)));
    let text = project.read(path);
    for day in (0..13).rev() {
        project.write(path, format!("{text}{}", "\n".repeat(day as usize % 2)));
        project.commit_ago(day, "Change");
    }
    project
}

/// The moves of the recommended design, once it is applied.
#[track_caller]
fn split(project: &Project) -> Vec<String> {
    let result = prospect(project, &[]);
    assert_eq!(result["comparison"]["recommended"], "a", "{}", result["comparison"]);
    project.run(&["patch", "c1/a", "--apply"]).exits(0);
    let mut files = rows(&result["designs"][0]["moves"], &["to"]);
    files.sort();
    files
}

/// Without its filler.
fn short(project: &Project, path: &str) -> String {
    String::from_iter(project.read(path).split_inclusive('\n').filter(|it| !it.contains("filler")))
}

#[track_caller]
fn succeeds(project: &Project, program: &str, arguments: &[&str]) {
    Output::of(Command::new(program).args(arguments).current_dir(project.path(""))).exits(0);
}

const PYTHON: &str = r#"
-- shop/__init__.py --
-- shop/views.py --
"""All the views."""
from __future__ import annotations

import json
import logging
from os import getcwd
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from decimal import Decimal

logger = logging.getLogger(__name__)
sent = 0


class Base:
    name = "shop"


# Tax is due on everything.
class TaxView(Base):
    def get(self) -> Decimal:
        LONG
        return getcwd(), logger.name


class MailView(Base):
    def get(self):
        global sent
        LONG
        sent += 1
        return json.dumps(sent)


def mail_count():
    return sent


def index(json=None):
    LONG
    return json
-- main.py --
from shop.views import MailView, TaxView, index, mail_count


def late():
    from shop.views import MailView

    return MailView().get()


assert (late(), mail_count(), index(), TaxView().get()[1][-6:]) == ("1", 1, None, ".views")
-- test_views.py --
import unittest
from unittest import mock

from shop.views import TaxView


class TestViews(unittest.TestCase):
    @mock.patch("shop.views.getcwd", return_value="here")
    def test_tax(self, _):
        self.assertEqual(TaxView().get()[0], "here")
"#;

fn python(files: &str) -> Project {
    hot(files, "shop/views.py", "filler = 1")
}

#[test]
fn a_python_split_keeps_classes_whole_and_rewrites_imports_and_mocks() {
    let project = python(PYTHON);
    let design = &prospect(&project, &[])["designs"][0];
    assert!(design["interface"].to_string().contains("class TaxView(Base)"), "{design:#}");
    assert_eq!(design["usage"]["before"][0], "from shop.views import MailView, TaxView, index, mail_count");
    assert_eq!(split(&project), ["shop/views_mail.py", "shop/views_shared.py", "shop/views_tax.py"]);
    assert_eq!(
        short(&project, "shop/views_tax.py"),
        r#"from __future__ import annotations

import logging
from os import getcwd
from typing import TYPE_CHECKING

from shop.views_shared import Base

if TYPE_CHECKING:
    from decimal import Decimal

logger = logging.getLogger("shop.views")


# Tax is due on everything.
class TaxView(Base):
    def get(self) -> Decimal:
        return getcwd(), logger.name
"#
    );
    assert_eq!(
        short(&project, "shop/views.py"),
        "\"\"\"All the views.\"\"\"\nfrom __future__ import annotations\n\n\ndef index(json=None):\n    return json\n"
    );
    succeeds(&project, "python3", &["-B", "main.py"]);
    succeeds(&project, "python3", &["-B", "-m", "unittest"]);
    project.run(&["patch", "--undo"]).exits(0);
    assert_eq!(project.git(&["status", "--porcelain", "shop", "main.py", "test_views.py"]), "");
}

#[test]
fn line_endings_survive_and_the_diff_applies() {
    let project = python(PYTHON);
    project.write("shop/views.py", project.read("shop/views.py").replace('\n', "\r\n"));
    prospect(&project, &[]);
    project.apply_diff(&["c1/a"]);
    for path in ["shop/views.py", "shop/views_mail.py"] {
        assert!(!project.read(path).replace("\r\n", "").contains(['\r', '\n']), "{path}");
    }
    succeeds(&project, "python3", &["-B", "main.py"]);
}

#[test]
fn names_that_others_get_from_the_module_stay_there() {
    let project =
        python(&format!("{PYTHON}-- urls.py --\nfrom shop import views\n\nviews.TaxView().get()\n"));
    project.replace("test_views.py", "shop.views.getcwd", "os.getcwd");
    split(&project);
    assert!(project.read("shop/views.py").contains("from shop.views_tax import TaxView as TaxView\n"));
    succeeds(&project, "python3", &["-B", "urls.py"]);
}

#[test]
fn what_a_string_or_the_order_of_loading_needs_is_refused_and_not_proposed() {
    let edits = [
        ("main.py", "VIEW = 'shop.views.TaxView'\n", "main.py names it in a string"),
        ("shop/views.py", "print(TaxView)\n", "uses it as the file is loaded"),
        ("shop/views.py", "def find(name):\n    return globals()[name]\n", "looks up its own names"),
    ];
    for (path, code, reason) in edits {
        let project = python(PYTHON);
        prospect(&project, &[]);
        project.append(path, code);
        let before = project.files();
        project.run(&["patch", "c1/a", "--apply"]).exits(2).complains(reason);
        assert_eq!(project.files(), before);
        assert!(!prospect(&project, &[])["designs"][0]["moves"].to_string().contains("TaxView"), "{code}");
    }
}

#[test]
fn importers_go_on_loading_a_file_that_has_effects() {
    let project = python(PYTHON);
    project.append("shop/views.py", "logging.basicConfig()\n");
    split(&project);
    assert_eq!(project.git(&["status", "--porcelain", "main.py"]), "");
    succeeds(&project, "python3", &["-B", "main.py"]);
}

#[test]
fn a_branch_is_proved_and_a_failure_leaves_none() {
    let project =
        python(&format!("{PYTHON}-- arrears.toml --\n[prove]\ncommands = ['python3 -B main.py']\n"));
    prospect(&project, &[]);
    project
        .run(&["patch", "c1", "--format", "markdown"])
        .exits(0)
        .prints("## What moves")
        .prints("[[boundary]]");
    project.replace("arrears.toml", "python3 -B main.py", "test ! -e shop/views_tax.py");
    let failed = project.json(&["patch", "c1/a", "--commit", "--prove"]);
    assert_eq!(
        (&failed["branch"], &failed["proof"]["dropped"][0]["title"]),
        (&json!(null), &json!("Split views.py into 4 files"))
    );

    project.git(&["checkout", "arrears.toml"]);
    let patch = project.json(&["patch", "0001-prospect/c1/A", "--commit", "--prove"]);
    assert_eq!(patch["proof"]["passed"], json!(["python3 -B main.py"]));
    assert!(!project.path("shop/views_tax.py").exists());
    assert!(project.git(&["show", "arrears/redesign/views:shop/views_tax.py"]).contains("class TaxView"));
}

#[test]
fn a_design_that_is_not_there_is_an_error() {
    let project = python(PYTHON);
    project.run(&["patch", "c1/a"]).exits(2).complains("No saved `prospect` run");
    prospect(&project, &["candidate=none"]);
    project.run(&["patch", "c1/a"]).exits(2).complains("--answer candidate=c1");
    prospect(&project, &[]);
    project.run(&["patch", "c1/c"]).exits(2).complains("Name `c1/a`");
    project.run(&["patch", "c1/a", "f-123456"]).exits(2).complains("Name it alone");
}

#[test]
fn a_cycle_is_broken_and_its_boundary_keeps_it_so() {
    let mut code = Code::default().cycle(["cart", "price"], 3, false);
    ["run_cart", "price0"].into_iter().for_each(|it| code.0.get_mut(it).unwrap().padding = 700);
    let project = code.project();
    let result = prospect(&project, &[]);
    let design = result["designs"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["id"] == result["comparison"]["recommended"])
        .unwrap();
    assert_eq!(rows(&design["boundaries"], &["from/0", "deny/0"])[0], "price.py cart.py");
    project.run(&["patch", "c1", "--apply"]).exits(0);
    succeeds(&project, "python3", &["-B", "-c", "import price, cart"]);
    assert_eq!(prospect(&project, &[])["frictions"], json!([]));

    let document = project.read(result["documents"][0].as_str().unwrap());
    project.write("arrears.toml", document.split("```toml\n").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(project.json(&["collect"])["crossings"], json!(null));
    project.append("price.py", "import cart\n");
    assert_eq!(rows(&project.json(&["collect"])["crossings"], &["file", "target"]), ["price.py cart.py"]);
}

#[test]
fn a_typescript_split_exports_what_is_shared_and_keeps_types_as_types() {
    let files = r#"
-- package.json --
{ "name": "shop", "private": true, "type": "module", "main": "src/main.ts" }
-- src/shop.ts --
// Copyright The Shop
import { join } from 'node:path';

export interface TaxRate {
  share: number;
}

const round = (it: number) => it;

export function taxOf(rate: TaxRate) {
  LONG
  return round(rate.share);
}

export function mailTo(name: string) {
  LONG
  return join(name, String(round(1)));
}

export default function open() {
  LONG
  return mailTo('all');
}
-- src/index.ts --
export { taxOf as tax } from './shop.js';
-- src/main.ts --
import open, { type TaxRate, taxOf } from './shop.js';
import { tax } from './index.js';
const rate: TaxRate = { share: 1 };
console.log(open(), taxOf(rate), tax(rate));
"#;
    let project = hot(files, "src/shop.ts", "void 'filler';");
    assert_eq!(split(&project), ["src/shop-mail.ts", "src/shop-shared.ts", "src/shop-tax.ts"]);
    let starts = [
        ("src/shop-shared.ts", "// Copyright The Shop\n\nexport const round = (it: number) => it;\n"),
        (
            "src/shop-mail.ts",
            "// Copyright The Shop\nimport { join } from 'node:path';\n\nimport { round } from './shop-shared.js';\n\nexport function mailTo",
        ),
        (
            "src/shop.ts",
            "// Copyright The Shop\n\nimport { mailTo } from './shop-mail.js';\n\nexport default function open",
        ),
        ("src/index.ts", "export { taxOf as tax } from './shop-tax.js';\n"),
        (
            "src/main.ts",
            "import open from './shop.js';\nimport { taxOf } from './shop-tax.js';\nimport type { TaxRate } from './shop-tax.js';\n",
        ),
    ];
    for (path, start) in starts {
        assert!(project.read(path).starts_with(start), "{}", short(&project, path));
    }

    let barrelled = hot(
        &format!("{files}-- src/all.ts --\nexport * from './shop.js';\n"),
        "src/shop.ts",
        "void 'filler';",
    );
    split(&barrelled);
    let left = short(&barrelled, "src/shop.ts");
    assert!(left.contains("export { taxOf } from './shop-tax.js';") && !left.contains("node:path"), "{left}");
}

#[test]
fn a_go_file_is_split_within_its_package() {
    let files = r#"
-- go.mod --
module shop
-- main.go --
// Command shop sells.
package main

import (
	_ "embed"
	"fmt"
	"strings"
)

type Shop struct{}

// TaxOf is due on everything.
func (s *Shop) TaxOf() string {
	LONG
	return strings.ToUpper("tax")
}

func (s *Shop) MailTo() string {
	LONG
	return "mail"
}

func main() {
	LONG
	s := &Shop{}
	fmt.Println(s.TaxOf(), s.MailTo())
}
"#;
    let project = hot(files, "main.go", "_ = 1 // filler");
    assert_eq!(split(&project), ["mail.go", "tax.go"]);
    assert_eq!(
        short(&project, "tax.go"),
        "package main\n\nimport (\n\t\"strings\"\n)\n\n// TaxOf is due on everything.\nfunc (s *Shop) TaxOf() string {\n\treturn strings.ToUpper(\"tax\")\n}\n"
    );
    assert!(project.read("main.go").contains("import (\n\t_ \"embed\"\n\t\"fmt\"\n)\n"));
}

#[test]
fn a_rust_module_gets_children_and_compiles_with_no_warning() {
    let files = r#"
-- Cargo.toml --
[package]
name = "shop"
edition = "2021"
-- src/main.rs --
mod shop;
const RATE: u32 = 2;
fn main() {
    println!("{}", shop::open() + shop::mail_count());
}
-- src/shop.rs --
//! Sells.

use std::collections::HashMap;

macro_rules! twice {
    ($it:expr) => { 2 * $it };
}

#[derive(Default)]
struct TaxTable {
    rates: HashMap<u32, u32>,
    extra: u32,
}

impl TaxTable {
    fn total(&self) -> u32 {
        LONG
        twice!(self.rates.len() as u32) + self.extra + super::RATE
    }
}

pub(super) fn mail_count() -> u32 {
    LONG
    mail_base()
}

fn mail_base() -> u32 {
    1
}

pub fn open() -> u32 {
    LONG
    TaxTable { extra: 1, ..Default::default() }.total()
}

#[cfg(test)]
mod tests {
    #[test]
    fn one() {
        assert_eq!(super::mail_base(), 1);
    }
}
"#;
    let project = hot(files, "src/shop.rs", "let _filler = 1;");
    assert_eq!(split(&project), ["src/shop/mail.rs", "src/shop/tax_table.rs"]);
    let check = ["--edition=2021", "--emit=metadata", "-Dwarnings", "src/main.rs"];
    succeeds(&project, "rustc", &check);
    succeeds(&project, "rustc", &[&check[..], &["--test"]].concat());
}
