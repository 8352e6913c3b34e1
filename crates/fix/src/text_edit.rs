//! Cuts text the way a person would: with the commas, lines and emptied blocks that go with each piece.

use arrears_ir::edit::{Group, Separator, Span, TextEdit};

const SPACE: [char; 2] = [' ', '\t'];

/// `comment` starts a comment that runs to the end of its line.
pub fn carry_out(text: &str, groups: &[Group], mut edits: Vec<TextEdit>, comment: &str) -> String {
    let is_cut =
        |edits: &[TextEdit], span: &Span| edits.iter().any(|it| it.with.is_empty() && holds(&it.span, span));
    // An emptied group can empty the one around it.
    let mut open: Vec<_> = groups.iter().filter(|it| !it.items.is_empty()).collect();
    let mut before = usize::MAX;
    while std::mem::replace(&mut before, open.len()) > open.len() {
        open.retain(|group| {
            let is_emptied = group.items.iter().all(|item| is_cut(&edits, item));
            edits.extend(group.when_empty.clone().filter(|_| is_emptied));
            !is_emptied
        });
    }
    let edits = outermost(edits);
    let layout = Layout { text, comment };
    let commas = groups.iter().flat_map(|group| layout.commas(group, &edits));
    let (cuts, replacements): (Vec<_>, Vec<_>) =
        edits.iter().cloned().chain(commas.map(TextEdit::cut)).partition(|it| it.with.is_empty());

    let cuts = layout
        .merged(cuts.into_iter().map(|it| it.span).collect(), |gap| is_blank(gap) && !gap.contains('\n'));
    let (lines, pieces): (Vec<_>, Vec<_>) = cuts.into_iter().partition(|it| layout.whole_lines(it).is_some());
    let lines = layout.merged(lines.iter().filter_map(|it| layout.whole_lines(it)).collect(), str::is_empty);
    let runs = lines.chunk_by(|one, next| is_blank(&text[one.end..next.start]));
    let cuts = runs
        .flat_map(|run| layout.with_blank_lines(run))
        .chain(pieces.into_iter().map(|it| layout.inline(it)));

    let mut all: Vec<_> = cuts.map(TextEdit::cut).chain(replacements).collect();
    all.sort_by_key(|it| it.span.start);
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for TextEdit { span, with } in all {
        edited.extend([&text[done..span.start.max(done)], &with]);
        done = done.max(span.end);
    }
    edited + &text[done..]
}

fn holds(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// Of two splices with one span, the later stands.
fn outermost(mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    edits.reverse();
    edits.sort_by_key(|it| (it.span.start, std::cmp::Reverse(it.span.end)));
    edits.dedup_by(|inner, outer| holds(&outer.span, &inner.span));
    edits
}

struct Layout<'a> {
    text: &'a str,
    comment: &'a str,
}

