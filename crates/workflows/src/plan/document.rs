//! A plan's text, and edits to it. Each changes as little as it can, and the result is parsed again.

use std::ops::Range;
use std::rc::Rc;

use arrears_model::PlanStatus;

use super::body::{self, Body, Label};
use super::front::{self, Front};
use arrears_ir::yaml::{self, Fault, Node, Value};

pub struct Document {
    pub text: String,
    pub front: Front,
    pub body: Body,
    root: Rc<Node>,
    /// The line that ends the front matter.
    closing_line: usize,
}

/// A task to add.
pub struct NewTask {
    pub id: String,
    pub title: String,
    pub depends_on: Vec<String>,
    pub files: Vec<String>,
    pub skip_if: Option<String>,

    pub steps: Vec<String>,
}

/// JSON is YAML.
fn literal(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).expect("texts have no keys")
}

impl Document {
    pub fn parse(text: String) -> Result<Self, Fault> {
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        let opening =
            lines.iter().position(|it| !it.trim().is_empty()).filter(|&it| lines[it].trim_end() == "---");
        let opening =
            opening.ok_or((1, "a plan starts with front matter between two `---` lines".to_owned()))?;
        let closing = (opening + 1..lines.len()).find(|&it| ["---", "..."].contains(&lines[it].trim_end()));
        let closing = closing.ok_or((opening + 1, "no `---` line ends the front matter".to_owned()))?;
        let documents = yaml::parse(&lines[opening + 1..closing].concat(), opening + 2)?;
        let root =
            documents.into_iter().next().ok_or((opening + 2, "the front matter is empty".to_owned()))?;
        let front = front::read(&root)?;
        let ids = Vec::from_iter(front.tasks.iter().map(|it| it.id.as_str()));
        let body = body::read(&text, lines[..=closing].iter().map(|it| it.len()).sum(), &ids);
        Ok(Self { text, front, body, root, closing_line: closing + 1 })
    }

    pub fn empty(id: &str, heading: &str) -> Result<Self, Fault> {
        Self::parse(format!(
            "---\nschema: {}\nplan_id: {}\nstatus: Draft\n---\n\n{heading}\n",
            front::SCHEMA,
            literal(id)
        ))
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }

    /// Whether each is open.
    pub fn steps(&self, task: &str) -> Vec<bool> {
        self.body.boxes.iter().filter(|it| it.is_step_of(task)).map(|it| it.is_open).collect()
    }

    /// Returns how many steps were open.
    pub fn tick(&mut self, task: &str) -> usize {
        let open = self.body.boxes.iter_mut().filter(|it| it.is_open && it.is_step_of(task));
        let tick = |step: &mut body::Checkbox| {
            step.is_open = false;
            self.text.replace_range(step.at..=step.at, "x");
        };
        open.map(tick).count()
    }

    pub fn set_status(&mut self, status: PlanStatus) -> Result<(), Fault> {
        let (span, new) = match (self.key("status"), self.root.get("status")) {
            (_, Some(node)) => {
                let (from, old) = (self.offset(node.line, node.column), node.text().unwrap_or_default());
                let at = from + self.text[from..].find(old).unwrap_or(0);
                (at..(at + old.len()).min(self.text.len()), status.to_string())
            }
            (Some(key), None) => (
                self.offset(key.line, key.column)..self.offset(key.line + 1, 0),
                format!("status: {status}\n"),
            ),
            (None, None) => (self.before_line(self.closing_line), format!("status: {status}\n")),
        };
        self.edit(span, &new, |it| it.front.status == status)
    }

