//! A scratch project, and the binary running in it.

use std::fs;
use std::path::PathBuf;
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
const NOW: &str = "1907755200";

pub struct Project {
    folder: TempDir,
}

impl Project {
    /// Writes the files in `text`, each after a `-- path --` line. Lines before the first are ignored.
    pub fn new(text: &str) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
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

    /// The binary, with a fixed clock and none of the developer's colour settings.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arrears"));
        command.args(arguments).current_dir(self.path("")).stdin(Stdio::null());
        command.env("SOURCE_DATE_EPOCH", NOW).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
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
        let mut git = Command::new("git");
        git.args(arguments).current_dir(self.path(""));
        // A git hook that runs the tests sets these, and they would point git at the real checkout.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        Output::of(&mut git).exits(0).stdout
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

/// The files of the claims that passed the gate, in path order.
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

fn claims(collection: &Value) -> impl Iterator<Item = &Value> {
    collection["claims"].as_array().unwrap().iter()
}
