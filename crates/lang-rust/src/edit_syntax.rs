//! The `use` trees, `mod` lines and blocks of a file, for a patch.

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{AstNode, SyntaxNode, SyntaxToken, ast};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{child, has_token};
use arrears_ir::Problem;
use arrears_ir::edit::{Arm, Conditional, EditSyntax, Group, Import, Marker, Separator, Span, TextEdit};
use arrears_ir::text;

/// A trait is in use wherever one of its methods is called. This is how those start, for some traits.
const METHODS: &[(&str, &[&str])] = &[
    ("Args", &["augment"]),
    ("Debug", &["fmt"]),
    ("Deref", &["deref"]),
    ("DerefMut", &["deref_mut"]),
    ("Deserialize", &["deserialize"]),
    ("Display", &["fmt"]),
    ("Error", &["source", "description", "cause"]),
    ("FromStr", &["from_str"]),
    ("Hash", &["hash"]),
    ("JsonSchema", &["schema", "json_schema"]),
    ("Parser", &["parse", "try_parse", "update_from"]),
    ("Read", &["read", "bytes", "chain", "take", "by_ref"]),
    ("Serialize", &["serialize"]),
    ("Subcommand", &["augment"]),
    ("ValueEnum", &["value_variants", "from_str", "to_possible"]),
    ("Write", &["write", "flush", "by_ref"]),
];

/// Types that code often names only in order to call a function of theirs.
const TYPES: &[&str] = &[
    "Arc",
    "Cow",
    "Duration",
    "File",
    "HashMap",
    "HashSet",
    "Instant",
    "Path",
    "PathBuf",
    "Rc",
    "Stdio",
    "SystemTime",
    "Url",
    "Uuid",
];

pub fn edit_syntax(text: &str) -> Result<EditSyntax, Problem> {
    let root = super::parse(text)?;
    let mut out =
        EditSyntax { comment: "//", shares_imports: true, moves_arguments: true, ..EditSyntax::default() };
    let mut scopes: FxHashMap<SyntaxNode, Words> = FxHashMap::default();
    for node in root.descendants() {
        let items = |kind| child(&node, kind).into_iter().flat_map(|list| list.children());
        let is_private = child(&node, VISIBILITY).is_none();
        match node.kind() {
            USE if let Some((scope, tree)) = node.parent().zip(child(&node, USE_TREE)) => {
                let words = scopes.entry(scope).or_insert_with_key(|scope| Words::of(scope, text));
                out.groups.push(Group::block([span(&tree)]).holding_up(item(&node)));
                use_tree(&tree, "", is_private.then_some(words), text, &mut out);
            }
            MODULE if child(&node, ITEM_LIST).is_none() => {
                out.imports.push(Import { span: span(&node), is_used: true, ..Import::default() });
            }
            MODULE
                if is_private
                    && node.children().any(|it| it.kind() == ATTR && it.text() == "#[cfg(test)]") =>
            {
                let contents = items(ITEM_LIST).filter(|it| !matches!(it.kind(), USE | ATTR));
                out.groups.push(Group::block(contents.map(|it| item(&it))).holding_up(span(&node)));
            }
            IMPL if !has_token(&node, FOR_KW) => {
                out.groups
                    .push(Group::block(items(ASSOC_ITEM_LIST).map(|it| item(&it))).holding_up(span(&node)));
            }
            IF_EXPR => out.conditionals.extend(conditional(&node, text)),
            ENUM => out.groups.push(Group::list(items(VARIANT_LIST).map(|it| item(&it)))),
            _ => {}
        }
    }
    for (name, visibility) in root.children().filter_map(|it| child(&it, NAME).zip(child(&it, VISIBILITY))) {
        out.markers
            .push(Marker::new(text[span(&name)].trim_start_matches("r#"), TextEdit::cut(span(&visibility))));
    }
    out.is_empty = root.children().next().is_none();
    out.calls = Words::of(&root, text).members.into_iter().map(str::to_owned).collect();
    Ok(out)
}

