//! The `lesson` commands. The ledger has every mistake; the memory pages have the rules that are kept.

mod memory;

use std::collections::BTreeMap;

use arrears_model::{
    Choice, Gate, LargePage, Lesson, LessonAudit, LessonRule, Lessons, Mistake, Question, StaleRule, paths,
};
use memory::Page;
use xxhash_rust::xxh3::xxh3_64;

use crate::gates::{Answers, Ending};
use crate::ledger::{self, Line};
use crate::runs::{Run, Stages, Start, Store};
use crate::shell::quote;
use crate::{Context, Error, Result};

const FILE: &str = ".arrears/lessons.jsonl";
const KEEP: &str = "keep";
const PROMOTE: &str = "promote";
const LARGEST_PAGE: usize = 12 * 1024;

pub struct Draft<'a> {
    pub category: Mistake,
    pub trigger: &'a str,
    pub cost: &'a str,
    pub rule: LessonRule,
    pub topic: Option<&'a str>,
}

impl Draft<'_> {
    fn texts(&self) -> [(&'static str, &str); 5] {
        let LessonRule { when, action, not } = &self.rule;
        [("trigger", self.trigger), ("cost", self.cost), ("when", when), ("do", action), ("not", not)]
    }

    fn command(&self) -> String {
        let flags = self.texts().into_iter().chain(self.topic.map(|it| ("topic", it)));
        let flags = String::from_iter(flags.map(|(flag, text)| format!(" --{flag}={}", quote(text))));
        format!("lesson add --category {}{flags}", self.category)
    }

    fn lesson(&self, context: &Context<'_>) -> Result<Lesson> {
        if let Some((flag, _)) = self.texts().iter().find(|it| it.1.trim().is_empty()) {
            return Err(Error::new(format!("`--{flag}` is empty."), "Say it in a few words."));
        }
        let line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        let clause = |text: &str| line(text).trim_end_matches(['.', ',']).to_owned();
        let LessonRule { when, action, not } = &self.rule;
        let rule = LessonRule { when: clause(when), action: clause(action), not: clause(not) };
        let text = rule.to_string();
        let words = text.split(|it: char| it.is_whitespace() || "`'\"(),;".contains(it));
        let words = words.map(|it| it.trim_end_matches('.')).filter(|it| it.contains(['/', '.']));
        let mut paths = Vec::from_iter(words.filter_map(|it| paths::join("", it)));
        paths.retain(|it| !it.is_empty() && context.folders.root.join(it).exists());
        paths.sort();
        paths.dedup();
        Ok(Lesson {
            schema: Lesson::SCHEMA.to_owned(),
            id: None,
            fingerprint: format!("l-{:016x}", xxh3_64(text.to_lowercase().as_bytes())),
            date: context.clock.today().to_string(),
            category: self.category,
            trigger: line(self.trigger),
            cost: line(self.cost),
            check: check_for(&rule, &paths),
            rule,
            file: None,
            paths,
            other: Default::default(),
        })
    }
}

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2).filter(|it| !it.trim().is_empty())
}

/// A command that a rule says to run is its own check. Code that it forbids can be searched for.
fn check_for(rule: &LessonRule, paths: &[String]) -> Option<String> {
    let command_in =
        |text: &str| code_spans(&text[text.to_ascii_lowercase().find("run `")?..]).next().map(str::to_owned);
    let search = || {
        let code =
            code_spans(&rule.not).find(|it| !paths.iter().any(|path| path == it.trim_end_matches('/')))?;
        let places = String::from_iter(paths.iter().map(|it| quote(it) + " "));
        Some(format!("! git grep -nF -e {} -- {places}':!*.md' ':!.arrears'", quote(code)))
    };
    let forbids = rule
        .action
        .split_whitespace()
        .any(|it| ["never", "not", "don't", "avoid"].contains(&it.to_lowercase().as_str()));
    command_in(&rule.action).filter(|_| !forbids).or_else(|| command_in(&rule.not).is_none().then(search)?)
}

fn gate(lesson: &Lesson, page: &str) -> Gate {
    let keep = vec![
        Choice::new("yes", format!("Yes: keep the rule in {page}")),
        Choice::new("no", "No: record only the mistake"),
    ];
    let promote = vec![
        Choice::new("repository", "Keep it in the repository"),
        Choice::new("global", "Also copy it to my global file"),
    ];
    let text = "Would this rule change what is done next time, and still matter in 30 days?";
    let questions = vec![
        Question::single(KEEP, text, keep, "yes"),
        Question::single(PROMOTE, "Does it hold beyond this repository?", promote, "repository"),
    ];
    Gate { id: KEEP.to_owned(), notes: vec![lesson.rule.to_string()], questions }
}

pub fn add<'a>(
    context: &'a Context<'a>,
    draft: &Draft,
    (start, answers): (Start, Answers<'a>),
) -> Result<Ending<Lessons>> {
    answers.ensure_among(&[KEEP, PROMOTE])?;
    let lesson = draft.lesson(context)?;
    let page = memory::page_for(context, draft.topic.unwrap_or(draft.category.as_str()))?;
    let mut stages = Stages { context, run: Run::open(context, "lesson", &start, &lesson.rule)?, answers };
    let result = stages.answers.ask(gate(&lesson, &page)).and_then(|reply| {
        let lesson = record(context, lesson, (reply[KEEP] == ["yes"]).then_some(page))?;
        let is_promoted = lesson.file.is_some() && reply[PROMOTE] == ["global"];
        let promoted_to = is_promoted.then(|| memory::promote(context, &lesson)).transpose()?;
        Ok(Lessons { schema: Lessons::SCHEMA, lessons: vec![lesson], promoted_to })
    });
    stages.end(&draft.command(), result)
}