impl Layout<'_> {
    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |it| it + 1)
    }

    /// Past the line break.
    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |it| at + it + 1)
    }

    fn past_spaces(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(SPACE).len()
    }

    /// The comma after an item, which a comment may stand before.
    fn comma_after(&self, mut at: usize) -> Option<Span> {
        loop {
            let rest = self.text[at..].trim_start();
            at = self.text.len() - rest.len();
            at = match rest {
                _ if rest.starts_with(',') => return Some(at..at + 1),
                _ if rest.starts_with("/*") => at + rest.find("*/")? + 2,
                _ if rest.starts_with(self.comment) => self.line_end(at),
                _ => return None,
            };
        }
    }

    /// What else has to go from a list that has lost items.
    fn commas(&self, group: &Group, edits: &[TextEdit]) -> Vec<Span> {
        let (Some(first), Some(last)) = (group.items.first(), group.items.last()) else { return Vec::new() };
        let covering = |item: &Span| edits.iter().find(|it| holds(&it.span, item));
        let is_gone = group.items.len() > 1 && covering(&(first.start..last.end)).is_some();
        if group.separator == Separator::None || is_gone {
            return Vec::new();
        }
        let (cut, kept): (Vec<_>, Vec<_>) = group.items.iter().partition(|it| covering(it).is_some());
        if let (Separator::CommaInBraces(braces), [only], [_, ..]) = (&group.separator, &kept[..], &cut[..]) {
            return vec![braces.start..only.start, only.end..braces.end];
        }
        let mut spans: Vec<_> = cut.iter().filter_map(|it| self.comma_after(it.end)).collect();
        let needs_comma = group.separator == Separator::TupleComma && kept.len() == 1;
        if let (Some(survivor), Some(tail), None) = (kept.last(), covering(last), self.comma_after(last.end))
            && let Some(comma) = self.comma_after(survivor.end)
        {
            let start = if needs_comma { comma.end } else { comma.start };
            // What closes the list on the last item's line moves up, unless it would land in a comment.
            let can_move_up =
                !self.text[comma.end..self.line_end(comma.end).min(tail.span.start)].contains(self.comment);
            spans.push(match self.whole_lines(&tail.span) {
                None if can_move_up => start..tail.span.end,
                _ => start..comma.end,
            });
        }
        spans.retain(|it| !it.is_empty());
        spans
    }

    fn merged(&self, mut spans: Vec<Span>, bridges: impl Fn(&str) -> bool) -> Vec<Span> {
        spans.sort_by_key(|it| it.start);
        spans.dedup_by(|next, run| {
            let joins = next.start <= run.end || bridges(&self.text[run.end..next.start]);
            run.end = if joins { run.end.max(next.end) } else { run.end };
            joins
        });
        spans
    }

    /// The lines of a span, if nothing else stands on them but a comment at the end.
    fn whole_lines(&self, span: &Span) -> Option<Span> {
        let lines = self.line_start(span.start)..self.line_end(span.end);
        let after = self.text[span.end..lines.end].trim();
        let is_comment = after.starts_with(self.comment)
            || after
                .strip_prefix("/*")
                .is_some_and(|rest| rest.find("*/").is_some_and(|end| end + 2 == rest.len()));
        (is_blank(&self.text[lines.start..span.start]) && (after.is_empty() || is_comment)).then_some(lines)
    }

    /// Of the gaps around and between some lines, one stays: that at the edge of a block, or else the widest.
    fn with_blank_lines(&self, run: &[Span]) -> Vec<Span> {
        let lines = run[0].start..run[run.len() - 1].end;
        let (before, after) = (self.text[..lines.start].trim_end(), self.text[lines.end..].trim_start());
        let top = if before.is_empty() { 0 } else { self.line_end(before.len()) };
        let bottom = self.line_start(self.text.len() - after.len()).max(lines.end);
        let between = run.windows(2).map(|pair| pair[0].end..pair[1].start);
        let gaps = std::iter::once(top..lines.start).chain(between).chain(std::iter::once(lines.end..bottom));
        // Where no bracket marks the edge of a block, the indent does.
        let indent = |at: usize| self.past_spaces(self.line_start(at)) - self.line_start(at);
        let kept = match () {
            _ if after.is_empty() => self.text.len()..self.text.len(),
            _ if after.starts_with(['}', ')', ']']) || after.starts_with("</") => lines.end..bottom,
            _ if before.is_empty() || before.ends_with(['{', '(', '[', ':']) => top..lines.start,
            _ if after.split_whitespace().next() == Some("end") => lines.end..bottom,
            _ if indent(before.len()) < indent(lines.start) => top..lines.start,
            _ => gaps.max_by_key(|gap| self.text[gap.clone()].matches('\n').count()).unwrap_or(top..top),
        };
        vec![top..kept.start, kept.end..bottom.max(kept.end)]
    }

    /// Leaves one of the two spaces around a piece of a line.
    fn inline(&self, piece: Span) -> Span {
        let (before, end) = (&self.text[..piece.start], self.past_spaces(piece.end));
        let is_first = is_blank(&before[self.line_start(piece.start)..]);
        match () {
            _ if is_first || before.ends_with(['(', '[', '{']) => piece.start..end,
            _ if end > piece.end || self.text[end..].starts_with(['\r', '\n', ')', ']']) => {
                before.trim_end_matches(SPACE).len()..piece.end
            }
            _ => piece,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The items are the capital letters, and `X` and `Y` are cut.
    fn without_xy(text: &str, separator: Separator) -> String {
        let spans = |pattern: fn(char) -> bool| text.match_indices(pattern).map(|(at, _)| at..at + 1);
        let group = Group { separator, ..Group::list(spans(char::is_uppercase)) };
        carry_out(text, &[group], spans(|it| matches!(it, 'X' | 'Y')).map(TextEdit::cut).collect(), "//")
    }

    #[test]
    fn a_list_keeps_its_style() {
        let cases = [
            ("{ X, A }", "{ A }"),
            ("{A, X, Y}", "{A}"),
            ("[X, A, Y, B]", "[A, B]"),
            ("{\n  A,\n  X,\n}", "{\n  A,\n}"),
            ("{\r\n  A, // a\r\n  X // x\r\n}", "{\r\n  A // a\r\n}"),
            ("{\n  A,\n  X,\n  Y;\n}", "{\n  A;\n}"),
            ("{\n  A, // a\n  X;\n}", "{\n  A // a\n  ;\n}"),
            ("{\n  A, X,\n  Y, B,\n}", "{\n  A,\n  B,\n}"),
        ];
        for (before, after) in cases {
            assert_eq!(without_xy(before, Separator::Comma), after);
        }
        assert_eq!(without_xy("(A, X)", Separator::TupleComma), "(A,)");
        assert_eq!(without_xy("a::{X, A};", Separator::CommaInBraces(3..9)), "a::A;");
    }

    #[test]
    fn blank_lines_do_not_pile_up() {
        let cases = [
            ("A\n\nX\n\nY\n\n\nB\n", "A\n\n\nB\n"),
            ("X\n\nA\n\nY\n", "A\n"),
            ("{\n  X\n\n  A\n\n  Y\n}\n", "{\n  A\n}\n"),
            ("A\n\nX\nB", "A\n\nB"),
            ("A\nX\n\nY\nB", "A\n\nB"),
        ];
        for (before, after) in cases {
            assert_eq!(without_xy(before, Separator::None), after);
        }
    }
}
