//! What comments, documents and settings say, for the sensors. It is gathered while each file is read.

mod comments;
pub mod doubles;
mod libraries;
mod markdown;
pub mod markers;
mod requirements;
mod runtimes;
mod shell;
mod terraform;
mod yaml;

use arrears_model::{Facts, FileTraits, Gap, Language, Notice, Noticed, SignalKind, paths};

use crate::project::Project;
use crate::read::Source;
use crate::unit::{Depth, Problem};

const SAMPLE: &str = "# defer: one user, after 2030-01-01\nnote = '# defer: only text'\n";

/// A front end finds the markers in its own language.
pub fn read(path: &str, text: &str) -> Result<Vec<Notice>, Problem> {
    let mut notices = [runtimes::read(path, text), libraries::read(path, text)].concat();
    notices.extend(comments::syntax_of(path, text).into_iter().flat_map(|syntax| syntax.markers(text)));
    notices.extend(match paths::extension(path) {
        "md" | "markdown" | "mdx" => markdown::read(text),
        "tf" => terraform::read(text)?,
        _ if yaml::is_read(path) => yaml::read(text)?,
        _ if shell::is_script(path, text) => shell::read(text),
        _ => Vec::new(),
    });
    Ok(notices)
}

/// Whether both kinds of scanner, a front end and the plain one, find the marker in a sample and pass over
/// its double in a string.
pub fn finds_sample() -> bool {
    let parsed =
        crate::read::parse(Language::Python, "sample.py", SAMPLE, Depth::References).map(|it| it.markers);
    let is_found = |notices: Vec<Notice>| {
        matches!(&notices[..], [Notice { line: 1, what: Noticed::Marker(SignalKind::Defer), .. }])
    };
    parsed.is_ok_and(is_found) && read("sample.rb", SAMPLE).is_ok_and(is_found)
}

pub fn gather(facts: &mut Facts, project: &Project, sources: &[Source]) {
    for ((file, path), source) in project.tree.files().zip(sources) {
        let is_maintained = facts.file(file).traits.contains(FileTraits::MAINTAINED);
        if let Some(problem) =
            source.notices.as_ref().and_then(|it| it.as_ref().err()).filter(|_| is_maintained)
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
            .flat_map(|it| requirements::of(project, sources, file, it));
        let mut notices = Vec::from_iter(
            source
                .unit
                .markers
                .iter()
                .chain(source.notices.iter().flatten().flatten())
                .cloned()
                .chain(required),
        );
        // Any page can be linked to.
        notices.retain(|it| is_maintained || matches!(it.what, Noticed::Page { .. }));
        notices.sort_by_key(|it| it.line);
        notices.dedup();
        facts.notices.extend(notices.into_iter().map(|it| (file, it)));
    }
}
