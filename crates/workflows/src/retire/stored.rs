//! Stored data: the models that describe it, and its migrations. A retirement lists these, and deletes none.

use std::collections::BTreeSet;

use arrears_analysis::retire;
use arrears_ir::edit::widen;
use arrears_ir::text::identifiers;
use arrears_model::{EdgeKind, Facts, File, FileId, FileTraits, KeepReason, Kept, NodeId, paths};

use super::draft::Draft;
use crate::collect::Review;

/// A declaration with one of these maps a table or a collection.
const MAPPINGS: &[&str] = &[
    "(Model)",
    ".Model)",
    "@Document",
    "@Entity",
    "@Table",
    "__tablename__",
    "DeriveEntityModel",
    "gorm.Model",
    "gorm:\"",
    "mongoose.model(",
    "mysqlTable(",
    "pgTable(",
    "sequelize.define(",
    "sqliteTable(",
    "table=True",
];
const MIGRATION_FOLDERS: &[&str] = &["alembic", "changelog", "migrate", "migration", "migrations"];

fn is_migration(file: &File) -> bool {
    paths::parent(&file.path).split('/').any(|it| MIGRATION_FOLDERS.contains(&it))
        || matches!(paths::extension(&file.path), "db" | "prisma" | "sql" | "sqlite" | "sqlite3")
}

/// As nodes of the review's facts.
pub(super) fn find(review: &Review) -> Vec<NodeId> {
    let facts = review.facts;
    let in_file = |id: FileId| {
        let file = facts.file(id);
        if is_migration(file) {
            return vec![facts.graph.file(id)];
        }
        let text = file
            .language
            .and_then(|_| review.snapshot.read_text(&file.path))
            .filter(|text| MAPPINGS.iter().any(|it| text.contains(it)));
        let maps = |&it: &_| {
            let symbol = facts.symbol(it);
            let source =
                text.as_ref().and_then(|text| text.get(widen(symbol.extent.start..symbol.extent.end)));
            symbol.container.is_none()
                && source.is_some_and(|source| MAPPINGS.iter().any(|it| source.contains(it)))
        };
        file.symbol_ids().filter(maps).map(|it| facts.graph.symbol(it)).collect()
    };
    (0..facts.files.len())
        .map(FileId::new)
        .filter(|&it| !facts.file(it).is_test())
        .flat_map(in_file)
        .collect()
}

/// Those of `stored` that only the removed code had a use for. `spared` are the targets that hold some.
pub(super) fn list(draft: &mut Draft, after: &Facts, stored: &[NodeId], spared: &[NodeId]) {
    let before = draft.review.facts;
    let is_used_by = |facts: &Facts, node: NodeId, counts: &dyn Fn(NodeId) -> bool| {
        facts.graph.incoming(node).any(|it| {
            it.kind == EdgeKind::Use
                && counts(it.from)
                && !facts.is_test_code(it.from)
                && facts.file_of(it.from) != facts.file_of(node)
        })
    };
    let is_orphan = |node: NodeId| {
        before.holders(node).any(|it| spared.contains(&it))
            || is_used_by(before, node, &|it| draft.is_gone(it))
                && after.counterparts(before, node).iter().all(|&it| !is_used_by(after, it, &|_| true))
    };
    let mut listed = BTreeSet::from_iter(stored.iter().copied().filter(|&it| is_orphan(it)));
    let models = listed
        .iter()
        .filter_map(|&it| before.graph.symbol_at(it))
        .map(|it| before.symbol(it).name.to_lowercase());
    let names = BTreeSet::from_iter(models.chain(orphaned_tables(draft, after)));
    let has_a_name = |&node: &NodeId| {
        let file =
            before.file_of(node).map(|it| before.file(it)).filter(|it| is_migration(it) && !names.is_empty());
        let text = file.and_then(|it| draft.snapshot.read_text(&it.path)).unwrap_or_default().to_lowercase();
        identifiers(&text).any(|it| names.contains(it))
    };
    listed.extend(stored.iter().copied().filter(has_a_name));
    let reason =
        "It describes stored data that only the retired code used. Drop that with a migration of its own.";
    let sites = listed.into_iter().filter_map(|it| retire::site(before, it));
    draft.plan.kept.extend(sites.map(|it| Kept {
        why: KeepReason::StoredData,
        reason: reason.to_owned(),
        sites: vec![it],
    }));
}

/// The tables that removed SQL names, and no other.
fn orphaned_tables(draft: &Draft, after: &Facts) -> Vec<String> {
    let tables = |text: &str| {
        let words = Vec::from_iter(identifiers(text).filter(|it| !it.is_empty()));
        let named = words.windows(2).filter(|it| ["FROM", "INTO", "JOIN", "UPDATE"].contains(&it[0]));
        BTreeSet::from_iter(named.map(|it| it[1].to_lowercase()))
    };
    let mut names = tables(&draft.removed_text());
    for file in after
        .files
        .iter()
        .filter(|it| it.traits.contains(FileTraits::PARSED) && !it.is_test() && !is_migration(it))
    {
        if !names.is_empty() {
            names = &names - &tables(&draft.snapshot.read_text(&file.path).unwrap_or_default());
        }
    }
    Vec::from_iter(names)
}
