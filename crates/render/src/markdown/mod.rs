//! Markdown pages. Their prose lives in `templates/`.
//!
//! Every value that a template prints is escaped. In a table, it takes the filter `cell`.

pub mod analyze;
mod debt;
mod design;
mod escape;
mod hypotheses;
mod patch;
mod report;

use arrears_model::{with_mark, wording};
pub use debt::{debt, debt_pull_request};
pub use design::design;
pub use hypotheses::hypotheses;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
pub use patch::patch;
pub use report::report;
use serde::Serialize;

use crate::untrusted::visible;

/// The record of a sweep.
pub fn sweep(sweep: &arrears_model::Sweep) -> String {
    fill_page(include_str!("../../templates/sweep.md"), sweep)
}

/// The description of a retirement's pull request.
pub fn retirement(retirement: &arrears_workflows::retire::Retirement) -> String {
    const ROWS: usize = 40;
    let patch = &retirement.patch;
    let sections = crate::retirement::sections(&retirement.plan)
        .into_iter()
        .map(|it| (it.title, Capped::new(&it.rows, ROWS, Clone::clone)));
    let view = serde_json::json!({
        "title": retirement.title,
        "patch": patch,
        "sections": Vec::from_iter(sections),
        "tested": crate::phrases::commands_run(patch),
    });
    fill_page(include_str!("../../templates/retire.md"), view)
}

/// The first items of a list, and how many are left out.
#[derive(Serialize)]
struct Capped<T> {
    shown: Vec<T>,
    more: usize,
}

impl<T> Capped<T> {
    fn new<Item>(items: &[Item], limit: usize, view: impl FnMut(&Item) -> T) -> Self {
        Self { shown: items.iter().take(limit).map(view).collect(), more: items.len().saturating_sub(limit) }
    }
}

/// For whatever can end up in a file.
fn fill_page(template: &str, view: impl Serialize) -> String {
    with_mark(&fill(template, view))
}

fn fill(template: &str, view: impl Serialize) -> String {
    let render = || {
        let mut environment = Environment::new();
        environment
            .set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_formatter(|out, _, value| {
            let text = value.to_string();
            Ok(out.write_str(&if value.is_safe() { text } else { escape::prose(&text) })?)
        });
        environment.add_filter("code", |text: &str| Value::from_safe_string(escape::code(text)));
        // For a line of an indented code block.
        environment.add_filter("verbatim", |text: &str| {
            Value::from_safe_string(visible(&text.replace('\t', "    ")))
        });
        environment.add_filter("cell", |value: Value| {
            let text = value.to_string();
            Value::from_safe_string(escape::cell(&if value.is_safe() { text } else { escape::prose(&text) }))
        });
        environment.add_filter("number", wording::number);
        environment.add_filter("counted", |value: usize, noun: &str| wording::count(value, noun));
        environment.render_str(template, Serde(view))
    };
    render().expect("the built-in templates fit their views")
}