    /// Puts lines first under a heading, in place of those there that start in one of these ways. A heading that
    /// is missing is added at the end.
    pub fn set_section(&mut self, title: &str, contents: &str, replaced: &[&str]) -> Result<(), Fault> {
        let is_it = |it: &body::Heading| it.text.trim().eq_ignore_ascii_case(title);
        let has_it = |it: &Self| it.body.headings.iter().any(is_it);
        let mut headings = self.body.headings.iter().skip_while(|it| !is_it(it));
        let Some(own) = headings.next() else {
            return self.append(&format!("## {title}\n\n{contents}\n"), has_it);
        };
        let span = own.span.end..headings.next().map_or(self.text.len(), |it| it.span.start);
        let kept =
            self.text[span.clone()].lines().filter(|line| !replaced.iter().any(|it| line.starts_with(it)));
        let kept = String::from_iter(kept.skip_while(|it| it.trim().is_empty()).map(|it| format!("{it}\n")));
        let before = if self.text[..span.start].ends_with('\n') { "\n" } else { "\n\n" };
        let after = if kept.is_empty() && span.end == self.text.len() { "" } else { "\n" };
        self.edit(span, &format!("{before}{contents}\n{after}{kept}"), has_it)
    }

    /// Turns the NOW row with this text into a LATER one.
    pub fn postpone(&mut self, text: &str) -> Result<(), Fault> {
        let is_it = |it: &&body::Row| it.text == text && it.label == Some(Label::Now);
        let Some(span) = self.body.rows.iter().find(is_it).map(|it| it.span.clone()) else { return Ok(()) };
        let own = &self.text[span.clone()];
        let end = span.start + own.trim_end().trim_end_matches('|').trim_end().len();
        match body::label_in(own) {
            Some((_, at)) => self.edit(span.start + at.start..span.start + at.end, "LATER", |_| true),
            None => self.edit(end..end, " LATER", |_| true),
        }
    }

    pub fn add_task(&mut self, task: &NewTask) -> Result<(), Fault> {
        let mut lines = vec![format!("- id: {}", literal(&task.id))];
        let lists = [("depends_on", &task.depends_on), ("files", &task.files)];
        lines.extend(
            lists.iter().filter(|it| !it.1.is_empty()).map(|(key, all)| format!("  {key}: {}", literal(all))),
        );
        lines.extend(task.skip_if.iter().map(|it| format!("  skip_if: {}", literal(it))));

        let entry = |indent: usize| String::from_iter(lines.iter().map(|it| format!("{:indent$}{it}\n", "")));

        let mut keys = self.root.entries().iter().map(|it| &it.0).skip_while(|it| it.text() != Some("tasks"));
        let (key, end) = (keys.next(), keys.next().map_or(self.closing_line, |it| it.line));
        let (span, new) = match (key, self.root.get("tasks").map(|it| &it.value)) {
            (Some(key), Some(Value::List(items))) if !items.is_empty() => {
                let mut below = self.text[self.offset(key.line + 1, 0)..].lines();
                let indent = below.find_map(|it| it.trim_start().starts_with('-').then(|| it.find('-'))?);
                (self.before_line(end), entry(indent.unwrap_or(0)))
            }
            (Some(key), _) => {
                (self.offset(key.line, 0)..self.offset(key.line + 1, 0), format!("tasks:\n{}", entry(2)))
            }
            (None, _) => (self.before_line(end), format!("tasks:\n{}", entry(2))),
        };
        let (mut edited, count) = (Self::parse(self.text.clone())?, self.front.tasks.len());
        edited.edit(span, &new, |it| it.front.tasks.len() == count + 1)?;
        let flat = |text: &str| text.replace(char::is_control, " ");
        let steps = String::from_iter(task.steps.iter().map(|it| format!("- [ ] {}\n", flat(it))));
        let section = format!("### Task {}: {}\n\n{steps}", task.id, flat(&task.title));
        edited.append(&section, |it| it.steps(&task.id).len() == task.steps.len())?;
        *self = edited;
        Ok(())
    }

    fn key(&self, name: &str) -> Option<&Node> {
        self.root.entries().iter().map(|it| &*it.0).find(|it| it.text() == Some(name))
    }

