//! The page of `arrears sweep`.

use arrears_model::{FollowUp, Sweep, Timing};
use serde_json::json;

use super::excerpt::{Excerpts, Read};
use super::fill;

pub fn sweep(repository: &str, sweep: &Sweep, read: Read<'_>) -> String {
    let mut excerpts = Excerpts::new(read);
    let mut rows = |belongs: fn(&FollowUp) -> bool| {
        let row = |item: &FollowUp| {
            let source = item.line.map(|line| excerpts.of(&item.path, line, line));
            json!({"item": item, "place": item.place(), "source": source})
        };
        Vec::from_iter(sweep.candidates.iter().filter(|it| belongs(it)).map(row))
    };
    let view = json!({
        "repository": repository,
        "sweep": sweep,
        "blockers": rows(|it| it.blocks_merge),
        "now": rows(|it| !it.blocks_merge && it.timing == Timing::Now),
        "later": rows(|it| !it.blocks_merge && it.timing == Timing::Later),
    });
    fill(include_str!("../../templates/html/sweep.html"), view)
}
