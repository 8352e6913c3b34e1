//! One file, from bytes to a [`FileIr`]. This is where nearly all the time goes, so files are independent.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use arrears_git::{Git, GitError};
use arrears_ir::classify::{self, Kind, origin};
use arrears_ir::knowledge::Frameworks;
use arrears_ir::lockfile::Lockfile;
use arrears_ir::project::Source;
use arrears_ir::search::{Style, search};
use arrears_ir::{Classifier, Depth, FileIr, Problem, SelfEntry, text};
use arrears_model::{FileTraits, paths};
use arrears_vfs::{Listed, SNIFF, Snapshot, decode, is_lfs_pointer};

use crate::languages::registry;
use crate::{Cache, Error, file_facts, reports};

const MIB: u64 = 1 << 20;
/// A larger file is not read past its start if that shows it to be binary.
const LARGEST_UNCHECKED: u64 = MIB;
/// A larger file that can hold code is a gap, and is only searched for names. Any other is data.
pub const LARGEST_PARSED: u64 = 16 * MIB;
/// A larger one could use anything.
const LARGEST_SEARCHED: u64 = 256 * MIB;

/// How to read a snapshot.
pub struct ReadOptions<'a> {
    /// Whether to fill in [`arrears_model::Facts::shapes`].
    pub shapes: bool,
    /// And [`arrears_model::Facts::bindings`].
    pub bindings: bool,
    /// And [`arrears_model::Facts::file_facts`].
    pub file_facts: bool,
    /// And [`arrears_model::Facts::resources`].
    pub resources: bool,
    pub frameworks: Frameworks,
    pub cache: &'a Cache,
}

pub fn working_tree(root: &Path) -> Result<Snapshot, Error> {
    Ok(Snapshot::working_tree(root, is_opened)?)
}

pub fn commit(git: Git, commit: &str) -> Result<Snapshot, GitError> {
    Snapshot::of_commit(git, commit, is_opened)
}

/// Whether [`Reader::read`] or the search for resources asks for the contents of such a file.
fn is_opened(path: &str, size: u64) -> bool {
    match classify::kind_of(registry(), path) {
        Kind::Inert => {
            size <= LARGEST_PARSED
                && (classify::may_name_resources(path) || arrears_ir::resources::locale_of(path).is_some())
        }
        _ => {
            size <= if classify::can_hold_code(registry(), path) { LARGEST_SEARCHED } else { LARGEST_PARSED }
        }
    }
}

pub struct Reader<'a> {
    pub classifier: &'a Classifier<'a>,
    pub options: &'a ReadOptions<'a>,
}

