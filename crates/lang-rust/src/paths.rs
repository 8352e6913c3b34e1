//! Paths and `use` trees. The lower-case start of a path is a module, which makes it an import.

use arrears_model::{FileTraits, Name};
use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::SyntaxNode;
use smallvec::SmallVec;

use super::{Lowering, at, child, has_token, is_capitalised};
use arrears_ir::{Exposure, Expr, ExprId, Takes, Usage};

pub type Segments<'a> = SmallVec<[&'a str; 4]>;

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "str", "u8", "u16", "u32",
    "u64", "u128", "usize",
];

pub fn is_primitive(name: &str) -> bool {
    PRIMITIVES.contains(&name)
}

impl<'a> Lowering<'a> {
    /// Reads a path with its generic arguments.
    pub(super) fn path(&mut self, path: &SyntaxNode) -> ExprId {
        let mut segments = Segments::new();
        let anchor = self.segments(path, &mut segments);
        match anchor {
            // `<T as Trait>::name` may mean a member of either.
            true => segments
                .iter()
                .fold(ExprId::UNKNOWN, |_, name| self.out.member(ExprId::UNKNOWN, name, at(path))),
            false => {
                let named = self.read_path(&segments, at(path));
                self.outline_path(named, path)
            }
        }
    }

    /// Collects the names of a path and lowers the types in it. Says whether it starts with `<Type>`.
    pub(super) fn segments(&mut self, path: &SyntaxNode, names: &mut Segments<'a>) -> bool {
        let mut is_anchored = false;
        for part in path.children() {
            match part.kind() {
                PATH | PATH_SEGMENT => is_anchored |= self.segments(&part, names),
                NAME_REF => names.push(self.text(&part).trim_start_matches("r#")),
                kind => {
                    is_anchored |= kind == TYPE_ANCHOR;
                    self.lower(&part);
                }
            }
        }
        is_anchored
    }

    pub(super) fn read_path(&mut self, segments: &[&str], offset: u32) -> ExprId {
        self.follow(segments, Usage::Read, offset)
    }

    /// What a path means. `usage` applies to each item along it.
    fn follow(&mut self, segments: &[&str], usage: Usage, offset: u32) -> ExprId {
        let Some(&first) = segments.first() else { return ExprId::UNKNOWN };
        let item = segments.iter().position(|name| is_capitalised(name)).unwrap_or(segments.len() - 1);
        let (mut expr, rest) = match first {
            "Self" => (self.self_type, &segments[1..]),
            _ if self.generics.contains(&first) => (ExprId::UNKNOWN, &segments[1..]),
            _ if is_primitive(first) && segments.len() == 2 => {
                // It may also be the module of that name.
                let item = self.import_item(&segments[..1], segments[1], offset);
                let member = self.out.expr(Expr::Member(ExprId::UNKNOWN, segments[1].into()));
                [item, member].into_iter().for_each(|it| self.out.refer(it, usage, offset));
                return self.out.expr(Expr::Perhaps(item));
            }
            _ if item == 0 => (self.out.expr(Expr::Scoped(first.into())), &segments[1..]),
            _ => (self.import_item(&segments[..item], segments[item], offset), &segments[item + 1..]),
        };
        self.out.refer(expr, usage, offset);
        for name in rest {
            expr = self.out.expr(Expr::Member(expr, Name::from(*name)));
            self.out.refer(expr, usage, offset);
        }
        expr
    }

    fn import_item(&mut self, module: &[&str], name: &str, offset: u32) -> ExprId {
        let specifier = Name::from(&self.specifier(module));
        let key = (self.out.owner, specifier, Name::from(name));
        if let Some(&known) = self.path_imports.get(&key) {
            return known;
        }
        let expr = self.out.import_optional(&specifier, Takes::Name(key.2), offset);
        self.path_imports.insert(key, expr);
        expr
    }

    /// A module path as seen from the file. Inside an inline module, `super` is still the file.
    fn specifier(&self, module: &[&str]) -> String {
        let inside =
            module.iter().take(self.inline_modules.len()).take_while(|&&name| name == "super").count();
        if inside == 0 { module.join("::") } else { [&["self"], &module[inside..]].concat().join("::") }
    }

    pub(super) fn use_tree(&mut self, tree: &SyntaxNode, outer: &[&'a str], exposure: Exposure) {
        let (mut segments, offset) = (Segments::from_slice(outer), at(tree));
        child(tree, PATH).into_iter().for_each(|path| _ = self.segments(&path, &mut segments));
        if segments.len() > 1 && segments.last() == Some(&"self") {
            segments.pop();
        }
        if exposure != Exposure::Hidden {
            self.out.ir.traits |= FileTraits::REEXPORTS;
        }
        if let Some(list) = child(tree, USE_TREE_LIST) {
            return list.children().for_each(|inner| self.use_tree(&inner, &segments, exposure));
        }
        if has_token(tree, STAR) {
            return self.use_everything(&segments, exposure, offset);
        }
        let Some(&last) = segments.last() else { return };
        let name = child(tree, RENAME).map_or(Some(last), |rename| self.name_of(&rename));
        let is_keyword = matches!(last, "self" | "super" | "crate");
        let mut exprs = SmallVec::<[ExprId; 2]>::new();
        if is_keyword || (segments.len() == 1 && !is_capitalised(last)) {
            exprs.push(self.out.import_optional(&self.specifier(&segments), Takes::Module, offset));
        }
        // A name that stands alone is a crate, or something that this file has already.
        match segments.len() {
            _ if is_keyword => {}
            1 if name == Some(last) && !self.out.ir.declarations.iter().any(|it| it.name == last) => {}
            1 => exprs.push(self.import_item(&["self"], last, offset)),
            _ => exprs.push(self.follow(&segments, Usage::Imported, offset)),
        }
        // A macro is found by its name, which is about to change.
        if name.is_some_and(|name| name != last) {
            self.out.read(Expr::Anywhere(format!("{last}!").into()), offset);
        }
        if name == Some("main") {
            exprs.iter().for_each(|&expr| self.out.refer(expr, Usage::Read, offset));
        }
        // `pub use Trait as _` offers the trait's methods under no name.
        exprs.into_iter().for_each(|expr| self.out.export(name.unwrap_or("_"), expr, exposure));
    }

    pub(super) fn use_everything(&mut self, segments: &[&str], exposure: Exposure, offset: u32) {
        if segments.iter().any(|name| is_capitalised(name)) {
            let enumeration = self.read_path(segments, offset);
            match exposure {
                // Outside a function, other modules can take the variants from this one.
                _ if self.in_body => self.out.ir.opened_types.push(enumeration),
                _ => self.out.refer(enumeration, Usage::Stored, offset),
            }
        } else {
            self.out.import_optional(&self.specifier(segments), Takes::Everything, offset);
            self.out
                .ir
                .imports
                .last_mut()
                .into_iter()
                .for_each(|it| it.private = exposure == Exposure::Hidden);
        }
    }

    pub(super) fn extern_crate(&mut self, item: &SyntaxNode, exposure: Exposure) {
        let Some(name) = self.name_of(item) else { return };
        let expr =
            self.out.import_optional(if name == "self" { "crate" } else { name }, Takes::Module, at(item));
        let alias = child(item, RENAME).and_then(|rename| self.name_of(&rename));
        self.out.export(alias.unwrap_or(name), expr, exposure);
        self.out.ir.traits |= FileTraits::EFFECTS;
    }
}
