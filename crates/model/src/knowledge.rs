//! The knowledge graph, in the node-link form of NetworkX. It is JSON that users program against, and that is
//! stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;

vocabulary! {
    Material {
        Code = "code",
        Document = "document",
        Ledger = "ledger",
        /// A file that is linked to, and not read.
        Other = "other",
    }
}

vocabulary! {
    Relation {
        Contains = "contains",
        Imports = "imports",
        Uses = "uses",
        Overrides = "overrides",
        LinksTo = "links_to",
        Mentions = "mentions",
    }
}

vocabulary! {
    Confidence {
        Resolved = "resolved",
        Possible = "possible",
        Textual = "textual",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KnowledgeNode {
    /// A path, `path::symbol`, `path#heading` or `path#record`.
    pub id: String,
    pub label: String,
    pub file_type: Material,
    pub source_file: String,
    /// As `L12`.
    pub source_location: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct KnowledgeLink {
    pub source: String,
    pub target: String,
    pub relation: Relation,
    pub confidence: Confidence,
    pub source_file: String,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GraphAttributes {
    /// The IDs of the nodes that answer a question: the matches, the path, or the one that is explained.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub focus: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Knowledge {
    pub schema: String,
    pub directed: bool,
    pub multigraph: bool,
    pub graph: GraphAttributes,
    pub nodes: Vec<KnowledgeNode>,
    pub links: Vec<KnowledgeLink>,
}

impl Knowledge {
    pub const SCHEMA: &str = "arrears.graph/1";
    pub const FILE: &str = ".arrears/graph.json";

    pub fn new(focus: Vec<String>, nodes: Vec<KnowledgeNode>, links: Vec<KnowledgeLink>) -> Self {
        Self {
            schema: Self::SCHEMA.to_owned(),
            directed: true,
            multigraph: true,
            graph: GraphAttributes { focus },
            nodes,
            links,
        }
    }

    pub fn node(&self, id: &str) -> Option<&KnowledgeNode> {
        self.nodes.iter().find(|it| it.id == id)
    }
}

pub struct GraphSync {
    pub graph: Knowledge,
    /// Whether the stored one differed from it.
    pub was_stale: bool,
}
