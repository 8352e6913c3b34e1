//! Small projects with labels, one for each kind of mistake that a dead-code tool can make.
//!
//! A case is header lines, then files, each after a `-- path --` line. `live: path::name` must never
//! be part of a removal finding, and `dead: path::name` must be. A bare path is a whole file, and
//! `manifest::name` a dependency. `CASE=text` runs only the cases with that text in their name.

use std::fs;
use std::path::Path;

use arrears_analysis::Request;
use arrears_facts::{Frameworks, Snapshot};
use arrears_model::{Claim, Lens, Locus, Order, Settings, Silent, Site, SiteKind, Status};

use crate::support::Project;

#[test]
fn live_code_stays_and_dead_code_is_found() {
    assert_eq!(mistakes(Frameworks::On, &["live", "dead"]), "");
}

/// This is what shows that a framework which arrears has never heard of is safe.
#[test]
fn live_code_stays_with_no_knowledge_of_frameworks() {
    assert_eq!(mistakes(Frameworks::Off, &["live"]), "");
}

fn mistakes(frameworks: Frameworks, kinds: &[&str]) -> String {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let mut cases: Vec<_> = folders
        .flat_map(|it| fs::read_dir(it.unwrap().path()).unwrap())
        .map(|it| it.unwrap().path())
        .collect();
    cases.retain(|case| case.to_string_lossy().contains(&std::env::var("CASE").unwrap_or_default()));
    cases.sort();
    assert!(!cases.is_empty());

    let mut mistakes = Vec::new();
    for case in cases {
        let text = fs::read_to_string(&case).unwrap();
        let project = Project::new(&text);
        let claims = claims(&project, frameworks);
        let header = text.lines().take_while(|line| !line.starts_with("-- "));
        for (kind, label) in
            header.filter_map(|line| line.split_once(": ")).filter(|(kind, _)| kinds.contains(kind))
        {
            let (file, name) = label.split_once("::").unwrap_or((label, ""));
            let source = project.read(file);
            assert!(
                name.split('.').all(|part| source.contains(part)),
                "{}: `{name}` is not in {file}",
                case.display()
            );
            let covers = |claim: &&Claim| {
                claim.sites.iter().any(|site| site.file == file && covers(site, name, &source))
            };
            let removes = |claim: &Claim| claim.status == Status::Finding && claim.locus == Locus::DeadCode;
            if claims.iter().filter(covers).any(removes) != (kind == "dead") {
                let reason = claims.iter().find(covers).map_or("no claim", |claim| &claim.reason);
                mistakes.push(format!("{}: {kind}: {label} ({reason})", case.file_stem().unwrap().display()));
            }
        }
    }
    mistakes.iter().for_each(|mistake| eprintln!("{mistake}"));
    mistakes.first().cloned().unwrap_or_default()
}

fn claims(project: &Project, frameworks: Frameworks) -> Vec<Claim> {
    let (snapshot, settings) = (Snapshot::working_tree(&project.path("")).unwrap(), Settings::default());
    let facts = arrears_facts::build_with(&snapshot, &settings, frameworks, &Silent).unwrap();
    let request = Request { lenses: &[Lens::UnusedCode], keeps: &[], today: jiff::civil::Date::ZERO };
    arrears_analysis::scout(&facts, &request)
        .validate()
        .rank(|_| true, &settings.weights, Order::Materiality)
        .1
}

/// A site covers a name if it is the file, has that name, or holds every line that mentions it.
fn covers(site: &Site, name: &str, source: &str) -> bool {
    let symbol = site.symbol.as_deref().unwrap_or_default();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut mentions = source
        .lines()
        .zip(1..)
        .filter(|(line, _)| line.split(|c| !is_word(c)).any(|word| word == name))
        .peekable();
    match site.kind {
        SiteKind::File => true,
        _ if name.is_empty() => false,
        SiteKind::Dependency => symbol == name,
        SiteKind::Symbol if symbol.strip_suffix(name).is_some_and(|outer| !outer.ends_with(is_word)) => true,
        _ => {
            mentions.peek().is_some()
                && mentions.all(|(_, line)| (site.start_line..=site.end_line).contains(&line))
        }
    }
}
