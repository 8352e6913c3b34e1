//! What follows for a type when its values are passed on, or when a signature names it.

use arrears_model::{EdgeKind, SymbolId, SymbolKind, SymbolTraits, Visibility};

use super::Origin;
use super::references::FileLinker;
use super::value::Value;
use arrears_ir::Usage;

impl FileLinker<'_, '_> {
    pub(super) fn pass_on(&mut self, origin: Origin, value: Value) {
        self.enumerate(origin, value);
        // A class that is used as a value can be spread, with its static fields.
        self.found.described.extend(
            value
                .symbol()
                .filter(|&it| self.linker.is_type(it) && !self.linker.semantics(self.file).is_static),
        );
        // In a published package, an object that is passed on may end up with an outsider.
        // A static language shows that in its signatures.
        let can_stray = self.linker.is_published(self.file) && !self.linker.semantics(self.file).is_static;
        if let Some(class) = self.linker.class_of(value).filter(|_| can_stray) {
            self.found.add_all(origin, EdgeKind::Exposed, self.linker.surface(class));
        }
    }

    pub(super) fn declare_type(
        &mut self,
        origin: Origin,
        owner: Option<SymbolId>,
        value: Value,
        usage: Usage,
    ) {
        let (linker, semantics) = (self.linker, self.linker.semantics(self.file));
        if let (Value::Outside(name), Some(method), true) = (value, owner, semantics.has_implicit_interfaces)
        {
            let symbol = linker.facts.symbol(method);
            let is_foreign =
                linker.resolver(self.file).is_library_name(&name) && linker.export(self.file, name).is_none();
            if is_foreign && symbol.kind == SymbolKind::Method && symbol.visibility == Visibility::Public {
                let holder = Origin { from: linker.container_node(method), ..origin };
                self.found.add(
                    holder.noting(format!("its signature has `{name}`").as_str()),
                    EdgeKind::Satisfies,
                    origin.from,
                );
            }
        }
        let is_alias =
            |it: &SymbolId| semantics.is_static && linker.facts.symbol(*it).kind == SymbolKind::Type;
        let Some(named) = linker.class_of(value).or(value.symbol().filter(is_alias)) else { return };
        let symbol = self.linker.facts.symbol(named);
        // Where types are erased, no library reads a class from an annotation.
        if usage == Usage::Reflected && symbol.kind == SymbolKind::Class && !semantics.has_plain_enums {
            self.found.described.extend(linker.hierarchy.family(named));
        }
        if (usage == Usage::Reflected || symbol.traits.contains(SymbolTraits::NUMERIC))
            && symbol.kind == SymbolKind::Enum
            && (!semantics.is_static || linker.uses_libraries(self.file))
        {
            self.found.add_all(origin.noting(symbol.name), EdgeKind::Reflected, self.linker.surface(named));
        }
        self.found.signatures.extend(
            owner
                .filter(|_| linker.is_published(self.file) || semantics.is_static)
                .map(|owner| (owner, named)),
        );
    }
}
