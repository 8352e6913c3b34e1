//! What the front matter of a plan says. Keys that are not known are left to other tools.

use std::str::FromStr;
use std::time::Duration;

use arrears_model::PlanStatus;
use arrears_model::wording::list;

use arrears_ir::yaml::{Fault, Node, Value};

pub const SCHEMA: &str = "ultra-plan/v1";
pub const USUAL_TIMEOUT: u32 = 300;

#[derive(Clone, Debug, PartialEq)]
pub struct Front {
    pub id: Option<String>,
    pub status: PlanStatus,
    pub issue: Option<String>,
    pub timeout: Duration,
    /// Each comes after those that it depends on.
    pub tasks: Vec<Task>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Task {
    pub id: String,
    pub line: usize,
    pub depends_on: Vec<String>,
    pub impacts: Vec<String>,
    pub files: Vec<String>,
    pub skip_if: Option<String>,
    pub run: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub command: String,
    pub expect_exit: u8,
    pub retry: u8,
}

pub fn read(root: &Node) -> Result<Front, Fault> {
    match root.get("schema") {
        Some(schema) if schema.text() == Some(SCHEMA) => {}
        Some(other) => return Err((other.line, format!("this arrears reads only `schema: {SCHEMA}`"))),
        None => return Err((root.line, format!("`schema: {SCHEMA}` is missing"))),
    }
    let defaults = root.get("defaults").unwrap_or(root);
    let timeout = number::<std::num::NonZeroU32>(defaults, "step_timeout_s", "a number of seconds")?;
    let retry = number(defaults, "retry_transient_max", UP_TO_255)?.unwrap_or(0);
    let tasks = items(root, "tasks")?.into_iter().map(|it| task(it, retry)).collect::<Result<_, _>>()?;
    Ok(Front {
        id: text(root, "plan_id")?,
        status: root.get("status").map(status).transpose()?.unwrap_or(PlanStatus::Draft),
        issue: text(root, "issue")?,
        timeout: Duration::from_secs(timeout.map_or(USUAL_TIMEOUT, u32::from).into()),
        tasks: in_order(tasks)?,
    })
}

const UP_TO_255: &str = "a whole number from 0 to 255";

fn status(node: &Node) -> Result<PlanStatus, Fault> {
    let given = node.text().unwrap_or_default().replace([' ', '-', '_'], "");
    PlanStatus::ALL.iter().copied().find(|it| it.as_str().eq_ignore_ascii_case(&given)).ok_or_else(|| {
        let all = Vec::from_iter(PlanStatus::ALL.iter().map(|it| format!("`{it}`")));
        (node.line, format!("the status is none of {}", list(&all)))
    })
}

fn task(node: &Node, retry: u8) -> Result<Task, Fault> {
    let step = |node: &Node| {
        let command = node.text().map(str::to_owned).or(text(node, "cmd")?);
        Ok(Step {
            command: command.ok_or((node.line, "a step of `run` has no `cmd`".to_owned()))?,
            expect_exit: number(node, "expect_exit", UP_TO_255)?.unwrap_or(0),
            retry: number(node, "retry", UP_TO_255)?.unwrap_or(retry),
        })
    };
    // They may be grouped, as under `create` and `modify`.
    let files = match node.get("files").filter(|it| !it.entries().is_empty()) {
        Some(groups) => {
            let names = groups.entries().iter().filter_map(|it| it.0.text());
            names.map(|it| texts(groups, it)).collect::<Result<Vec<_>, _>>()?.concat()
        }
        None => texts(node, "files")?,
    };
    Ok(Task {
        id: text(node, "id")?.ok_or((node.line, "a task has no `id`".to_owned()))?,
        line: node.get("id").unwrap_or(node).line,
        depends_on: texts(node, "depends_on")?,
        impacts: texts(node, "impacts")?,
        files,
        skip_if: text(node, "skip_if")?.filter(|it| !it.is_empty() && !it.eq_ignore_ascii_case("false")),
        run: items(node, "run")?.into_iter().map(step).collect::<Result<_, Fault>>()?,
    })
}

fn text(node: &Node, key: &str) -> Result<Option<String>, Fault> {
    node.get(key).map(|it| scalar(it, key)).transpose()
}

fn scalar(node: &Node, key: &str) -> Result<String, Fault> {
    let text =
        node.text().ok_or_else(|| (node.line, format!("`{key}` takes text here, which may need quotes")))?;
    Ok(text.trim().to_owned())
}

fn number<T: FromStr>(node: &Node, key: &str, wanted: &str) -> Result<Option<T>, Fault> {
    let parse = |it: &Node| {
        it.text().and_then(|it| it.parse().ok()).ok_or((it.line, format!("`{key}` takes {wanted}")))
    };
    node.get(key).map(parse).transpose()
}

/// One text stands for a list of it.
fn items<'a>(node: &'a Node, key: &str) -> Result<Vec<&'a Node>, Fault> {
    let Some(node) = node.get(key) else { return Ok(Vec::new()) };
    match &node.value {
        Value::List(items) => Ok(items.iter().map(|it| &**it).collect()),
        Value::Map(entries) if entries.is_empty() => Ok(Vec::new()),
        Value::Map(_) => Err((node.line, format!("`{key}` takes a list"))),
        _ => Ok(vec![node]),
    }
}

fn texts(node: &Node, key: &str) -> Result<Vec<String>, Fault> {
    items(node, key)?.into_iter().map(|it| scalar(it, key)).collect()
}

/// As they are written, as far as their dependencies allow.
fn in_order(mut pending: Vec<Task>) -> Result<Vec<Task>, Fault> {
    for (at, task) in pending.iter().enumerate() {
        if pending[..at].iter().any(|it| it.id == task.id) {
            return Err((task.line, format!("there are two tasks `{}`", task.id)));
        }
        if let Some(unknown) = task.depends_on.iter().find(|id| pending.iter().all(|it| it.id != **id)) {
            return Err((task.line, format!("`{}` depends on `{unknown}`, which is no task", task.id)));
        }
    }
    let (mut ordered, mut done) = (Vec::new(), std::collections::HashSet::new());
    while let Some(at) = pending.iter().position(|it| it.depends_on.iter().all(|id| done.contains(id))) {
        done.insert(pending[at].id.clone());
        ordered.push(pending.remove(at));
    }
    let stuck = Vec::from_iter(pending.iter().map(|it| format!("`{}`", it.id)));
    pending.first().map_or(Ok(ordered), |it| {
        Err((it.line, format!("a cycle of dependencies holds up {}", list(&stuck))))
    })
}
