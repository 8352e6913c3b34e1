//! Which of a module's statements a test has in mind when it patches one of the module's names.

use std::collections::BTreeSet;

use arrears_ir::text::identifiers;
use arrears_ir::top_level::Role;
use arrears_model::wording::words_of;
use arrears_model::{Facts, File, SymbolKind};

use super::sheet::Sheet;

pub struct Mock {
    /// The statements that have to see it, and so share a file.
    pub statements: Vec<usize>,
    /// Only words tell them from the other users of the name.
    pub is_guessed: bool,
}

/// `at` is where the string stands in the `text` of a test file.
pub fn of(facts: &Facts, sheet: &Sheet, name: &str, (file, text, at): (&File, &str, usize)) -> Mock {
    let statements = &sheet.top.statements;
    let test = surroundings(facts, file, text, at);
    let (names, users) = (
        BTreeSet::from_iter(identifiers(&test).filter(|it| *it != name)),
        BTreeSet::from_iter(sheet.using(name)),
    );
    let words = BTreeSet::from_iter(names.iter().flat_map(|it| words_of(it)).map(singular));
    // The last words of a name give its role, as in `OrderViewSet`, if others end the same.
    let is_role = |word: &str| {
        statements.iter().flat_map(|it| &it.declares).filter(|it| it.contains(word)).count() > 3
            && statements.iter().flat_map(|it| &it.declares).any(|it| it.ends_with(word))
    };
    let is_described = |name: &str| {
        let own = Vec::from_iter(words_of(name).into_iter().filter(|it| !is_role(it)).map(singular));
        !own.is_empty() && own.iter().all(|it| words.contains(it))
    };
    let reached_from = |is_start: &dyn Fn(&str) -> bool| {
        let mut pending = Vec::from_iter(
            (0..statements.len()).filter(|&it| statements[it].declares.iter().any(|it| is_start(it))),
        );
        let mut reached = BTreeSet::from_iter(pending.iter().copied());
        while let Some(next) = pending.pop() {
            pending.extend(
                statements[next]
                    .uses
                    .iter()
                    .flat_map(|it| sheet.declaring(it))
                    .filter(|&it| reached.insert(it)),
            );
        }
        Some(&reached & &users).filter(|it| !it.is_empty())
    };
    let named = reached_from(&|it| names.contains(it));
    let described = named.is_none().then(|| reached_from(&is_described)).flatten();
    let declaring = sheet.declaring(name).filter(|&it| statements[it].role != Role::Copyable);
    Mock {
        is_guessed: described.as_ref().is_some_and(|it| *it != users),
        statements: declaring.chain(named.or(described).unwrap_or(users)).collect(),
    }
}

fn singular(word: &str) -> String {
    word.to_lowercase().trim_end_matches('s').to_owned()
}

/// The test around a place with the head of its class, or else the whole file.
fn surroundings(facts: &Facts, file: &File, text: &str, at: usize) -> String {
    let symbols = || file.symbol_ids().map(|it| facts.symbol(it));
    let is_test = |it: &&arrears_model::Symbol| it.kind == SymbolKind::Test || it.name.starts_with("test");
    let Some(test) = symbols()
        .filter(is_test)
        .find(|it| it.kind != SymbolKind::Class && (it.extent.start..it.extent.end).contains(&(at as u32)))
    else {
        return text.to_owned();
    };
    let first =
        symbols().find(|it| it.container == test.container && is_test(it)).map_or(0, |it| it.extent.start);
    let head = test.container.map_or(0..0, |it| facts.symbol(it).extent.start..first);
    let [head, body] = [head, test.extent.start..test.extent.end]
        .map(|it| text.get(it.start as usize..it.end as usize).unwrap_or_default());
    format!("{}\n{head}\n{body}", file.path)
}
