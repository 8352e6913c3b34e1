//! Runtimes that get no more security fixes.

use arrears_model::{FactKind, Severity, SignalKind, paths};
use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use rustc_hash::FxHashSet;

use super::{Field, Sink, code};

struct Product {
    title: &'static str,
    names: &'static [&'static str],
    /// Each release with its last day, oldest first. The first stands for all before it too.
    ends: &'static [(&'static str, Date)],
}

#[rustfmt::skip]
const PRODUCTS: &[Product] = &[
    Product { title: "Node.js", names: &["node", "nodejs"], ends: &[
        ("12", date(2022, 4, 30)), ("13", date(2020, 6, 1)), ("14", date(2023, 4, 30)), ("15", date(2021, 6, 1)),
        ("16", date(2023, 9, 11)), ("17", date(2022, 6, 1)), ("18", date(2025, 4, 30)), ("19", date(2023, 6, 1)),
        ("20", date(2026, 4, 30)), ("21", date(2024, 6, 1)), ("22", date(2027, 4, 30)), ("23", date(2025, 6, 1)),
        ("24", date(2028, 4, 30)), ("25", date(2026, 6, 1)),
    ] },
    Product { title: "Python", names: &["python"], ends: &[
        ("3.6", date(2021, 12, 23)), ("3.7", date(2023, 6, 27)), ("3.8", date(2024, 10, 7)), ("3.9", date(2025, 10, 31)),
        ("3.10", date(2026, 10, 31)), ("3.11", date(2027, 10, 31)), ("3.12", date(2028, 10, 31)), ("3.13", date(2029, 10, 31)),
    ] },
    Product { title: "Go", names: &["go", "golang"], ends: &[
        ("1.19", date(2023, 8, 8)), ("1.20", date(2024, 2, 6)), ("1.21", date(2024, 8, 13)), ("1.22", date(2025, 2, 11)),
        ("1.23", date(2025, 8, 12)), ("1.24", date(2026, 2, 10)),
    ] },
    Product { title: "Ruby", names: &["ruby"], ends: &[
        ("2.7", date(2023, 3, 31)), ("3.0", date(2024, 4, 23)), ("3.1", date(2025, 3, 31)), ("3.2", date(2026, 3, 31)),
    ] },
    Product { title: "Ubuntu", names: &["ubuntu"], ends: &[("18.04", date(2023, 5, 31)), ("20.04", date(2025, 5, 31))] },
    Product { title: "Debian", names: &["debian"], ends: &[("10", date(2024, 6, 30)), ("11", date(2026, 8, 31))] },
];

pub(super) fn sense(field: &Field, sink: &mut Sink) {
    let (today, mut seen) = (field.now.to_zoned_datetime(TimeZone::UTC).date(), FxHashSet::default());
    for place @ (path, file_fact) in field.file_facts() {
        let (name, version, is_minimum) = match &file_fact.what {
            FactKind::Runtime { product, version, is_minimum } => {
                (product.as_str(), version.as_str(), *is_minimum)
            }
            FactKind::Image if let Some((name, tag)) = paths::file_name(&file_fact.text).split_once(':') => {
                (name, tag, false)
            }
            _ => continue,
        };
        let is_number = version
            .trim_start_matches(['>', '=', '^', '~', 'v', 'g', 'o', ' '])
            .starts_with(|it: char| it.is_ascii_digit());
        let Some(product) = PRODUCTS.iter().find(|it| it.names.contains(&name)).filter(|_| is_number) else {
            continue;
        };
        let Some((release, end)) = product.end_of(version).filter(|(_, end)| *end < today) else { continue };
        let key = format!("{} {release}", product.title);
        // A workspace repeats its minimum in every package.
        if !seen.insert((key.clone(), if is_minimum { "" } else { path })) {
            continue;
        }
        let (severity, verb, recommendation) = match is_minimum {
            true => (Severity::Watch, "still allows", "Raise the minimum, if its users can follow."),
            false => (Severity::High, "uses", "Move to a supported release."),
        };
        let detail = format!("{} {verb} {key}, whose support had ended by {end}.", code(&file_fact.text));
        let signal = sink.add(SignalKind::EolHint, place, detail, recommendation);
        (signal.severity, signal.key) = (severity, key);
    }
}

impl Product {
    fn end_of(&self, version: &str) -> Option<(String, Date)> {
        let oldest = arrears_model::version_numbers(self.ends[0].0);
        let release = arrears_model::version_numbers(version).get(..oldest.len())?.to_vec();
        let listed = self
            .ends
            .iter()
            .find(|(own, _)| arrears_model::version_numbers(own) == release)
            .map(|&(own, end)| (own.to_owned(), end));
        let name = || Vec::from_iter(release.iter().map(u32::to_string)).join(".");
        listed.or_else(|| (release < oldest).then(|| (name(), self.ends[0].1)))
    }
}
