//! What `fuzz/run` can aim at. The inputs that it starts from, and those that once crashed, are in `fuzz/inputs`.

use arrears_facts::fuzz as facts;
use arrears_model::PlanStatus;

use crate::plan::{Document, NewTask, body};

pub type Target = fn(&[u8]);

pub const TARGETS: [(&str, Target); 6] = [
    ("markers", facts::file),
    ("manifests", facts::file),
    ("components", facts::file),
    ("git", facts::git),
    ("coverage", facts::coverage),
    ("plans", plan),
];

/// Reads a plan, and makes each kind of edit.
fn plan(input: &[u8]) {
    let text = String::from_utf8_lossy(input).into_owned();
    body::all_rows(&text);
    let Ok(mut plan) = Document::parse(text) else { return };
    for task in Vec::from_iter(plan.front.tasks.iter().map(|it| it.id.clone())) {
        plan.tick(&task);
    }
    for row in Vec::from_iter(plan.body.rows.iter().take(3).map(|it| it.text.clone())) {
        _ = plan.postpone(&row);
    }
    let (id, title, steps) = ("new".to_owned(), "New".to_owned(), vec!["A step".to_owned()]);
    _ = plan.add_task(&NewTask {
        id,
        title,
        depends_on: Vec::new(),
        files: Vec::new(),
        skip_if: None,
        steps,
    });
    _ = plan.set_status(PlanStatus::Complete);
    _ = plan.set_section("Closeout", "Done.", &["Done"]);
    assert!(Document::parse(plan.text).is_ok(), "an edit broke the plan");
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    #[test]
    fn no_saved_input_crashes() {
        for (name, target) in super::TARGETS {
            let inputs =
                fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/inputs").join(name))
                    .unwrap();
            let paths = Vec::from_iter(inputs.map(|it| it.unwrap().path()));
            let crashes = paths
                .iter()
                .filter(|it| std::panic::catch_unwind(|| target(&fs::read(it).unwrap())).is_err());
            assert_eq!((Vec::from_iter(crashes), paths.is_empty()), (Vec::new(), false));
        }
    }
}
