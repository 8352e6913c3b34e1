//! `arrears defers`.

use arrears_model::{Defers, FileTraits};

use crate::loader::{Loader, Wanted, drop_in_background};
use crate::{Context, Result, settings};

pub fn defers(context: &Context<'_>) -> Result<Defers> {
    let root = &context.folders.root;
    let settings = settings::load(root)?;
    context.progress.begin("Listing files", None);
    let snapshot = arrears_facts::working_tree(root)?;
    let loader = Loader::new(context);
    let facts = loader.facts(&snapshot, &settings, Wanted { file_facts: true, ..Wanted::default() })?;
    loader.save();
    let markers = arrears_analysis::defers::defers(&facts, context.clock.today());
    let unparsed =
        facts.files.iter().filter(|it| it.language.is_some() && !it.traits.contains(FileTraits::PARSED));
    let result = Defers {
        schema: Defers::SCHEMA,
        files_read: facts.files.iter().filter(|it| it.traits.contains(FileTraits::MAINTAINED)).count(),
        files_not_parsed: unparsed.map(|it| it.path.clone()).collect(),
        finds_sample: markers.is_empty().then(arrears_facts::finds_sample),
        markers,
    };
    drop_in_background(facts);
    Ok(result)
}
