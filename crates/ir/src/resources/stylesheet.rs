//! The classes of a stylesheet in CSS, SCSS or Less.

use super::{Item, Items};
use crate::edit::{Group, Span};

struct Rule {
    prelude: Span,
    whole: Span,
    /// The position of the rule around it.
    parent: Option<usize>,
}

/// An item for each selector that is about one class alone. A class that stands in any other is pinned, since
/// taking that out would take more with it. `None` if the braces do not match.
pub fn classes(text: &str) -> Option<Items> {
    let (rules, mut items) = (rules(text)?, Items::default());
    let prelude = |rule: &Rule| &text[rule.prelude.clone()];
    let is_condition = |rule: &Rule| {
        ["@container", "@layer", "@media", "@supports"].iter().any(|it| prelude(rule).starts_with(it))
    };
    let mut children = vec![Vec::new(); rules.len()];
    rules
        .iter()
        .for_each(|rule| rule.parent.into_iter().for_each(|it| children[it].push(rule.whole.clone())));
    for (rule, children) in rules.iter().zip(children) {
        if is_condition(rule) {
            let is_nested = rule.parent.is_some() || prelude(rule).starts_with("@layer");
            items.groups.extend((!is_nested).then(|| Group::block(children).holding_up(rule.whole.clone())));
            continue;
        }
        let is_outermost =
            std::iter::successors(rule.parent, |&it| rules[it].parent).all(|it| is_condition(&rules[it]));
        let body = rule.prelude.end..rule.whole.end;
        // `&-wide` makes other classes, and what is nested or extended would go with it.
        let holds_more = children.iter().any(|it| {
            let inner = text[it.clone()].split('{').next().unwrap_or_default();
            text[it.clone()].matches('{').count() > 1
                || inner.contains("&-")
                || inner.contains("&_")
                || names(inner).next().is_some()
        });
        let selectors = Vec::from_iter(prelude(rule).split(',').map(|it| {
            let start = it.trim().as_ptr() as usize - text.as_ptr() as usize;
            start..start + it.trim().len()
        }));
        let shares_a_line = selectors.windows(2).any(|it| !text[it[0].end..it[1].start].contains('\n'));
        let can_go = is_outermost
            && !holds_more
            && !shares_a_line
            && !prelude(rule).contains(['(', '@', '\\', '#', '/']);
        for span in &selectors {
            let own = Vec::from_iter(names(&text[span.clone()]));
            match own[..] {
                [name] if can_go && selectors.len() == 1 => {
                    items.all.push(Item::new(name, rule.whole.clone(), body.clone()))
                }
                [name] if can_go => items.all.push(Item::new(name, span.clone(), body.clone())),
                _ => items.pinned.extend(own.into_iter().map(str::to_owned)),
            }
        }
        if can_go && selectors.len() > 1 {
            items.groups.push(Group::list(selectors).holding_up(rule.whole.clone()));
        }
    }
    // SCSS extends a class, and Less mixes one in.
    let statements = text.split([';', '{', '}']).map(str::trim).zip(text.matches([';', '{', '}']));
    let borrowing = statements.filter(|(it, end)| {
        *end != "{" && (it.contains("@extend") || it.contains("@apply") || it.starts_with('.'))
    });
    for (statement, _) in borrowing {
        items.pinned.extend(statement.split(|it| !is_name_char(it)).map(str::to_owned));
    }
    Some(items)
}

fn is_name_char(it: char) -> bool {
    it.is_alphanumeric() || it == '-' || it == '_'
}

fn names(selector: &str) -> impl Iterator<Item = &str> {
    let all = selector.split('.').skip(1).filter_map(|it| it.split(|it| !is_name_char(it)).next());
    all.filter(|it| it.starts_with(|it: char| it.is_alphabetic() || it == '_'))
}

/// In the order in which they open.
fn rules(text: &str) -> Option<Vec<Rule>> {
    let (mut rules, mut open, mut start, mut at) = (Vec::<Rule>::new(), Vec::new(), None, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let past = |end: &str| rest[first.len_utf8()..].find(end).map(|it| it + first.len_utf8() + end.len());
        let is_comment = rest.starts_with("/*") || rest.starts_with("//");
        if !is_comment && !first.is_whitespace() {
            start.get_or_insert(at);
        }
        at += match first {
            '/' if rest.starts_with("/*") => past("*/")?,
            '/' if is_comment => past("\n").unwrap_or(rest.len()),
            '"' | '\'' => past(&rest[..1])?,
            'u' if rest.starts_with("url(") && !rest[4..].starts_with(['"', '\'']) => past(")")?,
            '#' | '@' if rest[1..].starts_with('{') => past("}")?,
            '{' => {
                let start = start.take().unwrap_or(at);
                let prelude = start..start + text[start..at].trim_end().len();
                rules.push(Rule { prelude, whole: start..at, parent: open.last().copied() });
                open.push(rules.len() - 1);
                1
            }
            '}' => {
                (rules[open.pop()?].whole.end, start) = (at + 1, None);
                1
            }
            ';' => {
                start = None;
                1
            }
            _ => first.len_utf8(),
        };
    }
    open.is_empty().then_some(rules)
}
