//! From the words by which Rails names a class, to that class.

const IRREGULAR: &[(&str, &str)] =
    &[("people", "person"), ("children", "child"), ("men", "man"), ("mice", "mouse"), ("oxen", "ox")];
const ENDINGS: [char; 11] = ['a', 'c', 'e', 'f', 'i', 's', 'u', 'v', 'x', 'y', 'z'];
/// What a word means with each of these after it is kept apart from what it means alone.
const ROLES: &[&str] = &["Controller", "Helper", "Validator"];

/// The same key for a name in either number and either case, such as `wine_racks` and `WineRack`. Words that only
/// end differently share one too.
pub fn key(word: &str, role: &str) -> String {
    let squashed = word.to_lowercase().replace(['_', '-'], "");
    let regular =
        IRREGULAR.iter().find_map(|(many, one)| Some(format!("{}{one}", squashed.strip_suffix(many)?)));
    let stem = regular.as_deref().unwrap_or(&squashed);
    let stem = stem.trim_end_matches(ENDINGS);
    let stem = stem.strip_suffix("um").or(stem.strip_suffix("ion")).unwrap_or(stem);
    format!("~{}{role}", stem.trim_end_matches(ENDINGS))
}

pub fn key_of_class(name: &str) -> String {
    let (stem, role) = ROLES.iter().find_map(|&it| Some((name.strip_suffix(it)?, it))).unwrap_or((name, ""));
    key(stem, role)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plural_finds_its_class() {
        let pairs = [
            ("wine_racks", "WineRack"),
            ("people", "Person"),
            ("categories", "Category"),
            ("shelves", "Shelf"),
            ("statuses", "Status"),
            ("media", "Medium"),
            ("indices", "Index"),
            ("api_keys", "APIKey"),
            ("quizzes", "Quiz"),
            ("versions", "Version"),
            ("albums", "Album"),
        ];
        pairs.iter().for_each(|(word, class)| assert_eq!(key(word, ""), key_of_class(class), "{word}"));
        assert_eq!(key("paddle_count", "Controller"), key_of_class("PaddleCountsController"));
        assert_ne!(key("users", ""), key_of_class("UsersController"));
    }
}
