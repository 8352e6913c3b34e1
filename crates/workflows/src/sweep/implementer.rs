//! A follow-up that a judge carries out. It only proposes edits: they are made here, and kept only if the checks pass.

use std::collections::BTreeSet;

use arrears_judge::Session;
use arrears_judge::answers::{Edit, Implementation};
use arrears_model::judge::Role;
use arrears_model::wording::list_some;
use arrears_model::{Edge, EdgeKind, Facts, Fate, FollowUp, FollowUpKind, Node, SymbolId, paths};
use arrears_vfs::{Encoding, Snapshot};

use super::Sweeper;
use super::change::Change;
use super::trace::{Standing, Trace};
use super::verification::{self, Verification};
use crate::{Permission, Result, edits, settings};

/// Those that say how the work is checked, or that the project's tools own.
const OFF_LIMITS: &[&str] =
    &[".arrears", ".git", ".github", ".gitlab-ci.yml", ".husky", ".workflow", settings::FILE];

/// A file as it was, if it was, and as it is to be.
struct Rewrite {
    path: String,
    before: Option<Vec<u8>>,
    encoding: Encoding,
    text: String,
}

impl Sweeper<'_> {
    /// Returns whether the working tree has changed.
    pub(super) fn implement(&mut self, change: &Change, verification: &Verification) -> Result<bool> {
        let (Some(_), Some(permission)) = (self.context.judge, self.request.checking.permission) else {
            return Ok(false);
        };
        let mut has_changed = false;
        for at in 0..self.sweep.candidates.len() {
            let item = self.sweep.candidates[at].clone();
            // A deletion comes only from a patch, and no edit can run a check.
            if item.fate != Fate::Open
                || !item.claims.is_empty()
                || matches!(item.kind, FollowUpKind::CheckNotRun | FollowUpKind::UnprovenTask)
            {
                continue;
            }
            let (is_kept, result) = match self.attempt(&item, permission, change, verification)? {
                Some(Ok(result)) => (true, result),
                Some(Err(result)) => (false, result),
                None => continue,
            };
            self.sweep.candidates[at].result = Some(result);
            self.sweep.candidates[at].fate = if is_kept { Fate::Closed } else { Fate::Open };
            has_changed |= is_kept;
        }
        Ok(has_changed)
    }

    /// What was done, or why nothing was. `None` if the judge gave no answer.
    fn attempt(
        &self,
        item: &FollowUp,
        permission: &Permission,
        change: &Change,
        verification: &Verification,
    ) -> Result<Option<std::result::Result<String, String>>> {
        let (context, root) = (self.context, &self.context.folders.root);
        let snapshot = arrears_facts::working_tree(root)?;
        let read = |path: &str| snapshot.read_text(path);
        let Some(session) = context.session(&snapshot, &read).filter(|it| !it.denies(&item.path)) else {
            return Ok(None);
        };
        let about = serde_json::json!({"title": item.title, "path": item.path, "line": item.line, "evidence": item.evidence, "finish_line": item.finish_line, "check": item.check});
        let packet =
            session.packet().data("The item", &about).data("The project's commands", &verification.passed);
        context.consult(Role::Implementer);
        let answer = session.ask::<Implementation>(
            &packet.around(&item.path, item.line.unwrap_or(1), 300, 500).files(&item.path),
        );
        let Some(Implementation { summary, edits }) = answer else { return Ok(None) };
        let summary = session.mark(Role::Implementer, &summary);
        let is_part_of_a_check = |path: &str| {
            let mut commands = verification.passed.iter().chain([&item.check]).map(|it| {
                it.split([' ', '(', ')', ';']).map(|it| it.trim_start_matches("./")).collect::<Vec<_>>()
            });
            let is_script = matches!(paths::extension(path), "" | "bash" | "mk" | "sh");
            is_script && commands.any(|words| words.contains(&path))
                || change
                    .after
                    .packages
                    .iter()
                    .filter_map(|it| it.manifest)
                    .any(|it| change.after.file(it).path == path)
                || ["justfile", "makefile"].contains(&paths::file_name(path).to_lowercase().as_str())
        };
        let rewrites = match self.rewrites(&session, &snapshot, &edits, &is_part_of_a_check) {
            Ok(rewrites) if rewrites.is_empty() => {
                return Ok(Some(Err(format!("{summary} It made no edit."))));
            }
            Ok(rewrites) => rewrites,
            Err(why) => {
                session.drop_statements(1);
                return Ok(Some(Err(format!("The judge's edits were not made, since {why}."))));
            }
        };
        let contents = Vec::from_iter(rewrites.iter().map(|it| it.encoding.encode(&it.text)));
        let edits = Vec::from_iter(rewrites.iter().zip(&contents).map(|(it, after)| edits::Edit {
            path: &it.path,
            before: it.before.as_deref(),
            after: Some(after),
        }));
        let backup = edits::Lock::wait(root)?.apply(&edits)?;
        let objection = self.objection(item, &rewrites, permission, change, verification);
        if let Ok(None) = objection {
            let paths = list_some(rewrites.into_iter().map(|it| it.path).collect(), 5);
            let is_tested = item.kind == FollowUpKind::FailedCheck || !verification.passed.is_empty();
            let caveat = if is_tested { "" } else { " No command of the project has tested it." };
            return Ok(Some(Ok(format!(
                "{summary} It changed {paths}. Read that before you commit it.{caveat}"
            ))));
        }
        let edited = edits::Lock::wait(root)?.revert(&backup)?;
        let left = String::from_iter(
            edited
                .iter()
                .map(|path| format!(" {path} has changed since, so it is left as it is, with the edits.")),
        );
        Ok(objection?.map(|why| Err(format!("The judge's edits were taken back, since {why}.{left}"))))
    }

    /// An error is a clause.
    fn rewrites(
        &self,
        session: &Session,
        snapshot: &Snapshot,
        edits: &[Edit],
        is_part_of_a_check: &dyn Fn(&str) -> bool,
    ) -> std::result::Result<Vec<Rewrite>, String> {
        let (inputs, mut all) = (&self.sweep.inputs, Vec::<Rewrite>::new());
        for Edit { path, old, new } in edits {
            let is_paper =
                inputs.plan.iter().chain(&inputs.notes).chain(&inputs.diagnostics).any(|it| it == path);
            let is_plain =
                paths::join("", path).as_ref() == Some(path) && !path.is_empty() && !path.contains(':');
            if !is_plain
                || is_paper
                || is_part_of_a_check(path)
                || session.denies(path)
                || path.split('/').any(|part| OFF_LIMITS.iter().any(|it| part.eq_ignore_ascii_case(it)))
            {
                return Err(format!("it may not write `{path}`"));
            }
            if all.iter().all(|it| it.path != *path) {
                let (place, before) = (self.context.folders.root.join(path), snapshot.read_bytes(path).ok());
                // An ignored file or a link is there, and was never shown. A new hidden file could be some tool's hook.
                let is_linked =
                    paths::ancestors(path).any(|it| self.context.folders.root.join(it).is_symlink());
                if before.is_none()
                    && (is_linked || place.exists() || path.starts_with('.') || path.contains("/."))
                {
                    return Err(format!("it may not write `{path}`"));
                }
                let (text, encoding) = Encoding::decode(before.clone().unwrap_or_default())
                    .ok_or(format!("`{path}` is not text"))?;
                all.push(Rewrite { path: path.clone(), before, encoding, text });
            }
            let Some(Rewrite { text, .. }) = all.iter_mut().find(|it| it.path == *path) else { continue };
            let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let [old, new] = [old, new].map(|it| it.replace("\r\n", "\n").replace('\n', ending));
            if new.matches("arrears: keep").count() > old.matches("arrears: keep").count() {
                return Err("they add a keep comment".to_owned());
            }
            if new.contains(arrears_judge::REDACTED) {
                return Err("they hold a value that was hidden from the judge".to_owned());
            }
            match text.matches(&old).count() {
                1 => *text = text.replacen(&old, &new, 1),
                _ => return Err(format!("the text to replace is not in `{path}` exactly once")),
            }
        }
        Ok(all)
    }

    /// Why edits that have been made cannot stay, as a clause.
    fn objection(
        &self,
        item: &FollowUp,
        rewrites: &[Rewrite],
        permission: &Permission,
        change: &Change,
        verification: &Verification,
    ) -> Result<Option<String>> {
        let (context, edited) =
            (self.context, BTreeSet::from_iter(rewrites.iter().map(|it| it.path.as_str())));
        let fresh = Change::read(context, self.sweep.inputs.base.as_deref(), None)?;
        let harvest = fresh.harvest(context, &self.papers, &verification.gaps, &self.settled);
        let is_new_gap = |gap: &&arrears_model::Gap| {
            edited.contains(gap.file.as_str()) && change.after.gaps.iter().all(|it| it.file != gap.file)
        };
        let objection = match Trace::new(item, &self.sweep).standing(&context.folders.root, &harvest) {
            _ if let Some(gap) = fresh.after.gaps.iter().find(is_new_gap) => {
                Some(format!("{} then had a fault: {}", gap.file, gap.reason))
            }
            _ if let Some(path) = edited.iter().find(|it| fresh.after.file_at(it).is_none()) => {
                Some(format!("git ignores {path}"))
            }
            _ if let Some(name) = lost(&change.after, &fresh.after, rewrites) => {
                Some(format!("they took out `{name}`, which is in use"))
            }
            // Its own command decides, below.
            _ if item.kind == FollowUpKind::FailedCheck => None,
            Standing::Open(_) => Some("the item's check still failed".to_owned()),
            Standing::Unknown(why) => Some(why),
            Standing::Finished => None,
        };
        fresh.release();
        let own = (item.kind == FollowUpKind::FailedCheck).then_some(&item.check);
        for command in own.into_iter().chain(&verification.passed).filter(|_| objection.is_none()) {
            let attempt = permission.run(context, command, verification::timeout(change))?;
            if attempt.exit != Some(0) {
                return Ok(Some(attempt.outcome()));
            }
        }
        Ok(objection)
    }
}

