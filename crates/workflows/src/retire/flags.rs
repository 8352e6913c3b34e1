//! Folds a flag in each file that reads it, and then the constants and functions that only passed it on.

use std::collections::BTreeSet;

use arrears_analysis::retire;
use arrears_fix::{Editor, Flag};
use arrears_model::{EdgeKind, Facts, FileId, FileTraits, Removal, RemovalReason, Removed, Site, Splice};

use super::draft::Draft;
use crate::{Error, Result};

pub(super) fn fold(draft: &mut Draft, flag: &Flag) -> Result<()> {
    let (mut pending, mut seen) = (vec![(flag.clone(), None::<String>)], BTreeSet::new());
    let (asked, mut folded) = (draft.plan.decisions.len(), BTreeSet::new());
    while let Some((flag, home)) = pending.pop() {
        let facts = draft.facts()?;
        let Some(files) = readers(&facts, &flag, home.as_deref()) else { continue };
        let (editor, mut splices, mut left) =
            (Editor::new(arrears_facts::registry(), &draft.snapshot, &facts, []), Vec::new(), Vec::new());
        for file in files {
            let own = facts.file(file);
            let Some(text) = draft.snapshot.read_text(&own.path).filter(|it| it.contains(&flag.name)) else {
                continue;
            };
            let mention = || text.lines().zip(1..).filter(|it| it.0.contains(&flag.name)).map(|it| it.1);
            if own.is_test() || own.language.is_none() || !own.is_subject() {
                let who = if own.is_test() { "A test" } else { "A file that is not folded" };
                let question =
                    format!("{who} names `{}`. Keep only what holds for `{}`.", flag.name, flag.value);
                left.extend(
                    mention()
                        .filter(|_| home.is_none())
                        .map(|line| (&own.path, line, question.clone(), false)),
                );
                continue;
            }
            match editor.fold(file, &text, &flag) {
                Ok(result) => {
                    left.extend(result.left.into_iter().map(|(line, what)| (&own.path, line, what, false)));
                    left.extend(result.broken.into_iter().map(|(line, what)| (&own.path, line, what, true)));
                    let is_new = |it: &Flag| seen.insert((own.path.clone(), it.name.clone()));
                    pending.extend(
                        result.derived.into_iter().filter(is_new).map(|it| (it, Some(own.path.clone()))),
                    );
                    folded.extend((result.text != text).then(|| own.path.clone()));
                    splices.extend((result.text != text).then_some(Splice {
                        file,
                        span: 0..text.len(),
                        with: result.text,
                    }));
                }
                Err(why) => left.extend(mention().take(1).map(|line| {
                    (&own.path, line, format!("`{}` has to be folded by hand, since {why}.", flag.name), true)
                })),
            }
        }
        drop(editor);
        for (path, line, question, blocks) in left {
            let site = draft.site(path, line, "flag");
            draft.plan.ask(question, blocks, site);
        }
        let in_use = retire::validate(&facts, draft.review.request).files_in_use().collect();
        draft.carry_out(&facts, in_use, Removal { splices, ..Removal::default() });
    }
    if folded.is_empty() && draft.plan.decisions.len() == asked {
        return Err(Error::new(
            format!("No code reads a flag called `{}`.", flag.name),
            "Spell it as the code does.",
        ));
    }
    for path in folded {
        let hunks = draft.diff(&path).into_iter().flat_map(|it| it.hunks).filter(|it| !it.old.is_empty());
        let sites = Vec::from_iter(hunks.map(|it| Site::span(&path, it.old.start, it.old.end - 1, "branch")));
        draft.plan.removed.retain(|it| it.why != RemovalReason::Flag || it.sites[0].file != path);
        draft.plan.removed.extend((!sites.is_empty()).then_some(Removed { why: RemovalReason::Flag, sites }));
    }
    Ok(())
}

/// The files that may read a flag. `home` declares it, if it is derived from another. `None` if it can change.
fn readers(facts: &Facts, flag: &Flag, home: Option<&str>) -> Option<BTreeSet<FileId>> {
    let Some(home) = home.filter(|_| flag.spelling.is_derived()) else {
        let is_read = |&it: &FileId| {
            facts.file(it).traits.contains(FileTraits::MAINTAINED) && !facts.file(it).path.ends_with(".md")
        };
        return Some((0..facts.files.len()).map(FileId::new).filter(is_read).collect());
    };
    let is_it = |it: &&arrears_model::Symbol| it.name.as_str() == flag.name;
    let home = facts.file_id(home)?;
    let node = facts.graph.symbol(facts.file(home).symbol_ids().find(|&it| is_it(&facts.symbol(it)))?);
    let is_fixed =
        facts.graph.incoming(node).all(|it| !matches!(it.kind, EdgeKind::Write | EdgeKind::Override));
    // A name that is the repository's only one means it wherever it stands, as in Django's settings.
    let files = match facts.symbols.iter().filter(is_it).count() {
        1 if !flag.name.contains(char::is_lowercase) => (0..facts.files.len())
            .map(FileId::new)
            .filter(|&it| facts.file(it).language == facts.file(home).language)
            .collect(),
        _ => {
            retire::references(facts, &[node].into()).iter().filter_map(|it| facts.file_of(it.from)).collect()
        }
    };
    is_fixed.then_some(files)
}
