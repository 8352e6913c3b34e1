//! The Markdown of a plan: its steps, its backlog and its sections. Offsets are into the whole text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::outline::{Outline, Owner};

#[derive(Debug, Default)]
pub struct Body {
    pub boxes: Vec<Checkbox>,
    pub rows: Vec<Row>,
    pub headings: Vec<Heading>,
}

#[derive(Debug)]
pub struct Checkbox {
    /// Of the character between its brackets.
    pub at: usize,
    pub is_open: bool,
    pub owner: Owner,
}

impl Checkbox {
    pub fn is_step_of(&self, task: &str) -> bool {
        matches!(&self.owner, Owner::Task(id) if id == task)
    }
}

#[derive(Debug)]
pub struct Heading {
    pub text: String,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Done,
    Blocked,
    Now,
    Later,
}

const LABELS: &[(&str, Label)] = &[
    ("DONE", Label::Done),
    ("CLOSED", Label::Done),
    ("BLOCKED", Label::Blocked),
    ("LATER", Label::Later),
    ("NOW", Label::Now),
];

/// A table row or a list item under a heading that speaks of a backlog or of follow-ups.
#[derive(Debug)]
pub struct Row {
    /// Without its box and its label.
    pub text: String,
    /// Of its own text, without the items inside it.
    pub span: Range<usize>,
    /// Its own, or that of its heading.
    pub label: Option<Label>,
}

/// The label of some text, and where. One that stands apart from the words outweighs one among them, where DONE
/// and CLOSED are only words.
pub fn label_in(text: &str) -> Option<(Label, Range<usize>)> {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let all = LABELS
        .iter()
        .flat_map(|&(word, label)| text.match_indices(word).map(move |(at, _)| (label, at..at + word.len())));
    let all = Vec::from_iter(all.filter(|(_, at)| {
        !text[..at.start].ends_with(is_letter) && !text[at.end..].starts_with(|it| is_letter(it) || it == '(')
    }));
    let is_apart = |at: &Range<usize>| {
        let (before, after) =
            (text[..at.start].trim_end_matches([' ', '*']), text[at.end..].trim_start_matches([' ', '*']));
        let is_first = !before.replace("[x]", "").contains(char::is_alphabetic);
        is_first
            || !before.ends_with(|it| is_letter(it) || "`'\"".contains(it)) && !after.starts_with(is_letter)
    };
    let among_words = || all.iter().filter(|it| it.0 != Label::Done).min_by_key(|it| it.1.start);
    all.iter().find(|it| is_apart(&it.1)).or_else(among_words).cloned()
}

/// The rows of a page of notes, under any heading. Plain text has one on each line. Beside lists and tables, a line
/// is one if it has a label or names a file.
pub fn all_rows(text: &str) -> Vec<Row> {
    let mut rows = scan(text, 0, &[], true).rows;
    let (is_plain, mut is_fenced, mut end) = (rows.is_empty(), false, 0);
    let is_file = |word: &str| {
        let word = word.trim_end_matches(|it: char| it.is_ascii_punctuation());
        word.rsplit_once('.').is_some_and(|it| it.0.len() > 2 && it.1.starts_with(char::is_lowercase))
    };
    for line in text.split_inclusive('\n') {
        let span = end..end + line.len();
        (end, is_fenced) = (span.end, is_fenced ^ line.trim_start().starts_with("```"));
        let is_taken = rows.iter().any(|it| it.span.start < span.end && span.start < it.span.end);
        let is_note = is_plain || label_in(line).is_some() || line.split_whitespace().any(is_file);
        if is_note
            && !is_taken
            && !is_fenced
            && !["#", "```", "|"].iter().any(|it| line.trim_start().starts_with(it))
        {
            rows.push(row(text, span, None));
        }
    }
    rows
}

/// The body starts at `start`.
pub fn read(text: &str, start: usize, ids: &[&str]) -> Body {
    scan(text, start, ids, false)
}

fn scan(text: &str, start: usize, ids: &[&str], is_all_backlog: bool) -> Body {
    let mut body = Body::default();
    let (mut outline, mut heading_label) = (Outline::new(ids), None);
    let (mut is_in_heading, mut depth) = (false, 0);
    let options = Options::ENABLE_TASKLISTS | Options::ENABLE_TABLES;
    for (event, span) in Parser::new_ext(&text[start..], options).into_offset_iter() {
        let span = start + span.start..start + span.end;
        match event {
            Event::Start(Tag::Heading { .. }) => {
                is_in_heading = true;
                body.headings.push(Heading { text: String::new(), span });
            }
            Event::Text(words) | Event::Code(words) if is_in_heading => {
                body.headings.last_mut().into_iter().for_each(|it| it.text.push_str(&words));
            }
            Event::End(TagEnd::Heading(level)) => {
                let title = body.headings.last().map_or("", |it| &it.text);
                (is_in_heading, heading_label) = (false, label_in(title).map(|it| it.0));
                outline.enter(level, title);
            }
            Event::TaskListMarker(is_ticked) => {
                let at = span.start + text[span].find('[').unwrap_or(0) + 1;
                let has_label =
                    outline.is_in_backlog() && body.rows.last().is_some_and(|it| it.label.is_some());
                let owner = if has_label { Owner::Nobody } else { outline.owner() };
                body.boxes.push(Checkbox { at, is_open: !is_ticked, owner });
            }
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Item | Tag::TableRow)
                if (is_all_backlog || outline.is_in_backlog()) && depth <= 1 =>
            {
                body.rows.push(row(text, span, heading_label));
            }
            _ => {}
        }
    }
    body.boxes.iter_mut().for_each(|it| outline.settle(&mut it.owner));
    body
}

fn row(text: &str, span: Range<usize>, usual: Option<Label>) -> Row {
    let goes_on =
        |line: &&str| line.trim_start().starts_with(|it: char| it.is_alphabetic() || "`(".contains(it));
    let mut lines = text[span.clone()].split_inclusive('\n');
    let length = lines.next().into_iter().chain(lines.take_while(goes_on)).map(str::len).sum::<usize>();
    let span = span.start..span.start + length;
    let mut own = text[span.clone()].trim().to_owned();
    let label = label_in(&own);
    label.iter().for_each(|(_, at)| own.replace_range(at.clone(), ""));
    let is_bullet = |it: &str| {
        ["-", "*", "+"].contains(&it)
            || it.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let own = own
        .split_once(char::is_whitespace)
        .filter(|it| is_bullet(it.0))
        .map_or(own.as_str(), |it| it.1.trim());
    let is_done = ["[x]", "[X]", "~~"].iter().any(|it| own.starts_with(it))
        || own.split('|').any(|it| it.trim().eq_ignore_ascii_case("done"));
    let own = own.trim_start_matches("[ ]").replace("****", "").replace("[]", "").replace(" ()", "");
    let cells = own.split('|').map(|it| {
        it.trim_matches(|it: char| it.is_whitespace() || ":—–·".contains(it)).trim_start_matches("- ")
    });
    let cells = Vec::from_iter(cells.filter(|it| it.contains(char::is_alphabetic)));
    let text = Vec::from_iter(cells.join(" · ").split_whitespace()).join(" ");
    Row { text, span, label: if is_done { Some(Label::Done) } else { label.map(|it| it.0).or(usual) } }
}
