//! The two model APIs: what is sent, what is read, and each fault.

use serde_json::{Value, json};

use super::server::{Reply, Server};
use super::{QUICK, SHOP, cite, decided, decision, failure, total};
use crate::support::{Output, Project};

pub const KEY: &str = "sk-test-0123456789abcdef";
const APIS: [&str; 2] = ["openai", "anthropic"];

/// `ending` is in the words of the Messages API.
pub fn reply(api: &str, text: impl ToString, ending: &str) -> Reply {
    let text = text.to_string();
    let body = match (api, ending) {
        ("anthropic", _) => json!({
            "content": [{"type": "thinking", "thinking": "{"}, {"type": "text", "text": text}],
            "stop_reason": ending, "usage": {"input_tokens": 70, "output_tokens": 7},
        }),
        (_, "refusal") => {
            json!({"choices": [{"message": {"content": null, "refusal": "No."}, "finish_reason": "stop"}]})
        }
        _ => json!({
            "choices": [{"message": {"content": text}, "finish_reason": if ending == "max_tokens" { "length" } else { "stop" }}],
            "usage": {"prompt_tokens": 70, "completion_tokens": 7},
        }),
    };
    Reply::With(200, "", body.to_string())
}

fn good(api: &str) -> Reply {
    reply(api, decision(total()), "end_turn")
}

pub fn run(project: &Project, api: &str, server: &Server, arguments: &[&str]) -> Output {
    let mut command = project.command(arguments);
    command.args(["--judge", api, "--judge-url", &server.url, "--judge-model", "small"]);
    Output::of(command.env(format!("{}_API_KEY", api.to_uppercase()), KEY))
}

/// The result, and how many requests it took.
fn quick(api: &str, replies: Vec<Reply>, flags: &[&str]) -> (Value, usize) {
    let server = Server::start(replies);
    let result = run(&Project::new(SHOP), api, &server, &[&QUICK, flags].concat()).exits(0).json();
    (result, server.requests().len())
}

#[test]
fn each_api_gets_its_own_request() {
    for api in APIS {
        let (project, server) = (Project::new(SHOP), Server::start(vec![good(api)]));
        let flags = [&QUICK[..], &["--judge-effort", "low", "--judge-model", "synthesis=large"]].concat();
        let question = &run(&project, api, &server, &[&flags[..], &["--judge-dry-run"]].concat())
            .exits(0)
            .json()["questions"][0];
        assert_eq!(server.requests().len(), 0);

        let output = run(&project, api, &server, &flags)
            .exits(0)
            .complains("1 call, 70 tokens in and 7 out, 0 statements dropped");
        assert_eq!(decided(&output.json()), Some(&*format!("Judge ({api}/large): Cents or floats")));
        let request = server.requests().remove(0);
        let user = json!({"role": "user", "content": question["evidence"]});
        let (head, body) = match api {
            "openai" => (
                vec!["post /chat/completions http/1.1".to_owned(), format!("authorization: bearer {KEY}")],
                json!({
                    "model": "large", "max_tokens": 16000, "reasoning_effort": "low",
                    "messages": [{"role": "system", "content": question["prompt"]}, user],
                    "response_format": {"type": "json_schema", "json_schema": {"name": "synthesis", "strict": true, "schema": question["answer_schema"]}},
                }),
            ),
            _ => {
                let schema = &request.body["output_config"]["format"]["schema"];
                assert!(
                    schema["required"] == json!(["decisions"]) && !schema.to_string().contains("maxItems")
                );
                (
                    vec![
                        "post /v1/messages http/1.1".to_owned(),
                        format!("x-api-key: {KEY}"),
                        "anthropic-version: 2023-06-01".to_owned(),
                    ],
                    json!({
                        "model": "large", "max_tokens": 16000, "system": question["prompt"], "messages": [user],
                        "output_config": {"effort": "low", "format": {"type": "json_schema", "schema": schema}},
                    }),
                )
            }
        };
        assert_eq!((head.iter().find(|it| !request.head.contains(it)), &request.body), (None, &body));
    }
}

#[test]
fn what_may_pass_is_tried_again() {
    for api in APIS {
        let firsts = [
            (Reply::With(429, "retry-after: 0\r\n", String::new()), 1),
            (Reply::With(500, "", String::new()), 1),
            (Reply::Crash, 1),
            (reply(api, "{\"decisions\": [", "end_turn"), 2),
            (reply(api, json!({"decisions": [], "tier": "C4"}), "end_turn"), 2),
            (reply(api, json!({"decisions": []}), "max_tokens"), 2),
        ];
        for (first, calls) in firsts {
            let (result, requests) = quick(api, vec![first, good(api)], &[]);
            assert_eq!(
                (decided(&result).is_some(), requests, &result["judge"]["calls"]),
                (true, 2, &json!(calls))
            );
        }
        let fenced = reply(api, format!("Here it is:\n```json\n{:#}\n```", decision(total())), "end_turn");
        assert!(matches!(quick(api, vec![fenced], &[]), (result, 1) if decided(&result).is_some()));
    }
}

