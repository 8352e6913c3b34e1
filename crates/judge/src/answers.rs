//! What each role answers. A model reads the comments on the fields, in the schema.

use arrears_model::analyze::Classification;
use arrears_model::judge::Role;
use arrears_model::{CauseType, Degree, DependencyCategory, FrictionType, Lens, MoveKind, SafetyFlag};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub trait Answer: DeserializeOwned + JsonSchema + Send {
    const ROLE: Role;
    const PROMPT: &str;
    /// It may read the repository, beyond its evidence.
    const EXPLORES: bool;
}

/// Declares types in the strict form. After `for` come the role, the prompt and whether it explores.
macro_rules! answers {
    ($($name:ident $(for $role:ident, $prompt:literal, $explores:literal)? { $($(#[$about:meta])* $field:ident: $kind:ty,)+ })+) => {
        $(
            #[derive(Debug, Deserialize, JsonSchema)]
            #[serde(deny_unknown_fields)]
            pub struct $name {
                $($(#[$about])* pub $field: $kind,)+
            }

            $(impl Answer for $name {
                const ROLE: Role = Role::$role;
                const PROMPT: &str = include_str!(concat!("../prompts/", $prompt, ".md"));
                const EXPLORES: bool = $explores;
            })?
        )+

        #[cfg(test)]
        fn all_schemas() -> Vec<serde_json::Value> {
            vec![$(crate::schema::of::<$name>()),+]
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    Stands,
    Doubtful,
    Refuted,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    High,
    Watch,
}

fn from_root<'de, D: serde::Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(String::deserialize(input)?.trim_start_matches("./").to_owned())
}

answers! {
    Citation {
        #[schemars(length(max = 300))]
        #[serde(deserialize_with = "from_root")]
        path: String,
        line: u32,
        /// Copied exactly from that line, without its number.
        #[schemars(length(max = 300))]
        quote: String,
    }
    Statement {
        text: String,
        evidence: Vec<Citation>,
    }

    Scouting for Scout, "scout", true {
        #[schemars(length(max = 8))]
        leads: Vec<Lead>,
    }
    Lead {
        lens: Lens,
        /// The line that declares the item, or line 1 for a whole file.
        subject: Citation,
        statement: String,
    }
    Refutation for Refuter, "refuter", true {
        reason: String,
        evidence: Vec<Citation>,
        verdict: Stance,
        /// It is read only if the verdict is doubtful.
        flag: SafetyFlag,
    }

    Making for Maker, "maker", false {
        overview: String,
        #[schemars(length(max = 40))]
        rows: Vec<Row>,
    }
    Row {
        /// That of a signal.
        id: usize,
        section: Section,
        recommendation: String,
    }
    Checking for Checker, "checker", false {
        /// Empty if the report can go out.
        objections: Vec<Objection>,
    }
    Objection {
        /// That of a row, or 0 for the overview.
        id: usize,
        problem: String,
    }

    FrictionSearch for Explorer, "friction", true {
        #[schemars(length(max = 3))]
        points: Vec<Point>,
    }
    Point {
        #[schemars(length(max = 120))]
        title: String,
        explanation: String,
        /// The most central place first.
        evidence: Vec<Citation>,
        kind: FrictionType,
        severity: Degree,
    }
    Explanation for RootCause, "root-cause", true {
        /// The most specific first.
        #[schemars(length(max = 3))]
        hypotheses: Vec<Hypothesis>,
        pattern_fix: String,
        /// Empty unless a framework that the project uses offers one.
        framework_solution: String,
    }
    Hypothesis {
        kind: CauseType,
        statement: String,
        /// What would show it to be false.
        test: String,
        result: String,
        evidence: Vec<Citation>,
        survives: bool,
    }
    Analysis for Analyst, "analyst", false {
        #[schemars(length(max = 8))]
        candidates: Vec<Appraisal>,
    }
    Appraisal {
        id: String,
        why_coupled: String,
        evidence: Vec<Citation>,
        dependency_category: DependencyCategory,
        leverage: Degree,
        effort: Degree,
    }
    Proposal for Designer, "designer", false {
        rationale: String,
        #[schemars(length(max = 12))]
        moves: Vec<Move>,
        trade_offs: Vec<String>,
    }
    Move {
        kind: MoveKind,
        /// Each as path::name, exactly as the inventory has it.
        #[schemars(length(max = 80))]
        symbols: Vec<String>,
        #[schemars(length(max = 20))]
        from: Vec<String>,
        /// Empty for a kind that has none.
        to: String,
    }

    Implementation for Implementer, "implementer", true {
        summary: String,
        #[schemars(length(max = 20))]
        edits: Vec<Edit>,
    }
    Edit {
        path: String,
        /// Text that occurs exactly once in the file. Empty to make a new file.
        #[schemars(length(max = 0))]
        old: String,
        #[schemars(length(max = 0))]
        new: String,
    }

    Survey for Explorer, "angle", true {
        findings: Vec<Statement>,
    }
    Diagnosis for RootCause, "issue", true {
        /// Empty if you did not find it.
        root_cause: String,
        evidence: Vec<Citation>,
        fix_direction: String,
        confidence: Degree,
    }
    Scoring for Scorer, "scorer", false {
        findings: Vec<Statement>,
        #[schemars(range(max = 100))]
        score: u8,
        recommendations: Vec<String>,
        #[schemars(length(max = 3))]
        risks: Vec<Risk>,
    }
    Risk {
        description: String,
        evidence: Vec<Citation>,
        probability: Degree,
        impact: Degree,
        mitigation: String,
    }
    Synthesis for Synthesis, "synthesis", false {
        decisions: Vec<Decision>,
    }
    Decision {
        #[schemars(length(max = 120))]
        title: String,
        context: String,
        evidence: Vec<Citation>,
        options: Vec<String>,
        choice: String,
        rationale: String,
        classification: Classification,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    #[test]
    fn every_schema_is_flat_and_strict() {
        for schema in super::all_schemas() {
            let text = schema.to_string();
            assert!(
                !["$ref", "oneOf", "anyOf", "allOf", "\"format\"", "null"].iter().any(|it| text.contains(it)),
                "{text}"
            );
            let names = Value::from_iter(schema["properties"].as_object().unwrap().keys().cloned());
            assert_eq!((&schema["required"], &schema["additionalProperties"]), (&names, &Value::Bool(false)));
        }
    }
}
