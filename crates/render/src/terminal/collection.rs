//! The result of `arrears collect`, on about one screen.

use arrears_model::wording::{count, number};
use arrears_model::{
    Action, Claim, Collection, Finding, Gap, Site, Status, Summary, Trial, TrialOutcome, Unanalysed,
};

use super::line::{Line, Screen, WIDTH};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, command_output, heading};
use crate::phrases::short_id;
use crate::{groups, phrases};

const INDENT: usize = 4;
const SITES_SHOWN: usize = 3;
const OUTPUT_SHOWN: usize = 6;
const DOT: &str = " · ";

/// `report` is where the full report was saved, if it was.
pub fn collection(collection: &Collection, top: usize, report: Option<&str>) -> String {
    let mut screen = Screen::default();
    // The lists below the findings get the room that the findings leave.
    let rows = if collection.findings.len().min(top) > 3 { 2 } else { 4 };

    summary(&mut screen, collection);
    if let Some(sentence) = Unanalysed::sentence(&collection.summary.not_analysed) {
        screen.wrapped(Line::styled(DOUBT, sentence), 2);
    }
    findings(&mut screen, collection, top);
    collection.proof.iter().for_each(|trials| proof(&mut screen, trials, &collection.claims, rows));
    let unasked = groups::unasked(collection);
    match collection.doubts.is_empty() {
        true => NEEDS_MEASUREMENT.show(&mut screen, &unasked, rows),
        false => questions(&mut screen, collection, &unasked, rows),
    }
    for section in [RETAINED, UNVALIDATED] {
        section.show(&mut screen, &unasked, rows);
    }
    gaps(&mut screen, &collection.gaps, rows);
    screen.blank();
    method(&mut screen, collection);
    if let Some(report) = report {
        screen.line(Line::styled(FAINT, format!("Report: {report}")));
    }
    screen.finish()
}

fn summary(screen: &mut Screen, collection: &Collection) {
    let Summary { source_files, symbols, entry_points, leads, .. } = collection.summary;
    let Summary { retained, needs_measurement, unvalidated, confirmed, findings, .. } = collection.summary;
    let read =
        [count(source_files, "source file"), count(symbols, "symbol"), count(entry_points, "entry point")];
    let title = Line::styled(STRONG, "arrears").prose(PLAIN, format!(" on {}", phrases::subject(collection)));
    screen.wrapped(title.text(FAINT, format!("{DOT}{}", read.join(DOT))), 2);
    if leads == 0 {
        return;
    }

    let mut stages = Line::styled(PLAIN, format!("{} → {} retained", count(leads, "lead"), number(retained)))
        .text(FAINT, DOT)
        .text(DOUBT, format!("{} to measure", number(needs_measurement)));
    if unvalidated > 0 {
        stages = stages.text(FAINT, DOT).text(BAD, format!("{} unvalidated", number(unvalidated)));
    }
    let result = format!("{} confirmed → {}", number(confirmed), count(findings, "finding"));
    screen.line(stages.text(FAINT, DOT).text(GOOD.bold(), result));
}

fn findings(screen: &mut Screen, collection: &Collection, top: usize) {
    let (total, order) = (collection.findings.len(), collection.method.order);
    if total == 0 {
        screen.blank();
        return screen.line(Line::styled(STRONG, phrases::no_findings(collection)));
    }
    let note = match total.saturating_sub(top) {
        0 => format!("by {order}"),
        more => format!("the top {top} by {order}, and {} more (`--top {total}` shows all)", number(more)),
    };
    heading(screen, "Findings", &note);
    for (index, (shown, claims)) in groups::top_findings(collection, top).iter().enumerate() {
        if index > 0 {
            screen.blank();
        }
        finding(screen, shown, claims);
    }
}

