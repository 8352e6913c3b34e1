//! `--coverage`, `--telemetry` and `--consumers`.

use serde_json::{Value, json};

use crate::support::{APP, Project, claim_named, claim_on, condemned};

const PYTHON: &str = r#"
-- shop/till.py --
import sys
def ran(
    price=1,
):
    return helper()
def helper():
    return 1
def idle():
    return 2
def brief(): return 3

def on_open():
    return 4
def on_close():
    return tidy()
def tidy():
    return 5
def on_audit():
    return 6
def on_sale():
    return 7
def kept():
    return on_sale()
if __name__ == "__main__":
    globals()["on_" + sys.argv[1]]()
    globals()["kep" + sys.argv[2]]()
"#;
const DEFINITIONS: [u32; 14] = [1, 2, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 25, 26];

/// coverage.py's report on [`PYTHON`], with these lines of bodies executed, and those unmeasured.
fn report(executed: &[u32], unmeasured: &[u32]) -> String {
    let missing = Vec::from_iter(
        [5, 7, 9, 13, 15, 17, 19, 21, 23]
            .into_iter()
            .filter(|it| !executed.contains(it) && !unmeasured.contains(it)),
    );
    json!({"files": {"/srv/app/shop/till.py": {"executed_lines": ([&DEFINITIONS, executed].concat()), "missing_lines": missing}}}).to_string()
}

fn tiers<const N: usize>(collection: &Value, names: [&str; N]) -> Value {
    names.map(|name| claim_named(collection, name)["tier"].clone()).to_vec().into()
}

#[test]
fn an_executed_body_refutes_and_an_executed_definition_does_not() {
    let project = Project::new(PYTHON);
    project.write("cover.json", report(&[5], &[]));
    let collection = project.json(&["--coverage", "cover.json"]);
    assert_eq!(tiers(&collection, ["ran", "idle", "brief", "on_open"]), json!([null, "C3", "C3", "C2"]));
    assert_eq!(claim_named(&collection, "ran")["reason"], "The tests ran it, according to cover.json.");
    assert!(!project.run(&["patch", "--all"]).exits(0).prints("-def idle").stdout.contains("-def helper"));
}

#[test]
fn coberturas_format_is_read() {
    let project = Project::new(
        "-- Shop.csproj --\n<Project><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup></Project>\n\
         -- Till.cs --\nclass Till\n{\n    static void Main() { }\n\n    int Ran()\n    {\n        return 1;\n    }\n\n\
         \x20   int Idle()\n    {\n        return 2;\n    }\n}\n",
    );
    let lines = [(6, 1), (7, 1), (8, 1), (11, 0), (12, 0), (13, 0)]
        .map(|(at, hits)| format!("<line number=\"{at}\" hits=\"{hits}\"/>"));
    let class =
        format!("<class name=\"Till\" filename=\"Till.cs\"><lines>{}</lines></class>", lines.concat());
    project.write("cover.xml", format!("<coverage line-rate=\"0.5\"><packages><package><classes>{class}</classes></package></packages></coverage>"));
    assert_eq!(
        tiers(&project.json(&["--coverage", "cover.xml"]), ["Till.Ran", "Till.Idle"]),
        json!([null, "C3"])
    );
}

#[test]
fn what_ran_is_remembered_until_its_code_changes() {
    for option in ["--coverage", "--telemetry"] {
        let project = Project::new(PYTHON);
        project.write("cover.json", report(&[5], &[]));
        project.json(&[option, "cover.json"]);
        for gone in ["cover.json", ".arrears/runs/0001-collect/result.json"] {
            std::fs::remove_file(project.path(gone)).unwrap();
        }
        project.replace("shop/till.py", "import sys", "import sys\n# A line that moves the rest.");
        std::fs::rename(project.path("shop/till.py"), project.path("shop/desk.py")).unwrap();

        let collection = project.json(&[]);
        assert_eq!(tiers(&collection, ["ran", "idle"]), json!([null, "C3"]));
        assert!(
            claim_named(&collection, "ran")["reason"]
                .as_str()
                .unwrap()
                .contains("cover.json in an earlier run")
        );
        assert!(
            !project.run(&["patch", "--all"]).exits(0).prints("-def idle").stdout.contains("-def helper")
        );

        project.replace("shop/desk.py", "price=1", "price=2");
        assert_eq!(tiers(&project.json(&[]), ["ran"]), json!(["C3"]));
    }
}

#[test]
fn a_file_that_ran_is_remembered() {
    let project = Project::new(APP);
    project.write("lcov.info", "SF:src/coupon.js\nFN:1,halve\nFNDA:0,halve\nDA:1,1\nDA:2,0\nend_of_record\n");
    project.json(&["--coverage", "lcov.info"]);
    assert_eq!(condemned(&project.json(&[])), ["lib/legacy.js"]);

    project.write(".arrears/runs/refutations.json", "{");
    project.run(&[]).exits(0).complains("refutations.json is damaged");
}

