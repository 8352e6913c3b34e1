//! From the scores to Go, No-Go or Conditional.

use arrears_model::Degree;
use arrears_model::analyze::{Recommendation, Score};
use arrears_model::wording::list;

/// A score this low rules a change out.
const FATAL: u8 = 20;
/// The least that each score needs for Go, and that the mean needs to escape No-Go.
const FAIR: u8 = 40;
/// The least mean for Go.
const GOOD: u8 = 70;

pub struct Verdict {
    pub recommendation: Recommendation,
    pub mean: Option<f64>,
    pub conditions: Vec<String>,
}

/// For a subject that does not say what the change does, when neither a person nor a judge has scored it.
pub fn withheld(questions: Vec<String>) -> Verdict {
    Verdict { recommendation: Recommendation::Conditional, mean: None, conditions: questions }
}

/// `doubts` are conditions that do not come from the scores.
pub fn verdict(scores: &[Score], doubts: Vec<String>) -> Verdict {
    let scored = Vec::from_iter(scores.iter().filter_map(|it| Some((it, it.score?))));
    let total = scored.iter().map(|it| f64::from(it.1)).sum::<f64>();
    // Rounding down keeps the figure that is shown on the same side of each bar.
    let mean = (!scored.is_empty()).then(|| (10.0 * total / scored.len() as f64).floor() / 10.0);
    let under = |bar: u8| {
        let low = scored.iter().filter(move |it| it.1 < bar);
        low.map(|(it, score)| {
            let why = it.recommendations.first().or(it.findings.first()).map_or("", String::as_str);
            format!("It scores {score} for {}. {why}", it.name).trim_end().to_owned()
        })
    };
    let short_of = |bar: u8| {
        let mean = mean.filter(|&it| it < f64::from(bar))?;
        let (weakest, score) = scored.iter().min_by_key(|it| it.1)?;
        Some(format!("The mean is {mean}, under {bar}. The weakest is {}, at {score}.", weakest.name))
    };
    let fatal = Vec::from_iter(under(FATAL + 1).chain(short_of(FAIR)));
    if !fatal.is_empty() {
        return Verdict { recommendation: Recommendation::NoGo, mean, conditions: fatal };
    }
    let unscored = Vec::from_iter(
        scores.iter().filter(|it| it.applicable && it.score.is_none()).map(|it| it.name.to_string()),
    );
    let lack = match &unscored[..] {
        [] if scored.is_empty() => Some("Nothing is scored.".to_owned()),
        [] => None,
        [only] => Some(format!("Give {only} a score, with `--score {only}=N`.")),
        _ => Some(format!("Give {} a score, each with `--score DIMENSION=N`.", list(&unscored))),
    };
    let conditions = Vec::from_iter(doubts.into_iter().chain(under(FAIR)).chain(short_of(GOOD)).chain(lack));
    let recommendation = if conditions.is_empty() { Recommendation::Go } else { Recommendation::Conditional };
    Verdict { recommendation, mean, conditions }
}

/// The lower of how well the subject matched and how much was scored.
pub fn confidence(scores: &[Score], quality: Option<Degree>) -> Degree {
    let unscored = scores.iter().filter(|it| it.applicable && it.score.is_none()).count();
    let coverage = [Degree::High, Degree::Medium, Degree::Medium].get(unscored).copied();
    coverage.min(quality).unwrap_or(Degree::Low)
}

#[cfg(test)]
mod tests {
    use arrears_model::analyze::Dimension;
    use arrears_model::analyze::Recommendation::{Conditional, Go, NoGo};

    use super::*;

    fn scores(values: &[Option<u8>]) -> Vec<Score> {
        Dimension::ALL
            .iter()
            .zip(values)
            .map(|(&name, &score)| Score { score, ..Score::unscored(name, "") })
            .collect()
    }

    #[test]
    fn each_bar_is_exact() {
        let of = |values: [u8; 3]| verdict(&scores(&values.map(Some)), Vec::new()).recommendation;
        assert_eq!([of([70, 70, 70]), of([40, 70, 100])], [Go, Go]);
        assert_eq!(
            [of([69, 70, 70]), of([39, 100, 100]), of([21, 100, 100]), of([40, 40, 40])],
            [Conditional; 4]
        );
        assert_eq!([of([20, 100, 100]), of([39, 40, 40])], [NoGo, NoGo]);
    }

    #[test]
    fn what_is_unscored_rules_out_go_unless_it_does_not_apply() {
        let mut all = scores(&[Some(90), None]);
        assert_eq!(
            (verdict(&all, Vec::new()).recommendation, confidence(&all, Some(Degree::High))),
            (Conditional, Degree::Medium)
        );
        all[1].applicable = false;
        assert_eq!(
            (verdict(&all, Vec::new()).recommendation, confidence(&all, Some(Degree::High))),
            (Go, Degree::High)
        );
        assert_eq!(
            (verdict(&all[1..], Vec::new()).recommendation, confidence(&all, None)),
            (Conditional, Degree::Low)
        );
    }
}
