//! From a change that is described in words to the code that it would touch.

use arrears_model::analyze::{MatchedFile, SubjectKind};
use arrears_model::{Degree, NodeId, paths};

use super::search::{Hit, Ranking, capitals, citations};
use super::subject::{MOST_CORE_FILES, extend_anew};
use super::{Intent, Subject, Terrain};

const MOST_FILES: usize = 10;
/// A file is in the core if its score is this near that of the best, which makes it half as likely.
const NEAR_THE_BEST: f64 = std::f64::consts::LN_2;

/// How well the best of the files fits. `None` if it only shares a word or two with the topic.
fn quality(ranking: &Ranking) -> Option<Degree> {
    let wanted = ranking.leading.count_ones();
    let of = |hit: &Hit| {
        let [found, named] = [hit.found, hit.named].map(|it| (it & ranking.leading).count_ones());
        let is_focused = named > 0 || hit.together > 1 || wanted == 1;
        match () {
            _ if found == wanted && (2 * named >= wanted && wanted > 0 || hit.is_cited) => Some(Degree::High),
            _ if hit.is_cited || 3 * found >= 2 * wanted && named > 0 => Some(Degree::Medium),
            _ if found > 0 && 2 * found >= wanted && is_focused => Some(Degree::Low),
            // A long topic also says what the code is to become.
            _ if found >= 3 && named > 0 || named > 1 => Some(Degree::Low),
            // The title of a phase may be a mere label.
            _ if (hit.named & !ranking.leading).count_ones() > 1 => Some(Degree::Low),
            _ => None,
        }
    };
    let best = ranking.hits.iter().take(MOST_CORE_FILES).filter_map(of).max();
    // One word says where only if a file or two are named for it.
    let is_vague = wanted == 1
        && ranking.hits.iter().filter(|it| it.found & ranking.leading != 0).count() > MOST_CORE_FILES;
    let named = ranking.hits.iter().filter(|it| it.named & ranking.leading != 0).count();
    best.min(Some(if !is_vague {
        Degree::High
    } else if named > MOST_CORE_FILES {
        Degree::Low
    } else {
        Degree::Medium
    }))
}

impl Terrain<'_> {
    /// Each part is a title with its details, as the phases of a milestone are. Each brings its own code.
    pub fn topic(&self, text: &str, parts: &[(String, String)]) -> Subject {
        let mut subject = self.exact(SubjectKind::Topic, text, Vec::new(), Intent::Unstated, "");
        let (mut files, mut qualities) = (Vec::new(), Vec::new());
        for (title, details) in parts {
            let (ranking, certain) = (self.search(title, details), self.cited(title, details, false));
            subject.matched.is_guessed |= certain.is_empty();
            let rank_of = |&node: &NodeId| {
                let file = self.facts.file_of(node);
                ranking.hits.iter().position(|it| Some(it.file) == file).unwrap_or(usize::MAX)
            };
            // Many words get a capital, so that counts only where the ranking agrees.
            let mut cited = self.cited(title, details, true);
            cited.retain(|it| certain.contains(it) || rank_of(it) == 0);
            cited.sort_by_cached_key(rank_of);
            subject.likeness.resize(ranking.likeness.len(), 0.0);
            subject.likeness.iter_mut().zip(&ranking.likeness).for_each(|(best, own)| *best = best.max(*own));
            let (is_cited, matched) = (!cited.is_empty(), &mut subject.matched);
            let quality = if is_cited { Some(Degree::High) } else { quality(&ranking) };
            extend_anew(&mut matched.missing_words, ranking.missing());
            extend_anew(&mut matched.documents, ranking.documents.clone());
            matched.unmatched_phases.extend((quality.is_none() && parts.len() > 1).then(|| title.clone()));
            qualities.push(quality);
            extend_anew(&mut subject.core, cited.iter().copied());
            let own = self.exact(SubjectKind::Topic, "", cited, Intent::Unstated, "the subject names it");
            files.extend(own.matched.files.into_iter().map(|it| (0, it)));
            for (rank, hit) in ranking.hits.iter().take(MOST_FILES).enumerate() {
                let is_near = rank < MOST_CORE_FILES && hit.score >= ranking.hits[0].score - NEAR_THE_BEST;
                let is_core = is_near && !is_cited && quality.is_some();
                let symbols = self.best_symbols(&ranking, hit);
                if is_core {
                    let whole = symbols.is_empty().then(|| self.facts.graph.file(hit.file));
                    extend_anew(
                        &mut subject.core,
                        symbols.iter().map(|&it| self.facts.graph.symbol(it)).chain(whole),
                    );
                }
                let symbols = symbols.into_iter().map(|it| self.facts.qualified_name(it)).collect();
                let path = self.path(hit.file).to_owned();
                files.push((rank, MatchedFile { path, symbols, is_core, reason: hit.reason.clone() }));
            }
        }
        files.sort_by_key(|(rank, it)| (!it.is_core, *rank));
        let all = &mut subject.matched.files;
        for (_, file) in files {
            match all.iter().position(|it| it.path == file.path) {
                Some(at) => {
                    extend_anew(&mut all[at].symbols, file.symbols.into_iter().filter(|_| file.is_core))
                }
                None if file.is_core || all.len() < MOST_FILES => all.push(file),
                None => {}
            }
        }
        let worst = qualities.iter().min().copied().flatten();
        subject.matched.quality = worst.or(qualities.iter().flatten().next().map(|_| Degree::Low));
        subject
    }

    /// The product's files, folders and declarations that a topic spells out, and that are few enough to be meant.
    /// A capital inside a sentence is only a hint that the name of a type follows.
    fn cited(&self, title: &str, details: &str, with_capitals: bool) -> Vec<NodeId> {
        let (facts, text) = (self.facts, format!("{title}\n{details}").replace("::", ".").replace('#', "."));
        let names = citations(&text)
            .into_iter()
            .map(|it| (it, true))
            .chain(capitals(title).filter(|_| with_capitals).map(|it| (it, false)));
        let (mut files, mut symbols) = (Vec::new(), Vec::new());
        for (name, is_code) in names {
            let (path, ending, member) =
                (name.trim_start_matches("./"), format!("/{name}"), format!(".{name}"));
            let is_within = |&it: &_| {
                name.contains(['/', '.']) && paths::is_within(self.path(it), path.trim_end_matches('/'))
            };
            let mut own = Vec::from_iter(self.product_files().filter(is_within));
            if own.is_empty() {
                own.extend(
                    self.product_files().filter(|&it| name.contains('.') && self.path(it).ends_with(&ending)),
                );
                own.truncate(usize::from(own.len() == 1));
            }
            extend_anew(&mut files, own);
            let is_it = |&id: &_| {
                let symbol = facts.symbol(id);
                name.ends_with(symbol.name.as_str())
                    && (is_code || symbol.kind.is_type() && symbol.container.is_none())
                    && format!(".{}", facts.qualified_name(id)).ends_with(&member)
            };
            let all = self.product_files().flat_map(|it| self.declarations(it)).filter(is_it);
            let named = self.named(name, all.map(|it| facts.graph.symbol(it)).collect());
            extend_anew(
                &mut symbols,
                named.filter(|it| it.matched.files.len() == 1).into_iter().flat_map(|it| it.core),
            );
        }
        // A declaration says where in its file.
        files.retain(|&file| symbols.iter().all(|&it| facts.file_of(it) != Some(file)));
        symbols.into_iter().chain(files.into_iter().map(|it| facts.graph.file(it))).collect()
    }
}
