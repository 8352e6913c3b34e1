//! The imports, groups and exported names of a file, for a patch.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::resolve::likely_name;
use arrears_cst::Syntax;
use arrears_ir::edit::{EditSyntax, Group, Import, Marker, Span, TextEdit};
use arrears_ir::text;
use arrears_ir::{Expr, FileIr, Input, Problem};

/// Parts of the paths of packages that register a format, a handler or a driver when they are loaded.
const REGISTERING: &[&str] = &[
    "image/gif",
    "image/jpeg",
    "image/png",
    "x/image/",
    "expvar",
    "http/pprof",
    "lib/pq",
    "mysql",
    "sqlite",
    "/stdlib",
    "mssqldb",
];

pub fn edit_syntax(input: Input) -> Result<EditSyntax, Problem> {
    let text = input.text;
    let (ir, tree) = (super::extract(input)?, super::parse(text)?);
    let mut out = EditSyntax { comment: "//", ..EditSyntax::default() };
    let mut specs = Vec::new();
    for node in tree.root_node().operands().into_iter().filter(|it| it.kind().ends_with("_declaration")) {
        let list = node.operands().into_iter().find(|it| it.kind().ends_with("_spec_list")).unwrap_or(node);
        out.groups
            .push(Group::block(list.operands().iter().map(Node::byte_range)).holding_up(node.byte_range()));
        out.slack.extend(slack(&list.operands(), text));
        specs.extend(list.operands().into_iter().filter(|it| it.kind() == "import_spec"));
    }
    // Alone, the clause may still carry the package's documentation or a directive.
    out.is_empty = tree.root_node().operands().len() == 1
        && !text.contains("// Package ")
        && !text.contains("//go:generate");
    let declares = |kind: &str| kind.ends_with("_declaration");
    out.conditionals = arrears_cst::descendants(tree.root_node())
        .filter_map(|it| arrears_cst::conditional(it, text, declares))
        .collect();
    out.imports = imports(&specs, &ir, text);
    out.markers = markers(tree.root_node(), &ir, text);
    Ok(out)
}

/// gofmt lines up what follows the names in a run of lines, and the comments at their ends.
fn slack(specs: &[Node], text: &str) -> Vec<Span> {
    let spaces = |at: usize| at..text.len() - text[at..].trim_start_matches(' ').len();
    let is_in_run = |one: &Node, next: &Node| {
        let between =
            text[one.end_byte()..next.start_byte()].lines().skip(1).filter(|line| line.trim().is_empty());
        one.start_position().row == one.end_position().row && between.count() <= 1
    };
    let mut slack = Vec::new();
    for run in specs.chunk_by(is_in_run) {
        let after_names = run
            .iter()
            .filter(|it| it.kind() != "import_spec")
            .filter_map(|it| Some(it.fields("name").last()?.end_byte()));
        let after_values = run.iter().filter(|it| it.child_count() > 1).map(Node::end_byte);
        for column in [Vec::from_iter(after_names), Vec::from_iter(after_values)] {
            let gaps = Vec::from_iter(column.into_iter().map(spaces).filter(|it| !it.is_empty()));
            let excess = gaps.iter().map(|it| it.len() - 1).min().unwrap_or(0);
            slack.extend(gaps.into_iter().filter(|_| excess > 0).map(|it| it.start..it.start + excess));
        }
    }
    slack.sort_by_key(|it| it.start);
    slack
}

