//! Code that chooses a member by a computed name, or lists the subclasses of a class.
//!
//! It may get one of our objects as a foreign one. What a library gives back is then taken as each object that the
//! library holds, and what is unknown as any that has escaped.

use arrears_ir::{Affixes, Expr, Reflection, Sign};
use arrears_model::{EdgeKind, FileId, Name, SymbolId, SymbolTraits, Visibility};
use rustc_hash::FxHashSet;

use super::solver::Solver;
use crate::flow_graph::{Cause, Choice, Foreign, Index, Node, Object, Rule};
use crate::reflection::{NEVER_CHOSEN, chosen_by};
use crate::{Linker, Origin};

impl Linker<'_> {
    /// Whether a computed name in the file can reach any private member.
    pub(super) fn pries(&self, file: FileId) -> bool {
        let (ir, semantics) = (self.ir(file), self.semantics(file));
        let is_needed = |it: &Expr| match it {
            Expr::Member(_, name) | Expr::Scoped(name) => {
                semantics.private_reflection.iter().any(|it| it.eq_ignore_ascii_case(name))
            }
            _ => false,
        };
        *self.layout.pries[file.index()].get_or_init(|| {
            semantics.reflection == Reflection::Anything
                && (semantics.private_reflection.is_empty()
                    || ir.clues.iter().any(|it| it.sign == Sign::Pries)
                    || ir.exprs.iter().any(is_needed))
        })
    }

    /// Whether code that does not know the class of an object could still put this member's name together.
    fn is_nameable(&self, member: SymbolId, file: FileId) -> bool {
        let symbol = self.facts.symbol(member);
        let fits = |it: &(_, Affixes)| it.0 == self.runtime(file) && it.1.matches(&symbol.name);
        symbol.visibility == Visibility::Public
            || self.pries(file)
            || self.layout.private_shapes.iter().any(fits)
    }
}

impl Solver<'_, '_> {
    /// With no affixes, it is an index whose result is called.
    pub fn reflect(&mut self, object: Object, ends: Option<Affixes>, site: Index) {
        if let Object::Foreign(from) = object {
            if ends.is_some_and(Affixes::is_open) {
                self.reflect_on_anything(site);
                let may_have_escaped = matches!(from, Foreign::Unknown | Foreign::Stranger);
                self.blind.sites.extend(may_have_escaped.then_some(site));
            }
            // A name with a fixed part has been looked up among all members.
            if ends.is_none_or(Affixes::is_open) {
                self.blind.choosers.insert(site.0);
                self.expose(object, Choice::Any, site, false);
            }
        }
        let Some(class) = object.class() else { return };
        for member in self.link_fitting(object, ends.unwrap_or_default(), site) {
            self.open(member, Cause::Within(site));
        }
        self.open_node(self.layout.rest(class), Cause::Within(site));
    }

    pub fn reflect_on_fields(&mut self, object: Object, site: Index) {
        if let Object::Foreign(from) = object {
            let (linker, origin) = (self.linker, self.origin(site).noting("*"));
            // With no other clue to the receiver, the classes beside this code are the likely ones.
            let beside = linker.facts.file(site.0).symbol_ids().filter(|&it| {
                let symbol = linker.facts.symbol(it);
                symbol.container.is_some() && linker.is_data(it) && !symbol.traits.intersects(NEVER_CHOSEN)
            });
            self.found.add_all(
                origin,
                EdgeKind::ComputedMember,
                beside.map(|it| linker.facts.graph.symbol(it)),
            );
            self.blind
                .field_users
                .extend(matches!(from, Foreign::Unknown | Foreign::Stranger).then_some(site));
        }
        self.expose(object, Choice::Fields, site, object.class().is_some());
    }

    /// An index is most often that of a plain collection.
    pub fn index(&mut self, object: Object, choice: Choice, site: Index) {
        match (object, choice) {
            (Object::UNKNOWN, Choice::Data) if !self.linker.facts.file(site.0).is_test() => {
                self.blind.readers.push(site)
            }
            (Object::UNKNOWN, _) => _ = self.blind.choosers.insert(site.0),
            _ => {}
        }
        self.expose(object, choice, site, true);
    }