/// A rule that is kept already keeps its ID, and its mistake is counted once more.
fn record(context: &Context<'_>, mut lesson: Lesson, page: Option<String>) -> Result<Lesson> {
    let _lock = Store::of(&context.folders.root).lock("lessons");
    let mut lines = read(context)?;
    let texts = memory::pages(context)?.into_iter().map(|it| it.text);
    let mut last =
        texts.chain(lines.iter().map(|it| it.text.clone())).map(|it| highest_id(&it)).max().unwrap_or(0);
    let mut next_id = || {
        last += 1;
        format!("L-{last:03}")
    };
    renumber(context, &mut lines, &mut next_id)?;
    let known = Vec::from_iter(
        lines.iter().flat_map(|it| &it.record).filter(|it| it.fingerprint == lesson.fingerprint),
    );
    if let Some(kept) = known.iter().find(|it| is_kept(context, it)) {
        (lesson.id, lesson.file) = (kept.id.clone(), kept.file.clone());
    } else if let Some(page) = page {
        (lesson.id, lesson.file) = (Some(next_id()), Some(page));
        memory::keep(context, &lesson)?;
    }
    if known.iter().all(|it| (&it.id, &it.trigger) != (&lesson.id, &lesson.trigger)) {
        ledger::append(context, FILE, lines, &lesson)?;
    }
    Ok(lesson)
}

fn highest_id(text: &str) -> u64 {
    let numbers = ["\"L-", "# L-"].into_iter().flat_map(|it| text.split(it).skip(1));
    let numbers =
        numbers.filter_map(|it| it.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u32>().ok());
    numbers.max().unwrap_or(0).into()
}

/// Two branches may each have given out an ID. The rule that comes later in the ledger gets a new one.
fn renumber(
    context: &Context<'_>,
    lines: &mut [Line<Lesson>],
    next_id: &mut impl FnMut() -> String,
) -> Result<()> {
    let (mut owners, mut new_ids) = (BTreeMap::new(), BTreeMap::new());
    for line in lines.iter_mut() {
        let Some(lesson @ Lesson { id: Some(_), .. }) = &mut line.record else { continue };
        if *owners.entry(lesson.id.clone()).or_insert(lesson.fingerprint.clone()) != lesson.fingerprint {
            let id = new_ids.entry(lesson.fingerprint.clone()).or_insert_with(&mut *next_id);
            memory::renumber(context, lesson, id)?;
            line.text = serde_json::json!(lesson).to_string();
        }
    }
    if new_ids.is_empty() {
        Ok(())
    } else {
        ledger::write(context, FILE, lines.iter().map(|it| it.text.clone()))
    }
}

fn read(context: &Context<'_>) -> Result<Vec<Line<Lesson>>> {
    let lines = ledger::read(context, FILE, Lesson::SCHEMA)?;
    ledger::report_damage(context, FILE, &lines);
    Ok(lines)
}

fn is_kept(context: &Context<'_>, lesson: &Lesson) -> bool {
    let page = lesson.file.as_ref().and_then(|it| Page::open(&context.folders.root, it).ok());
    page.is_some_and(|it| it.rules().any(|(id, _)| Some(id) == lesson.id.as_deref()))
}

/// A rule that a person has taken off its page is retired: it has an ID, and no file.
pub fn list(context: &Context<'_>) -> Result<Lessons> {
    let lessons = read(context)?.into_iter().filter_map(|it| it.record);
    let lessons = lessons.map(|it| Lesson { file: it.file.clone().filter(|_| is_kept(context, &it)), ..it });
    Ok(Lessons { schema: Lessons::SCHEMA, lessons: lessons.collect(), promoted_to: None })
}

pub fn audit(context: &Context<'_>) -> Result<LessonAudit> {
    let mut audit = LessonAudit {
        schema: LessonAudit::SCHEMA,
        rules: 0,
        large_files: Vec::new(),
        stale_rules: Vec::new(),
    };
    let lessons = list(context)?.lessons;
    let looks_like_path = |it: &&str| {
        it.contains('/')
            && !paths::extension(it).is_empty()
            && !it.contains([' ', '*', ':', '(', '<', '$', '~'])
    };
    for page in memory::pages(context)? {
        let (file, bytes) = (&page.path, page.text.len());
        audit.large_files.extend((bytes > LARGEST_PAGE).then(|| LargePage { file: file.clone(), bytes }));
        for (id, text) in page.rules() {
            let known = lessons.iter().filter(|it| it.id.as_deref() == Some(id)).flat_map(|it| &it.paths);
            let known = known.map(String::as_str).filter(|it| text.contains(it));
            let named =
                std::collections::BTreeSet::from_iter(known.chain(code_spans(text).filter(looks_like_path)));
            let gone = Vec::from_iter(
                named.into_iter().filter(|it| !context.folders.root.join(it).exists()).map(str::to_owned),
            );
            audit.rules += 1;
            audit.stale_rules.extend((!gone.is_empty()).then(|| StaleRule {
                id: id.to_owned(),
                file: file.clone(),
                gone,
            }));
        }
    }
    Ok(audit)
}