#[test]
fn telemetry_resolves_a_dynamic_caller_where_nothing_else_holds_the_code() {
    let project = Project::new(PYTHON);
    project.write("live.json", report(&[13], &[19, 23]));
    let collection = project.json(&["--telemetry", "live.json"]);
    let names = ["on_open", "on_close", "tidy", "idle", "on_audit", "on_sale", "brief"];
    assert_eq!(tiers(&collection, names), json!([null, "C4", "C4", "C4", "C2", "C2", "C3"]));
    let closed = claim_named(&collection, "on_close");
    assert_eq!(
        [&closed["resolved_flags"], &closed["usage_evidence"]],
        [&json!(["dynamic_dispatch"]), &json!("runtime-telemetry")]
    );

    project.write("other.json", report(&[15, 17], &[]));
    let both = project.json(&["--telemetry", "live.json", "--telemetry", "other.json"]);
    assert_eq!(tiers(&both, ["on_close", "on_audit"]), json!([null, "C4"]));
}

#[test]
fn a_function_that_can_run_unmeasured_is_not_idle_and_a_nested_one_of_its_name_is_no_mismatch() {
    let source = "def rows():\n    yield 1\ndef guard(x):\n    if x:  # pragma: no cover\n        return 1\n    return 2\n\
                  def inner():\n    \"Nothing.\"\ndef outer():\n    def inner():\n        return 1\n    return inner\nif __name__ == '__main__': outer()";
    let project = Project::new(&format!("-- a.py --\n{source}"));
    project.write(
        "live.info",
        "SF:a.py\nFN:11,11,outer.inner\nFNDA:0,outer.inner\nDA:1,1\nDA:2,0\nDA:3,1\nDA:6,0\n",
    );
    assert_eq!(tiers(&project.json(&["--telemetry", "live.info"]), ["rows", "guard"]), json!(["C3", "C3"]));
}

#[test]
fn a_file_that_did_not_run_settles_nothing() {
    let project = Project::new(PYTHON);
    project.write("live.info", "SF:shop/till.py\nDA:1,0\nDA:15,0\nend_of_record\n");
    assert_eq!(
        tiers(&project.json(&["--telemetry", "live.info"]), ["on_close", "idle"]),
        json!(["C2", "C3"])
    );
}

#[test]
fn a_file_that_ran_for_no_known_reason_puts_its_contents_in_doubt() {
    let project = Project::new(APP);
    project.write("lcov.info", "SF:src/coupon.js\nFN:1,halve\nFNDA:0,halve\nDA:1,1\nDA:2,0\nend_of_record\n");
    let collection = project.json(&["--coverage", "lcov.info"]);
    assert_eq!(
        (condemned(&collection), &claim_on(&collection, "src/coupon.js")["status"]),
        (vec!["lib/legacy.js"], &json!("needs_measurement"))
    );
}

#[test]
fn each_format_is_read() {
    let script = "-- package.json --\n{ \"private\": true, \"bin\": \"a.js\" }\n-- a.js --\nexport const ran = () => 1;\nexport const idle = () => {\n  return 2;\n};\n";
    let go = "-- api/go.mod --\nmodule example.com/a\n-- api/a.go --\npackage main\nfunc main() {}\nfunc ran() { main() }\nfunc idle() { main() }\n";
    let java = "-- src/main/java/p/A.java --\npackage p;\nclass A {\npublic static void main(String[] a) {}\nprivate void ran() {}\nprivate void idle() {}\n}\n";
    let method = |name, line, covered| {
        format!(
            r#"<method name="{name}" line="{line}"><counter type="METHOD" covered="{covered}"/></method>"#
        )
    };
    let jacoco = format!(
        r#"<?xml version="1.0"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report><package name="p">
        <class sourcefilename="A.java">{}{}</class><sourcefile name="A.java"><line nr="4" ci="1"/></sourcefile></package></report>"#,
        method("ran", 4, 1),
        method("idle", 5, 0)
    );
    let cases = [
        (
            script,
            "",
            "TN:\r\nSF:C:\\ci\\a.js\r\nFN:1,ran\r\nFN:2,4,idle\r\nFNDA:3,ran\r\nFNDA:0,idle\r\nDA:2,1\r\nDA:3,0\r\nDA:4,1\r\n",
        ),
        (script, "", "SF:a.js\nFNL:0,1\nFNA:0,1,ran\nFNL:1,2,4\nFNA:1,0,idle\n"),
        (go, "", "mode: set\nexample.com/a/a.go:3.12,3.22 1 1\nexample.com/a/a.go:4.13,4.23 1 0\n"),
        (java, "A.", &jacoco),
    ];
    for (files, class, data) in cases {
        let (project, folder) = (Project::new(files), tempfile::tempdir().unwrap());
        let file = folder.path().join("data");
        std::fs::write(&file, data).unwrap();
        let collection = project.json(&["--telemetry", file.to_str().unwrap()]);
        assert_eq!(
            tiers(&collection, [&format!("{class}ran"), &format!("{class}idle")]),
            json!([null, "C4"]),
            "{data}"
        );
    }
}

