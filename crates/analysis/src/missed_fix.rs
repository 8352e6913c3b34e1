//! Whether a fix that one copy got would apply to another as it stands.

use std::ops::Range;

use arrears_model::{Commit, Lexeme, Revision};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

/// A wider commit is a migration, whose edits depend on each other.
const WIDEST: u32 = 10;
/// Besides the words that mark a bug fix anywhere.
const REPAIRS: &[&str] =
    &["avoid", "closes", "correct", "crash", "guard", "handle", "prevent", "resolve", "resolves"];
const TIDYING: &[&str] = &[
    "clippy",
    "docs",
    "eslint",
    "formatting",
    "lint",
    "linter",
    "linting",
    "style",
    "typo",
    "typos",
    "warning",
    "warnings",
];
const KEYWORDS: &[&str] = &[
    "and", "break", "const", "continue", "else", "false", "if", "in", "is", "let", "new", "nil", "not",
    "null", "or", "raise", "return", "throw", "true",
];
/// How many lexemes on each side of a change the other copy has to share.
const CONTEXT: usize = 3;

/// What a commit changed in one copy.
pub struct Fix<'a> {
    before: Vec<Lexeme<'a>>,
    after: Vec<Lexeme<'a>>,
    /// Each as a range in both.
    hunks: Vec<[Range<usize>; 2]>,
}

impl<'a> Fix<'a> {
    /// `None` if it mended no behaviour.
    pub fn new(commit: &Commit, revision: &'a Revision, is_a_function: bool) -> Option<Self> {
        let words =
            Vec::from_iter(commit.subject.split(|it: char| !it.is_alphanumeric()).map(str::to_lowercase));
        let says = |list: &[&str]| words.iter().any(|it| list.contains(&it.as_str()));
        (commit.width <= WIDEST && (commit.is_bug_fix() || says(REPAIRS)) && !says(TIDYING)).then_some(())?;
        let [before, after] = [&revision.before, &revision.after].map(|it| Lexeme::all(it));
        let steps = steps(&before, &after).into_iter().map(|it| it.as_tag_tuple());
        let hunks = steps.filter(|it| it.0 != DiffTag::Equal).map(|it| [it.1, it.2]).collect();
        let fix = Self { before, after, hunks };
        // Code with another start was made out of what stood there, or was taken for it.
        let is_the_same_code = fix.hunks.first().is_some_and(|it| it[0].start > 0);
        let is_idle = fix.hunks.iter().all(|it| fix.is_cosmetic(it))
            || fix.swaps_words()
            || is_a_function && is_the_same_code && fix.changes_the_signature();
        (is_the_same_code && !is_idle && !only_forwards(&fix.before) && !edits_a_list(revision))
            .then_some(fix)
    }

