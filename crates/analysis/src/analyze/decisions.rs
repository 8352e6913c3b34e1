//! The grey areas that the code itself can class.

use arrears_model::analyze::{Classification, Decision, Statement};
use arrears_model::wording::count;
use arrears_model::{Status, SymbolId, paths};

use super::{Footprint, Intent, Promise, some};

pub(super) const KEEP_SIGNATURE: &str = "Keep the signature of";
/// With more published items, one decision covers each package.
const MOST_SIGNATURES: usize = 5;
const MOST_CLAIMS: usize = 3;

struct Draft {
    title: String,
    context: String,
    /// The first is chosen.
    options: [&'static str; 2],
    rationale: String,
    location: String,
}

impl Draft {
    fn class(self, classification: Classification) -> Decision {
        let Self { title, context, options, rationale, location } = self;
        let (choice, options) = (options[0].to_owned(), options.map(str::to_owned).into());
        Decision { title, classification, context, options, choice, rationale, location: Some(location) }
    }
}

impl Footprint<'_> {
    /// Those that are open, and what has been settled before.
    pub fn decisions(&self) -> (Vec<Decision>, Vec<Statement>) {
        let settled = Vec::from_iter(self.rules().into_iter().map(|it| it.statement.clone()));
        // A diff has made its choices.
        if self.subject.change().is_some() {
            return (Vec::new(), settled);
        }
        let classes = [
            (self.locked(), Classification::Locked),
            (self.free(), Classification::Free),
            (self.deferred(), Classification::Deferred),
        ];
        let all =
            classes.into_iter().flat_map(|(drafts, class)| drafts.into_iter().map(move |it| it.class(class)));
        let open = all.filter(|own| !settled.iter().any(|it| it.text.starts_with(&own.title))).collect();
        (open, settled)
    }

    fn at(&self, id: SymbolId) -> String {
        self.terrain.facts.place(self.terrain.declaration(id))
    }

    /// The deepest that holds all its files, unless that is the root.
    fn common_folder(&self) -> Option<&str> {
        let holds_all =
            |folder: &&str| self.files.iter().all(|&it| paths::is_within(self.terrain.path(it), folder));
        paths::ancestors(self.place()).find(holds_all).filter(|it| !it.is_empty())
    }

    fn locked(&self) -> Vec<Draft> {
        let facts = self.terrain.facts;
        let refuted = self.subject.claims().iter().filter(|it| it.status == Status::Retained);
        let mut drafts = Vec::from_iter(refuted.take(MOST_CLAIMS).filter_map(|claim| {
            let site = claim.sites.first()?;
            let name = site.symbol.iter().map(|it| format!("`{it}` in "));
            Some(Draft {
                title: format!("Keep {}`{}`", String::from_iter(name), site.file),
                context: format!("The claim {} was refuted.", claim.id.short()),
                options: ["Leave it as it is", "Act on the claim"],
                rationale: claim.reason.clone(),
                location: format!("{}:{}", site.file, site.start_line),
            })
        }));
        let mut published =
            Vec::from_iter(self.promised.iter().filter(|it| it.1 == Promise::Declared).map(|it| it.0));
        published.dedup_by_key(|it| (facts.symbol(*it).file, facts.qualified_name(*it)));
        let is_few = published.len() <= MOST_SIGNATURES;
        let package_of = |id: SymbolId| facts.file(facts.symbol(id).file).package;
        published.sort_by_key(|&it| package_of(it));
        let place = Some(self.place()).filter(|_| self.files.len() == 1).or_else(|| self.common_folder());
        for group in published.chunk_by(|&one, &next| !is_few && package_of(one) == package_of(next)) {
            let names = some(group.iter().map(|&it| facts.qualified_name(it)));
            let package = package_of(group[0])
                .map_or("Its package".to_owned(), |it| format!("`{}`", facts.package(it).name));
            let what = match group {
                [only] => format!("{names} in `{}`", self.terrain.path(facts.symbol(*only).file)),
                _ => format!(
                    "all that {package} publishes{}",
                    place.map(|it| format!(" in `{it}`")).unwrap_or_default()
                ),
            };
            drafts.push(Draft {
                title: format!("{KEEP_SIGNATURE} {what}"),
                context: format!("{package} publishes {names}."),
                options: ["Change it only by adding to it", "Break it in a major release"],
                rationale: "Its callers outside the repository cannot be found or changed from here."
                    .to_owned(),
                location: self.at(group[0]),
            });
        }
        drafts
    }

