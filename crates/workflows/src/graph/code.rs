//! Source files, what they declare, and their references.

use arrears_model::{
    Confidence, EdgeKind, Facts, FileId, FileTraits, Material, Node, NodeId, Relation, SymbolKind,
    SymbolTraits,
};

use super::Builder;

pub fn add(builder: &mut Builder, facts: &Facts) {
    let graph = &facts.graph;
    // By node. What is too small for a node of its own goes by what holds it.
    let mut ids: Vec<Option<String>> = vec![None; graph.node_count()];
    for (at, file) in facts.files.iter().enumerate() {
        if file.language.is_none() || !file.traits.contains(FileTraits::MAINTAINED) {
            continue;
        }
        builder.file(&file.path, Material::Code);
        ids[graph.file(FileId::new(at)).index()] = Some(file.path.clone());
        for id in file.symbol_ids() {
            let (symbol, node) = (facts.symbol(id), graph.symbol(id));
            let outer =
                facts.container_of(node).and_then(|it| ids[it.index()].clone()).unwrap_or(file.path.clone());
            if matches!(symbol.kind, SymbolKind::Field | SymbolKind::EnumMember)
                || symbol.traits.contains(SymbolTraits::SYNTHETIC)
            {
                ids[node.index()] = Some(outer);
                continue;
            }
            let name = facts.qualified_name(id);
            let own = format!("{}::{name}", file.path);
            builder.node(&own, &name, Material::Code, (&file.path, symbol.extent.start_line));
            builder.link(&outer, Relation::Contains, &own, Confidence::Resolved);
            ids[node.index()] = Some(own);
        }
    }
    let id_of = |node: NodeId| ids[node.index()].as_deref();
    for edge in graph.edges() {
        let (relation, confidence) = match (edge.kind, graph.node(edge.to)) {
            (EdgeKind::Load, Node::File(_)) => (Relation::Imports, Confidence::Resolved),
            (EdgeKind::Use | EdgeKind::Write | EdgeKind::Run, _) => (Relation::Uses, Confidence::Resolved),
            (EdgeKind::Override, _) => (Relation::Overrides, Confidence::Resolved),
            (EdgeKind::Maybe, _) => (Relation::Uses, Confidence::Possible),
            _ => continue,
        };
        if let Some((source, target)) = id_of(edge.from).zip(id_of(edge.to)) {
            builder.link(source, relation, target, confidence);
        }
    }
}
