//! What reviewers catch: debugging, stubs, stray files, and pages that the change outdates.

use super::{branch, found, swept};
use crate::support::rows;

const POLYGLOT: &str = r#"
-- stock/count.py --
def count(rows):
    return len(rows)
-- stock/count.rs --
pub fn count(rows: &[u8]) -> usize {
    rows.len()
}
-- stock/count.go --
package stock

func Count(rows []int) int {
	return len(rows)
}
-- stock/Count.java --
public class Count {
    public int count(int[] rows) {
        return rows.length;
    }
}
-- stock/count.rb --
def count(rows)
  rows.length
end
"#;

/// The kinds of item for one line that is added at the start of a function.
fn after_adding(path: &str, line: &str) -> Vec<String> {
    let project = branch(POLYGLOT);
    let text = project.read(path);
    let body =
        text.split_inclusive('\n').position(|it| it.contains("rows") || it.contains("prices")).unwrap() + 1;
    let mut lines = Vec::from_iter(text.lines());
    lines.insert(body, line);
    project.write(path, lines.join("\n") + "\n");
    let mut kinds = rows(&swept(&project, &[])["candidates"], &["kind"]);
    kinds.retain(|it| it != "untested");
    kinds
}

#[test]
fn each_kind_is_found_in_each_language() {
    for (path, line, kind) in [
        ("src/cart.js", "  debugger;", "breakpoint"),
        ("src/cart.js", "  console.log(\"HERE\");", "debug-output"),
        ("src/cart.js", "  console.log(prices);", "debug-output"),
        ("src/cart.js", "  if (!prices) throw new Error(\"not implemented\");", "stub"),
        ("src/cart.js", "  // const tax = round(prices[0]);", "commented-code"),
        ("stock/count.py", "    import pdb; pdb.set_trace()", "breakpoint"),
        ("stock/count.py", "    print(f\"{rows=}\")", "debug-output"),
        ("stock/count.py", "    raise NotImplementedError", "stub"),
        ("stock/count.rs", "    let _ = dbg!(rows);", "debug-output"),
        ("stock/count.rs", "    todo!();", "stub"),
        ("stock/count.go", "\tfmt.Println(\"got here\")", "debug-output"),
        ("stock/count.go", "\tpanic(\"TODO\")", "stub"),
        ("stock/Count.java", "        System.out.println(rows);", "debug-output"),
        ("stock/count.rb", "  binding.pry", "breakpoint"),
    ] {
        assert_eq!(after_adding(path, line), [kind], "{line}");
    }
}

#[test]
fn what_only_looks_like_them_is_left_alone() {
    for (path, line) in [
        ("src/cart.js", "  prices.label = \"debugger; console.log('HERE')\";"),
        ("src/cart.js", "  console.log(\"Adding up the cart\");"),
        ("src/cart.js", "  // Callers pass cents, e.g.\n  // total([100, 250]);"),
        ("stock/count.py", "    if not rows: raise NotImplementedError(\"Empty tables need version 2\")"),
        ("stock/count.py", "    # if there are no rows, that is zero"),
    ] {
        assert_eq!(after_adding(path, line), [""; 0], "{line}");
    }
    let project = branch("");
    project.append("src/main.js", "console.log(total([3]));\n");
    project.write("docs/merging.md", "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n```\n");
    assert_eq!(found(&project, &[]), [""; 0]);
}

#[test]
fn a_merge_leaves_markers_in_any_file_and_a_copy_beside_it() {
    let project = branch("-- CHANGELOG.md --\n# Changes\n");
    project.append("CHANGELOG.md", "<<<<<<< HEAD\n- Tax\n=======\n- Rebates\n>>>>>>> topic\n");
    project.write("src/cart.js.orig", "old\n");
    assert_eq!(found(&project, &[]), ["conflict-marker CHANGELOG.md NOW", "stray-file src/cart.js.orig NOW"]);
}

#[test]
fn pages_and_samples_follow_a_setting() {
    let project = branch(
        "-- .env.sample --\nSHOP_TAX=7\nSHOP_PORT=8080\n-- docs/setup.md --\n## `SHOP_PORT`\n\nDefaults to 8080.\n\n## `SHOP_TAX`\n\nIn percent.\n\
         -- CHANGELOG.md --\n- Add `SHOP_TAX`.\n-- docs/other.md --\nThe proxy is on 8080 by default.\n",
    );
    project.git(&["switch", "--quiet", "stable"]);
    project.append("src/main.js", "listen(process.env.SHOP_PORT ?? 8080);\ncharge(process.env.SHOP_TAX);\n");
    project.commit("Add settings");
    project.git(&["switch", "--quiet", "--force-create", "work"]);
    project.replace("src/main.js", "8080", "3000");
    project.replace("src/main.js", "SHOP_TAX", "SHOP_VAT");
    let mut all = rows(&swept(&project, &[])["candidates"], &["kind", "path", "line"]);
    all.sort();
    assert_eq!(
        all,
        [
            "dead-code .env.sample 1",
            "stale-default .env.sample 2",
            "stale-default docs/setup.md 3",
            "stale-name docs/setup.md 5"
        ]
    );
}

#[test]
fn a_new_key_needs_an_entry_in_the_catalogue() {
    let project = branch("-- locales/en.json --\n{\"cart\": {\"title\": \"Cart\"}}\n");
    project.append("src/main.js", "show(t(\"cart.title\"), t(\"cart.rebate\"));\n");
    let sweep = swept(&project, &[]);
    assert_eq!(rows(&sweep["candidates"], &["kind", "path"]), ["missing-translation src/main.js"]);
    assert!(sweep["candidates"][0]["title"].as_str().unwrap().contains("cart.rebate"));
}

#[test]
fn every_sensor_is_compared_with_the_base() {
    let project =
        branch("-- README.md --\n[Setup](docs/setup.md), [old](lost.md)\n-- docs/setup.md --\n# Setup\n");
    project.git(&["rm", "--quiet", "docs/setup.md"]);
    project.write("Dockerfile", "FROM debian:buster\n");
    let sweep = swept(&project, &[]);
    assert_eq!(rows(&sweep["candidates"], &["kind", "path"]), ["broken-link README.md", "signal Dockerfile"]);
    assert_eq!(sweep["candidates"][0]["title"], "Mend the link to `docs/setup.md`");
}
