//! What a judge was asked, and what that cost.

use arrears_model::judge::{DryRun, JudgeUsage};
use arrears_model::wording::{count, list, number};

use super::line::Line;
use super::{FAINT, PLAIN, STRONG, note, warning};

/// A warning for each kind of failure, and a line of figures.
pub fn usage(usage: &JudgeUsage) -> String {
    let warnings = usage.failures.chunk_by(|one, next| one == next).map(|alike| {
        let questions =
            if alike.len() == 1 { String::new() } else { format!(" to {}", count(alike.len(), "question")) };
        warning(&format!(
            "The judge's {} gave no answer{questions}, since {}. What was measured stands.",
            alike[0].role, alike[0].reason
        ))
    });
    String::from_iter(warnings) + &sentence(usage).map(|it| note(&it)).unwrap_or_default()
}

/// `None` if it was asked nothing.
fn sentence(usage: &JudgeUsage) -> Option<String> {
    let about = if usage.tokens_estimated { "about " } else { "" };
    let [input, output] = [usage.input_tokens, usage.output_tokens].map(|it| number(it as usize));
    let parts = [
        Some(count(usage.calls, "call")),
        (usage.cached > 0).then(|| format!("{} from the cache", count(usage.cached, "answer"))),
        Some(format!("{about}{input} tokens in and {output} out")),
        Some(format!("{} dropped", count(usage.dropped, "statement"))),
    ];
    (!usage.models.is_empty()).then(|| {
        format!(
            "Judge ({}): {}.",
            list(&usage.models),
            Vec::from_iter(parts.into_iter().flatten()).join(", ")
        )
    })
}

/// No line is cut, since the point is to see all of it.
pub fn dry_run(run: &DryRun) -> String {
    let mut text = String::new();
    for (question, at) in run.questions.iter().zip(1..) {
        let model = question.model.as_ref().map(|it| format!(", for {it}")).unwrap_or_default();
        text +=
            &Line::styled(STRONG.underline(), format!("Question {at}: {}{model}", question.role)).to_string();
        let lines = question
            .prompt
            .lines()
            .map(|it| (FAINT, it))
            .chain([(PLAIN, "")])
            .chain(question.evidence.lines().map(|it| (PLAIN, it)));
        text.extend(
            lines
                .chain([(PLAIN, "")])
                .map(|(style, line)| Line::styled(style, line.replace('\t', "    ")).to_string()),
        );
    }
    let readable = Some(run.readable_files.len()).filter(|&it| it > 0);
    let readable =
        readable.map(|it| format!(" It could also read {}, which `--format json` lists.", count(it, "file")));
    let summary = format!(
        "Nothing was sent. The judge would get {}, and any that follow from its answers.",
        count(run.questions.len(), "question")
    );
    text + &Line::default().prose(STRONG, summary + &readable.unwrap_or_default()).to_string()
}
