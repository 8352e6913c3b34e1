//! `dead-branch`: code behind a flag that is a constant.

use arrears_model::{ActionKind, Cause, ConstantBranch, EdgeKind, Facts, Lens, Node, Rewrite, Site};
use rustc_hash::FxHashMap;

use super::{Basis, Draft, Method, Rule};
use crate::liveness::{Liveness, Plain, State};
use crate::sites;

pub const RULE: Rule = Rule {
    name: "dead-branch",
    lens: Lens::UnusedCode,
    action: ActionKind::Simplify,
    method: Method::Reach { scout, draft },
    about: "\
A branch is behind a flag that is a constant.

The flag is `true` or `false` where it is declared, and nothing assigns to it. Whatever the checks take
for a use of the flag is a chance to change it, and so a doubt.",
    example: r#"
-- shop.py --
NEW_CHECKOUT = False

def checkout():
    if NEW_CHECKOUT:
        print("one page")
    print("three pages")

if __name__ == "__main__":
    checkout()
"#,
};

/// The branches whose flag nothing assigns to, with their sites.
fn subjects(facts: &Facts) -> impl Iterator<Item = (usize, &ConstantBranch, Site)> {
    facts.constant_branches.iter().enumerate().filter_map(|(index, branch)| {
        let file = facts.file_of(branch.owner).filter(|&file| facts.file(file).is_subject())?;
        let is_written =
            facts.graph.incoming(facts.graph.symbol(branch.flag)).any(|edge| edge.kind == EdgeKind::Write);
        let symbol = if let Node::Symbol(owner) = facts.graph.node(branch.owner) {
            Some(facts.qualified_name(owner))
        } else {
            None
        };
        let site = Site { symbol, ..sites::span(facts, file, branch.extent, "branch") };
        (!is_written && facts.file(facts.symbol(branch.flag).file).is_subject())
            .then_some((index, branch, site))
    })
}

fn scout(facts: &Facts, _: &Plain) -> Vec<Site> {
    subjects(facts).map(|(.., site)| site).collect()
}

fn draft(liveness: &Liveness) -> Vec<Draft> {
    let facts = liveness.facts;
    let mut earlier: FxHashMap<_, u32> = FxHashMap::default();
    let in_live_code = subjects(facts)
        .filter(|(_, branch, _)| matches!(liveness.state(branch.owner), State::Used | State::Refuted));
    let drafts = in_live_code.filter_map(|(index, branch, site)| {
        let (flag, name) = (facts.graph.symbol(branch.flag), facts.symbol(branch.flag).name);
        let ordinal = earlier
            .entry((site.file.clone(), site.symbol.clone(), name))
            .and_modify(|count| *count += 1)
            .or_default();
        Some(
            Draft {
                rule: &RULE,
                node: flag,
                basis: Basis::Unchanged { within: branch.owner },
                cause: Cause::Experimental,
                statement: format!(
                    "The branch at {}:{} never runs, because `{name}` is always {}.",
                    site.file, site.start_line, branch.value
                ),
                distinction: format!("{name}#{ordinal}"),
                burden: sites::burden(facts, facts.file_of(branch.owner)?, branch.extent.lines()),
                related: Vec::from_iter(sites::of(facts, flag)),
                sites: vec![site],
                case: None,
            }
            .rewriting(Ok(vec![Rewrite::DropBranch(index)])),
        )
    });
    drafts.collect()
}
