//! `duplicate-code`: functions and blocks that were written more than once.

use arrears_model::{
    ActionKind, Burden, Cause, Copies, Difference, DifferenceKind, Extent, Facts, Lens, Likeness, Site,
    wording,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Basis, Case, Draft, Method, Rule, rewrites};
use crate::copies::{Fragment, Index, Size};
use crate::shape_checks::{
    self, DATA, DELIBERATE, DIFFERENCES, HISTORY, PARALLEL, PURPOSE, SAVING, SEPARATE_PACKAGES,
    ShapeEvidence, TWINS,
};
use crate::sites;
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "duplicate-code",
    lens: Lens::Redundancy,
    action: ActionKind::Merge,
    method: Method::Shape { noun: "copy",
        obstacle: "The copies differ, so someone has to choose what the shared function takes.", checks: &[&DIFFERENCES, &SAVING, &PURPOSE, &DATA, &DELIBERATE, &TWINS, &PARALLEL, &HISTORY, &SEPARATE_PACKAGES], draft },
    about: "\
A function or a run of statements stands in more than one place.

Copies are compared by their tokens, without layout or comments. They are *exact*, *renamed* if only
their variables differ, or *near* if they also differ in a few values, or one has some extra code.
The body of a function needs 30 tokens on 5 lines, and a run of statements 60 tokens on 10 lines. Lines with only
brackets do not count.

All the copies make one claim, which lists what differs. Their history then decides: copies that keep
changing together are a finding, and so is a fix that one got and another lacks. Copies that never had to change
together stay. Its burden is every copy but the first. Tests and generated code are not compared, nor is a
bundle: a file that is mostly the functions of three or more others.",
    example: r#"
-- shop.py --
def invoice_total(lines, customer):
    total = 0
    for line in lines:
        total += line.price * line.quantity
    if customer.is_member:
        total -= total * 0.1
    if total > customer.limit:
        raise ValueError(total)
    return round(total + customer.shipping, 2)

def quote_total(items, buyer):
    total = 0
    for item in items:
        total += item.price * item.quantity
    if buyer.is_member:
        total -= total * 0.15
    if total > buyer.limit:
        raise ValueError(total)
    return round(total + buyer.shipping, 2)

if __name__ == "__main__":
    print(invoice_total, quote_total)
"#,
};

const FUNCTION: Size = Size { tokens: 30, lines: 5 };
const BLOCK: Size = Size { tokens: 60, lines: 10 };
/// A part of functions that really differ is worth a claim of its own only at this size.
const LARGE_BLOCK: Size = Size { tokens: 120, lines: 18 };
/// How many groups of a family a copy is tried against.
const MOST_TRIES: usize = 6;
const FEWEST_BUNDLED: usize = 3;
const MOST_DIFFERENCES: usize = 50;

/// Copies, and why they should not be merged if they should not.
struct Group {
    copies: Vec<Fragment>,
    evidence: Option<ShapeEvidence>,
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
                divide(survey, &index, family).into_iter().filter(|it| is_new || it.evidence.is_none())
            {
                claimed.add(&group);
                groups.push(group);
            }
        }
    }
    let bundles = bundles(&index, &groups);
    groups.iter_mut().for_each(|group| group.copies.retain(|it| !bundles.contains(&it.code)));
    groups.retain(|it| it.copies.len() > 1);
    // To retain a whole and confirm most of it would read as a contradiction.
    groups.retain(|it| {
        it.evidence.is_none() || it.copies.iter().any(|copy| claimed.verdict(copy) != Some(true))
    });
    groups.into_par_iter().filter_map(|group| draft_one(survey, &index, group)).collect()
}

/// The files that are mostly made of functions from several others, as a build joins them.
fn bundles(index: &Index, groups: &[Group]) -> FxHashSet<usize> {
    let mut borrowed = FxHashMap::<usize, (usize, FxHashSet<usize>)>::default();
    let pairs = groups
        .iter()
        .filter_map(|it| if let [one, other] = &it.copies[..] { Some([one, other]) } else { None });
    for [own, source] in pairs.flat_map(|[one, other]| [[one, other], [other, one]]) {
        if own.is_function && own.code != source.code && index.fingerprint(own) == index.fingerprint(source) {
            let (tokens, sources) = borrowed.entry(own.code).or_default();
            *tokens += own.tokens.len();
            sources.insert(source.code);
        }
    }
    let is_bundle = |it: &(usize, (usize, FxHashSet<usize>))| {
        it.1.1.len() >= FEWEST_BUNDLED && it.1.0 * 2 > index.length(it.0)
    };
    borrowed.into_iter().filter(is_bundle).map(|it| it.0).collect()
}

/// For each token, whether a claim covers it, and if so whether that claim stands.
struct Claimed(Vec<Vec<Option<bool>>>);

