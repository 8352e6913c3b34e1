//! The keys of translations.

use std::collections::BTreeMap;

use arrears_ir::project::PackageInfo;
use arrears_ir::resources::{self, Item};
use arrears_ir::text::is_identifier_char;
use arrears_ir::{Lines, spelling};
use arrears_model::{EdgeKind, FileId, Location, MissingMessage, ResourceKind, paths};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogues::Catalogue;
use super::corpus::{Corpus, Draft, Text, Use, extent};
use super::keys::{contexts, counted, generated_names, nested_keys, singulars, splits};
use super::scan::{Pattern, Sighting, callee, dotted, is_term, is_translated};
use super::tables::Tables;
use crate::patterns::{PatternIndex, fits};

/// On a line with one of these, a string is the start of the keys that follow.
const SCOPES: &[&str] = &["FixedT", "amespace", "cope", "refix", "ranslation", "read:", "read=", "useI18n"];
/// The groups and words by which frameworks ask for messages.
const OF_LIBRARIES: &[&str] = &[
    "AbstractUserDetailsAuthenticationProvider",
    "Email",
    "Max",
    "Min",
    "NotBlank",
    "NotEmpty",
    "NotNull",
    "Pattern",
    "Size",
    "activemodel",
    "activerecord",
    "attributes",
    "date",
    "datetime",
    "devise",
    "doorkeeper",
    "enumerize",
    "flash",
    "helpers",
    "jakarta",
    "javax",
    "number",
    "org",
    "problemDetail",
    "pundit",
    "ra",
    "resources",
    "simple_form",
    "support",
    "time",
    "typeMismatch",
    "views",
];
/// Those by which Laravel does, also in JSON.
const OF_LARAVEL: &[&str] = &["auth", "pagination", "passwords", "validation"];
/// The ends of the names of those in which Symfony and its bundles look up their own messages.
const SHARED_CATALOGUES: &[&str] = &["Bundle", "security", "validators"];
/// A server may send the keys in such a group.
const OF_SERVERS: &[&str] =
    &["api", "backend", "error", "errors", "exception", "exceptions", "server", "validation"];

/// So many unused keys, if they are a third of all, are more likely a way of asking that was not understood.
const MANY: usize = 50;

/// Each file that gives a translator the rest of a key, with the group that this leaves out. If the file has that
/// group as a string, it is a prefix there, whatever the library calls it.
type Scopes<'k> = FxHashSet<(FileId, &'k str)>;

/// How the code of a repository asks for messages.
struct Habits<'c> {
    corpus: &'c Corpus<'c, 'c>,
    /// Those that could spell a key, once for each of their spellings.
    patterns: Vec<(&'c Text, &'c Pattern, String)>,
    index: PatternIndex,
    /// The keys that a message takes in from a namespace, with its file.
    borrowed: FxHashMap<&'c str, FileId>,
    /// The calls of a translator with an argument of which nothing is fixed.
    computed: Vec<(&'c Text, usize)>,
    /// Those that Rails completes from the name of their file, with that name.
    lazy: Vec<(&'c Text, usize, &'c str)>,
    /// Some call of a translator has a context that does not stand beside its key.
    gives_contexts: bool,
}

