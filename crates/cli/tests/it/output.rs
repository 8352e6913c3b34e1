//! Formats, colour, files, pipes and errors.

use std::fs::File;

use arrears_model::REPORT_MARK;
use serde_json::Value;

use crate::support::{APP, DEAD, Output, Project, condemned};

#[test]
fn piped_text_is_plain_and_stderr_is_quiet() {
    let output = Project::new(APP).run(&[]).exits(0).prints("Findings").prints("src/coupon.js");
    assert!(!output.stdout.contains('\x1b'));
    assert_eq!(output.stderr, "");
}

#[test]
fn no_color_wins_over_forced_colour() {
    let project = Project::new(APP);
    let mut command = project.command(&[]);
    Output::of(command.env("CLICOLOR_FORCE", "1")).prints("\x1b[");
    assert!(!Output::of(command.env("NO_COLOR", "1")).exits(0).stdout.contains('\x1b'));
}

#[test]
fn a_result_can_go_to_a_file() {
    let project = Project::new(APP);
    assert_eq!(project.run(&["--format", "json", "-o", "out.json"]).exits(0).stdout, "");
    let result: Value = serde_json::from_str(&project.read("out.json")).unwrap();
    assert_eq!(condemned(&result), DEAD);

    project.run(&["runs", "-o", "out.txt"]).exits(0);
    assert!(project.read("out.txt").starts_with("Run "));
    project.run(&["-o", "missing/out.txt"]).exits(2).complains("Cannot write `missing/out.txt`");
}

#[cfg(unix)]
#[test]
fn a_result_is_not_written_through_a_link_out_of_the_repository() {
    let (project, outside) = (Project::new(APP), Project::new("-- notes.md --\nmine"));
    std::os::unix::fs::symlink(outside.path("notes.md"), project.path("report.md")).unwrap();
    project.run(&["-o", "report.md"]).exits(2).complains("leads out of the repository");
    assert_eq!(outside.read("notes.md"), "mine\n");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new(APP);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Output::of(project.command(&[]).stdout(writer)).exits(0).stderr, "");
}

#[test]
fn errors_are_documents_under_format_json() {
    let project = Project::new(APP);
    for (arguments, cause) in [
        (["collect", "nowhere", "--format=json"], "nowhere"),
        (["--format", "json", "--bogus"], "--bogus"),
        (["--format=json", "--lens", "everything"], "unused-code"),
        (["--format=json", "-C", "nowhere"], "Cannot start"),
    ] {
        let error = project.run(&arguments).exits(2).complains(cause).json();
        assert_eq!(error["schema"], "arrears.error/1");
        assert!(error["cause"].as_str().unwrap().contains(cause), "{error}");
        assert_ne!(error["remedy"].as_str().unwrap(), "");
    }
}

#[test]
fn markdown_is_for_reports() {
    let project = Project::new(APP);
    project.run(&["--format", "markdown"]).exits(0).prints("### 2. ").prints("**Rollback:**");
    project.run(&["runs", "--format", "markdown"]).exits(2).complains("write Markdown");
}

#[test]
fn a_bad_clock_is_refused() {
    let project = Project::new(APP);
    Output::of(project.command(&[]).env("SOURCE_DATE_EPOCH", "noon"))
        .exits(2)
        .complains("seconds since 1970");
}

#[test]
fn a_page_quotes_the_commit_that_was_analysed() {
    let project = Project::new(APP);
    project.commit("Open the shop");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.write("src/tax.js", "export const ON_THE_BRANCH = 1;\n");
    project.commit("Add tax");
    project.git(&["switch", "--quiet", "stable"]);
    project.run(&["collect", "work", "--format", "html"]).exits(0).prints("</span> ON_THE_BRANCH = <span");
    project.run(&["detect", "--format", "html"]).exits(2).complains("write HTML");
}

#[test]
fn a_question_does_not_take_the_place_of_a_report() {
    let project = Project::new(APP);
    project.write("old.html", "as it was");
    project.run(&["analyze", "total", "--format", "html", "-o", "old.html"]).exits(3).prints("--continue");
    assert_eq!(project.read("old.html"), "as it was");
}

#[test]
fn a_result_that_is_saved_in_the_repository_keeps_nothing_alive() {
    let project = Project::new(APP);
    project.commit("Open the shop");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.append("src/coupon.js", "// TODO: round\n");
    let formats = [
        ("text", "out"),
        ("json", "json"),
        ("markdown", "md"),
        ("html", "html"),
        ("sarif", "sarif"),
        ("gitlab", "json"),
        ("github", "out"),
    ];
    let commands: [(&[&str], usize); 5] = [
        (&["collect"], 7),
        (&["report"], 4),
        (&["analyze", "src/coupon.js", "--yes", "--no-record"], 4),
        (&["analyze", "src/coupon.js", "--yes", "--no-record", "--quick"], 3),
        (&["sweep", "--unattended"], 3),
    ];
    for (command, count) in commands {
        for (format, extension) in &formats[..count] {
            let file = format!("saved.{extension}");
            project.run(&[command, &["--format", format, "-o", &file]].concat()).exits(0);
            assert_eq!(condemned(&project.json(&["--lens=unused-code"])), DEAD, "{command:?} as {format}");
        }
    }
}

#[test]
fn a_saved_report_is_known_by_its_mark_and_piped_text_has_none() {
    let project = Project::new(APP);
    project.commit("Open the shop");
    let commands: [&[&str]; 5] = [
        &["collect"],
        &["report"],
        &["prospect", "--yes"],
        &["analyze", "src/coupon.js", "--yes", "--no-record"],
        &["sweep", "--unattended"],
    ];
    for command in commands {
        assert!(!project.run(command).exits(0).stdout.contains(REPORT_MARK), "{command:?}");
        for format in ["text", "markdown"] {
            project.run(&[command, &["--format", format, "-o", "saved.md"]].concat()).exits(0);
            let saved = project.read("saved.md");
            assert_eq!(
                (saved.find(REPORT_MARK), saved.matches(REPORT_MARK).count()),
                (Some(0), 1),
                "{saved}"
            );
        }
    }
    let redirected = File::create(project.path("saved.out")).unwrap();
    Output::of(project.command(&[]).stdout(redirected)).exits(0);
    assert!(project.read("saved.out").starts_with(REPORT_MARK));

    let dead = || condemned(&project.json(&["--lens=unused-code"])).len();
    project.write("saved.out", format!("{REPORT_MARK}\nnode src/coupon.js\n"));
    assert_eq!(dead(), DEAD.len());
    project.write("saved.out", "node src/coupon.js\n");
    assert_eq!(dead(), DEAD.len() - 1);
    // As `tee` saves it.
    project.write("saved.out", "");
    project.write("saved.out", project.run(&[]).stdout);
    assert_eq!(dead(), DEAD.len());
}
