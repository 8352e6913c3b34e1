//! `unused-dependency`: a declared package that nothing imports, runs or loads.

use arrears_model::{ActionKind, Burden, DependencyId, Facts, Lens, Site};

use super::{Draft, Method, Rule};
use crate::liveness::{Liveness, Plain};
use crate::sites;

pub const RULE: Rule = Rule {
    name: "unused-dependency",
    lens: Lens::UnusedCode,
    action: ActionKind::RemoveDependency,
    method: Method::Reach { scout, draft },
    about: "\
Nothing imports, runs or loads a declared package.

Its burden is the number of packages that leave the lockfile with it.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" }, "dependencies": { "left-pad": "1.3.0" } }
-- main.js --
console.log("7".padStart(3));
"#,
};

pub fn subjects(facts: &Facts) -> impl Iterator<Item = DependencyId> {
    (0..facts.dependencies.len())
        .map(DependencyId::new)
        .filter(|&id| facts.file(facts.dependency(id).manifest).is_subject())
}

fn scout(facts: &Facts, plain: &Plain) -> Vec<Site> {
    let nodes = subjects(facts).map(|dependency| facts.graph.dependency(dependency));
    nodes.filter(|&node| !plain.is_used(facts, node)).filter_map(|node| sites::of(facts, node)).collect()
}

fn draft(liveness: &Liveness) -> Vec<Draft> {
    let facts = liveness.facts;
    let drafts = subjects(facts).filter_map(|id| {
        let (dependency, node) = (facts.dependency(id), facts.graph.dependency(id));
        let mut draft = Draft::unused(
            &RULE,
            liveness,
            node,
            liveness.state(node),
            &format!("The dependency `{}`", dependency.name),
        )?;
        // Artifacts of two Maven groups can share a name, and must not share an ID.
        let earlier = facts.dependencies[..id.index()].iter();
        let same_name = earlier.filter(|it| (it.manifest, it.name) == (dependency.manifest, dependency.name));
        draft.distinction = "'".repeat(same_name.count());
        let dependencies = dependency.exclusive_packages.unwrap_or(1);
        draft.burden = Burden { dependencies, lines: 1, ..Burden::default() };
        draft.relate(liveness, std::iter::once(node));
        Some(draft)
    });
    drafts.collect()
}
