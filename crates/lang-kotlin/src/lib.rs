//! Kotlin, through tree-sitter. It shares its packages and its build tools with Java.
//!
//! **Internal.** This API changes without notice.

mod annotations;
mod calls;
mod classes;
mod edit_syntax;
mod expressions;
mod functions;
mod language;
mod names;
mod outline;
mod properties;
mod statements;
mod syntax;

use arrears_cst::Syntax;
use arrears_ir::{
    Builder, DeclarationId, Exposure, Expr, ExprId, FileIr, Input, Locals, Problem, Support, Takes, Usage,
};
use arrears_model::{FileTraits, Name};
use rustc_hash::FxHashSet;
use tree_sitter::Node;

use syntax::part;

pub const SUPPORT: Support = Support { language: &language::Kotlin, ecosystem: None };

fn extract(input: Input) -> Result<FileIr, Problem> {
    let tree = syntax::parse(input.text)?;
    let mut lowering = Lowering {
        out: arrears_cst::builder(input, &tree).with_generators(&[".ksp.processing.", ".kotlinpoet."]),
        locals: Locals::default(),
        type_parameters: Locals::default(),
        class: None,
        is_in_companion: false,
        receivers: Vec::new(),
        results: Vec::new(),
        imported: FxHashSet::default(),
        declared: Vec::new(),
        is_test: input.is_test,
    };
    lowering.out.ir.namespace = Some(Name::from(""));
    lowering.out.import_optional(language::PRELUDE, Takes::Module, 0);
    lowering.survey(tree.root_node());
    lowering.members(tree.root_node());
    let mut ir = lowering.out.finish();
    ir.traits.remove(FileTraits::EFFECTS);
    // Such a file is there for a processor of its annotations, or so that its target is built.
    ir.traits.set(FileTraits::MARKER, ir.declarations.is_empty());
    Ok(ir)
}

struct Lowering<'a> {
    out: Builder<'a>,
    locals: Locals,
    /// Each with the types that callers give for it.
    type_parameters: Locals,
    class: Option<DeclarationId>,
    /// The members of a companion object are taken as static members of its class.
    is_in_companion: bool,
    /// What `this` may mean besides an object of the classes around, innermost last.
    receivers: Vec<ExprId>,
    /// Where the results of the functions and lambdas around go, innermost last.
    results: Vec<functions::Exit>,
    imported: FxHashSet<&'a str>,
    /// The functions and properties of the file, and of the classes around.
    declared: Vec<&'a str>,
    is_test: bool,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        &self.out.text[node.byte_range()]
    }

    fn identifier(&self, node: Node) -> &'a str {
        self.text(node).trim_matches('`')
    }

    fn name_of(&self, declaration: Node) -> Option<&'a str> {
        let holder = part(declaration, "variable_declaration").unwrap_or(declaration);
        part(holder, "simple_identifier")
            .or_else(|| part(holder, "type_identifier"))
            .map(|it| self.identifier(it))
    }

    fn declares(&self, name: &str) -> bool {
        self.declared.contains(&name)
    }

    fn survey(&mut self, holder: Node) {
        for node in holder.operands() {
            match node.kind() {
                "function_declaration" | "property_declaration" | "class_parameter" => {
                    self.declared.extend(self.name_of(node))
                }
                "class_body" | "companion_object" | "enum_class_body" | "primary_constructor" => {
                    self.survey(node)
                }
                _ => {}
            }
        }
    }

    /// Those of a file or of a class.
    fn members(&mut self, holder: Node) {
        for node in holder.parts() {
            let (locals, types) = (self.locals.mark(), self.type_parameters.mark());
            let (owner, receivers) = (self.out.owner, self.receivers.len());
            match node.kind() {
                _ if node.is_extra() => self.out.add_comment(node.span()),
                "package_header" => self.out.ir.namespace = Some(self.path_in(node).join(".").into()),
                "import_list" => node.operands().into_iter().for_each(|it| self.import(it)),
                "class_declaration" | "object_declaration" => self.named_class(node),
                "companion_object" => self.companion(node),
                "enum_entry" => self.enum_entry(node),
                "type_alias" => self.alias(node),
                "function_declaration" => self.function(node),
                "secondary_constructor" => self.secondary_constructor(node),
                "property_declaration" => self.property(node),
                "anonymous_initializer" => self.initialiser(node),
                "getter" | "setter" | "shebang_line" => {}
                _ => _ = self.lower(node),
            }
            syntax::end_of(node).1.iter().for_each(|it| self.out.add_comment(it.span()));
            self.out.owner = owner;
            self.receivers.truncate(receivers);
            self.locals.unwind(locals);
            self.type_parameters.unwind(types);
        }
    }

    fn path_in(&self, header: Node) -> Vec<&'a str> {
        part(header, "identifier").iter().flat_map(Syntax::operands).map(|it| self.identifier(it)).collect()
    }

    fn import(&mut self, node: Node) {
        let (names, at) = (self.path_in(node), node.at());
        let is_wildcard = part(node, "wildcard_import").is_some();
        let first = match (names.iter().position(|it| is_class_name(it)), names.len()) {
            (_, 0) => return,
            (None, _) if is_wildcard => return self.out.import_privately(&names.join("."), at),
            (class, count) => class.unwrap_or(count - 1),
        };
        let mut expr = self.out.import(&names[..first].join("."), Takes::Name(names[first].into()), at);
        for &name in &names[first + 1..] {
            // The member may be inherited, and then nothing else names this class.
            self.out.refer(expr, Usage::Read, at);
            expr = self.out.expr(Expr::Member(expr, name.into()));
            self.out.refer(expr, Usage::Imported, at);
        }
        if is_wildcard {
            self.out.refer(expr, Usage::Read, at);
            return self.out.ir.opened_types.push(expr);
        }
        let name =
            part(node, "import_alias").and_then(|it| self.name_of(it)).unwrap_or(names[names.len() - 1]);
        // A use under another name shows in no search for namesakes.
        if names.len() > first + 1 && name != names[names.len() - 1] {
            self.out.refer(expr, Usage::Read, at);
        }
        self.imported.insert(name);
        self.out.export(name, expr, Exposure::Hidden);
    }
}

fn is_class_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
