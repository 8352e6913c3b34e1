//! When support ends for runtimes, systems and GitHub's runners. The dates are those of endoflife.date on
//! 2026-08-22: Java's are the later of Eclipse Temurin's and Oracle's, and Debian's include its long-term support.

use arrears_model::version_numbers;
use jiff::civil::{Date, date};

pub struct Product {
    pub title: &'static str,
    /// As settings and official images call it.
    pub names: &'static [&'static str],
    /// Each release, with its code name and its last day, oldest first. The first stands for all before it too.
    releases: &'static [(&'static str, &'static str, Date)],
}

#[rustfmt::skip]
pub const PRODUCTS: &[Product] = &[
    Product { title: "Node.js", names: &["node", "nodejs"], releases: &[
        ("12", "erbium", date(2022, 4, 30)), ("13", "", date(2020, 6, 1)), ("14", "fermium", date(2023, 4, 30)),
        ("15", "", date(2021, 6, 1)), ("16", "gallium", date(2023, 9, 11)), ("17", "", date(2022, 6, 1)),
        ("18", "hydrogen", date(2025, 4, 30)), ("19", "", date(2023, 6, 1)), ("20", "iron", date(2026, 4, 30)),
        ("21", "", date(2024, 6, 1)), ("22", "jod", date(2027, 4, 30)), ("23", "", date(2025, 6, 1)),
        ("24", "krypton", date(2028, 4, 30)), ("25", "", date(2026, 6, 1)), ("26", "", date(2029, 4, 30)),
    ] },
    Product { title: "Python", names: &["python"], releases: &[
        ("3.6", "", date(2021, 12, 23)), ("3.7", "", date(2023, 6, 27)), ("3.8", "", date(2024, 10, 7)),
        ("3.9", "", date(2025, 10, 31)), ("3.10", "", date(2026, 10, 31)), ("3.11", "", date(2027, 10, 31)),
        ("3.12", "", date(2028, 10, 31)), ("3.13", "", date(2029, 10, 31)), ("3.14", "", date(2030, 10, 31)),
    ] },
    Product { title: "Go", names: &["go", "golang"], releases: &[
        ("1.18", "", date(2023, 2, 1)), ("1.19", "", date(2023, 9, 6)), ("1.20", "", date(2024, 2, 6)),
        ("1.21", "", date(2024, 8, 13)), ("1.22", "", date(2025, 2, 11)), ("1.23", "", date(2025, 8, 12)),
        ("1.24", "", date(2026, 2, 10)), ("1.25", "", date(2026, 8, 19)),
    ] },
    Product { title: "Java", names: &["java", "amazoncorretto", "eclipse-temurin", "openjdk"], releases: &[
        ("7", "", date(2022, 7, 19)), ("8", "", date(2030, 12, 31)), ("9", "", date(2018, 3, 20)),
        ("10", "", date(2018, 9, 25)), ("11", "", date(2032, 1, 31)), ("12", "", date(2019, 9, 17)),
        ("13", "", date(2020, 3, 17)), ("14", "", date(2020, 9, 16)), ("15", "", date(2021, 3, 16)),
        ("16", "", date(2021, 9, 30)), ("17", "", date(2029, 9, 30)), ("18", "", date(2022, 9, 30)),
        ("19", "", date(2023, 3, 31)), ("20", "", date(2023, 9, 19)), ("21", "", date(2031, 9, 30)),
        ("22", "", date(2024, 9, 17)), ("23", "", date(2025, 3, 18)), ("24", "", date(2025, 9, 16)),
        ("25", "", date(2033, 9, 30)), ("26", "", date(2026, 9, 18)),
    ] },
    Product { title: "Ruby", names: &["ruby"], releases: &[
        ("2.7", "", date(2023, 3, 31)), ("3.0", "", date(2024, 4, 23)), ("3.1", "", date(2025, 3, 26)),
        ("3.2", "", date(2026, 3, 31)), ("3.3", "", date(2027, 3, 31)), ("3.4", "", date(2028, 3, 31)),
        ("4.0", "", date(2029, 3, 31)),
    ] },
    Product { title: "PHP", names: &["php"], releases: &[
        ("7.4", "", date(2022, 11, 28)), ("8.0", "", date(2023, 11, 26)), ("8.1", "", date(2025, 12, 31)),
        ("8.2", "", date(2026, 12, 31)), ("8.3", "", date(2027, 12, 31)), ("8.4", "", date(2028, 12, 31)),
        ("8.5", "", date(2029, 12, 31)),
    ] },
    Product { title: ".NET", names: &["dotnet"], releases: &[
        ("3", "", date(2022, 12, 13)), ("5", "", date(2022, 5, 10)), ("6", "", date(2024, 11, 12)),
        ("7", "", date(2024, 5, 14)), ("8", "", date(2026, 11, 10)), ("9", "", date(2026, 11, 10)),
        ("10", "", date(2028, 11, 14)),
    ] },
    Product { title: "Ubuntu", names: &["ubuntu"], releases: &[
        ("14.04", "trusty", date(2019, 4, 2)), ("16.04", "xenial", date(2021, 4, 2)),
        ("18.04", "bionic", date(2023, 5, 31)), ("20.04", "focal", date(2025, 5, 31)),
        ("20.10", "groovy", date(2021, 7, 22)), ("21.04", "hirsute", date(2022, 1, 20)),
        ("21.10", "impish", date(2022, 7, 14)), ("22.04", "jammy", date(2027, 4, 1)),
        ("22.10", "kinetic", date(2023, 7, 20)), ("23.04", "lunar", date(2024, 1, 20)),
        ("23.10", "mantic", date(2024, 7, 12)), ("24.04", "noble", date(2029, 5, 31)),
        ("24.10", "oracular", date(2025, 7, 10)), ("25.04", "plucky", date(2026, 1, 17)),
        ("25.10", "questing", date(2026, 7, 1)), ("26.04", "resolute", date(2031, 4, 30)),
    ] },
    Product { title: "Debian", names: &["debian"], releases: &[
        ("8", "jessie", date(2020, 6, 30)), ("9", "stretch", date(2022, 7, 1)), ("10", "buster", date(2024, 6, 30)),
        ("11", "bullseye", date(2026, 8, 31)), ("12", "bookworm", date(2028, 6, 30)), ("13", "trixie", date(2030, 6, 30)),
    ] },
    Product { title: "Alpine", names: &["alpine"], releases: &[
        ("3.16", "", date(2024, 5, 23)), ("3.17", "", date(2024, 11, 22)), ("3.18", "", date(2025, 5, 9)),
        ("3.19", "", date(2025, 11, 1)), ("3.20", "", date(2026, 4, 1)), ("3.21", "", date(2026, 11, 1)),
        ("3.22", "", date(2027, 5, 1)), ("3.23", "", date(2027, 11, 1)), ("3.24", "", date(2028, 6, 1)),
    ] },
];

