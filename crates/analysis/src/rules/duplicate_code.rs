//! `duplicate-code`: functions and blocks that were written more than once.

use arrears_model::{
    ActionKind, Burden, Cause, Copies, Difference, DifferenceKind, Extent, Facts, Lens, Likeness, Node, Site,
    SymbolId, Via, wording,
};
use rayon::prelude::*;

use super::{Basis, Case, Draft, Method, Rule};
use crate::challenges::{self, Challenge, Objection, SEPARATE_PACKAGES, TWINS};
use crate::copies::{Comparison, Fragment, Index, Size};
use crate::survey::Survey;
use crate::{action, sites};

pub const RULE: Rule = Rule {
    name: "duplicate-code",
    lens: Lens::Redundancy,
    action: ActionKind::Merge,
    method: Method::Shape { noun: "copy", challenges: &[&DIFFERENCES, &TWINS, &SEPARATE_PACKAGES], draft },
    about: "\
A function or a run of statements stands in more than one place.

Copies are compared by their tokens, without layout or comments. They are *exact*, *renamed* if only
their variables differ, or *near* if they also differ in a few values, or one has some extra code.
The body of a function needs 30 tokens on 5 lines, and a run of statements 60 tokens on 10 lines. Lines with only
brackets do not count.

All the copies make one claim, which lists what differs and says how often their files changed
together. Its burden is every copy but the first. Tests and generated code are not compared.",
    example: r#"
-- shop.py --
def invoice_total(lines, customer):
    total = 0
    for line in lines:
        total += line.price * line.quantity
    if customer.is_member:
        total -= total * 0.1
    return round(total + customer.shipping, 2)

def quote_total(items, buyer):
    total = 0
    for item in items:
        total += item.price * item.quantity
    if buyer.is_member:
        total -= total * 0.15
    return round(total + buyer.shipping, 2)

if __name__ == "__main__":
    print(invoice_total, quote_total)
"#,
};

const DIFFERENCES: Challenge = Challenge {
    name: "differences",
    looks_for: "A difference that a parameter cannot cover: an operator, a member, a type or other logic; a callee, unless \
                the copy is long; or a helper that each copy has its own version of. Or more values and pieces of extra code \
                than the copy is worth: none in a table, one or two in most, and four in a long one.",
    searched: "A few parameters can cover all that differs between them.",
};

const FUNCTION: Size = Size { tokens: 30, lines: 5 };
const BLOCK: Size = Size { tokens: 60, lines: 10 };
/// A part of functions that really differ is worth a claim of its own only at this size.
const LARGE_BLOCK: Size = Size { tokens: 120, lines: 18 };
/// With this many tokens, a copy is worth more parameters, and even one that is a function.
const LONG: usize = 150;
/// How many groups of a family a copy is tried against.
const MOST_TRIES: usize = 6;
const MOST_DIFFERENCES: usize = 50;

/// Copies that can be merged, or two that cannot.
struct Group {
    copies: Vec<Fragment>,
    objection: Option<Objection>,
}

fn draft(survey: &Survey) -> Vec<Draft> {
    let (facts, index) = (survey.facts, Index::new(survey.facts));
    let (functions, blocks) = rayon::join(
        || index.function_families(FUNCTION, |symbol| survey.is_live_symbol(symbol)),
        || index.block_families(BLOCK, |owner| owner.is_none_or(|it| survey.is_live_symbol(it))),
    );
    let mut groups: Vec<_> =
        functions.into_par_iter().flat_map_iter(|family| divide(survey, &index, family)).collect();
    let mut claimed = Claimed(facts.shapes.code.iter().map(|code| vec![None; code.tokens.len()]).collect());
    groups.iter().for_each(|group| claimed.add(group));
    for mut family in blocks {
        // One copy that has a claim already may stand for the others in it.
        let mut has_claimed = false;
        family
            .retain(|copy| claimed.verdict(copy) != Some(true) || !std::mem::replace(&mut has_claimed, true));
        let is_new = family.iter().any(|copy| claimed.verdict(copy).is_none());
        if family.len() > 1 && (is_new || index.measures(&family[0], LARGE_BLOCK)) {
            for group in
                divide(survey, &index, family).into_iter().filter(|it| is_new || it.objection.is_none())
            {
                claimed.add(&group);
                groups.push(group);
            }
        }
    }
    groups.into_par_iter().filter_map(|group| draft_one(facts, &index, group)).collect()
}

/// For each token, whether a claim covers it, and if so whether that claim stands.
struct Claimed(Vec<Vec<Option<bool>>>);

impl Claimed {
    fn add(&mut self, group: &Group) {
        for copy in &group.copies {
            self.0[copy.code][copy.tokens.clone()]
                .iter_mut()
                .for_each(|it| *it = Some(group.objection.is_none()).max(*it));
        }
    }

