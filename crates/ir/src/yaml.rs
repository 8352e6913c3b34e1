//! YAML as a tree that knows where its parts stand.

use std::collections::HashMap;
use std::rc::Rc;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

const DEEPEST: usize = 32;

/// A line of the file, and a clause.
pub type Fault = (usize, String);

pub struct Node {
    /// From 1.
    pub line: usize,
    /// In characters, from 0.
    pub column: usize,
    pub value: Value,
}

pub enum Value {
    Null,
    Text(String),
    List(Vec<Rc<Node>>),
    Map(Vec<(Rc<Node>, Rc<Node>)>),
}

impl Node {
    pub fn entries(&self) -> &[(Rc<Node>, Rc<Node>)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// `None` also if it is empty.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let (_, value) = self.entries().iter().find(|it| it.0.text() == Some(key))?;
        (!matches!(value.value, Value::Null)).then_some(value)
    }
}

/// The documents of a text whose lines count from `first_line`.
pub fn parse(text: &str, first_line: usize) -> Result<Vec<Rc<Node>>, Fault> {
    let mut reader = Reader { parser: Parser::new_from_str(text), anchors: HashMap::new(), first_line };
    std::iter::from_fn(|| reader.node(0).transpose()).collect()
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    anchors: HashMap<usize, Rc<Node>>,
    first_line: usize,
}

impl Reader<'_> {
    fn line(&self, at: &Marker) -> usize {
        at.line() + self.first_line - 1
    }

    fn next(&mut self) -> Result<(Event, Marker), Fault> {
        self.parser.next_token().map_err(|it| (self.line(it.marker()), it.info().to_owned()))
    }

    /// `None` at the end of a list, a map or the text.
    fn node(&mut self, depth: usize) -> Result<Option<Rc<Node>>, Fault> {
        let (event, at) = self.next()?;
        let line = self.line(&at);
        let (value, anchor) = match event {
            _ if depth > DEEPEST => return Err((line, format!("it nests more than {DEEPEST} deep"))),
            Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => return self.node(depth),
            Event::Alias(anchor) => {
                return self
                    .anchors
                    .get(&anchor)
                    .cloned()
                    .map(Some)
                    .ok_or((line, "an alias contains itself".into()));
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, _)
                if ["", "~", "null"].contains(&text.as_str()) =>
            {
                (Value::Null, anchor)
            }
            Event::Scalar(text, _, anchor, _) => (Value::Text(text), anchor),
            Event::SequenceStart(anchor, _) => (Value::List(self.children(depth)?), anchor),
            Event::MappingStart(anchor, _) => {
                let children = self.children(depth)?;
                let entries =
                    Vec::from_iter(children.chunks_exact(2).map(|it| (it[0].clone(), it[1].clone())));
                let mut seen = std::collections::HashSet::new();
                if let Some((key, _)) = entries.iter().find(|it| !seen.insert(it.0.text())) {
                    return Err((
                        key.line,
                        format!("the key `{}` is there twice", key.text().unwrap_or_default()),
                    ));
                }
                (Value::Map(entries), anchor)
            }
            _ => return Ok(None),
        };
        let node = Rc::new(Node { line, column: at.col(), value });
        self.anchors.insert(anchor, node.clone());
        Ok(Some(node))
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Rc<Node>>, Fault> {
        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect()
    }
}
