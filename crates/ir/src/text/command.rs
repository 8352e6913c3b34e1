//! Shell-like commands: package scripts, CI steps, Makefiles, Dockerfiles and Procfiles.

use arrears_model::paths;

use super::shell::{self, Command};
use super::{Sink, Vocabulary, code, identifiers, words};
use crate::Form;

const FILE_COMMANDS: &[&str] =
    &["ADD", "COPY", "WORKDIR", "cd", "chmod", "chown", "cp", "ls", "mkdir", "mv", "rm"];
/// Options that make an interpreter load a module and use its exports.
const PRELOADS: &[&str] =
    &["-r", "--require", "--import", "--loader", "--experimental-loader", "--test-reporter"];

/// Whether a string in source code is more likely a command than a sentence.
pub fn looks_like_one(known: &Vocabulary, text: &str) -> bool {
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_option =
        |word: &str| word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic);
    known.is_interpreter(first)
        || known.launchers.contains(&first)
        || known.runners.contains(&first)
        || (!text.contains('\n') && words.take(2).any(is_option))
}

/// A file of commands, one per line.
pub fn scan_script<'a>(known: &Vocabulary, text: &'a str, sink: Sink<'_, 'a>) {
    let mut first = Form::Program;
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        // A Procfile or a Makefile puts a label first.
        let labelled = line.split_once(": ").filter(|(label, _)| !label.contains(' '));
        let command = labelled.map_or(line, |(_, command)| command);
        scan_from(
            known,
            if first == Form::Program { command.trim_start_matches(['@', '-']) } else { command },
            first,
            sink,
        );
        // After a backslash, the last command goes on.
        let last =
            line.strip_suffix('\\').and_then(|it| shell::commands(it).last()).filter(|it| it.end.is_none());
        let program = last.and_then(|it| it.invocation().last().copied());
        let runs_next = |it: &str| {
            known.is_interpreter(it) || known.runners.contains(&it) || known.launchers.contains(&it)
        };
        first = if program.is_some_and(|it| !runs_next(it)) { Form::Argument } else { Form::Program };
    }
}

pub fn scan<'a>(known: &Vocabulary, text: &'a str, sink: Sink<'_, 'a>) {
    scan_from(known, text, Form::Program, sink);
}

/// `first` is the form of the first word.
fn scan_from<'a>(known: &Vocabulary, text: &'a str, mut first: Form, sink: Sink<'_, 'a>) {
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
    for command in shell::commands(text) {
        scan_one(known, command, std::mem::replace(&mut first, Form::Program), sink);
    }
}

fn scan_one<'a>(known: &Vocabulary, command: Command<'a>, mut expecting: Form, sink: Sink<'_, 'a>) {
    let mut previous = "";
    let mut program = command.words().filter(|it| !shell::is_prefix(it)).take(1);
    let handles_files = expecting == Form::Program && program.any(|it| FILE_COMMANDS.contains(&it));
    for token in command.words() {
        // A folder that is written to, copied or entered is not loaded.
        let is_place = handles_files
            && expecting == Form::Argument
            && token.contains('/')
            && !token.contains(['*', '='])
            && !known.is_source_path(token);
        if is_place || matches!(previous, "--out-dir" | "--outdir" | "--outDir" | "--output-dir") {
            words(token).for_each(|word| sink(word, Form::Replaced));
        } else if shell::is_setting(token) {
            let value = token.split_once('=').map_or("", |(_, value)| value);
            words(value).for_each(|word| sink(word, Form::Argument));
        } else if token.contains('*') {
            sink(token, Form::Argument);
        } else if known.is_interpreter(token) {
            sink(
                paths::file_name(token),
                if expecting == Form::Program { Form::Program } else { Form::Package },
            );
            expecting = Form::Script;
        } else if expecting == Form::Program && (shell::is_prefix(token) || known.runners.contains(&token)) {
            sink(token, Form::Package);
        } else if expecting == Form::Program {
            let is_path = token.contains('/') && !token.starts_with('@') && !token.contains("/.bin/");
            let program = if token.contains("/.bin/") { paths::file_name(token) } else { token };
            words(program).for_each(|word| sink(word, if is_path { Form::Script } else { Form::Program }));
            expecting = Form::Argument;
        } else if known.launchers.contains(&previous) && token == "exec" {
            expecting = Form::Program;
        } else {
            let runs = expecting == Form::Script && !PRELOADS.contains(&previous);
            let is_script =
                runs && (previous == "-m" || known.is_source_path(token) || !previous.starts_with('-'));
            words(token).for_each(|word| sink(word, if is_script { Form::Script } else { Form::Argument }));
            // `tsx watch main.ts` and `bun run main.ts` put a verb first.
            if is_script && !matches!(token, "watch" | "run") {
                expecting = Form::Argument;
            }
        }
        previous = token;
    }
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
