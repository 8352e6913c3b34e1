//! Brings two accounts of one issue together. What cannot stand beside the other goes to `replaced_values`.

use arrears_model::Issue;
use serde_json::Value;

const ID: &str = "id";
const PRIORITY: &str = "priority";
const DESCRIPTION: &str = "description";

/// Two branches had one issue. It keeps the first ID, and the one that was changed last gives its status.
pub(super) fn join(first: &mut Issue, mut second: Issue) {
    let changed =
        |it: &Issue| (it.issue_history.iter().map(|it| it.timestamp.clone()).max(), it.issue_history.len());
    add_description(first, &second.description);
    // A priority that one side has given up is only that side's past.
    let has_dropped = |one: &Issue, other: &Issue| was(one, PRIORITY, &other.priority.into());
    let priority = match (has_dropped(first, &second), has_dropped(&second, first)) {
        (true, false) => first.priority,
        (false, true) => second.priority,
        _ => first.priority.min(second.priority),
    };
    replace_priority(first, priority);
    replace_priority(&mut second, priority);
    if changed(&second) > changed(first) {
        std::mem::swap(first, &mut second);
        std::mem::swap(&mut first.id, &mut second.id);
        std::mem::swap(&mut first.description, &mut second.description);
    }
    second.issue_history.retain(|it| !first.issue_history.contains(it));
    first.issue_history.extend(second.issue_history);
    first.issue_history.sort_by(|a, b| a.timestamp.cmp(&b.timestamp));

    first.analysis = first.analysis.take().or(second.analysis.clone());
    first.context.location = first.context.location.take().or(second.context.location.clone());
    let mut pairs: Vec<(String, Value, Value)> = vec![
        (ID.into(), first.id.clone().into(), second.id.into()),
        ("title".into(), first.title.clone().into(), second.title.into()),
        ("analysis".into(), first.analysis.clone().into(), second.analysis.into()),
        ("context.location".into(), first.context.location.clone().into(), second.context.location.into()),
    ];
    for (prefix, own, theirs) in
        [("", &mut first.other, second.other), ("context.", &mut first.context.other, second.context.other)]
    {
        for (key, value) in theirs {
            pairs.push((format!("{prefix}{key}"), own.entry(key).or_insert(value.clone()).clone(), value));
        }
    }
    for (field, _, theirs) in pairs.into_iter().filter(|(_, own, theirs)| own != theirs && !theirs.is_null())
    {
        remember(first, &field, theirs);
    }
    for (field, values) in second.replaced_values {
        values.into_iter().for_each(|it| remember(first, &field, it));
    }
}

/// Appends the paragraphs that it lacks.
pub(crate) fn add_description(issue: &mut Issue, text: &str) {
    for paragraph in text.split("\n\n").filter(|it| !it.trim().is_empty()) {
        if issue.description.trim().is_empty() {
            paragraph.clone_into(&mut issue.description);
        } else if issue.description.split("\n\n").all(|it| it.trim() != paragraph.trim()) {
            issue.description += &format!("\n\n{paragraph}");
        }
    }
}

/// A person may have written the old one, so it is remembered.
pub(crate) fn replace_description(issue: &mut Issue, text: &str) {
    let old = std::mem::replace(&mut issue.description, text.to_owned());
    if !text.starts_with(&old) {
        remember(issue, DESCRIPTION, old.into());
    }
}

pub(super) fn replace_priority(issue: &mut Issue, priority: u8) {
    let old = std::mem::replace(&mut issue.priority, priority);
    if old != priority {
        remember(issue, PRIORITY, old.into());
    }
}

pub(super) fn earlier_ids(issue: &Issue) -> impl Iterator<Item = &str> {
    issue.replaced_values.get(ID).into_iter().flatten().filter_map(Value::as_str)
}

fn was(issue: &Issue, field: &str, value: &Value) -> bool {
    issue.replaced_values.get(field).is_some_and(|it| it.contains(value))
}

fn remember(issue: &mut Issue, field: &str, value: Value) {
    if !was(issue, field, &value) {
        issue.replaced_values.entry(field.to_owned()).or_default().push(value);
    }
}
