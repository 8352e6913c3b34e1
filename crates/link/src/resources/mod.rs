//! Messages, classes, settings, assets and templates, and the text that asks for them.
//!
//! A resource is named in strings, markup and settings of every kind, so uses are found in the text of files, and
//! belong to the declaration that holds them. Whatever could be a use counts as one.

mod catalogues;
mod classes;
mod corpus;
mod files;
mod fillers;
mod keys;
mod messages;
mod scan;
mod settings;
mod spellings;
mod tables;
mod words;

use arrears_model::{EdgeKind, Facts, MissingMessage, Node, Resource, ResourceId};
pub use corpus::Texts;
use corpus::{Corpus, Draft, Source};
use scan::Lexicon;

use super::{Found, Linker, Origin};

/// The resources of a repository, before they have nodes.
#[derive(Default)]
pub(super) struct Resources {
    drafts: Vec<Draft>,
    missing: Vec<MissingMessage>,
}

impl Linker<'_> {
    /// `kept` has the texts that need no scan, and gets all of them for the next time.
    pub(super) fn find_resources(&self, kept: &mut Texts) -> Resources {
        let (catalogues, sheets) = rayon::join(|| catalogues::list(self), || classes::sheets(self));
        let (files, samples) = (files::list(self), settings::samples(self));
        let mut lexicon = Lexicon::default();
        catalogues.iter().for_each(|it| it.name_terms(&mut lexicon));
        sheets.iter().for_each(|it| it.name_terms(&mut lexicon));
        files.iter().for_each(|it| it.name_terms(&mut lexicon));
        samples.iter().for_each(|it| it.name_terms(&mut lexicon));
        if lexicon.is_empty() {
            return Resources::default();
        }
        let corpus = Corpus::read(self, lexicon, kept);
        let ((mut drafts, missing), others) = rayon::join(
            || messages::link(&corpus, &catalogues),
            || {
                [
                    files::link(&corpus, &files),
                    classes::link(&corpus, &sheets),
                    settings::link(&corpus, &samples),
                ]
            },
        );
        drafts.extend(others.into_iter().flatten());
        spellings::link(&corpus, &mut drafts);
        corpus.link_phrases(&mut drafts, kept);
        Resources { drafts, missing }
    }
}

impl Resources {
    pub(super) fn add_to(self, facts: &mut Facts, found: &mut Found) {
        let mut nodes = rustc_hash::FxHashMap::default();
        let mut all_uses = Vec::new();
        for Draft { name, kind, places, uses, .. } in self.drafts {
            let node = facts.graph.add(Node::Resource(ResourceId::new(facts.resources.len())));
            nodes.insert((places[0].0, if kind.is_file() { String::new() } else { name.clone() }), node);
            facts.resources.push(Resource { name, kind, node, places });
            all_uses.push((node, uses));
        }
        for (node, uses) in all_uses {
            for it in uses {
                // What a template asks for is in use only while the template is.
                let (from, kind) = match it.source {
                    Source::Node(from) => (from, it.kind),
                    Source::File(file) => (
                        nodes.get(&(file, String::new())).copied().unwrap_or(facts.graph.file(file)),
                        it.kind,
                    ),
                    Source::Item(file, name) => {
                        (nodes.get(&(file, name)).copied().unwrap_or(facts.graph.file(file)), EdgeKind::Use)
                    }
                };
                found.add(Origin { from, line: it.line, note: it.note }, kind, node);
            }
        }
        facts.missing_messages = self.missing;
    }
}
