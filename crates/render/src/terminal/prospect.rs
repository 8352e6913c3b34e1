//! The result of `arrears prospect`, and its parts for the gates.

use arrears_model::wording::{count, number};
use arrears_model::{CauseType, Degree, Friction, Prospect};

use super::line::{Line, Screen};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, heading};
use crate::friction as words;

const AREAS: usize = 10;
const BAR: usize = 24;
/// How many candidates are told in full.
const TOLD: usize = 3;
const MOVES: usize = 6;

/// `document` turns a path from the root into one that can be opened.
pub fn result(prospect: &Prospect, document: impl Fn(&str) -> String) -> String {
    let mut screen = Screen::default();
    title(&mut screen, prospect);
    heat_map(&mut screen, prospect);
    candidates(&mut screen, prospect);
    designs(&mut screen, prospect);
    screen.blank();
    prospect.notes.iter().for_each(|it| screen.paragraph(Line::default().prose(DOUBT, it), 2));
    prospect.issue.iter().for_each(|it| screen.line(Line::styled(FAINT, format!("Filed: {it}"))));
    let documents = prospect
        .documents
        .iter()
        .map(|it| Line::styled(FAINT, format!("Design: {}", document(it))).to_string());
    let plan =
        prospect.plan.iter().map(|it| Line::styled(FAINT, format!("Plan: {}", document(it))).to_string());
    screen.finish() + &String::from_iter(documents.chain(plan))
}

/// What a person needs to see to answer a gate.
pub fn before_gate(gate: &str, prospect: &Prospect) -> String {
    let mut screen = Screen::default();
    match gate {
        "review" => {
            title(&mut screen, prospect);
            heat_map(&mut screen, prospect);
            heading(&mut screen, "Friction", "by severity × frequency");
            for friction in &prospect.frictions {
                screen.wrapped(
                    Line::styled(CODE, format!("{:>3} ", friction.id)).prose(STRONG, &friction.title),
                    4,
                );
                point(&mut screen, friction, true);
            }
        }
        "candidate" => candidates(&mut screen, prospect),
        "frame" => frame(&mut screen, prospect),
        "design" => designs(&mut screen, prospect),
        _ => {}
    }
    screen.finish()
}

fn title(screen: &mut Screen, prospect: &Prospect) {
    let place = if prospect.path == "." { "the whole project" } else { &prospect.path };
    let focus = prospect.focus.map(|it| format!(", favouring {it}")).unwrap_or_default();
    screen.line(
        Line::styled(STRONG, format!("arrears prospect on {place}{focus}"))
            .text(PLAIN, format!(": {}", count(prospect.frictions.len(), "friction point"))),
    );
    screen.wrapped(Line::styled(FAINT, words::stack(&prospect.context)), 2);
}

fn heat_map(screen: &mut Screen, prospect: &Prospect) {
    let Some(hottest) = prospect.heat_map.first() else { return };
    let (by_commits, areas) = (hottest.commits > 0, &prospect.heat_map[..AREAS.min(prospect.heat_map.len())]);
    let unit = if by_commits { "commits in six months" } else { "files" };
    heading(
        screen,
        "Heat map",
        &format!("{unit}, for {} of {} top-level modules", areas.len(), prospect.heat_map.len()),
    );
    let value = |it: &arrears_model::Area| if by_commits { it.commits } else { it.files };
    let width = areas.iter().map(|it| it.path.chars().count()).max().unwrap_or(0).min(44);
    for area in areas {
        let bar = "█".repeat((BAR * value(area)).div_ceil(value(hottest).max(1)));
        let name = Line::styled(PLAIN, format!("{:width$}", area.path));
        screen.line(
            Line::indented(2)
                .then(name)
                .text(FAINT, format!(" {:>5} ", number(value(area))))
                .text(DOUBT, bar)
                .text(CODE, format!(" {}", area.frictions.join(" ")).trim_end()),
        );
    }
}

fn point(screen: &mut Screen, friction: &Friction, is_told: bool) {
    let style = if friction.severity == Degree::High { BAD } else { FAINT };
    let heat = friction.heat.as_ref().map(|it| format!(" · {}", words::heat(it))).unwrap_or_default();
    let facts = format!(
        " {}{heat} · {}",
        words::spaced(friction.kind).replace("other", "complexity"),
        words::trend(friction)
    );
    screen.wrapped(Line::indented(4).text(style, words::titled(friction.severity)).text(FAINT, facts), 4);
    friction
        .evidence
        .iter()
        .take(if is_told { 3 } else { 0 })
        .for_each(|it| screen.paragraph(Line::indented(4).prose(PLAIN, it), 4));
}

