//! Macros. None is expanded, so their tokens are read for whatever they could name.

use arrears_model::FileTraits;
use ra_ap_syntax::SyntaxKind::{self, *};
use ra_ap_syntax::{NodeOrToken, SyntaxElement, SyntaxNode};

use super::expressions::CAST;
use super::modules::Link;
use super::paths::Segments;
use super::{Lowering, at, child, unquote};
use arrears_ir::text;
use arrears_ir::{Affixes, Computed, Exposure, Expr, ExprId, Form, Sign, Takes, Usage};

/// Macros that take expressions and patterns, and use them where they stand.
const PLAIN: &[&str] = &[
    "anyhow",
    "assert",
    "assert_eq",
    "assert_ne",
    "bail",
    "dbg",
    "debug",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "ensure",
    "eprint",
    "eprintln",
    "error",
    "format",
    "format_args",
    "info",
    "json",
    "matches",
    "panic",
    "print",
    "println",
    "todo",
    "trace",
    "unimplemented",
    "unreachable",
    "vec",
    "warn",
    "write",
    "writeln",
];

/// How far the names among some tokens can reach.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// They mean what they would outside the macro.
    Here,
    /// The macro may put any of them after a dot or a path, or have them read in another module.
    Anywhere,
    /// The same, and that module may be in another package.
    AnyPackage,
}

impl<'a> Lowering<'a> {
    pub(super) fn macro_definition(&mut self, node: &SyntaxNode) {
        node.children()
            .filter(|it| it.kind() == TOKEN_TREE)
            .for_each(|body| self.tokens(&body, Reach::AnyPackage));
    }

    pub(super) fn loose_tokens(&mut self, tree: &SyntaxNode) {
        self.tokens(tree, Reach::Anywhere);
    }

    /// Among items, a macro may declare anything, including modules with the names that it is given, and pass on
    /// all that those have.
    pub(super) fn item_macro(&mut self, node: &SyntaxNode) {
        self.macro_call(node);
        if self.container.is_none() {
            self.out.ir.traits |= FileTraits::EFFECTS;
        }
        let arguments = child(node, TOKEN_TREE).into_iter().flat_map(|tree| tree.children_with_tokens());
        for name in arguments.filter_map(SyntaxElement::into_token).filter(|it| it.kind() == IDENT) {
            let name = self.token_text(&name);
            if !self.in_body && !super::is_capitalised(name) {
                self.link_module(name, Link::Module(name), Exposure::Declared, true, at(node));
                let module = Link::Module(name).specifier(&self.inline_modules);
                self.out.import_optional(&module, Takes::Everything, at(node));
            }
        }
    }

    pub(super) fn macro_call(&mut self, node: &SyntaxNode) {
        let mut segments = Segments::new();
        child(node, PATH).into_iter().for_each(|path| _ = self.segments(&path, &mut segments));
        child(node, TOKEN_TREE).into_iter().for_each(|tree| self.invoke(&segments, &tree, Reach::Here));
    }

    fn invoke(&mut self, path: &[&str], arguments: &SyntaxNode, around: Reach) {
        let (Some(&name), offset) = (path.last(), at(arguments)) else { return };
        // `#[macro_use]` and `#[macro_export]` make a macro visible far from any path to it.
        self.out.read(Expr::Anywhere(format!("{name}!").into()), offset);
        if path.len() > 1 {
            self.use_crate(path[0], offset);
        } else if self.imported_names.contains(name) {
            self.read_path(path, offset);
        }
        let literal =
            Some(self.text(arguments)).filter(|text| text.matches('"').count() == 2 && !text.contains('!'));
        match (name, literal.map(unquote)) {
            ("write" | "writeln", _) => _ = self.out.member(ExprId::UNKNOWN, "write_fmt", offset),
            _ if name.starts_with("concat_id") => self.out.clue(Sign::JoinsWords, offset),
            ("include", Some(path)) => {
                self.out.import(&Link::Include(path).specifier(&[]), Takes::Everything, offset);
            }
            ("include_str", Some(path)) if path.ends_with(".md") => {
                self.out.import_optional(&Link::Documentation(path).specifier(&[]), Takes::Nothing, offset);
            }
            // With no argument, `embed_migrations!` and its kin take the folder that they are named after.
            (_, None) if let Some(folder) = name.strip_prefix("embed_") => {
                self.out.mention(&format!("./{folder}"), Form::String, offset)
            }
            // What Slint writes names nothing but its own crate, and what the `.slint` files spell.
            ("include_modules", _) if path[0] == "slint" => {}
            // `include!(concat!(env!("OUT_DIR"), …))`, `include_proto!` and their kin.
            _ if name == "include"
                || (name.starts_with("include_")
                    && !matches!(name, "include_str" | "include_bytes" | "include_dir")) =>
            {
                self.out.import_computed(Computed::Generated, offset);
            }
            _ => {}
        }
        self.has_opaque_macro |= !PLAIN.contains(&name);
        let reach = match name {
            _ if name.contains("quote") => Reach::AnyPackage,
            _ if PLAIN.contains(&name) || around != Reach::Here => around,
            _ => Reach::Anywhere,
        };
        self.tokens(arguments, reach);
    }

