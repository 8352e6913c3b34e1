//! The manual's page for each rule, made from the rule itself.

use arrears_model::{Lens, paths};

use crate::rules::{self, Method, Rule};
use crate::{checks, shape_checks};

pub struct RulePage {
    pub rule: &'static str,
    pub lens: Lens,
    /// The first sentence of the page.
    pub summary: String,
    /// That sentence and the details, in Markdown.
    pub about: &'static str,
    pub example: &'static str,
    pub markdown: String,
}

pub fn rule_pages() -> Vec<RulePage> {
    let page = |rule: &Rule| RulePage {
        rule: rule.name,
        lens: rule.lens,
        summary: rule.about.split("\n\n").next().unwrap_or_default().replace('\n', " "),
        about: rule.about,
        example: rule.example,
        markdown: markdown(rule),
    };
    rules::of(Lens::ALL).map(page).collect()
}

fn markdown(rule: &Rule) -> String {
    let Rule { name, lens, action, about, .. } = rule;
    let mut page = format!("# {name}\n\nLens `{lens}`, action `{action}`.\n\n{about}\n\n## Example\n");
    for file in rule.example.split("\n-- ").skip(1) {
        let (path, code) = file.split_once(" --\n").unwrap_or_default();
        page += &format!("\n`{path}`\n\n```{}\n{}\n```\n", paths::extension(path), code.trim_end());
    }
    page += "\n## Refutations\n\n";
    match rule.method {
        Method::Reach { .. } => {
            page += "[Each check](../collect.md#checks) that applies has to pass.\n\n| Check | Passes when |\n|---|---|\n";
            page.extend(
                checks::ALL.iter().map(|check| format!("| `{}` | {} |\n", check.name, check.searched)),
            );
        }
        Method::Shape { checks, .. } => {
            page += "| Check | Looks for |\n|---|---|\n";
            let all = std::iter::once(&shape_checks::KEEP).chain(checks.iter().copied());
            page.extend(all.map(|check| format!("| `{}` | {} |\n", check.name, check.looks_for)));
        }
    }
    page
}
