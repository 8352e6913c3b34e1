//! The statements of a file that can only move together.

use std::collections::{BTreeMap, BTreeSet};

use arrears_ir::top_level::{Linkage, Role};
use arrears_model::{Division, Piece};

use super::sheet::{Homes, Result, Sheet};
use super::ties::Ties;

/// For each statement, the first that it is bound to.
fn leaders(sheet: &Sheet, ties: &Ties) -> Vec<usize> {
    let mut leaders = Vec::from_iter(0..sheet.top.statements.len());
    for (bond, _) in ties.bonds.iter().filter(|it| it.0.len() > 1) {
        let joined = BTreeSet::from_iter(bond.iter().map(|&it| leaders[it]));
        let first = joined.first().copied().unwrap_or_default();
        leaders.iter_mut().filter(|it| joined.contains(it)).for_each(|it| *it = first);
    }
    leaders
}

pub fn of(sheet: &Sheet, ties: &Ties) -> Division {
    let (statements, leaders) = (&sheet.top.statements, leaders(sheet, ties));
    let is_own = |&at: &usize| statements[at].role != Role::Copyable;
    let firsts = BTreeSet::from_iter((0..statements.len()).filter(is_own).map(|it| leaders[it]));
    let places = BTreeMap::from_iter(firsts.iter().copied().zip(0..));
    let has_imports = matches!(sheet.top.linkage, Linkage::Imports(_));
    let piece = |&first: &usize| {
        let own = Vec::from_iter((0..statements.len()).filter(|&it| leaders[it] == first));
        let used = own
            .iter()
            .flat_map(|&it| &statements[it].uses)
            .flat_map(|name| sheet.declaring(name))
            .filter(is_own);
        let needs = BTreeSet::from_iter(used.map(|it| leaders[it]).filter(|&it| has_imports && it != first));
        Piece {
            names: own.iter().flat_map(|&it| statements[it].declares.iter().cloned()).collect(),
            needs: needs.into_iter().map(|it| places[&it]).collect(),
            anchor: own.iter().find_map(|it| ties.anchors.get(it)).cloned(),
            is_entangled: own.iter().any(|it| ties.entangled.contains(it)),
        }
    };
    let copied =
        statements.iter().filter(|it| it.role == Role::Copyable).flat_map(|it| it.declares.clone()).collect();
    Division { copied, pieces: firsts.iter().map(piece).collect(), reserved: sheet.top.reserved.clone() }
}

/// `wanted` has names with their new files. No name stands for all of them.
pub fn homes<'m>(sheet: &Sheet, ties: &Ties, wanted: &[(Option<&str>, &'m str)]) -> Result<Homes<'m>> {
    let (statements, mut homes) = (&sheet.top.statements, Homes::new());
    let name_of = |at: usize| {
        statements[at]
            .declares
            .first()
            .map_or(format!("line {}", sheet.text[..statements[at].span.end].lines().count()), |it| {
                format!("`{it}`")
            })
    };
    for &(name, home) in wanted {
        let is_plain = |&at: &usize| {
            statements[at].role != Role::Inert
                || !statements[at].uses.is_empty()
                || !statements[at].declares.is_empty()
        };
        let own = name.map_or(Vec::from_iter((0..statements.len()).filter(is_plain)), |it| {
            sheet.declaring(it).collect()
        });
        if own.is_empty() {
            return Err(format!("{} does not declare `{}`", sheet.path, name.unwrap_or("anything")));
        }
        for at in own.into_iter().filter(|&it| statements[it].role != Role::Copyable) {
            if let Some(reason) = ties.anchors.get(&at) {
                return Err(format!("{} has to stay in {}, since {reason}", name_of(at), sheet.path));
            }
            if homes.insert(at, home).is_some_and(|other| other != home) {
                return Err(format!("{} cannot go to two files", name_of(at)));
            }
        }
    }
    for (bond, reason) in &ties.bonds {
        if let Some(pair) = bond.windows(2).find(|it| homes.get(&it[0]) != homes.get(&it[1])) {
            return Err(format!(
                "{} and {} have to stay together, since {reason}",
                name_of(pair[0]),
                name_of(pair[1])
            ));
        }
    }
    Ok(homes)
}
