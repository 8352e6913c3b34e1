//! `arrears patch`: what it takes, and what it refuses.

use serde_json::Value;

use crate::support::{APP, DEAD, Project, claim_named, claim_on, rows};

const CHAIN: &str = r#"
-- shop.py --
def total():
    return 1

def halve():
    return 2

def rebate():
    return halve()

def other():
    return 3

def by_name():
    return 4

if __name__ == "__main__":
    print(total(), globals()["by_" + input()])
"#;

fn id(claim: &Value) -> &str {
    claim["id"].as_str().unwrap()
}

#[test]
fn printing_a_patch_changes_nothing() {
    let project = Project::new(APP);
    let before = project.files();
    project.run(&["patch", "--all"]).exits(0).prints("deleted file mode 100644\n--- a/lib/legacy.js");
    let patch = project.json(&["patch", "--all"]);
    assert_eq!(patch["files"][1]["lines_removed"], 4);
    assert_eq!(patch["diff"], project.run(&["patch", "--all"]).stdout);
    assert_eq!(project.files(), before);
}

#[test]
fn a_claim_takes_the_dead_code_that_refers_to_it_and_no_other() {
    let project = Project::new(CHAIN);
    let collection = project.json(&[]);
    project
        .run(&["patch", &id(claim_named(&collection, "halve"))[..8], "--apply"])
        .exits(0)
        .prints("2 claims in 1 file")
        .complains("goes too: rebate.");
    let left = project.read("shop.py");
    assert!(!left.contains("halve") && !left.contains("rebate") && left.contains("def other"), "{left}");
}

#[test]
fn a_key_that_dead_code_uses_is_a_finding_of_its_own_and_strands_no_private_function() {
    let project = Project::new(
        r#"
-- package.json --
{"private": true, "scripts": {"start": "tsx main.ts"}}
-- locales/en.json --
{
  "cart.title": "Cart",
  "cart.empty": "Empty",
  "cart.old": "Old",
  "cart.pay": "Pay"
}
-- locales/de.json --
{
  "cart.title": "Korb"
}
-- main.ts --
import { t } from "i18next";
import { title } from "./cart";
console.log(title(), t("cart.pay"));
-- cart.ts --
import { t } from "i18next";
export const title = () => t("cart.title");
const shout = (text: string) => text.toUpperCase();
export const empty = () => shout(t("cart.empty"));
"#,
    );
    let collection = project.json(&[]);
    let key = id(claim_named(&collection, "cart.empty"));
    let findings = collection["findings"].as_array().unwrap();
    let finding = findings.iter().find(|it| it["claims"][0] == key).unwrap();
    assert_eq!(finding["claims"].as_array().unwrap().len(), 1);
    project.run(&["patch", id(finding), "--apply"]).exits(0);
    assert!(
        !project.read("cart.ts").contains("shout") && project.read("locales/en.json").contains("cart.old")
    );
}

#[test]
fn a_finding_takes_all_its_claims_and_its_empty_folder() {
    let project = Project::new(APP);
    let collection = project.json(&[]);
    let findings = collection["findings"].as_array().unwrap();
    project.run(&["patch", id(&findings[0]), id(&findings[1]), "--apply"]).exits(0);
    assert!(!project.path("lib").exists() && !project.path(DEAD[1]).exists());
    project.run(&["patch", "--all"]).exits(0).complains("There is nothing to patch.");
}

#[test]
fn all_leaves_what_the_run_did_not_show() {
    let project = Project::new(APP);
    project.json(&[]);
    project.write("src/draft.js", "export const rate = 2;\n");
    let patch = project.json(&["patch", "--all", "--apply"]);
    assert!(patch["skipped"][0]["reason"].as_str().unwrap().starts_with("It is newer than run"));
    assert!(project.path("src/draft.js").exists() && !project.path(DEAD[1]).exists());
}

#[test]
fn all_leaves_an_untracked_file_after_a_run_on_tracked_ones() {
    let project = Project::new(APP);
    project.commit("Start");
    project.write("src/draft.js", "export const rate = 2;\n");
    project.json(&["--tracked"]);
    project.run(&["patch", "--all", "--apply", "--closed-world"]).exits(0);
    assert!(project.path("src/draft.js").exists() && !project.path(DEAD[1]).exists());
}

#[test]
fn only_a_finding_can_be_patched() {
    let project = Project::new(CHAIN);
    let collection = project.json(&[]);
    project.run(&["patch", id(claim_named(&collection, "by_name"))]).exits(2).complains("is not a finding");
    project.run(&["patch", "c-none"]).exits(2).complains("No claim or finding");
    project.run(&["patch"]).exits(2);
    assert!(!project.run(&["patch", "--all"]).exits(0).stdout.contains("-def by_name"));
}