#[test]
fn data_that_does_not_fit_is_refused() {
    let project = Project::new(PYTHON);
    let cases = [
        ("SF:shop/till.py\nDA:99,1\n", "it has line 99"),
        (
            "SF:shop/till.py\nFN:8,idle\nFNDA:1,idle\nDA:11,1\n",
            "the code that it has on line 11 is not there",
        ),
        ("SF:shop/till.py\nFN:14,idle\nFNDA:0,idle\n", "it has `idle` on line 14"),
        ("SF:other/cart.py\nDA:1,1\n", "none of its files"),
        ("SF:shop/till.py\nDA:one\n", "line 2 is malformed"),
        ("<coverage/>", "no report of JaCoCo or Cobertura"),
        ("{}", "not coverage.py's JSON"),
        ("", "it is not lcov"),
    ];
    for (data, complaint) in cases {
        project.write("data.info", data);
        project.run(&["--coverage", "data.info"]).exits(2).complains(complaint);
    }
    project.run(&["--telemetry", "absent"]).exits(2).complains("`--telemetry absent` cannot be read");
    project.run(&["--consumers", "."]).exits(2).complains("holds this repository");
}

#[test]
fn what_a_consumer_uses_is_retained_in_each_language() {
    let cases = [
        (
            "-- package.json --\n{ \"name\": \"shop\", \"main\": \"a.js\" }\n-- a.js --\nexport function used() {}\nexport function spare() {}",
            "-- package.json --\n{ \"dependencies\": { \"shop\": \"1\" } }\n-- b.js --\nimport { used } from 'shop';\nused();\nfunction spare() {}",
            ["used", "spare"],
        ),
        (
            "-- package.json --\n{ \"name\": \"@a/shop\", \"main\": \"a.js\" }\n-- a.js --\nexport function used() {}\nexport function spare() {}",
            "-- package.json --\n{ \"dependencies\": { \"till\": \"npm:@a/shop@1\" } }\n-- b.js --\nimport { used } from 'till';\nused();",
            ["used", "spare"],
        ),
        (
            "-- pyproject.toml --\n[project]\nname = 'shop'\n-- src/shop/__init__.py --\nclass Till:\n    def used(self): pass\n    def spare(self): pass",
            "-- b.py --\nimport shop\ndef f(till): till.used()\nf(shop.Till())",
            ["Till.used", "Till.spare"],
        ),
        (
            "-- Cargo.toml --\n[package]\nname = 'shop'\nversion = '1.0.0'\n-- src/lib.rs --\npub fn used() {}\npub fn spare() {}",
            "-- Cargo.toml --\n[package]\nname = 'b'\n[dependencies]\nshop = '1'\n-- src/main.rs --\nfn main() { shop::used() }",
            ["used", "spare"],
        ),
        (
            "-- go.mod --\nmodule example.com/shop\n-- a.go --\npackage shop\nfunc Used() {}\nfunc Spare() {}",
            "-- go.mod --\nmodule b\nrequire example.com/shop v1.0.0\n-- b.go --\npackage main\nimport \"example.com/shop\"\nfunc main() { shop.Used() }",
            ["Used", "Spare"],
        ),
        (
            "-- pom.xml --\n<project/>\n-- src/main/java/shop/A.java --\npackage shop;\npublic class A {\npublic static void used() {}\npublic static void spare() {}\n}",
            "-- pom.xml --\n<project/>\n-- src/main/java/b/B.java --\npackage b;\nimport shop.A;\nclass B { void f() { A.used(); } }",
            ["A.used", "A.spare"],
        ),
    ];
    for (library, consumer, [used, spare]) in cases {
        let (library, consumer) = (Project::new(library), Project::new(consumer));
        let folder = consumer.path("");
        let collection = library.json(&["--closed-world", "--consumers", folder.to_str().unwrap()]);
        assert_eq!(tiers(&collection, [spare]), json!(["C3"]), "{used}");
        let explanation = library.json(&["why", used]);
        assert_eq!(explanation["standing"], "live");
        assert!(
            explanation["path"][0]["how"].as_str().unwrap().contains(folder.to_str().unwrap()),
            "{explanation}"
        );
        let open = library.json(&["--consumers", folder.to_str().unwrap()]);
        assert_eq!(condemned(&open), Vec::<&str>::new());
    }
}

#[test]
fn a_checkout_that_uses_nothing_is_a_warning() {
    let other = Project::new(PYTHON);
    Project::new(APP)
        .run(&["--consumers", other.path("").to_str().unwrap()])
        .exits(0)
        .complains("Is it the right checkout?");
}
