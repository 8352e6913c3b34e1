//! What a patch has to know of a file's syntax, in expressions that every language shares.

use std::ops::Range;

/// Bytes of the decoded text.
pub type Span = Range<usize>;

pub fn widen(range: Range<u32>) -> Span {
    range.start as usize..range.end as usize
}

#[derive(Default)]
pub struct EditSyntax {
    pub groups: Vec<Group>,
    pub imports: Vec<Import>,
    /// The entries of export lists, by the name that each offers.
    pub listed: Vec<(String, Span)>,
    pub markers: Vec<Marker>,
    pub fields: Vec<Field>,
    /// The names that are read and that nothing here binds, in a language where that shows only at run time.
    pub unbound: Vec<String>,
    /// Spaces that the language's formatter would take out of columns, in order.
    pub slack: Vec<Span>,
    /// The names that may be those of methods, in a language with traits.
    pub calls: Vec<String>,
    /// What starts a comment that runs to the end of its line.
    pub comment: &'static str,
    /// Other files can use what this one imports.
    pub shares_imports: bool,
    /// An import that nothing uses still loads its module, and the compiler allows it.
    pub imports_may_idle: bool,
    /// Set while the file is a module, to a statement that would keep it one.
    pub stays_a_module: Option<&'static str>,
    /// A function that is given a value may be what ends its life, and so releases what it holds.
    pub moves_arguments: bool,
    /// Nothing in it declares or does anything.
    pub is_empty: bool,
    /// The exports that a test replaces, each with the specifier of its module.
    pub mocked: Vec<(String, String, Span)>,
    /// Those that test nothing but a name.
    pub conditionals: Vec<Conditional>,
    /// An import in the style of the file, with `{name}` and `{module}` in it.
    pub import_form: Option<String>,
    /// Where one more import would go, and the line breaks around `{import}` there.
    pub new_import: Option<TextEdit>,
    /// A call into this file may leave the caller's process, so its code cannot trade places with another's.
    pub is_boundary: bool,
}

pub struct Conditional {
    pub span: Span,
    pub test: Span,
    /// What runs when the test holds, and what runs otherwise.
    pub taken: Arm,
    pub other: Option<Arm>,
    /// What takes it away whole, if anything does.
    pub removal: Option<TextEdit>,
    /// No statement follows it in its block.
    pub is_last: bool,
}

pub struct Arm {
    /// As lowering records it.
    pub span: Span,
    /// What can stand in the place of the whole conditional.
    pub code: Span,
    /// That is the inside of a block, and has to move out by one level.
    pub is_indented: bool,
}

impl Arm {
    pub fn whole(span: Span, code: Span) -> Self {
        Self { span, code, is_indented: false }
    }

    /// For a block in braces. Those stay unless it `can_open`.
    pub fn braced(span: Span, block: Span, can_open: bool) -> Self {
        let code = if can_open { block.start + 1..block.end - 1 } else { block };
        Self { span, code, is_indented: can_open }
    }
}

impl Conditional {
    /// Whether a test is a name or a path, perhaps negated.
    pub fn is_flag(test: &str) -> bool {
        Self::flag_in(test).is_some()
    }

    /// The last name in such a test, and whether it is negated.
    pub fn flag_in(test: &str) -> Option<(&str, bool)> {
        let test = test.trim_matches(['(', ')', ' ']);
        let negated = test.strip_prefix('!').or(test.strip_prefix("not "));
        let mut names = negated.unwrap_or(test).trim().split(['.', ':']).filter(|it| !it.is_empty());
        names.clone().all(crate::text::is_identifier).then_some((names.next_back()?, negated.is_some()))
    }

    /// What takes away a conditional that stands in a block, or after an `else`.
    pub fn cut(text: &str, span: Span, is_in_block: bool) -> Option<TextEdit> {
        let chain = text[..span.start].trim_end().strip_suffix("else").map(|it| it.trim_end().len());
        let start = if is_in_block { Some(span.start) } else { chain };
        start.map(|start| TextEdit::cut(start..span.end))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TextEdit {
    pub span: Span,
    pub with: String,
}

impl TextEdit {
    pub fn cut(span: Span) -> Self {
        Self { span, with: String::new() }
    }

    pub fn replace(span: Span, with: impl Into<String>) -> Self {
        Self { span, with: with.into() }
    }
}

/// Items that stand together, such as the names in an import or the statements of a block.
pub struct Group {
    pub items: Vec<Span>,
    pub separator: Separator,
    /// What to do once every item is cut.
    pub when_empty: Option<TextEdit>,
}

#[derive(Clone, PartialEq)]
pub enum Separator {
    None,
    Comma,
    /// A comma, which has to follow an item that stands alone.
    TupleComma,
    /// A comma, within braces that an item needs no more once it stands alone.
    CommaInBraces(Span),
}

impl Group {
    pub fn list(items: impl IntoIterator<Item = Span>) -> Self {
        Self { items: items.into_iter().collect(), separator: Separator::Comma, when_empty: None }
    }

    pub fn block(items: impl IntoIterator<Item = Span>) -> Self {
        Self { separator: Separator::None, ..Self::list(items) }
    }

    /// `whole` goes with the last of the items.
    pub fn holding_up(self, whole: Span) -> Self {
        self.or_else(TextEdit::cut(whole))
    }

    pub fn or_else(self, text_edit: TextEdit) -> Self {
        Self { when_empty: Some(text_edit), ..self }
    }
}

#[derive(Default)]
pub struct Import {
    pub span: Span,
    /// Its specifier, where importing a module runs it.
    pub module: Option<String>,
    /// The name that it takes, unless it takes a whole module.
    pub takes: Option<String>,
    /// The name that it binds.
    pub name: String,
    /// Something in the file needs it, or may.
    pub is_used: bool,
    /// What would go on loading its module, and bind nothing.
    pub for_effect: Option<TextEdit>,
    /// Its module is from outside the repository, and is known to register itself when it is loaded.
    pub registers: bool,
    /// Code that does not import its module needs it loaded, if it spells this.
    pub needed_for: Option<String>,
    /// It may be a trait, which is needed while any call starts like one of these.
    pub methods: Vec<String>,
}

/// A private field, of which the compiler complains once nothing uses it.
pub struct Field {
    /// With that of its class.
    pub name: String,
    pub is_used: bool,
    pub removal: TextEdit,
}

/// What makes a declaration an export.
pub struct Marker {
    pub name: String,
    /// Somewhere in the declaration.
    pub at: usize,
    /// What takes it off.
    pub edits: Vec<TextEdit>,
    /// The name that the declaration has afterwards, if that is another.
    pub becomes: Option<String>,
}

impl Marker {
    pub fn new(name: &str, text_edit: TextEdit) -> Self {
        Self { name: name.to_owned(), at: text_edit.span.start, edits: vec![text_edit], becomes: None }
    }
}

/// What takes a dependency out of a manifest.
pub struct Cuts {
    pub groups: Vec<Group>,
    pub edits: Vec<TextEdit>,
    /// What starts a comment.
    pub comment: &'static str,
}

impl Cuts {
    pub fn new(comment: &'static str) -> Self {
        Self { groups: Vec::new(), edits: Vec::new(), comment }
    }

    pub fn cut(&mut self, span: Span) {
        self.edits.push(TextEdit::cut(span));
    }
}