#[test]
fn a_rewrite_is_made_only_when_it_is_asked_for() {
    let project = Project::new(
        "-- a.py --\ndef f(x, y):\n    print(x)\n    print(x + 1)\nif __name__ == '__main__':\n    f(1, 2)",
    );
    let collection = project.json(&[]);
    assert_eq!(claim_named(&collection, "f")["fix"]["applicability"], "needs_review");
    project.run(&["patch", id(&collection["findings"][0])]).exits(0).prints("+def f(x):");
    project.run(&["patch", "--all"]).exits(0).complains("pass `--lens speculative-generalization`");
}

#[test]
fn an_action_that_takes_a_choice_says_which() {
    let project = Project::new(
        "-- a.py --\ndef f(x, y):\n    print(x if y else 0)\nif __name__ == '__main__':\n    f(1, True)\n    f(2, True)",
    );
    let collection = project.json(&[]);
    assert_eq!(claim_named(&collection, "f")["fix"]["applicability"], "manual");
    project.run(&["patch", id(&collection["findings"][0])]).exits(2).complains("The function reads it");
    project.run(&["patch", "--all"]).exits(0).complains("is left to a person. The function reads it");
}

#[test]
fn text_that_names_what_is_gone_is_listed() {
    let project = Project::new(APP);
    project.write("docs/prices.md", "# Prices\n\nSee src/coupon.js.\nTo halve is easy.\n");
    project.write("CHANGELOG.md", "Added OLD_RATE.\n");
    project.append("src/cart.js", "// Unlike OLD_RATE, this is current.\n");
    let mentions = &project.json(&["patch", "--all"])["mentions"];
    assert_eq!(
        rows(mentions, &["file", "line", "name"]),
        ["docs/prices.md 3 src/coupon.js", "src/cart.js 4 OLD_RATE"]
    );
}

#[test]
fn an_exact_copy_gives_way_to_the_one_that_is_exported() {
    let copy = |rate: &str| {
        format!(
            r#"function total(lines, customer) {{
  let sum = 0;
  for (const line of lines) {{
    sum += line.price * line.quantity;
  }}
  if (customer.isMember) {{
    sum -= sum * rate({rate});
  }}
  if (sum > customer.limit) {{
    throw new RangeError(sum);
  }}
  console.log(customer.name, sum);
  return Math.round(sum + customer.shipping);
}}
"#
        )
    };
    let project = Project::new(APP);
    project.write(
        "src/main.js",
        "import { total } from './cart.js';\nimport { quote } from './quote.js';\ntotal([], quote());\n",
    );
    project.write("src/rate.js", "export const rate = (share) => share / 2;\n");
    for share in ["0.1", "0.2", "0.3", "0.4"] {
        let (copy, import) = (copy(share), "import { rate } from './rate.js';\n");
        project.write("src/cart.js", format!("{import}\nexport {copy}"));
        project.write(
            "src/quote.js",
            format!("{import}\n{copy}\nexport const quote = () => total([], {{}});\n"),
        );
        project.commit("Change the rate");
    }
    project.run(&["patch", "--all", "--lens", "redundancy", "--apply"]).exits(0);
    assert_eq!(
        project.read("src/quote.js"),
        "import { total } from './cart.js';\n\nexport const quote = () => total([], {});\n"
    );

    project.run(&["patch", "--undo"]).exits(0);
    project.replace("src/quote.js", "function total", "async function total");
    project.commit("Wait for quotes");
    project.run(&["patch", "--all", "--lens", "redundancy"]).exits(0).complains("has another signature");

    for share in ["0.5", "0.6", "0.7", "0.8"] {
        project.write("src/cart.js", format!("import {{ rate }} from 'node:os';\n\nexport {}", copy(share)));
        project.write(
            "src/quote.js",
            format!(
                "import {{ rate }} from 'node:util';\n\n{}\nexport const quote = () => total([], {{}});\n",
                copy(share)
            ),
        );
        project.commit("Change the rate");
    }
    project
        .run(&["patch", "--all", "--lens", "redundancy"])
        .exits(0)
        .complains("`rate` may be another import");
}

