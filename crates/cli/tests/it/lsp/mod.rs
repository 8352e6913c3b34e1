//! `arrears lsp`.

mod editor;

use serde_json::{Value, json};

use crate::support::{Project, claim_named, claims, rows};
use editor::{Editor, uri};

const SHOP: &str = r#"
-- main.py --
from shop import rebate, total

if __name__ == "__main__":
    print(total(1), rebate(2))
-- shop.py --
def total(pence):
    return pence


def rebate(pence):
    return -pence
"#;
const WITHOUT_THE_CALL: &str = "from shop import total\n\nif __name__ == '__main__':\n    print(total(1))\n";
const REBATE: &str = "The function `rebate` is never used.";
const NONE: [&str; 0] = [];

fn shop_with_dead_code() -> Project {
    let project = Project::new(SHOP);
    project.write("main.py", WITHOUT_THE_CALL);
    project
}

fn titles(actions: &[Value]) -> Vec<String> {
    rows(&json!(actions), &["title"])
}

#[test]
fn code_fades_when_its_last_caller_goes_from_an_unsaved_file_and_not_once_that_is_closed() {
    let project = Project::new(SHOP);
    let (before, mut editor) = (project.files(), Editor::start(&project, &[]));
    editor.open("main.py", &project.read("main.py"));
    assert_eq!(editor.messages_in("shop.py"), NONE);

    editor.type_in("main.py", WITHOUT_THE_CALL);
    let range = json!({ "start": { "line": 4, "character": 0 }, "end": { "line": 5, "character": 17 } });
    let mark = json!({
        "range": range, "severity": 4, "code": "unused-symbol", "source": "arrears", "message": REBATE, "tags": [1],
    });
    assert_eq!(editor.marks_in("shop.py"), [mark]);

    editor.close("main.py");
    assert_eq!(editor.messages_in("shop.py"), NONE);
    assert_eq!(editor.shut_down(), Some(0));
    assert_eq!(project.files(), before);
}

#[test]
fn a_syntax_error_in_the_caller_fades_nothing() {
    let project = Project::new(SHOP);
    let mut editor = Editor::start(&project, &[]);
    editor.open("main.py", &project.read("main.py").replace("(2))", "(2"));
    assert_eq!([editor.messages_in("shop.py"), editor.messages_in("main.py")], [NONE; 2]);
}

#[test]
fn a_caller_in_a_file_that_was_never_saved_counts() {
    let project = shop_with_dead_code();
    let mut editor = Editor::start(&project, &[]);
    assert_eq!(editor.messages_in("shop.py"), [REBATE]);
    editor.open("sale day.py", "import shop\n\nif __name__ == '__main__':\n    shop.rebate(1)\n");
    assert_eq!(editor.messages_in("shop.py"), NONE);
}

#[test]
fn a_caller_that_appears_on_disk_unannounced_withdraws_the_deletion() {
    let project = shop_with_dead_code();
    let mut editor = Editor::start(&project, &[]);
    assert_eq!(editor.actions("shop.py", 4).len(), 2);
    project.write("main.py", Project::new(SHOP).read("main.py"));
    assert_eq!(titles(&editor.actions("shop.py", 4)), NONE);
}

#[test]
fn a_change_on_disk_that_the_editor_announces_brings_marks_unasked() {
    let project = Project::new(SHOP);
    let mut editor = Editor::start(&project, &[]);
    assert_eq!(editor.messages_in("shop.py"), NONE);
    project.write("main.py", WITHOUT_THE_CALL);
    let change = json!({ "uri": editor.uri("main.py"), "type": 2 });
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [change] }));
    // A request that the server does not know makes it look at no file.
    let has_marks = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        editor.ask("unknown", json!({})).is_err()
            && editor.marks.contains_key(&editor.uri("shop.py").to_string())
    });
    assert!(has_marks);
}

#[test]
fn hover_explains_a_declaration_and_is_silent_inside_it() {
    let project = Project::new(SHOP);
    let mut editor = Editor::start(&project, &[]);
    let [head, body] = [4, 5].map(|it| editor.ask("textDocument/hover", editor.at("shop.py", it)).unwrap());
    let why = project.run(&["why", "rebate"]).exits(0).stdout;
    assert_eq!(head["contents"]["value"], format!("````text\n{}\n````", why.trim_end()));
    assert_eq!(body, Value::Null);
}

#[test]
fn deleting_takes_the_dead_callers_too_and_keeps_the_line_ends() {
    let project = shop_with_dead_code();
    project.write(
        "shop.py",
        "def total(pence):\r\n    return pence\r\n\r\n\r\ndef rebate(pence):\r\n    return -pence",
    );
    project.write("sale.py", "from shop import rebate\n\ndef sale():\n    return rebate(1)\n");
    let mut editor = Editor::start(&project, &[]);
    let actions = editor.actions("shop.py", 5);
    let delete = "Delete the unused function `rebate`, and what goes with it in 1 other file";
    assert_eq!(titles(&actions), [delete, "Keep `rebate` in arrears.toml"]);
    editor.apply(&actions[0]);
    assert_eq!(project.read("shop.py"), "def total(pence):\r\n    return pence\r\n");
    assert!(!project.path("sale.py").exists());
}

#[test]
fn an_editor_that_cannot_touch_files_gets_only_edits_of_text() {
    let project = shop_with_dead_code();
    project.write("sale.py", "def sale():\n    return 1\n");
    let mut editor = Editor::that_can(&project, &[], json!({}));
    assert_eq!(editor.messages_in("sale.py").len(), 1);
    assert_eq!(titles(&editor.actions("sale.py", 0)), NONE);
    let actions = editor.actions("shop.py", 4);
    assert_eq!(titles(&actions), ["Delete the unused function `rebate`"]);
    assert!(actions[0]["edit"]["changes"][editor.uri("shop.py").as_str().unwrap()].is_array());
}

