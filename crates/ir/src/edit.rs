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
