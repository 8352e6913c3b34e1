//! The stretches of a text whose bytes are all of one class.

use std::ops::Range;

/// A set of bytes.
pub struct ByteClass([bool; 256]);

impl ByteClass {
    /// The ASCII letters and digits, and some others.
    pub const fn alphanumeric_and(others: &[u8]) -> Self {
        let (mut class, mut at) = ([false; 256], 0);
        while at < class.len() {
            class[at] = (at as u8).is_ascii_alphanumeric();
            at += 1;
        }
        at = 0;
        while at < others.len() {
            class[others[at] as usize] = true;
            at += 1;
        }
        Self(class)
    }

    /// These, and every byte of a character that is not ASCII.
    pub const fn and_not_ascii(mut self) -> Self {
        let mut at = 0x80;
        while at < self.0.len() {
            self.0[at] = true;
            at += 1;
        }
        self
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// It finds the ends of all runs in 64 bytes at once. A loop over bytes would guess wrong at each end.
    #[inline]
    pub fn runs<'t>(&'t self, text: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
        let mut blocks = text.as_bytes().chunks(64).enumerate();
        let (mut base, mut changes, mut carry) = (0, 0_u64, 0);
        let mut next_change = move || {
            while changes == 0 {
                let (index, block) = blocks.next()?;
                let members = self.mask(block);
                (base, changes, carry) = (index * 64, members ^ (members << 1 | carry), members >> 63);
            }
            let at = base + changes.trailing_zeros() as usize;
            changes &= changes - 1;
            Some(at)
        };
        std::iter::from_fn(move || Some(next_change()?..next_change().unwrap_or(text.len())))
    }

    fn mask(&self, block: &[u8]) -> u64 {
        let bits = |bytes: &[u8]| {
            bytes.iter().enumerate().fold(0, |all, (at, &it)| all | u64::from(self.has(it)) << at)
        };
        // With a length that is known, the loop is unrolled.
        <&[u8; 64]>::try_from(block).map_or_else(|_| bits(block), |whole| bits(whole))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_the_same_wherever_a_block_ends() {
        let class = ByteClass::alphanumeric_and(b"_").and_not_ascii();
        for (gap, length) in [0, 1, 63, 64, 65].into_iter().flat_map(|gap| (1..140).map(move |it| (gap, it)))
        {
            let text = format!("{}{} é_1.{}", " ".repeat(gap), "a".repeat(length), "b".repeat(length));
            let expected = Vec::from_iter(text.split([' ', '.']).filter(|it| !it.is_empty()));
            assert_eq!(Vec::from_iter(class.runs(&text).map(|it| &text[it])), expected);
        }
    }
}
