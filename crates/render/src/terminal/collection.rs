//! The result of `arrears collect`, on about one screen.

use arrears_model::wording::{count, number};
use arrears_model::{CheckResult, Claim, Collection, Gap, Status, Summary, Trial, TrialOutcome, Unanalysed};

use super::finding::{INDENT, finding, site};
use super::line::{Line, Screen};
use super::{BAD, DOT, DOUBT, FAINT, GOOD, PLAIN, STRONG, command_output, heading};
use crate::phrases::short_id;
use crate::{groups, phrases};

const OUTPUT_SHOWN: usize = 6;
const FRAMEWORKS_SHOWN: usize = 4;

/// `report` is where the full report was saved, if it was.
pub fn collection(collection: &Collection, top: usize, with_hints: bool, report: Option<&str>) -> String {
    let mut screen = Screen::default();
    // The lists below the findings get the room that the findings leave.
    let rows = if collection.findings.len().min(top) > 3 { 2 } else { 4 };

    summary(&mut screen, collection);
    if let Some(sentence) = Unanalysed::sentence(&collection.summary.not_analysed) {
        screen.wrapped(Line::styled(DOUBT, sentence), 2);
    }
    findings(&mut screen, collection, top);
    for (title, all) in phrases::crossings(collection) {
        super::heading(&mut screen, title, &count(all.len(), "import"));
        all.iter()
            .take(top.max(rows))
            .for_each(|it| screen.paragraph(Line::indented(2).text(PLAIN, it.to_string()), 4));
    }
    collection.proof.iter().for_each(|trials| proof(&mut screen, trials, &collection.claims, rows));
    let unasked = groups::unasked(collection);
    match collection.doubts.is_empty() {
        true => CANNOT_TELL.show(&mut screen, &unasked, rows),
        false => questions(&mut screen, collection, &unasked, rows),
    }
    hints(&mut screen, &collection.claims, with_hints);
    for section in [STAYING, NOT_CHECKED] {
        section.show(&mut screen, &unasked, rows);
    }
    gaps(&mut screen, &collection.gaps, rows);
    screen.blank();
    method(&mut screen, collection);
    if let Some(report) = report {
        screen.line(Line::styled(FAINT, format!("Full report: {report}")));
    }
    screen.finish()
}

fn summary(screen: &mut Screen, collection: &Collection) {
    let Summary { source_files, leads, retained, needs_measurement, hints, unvalidated, findings, .. } =
        collection.summary;
    let title = Line::styled(STRONG, "arrears").prose(PLAIN, format!(" on {}", phrases::subject(collection)));
    screen.paragraph(title.text(FAINT, format!("{DOT}{}", count(source_files, "source file"))), 2);
    if leads == 0 {
        return;
    }
    let others = [
        (needs_measurement, DOUBT, format!("cannot tell about {}", count(needs_measurement, "item"))),
        (hints, PLAIN, count(hints, "hint")),
        (retained, PLAIN, format!("{} ruled out", count(retained, "suspect"))),
        (unvalidated, BAD, format!("{} not checked", number(unvalidated))),
    ];
    let first = Line::styled(GOOD.bold(), count(findings, "finding"));
    let others = others.into_iter().filter(|it| it.0 > 0);
    screen.paragraph(others.fold(first, |line, (_, style, text)| line.text(FAINT, DOT).text(style, text)), 2);
}

fn findings(screen: &mut Screen, collection: &Collection, top: usize) {
    let (total, order) = (collection.findings.len(), collection.method.order);
    if total == 0 {
        screen.blank();
        return screen.paragraph(Line::styled(STRONG, phrases::no_findings(collection)), 0);
    }
    let rest = if collection.without_trifles() == Some(top) { "; the rest are small" } else { "" };
    let note = match total > top {
        false => format!("by {order}"),
        true => format!("the top {top} of {}, by {order}{rest} (`--top {total}` shows all)", number(total)),
    };
    heading(screen, "Findings", &note);
    for (index, (shown, claims)) in groups::top_findings(collection, top).iter().enumerate() {
        if index > 0 {
            screen.blank();
        }
        finding(screen, shown, claims);
    }
}

