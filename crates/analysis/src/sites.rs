//! From nodes to the places that reports show.

use arrears_model::{
    Burden, CoChange, DependencyId, EdgeKind, Extent, Facts, FileId, Node, NodeId, Resource, Site, SiteKind,
    SymbolId,
};

pub fn of(facts: &Facts, node: NodeId) -> Option<Site> {
    Some(match facts.graph.node(node) {
        Node::File(file) => {
            let whole =
                Extent { start_line: 1, end_line: facts.file(file).lines.max(1), ..Extent::default() };
            Site { kind: SiteKind::File, ..span(facts, file, whole, "file") }
        }
        Node::Symbol(id) => {
            let symbol = facts.symbol(id);
            let place = span(facts, symbol.file, symbol.extent, symbol.label());
            Site { kind: SiteKind::Symbol, symbol: Some(facts.qualified_name(id)), ..place }
        }
        Node::Dependency(dependency) => {
            let dependency = facts.dependency(dependency);
            let place = line(facts, dependency.manifest, dependency.line, "dependency");
            Site { kind: SiteKind::Dependency, symbol: Some(dependency.name.to_string()), ..place }
        }
        Node::Resource(resource) => places_of(facts, facts.resource(resource)).next()?,
        Node::Outside | Node::Surface(_) | Node::Group => return None,
    })
}

pub fn places_of<'a>(facts: &'a Facts, resource: &'a Resource) -> impl Iterator<Item = Site> + 'a {
    let (kind, symbol) = match resource.kind.is_file() {
        true => (SiteKind::File, None),
        false => (SiteKind::Symbol, Some(resource.name.clone())),
    };
    let site = move |&(file, extent): &_| Site {
        kind,
        symbol: symbol.clone(),
        ..span(facts, file, extent, resource.kind.label())
    };
    resource.places.iter().map(site)
}

/// The nodes at a site: a file, a dependency, or the declarations with its name that start on its line.
pub fn nodes_at(facts: &Facts, site: &Site) -> Vec<NodeId> {
    let Some(file) = facts.file_id(&site.file) else { return Vec::new() };
    let mut nodes: Vec<_> = match site.kind {
        SiteKind::File => vec![facts.graph.file(file)],
        SiteKind::Symbol => facts
            .file(file)
            .symbol_ids()
            .filter(|&it| facts.symbol(it).extent.start_line == site.start_line)
            .map(|it| facts.graph.symbol(it))
            .collect(),
        SiteKind::Dependency => {
            (0..facts.dependencies.len()).map(|it| facts.graph.dependency(DependencyId::new(it))).collect()
        }
        SiteKind::Span => Vec::new(),
    };
    nodes.retain(|&node| facts.file_of(node) == Some(file) && of(facts, node).as_ref() == Some(site));
    nodes
}

pub fn span(facts: &Facts, file: FileId, extent: Extent, label: &str) -> Site {
    Site::span(&facts.file(file).path, extent.start_line, extent.end_line, label)
}

pub fn line(facts: &Facts, file: FileId, line: u32, label: &str) -> Site {
    span(facts, file, Extent { start_line: line.max(1), end_line: line.max(1), ..Extent::default() }, label)
}

/// Every declaration that shares a symbol's container and name, in order.
pub fn declarations(facts: &Facts, symbol: SymbolId) -> Vec<SymbolId> {
    let joined = facts.graph.outgoing(facts.graph.symbol(symbol)).filter(|edge| edge.kind == EdgeKind::Part);
    let others = joined.filter_map(|edge| facts.graph.symbol_at(edge.to));
    let is_declaration = |other: &SymbolId| {
        facts.symbol(*other).name == facts.symbol(symbol).name
            && facts.symbol(symbol).kind != arrears_model::SymbolKind::Extension
            && facts.symbol(symbol).container != Some(*other)
    };
    let mut declarations: Vec<_> = others.filter(is_declaration).chain([symbol]).collect();
    declarations.sort_unstable();
    declarations.dedup();
    declarations
}

/// The cost of some lines of a file, which counts by its share. Test code counts by its lines alone, or
/// a stale fixture would outrank the product's debt.
pub fn burden(facts: &Facts, file: FileId, lines: u32) -> Burden {
    let share = f64::from(lines) / f64::from(facts.file(file).lines.max(lines).max(1));
    let files = if facts.file(file).is_test() { 0.0 } else { (share * 1000.0).round() / 1000.0 };
    Burden { files, lines, ..Burden::default() }
}

/// How the files of some copies have changed.
pub fn co_change(facts: &Facts, copies: &[Site]) -> Option<CoChange> {
    let history = facts.history.as_ref().filter(|_| copies.iter().any(|it| it.file != copies[0].file))?;
    Some(history.co_change(copies.iter().map(|site| site.file.as_str())))
}

/// `src/a.ts:3` or `src/a.ts:3-9`.
pub fn lines_of(site: &Site) -> String {
    match (site.start_line, site.end_line) {
        (start, end) if start == end => format!("{}:{start}", site.file),
        (start, end) => format!("{}:{start}-{end}", site.file),
    }
}
