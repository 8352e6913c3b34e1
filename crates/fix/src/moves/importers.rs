//! Writes imports, and points those of other files to where their names have gone.

use std::collections::BTreeMap;

use arrears_ir::edit::TextEdit;
use arrears_ir::top_level::ImportedName;
use arrears_model::paths;

use super::draft::Draft;
use super::sheet::{Result, Sheet};

/// How a file would spell another. It goes by its own import that leads nearest to that, or else by those of `like`.
fn specifier(draft: &Draft, sheet: &Sheet, target: &str, like: &str) -> Result<String> {
    let (style, package) = (sheet.style()?, |path: &str| {
        draft.file_id(path).ok().map(|it| draft.repository.facts.file(it).package)
    });
    let nearness = |path: &str| {
        (
            path == like,
            paths::ancestors(paths::parent(path)).filter(|it| paths::is_within(target, it)).count(),
        )
    };
    let mut own = Vec::from_iter(draft.imports_of(&sheet.path).filter(|it| {
        package(it.1) == package(target) && draft.repository.registry.language_of(it.1).is_some()
    }));
    own.sort_by_key(|it| std::cmp::Reverse(nearness(it.1)));
    let (theirs, dotted) = (draft.importers_of(like), draft.dotted_name(like));
    let theirs = theirs.iter().filter(|it| package(&it.0) == package(like)).map(|it| (it.1.as_str(), like));
    let usual = if style.has_dotted_names() { &dotted } else { "./" };
    let spelled = own
        .into_iter()
        .chain(theirs)
        .chain([(usual, like)])
        .find_map(|it| style.specifier(&sheet.path, target, it.into()));
    spelled.ok_or_else(|| format!("{} has no way to spell {target}", sheet.path))
}

/// Has a file import names from another of the repository.
pub fn import(draft: &mut Draft, path: &str, target: &str, like: &str, names: &[ImportedName]) -> Result<()> {
    let module = specifier(draft, &draft.sheet(path)?, target, like)?;
    draft.link(path, &module, target);
    add(draft, path, &module, names)
}

/// They join a statement for the same module, or else stand among their like in the order of the alphabet.
pub fn add(draft: &mut Draft, path: &str, module: &str, names: &[ImportedName]) -> Result<()> {
    let sheet = draft.sheet(path)?;
    let (style, header) = (sheet.style()?, sheet.header().filter(|it| it.guard.is_none()));
    let is_plain = |it: &ImportedName| it.takes.as_ref() == Some(&it.name) && !it.is_passed_on && !it.is_type;
    let peers = Vec::from_iter(header.clone().filter(|it| it.module == module && style.joins_names()));
    if let [first, ..] = peers[..]
        && peers.iter().all(|it| is_plain(it) && it.statement == first.statement)
        && !sheet.text[first.statement.clone()].contains(sheet.syntax.comment)
    {
        let all = Vec::from_iter(peers.iter().copied().chain(names).cloned());
        draft.write(
            path,
            sheet.with(vec![TextEdit::replace(first.statement.clone(), style.statements(module, &all))]),
        );
        return Ok(());
    }
    let family = |module: &str| {
        if module.starts_with('.') {
            ".".to_owned()
        } else {
            module.split(['.', '/']).next().unwrap_or_default().to_owned()
        }
    };
    let first_statement =
        sheet.top.statements.iter().find(|it| !it.declares.is_empty()).map_or(usize::MAX, |it| it.span.start);
    let header = header.filter(|it| it.statement.start < first_statement);
    let (kin, code) =
        (header.clone().filter(|it| family(&it.module) == family(module)), style.statements(module, names));
    let after = |import: &ImportedName, gap: &str| {
        TextEdit::replace(
            sheet.line_end(import.statement.end)..sheet.line_end(import.statement.end),
            format!("{gap}{code}"),
        )
    };
    let edit = match (
        kin.clone().filter(|it| *it.module <= *module || it.takes.is_none()).last(),
        kin.clone().next(),
        header.last(),
    ) {
        (Some(before), ..) => after(before, "\n"),
        (None, Some(next), _) => {
            TextEdit::replace(next.statement.start..next.statement.start, format!("{code}\n"))
        }
        // A package of another kind starts a section.
        (None, None, Some(last)) => after(
            last,
            if style.has_dotted_names() && draft.target(path, &last.module).is_none()
                || style.has_dotted_names() && module.starts_with('.')
            {
                "\n\n"
            } else {
                "\n"
            },
        ),
        _ => match &sheet.syntax.new_import {
            Some(place) => TextEdit::replace(place.span.clone(), place.with.replace("{import}", &code)),
            None => TextEdit::replace(sheet.text.len()..sheet.text.len(), format!("{code}\n")),
        },
    };
    draft.write(path, sheet.with(vec![edit]));
    Ok(())
}