pub fn link<'c>(corpus: &'c Corpus, catalogues: &'c [Catalogue]) -> (Vec<Draft>, Vec<MissingMessage>) {
    let is_telling = |(text, it): &(&Text, &Pattern)| {
        let before = &text.content[..it.at];
        // What is filled in first stands between the quote and the pattern.
        let opening = if it.text.starts_with('*') {
            before.trim_end_matches(|it| !"\"'`\n".contains(it))
        } else {
            before
        };
        let letters = it.letters();
        let has_words = it.text.contains(['.', '_', '-', ':']) || spelling::words(&it.text).len() > 1;
        let has_a_key_shape = letters >= 3 && has_words && opening.ends_with(['"', '\'', '`']);
        text.is_code
            && !it.is_glob
            && it.ends_a_string
            && (has_a_key_shape
                || letters > 0
                    && is_translated(opening)
                    && opening.trim_end_matches(['"', '\'', '`', 'f']).trim_end().ends_with('('))
    };
    let calls = || {
        corpus
            .texts()
            .filter(|it| it.is_code)
            .flat_map(|text| text.scan.translated.iter().map(move |&at| (text, at)))
    };
    let keys = FxHashSet::from_iter(catalogues.iter().flat_map(|it| &it.items).map(|it| it.name.as_str()));
    // A canvas has a `translate` too, and is given no text.
    let name_of = |(text, at): (&'c Text, usize)| callee(text.content[..at].trim_end().trim_end_matches('('));
    let translators = FxHashSet::from_iter(
        calls().filter(|&(text, at)| text.content[at..].starts_with(['"', '\'', '`'])).map(name_of),
    );
    let is_a_translators = |call: (&'c Text, usize)| {
        !call.0.content[..call.1].trim_end().ends_with('(')
            || translators.contains(name_of(call))
            // Lodash goes by `_` too.
            || name_of(call).len() <= 2 && name_of(call) != "_"
    };
    let spelled = |(text, it): (&'c Text, &'c Pattern)| {
        spellings(&it.text).into_iter().map(move |name| (text, it, name))
    };
    let patterns = Vec::from_iter(corpus.patterns().filter(is_telling).flat_map(spelled));
    let nested = |it: &'c Catalogue| {
        it.text.split("$t(").skip(1).filter_map(move |rest| {
            let (_, key) = rest.split([')', ',']).next()?.rsplit_once(':')?;
            Some((key, it.source))
        })
    };
    let habits = Habits {
        corpus,
        index: PatternIndex::new(patterns.iter().map(|it| it.2.as_str())),
        borrowed: catalogues.iter().flat_map(nested).collect(),
        patterns,
        gives_contexts: corpus.texts().any(gives_a_context),
        lazy: corpus.texts().filter(|it| it.is_code).filter_map(|it| computed_lazy_key(corpus, it)).collect(),
        computed: calls()
            .filter(|&(text, at)| {
                is_computed(text, at)
                    && is_a_translators((text, at))
                    && !corpus.linker.facts.file(text.file).is_test()
            })
            .collect(),
    };
    let mut linked: Vec<_> = catalogues.par_iter().filter_map(|it| Some((it, habits.link(it)?))).collect();
    let missing = linked.iter().max_by_key(|it| it.1.len()).map(|it| missing(calls(), &keys, it.0.source));
    (linked.iter_mut().flat_map(|it| std::mem::take(&mut it.1)).collect(), missing.unwrap_or_default())
}

/// The first `".#{kind}"` in a text, and the group that it stands for: `popup` in `_popup.html.erb`.
fn computed_lazy_key<'c>(corpus: &'c Corpus, text: &'c Text) -> Option<(&'c Text, usize, &'c str)> {
    let at = ["\".#{", "\".\" +", "'.' +"].iter().find_map(|start| {
        let mut places = text.content.match_indices(start).map(|it| it.0);
        places.find(|&at| {
            matches!(callee(text.content[..at].trim_end_matches(['(', ' ', ':'])), "t" | "translate")
        })
    })?;
    let stem = paths::file_name(corpus.path(text)).split('.').next()?;
    Some((text, at, stem.trim_start_matches('_').trim_end_matches("_controller")))
}

/// A pattern as it stands and without its namespace, and each of those with dots for its colons.
fn spellings(pattern: &str) -> Vec<String> {
    let inside = pattern.split_once(':').map(|it| it.1.trim_start_matches(':')).filter(|it| it.len() > 1);
    let plain = || [pattern].into_iter().chain(inside);
    let others = plain().filter_map(dotted).filter(|it| it.contains(char::is_alphabetic));
    plain().map(str::to_owned).chain(others).collect()
}

fn gives_a_context(text: &Text) -> bool {
    let is_computed_with_one = |&at: &usize| {
        let call = text.content[at..text.content.floor_char_boundary(at + 200)].split(')').next();
        is_computed(text, at)
            && call.is_some_and(|it| it.split_once('{').is_some_and(|it| it.1.contains("context")))
    };
    let calls = &text.scan.translated;
    text.is_code
        && !calls.is_empty()
        && (calls.iter().any(is_computed_with_one) || text.content.contains(".context = "))
}