#[test]
fn keeping_writes_an_entry_that_the_command_line_honours() {
    for settings in [None, Some("# Ours")] {
        let project = shop_with_dead_code();
        settings.into_iter().for_each(|it| project.write("arrears.toml", it));
        let mut editor = Editor::start(&project, &[]);
        let keep = editor.actions("shop.py", 4).pop().unwrap();
        editor.apply(&keep);
        assert!(project.read("arrears.toml").starts_with(settings.unwrap_or("[[keep]]")));
        assert_eq!(editor.messages_in("shop.py"), NONE);
        assert_eq!(claim_named(&project.json(&[]), "rebate")["status"], "retained");
    }
}

#[test]
fn a_doubt_is_shown_on_request_does_not_fade_and_can_be_settled() {
    let project = shop_with_dead_code();
    project.append("main.py", "    import shop\n    getattr(shop, 'reb' + input())(1)\n");
    assert_eq!(Editor::start(&project, &[]).messages_in("shop.py"), NONE);

    let mut editor = Editor::start(&project, &["--doubts"]);
    let marks = editor.marks_in("shop.py");
    assert!(
        marks[0]["message"].to_string().contains("Cannot tell") && marks[0]["tags"].is_null(),
        "{marks:?}"
    );
    let actions = editor.actions("shop.py", 4);
    assert_eq!(
        titles(&actions),
        ["used", "unused"].map(|it| format!("Settle `rebate` as {it} in arrears.toml"))
    );
    editor.apply(&actions[1]);
    assert_eq!(editor.marks_in("shop.py")[0]["tags"], json!([1]));
}

#[test]
fn columns_are_in_the_encoding_that_the_editor_prefers() {
    let project = shop_with_dead_code();
    project.replace("shop.py", "-pence", "'é🍰'");
    for (offered, end) in [(json!(["utf-8"]), 19), (json!(["other", "utf-32"]), 15), (Value::Null, 16)] {
        let mut editor =
            Editor::that_can(&project, &[], json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(editor.marks_in("shop.py")[0]["range"]["end"]["character"], end, "{offered}");
    }
}

#[test]
fn bad_settings_are_named_once_and_the_marks_return_when_they_are_mended() {
    let project = shop_with_dead_code();
    let mut editor = Editor::start(&project, &[]);
    assert_eq!(editor.messages_in("shop.py"), [REBATE]);
    project.write("arrears.toml", "entry = [");
    assert_eq!([editor.messages_in("shop.py"), editor.messages_in("shop.py")], [NONE; 2]);
    assert!(
        matches!(&editor.complaints[..], [only] if only.contains("arrears.toml")),
        "{:?}",
        editor.complaints
    );
    project.write("arrears.toml", "");
    assert_eq!(editor.messages_in("shop.py"), [REBATE]);
}

#[test]
fn a_second_workspace_folder_is_analysed_by_itself() {
    let (project, other) = (Project::new(SHOP), shop_with_dead_code());
    let mut editor = Editor::start(&project, &[]);
    let added = [json!({ "uri": uri(&other.path("")), "name": "other" })];
    editor.tell("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": added, "removed": [] } }));
    assert_eq!(editor.messages_in(other.path("shop.py").to_str().unwrap()), [REBATE]);
    assert_eq!(editor.messages_in("shop.py"), NONE);
}

#[test]
fn each_request_gets_one_response_though_it_is_cancelled_unknown_or_malformed() {
    let project = Project::new(SHOP);
    let mut editor = Editor::start(&project, &[]);
    let id = editor.send("textDocument/hover", editor.at("shop.py", 0));
    editor.tell("$/cancelRequest", json!({ "id": id }));
    // The answer may have been first.
    assert!(editor.response(id).err().is_none_or(|it| it.code == -32800));
    editor.tell("textDocument/didOpen", json!(7));
    assert_eq!(editor.ask("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({})).unwrap_err().code, -32602);
    assert_eq!(editor.ask("textDocument/hover", editor.at("shop.py", u32::MAX)).unwrap(), Value::Null);
    assert_eq!(editor.shut_down(), Some(0));
}

#[test]
fn the_marks_on_unsaved_files_are_the_findings_of_a_cold_run_on_the_same_text() {
    const NAMES: [&str; 4] = ["a.py", "b.py", "c.py", "main.py"];
    let (project, saved) = (Project::new("-- main.py --\n"), Project::new("-- main.py --\n"));
    let (mut editor, mut marked) = (Editor::start(&project, &[]), 0);
    for step in 0..16usize {
        // Each step gives one file a call of another's function, by a fixed pattern.
        let (name, other) = (NAMES[step * 3 % 4], &NAMES[step * step / 2 % 3][..1]);
        let body = format!("    {other}.f{}()\n", step % 2);
        let text = match name {
            "main.py" => format!("import {other}\nif __name__ == '__main__':\n{body}"),
            _ => format!("import {other}\ndef f0():\n{body}def f1():\n    return {step}\n"),
        };
        editor.open(name, &text);
        saved.write(name, text);
        let cold = saved.json(&["--no-cache", "--lens", "unused-code"]);
        for name in NAMES {
            let findings =
                claims(&cold).filter(|it| it["status"] == "finding" && it["sites"][0]["file"] == name);
            let mut expected = Vec::from_iter(findings.map(|it| it["statement"].as_str().unwrap()));
            let mut messages = editor.messages_in(name);
            expected.sort();
            messages.sort();
            assert_eq!(messages, expected, "{name} at step {step}");
            marked += messages.len();
        }
    }
    assert!(marked > 0);
}
