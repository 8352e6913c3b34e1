//! What people read: plain words, whole paths, and reasons that can be looked up.

use crate::support::{Project, case_files, claim_named, claims};

const DEEP: &str = "src/components/common/edit_dialog/correspondent_edit_dialog/forms/fields/correspondent_edit_dialog_helpers.py";

fn shop() -> Project {
    let project = Project::new(
        "
-- main.py --
import sys
import relay

class Hooks:
    def on_open(self): pass

class Steps:
    def first(self): pass

def show(price, currency='EUR'):
    print(price, currency)

if __name__ == '__main__':
    relay.attach(Hooks())
    getattr(Steps(), sys.argv[1])()
    show(1)
",
    );
    project.write(DEEP, "def idle():\n    return 1\n");
    project
}

#[test]
fn no_view_has_the_terms_of_the_json_or_cuts_a_path() {
    let project = shop();
    for arguments in [&["--hints"][..], &["--format", "markdown"], &["why", "first"], &["why", "idle"]] {
        let text = project.run(arguments).exits(0).stdout;
        let words =
            Vec::from_iter(text.split(|it: char| !it.is_alphanumeric() && it != '*').map(str::to_lowercase));
        let jargon = ["c1", "c2", "c3", "locus", "lead", "materiality", "measurement", "*"];
        assert_eq!(words.iter().find(|it| jargon.contains(&it.as_str())), None, "{text}");
        assert!(!text.contains('…') && (arguments.contains(&"first") || text.contains(DEEP)), "{text}");
    }
}

#[test]
fn a_matter_of_taste_is_a_hint_that_is_listed_on_request() {
    let project = shop();
    let collection = project.json(&[]);
    assert_eq!(
        (&claim_named(&collection, "show")["status"], &collection["summary"]["hints"]),
        (&"hint".into(), &1.into())
    );
    assert!(!project.run(&[]).prints("`--hints` lists them").stdout.contains("currency"));
    project.run(&["--hints"]).prints("none sets `currency`");
}

#[test]
fn code_that_names_itself_is_no_evidence_of_its_use() {
    let project = Project::new(
        "
-- main.py --
import relay

class Hashes:
    def checksum(self):
        return relay.algorithm('checksum')

if __name__ == '__main__':
    relay.attach(Hashes())
",
    );
    let reason = claim_named(&project.json(&[]), "Hashes.checksum")["reason"].to_string();
    assert!(reason.contains("`relay.attach` at main.py:8"), "{reason}");
}

#[test]
fn each_doubt_about_a_symbol_has_a_file_and_a_line() {
    let has_place =
        |text: &str| text.split(':').skip(1).any(|it| it.starts_with(|it: char| it.is_ascii_digit()));
    let mut without = std::collections::BTreeSet::new();
    for (case, text) in case_files(&["cases/language"]) {
        let collection = Project::new(&text).json(&["--lens", "unused-code", "--no-cache"]);
        let doubts = claims(&collection)
            .filter(|it| it["status"] == "needs_measurement" && it["rule"] == "unused-symbol");
        let reasons = doubts.map(|it| it["reason"].as_str().unwrap()).filter(|it| !has_place(it));
        // A notebook has cells, not lines.
        let reasons = reasons.filter(|it| !it.contains(".ipynb"));
        without.extend(reasons.map(|it| format!("{}: {it}", case.file_stem().unwrap().display())));
    }
    assert!(without.is_empty(), "{without:#?}");
}