impl Reader<'_> {
    pub fn read(&self, snapshot: &Snapshot, file: &Listed) -> Source {
        let (path, kind) = (file.path.as_str(), classify::kind_of(registry(), &file.path));
        let is_text = matches!(kind, Kind::Text(_));
        let is_data = || is_text && !classify::can_hold_code(registry(), path);
        if kind == Kind::Inert || file.size > LARGEST_PARSED && is_data() {
            return Source::default();
        }
        let is_binary = file.size > LARGEST_UNCHECKED
            && snapshot.read(file, SNIFF as u64).is_ok_and(|head| arrears_vfs::is_binary(&head));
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
        match catch_unwind(AssertUnwindSafe(|| self.lower(path, kind, &text))) {
            Ok(source) if source.ir.outline.tokens.is_empty() => source,
            Ok(source) => Source { text, ..source },
            Err(_) => searched(path, kind, &text, "the parser failed"),
        }
    }

    pub fn lower(&self, path: &str, kind: Kind, text: &str) -> Source {
        let (Self { classifier, options }, registry) = (self, registry());
        let kind = match registry.language_by_shebang(text) {
            Some(language) if paths::extension(path).is_empty() => Kind::Source(language),
            _ => kind,
        };
        let is_source = matches!(kind, Kind::Source(_));
        let mut source = Source {
            consumer_only: classifier.consumer_only(path, if is_source { text } else { "" }),
            kept_whole_as: is_source.then(|| origin::kept_whole_as(path, text)).flatten(),
            ..Source::default()
        };
        let remember = |how: &[u8], work: &dyn Fn() -> Result<FileIr, Problem>| {
            options.cache.remember(&[path.as_bytes(), how, text.as_bytes()], work)
        };
        let lowered = match kind {
            Kind::Source(language) => {
                source.language = Some(language);
                source.manifest = registry.read_manifest(path, text).ok().flatten().map(|it| Box::new(it.0));
                let mut input = classifier.input(path, text, Depth::References);
                input.wants_markers = options.file_facts;
                if options.shapes {
                    let is_judged = source.consumer_only.is_none()
                        && !input.is_test
                        && !classifier.is_auxiliary(path, text);
                    input.depth = if is_judged { Depth::Shapes } else { Depth::Uses };
                }
                remember(&[input.depth as u8, input.is_test.into(), input.wants_markers.into()], &|| {
                    registry.lower(language, input)
                })
            }
            Kind::Manifest => registry.read_manifest(path, text).map(|read| {
                let (manifest, ir) = read.unzip();
                source.manifest = manifest.map(Box::new);
                ir.unwrap_or_default()
            }),
            // A lockfile names every dependency, so even a broken one must not be searched.
            Kind::Lockfile(ecosystem) => {
                let mut lockfile = Lockfile::new(ecosystem, paths::file_name(path));
                let problem = registry.ecosystem(ecosystem).read_lockfile(&mut lockfile, text).err();
                source.lockfile = problem.is_none().then(|| Box::new(lockfile));
                Ok(FileIr { problem, ..FileIr::default() })
            }
            Kind::Text(style) if let Some(language) = registry.config_of(path) => {
                language.read_config(path, text).map(|config| {
                    source.config = Some(config);
                    search(&registry.vocabulary, text, style)
                })
            }
            Kind::Text(_) if reports::is_one(text) => Ok(FileIr::default()),
            Kind::Text(style) => remember(&[], &|| Ok(search(&registry.vocabulary, text, style))),
            Kind::Inert => Ok(FileIr::default()),
        };
        source.ir = lowered.unwrap_or_else(|problem| unparsed(text, problem));
        if is_source && origin::shows_its_command(path, text) {
            source.ir.traits |= FileTraits::SCRIPT;
        }
        let read_file_facts = || {
            options
                .cache
                .remember(&[path.as_bytes(), b"file facts", text.as_bytes()], || file_facts::read(path, text))
        };
        source.file_facts = match kind {
            _ if !options.file_facts => None,
            Kind::Lockfile(_) | Kind::Inert => None,
            Kind::Source(_) if source.manifest.is_none() && !classifier.role(path).has_markup => {
                classifier.is_test(path).then(|| Ok(file_facts::doubles::find(text)))
            }
            _ => Some(read_file_facts()),
        };
        if let Some(manifest) = source.manifest.as_ref().filter(|_| is_source) {
            // In a manifest that is code, the strings that declare dependencies are no use of them.
            source.ir.mentions.retain(|mention| {
                !manifest
                    .dependencies
                    .iter()
                    .any(|declared| declared.line == mention.line && mention.text.starts_with(&declared.name))
            });
        }
        source
    }
}

/// A gap of which nothing is known. Pages and lockfiles use no code, whatever they say.
fn unread(path: &str, kind: Kind, reason: String) -> Source {
    let uses_nothing = matches!(kind, Kind::Lockfile(_) | Kind::Text(Style::Markdown | Style::Prose));
    let traits = if uses_nothing { FileTraits::empty() } else { FileTraits::UNREADABLE };
    let ir = FileIr { traits, problem: Some(Problem::new(reason)), ..FileIr::default() };
    Source { ir, language: registry().language_of(path), ..Source::default() }
}

/// A gap whose names still count.
fn searched(path: &str, kind: Kind, text: &str, reason: &str) -> Source {
    let ir = unparsed(if matches!(kind, Kind::Lockfile(_)) { "" } else { text }, Problem::new(reason));
    Source { ir, language: registry().language_of(path), ..Source::default() }
}

fn unparsed(text: &str, problem: Problem) -> FileIr {
    // Were the program's start overlooked, its whole package would seem to have none.
    let is_program = text.starts_with("#!") || ["__main__", " main("].iter().any(|it| text.contains(it));
    let entry = is_program.then_some(SelfEntry::Program);
    FileIr { problem: Some(problem), entry, ..search(&registry().vocabulary, text, Style::Unparsed) }
}

/// Those of the files that git ignores which could be part of a program. What a compiler wrote beside its
/// source is left out, or it would keep alive all that the source uses.
pub fn ignored_code(snapshot: &Snapshot, mut files: Vec<Listed>) -> Vec<Listed> {
    files.retain(|file| {
        let Some(language) = registry().language_of(&file.path) else { return false };
        !(registry().language(language).conventions().compiled_from)(&file.path)
            .iter()
            .any(|it| snapshot.lists(it))
    });
    files
}

#[cfg(test)]
mod tests {
    use arrears_model::{Settings, Silent};

    use super::*;

    #[test]
    fn a_file_that_vanishes_once_it_is_listed_is_a_gap() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.py"), "a = 1\n").unwrap();
        let snapshot = working_tree(folder.path()).unwrap();
        std::fs::remove_file(folder.path().join("a.py")).unwrap();
        let options = ReadOptions {
            shapes: true,
            bindings: false,
            file_facts: true,
            resources: true,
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
