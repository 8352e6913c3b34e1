//! Which of a library's classes may keep a list of their subclasses. Classes go by their bare names, so
//! namesakes count as one.

use std::collections::BTreeSet;

use arrears_ir::knowledge::Knowledge;
use arrears_ir::{Expr, ExprId, FileIr, Relation, Takes, Usage};
use arrears_model::{EcosystemId, Name, SymbolTraits};

pub struct Class {
    name: Name,
    /// Those that no data file describes.
    bases: Vec<Name>,
    registers: bool,
}

pub fn find(ir: &FileIr, knowledge: &Knowledge, ecosystem: EcosystemId) -> Vec<Class> {
    let listed = ir.references.iter().filter(|it| it.usage == Usage::Subclasses);
    let listed = listed.filter_map(|it| Some(last(&qualified(ir, it.expr)?)));
    let mut classes = Vec::from_iter(listed.map(|name| Class { name, bases: Vec::new(), registers: true }));
    for declaration in &ir.declarations {
        if let Some(class) =
            declaration.container.filter(|_| declaration.traits.contains(SymbolTraits::SEES_SUBCLASSES))
        {
            classes.push(Class { name: ir.declaration(class).name, bases: Vec::new(), registers: true });
        }
        if !declaration.kind.is_type() {
            continue;
        }
        let mut class = Class { name: declaration.name, bases: Vec::new(), registers: false };
        for supertype in &declaration.supertypes {
            let name = qualified(ir, supertype.expr);
            match (name.as_ref().and_then(|it| knowledge.base(ecosystem, it)), name) {
                (Some(rule), _) => class.registers |= rule.registers,
                (None, Some(name)) if supertype.relation != Relation::Metaclass => {
                    class.bases.push(last(&name))
                }
                _ => class.registers = true,
            }
        }
        classes.push(class);
    }
    classes
}

/// The public ones among `own` of which no ancestor registers, or is missing from `all`.
pub fn plain(own: &[Class], all: &[&Class]) -> BTreeSet<&'static str> {
    let mut plain = BTreeSet::from_iter(all.iter().map(|it| it.name.as_str()));
    loop {
        let is_tainted = |it: &&&Class| {
            plain.contains(it.name.as_str())
                && (it.registers || it.bases.iter().any(|it| !plain.contains(it.as_str())))
        };
        let tainted = Vec::from_iter(all.iter().filter(is_tainted).map(|it| it.name.as_str()));
        if tainted.is_empty() {
            let names = own.iter().map(|it| it.name.as_str());
            return names.filter(|it| plain.contains(it) && !it.starts_with('_')).collect();
        }
        tainted.iter().for_each(|it| _ = plain.remove(it));
    }
}

fn last(qualified: &str) -> Name {
    qualified.rsplit('.').next().unwrap_or_default().into()
}

/// As far as one file can tell.
fn qualified(ir: &FileIr, expr: ExprId) -> Option<String> {
    let imported = |index: u32| match ir.imports[index as usize] {
        arrears_ir::Import { specifier, takes: Takes::Name(name), .. } => format!("{specifier}.{name}"),
        import => import.specifier.to_string(),
    };
    Some(match ir.expr(expr) {
        Expr::Member(outer, name) => format!("{}.{name}", qualified(ir, outer)?),
        Expr::Declaration(id) | Expr::This(id) => ir.declaration(id).name.to_string(),
        Expr::Import(index) => imported(index),
        Expr::Scoped(name) => match ir.exports.iter().find(|it| it.name == name).map(|it| ir.expr(it.expr)) {
            Some(Expr::Import(index)) => imported(index),
            _ => name.to_string(),
        },
        _ => return None,
    })
}
