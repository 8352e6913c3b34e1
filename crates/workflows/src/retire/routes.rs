//! The routes and commands of a program, and the strings that ask for them.

use arrears_fix::registrations;
use arrears_ir::Lines;
use arrears_ir::edit::Span;
use arrears_model::{Facts, FileId, FileTraits, Lexeme, NodeId, RemovalReason, Site, SymbolKind, paths};
use rayon::prelude::*;

use super::draft::Draft;
use crate::collect::Review;

/// Frameworks make a route of each file below such a folder.
const ROUTE_FOLDERS: &[&str] = &["app", "pages", "routes"];
/// A file with such a name stands for its folder.
const ROUTE_FILES: &[&str] = &["+page", "+server", "index", "page", "route"];
const METHODS: &[&str] = &["delete", "get", "patch", "post", "put"];
const COMMAND_WORDS: &[&str] = &["command", "Command", "add_parser", "Use:", "subcommand"];

pub(super) struct Route {
    /// Its segments, with `*` for each parameter. A command has one.
    path: Vec<String>,
    is_command: bool,
    /// What declares it, in lower case, which may name its method.
    declaration: String,
    pub home: Home,
    site: Site,
}

pub(super) enum Home {
    Node(NodeId),
    /// Those that register it.
    Lines(FileId, Span),
}

pub(super) struct Routes(Vec<Route>);

fn segments(written: &str) -> Vec<String> {
    let path = written.split(['?', '#']).next().filter(|_| !written.contains("(?P")).unwrap_or(written);
    let is_computed = |it: &str| it.contains(['<', '{', '[', '(', '*', '%']) || it.starts_with([':', '$']);
    let parts = path.trim_start_matches('^').trim_end_matches('$').split('/').filter(|it| !it.is_empty());
    parts.map(|it| if is_computed(it) { "*" } else { it }.to_owned()).collect()
}

/// Each string of a text, with where it stands.
fn strings(text: &str) -> impl Iterator<Item = (&str, Span)> {
    Lexeme::all(text).into_iter().filter_map(move |it| {
        let Lexeme::Text(string) = it else { return None };
        let start = (string.as_ptr() as usize).checked_sub(text.as_ptr() as usize)?;
        (!string.is_empty() && string.len() < 200 && !string.contains('\n'))
            .then(|| (string, start..start + string.len()))
    })
}

impl Routes {
    pub fn read(review: &Review) -> Self {
        let (facts, snapshot) = (review.facts, review.snapshot);
        let of = |file: FileId| {
            let text = snapshot.read_text(&facts.file(file).path).unwrap_or_default();
            let declared =
                strings(&text).filter_map(|(string, span)| declared(facts, file, &text, string, span));
            Vec::from_iter(declared.chain(by_convention(facts, file)))
        };
        let files = (0..facts.files.len()).into_par_iter().map(FileId::new);
        Self(
            files
                .filter(|&it| {
                    facts.file(it).language.is_some()
                        && facts.file(it).is_subject()
                        && !facts.file(it).is_test()
                })
                .flat_map_iter(of)
                .collect(),
        )
    }

    /// Those that a target means: `/cart`, `POST /cart`, or a command. A router may be mounted under a prefix.
    pub fn named(&self, target: &str) -> Vec<&Route> {
        let (method, path) = target.split_once(' ').unwrap_or(("", target));
        let (wanted, method) = (segments(path), method.to_lowercase());
        let takes_it = |it: &&Route| {
            method.is_empty()
                || it.declaration.contains(&method)
                || METHODS.iter().all(|other| !it.declaration.contains(other))
        };
        let fitting = || {
            self.0.iter().filter(|it| {
                it.is_command != path.starts_with('/')
                    && wanted.ends_with(&it.path)
                    && it.path.iter().any(|it| it != "*")
            })
        };
        let longest = fitting().map(|it| it.path.len()).max();
        fitting().filter(|it| Some(it.path.len()) == longest).filter(takes_it).collect()
    }

