//! The other ways in which tools spell a name.

pub fn pascal_case(name: &str) -> String {
    name.split(['-', '_'])
        .flat_map(|word| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
        })
        .collect()
}

pub fn camel_case(name: &str) -> String {
    let (first, rest) = name.split_once('-').unwrap_or((name, ""));
    format!("{first}{}", pascal_case(rest))
}

/// What else a name may stand for: an assembler's `$const_size`, a nested class's `Cart$Line`, and,
/// with `accessors`, the `setBatchSize` of the property `batchSize`.
pub fn derived(name: &str, accessors: bool) -> Vec<String> {
    let parts = name.split('$').filter(|part| !part.is_empty());
    let mut names: Vec<_> = parts
        .flat_map(|it| [Some(it), it.strip_prefix("const_"), it.strip_suffix("__size")])
        .flatten()
        .filter(|&it| it != name)
        .map(str::to_owned)
        .collect();
    if accessors {
        let property = pascal_case(name.trim_start_matches('$'));
        // Kotlin reads `getURLPath` as `urlPath`.
        let word = name.find(char::is_uppercase).unwrap_or(name.len());
        let acronym = format!("{}{}", name[..word].to_uppercase(), &name[word..]);
        for property in [property, acronym] {
            names.extend(["get", "is", "set"].map(|verb| format!("{verb}{property}")));
        }
        // A JNI header puts the package and the class before a constant.
        let class =
            name.match_indices('_').find(|&(at, _)| at > 0 && name[at + 1..].starts_with(char::is_uppercase));
        let qualified = class
            .filter(|_| name.starts_with(char::is_lowercase))
            .and_then(|(at, _)| name[at + 1..].split_once('_'));
        names.extend(qualified.map(|(_, constant)| constant.to_owned()));
    }
    names
}

/// Only the letters and digits, in lower case.
pub fn squashed(name: &str) -> String {
    if name.is_ascii() {
        let mut squashed = name.to_ascii_lowercase();
        squashed.retain(|c| c.is_ascii_alphanumeric());
        return squashed;
    }
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A PyPI name as the index compares it.
pub fn distribution(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kebab_case_converts_both_ways() {
        assert_eq!(
            (pascal_case("price-tag"), camel_case("v-auto-focus")),
            ("PriceTag".into(), "vAutoFocus".into())
        );
    }
}