/// Points the imports that a file has of `source` to the `homes` of their names. Those that are now its own go.
pub fn redirect(draft: &mut Draft, path: &str, source: &str, homes: &BTreeMap<&str, &str>) -> Result<()> {
    let sheet = draft.sheet(path)?;
    let home_of = |draft: &Draft, it: &ImportedName| {
        homes.get(it.takes.as_deref()?).copied().filter(|_| draft.target(path, &it.module) == Some(source))
    };
    let (mut runs, imports) = (BTreeMap::<_, BTreeMap<_, Vec<_>>>::new(), &sheet.top.imports);
    for import in imports {
        let Some(home) = home_of(draft, import) else { continue };
        if home == path && (import.takes.as_ref() != Some(&import.name) || import.is_passed_on) {
            return Err(format!("{path} renames or passes on `{}`", import.name));
        }
        let indent = &sheet.text
            [sheet.text[..import.statement.start].rfind('\n').map_or(0, |it| it + 1)..import.statement.start];
        if !indent.trim().is_empty() {
            return Err(format!("the import of `{}` in {path} shares its line", import.name));
        }
        // The new statements follow all those in a row that are for the same module.
        let mut end = import.statement.end;
        for next in imports.iter().filter(|it| it.module == import.module) {
            end = if next.statement.start > end
                && sheet.text[end..next.statement.start].trim_start_matches('\r').strip_prefix('\n')
                    == Some(indent)
            {
                next.statement.end
            } else {
                end
            };
        }
        runs.entry((sheet.line_end(end), indent)).or_default().entry(home).or_default().push(import.clone());
    }
    let (mut edits, mut joining) = (Vec::new(), Vec::new());
    for ((at, indent), by_home) in runs {
        let mut code = String::new();
        for (home, names) in by_home.into_iter().filter(|it| it.0 != path) {
            let module = specifier(draft, &sheet, home, source)?;
            draft.link(path, &module, home);
            if indent.is_empty()
                && names.iter().all(|it| !it.is_nested)
                && sheet.header().any(|it| it.module == module)
            {
                joining.push((module, names));
            } else {
                code.extend(
                    sheet
                        .style()?
                        .statements(&module, &names)
                        .lines()
                        .map(|line| format!("\n{indent}{line}")),
                );
            }
        }
        edits.extend((!code.is_empty()).then(|| TextEdit::replace(at..at, code)));
    }
    draft.write(path, sheet.with(edits));
    let sheet = draft.sheet(path)?;
    let old = sheet.top.imports.iter().filter(|it| home_of(draft, it).is_some());
    draft.write(path, sheet.with(old.map(|it| TextEdit::cut(it.span.clone())).collect()));
    joining.into_iter().try_for_each(|(module, names)| add(draft, path, &module, &names))
}

/// Leaves the usual gap between the imports of a file and its code.
pub fn space_out(draft: &mut Draft, path: &str) -> Result<()> {
    let sheet = draft.sheet(path)?;
    let Some(first) = sheet.top.statements.iter().find(|it| !it.declares.is_empty()) else { return Ok(()) };
    let end =
        sheet.header().map(|it| sheet.line_end(it.statement.end)).filter(|&it| it <= first.span.start).max();
    if let Some(end) = end.filter(|&it| sheet.text[it..first.span.start].trim().is_empty()) {
        let gap = sheet.style()?.gap_before(&sheet.text[first.span.clone()]);
        draft.write(path, sheet.with(vec![TextEdit::replace(end..first.span.start, gap)]));
    }
    Ok(())
}
