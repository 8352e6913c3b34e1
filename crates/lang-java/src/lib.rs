//! Java, through tree-sitter.
//!
//! **Internal.** This API changes without notice.

mod annotations;
mod catalog;
mod declarations;
mod ecosystem;
mod edit_syntax;
mod expressions;
mod functions;
mod implicit;
mod installs;
mod language;
mod manifest;
mod outline;
mod overloads;
mod statements;
mod syntax;

use arrears_model::{FileTraits, Name, paths};
use tree_sitter::Node;

use arrears_cst::Syntax;
use arrears_ir::{
    Builder, DeclarationId, Exposure, Expr, ExprId, FileIr, Form, Input, Locals, Problem, SelfEntry, Sort,
    Support, Takes, Usage,
};

pub const SUPPORT: Support = Support { language: &language::Java, ecosystem: Some(&ecosystem::Maven) };

fn extract(input: Input) -> Result<FileIr, Problem> {
    let Input { path, text, .. } = input;
    let tree = syntax::parse(text)?;
    let mut lowering = Lowering {
        out: arrears_cst::builder(input, &tree)
            .with_generators(&["javax.annotation.processing.", ".javapoet."]),
        locals: Locals::default(),
        class: None,
        in_local_class: false,
        subject: ExprId::UNKNOWN,
        chosen: ExprId::UNKNOWN,
        local_supertypes: Vec::new(),
        is_test: input.is_test,
    };
    lowering.out.ir.namespace = Some(Name::from(""));
    tree.root_node().parts().into_iter().for_each(|node| lowering.top_level(node));
    for annotation in syntax::annotations_of_dots(text) {
        let names = Vec::from_iter(text[annotation.start + 1..annotation.end].split('.'));
        lowering.out.owner = lowering.out.declaration_at(annotation.start as u32);
        lowering.qualified_type(&names, annotation.start as u32);
    }
    let mut ir = lowering.out.finish();
    if paths::stem(path).ends_with("-info") {
        ir.entry = Some(SelfEntry::Toolchain);
    } else if ir.declarations.is_empty() && !ir.references.is_empty() {
        // Methods with no class around them make a program.
        ir.entry = Some(SelfEntry::Program);
    }
    ir.traits.remove(FileTraits::EFFECTS);
    Ok(ir)
}