    fn tokens(&mut self, tree: &SyntaxNode, reach: Reach) {
        let elements: Vec<_> = tree.children_with_tokens().filter(|it| !it.kind().is_trivia()).collect();
        let kinds: Vec<_> = elements.iter().map(SyntaxElement::kind).collect();
        if reach != Reach::Here && matches!(kinds[..], [L_BRACK, L_ANGLE, .., R_ANGLE, R_BRACK]) {
            self.pasted_name(self.text(tree), at(tree));
        }
        if reach != Reach::Here && self.text(tree).starts_with("{concat(") {
            self.out.clue(Sign::JoinsWords, at(tree));
        }
        let mut position = 0;
        while let Some(element) = elements.get(position) {
            position += match element {
                NodeOrToken::Node(inner) => {
                    if matches!(kinds[..position], [.., POUND] | [.., POUND, BANG]) {
                        self.attribute_tokens(inner);
                    }
                    self.tokens(inner, reach);
                    1
                }
                NodeOrToken::Token(token) if token.kind() == STRING => {
                    self.macro_string(unquote(self.token_text(token)), token.text_range().start().into());
                    1
                }
                NodeOrToken::Token(token) if is_name(token.kind()) => {
                    self.name_token(&elements, &kinds, position, reach)
                }
                NodeOrToken::Token(token) => {
                    if token.kind() == AS_KW && !matches!(kinds[..position], [.., INT_NUMBER | FLOAT_NUMBER])
                    {
                        self.out.member(ExprId::UNKNOWN, CAST, token.text_range().start().into());
                    }
                    1
                }
            };
        }
    }

