//! What every front end uses to fill a [`FileIr`].

mod commented;
mod exprs;
mod flow;
mod items;
mod layout;
mod locals;
mod recorder;
mod spelling;
mod tokens;

use std::ops::Range;

use arrears_model::{Extent, FileTraits, Name, SymbolKind, SymbolTraits, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use exprs::Size;
pub use flow::Arguments;
use flow::Frame;
pub use items::Reached;
use layout::{keep_reason, start_with_comments};
pub use locals::Locals;
use recorder::Recording;
pub use recorder::{Actual, Formal, Function, Span};
pub use spelling::is_word_byte;

use crate::Lines;
use crate::file_ir::*;
use crate::markers::{self, Region};
use crate::text::{Vocabulary, is_identifier_char};

const LONGEST_MENTION: usize = 200;

pub struct Builder<'a> {
    pub text: &'a str,
    pub vocabulary: &'a Vocabulary,
    pub ir: FileIr,
    /// Who the next reference, import or mention belongs to.
    pub owner: Owner,
    /// Inside a closure that the owner makes but does not run.
    pub deferred: bool,
    pub depth: Depth,
    /// The file is part of a generator, so its strings are code.
    writes_code: bool,
    recording: Recording,
    /// Innermost last.
    frames: Vec<Frame>,
    lines: Lines,
    comments: Vec<Range<u32>>,
    /// By the annotation of a collection.
    item_types: FxHashMap<ExprId, (ExprId, Reached)>,
    expr_ids: FxHashMap<Expr, ExprId>,
    expr_sizes: Vec<Size>,
    /// By callee, the result of a call that passes no object.
    plain_calls: FxHashMap<ExprId, ExprId>,
    references: FxHashSet<(Owner, ExprId, Usage)>,
    mentions: FxHashSet<(Owner, Name, Form)>,
    clues: FxHashSet<(Owner, Sign)>,
    keys: FxHashSet<Name>,
}

impl<'a> Builder<'a> {
    /// `comments` are byte ranges, in order.
    pub fn new(text: &'a str, vocabulary: &'a Vocabulary, comments: Vec<Range<u32>>) -> Self {
        let lines = Lines::new(text);
        Self {
            text,
            vocabulary,
            ir: FileIr {
                lines: lines.count(),
                exprs: vec![Expr::Unknown, Expr::Plain],
                simplest: vec![ExprId::UNKNOWN; 2],
                ..FileIr::default()
            },
            owner: None,
            deferred: false,
            depth: Depth::References,
            writes_code: false,
            recording: Recording::default(),
            frames: Vec::new(),
            plain_calls: FxHashMap::default(),
            item_types: FxHashMap::default(),
            lines,
            comments,
            expr_ids: FxHashMap::from_iter([(Expr::Unknown, ExprId::UNKNOWN), (Expr::Plain, ExprId::PLAIN)]),
            expr_sizes: vec![Size::LEAF; 2],
            references: FxHashSet::default(),
            mentions: FxHashSet::default(),
            clues: FxHashSet::default(),
            keys: FxHashSet::default(),
        }
    }

    /// For source code. Its tables get the room that such a text usually needs.
    pub fn at_depth(mut self, depth: Depth) -> Self {
        let usual = self.text.len().min(1 << 20) / 64;
        self.expr_ids.reserve(usual / 2);
        self.references.reserve(usual);
        self.ir.references.reserve(usual);
        Self { depth, ..self }
    }

    /// For a front end that gave `new` every comment. `strings` are in order, and need hold only those that
    /// can span lines.
    pub fn find_markers(&mut self, strings: &[Range<u32>]) {
        let holding = |ranges: &[Range<u32>], at: usize| {
            let range = ranges.get(ranges.partition_point(|it| it.end as usize <= at))?;
            Some(range.start as usize).filter(|&start| start <= at)
        };
        self.ir.markers = markers::find(self.text, |at| match holding(&self.comments, at) {
            Some(start) => Region::Comment(start),
            None if holding(strings, at).is_some() => Region::String,
            None => Region::Code,
        });
    }

    /// Adds a comment that `new` was not given.
    pub fn add_comment(&mut self, range: Range<u32>) {
        if self.comments.last().is_none_or(|last| last.end <= range.start) {
            self.comments.push(range);
        }
    }

    pub fn line(&self, offset: u32) -> u32 {
        self.lines.of(offset)
    }

    pub fn extent(&self, range: Range<u32>) -> Extent {
        self.lines.extent(range)
    }

    /// Where `part`, a slice of the text, begins.
    pub fn offset_of(&self, part: &str) -> u32 {
        (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize) as u32
    }