fn by_a_library(group: &str) -> Use {
    Use::from_outside(EdgeKind::Requested, &format!("A library with messages under `{group}`"))
}

/// Whether the argument at an offset has no fixed word, and is not the parameter of a declaration.
fn is_computed(text: &Text, at: usize) -> bool {
    let (before, rest) = text.content.split_at(at);
    let argument = rest[..rest.floor_char_boundary(120)].split([')', ',']).next().unwrap_or_default();
    let fixed = argument
        .split(['"', '\'', '`'])
        .skip(1)
        .step_by(2)
        .flat_map(|it| it.split('{'))
        .map(|it| it.split_once('}').map_or(it, |it| it.1));
    let opening = before.trim_end_matches(|it: char| it.is_alphanumeric() || "($_".contains(it)).trim_end();
    argument.starts_with(|it: char| it.is_alphabetic() || "[`$_".contains(it))
        && !argument.contains(": ")
        && !["def", "fn", "fun", "func", "function"].iter().any(|it| opening.ends_with(it))
        && !String::from_iter(fixed).contains(char::is_alphabetic)
}

/// The literal keys that are in no catalogue, in files whose other keys are.
fn missing<'t>(
    calls: impl Iterator<Item = (&'t Text, usize)>,
    keys: &FxHashSet<&str>,
    catalogue: FileId,
) -> Vec<MissingMessage> {
    let tails = keys.iter().flat_map(|&key| [key].into_iter().chain(splits(key).flat_map(|it| [it.0, it.1])));
    let known = FxHashSet::from_iter(tails.flat_map(|it| singulars(it).chain(contexts(it))));
    let literal = |(text, at): (&'t Text, usize)| {
        let rest = &text.content[at..];
        let (key, after) = rest.strip_prefix(['"', '\''])?.split_once(&rest[..1])?;
        let name = text.content[..at].trim_end().trim_end_matches('(');
        // With a default beside it, a key needs no entry.
        let has_default = after.trim_start_matches([',', ' ']).starts_with(['"', '\''])
            || after.lines().next()?.contains("default");
        (name.ends_with('t')
            && after.trim_start().starts_with([')', ','])
            && !has_default
            && !key.starts_with('.'))
        .then_some((text, at, key))
    };
    let is_known = |key: &str| {
        known.contains(key)
            || key
                .split_once([':', '.'])
                .is_some_and(|it| keys.contains(it.1) || key.contains(':') && known.contains(it.1))
    };
    let (found, lacking): (Vec<_>, Vec<_>) = calls.filter_map(literal).partition(|it| is_known(it.2));
    let lacking = lacking.into_iter().filter(|_| !found.is_empty());
    lacking
        .map(|(text, at, key)| MissingMessage {
            key: key.to_owned(),
            at: Location { file: text.file, line: text.lines().of(at as u32) },
            catalogue,
        })
        .collect()
}