    /// `is_direct` says that the object was followed to the site, and did not come back from a library.
    pub fn expose(&mut self, object: Object, choice: Choice, site: Index, is_direct: bool) {
        if let Object::Foreign(from) = object {
            // A test that asks for a member of such an object spells its name somewhere.
            if !self.linker.facts.file(site.0).is_test() {
                self.through(from, Rule::Expose(choice, site));
            }
            return;
        }
        let (linker, Some(class)) = (self.linker, object.class()) else { return };
        if !self.blind.exposed.insert((object, choice, is_direct || linker.pries(site.0))) {
            return;
        }
        let mut members = linker.members_of(object);
        members.retain(|&it| !matches!(choice, Choice::Data | Choice::Fields) || linker.is_data(it));
        members.retain(|&it| is_direct || linker.is_nameable(it, site.0));
        self.doubt(&members, site);
        let loses_fields = matches!(choice, Choice::Any | Choice::Fields);
        members.retain(|&it| loses_fields || !linker.is_variable(it) && !linker.is_constructor(it));
        members.into_iter().for_each(|it| self.open(it, Cause::Within(site)));
        if loses_fields {
            self.open_node(self.layout.rest(class), Cause::Within(site));
        }
    }

    /// The site stands for any others, so the doubt holds while the class lives, though that site may be dead.
    fn doubt(&mut self, members: &[SymbolId], site: Index) {
        let (linker, facts) = (self.linker, &self.linker.facts);
        let mut note = None;
        for &member in members {
            let symbol = facts.symbol(member);
            if !symbol.traits.intersects(NEVER_CHOSEN) && self.blind.doubted.insert(member) {
                let origin = Origin::at(linker.container_node(member), symbol.extent.start_line);
                let note = *note.get_or_insert_with(|| Name::from(self.describe(Cause::Within(site))));
                self.found.add(origin.noting(note), EdgeKind::Escaped, facts.graph.symbol(member));
            }
        }
    }

    pub fn list_fields(&mut self, object: Object, site: Index) {
        if let Object::Foreign(from) = object {
            return self.through(from, Rule::ListFields(site));
        }
        let (facts, origin) = (&self.linker.facts, self.origin(site).noting("*"));
        for member in self.linker.members_of(object) {
            if facts.symbol(member).traits.contains(SymbolTraits::IN_FIELD) {
                self.found.add(origin, EdgeKind::ComputedMember, facts.graph.symbol(member));
                self.open(member, Cause::Within(site));
            }
        }
    }

    pub fn choose(&mut self, object: Object, ends: Affixes, to: Node, site: Index) {
        let Some(class) = object.class() else { return self.insert(to, Object::UNKNOWN) };
        let rule = if let Object::Class(_) = object { Rule::Detach(to) } else { Rule::Copy(to) };
        for member in self.link_fitting(object, ends, site) {
            self.on(self.layout.symbol(member), rule);
        }
        self.on(self.layout.rest(class), rule);
        if self.linker.has_unseen_members(class) {
            self.insert(to, Object::Foreign(self.linker.builder_of(class)));
        }
    }

    /// Links the members that a computed name fits, and returns them.
    fn link_fitting(&mut self, object: Object, ends: Affixes, site: Index) -> Vec<SymbolId> {
        let (facts, origin) = (&self.linker.facts, self.origin(site).noting(ends.pattern()));
        let mut members = self.linker.members_of(object);
        members.retain(|&it| ends.matches(&facts.symbol(it).name));
        let reached = members.iter().filter(|&&it| !facts.symbol(it).traits.intersects(NEVER_CHOSEN));
        self.found.add_all(origin, chosen_by(ends), reached.map(|&it| facts.graph.symbol(it)));
        members
    }

    /// With no other clue to the receiver, the other classes beside this code are the likely ones.
    fn reflect_on_anything(&mut self, site: Index) {
        let (linker, origin) = (self.linker, self.origin(site).noting("*"));
        let own = linker.facts.graph.symbol_at(origin.from).and_then(|it| linker.facts.symbol(it).container);
        let classes = linker.facts.file(site.0).symbol_ids().filter(|&it| Some(it) != own);
        self.found.add_all(origin, EdgeKind::ComputedMember, classes.filter_map(|it| linker.surface(it)));
    }

