//! The pages of `arrears analyze`.

use arrears_model::analyze::{Classification, Conclusions};
use serde_json::json;

use super::{escape, fill_page};

/// An item of a list of constraints or conventions. A later run knows it by its title.
pub fn entry(title: &str, text: &str) -> String {
    format!("- **{}.** {}", escape::prose(title), escape::prose(text))
}

pub fn context(conclusions: &Conclusions) -> String {
    let classes = Classification::ALL.iter().map(|&class| {
        let own = conclusions.decisions.iter().filter(|it| it.classification == class);
        json!([crate::friction::titled(class), Vec::from_iter(own.map(|it| entry(&it.title, &it.summary())))])
    });
    let view = json!({
        "it": conclusions,
        "verdict": conclusions.recommendation.map(|it| it.title()),
        "forecast": crate::forecast::rows(conclusions),
        "classes": Vec::from_iter(classes),
        "issues": conclusions.issues.as_deref().unwrap_or_default(),
    });
    fill_page(include_str!("../../templates/context.md"), view)
}

pub fn analysis(conclusions: &Conclusions) -> String {
    let view = json!({
        "it": conclusions,
        "verdict": conclusions.recommendation.map(|it| it.title()),
        "forecast": crate::forecast::rows(conclusions),
        "matrix": crate::groups::risk_matrix(&conclusions.risk_matrix),
    });
    fill_page(include_str!("../../templates/analysis.md"), view)
}
