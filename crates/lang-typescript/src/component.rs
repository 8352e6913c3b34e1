//! Single-file components: Vue, Svelte and Astro.

use arrears_model::{SymbolTraits, Visibility, paths};

use super::Lowering;
use super::jsdoc::dotted_chains;
use arrears_ir::spelling;
use arrears_ir::text::{self, template};
use arrears_ir::{Exposure, Expr, ExprId, Form, Takes, Usage};

pub struct Component<'a> {
    /// The file with everything but its scripts blanked out, so that offsets still hold.
    pub script: String,
    pub markup: Vec<&'a str>,
    /// The opening tags of its scripts.
    script_tags: Vec<&'a str>,
    /// The types that its compiler looks for by name.
    implied: &'static [&'static str],
}

impl<'a> Component<'a> {
    pub fn split(path: &str, text: &'a str) -> Option<Self> {
        let implied: &[_] = match paths::extension(path) {
            "astro" => &["Props"],
            "svelte" => &["$$Events", "$$Props", "$$Slots"],
            "vue" => &[],
            _ => return None,
        };
        let mut component = Self {
            script: String::with_capacity(text.len()),
            markup: Vec::new(),
            script_tags: Vec::new(),
            implied,
        };
        let mut rest = text;
        match paths::extension(path) {
            "astro" => {
                // Its `<script>` tags run in the browser, apart from the front matter, so they stay markup.
                let fence = text.find("---").filter(|&at| text[..at].trim().is_empty());
                if let Some(start) = fence.map(|at| at + 3) {
                    rest = component.take(text, start, text[start..].find("\n---"));
                }
            }
            _ => {
                while let Some(open) = script_tag(rest) {
                    let start = open + template::tag_length(&rest[open..]);
                    let tag = &rest[open..start];
                    component.script_tags.push(tag);
                    let is_code = !tag.ends_with("/>") && !tag.contains("json");
                    rest = component.take(
                        rest,
                        start,
                        if is_code { rest[start..].find("</script") } else { Some(0) },
                    );
                }
            }
        }
        component.markup.push(rest);
        Some(component)
    }

    /// Takes markup up to `start` and then a script, and returns what follows.
    fn take(&mut self, text: &'a str, start: usize, length: Option<usize>) -> &'a str {
        let (markup, rest) = text.split_at(start);
        let (script, rest) = rest.split_at(length.unwrap_or(rest.len()));
        self.markup.push(markup);
        // The first blank is a semicolon, which keeps two scripts from running into each other.
        let blanks = markup.bytes().enumerate().map(|(at, byte)| match byte {
            b'\n' => '\n',
            _ if at == 0 => ';',
            _ => ' ',
        });
        self.script.extend(blanks);
        self.script.push_str(script);
        rest
    }
}

/// Where the next `<script` that is not in a comment begins.
fn script_tag(text: &str) -> Option<usize> {
    text.match_indices("<script").map(|(at, _)| at).find(|&at| {
        let is_tag = text[at + "<script".len()..].starts_with([' ', '>', '\n', '\r', '\t']);
        is_tag && text[..at].rfind("<!--").is_none_or(|open| text[open..at].contains("-->"))
    })
}

impl Lowering<'_> {
    pub(super) fn markup(&mut self, component: &Component) {
        // What a component exports are its props and methods, which its users name in markup.
        for exported in self.out.ir.declarations.iter_mut().filter(|it| it.container.is_none()) {
            if exported.visibility == Visibility::Public || exported.name == "default" {
                exported.traits |= SymbolTraits::WITH_OWNER;
            }
        }
        let default =
            self.out.ir.exports.iter().find(|export| export.name == "default").map(|export| export.expr);
        match default {
            Some(options) => self.out.refer(options, Usage::Read, 0),
            None => self.out.export("default", ExprId::UNKNOWN, Exposure::Declared),
        }
        // The file is the component, so it has content of its own even with no symbols.
        self.out.effect();

        component.implied.iter().for_each(|name| _ = self.read_top_level(name, 0));
        for tag in &component.script_tags {
            if let Some(source) = template::attribute(tag, "src") {
                let offset = self.out.offset_of(tag);
                let module = self.out.import_optional(source, Takes::Module, offset);
                self.out.refer(module, Usage::Escapes, offset);
            }
        }
        for markup in &component.markup {
            for (written, path) in markup.split("<style").skip(1).flat_map(text::stylesheet::scripts) {
                self.out.mention(&path, Form::String, self.out.offset_of(written));
            }
            // Pug has no tags to tell code from prose.
            let is_pug = markup.contains("\"pug\"") || markup.contains("'pug'");
            let pieces = if is_pug { vec![*markup] } else { template::code_pieces(markup) };
            // Indented styles have no braces.
            let bound = markup.split("v-bind(").skip(1).filter_map(|it| it.lines().next());
            pieces.into_iter().chain(bound).for_each(|piece| self.markup_code(piece));
        }
    }

    /// `$seats` subscribes to the Svelte store `seats`. Says whether there is one.
    pub(super) fn read_store(&mut self, name: &str, offset: u32) -> bool {
        let Some(store) = name.strip_prefix('$').and_then(|name| self.read_top_level(name, offset)) else {
            return false;
        };
        for method in ["subscribe", "set"] {
            self.out.member(store, method, offset);
        }
        true
    }

    fn markup_code(&mut self, code: &str) {
        for chain in dotted_chains(code) {
            let offset = self.out.offset_of(chain);
            let head = text::identifiers(chain).next().unwrap_or_default();
            if !self.read_chain(chain, offset) && !self.read_store(head, offset) {
                self.out.read(Expr::Global(head.into()), offset);
            }
            if self.out.text[offset as usize + chain.len()..].starts_with('[')
                && let Some(object) = self.read_top_level(chain, offset)
            {
                self.out.refer(object, Usage::Indexed, offset);
            }
            // It may follow a dot, as in `carts[0].total()`, though the script has that name too.
            self.out.member(ExprId::UNKNOWN, head, offset);
        }
        let may_import = code.contains("import") || code.starts_with('@');
        for word in text::words(code) {
            let offset = self.out.offset_of(word);
            if word.contains('/') || word.starts_with('@') {
                self.out.mention(word.trim_start_matches('~'), Form::String, offset);
            }
            // `<price-tag>` is `PriceTag`, `<badge>` may be `Badge`, and `v-focus` is `vFocus`.
            let name = word.trim_start_matches(['/', ':', '@']).split([':', '.']).next().unwrap_or_default();
            if name.contains('-') || code.get(1..).is_some_and(|it| it.starts_with(name)) {
                for spelled in [spelling::pascal_case(name), spelling::camel_case(name)] {
                    let value = self.read_top_level(&spelled, offset);
                    let value =
                        value.unwrap_or_else(|| self.out.read(Expr::Global(spelled.as_str().into()), offset));
                    // The framework calls the hooks of a directive, and of a component that is an object.
                    if name.starts_with("v-") || code.starts_with('<') {
                        self.out.refer(value, Usage::Escapes, offset);
                    }
                }
            }
            if may_import {
                self.out.mention(word, Form::Package, offset);
            }
        }
    }
}