    /// Reads the path that starts at `start`, and says how many elements it takes up.
    fn name_token(
        &mut self,
        elements: &[SyntaxElement],
        kinds: &[SyntaxKind],
        start: usize,
        reach: Reach,
    ) -> usize {
        let offset = elements[start].text_range().start().into();
        let name_at = |position: usize| elements[position].as_token().map_or("", |it| self.token_text(it));
        let (mut path, mut end) = (Segments::from_iter([name_at(start)]), start + 1);
        while let [COLON, COLON, next, ..] = kinds[end..]
            && is_name(next)
        {
            path.push(name_at(end + 2));
            end += 3;
        }
        let (before, after) = (&kinds[..start], &kinds[end..]);
        let is_variable = matches!(before, [.., DOLLAR]) && path[0] != "crate";
        let is_member = matches!(before, [.., DOT]) && !matches!(before, [.., DOT, DOT]);
        let continues = matches!(before, [.., R_ANGLE | TOKEN_TREE, COLON, COLON]);
        if reach != Reach::Here {
            path[usize::from(is_variable)..].iter().for_each(|name| self.read_loosely(name, offset));
            // One macro can be given the name of another.
            if path.len() == 1 && !is_variable && !is_member && !super::is_capitalised(path[0]) {
                self.out.read(Expr::Anywhere(format!("{}!", path[0]).into()), offset);
            }
        }
        if reach == Reach::AnyPackage && path.len() > 1 {
            self.out.mention(path[0], Form::Expanded, offset);
        }
        match after {
            [BANG, TOKEN_TREE, ..] if let Some(arguments) = elements[end + 1].as_node() => {
                self.invoke(&path, arguments, reach);
                return end + 2 - start;
            }
            _ if is_variable => {}
            [SEMICOLON, ..] if matches!(before, [.., MOD_KW]) => {
                self.link_module(path[0], Link::Module(path[0]), Exposure::Declared, true, offset);
            }
            [TOKEN_TREE, ..]
                if matches!(before, [.., MOD_KW])
                    && let Some(body) = elements[end].as_node() =>
            {
                let this_file = self.out.expr(Expr::Module);
                self.out.export(path[0], this_file, Exposure::Hidden);
                self.inline_modules.push(path[0]);
                self.tokens(body, reach);
                self.inline_modules.pop();
                return end + 1 - start;
            }
            [TOKEN_TREE | COLON, ..] if is_member => {
                let method = self.out.member(ExprId::UNKNOWN, path[0], offset);
                self.outline_token_call(method, offset, elements[end].as_node());
            }
            _ if is_member => {}
            _ if path.len() == 1 && self.locals.get(path[0]).is_some() => {}
            _ => {
                if continues {
                    path.iter().for_each(|name| _ = self.out.member(ExprId::UNKNOWN, name, offset));
                }
                let named = self.read_path(&path, offset);
                self.outline_token_call(named, offset, elements.get(end).and_then(SyntaxElement::as_node));
                if matches!(after, [FOR_KW, ..]) || matches!(before, [.., IMPL_KW | R_ANGLE]) {
                    self.out.note_local_base(offset..elements[end - 1].text_range().end().into());
                }
                // The names that a glob brings, or that a procedural macro puts in, are out of sight.
                if matches!(after, [COLON, COLON, STAR | POUND, ..]) {
                    self.out.refer(named, Usage::Stored, offset);
                }
                if matches!(after, [COLON, COLON, STAR, ..]) && !self.in_body {
                    self.use_everything(&path, Exposure::Declared, offset);
                }
                if path.len() == 1 && (reach != Reach::Here || matches!(after, [COLON, COLON, ..])) {
                    self.use_crate(path[0], offset);
                }
            }
        }
        end - start
    }

    /// Keeps whatever has this name, at the top of any module or as a member.
    pub(super) fn read_loosely(&mut self, name: &str, offset: u32) {
        self.out.read(Expr::Anywhere(name.into()), offset);
        self.out.member(ExprId::UNKNOWN, name, offset);
    }

    /// `[<read_ $field>]` makes a name from its parts.
    fn pasted_name(&mut self, brackets: &str, offset: u32) {
        let parts: Vec<_> = brackets.trim_matches(['[', '<', '>', ']']).split_whitespace().collect();
        let fixed = |part: Option<&&'_ str>| {
            part.filter(|it| !it.contains(['$', ':'])).map_or(String::new(), |it| it.to_string())
        };
        let ends = Affixes::new(&fixed(parts.first()), &fixed(parts.last()));
        if !ends.is_open() {
            self.out.refer(ExprId::UNKNOWN, Usage::Pasted(ends), offset);
        } else {
            self.out.clue(Sign::JoinsWords, offset);
        }
    }

    fn macro_string(&mut self, value: &str, offset: u32) {
        for name in captures(value) {
            if self.locals.get(name).is_none() {
                self.read_path(&[name], offset);
            }
        }
        // It may be the `path` of a module that the macro declares.
        if value.ends_with(".rs") && !value.contains([' ', '{']) && !self.in_body {
            self.out.import_optional(&Link::Path(value).specifier(&[]), Takes::Module, offset);
        }
        self.string(value, offset);
    }
}

/// The names that a format string takes from its scope, as `{LIMIT}` and `{:0WIDTH$}` do.
pub(super) fn captures(format: &str) -> impl Iterator<Item = &str> {
    let fields =
        format.split("{{").flat_map(|part| part.split('{').skip(1)).filter_map(|rest| rest.split_once('}'));
    let names = fields.flat_map(|(field, _)| {
        let (name, style) = field.split_once(':').unwrap_or((field, ""));
        let sizes = style
            .split_inclusive('$')
            .filter_map(|it| it.strip_suffix('$')?.rsplit(|it| !text::is_identifier_char(it)).next());
        std::iter::once(name.trim()).chain(sizes.map(|it| it.trim_start_matches('0')))
    });
    names.filter(|it| text::is_identifier(it))
}

fn is_name(kind: SyntaxKind) -> bool {
    matches!(kind, IDENT | GEN_KW | SELF_KW | SELF_TYPE_KW | SUPER_KW | CRATE_KW)
}