    /// What holds for a third of its tokens.
    fn verdict(&self, copy: &Fragment) -> Option<bool> {
        let tokens = &self.0[copy.code][copy.tokens.clone()];
        [Some(true), Some(false)]
            .into_iter()
            .find(|&least| tokens.iter().filter(|&&it| it >= least).count() * 3 >= tokens.len())?
    }
}

/// Splits a family into groups that can each be merged. If there is none, the first objection says why.
fn divide(survey: &Survey, index: &Index, mut family: Vec<Fragment>) -> Vec<Group> {
    family.sort_by_cached_key(|copy| {
        (copy.tokens.len(), index.fingerprint(copy), place_key(survey.facts, copy))
    });
    let (mut groups, mut refuted) = (Vec::<Vec<Fragment>>::new(), None);
    'copies: for copy in family {
        for group in groups.iter_mut().rev().take(MOST_TRIES) {
            let Some(comparison) = index.compare(&group[0], &copy) else { continue };
            let places = [&group[0], &copy].map(|it| (index.file(it), it.symbol));
            let objection = challenges::apart(survey, places)
                .or_else(|| {
                    real_difference(
                        &comparison,
                        copy.tokens.len(),
                        parameters_worth(survey, index, [&group[0], &copy]),
                    )
                })
                .or_else(|| own_helper(survey, index, [&group[0], &copy]));
            if objection.is_none() {
                group.push(copy);
                continue 'copies;
            }
            refuted.get_or_insert_with(|| Group { copies: vec![group[0].clone(), copy.clone()], objection });
        }
        groups.push(vec![copy]);
    }
    groups.retain(|copies| copies.len() > 1);
    if groups.is_empty() {
        return Vec::from_iter(refuted);
    }
    groups.into_iter().map(|copies| Group { copies, objection: None }).collect()
}

/// An order that does not depend on where in its file a function stands.
fn place_key(facts: &Facts, copy: &Fragment) -> (usize, Option<String>, usize) {
    (copy.code, copy.symbol.map(|it| facts.qualified_name(it)), copy.tokens.start)
}

/// How many parameters it is worth to have one copy less.
fn parameters_worth(survey: &Survey, index: &Index, copies: [&Fragment; 2]) -> usize {
    let size = index.size(copies[0]);
    let owners =
        copies.map(|it| it.symbol.filter(|_| it.is_function).and_then(|method| survey.type_of(method)));
    // Methods of two types also need a common base, or their fields passed in.
    let needs_a_home = matches!(owners, [Some(one), Some(other)] if one != other);
    let by_lines = (size.lines.saturating_sub(if needs_a_home { 6 } else { 3 }) / 2)
        .min(if size.tokens < LONG { 2 } else { 4 });
    if index.is_declarative(copies[0]) { 0 } else { by_lines }
}

fn real_difference(comparison: &Comparison, tokens: usize, worth: usize) -> Option<Objection> {
    let is_real = |it: &&Difference| match it.kind {
        DifferenceKind::Name | DifferenceKind::Value | DifferenceKind::Extra => false,
        DifferenceKind::Callee => tokens < LONG || comparison.count(DifferenceKind::Callee) > 1,
        DifferenceKind::Member | DifferenceKind::Operator | DifferenceKind::Logic => true,
    };
    if let Some(real) = comparison.differences.iter().find(is_real) {
        return Some(
            DIFFERENCES
                .refutes(format!("They differ in more than a parameter can cover: {}.", described(real))),
        );
    }
    let needed = comparison.differences.len() - comparison.count(DifferenceKind::Name);
    let parameters = wording::count(needed, "parameter");
    (needed > worth).then(|| {
        DIFFERENCES
            .refutes(format!("One version would need {parameters} for what differs, and save too little."))
    })
}

/// The same name means other code in each copy.
fn own_helper(survey: &Survey, index: &Index, copies: [&Fragment; 2]) -> Option<Objection> {
    let facts = survey.facts;
    let helpers = |copy: &Fragment| -> Vec<SymbolId> {
        let used = copy.symbol.into_iter().flat_map(|it| facts.graph.outgoing(facts.graph.symbol(it)));
        let symbols = used.filter(|edge| edge.via == Via::Use).filter_map(|edge| {
            if let Node::Symbol(it) = facts.graph.node(edge.to) { Some(it) } else { None }
        });
        symbols
            .filter(|&it| {
                Some(it) != copy.symbol
                    && facts.symbol(it).container.is_none()
                    && index.function(it).is_some()
            })
            .collect()
    };
    let is_named = |name| index.tokens(copies[0]).iter().any(|it| name == index.spelling(copies[0], it));
    let theirs = helpers(copies[1]);
    let differs = |&ours: &SymbolId| {
        let name = facts.symbol(ours).name;
        let namesake =
            theirs.iter().find(|&&it| it != ours && facts.symbol(it).name == name && !theirs.contains(&ours));
        let pair = namesake.and_then(|&it| index.function(ours).zip(index.function(it)));
        pair.is_some_and(|(one, other)| {
            is_named(name) && index.fingerprint(&one) != index.fingerprint(&other)
        })
    };
    let helper = helpers(copies[0]).into_iter().find(differs)?;
    Some(
        DIFFERENCES
            .refutes(format!("Each calls a `{}` of its own, and those differ.", facts.symbol(helper).name)),
    )
}