#[test]
fn a_stale_patch_is_refused_whole() {
    let project = Project::new(APP);
    let collection = project.json(&[]);
    project.write(DEAD[1], project.read(DEAD[1]) + "// Work in progress.\n");
    let before = project.files();
    let ids = DEAD.map(|file| id(claim_on(&collection, file)));
    for arguments in [&ids[..], &["--all"]] {
        project
            .run(&[&["patch", "--apply"], arguments].concat())
            .exits(2)
            .complains("src/coupon.js changed since run");
        assert_eq!(project.files(), before);
    }
    project.run(&["patch", "--all"]).exits(0).complains("as it is now").prints("-// Work in progress.");
    project.json(&[]);
    project.run(&["patch", "--all", "--apply"]).exits(0);
}

#[test]
fn code_that_has_come_into_use_elsewhere_is_not_deleted() {
    let project = Project::new(APP);
    let collection = project.json(&[]);
    project.write(
        "src/main.js",
        project.read("src/main.js") + "import { halve } from './coupon.js';\nhalve(1);\n",
    );
    project
        .run(&["patch", id(claim_on(&collection, DEAD[1])), "--apply"])
        .exits(2)
        .complains("no longer holds");
    project.run(&["patch", "--all", "--apply"]).exits(0);
    assert_eq!(DEAD.map(|file| project.path(file).exists()), [false, true]);
}

#[test]
fn all_means_the_scope_and_the_options_of_the_newest_run() {
    let project = Project::new(APP);
    project.json(&["lib"]);
    assert_eq!(project.json(&["patch", "--all"])["files"].as_array().unwrap().len(), 1);

    let library = Project::new(
        "-- Cargo.toml --\n[package]\nname = 'a'\nversion = '1.0.0'\n-- src/lib.rs --\npub fn f() {}",
    );
    library.run(&["patch", "--all"]).exits(0).complains("nothing to patch");
    library.json(&["--closed-world"]);
    library.run(&["patch", "--all"]).exits(0).complains("Using `--closed-world`").prints("-pub fn f");
}

#[test]
fn what_cannot_be_edited_is_left_out_and_named() {
    let project = Project::new(APP);
    project.write("src/main.js", project.read("src/main.js") + "import './table.js';\n");
    project.write("src/table.js", "// @generated\nimport { halve } from './coupon.js';\nconsole.log(1);\n");
    let output = project
        .run(&["patch", "--all"])
        .exits(0)
        .complains("in src/table.js, it would have to change, but is generated");
    assert!(output.stdout.contains(DEAD[0]) && !output.stdout.contains(DEAD[1]));
    project.run(&["patch", id(claim_on(&project.json(&[]), DEAD[1]))]).exits(2).complains("by hand");
}

#[test]
fn a_name_that_would_be_left_unbound_stops_the_patch() {
    let project = Project::new(
        "-- main.py --\nimport shop\nif __name__ == '__main__': print(shop)\n-- shop/__init__.py --\nfrom . import old\n__all__ = []\n__all__ += old.__all__\n\
         -- shop/old.py --\n__all__ = ['_halve']\ndef _halve(): pass",
    );
    project.run(&["patch", "--all", "--apply"]).exits(0);
    assert!(project.path("shop/old.py").exists());
}

#[test]
fn a_diff_that_git_would_apply_in_part_comes_with_a_warning() {
    let project = Project::new(APP);
    project.commit("Start");
    project.run(&["-C", "src", "patch", "--all"]).exits(0).complains("skips the files outside it");
}

#[test]
fn a_go_name_is_not_lowered_onto_another() {
    let source = "package cart\nfunc Add() int { return 1 }\nfunc Total() int { add := Add(); return add }";
    let main = "package main\nimport \"shop/internal/cart\"\nfunc main() { cart.Total() }";
    let project = Project::new(&format!(
        "-- go.mod --\nmodule shop\n-- main.go --\n{main}\n-- internal/cart/cart.go --\n{source}"
    ));
    project.run(&["patch", "--all"]).exits(0).complains("`Add` would become `add`");
}

#[cfg(unix)]
#[test]
fn git_takes_odd_paths_modes_and_last_lines() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new(APP);
    let odd = ["src/two words.js", "src/na\u{ef}ve \"q\"\t\u{1b}.js"];
    project.write("src/cart.js", project.read("src/cart.js") + "// \u{1b}[31m\nexport const OLD = 1;");
    for (path, user) in odd.iter().zip(["a", "b"]) {
        project.write(path, "export const X = 1;");
        std::fs::set_permissions(project.path(path), PermissionsExt::from_mode(0o755)).unwrap();
        project.write(&format!("src/{user}.js"), "console.log(1);");
        project.write("src/main.js", project.read("src/main.js") + &format!("import './{user}.js';\n"));
    }
    project.commit("Start");
    project.apply_diff(&["--all"]);
    assert_eq!(odd.map(|it| project.path(it).exists()), [false; 2]);
    assert!(project.read("src/cart.js").ends_with("}\n"));
}

