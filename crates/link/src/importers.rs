//! Which code an import of a dependency is there for. If all of that is dead, so is the dependency.

use std::cell::LazyCell;

use arrears_ir::{Exposure, Expr, ExprId, Sign, Takes, Usage};
use arrears_model::{EdgeKind, FileId, Name, Node, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Found, Linker, Origin};

/// A dependency that more files import is not worth looking into.
const MOST_IMPORTERS: usize = 4;

impl Linker<'_> {
    /// Moves the edge of each such import from its file to the symbols that use what it binds.
    pub(super) fn link_importers(&self, found: &mut Found) {
        let graph = &self.facts.graph;
        let mut loads: FxHashMap<NodeId, Vec<usize>> = FxHashMap::default();
        for (position, edge) in found.edges.iter().enumerate().filter(|it| it.1.kind == EdgeKind::Load) {
            if let Node::Dependency(_) = graph.node(edge.to) {
                loads.entry(edge.to).or_default().push(position);
            }
        }
        let mut few = Vec::from_iter(loads.into_values().filter(|it| it.len() <= MOST_IMPORTERS).flatten());
        few.sort_unstable();
        let borrowed = LazyCell::new(|| self.borrowed_names());
        for position in few {
            let edge = found.edges[position];
            let Node::File(file) = graph.node(edge.from) else { continue };
            let Some(users) = self.users_of_import(file, edge.line, &|it| borrowed.contains(&it)) else {
                continue;
            };
            found.edges[position].kind = EdgeKind::Import;
            users.into_iter().for_each(|it| found.add(it, EdgeKind::Load, edge.to));
        }
    }

    /// `None` if the imports of the module at a line may do more than serve these.
    fn users_of_import(
        &self,
        file: FileId,
        line: u32,
        is_borrowed: &dyn Fn((Option<FileId>, Name)) -> bool,
    ) -> Option<Vec<Origin>> {
        let (ir, info) = (self.ir(file), self.facts.file(file));
        let has_effect = ir.clues.iter().any(|it| it.sign == Sign::ImportsForEffect);
        if self.semantics(file).is_static
            || !info.is_subject()
            || has_effect
            || self.classifier.role(self.path(file)).has_markup
        {
            return None;
        }
        let specifier = ir.imports.iter().find(|it| it.line == line && it.owner.is_none())?.specifier;
        let mut users = Vec::new();
        for (index, import) in (0..).zip(&ir.imports).filter(|it| it.1.specifier == specifier) {
            let is_import = |expr: ExprId| {
                let settled = if let Expr::Same(it) = ir.expr(expr) { it } else { expr };
                ir.expr(settled) == Expr::Import(index)
            };
            let export = ir.exports.iter().find(|it| is_import(it.expr));
            let is_passed_on = export.is_some_and(|it| {
                let keys = [(None, it.name), (Some(file), it.name), (Some(file), Name::from("*"))];
                it.exposure == Exposure::Declared
                    || self.is_published(file)
                    || keys.into_iter().any(is_borrowed)
            });
            if is_passed_on || import.optional || matches!(import.takes, Takes::Nothing | Takes::Everything) {
                return None;
            }
            let is_use =
                |expr| is_import(expr) || export.is_some_and(|it| ir.expr(expr) == Expr::Scoped(it.name));
            let before = users.len();
            for reference in ir.references.iter().filter(|it| it.usage == Usage::Read && is_use(it.expr)) {
                users.push(Origin::at(self.owner_node(file, Some(reference.owner?)), reference.line));
            }
            // Nobody imports a function for what loading it does.
            let is_function = export.is_some()
                && matches!(import.takes, Takes::Name(it) if !it.contains(char::is_uppercase) && it == specifier);
            if users.len() == before && !is_function {
                return None;
            }
        }
        Some(users)
    }

    /// The names that some file takes from another, reads from any value, or ends a string with.
    fn borrowed_names(&self) -> FxHashSet<(Option<FileId>, Name)> {
        let mut names = FxHashSet::default();
        let reexports = |it: &FileId| self.language(*it).is_some() && self.semantics(*it).words_name_modules;
        for file in self.project.tree.files().map(|it| it.0).filter(reexports) {
            let ir = self.ir(file);
            for (import, resolution) in ir.imports.iter().zip(&self.resolutions[file.index()]) {
                let name = match import.takes {
                    Takes::Name(name) => name,
                    Takes::Everything => "*".into(),
                    _ => continue,
                };
                names.extend(resolution.files().map(|it| (Some(it), name)));
            }
            names.extend(
                ir.exprs
                    .iter()
                    .filter_map(|it| if let Expr::Member(_, name) = *it { Some((None, name)) } else { None }),
            );
            let dotted = ir
                .mentions
                .iter()
                .filter(|it| it.text.contains('.'))
                .flat_map(|it| it.text.split('.').skip(1));
            names.extend(dotted.filter_map(Name::from_existing).map(|it| (None, it)));
        }
        names
    }
}
