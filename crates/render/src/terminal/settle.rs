//! The result of `arrears settle`.

use arrears_model::Status;
use arrears_model::wording::{count, number};
use arrears_workflows::settle::Settled;

use super::line::{Line, Screen};
use super::{CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG};
use crate::phrases::{location, short_id};

const SHOWN: usize = 10;
const INDENT: usize = 12;

pub fn settled(settled: &Settled) -> String {
    let mut screen = Screen::default();
    let verdict = if settled.answer.used { "used" } else { "unused" };
    let (id, claims) = (short_id(&settled.id), count(settled.answer.claims.len(), "claim"));
    screen.line(Line::styled(STRONG, format!("{} settles {id} as {verdict} ({claims})", settled.file)));
    let mut claims = Vec::from_iter(&settled.claims);
    claims.sort_by_key(|it| it.status != Status::NeedsMeasurement);
    for (claim, site) in claims.iter().take(SHOWN).filter_map(|it| Some((it, it.sites.first()?))) {
        let (style, standing) = match claim.status {
            Status::Finding => (GOOD, "finding"),
            Status::Retained => (FAINT, "stays"),
            Status::Hint => (FAINT, "hint"),
            Status::NeedsMeasurement | Status::Unvalidated => (DOUBT, "in doubt"),
        };
        let symbol = site.symbol.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
        let line = Line::indented(2).text(style, format!("{standing:<10}")).text(PLAIN, location(site));
        screen.wrapped(line.text(CODE, symbol), INDENT);
        if claim.status == Status::NeedsMeasurement {
            screen.wrapped(Line::indented(INDENT).prose(FAINT, &claim.reason), INDENT);
        }
    }
    if claims.len() > SHOWN {
        screen.line(Line::indented(2).text(FAINT, format!("and {} more", number(claims.len() - SHOWN))));
    }
    if claims.iter().any(|it| it.status == Status::Finding) {
        let next = "`arrears patch --all` deletes the findings, with what only they use.";
        screen.wrapped(Line::styled(GOOD, "→ ").prose(PLAIN, next), 2);
    }
    screen.finish()
}
