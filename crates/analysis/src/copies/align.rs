//! Lining two fragments up: by lines first, so that an extra statement shows as whole lines, and then by
//! tokens, so that layout does not matter.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Fragment, Index};

/// Positions among the tokens of the two fragments.
#[derive(Default)]
pub struct Alignment {
    /// Tokens with the same key.
    pub pairs: Vec<(usize, usize)>,
    pub edits: Vec<[Range<usize>; 2]>,
}

impl Index<'_> {
    pub(super) fn align(&self, fragments: [&Fragment; 2]) -> Alignment {
        let keys = fragments.map(|it| self.keys(it));
        let mut alignment = Alignment::default();
        if keys[0] == keys[1] {
            alignment.pairs.extend((0..keys[0].len()).map(|position| (position, position)));
            return alignment;
        }
        let starts = fragments.map(|it| self.line_starts(it));
        let lines =
            [0, 1].map(|side| Vec::from_iter(starts[side].windows(2).map(|it| &keys[side][it[0]..it[1]])));
        for (tag, old, new) in
            capture_diff_slices(Algorithm::Myers, &lines[0], &lines[1]).iter().map(|it| it.as_tag_tuple())
        {
            let (old, new) =
                (starts[0][old.start]..starts[0][old.end], starts[1][new.start]..starts[1][new.end]);
            match tag {
                DiffTag::Equal => alignment.pairs.extend(old.zip(new)),
                _ => alignment.refine(keys, old, new),
            }
        }
        alignment
    }

    /// Where each line starts, and where the last one ends.
    fn line_starts(&self, fragment: &Fragment) -> Vec<usize> {
        let tokens = self.tokens(fragment);
        let starts = (0..tokens.len()).filter(|&it| it == 0 || tokens[it].line != tokens[it - 1].line);
        starts.chain([tokens.len()]).collect()
    }
}

impl Alignment {
    fn refine(&mut self, keys: [&[u32]; 2], old: Range<usize>, new: Range<usize>) {
        let within = capture_diff_slices(Algorithm::Myers, &keys[0][old.clone()], &keys[1][new.clone()]);
        for (tag, ours, theirs) in within.iter().map(|it| it.as_tag_tuple()) {
            let (ours, theirs) = (
                old.start + ours.start..old.start + ours.end,
                new.start + theirs.start..new.start + theirs.end,
            );
            match tag {
                DiffTag::Equal => self.pairs.extend(ours.zip(theirs)),
                _ => self.edits.push([ours, theirs]),
            }
        }
    }
}
