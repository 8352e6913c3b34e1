//! The leads of a run, before any check.

use std::collections::BTreeMap;

use arrears_model::Lead;
use serde::Serialize;

use super::report::SiteView;
use super::{Capped, fill_page};

const LEADS_PER_RULE: usize = 50;

#[derive(Serialize)]
struct View<'a> {
    total: usize,
    rules: Vec<RuleView<'a>>,
}

#[derive(Serialize)]
struct RuleView<'a> {
    name: &'a str,
    total: usize,
    sites: Capped<SiteView<'a>>,
}

pub fn hypotheses(leads: &[Lead]) -> String {
    let mut by_rule: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for lead in leads {
        by_rule.entry(&lead.rule).or_default().push(&lead.site);
    }
    let rules = by_rule.into_iter().map(|(name, sites)| RuleView {
        name,
        total: sites.len(),
        sites: Capped::new(&sites, LEADS_PER_RULE, |site| SiteView::new(site)),
    });
    fill_page(
        include_str!("../../templates/hypotheses.md"),
        View { total: leads.len(), rules: rules.collect() },
    )
}

#[cfg(test)]
mod tests {
    use arrears_model::Status;

    use super::*;
    use crate::fixtures::claim;

    #[test]
    fn leads_are_counted_by_rule_and_capped() {
        let lead =
            |n| Lead { rule: "unused-symbol".into(), site: claim(n, Status::Finding, "").sites.remove(0) };
        let page = hypotheses(&(0..53).map(lead).collect::<Vec<_>>());
        assert!(page.contains(
            "## unused-symbol: 53 leads\n\n- `src/shop/cart_0.py:40-51`, method `Cart.rebate_0`\n"
        ));
        assert!(page.ends_with("- and 3 more\n"), "{page}");
    }
}
