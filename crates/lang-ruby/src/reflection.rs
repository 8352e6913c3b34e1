//! Methods, constants and files that code finds by a name in a value.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Computed, Expr, ExprId, Form, Sign, Takes, Usage, text};
use tree_sitter::Node;

use super::Lowering;

const SENDERS: &[&str] = &["__send__", "public_send", "send", "try", "try!"];
const FINDERS: &[&str] = &["instance_method", "method", "public_instance_method", "public_method"];

pub fn is_method_name(text: &str) -> bool {
    text::is_identifier(text.trim_end_matches(['?', '!', '=']))
}

impl<'a> Lowering<'a> {
    /// The text of a symbol or a string with nothing computed in it.
    pub(super) fn literal(&self, node: Node) -> Option<&'a str> {
        match (node.kind(), &node.operands()[..]) {
            ("simple_symbol", _) => Some(&self.text(node)[1..]),
            ("bare_string" | "bare_symbol" | "delimited_symbol" | "string", &[only])
                if only.kind() == "string_content" =>
            {
                Some(self.text(only))
            }
            _ => None,
        }
    }

    /// The fixed ends of a computed name. `None` if it is one that the code spells somewhere.
    pub(super) fn affixes(&self, node: Node) -> Option<Affixes> {
        let parts = node.operands();
        let end =
            |it: Option<&Node>| it.filter(|it| it.kind() == "string_content").map_or("", |&it| self.text(it));
        let conversion = node.field("method").map(|it| self.text(it));
        match node.kind() {
            _ if self.literal(node).is_some() || self.is_a_list_of_names(node) => None,
            "delimited_symbol" | "string" => Some(Affixes::new(end(parts.first()), end(parts.last()))),
            "binary" => {
                let [left, right] = ["left", "right"]
                    .map(|it| node.field(it).and_then(|it| self.literal(it)).unwrap_or_default());
                Some(Affixes::new(left, right))
            }
            "call" if let (Some("to_s" | "to_sym"), Some(inner)) = (conversion, node.field("receiver")) => {
                self.affixes(inner)
            }
            "identifier" if let Some(known) = self.scope.names.iter().rfind(|it| it.0 == self.text(node)) => {
                known.1
            }
            _ => Some(Affixes::default()),
        }
    }

    /// A list or a table that is written out, here or in a constant, or an item of one.
    pub(super) fn is_a_list_of_names(&self, node: Node) -> bool {
        match node.kind() {
            "array" | "hash" | "string_array" | "symbol_array" => true,
            "constant" | "scope_resolution" => {
                !self.text(node).rsplit(':').next().unwrap_or_default().contains(char::is_lowercase)
                    && !matches!(self.text(node), "ARGV" | "ENV")
            }
            "element_reference" => node.field("object").is_some_and(|it| self.is_a_list_of_names(it)),
            _ => false,
        }
    }

    /// Gives the method that a call runs in the end, and its arguments.
    pub(super) fn note_reflection<'l>(
        &mut self,
        name: &'a str,
        receiver: Option<ExprId>,
        object: Option<Node>,
        list: &'l [Node<'a>],
    ) -> (&'a str, &'l [Node<'a>]) {
        let (holder, first) = (receiver.unwrap_or_else(|| self.this()), list.first().copied());
        let at = first.or(object).map_or(0, |it| it.at());
        match (name, first) {
            (_, Some(first))
                if SENDERS.contains(&name)
                    && let Some(sent) = self.literal(first) =>
            {
                return (sent, &list[1..]);
            }
            (_, Some(first)) if SENDERS.contains(&name) || FINDERS.contains(&name) => {
                self.literal(first).into_iter().for_each(|it| self.symbol(it, at));
                self.affixes(first)
                    .into_iter()
                    .for_each(|it| self.out.refer(holder, Usage::Computed(it), at));
            }
            ("const_get", Some(first)) => {
                let scope = object
                    .filter(|&it| self.constant_path(it).is_some())
                    .map(|it| self.text(it))
                    .filter(|it| !matches!(*it, "Kernel" | "Object"));
                self.constant_named(first, scope);
                self.affixes(first).into_iter().for_each(|it| self.constants_like(holder, it, at));
            }
            ("constants", None) => self.constants_like(holder, Affixes::default(), at),
            ("constantize" | "safe_constantize", None) => {
                object.into_iter().for_each(|it| self.constant_named(it, None))
            }
            ("descendants" | "subclasses", None) => self.out.refer(holder, Usage::Subclasses, at),
            (
                "action_methods"
                | "instance_methods"
                | "methods"
                | "private_instance_methods"
                | "private_methods"
                | "public_instance_methods"
                | "public_methods",
                _,
            ) => self.out.refer(holder, Usage::Computed(Affixes::default()), at),
            ("class_eval" | "eval" | "instance_eval" | "module_eval", Some(code)) => {
                let body = self.heredocs.iter().find(|it| it.0 == code.at()).map_or(code, |it| it.1);
                text::code(self.text(body), &mut |word, form| self.out.mention(word, form, body.at()));
                self.note_joined_words(body);
            }
            ("Dir" | "glob", Some(pattern)) => self.load_matching(pattern),
            _ => _ = self.note_words(name, list),
        }
        (name, list)
    }

    /// Each word of a string that has something computed in it, as in `"reports#show_#{kind}"`.
    pub(super) fn note_joined_words(&mut self, string: Node) {
        for hole in string.operands().into_iter().filter(|it| it.kind() == "interpolation") {
            let (before, after) = (&self.out.text[..hole.start_byte()], &self.out.text[hole.end_byte()..]);
            let prefix = &before[before.trim_end_matches(text::is_identifier_char).len()..];
            let ends = Affixes::new(
                prefix,
                &after[..after.len() - after.trim_start_matches(text::is_identifier_char).len()],
            );
            if !ends.is_open() {
                self.out.refer(ExprId::UNKNOWN, Usage::Computed(ends), hole.at());
            }
        }
    }

    /// Constants start with a capital, and methods do not.
    fn constants_like(&mut self, holder: ExprId, ends: Affixes, at: u32) {
        let constants = self
            .out
            .ir
            .declarations
            .iter()
            .enumerate()
            .filter(|it| it.1.name.starts_with(char::is_uppercase) && ends.matches(&it.1.name));
        let own = Vec::from_iter(constants.map(|it| arrears_ir::DeclarationId(it.0 as u32)));
        own.into_iter().for_each(|it| _ = self.out.read(Expr::Declaration(it), at));
        let starts = ('A'..='Z')
            .map(|it| Affixes::new(it.encode_utf8(&mut [0; 4]), &ends.suffix))
            .filter(|_| ends.prefix.is_empty());
        starts
            .chain((!ends.prefix.is_empty()).then_some(ends))
            .for_each(|it| self.out.refer(holder, Usage::Computed(it), at));
    }

    fn constant_named(&mut self, name: Node, scope: Option<&str>) {
        let inner = std::iter::successors(Some(name), |it| {
            it.field("receiver").filter(|_| {
                it.field("method").is_some_and(|it| matches!(self.text(it), "camelize" | "classify"))
            })
        });
        let (name, at) = (inner.last().unwrap_or(name), name.at());
        match (self.literal(name), self.affixes(name)) {
            (Some(path), _) => {
                let class = self.class_named(path.rsplit([':', '/']).next().unwrap_or(path), "", at);
                self.out.refer(class, Usage::Escapes, at)
            }
            (_, Some(ends)) => {
                let pattern =
                    format!("{}{}", scope.map(|it| format!("{it}::")).unwrap_or_default(), ends.pattern());
                self.out.clue(Sign::NamesType(pattern.as_str().into()), at)
            }
            _ => {}
        }
    }

    /// A symbol names a method to be called, more often than not.
    pub(super) fn symbol(&mut self, name: &str, at: u32) {
        self.note_route(name, at);
        if name.starts_with(char::is_uppercase) {
            self.import(format!("*|{name}"), name, at);
        }
        self.out.member(ExprId::UNKNOWN, name, at);
        self.out.read(Expr::Anywhere(name.into()), at);
        if text::is_identifier(name) {
            self.out.member(ExprId::UNKNOWN, &format!("{name}="), at);
        }
    }

    /// `require` and its like. Says whether the call was one, with nothing more to it.
    pub(super) fn load(&mut self, name: &str, list: &[Node<'a>]) -> bool {
        let path = match (name, list) {
            ("load" | "require" | "require_dependency" | "require_relative", &[path])
            | ("autoload", &[_, path]) => path,
            // An import map serves every script in the folder.
            ("pin_all_from", &[folder, ..]) if let Some(path) = self.literal(folder) => {
                self.out.mention(
                    &format!("{}/**/*.js", path.trim_end_matches('/')),
                    Form::String,
                    folder.at(),
                );
                return false;
            }
            _ => return false,
        };
        match self.literal(path) {
            Some(file) if name == "require_relative" && !file.starts_with('.') => {
                _ = self.out.import_optional(&format!("./{file}"), Takes::Nothing, path.at())
            }
            Some(file) => _ = self.out.import_optional(file, Takes::Nothing, path.at()),
            None if name == "load" && path.kind() != "string" => return false,
            None => self.load_matching(path),
        }
        self.literal(path).is_some()
    }

    /// The files that a path or a pattern may mean, going by the strings in it.
    pub(super) fn load_matching(&mut self, path: Node) {
        let pieces = arrears_cst::descendants(path)
            .filter(|it| matches!(it.kind(), "interpolation" | "string_content"));
        let pattern =
            Vec::from_iter(pieces.map(|it| if it.kind() == "interpolation" { "*" } else { self.text(it) }))
                .join("/");
        let names_code = !pattern.contains('.')
            || pattern.contains(".rb")
            || pattern.contains(".rake")
            || pattern.contains("./");
        if pattern.contains(char::is_alphabetic) && names_code {
            self.out.import_computed(Computed::Glob(pattern.as_str().into()), path.at());
        }
    }
}
