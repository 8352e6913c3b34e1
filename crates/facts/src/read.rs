//! One file, from bytes to a [`Unit`]. This is where nearly all the time goes, so files are independent.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrears_model::{FileTraits, Language, Notice, paths};

use crate::classify::{self, Kind};
use crate::manifest::{self, Lockfile, Manifest};
use crate::snapshot::{Listed, Snapshot};
use crate::text::{self, Style};
use crate::typescript::{self, TsConfig};
use crate::unit::{Depth, Form, Problem, SelfEntry, Unit};
use crate::{Reading, decode, language, nesting, notices, reports};

const MIB: u64 = 1 << 20;
/// Larger source files, manifests and lockfiles are gaps.
const LARGEST_SOURCE: u64 = 16 * MIB;
/// Any other file that is larger is data, and is not searched.
const LARGEST_TEXT: u64 = MIB;

#[derive(Default)]
pub struct Source {
    pub unit: Unit,
    /// Kept only where tokens point into it.
    pub text: String,
    pub language: Option<Language>,
    /// Why it is not the project's own code to maintain.
    pub consumer_only: Option<&'static str>,
    pub manifest: Option<Box<Manifest>>,
    pub lockfile: Option<Box<Lockfile>>,
    pub tsconfig: Option<Box<TsConfig>>,
    /// If they were asked for.
    pub notices: Option<Result<Vec<Notice>, Problem>>,
}

fn size_limit(kind: Kind) -> u64 {
    if matches!(kind, Kind::Text(_)) { LARGEST_TEXT } else { LARGEST_SOURCE }
}

/// Whether [`read`] asks for the contents of such a file.
pub fn is_opened(path: &str, size: u64) -> bool {
    let kind = classify::kind_of(path);
    kind != Kind::Inert && size <= size_limit(kind)
}

pub fn read(snapshot: &Snapshot, file: &Listed, reading: &Reading) -> Source {
    let kind = classify::kind_of(&file.path);
    let limit = size_limit(kind);
    let text = match kind {
        Kind::Inert => return Source::default(),
        Kind::Text(_) if file.size > limit => return Source::default(),
        _ if file.size > limit => Err(format!("larger than the limit of {} MiB", limit / MIB)),
        _ => match snapshot.read(file).map(decode) {
            Ok(Some(text)) => Ok(text),
            Ok(None) if matches!(kind, Kind::Text(_)) => return Source::default(),
            Ok(None) => Err("not text".to_owned()),
            Err(error) => Err(format!("could not be read: {}", error.kind())),
        },
    };
    // A fault in a scanner costs one file, and not the run.
    let lowered = text.and_then(|text| {
        let source = catch_unwind(AssertUnwindSafe(|| lower(&file.path, kind, &text, reading)));
        Ok((source.map_err(|_| "the parser failed")?, text))
    });
    match lowered {
        Ok((source, _)) if source.unit.outline.tokens.is_empty() => source,
        Ok((source, text)) => Source { text, ..source },
        Err(reason) => {
            let unit = Unit {
                traits: FileTraits::UNREADABLE,
                problem: Some(Problem::new(reason)),
                ..Unit::default()
            };
            Source { unit, language: classify::language_of(&file.path), ..Source::default() }
        }
    }
}

