//! The names of classes, functions and constants, and the types that are made of them.

use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Takes, Usage};
use tree_sitter::Node;

use super::Lowering;

fn last(name: &str) -> &str {
    name.rsplit(['.', '\\', '|']).next().unwrap_or(name)
}

pub fn camel_case(name: &str) -> String {
    arrears_ir::spelling::camel_case(&name.replace('_', "-"))
}

/// The clauses of a `use`, each with the name that it binds and the one that it stands for.
pub fn clauses<'t, 'a>(node: Node<'t>, text: &'a str) -> Vec<(Node<'t>, &'a str, String)> {
    let group = node.field("body");
    let prefix = group.and(node.operands().first()).map_or("", |it| &text[it.byte_range()]);
    let describe = |clause: Node<'t>| {
        let path = &text[clause.operands().first()?.byte_range()];
        let alias = clause.field("alias").map_or(last(path), |it| &text[it.byte_range()]);
        Some((clause, alias, format!("{prefix}\\{path}").trim_matches('\\').replace('\\', ".")))
    };
    group.unwrap_or(node).operands().into_iter().filter_map(describe).collect()
}

impl Lowering<'_> {
    pub(super) fn use_declaration(&mut self, node: Node) {
        for (clause, alias, full) in clauses(node, self.out.text) {
            self.out.import_optional(&full, Takes::Name(last(&full).into()), clause.at());
            self.aliases.push((alias, full));
        }
    }

    pub(super) fn qualified(&self, name: &str) -> String {
        if self.namespace.is_empty() { name.to_owned() } else { format!("{}.{name}", self.namespace) }
    }

    fn aliased(&self, name: &str) -> impl Iterator<Item = &String> {
        self.aliases.iter().filter(move |it| it.0.eq_ignore_ascii_case(name)).map(|it| &it.1)
    }

    fn full_name(&self, written: &str) -> String {
        let dotted = written.replace('\\', ".");
        let (first, rest) = dotted.split_at(dotted.find('.').unwrap_or(dotted.len()));
        // A function and a class may be imported under one name, in different cases.
        let exact = self.aliases.iter().find(|it| it.0 == first).map(|it| &it.1);
        match exact.or(self.aliased(first).next()) {
            _ if first.is_empty() => dotted.trim_start_matches('.').to_owned(),
            _ if first == "namespace" && !rest.is_empty() => self.qualified(&rest[1..]),
            Some(full) => format!("{full}{rest}"),
            None => self.qualified(&dotted),
        }
    }

    pub(super) fn import(&mut self, specifier: String, at: u32) -> ExprId {
        let owner = self.out.owner;
        let import = |(_, it): &(_, String)| self.out.import_optional(it, Takes::Name(last(it).into()), at);
        let expr = *self.imports.entry((owner, specifier)).or_insert_with_key(import);
        self.out.refer(expr, Usage::Read, at);
        expr
    }

    pub(super) fn class_named(&mut self, written: &str, at: u32) -> ExprId {
        let is = |word: &str| written.eq_ignore_ascii_case(word);
        match self.class {
            Some(class) if is("self") || is("static") => self.out.expr(Expr::This(class)),
            Some(class) if is("parent") => self.out.expr(Expr::Super(class)),
            _ => self.import(self.full_name(written), at),
        }
    }

    /// A function or a constant. One with a bare name is of the namespace, or else global.
    pub(super) fn global_named(&mut self, written: &str, at: u32) -> ExprId {
        let is_imported = self.aliases.iter().any(|it| it.0 == written);
        let is_bare = !written.contains('\\') && !is_imported;
        self.import(
            if is_bare { format!("{}|{written}", self.qualified(written)) } else { self.full_name(written) },
            at,
        )
    }

    /// What stands before `::`, after `new`, or among the bases of a class.
    pub(super) fn class_or_value(&mut self, node: Node) -> ExprId {
        if matches!(node.kind(), "name" | "qualified_name" | "relative_name" | "relative_scope") {
            return self.class_named(self.text(node), node.at());
        }
        self.note_computed_class(node);
        self.lower(node)
    }

    /// A value of the type, if that is one class. `usage` applies to each class in it.
    pub(super) fn declared_type(&mut self, node: Option<Node>, usage: Usage) -> ExprId {
        let named =
            node.into_iter().flat_map(arrears_cst::descendants).filter(|it| it.kind() == "named_type");
        let classes = Vec::from_iter(named.map(|it| (self.class_named(self.text(it), it.at()), it.at())));
        classes.iter().for_each(|&(class, at)| self.out.refer(class, usage, at));
        match classes[..] {
            [(class, _)] if !matches!(self.out.ir.expr(class), Expr::This(_) | Expr::Super(_)) => {
                self.out.expr(Expr::Instance(class))
            }
            _ => ExprId::UNKNOWN,
        }
    }

    pub(super) fn is_plain(&self, declared: Option<Node>) -> bool {
        declared.is_some_and(|it| matches!(self.text(it).trim_start_matches('?'), "bool" | "float" | "int"))
    }
}
