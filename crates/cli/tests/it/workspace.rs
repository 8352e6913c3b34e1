//! A workspace gives the facts that a cold run does, whatever happened to the files since it last read them.
//!
//! `EDITS_SEED` chooses other edits, and `EDITS_COUNT` how many of the cases are edited.

use std::collections::BTreeMap;
use std::fs;

use arrears_facts::{Cache, Frameworks, ReadOptions, Workspace};
use arrears_model::{Settings, Silent};

use crate::support::{Project, Random, case_files};

const COUNT: u64 = 12;
const STEPS: usize = 8;

/// A project with every file open in an editor.
struct Session {
    project: Project,
    buffers: BTreeMap<String, String>,
    workspace: Workspace,
    shapes: bool,
}

impl Session {
    fn new(text: &str, shapes: bool) -> Self {
        let project = Project::new(text);
        Self { buffers: texts(&project), project, workspace: Workspace::default(), shapes }
    }

    /// Returns how many files were linked.
    fn assert_as_cold(&self, story: &str) -> usize {
        let snapshot =
            arrears_facts::working_tree(&self.project.path("")).unwrap().with_buffers(&self.buffers);
        let options = ReadOptions {
            shapes: self.shapes,
            bindings: true,
            file_facts: false,
            resources: true,
            frameworks: Frameworks::On,
            cache: &Cache::off(),
        };
        let settings = Settings::default();
        let warm = self.workspace.build(&snapshot, &settings, &options, &Silent).unwrap();
        let cold = arrears_facts::build(&snapshot, &settings, &options, &Silent).unwrap();
        assert!(format!("{warm:?}") == format!("{cold:?}"), "{story}\n{:#?}", self.buffers);
        self.workspace.relinked().unwrap()
    }

    fn rename(&mut self, from: &str, to: &str) {
        fs::rename(self.project.path(from), self.project.path(to)).unwrap();
        let text = self.buffers.remove(from).unwrap();
        self.buffers.insert(to.to_owned(), text);
    }

    /// As a switch to another branch does.
    fn check_out(&mut self, files: BTreeMap<String, String>) {
        self.buffers.keys().for_each(|it| fs::remove_file(self.project.path(it)).unwrap());
        files.iter().for_each(|(path, text)| self.project.write(path, text));
        self.buffers = files;
    }
}

fn texts(project: &Project) -> BTreeMap<String, String> {
    project.files().into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
}

fn edit(text: &str, random: &mut Random) -> String {
    let mut lines = Vec::from_iter(text.lines().chain([""]).map(str::to_owned));
    let (at, other) = (random.below(lines.len()), random.below(lines.len()));
    let mut word_in = |line: &str| {
        let words = Vec::from_iter(arrears_ir::text::identifiers(line).chain(["fresh"]));
        words[random.below(words.len())].to_owned()
    };
    let (old, new) = (word_in(&lines[at]), word_in(&lines[other]));
    match random.below(6) {
        0 => _ = lines.remove(at),
        1 => lines.insert(at, lines[other].clone()),
        2 => lines.insert(at, String::new()),
        3 => lines.swap(at, other),
        _ => lines[at] = lines[at].replacen(&old, &new, 1),
    }
    lines.join("\n")
}

#[test]
fn random_edits_renames_and_switches_of_branch_give_what_a_cold_run_does() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let (cases, mut random) = (
        case_files(&["cases/framework", "cases/language", "cases/resources"]),
        Random(setting("EDITS_SEED", 1)),
    );
    let mut partly_linked = 0;
    for round in (0..setting("EDITS_COUNT", COUNT)).filter(|_| !cases.is_empty()) {
        let (case, text) = &cases[random.below(cases.len())];
        let mut session = Session::new(text, round % 2 == 0);
        let original = session.buffers.clone();
        session.assert_as_cold(&case.display().to_string());
        for step in 0..STEPS {
            let path = session.buffers.keys().nth(random.below(session.buffers.len())).unwrap().clone();
            match random.below(12) {
                0 => session.rename(&path, &path.replacen('.', &format!("{step}."), 1)),
                1 => session.check_out(original.clone()),
                2 => session.check_out(texts(&Project::new(&cases[random.below(cases.len())].1))),
                _ => _ = session.buffers.insert(path.clone(), edit(&session.buffers[&path], &mut random)),
            }
            let linked = session.assert_as_cold(&format!("{}, step {step}, at {path}", case.display()));
            partly_linked += usize::from((1..session.buffers.len()).contains(&linked));
        }
    }
    assert!(partly_linked > 0 || cases.is_empty());
}

const SHOP: &str = "
-- main.py --
import shop
if __name__ == '__main__':
    shop.basket().total()
-- shop.py --
class Basket:
    def total(self):
        return tax()
class Crate:
    def total(self):
        return 0
def basket():
    return Basket()
def tax():
    return 1
-- other.py --
import shop
";

#[test]
fn only_an_edit_that_other_files_can_see_links_them_again() {
    let mut session = Session::new(SHOP, false);
    assert_eq!([session.assert_as_cold("first"), session.assert_as_cold("unchanged")], [3, 0]);
    let mut replace = |old, new| {
        session.buffers.insert("shop.py".to_owned(), session.buffers["shop.py"].replace(old, new));
        session.assert_as_cold(new)
    };
    let counts = [
        replace("        return 0", "        print(tax())\n\n        return 0"),
        replace("return Basket()", "return Crate()"),
        replace("def tax():", "def duty():"),
    ];
    assert_eq!(counts, [1, 3, 3]);
}

#[test]
fn a_write_that_keeps_the_size_and_the_time_of_a_file_is_seen() {
    let mut session = Session::new(SHOP, false);
    session.buffers.clear();
    let path = session.project.path("shop.py");
    let time = path.metadata().unwrap().modified().unwrap();
    session.assert_as_cold("first");
    session.project.replace("shop.py", "return tax()", "return max()");
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    session.assert_as_cold("written");
}