#[test]
fn a_fault_leaves_the_measured_result() {
    let measured = Project::new(SHOP).run(&QUICK).json();
    for api in APIS {
        let faults: [(Reply, &[&str], usize, &str); 10] = [
            (Reply::Hang, &["--judge-timeout", "1"], 1, "did not answer within 1 s"),
            (reply(api, "No JSON today.", "end_turn"), &[], 2, "neither of its two answers was valid"),
            (reply(api, "{\"deci", "max_tokens"), &[], 2, "was cut off"),
            (reply(api, "", "refusal"), &[], 1, "it refused"),
            (Reply::With(500, "retry-after: 0\r\n", "Down".into()), &[], 3, "answered 500"),
            // It would have to wait longer than a call may take.
            (Reply::With(429, "retry-after: 900\r\n", String::new()), &[], 1, "answered 429"),
            (Reply::With(500, "x-should-retry: false\r\n", String::new()), &[], 1, "answered 500"),
            (Reply::With(307, "location: /elsewhere\r\n", String::new()), &[], 1, "answered 307"),
            (good(api), &["--judge-calls", "0"], 0, "the budget of 0 calls is spent"),
            (good(api), &["--judge-tokens", "100"], 0, "the budget of 100 tokens is spent"),
        ];
        for (fault, flags, requests, reason) in faults {
            let (result, made) = quick(api, vec![fault], flags);
            assert!(failure(&result).contains(reason), "{api}: {reason} is not in {}", result["judge"]);
            assert_eq!((made, &result["decisions"]), (requests, &measured["decisions"]), "{reason}");
        }
    }
}

#[test]
fn a_wrong_key_is_tried_once_and_warned_of() {
    for api in APIS {
        let server = Server::start(vec![Reply::With(401, "", String::new())]);
        let flags = ["analyze", "total", "--yes", "--judge-concurrency", "1"];
        run(&Project::new(SHOP), api, &server, &flags)
            .exits(0)
            .complains("warning")
            .complains("401")
            .prints("feasibility");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_statement_whose_citation_does_not_exist_is_dropped_and_counted() {
    let wrong = [
        cite("src/none.js", 1, "function total"),
        cite("src/cart.js", 2, "function total"),
        cite("src/cart.js", 99, "total"),
        cite("src/cart.js", 0, "total"),
        cite("src/cart.js", 1, "function sum"),
        cite("src/cart.js", 1, ""),
        cite("../src/cart.js", 1, "total"),
        json!([total()[0], cite("src/cart.js", 3, "total")[0]]),
        json!([]),
    ];
    let in_prose = decision(total()).to_string().replace("It adds floats.", "See src/cart.js:40.");
    for answer in wrong.map(|it| decision(it).to_string()).into_iter().chain([in_prose]) {
        let (result, _) = quick("openai", vec![reply("openai", &answer, "end_turn")], &[]);
        assert_eq!((decided(&result), &result["judge"]["dropped"]), (None, &json!(1)), "{answer}");
    }
    let respaced = decision(cite("src/cart.js", 1, "total( prices ) {\n return prices"));
    assert!(decided(&quick("openai", vec![reply("openai", respaced, "end_turn")], &[]).0).is_some());
}

#[test]
fn an_answer_is_paid_for_once() {
    let (project, server) = (Project::new(SHOP), Server::start(vec![good("openai")]));
    let usage = |flags: &[&str]| {
        let result = run(&project, "openai", &server, &[&QUICK, flags].concat()).json();
        assert!(decided(&result).is_some());
        (result["judge"]["cached"].as_u64().unwrap(), server.requests().len())
    };
    assert_eq!(
        [usage(&[]), usage(&[]), usage(&["--no-cache"]), usage(&["--judge-effort", "high"])],
        [(0, 1), (1, 0), (0, 1), (0, 1)]
    );
    project.replace("src/cart.js", "sum + price", "price + sum");
    project.append("src/main.js", "total([]);\n");
    assert_eq!(usage(&[]), (1, 0), "its evidence has none of that");
}

#[test]
fn an_exploring_model_gets_the_files_that_it_asks_for() {
    let project = Project::new(SHOP);
    project.write("deploy/notes.txt", "load the plugin by name\n");
    project.write("deploy/.env", "PASSWORD=hunter2\n");
    project.json(&["backlog", "add", "The total is wrong"]);
    let answer = |wanted: Value| {
        let mut answer = json!({"root_cause": "It is loaded late.", "evidence": cite("deploy/notes.txt", 1, "by name"), "fix_direction": "Load it early.", "confidence": "high"});
        answer["files_wanted"] = wanted;
        reply("openai", answer, "end_turn")
    };
    let server = Server::start(vec![answer(json!(["deploy/notes.txt", "deploy/.env", "/etc/passwd"]))]);
    let result =
        run(&project, "openai", &server, &["analyze", "--gaps", "--yes", "--format", "json"]).exits(0).json();
    assert_eq!(
        result["issues"][0]["analysis"]["root_cause"],
        "Judge (openai/small): It is loaded late. (deploy/notes.txt:1)"
    );
    let sent = Vec::from_iter(server.requests().into_iter().map(|it| it.body.to_string()));
    let has = |text: &str| Vec::from_iter(sent.iter().map(|it| it.contains(text)));
    assert_eq!(
        [has("files_wanted"), has("1| load the plugin"), has("hunter2"), has("root:")],
        [[true, false], [false, true], [false; 2], [false; 2]]
    );
}
