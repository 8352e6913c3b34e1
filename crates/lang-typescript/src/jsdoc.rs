//! Comments that a compiler reads: JSDoc types, pragmas and triple-slash references.

use oxc_ast::ast::Program;

use super::Lowering;
use arrears_ir::text::{self, template};
use arrears_ir::{Expr, ExprId, Form, Relation, Supertype, Takes, Usage};

impl Lowering<'_> {
    pub(super) fn comments(&mut self, program: &Program) {
        for comment in &program.comments {
            let (source, offset) = (comment.span.source_text(self.out.text), comment.span.start);
            if source.starts_with("/// <reference") {
                self.reference(source, offset);
            }
            for (tag, rest) in
                source.split('@').skip(1).filter_map(|tagged| tagged.split_once(char::is_whitespace))
            {
                match tag {
                    "jsx" | "jsxFrag" => {
                        dotted_chains(rest).take(1).for_each(|chain| _ = self.read_chain(chain, offset))
                    }
                    "jsxImportSource" | "jest-environment" | "vitest-environment" => {
                        text::words(rest)
                            .take(1)
                            .for_each(|name| self.out.mention(name, Form::String, offset));
                    }
                    _ => {}
                }
            }
            if source.starts_with("/**") && (program.source_type.is_javascript() || source.contains("import"))
            {
                self.out.owner = self.out.declaration_at(offset);
                self.jsdoc(source, offset);
                self.out.owner = None;
            }
        }
    }

    fn reference(&mut self, directive: &str, offset: u32) {
        if let Some(path) = template::attribute(directive, "path") {
            let module = self.out.import_optional(&format!("./{path}"), Takes::Module, offset);
            self.out.refer(module, Usage::Followed, offset);
        }
        template::attribute(directive, "types")
            .into_iter()
            .for_each(|name| self.out.mention(name, Form::Package, offset));
    }

    fn jsdoc(&mut self, comment: &str, offset: u32) {
        for (at, _) in comment.match_indices('@').filter(|&(at, _)| comment[..at].ends_with([' ', '*'])) {
            let tagged = &comment[at + 1..];
            let (tag, rest) =
                tagged.split_at(tagged.find(|c: char| !c.is_alphabetic()).unwrap_or(tagged.len()));
            match tag {
                "import" => self.import_tag(rest, offset),
                "see" | "example" => {}
                "implements" if let Some(class) = self.out.owner => {
                    let chain = dotted_chains(rest).next().unwrap_or_default();
                    self.jsdoc_type(rest.lines().next().unwrap_or_default(), offset);
                    let expr = self
                        .read_top_level(chain, offset)
                        .unwrap_or_else(|| self.out.expr(Expr::Global(chain.into())));
                    self.out
                        .declaration(class)
                        .supertypes
                        .push(Supertype { expr, relation: Relation::Implements });
                }
                _ if rest.trim_start().starts_with('{') => self.first_braces(rest, offset),
                // The type may follow the name, or have no braces.
                "param" | "property" | "prop" => {
                    let after = rest.trim_start().split_once(' ').map(|(_, after)| after);
                    after
                        .filter(|it| it.starts_with('{'))
                        .into_iter()
                        .for_each(|it| self.first_braces(it, offset));
                }
                "type" | "extends" | "augments" => {
                    self.jsdoc_type(rest.lines().next().unwrap_or_default(), offset)
                }
                _ => {}
            }
        }
    }

    fn first_braces(&mut self, text: &str, offset: u32) {
        template::code_pieces(text).first().into_iter().for_each(|braces| self.jsdoc_type(braces, offset));
    }

    /// `@import { A, B } from "./types.js"` or `@import * as types from "./types.js"`.
    fn import_tag(&mut self, clause: &str, offset: u32) {
        let Some((names, source)) = clause.split_once("from") else { return };
        let Some(specifier) = source.split(['"', '\'']).nth(1) else { return };
        // It serves the whole file, whichever declaration follows the comment.
        let owner = self.out.owner.take();
        let module = self.out.import(specifier, Takes::Module, offset);
        if names.contains('{') {
            text::identifiers(names).for_each(|name| _ = self.out.member(module, name, offset));
        }
        if !names.trim_start().starts_with('{') {
            self.out.refer(module, Usage::Followed, offset);
        }
        self.out.owner = owner;
    }

    fn jsdoc_type(&mut self, braces: &str, offset: u32) {
        for call in braces.split("import(").skip(1) {
            let Some((quoted, after)) = call.split_once(')') else { continue };
            let module = self.out.import(quoted.trim_matches(['"', '\'', ' ']), Takes::Module, offset);
            match after.strip_prefix('.').and_then(|path| dotted_chains(path).next()) {
                Some(path) => {
                    _ = text::identifiers(path).fold(module, |expr, name| self.out.member(expr, name, offset))
                }
                None => self.out.refer(module, Usage::Followed, offset),
            }
        }
        for chain in dotted_chains(braces) {
            self.read_chain(chain, offset);
        }
    }

    /// Reads `a.b.c`, where `a` may be a top-level name. Says whether it was.
    pub(super) fn read_chain(&mut self, chain: &str, offset: u32) -> bool {
        let mut names = text::identifiers(chain);
        let head = names.next().and_then(|head| self.read_top_level(head, offset));
        let last =
            names.fold(head.unwrap_or(ExprId::UNKNOWN), |expr, name| self.out.member(expr, name, offset));
        // Markup may pass it anywhere, unless it goes on to a member.
        let rest = self.out.text.get(offset as usize + chain.len()..).unwrap_or_default();
        let is_passed = self.in_markup && !rest.starts_with("?.") && !rest.starts_with("!.");
        self.out.refer(last, if is_passed { Usage::Escapes } else { Usage::Followed }, offset);
        head.is_some()
    }
}

pub fn dotted_chains(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !text::is_identifier_char(c) && c != '.').filter(|chain| !chain.is_empty())
}
