//! The results of `arrears backlog`.

use arrears_model::wording::count;
use arrears_model::{Backlog, Issue, IssueStatus};

use super::line::{Line, Screen};
use super::{CODE, FAINT, GOOD, PLAIN, STRONG};

pub fn list(backlog: &Backlog) -> String {
    let mut screen = Screen::default();
    backlog.issues.iter().for_each(|it| issue(&mut screen, it));
    screen.line(match backlog.issues.len() {
        0 => Line::default()
            .prose(PLAIN, "Nothing is in the backlog. `arrears backlog add TITLE` files an issue."),
        total => Line::styled(FAINT, format!("{} in {}", count(total, "issue"), backlog.files.join(" and "))),
    });
    screen.finish()
}

pub fn change(backlog: &Backlog) -> String {
    let mut screen = Screen::default();
    backlog.issues.iter().for_each(|it| issue(&mut screen, it));
    screen.line(Line::styled(
        FAINT,
        format!("{} {}", if backlog.changed { "Saved in" } else { "It was so already in" }, backlog.file),
    ));
    screen.finish()
}

fn issue(screen: &mut Screen, issue: &Issue) {
    let style = if issue.status == IssueStatus::Completed { GOOD } else { FAINT };
    screen.wrapped(Line::styled(CODE, format!("{} ", issue.id)).prose(STRONG, &issue.title), 2);
    let facts = [Some(&issue.source), issue.context.location.as_ref()]
        .into_iter()
        .flatten()
        .filter(|it| !it.is_empty());
    let rest = String::from_iter(facts.map(|it| format!(" · {it}")));
    screen.line(
        Line::indented(2)
            .text(style, issue.status.as_str())
            .text(FAINT, format!(" · priority {}{rest}", issue.priority)),
    );
}
