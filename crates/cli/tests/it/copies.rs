//! What a claim of redundancy shows, and how scopes and history treat it.

use serde_json::{Value, json};

use crate::support::{Project, claims, rows};

fn total(name: &str, item: &str, rate: &str) -> String {
    format!(
        "\
def {name}(lines, customer):
    total = 0
    for {item} in lines:
        total += {item}.price * {item}.quantity
    if customer.is_member:
        total -= total * {rate}
    if total > customer.limit:
        raise ValueError(total)
    return round(total + customer.shipping, 2)

if __name__ == '__main__':
    print({name})
"
    )
}

fn shop() -> Project {
    let project = Project::new("");
    project.write("invoice.py", total("invoice_total", "line", "0.1"));
    project.write("sales/quote.py", total("quote_total", "item", "0.15"));
    project
}

#[track_caller]
fn only_claim(collection: &Value) -> &Value {
    assert_eq!(claims(collection).count(), 1, "{:#}", collection["claims"]);
    &collection["claims"][0]
}

#[test]
fn a_claim_shows_what_differs_and_whether_the_files_changed_together() {
    let project = shop();
    project.commit("Add both");
    project.write("invoice.py", project.read("invoice.py") + "# Rounded last.\n");
    project.commit("Explain one");
    let collection = project.json(&["--lens", "redundancy"]);
    let copies = &only_claim(&collection)["copies"];
    let pairs: Vec<_> = copies["differences"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| {
            let mut sides = [it["first"].as_str(), it["other"].as_str()];
            sides.sort();
            json!([it["kind"], it["line"], sides])
        })
        .collect();
    assert_eq!(pairs, [json!(["value", 6, ["0.1", "0.15"]]), json!(["name", 3, ["item", "line"]])]);
    assert_eq!(
        (&copies["likeness"], &copies["co_change"]),
        (&json!("near"), &json!({"together": 1, "apart": 1}))
    );
    project.run(&["--format", "markdown"]).exits(0).prints(".py:6` has `0.1");
}

#[test]
fn either_copy_brings_the_claim_into_scope() {
    let project = shop();
    for scope in ["invoice.py", "sales"] {
        assert_eq!(only_claim(&project.json(&["collect", scope]))["rule"], "duplicate-code");
    }
}

#[test]
fn a_change_introduces_copies_only_by_adding_one() {
    let project = shop();
    project.commit("Add two");
    let introduced = || claims(&project.json(&["--base", "stable"])).count();
    project.write("credit.py", total("credit_total", "line", "0.1"));
    assert_eq!(introduced(), 1);
    project.run(&["--base", "stable", "--check"]).exits(0);
    project.run(&["--base", "stable", "--fail-on", "redundancy"]).exits(1);

    project.commit("Add a third");
    std::fs::remove_file(project.path("invoice.py")).unwrap();
    assert_eq!(introduced(), 0);
}

#[test]
fn keeping_a_claim_retains_it() {
    let project = shop();
    let id = only_claim(&project.json(&[]))["id"].as_str().unwrap().to_owned();
    project.run(&["keep", &id, "--reason", "the rates are about to part ways"]).exits(0);
    assert_eq!(only_claim(&project.json(&[]))["status"], "retained");
}

#[test]
fn a_thousand_copies_are_one_claim() {
    let project = Project::new("");
    project.write(
        "many.py",
        String::from_iter((0..1000).map(|it| total(&format!("total_{it}"), "line", "0.1"))),
    );
    assert_eq!(only_claim(&project.json(&[]))["sites"].as_array().unwrap().len(), 1000);
}

const BOTH: [&str; 2] = ["invoice.py", "sales/quote.py"];

fn verdict(project: &Project) -> Value {
    let collection = project.json(&["--lens", "redundancy"]);
    json!([only_claim(&collection)["status"], only_claim(&collection)["upkeep"]["edits"]])
}

#[test]
fn copies_that_keep_changing_together_are_a_finding() {
    let project = shop();
    project.commit_ago(300, "Add both");
    BOTH.iter().for_each(|it| project.replace(it, "customer.limit", "customer.credit"));
    project.commit_ago(200, "Go by credit");
    assert_eq!(verdict(&project), json!(["hint", 1]));

    BOTH.iter().for_each(|it| project.replace(it, "shipping, 2", "shipping, 3"));
    project.commit_ago(100, "Fix rounding");
    // Neither layout nor other code in the files is a change to the copies.
    BOTH.iter().for_each(|it| project.replace(it, "total = 0", "total=0  # In cents."));
    BOTH.iter().for_each(|it| project.append(it, "print('done')\n"));
    project.commit_ago(50, "Tidy up");
    assert_eq!(verdict(&project), json!(["finding", 2]));
    project.run(&[]).exits(0).prints("9 lines repeated, changed together 2 times (1 bug fix)");
}