pub(crate) fn lower(path: &str, kind: Kind, text: &str, reading: &Reading) -> Source {
    let mut source = Source::default();
    let kind = match classify::language_by_shebang(text) {
        Some(language) if paths::extension(path).is_empty() => Kind::Source(language),
        _ => kind,
    };
    source.consumer_only =
        classify::consumer_only(path, if matches!(kind, Kind::Source(_)) { text } else { "" });
    let remember = |depth: Depth, work: &dyn Fn() -> Result<Unit, Problem>| {
        reading.cache.remember(&[path.as_bytes(), &[depth as u8], text.as_bytes()], work)
    };
    let lowered = match kind {
        // Nothing else needs it, and it can be long.
        Kind::Lockfile if paths::file_name(path) == "go.sum" && !reading.notices => Ok(Unit::default()),
        Kind::Source(language) => {
            source.language = Some(language);
            if paths::file_name(path) == "setup.py" && nesting::check(language, text).is_ok() {
                source.manifest = manifest::parse_setup_py(text).map(Box::new);
            }
            let depth = match () {
                _ if !reading.shapes => Depth::References,
                _ if source.consumer_only.is_some()
                    || classify::is_test(path)
                    || classify::is_auxiliary(path, text) =>
                {
                    Depth::Uses
                }
                _ => Depth::Shapes,
            };
            remember(depth, &|| parse(language, path, text, depth))
        }
        Kind::Manifest => manifest::parse(path, text).map(|(manifest, unit)| {
            source.manifest = Some(Box::new(manifest));
            unit
        }),
        // A lockfile names every dependency, so even a broken one must not be searched.
        Kind::Lockfile => Ok(match Lockfile::parse(paths::file_name(path), text, reading.notices) {
            Ok(lockfile) => {
                source.lockfile = Some(Box::new(lockfile));
                Unit::default()
            }
            Err(problem) => Unit { problem: Some(problem), ..Unit::default() },
        }),
        Kind::Text(style) if typescript::is_tsconfig(path) => TsConfig::parse(path, text).map(|config| {
            source.tsconfig = Some(Box::new(config));
            text::search(text, style)
        }),
        Kind::Text(_) if reports::is_one(text) => Ok(Unit::default()),
        Kind::Text(style) => remember(Depth::References, &|| Ok(text::search(text, style))),
        Kind::Inert => Ok(Unit::default()),
    };
    source.unit = lowered
        .unwrap_or_else(|problem| Unit { problem: Some(problem), ..text::search(text, Style::Unparsed) });
    let has_notices = match kind {
        Kind::Source(_) => {
            matches!(paths::extension(path), "vue" | "svelte" | "astro") || source.manifest.is_some()
        }
        Kind::Manifest | Kind::Text(_) => true,
        Kind::Lockfile | Kind::Inert => false,
    };
    let read_notices = || {
        reading.cache.remember(&[path.as_bytes(), b"notices", text.as_bytes()], || notices::read(path, text))
    };
    source.notices = match kind {
        _ if !reading.notices => None,
        _ if has_notices => Some(read_notices()),
        Kind::Source(_) if classify::is_test(path) => Some(Ok(notices::doubles::find(text))),
        _ => None,
    };
    if let Some(manifest) = source.manifest.as_ref().filter(|_| source.language.is_some()) {
        // In `setup.py`, the strings that declare dependencies are no use of them.
        source.unit.mentions.retain(|mention| {
            !manifest
                .dependencies
                .iter()
                .any(|declared| declared.line == mention.line && mention.text.starts_with(&declared.name))
        });
    }
    source
}

pub(crate) fn parse(language: Language, path: &str, text: &str, depth: Depth) -> Result<Unit, Problem> {
    nesting::check(language, text)?;
    let extract = language::rules(language).extract;
    let mut unit = catch_unwind(|| extract(path, text, depth))
        .unwrap_or_else(|_| Err(Problem::new("the parser failed")))?;
    unit.traits |= FileTraits::PARSED;
    if let Some(shebang) =
        text.strip_prefix("#!").filter(|rest| !rest.starts_with('[')).and_then(|rest| rest.lines().next())
    {
        unit.entry = Some(SelfEntry::Program);
        let programs = shebang.split([' ', '/']).map(|word| crate::unit::Mention {
            owner: None,
            text: word.into(),
            form: Form::Package,
            line: 1,
        });
        unit.mentions.extend(programs);
    }
    Ok(unit)
}

#[cfg(test)]
mod tests {
    use arrears_model::{Settings, Silent};

    use super::*;
    use crate::{Cache, Frameworks};

    #[test]
    fn a_file_that_vanishes_once_it_is_listed_is_a_gap() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.py"), "a = 1\n").unwrap();
        let snapshot = Snapshot::working_tree(folder.path()).unwrap();
        std::fs::remove_file(folder.path().join("a.py")).unwrap();
        let reading = Reading {
            shapes: true,
            bindings: false,
            notices: true,
            frameworks: Frameworks::On,
            cache: &Cache::off(),
        };
        let gaps = crate::build(&snapshot, &Settings::default(), &reading, &Silent).unwrap().gaps;
        assert_eq!(
            Vec::from_iter(gaps.iter().map(|it| (&*it.file, &*it.reason))),
            [("a.py", "could not be read: entity not found")]
        );
    }
}
