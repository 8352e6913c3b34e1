//! What comments, documents and settings say, for the sensors. It is gathered while each file is read.

pub mod comments;
pub mod doubles;
mod libraries;
mod markdown;

mod requirements;
mod runtimes;
mod shell;
mod terraform;
mod yaml;

use arrears_model::{FactKind, Facts, FileFact, FileTraits, Gap, SignalKind, paths};

use crate::languages::{USUAL_FOLDERS, registry};
use arrears_ir::project::Project;
use arrears_ir::{Depth, Input, Problem};

const SAMPLE: &str = "# defer: one user, after 2030-01-01\nnote = '# defer: only text'\n";

/// A front end finds the markers in its own language.
pub fn read(path: &str, text: &str) -> Result<Vec<FileFact>, Problem> {
    let mut file_facts = [runtimes::read(path, text), libraries::read(path, text)].concat();
    file_facts.extend(
        registry()
            .manifest_of(path)
            .into_iter()
            .flat_map(|(it, _)| registry().ecosystem(it).file_facts(path, text)),
    );
    file_facts.extend(comments::syntax_of(path, text).into_iter().flat_map(|syntax| syntax.markers(text)));
    file_facts.extend(match paths::extension(path) {
        "md" | "markdown" | "mdx" => markdown::read(text),
        "tf" => terraform::read(text)?,
        _ if yaml::is_read(path) => yaml::read(text)?,
        _ if shell::is_script(path, text) => shell::read(text),
        _ => Vec::new(),
    });
    Ok(file_facts)
}

/// Whether both kinds of scanner, a front end and the plain one, find the marker in a sample and pass over
/// its double in a string.
pub fn finds_sample() -> bool {
    let input = Input { wants_markers: true, ..USUAL_FOLDERS.input("sample.py", SAMPLE, Depth::References) };
    let parsed = registry()
        .language_of("sample.py")
        .and_then(|it| registry().lower(it, input).ok())
        .map(|it| it.markers);
    let is_found = |file_facts: Vec<FileFact>| {
        matches!(&file_facts[..], [FileFact { line: 1, what: FactKind::Marker(SignalKind::Defer), .. }])
    };
    parsed.is_some_and(is_found) && read("sample.rb", SAMPLE).is_ok_and(is_found)
}

pub fn gather(facts: &mut Facts, project: &Project) {
    for ((file, path), source) in project.tree.files().zip(project.sources) {
        let is_maintained = facts.file(file).traits.contains(FileTraits::MAINTAINED);
        if let Some(problem) =
            source.file_facts.as_ref().and_then(|it| it.as_ref().err()).filter(|_| is_maintained)
        {
            facts.gaps.push(Gap {
                file: path.to_owned(),
                line: problem.line,
                reason: problem.reason.clone(),
            });
        }
        let required = source
            .manifest
            .iter()
            .filter(|_| is_maintained)
            .flat_map(|it| requirements::of(project, file, it));
        let mut file_facts = Vec::from_iter(
            source
                .ir
                .markers
                .iter()
                .chain(source.file_facts.iter().flatten().flatten())
                .cloned()
                .chain(required),
        );
        // Any page can be linked to.
        file_facts.retain(|it| is_maintained || matches!(it.what, FactKind::Page { .. }));
        file_facts.sort_by_key(|it| it.line);
        file_facts.dedup();
        facts.file_facts.extend(file_facts.into_iter().map(|it| (file, it)));
    }
}