    pub fn declare(
        &mut self,
        name: &str,
        kind: SymbolKind,
        container: Owner,
        visibility: Visibility,
        range: Option<Range<u32>>,
    ) -> DeclarationId {
        let extent = range.map_or(Extent::default(), |range| {
            self.extent(start_with_comments(self.text, &self.comments, range.start)..range.end)
        });
        let lives_with_owner = matches!(kind, SymbolKind::Field | SymbolKind::Test);
        self.ir.declarations.push(Declaration {
            name: name.into(),
            kind,
            container,
            visibility,
            traits: if lives_with_owner { SymbolTraits::WITH_OWNER } else { SymbolTraits::empty() },
            extent,
            value: ExprId::UNKNOWN,
            flag: None,
            supertypes: Vec::new(),
            decorators: Vec::new(),
        });
        DeclarationId(self.ir.declarations.len() as u32 - 1)
    }

    /// Declares something inside the owner's code that nothing names. Were it named, it would be no symbol.
    pub fn declare_unnamed(&mut self, name: &str, kind: SymbolKind, range: Range<u32>) -> DeclarationId {
        let id = self.declare(name, kind, self.owner, Visibility::Private, Some(range));
        self.declaration(id).traits = SymbolTraits::ALONE | SymbolTraits::SEALED;
        id
    }

    /// Whether a word stands only once in a stretch of the text.
    pub fn stands_once(&self, word: &str, within: Range<u32>) -> bool {
        let text = &self.text[within.start as usize..within.end as usize];
        let is_whole = |&at: &usize| {
            !text[..at].ends_with(is_identifier_char)
                && !text[at + word.len()..].starts_with(is_identifier_char)
        };
        memchr::memmem::find_iter(text.as_bytes(), word).filter(is_whole).nth(1).is_none()
    }

    /// Lets a member be reported, unless something can list the members of its class.
    pub fn mark_spare(&mut self, id: DeclarationId) {
        let traits = &mut self.declaration(id).traits;
        *traits =
            traits.difference(SymbolTraits::WITH_OWNER | SymbolTraits::CONSTRUCTOR) | SymbolTraits::SPARE;
    }

    pub fn declaration(&mut self, id: DeclarationId) -> &mut Declaration {
        &mut self.ir.declarations[id.0 as usize]
    }

    pub fn mark(&mut self, id: DeclarationId, traits: SymbolTraits) {
        self.declaration(id).traits |= traits;
    }

    /// Marks the members that come before `id` in its container, back to one that is already marked.
    pub fn mark_earlier_members(&mut self, id: DeclarationId, traits: SymbolTraits) {
        let container = self.declaration(id).container;
        for earlier in self.ir.declarations[..id.0 as usize].iter_mut().rev() {
            if earlier.container != container || earlier.traits.contains(traits) {
                break;
            }
            earlier.traits |= traits;
        }
    }

    /// Declares the member through which an enum's values give their position. It uses each member
    /// since `first` whose removal would renumber another.
    pub fn declare_ordinal(&mut self, enumeration: DeclarationId, name: &str, first: usize) {
        let is_member =
            |it: &Declaration| it.kind == SymbolKind::EnumMember && it.container == Some(enumeration);
        let declared = (0..).zip(&self.ir.declarations).skip(first);
        let mut members: Vec<_> = declared
            .filter(|(_, it)| is_member(it))
            .map(|(id, it)| (DeclarationId(id), it.extent.start))
            .collect();
        members.pop();
        let id = self.declare(name, SymbolKind::Method, Some(enumeration), Visibility::Public, None);
        self.mark(id, SymbolTraits::SYNTHETIC | SymbolTraits::STATIC | SymbolTraits::SEALED);
        let outer = self.owner.replace(id);
        members.into_iter().for_each(|(member, offset)| _ = self.read(Expr::Declaration(member), offset));
        self.owner = outer;
    }

    /// Notes that running the owner changes something outside it.
    pub fn effect(&mut self) {
        match self.owner {
            _ if self.deferred => {}
            Some(owner) => self.mark(owner, SymbolTraits::EFFECTS),
            None => self.ir.traits |= FileTraits::EFFECTS,
        }
    }

    /// Notes a store in a field of `this`. Only a constructor's object is too new for anyone to see that.
    pub fn changes_this(&mut self) {
        let is_new = |it: &Declaration| it.traits.contains(SymbolTraits::CONSTRUCTOR);
        if !self.owner.is_some_and(|owner| is_new(self.declaration(owner))) {
            self.effect();
        }
    }

