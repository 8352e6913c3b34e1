//! The comments by which the asset pipeline of Rails joins files, such as `//= require_tree ./views`.

use arrears_ir::{Computed, SelfEntry, Takes, Tree, Usage};
use arrears_model::{FileId, paths};
use oxc_ast::ast::Program;

use super::Lowering;

/// It starts the specifier of a file that may be in any folder of assets.
pub const SCHEME: &str = "sprockets:";

impl Lowering<'_> {
    pub(super) fn follow_sprockets(&mut self, path: &str, program: &Program) {
        for comment in program.comments.iter().filter(|_| path.contains("assets/")) {
            let lines = comment.span.source_text(self.out.text).lines();
            for directive in lines.filter_map(|it| it.trim_start_matches(['/', '*', ' ']).strip_prefix('=')) {
                let is_one = self.follow_directive(directive, comment.span.start);
                if is_one && matches!(paths::stem(path), "application" | "manifest") {
                    self.out.ir.entry = Some(SelfEntry::Toolchain);
                }
            }
        }
    }

    /// Says whether it is one.
    fn follow_directive(&mut self, directive: &str, offset: u32) -> bool {
        let mut words = directive.split_whitespace().map(|it| it.trim_matches(['"', '\'']));
        let (verb, given) = (words.next().unwrap_or_default(), words.next().unwrap_or("."));
        let glob =
            |end: &str| Computed::Glob(format!("./{}/{end}", given.trim_start_matches("./")).as_str().into());
        match verb {
            "require_tree" | "link_tree" => self.out.import_computed(glob("**"), offset),
            "require_directory" | "link_directory" => self.out.import_computed(glob("*"), offset),
            "require" | "include" | "link" => {
                let scheme = if given.starts_with('.') { "" } else { SCHEME };
                let module = self.out.import_optional(&format!("{scheme}{given}"), Takes::Module, offset);
                self.out.refer(module, Usage::Followed, offset);
            }
            _ => return false,
        }
        true
    }
}

/// The scripts with this path from some folder of assets.
pub fn assets_named(tree: &Tree, name: &str) -> Vec<FileId> {
    let name = name.strip_suffix(".js").unwrap_or(name);
    let is_it = |path: &str| {
        let inside = path.rsplit_once("assets/").and_then(|it| it.1.split_once('/')).map_or("", |it| it.1);
        inside.strip_prefix(name).is_some_and(|it| matches!(it, ".js" | "/index.js"))
    };
    tree.files().filter(|it| is_it(it.1)).map(|it| it.0).collect()
}
