//! What must hold for any project and any edit. The projects are the cases.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::support::{Project, case_files, claims, gaps_in_files};

fn config() -> Config {
    Config {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    }
}

fn any_case() -> impl Strategy<Value = String> {
    select(Vec::from_iter(case_files(&["rules"]).into_iter().map(|(_, text)| text)))
}

fn source_files(case: &str) -> Vec<&str> {
    let paths = case.lines().filter_map(|line| line.strip_prefix("-- ")?.strip_suffix(" --"));
    paths
        .filter(|path| {
            [".ts", ".tsx", ".js", ".py", ".rs", ".go", ".java", ".cs", ".kt", ".rb", ".php"]
                .iter()
                .any(|it| path.ends_with(it))
        })
        .collect()
}

/// Rewrites one of the source files, given its lines and a position among them.
fn edit(
    project: &Project,
    case: &str,
    (file, line): (Index, Index),
    change: impl FnOnce(&mut Vec<String>, usize),
) {
    let files = source_files(case);
    if files.is_empty() {
        return;
    }
    let path = *file.get(&files);
    let mut lines: Vec<_> = project.read(path).lines().map(str::to_owned).collect();
    if !lines.is_empty() {
        let at = line.index(lines.len());
        change(&mut lines, at);
        project.write(path, lines.join("\n") + "\n");
    }
}

fn identities(collection: &Value) -> (BTreeMap<String, String>, std::collections::BTreeSet<String>) {
    let findings = collection["findings"].as_array().unwrap().iter().map(|it| it["id"].to_string());
    (
        claims(collection).map(|it| (it["id"].to_string(), it["status"].to_string())).collect(),
        findings.collect(),
    )
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn moving_lines_keeps_every_id(case in any_case(), gaps in prop::collection::vec((any::<(Index, Index)>(), 1..40usize), 1..12)) {
        let project = Project::new(&case);
        let before = project.json(&["--no-cache"]);
        prop_assert_eq!(identities(&before).0.len(), claims(&before).count());
        for (place, height) in gaps {
            // A blank line would part a keep comment from what it keeps.
            edit(&project, &case, place, |lines, at| {
                if at == 0 || !lines[at - 1].contains("arrears: keep") {
                    lines[at].insert_str(0, &"\n".repeat(height));
                }
            });
        }
        prop_assert_eq!(identities(&project.json(&["--no-cache"])), identities(&before));
    }

    #[test]
    fn a_cached_run_agrees_with_a_cold_one(case in any_case(), edits in prop::collection::vec((any::<(Index, Index)>(), any::<bool>()), 1..3)) {
        let project = Project::new(&case);
        project.commit("Start");
        project.json(&[]);
        for (place, deletes) in edits {
            edit(&project, &case, place, |lines, at| {
                if deletes { _ = lines.remove(at) } else { lines.insert(at, lines[at].clone()) }
            });
            prop_assert_eq!(project.json(&["--history"]), project.json(&["--history", "--no-cache"]));
        }
    }

    #[test]
    fn any_choice_of_findings_leaves_files_that_parse(
        case in select(case_files(&["cases/language", "patches"])),
        choices in prop::collection::vec(any::<Index>(), 1..6),
        place in any::<(Index, Index)>(),
    ) {
        let case = case.1.split(['‹', '›']).step_by(2).collect::<String>().replace(['«', '»'], "");
        let project = Project::new(&case);
        edit(&project, &case, place, |lines, at| lines[at].push_str(if case.contains(".py --") || case.contains(".rb --") { " # x, y;" } else { " // x, y;" }));
        let before = project.json(&["--closed-world", "--lens", "unused-code"]);
        let patch = project.json(&["patch", "--all", "--lens", "unused-code"]);
        // Some cases are there to show what a patch must leave.
        let mut skipped = patch["skipped"].as_array().unwrap().iter();
        prop_assert!(case.contains("\nleft: ") || skipped.all(|it| it["is_mechanical"] == false), "{}", patch["skipped"]);
        // A leftover is dead only once its finding is gone, so it cannot be chosen by itself.
        let items = patch["parts"].as_array().unwrap().iter().flat_map(|it| it["items"].as_array().unwrap());
        let ids = Vec::from_iter(items.filter(|it| it["is_leftover"] == false).map(|it| it["claim"].as_str().unwrap()));
        prop_assume!(!ids.is_empty());
        project.apply_diff(&Vec::from_iter(choices.iter().map(|it| *it.get(&ids))));
        let after = project.json(&["--closed-world", "--lens", "unused-code"]);
        // A file that does not parse is a gap, and so is an import of one that is gone.
        prop_assert!(gaps_in_files(&after) <= gaps_in_files(&before), "{}", after["gaps"]);
    }
}