fn span(node: &SyntaxNode) -> Span {
    node.text_range().into()
}

fn conditional(node: &SyntaxNode, text: &str) -> Option<Conditional> {
    let parts = Vec::from_iter(node.children());
    let [test, taken, other @ ..] = &parts[..] else { return None };
    let statement = node.parent().filter(|it| it.kind() == EXPR_STMT);
    let holder = statement.as_ref().unwrap_or(node);
    let is_in_block = holder.parent().is_some_and(|it| it.kind() == STMT_LIST);
    let is_last = !is_in_block || holder.next_sibling().is_none();
    let is_value = node.parent().is_some_and(|it| matches!(it.kind(), LET_STMT | ARG_LIST));
    let arm = |start: usize, body: &SyntaxNode| {
        let inside = Vec::from_iter(child(body, STMT_LIST).into_iter().flat_map(|it| it.children()));
        let tail = inside.last().filter(|it| ast::Expr::can_cast(it.kind()));
        let is_plain = inside.iter().all(|it| it.kind() == EXPR_STMT || Some(it) == tail);
        let can_open = match tail {
            Some(_) => is_in_block && statement.is_none() || is_value && inside.len() == 1,
            None => is_in_block && span(holder) == span(node),
        };
        Arm::braced(start..span(body).end, span(body), body.kind() == BLOCK_EXPR && is_plain && can_open)
    };
    Conditional::is_flag(&text[span(test)]).then(|| Conditional {
        span: span(node),
        test: span(test),
        taken: arm(span(node).start, taken),
        other: other.first().map(|it| arm(span(it).start, it)),
        removal: Conditional::cut(text, span(holder), is_in_block),
        is_last,
    })
}

/// Without the plain comments that the parser puts at its start.
fn item(node: &SyntaxNode) -> Span {
    let is_own =
        |it: &ra_ap_syntax::SyntaxElement| !it.kind().is_trivia() || it.to_string().starts_with("///");
    node.children_with_tokens().find(is_own).map_or(span(node).start, |it| it.text_range().start().into())
        ..span(node).end
}

/// `words` are those of its scope, unless it is there for other modules.
fn use_tree<'a>(
    tree: &SyntaxNode,
    outer: &'a str,
    words: Option<&Words>,
    text: &'a str,
    out: &mut EditSyntax,
) {
    let last = child(tree, PATH).and_then(|it| child(&it, PATH_SEGMENT)).map_or(outer, |it| &text[span(&it)]);
    if let Some(list) = child(tree, USE_TREE_LIST) {
        let has_self = list.children().any(|it| text[span(&it)].starts_with("self"));
        let separator = if has_self { Separator::Comma } else { Separator::CommaInBraces(span(&list)) };
        out.groups.push(Group {
            separator,
            ..Group::list(list.children().map(|it| span(&it))).holding_up(span(tree))
        });
        return list.children().for_each(|inner| use_tree(&inner, last, words, text, out));
    }
    let takes = if last == "self" { outer } else { last }.trim_start_matches("r#");
    let name =
        child(tree, RENAME).map_or(takes, |it| child(&it, NAME).map_or("_", |name| &text[span(&name)]));
    let is_star = has_token(tree, STAR);
    let known = METHODS.iter().find(|(own, _)| *own == takes).map(|(_, methods)| methods.to_vec());
    // An empty start fits every call.
    let methods =
        known.unwrap_or_else(|| Vec::from_iter(words.is_some_and(|it| it.may_be_trait(name)).then_some("")));
    out.imports.push(Import {
        span: span(tree),
        takes: (!is_star).then(|| takes.to_owned()),
        name: name.to_owned(),
        is_used: is_star || name == "_" || words.is_none_or(|it| it.heads.contains(name)),
        methods: methods.into_iter().map(str::to_owned).collect(),
        ..Import::default()
    });
}