    pub fn refer(&mut self, expr: ExprId, usage: Usage, offset: u32) {
        let (expr, usage) = match usage {
            // These say where objects go, and the others only which items are named.
            Usage::Escapes
            | Usage::Converted(_)
            | Usage::Computed(_)
            | Usage::Indexed
            | Usage::Inspected
            | Usage::Fields
            | Usage::Listed
            | Usage::Subclasses
            | Usage::Submodules
            | Usage::Extended
            | Usage::Wrapped(_)
            | Usage::Bound => (expr, usage),
            Usage::Argument(callee) => (self.ir.simplest(expr), Usage::Argument(self.ir.simplest(callee))),
            _ => (self.ir.simplest(expr), usage),
        };
        // Calling the unknown still matters: it may do anything.
        let matters = match expr {
            ExprId::UNKNOWN => {
                matches!(
                    usage,
                    Usage::Run | Usage::Computed(_) | Usage::Fields | Usage::Chosen(_) | Usage::Pasted(_)
                )
            }
            _ => expr != ExprId::PLAIN,
        };
        if usage == Usage::Read && matters && self.notes_uses() {
            self.recording
                .reads
                .push((Occurrence { owner: self.owner, expr, line: self.lines.of(offset) }, offset));
        }
        if matters && self.references.insert((self.owner, expr, usage)) {
            self.ir.references.push(Reference {
                owner: self.owner,
                expr,
                usage,
                line: self.lines.of(offset),
            });
        }
    }

    /// Makes an expression and records that it is read.
    pub fn read(&mut self, expr: Expr, offset: u32) -> ExprId {
        let id = self.expr(expr);
        self.refer(id, Usage::Read, offset);
        id
    }

    pub fn member(&mut self, of: ExprId, name: &str, offset: u32) -> ExprId {
        self.read(Expr::Member(of, name.into()), offset)
    }

    /// Records a call whose arguments and result are not followed.
    pub fn call(&mut self, callee: ExprId, offset: u32) -> ExprId {
        self.refer(callee, if self.deferred { Usage::Call } else { Usage::Run }, offset);
        self.expr(Expr::Call(callee))
    }

    pub fn import(&mut self, specifier: &str, takes: Takes, offset: u32) -> ExprId {
        let (owner, line) = (self.owner, self.line(offset));
        self.ir.imports.push(Import {
            owner,
            specifier: specifier.into(),
            takes,
            line,
            idle: false,
            optional: false,
            private: false,
            type_only: false,
        });
        self.expr(Expr::Import(self.ir.imports.len() as u32 - 1))
    }

    /// An import whose failure the program copes with.
    pub fn import_optional(&mut self, specifier: &str, takes: Takes, offset: u32) -> ExprId {
        let expr = self.import(specifier, takes, offset);
        self.ir.imports.last_mut().into_iter().for_each(|import| import.optional = true);
        expr
    }

    /// An import of everything, for this file's own use.
    pub fn import_privately(&mut self, specifier: &str, offset: u32) {
        self.import(specifier, Takes::Everything, offset);
        self.ir.imports.last_mut().into_iter().for_each(|import| import.private = true);
    }

    pub fn mark_last_import_idle(&mut self) {
        self.ir.imports.last_mut().into_iter().for_each(|import| import.idle = true);
    }

    pub fn import_computed(&mut self, specifier: Computed, offset: u32) {
        let line = self.line(offset);
        self.ir.computed_imports.push(ComputedImport { owner: self.owner, specifier, line });
    }

    pub fn export(&mut self, name: &str, expr: ExprId, exposure: Exposure) {
        self.ir.exports.push(Export { name: name.into(), expr, exposure, line: 0 });
    }

    /// An export that stands apart from its declaration.
    pub fn export_listed(&mut self, name: &str, expr: ExprId, offset: u32) {
        let line = self.line(offset);
        self.ir.exports.push(Export { name: name.into(), expr, exposure: Exposure::Declared, line });
    }

    /// Records a conditional on `condition`, with the byte ranges that depend on it.
    pub fn branch(
        &mut self,
        condition: ExprId,
        when_true: Option<Range<u32>>,
        when_false: Option<Range<u32>>,
    ) {
        let [when_true, when_false] =
            [when_true, when_false].map(|range| range.map(|range| self.extent(range)));
        self.ir.branches.push(Branch { owner: self.owner, condition, when_true, when_false });
    }

    /// The same for `if name` or `if !name`, given what runs when the whole test holds.
    pub fn conditional(
        &mut self,
        name: ExprId,
        is_negated: bool,
        taken: Option<Range<u32>>,
        other: Option<Range<u32>>,
    ) {
        let is_item = |expr| matches!(expr, Expr::Scoped(_) | Expr::Within(..) | Expr::Import(_));
        let expr = self.ir.expr(name);
        if is_item(expr) || matches!(expr, Expr::Member(outer, _) if is_item(self.ir.expr(outer))) {
            let (when_true, when_false) = if is_negated { (other, taken) } else { (taken, other) };
            self.branch(name, when_true, when_false);
        }
    }

