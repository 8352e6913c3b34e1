//! The order in which edges are found. Files are linked on all threads, and one thread gathers them in order and
//! solves their flow meanwhile, so the result is the same at any thread count.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use arrears_model::{FileId, Shapes};

use crate::flow::Solver;
use crate::flow_graph::FileFlow;
use crate::{Found, Linker};

/// What one file adds.
struct Linked {
    found: Mutex<Found>,
    flow: Option<FileFlow>,
}

impl Linker<'_> {
    pub(super) fn link_code(&self) -> (Found, Shapes) {
        let files = Vec::from_iter(self.sources.iter().map(|_| OnceLock::new()));
        let linked = |index: usize| files[index].get_or_init(|| self.link_file(FileId::new(index)));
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
                let Linked { found: own, flow } = linked(index);
                found.absorb(std::mem::take(&mut own.lock().unwrap_or_else(PoisonError::into_inner)));
                flow.iter().for_each(|it| solver.add_file(it));
            }
        });
        let uses = std::mem::take(&mut found.uses);
        let link_the_rest = || {
            self.link_across_files(&mut found);
            solver.finish(&mut found);
        };
        let ((), shapes) = rayon::join(link_the_rest, || self.shapes(uses));
        found.absorb(escapes);
        rayon::spawn(move || drop(files));
        (found, shapes)
    }

    fn link_file(&self, file: FileId) -> Linked {
        let mut found = Found::default();
        self.link_entries(file, &mut found);
        self.link_imports(file, &mut found);
        self.link_declarations(file, &mut found);
        let flow = self.link_references(file, &mut found);
        self.link_mentions(file, &mut found);
        Linked { found: Mutex::new(found), flow }
    }

    fn link_across_files(&self, found: &mut Found) {
        self.link_groups(found);
        self.link_borrowed_methods(found);
        self.link_fixtures(found);
        self.link_clues(found);
        self.link_unknown_frameworks(found);
        self.link_raw_bytes(found);
        self.link_assembled_names(found);
        self.link_api(found);
        self.link_dependencies(found);
        self.link_importers(found);
        self.link_libraries(found);
        self.link_symbolic_links(found);
        self.link_absent_code(found);
    }
}