    /// The lexemes that it took out or put in.
    pub fn changed(&self) -> impl Iterator<Item = Lexeme<'a>> {
        self.hunks
            .iter()
            .flat_map(|[old, new]| self.before[old.clone()].iter().chain(&self.after[new.clone()]))
            .copied()
    }

    /// Whether it only adds code, and more than a jump such as `continue`.
    pub fn adds_a_step(&self) -> bool {
        self.hunks.iter().all(|it| it[0].is_empty()) && self.changed().any(|it| is_a_name(&it))
    }

    /// Whether it only adds code, with a test of a value that was there already.
    pub fn adds_a_guard(&self) -> bool {
        let added = || self.hunks.iter().flat_map(|it| it[1].clone());
        let is_test =
            |at: usize| matches!(self.after[at], Lexeme::Word("if" | "and") | Lexeme::Sign('&' | '?'));
        let is_known = |at: usize| {
            is_variable(&self.after, at)
                && is_a_name(&self.after[at])
                && self.before.contains(&self.after[at])
        };
        self.adds_a_step() && added().any(is_test) && added().any(is_known)
    }

    /// Whether some code has all that the fix replaced, under whatever names for its variables.
    pub fn applies_to(&self, code: &str) -> bool {
        self.hunks.iter().all(shared_with(&self.before, code, 0))
    }

    /// Whether some code has any of what the fix made.
    pub fn is_in(&self, code: &str) -> bool {
        self.hunks.iter().any(shared_with(&self.after, code, 1))
    }

    /// Whether some code makes a call that the fix brought in, and so has it in other words.
    pub fn is_matched_by(&self, code: &str) -> bool {
        let called = self.after.windows(2).filter(|it| it[1] == Lexeme::Sign('(')).map(|it| it[0]);
        let is_new = |it: &Lexeme| is_a_name(it) && !self.before.contains(it);
        let other = Lexeme::all(code);
        called.filter(is_new).any(|it| other.contains(&it))
    }

    /// It only puts names or strings for others. That renames something, or mends a slip that was made in copying.
    fn swaps_words(&self) -> bool {
        let is_one =
            |it: &[Lexeme]| matches!(it, [only] if is_a_name(only) || matches!(only, Lexeme::Text(_)));
        self.hunks
            .iter()
            .all(|[old, new]| is_one(&self.before[old.clone()]) && is_one(&self.after[new.clone()]))
    }

    /// Such a change is owed to its callers, which the copy does not have.
    fn changes_the_signature(&self) -> bool {
        let mut depth = 0;
        let closes = |it: &Lexeme| {
            depth += i32::from(*it == Lexeme::Sign('(')) - i32::from(*it == Lexeme::Sign(')'));
            depth == 0 && *it == Lexeme::Sign(')')
        };
        self.before.iter().position(closes).is_some_and(|end| self.hunks[0][0].start <= end + 1)
    }

    /// It rewords a string, which is what tells many copies apart; or it renames a variable.
    fn is_cosmetic(&self, [old, new]: &[Range<usize>; 2]) -> bool {
        match (&self.before[old.clone()], &self.after[new.clone()]) {
            ([Lexeme::Text(_)], [Lexeme::Text(_)]) => true,
            ([Lexeme::Word("let" | "var")], [Lexeme::Word("const" | "let")]) => true,
            ([one], [other]) => {
                is_variable(&self.before, old.start)
                    && !self.after.contains(one)
                    && !self.before.contains(other)
            }
            _ => false,
        }
    }
}

/// The lines of code that a revision took out, and those that it put in. One that it moved is among both.
pub fn changed_lines(revision: &Revision) -> [Vec<String>; 2] {
    let [before, after] = [&revision.before, &revision.after]
        .map(|text| Vec::from_iter(text.lines().map(str::trim).filter(|it| !Lexeme::all(it).is_empty())));
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for step in steps(&before, &after).iter().filter(|it| it.tag() != DiffTag::Equal) {
        removed.extend(before[step.old_range()].iter().map(ToString::to_string));
        added.extend(after[step.new_range()].iter().map(ToString::to_string));
    }
    [removed, added]
}

fn steps<T: Ord + std::hash::Hash>(one: &[T], other: &[T]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Myers, one, other)
}

/// Whether a method only calls its namesake. What is added to it is its own type's, and no fix of what it shares.
fn only_forwards(all: &[Lexeme]) -> bool {
    let mut callees = all.windows(2).filter(|it| it[1] == Lexeme::Sign('(')).map(|it| it[0]);
    let has_logic =
        all.iter().any(|it| matches!(it, Lexeme::Word("for" | "if" | "match" | "while") | Lexeme::Sign('=')));
    callees.next().is_some_and(|own| callees.next_back() == Some(own)) && !has_logic
}

fn is_a_name(lexeme: &Lexeme) -> bool {
    matches!(lexeme, Lexeme::Word(word) if !KEYWORDS.contains(word))
}

fn is_variable(all: &[Lexeme], at: usize) -> bool {
    matches!(all[at], Lexeme::Word(word) if word.starts_with(|it: char| it.is_lowercase() || it == '_'))
        && !matches!(all[..at].last(), Some(Lexeme::Sign('.' | '<')))
        && all.get(at + 1) != Some(&Lexeme::Sign('('))
}

/// Tells whether one side of a hunk, with what is around it, stands in other code too.
fn shared_with<'a>(
    own: &[Lexeme<'a>],
    code: &'a str,
    side: usize,
) -> impl Fn(&[Range<usize>; 2]) -> bool + use<> {
    let mut other = Lexeme::all(code);
    let [ours, theirs] = [own, &other]
        .map(|all| Vec::from_iter((0..all.len()).map(|at| (!is_variable(all, at)).then_some(all[at]))));
    // A variable is taken for the one that it first stands opposite.
    let mut names = FxHashMap::default();
    for (_, one, two) in
        steps(&ours, &theirs).iter().map(DiffOp::as_tag_tuple).filter(|it| it.0 == DiffTag::Equal)
    {
        one.zip(two)
            .filter(|it| ours[it.0].is_none())
            .for_each(|(one, two)| _ = names.entry(other[two]).or_insert(own[one]));
    }
    for at in (0..other.len()).filter(|&at| theirs[at].is_none()) {
        other[at] = names.get(&other[at]).copied().unwrap_or(other[at]);
    }
    let equal = steps(own, &other).into_iter().filter(|it| it.tag() == DiffTag::Equal);
    let (runs, ends) =
        (Vec::from_iter(equal.map(|it| (it.old_range(), it.new_range()))), (own.len(), other.len()));
    move |hunk| {
        let (start, end) = (hunk[side].start.saturating_sub(CONTEXT), hunk[side].end + CONTEXT);
        runs.iter()
            .any(|(ours, theirs)| ours.start <= start && (end <= ours.end || (ours.end, theirs.end) == ends))
    }
}

