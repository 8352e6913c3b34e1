//! Values that are made out of raw bytes. Their type is often inferred, so we note each name that could
//! decide it. This goes by tokens, and so sees into macros too.

use arrears_ir::{DeclarationId, Sign};
use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{SyntaxNode, SyntaxToken};
use rustc_hash::FxHashSet;

use super::{Lowering, at, child, has_token};

/// Functions that give bytes a type.
const REINTERPRETING: &[&str] = &[
    "align_to",
    "align_to_mut",
    "assume_init",
    "assume_init_mut",
    "assume_init_read",
    "assume_init_ref",
    "transmute",
    "transmute_copy",
    "uninitialized",
    "zeroed",
];

fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    node.descendants_with_tokens().filter_map(|it| it.into_token()).filter(|it| !it.kind().is_trivia())
}

/// The block that an associated item stands in.
fn block_of(item: &SyntaxNode) -> Option<SyntaxNode> {
    item.parent().filter(|it| it.kind() == ASSOC_ITEM_LIST)?.parent()
}

fn is_generic(item: &SyntaxNode) -> bool {
    let has_types = |it: &SyntaxNode| {
        it.kind() == TRAIT
            || child(it, GENERIC_PARAM_LIST).is_some_and(|list| child(&list, TYPE_PARAM).is_some())
    };
    item.kind() == MACRO_RULES
        || (item.kind() == FN && (has_types(item) || block_of(item).is_some_and(|it| has_types(&it))))
}

impl<'a> Lowering<'a> {
    /// The names in this file by which bytes get a type: those above, and its own generic wrappers of them.
    pub(super) fn find_reinterpreters(&mut self, root: &SyntaxNode) {
        // A pointer may be cast in safe code, but only to be read in unsafe code.
        if !["unsafe", "as *", ".cast::<"].iter().any(|it| self.out.text.contains(it)) {
            return;
        }
        self.reinterpreters.extend(REINTERPRETING);
        let mut wrappers = Vec::from_iter(root.descendants().filter(is_generic));
        loop {
            let found = Vec::from_iter(wrappers.extract_if(.., |it| self.reinterprets(it)));
            if found.is_empty() {
                return;
            }
            let names = Vec::from_iter(found.iter().filter_map(|it| self.name_of(it)));
            self.reinterpreters.extend(names);
        }
    }

    fn reinterprets(&self, node: &SyntaxNode) -> bool {
        let mut previous = EOF;
        tokens(node).any(|token| match (std::mem::replace(&mut previous, token.kind()), token.kind()) {
            (AS_KW, STAR) => true,
            // A pointer's takes no argument, unlike most functions of that name.
            (DOT, IDENT) if token.text() == "cast" => {
                let after = &self.out.text[usize::from(token.text_range().end())..];
                after.split_once('(').is_some_and(|(_, it)| it.starts_with(')'))
                    || after.starts_with("::<(")
                    || self.reinterpreters.contains("cast")
            }
            (before, IDENT) => before != FN_KW && self.reinterpreters.contains(self.token_text(&token)),
            _ => false,
        })
    }

    /// Call it while the item is the owner.
    pub(super) fn note_raw_bytes(&mut self, item: &SyntaxNode, declared: Option<DeclarationId>) {
        let is_generic = declared.is_some() && is_generic(item);
        if is_generic {
            self.out.clue(Sign::Generic, at(item));
        }
        let deciding = match item.kind() {
            UNION => vec![item.clone()],
            // It may promise a library that any bytes are a value of the type.
            IMPL if has_token(item, UNSAFE_KW) => {
                let header = Vec::from_iter(item.children().filter(|it| it.kind() != ASSOC_ITEM_LIST));
                let is_about_threads = header.iter().any(|it| matches!(self.text(it), "Send" | "Sync"));
                if is_about_threads { Vec::new() } else { header }
            }
            FN | CONST | STATIC | MACRO_RULES | MACRO_CALL
                if !self.reinterpreters.is_empty() && self.reinterprets(item) =>
            {
                if is_generic {
                    self.out.clue(Sign::BytesAsAny, at(item));
                }
                let mut parts = self.connected_parts(item);
                parts.extend(
                    block_of(item)
                        .iter()
                        .flat_map(|it| it.children())
                        .filter(|it| it.kind() != ASSOC_ITEM_LIST),
                );
                parts
            }
            _ => return,
        };
        for token in deciding.iter().flat_map(tokens).filter(|it| it.kind() == IDENT) {
            self.out.clue(Sign::BytesAs(self.token_text(&token).into()), at(item));
        }
    }

    /// The signature, the statements that reinterpret, and those that share a variable with one of them.
    fn connected_parts(&self, item: &SyntaxNode) -> Vec<SyntaxNode> {
        let Some(body) = child(item, BLOCK_EXPR).and_then(|it| child(&it, STMT_LIST)) else {
            return vec![item.clone()];
        };
        let patterns = item.descendants().filter(|it| it.kind() == IDENT_PAT);
        let variables: FxHashSet<_> = patterns.filter_map(|it| self.name_of(&it)).collect();
        let variables_in = |node: &SyntaxNode| {
            Vec::from_iter(tokens(node).map(|it| self.token_text(&it)).filter(|it| variables.contains(it)))
        };
        let mut parts = Vec::from_iter(
            item.children().filter(|it| matches!(it.kind(), PARAM_LIST | RET_TYPE | TYPE_ALIAS | PATH_TYPE)),
        );
        // A local item, such as an alias or a helper, is connected by its name.
        let is_first = |it: &SyntaxNode| {
            self.reinterprets(it) || matches!(it.kind(), USE | TYPE_ALIAS | FN | STRUCT | CONST)
        };
        let mut rest = Vec::from_iter(body.children().map(|it| (is_first(&it), variables_in(&it), it)));
        let mut shared = FxHashSet::default();
        loop {
            let joined = rest.extract_if(.., |(is_first, names, _)| {
                *is_first || names.iter().any(|it| shared.contains(it))
            });
            let joined = Vec::from_iter(joined);
            if joined.is_empty() {
                return parts;
            }
            for (_, names, statement) in joined {
                shared.extend(names);
                parts.push(statement);
            }
        }
    }
}