    /// A library gets at the public members of what has escaped. Our own reflection may get at others.
    pub fn report_blind_choices(&mut self) {
        let linker = self.linker;
        let is_private = |it| linker.facts.symbol(it).visibility != Visibility::Public;
        let blind = &mut self.blind;
        let [choosers, readers, field_users] =
            [&mut blind.sites, &mut blind.readers, &mut blind.field_users].map(std::mem::take);
        let mut has_escaped = vec![false; linker.facts.symbols.len()];
        for &object in &self.escaped {
            linker.classes_of(object).into_iter().for_each(|it| has_escaped[it.index()] = true);
        }
        let classes = Vec::from_iter((0..has_escaped.len()).filter(|&it| has_escaped[it]).map(SymbolId::new));
        self.doubt_escaped(&classes, choosers, is_private);
        self.doubt_escaped(&classes, readers, |it| !is_private(it) && linker.is_data(it));
        self.doubt_escaped(&classes, field_users, |it| linker.is_data(it));
    }

    fn doubt_escaped(
        &mut self,
        classes: &[SymbolId],
        mut sites: Vec<Index>,
        is_chosen: impl Fn(SymbolId) -> bool,
    ) {
        let (linker, facts) = (self.linker, &self.linker.facts);
        sites.retain(|it| !facts.file(it.0).is_test());
        sites.sort_unstable_by_key(|it| (linker.runtime(it.0), !linker.pries(it.0), it.0, it.1));
        sites.dedup_by_key(|it| linker.runtime(it.0));
        for site in sites {
            let is_near = |it: &&SymbolId| linker.runtime(facts.symbol(**it).file) == linker.runtime(site.0);
            let members = classes.iter().filter(is_near).flat_map(|&it| linker.symbols.members(it)).copied();
            self.doubt(
                &Vec::from_iter(members.filter(|&it| is_chosen(it) && linker.is_nameable(it, site.0))),
                site,
            );
        }
    }

    pub fn list_subclasses(&mut self, object: Object, site: Index) {
        if let Object::Foreign(from) = object {
            // The language itself gives out the bases of a class, and the types in a signature.
            self.blind.listers.push((site, from == Foreign::Known));
            self.escape(object, Cause::Within(site));
        }
        let Some(class) = object.class() else { return };
        self.linker.link_subclasses(self.origin(site), class, self.found);
        self.lose_subclasses(class, site);
    }

    fn lose_subclasses(&mut self, class: SymbolId, site: Index) {
        for &subclass in self.linker.hierarchy.descendants(class) {
            self.escape(Object::Class(subclass), Cause::Within(site));
        }
    }

    /// Doubts the subclasses of each class that may have reached such a site as a foreign object.
    pub fn list_lost_subclasses(&mut self) {
        let (linker, facts, mut done) = (self.linker, &self.linker.facts, FxHashSet::default());
        while !self.blind.listers.is_empty() {
            let lost = FxHashSet::from_iter(
                self.escaped.iter().filter_map(|it| it.class()).flat_map(|it| linker.hierarchy.line(it)),
            );
            let bases = (0..facts.symbols.len())
                .map(SymbolId::new)
                .filter(|&it| !linker.hierarchy.descendants(it).is_empty());
            let mut pairs = Vec::new();
            for class in bases {
                let may_get = |&&(site, gets_any): &&(Index, bool)| {
                    (gets_any || lost.contains(&class))
                        && linker.runtime(site.0) == linker.runtime(facts.symbol(class).file)
                };
                pairs.extend(
                    self.blind
                        .listers
                        .iter()
                        .filter(may_get)
                        .map(|it| (class, it.0))
                        .filter(|&it| done.insert(it)),
                );
            }
            if pairs.is_empty() {
                return;
            }
            for (class, site) in pairs {
                let subclasses = linker.hierarchy.descendants(class).iter().map(|&it| facts.graph.symbol(it));
                self.found.add_all(
                    self.origin(site).noting(facts.symbol(class).name),
                    EdgeKind::Scanned,
                    subclasses,
                );
                self.lose_subclasses(class, site);
            }
            self.run();
        }
    }
}
