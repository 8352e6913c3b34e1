//! The five workflows against a real model server. `docs/judge.md` says how to run this.

use serde_json::Value;

use super::SHOP;
use super::roles::{tangle, unfinished};
use crate::support::{Project, condemned};

/// Each `{file, line, code}` in a result has to be a line of the project.
fn assert_anchors_exist(project: &Project, value: &Value) {
    if let (Some(file), Some(line), Some(code)) =
        (value["file"].as_str(), value["line"].as_u64(), value["code"].as_str())
    {
        let squeezed = |text: &str| String::from_iter(text.split_whitespace());
        assert!(
            squeezed(project.read(file).lines().nth(line as usize - 1).unwrap()).contains(&squeezed(code)),
            "{value}"
        );
    }
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|it| it.values()));
    inner.for_each(|it| assert_anchors_exist(project, it));
}

#[test]
#[ignore = "it needs a model server"]
fn a_real_model_completes_each_workflow() {
    let setting = |name| std::env::var(name).unwrap_or_else(|_| panic!("set {name}"));
    let (url, model) = (setting("ARREARS_TEST_URL"), setting("ARREARS_TEST_MODEL"));
    let judge =
        ["--judge", "openai", "--judge-url", &url, "--judge-model", &model, "--judge-concurrency", "1"];
    let workflows: [(Project, &[&str]); 5] = [
        (Project::new(SHOP), &["collect"]),
        (Project::new(SHOP), &["report"]),
        (tangle(), &["prospect", "--yes"]),
        (unfinished(), &["sweep", "--yes", "--execute"]),
        (Project::new(SHOP), &["analyze", "microservices or a monolith", "--yes"]),
    ];
    let mut dropped = 0;
    for (project, arguments) in workflows {
        let before = project.files();
        let result = project.json(&[arguments, &judge].concat());
        let usage = &result["judge"];
        println!("{}: {usage}", arguments[0]);
        assert!(usage["output_tokens"].as_u64() > Some(0), "{usage}");
        dropped += usage["dropped"].as_u64().unwrap();
        assert_anchors_exist(&project, &result);
        match arguments[0] {
            "collect" => assert!(condemned(&result).iter().all(|it| it.starts_with("lib/"))),
            "sweep" => assert_eq!(project.files() == before, result["candidates"][0]["fate"] != "closed"),
            _ => {}
        }
    }
    assert!(dropped > 0, "a model this small invents things");
}
