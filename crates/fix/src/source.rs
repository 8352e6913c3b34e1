//! Edits one source file: the cuts that were asked for, and then the imports that only they used.

use arrears_model::{Binding, BindingKind, FileId, Name, Removal, Symbol};
use rustc_hash::FxHashMap;

use super::neighbours::Neighbours;
use super::rewriter::Rewritten;
use super::{banners, text_edit};
use arrears_ir::edit::{EditSyntax, Import, Separator, Span, TextEdit, widen};
use arrears_ir::{Lines, Problem};

pub struct Job<'a> {
    pub read: &'a dyn Fn(&str) -> Result<EditSyntax, Problem>,
    pub removed: Vec<&'a Symbol>,
    pub unexported: Vec<&'a Symbol>,
    /// Imports and exports of what is removed, here or in other files.
    pub stranded: Vec<&'a Binding>,
    /// The specifiers of modules that have to go on being loaded.
    pub still_loaded: Vec<Name>,
    /// The exports that are gone, by the specifier of a module that this file may mock.
    pub unmocked: &'a [(Name, Name)],
    pub file: FileId,
    pub removal: &'a Removal,
    pub neighbours: &'a Neighbours<'a>,
}

pub struct Edited {
    pub text: String,
    /// The specifier and the name of each import that went.
    pub dropped: Vec<(String, Option<String>)>,
    /// Set if no code is left, to whether an index makes its folder a module in its language.
    pub emptied: Option<bool>,
}

impl Edited {
    pub fn new(text: String) -> Self {
        Self { text, dropped: Vec::new(), emptied: None }
    }
}

