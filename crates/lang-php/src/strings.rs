//! Strings, which may name a class, a function or a file.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Computed, ExprId, Sign, Takes, Usage, text};
use tree_sitter::Node;

use super::Lowering;
use super::names::camel_case;

/// One part of a string that is joined together. `None` is computed.
type Piece = Option<String>;

fn is_name(text: &str) -> bool {
    text.split('\\').all(|it| it.is_empty() || text::is_identifier(it))
}

impl Lowering<'_> {
    fn pieces(&self, whole: Node) -> Vec<Piece> {
        let (mut pieces, mut pending) = (Vec::<Piece>::new(), vec![whole]);
        while let Some(node) = pending.pop() {
            let piece = match node.kind() {
                "binary_expression" if node.field("operator").is_none_or(|it| it.kind() != ".") => None,
                "binary_expression" | "encapsed_string" | "parenthesized_expression" | "string" => {
                    pending.extend(node.operands().into_iter().rev());
                    continue;
                }
                "string_content" => Some(self.text(node).to_owned()),
                "escape_sequence" => Some(self.text(node).replace("\\\\", "\\")),
                "name" if self.text(node) == "__NAMESPACE__" => Some(self.namespace.replace('.', "\\")),
                _ => None,
            };
            match (pieces.last_mut(), piece) {
                (Some(Some(last)), Some(piece)) => last.push_str(&piece),
                (_, piece) => pieces.push(piece),
            }
        }
        pieces
    }

    pub(super) fn literal(&self, node: Node) -> Option<String> {
        <[Piece; 1]>::try_from(self.pieces(node)).ok().and_then(|[only]| only)
    }

    /// The fixed ends of a string that the code puts together, here or in a variable.
    pub(super) fn affixes(&self, node: Node) -> Option<Affixes> {
        let callee = node
            .field("function")
            .or(node.field("name"))
            .map_or("", |it| self.text(it))
            .trim_start_matches('\\');
        let first = node.field("arguments").and_then(|it| it.operands().first()?.operands().last().copied());
        match (node.kind(), callee, first) {
            ("variable_name", ..) => {
                return self.scope.names.iter().rfind(|it| it.0 == self.text(node)).map(|it| it.1);
            }
            (_, "sprintf", Some(format)) => {
                let format = self.literal(format).unwrap_or_default();
                let (prefix, suffix) =
                    (format.split('%').next(), format.rsplit_once('%').and_then(|it| it.1.get(1..)));
                return Some(Affixes::new(prefix.unwrap_or_default(), suffix.unwrap_or_default()));
            }
            (_, "camel", Some(words)) => {
                return Some(Affixes::new(&camel_case(&self.affixes(words).unwrap_or_default().prefix), ""));
            }
            (_, "lcfirst" | "str_replace" | "strtolower" | "studly" | "ucfirst" | "ucwords", Some(_)) => {
                return Some(Affixes::default());
            }
            _ => {}
        }
        let pieces = self.pieces(node);
        let [first, last] =
            [pieces.first(), pieces.last()].map(|it| it.and_then(Option::as_deref).unwrap_or_default());
        (pieces.len() > 1).then(|| Affixes::new(first, last))
    }

    /// A string, or several with dots between them.
    pub(super) fn string(&mut self, node: Node) -> ExprId {
        let (pieces, at) = (self.pieces(node), node.at());
        for piece in pieces.iter().flatten() {
            // A query gives a relation another name in this way.
            self.out.string(piece.split_once(" as ").filter(|it| is_name(it.0)).map_or(piece, |it| it.0), at);
        }
        if pieces.len() > 2 && pieces.iter().flatten().any(|it| it == "\\") {
            self.out.clue(Sign::NamesType(self.affixes(node).unwrap_or_default().pattern()), at);
        }
        // `'App\Jobs\' . $name` and `$name . '_install'` are names in the making, wherever they end up.
        match self
            .affixes(node)
            .filter(|it| it.is_telling() && is_name(&format!("{}x{}", it.prefix, it.suffix)))
        {
            Some(ends)
                if ends.prefix.contains('\\')
                    || ends.prefix.is_empty()
                        && ends.suffix.starts_with(|it: char| it.is_uppercase() || it == '\\') =>
            {
                self.out.clue(Sign::NamesType(ends.pattern()), at)
            }
            Some(ends) if !self.is_test && (ends.prefix.ends_with('_') || ends.suffix.starts_with('_')) => {
                self.out.refer(ExprId::UNKNOWN, Usage::Pasted(ends), at)
            }
            _ => {}
        }
        self.computed_parts(node);
        match &pieces[..] {
            [Some(whole)] => self.class_in(whole, at),
            _ => ExprId::PLAIN,
        }
    }

    /// The name of a class is as good as the class.
    fn class_in(&mut self, string: &str, at: u32) -> ExprId {
        let name = string.split([':', '@']).next().unwrap_or_default().trim_matches('\\');
        let is_likely =
            name.contains('\\') || name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        let specifier = match name.replace('\\', ".") {
            // A router puts the namespace of its group before `Account\Controller@show`.
            end if string.contains('@') && end.ends_with("Controller") => format!("*.{end}"),
            // With no namespace it is ours or nothing.
            _ if !name.contains('\\') => format!("?.{name}"),
            full => full,
        };
        if is_likely && is_name(name) { self.import(specifier, at) } else { ExprId::PLAIN }
    }

    /// A chain can be as long as the file, so this walks it in a loop.
    fn computed_parts(&mut self, whole: Node) {
        let mut pending = vec![whole];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "binary_expression" if node.field("operator").is_none_or(|it| it.kind() != ".") => {
                    _ = self.lower(node)
                }
                "binary_expression" | "encapsed_string" | "string" => {
                    pending.extend(node.operands().into_iter().rev())
                }
                _ => _ = self.lower(node),
            }
        }
    }

    /// A value that is used as a class. With namespaces, one that is not put together here came from `::class`.
    pub(super) fn note_computed_class(&mut self, value: Node) {
        let is_free = (self.namespace.is_empty() || self.is_input(value))
            && !self.is_test
            && self.text(value) != "$this";
        if let Some(ends) = self.affixes(value).or(is_free.then(Affixes::default)) {
            self.out.clue(Sign::NamesType(ends.pattern()), value.at());
        }
    }

    /// Whether a value is read from the request, the command line or the environment, here or where it is assigned.
    fn is_input(&self, value: Node) -> bool {
        const INPUTS: &[&str] = &["$argv", "$_", "getenv(", "getopt(", "getArgument(", "argument(", "input("];
        let assignments = self.out.text.lines().filter_map(|it| it.split_once(" = "));
        let assigned = assignments.filter(|it| it.0.contains(self.text(value))).map(|it| it.1);
        assigned.chain([self.text(value)]).any(|code| INPUTS.iter().any(|it| code.contains(it)))
    }

    pub(super) fn include(&mut self, node: Node) -> ExprId {
        let Some(&path) = node.operands().first() else { return ExprId::UNKNOWN };
        let pieces = self.pieces(path);
        match pieces.last().and_then(Option::as_deref) {
            // What comes before it is a folder.
            Some(end) if pieces.len() <= 2 || end.contains('/') => {
                _ = self.out.import_optional(
                    &format!("/{}", end.trim_start_matches('/')),
                    Takes::Nothing,
                    node.at(),
                )
            }
            _ => self.include_matching(path),
        }
        let inner = std::iter::successors(Some(path), |it| {
            it.named_child(0).filter(|_| it.kind() == "parenthesized_expression")
        });
        self.computed_parts(inner.last().unwrap_or(path));
        ExprId::UNKNOWN
    }

    pub(super) fn include_matching(&mut self, path: Node) {
        let pattern =
            Vec::from_iter(self.pieces(path).into_iter().map(|it| it.unwrap_or("*".to_owned()))).concat();
        if pattern.trim_end_matches(".php").contains(char::is_alphabetic) {
            self.out.import_computed(Computed::Glob(pattern.as_str().into()), path.at());
        }
    }
}
