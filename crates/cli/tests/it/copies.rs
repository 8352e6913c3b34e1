//! What a claim of redundancy shows, and how scopes treat it.

use serde_json::{Value, json};

use crate::support::{Project, claims};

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
    project
        .run(&["--format", "markdown"])
        .exits(0)
        .prints("changed together in 1 of 2 commits")
        .prints(".py:6` has `0.1");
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
