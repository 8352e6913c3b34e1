//! A forecast as rows of sentences, which every view of it shows.

use arrears_model::analyze::{Conclusions, SubjectKind};
use arrears_model::forecast::{Precedent, TestInReach};
use arrears_model::wording::{count, list_some, number};

/// How many entries of a row the terminal has room for.
pub const FEW: usize = 3;

/// Each is a label and its entries. The files are not among them.
pub fn rows(conclusions: &Conclusions) -> Vec<(&'static str, Vec<String>)> {
    let Some(forecast) = &conclusions.forecast else { return Vec::new() };
    let is_diff = conclusions.matched.as_ref().is_some_and(|it| it.kind == SubjectKind::Diff);
    let size = forecast.lines.iter().map(|it| match it.low == it.high {
        true => format!("{}: {}", count(it.low as usize, "line"), it.evidence),
        false => {
            format!("{} to {}: {}", number(it.low as usize), count(it.high as usize, "line"), it.evidence)
        }
    });
    let companions = forecast.companions.iter().map(|it| {
        format!(
            "`{}`, in {} of the last {} to `{}`",
            it.path,
            it.together,
            count(it.commits, "commit"),
            arrears_model::paths::file_name(&it.with)
        )
    });
    let people = forecast.people.iter().map(|it| {
        format!("{}: {} in a year, the last on {}", it.author, count(it.commits, "commit"), it.newest.date)
    });
    let sensitive = forecast.sensitive.chunk_by(|a, b| a.kind == b.kind).map(|all| {
        let places = all.iter().map(|it| format!("`{}` ({}:{})", it.name, it.file, it.line));
        format!("{}: {}", all[0].kind.title(), list_some(places.collect(), 2))
    });
    let rows: [(_, Vec<_>); 7] = [
        (if is_diff { "Left out" } else { "Often with" }, companions.collect()),
        ("Tests", forecast.tests.iter().map(test).collect()),
        ("People", people.collect()),
        ("Precedents", forecast.precedents.iter().map(precedent).collect()),
        ("Size", size.collect()),
        ("Sensitive", sensitive.collect()),
        ("Unknown", forecast.left_out.iter().map(|it| it.reason.clone()).collect()),
    ];
    rows.into_iter().filter(|it| !it.1.is_empty()).collect()
}

fn test(test: &TestInReach) -> String {
    let place = format!("{}:{}", test.file, test.line);
    let who = test.name.as_ref().map_or(place.clone(), |name| format!("`{name}` ({place})"));
    format!("{who} {} `{}`", if test.is_direct { "uses" } else { "leads to" }, test.reaches)
}

fn precedent(precedent: &Precedent) -> String {
    let size = precedent.lines.map(|it| format!(" · {}", count(it as usize, "line")));
    let reverted = precedent.reverted_by.as_ref().map(|it| format!(" · reverted in {}", it.short_id()));
    let fixed = precedent.fixed_by.as_ref().map(|it| format!(" · fixed in {} ({})", it.short_id(), it.date));
    format!("{}{}{}", precedent.commit, size.unwrap_or_default(), reverted.or(fixed).unwrap_or_default())
}