impl Habits<'_> {
    /// `None` if so few of its keys are plainly asked for that it must be read in some other way.
    fn link(&self, catalogue: &Catalogue) -> Option<Vec<Draft>> {
        let (corpus, lines) = (self.corpus, Lines::new(&catalogue.text));
        let keys = FxHashSet::from_iter(catalogue.items.iter().map(|it| it.name.as_str()));
        let tables = Tables::find(corpus, &keys);
        let asking = |(group, rest)| {
            let calls =
                corpus.literals(rest).filter(|(text, it)| text.scan.translated.contains(&(it.run.start - 1)));
            calls.map(move |it| (it.0.file, group))
        };
        let scopes = Scopes::from_iter(keys.iter().flat_map(|it| splits(it)).flat_map(asking));
        let groups =
            FxHashSet::from_iter(keys.iter().flat_map(|it| singulars(it)).flat_map(splits).map(|it| it.0));
        let groups = FxHashMap::from_iter(groups.into_iter().map(|it| (it, self.group(it, &scopes))));
        let is_stored = |(text, it): (&Text, &Sighting)| !is_translated(&text.content[..it.run.start]);
        // Where no key stands anywhere but in a call, the computed ones come from outside.
        let has_stored_keys =
            keys.iter().filter(|it| it.contains(['.', '_'])).any(|it| corpus.literals(it).any(is_stored));
        let mut drafts = BTreeMap::<&str, (Draft, bool)>::new();
        let linked: Vec<_> = catalogue
            .items
            .par_iter()
            .map(|it| self.link_key(catalogue, it, (&keys, &tables, &groups), has_stored_keys))
            .collect();
        for (item, (draft, is_plain)) in catalogue.items.iter().zip(linked) {
            let places = &mut drafts.entry(&item.name).or_insert((draft, is_plain)).0.places;
            places.insert(
                places.partition_point(|it| it.0 == catalogue.source),
                (catalogue.source, extent(&lines, &item.span)),
            );
        }
        let is_extracted = catalogue.items[0].phrase.is_some() && !catalogue.is_keyed(corpus);
        let unused = drafts
            .values()
            .filter(|it| it.0.uses.is_empty() && it.0.phrase.is_none() && it.0.picked_as.is_empty())
            .count();
        let is_read_plainly = drafts.values().filter(|it| it.1).count() * 4 >= drafts.len();
        (is_extracted || is_read_plainly && (unused < MANY || unused * 3 < drafts.len())).then_some(())?;
        self.doubt_foreign_groups(catalogue, &mut drafts);

        let read = |&file: &FileId| {
            let path = corpus.linker.path(file);
            let text = (corpus.linker.repository.read)(path)?;
            Some((file, resources::items(path, &text).all, text))
        };
        let others: Vec<_> = catalogue.others.par_iter().filter_map(read).collect();
        let mut by_key = FxHashMap::from_iter(drafts.iter_mut().map(|(key, it)| (*key, &mut it.0)));
        let use_by = |drafts: &mut FxHashMap<&str, &mut Draft>, key: &str, user: &str| {
            drafts.get_mut(key).into_iter().for_each(|it| it.add([Use::by_item(catalogue.source, user, 0)]))
        };
        let mut forms = FxHashMap::<_, Vec<_>>::default();
        for key in catalogue.items.iter().map(|it| it.name.as_str()) {
            singulars(key).chain(contexts(key)).for_each(|it| forms.entry(it).or_default().push(key));
        }
        // The forms of a plural stay or go together.
        for key in catalogue.items.iter().map(|it| it.name.as_str()) {
            let Some(singular) = counted(key) else { continue };
            let is_a_number = |it: &&&str| counted(it) == Some(singular);
            forms[singular].iter().filter(is_a_number).for_each(|other| use_by(&mut by_key, key, other));
        }
        let own = (&catalogue.source, &catalogue.items, &catalogue.text);
        for (&file, items, text) in [own].into_iter().chain(others.iter().map(|it| (&it.0, &it.1, &it.2))) {
            let lines = Lines::new(text);
            for item in items {
                let place = extent(&lines, &item.span);
                let nested = nested_keys(&text[item.body.clone()]).filter_map(|it| forms.get(it)).flatten();
                nested.for_each(|key| use_by(&mut by_key, key, &item.name));
                if let Some(draft) = by_key.get_mut(item.name.as_str()).filter(|_| file != catalogue.source) {
                    draft.places.push((file, place));
                }
            }
        }
        Some(drafts.into_values().map(|it| it.0).collect())
    }

    /// In YAML, libraries share the application's catalogue, and a host shares a plugin's. A group that the code never asks for may be one's own.
    fn doubt_foreign_groups(&self, catalogue: &Catalogue, drafts: &mut BTreeMap<&str, (Draft, bool)>) {
        let linker = self.corpus.linker;
        let mut ecosystems = linker.project.packages.iter().map(|it| it.ecosystem);
        let is_shared = matches!(paths::extension(linker.path(catalogue.source)), "yml" | "yaml")
            && ecosystems.any(|it| linker.semantics_in(it).autoloads() && linker.has_unknown_dependency(it));
        let is_a_plugin = |it: &PackageInfo| {
            it.name.ends_with("-plugin") && paths::is_within(linker.path(catalogue.source), &it.root)
        };
        let is_shared = is_shared || linker.project.packages.iter().any(is_a_plugin);
        let group = |key| Some(splits(key).next()?.0);
        let own = FxHashSet::from_iter(drafts.iter().filter(|it| it.1.1).filter_map(|it| group(it.0)));
        for (key, (draft, _)) in drafts.iter_mut().filter(|_| is_shared) {
            draft.add(group(key).filter(|it| !own.contains(it)).map(by_a_library));
        }
    }

    /// With whether code plainly asks for it.
    fn link_key(
        &self,
        catalogue: &Catalogue,
        item: &Item,
        (keys, tables, groups): (&FxHashSet<&str>, &Tables, &FxHashMap<&str, Group>),
        has_stored_keys: bool,
    ) -> (Draft, bool) {
        let (corpus, key) = (self.corpus, item.name.as_str());
        let mut draft = Draft::new(key, ResourceKind::Message, Vec::new());
        let is_flat = !key.contains('.');
        let singular =
            singulars(key).last().filter(|_| !is_term(key) || is_flat && !self.computed.is_empty());
        draft.phrase = item.phrase.clone().or(singular.map(str::to_owned));
        let spelled = singulars(key)
            .flat_map(|it| corpus.sightings(it))
            .chain(generated_names(key).flat_map(|it| corpus.sightings(&it)));
        let (in_tables, spelled): (Vec<_>, Vec<_>) =
            spelled.filter(|it| !it.0.is_prose).partition(|it| tables.holds(it.0, it.1));
        let is_plain = |(text, it): &(&Text, &Sighting)| {
            key.contains(['.', '_']) || is_translated(&text.content[..it.run.start]) || key.len() > 8
        };
        let mut is_asked_for =
            !in_tables.is_empty() || spelled.iter().any(is_plain) || !is_term(key) && key.contains(' ');
        draft.add(corpus.uses(spelled.into_iter(), EdgeKind::Use));
        in_tables.into_iter().for_each(|(text, it)| tables.link(corpus, text, it, &mut draft));
        // A key that is passed on may be given its context anywhere.
        let has_context = |(text, it): &(&Text, &Sighting)| {
            text.content[it.run.end..text.content.floor_char_boundary(it.run.end + 200)].contains("context")
                || text.content[it.run.clone()].contains('.') && !is_translated(&text.content[..it.run.start])
                || keys.contains(&text.content[it.term.clone()])
                    && (self.gives_contexts && !is_translated(&text.content[..it.run.start])
                        || text.content.contains(".context = "))
        };
        draft.add(
            corpus
                .uses(contexts(key).flat_map(|it| corpus.literals(it)).filter(has_context), EdgeKind::Maybe),
        );

        let mut names = Vec::from_iter(singulars(key).map(str::to_owned));
        // A scope goes by the name of its file or of its folder.
        let folder = paths::file_name(paths::parent(corpus.linker.path(catalogue.source)));
        let scope = if catalogue.namespace.is_empty() && !resources::HOMES.contains(&folder) {
            spelling::camel_case(folder)
        } else {
            catalogue.namespace.clone()
        };
        names.push(format!("{scope}.{key}"));
        names.extend(contexts(key).filter(|_| self.gives_contexts).map(str::to_owned));
        let borrowers = singulars(key).chain(contexts(key)).filter_map(|it| self.borrowed.get(it));
        let others = borrowers.filter(|&&it| it != catalogue.source);
        draft.add(others.map(|&it| Use::from_outside(EdgeKind::Maybe, corpus.linker.path(it))));
        for (group, rest) in singulars(key).flat_map(splits) {
            let before = draft.uses.len();
            let Group { is_a_prefix, takers } = &groups[group];
            let leads_here = |path| {
                members(path).zip(rest.split('.')).all(|(asked, own)| singulars(own).any(|it| it == asked))
            };
            draft.add(takers.iter().filter(|it| leads_here(it.1)).map(|it| it.0.clone()));
            if *is_a_prefix {
                draft.add(corpus.uses(corpus.literals(rest), EdgeKind::Maybe));
                names.push(rest.to_owned());
                // A second prefix may follow the first, as a `keyPrefix` follows a namespace.
                for (inner, tail) in splits(rest) {
                    let has_inner = |file| corpus.literals(inner).any(|it| it.0.file == file);
                    draft.add(
                        corpus.uses(corpus.literals(tail).filter(|it| has_inner(it.0.file)), EdgeKind::Maybe),
                    );
                }
            }
            is_asked_for |= draft.uses.len() > before;
        }
        for position in self.index.candidates(names.iter().map(String::as_str)) {
            let (text, pattern, spelling) = &self.patterns[position];
            if names.iter().any(|name| fits(spelling, name)) {
                is_asked_for |= !is_flat || key.contains('_');
                draft.add_fitting(corpus, text, pattern, EdgeKind::Maybe);
            }
        }

        // A helper may go on from a lazy key, such as `".pdf.heading"`.
        let is_lazy = |(text, it): &(&Text, &Sighting)| &text.content[it.run.start..it.term.start] == ".";
        let inner = splits(key).flat_map(|it| splits(it.1)).flat_map(|it| corpus.sightings(it.0));
        draft.add(
            corpus.uses(inner.filter(|it| is_lazy(it) && it.1.is_quoted(&it.0.content)), EdgeKind::Maybe),
        );
        let lazy = self.lazy.iter().filter(|it| key.rsplit('.').skip(1).any(|group| group == it.2));
        draft.add(lazy.map(|&(text, at, _)| corpus.use_at(text, at, EdgeKind::Maybe)));

        let (first, last) = (key.split('.').next().unwrap_or(key), key.rsplit('.').next().unwrap_or(key));
        let is_a_code = item.phrase.is_none() && (!last.contains(char::is_lowercase) || key.len() <= 3);
        let may_be_sent =
            !has_stored_keys && !is_flat || is_a_code || key.split('.').any(|it| OF_SERVERS.contains(&it));
        let computed = self.computed.iter().filter(|_| {
            item.phrase.is_none()
                && (may_be_sent || !has_stored_keys && !self.has_quoted_flat_keys(catalogue))
        });
        draft.add(
            computed.take(8).map(|&(text, at)| corpus.use_at(text, at, EdgeKind::ComputedMember).noting("*")),
        );
        let is_for_a_framework = paths::extension(corpus.linker.path(catalogue.source)) != "json"
            || ["ra", "resources"].contains(&first);
        let is_a_librarys = OF_LIBRARIES.contains(&first)
            || key.starts_with("errors.")
            || key.ends_with(".subject")
            || corpus.linker.path(catalogue.source).split('/').any(|it| matches!(it, "theme" | "themes"))
            || SHARED_CATALOGUES.iter().any(|it| catalogue.namespace.ends_with(it));
        let host = corpus.linker.project.packages.iter().find(|it| it.hosts_plugins);
        draft.add(host.map(|it| Use::from_outside(EdgeKind::Importable, &it.name)));
        let is_named_after_one =
            || corpus.depends_on(first) && (is_for_a_framework || corpus.literals(first).next().is_none());
        if is_for_a_framework && is_a_librarys || !is_flat && !is_asked_for && is_named_after_one() {
            draft.add([by_a_library(if is_flat || !is_term(key) { &catalogue.namespace } else { first })]);
        }
        let first_word = arrears_model::wording::words(key).next().unwrap_or(key);
        let is_of_a_framework = !is_flat && OF_LARAVEL.contains(&first) && corpus.depends_on("laravel")
            || !is_asked_for && corpus.depends_on("localize") && corpus.depends_on(first_word);
        draft.add(is_of_a_framework.then(|| by_a_library(first_word)));
        // An extractor notes where it found a message, which may be in the folder of an installed app.
        let places = catalogue.text[item.span.clone()].lines().filter_map(|it| it.strip_prefix("#: "));
        let mut homes = places.flat_map(str::split_whitespace).filter_map(|it| Some(it.split_once('/')?.0));
        draft.add(
            homes
                .find(|it| !corpus.linker.project.tree.has_folder_named(it) && corpus.depends_on(it))
                .map(by_a_library),
        );
        // Minecraft puts a key together from a kind of thing, the mod's name and that of the thing.
        let of_a_mod = match Vec::from_iter(corpus.linker.path(catalogue.source).rsplit('/').take(4))[..] {
            [_, "lang", name, "assets"] => key.split('.').find(|it| *it == name),
            _ => None,
        };
        draft.add(of_a_mod.map(by_a_library));
        (draft, is_asked_for)
    }

    /// Whether strings outside the calls of translators spell some of its keys, though those are single words.
    fn has_quoted_flat_keys(&self, catalogue: &Catalogue) -> bool {
        let mut literals = catalogue.items.iter().flat_map(|it| self.corpus.literals(&it.name));
        literals.any(|(text, it)| text.is_code && !is_translated(&text.content[..it.run.start]))
    }

    /// How code asks for a group of keys.
    fn group(&self, group: &str, scopes: &Scopes) -> Group<'_> {
        let (corpus, mut found) = (self.corpus, Group::default());
        let joins_names = self.computed.iter().any(|&(text, at)| text.content[at..].starts_with(['`', '[']));
        for (text, it) in
            corpus.sightings(group).filter(|(text, it)| text.is_code && it.term.end == it.run.end)
        {
            let (content, is_literal) = (text.content.as_str(), it.is_literal(&text.content));
            let (before, after) =
                (&content[..it.run.start], content[it.run.end..].trim_start_matches(['"', '\'']));
            let is_scope = is_literal
                && (scopes.contains(&(text.file, group))
                    || SCOPES.iter().any(|word| it.line(content).contains(word)) && !is_translated(before));
            let is_taken_whole = match () {
                _ if is_scope => self.computed.iter().any(|it| it.0.file == text.file),
                _ if is_literal => {
                    group.contains('.')
                        || is_translated(before) && before.trim_end_matches(['"', '\'', '`']).ends_with('(')
                        || after.starts_with("][")
                }
                // A member of the catalogue, as an object.
                _ => {
                    let is_inside_one =
                        it.is_member(content) && is_catalogue(&content[it.run.start..it.term.start]);
                    // The code that reads the file may take its groups apart.
                    let is_taken_out = after.starts_with('[') && content.contains(".json");
                    !after.starts_with('(') && (group.contains('.') || is_inside_one || is_taken_out)
                }
            };
            // A helper may join its arguments.
            let is_a_first_argument = before.ends_with("(\"") && after.starts_with(',');
            found.is_a_prefix |= is_scope || is_literal && (joins_names || is_a_first_argument);
            let path = if is_literal { "" } else { after };
            found
                .takers
                .extend(is_taken_whole.then(|| (corpus.use_at(text, it.term.start, EdgeKind::Maybe), path)));
        }
        found
    }
}

