//! Keeps `docs/rules` in step with the rules. `ARREARS_BLESS=1` rewrites the pages.

use arrears_analysis::rule_pages;

use crate::rule_cases::fires;
use crate::support::{Project, assert_published, claims};

#[test]
fn the_published_pages_are_current() {
    let mut index = "# Rules\n\n| Rule | Lens | Claims that |\n|---|---|---|\n".to_owned();
    for page in rule_pages() {
        assert_published(&format!("rules/{}.md", page.rule), &page.markdown);
        index += &format!("| [`{0}`]({0}.md) | `{1}` | {2} |\n", page.rule, page.lens, page.summary);
    }
    assert_published("rules/README.md", &index);
}

#[test]
fn each_example_makes_its_rule_fire() {
    for page in rule_pages() {
        let collection = Project::new(page.example).json(&["--lens", page.lens.as_str()]);
        let fires = claims(&collection).any(|claim| claim["rule"] == page.rule && fires(claim));
        assert!(fires, "{}: {:#}", page.rule, collection["claims"]);
    }
}
