//! `go.mod`.

use arrears_model::Ecosystem;

use super::{Declared, Manifest, Purpose, Reader};
use crate::ir::Form;

pub fn parse(reader: &mut Reader) -> Manifest {
    let mut manifest = Manifest { defines_package: true, ..Manifest::new(Ecosystem::Go) };
    let mut block = None;
    for (line, number) in reader.out.text.lines().zip(1..) {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let mut words = code.split_whitespace().map(|word| word.trim_matches('"'));
        let verb = block.or_else(|| words.next());
        match (verb, words.next()) {
            (_, Some("(")) => block = verb,
            (_, Some(")")) => block = None,
            (Some("module"), Some(path)) => manifest.name = Some(path.to_owned()),
            // An indirect requirement is the toolchain's to keep or drop.
            (Some("require"), Some(path)) if !comment.trim_start().starts_with("indirect") => {
                manifest
                    .dependencies
                    .push(Declared::new(path, number, Purpose::Runtime).allowing(words.next()));
            }
            (Some("replace"), Some(path)) => manifest.overridden.push(path.to_owned()),
            (Some("tool"), Some(path)) => reader.out.mention(path, Form::Package, reader.out.offset_of(path)),
            _ => {}
        }
    }
    // Nobody can download a module whose path starts with no host name.
    let host = manifest.name.as_deref().and_then(|path| path.split('/').next());
    manifest.importable = host.is_none_or(|host| host.contains('.'));
    manifest
}
