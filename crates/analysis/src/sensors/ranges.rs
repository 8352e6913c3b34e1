//! Version ranges, as each ecosystem reads them.

use arrears_model::Ecosystem;

/// `None` if either cannot be read, as with a path, a tag or a URL.
pub fn allows(ecosystem: Ecosystem, range: &str, version: &str) -> Option<bool> {
    match ecosystem {
        Ecosystem::Npm if !is_from_registry(range) => None,
        Ecosystem::Npm => {
            let version = nodejs_semver::Version::parse(version).ok()?;
            // Any release will do for `*`, and a tag may have brought one that is early.
            Some(matches!(range, "" | "*") || nodejs_semver::Range::parse(range).ok()?.satisfies(&version))
        }
        Ecosystem::Cargo => {
            Some(semver::VersionReq::parse(range).ok()?.matches(&semver::Version::parse(version).ok()?))
        }
        Ecosystem::Pypi => {
            let version = version.parse().ok()?;
            let choices = range.split('|').filter(|it| !it.is_empty() || range.is_empty());
            let each = choices.map(|it| {
                Some(standard(it)?.parse::<pep440_rs::VersionSpecifiers>().ok()?.contains(&version))
            });
            Some(each.collect::<Option<Vec<_>>>()?.contains(&true))
        }
        Ecosystem::Go => Some(range == version),
        Ecosystem::Maven => None,
    }
}

pub fn is_from_registry(npm_range: &str) -> bool {
    !npm_range.contains([':', '/'])
        && !npm_range.starts_with(|it: char| it.is_alphabetic() && !matches!(it, 'v' | 'x'))
}

/// Poetry's `^1.2`, `~1.2`, `1.2` and `*`, as PEP 440 spells them.
fn standard(range: &str) -> Option<String> {
    let clause = |text: &str| {
        let version = text.trim_start_matches(['^', '~']);
        let numbers = numbers(version);
        let kept = match text.chars().next()? {
            '^' => numbers.iter().position(|&it| it > 0).unwrap_or(numbers.len().checked_sub(1)?),
            '~' if !text.starts_with("~=") => numbers.len().min(2).checked_sub(1)?,
            '0'..='9' => return Some(format!("=={text}")),
            _ => return Some(text.to_owned()),
        };
        let next = numbers[..kept].iter().map(|it| format!("{it}.")).collect::<String>()
            + &numbers[kept].checked_add(1)?.to_string();
        Some(format!(">={version},<{next}"))
    };
    let clauses = range.split(',').map(str::trim).filter(|it| !matches!(*it, "" | "*"));
    Some(clauses.map(clause).collect::<Option<Vec<_>>>()?.join(","))
}

/// `[18, 2]` for `v18.2.x`.
pub fn numbers(version: &str) -> Vec<u32> {
    let digits = version.trim_start_matches(|it: char| !it.is_ascii_digit());
    let plain = digits.split(|it: char| !it.is_ascii_digit() && it != '.').next().unwrap_or_default();
    plain.split('.').map_while(|it| it.parse().ok()).collect()
}

pub fn is_exact(ecosystem: Ecosystem, range: &str) -> bool {
    match ecosystem {
        Ecosystem::Npm => nodejs_semver::Version::parse(range).is_ok() && numbers(range).len() == 3,
        Ecosystem::Cargo => range.starts_with('='),
        Ecosystem::Pypi => {
            range.starts_with(|it: char| it == '=' || it.is_ascii_digit()) && !range.contains('*')
        }
        Ecosystem::Go => true,
        Ecosystem::Maven => !range.contains(['+', ',']) && !is_unbounded(ecosystem, range),
    }
}

/// It takes every major version that is still to come.
pub fn is_unbounded(ecosystem: Ecosystem, range: &str) -> bool {
    let last = range.rsplit('|').next().unwrap_or(range).trim();
    match ecosystem {
        Ecosystem::Go => false,
        Ecosystem::Maven => {
            matches!(range, "+" | "LATEST" | "RELEASE")
                || range.starts_with("latest.")
                || range.ends_with(",)")
        }
        _ => {
            matches!(last, "" | "*" | "x" | "latest")
                || last.starts_with(['>', '!']) && !last.contains(['<', '~', '^']) && !last.contains("==")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Ecosystem::*;
    use super::*;

    #[test]
    fn each_ecosystem_reads_a_range_its_own_way() {
        let cases = [
            (Npm, "1.2.0", "1.3.0", Some(false)),
            (Npm, "^1.2 || ^2", "2.5.0", Some(true)),
            (Npm, "workspace:*", "1.0.0", None),
            (Npm, "next", "1.0.0", None),
            (Cargo, "1.2.0", "1.3.0", Some(true)),
            (Cargo, "0.2", "0.3.0", Some(false)),
            (Pypi, "^0.2.1", "0.3", Some(false)),
            (Pypi, "~1.2", "1.2.9", Some(true)),
            (Pypi, "1.2", "1.3", Some(false)),
            (Pypi, ">=1, <2 || ^3", "3.1", Some(true)),
            (Pypi, "", "3.1", Some(true)),
            (Pypi, "^", "3.1", None),
        ];
        for (ecosystem, range, version, expected) in cases {
            assert_eq!(allows(ecosystem, range, version), expected, "{range}");
        }
    }
}
