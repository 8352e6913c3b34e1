//! The result of `arrears learn`.

use arrears_model::wording::{count, list_some, number};
use arrears_workflows::learn::Learning;

use super::line::{Line, Screen};
use super::{CODE, FAINT, PLAIN, STRONG};

const SHOWN: usize = 10;

pub fn learning(learning: &Learning) -> String {
    let mut screen = Screen::default();
    if learning.libraries.is_empty() {
        screen.line(Line::styled(
            PLAIN,
            "There is nothing to learn: the code uses no installed library that needs a summary.",
        ));
        return screen.finish();
    }
    let made = format!("Summarised {} in {}", count(learning.libraries.len(), "library"), learning.folder);
    screen.line(Line::styled(STRONG, made).text(FAINT, "  Commit that folder."));
    let open =
        Vec::from_iter(learning.libraries.iter().filter_map(|it| Some((&it.module, it.open.as_ref()?))));
    if !open.is_empty() {
        screen.line(Line::styled(PLAIN, "Objects that are given to these stay in doubt:"));
    }
    for (module, why) in open.iter().take(SHOWN) {
        screen.wrapped(Line::indented(2).text(CODE, module.as_str()).text(PLAIN, format!("  {why}")), 4);
    }
    if open.len() > SHOWN {
        screen.line(Line::indented(2).text(FAINT, format!("and {} more", number(open.len() - SHOWN))));
    }
    if !learning.missing.is_empty() {
        screen.wrapped(
            Line::styled(PLAIN, format!("Not installed: {}.", list_some(learning.missing.clone(), SHOWN))),
            2,
        );
    }
    screen.finish()
}
