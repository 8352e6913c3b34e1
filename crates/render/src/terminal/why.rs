//! The result of `arrears why`.

use std::collections::BTreeSet;

use arrears_model::wording::list_some;
use arrears_model::{Check, CheckResult, Claim, Explanation, Lens, Site, Standing, Status, Tier};

use super::line::{Line, Screen, WIDTH};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, command_output};
use crate::phrases;
use crate::phrases::short_id;

/// Of a finding's many claims, the rest are shown without their checks.
const SHOWN_IN_FULL: usize = 3;
const EDITS_SHOWN: usize = 10;
const RESULT_WIDTH: usize = 9;

pub fn explanation(explanation: &Explanation) -> String {
    let mut screen = Screen::default();
    // The ID of a finding or a question stands for many items, of which the subject is the first.
    let sites = explanation.claims.iter().filter(|it| it.is_removal()).filter_map(|it| it.sites.first());
    let others = BTreeSet::from_iter(sites.map(|it| (&it.file, &it.symbol))).len().saturating_sub(1);
    let (style, of_one, of_many) = match explanation.standing {
        Standing::Live => (GOOD, "is live", None),
        Standing::TestOnly => (DOUBT, "is reached only by tests", Some("have no known use in the product")),
        Standing::InDoubt => {
            (DOUBT, "has no known use, but may have one", Some("have no known use in the product"))
        }
        Standing::Unused => (BAD, "is unused", Some("are unused")),
        Standing::NotAnalysed => (FAINT, "holds no code that arrears could parse", None),
    };
    let standing = match of_many.filter(|_| others > 0) {
        Some(of_many) => format!(" and {others} more {of_many}"),
        None => format!(" {of_one}"),
    };
    item(&mut screen, Line::default(), &explanation.subject, Line::styled(style.bold(), standing));

    if !explanation.path.is_empty() {
        screen.blank();
    }
    for (step, position) in explanation.path.iter().zip(1..) {
        item(&mut screen, Line::styled(FAINT, format!("{position:>2}. ")), &step.site, Line::default());
        screen.paragraph(Line::indented(4).prose(FAINT, &step.how), 4);
    }
    // That live code was suspected of some other fault, and cleared, is an aside.
    let is_aside = |claim: &Claim| {
        explanation.claims.len() > 1 && claim.status == Status::Retained && claim.lens != Lens::UnusedCode
    };
    for (position, claim) in explanation.claims.iter().enumerate() {
        screen.blank();
        verdict(&mut screen, claim);
        if position < SHOWN_IN_FULL && !is_aside(claim) {
            evidence(&mut screen, claim);
        }
    }
    screen.finish()
}

/// The place gets a row of its own rather than break across two.
fn item(screen: &mut Screen, before: Line, site: &Site, after: Line) {
    let Some(name) = &site.symbol else {
        return screen.paragraph(before.text(STRONG, &site.file).then(after), 4);
    };
    let line = before.text(FAINT, format!("{} ", site.label)).text(CODE.bold(), name).then(after);
    let place = Line::styled(FAINT, format!("{}:{}", site.file, site.start_line));
    if line.width() + 2 + place.width() <= WIDTH {
        return screen.line(line.text(PLAIN, "  ").then(place));
    }
    screen.paragraph(line, 4);
    screen.line(Line::indented(4).then(place));
}

fn verdict(screen: &mut Screen, claim: &Claim) {
    let (style, status) = match claim.status {
        Status::Finding if claim.tier == Some(Tier::C4) => (GOOD, "Finding, tested"),
        Status::Finding => (GOOD, "Finding"),
        Status::NeedsMeasurement => (DOUBT, "Cannot tell"),
        Status::Hint => (FAINT, "Hint"),
        Status::Retained => (BAD, "It stays"),
        Status::Unvalidated => (BAD, "Not checked"),
    };
    screen.paragraph(
        Line::styled(FAINT, format!("Claim {}: ", short_id(&claim.id.0))).prose(STRONG, &claim.statement),
        4,
    );
    screen.paragraph(
        Line::indented(4).text(style.bold(), format!("{status}: ")).prose(PLAIN, &claim.reason),
        4,
    );
}

fn evidence(screen: &mut Screen, claim: &Claim) {
    let last_caller = claim.last_caller.iter().map(|it| phrases::last_caller(it, &phrases::name_of(claim)));
    let edits =
        claim.upkeep.iter().flat_map(|it| &it.commits).take(EDITS_SHOWN).map(|it| format!("Edited in {it}"));
    last_caller.chain(edits).for_each(|it| screen.paragraph(Line::indented(4).prose(PLAIN, it), 6));
    super::finding::warnings(screen, &[claim], usize::MAX);
    if let Some(remedy) = &claim.settled_by {
        screen.paragraph(Line::indented(4).text(DOUBT, "→ ").prose(PLAIN, remedy), 6);
    } else if claim.status == Status::Finding && claim.has_patch() {
        screen.line(
            Line::indented(4)
                .text(GOOD, "→ ")
                .prose(PLAIN, format!("`arrears patch {}`", short_id(&claim.id.0))),
        );
    }
    screen.blank();
    let width = claim.checks.iter().map(|it| it.name.len()).max().unwrap_or(0) + 2;
    for Check { name, result, detail, output } in &claim.checks {
        let (mark, words) = match result {
            CheckResult::Passed => (GOOD, FAINT),
            CheckResult::Refuted => (BAD, PLAIN),
            CheckResult::Flagged | CheckResult::Skipped => (DOUBT, PLAIN),
        };
        let line = Line::indented(4)
            .text(mark, format!("{result:<RESULT_WIDTH$}"))
            .text(words, format!("{name:<width$}"));
        screen.paragraph(line.prose(words, detail), 4 + RESULT_WIDTH + width);
        output.iter().for_each(|output| command_output(screen, output, usize::MAX));
    }
    let others = claim.sites.iter().skip(1).chain(&claim.related).filter(|it| it.label != "evidence");
    let others = Vec::from_iter(others.map(|site| format!("{} ({})", phrases::location(site), site.label)));
    if !others.is_empty() {
        screen.blank();
        screen.paragraph(Line::indented(4).text(FAINT, format!("See also {}", list_some(others, 6))), 4);
    }
}
