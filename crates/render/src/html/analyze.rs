//! The page of `arrears analyze`.

use arrears_model::analyze::{Anchor, Conclusions};
use serde_json::json;

use super::excerpt::{Excerpts, Read};
use super::fill;
use crate::groups;

pub fn analysis(repository: &str, conclusions: &Conclusions, read: Read<'_>) -> String {
    let mut excerpts = Excerpts::new(read);
    let mut quoted = |anchors: &[Anchor]| {
        Vec::from_iter(anchors.iter().map(|it| json!([it, excerpts.of(&it.file, it.line, it.line)])))
    };
    let issues = conclusions.issues.iter().flatten();
    let view = json!({
        "repository": repository,
        "it": conclusions,
        "verdict": conclusions.recommendation.map(|it| it.title()),
        "scores": Vec::from_iter(conclusions.dimensions.iter().map(|it| json!([it, it.name.question()]))),
        "forecast": crate::forecast::rows(conclusions),
        "has_scores": conclusions.has_scores(),
        "matrix": groups::risk_matrix(&conclusions.risk_matrix),
        "issues": Vec::from_iter(issues.map(|it| json!([it, quoted(&it.analysis.suspects)]))),
        "explorations": Vec::from_iter(conclusions.explorations.iter().map(|it| json!([it, it.angle.question(), quoted(&it.anchors)]))),
    });
    fill(include_str!("../../templates/html/analysis.html"), view)
}
