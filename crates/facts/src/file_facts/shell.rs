//! Shell scripts, and the commands in workflows and Dockerfiles.

use arrears_ir::markers::Region;
use arrears_ir::text::shell::{self, Command};
use arrears_model::{FactKind, FileFact, paths};

use super::comments::SHELL;

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh"];
const INTERPRETERS: &[&str] = &["python", "python3", "perl", "ruby", "node"];

pub fn is_script(path: &str, text: &str) -> bool {
    let shebang = text.strip_prefix("#!").and_then(|it| it.lines().next());
    matches!(paths::extension(path), "sh" | "bash")
        || shebang.is_some_and(|line| line.split([' ', '/']).any(|it| SHELLS.contains(&it)))
}

pub fn read(text: &str) -> Vec<FileFact> {
    let commands = lines(text);
    let words = || {
        commands
            .iter()
            .map(|(_, code, _)| Vec::from_iter(code.split([' ', '\t', ';']).filter(|it| !it.is_empty())))
    };
    let has_e = |flag: &str| flag.starts_with('-') && !flag.starts_with("--") && flag.contains('e');
    let shebang = text.lines().next().filter(|it| it.starts_with("#!"));
    let handles_errors = shebang.is_some_and(|line| line.split(' ').any(has_e))
        || words().any(|line| {
            line.windows(2)
                .any(|pair| pair[0] == "set" && has_e(pair[1]) || pair[0] == "exit" && pair[1] != "0")
                || line.iter().any(|word| matches!(*word, "errexit" | "trap" | "||") || word.contains("$?"))
        });
    // What a script is read into, or defines for another, runs under that one's options.
    let is_command = |line: &Vec<&str>| {
        !line[0].contains('=')
            && !matches!(line[0], "echo" | "printf" | "export" | "then" | "else" | "fi" | "do" | "done" | "}")
    };
    let script = shebang.map(|line| {
        FileFact::new(
            1,
            line,
            FactKind::Script { commands: words().filter(is_command).count() as u32, handles_errors },
        )
    });
    script.into_iter().chain(piped_downloads(text, 1)).collect()
}

/// `first` is the line on which the text starts.
pub fn piped_downloads(text: &str, first: u32) -> Vec<FileFact> {
    if !text.contains("curl") && !text.contains("wget") {
        return Vec::new();
    }
    let piped = lines(text).into_iter().filter(|(_, code, written)| is_piped(code, written));
    piped.map(|(line, _, written)| FileFact::new(first + line, &written, FactKind::PipedDownload)).collect()
}

fn is_piped(code: &str, written: &str) -> bool {
    let runs = |command: Command, programs: &[&str]| {
        command.invocation().first().is_some_and(|it| programs.contains(&paths::file_name(it)))
    };
    let downloads = |command| runs(command, &["curl", "wget"]);
    let runs_input = |command: Command| match command.invocation()[..] {
        [_, ref options @ ..] if runs(command, SHELLS) => {
            options.first().is_none_or(|it| it.starts_with('-') && *it != "-c")
        }
        [_] | [_, "-", ..] => runs(command, INTERPRETERS),
        _ => false,
    };
    let is_substituted =
        ["<(", "$("].iter().flat_map(|open| written.split_once(open)).any(|(before, inside)| {
            shell::commands(inside).next().is_some_and(downloads)
                && shell::commands(before)
                    .last()
                    .is_some_and(|it| runs(it, SHELLS) || runs(it, &["source", "eval"]))
        });
    let code = code.replace(['(', ')'], ";");
    let commands = Vec::from_iter(shell::commands(&code));
    is_substituted
        || commands.windows(2).any(|it| it[0].end == Some('|') && downloads(it[0]) && runs_input(it[1]))
}

/// Each command line with its continuations: its offset in lines, its code without strings, and as it is written.
fn lines(text: &str) -> Vec<(u32, String, String)> {
    let (mut code, mut written) = (text.to_owned(), text.to_owned());
    for (span, region) in SHELL.regions(text) {
        let blank =
            String::from_iter(text[span.clone()].bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }));
        code.replace_range(span.clone(), &blank);
        if region != Region::String || blank.contains('\n') {
            written.replace_range(span, &blank);
        }
    }
    let (mut commands, mut is_continued) = (Vec::<(u32, String, String)>::new(), false);
    for ((code, written), line) in
        code.lines().zip(written.lines()).zip(0..).filter(|((code, _), _)| !code.trim().is_empty())
    {
        let [own_code, own_written] = [code, written].map(|it| it.trim().trim_end_matches('\\').trim_end());
        match commands.last_mut().filter(|_| is_continued) {
            Some((_, code, written)) => [(code, own_code), (written, own_written)]
                .into_iter()
                .for_each(|(all, more)| all.extend([" ", more])),
            None => commands.push((line, own_code.to_owned(), own_written.to_owned())),
        }
        is_continued = code.trim_end().ends_with(['\\', '|']);
    }
    commands.retain(|(_, code, _)| code.contains(|it| !matches!(it, ' ' | '\t' | ';')));
    commands
}