    /// `libraries` are the language's own for writing code while a project is built.
    pub fn with_generators(self, libraries: &[&str]) -> Self {
        Self { writes_code: libraries.iter().any(|it| self.text.contains(it)), ..self }
    }

    /// Records what a string literal may name.
    pub fn string(&mut self, value: &str, offset: u32) {
        if self.writes_code {
            crate::text::identifiers(value).for_each(|it| self.mention(it, Form::Code, offset));
        }
        crate::text::string_literal(self.vocabulary, value, &mut |word, form| {
            self.mention(word, form, offset)
        });
    }

    pub fn mention(&mut self, text: &str, form: Form, offset: u32) {
        if text.len() <= LONGEST_MENTION && text.contains(char::is_alphabetic) {
            let text = Name::from(text);
            if self.mentions.insert((self.owner, text, form)) {
                self.ir.mentions.push(Mention { owner: self.owner, text, form, line: self.lines.of(offset) });
            }
        }
    }

    pub fn clue(&mut self, sign: Sign, offset: u32) {
        if self.clues.insert((self.owner, sign)) {
            self.ir.clues.push(Clue { owner: self.owner, sign, line: self.lines.of(offset) });
        }
    }

    /// The innermost declaration that holds a byte, or that ends on its line.
    pub fn declaration_at(&self, offset: u32) -> Owner {
        let line = self.line(offset);
        let holding = self.ir.declarations.iter().enumerate().filter(|(_, declaration)| {
            declaration.extent.start <= offset && line <= declaration.extent.end_line
        });
        let innermost =
            holding.min_by_key(|(_, declaration)| declaration.extent.end - declaration.extent.start);
        innermost.map(|(index, _)| DeclarationId(index as u32))
    }

    /// Whether a comment anywhere in the text may keep code, or mark it as generated.
    pub fn needs_every_comment(text: &str) -> bool {
        let is_mark = |at: usize| {
            let line = text[..at].rsplit('\n').next().into_iter().chain(text[at..].lines().next());
            line.map(str::to_lowercase).any(|it| it.contains("start") || it.contains("begin"))
        };
        text.contains("arrears:")
            || ["enerated", "ENERATED"]
                .iter()
                .any(|it| memchr::memmem::find_iter(text.as_bytes(), it).take(20).any(is_mark))
    }

    pub fn finish(mut self) -> FileIr {
        for at in memchr::memmem::find_iter(self.text.as_bytes(), "arrears:") {
            let at = at as u32;
            let comment = self.comments.get(self.comments.partition_point(|comment| comment.end <= at));
            if let Some(comment) = comment.filter(|comment| comment.contains(&at))
                && let Some(reason) = keep_reason(&self.text[comment.start as usize..comment.end as usize])
            {
                let keep =
                    KeepComment { on: self.declaration_at(at), reason: reason.into(), line: self.line(at) };
                self.ir.keeps.push(keep);
            }
        }
        for at in layout::prompts(self.text).map(|it| it as u32) {
            let (owner, line) = (self.declaration_at(at), self.line(at));
            self.ir.clues.extend(owner.map(|_| Clue { owner, sign: Sign::Interactive, line }));
        }
        self.ir.commented_out =
            commented::uses(self.text).map(|(name, at)| (name.into(), self.line(at as u32))).collect();
        for region in layout::generated_regions(self.text, &self.comments) {
            let inside = self
                .ir
                .declarations
                .iter_mut()
                .filter(|it| region.contains(&(it.extent.end.saturating_sub(1))));
            inside.for_each(|it| it.traits |= SymbolTraits::WITH_OWNER);
        }
        self.finish_outline();
        // The IR outlives the parse by the whole run, so their slack would be most of the peak memory.
        self.ir.references.shrink_to_fit();
        self.ir.exprs.shrink_to_fit();
        self.ir.simplest.shrink_to_fit();
        self.ir.flow.assignments.shrink_to_fit();
        self.ir.flow.calls.shrink_to_fit();
        self.ir.flow.items.shrink_to_fit();
        self.ir.flow.params.shrink_to_fit();
        self.ir.flow.closures.shrink_to_fit();
        self.ir.flow.arguments.shrink_to_fit();
        self.ir.mentions.shrink_to_fit();
        self.ir.declarations.shrink_to_fit();
        self.ir
    }
}