/// Labels of runners, by a day on which they no longer ran.
const RUNNERS: &[(Date, &[&str])] = &[
    (
        date(2024, 12, 3),
        &["macos-10.15", "macos-11", "macos-12", "ubuntu-16.04", "ubuntu-18.04", "windows-2016"],
    ),
    (date(2025, 4, 15), &["ubuntu-20.04"]),
    (date(2025, 12, 4), &["macos-13", "windows-2019"]),
    (date(2026, 11, 2), &["macos-14"]),
];

pub fn is_retired(runner: &str, today: Date) -> bool {
    let label = runner.to_lowercase();
    let label = label.trim_end_matches("-xlarge").trim_end_matches("-large").trim_end_matches("-arm64");
    RUNNERS.iter().any(|(end, labels)| *end < today && labels.contains(&label))
}

impl Product {
    /// The release that a version or a code name means, and its last day.
    pub fn end_of(&self, version: &str) -> Option<(String, Date)> {
        let version = version.trim_start_matches("lts/").trim_start_matches("temurin-");
        if let Some(&(release, _, end)) = self.releases.iter().find(|it| !it.1.is_empty() && it.1 == version)
        {
            return Some((release.to_owned(), end));
        }
        version.trim_start_matches(['>', '=', '^', '~', 'v', 'g', 'o', ' ']).chars().next()?.to_digit(10)?;
        let (oldest, numbers) = (version_numbers(self.releases[0].0), version_numbers(version));
        // Java 8 is also 1.8.
        let is_prefixed = self.title == "Java" && numbers.first() == Some(&1);
        let release = numbers.get(usize::from(is_prefixed)..)?.get(..oldest.len())?;
        let listed = self.releases.iter().find(|it| version_numbers(it.0) == release);
        let name = || Vec::from_iter(release.iter().map(u32::to_string)).join(".");
        listed
            .map(|it| (it.0.to_owned(), it.2))
            .or_else(|| (release < &oldest[..]).then(|| (name(), self.releases[0].2)))
    }
}