    /// Notes the code that still asks for a retired route, and the routes that only retired code asked for.
    pub fn note_links(&self, draft: &mut Draft, retired: &[&Route]) {
        let (facts, removed) = (draft.review.facts, draft.removed_text());
        let asked = Vec::from_iter(links(&removed).map(|it| it.0));
        let is_left = |route: &&Route| match route.home {
            Home::Node(node) => !draft.is_gone(node),
            Home::Lines(..) => {
                !retired.iter().any(|it| std::ptr::eq(*it, *route)) && !draft.has_removed(&route.site)
            }
        };
        let mut orphans = Vec::from_iter(
            self.0.iter().filter(is_left).filter(|route| asked.iter().any(|it| route.answers(it))),
        );
        let gone = Vec::from_iter(self.0.iter().filter(|it| !is_left(it) && !it.is_command));
        let is_read = |it: &&arrears_model::File| {
            it.traits.contains(FileTraits::MAINTAINED)
                && !["md", "json"].contains(&paths::extension(&it.path))
        };
        for file in facts
            .files
            .iter()
            .filter(is_read)
            .filter(|_| !orphans.is_empty() || !gone.is_empty())
            .collect::<Vec<_>>()
        {
            let text = draft.snapshot.read_text(&file.path).unwrap_or_default();
            for (link, span) in links(&text) {
                let site = || draft.site(&file.path, Lines::new(&text).of(span.start as u32), "link");
                let is_declaration = |it: &Route| it.site.file == file.path && it.path == link;
                orphans.retain(|it| file.is_test() || !it.answers(&link) || is_declaration(it));
                let is_served = || {
                    self.0
                        .iter()
                        .any(|it| it.path == link && gone.iter().all(|other| !std::ptr::eq(*other, it)))
                };
                if let Some(route) = gone
                    .iter()
                    .find(|it| it.answers(&link) && it.path.len() + 1 >= link.len())
                    .filter(|_| !is_served())
                {
                    let who = if file.is_test() { "A test" } else { "Live code" };
                    let (question, site) = (
                        format!(
                            "{who} still asks for `/{}`. Remove that, or point it elsewhere.",
                            route.path.join("/")
                        ),
                        site(),
                    );
                    draft.plan.ask(question, !file.is_test(), site);
                }
            }
        }
        for route in orphans
            .into_iter()
            .filter(|_| draft.plan.removed.iter().any(|it| it.why != RemovalReason::Registration))
            .collect::<Vec<_>>()
        {
            let question = format!(
                "Only retired code asks for `/{}`. If no outside client does, retire it too.",
                route.path.join("/")
            );
            draft.plan.ask(question, false, route.site.clone());
        }
    }
}

/// Notes the code that still asks a router for the path of a retired route.
pub(super) fn note_name(draft: &mut Draft, name: &str) {
    const ASKING: &[&str] =
        &["url ", "reverse(", "reverse_lazy(", "redirect(", "url_for(", "route(", "{ name: "];
    let spellings = ASKING.iter().flat_map(|it| [format!("{it}\"{name}\""), format!("{it}'{name}'")]);
    for site in draft.mentions(&Vec::from_iter(spellings)).concat() {
        draft.plan.ask(
            format!("This still asks for the route `{name}`. Remove that, or point it elsewhere."),
            true,
            site,
        );
    }
}

/// The strings that read like the path of a request.
fn links(text: &str) -> impl Iterator<Item = (Vec<String>, Span)> {
    let is_link =
        |it: &str| (it.starts_with('/') || it.starts_with("${") && it.contains("}/")) && !it.contains(' ');
    strings(text).filter(move |it| is_link(it.0)).map(|(string, span)| (segments(string), span))
}

impl Route {
    /// The files of tests that ask for it and are named for it.
    pub fn tests(&self, review: &Review) -> Vec<NodeId> {
        let (facts, squashed) = (review.facts, |it: &str| it.replace(['_', '-'], "").to_lowercase());
        let Some(word) = self.path.iter().rfind(|it| *it != "*").map(|it| squashed(it)) else {
            return Vec::new();
        };
        let is_its_test = |&id: &FileId| {
            let file = facts.file(id);
            file.is_test() && squashed(paths::stem(&file.path)).contains(&word) && {
                let text = review.snapshot.read_text(&file.path).unwrap_or_default();
                let asked = Vec::from_iter(
                    links(&text).map(|it| it.0).filter(|it| it.iter().any(|it| squashed(it).contains(&word))),
                );
                !asked.is_empty() && asked.iter().all(|it| self.answers(it))
            }
        };
        (0..facts.files.len()).map(FileId::new).filter(is_its_test).map(|it| facts.graph.file(it)).collect()
    }