fn hints(screen: &mut Screen, claims: &[Claim], is_open: bool) {
    let hints = Vec::from_iter(claims.iter().filter(|it| it.status == Status::Hint));
    if hints.is_empty() {
        return;
    }
    let opener = if is_open { "" } else { " (`--hints` lists them)" };
    heading(
        screen,
        "Hints",
        &format!("{} that may be a matter of taste{opener}", count(hints.len(), "change")),
    );
    for hint in hints.into_iter().filter(|_| is_open) {
        example(screen, hint, &format!("{} {}", hint.statement, hint.reason), 0);
    }
}

fn proof(screen: &mut Screen, trials: &[Trial], claims: &[Claim], rows: usize) {
    if trials.is_empty() {
        return heading(screen, "Proof", "there is no deletion to test");
    }
    heading(screen, "Proof", &phrases::proof(trials));
    for trial in trials.iter().filter(|it| it.outcome != TrialOutcome::Completed) {
        screen.paragraph(Line::styled(DOUBT, "  ! ").prose(PLAIN, &trial.detail), INDENT);
        trial.output.iter().for_each(|output| command_output(screen, output, OUTPUT_SHOWN));
    }
    for (check, group) in groups::setbacks(trials, claims).iter().take(rows) {
        example(screen, group[0], &check.detail, group.len() - 1);
        check.output.iter().for_each(|output| command_output(screen, output, OUTPUT_SHOWN));
    }
}

/// The largest questions, and the commonest reason among the other claims that are in doubt.
fn questions(screen: &mut Screen, collection: &Collection, unasked: &[&Claim], rows: usize) {
    let mut note = format!("{} {}", count(collection.summary.needs_measurement, "item"), CANNOT_TELL.meaning);
    if collection.doubts.len() > rows {
        note += &format!("; the largest {rows} of {} questions", number(collection.doubts.len()));
    }
    heading(screen, CANNOT_TELL.title, &note);
    for (doubt, claims) in groups::questions(collection).into_iter().take(rows) {
        screen.paragraph(Line::styled(DOUBT, "  ? ").prose(PLAIN, &doubt.question), INDENT);
        let more =
            if claims.len() > 1 { format!(" and {} more", number(claims.len() - 1)) } else { String::new() };
        let tail = format!("{more}{DOT}{}{DOT}{}", count(doubt.lines as usize, "line"), short_id(&doubt.id));
        let subject = claims.first().and_then(|it| it.sites.first()).map(site).unwrap_or_default();
        screen.paragraph(Line::indented(INDENT).then(subject).text(FAINT, tail), INDENT + 2);
    }
    let next = "`arrears why ID` has the evidence. Answer with `arrears settle ID --used|--unused`.";
    screen.paragraph(Line::indented(INDENT).text(DOUBT, "→ ").prose(PLAIN, next), INDENT + 2);
    let others = groups::by_reason(unasked.iter().copied(), Status::NeedsMeasurement);
    for group in others.iter().take(rows / 4) {
        example(screen, group[0], &format!("{} {}", group[0].statement, group[0].reason), group.len() - 1);
    }
}

/// The claims of one status that are not findings: an example for each of the commonest reasons.
struct Section {
    status: Status,
    title: &'static str,
    meaning: &'static str,
}

const CANNOT_TELL: Section =
    Section { status: Status::NeedsMeasurement, title: "Cannot tell", meaning: "not yet safe to act on" };
const STAYING: Section =
    Section { status: Status::Retained, title: "Staying", meaning: "that only looked like debt" };
const NOT_CHECKED: Section =
    Section { status: Status::Unvalidated, title: "Not checked", meaning: "on which arrears failed" };

impl Section {
    fn show(&self, screen: &mut Screen, claims: &[&Claim], rows: usize) {
        let groups = groups::by_reason(claims.iter().copied(), self.status);
        if groups.is_empty() {
            return;
        }
        let mut note = format!("{} {}", count(groups.iter().map(Vec::len).sum(), "item"), self.meaning);
        if groups.len() > rows {
            note += &format!("; the commonest {rows} of {} reasons", number(groups.len()));
        }
        heading(screen, self.title, &note);
        for group in groups.iter().take(rows) {
            example(screen, group[0], &group[0].reason, group.len() - 1);
        }
    }
}

