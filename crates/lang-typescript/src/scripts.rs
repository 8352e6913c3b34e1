//! The files that the scripts of a `package.json` run.

use arrears_ir::text::shell;
use arrears_ir::{Lines, json};
use arrears_model::{FactKind, FileFact, paths};

const INTERPRETERS: &[&str] = &[
    "babel-node",
    "bash",
    "bun",
    "deno",
    "esno",
    "jiti",
    "node",
    "nodemon",
    "python",
    "python3",
    "sh",
    "ts-node",
    "tsx",
    "vite-node",
    "zx",
];
const EXTENSIONS: &[&str] = &["cjs", "cts", "js", "mjs", "mts", "py", "sh", "ts", "tsx"];

pub fn files_run(text: &str) -> Vec<FileFact> {
    let (Ok(document), Some(section)) = (json::parse(text), text.find("\"scripts\"")) else {
        return Vec::new();
    };
    let (lines, mut all) = (Lines::new(text), Vec::new());
    for (name, script) in json::fields(&document["scripts"]) {
        let line = lines.of((section + text[section..].find(&format!("\"{name}\"")).unwrap_or(0)) as u32);
        let commands = shell::commands(script.as_str().unwrap_or_default()).map(shell::Command::invocation);
        let here = commands.take_while(|words| !words.iter().any(|it| ["cd", "pushd", "--cwd"].contains(it)));
        all.extend(here.filter_map(|words| {
            Some(FileFact::new(line, name, FactKind::Runs(operand(&words)?.to_owned())))
        }));
    }
    all
}

fn operand<'a>(words: &[&'a str]) -> Option<&'a str> {
    let file = match *words {
        [program, ..] if program.starts_with("./") => program,
        ["npx", ref rest @ ..] => operand(rest)?,
        [program, ref rest @ ..]
            if INTERPRETERS.contains(&program) && !rest.iter().any(|it| ["-e", "-c"].contains(it)) =>
        {
            rest.iter().find(|it| !it.starts_with('-') && !["run", "watch"].contains(it))?
        }
        _ => return None,
    };
    let is_literal = !file.contains(['$', '*', '%', '{', '~']) && !file.starts_with('/');
    (is_literal && EXTENSIONS.contains(&paths::extension(file))).then_some(file)
}
