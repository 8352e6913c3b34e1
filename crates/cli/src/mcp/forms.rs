//! A gate as a form for the client to put to a person, and the reply as answers.

use arrears_model::{Choice, Gate, Pause, Question, QuestionKind};
use arrears_workflows::{Error, Result};
use rmcp::model::{ElicitRequestParams, JsonObject};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A saved run that stands at a gate. It passes through the client, and so holds nothing that an argument could not.
#[derive(Serialize, Deserialize)]
pub struct Waiting {
    run: String,
    gate: Gate,
    #[serde(default, skip_serializing)]
    evidence: String,
}

impl Waiting {
    pub fn at(document: &Value) -> Option<Self> {
        Self::deserialize(document).ok().filter(|_| document["schema"] == Pause::SCHEMA)
    }

    pub fn from_state(state: &str) -> Result<Self> {
        serde_json::from_str(state).map_err(|_| {
            Error::new("The request state is not one that this server gave.", "Call the tool afresh.")
        })
    }

    fn asked(&self) -> impl Iterator<Item = &Question> {
        self.gate.questions.iter().filter(|it| !it.optional)
    }

    /// Without `has_lists`, a multiple choice is a text.
    pub fn form(&self, has_lists: bool) -> ElicitRequestParams {
        let open =
            Vec::from_iter(self.asked().filter(|it| it.kind == QuestionKind::Text || !it.options.is_empty()));
        let line = |it: &Choice| {
            format!("- {}: {} {}", it.id, it.label, it.description.as_deref().unwrap_or_default())
        };
        let mut message = [vec![self.evidence.trim().to_owned()], self.gate.notes.clone()].concat();
        for question in self.asked() {
            message.push(question.text.clone());
            message.extend(question.options.iter().map(|it| line(it).trim_end().to_owned()));
        }
        let fields = JsonObject::from_iter(open.iter().map(|it| (it.id.clone(), field(it, has_lists))));
        ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: message.join("\n").trim().to_owned(),
            requested_schema: serde_json::from_value(json!({"type": "object", "properties": fields}))
                .expect("each field is of a kind that forms have"),
        }
    }

    /// Makes `arguments` go on with this run, and says whether the person answered.
    pub fn resume(&self, arguments: &mut JsonObject, reply: &Value) -> bool {
        arguments.insert("continue".into(), json!(self.run));
        let is_accepted = reply["action"] == "accept";
        let answer = |question: &Question| {
            let given = match &reply["content"][&question.id] {
                Value::String(text) => Vec::from_iter((!text.is_empty()).then(|| text.clone())),
                Value::Array(ids) => ids.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
                _ => Vec::new(),
            };
            // A client may leave out a list with nothing ticked, and that must not choose what edits code.
            let is_left_open = given.is_empty() && question.kind != QuestionKind::Multiple;
            format!(
                "{}={}",
                question.id,
                Question::spell(if is_left_open { &question.recommended } else { &given })
            )
        };
        let answers = Vec::from_iter(self.asked().filter(|_| is_accepted).map(answer));
        arguments.insert("answer".into(), json!(answers));
        !answers.is_empty()
    }
}

fn field(question: &Question, has_lists: bool) -> Value {
    let Question { text, options, recommended, .. } = question;
    let ids = Vec::from_iter(options.iter().map(|it| &it.id));
    let titled = Vec::from_iter(options.iter().map(|it| json!({"const": it.id, "title": it.label})));
    let usual = Question::spell(recommended);
    match (question.kind, has_lists) {
        (QuestionKind::Text, _) => json!({"type": "string", "title": text, "default": usual}),
        (QuestionKind::Single, true) => {
            json!({"type": "string", "title": text, "oneOf": titled, "default": usual})
        }
        (QuestionKind::Single, false) => json!({"type": "string", "title": text, "enum": ids}),
        (QuestionKind::Multiple, true) => {
            json!({"type": "array", "title": text, "items": {"anyOf": titled}, "default": recommended})
        }
        (QuestionKind::Multiple, false) => {
            let how = format!("IDs with commas between them, or nothing for none. Recommended: {usual}");
            json!({"type": "string", "title": text, "description": how})
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waiting() -> Waiting {
        let options = || vec![Choice::new("a", "First"), Choice::new("b", "Second")];
        let questions = vec![
            Question::multiple("do", "Which?", options(), vec!["a".into()]),
            Question::single("how", "How?", options(), "b"),
            Question::text("name", "Its name?", "shop").optional(),
        ];
        Waiting {
            run: "7".into(),
            evidence: String::new(),
            gate: Gate { id: "do".into(), notes: Vec::new(), questions },
        }
    }

    #[test]
    fn an_older_client_gets_no_list() {
        let field =
            |has_lists| json!(waiting().form(has_lists))["requestedSchema"]["properties"]["do"].clone();
        assert_eq!(
            (&field(true)["items"]["anyOf"][1]["const"], &field(false)["type"]),
            (&json!("b"), &json!("string"))
        );
    }

    #[test]
    fn only_what_a_person_ticked_is_chosen() {
        let answers = |reply: Value| {
            let mut arguments = JsonObject::new();
            (waiting().resume(&mut arguments, &reply), arguments["answer"].clone())
        };
        let accept = |content: Value| answers(json!({"action": "accept", "content": content}));
        assert_eq!(accept(json!({"do": ["b", "a"], "how": "a"})), (true, json!(["do=b,a", "how=a"])));
        assert_eq!(accept(json!({})), (true, json!(["do=none", "how=b"])));
        assert_eq!(answers(json!({"action": "decline", "content": {"do": ["a"]}})), (false, json!([])));
    }
}
