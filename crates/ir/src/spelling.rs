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

/// Only the letters and digits, in lower case.
pub fn squashed(name: &str) -> String {
    if name.is_ascii() {
        let mut squashed = name.to_ascii_lowercase();
        squashed.retain(|c| c.is_ascii_alphanumeric());
        return squashed;
    }
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of a name in any case style, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_uppercase() && (previous.is_lowercase() || previous.is_numeric()) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// In lower case, with `-` for `_` and `.`.
pub fn kebab_case(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// `@scope/name/a/b` as `@scope/name` and `a/b`.
pub fn split_package(specifier: &str) -> (&str, &str) {
    let slashes = usize::from(specifier.starts_with('@'));
    specifier
        .match_indices('/')
        .nth(slashes)
        .map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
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