#[test]
fn all_leaves_what_git_cannot_restore() {
    let project = Project::new(APP);
    project.append("src/cart.js", "export function tax() {\n  return 1;\n}\n");
    project.commit("Start");
    let tip = "export function tip() {\n  return 2;\n}\n";
    project.append("src/cart.js", tip);
    project.write("src/staged.js", "export const RATE = 2;\n");
    project.git(&["add", "src/staged.js"]);
    project
        .write("draft.js", "import { halve } from './src/coupon.js';\nexport const half = () => halve(2);\n");
    let collection = project.json(&[]);

    assert!(!project.run(&["patch", "--all"]).exits(0).stdout.contains("draft.js"));
    project
        .run(&["patch", "--all", "--apply"])
        .exits(0)
        .complains("Git could not restore what it takes out of src/cart.js")
        .complains("out of draft.js");
    let cart = project.read("src/cart.js");
    assert!(cart.contains(tip) && !cart.contains("tax"), "{cart}");
    let files = ["src/staged.js", "draft.js", DEAD[1], DEAD[0]];
    assert_eq!(files.map(|it| project.path(it).exists()), [true, true, true, false]);

    project.run(&["patch", id(claim_on(&collection, "src/staged.js")), "--apply"]).exits(0);
    assert!(!project.path("src/staged.js").exists());
}

#[test]
fn all_leaves_an_uncommitted_import_that_only_two_deletions_together_would_take() {
    let project = Project::new(
        "-- a.py --\nimport json\ndef one():\n    return json.dumps(1)\ndef two():\n    return json.loads('2')\n\
         if __name__ == '__main__':\n    print(3)",
    );
    project.commit("Start");
    project.replace("a.py", "import json", "import json  # Try orjson here.");
    project.run(&["patch", "--all", "--apply"]).exits(0).complains("Git could not restore");
    assert!(project.read("a.py").contains("orjson"));
}

#[test]
fn other_line_endings_are_no_uncommitted_work_and_no_commit_restores_nothing() {
    let project = Project::new(APP);
    project.git(&["init", "--quiet"]);
    assert_eq!(project.json(&["patch", "--all"])["skipped"].as_array().unwrap().len(), 2);
    project.commit("Start");
    project.write(DEAD[1], project.read(DEAD[1]).replace('\n', "\r\n"));
    assert_eq!(project.json(&["patch", "--all"])["files"].as_array().unwrap().len(), 2);
}

#[test]
fn all_passes_over_the_run_of_a_commit_hook_and_names_a_scope() {
    let project = Project::new(APP);
    project.commit("Start");
    let hook = ["collect", "--base", "HEAD", "--tracked", "--lens", "unused-code", "--check"];
    project.run(&hook).exits(0);
    project.run(&["patch", "--all"]).exits(0).prints(DEAD[0]).prints(DEAD[1]);
    project.json(&["lib"]);
    project.run(&hook).exits(0);
    let scoped =
        project.run(&["patch", "--all"]).exits(0).complains("Keeping to `lib`, as run 0002-collect did.");
    assert!(!scoped.prints(DEAD[0]).stdout.contains(DEAD[1]));
}

#[test]
fn a_used_artifact_of_another_group_stays() {
    let dependency = |group| {
        format!("<dependency><groupId>{group}</groupId><artifactId>commons-codec</artifactId></dependency>\n")
    };
    let (unused, used) = (dependency("commons-codec"), dependency("org.acme"));
    let pom = |inside: &str| {
        format!("<project><artifactId>a</artifactId><dependencies>\n{inside}</dependencies></project>\n")
    };
    let project = Project::new(
        "-- src/main/java/a/A.java --\npackage a;\nimport org.acme.Reader;\n\
         public class A { public static void main(String[] a) { System.out.println(Reader.class); } }",
    );
    for declared in [format!("{unused}{used}"), format!("{used}{unused}")] {
        project.write("pom.xml", pom(&declared));
        project.run(&["patch", "--all", "--apply"]).exits(0);
        assert_eq!(project.read("pom.xml"), pom(&used));
    }

    let staying = used + &dependency("net.doubted");
    project.write("pom.xml", pom(&format!("{staying}{unused}")));
    let collection = project.json(&[]);
    project.run(&["patch", id(claim_named(&collection, "commons-codec")), "--apply"]).exits(0);
    assert_eq!(project.read("pom.xml"), pom(&staying));
}