    fn free(&self) -> Vec<Draft> {
        let (facts, mut drafts) = (self.terrain.facts, Vec::new());
        if self.is_removal() || !self.is_parsed() {
            return drafts;
        }
        let is_internal =
            |&it: &SymbolId| self.terrain.promises[facts.graph.symbol(it).index()] == Promise::None;
        let internal = Vec::from_iter(self.leading().into_iter().filter(is_internal));
        if let Some(&first) = internal.first() {
            let users = self.uses.iter().filter(|edge| {
                self.terrain
                    .symbol_at(edge.to)
                    .is_some_and(|it| facts.outwards(it).any(|it| internal.contains(&it)))
            });
            let users = crate::prospect::commonest(users.map(|it| it.from));
            drafts.push(Draft {
                title: format!(
                    "The names and signatures of {}",
                    some(internal.iter().map(|&it| facts.qualified_name(it)))
                ),
                context: "No package offers them to outsiders.".to_owned(),
                options: ["Change them as the work needs", "Keep them"],
                rationale: match users.len() {
                    0 => "No other code of the product has a resolved reference to them.".to_owned(),
                    many => format!(
                        "They have {} in the product, which can change with them: {}.",
                        count(many, "known user"),
                        some(users.iter().map(|&it| self.terrain.name(it)))
                    ),
                },
                location: self.at(first),
            });
        }
        if let (Intent::Redesign { .. }, None) = (&self.subject.intent, self.subject.design()) {
            drafts.push(Draft {
                title: format!("The design for `{}`", self.place()),
                context: "No design has been chosen for this candidate.".to_owned(),
                options: ["Compare three with `arrears prospect --continue`", "Design it by hand"],
                rationale:
                    "These scores measure the code at the heart of the friction, and a design may move less."
                        .to_owned(),
                location: self.place().to_owned(),
            });
        }
        drafts
    }

    fn deferred(&self) -> Vec<Draft> {
        let (place, mut drafts) = (self.place(), Vec::new());
        if self.is_removal() {
            return drafts;
        }
        if let Some(untested) = self.untested(self.callers()).filter(|it| !it.is_empty()) {
            drafts.push(Draft {
                title: format!("Test the code that uses `{place}`"),
                context: format!(
                    "No test reaches {}.",
                    some(untested.iter().map(|&it| self.terrain.name(it)))
                ),
                options: ["File it for later", "Test them as part of this change"],
                rationale: "They are outside the change, and need tests whether or not it is made."
                    .to_owned(),
                location: self.terrain.symbol_at(untested[0]).map_or(place.to_owned(), |it| self.at(it)),
            });
        }
        if !self.cycles.is_empty() && !matches!(self.subject.intent, Intent::Redesign { .. }) {
            let own = self.modules()[0];
            drafts.push(Draft {
                title: format!("Untangle `{own}` from the modules that it uses"),
                context: self.entanglement(),
                options: ["File it for later", "Untangle them first"],
                rationale: format!("It is a redesign of its own, which `arrears prospect {own}` can weigh."),
                location: own.to_owned(),
            });
        }
        for claim in self.debt.iter().take(MOST_CLAIMS) {
            drafts.extend(claim.sites.first().map(|site| Draft {
                title: format!("Act on {} in `{}`", claim.id.short(), site.file),
                context: claim.statement.clone(),
                options: ["File it for later", "Fold it into this change"],
                rationale: format!(
                    "It can be reviewed alone. `arrears why {}` has the evidence.",
                    claim.id.short()
                ),
                location: format!("{}:{}", site.file, site.start_line),
            }));
        }
        drafts
    }
}
