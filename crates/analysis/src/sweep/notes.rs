//! What people wrote down: review notes (source 2), and the impacts of a plan's tasks (source 3).

use arrears_model::{Caution, Factor, FollowUpKind, Timing, paths};

use super::{Found, Harvest, Work, brief, postpone, set_apart};

pub struct Note {
    pub text: String,
    /// Where it is written.
    pub file: String,
    pub line: u32,
    /// What its author said.
    pub timing: Option<Timing>,
}

pub struct Impact {
    pub task: String,
    pub text: String,
}

const CAUTIONS: &[(Caution, &[&str])] = &[
    (
        Caution::CredentialTouching,
        &[
            "credential",
            "credentials",
            "password",
            "passwords",
            "secret",
            "secrets",
            "api key",
            "access token",
            "auth token",
            "private key",
        ],
    ),
    (
        Caution::Destructive,
        &[
            "drop table",
            "drop column",
            "drop the table",
            "drop the column",
            "force push",
            "purge",
            "wipe",
            "rm rf",
        ],
    ),
    (
        Caution::ExternallyVisible,
        &["announce", "deploy", "publish", "notify customers", "cut a release", "tag a release"],
    ),
];

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    work.notes.iter().for_each(|it| note(work, it, harvest));
    for Impact { task, text } in work.impacts {
        let Some((path, line)) = place_in(work, text) else { continue };
        if work.diff.iter().all(|it| !paths::is_within(&it.path, &path)) {
            let found = Found {
                kind: FollowUpKind::OpenImpact,
                path: &path,
                line,
                key: task,
                title: format!("Carry task {task} through to `{}`", paths::file_name(&path)),
                evidence: format!(
                    "The task lists “{text}” among its impacts, and the change does not touch it."
                ),
                finish_line: "It is changed, or is taken off the task's `impacts`.".to_owned(),
                risk: Factor::new(3, "the plan foresaw a change there"),
                cheapness: Factor::new(2, "it is in one place"),
            };
            harvest.add(work, found);
        }
    }
}

fn note(work: &Work, note: &Note, harvest: &mut Harvest) {
    let place = place_in(work, &note.text);
    let (path, line) = place.clone().unwrap_or((note.file.clone(), Some(note.line)));
    let found = Found {
        kind: FollowUpKind::Note,
        path: &path,
        line,
        key: &note.text,
        title: brief(&note.text),
        evidence: format!("{}:{} says: {}", note.file, note.line, note.text),
        finish_line: format!("Its row in {} is ticked, or says DONE.", note.file),
        risk: match note.timing {
            Some(Timing::Now) => Factor::new(3, "it is marked NOW"),
            _ => Factor::new(2, "a review raised it"),
        },
        cheapness: Factor::new(2, "its size is not known"),
    };
    let follow_up = harvest.add(work, found);
    let words = note.text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), " ");
    let words = format!(" {} ", Vec::from_iter(words.split_whitespace()).join(" "));
    let sign = CAUTIONS.iter().find_map(|(caution, signs)| {
        Some((*caution, signs.iter().find(|it| words.contains(&format!(" {it} ")))?))
    });
    let is_outside = place.is_some() && work.diff.iter().all(|it| !paths::is_within(&it.path, &path));
    match (note.timing, sign) {
        (Some(Timing::Later), _) => postpone(follow_up, "it is marked LATER"),
        (None, _) if place.is_none() => postpone(follow_up, "it names no file"),
        (_, Some((caution, sign))) => set_apart(follow_up, caution, format!("it says “{sign}”")),
        (None, None) if is_outside => {
            set_apart(follow_up, Caution::ScopeExpanding, "the change does not touch that file")
        }
        _ => {}
    }
}

/// The first file or folder that some text names, with any line. The end of a path will do if it is unique.
fn place_in(work: &Work, text: &str) -> Option<(String, Option<u32>)> {
    let files = || work.after.files.iter().map(|it| it.path.as_str());
    let place = |word: &str| {
        let (name, rest) = word.split_once([':', '#']).unwrap_or((word, ""));
        let name = name.trim_start_matches("./").trim_end_matches(['.', '/']);
        let line = rest.trim_start_matches('L').split(|it: char| !it.is_ascii_digit()).next()?.parse().ok();
        if name.is_empty() || word != text && !word.trim_end_matches('.').contains(['/', '.']) {
            return None;
        }
        let ends =
            Vec::from_iter(files().filter(|it| it.strip_suffix(name).is_some_and(|it| it.ends_with('/'))));
        match ends[..] {
            _ if files().any(|it| paths::is_within(it, name)) => Some((name.to_owned(), line)),
            [only] => Some((only.to_owned(), line)),
            _ => None,
        }
    };
    let words = text.split(|it: char| it.is_whitespace() || "`'\"()[],;*".contains(it));
    [text].into_iter().chain(text.split('`')).chain(words).find_map(place)
}
