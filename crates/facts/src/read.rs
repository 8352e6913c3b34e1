//! One file, from bytes to a [`FileIr`]. This is where nearly all the time goes, so files are independent.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrears_model::{FileFact, FileTraits, Language, paths};

use crate::classify::{self, Kind};
use crate::ir::{Depth, FileIr, Form, Problem, SelfEntry};
use crate::manifest::{self, Lockfile, Manifest};
use crate::snapshot::{Listed, Snapshot, is_lfs_pointer};
use crate::text::{self, Style};
use crate::typescript::{self, TsConfig};
use crate::{ReadOptions, decode, encoding, file_facts, language, nesting, reports};

const MIB: u64 = 1 << 20;
/// A larger file is not read past its start if that shows it to be binary.
const LARGEST_UNCHECKED: u64 = MIB;
/// A larger file that can hold code is a gap, and is only searched for names. Any other is data.
const LARGEST_PARSED: u64 = 16 * MIB;
/// A larger one could use anything.
const LARGEST_SEARCHED: u64 = 256 * MIB;

#[derive(Default)]
pub struct Source {
    pub ir: FileIr,
    /// Kept only where tokens point into it.
    pub text: String,
    pub language: Option<Language>,
    /// Why it is not the project's own code to maintain.
    pub consumer_only: Option<&'static str>,
    pub is_ignored: bool,
    pub manifest: Option<Box<Manifest>>,
    pub lockfile: Option<Box<Lockfile>>,
    pub tsconfig: Option<Box<TsConfig>>,
    /// If they were asked for.
    pub file_facts: Option<Result<Vec<FileFact>, Problem>>,
}

/// Whether [`read`] asks for the contents of such a file.
pub fn is_opened(path: &str, size: u64) -> bool {
    match classify::kind_of(path) {
        Kind::Inert => false,
        _ => size <= if classify::can_hold_code(path) { LARGEST_SEARCHED } else { LARGEST_PARSED },
    }
}

pub fn read(snapshot: &Snapshot, file: &Listed, options: &ReadOptions) -> Source {
    let (path, kind) = (file.path.as_str(), classify::kind_of(&file.path));
    let is_text = matches!(kind, Kind::Text(_));
    let is_data = || is_text && !classify::can_hold_code(path);
    if kind == Kind::Inert || file.size > LARGEST_PARSED && is_data() {
        return Source::default();
    }
    let is_binary = file.size > LARGEST_UNCHECKED
        && snapshot.read(file, encoding::SNIFF as u64).is_ok_and(|head| encoding::is_binary(&head));
    if is_binary && is_text {
        return Source::default();
    }
    let too_large = |limit| format!("larger than the limit of {} MiB", limit / MIB);
    if file.size > LARGEST_SEARCHED && !is_binary {
        return unread(path, kind, too_large(LARGEST_SEARCHED));
    }
    let most = if is_binary { LARGEST_PARSED } else { LARGEST_SEARCHED };
    let text = match snapshot.read(file, most) {
        Ok(bytes) if is_lfs_pointer(&bytes) && is_data() => return Source::default(),
        Ok(bytes) if is_lfs_pointer(&bytes) => {
            return unread(path, kind, "is a Git LFS pointer; `git lfs pull` gets the file".to_owned());
        }
        Ok(bytes) => decode(bytes).filter(|_| !is_binary),
        Err(error) if error.kind() == ErrorKind::Other => return unread(path, kind, error.to_string()),
        Err(error) => return unread(path, kind, format!("could not be read: {}", error.kind())),
    };
    let Some(text) = text else {
        if is_text {
            return Source::default();
        }
        return searched(
            path,
            kind,
            &text::printable(&snapshot.read(file, most).unwrap_or_default()),
            "not text",
        );
    };
    if file.size > LARGEST_PARSED {
        return searched(path, kind, &text, &too_large(LARGEST_PARSED));
    }
    // A fault in a scanner costs one file, and not the run.
    match catch_unwind(AssertUnwindSafe(|| lower(path, kind, &text, options))) {
        Ok(source) if source.ir.outline.tokens.is_empty() => source,
        Ok(source) => Source { text, ..source },
        Err(_) => searched(path, kind, &text, "the parser failed"),
    }
}

/// A gap of which nothing is known. Pages and lockfiles use no code, whatever they say.
fn unread(path: &str, kind: Kind, reason: String) -> Source {
    let uses_nothing = matches!(kind, Kind::Lockfile | Kind::Text(Style::Markdown | Style::Prose));
    let traits = if uses_nothing { FileTraits::empty() } else { FileTraits::UNREADABLE };
    let ir = FileIr { traits, problem: Some(Problem::new(reason)), ..FileIr::default() };
    Source { ir, language: classify::language_of(path), ..Source::default() }
}

/// A gap whose names still count.
fn searched(path: &str, kind: Kind, text: &str, reason: &str) -> Source {
    let ir = unparsed(if kind == Kind::Lockfile { "" } else { text }, Problem::new(reason));
    Source { ir, language: classify::language_of(path), ..Source::default() }
}

fn unparsed(text: &str, problem: Problem) -> FileIr {
    // Were the program's start overlooked, its whole package would seem to have none.
    let is_program = text.starts_with("#!") || ["__main__", " main("].iter().any(|it| text.contains(it));
    let entry = is_program.then_some(SelfEntry::Program);
    FileIr { problem: Some(problem), entry, ..text::search(text, Style::Unparsed) }
}

