//! The declarations of a file, for moving them to others of its package.

use tree_sitter::Node;

use arrears_cst::{Syntax, descendants};
use arrears_ir::Problem;
use arrears_ir::top_level::{Linkage, Role, Statement, TopLevel, with_comments};
use arrears_model::paths;

/// As the last word of a file's name, each of these decides when it is compiled.
#[rustfmt::skip]
const SUFFIXES: &[&str] = &[
    "test", "aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "js", "linux", "nacl", "netbsd", "openbsd", "plan9", "solaris",
    "wasip1", "windows", "zos", "386", "amd64", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64", "ppc64le", "riscv64", "s390x", "wasm",
];

pub fn top_level(path: &str, text: &str) -> Result<TopLevel, Problem> {
    let tree = super::parse(text)?;
    let nodes = tree.root_node().operands();
    let mut out = TopLevel::new(Linkage::Package);
    out.code_start = nodes.first().map_or(0, Node::start_byte);
    out.reserved = SUFFIXES.iter().map(|it| it.to_string()).collect();
    out.obstacle = match paths::stem(path).rsplit_once('_') {
        Some((_, last)) if SUFFIXES.contains(&last) => Some("its name limits it to one platform"),
        _ if text.contains("import \"C\"") => Some("it uses cgo"),
        _ => text.contains("//go:build ignore").then_some("it is run on its own"),
    };
    for (node, span) in
        nodes.iter().zip(with_comments(text, &Vec::from_iter(nodes.iter().map(Node::byte_range))))
    {
        if matches!(node.kind(), "package_clause" | "import_declaration") {
            continue;
        }
        let declares = names(*node, text);
        let is_called_for =
            node.kind() == "function_declaration" && matches!(&*declares.concat(), "init" | "main");
        // Variables are initialised in the order of their files.
        let is_computed =
            node.kind() == "var_declaration" && descendants(*node).any(|it| it.kind() == "call_expression");
        let has_directive =
            ["//go:embed", "//go:generate", "//go:linkname"].iter().any(|it| text[span.clone()].contains(it));
        let role =
            if is_called_for || is_computed || has_directive { Role::Inert } else { Role::Declaration };
        out.statements.push(Statement { span, role, declares, ..Statement::default() });
    }
    Ok(out)
}

fn names(node: Node, text: &str) -> Vec<String> {
    let spell = |node: Node| text[node.byte_range()].to_owned();
    let receiver =
        node.field("receiver").and_then(|it| descendants(it).find(|it| it.kind() == "type_identifier"));
    if let Some(name) = node.field("name") {
        return vec![receiver.map_or(spell(name), |it| format!("{}.{}", spell(it), spell(name)))];
    }
    let list = node.operands().into_iter().find(|it| it.kind().ends_with("_spec_list")).unwrap_or(node);
    list.operands()
        .iter()
        .flat_map(|it| it.fields("name"))
        .filter(Node::is_named)
        .map(spell)
        .filter(|it| it != "_")
        .collect()
}
