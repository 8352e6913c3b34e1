//! What a run leaves among the project's files, if the gate `record` agrees.

use arrears_model::analyze::{Classification, Conclusions, Decision, Pattern, Recorded};
use arrears_model::wording::{count, kebab};
use arrears_model::{Choice, Question};
use arrears_vfs::Encoding;
use serde_json::Value;

use super::guidance::{self, CONSTRAINTS};
use super::state::{self, ProjectArtifact, State};
use super::{Pages, Step, WORKFLOW};
use crate::backlog::{self, Draft};
use crate::runs::{Stages, Store};
use crate::{Context, Error, Result, files, pages};

const CONVENTIONS: &str = "specs/coding-conventions.md";

pub struct Recorder<'a> {
    pub context: &'a Context<'a>,
    pub conclusions: &'a Conclusions,
    /// Each with its contents.
    pub files: &'a [(&'static str, String)],
    /// What the run had under those names before it went on.
    pub earlier_files: &'a [(&'static str, Vec<u8>)],
    pub patterns: &'a [Pattern],
    pub pages: &'a dyn Pages,
}

impl Recorder<'_> {
    pub fn offer(&self, stages: &mut Stages, is_recommended: bool) -> Step<Option<Recorded>> {
        let folder = state::folder(self.context);
        let writes = [
            (self.files.len(), "file", format!("`{folder}/analyses/`, listed in `state.json`")),
            (self.decisions(Classification::Deferred).count(), "deferred decision", "the backlog".to_owned()),
            (
                self.decisions(Classification::Locked).count(),
                "locked decision",
                format!("`{folder}/{CONSTRAINTS}`"),
            ),
            (self.patterns.len(), "code pattern", format!("`{folder}/{CONVENTIONS}`")),
        ];
        let writes = writes
            .into_iter()
            .filter(|it| it.0 > 0)
            .map(|(many, what, place)| format!("{} to {place}", count(many, what)));
        let options = vec![
            Choice::new("yes", "Record it").described(Vec::from_iter(writes).join("\n")),
            Choice::new("no", "Leave it in the run's folder"),
        ];
        let question = Question::single(
            "record",
            "Record this analysis in the project?",
            options,
            if is_recommended { "yes" } else { "no" },
        );
        if !stages.gate("record", (Vec::new(), vec![question]), |reply| Ok(reply["record"] == ["yes"]))? {
            return Ok(None);
        }
        let (run, started) = (stages.run.id(), stages.run.started().unwrap_or(self.context.clock.now()));
        // The tasks may have been edited since it was recorded.
        let earlier = stages.kept::<Recorded>("recording")?.map(|it| it.path);
        let is_copied = |folder: &str, name, text: &str| {
            files::read_if_there(&self.context.folders.root, &format!("{folder}/{name}"))
                .is_ok_and(|it| it == text.as_bytes())
        };
        if earlier.is_some_and(|folder| {
            self.files.iter().any(|(name, text)| name.ends_with(".csv") && !is_copied(&folder, name, text))
        }) {
            stages.reopen("recording");
        }
        stages.stage("recording", |_| Ok(Some(self.record(run, started)?)))
    }

    fn decisions(&self, class: Classification) -> impl Iterator<Item = &Decision> {
        self.conclusions.decisions.iter().filter(move |it| it.classification == class)
    }

    /// Each step can be taken again after a kill, and adds nothing twice.
    fn record(&self, run: Option<String>, started: jiff::Timestamp) -> Result<Recorded> {
        let (context, conclusions, folder) = (self.context, self.conclusions, state::folder(self.context));
        // Where no lock can be had, a lone writer is still safe.
        let _lock = Store::of(&context.folders.root).lock("project");
        let state = State::load(context)?;
        let created_at = started.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let is_own = |it: &&Value| {
            run.as_ref().is_some_and(|run| it["run"] == *run)
                && it["created_at"] == created_at
                && it["subject"] == conclusions.subject
        };
        let earlier = state
            .artifacts_by_folder()
            .filter_map(|(own, it)| (own == folder).then_some(it))
            .filter(is_own)
            .last()
            .and_then(|it| Some((it["id"].as_str()?.to_owned(), it["path"].as_str()?.to_owned())));
        let earlier =
            earlier.filter(|it| arrears_model::paths::parent(&it.1) == "analyses" && !it.1.contains(".."));
        let earlier = earlier.filter(|(id, path)| {
            let is_edited = self.is_edited(&format!("{folder}/{path}"));
            if is_edited {
                (context.warn)(&format!(
                    "The files of {id} differ from this run's, and may have been edited. They stay, and this is recorded anew."
                ));
            }
            !is_edited
        });
        let (id, path) =
            earlier.clone().unwrap_or_else(|| (state.free_id(), self.free_path(&state, &created_at[..10])));
        if earlier.is_none() {
            let phase = conclusions
                .phase
                .as_ref()
                .map_or(Value::Null, |it| it.parse::<u64>().map_or_else(|_| it.as_str().into(), Value::from));
            let artifact = ProjectArtifact {
                id: id.clone(),
                kind: WORKFLOW.to_owned(),
                milestone: conclusions.milestone.clone(),
                phase,
                scope: conclusions.scope.to_string(),
                path: path.clone(),
                status: "completed".to_owned(),
                created_at,
                completed_at: context.clock.timestamp(),
                subject: conclusions.subject.clone(),
                run,
            };
            self.copy(&path)?;
            state.add(context, &artifact)?;
        } else {
            self.copy(&path)?;
        }
        let locked = self.decisions(Classification::Locked).map(|it| (it.title.as_str(), it.summary()));
        let patterns = self.patterns.iter().map(|it| (it.name.as_str(), it.description.clone()));
        let specs = [
            self.enrich(CONSTRAINTS, "Architecture constraints", &id, locked.collect())?,
            self.enrich(CONVENTIONS, "Coding conventions", &id, patterns.collect())?,
        ];
        let issues = self.file_deferred(&id)?;
        Ok(Recorded {
            artifact: id,
            path: format!("{folder}/{path}"),
            issues,
            specs: specs.into_iter().flatten().collect(),
        })
    }

    /// Whether a copy to this folder would replace something that the run did not write.
    fn is_edited(&self, folder: &str) -> bool {
        self.files.iter().any(|(name, text)| {
            let earlier = self.earlier_files.iter().filter(|it| it.0 == *name).map(|it| it.1.as_slice());
            let mut known = earlier.chain([text.as_bytes(), &[]]);
            files::read_if_there(&self.context.folders.root, &format!("{folder}/{name}"))
                .is_ok_and(|found| !known.any(|it| pages::is_same(it, &found)))
        })
    }

    fn copy(&self, path: &str) -> Result<()> {
        let (root, folder) = (&self.context.folders.root, state::folder(self.context));
        self.files.iter().try_for_each(|(name, text)| {
            files::store(root, &format!("{folder}/{path}/{name}"), text.as_bytes())
        })
    }

    fn free_path(&self, state: &State, date: &str) -> String {
        let title = self.conclusions.matched.as_ref().and_then(|it| it.title.as_ref());
        let first =
            format!("analyses/{date}-{}", kebab(title.unwrap_or(&self.conclusions.subject), "analysis"));
        let folder = self.context.folders.root.join(state::folder(self.context));
        let is_free = |path: &String| {
            folder.join(path).symlink_metadata().is_err() && state.artifacts().all(|it| it["path"] != *path)
        };
        let others = (2..u32::MAX).map(|it| format!("{first}-{it}"));
        [first.clone()].into_iter().chain(others).find(is_free).unwrap_or_default()
    }

    fn file_deferred(&self, artifact: &str) -> Result<Vec<String>> {
        let enter = |book: &mut backlog::Book, decision: &Decision| {
            let draft = Draft {
                title: &decision.title,
                priority: None,
                source: WORKFLOW,
                description: &format!("{} {} {artifact} deferred it.", decision.context, decision.rationale),
                location: decision.location.as_deref(),
                key: Some(&decision.title),
            };
            book.enter(self.context, &draft).id.clone()
        };
        let edit = |book: &mut backlog::Book| {
            Ok(self.decisions(Classification::Deferred).map(|it| enter(book, it)).collect())
        };
        Ok(backlog::edit(self.context, edit)?.0)
    }

    /// Appends the entries that a spec lacks, in its own encoding and line endings. Returns its path if any were.
    fn enrich(
        &self,
        name: &str,
        heading: &str,
        artifact: &str,
        mut entries: Vec<(&str, String)>,
    ) -> Result<Option<String>> {
        let (root, path) = (&self.context.folders.root, format!("{}/{name}", state::folder(self.context)));
        let read = files::read_if_there(root, &path).ok().and_then(Encoding::decode);
        let (text, encoding) = read.ok_or_else(|| {
            Error::new(format!("Cannot read {path}."), "Make it a text file, and go on with `--continue`.")
        })?;
        let blocks = guidance::blocks(&text);
        entries.retain(|(title, _)| !blocks.iter().any(|it| it.text.starts_with(title)));
        if entries.is_empty() {
            return Ok(None);
        }
        let mut added = match text.lines().last() {
            None => format!("# {heading}\n\n"),
            Some(last) => "\n".repeat(
                usize::from(!text.ends_with('\n')) + usize::from(!last.is_empty() && !last.starts_with("- ")),
            ),
        };
        added.extend(
            entries
                .iter()
                .map(|(title, text)| self.pages.entry(title, &format!("{text} ({artifact})")) + "\n"),
        );
        let added = if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added };
        files::store(root, &path, &encoding.encode(&(text + &added))).map(|()| Some(path))
    }
}
