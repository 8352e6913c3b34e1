//! The result of `arrears why`.

use arrears_model::wording::list_some;
use arrears_model::{Check, CheckResult, Claim, Explanation, Site, Standing, Status};

use super::line::{Line, Screen};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, command_output, short_id};
use crate::phrases;

/// Of a finding's many claims, the rest get a line each.
const SHOWN_IN_FULL: usize = 3;
const RESULT_WIDTH: usize = 9;

pub fn explanation(explanation: &Explanation) -> String {
    let mut screen = Screen::default();
    let (style, standing) = match explanation.standing {
        Standing::Live => (GOOD, "is live"),
        Standing::TestOnly => (DOUBT, "is reached only by tests"),
        Standing::InDoubt => (DOUBT, "has no known use, but may have one"),
        Standing::Unused => (BAD, "is unused"),
        Standing::NotAnalysed => (FAINT, "holds no code that arrears could parse"),
    };
    screen.paragraph(item(&explanation.subject).text(style.bold(), format!(" {standing}")), 2);

    if !explanation.path.is_empty() {
        screen.blank();
    }
    for (step, position) in explanation.path.iter().zip(1..) {
        screen.paragraph(Line::styled(FAINT, format!("{position:>2}. ")).then(item(&step.site)), 4);
        screen.paragraph(Line::indented(4).prose(FAINT, &step.how), 4);
    }
    for (position, claim) in explanation.claims.iter().enumerate() {
        if position <= SHOWN_IN_FULL {
            screen.blank();
        }
        screen.paragraph(heading(claim), 4);
        if position < SHOWN_IN_FULL {
            evidence(&mut screen, claim);
        }
    }
    screen.finish()
}

fn item(site: &Site) -> Line {
    match &site.symbol {
        Some(name) => Line::styled(CODE.bold(), name)
            .text(FAINT, format!(" ({}, {})", site.label, phrases::location(site))),
        None => Line::styled(STRONG, phrases::location(site)),
    }
}

fn heading(claim: &Claim) -> Line {
    let (style, status) = match claim.status {
        Status::Finding => (GOOD, "finding"),
        Status::NeedsMeasurement => (DOUBT, "needs measurement"),
        Status::Retained => (PLAIN, "retained"),
        Status::Unvalidated => (BAD, "unvalidated"),
    };
    let tier = claim.tier.map(|tier| format!(", {tier}")).unwrap_or_default();
    Line::styled(FAINT, format!("{} ", short_id(&claim.id.0)))
        .text(style.bold(), format!("{status}{tier}: "))
        .prose(STRONG, &claim.statement)
}

fn evidence(screen: &mut Screen, claim: &Claim) {
    screen.paragraph(Line::indented(4).prose(PLAIN, &claim.reason), 4);
    if let Some(remedy) = &claim.settled_by {
        screen.paragraph(Line::indented(4).text(DOUBT, "→ ").prose(PLAIN, remedy), 6);
    } else if claim.status == Status::Finding && claim.is_mechanical() {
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
