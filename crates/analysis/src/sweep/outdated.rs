//! Source 4: pages and samples that still give a removed name or a changed default, and catalogues that lack a new key.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Factor, File, FileDiff, FileTraits, FollowUpKind, Lexeme, paths};
use rayon::prelude::*;

use super::{Found, Harvest, Work, effort, is_changelog, is_page, names};

/// A page with such a word in its path records its time.
const RECORDS: &[&str] =
    &["adr", "blog", "decisions", "migration", "plans", "posts", "report", "rfcs", "upgrade", "upgrading"];
/// A line with such a word tells of the past on purpose.
const HINDSIGHT: &[&str] =
    &["deprecat", "former", "legacy", "no longer", "previously", "removed", "renamed", "replace"];
/// How far below its name a page may give a default.
const LINES_BELOW: usize = 12;

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    missing_translations(work, harvest);
    let is_code = |it: &&FileDiff| {
        let file = work.after.file_at(&it.path).or_else(|| work.before.file_at(&it.path));
        file.is_some_and(|it| is_product(it) && (it.language.is_some() || it.other_language.is_some()))
    };
    let code = Vec::from_iter(work.diff.iter().filter(is_code));
    let (mut gone, defaults) =
        (removed_names(work, &code), Vec::from_iter(code.iter().flat_map(|it| changed_defaults(it))));
    if gone.is_empty() && defaults.is_empty() {
        return;
    }
    let (files, read) = (&work.after.files, work.read);
    let is_read =
        |it: &&File| it.traits.intersects(FileTraits::PARSED | FileTraits::SEARCHED) && !it.is_test();
    let texts: Vec<_> =
        files.par_iter().filter(is_read).filter_map(|it| Some((it, read(&it.path)?))).collect();
    let (papers, others): (Vec<_>, Vec<_>) =
        texts.iter().partition(|it| is_page(&it.0.path) || is_sample(&it.0.path));
    // Compose files and the like pass a setting on, which is no sign that anything reads it.
    let is_reader = |file: &File| {
        file.language.is_some() || file.other_language.is_some() || !file.path.contains("compose")
    };
    let present: Vec<_> = others
        .par_iter()
        .filter(|it| is_reader(it.0))
        .flat_map_iter(|it| names_in(&it.1).filter(|it| gone.contains_key(it)))
        .collect();
    present.iter().for_each(|it| _ = gone.remove(it));
    for (file, text) in papers.into_iter().filter(|it| is_current(work, it.0)) {
        stale_names(work, &file.path, text, &gone, harvest);
        defaults.iter().for_each(|it| stale_default(work, &file.path, text, it, harvest));
    }
}

fn missing_translations(work: &Work, harvest: &mut Harvest) {
    let (facts, mut by_file) = (work.after, BTreeMap::<_, Vec<_>>::new());
    let is_new = |key: &str| work.before.missing_messages.iter().all(|it| it.key != key);
    for message in
        facts.missing_messages.iter().filter(|it| is_new(&it.key) && is_product(facts.file(it.at.file)))
    {
        by_file.entry(message.at.file).or_default().push(message);
    }
    for (file, messages) in by_file {
        let (keys, catalogue) = (
            BTreeSet::from_iter(messages.iter().map(|it| it.key.as_str())),
            &facts.file(messages[0].catalogue).path,
        );
        let found = Found {
            kind: FollowUpKind::MissingTranslation,
            path: &facts.file(file).path,
            line: Some(messages[0].at.line),
            key: &Vec::from_iter(keys.iter().copied()).join("\n"),
            title: format!("Add {} to `{}`", names(&keys), paths::file_name(catalogue)),
            evidence: format!(
                "The code asks for a translation that neither {catalogue} nor any other catalogue has."
            ),
            finish_line: "The source locale has each key that the file asks for.".to_owned(),
            risk: Factor::new(3, "users would see the key instead of its text"),
            cheapness: effort(keys.len(), "entry"),
        };
        harvest.add(work, found);
    }
}

fn is_product(file: &File) -> bool {
    file.traits.contains(FileTraits::MAINTAINED) && !file.is_test()
}

fn is_sample(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_marked =
        name.split(['.', '-', '_']).any(|it| ["dist", "example", "sample", "template"].contains(&it));
    is_marked
        && ["cfg", "conf", "env", "ini", "properties", "toml", "yaml", "yml"]
            .iter()
            .any(|it| name.split('.').any(|part| part == *it))
}

