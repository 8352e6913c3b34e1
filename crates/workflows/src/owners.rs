//! Who owns a file, according to CODEOWNERS.

use std::collections::{BTreeMap, BTreeSet};

use arrears_vfs::Snapshot;
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{Error, Result};

/// In order of precedence.
const LOCATIONS: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

#[derive(Default)]
pub(crate) struct Owners {
    /// `None` if the repository has no CODEOWNERS.
    file: Option<&'static str>,
    globs: GlobSet,
    /// One for each of `globs`.
    rules: Vec<Rule>,
}

#[derive(Clone)]
struct Rule {
    /// 0 above the first heading.
    section: usize,
    is_exclusion: bool,
    owners: Vec<String>,
}

impl Owners {
    pub fn load(snapshot: &Snapshot) -> Result<Self> {
        let found = LOCATIONS.into_iter().find_map(|file| Some((file, snapshot.read_text(file)?)));
        found.map_or_else(|| Ok(Self::default()), |(file, text)| Self::parse(file, &text))
    }

    fn parse(file: &'static str, text: &str) -> Result<Self> {
        let (mut globs, mut rules) = (GlobSetBuilder::new(), Vec::new());
        let (mut sections, mut section, mut section_owners) = (BTreeMap::new(), 0, Vec::new());
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some((name, rest)) = heading(line) {
                let next = sections.len() + 1;
                section = *sections.entry(name.to_lowercase()).or_insert(next);
                section_owners = owner_names(rest);
                continue;
            }
            let excluded = line.strip_prefix('!');
            // GitHub has no exclusions, and skips such a line.
            if excluded.is_some() && file.starts_with(".github/") {
                continue;
            }
            let (pattern, rest) = split_pattern(excluded.unwrap_or(line));
            let owners = Some(owner_names(rest)).filter(|owners| !owners.is_empty());
            let owners = owners.unwrap_or_else(|| section_owners.clone());
            let rule = Rule { section, is_exclusion: excluded.is_some(), owners };
            for glob in globs_for(pattern) {
                globs.add(glob);
                rules.push(rule.clone());
            }
        }
        let globs = globs.build().map_err(|error| {
            Error::new(format!("Cannot use the patterns in {file}: {error}."), "Simplify them.")
        })?;
        Ok(Self { file: Some(file), globs, rules })
    }

    /// Those of every section. In each, the last matching line wins, unless any line excludes the path.
    pub fn of(&self, path: &str) -> Vec<&String> {
        let mut winners = BTreeMap::<usize, &Rule>::new();
        for rule in self.globs.matches(path).into_iter().map(|it| &self.rules[it]) {
            if winners.get(&rule.section).is_none_or(|it| !it.is_exclusion) {
                winners.insert(rule.section, rule);
            }
        }
        winners.into_values().filter(|it| !it.is_exclusion).flat_map(|it| &it.owners).collect()
    }

    /// The owner that a user means by `name`, as CODEOWNERS spells it.
    pub fn find(&self, name: &str) -> Result<String> {
        let Some(file) = self.file else {
            return Err(Error::new(
                "`--owner` needs a CODEOWNERS file, and the repository has none.",
                format!("Leave out `--owner`, or add one of {}.", LOCATIONS.join(", ")),
            ));
        };
        let known: BTreeSet<&str> = self.rules.iter().flat_map(|it| &it.owners).map(String::as_str).collect();
        if let Some(&owner) = known.iter().find(|owner| is_same_owner(owner, name)) {
            return Ok(owner.to_owned());
        }
        let mut nearest = Vec::from_iter(known);
        nearest.sort_by_cached_key(|owner| strsim::levenshtein(owner, name));
        nearest.truncate(10);
        let remedy = match nearest.as_slice() {
            [] => format!("Leave out `--owner`, or name some owners in {file}."),
            _ => format!("Use one that it names, such as {}.", nearest.join(", ")),
        };
        Err(Error::new(format!("{file} names no owner `{name}`."), remedy))
    }
}

pub(crate) fn is_same_owner(a: &str, b: &str) -> bool {
    a.trim_start_matches('@').eq_ignore_ascii_case(b.trim_start_matches('@'))
}

/// The name in a GitLab heading such as `^[Docs][2]`, and what follows it. A path such as `[id]/page.tsx` is none.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start_matches('^').strip_prefix('[')?.split_once(']')?;
    (rest.is_empty() || rest.starts_with([' ', '\t', '['])).then_some((name, rest))
}