fn example(screen: &mut Screen, claim: &Claim, reason: &str, others: usize) {
    let mark = match claim.status {
        Status::NeedsMeasurement => Line::styled(DOUBT, "  ? "),
        _ => Line::styled(FAINT, "  - "),
    };
    let like_it = if others > 0 { format!(" and {} like it", number(others)) } else { String::new() };
    let subject = claim.sites.first().map(site).unwrap_or_default();
    screen.paragraph(
        mark.then(subject).text(FAINT, format!("{like_it}{DOT}{}", short_id(&claim.id.0))),
        INDENT + 2,
    );
    screen.paragraph(Line::indented(INDENT).prose(PLAIN, reason), INDENT);
    let is_api = claim.checks.iter().any(|it| it.name == "obligations" && it.result == CheckResult::Refuted);
    let opening = is_api.then_some("If nothing outside the repository uses it, pass `--closed-world`.");
    if let Some(remedy) = claim.settled_by.as_deref().or(opening) {
        screen.paragraph(Line::indented(INDENT).text(DOUBT, "→ ").prose(PLAIN, remedy), INDENT + 2);
    }
}

fn gaps(screen: &mut Screen, gaps: &[Gap], rows: usize) {
    if gaps.is_empty() {
        return;
    }
    let mut note = format!("{} that could not be read, parsed or resolved", count(gaps.len(), "place"));
    if gaps.len() > rows {
        note += &format!("; the first {rows}");
    }
    heading(screen, "Gaps", &note);
    for gap in gaps.iter().take(rows) {
        let place = Line::styled(FAINT, "  - ").text(PLAIN, phrases::gap_location(gap));
        screen.paragraph(place.prose(FAINT, format!("  {}", gap.reason)), INDENT);
    }
}

fn method(screen: &mut Screen, collection: &Collection) {
    let method = &collection.method;
    let mut parts = vec![method.languages.join(", ")];
    parts.extend(
        (method.lenses != arrears_model::Lens::ALL).then(|| format!("only {}", phrases::lenses(method))),
    );
    parts.extend(method.closed_world.then(|| "no outside users".to_owned()));
    parts.extend(phrases::external_evidence(method));
    parts.push(arrears_model::wording::list_some(method.frameworks.clone(), FRAMEWORKS_SHOWN));
    parts.retain(|part| !part.is_empty());
    screen.paragraph(Line::styled(FAINT, format!("Method: {}", parts.join(DOT))), 2);
}

#[cfg(test)]
mod tests {
    use anstream::adapter::strip_str;
    use unicode_width::UnicodeWidthStr;

    use crate::fixtures;

    fn plain(collection: &arrears_model::Collection, top: usize) -> String {
        strip_str(&super::collection(collection, top, false, Some(".arrears/runs/0001-collect/report.md")))
            .to_string()
    }

    #[test]
    fn the_layout_is_as_designed() {
        fixtures::assert_snapshot("collection.txt", &plain(&fixtures::collection(), 5));
    }

    #[test]
    fn a_large_result_fits_about_one_screen() {
        let text = plain(&fixtures::collection(), 5);
        assert!(text.lines().count() <= 50, "{text}");
    }

    #[test]
    fn hostile_text_stays_text_and_inside_the_margin() {
        let collection = fixtures::with_every_text(&"\x1b]0;x\x07\n日本語.".repeat(30));
        let styled = super::collection(&collection, 5, true, None);
        assert!(!styled.contains("\x1b]") && !styled.contains('\x07'));
        let text = plain(&collection, 5);
        assert!(text.lines().all(|line| line.width() <= crate::terminal::line::WIDTH), "{text}");
    }

    #[test]
    fn no_findings_is_a_result() {
        let mut collection = fixtures::collection();
        collection.findings.clear();
        assert!(plain(&collection, 5).contains("No findings: nothing passed every check."));
        collection.summary.source_files = 0;
        assert!(plain(&collection, 5).contains("No source file could be analysed."));
    }
}
