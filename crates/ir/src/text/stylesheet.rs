//! CSS and its dialects, which load packages and scripts.

use super::{Sink, Vocabulary, identifiers, words};
use crate::Form;

/// What comes before the path of a script, which needs no extension and may need no `./`.
const LOADERS: &[&str] = &["@plugin", "@config", "use(", "url("];

pub fn scan<'a>(known: &Vocabulary, text: &'a str, sink: Sink<'_, 'a>) {
    for line in text.lines() {
        let loads = line.contains('@') || line.contains("url(") || line.contains(" from ");
        for word in words(line).filter(|_| loads) {
            // `@source "../src"` selects files to read class names from, and loads none of them.
            let form = if known.is_source_path(word) { Form::String } else { Form::Package };
            sink(word.trim_start_matches('~').trim_start_matches("pkg:").trim_start_matches("npm:"), form);
        }
        // JavaFX makes an instance of the class that `-fx-skin` names.
        if let Some((_, value)) = line.split_once("-fx-skin") {
            words(value).filter(|it| it.contains('.')).for_each(|class| sink(class, Form::String));
        }
        // Old browsers run `expression(…)`, and Less runs what stands between backticks.
        if let Some((_, script)) =
            ["expression(", ": `", ":`", "~`"].iter().find_map(|it| line.split_once(it))
        {
            identifiers(script).for_each(|name| sink(name, Form::Code));
        }
    }
}

/// The scripts that it may load, each as it stands in the text and as a path.
pub fn scripts(text: &str) -> impl Iterator<Item = (&str, String)> {
    let starts = LOADERS.iter().flat_map(move |loader| text.match_indices(loader));
    starts.filter_map(move |(at, loader)| {
        let mut rest = text[at + loader.len()..].trim_start();
        // Less takes options first: `@plugin (strict) "units"`.
        if let Some(options) = rest.strip_prefix('(') {
            rest = options[options.bytes().take(200).position(|it| it == b')')? + 1..].trim_start();
        }
        let target = match rest.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(['"', '\'', '\n', '?', '#']).next()?,
            None => rest.split([')', '(', ';', '\n', '?', '#']).next()?.trim(),
        };
        let is_asset = loader == "url(" && !arrears_model::paths::extension(target).is_empty();
        let start = if target.starts_with(['.', '/', '@', '~', '$']) { "" } else { "./" };
        (!target.is_empty() && !target.contains(':') && !is_asset)
            .then(|| (target, format!("{start}{target}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_found_however_the_rule_is_laid_out() {
        let sheet = "a{b:url(c.png)}@plugin (x) 'one';@config\n  \"../two\";d{e:url(data:f)}";
        assert_eq!(Vec::from_iter(scripts(sheet).map(|it| it.1)), ["./one", "../two"]);
    }
}