/// Splits at the first space that no backslash escapes.
fn split_pattern(line: &str) -> (&str, &str) {
    let mut spaces = line.match_indices([' ', '\t']).map(|(at, _)| at);
    line.split_at(spaces.find(|&at| !line[..at].ends_with('\\')).unwrap_or(line.len()))
}

fn owner_names(text: &str) -> Vec<String> {
    let words = text.split_whitespace().take_while(|word| !word.starts_with('#'));
    words.filter(|word| word.contains('@')).map(str::to_owned).collect()
}

/// The rules are those of `.gitignore`, except that `docs/*` stops at the first level and brackets
/// are literal. A pattern that makes no sense is skipped, as GitHub skips it.
fn globs_for(pattern: &str) -> impl Iterator<Item = Glob> {
    let anchored = pattern.trim_end_matches('/').contains('/');
    let mut base = String::from(if anchored { "" } else { "**/" });
    for character in pattern.trim_matches('/').chars() {
        if "[]{}".contains(character) && !base.ends_with('\\') {
            base.push('\\');
        }
        base.push(character);
    }
    let contents = (!pattern.ends_with("/*")).then(|| format!("{}/**", base.trim_end_matches('/')));
    let itself = (!pattern.ends_with('/')).then_some(base);
    let compile =
        |glob: String| GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build().ok();
    [itself, contents].into_iter().flatten().filter_map(compile)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_owners(text: &str, expected: &[(&str, &str)]) {
        let owners = Owners::parse("CODEOWNERS", text).unwrap();
        for (path, names) in expected {
            assert_eq!(owners.of(path), Vec::from_iter(names.split_whitespace()), "{path}");
        }
    }

    #[test]
    fn the_last_matching_line_wins() {
        assert_owners(
            "* @all\r\n*.py @py a@example.com # not @them\r\n/api/ @api\r\n/api/free\r\n# /api/ @nobody",
            &[
                ("a/b.ts", "@all"),
                ("a/api/b.py", "@py a@example.com"),
                ("api/v1/b.py", "@api"),
                ("api/free/b.py", ""),
            ],
        );
    }

    #[test]
    fn patterns_mean_what_they_mean_on_github() {
        assert_owners(
            "docs/* @docs\nlogs/ @logs\n[id]/page.tsx @route\nmy\\ app @app\n**/gen @gen",
            &[
                ("docs/a.py", "@docs"),
                ("docs/deep/a.py", ""),
                ("a/logs/b.py", "@logs"),
                ("logs", ""),
                ("[id]/page.tsx", "@route"),
                ("i/page.tsx", ""),
                ("my app/a.py", "@app"),
                ("a/gen/b/c.py", "@gen"),
            ],
        );
    }

    #[test]
    fn a_gitlab_section_lends_its_owners() {
        assert_owners(
            "^[Web app][2] @web\nsrc/\nsrc/db/ @db\n[Other]\nlib/",
            &[("src/a.ts", "@web"), ("src/db/a.ts", "@db"), ("lib/a.ts", "")],
        );
    }

    #[test]
    fn each_gitlab_section_has_its_say_and_those_of_one_name_are_one() {
        assert_owners(
            "* @all\n[Web] @web\nsrc/\n[Data]\n*.sql @data\n[WEB]\nsrc/db/ @db",
            &[("a.ts", "@all"), ("src/a.ts", "@all @web"), ("src/db/a.sql", "@all @db @data")],
        );
    }

    #[test]
    fn an_exclusion_holds_for_its_whole_section_and_no_other() {
        assert_owners(
            "* @all\n!*.rb\nlib/ @lib\n[Ruby] @ruby\n*.rb\n!/config/",
            &[("lib/a.ts", "@lib"), ("lib/a.rb", "@ruby"), ("config/a.rb", ""), ("config/a.ts", "@all")],
        );
        assert_eq!(Owners::parse(".github/CODEOWNERS", "* @all\n!*.rb").unwrap().of("a.rb"), ["@all"]);
    }

    #[test]
    fn an_owner_is_found_in_any_case_with_or_without_the_at_sign() {
        let owners = Owners::parse("CODEOWNERS", "a @Acme/Web\nb @acme/db").unwrap();
        assert_eq!(owners.find("acme/web").unwrap(), "@Acme/Web");
        assert_eq!(
            owners.find("@acme/dbs").unwrap_err().remedy,
            "Use one that it names, such as @acme/db, @Acme/Web."
        );
    }
}