impl Job<'_> {
    /// An error says why the file cannot be edited.
    pub fn carry_out(
        &self,
        original: &str,
        mut first: EditSyntax,
        rewritten: Rewritten,
    ) -> Result<Edited, String> {
        let read =
            |text: &str| (self.read)(text).map_err(|it| format!("the edit would leave a {}", it.reason));
        first.groups.extend(rewritten.groups);
        let mut was_used = FxHashMap::<_, Vec<_>>::default();
        for import in first.imports.iter().filter(|it| it.is_used) {
            let known = import.takes.as_ref().and_then(|name| self.neighbours.methods(self.file, name));
            was_used
                .entry(import.name.clone())
                .or_default()
                .extend(known.unwrap_or_else(|| import.methods.clone()));
        }
        let fields = Vec::from_iter(first.fields.iter().filter(|it| it.is_used).map(|it| it.name.clone()));
        let (unbound, import_form) = (first.unbound.clone(), first.import_form.take().unwrap_or_default());
        let (stays_a_module, was_formatted) = (first.stays_a_module, first.slack.is_empty());
        let mut edited = Edited::new(original.to_owned());
        let mut edits = self.asked_for(original, &first, &mut edited)?;
        edits.extend(rewritten.edits);
        let mut syntax = first;
        while !edits.is_empty() {
            edited.text = text_edit::carry_out(&edited.text, &syntax.groups, edits, syntax.comment);
            syntax = read(&edited.text)?;
            let is_called = |start: &String| syntax.calls.iter().any(|call| call.starts_with(start));
            let is_needed = |it: &Import| {
                it.is_used
                    || was_used.get(&it.name).is_none_or(|methods| methods.iter().any(is_called))
                    || syntax.imports_may_idle && self.must_load(it)
                    || syntax.shares_imports && self.neighbours.is_borrowed(self.removal, self.file, &it.name)
            };
            let idle = Vec::from_iter(syntax.imports.iter().filter(|it| !is_needed(it)));
            edits = self
                .drop_imports(&idle, &syntax, &mut edited)?
                .into_iter()
                .chain(
                    syntax
                        .fields
                        .iter()
                        .filter(|it| !it.is_used && fields.contains(&it.name))
                        .map(|it| it.removal.clone()),
                )
                .collect();
        }
        let line_break = if original.contains("\r\n") { "\r\n" } else { "\n" };
        for (name, module) in &rewritten.imports {
            let import = new_import(&edited.text, &syntax, &import_form, name, module)
                .ok_or_else(|| format!("`{name}` cannot be imported"))?;
            edited
                .text
                .replace_range(import.span, &import.with.replace("\r\n", "\n").replace('\n', line_break));
            syntax = read(&edited.text)?;
        }
        loop {
            let banners = banners::emptied(original, &edited.text, syntax.comment);
            if banners.is_empty() {
                break;
            }
            edited.text = text_edit::carry_out(
                &edited.text,
                &[],
                banners.into_iter().map(TextEdit::cut).collect(),
                syntax.comment,
            );
            syntax = read(&edited.text)?;
        }
        edited.emptied = (syntax.is_empty && edited.text != original).then_some(syntax.shares_imports);
        if let Some(name) = syntax.unbound.iter().find(|it| !unbound.contains(it)) {
            return Err(format!("`{name}` would still be named"));
        }
        for span in syntax.slack.into_iter().rev().filter(|_| was_formatted) {
            edited.text.replace_range(span, "");
        }
        if let (Some(statement), None) = (stays_a_module, syntax.stays_a_module) {
            let code = edited.text.trim_end();
            let gap = if code.is_empty() { String::new() } else { line_break.repeat(2) };
            edited.text = format!("{code}{gap}{statement}{line_break}");
        }
        Ok(edited)
    }

    fn asked_for(
        &self,
        text: &str,
        syntax: &EditSyntax,
        edited: &mut Edited,
    ) -> Result<Vec<TextEdit>, String> {
        let mut edits: Vec<_> =
            self.removed.iter().map(|it| TextEdit::cut(statement(text, syntax, it))).collect();
        let listed = |name: Name| {
            syntax
                .listed
                .iter()
                .filter(move |(own, _)| name == *own)
                .map(|(_, span)| TextEdit::cut(span.clone()))
        };
        let is_gone = |module: &str, key: &str| self.unmocked.iter().any(|it| it.0 == module && it.1 == key);
        edits.extend(
            syntax.mocked.iter().filter(|it| is_gone(&it.0, &it.1)).map(|it| TextEdit::cut(it.2.clone())),
        );
        let lines = Lines::new(text);
        let mut stranded = Vec::new();
        for binding in &self.stranded {
            let is_it = |import: &&Import| {
                let place = lines.extent(import.span.start as u32..import.span.end as u32);
                (place.start_line..=place.end_line).contains(&binding.line)
                    && import.takes.as_deref() == binding.name.as_deref()
                    && import
                        .module
                        .as_ref()
                        .zip(binding.specifier)
                        .is_none_or(|(own, wanted)| wanted == *own)
            };
            match binding.kind {
                BindingKind::Export => edits.extend(binding.name.into_iter().flat_map(listed)),
                _ => stranded.extend(syntax.imports.iter().filter(is_it)),
            }
        }
        edits.extend(self.drop_imports(&stranded, syntax, edited)?);
        let is_cut = |line: u32| {
            let mut places = edits.iter().map(|it| lines.extent(it.span.start as u32..it.span.end as u32));
            line == 0 || places.any(|it| (it.start_line..=it.end_line).contains(&line))
        };
        if let Some(left) = self.stranded.iter().find(|it| it.kind != BindingKind::Export && !is_cut(it.line))
        {
            return Err(format!("the import on line {} cannot be taken out", left.line));
        }
        for symbol in &self.unexported {
            let (before, extent) = (edits.len(), widen(symbol.extent.start..symbol.extent.end));
            edits.extend(listed(symbol.name));
            for marker in syntax.markers.iter().filter(|it| symbol.name == it.name && extent.contains(&it.at))
            {
                if let Some(name) =
                    marker.becomes.as_ref().filter(|it| self.neighbours.is_in_folder(self.file, it))
                {
                    return Err(format!(
                        "`{}` would become `{name}`, and its package has that name",
                        symbol.name
                    ));
                }
                edits.extend(marker.edits.iter().cloned());
            }
            if edits.len() == before {
                return Err(format!("the export of `{}` cannot be taken off on its own", symbol.name));
            }
        }
        Ok(edits)
    }

    fn must_load(&self, import: &Import) -> bool {
        let is_relied_on = |(module, word): (&String, &String)| {
            self.neighbours.relies_on(self.removal, self.file, module, word)
        };
        import.registers
            || import.module.as_ref().zip(import.needed_for.as_ref()).is_some_and(is_relied_on)
            || import.module.as_ref().is_some_and(|it| self.still_loaded.iter().any(|own| own == it))
    }

    fn drop_imports(
        &self,
        imports: &[&Import],
        syntax: &EditSyntax,
        edited: &mut Edited,
    ) -> Result<Vec<TextEdit>, String> {
        edited.dropped.extend(imports.iter().filter_map(|it| Some((it.module.clone()?, it.takes.clone()))));

        let binds_more = |statement: &Span| {
            let mut inside = syntax.imports.iter().filter(|it| {
                it.span != *statement && it.for_effect.as_ref().is_some_and(|it| it.span == *statement)
            });
            inside.any(|it| imports.iter().all(|dropped| dropped.span != it.span))
        };
        let edits =
            imports.iter().map(|import| match import.for_effect.clone().filter(|_| self.must_load(import)) {
                Some(bare) if !binds_more(&bare.span) => Ok(bare),
                // What stays may be a type, which loads nothing.
                Some(_) if !syntax.imports_may_idle => {
                    Err(format!("the import of `{}` may be all that loads its module", import.name))
                }
                _ => Ok(TextEdit::cut(import.span.clone())),
            });
        edits.collect()
    }
}