/// Most of its lines start alike, as the permissions of a role do. Two such lists differ on purpose.
fn edits_a_list(revision: &Revision) -> bool {
    let start = |line| Lexeme::all(line).into_iter().find(|it| matches!(it, Lexeme::Word(_)));
    let starts = Vec::from_iter(revision.after.lines().filter_map(start));
    let mut added =
        revision.after.lines().filter(|line| !revision.before.contains(line)).filter_map(start).peekable();
    added.peek().is_some()
        && added.all(|word| starts.iter().filter(|it| **it == word).count() * 2 > starts.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn revision(before: &str, after: &str) -> Revision {
        let [before, after] = [before, after].map(|it| it.replace("{ ", "{\n").replace("; ", "\n"));
        Revision { commit: 0, before, after }
    }

    fn fix_in(revision: &Revision) -> Option<Fix<'_>> {
        let (id, author) = (String::new(), String::new());
        Fix::new(&Commit { id, time: 0, author, subject: "Fix the keys".into(), width: 1 }, revision, true)
    }

    #[test]
    fn another_name_or_signature_is_no_fix() {
        let code = "function put(row: A | B) { let key: key = of(row); save(key, row) }";
        let renamed = "function put(row: A | B) { let id: key = of(row); save(id, row) }";
        assert!(fix_in(&revision(code, renamed)).is_none());
        assert!(fix_in(&revision(code, &code.replace("A | B", "Row"))).is_none());
        assert!(fix_in(&revision(code, &code.replace(") {", "): void {"))).is_none());
        assert!(fix_in(&revision(code, &code.replace("save", "store"))).is_none());
        let slip = "function put(row) { let id = row.own('user'); save(id) }";
        assert!(fix_in(&revision(slip, &slip.replace("own('user')", "param('id')"))).is_none());
        assert!(fix_in(&revision(code, &code.replace("of(row)", "of(row.id)"))).is_some());
    }

    #[test]
    fn a_copy_that_makes_the_new_call_has_the_fix() {
        let code = "function put(row) { log(row); save(row) }";
        let guarded = revision(code, &code.replace("save", "if (!mayEdit(row)) return 'team'; save"));
        let fix = fix_in(&guarded).unwrap();
        assert!(fix.is_matched_by("function put(it) { if (!mayEdit(it)) return 'user'; log(it); save(it) }"));
        assert!(!fix.is_matched_by(code));
    }

    #[test]
    fn a_jump_is_no_new_step() {
        let code = "func has(all) { for it := range all { if odd(it) { log(it) } try(it) } }";
        let adds = |added: &str| {
            fix_in(&revision(code, &code.replace("log(it)", &format!("log(it); {added}"))))
                .unwrap()
                .adds_a_step()
        };
        assert!(adds("count(it)"));
        assert!(!adds("continue"));
    }

    #[test]
    fn a_method_that_only_calls_its_namesake_forwards() {
        let forwards = |code| only_forwards(&Lexeme::all(code));
        assert!(forwards("fn draw(&self, at: Point) { self.base.widget().draw(at) }"));
        assert!(!forwards("fn draw(&self, at: Point) { self.base.paint(at) }"));
        assert!(!forwards("fn draw(&self, at: Point) { if at.is_inside() { self.base.draw(at) } }"));
    }

    #[test]
    fn a_moved_line_is_quoted_and_a_comment_is_not() {
        let revision = Revision {
            commit: 0,
            before: "// Old.\nif empty(q) {\n  return\n}\nq = trim(q)\nlast(q)".into(),
            after: "// New.\nq = trim(q)\nif empty(q) {\n  return\n}\nlast(q)".into(),
        };
        assert_eq!(changed_lines(&revision), [["q = trim(q)"], ["q = trim(q)"]]);
    }
}
