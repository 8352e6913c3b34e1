//! The forms of a translation's key, and the keys that a message names.

const PLURALS: &[&str] = &[
    "0", "1", "2", "3", "4", "5", "few", "interval", "many", "one", "ordinal", "other", "plural", "two",
    "zero",
];
const NUMBERS: &[&str] = &["few", "many", "one", "other", "two", "zero"];

/// Each way to split a key into a group and the rest.
pub fn splits(key: &str) -> impl Iterator<Item = (&str, &str)> {
    key.match_indices('.').map(|(at, _)| (&key[..at], &key[at + 1..]))
}

/// The key, and what it is a plural or a numbered form of.
pub fn singulars(key: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(key), |key| {
        let plain = key.rsplit_once('_').filter(|it| PLURALS.contains(&it.1)).map(|it| it.0);
        let unnumbered = key.strip_suffix(|it: char| it.is_ascii_digit());
        plain.or(unnumbered.filter(|it| it.ends_with(char::is_alphabetic)))
    })
}

/// The keys of which it could be the form for some context.
pub fn contexts(key: &str) -> impl Iterator<Item = &str> {
    let last = key.rfind('.').unwrap_or(0);
    key.match_indices('_').filter(move |it| it.0 > last + 1).map(|it| &key[..it.0])
}

/// What a browser or a generator of accessors makes of a key, as in `Messages.cart_isEmpty()` for `cart.isEmpty`.
pub fn generated_names(key: &str) -> impl Iterator<Item = String> {
    let accessor = key.contains(['.', '-']).then(|| key.replace(['.', '-'], "_"));
    accessor.into_iter().flat_map(|it| [format!("_{it}"), it]).chain([format!("__MSG_{key}__")])
}

/// The keys that a message takes in: `$t(key)`, `@:key`, `@.lower:key`, and `:key` in YAML.
pub fn nested_keys(message: &str) -> impl Iterator<Item = &str> {
    let may_have_any = message.contains(['$', '@', ':', '{']);
    let starts = ["$t(", "@:", "@.lower:", "@.upper:", "@.capitalize:", ": :", "{@", "{{", "${"]
        .into_iter()
        .filter(move |it| may_have_any && message.contains(it));
    let marked = starts.flat_map(|start| message.split(start).skip(1)).filter_map(|rest| {
        let key = rest
            .trim_start_matches(['(', '{', '\'', ' '])
            .split(|it: char| !it.is_alphanumeric() && !"._-:".contains(it))
            .next()?;
        key.trim_end_matches('.').rsplit(':').next()
    });
    // Each library has marks of its own, and a word with a dot inside is no prose.
    let words =
        message.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it)).map(|it| it.trim_matches('.'));
    marked.chain(words.filter(|it| it.contains('.')))
}

/// What a key is the form of for some number, as `item_one` is of `item`.
pub fn counted(key: &str) -> Option<&str> {
    key.rsplit_once('_').filter(|it| NUMBERS.contains(&it.1)).map(|it| it.0)
}