fn candidates(screen: &mut Screen, prospect: &Prospect) {
    for (candidate, rank) in prospect.candidates.iter().zip(0..) {
        let Some(lead) = prospect.lead_of(candidate) else { continue };
        if rank == 0 {
            heading(screen, "Candidates", "by leverage × modification friction");
        } else if rank <= TOLD {
            screen.blank();
        }
        let tags = [
            candidate.frictions.join("+"),
            format!("score {}", candidate.score),
            if candidate.track_only {
                "Track Only".to_owned()
            } else {
                candidate.tag.as_str().split(':').next().unwrap_or_default().to_owned()
            },
        ];
        screen.wrapped(
            Line::styled(CODE, format!("{:>3} ", candidate.id))
                .prose(STRONG, &candidate.title)
                .text(FAINT, format!("  {}", tags.join(" · "))),
            4,
        );
        point(screen, lead, rank < TOLD);
        let origin = lead.genealogy.iter().map(|it| (words::titled(it.origin), &it.narrative));
        let cause = lead.root_cause.iter().map(|it| {
            (
                if it.kind == CauseType::Other { "Cause unknown".to_owned() } else { words::titled(it.kind) },
                &it.statement,
            )
        });
        for (label, text) in origin.chain(cause).filter(|_| rank < TOLD) {
            screen.paragraph(Line::indented(4).text(DOUBT, format!("{label}: ")).prose(PLAIN, text), 4);
        }
    }
}

fn frame(screen: &mut Screen, prospect: &Prospect) {
    let Some(frame) = &prospect.frame else { return };
    heading(screen, &format!("Frame for {}", frame.candidate), frame.dependency_category.as_str());
    for text in frame.constraints.iter().chain([&frame.testing]).chain(&frame.overrides) {
        screen.paragraph(Line::styled(FAINT, "  - ").prose(PLAIN, text), 4);
    }
    frame.sketch.iter().for_each(|it| screen.line(Line::indented(4).text(FAINT, "│ ").text(PLAIN, &it.code)));
}

fn designs(screen: &mut Screen, prospect: &Prospect) {
    let (Some(comparison), Some((candidate, _))) = (&prospect.comparison, prospect.chosen()) else { return };
    let shown = words::contenders(&prospect.designs, comparison);
    if shown.len() == 1 {
        heading(screen, &format!("No design for {}", candidate.id), "");
        let next = prospect
            .candidates
            .iter()
            .skip_while(|it| it.id != candidate.id)
            .nth(1)
            .filter(|it| !it.track_only);
        for sentence in [&comparison.reason].into_iter().chain(&comparison.substitutions) {
            screen.paragraph(Line::indented(2).prose(PLAIN, sentence), 2);
        }
        let hint = next
            .map(|it| format!("For the next one, run `arrears prospect --yes --answer candidate={}`", it.id));
        return hint
            .into_iter()
            .for_each(|it| screen.paragraph(Line::styled(GOOD, "→ ").prose(PLAIN, it), 2));
    }
    heading(
        screen,
        &format!("Designs for {}", candidate.id),
        &format!("simulated on the graph, with {} replayed", count(comparison.replayed_commits, "commit")),
    );
    for design in shown.iter().filter(|it| it.constraints.len() == 1) {
        screen.line(Line::styled(CODE, format!("{:>3} ", words::label(design))).text(STRONG, design.title()));
        design.rationale.iter().for_each(|it| screen.paragraph(Line::indented(4).prose(FAINT, it), 4));
        design
            .moves
            .iter()
            .take(MOVES)
            .for_each(|it| screen.paragraph(Line::indented(4).prose(PLAIN, words::step(it, Some(3))), 6));
        if design.moves.len() > MOVES {
            screen.line(
                Line::indented(4)
                    .text(FAINT, format!("and {}", count(design.moves.len() - MOVES, "more move"))),
            );
        }
    }
    if shown.len() <= 3 {
        comparison
            .substitutions
            .iter()
            .for_each(|it| screen.paragraph(Line::indented(4).prose(FAINT, it), 4));
    }
    screen.blank();
    let cells = |cells: Vec<String>| String::from_iter(cells.iter().map(|it| format!("{it:>10}")));
    screen.line(Line::indented(32).text(STRONG, cells(shown.iter().map(|it| words::label(it)).collect())));
    for ((title, row), at) in words::comparison(&shown, comparison.deciding_measure).into_iter().zip(0..) {
        let style = |cell: &str| {
            if cell.starts_with('+') {
                BAD
            } else if cell.len() > 1 && cell.starts_with('-') {
                GOOD
            } else {
                PLAIN
            }
        };
        let start = Line::indented(4).text(if at == 0 { STRONG } else { FAINT }, format!("{title:28}"));
        screen.line(row.iter().fold(start, |line, cell| line.text(style(cell), format!("{cell:>10}"))));
    }
    screen.blank();
    let name =
        |id: &str| prospect.designs.iter().find(|it| it.id == id).map(words::label).unwrap_or_default();
    screen.paragraph(
        Line::styled(GOOD.bold(), format!("Recommended: {}. ", name(&comparison.recommended)))
            .prose(PLAIN, &comparison.reason),
        2,
    );
    screen
        .paragraph(Line::styled(FAINT, "If nothing is done: ").prose(PLAIN, &candidate.cost_of_inaction), 2);
    if comparison.chosen != comparison.recommended {
        screen.line(Line::styled(STRONG, format!("Chosen: {}.", name(&comparison.chosen))));
    }
    match shown.iter().find(|it| it.id == comparison.chosen && !it.moves.is_empty()) {
        Some(it) if it.has_patch => screen.line(
            Line::styled(GOOD, "→ ")
                .prose(PLAIN, format!("`arrears patch {}/{} --commit --prove`", candidate.id, it.id)),
        ),
        Some(it) => it.patch_obstacle.iter().for_each(|it| {
            screen.paragraph(Line::default().prose(FAINT, format!("It has no patch: {it}.")), 2)
        }),
        None => {}
    }
}