#[test]
fn copies_that_never_had_to_change_together_stay_in_every_command() {
    let project = shop();
    project.commit_ago(100, "Add both");
    assert_eq!(verdict(&project), json!(["finding", null]));

    project.write("notes.txt", "Nothing new.\n");
    project.commit_ago(1, "Take notes");
    assert_eq!(verdict(&project), json!(["retained", null]));
    project.run(&["why", "invoice_total"]).exits(0).prints("It stays: No commit since");
    assert!(!project.json(&["detect"]).to_string().contains("invoice_total"));

    project.write("credit.py", total("credit_total", "line", "0.1"));
    project.run(&["--base", "HEAD", "--fail-on", "redundancy"]).exits(1);
}

#[test]
fn an_edit_on_a_merged_branch_counts() {
    let project = shop();
    project.commit_ago(300, "Add both");
    project.git(&["switch", "--quiet", "--create", "side"]);
    BOTH.iter().for_each(|it| project.replace(it, "total = 0", "total = 1"));
    project.commit_ago(200, "Start at one");
    project.git(&["switch", "--quiet", "stable"]);
    BOTH.iter().for_each(|it| project.replace(it, "shipping, 2", "shipping, 3"));
    project.commit_ago(100, "Round finer");
    project.git(&["merge", "--quiet", "--no-edit", "side"]);
    assert_eq!(verdict(&project), json!(["finding", 2]));
}

/// The copies, with one commit that changes how the first compares.
fn drifted(subject: &str) -> (Project, String) {
    let project = shop();
    project.write("legacy.py", "def unused():\n".to_owned() + &"    print(1)\n".repeat(200));
    project.commit_ago(300, "Add both");
    project.replace("invoice.py", "total > customer", "total >= customer");
    let commit = project.commit_ago(100, subject);
    (project, commit)
}

#[test]
fn a_fix_that_missed_a_copy_comes_first_with_its_commit() {
    let (project, commit) = drifted("Fix the limit");
    let collection = project.json(&[]);
    assert_eq!(
        rows(&collection["findings"], &["title"]),
        ["A fix to `invoice_total` in invoice.py may have missed its copy", "Unused file legacy.py"]
    );
    let claim = claims(&collection).find(|it| it["rule"] == "duplicate-code").unwrap();
    let fix = &claim["copies"]["missed_fix"];
    assert_eq!(
        (&fix["commit"]["id"], &fix["added"]),
        (&json!(commit), &json!(["if total >= customer.limit:"]))
    );
    assert_eq!(claim["sites"][fix["missed"][0].as_u64().unwrap() as usize]["file"], "sales/quote.py");
    project
        .run(&[])
        .prints(&format!("lacks the fix in {}", &commit[..8]))
        .prints("- if total > customer.limit:");

    project.replace("sales/quote.py", "total > customer", "total >= customer");
    project.commit_ago(50, "Fix the other limit");
    assert_eq!(verdict(&project), json!(["hint", 1]));
}

#[test]
fn a_guard_that_one_of_two_neighbours_got_is_no_missed_fix() {
    for (is_apart, is_missed) in [(true, true), (false, false)] {
        let project = shop();
        if !is_apart {
            project.write("invoice.py", project.read("invoice.py") + &project.read("sales/quote.py"));
            project.write("sales/quote.py", "");
        }
        project.commit_ago(300, "Add both");
        let guarded =
            project.read("invoice.py").replacen("> customer.limit", "> customer.limit and lines", 1);
        project.write("invoice.py", guarded);
        project.commit_ago(100, "Fix empty invoices");
        let collection = project.json(&["--lens", "redundancy"]);
        assert_eq!(only_claim(&collection)["copies"].get("missed_fix").is_some(), is_missed);
    }
}

#[test]
fn a_difference_that_no_fix_made_is_meant() {
    assert_eq!(verdict(&drifted("Let invoices reach the limit").0), json!(["retained", null]));
}

