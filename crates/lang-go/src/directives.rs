//! Comments that the toolchain, or a generator, reads.

use arrears_model::{FileTraits, SymbolKind, SymbolTraits};

use super::Lowering;
use arrears_ir::text::{self, command};
use arrears_ir::{Clue, DeclarationId, Decorator, Expr, ExprId, Form, SelfEntry, Sign, Usage};

/// Directives that say nothing of who uses a declaration.
const INERT: &[&str] = &["go", "nolint", "lint", "revive", "gosec", "arrears", "todo", "http", "https"];
/// Annotations from which API documents are generated, and which name types.
const API_ANNOTATIONS: &[&str] = &["@Success", "@Failure", "@Param", "@Response", "@Router"];

const PLATFORMS: &[&str] =
    &["linux", "darwin", "windows", "unix", "freebsd", "js", "wasm", "amd64", "arm64", "cgo"];

impl Lowering<'_> {
    /// Applies the waiting comments to the declarations from `first` on, which follow them.
    pub(super) fn obey_comments(&mut self, first: usize) {
        let following = (first..self.out.ir.declarations.len()).map(|index| DeclarationId(index as u32));
        let subject =
            following.into_iter().find(|&id| self.out.declaration(id).kind != SymbolKind::Extension);
        for comment in std::mem::take(&mut self.comments) {
            let (Some(line), offset) = (comment.strip_prefix("//"), self.out.offset_of(comment)) else {
                continue;
            };
            let (word, rest) =
                line.trim_start().split_once(char::is_whitespace).unwrap_or((line.trim_start(), ""));
            match word {
                "go:build" if text::is_identifier(rest.trim()) && !PLATFORMS.contains(&rest.trim()) => {
                    self.own_tag = Some(line)
                }
                "go:generate" => self.generate(rest, offset),
                "go:embed" => {
                    text::words(rest)
                        .for_each(|path| self.out.mention(&format!("./{path}"), Form::String, offset));
                    // The compiler wants `embed` imported for as long as the directive is there.
                    self.out.ir.traits |= FileTraits::INITIALISES;
                }
                "go:linkname" => self.link_name(rest, offset),
                "export" | "go:export" | "go:wasmexport" if !line.starts_with(' ') => {
                    subject.into_iter().for_each(|id| self.out.mark(id, SymbolTraits::WITH_OWNER));
                    self.out.ir.traits |= FileTraits::EFFECTS;
                }
                "lint:ignore" if rest.starts_with("U1000") => {
                    let (sign, line) = (Sign::Excused, self.out.line(offset));
                    self.out.ir.clues.extend(subject.map(|it| Clue { owner: Some(it), sign, line }))
                }
                "Deprecated:" => {
                    subject.into_iter().for_each(|id| self.out.mark(id, SymbolTraits::DEPRECATED))
                }
                // A generator writes the mock anew from the type, as in "mockStore is a mock type for the Store type".
                _ if rest.starts_with("is a") && rest.contains(" mock ") => {
                    let mocked = text::identifiers(rest).filter(|it| *it != word && word.contains(it));
                    mocked.for_each(|name| self.out.mention(name, Form::Code, offset));
                }
                _ if API_ANNOTATIONS.contains(&word) => {
                    // An empty function may be there only to carry the description of a route.
                    subject
                        .filter(|_| word == "@Router")
                        .into_iter()
                        .for_each(|id| self.out.mark(id, SymbolTraits::WITH_OWNER));
                    text::identifiers(rest).for_each(|name| self.out.mention(name, Form::Code, offset));
                }
                _ if is_marker(line, word)
                    && let Some(id) = subject =>
                {
                    let expr = self.out.expr(Expr::Global(word.into()));
                    self.out.declaration(id).decorators.push(Decorator::new(expr));
                }
                _ => {}
            }
        }
    }

    /// The generator is given types and files by name, and runs whether or not the package is imported.
    fn generate(&mut self, line: &str, offset: u32) {
        command::scan(self.out.vocabulary, line, &mut |word, form| self.out.mention(word, form, offset));
        for word in text::identifiers(line) {
            let named = self.out.expr(Expr::Scoped(word.into()));
            self.out.refer(named, Usage::Key(ExprId::UNKNOWN), offset);
        }
        self.out.ir.entry.get_or_insert(SelfEntry::Toolchain);
    }

    /// `//go:linkname local path.remote` joins two names, whatever their visibility.
    fn link_name(&mut self, names: &str, offset: u32) {
        for name in names.split_whitespace().filter_map(|name| name.rsplit('.').next()) {
            self.out.read(Expr::Anywhere(name.into()), offset);
            self.out.member(ExprId::UNKNOWN, name, offset);
        }
        self.out.ir.traits |= FileTraits::EFFECTS;
    }

    /// The comment above `import "C"` is C, and is compiled with the package.
    pub(super) fn c_preamble(&mut self) {
        for comment in std::mem::take(&mut self.comments) {
            text::code(comment, &mut |word, form| self.out.mention(word, form, self.out.offset_of(word)));
        }
        self.out.ir.traits |= FileTraits::BRIDGE;
        self.out.effect();
    }
}

/// `//encore:api`, `// swagger:model` or `// +genclient`.
fn is_marker(line: &str, word: &str) -> bool {
    let is_tool = |(tool, verb): (&str, &str)| {
        let is_lower = |text: &str| text.starts_with(|c: char| c.is_ascii_lowercase());
        is_lower(tool)
            && is_lower(verb)
            && !INERT.contains(&tool)
            && (!line.starts_with(' ') || tool == "swagger")
    };
    word.split_once(':').is_some_and(is_tool)
        || word
            .strip_prefix('+')
            .is_some_and(|marker| marker != "build" && marker.starts_with(char::is_lowercase))
}