impl Claimed {
    fn add(&mut self, group: &Group) {
        for copy in &group.copies {
            self.0[copy.code][copy.tokens.clone()]
                .iter_mut()
                .for_each(|it| *it = Some(group.evidence.is_none()).max(*it));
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

/// Splits a family into groups that can each be merged. The first pair that cannot comes last, with why.
fn divide(survey: &Survey, index: &Index, mut family: Vec<Fragment>) -> Vec<Group> {
    family.sort_by_cached_key(|copy| {
        (copy.tokens.len(), index.fingerprint(copy), place_key(survey.facts, copy))
    });
    let (mut groups, mut refuted) = (Vec::<Vec<Fragment>>::new(), None);
    'copies: for copy in family {
        for group in groups.iter_mut().rev().take(MOST_TRIES) {
            let Some(comparison) = index.compare(&group[0], &copy) else { continue };
            let evidence = shape_checks::on_pair(survey, index, [&group[0], &copy], &comparison);
            if evidence.is_none() {
                group.push(copy);
                continue 'copies;
            }
            refuted.get_or_insert_with(|| Group { copies: vec![group[0].clone(), copy.clone()], evidence });
        }
        groups.push(vec![copy]);
    }
    groups.retain(|copies| copies.len() > 1);
    let weigh = |copies: Vec<Fragment>| {
        let parameters =
            copies[1..].iter().filter_map(|it| index.compare(&copies[0], it)).map(|it| it.parameters()).max();
        Group { evidence: shape_checks::saving(survey, index, &copies, parameters.unwrap_or(0)), copies }
    };
    // A copy that is in no group may have left one by a fix.
    let is_alone = |copy: &Fragment| groups.iter().all(|it| !it.contains(copy));
    let refuted = refuted.filter(|it| it.copies.iter().any(is_alone));
    groups.into_iter().map(weigh).chain(refuted).collect()
}

/// An order that does not depend on where in its file a function stands.
fn place_key(facts: &Facts, copy: &Fragment) -> (usize, Option<String>, usize) {
    (copy.code, copy.symbol.map(|it| facts.qualified_name(it)), copy.tokens.start)
}

fn draft_one(survey: &Survey, index: &Index, Group { mut copies, evidence }: Group) -> Option<Draft> {
    let facts = survey.facts;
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
    let real = differences.iter().filter(|it| it.kind != DifferenceKind::Name).count();
    let (likeness, how) = match differences.first() {
        None => (Likeness::Exact, "identical".to_owned()),
        Some(first) if first.kind == DifferenceKind::Name => {
            (Likeness::Renamed, format!("the same but for names ({first})"))
        }
        Some(first) => match real {
            1 => (Likeness::Near, format!("the same but for {first}")),
            count => (
                Likeness::Near,
                format!("the same but for {first}, and {}", wording::count(count - 1, "other difference")),
            ),
        },
    };
    differences.truncate(MOST_DIFFERENCES);

    let first = &copies[0];
    let mut names: Vec<_> =
        sites.iter().map(|it| it.symbol.as_ref().map_or(it.file.clone(), |it| format!("`{it}`"))).collect();
    names.dedup();
    let subject = if first.is_function { names[0].clone() } else { format!("a block of {}", names[0]) };
    let copies_are = match (first.is_function, &names[..]) {
        (true, [name]) => format!("The {} functions named {name}", sites.len()),
        (true, _) => wording::list_some(names, 3),
        (false, _) => format!("{} blocks in {}", sites.len(), wording::list_some(names, 3)),
    };
    let co_change = sites::co_change(facts, &sites);
    let statement = format!("{copies_are} are {how}.");
    let mut burden = Burden::default();
    for (copy, site) in copies.iter().zip(&sites).skip(1) {
        burden += sites::burden(facts, index.file(copy), site.end_line - site.start_line + 1);
    }
    let places = wording::list_some(sites.iter().map(sites::lines_of).collect(), 3);
    let with = if likeness == Likeness::Near { ", with a parameter for what differs" } else { "" };
    let step = format!("Make one function of {places}{with}");
    let mut distinction: Vec<_> =
        sites.iter().map(|it| format!("{}:{}", it.file, it.symbol.as_deref().unwrap_or_default())).collect();
    // One function can have several blocks.
    distinction.extend((!first.is_function).then(|| anchor.to_string()));
    let node =
        |copy: &Fragment| copy.symbol.map_or(facts.graph.file(index.file(copy)), |it| facts.graph.symbol(it));
    let case = Case {
        subject: Some(subject),
        evidence: evidence.into_iter().chain(shape_checks::purpose(survey, index, &copies, real)).collect(),
        steps: vec![step],
        others: copies[1..].iter().map(node).collect(),
        copies: Some(Copies { likeness, differences, co_change, missed_fix: None }),
        rewrites: match (first.is_function, likeness) {
            (false, _) => Some(Err("Someone has to give the shared block a name and parameters.".to_owned())),
            (_, Likeness::Exact) => {
                Some(rewrites::merge(survey, &Vec::from_iter(copies.iter().filter_map(|it| it.symbol))))
            }
            _ => None,
        },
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
