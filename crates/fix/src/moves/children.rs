//! Splits a module into children. It hands their names on, so no other file changes.

use std::collections::BTreeSet;

use arrears_ir::edit::TextEdit;
use arrears_ir::text::identifiers;
use arrears_ir::top_level::{HandedBack, NewChild, Role, Statement};
use arrears_model::{EdgeKind, paths};

use super::draft::Draft;
use super::sheet::{Homes, Result, Sheet, destinations};
use super::ties::is_reached;
use crate::neighbours::has_word;

type Adopt = fn(&[NewChild]) -> String;

pub fn split(
    draft: &mut Draft,
    sheet: &Sheet,
    homes: &Homes,
    (preludes, adopt): ([&str; 2], Adopt),
) -> Result<()> {
    let (facts, statements, file) =
        (draft.repository.facts, &sheet.top.statements, draft.file_id(&sheet.path)?);
    let folder = paths::children_of(&sheet.path);
    // These see its private items too.
    let below = facts.files.iter().filter(|it| {
        it.path != sheet.path
            && it.language == facts.file(file).language
            && paths::is_within(&it.path, folder)
    });
    let below = BTreeSet::from_iter(
        below.flat_map(|it| identifiers(draft.text(&it.path).unwrap_or_default())).map(str::to_owned),
    );
    let repository = draft.repository;
    let package = facts.files.iter().filter(|it| {
        it.path != sheet.path && it.language.is_some() && it.package == facts.file(file).package
    });
    let is_in_package = |name: &str| {
        package
            .clone()
            .any(|it| has_word(repository.neighbours.text(facts.file_id(&it.path).unwrap_or(file)), name))
    };
    let mut children = Vec::new();
    for home in destinations(homes) {
        if paths::parent(home) != folder || sheet.top.reserved.contains(paths::stem(home)) {
            return Err(format!("{home} cannot be a child module of {}", sheet.path));
        }
        let own = sheet.going_to(homes, Some(home));
        let others = Vec::from_iter(
            statements.iter().enumerate().filter(|it| homes.get(&it.0) != Some(&home)).map(|it| it.1),
        );
        let is_member_used =
            |name: &String| below.contains(name) || others.iter().any(|it| it.members.contains(name));
        let (mut edits, mut handed) = (sheet.cuts_for_a_part(|at| homes.get(&at) == Some(&home)), Vec::new());
        for statement in own.clone() {
            let users = statement.declares.iter().flat_map(|name| users(draft, sheet, name, &others));
            let users = Vec::from_iter(
                users.chain(
                    statement
                        .methods
                        .iter()
                        .any(|it| is_member_used(it) || !statement.visibility.is_empty() && is_in_package(it))
                        .then_some(false),
                ),
            );
            // A private type in the signature of what others see would be a warning.
            edits.extend(
                statement
                    .export
                    .iter()
                    .filter(|_| !users.is_empty() || statement.role == Role::Type)
                    .cloned(),
            );
            edits.extend(
                statement
                    .member_exports
                    .iter()
                    .filter(|it| it.0.iter().any(is_member_used))
                    .map(|it| it.1.clone()),
            );
            edits.extend(statement.nesting.iter().cloned());
            let names = statement.declares.iter().filter(|_| statement.is_exported && !users.is_empty());
            handed.extend(names.map(|name| HandedBack {
                name,
                visibility: &statement.visibility,
                is_for_tests: users.iter().all(|&it| it),
            }));
        }
        let offers = |other: &&Statement| {
            let is_link = other.role == Role::Link;
            let is_used = |name: &String| {
                own.clone().any(|it| {
                    it.uses.contains(name)
                        && !own.clone().any(|it| it.is_exported && it.declares.contains(name))
                })
            };
            other.declares.iter().chain(other.members.iter().filter(|_| is_link)).any(is_used)
                || is_link && sheet.text[other.span.clone()].contains('*')
        };
        // A trait or what a macro declares is needed without its name.
        let may_offer =
            |it: &&Statement| !it.methods.is_empty() || it.declares.is_empty() && !it.members.is_empty();
        let prelude = [others.iter().any(offers), others.iter().any(may_offer)].iter().position(|&it| it);
        let prelude = prelude.map(|it| sheet.breaks(&format!("{}\n\n", preludes[it]))).unwrap_or_default();
        draft.create(home, &sheet.path, sheet.with(edits))?;
        let part = draft.sheet(home)?;
        let start = part.top.statements.first().map_or(0, |it| it.span.start);
        draft.write(home, format!("{}{prelude}{}", &part.text[..start], &part.text[start..]));
        children.push((paths::stem(home), handed));
    }
    // One macro may call another.
    let macros = statements.iter().filter(|it| it.role == Role::Macro);
    let are_needed = macros.clone().any(|it| {
        it.uses.is_empty()
            || homes.keys().any(|&at| it.declares.iter().any(|name| statements[at].uses.contains(name)))
    });
    let links = statements
        .iter()
        .take_while(|it| matches!(it.role, Role::Link | Role::Macro))
        .filter(|it| it.role == Role::Link);
    let place = links.chain(macros.filter(|_| are_needed)).map(|it| sheet.line_end(it.span.end)).max();
    let cuts = homes.keys().map(|&at| TextEdit::cut(statements[at].span.clone()));
    let adoption = place.map(|at| TextEdit::replace(at..at, format!("\n\n{}", adopt(&children))));
    let mut text = sheet.with(cuts.chain(adoption).collect());
    if place.is_none() {
        draft.write(&sheet.path, text.clone());
        let start = draft.sheet(&sheet.path)?.top.statements.first().map_or(text.len(), |it| it.span.start);
        text.insert_str(start, &sheet.breaks(&format!("{}\n\n", adopt(&children))));
    }
    draft.write(&sheet.path, text);
    Ok(())
}

/// For each use of a name outside its new module, whether only tests have it.
fn users(draft: &Draft, sheet: &Sheet, name: &str, others: &[&Statement]) -> Vec<bool> {
    let facts = draft.repository.facts;
    let near = others.iter().filter(|it| it.uses.contains(name)).map(|it| it.is_for_tests);
    let symbols = facts.file_at(&sheet.path).into_iter().flat_map(|it| it.symbol_ids());
    let own = symbols.filter(|&it| facts.symbol(it).name == name && facts.symbol(it).container.is_none());
    let far = own.flat_map(|it| facts.graph.incoming(facts.graph.symbol(it))).filter_map(|edge| {
        let user = facts.file_of(edge.from).map(|it| facts.file(it));
        let is_named = |it: &arrears_model::File| {
            it.path != sheet.path && has_word(draft.text(&it.path).unwrap_or_default(), name)
        };
        let is_published = is_reached(facts, edge.to, &[EdgeKind::Declared, EdgeKind::Importable]);
        // A test in a file of its own may be another crate, for which `cfg(test)` does not hold.
        (is_published || !facts.graph.is_group(edge.from) && user.is_some_and(is_named)).then(|| {
            !is_published && facts.is_test_code(edge.from) && user.is_some_and(|it| it.path.contains("src/"))
        })
    });
    near.chain(far).collect()
}
