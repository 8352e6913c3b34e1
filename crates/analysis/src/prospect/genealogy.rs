//! How a friction point came about.

use std::collections::BTreeSet;

use arrears_model::wording::{count, number, words_of};
use arrears_model::{
    Commit, CommitSummary, FileId, Friction, FrictionType, Genealogy, Origin, SymbolTraits, Symptom, paths,
};

use super::Ground;
use super::timeline::{Change, DAY, OLD, STALLED, Timeline};

const FEWEST_COMMITS: usize = 4;
/// An older commit speaks of some other move.
const LONGEST_MOVE: i64 = 4 * 365 * DAY;
/// A commit with this many files brings code from elsewhere: it is an import, a squash or a move.
const BULK: u32 = 50;
const MOVING: &[&str] = &["deprecat", "migrat", "replac", "rewrit", "supersed"];

/// How many lines a file had in a commit, under any of some names.
pub type LinesAt<'a> = &'a dyn Fn(&str, &[&str]) -> Option<usize>;

struct Story<'a> {
    ground: &'a Ground<'a>,
    timeline: &'a Timeline<'a>,
    friction: &'a Friction,
    files: Vec<FileId>,
    /// Oldest first.
    changes: Vec<&'a Change<'a>>,
}

fn told(origin: Origin, narrative: String, commits: &[&Commit]) -> Genealogy {
    let mut commits = commits.to_vec();
    commits.sort_by_key(|it| (it.time, &it.id));
    commits.dedup_by_key(|it| &it.id);
    Genealogy { origin, narrative, key_commits: commits.into_iter().map(CommitSummary::from).collect() }
}

fn date(commit: &Commit) -> String {
    CommitSummary::from(commit).date
}

impl Ground<'_> {
    pub fn genealogy(&self, friction: &Friction, lines_at: LinesAt) -> Genealogy {
        let Some(timeline) = &self.timeline else {
            return told(Origin::Indeterminate, "There is no history to tell.".to_owned(), &[]);
        };
        if friction.symptom == Symptom::StalledMigration {
            return told(Origin::IncompleteMigration, "Both are in use.".to_owned(), &[]);
        }
        let files = self.ids(&friction.files);
        let changes = Vec::from_iter(timeline.touching(&files).into_iter().rev());
        if changes.len() < FEWEST_COMMITS {
            let narrative = format!("It has {}, too few to tell.", count(changes.len(), "ordinary commit"));
            return told(
                Origin::Indeterminate,
                narrative,
                &Vec::from_iter(changes.iter().map(|it| it.commit)),
            );
        }
        let story = Story { ground: self, timeline, friction, files, changes };
        let special = story.migration().or_else(|| story.vestige()).or_else(|| story.marriage());
        special.unwrap_or_else(|| story.growth(lines_at))
    }
}

