//! The variables in samples of an environment.

use std::collections::BTreeMap;

use arrears_ir::Lines;
use arrears_ir::resources::{self, Item};
use arrears_model::{EdgeKind, FileId, ResourceKind, paths};

use super::corpus::{Corpus, Draft, Text, Use, extent};
use super::scan::Lexicon;
use crate::Linker;
use crate::patterns::fits;

/// The first words of what platforms, runtimes and common services read for themselves.
const OF_PLATFORMS: &[&str] = &[
    "ALL",
    "ASPNETCORE",
    "AUTH",
    "AWS",
    "AZURE",
    "BROWSER",
    "CGO",
    "CI",
    "COMPOSE",
    "DATABASE",
    "DD",
    "DEBUG",
    "DOCKER",
    "DOTNET",
    "FORCE",
    "GCP",
    "GENERATE",
    "GF",
    "GIN",
    "GOOGLE",
    "HOST",
    "HOSTNAME",
    "HTTP",
    "HTTPS",
    "JAVA",
    "LANG",
    "LC",
    "MARIADB",
    "MINIO",
    "MONGO",
    "MYSQL",
    "NEW",
    "NO",
    "NODE",
    "NPM",
    "OTEL",
    "PG",
    "PGID",
    "PIP",
    "PORT",
    "POSTGRES",
    "PUBLIC",
    "PUID",
    "RABBITMQ",
    "RACK",
    "RAILS",
    "REDIS",
    "RUST",
    "SERVER",
    "SPRING",
    "SSL",
    "TZ",
    "UV",
    "VERCEL",
    "WEB",
];
/// A bundler hands such a variable to the project's own code.
const EXPOSED: &[&str] = &["EXPO_PUBLIC_", "NEXT_PUBLIC_", "NUXT_PUBLIC_", "REACT_APP_", "VITE_", "VUE_APP_"];

pub struct Sample {
    file: FileId,
    text: String,
    items: Vec<Item>,
}

pub fn samples(linker: &Linker) -> Vec<Sample> {
    let read = |(file, path)| {
        let text = (linker.repository.read)(path)?;
        Some(Sample { file, items: resources::items(path, &text).all, text })
    };
    linker.own_files().filter(|it| resources::is_settings_sample(it.1)).filter_map(read).collect()
}

impl Sample {
    pub fn name_terms(&self, lexicon: &mut Lexicon) {
        self.items.iter().for_each(|it| lexicon.add(&it.name));
    }
}

pub fn link(corpus: &Corpus, samples: &[Sample]) -> Vec<Draft> {
    // Such a file gives values, and reads only those that it fills in.
    let is_environment = |path: &str| paths::extension(path) == "env" || paths::stem(path) == ".env";
    let is_for_variables =
        |it: &str| it.contains('_') && it.bytes().filter(u8::is_ascii_uppercase).count() >= 2;
    let patterns = Vec::from_iter(corpus.patterns().filter(|it| is_for_variables(&it.1.text)));
    let handed_on = corpus
        .texts()
        .find(|it| paths::file_name(corpus.path(it)).contains("compose") && it.content.contains("env_file"));
    let project = corpus.linker.project;
    let of_packages = Vec::from_iter(project.dependencies.iter().filter_map(|it| {
        project.knowledge.packages(project.package(it.package).ecosystem).variables.get(it.key.as_str())
    }));
    let link_sample = |sample: &Sample| {
        let (lines, mut drafts) = (Lines::new(&sample.text), BTreeMap::<&str, Draft>::new());
        for item in &sample.items {
            let draft = drafts
                .entry(&item.name)
                .or_insert_with(|| Draft::new(&item.name, ResourceKind::Setting, Vec::new()));
            draft.places.push((sample.file, extent(&lines, &item.span)));
        }
        let first_word = |name: &str| name.split('_').next().unwrap_or_default().to_owned();
        let siblings = |word: &str| sample.items.iter().filter(|it| first_word(&it.name) == word).count();
        for (name, draft) in &mut drafts {
            let fills_in = |text: &Text, at| {
                !resources::is_settings_sample(corpus.path(text))
                    && text.content[..at].trim_end_matches('{').ends_with('$')
            };
            let readers = corpus.sightings(name).filter(|(text, it)| {
                !text.is_prose && (!is_environment(corpus.path(text)) || fills_in(text, it.term.start))
            });
            draft.add(corpus.uses(readers, EdgeKind::Use));
            draft.add(
                patterns
                    .iter()
                    .filter(|it| fits(&it.1.text, name))
                    .map(|(text, it)| corpus.use_at(text, it.at, EdgeKind::Maybe)),
            );
            let is_filled_in = |it: &&Item| {
                [format!("${name}"), format!("${{{name}")]
                    .iter()
                    .any(|sign| sample.text[it.body.clone()].contains(sign))
            };
            draft.add(
                sample.items.iter().filter(is_filled_in).map(|it| Use::by_item(sample.file, &it.name, 0)),
            );

            let own = EXPOSED.iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
            let first = first_word(own);
            // A library may bind it to a field, after a prefix that it is told elsewhere.
            let is_prefixed = own.contains('_')
                && (siblings(&first) > 1
                    || corpus
                        .linker
                        .project
                        .packages
                        .iter()
                        .any(|it| it.name.to_uppercase().contains(&first)));
            draft.phrase = Some(if is_prefixed { &own[first.len() + 1..] } else { own }.to_owned());
            let is_a_librarys = OF_PLATFORMS.contains(&first.as_str())
                || ["PG", "PYTHON", "GO"].iter().any(|it| first.starts_with(it))
                || corpus.depends_on(&first)
                || of_packages.iter().any(|it| it.matches(name));
            if is_a_librarys {
                draft.add([Use::from_outside(EdgeKind::Maybe, "a library")]);
            } else if let Some(text) = handed_on.filter(|it| {
                !is_prefixed
                    || it.content.contains(&first.to_lowercase()) && siblings(&first) * 2 < sample.items.len()
            }) {
                draft.add([Use::from_outside(
                    EdgeKind::Requested,
                    &format!("A service in {}", corpus.path(text)),
                )]);
            }
        }
        let is_read_here = drafts.values().any(Draft::is_asked_for);
        Vec::from_iter(drafts.into_values().filter(|_| is_read_here))
    };
    samples.iter().flat_map(link_sample).collect()
}
