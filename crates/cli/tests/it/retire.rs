//! `arrears retire`. The cases under `retirements` are marked as those of `arrears patch` are. A `retire:` line
//! gives the arguments, and a `prints:` line something that the plan must show.

use crate::patch_cases::side;
use crate::support::{Project, case_files, labels, rows};

/// Without the files that the marks leave empty.
fn project(marked: &str, dropped: [char; 2]) -> Project {
    let project = Project::new(&side(marked, dropped));
    for (path, bytes) in project.files() {
        let text = String::from_utf8(bytes).unwrap();
        match text.trim_end() {
            "" => std::fs::remove_file(project.path(&path)).unwrap(),
            text => project.write(&path, format!("{text}\n")),
        }
    }
    project
}

fn shop() -> Project {
    project(include_str!("../retirements/route-express.txt"), ['‹', '›'])
}

#[test]
fn applying_gives_exactly_the_marked_result() {
    let mut mistakes = Vec::new();
    for (case, marked) in case_files(&["retirements"]) {
        let of = |kind| labels(&marked).filter(move |it| it.0 == kind).map(|it| it.1);
        let arguments =
            Vec::from_iter(["retire"].into_iter().chain(of("retire").flat_map(|it| it.split(' '))));
        let (actual, expected) = (project(&marked, ['‹', '›']), project(&marked, ['«', '»']).files());
        of("prints").fold(actual.run(&arguments), |output, it| output.prints(it));
        let output = actual.run(&[&arguments[..], &["--apply"]].concat());
        let actual = actual.files();
        let paths = std::collections::BTreeSet::from_iter(actual.keys().chain(expected.keys()));
        for path in paths.into_iter().filter(|it| actual.get(*it) != expected.get(*it)) {
            let text = actual.get(path).map(|it| String::from_utf8_lossy(it));
            mistakes.push(format!(
                "{}: {path} became:\n{}{}",
                case.display(),
                text.unwrap_or_default(),
                output.stderr
            ));
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn the_plan_says_what_goes_and_what_is_shared_and_changes_nothing() {
    let project = shop();
    let before = project.files();
    let plan = project.json(&["retire", "/survey"]);
    assert_eq!(plan["schema"], "arrears.retire/1");
    assert_eq!(
        rows(&plan["removed"], &["why", "sites/0/file"]),
        [
            "registration server.js",
            "test survey.test.js",
            "exclusive .env.example",
            "exclusive http.js",
            "exclusive package.json",
            "exclusive survey.js"
        ]
    );
    assert!(
        rows(&plan["kept"], &["sites/0/symbol", "reason"])
            .contains(&"reply It is also used at cart.js:4.".to_owned())
    );
    assert_eq!(project.files(), before);
}

#[test]
fn a_live_use_is_a_decision_that_stops_the_change() {
    let project = shop();
    let before = project.files();
    let plan = project.json(&["retire", "http.js::reply"]);
    assert_eq!(
        rows(&plan["decisions"], &["blocks", "sites/0/file", "sites/0/start_line"]),
        ["true cart.js 4"]
    );
    project.run(&["retire", "http.js::reply", "--apply"]).exits(3);
    assert_eq!(project.files(), before);
}

#[test]
fn a_link_to_a_retired_route_is_a_decision() {
    let project = shop();
    project.replace("cart.js", "\"cart\"", "\"/survey\"");
    let plan = project.json(&["retire", "/survey"]);
    assert_eq!(rows(&plan["decisions"], &["blocks", "sites/0/file"]), ["true cart.js"]);
}

#[test]
fn a_template_that_asks_for_a_route_by_name_is_a_decision() {
    let project = project(include_str!("../retirements/route-django.txt"), ['‹', '›']);
    project.append("shop/templates/shop/home.html", "<a href=\"{% url 'polls' %}\">Vote</a>\n");
    let plan = project.json(&["retire", "/polls"]);
    assert_eq!(rows(&plan["decisions"], &["blocks", "sites/0/file"]), ["true shop/templates/shop/home.html"]);
}

#[test]
fn a_variable_that_go_would_refuse_is_a_decision() {
    let project = Project::new(
        "-- go.mod --\nmodule shop\n-- main.go --\npackage main\n\nconst tracing = true\n\nfunc main() {\n\
         \tfor at, it := range \"ab\" {\n\t\tif tracing {\n\t\t\tprintln(at)\n\t\t}\n\t\tprintln(it)\n\t}\n}\n",
    );
    let plan = project.json(&["retire", "--flag", "tracing=false"]);
    assert_eq!(
        rows(&plan["decisions"], &["blocks", "question"]),
        ["true `at` would be left unused, which does not compile."]
    );
}

#[test]
fn what_was_dead_already_is_left_alone() {
    let project = shop();
    project.append("cart.js", "\nfunction forgotten() {}\n");
    project.run(&["retire", "/survey", "--apply"]).exits(0);
    assert!(project.read("cart.js").contains("forgotten"));
}

#[test]
fn the_change_can_go_to_a_branch() {
    let project = shop();
    project.commit("Start");
    project.run(&["retire", "survey.js", "--commit"]).exits(0);
    let changed = project.git(&["diff", "--name-only", "HEAD", "arrears/retire/survey-js"]);
    assert!(changed.contains("survey.test.js") && changed.contains("server.js"), "{changed}");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn what_is_not_there_is_refused() {
    let project = shop();
    project.run(&["retire", "/raffle"]).exits(2).complains("Nothing here is called `/raffle`.");
    project
        .run(&["retire", "--flag", "RAFFLE=true"])
        .exits(2)
        .complains("No code reads a flag called `RAFFLE`.");
    project.run(&["retire", "--flag", "RAFFLE"]).exits(2).complains("lacks a name or a value");
}