#[test]
fn a_list_that_gained_an_item_has_missed_no_fix() {
    let role = |name: &str| {
        let grants = String::from_iter(
            ["Page", "Space", "Group", "Member", "Api", "File"]
                .map(|it| format!("    can(Action.Manage, Subject.{it})\n")),
        );
        format!(
            "def {name}(can, Action, Subject):\n{grants}    return can\n\nif __name__ == '__main__':\n    print({name})\n"
        )
    };
    let project = Project::new("");
    ["owner", "admin"].iter().for_each(|it| project.write(&format!("{it}.py"), role(it)));
    project.commit_ago(300, "Add roles");
    project.replace("owner.py", "    return can", "    can(Action.Manage, Subject.Audit)\n    return can");
    project.commit_ago(100, "Fix the audit log");
    assert_eq!(verdict(&project), json!(["retained", null]));
}

#[test]
fn a_bundle_is_no_copy_of_its_parts() {
    let part = |name: &str, operator: &str| {
        total(name, "line", "0.1").replace(" * ", operator).replace("customer.", &format!("customer.{name}_"))
    };
    let parts = [part("tax", " + "), part("tip", " / "), part("fee", " % ")];
    let project = Project::new("");
    parts.iter().enumerate().for_each(|(at, text)| project.write(&format!("part{at}.py"), text));
    let findings = || project.json(&["--lens", "redundancy"])["findings"].as_array().unwrap().len();
    project.write("all.py", parts[..2].concat());
    assert_eq!(findings(), 2);
    project.write("all.py", parts.concat());
    assert_eq!(findings(), 0);
}

#[test]
fn a_fix_is_told_from_tidying_and_from_what_sets_a_copy_apart() {
    let guard = "    if not lines:\n        return 0\n    total = 0";
    for (old, new, subject, is_missed) in [
        ("    total = 0", guard, "Avoid a crash on an empty cart", true),
        ("total + customer.shipping,", "total + customer.shipping / 2,", "fix: shipping", true),
        ("line.price * line.quantity", "line.price * abs(line.quantity)", "Fix returns", true),
        ("    total = 0", guard, "Speed up empty carts", false),
        ("    total = 0", guard, "Fix lint", false),
        ("customer", "buyer", "Fix a name", false),
        ("    total = 0", "    \"\"\"Adds up.\"\"\"\n    total = 0", "Fix the manual", false),
    ] {
        let project = shop();
        project.commit_ago(300, "Add both");
        project.write("invoice.py", project.read("invoice.py").replace(old, new));
        project.commit_ago(100, subject);
        let collection = project.json(&["--lens", "redundancy"]);
        assert_eq!(only_claim(&collection)["copies"].get("missed_fix").is_some(), is_missed, "{subject}");
    }
}

#[test]
fn a_change_that_is_ported_in_a_later_commit_counts() {
    let project = shop();
    project.commit_ago(300, "Add both");
    for (old, new) in [("total = 0", "total = 1"), ("shipping, 2", "shipping, 3")] {
        for file in BOTH {
            project.replace(file, old, new);
            project.commit_ago(100, "Adjust");
        }
    }
    assert_eq!(verdict(&project), json!(["finding", 2]));
}

#[test]
fn between_copies_that_really_differ_only_a_guard_counts_as_missed() {
    for (old, new, status) in [
        ("> customer.limit", "> customer.limit and lines", "finding"),
        ("total > customer", "total >= customer", "retained"),
    ] {
        let project = shop();
        project.replace("sales/quote.py", "is_member", "is_reseller");
        project.commit_ago(300, "Add both");
        project.replace("invoice.py", old, new);
        project.commit_ago(100, "Fix a crash");
        assert_eq!(verdict(&project), json!([status, null]));
    }
}

#[test]
fn a_call_with_no_brackets_is_a_difference() {
    let project = Project::new("-- Gemfile --");
    for (name, place) in [("signup", "signup_url"), ("renew", "renewal_url")] {
        let steps = String::from_iter(
            (0..12).map(|it| format!("  total += price(cart, {it}) if cart.size > {it}\n")),
        );
        let code = format!("def {name}(cart)\n  total = 0\n{steps}  go(total, {place})\nend\n{name}(ARGV)\n");
        project.write(&format!("bin/{name}.rb"), format!("#!/usr/bin/env ruby\n{code}"));
    }
    let collection = project.json(&["--lens", "redundancy"]);
    let differences = only_claim(&collection)["copies"]["differences"].as_array().unwrap();
    let last = differences.last().unwrap();
    assert!(last["first"].as_str().unwrap().ends_with("_url") && last["kind"] == "callee", "{last}");
}
