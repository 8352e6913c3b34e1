//! Adds the examples in `examples.txt` to the help of each command.

use clap::Command;
use clap::builder::Styles;

const SHOWN: usize = 6;

/// Each command line, with what it does.
fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("examples.txt").lines().filter_map(|line| line.split_once(" | "))
}

/// `path` is what is typed to reach the command. A group shows the examples of its members.
pub fn add_to(command: Command, path: &str) -> Command {
    let own = all()
        .filter(|(line, _)| line.strip_prefix(path).is_some_and(|it| it.is_empty() || it.starts_with(' ')));
    let lines = String::from_iter(own.take(SHOWN).map(|(line, what)| format!("\n  # {what}\n  {line}\n")));
    let heading = *Styles::default().get_header();
    let rest = command.get_after_help().map(|it| format!("\n{it}")).unwrap_or_default();
    command
        .after_help(format!("{heading}Examples:{heading:#}{lines}{rest}").trim_end().to_owned())
        .mut_subcommands(|it| {
            let path = format!("{path} {}", it.get_name());
            add_to(it, &path)
        })
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::args::Cli;

    #[test]
    fn each_example_parses() {
        for (line, _) in all() {
            let split = |(at, part): (usize, &'static str)| {
                if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
            };
            let parsed = Cli::try_parse_from(line.split('"').enumerate().flat_map(split));
            assert_eq!(parsed.err().map(|it| it.to_string()), None, "{line}");
        }
    }

    #[test]
    fn each_command_has_one() {
        let mut pending = vec![add_to(Cli::command(), "arrears")];
        while let Some(command) = pending.pop() {
            assert!(command.get_after_help().unwrap().to_string().contains("\n  arrears"), "{command}");
            pending.extend(command.get_subcommands().cloned());
        }
    }
}
