//! A scratch project, and the binary running in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// An application with two dead files, in different folders and of different lengths.
pub const APP: &str = r#"
-- package.json --
{ "name": "shop", "private": true, "scripts": { "start": "node src/main.js" } }
-- src/main.js --
import { total } from "./cart.js";
console.log(total([1, 2]));
-- src/cart.js --
export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
-- src/coupon.js --
export function halve(price) {
  const share = 0.5;
  return price * share;
}
-- lib/legacy.js --
export const OLD_RATE = 3;
"#;

/// The dead files of [`APP`].
pub const DEAD: [&str; 2] = ["lib/legacy.js", "src/coupon.js"];

/// 2030-06-15 12:00 UTC, the time at which every test runs.
const NOW: i64 = 1_907_755_200;
const DAY: i64 = 24 * 60 * 60;

pub struct Project {
    folder: TempDir,
    pub cache: TempDir,
}

impl Project {
    /// Writes the files in `text`, each after a `-- path --` line. Lines before the first are ignored.
    pub fn new(text: &str) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap(), cache: tempfile::tempdir().unwrap() };
        let mut files: Vec<(&str, String)> = Vec::new();
        for line in text.lines() {
            if let Some(path) = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
                files.push((path, String::new()));
            } else if let Some((_, contents)) = files.last_mut() {
                contents.extend([line, "\n"]);
            }
        }
        for (path, contents) in files {
            project.write(path, contents);
        }
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Replaces the first `old` in a file, which must have it.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    /// The binary, with a fixed clock, a cache of its own and none of the developer's colour settings.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arrears"));
        command.args(arguments).current_dir(self.path("")).stdin(Stdio::null());
        command.env("SOURCE_DATE_EPOCH", NOW.to_string()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.env("ARREARS_CACHE_DIR", self.cache.path()).env("PATH", self.search_path());
        command.env("ARREARS_CONFIG_DIR", self.cache.path().join("config"));
        // No test may reach the developer's own judge.
        let is_of_a_judge =
            |name: &str| ["ARREARS_JUDGE", "OPENAI_", "ANTHROPIC_"].iter().any(|it| name.starts_with(it));
        std::env::vars_os()
            .filter(|it| is_of_a_judge(&it.0.to_string_lossy()))
            .for_each(|it| _ = command.env_remove(it.0));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// The document from a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--format", "json"]].concat()).exits(0).json()
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        Output::of(&mut self.git_command(arguments)).exits(0).stdout
    }

    pub fn git_command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        git.args(arguments).current_dir(self.path(""));
        // A git hook that runs the tests sets these, and they would point git at the real checkout.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        git
    }

    /// A shell script that stands in for a program, first on the path. Another process writes it, because a
    /// file that this one had open could not be run while other tests start theirs.
    pub fn stand_in(&self, name: &str, script: &str) {
        let install = r#"mkdir -p bin && printf '#!/bin/sh\n%s\n' "$2" > "bin/$1" && chmod +x "bin/$1""#;
        Output::of(
            Command::new("sh").args(["-c", install, "sh", name, script]).current_dir(self.cache.path()),
        )
        .exits(0);
    }

    pub fn search_path(&self) -> String {
        format!("{}/bin:{}", self.cache.path().display(), std::env::var("PATH").unwrap())
    }

    /// As [`Self::command`], some days later.
    pub fn on_day(&self, day: i64, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command.env("SOURCE_DATE_EPOCH", (NOW + day * DAY).to_string());
        command
    }

    /// Pipes what `arrears patch` prints into `git apply`.
    #[track_caller]
    pub fn apply_diff(&self, arguments: &[&str]) {
        let diff = self.cache.path().join("patch.diff");
        let output = self.command(&[&["patch"], arguments].concat()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        fs::write(&diff, output.stdout).unwrap();
        self.git(&[
            "-c",
            "core.autocrlf=false",
            "apply",
            "--allow-empty",
            "--whitespace=nowarn",
            diff.to_str().unwrap(),
        ]);
    }

    /// Every file but those of git and of arrears, with its contents.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut files, mut pending) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(folder) = pending.pop() {
            let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
            for path in
                paths.filter(|it| !it.ends_with(".git") && !it.ends_with(".arrears") && !it.is_symlink())
            {
                match fs::read(&path) {
                    Ok(bytes) => {
                        _ = files
                            .insert(path.strip_prefix(self.path("")).unwrap().display().to_string(), bytes)
                    }
                    Err(_) => pending.push(path),
                }
            }
        }
        files
    }

    /// Commits everything, in a new repository if need be, and returns the commit.
    pub fn commit(&self, subject: &str) -> String {
        self.commit_as(subject, None)
    }

    /// The same, dated some days before the tests' clock.
    pub fn commit_ago(&self, days: i64, subject: &str) -> String {
        self.commit_as(subject, Some(NOW - days * DAY))
    }

    fn commit_as(&self, subject: &str, time: Option<i64>) -> String {
        if !self.path(".git").exists() {
            self.git(&["init", "--quiet", "--initial-branch", "stable"]);
        }
        self.git(&["add", "--all"]);
        let mut commit =
            self.git_command(&["commit", "--quiet", "--no-verify", "--allow-empty", "-m", subject]);
        let dates = time.into_iter().flat_map(|it| {
            ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, format!("@{it} +0000")))
        });
        Output::of(commit.envs(dates)).exits(0);
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// The files of the claims that were graded as findings, in path order.
pub fn condemned(collection: &Value) -> Vec<&str> {
    let confirmed = claims(collection).filter(|claim| claim["status"] == "finding");
    let mut files: Vec<_> = confirmed.map(|claim| claim["sites"][0]["file"].as_str().unwrap()).collect();
    files.sort_unstable();
    files
}