fn finding(screen: &mut Screen, finding: &Finding, claims: &[&Claim]) {
    let title = Line::styled(STRONG, format!("{:>2}. ", finding.rank)).prose(STRONG, &finding.title);
    screen.wrapped(title, INDENT);

    let mut facts = vec![
        phrases::burden(&finding.burden),
        format!("materiality {}", phrases::decimal(finding.materiality)),
        short_id(&finding.id.0).to_owned(),
    ];
    facts.extend((!finding.owners.is_empty()).then(|| finding.owners.join(" ")));
    let tier = Line::indented(INDENT).text(GOOD, finding.tier.as_str());
    screen.line(tier.text(FAINT, format!("{DOT}{}", facts.join(DOT))));

    screen.line(sites(&claims.iter().flat_map(|claim| &claim.sites).collect::<Vec<_>>()));
    if let Some(insight) = phrases::insight(claims) {
        screen.wrapped(Line::indented(INDENT).prose(PLAIN, insight), INDENT);
    }
    action(screen, &finding.action);
}

/// As many whole sites as fit on a line, and at least one.
fn sites(sites: &[&Site]) -> Line {
    let more = |shown: usize| match sites.len().saturating_sub(shown) {
        0 => Line::default(),
        more => Line::styled(FAINT, format!(" and {} more", number(more))),
    };
    let room = |shown| WIDTH - INDENT - more(shown).width();
    let mut line = sites.first().map(|first| site(first, room(1))).unwrap_or_default();
    let mut shown = 1;
    for next in sites.iter().take(SITES_SHOWN).skip(1) {
        let longer = line.clone().text(FAINT, ", ").then(site(next, WIDTH));
        if longer.width() > room(shown + 1) {
            break;
        }
        (line, shown) = (longer, shown + 1);
    }
    Line::indented(INDENT).then(line).then(more(shown))
}

fn site(site: &Site, width: usize) -> Line {
    let symbol = site.symbol.as_ref().map(|symbol| format!(" {symbol}")).unwrap_or_default();
    let symbol = Line::styled(CODE, symbol).clip(width / 2);
    Line::styled(PLAIN, phrases::location(site)).clip_start(width - symbol.width()).then(symbol)
}

