//! The warnings in a SARIF 2.1 log.

use std::path::Path;

use arrears_analysis::sweep::{Level, Warning};
use arrears_model::paths;
use serde_json::Value;

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// An error is a clause.
pub fn warnings(text: &str, root: &Path) -> Result<Vec<Warning>, String> {
    let log: Value = serde_json::from_str(text).map_err(|it| it.to_string())?;
    let runs = log["runs"].as_array().ok_or("it has no list of `runs`")?;
    Ok(runs.iter().flat_map(|run| items(&run["results"]).filter_map(|it| warning(run, it, root))).collect())
}

fn warning(run: &Value, result: &Value, root: &Path) -> Option<Warning> {
    let is_suppressed = items(&result["suppressions"]).any(|it| it["status"] != "rejected");
    let has_passed = result["kind"] == "pass" || result["kind"] == "notApplicable";
    if is_suppressed || has_passed || result["baselineState"] == "absent" {
        return None;
    }
    let (driver, place) = (&run["tool"]["driver"], &result["locations"][0]["physicalLocation"]);
    let at = |index: &Value| index.as_u64().map_or(usize::MAX, |it| it as usize);
    let rule = items(&driver["rules"]).find(|it| it["id"] == result["ruleId"]);
    let rule = rule.unwrap_or(&driver["rules"][at(&result["ruleIndex"])]);
    let artifact = &place["artifactLocation"];
    let artifact = if artifact["uri"].is_string() {
        artifact
    } else {
        &run["artifacts"][at(&artifact["index"])]["location"]
    };
    let (uri, base) = (artifact["uri"].as_str()?, artifact["uriBaseId"].as_str().unwrap_or_default());
    let based =
        run["originalUriBaseIds"][base]["uri"].as_str().and_then(|it| path_of(&format!("{it}{uri}"), root));
    Some(Warning {
        tool: driver["name"].as_str().unwrap_or("the tool").to_owned(),
        rule: result["ruleId"].as_str().or(rule["id"].as_str()).unwrap_or("unnamed").to_owned(),
        level: match result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str()) {
            Some("error") => Level::Error,
            Some("note" | "none") => Level::Note,
            _ => Level::Warning,
        },
        message: result["message"]["text"].as_str().unwrap_or_default().to_owned(),
        path: based.or_else(|| path_of(uri, root))?,
        line: place["region"]["startLine"].as_u64().and_then(|it| it.try_into().ok()),
    })
}

/// From the root. A report may come from a checkout in another place, so the longest end that exists will do.
fn path_of(uri: &str, root: &Path) -> Option<String> {
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if !path.starts_with('/') && !path.contains(":/") {
        return paths::join("", &path);
    }
    let ends =
        path.match_indices('/').filter_map(|(at, _)| paths::join("", path[at..].trim_start_matches('/')));
    ends.into_iter().find(|it| root.join(it).is_file())
}
