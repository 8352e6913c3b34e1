//! The pages of `arrears analyze`.

use arrears_model::Degree;
use arrears_model::analyze::{Classification, Conclusions};
use serde_json::json;

use super::{escape, fill};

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
        "classes": Vec::from_iter(classes),
        "issues": conclusions.issues.as_deref().unwrap_or_default(),
    });
    fill(include_str!("../../templates/context.md"), view)
}

pub fn analysis(conclusions: &Conclusions) -> String {
    // The risks in each cell, by their numbers.
    let row = |&probability: &Degree| {
        let cell = |&impact: &Degree| {
            let own = conclusions
                .risk_matrix
                .iter()
                .zip(1..)
                .filter(|(it, _)| (it.probability, it.impact) == (probability, impact));
            Vec::from_iter(own.map(|(_, number)| format!("R{number}"))).join(", ")
        };
        json!([probability, Vec::from_iter(Degree::ALL.iter().map(cell))])
    };
    let view = json!({
        "it": conclusions,
        "verdict": conclusions.recommendation.map(|it| it.title()),
        "matrix": Vec::from_iter(Degree::ALL.iter().rev().map(row)),
    });
    fill(include_str!("../../templates/analysis.md"), view)
}
