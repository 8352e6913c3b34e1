//! Asking, and checking what comes back.

use arrears_model::judge::{Backend, JudgeQuestion, Role};
use arrears_model::{Facts, paths};
use serde_json::{Value, json};

use crate::answers::{Answer, Citation};
use crate::backend::{self, Fault};
use crate::source::Source;
use crate::{Judge, Packet, cache, lock, meter, schema};

const COMMON: &str = include_str!("../prompts/common.md");
const ON_DISK: &str = include_str!("../prompts/on-disk.md");
const ON_REQUEST: &str = include_str!("../prompts/on-request.md");
const FILES_WANTED: &str = "files_wanted";
const MOST_FILES: usize = 30;
/// Of each file that is asked for.
const LINES_SENT: u32 = 400;

/// The judge, with one state of a repository.
pub struct Session<'a> {
    judge: &'a Judge,
    source: Source<'a>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(judge: &'a Judge, source: Source<'a>) -> Self {
        Self { judge, source }
    }

    /// For evidence that names declarations without their files.
    pub fn hiding_declarations(mut self, facts: &Facts) -> Self {
        self.source.denied.add_declarations(facts);
        self
    }

    pub fn packet(&self) -> Packet<'_> {
        Packet::new(&self.source)
    }

    pub fn denies(&self, path: &str) -> bool {
        self.judge.settings.denylist.denies(path)
    }

    /// `None` if there is no valid answer, which is then on record as a failure.
    pub fn ask<A: Answer>(&self, packet: &Packet) -> Option<A> {
        let settings = &self.judge.settings;
        let can_request = A::EXPLORES && matches!(settings.backend, Backend::Openai | Backend::Anthropic);
        let mut question = self.question::<A>(packet.text(), can_request);
        if settings.is_dry_run {
            let mut unsent = lock(&self.judge.unsent);
            if A::EXPLORES {
                unsent.readable_files = self.source.paths.iter().map(|&it| it.to_owned()).collect();
            }
            unsent.questions.push(question);
            return None;
        }
        let answer = self.valid::<A>(&question).and_then(|(answer, wanted)| {
            let files = String::from_iter(wanted.iter().filter_map(|it| self.requested(it)));
            if files.is_empty() {
                return Ok(answer);
            }
            question = self.question::<A>(packet.text() + &files, false);
            self.valid::<A>(&question).map(|it| it.0)
        });
        answer.map_err(|reason| self.judge.meter.fail(A::ROLE, settings.redact(&reason))).ok()
    }

    /// Each on its own, as many at once as the settings allow.
    pub fn ask_all<A: Answer>(&self, packets: &[Packet]) -> Vec<Option<A>> {
        std::thread::scope(|scope| {
            let start =
                |packet| (packet, std::thread::Builder::new().spawn_scoped(scope, move || self.ask(packet)));
            let threads = Vec::from_iter(packets.iter().map(start));
            threads
                .into_iter()
                .map(|(packet, thread)| {
                    thread.map_or_else(|_| self.ask(packet), |it| it.join().ok().flatten())
                })
                .collect()
        })
    }

    fn question<A: Answer>(&self, evidence: String, can_request: bool) -> JudgeQuestion {
        let (settings, mut answer_schema) = (&self.judge.settings, schema::of::<A>());
        let is_on_disk = A::EXPLORES && !matches!(settings.backend, Backend::Openai | Backend::Anthropic);
        if can_request {
            let path = json!({"type": "string", "maxLength": 300});
            answer_schema["properties"][FILES_WANTED] =
                json!({"type": "array", "items": path, "maxItems": MOST_FILES});
            answer_schema["required"].as_array_mut().into_iter().for_each(|it| it.push(FILES_WANTED.into()));
        }
        let parts =
            [Some(A::PROMPT), is_on_disk.then_some(ON_DISK), can_request.then_some(ON_REQUEST), Some(COMMON)];
        // Some servers enforce the schema, and never show it to the model.
        let prompt = format!("{}\n{answer_schema}", Vec::from_iter(parts.into_iter().flatten()).join("\n"));
        let crate::Tuning { model, effort } = settings.tuning_of(A::ROLE);
        let evidence = settings.redact(&evidence);
        JudgeQuestion {
            schema: JudgeQuestion::SCHEMA,
            role: A::ROLE,
            model,
            effort,
            prompt,
            evidence,
            answer_schema,
            source: None,
        }
    }

    /// For `path` or `path:line`.
    fn requested(&self, wanted: &str) -> Option<String> {
        let (path, line) = split_place(wanted);
        let first = line.map_or(1, |it| it.saturating_sub(LINES_SENT / 8));
        let text = self.packet().around(path, first, 0, LINES_SENT).text();
        (!text.is_empty()).then(|| format!("\n{text}"))
    }

    /// An answer that fits the schema, with the files that it asks for. An error is a clause.
    fn valid<A: Answer>(&self, question: &JudgeQuestion) -> Result<(A, Vec<String>), String> {
        let Judge { settings, meter, .. } = self.judge;
        let is_on_disk = question.prompt.contains(ON_DISK);
        let key = json!([
            settings.backend,
            settings.url,
            settings.command.0,
            question,
            is_on_disk.then(|| self.source.digest())
        ]);
        let entry = settings.cache_folder.as_ref().map(|it| cache::Entry::new(it, &key));
        let typed = |mut answer: Value| {
            schema::fit(&mut answer, &question.answer_schema, &|it| settings.redact(it))?;
            let mut own = answer.clone();
            let wanted = own
                .as_object_mut()
                .and_then(|it| it.remove(FILES_WANTED))
                .filter(|_| question.prompt.contains(ON_REQUEST));
            let wanted = wanted.and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default();
            Ok::<_, String>((
                (serde_json::from_value::<A>(own).map_err(|it| it.to_string())?, wanted),
                answer,
            ))
        };
        meter.note(|usage| usage.models.push(settings.label(A::ROLE)));
        if let Some((answer, _)) = entry.as_ref().and_then(|it| typed(it.read()?).ok()) {
            meter.note(|usage| usage.cached += 1);
            return Ok(answer);
        }
        let source = is_on_disk.then(|| self.source.copy(|it| settings.redact(it))).transpose()?;
        let mut question =
            JudgeQuestion { source: source.map(|it| it.display().to_string()), ..question.clone() };
        let mut attempt = |complaint: Option<&str>| {
            question.prompt.extend(
                complaint.map(|it| format!("\n\nYour last answer was refused, since {it}. Answer again.")),
            );
            Ok::<_, String>(self.call(&question)?.and_then(|it| schema::extract(&it)).and_then(typed))
        };
        let (answer, raw) = match attempt(None)? {
            Ok(first) => first,
            Err(why) => attempt(Some(&settings.redact(&why)))?
                .map_err(|why| format!("neither of its two answers was valid ({why})"))?,
        };
        // An answer that cannot be kept is only paid for again.
        entry.iter().for_each(|it| _ = it.write(&raw));
        Ok(answer)
    }

    /// The inner error is worth another try.
    fn call(&self, question: &JudgeQuestion) -> Result<Result<String, String>, String> {
        let Judge { settings, meter, .. } = self.judge;
        let ticket = meter.admit(meter::estimate(question.prompt.len() + question.evidence.len()))?;
        match backend::call(settings, question) {
            Ok(reply) => {
                ticket.pay(reply.tokens, reply.text.len());
                match reply.ending {
                    backend::Ending::Whole => Ok(Ok(reply.text)),
                    backend::Ending::CutOff => Ok(Err("it was too long, and was cut off".to_owned())),
                    backend::Ending::Refusal => Err("it refused to answer".to_owned()),
                }
            }
            Err(Fault::Passing(reason)) => Err(reason),
            Err(Fault::Lasting(reason)) => {
                meter.break_down(&reason);
                Err(reason)
            }
        }
    }

    /// Whether a statement stands: it cites something, and all that it cites exists. If not, it is counted.
    pub fn upholds(&self, evidence: &[Citation], texts: &[&str]) -> bool {
        let stands = !evidence.is_empty()
            && evidence.iter().all(|it| self.exists(it))
            && texts.iter().all(|it| self.cites_truly(it));
        self.keeps(stands)
    }

    /// The same for a statement that needs no citation, or is checked in some other way.
    pub fn keeps(&self, stands: bool) -> bool {
        self.drop_statements(usize::from(!stands));
        stands
    }

    pub fn drop_statements(&self, many: usize) {
        self.judge.meter.note(|usage| usage.dropped += many);
    }

    /// The quotation starts on that line, whatever its spacing.
    fn exists(&self, Citation { path, line, quote }: &Citation) -> bool {
        let squeezed = |text: &str| String::from_iter(text.split_whitespace());
        let (Some(text), Some(above)) = (self.source.text(path), (*line as usize).checked_sub(1)) else {
            return false;
        };
        // The judge saw it so.
        let text = self.judge.settings.redact(&text);
        let own = Vec::from_iter(text.lines().skip(above).take(quote.lines().count()).map(squeezed));
        let start = own.concat().find(&squeezed(quote.trim_end_matches('…')));
        quote.contains(char::is_alphanumeric)
            && start.zip(own.first()).is_some_and(|(start, first)| start < first.len())
    }

    /// Whether a text says something, and each file and line that it names exists.
    pub fn cites_truly(&self, text: &str) -> bool {
        !text.trim().is_empty() && self.places_in(text).all(|(path, line)| self.has(path, line))
    }

    /// A text about what is to be, marked. It may name new files, but no line that does not exist. If it does,
    /// it is counted.
    pub fn proposed(&self, role: Role, text: &str) -> Option<String> {
        let is_true = self.places_in(text).all(|(path, line)| line.is_none() || self.has(path, line));
        (!text.trim().is_empty() && self.keeps(is_true)).then(|| self.mark(role, text))
    }

    /// The words that read as a file, each with the last line that it names. A pattern is not one.
    fn places_in<'t>(&'t self, text: &'t str) -> impl Iterator<Item = (&'t str, Option<u32>)> {
        let words = text.split(|it: char| it.is_whitespace() || "`'\"(),;[]".contains(it));
        let places = words
            .filter(|it| !it.contains("://") && !it.contains(['*', '<', '{', '$']))
            .map(|it| split_place(it.trim_end_matches(['.', ':'])));
        places.filter(|(path, line)| {
            let (extension, has_folder) = (paths::extension(path), path.contains('/'));
            let is_known = || self.source.paths.iter().any(|it| paths::extension(it) == extension);
            !extension.is_empty()
                && (has_folder && line.is_some() || (has_folder || line.is_some()) && is_known())
        })
    }

    fn has(&self, path: &str, line: Option<u32>) -> bool {
        let ending = format!("/{}", path.trim_start_matches(['.', '/']));
        let mut meant =
            self.source.paths.iter().filter(|it| **it == path || format!("/{it}").ends_with(&ending));
        meant.any(|it| {
            line.is_none_or(|line| self.source.text(it).is_some_and(|it| line as usize <= it.lines().count()))
        })
    }

    /// A text from the judge, as every output shows it.
    pub fn mark(&self, role: Role, text: &str) -> String {
        format!("Judge ({}): {}", self.label(role), Vec::from_iter(text.split_whitespace()).join(" "))
    }

    /// The same, with the places that it rests on.
    pub fn mark_cited(&self, role: Role, text: &str, evidence: &[Citation]) -> String {
        let places = Vec::from_iter(evidence.iter().map(|it| format!("{}:{}", it.path, it.line)));
        format!("{} ({})", self.mark(role, text), places.join(", "))
    }

    pub fn label(&self, role: Role) -> String {
        self.judge.settings.label(role)
    }
}

/// `path`, `path:12`, `path:12-20` or `path::name`.
fn split_place(place: &str) -> (&str, Option<u32>) {
    let (path, rest) = place.split_once(':').unwrap_or((place, ""));
    (path, rest.split(':').next().and_then(|it| it.rsplit('-').next()?.parse().ok()))
}