fn action(screen: &mut Screen, action: &Action) {
    let Some((first, others)) = action.steps.split_first() else { return };
    let mut line = Line::indented(INDENT).text(GOOD, "→ ").prose(PLAIN, first.trim_end_matches('.'));
    if !others.is_empty() {
        line = line.text(FAINT, format!(" (+{})", count(others.len(), "step")));
    }
    if let Some(command) = action.validation.first() {
        let check = Line::styled(PLAIN, "then run ").text(CODE, format!("`{command}`"));
        line = line.text(PLAIN, ",");
        // A command is for copying, so it starts a row rather than break across two.
        if line.width() + 1 + check.width() > WIDTH {
            screen.wrapped(line, INDENT + 2);
            line = Line::indented(INDENT + 1);
        }
        line = line.text(PLAIN, " ").then(check);
    }
    screen.wrapped(line, INDENT + 2);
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

/// The largest questions, and the commonest reason among the other claims that need measurement.
fn questions(screen: &mut Screen, collection: &Collection, unasked: &[&Claim], rows: usize) {
    let claims = count(collection.summary.needs_measurement, "claim");
    let mut note = format!("{claims} {}", NEEDS_MEASUREMENT.meaning);
    if collection.doubts.len() > rows {
        note += &format!("; the largest {rows} of {} questions", number(collection.doubts.len()));
    }
    heading(screen, NEEDS_MEASUREMENT.title, &note);
    for (doubt, first) in groups::questions(collection).into_iter().take(rows) {
        screen.wrapped(Line::styled(DOUBT, "  ? ").prose(PLAIN, &doubt.question), INDENT);
        let size = [count(doubt.claims.len(), "claim"), count(doubt.lines as usize, "line")].join(DOT);
        let tail = Line::styled(FAINT, format!("{DOT}{size}{DOT}{}", short_id(&doubt.id)));
        let subject = first.first().and_then(|it| it.sites.first());
        let subject = subject.map(|it| site(it, WIDTH - INDENT - tail.width()));
        screen.line(Line::indented(INDENT).then(subject.unwrap_or_default()).then(tail));
    }
    let next = "`arrears why ID` has the evidence. Answer with `arrears settle ID --used|--unused`.";
    screen.wrapped(Line::indented(INDENT).text(DOUBT, "→ ").prose(PLAIN, next), INDENT + 2);
    let others = groups::by_reason(unasked.iter().copied(), Status::NeedsMeasurement);
    for group in others.iter().take(rows / 2) {
        example(screen, group[0], &group[0].reason, group.len() - 1);
    }
}

/// The claims of one status that are not findings: an example for each of the commonest reasons.
struct Section {
    status: Status,
    title: &'static str,
    meaning: &'static str,
}

const NEEDS_MEASUREMENT: Section = Section {
    status: Status::NeedsMeasurement,
    title: "Needs Measurement",
    meaning: "not yet safe to act on",
};
const RETAINED: Section =
    Section { status: Status::Retained, title: "Retain Register", meaning: "refuted or kept" };
const UNVALIDATED: Section =
    Section { status: Status::Unvalidated, title: "Unvalidated", meaning: "on which the checks failed" };

impl Section {
    fn show(&self, screen: &mut Screen, claims: &[&Claim], rows: usize) {
        let groups = groups::by_reason(claims.iter().copied(), self.status);
        if groups.is_empty() {
            return;
        }
        let mut note = format!("{} {}", count(groups.iter().map(Vec::len).sum(), "claim"), self.meaning);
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
    let lead = match claim.tier {
        Some(tier) => Line::styled(DOUBT, format!(" {tier} ")),
        None => Line::styled(FAINT, "  - "),
    };
    let mut tail = Line::styled(FAINT, format!("{DOT}{}", short_id(&claim.id.0)));
    if others > 0 {
        tail = tail.text(FAINT, format!("{DOT}{} more like it", number(others)));
    }
    let subject = claim.sites.first().map(|first| site(first, WIDTH - INDENT - tail.width()));
    screen.line(lead.then(subject.unwrap_or_default()).then(tail));
    screen.wrapped(Line::indented(INDENT).prose(PLAIN, reason), INDENT);
    if let Some(remedy) = &claim.settled_by {
        screen.wrapped(Line::indented(INDENT).text(DOUBT, "→ ").prose(PLAIN, remedy), INDENT + 2);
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
        let place = Line::styled(PLAIN, phrases::gap_location(gap)).clip_start(WIDTH / 2);
        screen.line(Line::styled(FAINT, "  - ").then(place).prose(FAINT, format!("  {}", gap.reason)));
    }
}

fn method(screen: &mut Screen, collection: &Collection) {
    let method = &collection.method;
    let mut parts = vec![phrases::lenses(method)];
    parts.extend(method.closed_world.then(|| "closed world".to_owned()));
    parts.extend(phrases::external_evidence(method));
    parts.extend([&method.languages, &method.frameworks].map(|names| names.join(", ")));
    parts.retain(|part| !part.is_empty());
    screen.line(Line::styled(FAINT, format!("Method: {}", parts.join(DOT))));
}

#[cfg(test)]
mod tests {
    use anstream::adapter::strip_str;
    use unicode_width::UnicodeWidthStr;

    use crate::fixtures;

    fn plain(collection: &arrears_model::Collection, top: usize) -> String {
        strip_str(&super::collection(collection, top, Some(".arrears/runs/0001-collect/report.md")))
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
        let collection = fixtures::with_every_text(&"\x1b]0;x\x07\n日本語/".repeat(30));
        let styled = super::collection(&collection, 5, None);
        assert!(!styled.contains("\x1b]") && !styled.contains('\x07'));
        let text = plain(&collection, 5);
        assert!(text.lines().all(|line| line.width() <= super::WIDTH), "{text}");
    }

    #[test]
    fn no_findings_is_a_result() {
        let mut collection = fixtures::collection();
        collection.findings.clear();
        assert!(plain(&collection, 5).contains("No findings: no lead passed every check."));
        collection.summary.source_files = 0;
        assert!(plain(&collection, 5).contains("No source file could be analysed."));
    }
}
