//! The arguments of `arrears analyze`.

use std::num::NonZeroUsize;

use arrears_model::analyze::Dimension;
use arrears_model::wording::list;
use clap::Args;

use super::GateArgs;

#[derive(Args)]
pub struct AnalyzeArgs {
    /// A topic, path, symbol, claim ID, prospect candidate or phase number [default: the current milestone]
    pub subject: Vec<String>,

    /// Weigh what the working tree has changed since the merge base with REF
    #[arg(long, value_name = "REF", conflicts_with = "gaps")]
    pub base: Option<String>,

    /// Only forecast and decide, with no exploration and no scores
    #[arg(short, long, conflicts_with = "gaps")]
    pub quick: bool,

    /// Find the suspect code for ISSUE, or for every open issue of the backlog
    #[arg(long, value_name = "ISSUE", require_equals = true)]
    pub gaps: Option<Option<String>>,

    /// How many tasks of a wave run at once
    #[arg(short, long, value_name = "N", default_value = "6")]
    pub concurrency: NonZeroUsize,

    /// Give a dimension its score, from 0 to 100, as in `impact=80`
    #[arg(long, value_name = "DIMENSION=N", value_delimiter = ',', value_parser = score)]
    pub score: Vec<(Dimension, u8)>,

    /// Write nothing outside the run's folder
    #[arg(long)]
    pub no_record: bool,

    #[command(flatten)]
    pub gates: GateArgs,
}

fn score(text: &str) -> Result<(Dimension, u8), String> {
    let (name, value) = text.split_once('=').ok_or("expected a form such as impact=80")?;
    let dimension = Dimension::ALL.iter().find(|it| it.as_str().eq_ignore_ascii_case(name.trim()));
    let known = || list(&Vec::from_iter(Dimension::ALL.iter().map(Dimension::to_string)));
    let dimension = dimension.ok_or_else(|| format!("the dimensions are {}", known()))?;
    let value = value.trim().parse().ok().filter(|&it| it <= 100);
    Ok((*dimension, value.ok_or("a score is a whole number from 0 to 100")?))
}
