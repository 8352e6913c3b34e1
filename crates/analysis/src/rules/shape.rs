//! What the rules about shape share: a draft that carries its own evidence and steps.

use arrears_model::{Burden, Call, Cause, Copies, Facts, Location, NodeId, Rewrite, Site, SymbolId};
use rustc_hash::FxHashMap;

use super::{Basis, Draft, MOST_RELATED, Rule};
use crate::shape_checks::ShapeEvidence;
use crate::sites;

#[derive(Default)]
pub struct Case {
    /// What a title calls the subject, if its symbol is not enough.
    pub subject: Option<String>,
    pub evidence: Vec<ShapeEvidence>,
    pub steps: Vec<String>,
    /// Other items that the action changes. A keep on one of them retains the claim too.
    pub others: Vec<NodeId>,
    pub copies: Option<Copies>,
    /// What carries the action out, or a sentence on why nothing can.
    pub rewrites: Option<Result<Vec<Rewrite>, String>>,
}

impl Draft {
    /// A claim about a symbol, for which the action removes no line.
    pub(super) fn on(rule: &'static Rule, facts: &Facts, symbol: SymbolId, statement: String) -> Self {
        let node = facts.graph.symbol(symbol);
        Self {
            rule,
            node,
            basis: Basis::Evident,
            cause: Cause::UnmatchedGenerality,
            statement,
            distinction: String::new(),
            sites: Vec::from_iter(sites::of(facts, node)),
            related: Vec::new(),
            burden: Burden { lines: 1, ..Burden::default() },
            case: Some(Box::default()),
        }
    }

    pub(super) fn case(&mut self) -> &mut Case {
        self.case.get_or_insert_default()
    }

    /// Narrows the claim to something that its symbol declares, such as a parameter.
    pub(super) fn about_part(mut self, facts: &Facts, at: Location, label: &str, name: &str) -> Self {
        let symbol = self.sites.pop().and_then(|site| site.symbol);
        self.case().subject = Some(format!("`{name}` of `{}`", symbol.as_deref().unwrap_or_default()));
        self.sites = vec![Site { symbol, ..sites::line(facts, at.file, at.line, label) }];
        Self { distinction: name.to_owned(), ..self }
    }

    /// The action removes the whole of this symbol.
    pub(super) fn removing(self, facts: &Facts, id: SymbolId) -> Self {
        let symbol = facts.symbol(id);
        Self { burden: sites::burden(facts, symbol.file, symbol.extent.lines()), ..self }
    }

    /// The action changes these calls.
    pub(super) fn changing<'c>(mut self, facts: &Facts, calls: impl Iterator<Item = &'c Call>) -> Self {
        for Call { at, .. } in calls {
            self.burden.lines += 1;
            self.related.extend(
                (self.related.len() < MOST_RELATED).then(|| sites::line(facts, at.file, at.line, "call")),
            );
        }
        self
    }

    pub(super) fn rewriting(mut self, rewrites: Result<Vec<Rewrite>, String>) -> Self {
        self.case().rewrites = Some(rewrites);
        self
    }

    pub(super) fn step(mut self, step: String) -> Self {
        self.case().steps.push(step);
        self
    }

    pub(super) fn facing(mut self, evidence: impl IntoIterator<Item = ShapeEvidence>) -> Self {
        self.case().evidence.extend(evidence);
        self
    }
}

/// Tells apart the claims on overloads, which share their file and their name.
pub fn numbered(mut drafts: Vec<Draft>) -> Vec<Draft> {
    let mut counts = FxHashMap::default();
    for draft in &mut drafts {
        let subject = draft.sites.first().map(|site| (site.file.clone(), site.symbol.clone()));
        let earlier =
            counts.entry((subject, draft.distinction.clone())).and_modify(|it| *it += 1).or_insert(0);
        if *earlier > 0 {
            draft.distinction += &format!("#{earlier}");
        }
    }
    drafts
}