#[track_caller]
pub fn claim_on<'a>(collection: &'a Value, file: &str) -> &'a Value {
    claims(collection).find(|claim| claim["sites"][0]["file"] == file).expect("a claim on the file")
}

#[track_caller]
pub fn claim_named<'a>(collection: &'a Value, symbol: &str) -> &'a Value {
    claims(collection).find(|claim| claim["sites"][0]["symbol"] == symbol).expect("a claim on the symbol")
}

/// How many gaps there are, besides the history that a scratch project lacks.
pub fn gaps_in_files(collection: &Value) -> usize {
    collection["gaps"].as_array().unwrap().iter().filter(|gap| gap["file"] != ".git").count()
}

pub fn claims(collection: &Value) -> impl Iterator<Item = &Value> {
    collection["claims"].as_array().unwrap().iter()
}

/// The paths and contents of the text files in some folders under `tests`. `CASE=text` leaves only those
/// with that text in their name.
pub fn case_files(folders: &[&str]) -> Vec<(PathBuf, String)> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let entries = folders.iter().flat_map(|folder| fs::read_dir(tests.join(folder)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.to_string_lossy().contains(&std::env::var("CASE").unwrap_or_default()));
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The `kind: label` lines above the first file of a case.
pub fn labels(case: &str) -> impl Iterator<Item = (&str, &str)> {
    case.lines().take_while(|line| !line.starts_with("-- ")).filter_map(|line| line.split_once(": "))
}

/// Checks a generated file under `docs`.
#[track_caller]
pub fn assert_published(file: &str, current: &str) {
    assert_generated(&format!("docs/{file}"), current);
}

/// Checks a generated file, given by its path from the root, or rewrites it if `ARREARS_BLESS=1`.
#[track_caller]
pub fn assert_generated(file: &str, current: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file);
    if std::env::var("ARREARS_BLESS").is_ok_and(|value| value == "1") {
        fs::write(&path, current).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    assert!(stored == current, "{file} is stale: run `ARREARS_BLESS=1 cargo test`, and read the diff");
}

/// Some fields of each object in a list, joined by spaces.
#[track_caller]
pub fn rows(list: &Value, fields: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |item: &Value| {
        Vec::from_iter(fields.iter().map(|it| text(item.pointer(&format!("/{it}")).unwrap_or(&Value::Null))))
            .join(" ")
    };
    list.as_array().expect("a list").iter().map(row).collect()
}

/// SplitMix64, so that a seed means the same everywhere.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }
}
