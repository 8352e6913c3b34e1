//! Which commits changed some lines, by carrying them back through the versions of their file.
//!
//! The log has already named each version, so git is asked only for their contents.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use arrears_git::GitError;
use arrears_model::{History, Lexeme, Lineage, Revision};
use arrears_vfs::Snapshot;
use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::Past;
use crate::Cache;

/// The old versions of one file may take this many bytes, which bounds the time for a huge one.
const MOST_BYTES: usize = 4 << 20;
/// Files are read together, by one git, up to about this size.
const BATCH_BYTES: usize = 2 << 20;

/// Lines of a file as it was analysed. They count from 1 and include both ends.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub file: &'a str,
    pub start_line: u32,
    pub end_line: u32,
}

/// The regions of one file, with the commits to search.
struct Task<'a> {
    text: String,
    /// Each by its position among all that were asked for.
    regions: Vec<(usize, Region<'a>)>,
    /// The object for the newest commit's version.
    head: String,
    changes: Vec<(u32, &'a [String; 2])>,
    /// The oldest commit that the changes cover.
    end: u32,
}

impl Past<'_> {
    /// One for each region. Only the newest `most` changes of each file are searched.
    pub fn lineages(
        &self,
        history: &History,
        regions: &[Region],
        present: &Snapshot,
        most: usize,
        cache: &Cache,
    ) -> Result<Vec<Lineage>, GitError> {
        let mut by_file = BTreeMap::<&str, Vec<_>>::new();
        regions.iter().enumerate().for_each(|(at, &it)| by_file.entry(it.file).or_default().push((at, it)));
        let files = by_file.into_iter().filter(|it| !it.0.contains('\n'));
        let tasks = files
            .filter_map(|(file, regions)| Some(self.task(history, present.read_text(file)?, regions, most)));
        let (mut batches, mut size) = (Vec::<Vec<Task>>::new(), BATCH_BYTES);
        for task in tasks {
            if size >= BATCH_BYTES {
                batches.push(Vec::new());
                size = 0;
            }
            size += task.text.len() * (task.changes.len() + 1);
            batches.last_mut().expect("one was just added").push(task);
        }
        let trace = |batch: &Vec<Task>| {
            let each = batch.iter().map(|it| {
                let lines =
                    Vec::from_iter(it.regions.iter().map(|(at, it)| (at, it.start_line, it.end_line)));
                (&it.head, it.changes.len(), it.end, xxhash_rust::xxh3::xxh3_64(it.text.as_bytes()), lines)
            });
            let detail = postcard::to_stdvec(&Vec::from_iter(each)).unwrap_or_default();
            cache.remember(&self.key("lineages", &detail), || self.trace(batch))
        };
        let mut all = vec![Lineage::default(); regions.len()];
        for (at, lineage) in
            batches.par_iter().map(trace).collect::<Result<Vec<_>, _>>()?.into_iter().flatten()
        {
            all[at] = lineage;
        }
        Ok(all)
    }

    fn task<'a>(
        &self,
        history: &'a History,
        text: String,
        regions: Vec<(usize, Region<'a>)>,
        most: usize,
    ) -> Task<'a> {
        let file = regions[0].1.file;
        let commits = history.changes.get(file).into_iter().flatten().copied();
        let mut changes = Vec::from_iter(commits.zip(history.objects.get(file).into_iter().flatten()));
        let most = most.min(MOST_BYTES / text.len().max(1)).max(1);
        let end = changes.get(most).map_or(history.commits.len() as u32, |it| it.0).saturating_sub(1);
        changes.truncate(most);
        Task { head: format!("{}:{file}", self.head), text, regions, changes, end }
    }

    fn trace(&self, batch: &[Task]) -> Result<Vec<(usize, Lineage)>, GitError> {
        let objects = batch.iter().flat_map(|it| it.changes.iter().flat_map(|it| it.1).chain([&it.head]));
        let mut objects = Vec::from_iter(objects.map(String::as_str));
        let mut seen = rustc_hash::FxHashSet::default();
        objects.retain(|it| seen.insert(*it));
        let (bytes, places) = self.git.contents(&objects)?;
        let found = objects.into_iter().zip(places).filter_map(|(id, place)| Some((id, &bytes[place?])));
        let contents = FxHashMap::from_iter(found);
        Ok(batch.iter().flat_map(|task| task.trace(&contents)).collect())
    }
}

/// Where each region stands in one version of its file, unless that version lacks it.
type Places = Vec<Option<Range<usize>>>;

