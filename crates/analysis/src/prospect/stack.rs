//! What a project is built with, and what its frameworks offer against each symptom.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{DependencyId, FactKind, Stack, Symptom, paths};

use super::structure::Structure;
use super::{ranked, tally};

/// Each framework with the packages that stand for it. A `*` at the end of one matches any rest.
type Known = &'static [(&'static str, &'static [&'static str])];

#[rustfmt::skip]
const INJECTION: Known = &[
    ("Angular", &["@angular/core"]), ("Autofac", &["autofac"]), ("Dagger", &["com.google.dagger:*"]),
    ("dependency-injector", &["dependency-injector"]), ("FastAPI", &["fastapi"]), ("Fx", &["go.uber.org/fx"]),
    ("Guice", &["com.google.inject:*"]), ("Inversify", &["inversify"]), ("Laravel", &["laravel/framework"]),
    (".NET dependency injection", &["microsoft.extensions.dependencyinjection", "microsoft.net.sdk.web"]),
    ("NestJS", &["@nestjs/core"]), ("Spring", &["org.springframework*"]), ("Symfony", &["symfony/framework-bundle"]),
    ("TSyringe", &["tsyringe"]), ("Wire", &["github.com/google/wire"]),
];
#[rustfmt::skip]
const TEST: Known = &[
    ("Jest", &["jest"]), ("JUnit", &["junit:*", "org.junit*"]), ("Minitest", &["minitest"]), ("Mocha", &["mocha"]),
    ("mockall", &["mockall"]), ("Mockito", &["org.mockito:*"]), ("NUnit", &["nunit"]), ("PHPUnit", &["phpunit/phpunit"]),
    ("pytest", &["pytest"]), ("RSpec", &["rspec*"]), ("Testify", &["github.com/stretchr/testify"]), ("Vitest", &["vitest"]),
    ("xUnit", &["xunit"]),
];
#[rustfmt::skip]
const WEB: Known = &[
    ("Actix", &["actix-web"]), ("Angular", &["@angular/core"]), ("ASP.NET Core", &["microsoft.net.sdk.web"]),
    ("axum", &["axum"]), ("Django", &["django"]), ("Echo", &["github.com/labstack/echo*"]), ("Express", &["express"]),
    ("FastAPI", &["fastapi"]), ("Flask", &["flask"]), ("Gin", &["github.com/gin-gonic/gin"]), ("Laravel", &["laravel/framework"]),
    ("NestJS", &["@nestjs/core"]), ("Next.js", &["next"]), ("Rails", &["rails"]), ("React", &["react"]), ("Svelte", &["svelte"]),
    ("Spring", &["org.springframework.boot:spring-boot-starter-web*"]), ("Symfony", &["symfony/framework-bundle"]), ("Vue", &["vue"]),
];
#[rustfmt::skip]
const ORM: Known = &[
    ("Active Record", &["activerecord", "rails"]), ("Diesel", &["diesel"]), ("Django", &["django"]), ("Doctrine", &["doctrine/orm"]),
    ("Drizzle", &["drizzle-orm"]), ("Entity Framework", &["microsoft.entityframeworkcore*"]), ("GORM", &["gorm.io/gorm"]),
    ("Hibernate", &["org.hibernate*", "org.springframework.boot:spring-boot-starter-data-jpa"]), ("Prisma", &["@prisma/client"]),
    ("SeaORM", &["sea-orm"]), ("Sequelize", &["sequelize"]), ("SQLAlchemy", &["sqlalchemy"]), ("TypeORM", &["typeorm"]),
];
/// What a web framework has for state that many share, and for telling others of a change.
const FOR_STATE: &[(&str, &str)] = &[
    ("Flask", "application context"),
    ("React", "context"),
    ("Svelte", "stores"),
    ("Vue", "`provide` and `inject`"),
];
const FOR_EVENTS: &[(&str, &str)] =
    &[("Django", "signals"), ("Flask", "signals"), ("Laravel", "events"), ("Spring", "application events")];

/// Only the manifests at or above one of `files` count, and the languages of a twentieth of them.
pub fn declared(structure: &Structure, files: &[&str]) -> Stack {
    stack(structure, files, |_| true)
}

/// The same, with only the frameworks that those files import.
pub fn in_use(structure: &Structure, files: &[&str]) -> Stack {
    let (facts, graph) = (structure.facts, &structure.facts.graph);
    let is_own = |node| facts.file_of(node).is_some_and(|it| files.contains(&structure.path(it)));
    let is_imported = |id| graph.incoming(graph.dependency(id)).any(|it| it.line > 0 && is_own(it.from));
    stack(structure, files, |it| it.is_some_and(is_imported))
}

/// `counts` gets `None` for a library of a language that is not parsed.
fn stack(structure: &Structure, files: &[&str], counts: impl Fn(Option<DependencyId>) -> bool) -> Stack {
    let facts = structure.facts;
    let folders = BTreeSet::from_iter(files.iter().flat_map(|it| paths::ancestors(paths::parent(it))));
    let is_near = |file| folders.contains(paths::parent(structure.path(file)));
    let file_facts = || facts.file_facts.iter().filter(|(file, _)| is_near(*file)).map(|(_, it)| it);
    let declared = facts
        .dependencies
        .iter()
        .enumerate()
        .filter(|(at, it)| is_near(it.manifest) && counts(Some(DependencyId::new(*at))))
        .map(|it| it.1.name.as_str());
    let foreign =
        file_facts().filter(|it| it.what == FactKind::Library && counts(None)).map(|it| it.text.as_str());
    let names = BTreeSet::from_iter(declared.chain(foreign).map(str::to_lowercase));
    let is_used = |package: &&str| {
        package
            .strip_suffix('*')
            .map_or(names.contains(*package), |start| names.iter().any(|it| it.starts_with(start)))
    };
    let among =
        |known: Known| known.iter().filter(|it| it.1.iter().any(is_used)).map(|it| it.0.to_owned()).collect();
    let runtimes = file_facts().filter_map(|it| match &it.what {
        FactKind::Runtime { product, version, .. } => {
            Some((product, version.trim_start_matches(product.as_str())))
        }
        _ => None,
    });
    let commonest = |of: &dyn Fn(&str) -> Option<&'static str>| {
        Vec::from_iter(
            ranked(tally(files.iter().filter_map(|it| of(it))))
                .into_iter()
                .filter(|it| 20 * it.1 >= files.len())
                .map(|it| it.0.to_owned()),
        )
    };
    Stack {
        languages: commonest(&|it| Some(facts.language(facts.file_at(it)?.language?).title)),
        history_only: commonest(&|it| facts.file_at(it)?.other_language),
        runtimes: BTreeMap::from_iter(runtimes.rev())
            .into_iter()
            .map(|(product, version)| format!("{product} {version}"))
            .collect(),
        injection: among(INJECTION),
        test: among(TEST),
        web: among(WEB),
        orm: among(ORM),
    }
}

pub fn native_solution(stack: &Stack, symptom: Symptom) -> Option<String> {
    let offered = |table: &[(&str, &str)]| {
        table
            .iter()
            .find(|it| stack.web.iter().any(|name| name == it.0))
            .map(|(name, what)| format!("the {what} of {name}"))
    };
    let injection = || stack.injection.first().map(|it| format!("injection by {it}"));
    match symptom {
        Symptom::Patching => injection(),
        Symptom::SharedState => offered(FOR_STATE).or_else(injection),
        Symptom::Cycle | Symptom::Scattering => offered(FOR_EVENTS),
        _ => None,
    }
}
