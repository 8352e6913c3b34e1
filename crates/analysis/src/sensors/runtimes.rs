//! Runtimes and systems that get no more security fixes.

use arrears_model::{FactKind, Severity, SignalKind};
use rustc_hash::FxHashSet;

use super::end_of_life::{PRODUCTS, Product};
use super::{Field, Sink, code};

/// Those who publish an image under its product's name, with the product's version as its tag.
const PUBLISHERS: &[&str] =
    &["amd64", "arm32v7", "arm64v8", "bitnami", "cimg", "circleci", "docker.io", "library"];

pub(super) fn sense(field: &Field, sink: &mut Sink) {
    let (today, mut seen) = (field.today(), FxHashSet::default());
    for place @ (path, file_fact) in field.file_facts() {
        let (releases, is_minimum) = match &file_fact.what {
            FactKind::Runtime { product, version, is_minimum } => {
                (Vec::from_iter(named(product).map(|it| (it, version.as_str()))), *is_minimum)
            }
            FactKind::Image => (in_image(&file_fact.text), false),
            _ => continue,
        };
        for (product, version) in releases {
            let Some((release, end)) = product.end_of(version).filter(|(_, end)| *end < today) else {
                continue;
            };
            let key = format!("{} {release}", product.title);
            // A workspace repeats its minimum in every package.
            if !seen.insert((key.clone(), if is_minimum { "" } else { path })) {
                continue;
            }
            let (severity, verb, recommendation) = match () {
                _ if is_minimum => {
                    (Severity::Watch, "still allows", "Raise the minimum, if its users can follow.")
                }
                _ if file_fact.context.starts_with("matrix.") => {
                    (Severity::Watch, "still runs on", "Drop it from the matrix, if its users can follow.")
                }
                _ => (Severity::High, "uses", "Move to a supported release."),
            };
            let detail = format!("{} {verb} {key}, whose support had ended by {end}.", code(&file_fact.text));
            let signal = sink.add(SignalKind::EolHint, place, detail, recommendation);
            (signal.severity, signal.key) = (severity, key);
        }
    }
}

fn named(name: &str) -> Option<&'static Product> {
    PRODUCTS.iter().find(|it| it.names.contains(&name))
}

/// The product that an image is, and the systems that its tag may say it is built on.
fn in_image(image: &str) -> Vec<(&'static Product, &str)> {
    let Some((name, tag)) = image.split('@').next().and_then(|it| it.rsplit_once(':')) else {
        return Vec::new();
    };
    let own = match Vec::from_iter(name.rsplit('/'))[..] {
        ["aspnet" | "runtime" | "runtime-deps" | "sdk", "dotnet", ..] => named("dotnet"),
        [name] => named(name),
        [name, publisher, ..] if PUBLISHERS.contains(&publisher) => named(name),
        _ => None,
    };
    let mut parts = tag.split('-');
    let own = own.zip(parts.clone().next());
    let alpine = named("alpine").zip(parts.clone().find_map(|it| it.strip_prefix("alpine")));
    let by_code_name = parts.find_map(|word| {
        let mut systems = ["debian", "ubuntu"].into_iter().filter_map(named);
        systems.find(|it| word.chars().all(char::is_alphabetic) && it.end_of(word).is_some()).zip(Some(word))
    });
    [own, alpine, by_code_name].into_iter().flatten().collect()
}
