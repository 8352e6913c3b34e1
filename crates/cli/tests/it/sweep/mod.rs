//! `arrears sweep`.

mod answers;
mod gate;
mod residue;
mod sources;
mod with_plan;

use serde_json::Value;

use crate::support::{Project, rows};

const SHOP: &str = r#"
-- package.json --
{ "name": "shop", "private": true, "scripts": { "start": "node src/main.js" } }
-- src/main.js --
import { total } from "./cart.js";
console.log(total([1, 2]));
-- src/cart.js --
export function total(prices) {
  return round(prices.reduce((sum, price) => sum + price, 0));
}
function round(price) {
  return Math.round(price);
}
-- src/cart.test.js --
import { total } from "./cart.js";
test("adds", () => expect(total([1, 2])).toBe(3));
"#;

/// The shop with some more files, on a new branch.
fn branch(more: &str) -> Project {
    let project = Project::new(&format!("{SHOP}{}", more.trim_start()));
    project.commit("Open the shop");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project
}

/// Commits the work, and sweeps it with nobody there.
fn swept(project: &Project, arguments: &[&str]) -> Value {
    project.commit("Work");
    project.json(&[&["sweep", "--unattended"], arguments].concat())
}

fn found(project: &Project, arguments: &[&str]) -> Vec<String> {
    rows(&swept(project, arguments)["candidates"], &["kind", "path", "timing"])
}

/// The questions at which a sweep pauses.
fn questions(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["sweep", "--format", "json"], arguments].concat()).exits(3).json()["gate"]["questions"]
        .clone()
}

/// The answer that ticks the first item.
fn first(project: &Project, arguments: &[&str]) -> String {
    format!("--answer=follow-ups={}", questions(project, arguments)[0]["options"][0]["id"].as_str().unwrap())
}
