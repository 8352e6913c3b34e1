//! The judge, against stand-in programs and a server on loopback.

mod agents;
mod apis;
mod real;
mod roles;
mod server;
mod trust;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Output, Project};

/// `plugin` is loaded by a name that is built at run time, which no check can see.
const SHOP: &str = r#"
-- package.json --
{ "name": "shop", "private": true, "scripts": { "start": "node src/main.js" } }
-- src/main.js --
import { total } from "./cart.js";
console.log(total([1, 2])); // FIXME: format as money
const hook = ["plu", "gin"].join("");
console.log(hook);
-- src/cart.js --
export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
-- lib/plugin.js --
import { rate } from "./rates.js";
export function start() {
  const base = rate();
  return base * 2;
}
-- lib/rates.js --
export function rate() {
  return 3;
}
"#;

/// It asks the judge one question, as the role `synthesis`, which does not explore.
const QUICK: [&str; 6] = ["analyze", "total", "--quick", "--yes", "--format", "json"];

fn cite(path: &str, line: u32, quote: &str) -> Value {
    json!([{"path": path, "line": line, "quote": quote}])
}

fn total() -> Value {
    cite("src/cart.js", 1, "function total(prices)")
}

/// A good answer to [`QUICK`].
fn decision(evidence: Value) -> Value {
    json!({"decisions": [{
        "title": "Cents or floats", "context": "It adds floats.", "evidence": evidence,
        "options": ["Cents", "Floats"], "choice": "Cents", "rationale": "They add exactly.", "classification": "locked",
    }]})
}

/// The title of what a judge decided, if anything.
fn decided(result: &Value) -> Option<&str> {
    result["decisions"]
        .as_array()?
        .iter()
        .filter_map(|it| it["title"].as_str())
        .find(|it| it.starts_with("Judge"))
}

/// The reason for the first failure.
fn failure(result: &Value) -> &str {
    result["judge"]["failures"][0]["reason"].as_str().unwrap_or_default()
}

/// A `command` judge that answers each role from a script.
struct Scripted(Project);

impl Scripted {
    fn new(project: Project) -> Self {
        project.stand_in(
            "scripted",
            r#"cd "$ARREARS_CACHE_DIR/script" && question=$(mktemp question.XXXXXX) && cat > "$question"
role=$(sed 's/^[^,]*,"role":"\([a-z-]*\)".*/\1/' "$question")
for cue in "$role".*.cue; do
  if grep -qF -f "$cue" "$question"; then answer="${cue%.cue}"; fi
done
cat "$answer""#,
        );
        fs::create_dir(project.cache.path().join("script")).unwrap();
        Self(project)
    }

    fn shop() -> Self {
        Self::new(Project::new(SHOP))
    }

    /// For the questions to a role that have the cue in them. A later answer goes before an earlier one.
    fn says(&self, role: &str, cue: &str, answer: Value) -> &Self {
        let folder = self.0.cache.path().join("script");
        let name = format!("{role}.{:03}", fs::read_dir(&folder).unwrap().count());
        fs::write(folder.join(format!("{name}.cue")), format!("{cue}\n")).unwrap();
        fs::write(folder.join(name), answer.to_string()).unwrap();
        self
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.0.run(&[arguments, &["--judge", "command", "--judge-command", "scripted"]].concat())
    }

    #[track_caller]
    fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--format", "json"]].concat()).exits(0).json()
    }

    /// The evidence of each question that a role was asked.
    fn asked(&self, role: &str) -> Vec<String> {
        let files = fs::read_dir(self.0.cache.path().join("script")).unwrap().map(|it| it.unwrap().path());
        let files = files.filter(|it| it.file_name().unwrap().to_str().unwrap().starts_with("question."));
        let questions = files.map(|it| serde_json::from_slice::<Value>(&fs::read(it).unwrap()).unwrap());
        questions
            .filter(|it| it["role"] == role)
            .map(|it| it["evidence"].as_str().unwrap().to_owned())
            .collect()
    }
}