struct Lowering<'a> {
    out: Builder<'a>,
    locals: Locals,
    /// The innermost class that is a symbol.
    class: Option<DeclarationId>,
    /// Inside an anonymous or local class, whose members are no symbols and whose bases we do not follow.
    in_local_class: bool,
    /// What the patterns that are being lowered are matched against.
    subject: ExprId,
    /// The value of the innermost switch.
    chosen: ExprId,
    /// The name of each such class so far, with each of its supertypes.
    local_supertypes: Vec<(&'a str, ExprId)>,
    is_test: bool,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        &self.out.text[node.byte_range()]
    }

    fn top_level(&mut self, node: Node) {
        match node.kind() {
            _ if node.is_extra() => self.out.add_comment(node.span()),
            "package_declaration" => {
                for part in node.operands() {
                    match self.dotted(part) {
                        Some(names) => self.out.ir.namespace = Some(names.join(".").into()),
                        None => _ = self.lower(part),
                    }
                }
            }
            "import_declaration" => self.import(node),
            "module_declaration" => self.module(node),
            _ => self.member(node),
        }
    }

    /// The names of `a.b.c`, if the node is nothing else.
    fn dotted(&self, node: Node) -> Option<Vec<&'a str>> {
        match node.kind() {
            "identifier" | "type_identifier" => Some(vec![self.text(node)]),
            "scoped_identifier" | "scoped_type_identifier" | "field_access" => {
                let parts = node.operands();
                let mut names = self.dotted(*parts.first()?)?;
                names.extend(self.dotted(*parts.last()?).filter(|_| parts.len() == 2)?);
                Some(names)
            }
            _ => None,
        }
    }

    fn import(&mut self, node: Node) {
        let parts = node.operands();
        let Some(names) = parts.first().and_then(|&path| self.dotted(path)) else { return };
        let (is_wildcard, is_static) =
            (parts.len() > 1, node.child(1).is_some_and(|it| it.kind() == "static"));
        if is_wildcard && !is_static && !names.iter().any(|name| is_class_name(name)) {
            return self.out.import_privately(&names.join("."), node.at());
        }
        // Where no name has a capital, the class is the last one that the form of the import allows.
        let last_class = names.len().saturating_sub(if is_static && !is_wildcard { 2 } else { 1 });
        let class = names.iter().position(|name| is_class_name(name)).unwrap_or(last_class).min(last_class);
        let mut expr =
            self.out.import(&names[..class].join("."), Takes::Name(names[class].into()), node.at());
        for &name in &names[class + 1..] {
            // The member may be inherited, and then nothing else names this class.
            self.out.refer(expr, Usage::Read, node.at());
            expr = self.out.expr(Expr::Member(expr, name.into()));
            self.out.refer(expr, Usage::Imported, node.at());
        }
        match is_wildcard {
            true => {
                self.out.refer(expr, Usage::Read, node.at());
                self.out.ir.opened_types.push(expr);
            }
            false => self.out.export(names[names.len() - 1], expr, Exposure::Hidden),
        }
    }

    fn module(&mut self, node: Node) {
        for directive in node.field("body").iter().flat_map(Syntax::operands) {
            for names in directive.operands().into_iter().filter_map(|it| self.dotted(it)).collect::<Vec<_>>()
            {
                match directive.kind() {
                    "requires_module_directive" => {
                        self.out.mention(&names.join("."), Form::Package, directive.at())
                    }
                    "provides_module_directive" | "uses_module_directive" => {
                        _ = self.qualified(&names, directive.at())
                    }
                    // The compiler refuses to export a package with nothing in it.
                    _ => _ = self.out.import_optional(&names.join("."), Takes::Nothing, directive.at()),
                }
            }
        }
    }

    /// A simple name where a type must stand. A variable hides no class, though a local type does.
    fn type_name(&mut self, name: &str, offset: u32) -> ExprId {
        let class = self.unqualified(name, Sort::Type, offset);
        if self.locals.get(name) == Some(ExprId::UNKNOWN) { self.name(name, offset) } else { class }
    }

    /// A qualified name where a type must stand.
    fn qualified_type(&mut self, names: &[&str], offset: u32) -> ExprId {
        let [outer @ .., last] = names else { return ExprId::UNKNOWN };
        if is_class_name(names[0]) {
            let first = self.type_name(names[0], offset);
            return names[1..].iter().fold(first, |it, name| self.out.member(it, name, offset));
        }
        if names.iter().any(|it| is_class_name(it)) {
            return self.qualified(names, offset);
        }
        let nested = self.qualified(names, offset);
        let imported = self.out.import_optional(&outer.join("."), Takes::Name((*last).into()), offset);
        self.out.refer(imported, Usage::Read, offset);
        self.out.either(nested, imported)
    }

    /// `Outer.Inner.NAME`, `variable.field`, or a class with its package before it.
    fn qualified(&mut self, names: &[&str], offset: u32) -> ExprId {
        let class = names.iter().position(|name| is_class_name(name)).unwrap_or(0);
        let mut expr = self.name(names[0], offset);
        // A variable hides a package in an expression, but not where a type must stand.
        let is_hidden = self.locals.get(names[0]).is_some();
        for (position, &name) in names.iter().enumerate().skip(1) {
            expr = self.out.member(expr, name, offset);
            if position == class {
                let imported =
                    self.out.import_optional(&names[..class].join("."), Takes::Name(name.into()), offset);
                self.out.refer(imported, Usage::Read, offset);
                // One word before it is more likely a field, as in `config.DEFAULT`.
                if class > 1 || name.contains(char::is_lowercase) {
                    expr = if is_hidden { self.out.either(expr, imported) } else { imported };
                }
            }
        }
        expr
    }
}

fn is_class_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