    /// Whether a link could lead to it. Either may have a prefix that the other leaves to its settings.
    fn answers(&self, link: &[String]) -> bool {
        let pairs = || self.path.iter().rev().zip(link.iter().rev());
        !self.is_command
            && self.path.len().abs_diff(link.len()) <= 2
            && pairs().all(|(own, other)| own == other || own == "*")
            && pairs().any(|it| it.0 != "*")
            && (link.len() >= self.path.len() || self.path[0] == "api")
    }
}

fn by_convention(facts: &Facts, file: FileId) -> Option<Route> {
    let (own, node) = (facts.file(file), facts.graph.file(file));
    let parts = Vec::from_iter(paths::without_extension(&own.path).split('/'));
    let is_command = parts.ends_with(&["management", "commands", parts[parts.len() - 1]]);
    let start =
        if is_command { parts.len() - 2 } else { parts.iter().position(|it| ROUTE_FOLDERS.contains(it))? };
    let (stem, is_entry) =
        (paths::stem(&own.path), facts.entries.iter().any(|it| facts.file_of(it.node) == Some(file)));
    (is_command || is_entry && (parts[start] != "app" || ROUTE_FILES.contains(&stem))).then_some(())?;
    let named = parts[start + 1..]
        .iter()
        .filter(|it| !it.starts_with('(') && !ROUTE_FILES.contains(&paths::stem(it)));
    let path = segments(&Vec::from_iter(named.copied()).join("/"));
    Some(Route {
        path,
        is_command,
        declaration: String::new(),
        home: Home::Node(node),
        site: Site::span(&own.path, 1, own.lines, "route"),
    })
}

/// The route or the command that a string names, where it is declared.
fn declared(facts: &Facts, file: FileId, text: &str, string: &str, span: Span) -> Option<Route> {
    let start = text[..span.start].rfind('\n').map_or(0, |it| it + 1);
    let is_first_on_its_line = text[start..span.start].trim().len() <= 2;
    let start = if is_first_on_its_line {
        text[..start.saturating_sub(1)].rfind('\n').map_or(0, |it| it + 1)
    } else {
        start
    };
    let (lead, own) = (text[start..span.start].trim(), facts.file(file));
    let opening = lead.trim_end_matches(['"', '\'', '`', 'r']).trim_end();
    let is_command = !string.starts_with('/')
        && COMMAND_WORDS.iter().any(|it| lead.contains(it))
        && (opening.ends_with(['(', ':']) || opening.ends_with("name="));
    let callee =
        opening.strip_suffix('(').and_then(|it| arrears_ir::text::identifiers(it).last()).unwrap_or_default();
    let is_decorator = lead.starts_with(['@', '#', '[']);
    let is_url_table = matches!(callee, "path" | "re_path" | "url");
    let is_route = is_url_table
        || string.contains('/')
            && (registrations::registers(callee)
                || callee.ends_with("Mapping")
                || ["path:", "path="].iter().any(|it| opening.ends_with(it)));
    // A client's `get` is given no handler.
    let has_a_handler = is_decorator
        || !callee.is_empty() && text[span.end..].get(1..).is_some_and(|it| it.trim_start().starts_with(','))
        || callee.is_empty();
    (is_command || is_route && has_a_handler).then_some(())?;
    let holds =
        |&id: &_| (facts.symbol(id).extent.start..facts.symbol(id).extent.end).contains(&(span.start as u32));
    let holder = own.symbol_ids().filter(holds).last();
    let is_its_own = |&id: &_| {
        is_decorator
            || lead.starts_with("Use:")
                && matches!(facts.symbol(id).kind, SymbolKind::Variable | SymbolKind::Function)
    };
    let home = match holder.filter(is_its_own) {
        Some(id) => Home::Node(facts.graph.symbol(id)),
        None => Home::Lines(file, registrations::around(text, span.clone())?),
    };
    let (method, path) = string.split_once(' ').filter(|_| !is_command).unwrap_or(("", string));
    let line = Lines::new(text).of(span.start as u32);
    let rest = text[span.end..].lines().next().filter(|it| it.contains("method")).unwrap_or_default();
    Some(Route {
        path: segments(path.split(' ').next()?),
        is_command,
        declaration: format!("{callee} {method} {rest}").to_lowercase(),
        home,
        site: Site::span(&own.path, line, line, "route"),
    })
}