fn is_current(work: &Work, file: &File) -> bool {
    file.traits.contains(FileTraits::MAINTAINED)
        && !is_changelog(&file.path)
        && !work.papers.contains(&file.path.as_str())
        && !file.path.to_lowercase().split(['/', '.', '-', '_']).any(|it| RECORDS.contains(&it))
}

/// Runs of letters, digits and `_`, and options with their dashes.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '-');
    runs.flat_map(|it| it.split(move |letter| letter == '-' && !it.starts_with("--")))
        .filter(|it| it.len() > 3)
}

/// `MAX_SIZE` or `--max-size`.
fn is_setting(name: &str) -> bool {
    name.strip_prefix("--").is_some_and(|it| it.starts_with(char::is_lowercase))
        || name.trim_matches('_').contains('_')
            && !name.contains(char::is_lowercase)
            && name.starts_with(char::is_alphabetic)
}

/// The settings on removed lines, and the declarations with a name of several words, each with its file.
fn removed_names<'a>(work: &Work<'a>, code: &[&'a FileDiff]) -> BTreeMap<&'a str, &'a str> {
    let mut all = BTreeMap::new();
    for diff in code {
        let file = diff.old_path.as_ref().and_then(|it| work.before.file_at(it));
        let declared = BTreeSet::from_iter(
            file.into_iter().flat_map(File::symbol_ids).map(|it| work.before.symbol(it).name.as_str()),
        );
        let lines =
            diff.before.lines().zip(1..).filter(|it| diff.hunks.iter().any(|hunk| hunk.old.contains(&it.1)));
        for (line, _) in lines {
            let is_compound = |name: &str| arrears_model::wording::words_of(name).len() > 1;
            let is_key = |name: &str| {
                name.contains('_') && ["\"", "'"].iter().any(|it| line.contains(&format!("{it}{name}{it}")))
            };
            let own = names_in(line)
                .filter(|it| is_setting(it) || is_compound(it) && (declared.contains(it) || is_key(it)));
            all.extend(own.map(|it| (it, diff.path.as_str())));
        }
    }
    all
}

fn stale_names(work: &Work, path: &str, text: &str, gone: &BTreeMap<&str, &str>, harvest: &mut Harvest) {
    let is_told = |line: &str, at| {
        work.diff_of(path).is_some_and(|it| it.adds(at))
            || HINDSIGHT.iter().any(|it| line.to_lowercase().contains(it))
    };
    let mentions = text.lines().zip(1..).flat_map(|(line, at)| {
        names_in(line).filter(|it| gone.contains_key(it)).map(move |it| (it, line, at))
    });
    let (told, stale): (Vec<_>, Vec<_>) = mentions.partition(|&(_, line, at)| is_told(line, at));
    let stale = Vec::from_iter(stale.into_iter().filter(|it| told.iter().all(|other| other.0 != it.0)));
    let Some(&(first, _, line)) = stale.first() else { return };
    let all = BTreeSet::from_iter(stale.iter().map(|it| it.0));
    let found = Found {
        kind: FollowUpKind::StaleName,
        path,
        line: Some(line),
        key: &Vec::from_iter(all.iter().copied()).join("\n"),
        title: format!("Update {} in `{}`", names(&all), paths::file_name(path)),
        evidence: format!(
            "The change takes `{first}` out of {}, and no other code has that name. This file still gives it.",
            gone[first]
        ),
        finish_line: "The file gives only names that the code has.".to_owned(),
        risk: Factor::new(if is_setting(first) { 3 } else { 2 }, "whoever follows it gets no effect"),
        cheapness: effort(all.len(), "edit"),
    };
    harvest.add(work, found);
}

struct Changed<'a> {
    /// Those that stand on its line, or name the declaration there.
    names: Vec<&'a str>,
    old: &'a str,
    new: &'a str,
    path: &'a str,
    line: u32,
}

