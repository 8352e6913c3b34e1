//! `unused-resource` and `unused-asset`: an item or a file beside the code that nothing asks for.

use arrears_model::{ActionKind, Facts, Lens, Resource, Site};

use super::{Draft, Method, Rule};
use crate::liveness::{Liveness, Plain, State};
use crate::sites;

pub const ITEM: Rule = Rule {
    name: "unused-resource",
    lens: Lens::UnusedResources,
    action: ActionKind::DeleteSymbol,
    method: Method::Reach {
        scout: |facts, plain| scout(facts, plain, false),
        draft: |it| draft(it, &ITEM, false),
    },
    about: "\
No live code asks for a translation key, a CSS class or a variable in a sample of the environment.

A computed name keeps whatever its fixed parts fit. A key goes from every locale, or from the source
locale alone where a translation service owns the rest. [Resources](../resources.md) has the details.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" } }
-- main.js --
console.log(t("cart.title"));
-- locales/en.json --
{
  "cart": {
    "title": "Your cart",
    "coupon": "Enter a coupon"
  }
}
"#,
};

pub const FILE: Rule = Rule {
    name: "unused-asset",
    lens: Lens::UnusedResources,
    action: ActionKind::DeleteFile,
    method: Method::Reach {
        scout: |facts, plain| scout(facts, plain, true),
        draft: |it| draft(it, &FILE, true),
    },
    about: "\
Nothing live names an image, a font, a recording, a CSS module or a template.

A file that is served as it is stays a doubt, since outsiders may link to it.
[Resources](../resources.md) has the details.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "node src/main.js" } }
-- src/main.js --
console.log(new URL("./logo.svg", import.meta.url));
-- src/logo.svg --
<svg/>
-- src/logo-winter.svg --
<svg/>
"#,
};

fn subjects(facts: &Facts, are_files: bool) -> impl Iterator<Item = &Resource> {
    facts.resources.iter().filter(move |it| it.kind.is_file() == are_files)
}

fn scout(facts: &Facts, plain: &Plain, are_files: bool) -> Vec<Site> {
    let unused = subjects(facts, are_files).filter(|it| !plain.is_used(facts, it.node));
    unused.filter_map(|it| sites::of(facts, it.node)).collect()
}

fn draft(liveness: &Liveness, rule: &'static Rule, are_files: bool) -> Vec<Draft> {
    let facts = liveness.facts;
    let drafts = subjects(facts, are_files).filter_map(|resource| {
        let (node, label) = (resource.node, resource.kind.label());
        // If code that is in doubt asks for it, the claim on that code says it all.
        let mut users = facts.graph.incoming(node).filter(|it| it.kind.is_use());
        let state = liveness.state(node);
        (state != State::Doubted || users.all(|it| liveness.state(it.from) == State::Dead)).then_some(())?;
        let name =
            if are_files { resource.name.clone() } else { format!("`{}`", resource.name.replace('`', "'")) };
        let mut draft = Draft::unused(rule, liveness, node, state, &format!("The {label} {name}"))?;
        draft.sites = sites::places_of(facts, resource).collect();
        // A key is one thing to look after, in however many locales.
        let (home, _) = resource.places[0];
        let lines = resource.places.iter().filter(|it| it.0 == home).map(|it| it.1.lines()).sum();
        draft.burden = sites::burden(facts, home, lines);
        draft.relate(liveness, std::iter::once(node));
        Some(draft)
    });
    drafts.collect()
}
