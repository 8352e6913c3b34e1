//! Puts `[[keep]]` entries into the text of `arrears.toml`, leaving the rest as it is.

use arrears_model::Keep;
use jiff::civil::Date;
use toml_edit::{Datetime, DocumentMut, Item, Table, TableLike, Value};

use super::Change;
use crate::{Error, Result, settings};

/// The new text, and what became of each of `keeps`.
pub(super) fn apply(text: &str, keeps: &[Keep]) -> Result<(String, Vec<Change>)> {
    let mut text = text.to_owned();
    let mut present = settings::parse(&text)?.keep;
    let first_new = present.len();
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        Error::new(format!("Cannot edit {}: {}.", settings::FILE, error.message()), "Correct the file.")
    })?;

    let mut changes = Vec::new();
    for keep in keeps {
        let same_item =
            |old: &Keep| (&old.path, &old.symbol, old.lens) == (&keep.path, &keep.symbol, keep.lens);
        changes.push(match present.iter().position(same_item) {
            Some(at) if present[at] == *keep => Change::Unchanged,
            Some(at) => {
                if let Some(entry) = entry_at(&mut document, at) {
                    set_terms(entry, keep);
                }
                Change::Updated
            }
            None => {
                present.push(keep.clone());
                Change::Added
            }
        });
    }

    let additions = present[first_new..].iter().map(table_for);
    if let Some(inline) = document.get_mut("keep").and_then(Item::as_array_mut) {
        inline.extend(additions.map(Table::into_inline_table));
        return Ok((document.to_string(), changes));
    }
    if changes.contains(&Change::Updated) {
        text = document.to_string();
    }
    // Appended as text, because toml_edit would put new tables above the file's last comments.
    for table in additions {
        while !text.is_empty() && !text.ends_with("\n\n") {
            text.push('\n');
        }
        text.push_str(&format!("[[keep]]\n{table}"));
    }
    Ok((text, changes))
}

fn entry_at(document: &mut DocumentMut, index: usize) -> Option<&mut dyn TableLike> {
    document.get_mut("keep")?.get_mut(index)?.as_table_like_mut()
}

fn table_for(keep: &Keep) -> Table {
    let mut table = Table::new();
    set(&mut table, "path", keep.path.as_str().into());
    if let Some(symbol) = &keep.symbol {
        set(&mut table, "symbol", symbol.into());
    }
    keep.lens.into_iter().for_each(|lens| set(&mut table, "lens", lens.as_str().into()));
    set_terms(&mut table, keep);
    table
}

fn set_terms(entry: &mut dyn TableLike, keep: &Keep) {
    set(entry, "reason", keep.reason.as_str().into());
    match keep.until {
        Some(until) => set(entry, "until", date_value(until)),
        None => drop(entry.remove("until")),
    }
}

/// Keeps the comments around a value that it replaces.
fn set(entry: &mut dyn TableLike, key: &str, mut value: Value) {
    match entry.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(entry.insert(key, value.into())),
    }
}

fn date_value(date: Date) -> Value {
    let text = date.to_string();
    text.parse::<Datetime>().map_or_else(|_| text.into(), Value::from)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn keep(path: &str, reason: &str) -> Keep {
        Keep { path: path.into(), symbol: None, lens: None, reason: reason.into(), until: None }
    }

    #[test]
    fn a_new_entry_goes_after_everything_else() {
        let new = Keep { symbol: Some("A.b".into()), until: Some(date(2031, 1, 2)), ..keep("a.py", "Soon") };
        let (text, changes) = apply("[weights]\nfiles = 1 # low\n# The end.", &[new.clone(), new]).unwrap();
        assert_eq!(changes, [Change::Added, Change::Unchanged]);
        assert_eq!(
            text,
            "[weights]\nfiles = 1 # low\n# The end.\n\n\
             [[keep]]\npath = \"a.py\"\nsymbol = \"A.b\"\nreason = \"Soon\"\nuntil = 2031-01-02\n"
        );
    }

    #[test]
    fn an_existing_entry_is_updated_with_its_comments() {
        let old = "[[keep]]\npath = 'a.py'\n# Ask Kim.\nreason = 'Old' # really\nuntil = 2020-01-01\n";
        let (text, changes) = apply(old, &[keep("a.py", "New")]).unwrap();
        assert_eq!(changes, [Change::Updated]);
        assert_eq!(text, "[[keep]]\npath = 'a.py'\n# Ask Kim.\nreason = \"New\" # really\n");
    }

    #[test]
    fn an_inline_array_stays_inline() {
        let keeps = [keep("a.py", "New"), keep("b.py", "Quotes \" and\nlines")];
        let (text, _) = apply("keep = [{ path = 'a.py', reason = 'Old' }]\n", &keeps).unwrap();
        assert!(!text.contains("[[keep]]"), "{text}");
        assert_eq!(settings::parse(&text).unwrap().keep, keeps);
    }
}