/// A declaration of the edited files that has gone or been hidden, though something still needs it.
fn lost(before: &Facts, after: &Facts, rewrites: &[Rewrite]) -> Option<String> {
    let symbols = |facts: &Facts| {
        Vec::from_iter(
            rewrites.iter().filter_map(|it| facts.file_at(&it.path)).flat_map(|it| it.symbol_ids()),
        )
    };
    let is_used_outside = |facts: &Facts, id: SymbolId| {
        let node = facts.graph.symbol(id);
        let is_outside = |user| {
            facts.file_of(user).is_none_or(|file| rewrites.iter().all(|it| it.path != facts.file(file).path))
        };
        let is_user = |edge: &Edge| {
            edge.kind != EdgeKind::Part && facts.graph.node(edge.from) != Node::Group && is_outside(edge.from)
        };
        facts.entries.iter().any(|it| it.node == node) || facts.graph.incoming(node).any(is_user)
    };
    let is_lost = |&id: &SymbolId| {
        let (name, own) = (before.qualified_name(id), before.symbol(id));
        let same_name =
            Vec::from_iter(symbols(after).into_iter().filter(|&it| after.qualified_name(it) == name));
        let mut words =
            rewrites.iter().flat_map(|it| it.text.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let is_called_by_name = before
            .graph
            .incoming(before.graph.symbol(id))
            .any(|it| before.graph.node(it.from) == Node::Group);
        match () {
            _ if is_used_outside(before, id) => !same_name
                .iter()
                .any(|&it| is_used_outside(after, it) && after.symbol(it).visibility >= own.visibility),
            _ => same_name.is_empty() && (is_called_by_name || words.any(|it| it == own.name.as_str())),
        }
    };
    symbols(before).into_iter().find(is_lost).map(|it| before.qualified_name(it))
}
