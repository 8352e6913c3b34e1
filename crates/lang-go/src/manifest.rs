//! `go.mod`.

use arrears_ir::Form;
use arrears_ir::edit::{Cuts, Group, Span};
use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader, cuts};
use arrears_model::{FactKind, FileFact};

pub fn parse(reader: &mut Reader) -> Manifest {
    let mut manifest = Manifest { defines_package: true, ..reader.blank() };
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

pub fn file_facts(text: &str) -> Vec<FileFact> {
    let file_fact =
        |(line, at): (&str, u32)| match Vec::from_iter(line.split("//").next()?.split_whitespace())[..] {
            ["go", version] => Some(FileFact::runtime(at, line, "go", version, true)),
            ["toolchain", version] => Some(FileFact::runtime(at, line, "go", version, false)),
            [.., "=>", folder] if folder.starts_with(['.', '/', '"']) => {
                Some(FileFact::new(at, line, FactKind::LocalReplacement(folder.trim_matches('"').to_owned())))
            }
            _ => None,
        };
    text.lines().zip(1..).filter_map(file_fact).collect()
}

pub fn without(text: &str, name: &str, lines: &[u32]) -> Cuts {
    let (mut cuts, spans) = (cuts::in_lines(text, lines, name, "//"), cuts::line_spans(text));
    for (open, span) in spans.iter().enumerate().filter(|(_, it)| &text[(*it).clone()] == "require (") {
        let Some(close) = spans[open..].iter().position(|it| &text[it.clone()] == ")") else { continue };
        let inside = spans[open + 1..open + close].iter().filter(|it| !Span::is_empty(it)).cloned();
        cuts.groups.push(Group::block(inside).holding_up(span.start..spans[open + close].end));
    }
    cuts
}
