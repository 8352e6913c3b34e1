//! From the outlines of the files to [`Shapes`].

mod abstractions;
mod records;
mod routines;
mod uses;

use std::mem::take;
use std::sync::Arc;

use arrears_model::{Block, Code, Facts, FileId, Generic, Instantiation, Name, Shapes, SymbolId};
use rustc_hash::FxHashMap;

use crate::found::{Target, Use};

use super::Linker;
use arrears_ir::project::Source;

use arrears_ir::DeclarationId;

type Uses = FxHashMap<Target, Vec<Use>>;

impl Linker<'_> {
    pub(super) fn shapes(&self, found: Vec<(Target, Use)>) -> Shapes {
        let is_outlined = |&file: &FileId| {
            let info = self.facts.file(file);
            !self.ir(file).outline.tokens.is_empty() && info.is_subject() && !info.is_test()
        };
        let files: Vec<_> = (0..self.sources.len()).map(FileId::new).filter(is_outlined).collect();
        if files.is_empty() {
            return Shapes::default();
        }
        let mut uses = Uses::default();
        found.into_iter().for_each(|(target, it)| uses.entry(target).or_default().push(it));
        let ((routines, generics), (abstractions, records, exports)) = rayon::join(
            || (self.routines(&files, &uses), self.generics(&files, &uses)),
            || (self.abstractions(&files, &uses), self.records(&files, &uses), self.exports(&files)),
        );
        Shapes { routines, abstractions, generics, records, exports, code: Vec::new() }
    }

    fn symbol_at(&self, file: FileId, id: DeclarationId) -> SymbolId {
        SymbolId(self.facts.file(file).symbols.start + id.0)
    }

    fn generics(&self, files: &[FileId], uses: &Uses) -> Vec<Generic> {
        let declared =
            files.iter().flat_map(|&file| self.ir(file).outline.generics.iter().map(move |it| (file, it)));
        let generic = |(file, (id, parameters)): (FileId, &(DeclarationId, Vec<_>))| {
            let symbol = self.symbol_at(file, *id);
            let all = uses.get(&Target::Symbol(symbol)).map_or(&[][..], Vec::as_slice);
            let uses = all.iter().map(|it| Instantiation {
                user: it.user,
                at: it.at,
                arguments: it.type_arguments.clone(),
            });
            Generic { symbol, parameters: parameters.clone(), uses: uses.collect() }
        };
        declared.map(generic).collect()
    }

    fn exports(&self, files: &[FileId]) -> Vec<SymbolId> {
        let of = |&file: &FileId| {
            let ir = self.ir(file);
            // Where a capital exports a name, the one without it has to be free.
            let is_free = move |&id: &DeclarationId| {
                let mut letters = ir.declaration(id).name.as_str().chars();
                let private = Name::from(&String::from_iter(
                    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters),
                ));
                !self.semantics(file).exports_by_capital
                    || ir.namespace.is_none_or(|it| self.symbols.in_package(it, private).is_empty())
            };
            let exports = self.language(file).map(|it| self.registry.language(it).removable_exports(ir));
            exports.into_iter().flatten().filter(is_free).map(move |id| self.symbol_at(file, id))
        };
        files.iter().flat_map(of).collect()
    }
}

/// The tokens of the product's files. They are moved out of each source that nothing else holds.
pub fn take_code(facts: &Facts, sources: &mut [Arc<Source>]) -> Vec<Code> {
    let code = |(index, (file, source)): (usize, (&arrears_model::File, &mut Arc<Source>))| {
        (!source.ir.outline.tokens.is_empty() && file.is_subject() && !file.is_test()).then_some(())?;
        let (text, tokens, blocks) = match Arc::get_mut(source) {
            Some(Source { text, ir, .. }) => {
                (take(text), take(&mut ir.outline.tokens), take(&mut ir.outline.blocks))
            }
            None => (source.text.clone(), source.ir.outline.tokens.clone(), source.ir.outline.blocks.clone()),
        };
        let symbol = |id: DeclarationId| SymbolId(file.symbols.start + id.0);
        let block = |it: Block<Option<DeclarationId>>| Block {
            owner: it.owner.map(symbol),
            statements: it.statements,
        };
        let mut functions =
            Vec::from_iter(source.ir.outline.routines.iter().map(|it| (symbol(it.id), it.tokens.clone())));
        functions.sort_by_key(|it| it.0);
        Some(Code {
            file: FileId::new(index),
            folder_is_package: source.ir.namespace.is_some(),
            text,
            tokens,
            functions,
            blocks: blocks.into_iter().map(block).collect(),
        })
    };
    facts.files.iter().zip(sources).enumerate().filter_map(code).collect()
}
