//! Keys and values in JSON, YAML, TOML, INI and the like.
//!
//! Settings are often templates or dialects that no parser accepts, and a file that is passed over
//! protects nothing. So this scanner goes by lines, and cannot fail.

use super::{Sink, Vocabulary, code, command, form_among, string_literal, words};
use crate::Form;

/// Keys whose values are commands.
const COMMAND_KEYS: &[&str] =
    &["run", "command", "commands", "cmd", "script", "entry", "entrypoint", "execstart"];
/// Keys whose values a compiler writes into the code.
const CODE_KEYS: &[&str] = &["jsxFactory", "jsxFragmentFactory"];
/// Keys whose values say which files to measure or to watch, and load none.
pub const FILTER_KEYS: &[&str] = &[
    "changes",
    "codeCoverageExclude",
    "collectCoverageFrom",
    "coveragePathIgnorePatterns",
    "mutate",
    "watchAdditionalPaths",
];
/// Keys whose values are for people.
const PROSE_KEYS: &[&str] = &["description", "summary", "title", "keywords", "classifiers"];

pub fn scan<'a>(known: &Vocabulary, text: &'a str, sink: Sink<'_, 'a>) {
    // The indentation of the command key whose block we are in.
    let mut command_block = None;
    // The paths under a workflow's `on` say when it runs, and load nothing.
    let (mut is_a_trigger, mut is_a_filter) = (false, false);
    let code_keys = Vec::from_iter(CODE_KEYS.iter().copied().filter(|key| text.contains(key)));
    for line in text.lines() {
        let content = line.trim();
        if content.is_empty() || content.starts_with(['#', ';']) || content.starts_with("//") {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        let content = content.strip_prefix("- ").unwrap_or(content);
        let content = content.split_once(" # ").map_or(content, |(before, _)| before);
        command_block = command_block.filter(|&outer| indent > outer);
        let (key, value) = split_key(content);
        is_a_trigger = if indent == 0 { key == "on" } else { is_a_trigger };
        if !key.is_empty() {
            is_a_filter =
                FILTER_KEYS.contains(&key) || is_a_trigger && matches!(key, "paths" | "paths-ignore");
        }
        if (is_a_filter || key == "key" && value.contains("hashFiles(")) && value.contains('*') {
            continue;
        }
        for after in code_keys.iter().filter_map(|key| Some(content.split_once(key)?.1)) {
            code(after.split(',').next().unwrap_or(after), sink);
        }
        let is_key = |keys: &[&str]| keys.iter().any(|it| key.eq_ignore_ascii_case(it));
        if is_key(COMMAND_KEYS) {
            command_block = command_block.or(Some(indent));
            command::scan(known, value, sink);
        } else if command_block.is_some() {
            command::scan(known, content, sink);
        } else if !is_key(PROSE_KEYS) {
            sink(key, Form::Key);
            scan_value(known, value, sink);
        }
    }
}

fn split_key(line: &str) -> (&str, &str) {
    let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    if let Some((key, rest)) = quoted {
        return rest.trim_start().strip_prefix([':', '=']).map_or(("", line), |value| (key, value));
    }
    let split = line
        .split_once(": ")
        .or_else(|| line.split_once('='))
        .or_else(|| Some((line.strip_suffix(':')?, "")));
    split
        .map(|(key, value)| (key.trim(), value))
        .filter(|(key, _)| !key.contains([' ', '"', '{']))
        .unwrap_or(("", line))
}

fn scan_value<'a>(known: &Vocabulary, value: &'a str, sink: Sink<'_, 'a>) {
    let quote = value.chars().find(|c| matches!(c, '"' | '\'')).unwrap_or('"');
    for (position, piece) in value.split(quote).enumerate() {
        let items: Vec<&str> = match position % 2 {
            1 => vec![piece],
            // A map may be written out on one line.
            _ if value.trim_start().starts_with(['{', '[']) => {
                piece.split([',', '[', ']', '{', '}', '=']).flat_map(|it| it.split(": ")).collect()
            }
            _ => piece.split([',', '[', ']', '{', '}', '=']).collect(),
        };
        for item in items.into_iter().map(str::trim).filter(|item| !item.is_empty()) {
            scan_string(known, item, sink);
        }
    }
}

/// One value of a setting. Unlike a string in code, it may hold a qualified name among other words.
pub fn scan_string<'a>(known: &Vocabulary, value: &'a str, sink: Sink<'_, 'a>) {
    string_literal(known, value, sink);
    if value.contains(char::is_whitespace) {
        let form = form_among(value);
        words(value).filter(|word| word.contains(['.', ':', '/'])).for_each(|word| sink(word, form));
    }
}

#[cfg(test)]
mod tests {
    use super::super::collect;
    use super::*;

    #[test]
    fn keys_and_values_count_and_comments_do_not() {
        let yaml = "# old: jobs.retire\nhandlers:\n  - class: app.log.Handler # not app.gone\n  plugins: [a-b, 'c']\n";
        let found = collect(yaml, scan, Form::String);
        assert_eq!(found, ["app.log.Handler", "a-b", "c"]);
        assert_eq!(collect(yaml, scan, Form::Key), ["handlers", "class", "plugins"]);
    }

    #[test]
    fn the_globs_of_a_trigger_are_left_out() {
        let yaml = "on:\n  push:\n    paths:\n      - 'web/**'\n  call:\n    default: 'all/*.js'\njobs:\n  files:\n    - 'jobs/*.js'\n";
        assert_eq!(collect(yaml, scan, Form::String), ["all/*.js", "jobs/*.js"]);
    }

    #[test]
    fn a_block_under_a_command_key_holds_commands() {
        let yaml = "steps:\n  - run: |\n      make\n      python tools/release.py\n  - name: python notes\n";
        assert_eq!(collect(yaml, scan, Form::Script).first(), Some(&"tools/release.py"));
    }
}