impl Task<'_> {
    fn trace(&self, contents: &FxHashMap<&str, &[u8]>) -> Vec<(usize, Lineage)> {
        let Some(&head) = contents.get(self.head.as_str()) else { return Vec::new() };
        let starts = line_starts(self.text.as_bytes());
        let present = self.regions.iter().map(|(_, it)| {
            Some(
                *starts.get(it.start_line.max(1) as usize - 1)?
                    ..*starts.get(it.end_line as usize).or(starts.last())?,
            )
        });
        let mut newest = (head, carry(self.text.as_bytes(), &present.collect(), head));
        let start = |it: &Option<_>| Lineage { since: it.as_ref().map(|_| self.end), revisions: Vec::new() };
        let mut lineages = Vec::from_iter(newest.1.iter().map(start));
        let mut known = FxHashMap::<&str, Places>::default();
        for &(commit, [old, new]) in &self.changes {
            let Some(&after) = contents.get(new.as_str()) else { continue };
            // A merge makes versions that no commit of the log has.
            let later = known.remove(new.as_str()).unwrap_or_else(|| carry(newest.0, &newest.1, after));
            // Before the file was added, or where a partial clone ends, there is nothing.
            let before = contents.get(old.as_str()).copied().unwrap_or_default();
            let earlier = carry(after, &later, before);
            for ((lineage, later), earlier) in lineages.iter_mut().zip(&later).zip(&earlier) {
                let (Some(later), Some(earlier)) = (later, earlier) else {
                    lineage.since = later.as_ref().map(|_| commit).or(lineage.since);
                    continue;
                };
                if before[earlier.clone()] != after[later.clone()] {
                    let [before, after] =
                        [&before[earlier.clone()], &after[later.clone()]].map(String::from_utf8_lossy);
                    if Lexeme::all(&before) != Lexeme::all(&after) {
                        lineage.revisions.push(Revision {
                            commit,
                            before: before.into(),
                            after: after.into(),
                        });
                    }
                }
            }
            // A branch that began before some region was written must not make the search forget that region.
            if later.iter().flatten().count() >= newest.1.iter().flatten().count() {
                newest = (before, earlier.clone());
            }
            known.insert(old, earlier);
        }
        self.regions.iter().map(|it| it.0).zip(lineages).collect()
    }
}

/// With the end of the text as the last.
fn line_starts(text: &[u8]) -> Vec<usize> {
    let mut starts = Vec::from_iter([0].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|it| it + 1)));
    starts.extend((starts.last() != Some(&text.len())).then_some(text.len()));
    starts
}

/// Where the places of one version are in another.
fn carry(from: &[u8], places: &Places, to: &[u8]) -> Places {
    if from == to {
        return places.clone();
    }
    let alignment = OnceCell::new();
    let one = |place: &Range<usize>| {
        // Most commits leave a region alone, and a search is far quicker than a diff.
        let finder = memmem::Finder::new(&from[place.clone()]);
        let only = |text| {
            let mut found = finder.find_iter(text);
            found.next().filter(|_| found.next().is_none())
        };
        let unchanged = only(to).filter(|_| only(from).is_some()).map(|at| at..at + place.len());
        unchanged.or_else(|| alignment.get_or_init(|| Alignment::new(from, to)).carry(place))
    };
    places.iter().map(|it| one(it.as_ref().filter(|_| !to.is_empty())?)).collect()
}

/// The lines that two versions share, whatever their indentation.
struct Alignment<'a> {
    starts: [Vec<usize>; 2],
    lines: Vec<&'a [u8]>,
    steps: Vec<DiffOp>,
}

impl<'a> Alignment<'a> {
    fn new(from: &'a [u8], to: &'a [u8]) -> Self {
        let starts = [from, to].map(line_starts);
        let [lines, others] = [(from, &starts[0]), (to, &starts[1])].map(|(text, starts)| {
            Vec::from_iter(starts.windows(2).map(|it| text[it[0]..it[1]].trim_ascii()))
        });
        Self { steps: capture_diff_slices(Algorithm::Myers, &lines, &others), starts, lines }
    }

    /// `None` if so few of its lines are in the other version that it was written anew.
    fn carry(&self, place: &Range<usize>) -> Option<Range<usize>> {
        let [start, end] = [place.start, place.end].map(|at| self.starts[0].partition_point(|&it| it < at));
        let worded = |lines: Range<usize>| {
            self.lines[lines].iter().filter(|it| it.iter().any(u8::is_ascii_alphanumeric)).count()
        };
        let (mut shared, mut found) = (0, None::<Range<usize>>);
        for (tag, ours, theirs) in self.steps.iter().map(DiffOp::as_tag_tuple) {
            let common = ours.start.max(start)..ours.end.min(end);
            let is_paired = tag == DiffTag::Equal || (tag == DiffTag::Replace && ours.len() == theirs.len());
            let counterpart = match () {
                _ if common.is_empty() => continue,
                _ if is_paired => {
                    theirs.start + (common.start - ours.start)..theirs.start + (common.end - ours.start)
                }
                _ if common == ours => theirs,
                _ => continue,
            };
            shared += if tag == DiffTag::Equal { worded(common) } else { 0 };
            found = Some(found.map_or(counterpart.start, |it| it.start)..counterpart.end);
        }
        let lines = found.filter(|it| !it.is_empty() && shared > 0 && shared * 3 >= worded(start..end))?;
        Some(self.starts[1][lines.start]..self.starts[1][lines.end])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOTAL: &str = "def total(a):\n    b = a + 1\n    return b\n";

    fn carried<'a>(from: &str, to: &'a str) -> Option<&'a str> {
        let start = from.rfind(TOTAL).unwrap();
        let places = carry(from.as_bytes(), &vec![Some(start..start + TOTAL.len())], to.as_bytes());
        places[0].clone().map(|it| &to[it])
    }

    #[test]
    fn a_region_is_found_where_it_moved_or_changed() {
        let (from, older) = (format!("x = 1\n{TOTAL}y = 2\n"), TOTAL.replace('+', "-"));
        assert_eq!(carried(&from, &format!("y = 2\nx = 1\n{TOTAL}")), Some(TOTAL));
        assert_eq!(carried(&from, &format!("x = 1\n{older}y = 2\n")), Some(&*older));
        assert_eq!(carried(&from, "x = 1\ny = 2\n"), None);
    }

    #[test]
    fn a_new_copy_is_not_taken_for_the_old_one() {
        assert_eq!(carried(&format!("{TOTAL}x = 1\n{TOTAL}"), &format!("{TOTAL}x = 1\n")), None);
    }
}
