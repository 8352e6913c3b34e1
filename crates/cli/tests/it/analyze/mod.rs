//! `arrears analyze`.

mod diffs;
mod forecast;
mod gaps;
mod records;
mod scores;
mod subjects;
mod waves;

use serde_json::Value;

use crate::support::{Project, rows};

/// A published library. `price` is its API and the heart of it, `label` is a local helper, and `legacy.js` is dead.
const SHOP: &str = r#"
-- package.json --
{ "name": "shop", "exports": "./src/index.js", "scripts": { "test": "vitest" }, "devDependencies": { "vitest": "1" } }
-- src/index.js --
export { price } from "./pricing.js";
export { checkout } from "./checkout.js";
-- src/pricing.js --
// Applies the volume discount.
export function price(item, amount) {
  let sum = 0;
  for (let at = 0; at < amount; at++) {
    for (const part of item.parts) {
      sum += part.cost;
    }
  }
  return amount > 9 ? sum * 0.9 : sum;
}
-- src/checkout.js --
import { price } from "./pricing.js";
import { invoice } from "./invoice.js";
import { shipping } from "./shipping.js";
export function checkout(item) {
  return invoice(item) + shipping(item) + price(item, 1);
}
-- src/invoice.js --
import { price } from "./pricing.js";
export function invoice(item) {
  return label(item) + price(item, 2);
}
// The caption of an invoice line.
function label(item) {
  return item.name.toUpperCase();
}
-- src/shipping.js --
import { price } from "./pricing.js";
export function shipping(item) {
  return eval(item.postage) + price(item, 3);
}
-- src/legacy.js --
export const OLD_RATE = 3;
-- examples/quote.js --
import { price } from "../src/pricing.js";
console.log(price({ parts: [] }, 1));
-- test/pricing.test.js --
import { test } from "vitest";
import { price } from "../src/pricing.js";
test("price", () => price({ parts: [] }, 1));
-- test/invoice.test.js --
import { test } from "vitest";
import { price } from "../src/pricing.js";
import { invoice } from "../src/invoice.js";
test("invoice", () => invoice({ name: "", parts: [] }) + price({ parts: [] }, 1));
"#;

const ROADMAP: &str = "# Roadmap

## Milestone MVP

### Phase 1: Volume discounts
**Goal**: the discount grows with the amount.

### Phase 2.1: Postage
**Depends on**: Phase 1

Charge for shipping by weight.

## Milestone Later

### Phase 3: Invoice captions

## Non-goals

- Shipping by courier
";

const TASKS: &str = ".arrears/runs/0001-analyze/tasks.csv";

fn shop() -> Project {
    let project = Project::new(SHOP);
    project.commit_ago(30, "Start");
    project.append("src/invoice.js", "\n");
    project.commit_ago(3, "Fix the caption of an invoice");
    project
}

fn with_roadmap(folder: &str) -> Project {
    let project = shop();
    project.write(&format!("{folder}/roadmap.md"), ROADMAP);
    project.write(&format!("{folder}/state.json"), r#"{"current_milestone": "MVP", "theirs": [1]}"#);
    project
}

fn analyze(project: &Project, arguments: &[&str]) -> Value {
    project.json(&[&["analyze", "--yes"], arguments].concat())
}

fn score(result: &Value, name: &str) -> Option<u64> {
    dimension(result, name)["score"].as_u64()
}

fn dimension<'a>(result: &'a Value, name: &str) -> &'a Value {
    result["dimensions"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

/// The files that are scored, each with its first symbol.
fn core(result: &Value) -> Vec<String> {
    let all = rows(&result["matched"]["files"], &["is_core", "path", "symbols/0"]);
    all.iter().filter_map(|it| it.strip_prefix("true ")).map(str::to_owned).collect()
}
