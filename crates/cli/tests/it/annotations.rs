//! The formats that code hosts read.

use serde_json::{Value, json};

use crate::support::{APP, Project, rows};

fn printed(project: &Project, format: &str) -> String {
    project.run(&["collect", "--format", format]).exits(0).stdout
}

fn document(project: &Project, format: &str) -> Value {
    serde_json::from_str(&printed(project, format)).unwrap()
}

#[test]
fn sarif_has_what_github_requires_and_survives_line_shifts() {
    let project = Project::new(APP);
    project.write("lib/old [1] é.js", "export const A = 1;\n");
    project.append("src/cart.js", "export function idle() {}\n");
    let run = &document(&project, "sarif")["runs"][0];
    let place = |field| format!("locations/0/physicalLocation/{field}");
    let fields = [
        "artifactLocation/uri",
        "region/startLine",
        "region/startColumn",
        "region/endLine",
        "region/endColumn",
    ]
    .map(place);
    let mut places = rows(&run["results"], &fields.each_ref().map(String::as_str));
    places.sort();
    assert_eq!(
        places,
        [
            "lib/legacy.js 1 1 2 1",
            "lib/old%20%5B1%5D%20%C3%A9.js 1 1 2 1",
            "src/cart.js 4 1 5 1",
            "src/coupon.js 1 1 5 1"
        ]
    );
    assert!(rows(&run["results"], &["message/text"]).iter().any(|it| it.contains(r"old \[1\] é.js")));

    let rules = &run["tool"]["driver"]["rules"];
    assert!(rows(&run["results"], &["ruleId"]).iter().all(|it| rows(rules, &["id"]).contains(it)));
    for field in ["shortDescription/text", "fullDescription/text"] {
        assert!(rows(rules, &[field]).iter().all(|it| (10..=1024).contains(&it.len())));
    }
    assert!(rows(rules, &["help/text"]).iter().all(|it| it.len() > 10));

    let prints = |run: &Value| {
        std::collections::BTreeSet::from_iter(rows(
            &run["results"],
            &["partialFingerprints/arrearsClaimId~1v1"],
        ))
    };
    assert_eq!(rows(&run["results"], &["partialFingerprints/primaryLocationLineHash"]), ["null"; 4]);
    project.replace("src/cart.js", "export", "\n\nexport");
    assert_eq!((prints(run).len(), prints(run)), (4, prints(&document(&project, "sarif")["runs"][0])));
}

#[test]
fn gitlab_gets_one_array_with_only_what_is_confirmed() {
    let project = Project::new(APP);
    project.write("arrears.toml", "[[keep]]\npath = 'lib'\nreason = 'Wanted'\n");
    let fields = ["check_name", "severity", "location/path", "location/lines/begin"];
    assert_eq!(rows(&document(&project, "gitlab"), &fields), ["unused-file major src/coupon.js 1"]);
    project.run(&["collect", "--format", "gitlab", "--check"]).exits(1).prints("fingerprint");
    assert_eq!(
        document(&Project::new("-- a.py --\nif __name__ == '__main__':\n    print(1)\n"), "gitlab"),
        json!([])
    );
}

#[test]
#[cfg(unix)]
fn a_file_name_cannot_add_a_command_for_the_runner() {
    let project = Project::new(APP);
    project.write("lib/a,b%\n::error::x.js", "export const A = 1;\n");
    let printed = printed(&project, "github");
    assert_eq!(Vec::from_iter(printed.lines().map(|it| &it[..15])), ["::warning file="; 3]);
    assert!(
        printed.contains(
            r"file=lib/a%2Cb%25\n%3A%3Aerror%3A%3Ax.js,line=1,endLine=1,title=arrears unused-file::"
        ),
        "{printed}"
    );
}

#[test]
fn only_collect_writes_them() {
    Project::new(APP).run(&["report", "--format", "sarif"]).exits(2).complains("Only `collect`");
}
