//! Shell-like commands: package scripts, CI steps, Makefiles, Dockerfiles and Procfiles.

use arrears_model::paths;

use super::{Sink, code, identifiers, is_identifier, words};
use crate::ir::Form;

/// Programs that run their first operand as the main module, and call nothing in it.
const INTERPRETERS: &[&str] = &[
    "node",
    "nodemon",
    "tsx",
    "ts-node",
    "ts-node-dev",
    "babel-node",
    "vite-node",
    "bun",
    "zx",
    "python",
    "python3",
];
/// Words that stand before the real program.
const PREFIXES: &[&str] = &[
    "npx",
    "bunx",
    "pnpx",
    "uvx",
    "cross-env",
    "env",
    "exec",
    "sudo",
    "time",
    "nohup",
    "then",
    "else",
    "do",
    "if",
    "!",
    "RUN",
    "CMD",
    "ENTRYPOINT",
    "--",
];
/// Programs whose next word is a script of the project or a program of a dependency.
const LAUNCHERS: &[&str] = &["npm", "yarn", "pnpm", "poetry", "uv", "pipenv", "pdm", "hatch"];
/// Options that make an interpreter load a module and use its exports.
const PRELOADS: &[&str] =
    &["-r", "--require", "--import", "--loader", "--experimental-loader", "--test-reporter"];

/// Whether a string in source code is more likely a command than a sentence.
pub fn looks_like_one(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_option =
        |word: &str| word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic);
    is_interpreter(first)
        || LAUNCHERS.contains(&first)
        || first == "npx"
        || (!text.contains('\n') && words.take(2).any(is_option))
}

/// A file of commands, one per line.
pub fn scan_script<'a>(text: &'a str, sink: Sink<'_, 'a>) {
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        // A Procfile or a Makefile puts a label first.
        let labelled = line.split_once(": ").filter(|(label, _)| !label.contains(' '));
        scan(labelled.map_or(line, |(_, command)| command).trim_start_matches(['@', '-']), sink);
    }
}

pub fn scan<'a>(text: &'a str, sink: Sink<'_, 'a>) {
    // A program can be given inline: `python -c "from app import seed; seed()"`, or a here-document.
    if text.contains("import ") || text.contains("require(") {
        code(text, sink);
        if text.starts_with("from ") || text.starts_with("import ") {
            return;
        }
    }
    let text = text
        .split_once(" -c ")
        .filter(|(_, inline)| inline.contains("import "))
        .map_or(text, |(command, _)| command);
    for (call, _) in text.split([' ', '.', ':', '"', '\'']).filter_map(|it| it.rsplit_once('(')) {
        identifiers(call).for_each(|name| sink(name, Form::Code));
    }
    for command in text.split(['&', '|', ';', '\n', '`']) {
        scan_one(command, sink);
    }
}

fn scan_one<'a>(command: &'a str, sink: Sink<'_, 'a>) {
    let mut expecting = Form::Program;
    let mut previous = "";
    for token in
        command.split([' ', '\t', '"', '\'', '\r']).filter(|token| !matches!(*token, "" | "[" | "]" | ","))
    {
        let is_option = token.starts_with('-');
        let is_assignment = token.split_once('=').is_some_and(|(name, _)| is_identifier(name));
        if is_option || is_assignment {
            let value = token.split_once('=').map_or("", |(_, value)| value);
            words(value).for_each(|word| sink(word, Form::Argument));
        } else if token.contains('*') {
            sink(token, Form::Argument);
        } else if is_interpreter(token) {
            sink(
                paths::file_name(token),
                if expecting == Form::Program { Form::Program } else { Form::Package },
            );
            expecting = Form::Script;
        } else if expecting == Form::Program && PREFIXES.contains(&token) {
            sink(token, Form::Package);
        } else if expecting == Form::Program {
            let is_path = token.contains('/') && !token.starts_with('@') && !token.contains("/.bin/");
            let program = if token.contains("/.bin/") { paths::file_name(token) } else { token };
            words(program).for_each(|word| sink(word, if is_path { Form::Script } else { Form::Program }));
            expecting = Form::Argument;
        } else if LAUNCHERS.contains(&previous) && token == "exec" {
            expecting = Form::Program;
        } else {
            let runs = expecting == Form::Script && !PRELOADS.contains(&previous);
            let is_script =
                runs && (previous == "-m" || super::is_source_path(token) || !previous.starts_with('-'));
            words(token).for_each(|word| sink(word, if is_script { Form::Script } else { Form::Argument }));
            // `tsx watch main.ts` and `bun run main.ts` put a verb first.
            if is_script && !matches!(token, "watch" | "run") {
                expecting = Form::Argument;
            }
        }
        previous = token;
    }
}

fn is_interpreter(word: &str) -> bool {
    let name = paths::file_name(word);
    INTERPRETERS.contains(&name) || name.starts_with("python3.")
}

#[cfg(test)]
mod tests {
    use super::super::collect;
    use super::*;

    #[test]
    fn programs_stand_behind_prefixes_and_operators() {
        let command = "cross-env CI=1 next build && npx prisma generate | tee log";
        assert_eq!(collect(command, scan, Form::Program), ["next", "prisma", "tee"]);
    }

    #[test]
    fn an_interpreter_runs_its_operand_but_not_its_options() {
        let command = "tsx --tsconfig app.json --import ./hooks.js watch src/main.ts data.js";
        assert_eq!(collect(command, scan, Form::Script), ["watch", "src/main.ts"]);
        assert_eq!(collect(r#"CMD ["python", "-m", "shop.worker"]"#, scan, Form::Script), ["shop.worker"]);
    }
}
