//! A clone, its bare remote, and a `gh` that keeps pull requests in files.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{Output, Project};

/// All that the stand-in accepts.
const FLAGS: [(&str, &str); 3] = [
    ("list", "--head --base --state --limit --json"),
    ("create", "--head --base --title --body-file"),
    ("edit", "--title --body-file"),
];
const FIELDS: &str = "number,url,state,body,createdAt,isCrossRepository";

/// Like GitHub, it refuses a second open pull request for a branch. The files `before` and `after` hold
/// commands to run once, around the opening of one.
const GH: &str = r#"
once() { [ -f "$1" ] && mv "$1" "$1.done" && . "./$1.done"; }
verb=$2; shift 2
[ "$verb" = edit ] && { number=$1; shift; }
eval "known=\$flags_$verb"
while [ $# -gt 0 ]; do
  case " $known " in *" $1 "*) ;; *) echo "unknown flag: $1" >&2; exit 1 ;; esac
  case $1 in --head) head=$2 ;; --title) title=$2 ;; --json) [ "$2" = "$fields" ] || exit 1 ;; esac
  shift 2
done
case $verb in
  list)
    printf '['
    for pull in $(ls pulls); do
      [ "$(cat "pulls/$pull/head")" = "$head" ] || continue
      printf '%s{"number": %s, "url": "https://example.test/pull/%s", "state": "%s", "body": "%s"}' "$comma" \
        "$pull" "$pull" "$(cat "pulls/$pull/state")" "$(grep Arrears-Source "pulls/$pull/body")"
      comma=,
    done
    echo ']' ;;
  create)
    once before
    git --git-dir remote.git rev-parse --verify --quiet "refs/heads/$head" > /dev/null || exit 1
    number=$(($(ls pulls | wc -l) + 1))
    for pull in $(ls pulls); do
      [ "$(cat "pulls/$pull/head" "pulls/$pull/state")" = "$(printf '%s\nOPEN' "$head")" ] && { echo 'already exists' >&2; exit 1; }
    done
    mkdir "draft$$"; cat > "draft$$/body"
    echo OPEN > "draft$$/state"; echo "$head" > "draft$$/head"; echo "$title" > "draft$$/title"
    mv "draft$$" "pulls/$number"
    once after
    echo "https://example.test/pull/$number" ;;
  edit) cat > "pulls/$number/body"; echo "$title" > "pulls/$number/title" ;;
esac"#;

pub const HEAD: &str = "arrears/tech-debt/stable";
pub const STATE: &str = ".loop/state-tech-debt.json";

pub struct GitHub {
    pub clone: Project,
    pub server: Project,
}

impl GitHub {
    pub fn new(files: &str) -> Self {
        let (clone, server) = (Project::new(files), Project::new(""));
        server.git(&["init", "--quiet", "--bare", "--initial-branch", "stable", "remote.git"]);
        fs::create_dir(server.path("pulls")).unwrap();
        clone.commit("Start");
        let github = Self { clone, server };
        github.connect(&github.clone);
        github.clone.git(&["push", "--quiet", "origin", "stable"]);
        github
    }

    fn connect(&self, clone: &Project) {
        clone.git(&["remote", "add", "origin", self.server.path("remote.git").to_str().unwrap()]);
        let flags = String::from_iter(FLAGS.map(|(verb, flags)| format!("flags_{verb}='{flags}'\n")));
        clone.stand_in(
            "gh",
            &format!("cd '{}'\nfields={FIELDS}\n{flags}{GH}", self.server.path("").display()),
        );
    }

    pub fn another_clone(&self) -> Project {
        let clone = Project::new("");
        clone.git(&["init", "--quiet", "--initial-branch", "stable"]);
        self.connect(&clone);
        clone.git(&["pull", "--quiet", "origin", "stable"]);
        clone
    }

    pub fn remote(&self, arguments: &[&str]) -> String {
        self.server.git(&[&["--git-dir", "remote.git"], arguments].concat()).trim().to_owned()
    }

    pub fn publish(&self, path: &str, contents: &str) -> String {
        self.clone.git(&["pull", "--quiet", "origin", "stable"]);
        self.clone.write(path, contents);
        let commit = self.clone.commit("Change");
        self.clone.git(&["push", "--quiet", "origin", "stable"]);
        commit
    }

    /// As one new commit, the way that leaves the fewest traces of the pull request.
    pub fn merge(&self, number: usize) {
        self.clone.git(&["pull", "--quiet", "origin", "stable"]);
        self.clone.git(&["fetch", "--quiet", "origin", &self.pull(number, "head")]);
        self.clone.git(&["merge", "--quiet", "--squash", "FETCH_HEAD"]);
        self.clone.commit(&format!("{} (#{number})", self.pull(number, "title")));
        self.clone.git(&["push", "--quiet", "origin", "stable"]);
        self.server.write(&format!("pulls/{number}/state"), "MERGED");
    }

    pub fn close(&self, number: usize) {
        self.server.write(&format!("pulls/{number}/state"), "CLOSED");
    }

    pub fn pull(&self, number: usize, part: &str) -> String {
        self.server.read(&format!("pulls/{number}/{part}")).trim().to_owned()
    }

    pub fn pulls(&self) -> usize {
        fs::read_dir(self.server.path("pulls")).unwrap().count()
    }

    /// What the remote's state says about the branch.
    pub fn target(&self) -> Value {
        let state: Value =
            serde_json::from_str(&self.remote(&["show", &format!("arrears-state:{STATE}")])).unwrap();
        state["targets"]["integration:stable"].clone()
    }

    pub fn arrears(&self, day: i64, arguments: &[&str]) -> Output {
        Output::of(&mut self.clone.on_day(day, &[&["loop"], arguments, &["--format", "json"]].concat()))
    }

    /// What `loop run --push` did, or else why it did nothing.
    #[track_caller]
    pub fn run(&self, day: i64) -> String {
        result(&self.arrears(day, &["run", "--push"]).exits(0))
    }
}

#[track_caller]
pub fn result(run: &Output) -> String {
    let visit = &run.json()["targets"][0];
    visit["reason"].as_str().or(visit["result"].as_str()).unwrap().to_owned()
}

#[test]
#[ignore = "needs gh"]
fn tools_agree_that_gh_has_the_flags_of_its_stand_in() {
    for (verb, flags) in FLAGS {
        let mut gh = Command::new("gh");
        let help = Output::of(
            gh.args(["pr", verb, "--help"]).env("GH_NO_UPDATE_NOTIFIER", "1").env("DO_NOT_TRACK", "1"),
        )
        .exits(0)
        .stdout;
        let listed = Vec::from_iter(help.split([' ', ',', '\n']));
        for word in flags.split(' ').chain(FIELDS.split(',').filter(|_| verb == "list")) {
            assert!(listed.contains(&word), "`gh pr {verb}` has no {word}");
        }
    }
}

#[test]
#[ignore = "needs actionlint"]
fn tools_agree_that_the_workflow_is_valid() {
    for install in [&[][..], &["--cleanup", "--install", "pipx install \"arrears==1\" # pinned: yes"]] {
        let project = Project::new("");
        let file = project.json(&[&["loop", "init"], install].concat())["file"].clone();
        Output::of(Command::new("actionlint").arg(project.path(file.as_str().unwrap()))).exits(0);
    }
}
