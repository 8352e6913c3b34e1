//! The one round of a sweep.

use arrears_model::{Choice, Fate, FollowUp, Knowledge, Question, Timing};

use crate::gates::Reply;

pub const FOLLOW_UPS: &str = "follow-ups";
pub const GRAPH: &str = "graph";
pub const REGISTER: &str = "register";
pub const NEVER: &str = "never";
const DO: &str = "do";
const MOST_OFFERED: usize = 5;
const MOST_APART: usize = 3;

/// Those that could be offered.
pub fn open(candidates: &[FollowUp]) -> impl Iterator<Item = &FollowUp> {
    candidates.iter().filter(|it| it.timing == Timing::Now && it.fate == Fate::Undecided)
}

/// Those that are offered together, or those that are each asked on their own.
fn offered(candidates: &[FollowUp], apart: bool) -> impl Iterator<Item = &FollowUp> {
    open(candidates).filter(move |it| it.caution.is_some() == apart).take(if apart {
        MOST_APART
    } else {
        MOST_OFFERED
    })
}

fn description(item: &FollowUp) -> String {
    let patch = if item.claims.is_empty() { "" } else { " Choosing it applies a patch that deletes it." };
    format!(
        "{} · {}{patch}\nDone when: {}\nCheck: `{}`",
        item.place(),
        item.evidence,
        item.finish_line,
        item.check
    )
}

pub fn own_question(item: &FollowUp) -> String {
    if item.caution.is_some() { format!("{FOLLOW_UPS}.{}", item.id) } else { FOLLOW_UPS.to_owned() }
}

/// At a prompt, what is recommended starts out ticked, and a patch waits for a tick of the person's own.
pub fn follow_ups(candidates: &[FollowUp], recommends_patches: bool) -> Vec<Question> {
    let choice = |(at, item): (usize, &FollowUp)| {
        let why = if at == 0 { item.why() + "\n" } else { String::new() };
        Choice::new(&item.id, &item.title).described(why + &description(item))
    };
    let mut options = Vec::from_iter(offered(candidates, false).enumerate().map(choice));
    let ticked = offered(candidates, false).filter(|it| recommends_patches || it.claims.is_empty());
    let mut recommended = Vec::from_iter(ticked.map(|it| it.id.clone()));
    recommended.extend(options.is_empty().then(|| Question::NONE.to_owned()));
    options.push(Choice::new(Question::NONE, "Nothing, close"));
    let text = match open(candidates).count()
        - offered(candidates, false).chain(offered(candidates, true)).count()
    {
        0 => "Which of these do you want done now?".to_owned(),
        more => format!("Which of these do you want done now? Not shown: {more} more, for the backlog."),
    };
    // The options stay in order of rank, whichever are recommended.
    let together = Question { recommended, ..Question::multiple(FOLLOW_UPS, &text, options, Vec::new()) };
    let apart = offered(candidates, true).filter_map(|item| {
        let text = format!("This is {}, since {}. Do it?", item.caution?, item.caveat.as_ref()?);
        let options = vec![
            Choice::new("skip", "Leave it for the backlog"),
            Choice::new(DO, &item.title).described(description(item)),
        ];
        Some(Question::single(&own_question(item), &text, options, "skip"))
    });
    [together].into_iter().chain(apart).collect()
}

/// What was chosen is open until its check passes. "Nothing, close" outweighs any tick beside it.
pub fn take_answers(candidates: &mut [FollowUp], reply: &Reply) {
    let asked =
        Vec::from_iter(offered(candidates, false).chain(offered(candidates, true)).map(|it| it.id.clone()));
    for item in candidates.iter_mut().filter(|it| asked.contains(&it.id)) {
        let has = |id: &str| reply.get(&own_question(item)).is_some_and(|all| all.iter().any(|it| it == id));
        item.fate =
            if has(DO) || has(&item.id) && !has(Question::NONE) { Fate::Open } else { Fate::Declined };
    }
}

pub fn graph() -> Question {
    let options = vec![
        Choice::new("not-now", "Not now"),
        Choice::new(REGISTER, format!("Register now: write {}", Knowledge::FILE)),
        Choice::new(NEVER, "Never here"),
    ];
    Question::single(GRAPH, "Keep a knowledge graph of the code and its documents?", options, "not-now")
}
