//! Edges for what known libraries use of our code.

use arrears_ir::knowledge::{LONGEST_UNLISTED, Summary};
use arrears_model::{EcosystemId, EdgeKind, Gap, Name, SymbolId, SymbolTraits, Visibility};

use super::{Library, LibraryId};
use crate::{Found, Linker, Origin};

impl Linker<'_> {
    /// Who uses a member of this name on what it is given, as words for a message. `near` is the likeliest.
    pub(crate) fn user_of(
        &self,
        ecosystem: EcosystemId,
        name: Name,
        near: Option<LibraryId>,
    ) -> Option<Name> {
        let libraries = &self.libraries;
        let Some(&first) = libraries.users.get(&(ecosystem, name)) else {
            let is_platform = self.project.knowledge.lists(ecosystem, |data| &data.known_members, &name);
            let is_unlisted =
                name.len() <= LONGEST_UNLISTED && libraries.all.iter().any(|it| it.ecosystem == ecosystem);
            return is_platform
                .then(|| "the platform".into())
                .or(is_unlisted.then(|| "one of them perhaps".into()));
        };
        let near = near.and_then(|it| libraries.get(it).closure.as_ref()).into_iter().flatten();
        let user = near.copied().find(|&it| Summary::has(&libraries.get(it).summary.names, &name));
        Some(format!("`{}`", libraries.get(user.unwrap_or(first)).module).into())
    }

    /// Whether a library could reach it at all.
    pub(crate) fn is_within_reach(&self, member: SymbolId) -> bool {
        let symbol = self.facts.symbol(member);
        symbol.visibility != Visibility::Private
            && !symbol.traits.contains(SymbolTraits::WITH_OWNER)
            && (symbol.visibility == Visibility::Public || !self.semantics(symbol.file).is_static)
    }

    /// Links a member of an object that known code holds, if that code can name it. Says whether it can.
    pub(crate) fn link_summarised(
        &self,
        member: SymbolId,
        near: Option<LibraryId>,
        found: &mut Found,
    ) -> bool {
        let (symbol, node) = (self.facts.symbol(member), self.facts.graph.symbol(member));
        let (Some(ecosystem), true) = (self.ecosystem(symbol.file), self.is_within_reach(member)) else {
            return false;
        };
        let origin = Origin::at(self.container_node(member), symbol.extent.start_line);
        let named = self.user_of(ecosystem, symbol.name, near).map(|it| (EdgeKind::Summarised, it));
        let is_keyed = self.is_keyed(member);
        let keyed = || is_keyed.then(|| (EdgeKind::Escaped, "code that goes by the keys of its data".into()));
        let Some((kind, note)) = named.or_else(|| self.shape_of(ecosystem, symbol.name, near)).or_else(keyed)
        else {
            return false;
        };
        let kind = if kind == EdgeKind::Summarised { self.certain(symbol.file, kind) } else { kind };
        // A nested class such as `Meta` is read whole.
        found.add_all(origin.noting(note), kind, self.surface(member).into_iter().chain([node]));
        true
    }

    /// Whether it is a property that some data may name, as in `Object.assign(kiln, { target })`.
    pub(crate) fn is_keyed(&self, member: SymbolId) -> bool {
        let symbol = self.facts.symbol(member);
        let is_setter = |it: &SymbolId| self.facts.symbol(*it).traits.contains(SymbolTraits::SETTER);
        symbol.traits.intersects(SymbolTraits::GETTER | SymbolTraits::SETTER)
            && (self.libraries.keys.contains(&symbol.name)
                || self.symbols.declarations(&self.facts, &member).iter().any(is_setter))
    }

    /// A name that a library puts together is certain if the rest of it is a name too, as in `validate_title`.
    fn shape_of(
        &self,
        ecosystem: EcosystemId,
        name: Name,
        near: Option<LibraryId>,
    ) -> Option<(EdgeKind, Name)> {
        let libraries = &self.libraries;
        let unreviewed = libraries.all.iter().filter(|it| it.ecosystem == ecosystem && !it.is_reviewed);
        let likely =
            near.map(|it| libraries.get(it)).into_iter().chain(unreviewed.filter(|it| it.closure.is_some()));
        let likely =
            likely.flat_map(|it| it.summary.shapes.split_ascii_whitespace().map(move |shape| (it, shape)));
        // With no word of who has the object, any library that the code imports may call its handlers.
        let handlers = libraries.handlers.iter().map(|it| (libraries.get(it.0), it.1.as_str()));
        let handlers = handlers.filter(|it| near.is_none() && it.0.ecosystem == ecosystem);
        let fits = likely.chain(handlers).filter_map(|(library, shape)| {
            let (prefix, suffix) = shape.split_once('*')?;
            let filling = name.as_str().strip_prefix(prefix)?.strip_suffix(suffix)?;
            // `on*` fits `onClick` and not `once`, and `*nd` does not fit `send`.
            let is_apart = |before: &str, after: &str| {
                before.is_empty() || before.ends_with('_') || !after.starts_with(char::is_lowercase)
            };
            let is_whole = !filling.is_empty() && is_apart(prefix, filling) && is_apart(filling, suffix);
            is_whole.then(|| (library.module, shape, libraries.ours.contains_key(filling)))
        });
        let (module, shape, is_certain) = fits.max_by_key(|it| (it.2, it.1.len()))?;
        Some(match is_certain {
            true => (EdgeKind::Summarised, format!("`{module}`, by way of `{shape}`,").into()),
            false => (EdgeKind::Shaped, format!("`{module}` and its `{shape}`").into()),
        })
    }

    /// The library that a base comes from, if its summary can say what the base calls.
    pub(crate) fn summarised_base(&self, class: SymbolId, base: Name) -> Option<LibraryId> {
        let file = self.facts.symbol(class).file;
        self.export(file, base)?.library.filter(|_| !self.is_derived_type(file, base))
    }

    pub(crate) fn is_plain_base(&self, class: SymbolId, base: Name) -> bool {
        let name = base.as_str().rsplit('.').next().unwrap_or_default();
        let closure =
            self.summarised_base(class, base).and_then(|it| self.libraries.get(it).closure.as_ref());
        closure
            .into_iter()
            .flatten()
            .any(|&it| Summary::has(&self.libraries.get(it).summary.plain_classes, name))
    }

    /// Links the members that a base's library uses, and doubts those that an unknown plugin of it may.
    pub(crate) fn link_subclass(
        &self,
        class: SymbolId,
        library: LibraryId,
        has_plugins: bool,
        found: &mut Found,
    ) {
        let extends = |it: &&Library| it.closure.as_ref().is_some_and(|it| it.contains(&library));
        let own = self.libraries.get(library).closure.iter().flatten().map(|&it| self.libraries.get(it));
        let plugin = own
            .chain(self.libraries.all.iter().filter(extends))
            .find_map(|it| it.plugin)
            .filter(|_| has_plugins);
        // There a plugin adds its hooks to the library's own class, whose nearest heir answers them.
        let is_nearest =
            self.hierarchy.ancestors(class).iter().all(|&it| self.hierarchy.outside_bases(it).is_empty());
        let is_asked = is_nearest
            && !self.hierarchy.outside_bases(class).is_empty()
            && !self.hierarchy.descendants(class).is_empty();
        let plugin =
            plugin.filter(|_| is_asked || !self.semantics(self.facts.symbol(class).file).has_open_classes);
        for &member in self.symbols.members(class) {
            let is_public = self.facts.symbol(member).visibility == Visibility::Public;
            self.link_implementation(member, library, found);
            self.link_renamed_hook(member, library, found);
            if !self.link_summarised(member, Some(library), found)
                && let Some(plugin) = plugin.filter(|_| is_public && self.is_within_reach(member))
            {
                let origin =
                    Origin::at(self.facts.graph.symbol(class), self.facts.symbol(class).extent.start_line);
                found.add(
                    origin.noting(self.info(plugin).name),
                    EdgeKind::Plugin,
                    self.facts.graph.symbol(member),
                );
            }
        }
    }

    /// A method may override one of a compiled library without saying so.
    fn link_implementation(&self, member: SymbolId, library: LibraryId, found: &mut Found) {
        let (symbol, library) = (self.facts.symbol(member), self.libraries.get(library));
        if self.can_override(symbol)
            && self.libraries.offers(library.closure.as_deref().unwrap_or_default(), &symbol.name)
        {
            let origin = Origin::at(self.container_node(member), symbol.extent.start_line);
            let kind = self.certain(symbol.file, EdgeKind::Summarised);
            found.add(
                origin.noting(format!("`{}`", library.module).as_str()),
                kind,
                self.facts.graph.symbol(member),
            );
        }
    }

    /// A version of the library that was not read may have called `get_socket` by the name `_get_socket`.
    fn link_renamed_hook(&self, member: SymbolId, library: LibraryId, found: &mut Found) {
        let (symbol, library) = (self.facts.symbol(member), self.libraries.get(library));
        let public = symbol.name.as_str().strip_prefix('_').filter(|it| it.contains('_'));
        if let Some(public) = public.filter(|it| Summary::has(&library.summary.names, it)) {
            let origin = Origin::at(self.container_node(member), symbol.extent.start_line);
            let note = format!("`{}` and its `{public}`", library.module);
            found.add(origin.noting(note.as_str()), EdgeKind::Shaped, self.facts.graph.symbol(member));
        }
    }

    /// A library may pass an object that it is given to a plugin with no summary. Where classes load themselves,
    /// nearly all are given to the one framework, whose plugins hook into its own classes.
    pub(crate) fn link_given(&self, class: SymbolId, library: LibraryId, found: &mut Found) {
        let symbol = self.facts.symbol(class);
        let plugin = self.libraries.get(library).plugin.filter(|_| !self.semantics(symbol.file).autoloads());
        if let Some(plugin) = plugin {
            let note =
                format!("`{}`, by way of `{}`", self.info(plugin).name, self.libraries.get(library).module);
            let origin = Origin::at(self.facts.graph.symbol(class), symbol.extent.start_line);
            found.add_all(origin.noting(note.as_str()), EdgeKind::Escaped, self.surface(class));
        }
    }

    /// A library may import a module by its last name, and take from it the names that it knows.
    pub(crate) fn link_libraries(&self, found: &mut Found) {
        // A framework's data file says what it loads, and more exactly.
        let is_described = |it: &&Library| {
            self.project.knowledge.lists(it.ecosystem, |data| &data.packages, &it.summary.package)
        };
        for library in
            self.libraries.all.iter().filter(|it| !it.summary.loads.is_empty() && !is_described(it))
        {
            let files =
                library.summary.loads.split_ascii_whitespace().flat_map(|it| self.groups.with_stem(it));
            for &file in files.filter(|&&it| self.ecosystem(it) == Some(library.ecosystem)) {
                let is_read = |it: &SymbolId| {
                    let symbol = self.facts.symbol(*it);
                    symbol.container.is_none() && Summary::has(&library.summary.names, &symbol.name)
                };
                let read =
                    self.facts.file(file).symbol_ids().filter(is_read).map(|it| self.facts.graph.symbol(it));
                let origin = Origin::OUTSIDE.noting(library.module);
                found.add_all(origin, EdgeKind::Autoloaded, read.chain([self.facts.graph.file(file)]));
            }
        }
        for (file, cause) in &self.libraries.damaged {
            let reason = format!("is not used as a summary: {cause}; `arrears learn` writes it anew");
            found.gaps.push(Gap { file: file.clone(), line: None, reason });
        }
    }
}
