//! `arrears mcp`, with input that no client library would send. `interop/` has the tests with a real client.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Project;

#[test]
fn invalid_json_gets_a_parse_error_and_the_server_goes_on() {
    let project = Project::new("");
    let mut server = project.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let client = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let lines = [
        b"hello".to_vec(),
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}).to_string().into(),
        br#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#.to_vec(),
        br#"{"jsonrpc": "2.0", "id": 2, "meth"#.to_vec(),
        b"\"\xff\"".to_vec(),
        b"\r".to_vec(),
        br#"{"jsonrpc": "2.0", "id": 3, "method": "tools/list"}"#.to_vec(),
    ];
    server.stdin.take().unwrap().write_all(&[lines.join(&b'\n'), vec![b'\n']].concat()).unwrap();
    let replies = BufReader::new(server.stdout.take().unwrap()).lines().map(|line| {
        let reply: Value = serde_json::from_str(&line.unwrap()).unwrap();
        format!("{} {}", reply["id"], reply["error"]["code"])
    });
    let mut replies = Vec::from_iter(replies);
    replies.sort();
    assert_eq!(replies, ["1 null", "3 null", "null -32700", "null -32700", "null -32700"]);
    assert!(server.wait().unwrap().success());
}

#[test]
fn why_follows_edits_and_answers_as_the_command_does() {
    let project =
        Project::new("-- main.py --\ndef tax():\n    pass\nif __name__ == '__main__':\n    tax()\n");
    let mut server = project.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut requests, mut replies) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        writeln!(requests, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    ask(
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    );
    let mut why = |target: &str| ask("tools/call", json!({"name": "why", "arguments": {"target": target}}));

    assert_eq!(why("tax")["structuredContent"]["document"]["standing"], "live");
    project.replace("main.py", "    tax()", "    max()");
    let after = why("tax")["structuredContent"]["document"].take();
    assert_eq!((&after["standing"], &after), (&json!("unused"), &project.json(&["why", "tax"])));
    assert_eq!(why("duty")["isError"], true);
    drop(requests);
    assert!(server.wait().unwrap().success());
}
