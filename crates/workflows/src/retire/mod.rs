//! `arrears retire`: takes a feature or a flag as gone, and removes all that existed only for it.
//!
//! The change is made in rounds, each on an overlay that has the edits of those before: registrations, flags, and
//! then whatever is no longer used.

mod draft;
mod flags;
mod routes;
mod stored;
mod targets;
mod unused;

use std::cell::RefCell;

use arrears_fix::{Flag, Spelling};
use arrears_model::wording::{count, kebab, list_some};
use arrears_model::{RemovalReason, RetirementPlan};
use draft::Draft;
use schemars::JsonSchema;
use serde::Serialize;

use crate::collect::Review;
use crate::patch::{self, Delivery, Edit, Pages, Patch, Tools, Whole};
use crate::{Context, Error, Result};

pub struct Request<'a> {
    pub targets: &'a [String],
    /// Each is `NAME=VALUE`.
    pub flags: &'a [String],
    pub closed_world: bool,
    pub delivery: Delivery,
    pub tools: &'a Tools,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Retirement {
    /// Always `arrears.retire/1`.
    pub schema: &'static str,
    pub title: String,
    #[serde(flatten)]
    pub plan: RetirementPlan,
    /// Its diff, and what became of that. It is empty if a decision stood in the way of applying or committing it.
    pub patch: Patch,
}

impl Retirement {
    pub const SCHEMA: &str = "arrears.retire/1";
}

struct Job<'a> {
    request: &'a Request<'a>,
    flags: Vec<Flag>,
    plan: RefCell<RetirementPlan>,
}

pub fn retire(context: &Context<'_>, request: &Request, pages: &dyn Pages) -> Result<Retirement> {
    let flag = |text: &String| match text.split_once('=').map(|it| (it.0.trim(), it.1.trim())) {
        Some((name, value)) if !name.is_empty() => {
            Ok(Flag { name: name.to_owned(), value: value.to_owned(), spelling: Spelling::Any })
        }
        _ => Err(Error::new(
            format!("`--flag {text}` lacks a name or a value."),
            "Write it as `NAME=true` or `NAME=false`.",
        )),
    };
    let job = Job {
        request,
        flags: request.flags.iter().map(flag).collect::<Result<_>>()?,
        plan: RefCell::default(),
    };
    let Request { closed_world, delivery, tools, .. } = *request;
    let patching = patch::Request { ids: &[], lenses: &[], closed_world, max_lines: None, delivery, tools };
    let patch = patch::deliver(context, &patching, Some(&job), pages)?;
    Ok(Retirement { schema: Retirement::SCHEMA, title: job.title(), plan: job.plan.take(), patch })
}

impl Job<'_> {
    fn names(&self) -> Vec<String> {
        self.request.targets.iter().chain(self.flags.iter().map(|it| &it.name)).cloned().collect()
    }
}

impl Whole for Job<'_> {
    fn title(&self) -> String {
        format!("Retire {}", list_some(self.names(), 2))
    }

    fn branch(&self) -> String {
        format!("arrears/retire/{}", kebab(&self.names().join(" "), "feature"))
    }

    fn body(&self) -> String {
        let plan = self.plan.borrow();
        let flags = self.flags.iter().map(|it| format!("{} is now always {}.", it.name, it.value));
        let others =
            plan.removed.iter().filter(|it| it.why == RemovalReason::Exclusive).map(|it| &it.sites[0]);
        let names = Vec::from_iter(others.map(|it| it.symbol.clone().unwrap_or(it.file.clone())));
        let with_it = (!names.is_empty())
            .then(|| format!("{} had no other use: {}.", count(names.len(), "item"), list_some(names, 12)));
        let paragraphs =
            flags.chain(with_it).chain(plan.decisions.iter().map(|it| format!("Left open: {}", it.question)));
        Vec::from_iter(paragraphs.map(|it| patch::fill(&it, ""))).join("\n\n")
    }

    fn edit(&self, context: &Context<'_>, review: &Review) -> Result<Edit> {
        let (mut draft, routes) = (Draft::new(review), routes::Routes::read(review));
        let targets = targets::resolve(context, &mut draft, &routes, self.request.targets)?;
        self.flags.iter().try_for_each(|it| flags::fold(&mut draft, it))?;
        unused::remove(&mut draft, &targets.nodes)?;
        routes.note_links(&mut draft, &targets.routes);
        targets.names.iter().for_each(|it| routes::note_name(&mut draft, it));
        let (edit, plan) = draft.finish();
        let is_held = plan.is_blocked()
            && (self.request.delivery != Delivery::Diff || !matches!(self.request.tools, Tools::None));
        self.plan.replace(plan);
        Ok(if is_held { Edit::default() } else { edit })
    }
}