    fn offset(&self, line: usize, column: usize) -> usize {
        let start = self.text.split_inclusive('\n').take(line - 1).map(str::len).sum::<usize>();
        start + self.text[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
    }

    fn before_line(&self, line: usize) -> Range<usize> {
        self.offset(line, 0)..self.offset(line, 0)
    }

    fn append(&mut self, section: &str, is_right: impl Fn(&Self) -> bool) -> Result<(), Fault> {
        let gap = if self.text.ends_with('\n') { "\n" } else { "\n\n" };
        self.edit(self.text.len()..self.text.len(), &format!("{gap}{section}"), is_right)
    }

    fn edit(&mut self, span: Range<usize>, new: &str, is_right: impl Fn(&Self) -> bool) -> Result<(), Fault> {
        let is_crlf = self.text.split_inclusive('\n').next().is_some_and(|it| it.ends_with("\r\n"));
        let new = if is_crlf { new.replace('\n', "\r\n") } else { new.to_owned() };
        let text = self.text.get(span.end..).map(|rest| [&self.text[..span.start], &new, rest].concat());
        let edited = text.and_then(|it| Self::parse(it).ok()).filter(is_right);
        *self = edited.ok_or((
            self.line_at(span.start),
            "it is written in a way that cannot be edited safely".to_owned(),
        ))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// `§` stands for the mark in a step of task `1`.
    const BLOCKS: &[&str] = &[
        "## Task 1: ünï\n\n- [§] one\n  * [§] nested\n\n1. [§] numbered\n- [x] ticked\n",
        "Task 1\n------\n\n> * [§] quoted\n\n```\n- [ ] fenced\n# Task 1\n```\n\n+ [§] after  \n",
        "## Task 1.1\n\n- [ ] another task's\n",
        "## Task 12\n\n- [ ] no task's\n",
        "# Notes\n\nstatus: Draft\n\n<!--\n- [ ] hidden\n-->\n\n~~~\n## Task 1\n~~~\n\n- [ ] loose\n",
    ];
    const STATUSES: &[&str] = &["status: ¤", "status:   '¤' # Draft", "\"status\": \"¤\"", "status:\n  ¤"];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_edit_changes_no_other_byte(
            blocks in prop::collection::vec(prop::sample::select(BLOCKS), 0..6),
            line in prop::sample::select(STATUSES),
            [old, new] in prop::array::uniform2(prop::sample::select(PlanStatus::ALL)),
            title in "[a-zé日 ]{0,8}",
            newline in prop::sample::select(&["\n", "\r\n"][..]),
        ) {
            let pattern = format!(
                "---\nschema: ultra-plan/v1\nplan_id: 'Draft{title}'\n{line}\ntasks: [{{id: 1, status: Draft}}, {{id: 1.1}}]\n---\n{}",
                blocks.join("\n"),
            );
            let spell = |mark, status: PlanStatus| pattern.replace('§', mark).replace('¤', status.as_str()).replace('\n', newline);
            let mut plan = Document::parse(spell(" ", old)).unwrap();

            prop_assert_eq!(plan.tick("1"), pattern.matches('§').count());
            prop_assert_eq!(&plan.text, &spell("x", old));
            plan.set_status(new).unwrap();
            prop_assert_eq!(&plan.text, &spell("x", new));
        }
    }

    #[test]
    fn a_task_joins_a_list_of_any_indent_or_starts_one() {
        let task = NewTask {
            id: "F1".into(),
            title: "Mend\nit".into(),
            depends_on: Vec::new(),
            files: vec!["a: b.py".into()],
            skip_if: Some("true".into()),

            steps: vec!["Do it".into()],
        };
        let plan = |tasks| {
            Document::parse(format!("---\nschema: ultra-plan/v1\n{tasks}status: Draft\n---")).unwrap()
        };
        for tasks in [
            "",
            "tasks:\n",
            "tasks: []\n",
            "tasks:\n- id: a\n",
            "tasks:\n    # all\n    - id: a\n      run: [b]\n",
        ] {
            let mut plan = plan(tasks);
            plan.add_task(&task).unwrap();
            assert_eq!(plan.front.tasks.last().unwrap().files, task.files, "{tasks}");
            assert!(plan.text.ends_with("---\n\n### Task F1: Mend it\n\n- [ ] Do it\n"), "{}", plan.text);
        }
        let mut inline = plan("tasks: [{id: a}]\n");
        let before = inline.text.clone();
        assert!(inline.add_task(&task).is_err() && inline.text == before);
    }
}
