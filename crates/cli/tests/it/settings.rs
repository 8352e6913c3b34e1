//! `arrears.toml`.

use crate::support::{APP, DEAD, Project, condemned};

#[test]
fn every_usual_encoding_reads_the_same() {
    let text = "# Réglages\r\nentry = [\"lib/legacy.js\"]\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    for bytes in [text.as_bytes(), marked.as_bytes(), &utf16, &latin1] {
        let project = Project::new(APP);
        project.write("arrears.toml", bytes);
        assert_eq!(condemned(&project.json(&[])), ["src/coupon.js"]);
    }
}

#[test]
fn an_unknown_key_is_refused_with_a_suggestion() {
    let project = Project::new(APP);
    project.write("arrears.toml", "entry = []\nexlude = [\"lib\"]\n");
    project.run(&[]).exits(2).complains("arrears.toml:2: unknown key `exlude`").complains("mean `exclude`?");
}

#[test]
fn a_bad_glob_fails_the_run() {
    let project = Project::new(APP);
    project.write("arrears.toml", "entry = [\"src/[a\"]\n");
    project.run(&[]).exits(2).complains("src/[a");
    let run = &project.json(&["runs"])["runs"][0];
    assert_eq!(run["status"], "failed");
    assert!(run["problem"].as_str().unwrap().contains("src/[a"));
}

#[test]
fn a_keep_holds_through_its_last_day() {
    let project = Project::new(APP);
    let keep_until = |date| format!("[[keep]]\npath = 'lib/legacy.js'\nreason = 'Soon'\nuntil = {date}\n");
    project.write("arrears.toml", keep_until("2030-06-15"));
    assert_eq!(condemned(&project.json(&[])), ["src/coupon.js"]);
    project.write("arrears.toml", keep_until("'2030-06-14'"));
    assert_eq!(condemned(&project.json(&[])), DEAD);
}

#[cfg(unix)]
#[test]
fn settings_are_not_read_from_outside_the_repository() {
    let (project, outside) = (Project::new(APP), Project::new("-- other.toml --\nentry = []"));
    std::os::unix::fs::symlink(outside.path("other.toml"), project.path("arrears.toml")).unwrap();
    project.run(&[]).exits(2).complains("leads out of the repository");
}

#[test]
fn folder_names_can_be_added_and_taken_away() {
    let project = Project::new(APP);
    project.write("demo/old.js", "export const OLD = 1;\n");
    assert_eq!(condemned(&project.json(&[])), ["lib/legacy.js", "src/coupon.js"]);
    project.write("arrears.toml", "[folders]\nsamples = ['lib', '!demo']\n");
    assert_eq!(condemned(&project.json(&[])), ["demo/old.js", "src/coupon.js"]);
}
