//! What arrears suspects. A rule only drafts claims; grading decides what they are worth.
//!
//! A new rule is one file and one line in [`ALL`].

mod constant_parameter;
mod dead_branch;
mod duplicate_code;
mod duplicate_type;
mod forwarding;
mod forwarding_wrapper;
mod idle_extension_point;
mod idle_type_parameter;
mod misplaced_dependency;
mod needless_export;
mod rewrites;
mod shape;
mod single_implementer;
mod single_product_factory;
mod single_use_generic;
mod test_only;
mod unadopted_variant;
mod unset_option;
mod unused_dependency;
mod unused_file;
mod unused_parameter;
mod unused_resource;
mod unused_symbol;

use arrears_model::{ActionKind, Burden, Cause, EdgeKind, Facts, Lens, Node, NodeId, Site};

pub use shape::{Case, numbered};
pub use unused_file::state as file_state;

use crate::liveness::{Liveness, Plain, State};
use crate::shape_checks::ShapeCheck;
use crate::sites;
use crate::survey::Survey;

const ALL: &[&Rule] = &[
    &unused_file::RULE,
    &unused_symbol::RULE,
    &unused_dependency::RULE,
    &dead_branch::RULE,
    &single_implementer::RULE,
    &forwarding_wrapper::RULE,
    &single_product_factory::RULE,
    &single_use_generic::RULE,
    &duplicate_code::RULE,
    &duplicate_type::RULE,
    &unused_parameter::RULE,
    &constant_parameter::RULE,
    &unset_option::RULE,
    &idle_extension_point::RULE,
    &idle_type_parameter::RULE,
    &unadopted_variant::RULE,
    &needless_export::RULE,
    &misplaced_dependency::RULE,
    &unused_resource::ITEM,
    &unused_resource::FILE,
];
pub const UNUSED_SYMBOL: &Rule = &unused_symbol::RULE;
/// Context beyond this many places helps nobody.
const MOST_RELATED: usize = 50;

pub struct Rule {
    pub name: &'static str,
    pub lens: Lens,
    pub action: ActionKind,
    pub method: Method,
    /// For its page in the manual: a sentence on what it claims, and then the details, in Markdown.
    pub about: &'static str,
    /// A project in which it finds something, with each file after a `-- path --` line.
    pub example: &'static str,
}

pub enum Method {
    /// It claims that nothing reaches an item, which every check tries to refute.
    Reach {
        /// The leads, before any check has run.
        scout: fn(&Facts, &Plain) -> Vec<Site>,
        draft: fn(&Liveness) -> Vec<Draft>,
    },
    /// It claims that live code is more than it needs to be, and has to meet these checks.
    Shape {
        /// What a title calls one of its claims.
        noun: &'static str,
        /// Why a claim has no patch, unless its draft says otherwise or its action is a removal.
        obstacle: &'static str,
        checks: &'static [&'static ShapeCheck],
        draft: fn(&Survey) -> Vec<Draft>,
    },
}

pub fn of(lenses: &[Lens]) -> impl Iterator<Item = &'static Rule> {
    ALL.iter().copied().filter(|rule| lenses.contains(&rule.lens))
}

/// A claim that has not been graded.
pub struct Draft {
    pub rule: &'static Rule,
    /// The item that the checks' evidence is about.
    pub node: NodeId,
    pub basis: Basis,
    pub cause: Cause,
    pub statement: String,
    /// Tells apart claims of one rule on one file and symbol.
    pub distinction: String,
    pub sites: Vec<Site>,
    pub related: Vec<Site>,
    pub burden: Burden,
    /// Set by the rules about shape.
    pub case: Option<Box<Case>>,
}

/// What has to be true of the node for the claim to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// Nothing uses it.
    Unused(State),
    /// Only tests use it, and they use nothing else, so they go with it.
    OwnTestsOnly,
    /// Nothing changes it unseen. The code that depends on that stands `within` this node.
    Unchanged { within: NodeId },
    /// The claim follows from the facts alone. Only a keep, or evidence in its case, can retain it.
    Evident,
}

impl Draft {
    /// A claim that the item is unused, if its state is worth one. `described` opens the statement.
    fn unused(
        rule: &'static Rule,
        liveness: &Liveness,
        node: NodeId,
        state: State,
        described: &str,
    ) -> Option<Self> {
        let is_worth_a_claim = match state {
            State::Used => false,
            // What is alive only through a retained item goes without saying, and so does tested API.
            State::Refuted => liveness.evidence_on(node).iter().any(|evidence| {
                let is_told = [crate::checks::KEEP, crate::checks::RUNTIME]
                    .contains(&crate::checks::ALL[evidence.check].name);
                let refutes = evidence.meaning.effect == crate::evidence::Effect::Refutes
                    && liveness.is_certain(evidence, node);
                refutes && (is_told || !liveness.is_referenced(node))
            }),
            _ => true,
        };
        let is_test_only = matches!(state, State::TestOnly { .. });
        is_worth_a_claim.then(|| Self {
            rule,
            node,
            basis: Basis::Unused(state),
            cause: if is_test_only { Cause::TestOnly } else { Cause::NeverUsed },
            statement: format!(
                "{described} {}.",
                match state {
                    State::TestOnly { doubted: false } => "is reached only by tests",
                    State::TestOnly { doubted: true } => "is reached by tests, and may be by the product",
                    State::Doubted => "may be unused",
                    State::Refuted => "looked unused",
                    State::Dead | State::Used => "is never used",
                }
            ),
            distinction: String::new(),
            sites: Vec::from_iter(sites::of(liveness.facts, node)),
            related: Vec::new(),
            burden: Burden::default(),
            case: None,
        })
    }

    /// Notes the imports that removing `nodes` would strand, and the dead code that refers to them.
    fn relate(&mut self, liveness: &Liveness, nodes: impl Iterator<Item = NodeId>) {
        let facts = liveness.facts;
        if !matches!(self.basis, Basis::Unused(State::Dead) | Basis::OwnTestsOnly) {
            return;
        }
        for edge in nodes.flat_map(|node| facts.graph.incoming(node)) {
            let Some(file) = facts.file_of(edge.from).filter(|_| !facts.graph.is_group(edge.from)) else {
                continue;
            };
            let is_import = matches!(edge.kind, EdgeKind::Import | EdgeKind::Load) && edge.line > 0;
            let site = match facts.graph.node(edge.from) {
                _ if is_import && liveness.state(facts.graph.file(file)) != State::Dead => {
                    sites::line(facts, file, edge.line, "import")
                }
                Node::File(_) | Node::Symbol(_)
                    if matches!(edge.kind, EdgeKind::Use | EdgeKind::Load)
                        && liveness.state(edge.from) == State::Dead =>
                {
                    sites::line(facts, file, edge.line, "dead reference")
                }
                _ => continue,
            };
            let is_removed = |own: &Site| {
                own.file == site.file && (own.start_line..=own.end_line).contains(&site.start_line)
            };
            if self.related.len() < MOST_RELATED
                && !self.sites.iter().any(is_removed)
                && !self.related.contains(&site)
            {
                self.related.push(site);
            }
        }
    }
}
