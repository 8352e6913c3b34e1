//! For each language, small projects and exactly what `arrears patch --all` makes of them.
//!
//! In a case, what stands between `«` and `»` goes, and what stands between `‹` and `›` comes. A file that
//! is left with nothing is deleted. A `lens:` line gives that option, and a `left:` line a reason that is printed.

use std::collections::BTreeMap;

use crate::support::{Project, case_files, labels};

pub fn side(marked: &str, dropped: [char; 2]) -> String {
    marked.split(dropped).step_by(2).collect::<String>().replace(['«', '»', '‹', '›'], "")
}

type Save = fn(&str) -> Vec<u8>;

/// Each way to save a file, from UTF-8 with line feeds.
const SAVED: &[(&str, Save)] = &[
    ("plain", |text| text.into()),
    ("with a mark and CRLF", |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
    ("Latin-1", |text| text.chars().map(|it| it as u8).collect()),
    ("UTF-16", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
];

#[test]
fn the_diff_and_apply_give_exactly_the_marked_result_however_files_are_saved() {
    for (case, marked) in case_files(&["patches"]) {
        let lenses = labels(&marked).filter(|it| it.0 == "lens").flat_map(|it| ["--lens", it.1]);
        let arguments = Vec::from_iter(["--all"].into_iter().chain(lenses));
        for (position, (how, save)) in SAVED.iter().enumerate() {
            let saved = |project: &Project| -> BTreeMap<_, _> {
                let files = project
                    .files()
                    .into_iter()
                    .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()));
                files
                    .filter(|(_, text)| !text.trim().is_empty())
                    .map(|(path, text)| (path, save(&text)))
                    .collect()
            };
            let expected = saved(&Project::new(&side(&marked, ['«', '»'])));
            for is_applied in [false, true].into_iter().take(if position == 0 { 2 } else { 1 }) {
                let project = Project::new(&side(&marked, ['‹', '›']));
                saved(&project).into_iter().for_each(|(path, bytes)| project.write(&path, bytes));
                match is_applied {
                    true => {
                        let output = project.run(&[&["patch", "--apply"], &arguments[..]].concat()).exits(0);
                        labels(&marked)
                            .filter(|it| it.0 == "left")
                            .fold(output, |all, it| all.complains(it.1));
                    }
                    false => project.apply_diff(&arguments),
                }
                let actual = project.files();
                let shown = |files: &BTreeMap<String, Vec<u8>>, path| {
                    files.get(path).map(|it| String::from_utf8_lossy(it).into_owned())
                };
                for path in actual.keys().chain(expected.keys()) {
                    let place = format!("{}, {how}: {path}", case.display());
                    assert!(
                        actual.get(path) == expected.get(path),
                        "{place} became:\n{}",
                        shown(&actual, path).unwrap_or_default()
                    );
                }
            }
        }
    }
}

#[test]
fn a_diff_deletes_an_image_without_printing_it() {
    let project = Project::new(
        "-- package.json --\n{\"private\": true, \"scripts\": {\"start\": \"node src/main.js\"}}\n\
         -- src/main.js --\nimport logo from './assets/logo.png';\nconsole.log(logo);",
    );
    for name in ["logo", "old-banner"] {
        project.write(&format!("src/assets/{name}.png"), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    }
    project.commit("Start");
    let output = project.run(&["patch", "--all"]).exits(0);
    assert!(
        !output
            .prints("Binary files a/src/assets/old-banner.png and /dev/null differ")
            .stdout
            .contains("IHDR")
    );
    project.apply_diff(&["--all"]);
    let images = Vec::from_iter(project.files().into_keys().filter(|it| it.ends_with(".png")));
    assert_eq!(images, ["src/assets/logo.png"]);
}