/// Those of the files that git ignores which could be part of a program. What a compiler wrote beside its
/// source is left out, or it would keep alive all that the source uses.
pub fn ignored_code(snapshot: &Snapshot, mut files: Vec<Listed>) -> Vec<Listed> {
    files.retain(|file| {
        let mut sources = classify::compiled_from(&file.path);
        classify::language_of(&file.path).is_some() && !sources.any(|it| snapshot.lists(&it))
    });
    files
}

pub(crate) fn lower(path: &str, kind: Kind, text: &str, options: &ReadOptions) -> Source {
    let mut source = Source::default();
    let kind = match classify::language_by_shebang(text) {
        Some(language) if paths::extension(path).is_empty() => Kind::Source(language),
        _ => kind,
    };
    source.consumer_only =
        classify::consumer_only(path, if matches!(kind, Kind::Source(_)) { text } else { "" });
    let remember = |depth: Depth, work: &dyn Fn() -> Result<FileIr, Problem>| {
        options.cache.remember(&[path.as_bytes(), &[depth as u8], text.as_bytes()], work)
    };
    let lowered = match kind {
        // Nothing else needs it, and it can be long.
        Kind::Lockfile if paths::file_name(path) == "go.sum" && !options.file_facts => Ok(FileIr::default()),
        Kind::Source(language) => {
            source.language = Some(language);
            if paths::file_name(path) == "setup.py" && nesting::check(language, text).is_ok() {
                source.manifest = manifest::parse_setup_py(text).map(Box::new);
            }
            let depth = match () {
                _ if !options.shapes => Depth::References,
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
        Kind::Manifest => manifest::parse(path, text).map(|(manifest, ir)| {
            source.manifest = Some(Box::new(manifest));
            ir
        }),
        // A lockfile names every dependency, so even a broken one must not be searched.
        Kind::Lockfile => Ok(match Lockfile::parse(paths::file_name(path), text, options.file_facts) {
            Ok(lockfile) => {
                source.lockfile = Some(Box::new(lockfile));
                FileIr::default()
            }
            Err(problem) => FileIr { problem: Some(problem), ..FileIr::default() },
        }),
        Kind::Text(style) if typescript::is_tsconfig(path) => TsConfig::parse(path, text).map(|config| {
            source.tsconfig = Some(Box::new(config));
            text::search(text, style)
        }),
        Kind::Text(_) if reports::is_one(text) => Ok(FileIr::default()),
        Kind::Text(style) => remember(Depth::References, &|| Ok(text::search(text, style))),
        Kind::Inert => Ok(FileIr::default()),
    };
    source.ir = lowered.unwrap_or_else(|problem| unparsed(text, problem));
    let has_file_facts = match kind {
        Kind::Source(_) => {
            matches!(paths::extension(path), "vue" | "svelte" | "astro") || source.manifest.is_some()
        }
        Kind::Manifest | Kind::Text(_) => true,
        Kind::Lockfile | Kind::Inert => false,
    };
    let read_file_facts = || {
        options
            .cache
            .remember(&[path.as_bytes(), b"notices", text.as_bytes()], || file_facts::read(path, text))
    };
    source.file_facts = match kind {
        _ if !options.file_facts => None,
        _ if has_file_facts => Some(read_file_facts()),
        Kind::Source(_) if classify::is_test(path) => Some(Ok(file_facts::doubles::find(text))),
        _ => None,
    };
    if let Some(manifest) = source.manifest.as_ref().filter(|_| source.language.is_some()) {
        // In `setup.py`, the strings that declare dependencies are no use of them.
        source.ir.mentions.retain(|mention| {
            !manifest
                .dependencies
                .iter()
                .any(|declared| declared.line == mention.line && mention.text.starts_with(&declared.name))
        });
    }
    source
}

pub(crate) fn parse(language: Language, path: &str, text: &str, depth: Depth) -> Result<FileIr, Problem> {
    nesting::check(language, text)?;
    let extract = language::rules(language).extract;
    let mut ir = catch_unwind(|| extract(path, text, depth))
        .unwrap_or_else(|_| Err(Problem::new("the parser failed")))?;
    ir.traits |= FileTraits::PARSED;
    if let Some(shebang) =
        text.strip_prefix("#!").filter(|rest| !rest.starts_with('[')).and_then(|rest| rest.lines().next())
    {
        ir.entry = Some(SelfEntry::Program);
        let programs = shebang.split([' ', '/']).map(|word| crate::ir::Mention {
            owner: None,
            text: word.into(),
            form: Form::Package,
            line: 1,
        });
        ir.mentions.extend(programs);
    }
    Ok(ir)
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
        let options = ReadOptions {
            shapes: true,
            bindings: false,
            file_facts: true,
            frameworks: Frameworks::On,
            cache: &Cache::off(),
        };
        let gaps = crate::build(&snapshot, &Settings::default(), &options, &Silent).unwrap().gaps;
        assert_eq!(
            Vec::from_iter(gaps.iter().map(|it| (&*it.file, &*it.reason))),
            [("a.py", "could not be read: entity not found")]
        );
    }
}
