//! Doubts with one topic and one origin are one question.

use arrears_model::{Facts, NodeId};

use crate::checks;
use crate::evidence::Evidence;
use crate::ids::fingerprint;
use crate::topics::{OUTSIDE, Origin, Topic};

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub id: String,
    pub origin: String,
    asks: &'static str,
}

impl Question {
    /// What `evidence` asks about `node`.
    pub fn raised_by(facts: &Facts, evidence: &Evidence, node: NodeId) -> Self {
        let topic = evidence.meaning.topic.unwrap_or(checks::ALL[evidence.check].topic);
        let origin = match topic.origin {
            Origin::Library => evidence.note.and_then(|it| facts.libraries.get(&it)).map(|it| it.as_str()),
            Origin::Note => evidence.note.map(|it| it.as_str()),
            Origin::Package => {
                let package = facts
                    .file_of(evidence.subject)
                    .or(facts.file_of(node))
                    .and_then(|it| facts.file(it).package);
                package
                    .map(|it| facts.package(it).name.as_str())
                    .filter(|it| !it.is_empty())
                    .or(Some("the package"))
            }
            Origin::File => evidence.at.map(|it| facts.file(it.file).path.as_str()),
            Origin::Fixed(origin) => Some(origin),
        };
        origin.map_or_else(|| Self::of(&OUTSIDE), |origin| Self::new(topic, origin))
    }

    /// For a topic that has one origin.
    pub fn of(topic: &Topic) -> Self {
        Self::new(topic, if let Origin::Fixed(origin) = topic.origin { origin } else { topic.name })
    }

    fn new(topic: &Topic, origin: &str) -> Self {
        Self { id: fingerprint('q', &[topic.name, origin]), origin: origin.to_owned(), asks: topic.asks }
    }

    pub fn text(&self) -> String {
        self.asks.replace("{}", &self.origin)
    }
}
