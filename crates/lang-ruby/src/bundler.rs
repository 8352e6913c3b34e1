//! Gemfiles, gemspecs and lockfiles. The first two are programs, so only what is written out in full is known.

use arrears_ir::lockfile::{Format, Lockfile};
use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader};
use arrears_ir::text;
use arrears_model::Name;

fn strings(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'']).skip(1).step_by(2)
}

pub fn parse(reader: &mut Reader, is_gemspec: bool) -> Manifest {
    let mut manifest = Manifest { defines_package: true, importable: is_gemspec, ..reader.blank() };
    // For each block around, whether it is a group that the product leaves out.
    let mut blocks = Vec::new();
    for (line, number) in reader.out.text.lines().zip(1..) {
        let line = line.split(" #").next().unwrap_or(line).trim();
        let verb = line.split(['(', ' ']).next().and_then(|it| it.rsplit('.').next()).unwrap_or_default();
        let is_for_development = |it: &str| {
            it.contains("group")
                && !it.contains("production")
                && (it.contains("development") || it.contains("test"))
        };
        match (verb, strings(line).next()) {
            _ if line.starts_with('#') => {}
            (
                "add_dependency" | "add_development_dependency" | "add_runtime_dependency" | "gem",
                Some(name),
            ) => {
                let is_development =
                    verb.contains("development") || is_for_development(line) || blocks.contains(&true);
                let range = strings(line)
                    .nth(1)
                    .filter(|it| it.starts_with(|c: char| c.is_ascii_digit() || "~><=".contains(c)));
                let declared = Declared::new(
                    name,
                    number,
                    if is_development { Purpose::Development } else { Purpose::Runtime },
                );
                manifest.dependencies.push(Declared {
                    is_conditional: !blocks.is_empty() || line.contains("platform"),
                    ..declared.allowing(range)
                });
            }
            ("name", Some(name)) if is_gemspec => manifest.name = Some(name.to_owned()),
            ("end", _) => _ = blocks.pop(),
            _ if line.ends_with(" do")
                || line.contains(" do |")
                || matches!(verb, "case" | "if" | "unless") =>
            {
                blocks.push(is_for_development(line))
            }
            ("files" | "test_files", _) => {}
            _ => {
                text::code(line, &mut |word, form| reader.out.mention(word, form, reader.out.offset_of(word)))
            }
        }
    }
    manifest
}

/// A gem stands at four spaces, and what it needs at six.
pub fn read_lockfile(lockfile: &mut Lockfile, text: &str) {
    (lockfile.manager, lockfile.format) = ("bundler", Format::Versions);
    let (mut section, mut current) = ("", "");
    for line in text.lines() {
        let (name, version) = line.trim().split_once(" (").unwrap_or((line.trim(), ""));
        match line.len() - line.trim_start().len() {
            0 => section = name,
            4 => {
                lockfile.overridden.extend((section != "GEM").then(|| name.to_owned()));
                current = name;
                lockfile.package(name);
                lockfile.add_version(name, version.split([')', '-']).next().unwrap_or_default());
            }
            6 => lockfile.package(current).requires.push(Name::from(name)),
            _ => {}
        }
    }
}
