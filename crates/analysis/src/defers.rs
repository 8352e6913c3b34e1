//! Whether the time has come for a shortcut that is marked `defer: <ceiling>, <trigger>`.

use std::collections::BTreeSet;

use arrears_model::wording::count;
use arrears_model::{DeferState, Deferral, EdgeKind, FactKind, Facts, FileId, Lock, SignalKind, paths};
use jiff::civil::Date;

use arrears_model::version_numbers as numbers;

struct Marker<'a> {
    facts: &'a Facts,
    file: FileId,
    line: u32,
    today: Date,
}

/// Whether a condition holds, if that can be known, and what was measured.
type Outcome = (Option<bool>, String);

/// The facts need their file facts.
pub fn defers(facts: &Facts, today: Date) -> Vec<Deferral> {
    let markers = facts.file_facts.iter().filter(|it| it.1.what == FactKind::Marker(SignalKind::Defer));
    let evaluate = |(file, file_fact): &(FileId, arrears_model::FileFact)| {
        let (ceiling, trigger) = parts(file_fact.text.trim_start_matches("defer:"));
        let marker = Marker { facts, file: *file, line: file_fact.line, today };
        let outcomes =
            Vec::from_iter([ceiling].into_iter().chain(trigger).filter_map(|it| marker.evaluate(it)));
        let state = match () {
            _ if trigger.is_none() => DeferState::NoTrigger,
            _ if outcomes.iter().any(|it| it.0 == Some(true)) => DeferState::Due,
            _ if outcomes.is_empty() || outcomes.iter().any(|it| it.0.is_none()) => DeferState::NeedsHuman,
            _ => DeferState::Waiting,
        };
        Deferral {
            path: facts.file(*file).path.clone(),
            line: file_fact.line,
            ceiling: ceiling.to_owned(),
            trigger: trigger.map(str::to_owned),
            state,
            evidence: outcomes.into_iter().map(|it| it.1).collect(),
        }
    };
    markers.map(evaluate).collect()
}

/// The first comma parts them, unless it is in brackets or in a number.
fn parts(text: &str) -> (&str, Option<&str>) {
    let is_between = |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let is_in_number = before.ends_with(|it: char| it.is_ascii_digit())
            && after.starts_with(|it: char| it.is_ascii_digit());
        !is_in_number && before.matches('(').count() <= before.matches(')').count()
    };
    let comma = text.match_indices(',').map(|it| it.0).find(is_between);
    comma.map_or((text.trim(), None), |at| {
        (text[..at].trim(), Some(text[at + 1..].trim()).filter(|it| !it.is_empty()))
    })
}

impl Marker<'_> {
    /// `None` for prose.
    fn evaluate(&self, part: &str) -> Option<Outcome> {
        let spaced = part.trim_end_matches('.').replace('`', "").replace('>', " > ").replace(" > =", " >= ");
        let limit = |text: &str| text.replace([',', '_'], "").parse::<usize>().ok();
        Some(match Vec::from_iter(spaced.split_whitespace())[..] {
            ["after", date] if date.starts_with(|it: char| it.is_ascii_digit()) && date.contains('-') => {
                match date.parse::<Date>() {
                    Ok(date) => (Some(self.today > date), format!("Today is {}.", self.today)),
                    Err(_) => (None, format!("`{date}` is not a date.")),
                }
            }
            ["lines", ">", most] => self.lines(limit(most)?),
            ["callers", ">", most] => self.callers(limit(most)?),
            ["exists", path] => self.exists(path),
            ["dependency", name, ">=", least] => self.dependency(name, least),
            _ => return None,
        })
    }

    fn lines(&self, most: usize) -> Outcome {
        let lines = self.facts.file(self.file).lines as usize;
        (Some(lines > most), format!("The file has {}.", count(lines, "line")))
    }

    /// Of the declaration that the marker stands just above, or else in.
    fn callers(&self, most: usize) -> Outcome {
        let facts = self.facts;
        let own = || facts.file(self.file).symbol_ids().map(|it| (it, facts.symbol(it).extent));
        let below = own().find(|(_, it)| it.start_line == self.line + 1);
        let around = || own().filter(|(_, it)| (it.start_line..=it.end_line).contains(&self.line)).last();
        let Some((symbol, _)) = below.or_else(around) else {
            return (None, "It stands at no declaration whose callers could be counted.".to_owned());
        };
        let uses = facts
            .graph
            .incoming(facts.graph.symbol(symbol))
            .filter(|it| it.kind == EdgeKind::Use && !facts.is_test_code(it.from));
        let callers = BTreeSet::from_iter(uses.map(|it| it.from)).len();
        (
            Some(callers > most),
            format!("`{}` has {}.", facts.qualified_name(symbol), count(callers, "known caller")),
        )
    }

    /// From the root, or from the marker's folder.
    fn exists(&self, path: &str) -> Outcome {
        let facts = self.facts;
        let places = ["", paths::parent(&facts.file(self.file).path)]
            .into_iter()
            .filter_map(|it| paths::join(it, path));
        let all = || facts.files.iter().map(|it| &it.path).chain(&facts.opaque_paths);
        let is_there = Vec::from_iter(places).iter().any(|place| all().any(|it| paths::is_within(it, place)));
        (Some(is_there), format!("`{path}` {}.", if is_there { "exists" } else { "does not exist" }))
    }

    /// By the nearest manifest that asks for it: the version that is locked, or else the least that it allows.
    fn dependency(&self, name: &str, least: &str) -> Outcome {
        let (facts, key) = (self.facts, |name: &str| name.to_lowercase().replace('_', "-"));
        let required = facts.file_facts.iter().filter_map(|(file, file_fact)| match &file_fact.what {
            FactKind::Requirement(it) if key(&it.name) == key(name) => {
                Some((paths::parent(&facts.file(*file).path), it))
            }
            _ => None,
        });
        let nearest = required
            .max_by_key(|(folder, _)| (paths::is_within(&facts.file(self.file).path, folder), folder.len()));
        let Some((_, requirement)) = nearest else {
            return (None, format!("No manifest asks for `{name}`."));
        };
        let locked = match &requirement.lock {
            Lock::Known { versions, .. } => versions.iter().min_by_key(|it| numbers(it)),
            _ => None,
        };
        let version = locked.unwrap_or(&requirement.range);
        let [own, wanted] = [version.as_str(), least].map(|text| {
            let mut parts =
                Some(numbers(text)).filter(|it| !it.is_empty() && !text.starts_with(['<', '!']))?;
            parts.resize(parts.len().max(4), 0);
            Some(parts)
        });
        (own.zip(wanted).map(|(own, wanted)| own >= wanted), format!("`{name}` is at `{version}`."))
    }
}
