//! Small pieces of English that claims and reports share.

/// `1234` as `1,234`.
pub fn number(value: usize) -> String {
    let digits = value.to_string();
    let mut text = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 file`, `2 classes`, `3 dependencies`.
pub fn count(value: usize, noun: &str) -> String {
    let value_text = number(value);
    match noun.strip_suffix('y') {
        _ if value == 1 => format!("1 {noun}"),
        Some(root) if !root.ends_with(['a', 'e', 'o']) => format!("{value_text} {root}ies"),
        _ if noun.ends_with(['s', 'h', 'x']) => format!("{value_text} {noun}es"),
        _ => format!("{value_text} {noun}s"),
    }
}

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

/// The same, with `and 2 more` for what is past the first `most`.
pub fn list_some(mut items: Vec<String>, most: usize) -> String {
    if items.len() > most {
        let more = items.split_off(most).len();
        items.push(format!("{} more", number(more)));
    }
    list(&items)
}

/// The words of a name in any of the usual cases.
pub fn words_of(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split('_').filter(|part| !part.is_empty()) {
        let pairs = part.chars().zip(part.char_indices().skip(1));
        let breaks = pairs
            .filter(|(before, (_, next))| before.is_lowercase() && next.is_uppercase())
            .map(|(_, (at, _))| at);
        let mut start = 0;
        words.extend(breaks.chain([part.len()]).map(|end| &part[std::mem::replace(&mut start, end)..end]));
    }
    words
}

/// Those of prose and of names alike.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric()).flat_map(words_of).flat_map(split_acronym)
}

/// `HTTPServer` is `HTTP` and `Server`, `ISO8601Utils` is `ISO8601` and `Utils`, and `URLs` is one word.
fn split_acronym(word: &str) -> impl Iterator<Item = &str> {
    let capitals = word.bytes().take_while(|it| it.is_ascii_uppercase() || it.is_ascii_digit()).count();
    let is_joined =
        capitals > 2 && word.len() > capitals + 1 && word.as_bytes()[capitals - 1].is_ascii_uppercase();
    let (first, rest) = word.split_at(if is_joined { capitals - 1 } else { 0 });
    [first, rest].into_iter().filter(|it| !it.is_empty())
}

/// Whether a name or a path says that it is there to take the place of something in tests.
pub fn names_a_double(text: &str) -> bool {
    const DOUBLES: &[&str] = &["double", "dummy", "fake", "mock", "stub"];
    let mut singulars =
        words(text).map(|it| it.trim_end_matches(|it: char| it == 's' || it.is_ascii_digit()));
    singulars.any(|word| DOUBLES.iter().any(|it| it.eq_ignore_ascii_case(word)))
}

/// A topic as a short part of a file name, or `otherwise` if it has no words.
pub fn kebab(topic: &str, otherwise: &str) -> String {
    const LONGEST: usize = 40;
    let words = topic.split(|it: char| !it.is_alphanumeric()).flat_map(words_of).map(str::to_lowercase);
    let whole = String::from_iter(Vec::from_iter(words).join("-").chars().take(LONGEST));
    Some(whole.trim_end_matches('-')).filter(|it| !it.is_empty()).unwrap_or(otherwise).to_owned()
}

/// Adds a place to the end of a sentence, unless that names a file and a line already.
pub fn with_place(sentence: String, place: &str) -> String {
    let is_place = |word: &str| {
        word.rsplit_once(':')
            .is_some_and(|(file, line)| !file.is_empty() && line.starts_with(|it: char| it.is_ascii_digit()))
    };
    match sentence.strip_suffix('.').filter(|_| !sentence.split(' ').any(is_place)) {
        Some(words) => format!("{words} ({place})."),
        None => sentence,
    }
}

/// As much of a commit's ID as people are shown.
pub fn short_commit(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_splits_into_words() {
        assert_eq!([words_of("_parseURL"), words_of("MAX_ÄGE")], [["parse", "URL"], ["MAX", "ÄGE"]]);
    }

    #[test]
    fn a_topic_is_in_kebab_case_and_short() {
        assert_eq!(
            [kebab("../LayerUI env_manager", ""), kebab("…", "none")],
            ["layer-ui-env-manager", "none"]
        );
        assert_eq!(kebab(&"abc ".repeat(20), "").len(), 39);
    }

    #[test]
    fn counts_agree_with_their_nouns() {
        let counts = [
            count(1, "class"),
            count(2, "class"),
            count(1200, "dependency"),
            count(0, "branch"),
            count(3, "day"),
        ];
        assert_eq!(list(&counts), "1 class, 2 classes, 1,200 dependencies, 0 branches and 3 days");
    }
}
