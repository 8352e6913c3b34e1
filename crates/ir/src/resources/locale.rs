//! Which locale of which catalogue a file is, going by its path.

use arrears_model::paths;

const FORMATS: &[&str] = &["arb", "json", "po", "pot", "properties", "xlf", "xliff", "yaml", "yml"];
pub const HOMES: &[&str] = &[
    "_locales",
    "i18n",
    "intl",
    "l10n",
    "lang",
    "langs",
    "languages",
    "locale",
    "locales",
    "messages",
    "translation",
    "translations",
];

pub struct Locale {
    /// The path without the locale, which all the files of a catalogue share.
    pub catalogue: String,
    /// Empty for the file that the others fall back on.
    pub code: String,
}

pub fn locale_of(path: &str) -> Option<Locale> {
    let extension = Some(paths::extension(path)).filter(|it| FORMATS.contains(it))?;
    let (folder, name) = (paths::parent(path), paths::file_name(paths::without_extension(path)));
    let is_a_bundle = extension == "properties" && name.to_lowercase().contains("messages");
    let is_own_format = matches!(extension, "arb" | "po" | "pot" | "xlf" | "xliff");
    (is_a_bundle || is_own_format || folder.split('/').any(|it| HOMES.contains(&it))).then_some(())?;
    let locale = |catalogue: String, code: &str| Locale { catalogue, code: code.to_owned() };
    let format = extension.replace("pot", "po");
    // The nearest folder that is a locale, below one that holds them.
    let mut folders =
        paths::ancestors(folder).filter(|it| paths::parent(it).split('/').any(|it| HOMES.contains(&it)));
    if let Some(own) = folders.find(|it| is_code(paths::file_name(it))) {
        let inside = paths::without_extension(&path[own.len()..]);
        return Some(locale(format!("{}{inside}.{format}", paths::parent(own)), paths::file_name(own)));
    }
    let starts = [0].into_iter().chain(name.match_indices(['.', '_']).map(|it| it.0 + 1));
    match starts.into_iter().find(|&at| is_code(&name[at..])) {
        Some(at) => Some(locale(
            format!("{folder}/{}.{format}", name[..at].trim_end_matches(['.', '_'])),
            &name[at..],
        )),
        None => (is_a_bundle || is_own_format).then(|| locale(format!("{folder}/{name}.{format}"), "")),
    }
}

/// `de`, `pt-BR`, `zh_Hans`.
fn is_code(text: &str) -> bool {
    let mut parts = text.split(['-', '_', '@']);
    let is_language = |it: &str| {
        it.bytes().all(|it| it.is_ascii_lowercase())
            && (it.len() == 2 || ["ckb", "fil", "kab", "yue"].contains(&it))
    };
    parts.next().is_some_and(is_language) && parts.all(|it| (2..=8).contains(&it.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_locales_of_one_catalogue_share_its_name() {
        let described =
            |path| locale_of(path).map_or(String::new(), |it| format!("{} {}", it.catalogue, it.code));
        for (path, expected) in [
            ("web/locales/pt-BR.json", "web/locales/.json pt-BR"),
            ("locales/de/cart.json", "locales/cart.json de"),
            ("app/locale/de/LC_MESSAGES/django.po", "app/locale/LC_MESSAGES/django.po de"),
            ("config/locales/devise.en.yml", "config/locales/devise.yml en"),
            ("res/messages_de_AT.properties", "res/messages.properties de_AT"),
            ("res/messages.properties", "res/messages.properties "),
            ("locales/package.json", ""),
            ("data/de.json", ""),
        ] {
            assert_eq!(described(path), expected);
        }
    }
}
