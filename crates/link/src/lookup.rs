//! What a name means in a module, a package or a class.

use arrears_model::{FileId, FileTraits, Name, SymbolId, SymbolKind, Visibility};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Linker;
use super::value::{Access, FUEL, Value, Values, distinct, qualified};
use arrears_ir::knowledge::{Carry, Trust};
use arrears_ir::resolver::{Module, Resolution};
use arrears_ir::{Expr, Sort, Takes};

impl Linker<'_> {
    pub(super) fn evaluate_imports(&self, file: FileId) -> Vec<Values> {
        (0..self.ir(file).imports.len()).map(|index| self.evaluate_import(file, index, FUEL)).collect()
    }

    pub(super) fn evaluate_import(&self, file: FileId, index: usize, fuel: u8) -> Values {
        let resolution = &self.resolutions[file.index()][index];
        let modules = self.source_modules(resolution);
        let mut values = Values::new();
        match self.ir(file).imports[index].takes {
            Takes::Name(name) => {
                values.extend(self.look_up(&modules, name, Access::Attribute, fuel));
                if values.is_empty() && self.semantics(file).ignores_case {
                    values.extend(self.look_up(
                        &modules,
                        Name::from(&name.to_lowercase()),
                        Access::Attribute,
                        fuel,
                    ));
                }
                let is_lost = values.is_empty() && (resolution.missing || !modules.is_empty());
                // The default import of a CommonJS module is the module.
                if name == "default" && is_lost {
                    values.extend(modules.iter().map(|&module| Value::Module(module)));
                } else if is_lost {
                    values.push(self.unbound(file, name));
                }
                values.extend(resolution.outside.map(|module| qualified(module, name)));
            }
            _ => {
                values.extend(modules.iter().map(|&module| Value::Module(module)));
                values.extend(resolution.outside.map(Value::OutsideModule));
            }
        }
        if values.is_empty() { smallvec![Value::Unknown] } else { values }
    }

    /// Leaves out stylesheets and data, whose names are not ours to follow.
    fn source_modules(&self, resolution: &Resolution) -> SmallVec<[Module; 2]> {
        let is_source =
            |module: &Module| !matches!(*module, Module::File(file) if self.language(file).is_none());
        resolution.modules.iter().copied().filter(is_source).collect()
    }

    /// What `name` means in any of these modules, through every re-export. Empty if it is not there.
    pub(super) fn look_up(&self, modules: &[Module], name: Name, access: Access, fuel: u8) -> Values {
        let mut values = Values::new();
        let mut pending: SmallVec<[_; 4]> = modules.iter().map(|&module| (module, name, access)).collect();
        let (mut seen, mut imported) = (FxHashSet::default(), None);
        while let Some((module, name, access)) = pending.pop() {
            let file = match module {
                Module::File(file) => file,
                Module::Package(language, package) => {
                    values.extend(self.symbols.in_package(package, name).iter().map(|&it| Value::Symbol(it)));
                    values.extend(
                        self.resolver_of(language).submodules(module, &name).into_iter().map(Value::Module),
                    );
                    continue;
                }
                Module::Folder(language, _) => {
                    values.extend(
                        self.resolver_of(language).submodules(module, &name).into_iter().map(Value::Module),
                    );
                    continue;
                }
            };
            let (ir, exports) = (self.ir(file), self.symbols.exports(file, name));
            if access == Access::Star && ir.star_names.as_ref().is_some_and(|listed| !listed.contains(&name))
            {
                continue;
            }
            let mut follow = |index: u32, name: Name, access: Access, values: &mut Values| {
                let resolution = &self.resolutions[file.index()][index as usize];
                let next = self.source_modules(resolution).into_iter().map(|module| (module, name, access));
                pending.extend(next.filter(|&step| seen.insert(step)));
                // In a static language, a star from nowhere would put every name in the file in doubt.
                values.extend(
                    (resolution.missing && !(access == Access::Star && self.semantics(file).is_static))
                        .then_some(self.unbound(file, name)),
                );
            };
            let mut hides_submodule = false;
            for &expr in exports {
                let expr = if let Expr::Same(settled) = ir.expr(expr) { settled } else { expr };
                match ir.expr(expr) {
                    Expr::Import(index)
                        if let Takes::Name(taken) = ir.imports[index as usize].takes
                            && taken != "default" =>
                    {
                        // After `from .fold import fold`, the name no longer means the submodule.
                        let is_from_itself =
                            self.resolutions[file.index()][index as usize].modules.contains(&module);
                        hides_submodule |= !is_from_itself
                            && ir.imports[index as usize].specifier.rsplit('.').next() == Some(&name);
                        follow(index, taken, Access::Attribute, &mut values);
                        imported = imported.or((access == Access::Scope).then_some((file, taken)));
                        values.extend(
                            self.resolutions[file.index()][index as usize]
                                .outside
                                .map(|it| qualified(it, taken)),
                        );
                    }
                    // `__all__` lists it, and a star import or a submodule provides it.
                    Expr::Scoped(_) => {}
                    Expr::Declaration(_) => values.extend(self.evaluate_with(file, expr, fuel)),
                    _ if fuel > 0 => values.extend(self.evaluate_with(file, expr, fuel - 1)),
                    _ => values.push(self.unbound(file, name)),
                }
            }
            if access != Access::Scope && !hides_submodule {
                values.extend(self.resolver(file).submodules(module, &name).into_iter().map(Value::Module));
            }
            let is_default = name == "default" && !self.semantics(file).is_static;
            // An imported member hides no type of its name.
            let is_member = |&it| ir.namespace.is_some() && matches!(ir.expr(it), Expr::Member(..));
            if !is_default && (exports.iter().all(is_member) || self.resolver(file).stars_can_replace()) {
                let in_package = ir.namespace.is_some_and(|it| !self.symbols.in_package(it, name).is_empty());
                let stars = self
                    .symbols
                    .stars(file)
                    .iter()
                    .filter(|_| !in_package || self.resolver(file).stars_can_replace());
                stars.for_each(|&index| follow(index, name, Access::Star, &mut values));
                let around = self
                    .resolver(file)
                    .surroundings(file)
                    .into_iter()
                    .map(|it| (it, name, Access::Attribute));
                pending.extend(around.filter(|&step| seen.insert(step)));
            }
            if !ir.traits.contains(FileTraits::PARSED) {
                values.push(self.unbound(file, name));
            }
        }
        // The file imports the name from a module of ours, which has it in some way that we do not see.
        values.extend(imported.filter(|_| values.is_empty()).map(|(file, name)| self.unbound(file, name)));
        if values.len() > 1 { distinct(values) } else { values }
    }

    /// What a bare name means at the top level of a file. Empty if it is nothing of ours.
    pub(super) fn in_scope(&self, file: FileId, name: Name, fuel: u8) -> Values {
        let mut values = self.look_up(&[Module::File(file)], name, Access::Scope, fuel);
        // Finding those types is itself a lookup in this scope, and must not come back here.
        for &opened in self.ir(file).opened_types.iter().filter(|_| fuel > 1) {
            let members =
                self.evaluate_with(file, opened, 1).into_iter().flat_map(|it| self.member(it, name, 1));
            let is_lower = name.starts_with(char::is_lowercase);
            values.extend(
                members.filter(|it| it.symbol().is_some() || (is_lower && matches!(it, Value::Outside(_)))),
            );
        }
        values
    }

    /// A name that nothing of ours binds. A wildcard import may bring it, and the data files may know which.
    pub(super) fn outside_value(&self, file: FileId, name: Name) -> Value {
        let stars = self.symbols.stars(file).iter().filter(|_| self.semantics(file).is_static);
        let Some(ecosystem) = self.ecosystem(file) else { return Value::Outside(name) };
        let knowledge = self.project.knowledge;
        let stars = stars.map(|&it| &self.resolutions[file.index()][it as usize]);
        let mut starred =
            stars.filter_map(|it| Some((format!("{}.{name}", it.outside?), it.package.is_some())));
        let described = starred.clone().find(|it| knowledge.describes(ecosystem, &it.0)).map(|it| it.0);
        let implied = || {
            let own = format!("{}.{name}", self.semantics(file).prelude?);
            let behaviour = |it: &str| knowledge.behaviour(ecosystem, Some(it.into()), None);
            let is_listed = behaviour(&own).carry != Carry::Unknown || knowledge.describes(ecosystem, &own);
            let stranger = starred
                .find(|(it, is_library)| *is_library && !is_listed && behaviour(it).trust != Trust::Known);
            Some(stranger.map_or(own, |it| it.0))
        };
        Value::Outside(described.or_else(implied).map_or(name, |it| Name::from(&it)))
    }

    /// What a bare name means inside a class.
    pub(super) fn within(&self, class: SymbolId, name: Name, sort: Sort, fuel: u8) -> Values {
        let file = self.facts.symbol(class).file;
        let fits = |symbol: &SymbolId| {
            let mut kinds =
                self.symbols.declarations(&self.facts, symbol).iter().map(|&it| self.facts.symbol(it).kind);
            let is_code = |kind| matches!(kind, SymbolKind::Method | SymbolKind::Test);
            kinds.any(|kind| match sort {
                Sort::Value => !is_code(kind),
                Sort::Type => kind.is_type(),
                Sort::Callee => is_code(kind),
                Sort::Any | Sort::Named => true,
            })
        };
        let (mut values, mut unseen) = (Values::new(), None);
        for class in self.facts.outwards(class) {
            let found = self
                .hierarchy
                .line(class)
                .flat_map(|holder| self.symbols.same_name(holder, name))
                .filter(fits);
            // A member that may not be inherited does not hide what is further out.
            let mut hides = false;
            for member in found {
                let symbol = self.facts.symbol(member);
                hides |= symbol.container == Some(class) || symbol.visibility == Visibility::Public;
                values.push(Value::Symbol(member));
            }
            if hides {
                values.extend(unseen);
                return values;
            }
            // A method of an outside base would hide those further out.
            if matches!(sort, Sort::Callee | Sort::Any) && self.has_unseen_overloads(class) {
                unseen = Some(Value::Unknown);
            }
        }
        if sort != Sort::Named {
            values.extend(self.in_scope(file, name, fuel));
            if values.is_empty() {
                return smallvec![self.outside_value(file, name), Value::Unknown];
            }
        }
        values.extend(unseen);
        values
    }
}
