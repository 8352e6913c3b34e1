//! Splits a file into others of its package, which share all its names.

use arrears_ir::edit::{Import, TextEdit};
use arrears_model::paths;

use super::draft::Draft;
use super::sheet::{Homes, Result, Sheet, destinations};

pub fn split(draft: &mut Draft, sheet: &Sheet, homes: &Homes) -> Result<()> {
    for home in destinations(homes) {
        if paths::parent(home) != paths::parent(&sheet.path)
            || paths::extension(home) != paths::extension(&sheet.path)
        {
            return Err("a move to another package changes what is exported".to_owned());
        }
        draft.create(
            home,
            &sheet.path,
            sheet.with(sheet.cuts_for_a_part(|at| homes.get(&at) == Some(&home))),
        )?;
        drop_imports(draft, sheet, home)?;
    }
    draft.write(
        &sheet.path,
        sheet.with(homes.keys().map(|&at| TextEdit::cut(sheet.top.statements[at].span.clone())).collect()),
    );
    drop_imports(draft, sheet, &sheet.path)
}

/// An import that has no alias is listed twice: under a guess at its name, and as used if any name fits no import.
fn drop_imports(draft: &mut Draft, original: &Sheet, path: &str) -> Result<()> {
    let (sheet, is_new) = (draft.sheet(path)?, path != original.path);
    let same = |one: &Import, other: &Import| one.span == other.span;
    let misnamed = original.syntax.imports.chunk_by(same).filter(|it| it.len() > 1 && !it[0].is_used);
    let misnamed = Vec::from_iter(misnamed.map(|it| &it[0].module));
    if misnamed.len() > 1 {
        return Err(format!(
            "the names of several imports of {} are not those of their paths",
            original.path
        ));
    }
    let is_idle = |listed: &&[Import]| {
        let import = &listed[if misnamed.contains(&&listed[0].module) { listed.len() - 1 } else { 0 }];
        !import.is_used || is_new && import.name == "_"
    };
    let idle = sheet.syntax.imports.chunk_by(same).filter(is_idle).map(|it| &it[0]);
    let edits = idle.map(|it| {
        it.for_effect.clone().filter(|_| it.registers && !is_new).unwrap_or(TextEdit::cut(it.span.clone()))
    });
    draft.write(path, sheet.with(edits.collect()));
    Ok(())
}
