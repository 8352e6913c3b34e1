//! Small projects with labels, one for each kind of mistake that a dead-code tool can make.
//!
//! A case is header lines, then files, each after a `-- path --` line. `live: path::name` must never
//! be part of a removal finding, and `dead: path::name` must be. A bare path is a whole file, and
//! `manifest::name` a dependency. `CASE=text` runs only the cases with that text in their name.

use arrears_analysis::Request;
use arrears_facts::{Cache, Frameworks, ReadOptions};
use arrears_model::{Claim, Lens, Locus, Settings, Silent, Site, SiteKind, Status};

use crate::support::{Project, case_files, labels};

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
    let cases = case_files(&["cases/framework", "cases/language", "cases/resources"]);
    assert!(!cases.is_empty() || std::env::var("CASE").is_ok());

    let mut mistakes = Vec::new();
    for (case, text) in cases {
        let project = Project::new(&text);
        let claims = claims(&project, frameworks);
        for (kind, label) in labels(&text).filter(|(kind, _)| kinds.contains(kind)) {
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
            let removes = |claim: &Claim| {
                claim.status == Status::Finding
                    && matches!(claim.locus, Locus::DeadCode | Locus::DeadResource)
            };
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
    let (snapshot, settings) = (arrears_facts::working_tree(&project.path("")).unwrap(), Settings::default());
    let reading = ReadOptions {
        shapes: false,
        bindings: false,
        file_facts: false,
        resources: true,
        frameworks,
        cache: &Cache::off(),
    };
    let facts = arrears_facts::build(&snapshot, &settings, &reading, &Silent).unwrap();
    let request = Request {
        lenses: &[Lens::UnusedCode, Lens::UnusedResources],
        keeps: &[],
        answers: &[],
        today: jiff::civil::Date::ZERO,
    };
    arrears_analysis::scout(&facts, &request).validate().into_claims()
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