impl Story<'_> {
    fn migration(&self) -> Option<Genealogy> {
        let structure = &self.ground.structure;
        let is_old = |&&item: &&usize| {
            let own = &structure.items[item];
            let mut words = words_of(&own.name)
                .into_iter()
                .chain(paths::stem(structure.path(own.file)).split(['-', '_']));
            words.any(|it| OLD.contains(&it.to_lowercase().as_str()))
                || own
                    .symbol
                    .is_some_and(|it| structure.facts.symbol(it).traits.contains(SymbolTraits::DEPRECATED))
        };
        let all = self.ground.items_in(&self.files);
        let old = Vec::from_iter(
            all.iter().filter(is_old).copied().filter(|&it| structure.uses_of(it).next().is_some()),
        );
        // One old helper in a large file explains little of it.
        let lines = |items: &[usize]| items.iter().map(|&it| structure.items[it].lines).sum::<usize>();
        let moving = Vec::from_iter(self.changes.iter().map(|it| it.commit).filter(|it| {
            self.timeline.end - it.time <= LONGEST_MOVE
                && MOVING.iter().any(|word| it.subject.to_lowercase().contains(word))
        }));
        let (first, last) = (moving.first()?, moving.last()?);
        let idle = self.timeline.end - last.time;
        (!old.is_empty() && 10 * lines(&old) >= lines(&all) && idle >= STALLED).then(|| {
            let narrative = format!(
                "A move began on {}, and no commit has mentioned one for {}. {} still in use beside the newer code.",
                date(first), count((idle / DAY) as usize, "day"),
                self.ground.some_of(old.iter().copied()) + if old.len() == 1 { " is" } else { " are" }
            );
            told(Origin::IncompleteMigration, narrative, &[first, last])
        })
    }

    /// A file that most of its commits also changed has gone, and it has hardly changed since.
    fn vestige(&self) -> Option<Genealogy> {
        let (history, structure) = (self.timeline.history, &self.ground.structure);
        let own = BTreeSet::from_iter(self.changes.iter().map(|it| &it.commit.id));
        let extension = paths::extension(structure.path(self.files[0]));
        let gone = history.changes.iter().filter(|(path, _)| {
            paths::extension(path) == extension && structure.facts.file_id(path).is_none()
        });
        let shared = gone.map(|(path, commits)| {
            (
                commits.iter().filter(|&&at| own.contains(&history.commits[at as usize].id)).count(),
                path,
                commits,
            )
        });
        let (together, path, commits) =
            shared.max_by_key(|it| it.0).filter(|it| it.0 >= 3 && 2 * it.0 >= own.len())?;
        let removal = &history.commits[*commits.first()? as usize];
        let since = self.changes.iter().filter(|it| it.commit.time > removal.time).count();
        (self.friction.kind == FrictionType::ShallowModules || 4 * since <= own.len()).then(|| {
            let narrative = format!(
                "{together} of its {} also changed `{path}`, which was removed on {}. It has had {since} since.",
                count(own.len(), "commit"), date(removal)
            );
            told(Origin::VestigialStructure, narrative, &[self.changes[0].commit, removal])
        })
    }

    /// Two files had lives of their own until one commit.
    fn marriage(&self) -> Option<Genealogy> {
        let pair = self.files.get(..2)?;
        let own = Vec::from_iter(self.changes.iter().filter(|it| it.among(pair) > 0));
        let (before, after) = own.split_at(own.iter().position(|it| it.among(pair) == 2)?);
        let together = after.iter().filter(|it| it.among(pair) == 2).count();
        let were_apart =
            pair.iter().all(|file| before.iter().filter(|it| it.files.contains(file)).count() >= 3);
        (were_apart && together >= 3 && 2 * together >= after.len()).then(|| {
            let narrative = format!(
                "{} and {} shared none of their first {}. Since {} they have shared {together} of {}.",
                self.ground.file_name(pair[0]),
                self.ground.file_name(pair[1]),
                count(before.len(), "commit"),
                date(after[0].commit),
                after.len()
            );
            told(Origin::ForcedMarriage, narrative, &[after[0].commit])
        })
    }

    fn growth(&self, lines_at: LinesAt) -> Genealogy {
        let (history, structure) = (self.timeline.history, &self.ground.structure);
        let birth = |&file: &FileId| {
            history.changes.get(structure.path(file))?.last().map(|&at| &history.commits[at as usize])
        };
        let (main, name) = (self.files[0], self.ground.file_name(self.files[0]));
        let first = birth(&main).unwrap_or(self.changes[0].commit);
        let names = Vec::from_iter(self.timeline.history.names_of(structure.path(main)));
        let (then, now) = (lines_at(&first.id, &names), structure.facts.file(main).lines as usize);
        let growth = then
            .map(|then| format!(" with {} ({} today)", count(then, "line"), number(now)))
            .unwrap_or_default();
        let were_born_together = self.files.iter().all(|it| birth(it).is_some_and(|it| it.id == first.id));
        let was_whole = were_born_together && then.is_some_and(|then| 2 * then >= now);
        let is_known = first.width < BULK && !history.is_cut_off;
        if was_whole && !is_known {
            let narrative = format!(
                "{name} was there by {}{growth}, and history does not show it being written.",
                date(first)
            );
            return told(Origin::Indeterminate, narrative, &[first]);
        }
        if was_whole {
            let company = if self.files.len() > 1 { ", and the other files in the same commit" } else { "" };
            return told(
                Origin::OriginalSin,
                format!("{name} arrived on {}{growth}{company}.", date(first)),
                &[first],
            );
        }
        let authors = BTreeSet::from_iter(self.changes.iter().map(|it| &it.commit.author)).len();
        let narrative = format!(
            "{name} began on {}{growth}. {} by {} have changed {} since.",
            date(first),
            count(self.changes.len(), "commit"),
            count(authors, "author"),
            if self.files.len() > 1 { "these files" } else { "it" }
        );
        let widest = self
            .changes
            .iter()
            .max_by_key(|it| (it.among(&self.files), it.files.len()))
            .filter(|it| it.among(&self.files) > 1);
        let last_fix = self.changes.iter().rfind(|it| it.commit.is_bug_fix());
        told(
            Origin::Accretion,
            narrative,
            &Vec::from_iter(
                [first].into_iter().chain(widest.into_iter().chain(last_fix).map(|it| it.commit)),
            ),
        )
    }
}