/// The lines on which one value is all that changed.
fn changed_defaults(diff: &FileDiff) -> Vec<Changed<'_>> {
    let [before, after] = [&diff.before, &diff.after].map(|it| Vec::from_iter(it.lines()));
    let pairs = diff
        .hunks
        .iter()
        .filter(|it| it.old.len() == it.new.len())
        .flat_map(|it| it.old.clone().zip(it.new.clone()));
    let changed = |(from, line): (u32, u32)| {
        let [one, other] = [before[from as usize - 1], after[line as usize - 1]].map(Lexeme::all);
        let differing = Vec::from_iter(one.iter().zip(&other).filter(|it| it.0 != it.1));
        let [(&old, &new)] = differing[..] else { return None };
        let (old, new) = (value(old).filter(|_| one.len() == other.len())?, value(new)?);
        // A call that is laid out over several lines has its name above.
        let is_argument = after[line as usize - 1].trim_end().ends_with(',') && other.len() <= 4
            || after[line as usize - 1].contains("default");
        let near = after[..line as usize].iter().rev().take(if is_argument { 3 } else { 1 });
        let mut named = near.map(|text| {
            Vec::from_iter(names_in(text).filter(|it| {
                ![old, new].contains(it)
                    && (is_setting(it) || it.contains('_') || arrears_model::wording::words_of(it).len() > 1)
            }))
        });
        Some(Changed { names: named.find(|it| !it.is_empty())?, old, new, path: &diff.path, line })
    };
    pairs.filter_map(changed).collect()
}

/// A number, a truth value or a short string, without its quotes.
fn value(lexeme: Lexeme<'_>) -> Option<&str> {
    match lexeme {
        Lexeme::Text(text) => Some(text.trim_matches(['"', '\'', '`']))
            .filter(|it| !it.is_empty() && !it.contains(' ') && !is_setting(it)),
        Lexeme::Word(word) => (word.starts_with(char::is_numeric)
            || ["true", "false"].contains(&word.to_lowercase().as_str()))
        .then_some(word),
        Lexeme::Sign(_) => None,
    }
}

fn stale_default(work: &Work, path: &str, text: &str, default: &Changed, harvest: &mut Harvest) {
    let Changed { old, new, .. } = *default;
    let gives = |line: &str, value: &str| {
        let (line, value) = (line.to_lowercase(), value.to_lowercase());
        let goes_on = |it: char| it.is_alphanumeric() || it == '_';
        line.match_indices(&value).any(|(at, _)| {
            let (before, after) = (&line[..at], &line[at + value.len()..]);
            !before.ends_with(|it| goes_on(it) || it == '.')
                && !after.trim_start_matches('.').starts_with(goes_on)
        })
    };
    let lines = Vec::from_iter(text.lines());
    let named =
        |line: &str| names_in(line).find_map(|name| default.names.iter().copied().find(|it| *it == name));
    let stale =
        lines.iter().enumerate().filter_map(|(at, line)| Some((at, named(line)?))).find_map(|(at, name)| {
            // What is said of a setting ends where the next one, or the next section, starts.
            let is_about_it = |line: &&&str| {
                !line.starts_with(['#', '|'])
                    && !line.starts_with("- ")
                    && names_in(line).next().is_none_or(|it| !is_setting(it) || it == name)
            };
            let below = lines[at + 1..].iter().take(LINES_BELOW).take_while(is_about_it);
            let section = Vec::from_iter(lines[at..=at].iter().chain(below.filter(|_| !is_sample(path))));
            let states = |(offset, line): &(usize, &&&str)| {
                let is_entry = *offset == 0 && (line.starts_with('|') || is_sample(path));
                gives(line, old) && (is_entry || line.to_lowercase().contains("default"))
            };
            let (offset, _) = section.iter().enumerate().find(states).filter(|(_, line)| {
                !gives(line, new)
                    || ["true", "false"].contains(&new.to_lowercase().as_str())
                        && line.to_lowercase().rsplit("default").next().is_some_and(|it| !gives(it, new))
            })?;
            Some(((at + offset + 1) as u32, name))
        });
    let Some((line, name)) = stale.filter(|it| work.diff_of(path).is_none_or(|diff| !diff.adds(it.0))) else {
        return;
    };
    let found = Found {
        kind: FollowUpKind::StaleDefault,
        path,
        line: Some(line),
        key: name,
        title: format!("Update the default of `{name}` in `{}`", paths::file_name(path)),
        evidence: format!(
            "The change turns `{old}` into `{new}` at {}:{}. This file still gives `{old}`.",
            default.path, default.line
        ),
        finish_line: "The file gives the value that the code has.".to_owned(),
        risk: Factor::new(2, "readers will count on the old value"),
        cheapness: Factor::new(3, "it takes one word"),
    };
    harvest.add(work, found);
}
