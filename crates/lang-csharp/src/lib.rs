//! C#, through tree-sitter.
//!
//! **Internal.** This API changes without notice.

mod assembly;
mod attributes;
mod calls;
mod declarations;
mod ecosystem;
mod edit_syntax;
mod expressions;
mod functions;
mod installs;
mod language;
mod members;
mod modifiers;
mod names;
mod outline;
mod patterns;
mod project_file;
mod resolve;
mod statements;
mod syntax;

use arrears_cst::Syntax;
use arrears_ir::{
    Affixes, Builder, DeclarationId, Exposure, Expr, ExprId, FileIr, Form, Input, Locals, Problem, SelfEntry,
    Support, Takes, Usage, text,
};
use arrears_model::{FileTraits, Name, SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

pub const SUPPORT: Support = Support { language: &language::CSharp, ecosystem: Some(&ecosystem::NuGet) };

fn extract(input: Input) -> Result<FileIr, Problem> {
    let parsed = syntax::parse(input.text)?;
    let mut lowering = Lowering {
        out: arrears_cst::builder(input, &parsed.tree).with_generators(&["using Microsoft.CodeAnalysis"]),
        locals: Locals::default(),
        type_parameters: Locals::default(),
        class: None,
        program: None,
        subject: ExprId::UNKNOWN,
        bound: ExprId::UNKNOWN,
        extended: None,
        namespace: String::new(),
        homes: Vec::new(),
        links: Vec::new(),
        is_test: input.is_test,
        is_a_snapshot: input.text.contains("[DbContext(") && input.text.contains("ModelBuilder"),
    };
    parsed.tree.root_node().parts().into_iter().for_each(|node| lowering.top_level(node));
    Ok(lowering.finish(&parsed.unread))
}

struct Lowering<'a> {
    out: Builder<'a>,
    locals: Locals,
    /// Each with the types that callers give for it, where that is followed.
    type_parameters: Locals,
    class: Option<DeclarationId>,
    /// The part of `Program` that holds the statements at the top level.
    program: Option<DeclarationId>,
    /// What the pattern that is being lowered is matched against.
    subject: ExprId,
    /// What stands before the innermost `?.`.
    bound: ExprId,
    /// Inside an `extension` block, the place of its receiver.
    extended: Option<ExprId>,
    namespace: String,
    /// The namespaces in which the file declares types.
    homes: Vec<String>,
    /// The names that doc comments link to, which the compiler checks.
    links: Vec<&'a str>,
    is_test: bool,
    /// Entity Framework wrote it. Its strings name entities as they once were, and load none.
    is_a_snapshot: bool,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        &self.out.text[node.byte_range()]
    }

    /// `@class` is the name `class`.
    fn identifier(&self, node: Node) -> &'a str {
        self.text(node).trim_start_matches('@')
    }

    fn top_level(&mut self, node: Node) {
        match node.kind() {
            _ if node.is_extra() => self.comment(node),
            "using_directive" => self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "global_statement" => self.global_statement(node),
            "global_attribute" => {
                self.out.ir.entry.get_or_insert(SelfEntry::Toolchain);
                self.lower(node);
            }
            "extern_alias_directive" | "shebang_directive" => {}
            _ => {
                self.homes.extend((!self.homes.contains(&self.namespace)).then(|| self.namespace.clone()));
                self.member(node);
            }
        }
    }

    fn comment(&mut self, node: Node) {
        if node.kind().contains("comment") {
            self.out.add_comment(node.span());
            let targets = self.text(node).split("cref=\"").skip(1).filter_map(|it| it.split('"').next());
            self.links.extend(targets.flat_map(text::identifiers).filter(|it| it.len() > 1));
        }
    }

    fn namespace(&mut self, node: Node) {
        let (name, outer) = (node.field("name"), self.namespace.len());
        for part in name.and_then(|it| self.dotted(it)).unwrap_or_default() {
            self.namespace.extend([if self.namespace.is_empty() { "" } else { "." }, part]);
        }
        let inside = node.field("body").unwrap_or(node).parts();
        inside.into_iter().filter(|&it| Some(it) != name).for_each(|it| self.top_level(it));
        self.namespace.truncate(outer);
    }

    fn using(&mut self, node: Node) {
        let Some(&target) = node.operands().last() else { return };
        let has = |word| node.children(&mut node.walk()).any(|it| it.kind() == word);
        let (is_global, is_static, alias) = (has("global"), has("static"), node.field("name"));
        if is_global {
            self.out.ir.entry.get_or_insert(SelfEntry::Ambient);
        }
        match (alias, self.dotted(target)) {
            (None, Some(names)) if !is_static && is_global => {
                self.out.import(&names.join("."), Takes::Everything, node.at());
            }
            (None, Some(names)) if !is_static => self.out.import_privately(&names.join("."), node.at()),
            _ => {
                let named = self.named_type(target, Usage::Read);
                self.name_a_namespace(target);
                match alias {
                    // Other files are not told of these, and so find what is behind them by name.
                    Some(_) if is_global => {
                        self.out.refer(named, Usage::Computed(Affixes::default()), node.at())
                    }
                    Some(alias) => self.out.export(self.identifier(alias), named, Exposure::Hidden),
                    None if is_global => {
                        self.out.refer(named, Usage::Computed(Affixes::default()), node.at())
                    }
                    None => self.out.ir.opened_types.push(named),
                }
            }
        }
    }

    fn global_statement(&mut self, node: Node) {
        if self.program.is_none() {
            let id = self.out.declare("Program", SymbolKind::Class, None, Visibility::Internal, None);
            self.out.mark(id, SymbolTraits::SYNTHETIC | SymbolTraits::WITH_OWNER);
            self.join_parts(id, "Program", node.at());
            self.homes.push(String::new());
            (self.program, self.out.ir.entry) = (Some(id), Some(SelfEntry::Program));
        }
        self.class = self.program;
        node.operands().into_iter().for_each(|it| _ = self.lower(it));
        self.class = None;
    }

    /// For a type that the compiler uses unasked.
    fn mark_ambient(&mut self, id: DeclarationId, offset: u32) {
        self.out.ir.entry.get_or_insert(SelfEntry::Ambient);
        let owner = self.out.owner.take();
        self.out.read(Expr::Declaration(id), offset);
        self.out.owner = owner;
    }

    fn finish(mut self, unread: &[&'a str]) -> FileIr {
        let words = unread.iter().flat_map(|it| text::identifiers(it)).map(|it| (it, Form::Code));
        for (word, form) in words.chain(self.links.iter().map(|&it| (it, Form::Documented))) {
            let offset = self.out.offset_of(word);
            self.out.owner = self.out.declaration_at(offset).filter(|_| form == Form::Documented);
            self.out.mention(word, form, offset);
        }
        self.out.owner = None;
        // Types of several namespaces are taken to be in the global one, where all code finds them.
        let home = match &self.homes[..] {
            [] => "",
            [only] => only,
            several => {
                several.iter().for_each(|it| _ = self.out.import_optional(it, Takes::Module, 0));
                ""
            }
        };
        self.out.ir.namespace = Some(Name::from(home));
        let mut ir = self.out.finish();
        ir.traits.remove(FileTraits::EFFECTS);
        ir
    }
}
