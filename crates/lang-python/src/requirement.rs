//! Requirements, and their ranges of versions.
//!
//! Only the name and the range are read, and leniently. A strict PEP 508 parser refuses lines that pip takes,
//! and a dependency that is lost hides the framework that keeps code alive.

use arrears_ir::manifest::{Declared, Purpose};
use arrears_model::version_numbers;

/// The name that opens a requirement such as `PyYAML[extra]>=6`.
pub fn requirement_name(requirement: &str) -> Option<&str> {
    let requirement = requirement.trim();
    let end = requirement
        .find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '.'))
        .unwrap_or(requirement.len());
    let (name, rest) = requirement.split_at(end);
    let is_location = rest.starts_with(['+', ':', '/']) || name.ends_with(".whl");
    let rest = rest.trim_start();
    let is_other_language = rest.starts_with(char::is_alphanumeric) || rest.starts_with("=>");
    (name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !is_location && !is_other_language)
        .then_some(name)
}

/// A requirement such as `PyYAML[extra]>=6; os_name == "nt"`, which stands on `line`.
pub fn requirement(text: &str, line: u32, purpose: Purpose) -> Option<Declared> {
    let name = requirement_name(text)?;
    let rest = text.trim()[name.len()..].split(" #").next().unwrap_or_default();
    let (range, condition) = rest.split_once(';').unwrap_or((rest, ""));
    let range = range.rsplit(']').next().and_then(|it| it.split(" --").next()).filter(|it| !it.contains('@'));
    let declared =
        Declared::new(name, line, purpose).allowing(range.map(|it| it.trim_matches([' ', '(', ')', '\\'])));
    Some(Declared { is_conditional: !condition.is_empty(), ..declared })
}

pub fn allows(range: &str, version: &str) -> Option<bool> {
    let version = version.parse().ok()?;
    let choices = range.split('|').filter(|it| !it.is_empty() || range.is_empty());
    let each = choices
        .map(|it| Some(standard(it)?.parse::<pep440_rs::VersionSpecifiers>().ok()?.contains(&version)));
    Some(each.collect::<Option<Vec<_>>>()?.contains(&true))
}

/// Poetry's `^1.2`, `~1.2`, `1.2` and `*`, as PEP 440 spells them.
fn standard(range: &str) -> Option<String> {
    let clause = |text: &str| {
        let version = text.trim_start_matches(['^', '~']);
        let numbers = version_numbers(version);
        let kept = match text.chars().next()? {
            '^' => numbers.iter().position(|&it| it > 0).unwrap_or(numbers.len().checked_sub(1)?),
            '~' if !text.starts_with("~=") => numbers.len().min(2).checked_sub(1)?,
            '0'..='9' => return Some(format!("=={text}")),
            _ => return Some(text.to_owned()),
        };
        let next = numbers[..kept].iter().map(|it| format!("{it}.")).collect::<String>()
            + &numbers[kept].checked_add(1)?.to_string();
        Some(format!(">={version},<{next}"))
    };
    let clauses = range.split(',').map(str::trim).filter(|it| !matches!(*it, "" | "*"));
    Some(clauses.map(clause).collect::<Option<Vec<_>>>()?.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_named_requirement_has_a_name() {
        let lines = [
            "PyYAML[c]>=6 # x",
            "a.b @ https://e.org/a.zip",
            "-r base.txt",
            "git+https://e.org/a",
            "./lib",
            "# x",
        ];
        assert_eq!(lines.map(requirement_name), [Some("PyYAML"), Some("a.b"), None, None, None, None]);
    }
}
