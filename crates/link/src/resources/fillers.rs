//! Which strings can be filled into a pattern, where a declared type lists them.

use arrears_ir::{Affixes, StringType};
use arrears_model::{FileId, Name, paths};

use super::scan::Pattern;
use crate::Linker;
use crate::value::Value;

/// Types can name each other in a circle.
const MOST_STEPS: usize = 500;

pub struct Fillers {
    ends: Affixes,
    strings: Vec<Name>,
}

impl Fillers {
    /// `None` if the pattern may be filled with anything.
    pub fn of(linker: &Linker, file: FileId, pattern: &Pattern) -> Option<Self> {
        let mut templates = linker.ir(file).string_types.templates.iter();
        let template = templates.find(|it| {
            it.span.contains(&(pattern.at as u32)) && it.ends.pattern() == pattern.text.as_str()
        })?;
        let kinds = Resolver { linker, steps: MOST_STEPS }.kinds(file, &template.filler)?;
        let strings =
            kinds.into_iter().map(|it| if let StringType::Literal(it) = it.1 { Some(*it) } else { None });
        Some(Self { ends: template.ends, strings: strings.collect::<Option<_>>()? })
    }

    /// For a name that fits the pattern, the part that would be filled in, if the type does not list it.
    pub fn lacking<'n>(&self, name: &'n str) -> Option<&'n str> {
        // The name may lack a namespace or a folder that the pattern starts with.
        let start = self.ends.prefix.as_str().rsplit(['/', ':']).next().unwrap_or_default();
        let end = self.ends.suffix.as_str();
        // It may go on as a plural form, a group or a file's extension.
        let is_given = |listed: &Name| {
            let given = format!("{start}{listed}");
            let mut rests = name.match_indices(&given).map(|it| &name[it.0 + given.len()..]);
            rests.any(|it| !it.starts_with(char::is_alphanumeric) || !end.is_empty() && it.starts_with(end))
        };
        let rest = if start.is_empty() { paths::file_name(name) } else { name.split_once(start)?.1 };
        let part = rest.rsplit_once(end).filter(|_| !end.is_empty()).map_or(rest, |it| it.0);
        part.split(['.', '@', '/']).next().filter(|it| !it.is_empty() && !self.strings.iter().any(is_given))
    }
}

struct Resolver<'l, 'a> {
    linker: &'l Linker<'a>,
    steps: usize,
}

impl<'a> Resolver<'_, 'a> {
    /// The literals and records that a type comes down to, each with its file.
    fn kinds(&mut self, file: FileId, of: &'a StringType) -> Option<Vec<(FileId, &'a StringType)>> {
        self.steps = self.steps.checked_sub(1)?;
        let (linker, mut kinds) = (self.linker, Vec::new());
        match of {
            StringType::Literal(_) | StringType::Record(_) => kinds.push((file, of)),
            StringType::Union(parts) => {
                for part in parts {
                    kinds.extend(self.kinds(file, part)?);
                }
            }
            &StringType::Named(name) => {
                let [Value::Symbol(symbol)] = linker.evaluate(file, name)[..] else { return None };
                let home = linker.facts.symbol(symbol).file;
                let mut declared = linker.ir(home).string_types.declared.iter();
                let (_, meaning) =
                    declared.find(|it| linker.owner_symbol(home, Some(it.0)) == Some(symbol))?;
                kinds = self.kinds(home, meaning)?;
            }
            StringType::Member(whole, name) => {
                for (home, kind) in self.kinds(file, whole)? {
                    let StringType::Record(members) = kind else { return None };
                    kinds.extend(self.kinds(home, &members.iter().find(|it| it.0 == *name)?.1)?);
                }
            }
        }
        Some(kinds)
    }
}
