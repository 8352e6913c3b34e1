//! Types as lists of members, and the optional members that nothing sets.

use arrears_model::{FileId, Location, Name, Record, Unset};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Target, Use, Uses};
use crate::Linker;
use arrears_ir::spelling;
use arrears_ir::{Form, Relation, name_hash};

impl Linker<'_> {
    pub(super) fn records(&self, files: &[FileId], uses: &Uses) -> Vec<Record> {
        let mut written: FxHashMap<_, FxHashSet<u32>> = FxHashMap::default();
        for source in self.sources {
            written
                .entry(source.language.map(|it| self.registry.runtime_of(it)))
                .or_default()
                .extend(&source.ir.outline.written);
        }
        let mut records = Vec::new();
        for &file in files {
            for (id, members) in &self.ir(file).outline.records {
                let symbol = self.symbol_at(file, *id);
                let is_set = |name: Name| written[&self.runtime(file)].contains(&name_hash(&name));
                let unset = members.iter().enumerate().filter(|(_, it)| it.is_optional && !is_set(it.name));
                let bases = self
                    .declaration(symbol)
                    .supertypes
                    .iter()
                    .filter(|it| it.relation != Relation::NamedAfter);
                let decorators = &self.declaration(symbol).decorators;
                records.push(Record {
                    symbol,
                    members: members.clone(),
                    bases: bases
                        .map(|it| it.expr)
                        .chain(decorators.iter().map(|it| it.expr))
                        .map(|it| self.spell(file, it))
                        .collect(),
                    unset: unset.map(|(member, _)| Unset { member, spelled: None }).collect(),
                    constructions: uses
                        .get(&Target::Symbol(symbol))
                        .into_iter()
                        .flatten()
                        .filter_map(Use::as_call)
                        .collect(),
                });
            }
        }
        self.find_spellings(&mut records);
        records
    }

    /// A value may be read from a file or a command line, under any spelling of the member's name.
    fn find_spellings(&self, records: &mut [Record]) {
        let squashed = |record: &Record, it: &Unset| spelling::squashed(&record.members[it.member].name);
        let wanted: FxHashSet<_> =
            records.iter().flat_map(|record| record.unset.iter().map(|it| squashed(record, it))).collect();
        let spellings = (0..self.sources.len()).into_par_iter().map(FileId::new).flat_map_iter(|file| {
            let words =
                self.ir(file).mentions.iter().filter(|it| it.form != Form::Parameter && !wanted.is_empty());
            let words = words.map(move |it| (spelling::squashed(&it.text), Location { file, line: it.line }));
            words.filter(|(word, _)| wanted.contains(word))
        });
        let first: FxHashMap<_, _> = spellings.collect::<Vec<_>>().into_iter().rev().collect();
        for record in records {
            let places: Vec<_> =
                record.unset.iter().map(|it| first.get(&squashed(record, it)).copied()).collect();
            record.unset.iter_mut().zip(places).for_each(|(unset, place)| unset.spelled = place);
        }
    }
}