/// It joins the names that the file takes from the module already, in the order of the alphabet.
fn new_import(text: &str, syntax: &EditSyntax, form: &str, name: &str, module: &str) -> Option<TextEdit> {
    let is_peer = |it: &&Import| {
        it.module.as_deref() == Some(module)
            && it.for_effect.is_some()
            && it.takes.as_ref().is_some_and(|it| it != "default")
    };
    let peers = Vec::from_iter(syntax.imports.iter().filter(is_peer));
    let gap = |peer: &Import| {
        Some(&text[text[..peer.span.start].trim_end().len()..peer.span.start])
            .filter(|it| it.contains('\n'))
            .unwrap_or(" ")
    };
    Some(match (peers.iter().find(|it| *it.name > *name), peers.last()) {
        (Some(next), _) => {
            TextEdit::replace(next.span.start..next.span.start, format!("{name},{}", gap(next)))
        }
        (None, Some(last)) => {
            TextEdit::replace(last.span.end..last.span.end, format!(",{}{name}", gap(last)))
        }
        (None, None) => {
            let (place, import) =
                (syntax.new_import.as_ref()?, form.replace("{name}", name).replace("{module}", module));
            TextEdit::replace(place.span.clone(), place.with.replace("{import}", &import))
        }
    })
}

/// A declaration with the semicolon that ends it, but not with one that ends a list or guards the next line.
fn statement(text: &str, syntax: &EditSyntax, symbol: &Symbol) -> Span {
    let span = widen(symbol.extent.start..symbol.extent.end);
    let (code, rest) = (&text[span.clone()], &text[span.end..]);
    let mut lists = syntax.groups.iter().filter(|it| it.separator != Separator::None);
    let guarded = code.strip_suffix(';').filter(|it| it.trim_end_matches([' ', '\t']).ends_with('\n'));
    match guarded.filter(|_| rest.starts_with(['(', '[', '`'])) {
        Some(code) => span.start..span.start + code.trim_end().len(),
        None if rest.starts_with(';')
            && !lists.any(|it| it.items.last().is_some_and(|last| last.end == span.end)) =>
        {
            span.start..span.end + 1
        }
        None => span,
    }
}