#[derive(Default)]
struct Group<'c> {
    /// Code takes it as the start of the keys that it gives.
    is_a_prefix: bool,
    /// The code that takes all of it, each with the text that may go on to name members.
    takers: Vec<(Use, &'c str)>,
}

/// The names in `?.cart["title"].long`, up to one that is computed or called.
fn members(mut chain: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let rest = chain.trim_start_matches(['?', '!']);
        let (name, after) = match rest.trim_start_matches('.').strip_prefix('[') {
            Some(inside) => {
                let (name, after) = inside.strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
                (name, after.strip_prefix(']')?)
            }
            None => {
                let rest = rest.strip_prefix('.')?;
                rest.split_at(rest.find(|it| !is_identifier_char(it))?)
            }
        };
        chain = after;
        (!after.starts_with('(') && !name.contains('.')).then_some(name)
    })
}

/// Whether a chain of members, with its last dot, is named as code usually names a catalogue.
fn is_catalogue(chain: &str) -> bool {
    let name = chain.trim_end_matches('.').rsplit('.').next().unwrap_or_default().to_lowercase();
    ["de", "dict", "en", "l", "ll", "m", "t", "tr"].contains(&name.as_str())
        || ["dictionar", "i18n", "lang", "locale", "messages", "strings", "texts", "translation"]
            .iter()
            .any(|it| name.contains(it))
}
