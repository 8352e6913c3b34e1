//! The requests and replies of the two model APIs.

use arrears_model::judge::JudgeQuestion;
use serde_json::{Value, json};

use super::{Ending, Fault, Reply, http, tokens};
use crate::{Settings, schema};

/// With what a model spends on reasoning.
const MOST_OUTPUT: u32 = 16_000;

pub fn openai(settings: &Settings, question: &JudgeQuestion) -> Result<Reply, Fault> {
    let mut body = json!({
        "model": question.model,
        "messages": [{"role": "system", "content": question.prompt}, {"role": "user", "content": question.evidence}],
        "response_format": {"type": "json_schema", "json_schema": {"name": question.role, "schema": question.answer_schema, "strict": true}},
    });
    // OpenAI's newer models refuse the old name, and other servers may not know the new one.
    let is_their_own = [".openai.com", ".azure.com"].iter().any(|it| http::host(&settings.url).ends_with(it));
    body[if is_their_own { "max_completion_tokens" } else { "max_tokens" }] = MOST_OUTPUT.into();
    if let Some(effort) = &question.effort {
        body["reasoning_effort"] = json!(effort);
    }
    let key = settings.key.as_ref().map(|it| ("authorization", format!("Bearer {it}")));
    let reply = http::post(settings, "/chat/completions", &Vec::from_iter(key), &body)?;
    let choice = &reply["choices"][0];
    let ending = match choice["finish_reason"].as_str() {
        _ if choice["message"]["refusal"].as_str().is_some_and(|it| !it.is_empty()) => Ending::Refusal,
        Some("content_filter") => Ending::Refusal,
        Some("length") => Ending::CutOff,
        _ => Ending::Whole,
    };
    let text = choice["message"]["content"].as_str().unwrap_or_default().to_owned();
    Ok(Reply { text, ending, tokens: tokens(&reply["usage"], &["prompt_tokens"], &["completion_tokens"]) })
}

pub fn anthropic(settings: &Settings, question: &JudgeQuestion) -> Result<Reply, Fault> {
    let mut body = json!({
        "model": question.model,
        "max_tokens": MOST_OUTPUT,
        "system": question.prompt,
        "messages": [{"role": "user", "content": question.evidence}],
        "output_config": {"format": {"type": "json_schema", "schema": schema::without_bounds(&question.answer_schema)}},
    });
    if let Some(effort) = &question.effort {
        body["output_config"]["effort"] = json!(effort);
    }
    let key = settings.key.clone().map(|it| ("x-api-key", it));
    let headers = Vec::from_iter(key.into_iter().chain([("anthropic-version", "2023-06-01".to_owned())]));
    let path = if settings.url.ends_with("/v1") { "/messages" } else { "/v1/messages" };
    let reply = http::post(settings, path, &headers, &body)?;
    let ending = match reply["stop_reason"].as_str() {
        Some("refusal") => Ending::Refusal,
        Some("max_tokens" | "model_context_window_exceeded") => Ending::CutOff,
        _ => Ending::Whole,
    };
    let blocks = reply["content"].as_array().into_iter().flatten().filter(|it| it["type"] == "text");
    let text = blocks.filter_map(|it| it.get("text").and_then(Value::as_str)).collect();
    Ok(Reply { text, ending, tokens: tokens(&reply["usage"], &["input_tokens"], &["output_tokens"]) })
}