fn imports(specs: &[Node], ir: &FileIr, text: &str) -> Vec<Import> {
    let path_of = |spec: &Node| spec.field("path").map_or("", |it| &text[it.byte_range()]);
    let declared: FxHashSet<_> =
        ir.declarations.iter().filter(|it| it.container.is_none()).map(|it| it.name).collect();
    // What stands before a dot, and is no local. An alias is resolved to its import.
    let holders = ir
        .exprs
        .iter()
        .filter_map(|it| if let Expr::Member(holder, _) = it { Some(ir.expr(*holder)) } else { None });
    let (mut names, mut aliased) = (FxHashSet::default(), FxHashSet::default());
    for holder in holders {
        match holder {
            Expr::Scoped(name) if !declared.contains(&name) => _ = names.insert(name.as_str()),
            Expr::Import(index) => _ = aliased.insert(ir.imports[index as usize].specifier.as_str()),
            _ => {}
        }
    }
    let guesses: FxHashSet<_> =
        specs.iter().map(|it| likely_name(path_of(it).trim_matches(['"', '`']))).collect();
    let has_strays = names.iter().any(|name| !guesses.contains(name));

    let is_foreign = |expr: &Expr| matches!(*expr, Expr::Scoped(name) if super::is_exported(&name) && !declared.contains(&name));

    let mut imports = Vec::new();
    for spec in specs {
        let (quoted, path) = (path_of(spec), path_of(spec).trim_matches(['"', '`']));
        let import = |name: &str, is_used| Import {
            span: spec.byte_range(),
            module: Some(path.to_owned()),
            name: name.to_owned(),
            is_used,
            for_effect: Some(TextEdit::replace(spec.byte_range(), format!("_ {quoted}"))),
            // `crypto.SHA256.New()` finds a hash only if its package is linked in.
            needed_for: path
                .strip_prefix("crypto/")
                .filter(|it| it.starts_with("sha") || *it == "md5")
                .map(|it| format!("crypto.{}", it.to_uppercase())),
            registers: match path {
                "embed" => text.contains("//go:embed"),
                "unsafe" => text.contains("//go:linkname"),
                _ => REGISTERING.iter().any(|part| path.contains(part)),
            },
            ..Import::default()
        };
        match spec.field("name").map(|it| &text[it.byte_range()]) {
            Some(".") => imports.push(import(path, ir.exprs.iter().any(is_foreign))),
            Some(alias) => imports.push(import(alias, alias == "_" || aliased.contains(path))),
            None if path == "C" => {}
            None => {
                let is_named = names.contains(likely_name(path));
                // The guess may be wrong, and then only the last name that fits no import lets it go.
                imports.extend([import(path, is_named), import(quoted, is_named || has_strays)]);
            }
        }
    }
    imports
}

/// A name loses its capital everywhere in the file. There is no marker if it may be a field in a literal.
fn markers(root: Node, ir: &FileIr, text: &str) -> Vec<Marker> {
    let mut uses = FxHashMap::<_, Vec<_>>::default();
    for node in arrears_cst::descendants(root).filter(|it| it.kind() == "identifier") {
        uses.entry(&text[node.byte_range()]).or_default().push(node);
    }
    let marker = |id| {
        let declaration = ir.declaration(id);
        let (name, at) = (declaration.name.as_str(), declaration.extent.start as usize);
        let (uses, becomes) = (uses.get(name)?, lowered(name));
        let in_comment = text[at..]
            .strip_prefix("// ")
            .and_then(|it| text::identifiers(it).next())
            .filter(|it| *it == name);
        let spans = uses.iter().map(Node::byte_range).chain(in_comment.map(|_| at + 3..at + 3 + name.len()));
        let edits = spans.map(|span| TextEdit::replace(span, &becomes)).collect();
        let is_key = |it: &Node| {
            it.parent().is_some_and(|it| it.kind() == "literal_element")
                && text[it.end_byte()..].starts_with(':')
        };
        (!uses.iter().any(is_key)).then_some(Marker {
            name: name.to_owned(),
            at,
            edits,
            becomes: Some(becomes),
        })
    };
    super::outline::exports(ir).into_iter().filter_map(marker).collect()
}

/// `HTTPGet` becomes `httpGet`.
fn lowered(name: &str) -> String {
    let capitals = name.chars().take_while(|it| it.is_uppercase()).count();
    let starts_a_word = capitals > 1 && name.chars().nth(capitals).is_some_and(char::is_lowercase);
    let split =
        name.char_indices().nth(capitals - usize::from(starts_a_word)).map_or(name.len(), |(at, _)| at);
    name[..split].to_lowercase() + &name[split..]
}