fn described(difference: &Difference) -> String {
    match (difference.first.as_str(), difference.other.as_str()) {
        ("", extra) | (extra, "") => format!("only one has `{extra}`"),
        (first, other) => format!("`{first}` against `{other}`"),
    }
}

fn draft_one(facts: &Facts, index: &Index, Group { mut copies, objection }: Group) -> Option<Draft> {
    // The others were compared with the first, so only an equal one may take its place.
    let anchor = index.fingerprint(&copies[0]);
    copies.sort_by_cached_key(|copy| (index.fingerprint(copy) != anchor, place_key(facts, copy)));
    let sites: Vec<_> = copies.iter().filter_map(|copy| site(facts, index, copy)).collect();
    let mut differences = Vec::new();
    for (site, copy) in copies.iter().enumerate().skip(1) {
        differences.extend(
            index.compare(&copies[0], copy)?.differences.into_iter().map(|it| Difference { site, ..it }),
        );
    }
    differences.sort_by_key(|it| it.kind == DifferenceKind::Name);
    let (likeness, how) = match differences.first() {
        None => (Likeness::Exact, "identical".to_owned()),
        Some(first) if first.kind == DifferenceKind::Name => {
            (Likeness::Renamed, format!("the same but for names, such as {}", described(first)))
        }
        Some(first) => match differences.iter().filter(|it| it.kind != DifferenceKind::Name).count() {
            1 => (Likeness::Near, format!("the same but for one thing: {}", described(first))),
            count => {
                (Likeness::Near, format!("the same but for {count} things, such as {}", described(first)))
            }
        },
    };
    differences.truncate(MOST_DIFFERENCES);

    let first = &copies[0];
    let name = sites[0].symbol.as_ref().map_or(sites[0].file.clone(), |it| format!("`{it}`"));
    let subject = if first.is_function { name } else { format!("a block of {name}") };
    let (co_change, history) = sites::co_change(facts, &sites);
    let statement = format!("The {} copies of {subject} are {how}.{history}", sites.len());
    let mut burden = Burden::default();
    for (copy, site) in copies.iter().zip(&sites).skip(1) {
        burden += sites::burden(facts, index.file(copy), site.end_line - site.start_line + 1);
    }
    let others = wording::list_some(sites[1..].iter().map(action::place).collect(), 3);
    let with = if likeness == Likeness::Near { ", with a parameter for what differs," } else { "," };
    let step = match first.is_function {
        true => format!("Keep one {subject}{with} and use it in place of {others}"),
        false => format!("Make a function of {}{with} and call it at {others} too", action::place(&sites[0])),
    };
    let mut distinction: Vec<_> =
        sites.iter().map(|it| format!("{}:{}", it.file, it.symbol.as_deref().unwrap_or_default())).collect();
    // One function can have several blocks.
    distinction.extend((!first.is_function).then(|| anchor.to_string()));
    let node =
        |copy: &Fragment| copy.symbol.map_or(facts.graph.file(index.file(copy)), |it| facts.graph.symbol(it));
    let case = Case {
        subject: Some(subject),
        objections: Vec::from_iter(objection),
        steps: vec![step],
        others: copies[1..].iter().map(node).collect(),
        copies: Some(Copies { likeness, differences, co_change }),
    };
    Some(Draft {
        rule: &RULE,
        node: node(first),
        basis: Basis::Evident,
        cause: Cause::DuplicatedLogic,
        statement,
        distinction: distinction.join(" "),
        sites,
        related: Vec::new(),
        burden,
        case: Some(Box::new(case)),
    })
}

fn site(facts: &Facts, index: &Index, copy: &Fragment) -> Option<Site> {
    if copy.is_function {
        return sites::of(facts, facts.graph.symbol(copy.symbol?));
    }
    let (start_line, end_line) = index.lines(copy);
    let span =
        sites::span(facts, index.file(copy), Extent { start_line, end_line, ..Extent::default() }, "block");
    Some(Site { symbol: copy.symbol.map(|it| facts.qualified_name(it)), ..span })
}
