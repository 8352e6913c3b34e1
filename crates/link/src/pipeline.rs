//! The order in which edges are found. Files are linked on all threads, and one thread gathers them in order and
//! solves their flow meanwhile, so the result is the same at any thread count.

use std::mem::take;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use arrears_model::{FileId, Shapes};

use crate::flow::Solver;
use crate::flow_graph::FileFlow;
use crate::{Found, Linker};

/// What one file adds.
struct Linked {
    outline: Mutex<Found>,
    code: Arc<LinkedCode>,
}

/// What its references and mentions add. It depends on no other file's code, so it can outlast an edit.
pub struct LinkedCode {
    found: Mutex<Found>,
    flow: Option<FileFlow>,
}

impl Linker<'_> {
    /// `kept` has the code that needs no linking, by file, and gets all of it for the next time.
    /// `beside` runs during the last steps, which keep only one thread busy.
    pub(super) fn link_code<T: Send>(
        &self,
        kept: Option<&mut Vec<Option<Arc<LinkedCode>>>>,
        beside: impl FnOnce() -> T + Send,
    ) -> (Found, Shapes, T) {
        let files = Vec::from_iter(self.sources.iter().map(|_| OnceLock::new()));
        let known = |index: usize| kept.as_ref()?.get(index)?.clone();
        let linked =
            |index: usize| files[index].get_or_init(|| self.link_file(FileId::new(index), known(index)));
        let next = AtomicUsize::new(0);
        let link_next =
            || Some(next.fetch_add(1, Relaxed)).filter(|&it| it < files.len()).map(linked).is_some();

        let (mut found, mut escapes) = (Found::with_room_for(self.sources), Found::default());
        let mut solver = Solver::new(self, &mut escapes);
        rayon::scope(|scope| {
            (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| while link_next() {}));
            solver.seed_members();
            for (index, file) in files.iter().enumerate() {
                while file.get().is_none() && link_next() {}
                let Linked { outline, code } = linked(index);
                let [mut outline, mut own] =
                    [outline, &code.found].map(|it| it.lock().unwrap_or_else(PoisonError::into_inner));
                found.absorb(take(&mut outline));
                found.absorb(if kept.is_some() { own.clone() } else { take(&mut own) });
                code.flow.iter().for_each(|it| solver.add_file(it));
            }
        });
        let uses = take(&mut found.uses);
        let link_the_rest = || {
            self.link_across_files(&mut found);
            solver.finish(&mut found);
        };
        let ((), (other, shapes)) = rayon::join(link_the_rest, || rayon::join(beside, || self.shapes(uses)));
        found.absorb(escapes);
        kept.into_iter().for_each(|it| *it = files.iter().map(|it| Some(it.get()?.code.clone())).collect());
        rayon::spawn(move || drop(files));
        (found, shapes, other)
    }

    fn link_file(&self, file: FileId, known: Option<Arc<LinkedCode>>) -> Linked {
        let mut outline = Found::default();
        self.link_entries(file, &mut outline);
        self.link_imports(file, &mut outline);
        self.link_declarations(file, &mut outline);
        let code = known.unwrap_or_else(|| {
            let mut found = Found::default();
            let flow = self.link_references(file, &mut found);
            self.link_mentions(file, &mut found);
            Arc::new(LinkedCode { found: Mutex::new(found), flow })
        });
        Linked { outline: Mutex::new(outline), code }
    }

    fn link_across_files(&self, found: &mut Found) {
        self.link_groups(found);
        self.link_borrowed_methods(found);
        self.link_doubles(found);
        self.link_fixtures(found);
        self.link_clues(found);
        self.link_unknown_frameworks(found);
        self.link_stand_ins(found);
        self.note_embedded_frameworks(found);
        self.link_raw_bytes(found);
        self.link_assembled_names(found);
        self.link_api(found);
        self.link_dependencies(found);
        self.link_importers(found);
        self.link_libraries(found);
        self.link_corpora(found);
        self.link_sample_packages(found);
        self.link_symbolic_links(found);
        self.link_absent_code(found);
    }
}