/// The names in some code, by how they stand there.
#[derive(Default)]
struct Words<'a> {
    /// At the start of a path.
    heads: FxHashSet<&'a str>,
    /// After a dot or a `::`, or as a macro.
    members: FxHashSet<&'a str>,
    /// Where only a trait can stand, and where none can.
    traits: FxHashSet<&'a str>,
    others: FxHashSet<&'a str>,
}

impl<'a> Words<'a> {
    fn of(scope: &SyntaxNode, text: &'a str) -> Self {
        let mut words = Self::default();
        for token in scope.descendants_with_tokens().filter_map(|it| it.into_token()) {
            let spelled = &text[token.text_range()];
            match token.kind() {
                IDENT => words.add(&token, spelled.trim_start_matches("r#"), text),
                // An attribute can hold a path, a format string can capture a constant, and documentation can link to any name.
                STRING if token.parent_ancestors().any(|it| it.kind() == ATTR) => {
                    words.heads.extend(text::identifiers(spelled).chain(super::macros::captures(spelled)));
                }
                STRING => words.heads.extend(super::macros::captures(spelled)),
                COMMENT if spelled.starts_with("///") || spelled.starts_with("//!") => {
                    words
                        .heads
                        .extend(spelled.split('[').skip(1).filter_map(|it| text::identifiers(it).next()));
                }
                _ => {}
            }
        }
        words
    }

    fn add(&mut self, token: &SyntaxToken, name: &'a str, text: &'a str) {
        let Span { start, end } = token.text_range().into();
        let (before, after) = (text[..start].trim_end(), &text[end..]);
        let within = |kind| token.parent_ancestors().find(|it| it.kind() == kind);
        if let Some(tree) = within(USE_TREE) {
            // One import can start from another.
            let is_head = after.starts_with("::")
                && tree.parent().is_some_and(|it| it.kind() == USE)
                && span(&tree).start == start;
            return self.heads.extend(is_head.then_some(name));
        }

        // A comment may end in a full stop.
        let previous = std::iter::successors(token.prev_token(), SyntaxToken::prev_token)
            .find(|it| !it.kind().is_trivia());
        let code = previous.map_or("", |it| &text[..it.text_range().end().into()]);
        let is_member = code.ends_with("::") || code.ends_with('.') && !code.ends_with("..");
        self.members.extend((is_member || after.starts_with('!')).then_some(name));
        let is_declared = token
            .parent()
            .is_some_and(|it| it.kind() == NAME && it.parent().is_some_and(|it| it.kind() != IDENT_PAT));
        if is_member || is_declared {
            return;
        }
        self.heads.insert(name);
        let is_bound = within(PATH_TYPE).is_some_and(|it| {
            span(&it).start == start && !after.starts_with("::") && {
                let is_implemented = text[span(&it).end..].trim_start().starts_with("for ");
                is_implemented
                    || it.parent().is_some_and(|it| it.kind() == TYPE_BOUND)
                    || before.ends_with(" as") && within(TYPE_ANCHOR).is_some()
            }
        });
        let is_derived = within(ATTR).is_some_and(|it| text[span(&it)].contains("derive"));
        // `Name::method` says nothing, but only a type has a constructor or stands as one.
        let member = after.strip_prefix("::").and_then(|it| text::identifiers(it).next());
        let is_plain = member
            .is_none_or(|it| super::is_capitalised(it) || it.starts_with("new") || it.starts_with("with_"));
        match () {
            _ if is_bound || is_derived => _ = self.traits.insert(name),
            _ if is_plain || !super::is_capitalised(name) => _ = self.others.insert(name),
            _ => {}
        }
    }

    fn may_be_trait(&self, name: &str) -> bool {
        self.traits.contains(name) || !self.others.contains(name) && !TYPES.contains(&name)
    }
}
