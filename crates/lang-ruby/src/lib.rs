//! Ruby, through tree-sitter.
//!
//! A method is found by its name, unless it is called on a constant. Each use of a constant is an import, which
//! loads the files that declare it.
//!
//! **Internal.** This API changes without notice.

mod bundler;
mod calls;
mod constants;
mod declarations;
mod ecosystem;
mod edit_syntax;
mod expressions;
mod inflection;
mod installed;
mod language;
mod macros;
mod methods;
mod outline;
mod reflection;
mod resolve;

use std::borrow::Cow;

use arrears_cst::Syntax;
use arrears_ir::{
    Affixes, Builder, DeclarationId, Expr, ExprId, FileIr, Input, Locals, Owner, Problem, Support,
};
use arrears_model::{FileTraits, SymbolKind, Visibility};
use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

pub const SUPPORT: Support = Support { language: &language::Ruby, ecosystem: Some(&ecosystem::RubyGems) };

fn parse(text: &str) -> Result<Tree, Problem> {
    // The grammar takes an anonymous block argument only right before the bracket. Elsewhere it is given a name.
    let mut joined = Cow::from(text);
    for (at, _) in text.match_indices('&').filter(|it| text[..it.0].trim_end().ends_with(',')) {
        let next = text.len() - text[at + 1..].trim_start().len();
        if next > at + 1 && text[next..].starts_with(')') {
            joined.to_mut().replace_range(at..next, &format!("{:>1$}", "&", next - at));
        } else if text[at + 1..next].contains('\n') && text[..at].ends_with([' ', '\t']) {
            joined.to_mut().replace_range(at - 1..at + 1, "&_");
        }
    }
    arrears_cst::parse(&tree_sitter_ruby::LANGUAGE.into(), &joined)
}

fn extract(input: Input) -> Result<FileIr, Problem> {
    let tree = parse(input.text)?;
    let mut lowering = Lowering {
        out: arrears_cst::builder(input, &tree),
        scope: Scope::default(),
        nesting: Vec::new(),
        class: None,
        fields: FxHashMap::default(),
        imports: FxHashMap::default(),
        heredocs: Vec::new(),
        path: input.path,
        is_test: input.is_test,
    };
    lowering.gather_extras(tree.root_node());
    lowering.body(tree.root_node());
    let mut ir = lowering.out.finish();
    if input.is_test {
        ir.forget_flow();
    }
    let declares_a_type = ir.declarations.iter().any(|it| it.kind == SymbolKind::Class);
    ir.traits.set(
        FileTraits::SCRIPT,
        ir.traits.contains(FileTraits::EFFECTS) && !(declares_a_type && is_autoloaded(input.path)),
    );
    Ok(ir)
}

fn is_autoloaded(path: &str) -> bool {
    path.split('/').any(|it| it == "app")
}

struct Lowering<'a> {
    out: Builder<'a>,
    scope: Scope<'a>,
    /// The full names of the classes and modules around, outermost first.
    nesting: Vec<String>,
    class: Option<DeclarationId>,
    /// The instance variables of each class.
    fields: FxHashMap<(DeclarationId, &'a str), DeclarationId>,
    imports: FxHashMap<(Owner, String), ExprId>,
    /// Where each heredoc is opened, and its body.
    heredocs: Vec<(u32, Node<'a>)>,
    path: &'a str,
    is_test: bool,
}

/// What a method or the body of a class has to itself.
#[derive(Default)]
struct Scope<'a> {
    locals: Locals,
    /// What is known of the strings that locals hold. With no affixes, they are names that the code spells.
    names: Vec<(&'a str, Option<Affixes>)>,
    /// The method's name, and the place of its block.
    method: Option<(&'a str, ExprId)>,
    /// Where a `return` and a `next` put their values.
    exits: [Option<ExprId>; 2],
    /// After a bare `private` or `protected`.
    is_hidden: bool,
    /// Inside `class << self`, and the like.
    is_static: bool,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        &self.out.text[node.byte_range()]
    }

    /// Comments and heredocs can stand anywhere.
    fn gather_extras(&mut self, root: Node<'a>) {
        let (mut openings, mut bodies) = (Vec::new(), Vec::new());
        for node in arrears_cst::descendants(root) {
            match node.kind() {
                "comment" => self.out.add_comment(node.span()),
                "heredoc_beginning" => openings.push(node.at()),
                "heredoc_body" => bodies.push(node),
                _ => {}
            }
        }
        self.heredocs = openings.into_iter().zip(bodies).collect();
    }

    fn this(&mut self) -> ExprId {
        self.class.map_or(ExprId::UNKNOWN, |it| self.out.expr(Expr::This(it)))
    }

    fn instance_variable(&mut self, name: &'a str) -> ExprId {
        let Some(class) = self.class else { return ExprId::UNKNOWN };
        let declare = || self.out.declare(name, SymbolKind::Field, Some(class), Visibility::Internal, None);
        let field = *self.fields.entry((class, name)).or_insert_with(declare);
        self.out.expr(Expr::Declaration(field))
    }
}
