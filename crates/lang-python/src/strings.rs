//! Strings that may name a module, and the calls that show them not to.

use ruff_python_ast::{Expr as PyExpr, ExprList, ExprTuple, Keyword};

use super::Lowering;
use super::syntax::affixes;
use arrears_ir::{Affixes, Computed, Expr, ExprId, Form, Sign, Usage, text};

/// They take a label, which is often dotted like a module and loads none.
const LABEL_TAKERS: &[&str] = &[
    "assertLogs",
    "assertNoLogs",
    "assign_perm",
    "at_level",
    "endswith",
    "getChild",
    "getLogger",
    "get_logger",
    "get_model",
    "get_objects_for_user",
    "get_task_logger",
    "has_perm",
    "has_perms",
    "permission_required",
    "remove_perm",
    "set_level",
    "startswith",
    "url_for",
];

/// A function, a parameter or a variable with one of these in its name may take modules to load.
const LOADER_WORDS: &[&str] = &[
    "addons",
    "apps",
    "autodiscover",
    "backend",
    "backends",
    "extension",
    "extensions",
    "imports",
    "include",
    "includes",
    "load",
    "module",
    "modules",
    "plugin",
    "plugins",
    "scan",
];

impl Lowering<'_> {
    /// A module at the top has no dot to tell it from a word, so the `name` of what takes it has to.
    pub(super) fn words_for_a_loader(&mut self, name: &str, value: &PyExpr) {
        let takes_modules = || {
            let is_listed = |word: &str| LOADER_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word));
            name.ends_with("from_object") || name.split('_').any(is_listed)
        };
        match value {
            PyExpr::StringLiteral(word) if takes_modules() && text::is_identifier(word.value.to_str()) => {
                self.out.mention(word.value.to_str(), Form::Module, self.at(value));
            }
            // Django's `include((patterns, "shop"))` gives the patterns a namespace.
            PyExpr::Tuple(ExprTuple { elts, .. })
                if name == "include" && elts.len() == 2 && !elts[0].is_string_literal_expr() => {}
            PyExpr::List(ExprList { elts, .. }) | PyExpr::Tuple(ExprTuple { elts, .. })
                if takes_modules() =>
            {
                elts.iter().for_each(|it| self.words_for_a_loader(name, it));
            }
            PyExpr::BinOp(sum) if takes_modules() => {
                let lists =
                    [&sum.left, &sum.right].into_iter().filter(|it| it.is_list_expr() || it.is_tuple_expr());
                lists.for_each(|it| self.words_for_a_loader(name, it));
            }
            _ => {}
        }
    }

    /// `"shop.plugins." + name` is a module name in the making, wherever it ends up.
    pub(super) fn computed_string(&mut self, expression: &PyExpr) {
        let is_module_name =
            |text: &str| text.contains('.') && text.split('.').next().is_some_and(text::is_identifier);
        let Some(ends) = affixes(expression) else { return };
        if is_module_name(&ends.prefix) {
            self.out.import_computed(Computed::Between(ends), self.at(expression));
        } else if ends.prefix.starts_with('_') {
            self.out.clue(Sign::SpellsPrivate(ends.pattern()), self.at(expression));
        }
        // A class may tell its base which of its members to use, as in `f"title_{language}"`.
        let class = self.out.owner.and_then(|it| self.out.ir.declaration(it).container);
        let is_a_name = ends.prefix.ends_with('_') && text::is_identifier(&ends.prefix) && ends.is_telling();
        if let Some(class) =
            class.filter(|&it| is_a_name && !self.out.ir.declaration(it).supertypes.is_empty())
        {
            let own = self.out.expr(Expr::This(class));
            self.out.refer(own, Usage::Chosen(ends), self.at(expression));
        }
    }

    pub(super) fn string(&mut self, value: &str, offset: u32) {
        if self.in_labels && !value.contains(char::is_uppercase) {
            return self.out.mention(value, Form::Replaced, offset);
        }
        self.out.string(value, offset);
        // Like `"_on_"`, it may be the start of a name that is put together elsewhere.
        let (start, rest) = value.split_at(value.find(['%', '{']).unwrap_or(value.len()));
        let is_a_start =
            !rest.is_empty() || start.len() > 1 && start.ends_with('_') && !start.starts_with("__");
        if start.starts_with('_') && is_a_start {
            self.out.clue(Sign::SpellsPrivate(Affixes::new(start, "").pattern()), offset);
        }
    }

    /// Lowers the value of a variable or a key. Loggers are named after modules, and load none.
    pub(super) fn lower_named(
        &mut self,
        name: &str,
        value: &PyExpr,
        lower: fn(&mut Self, &PyExpr) -> ExprId,
    ) -> ExprId {
        let ends_with = |end: &&str| {
            name.get(name.len().saturating_sub(end.len())..).is_some_and(|it| it.eq_ignore_ascii_case(end))
        };
        self.words_for_a_loader(name, value);
        let has_labels =
            !value.is_call_expr() && ["loggers", "logger_name", "logger_names"].iter().any(ends_with);
        let outer = std::mem::replace(&mut self.in_labels, has_labels);
        let lowered = lower(self, value);
        self.in_labels = outer;
        lowered
    }

    /// In a local with one value, such a name waits to see where it goes. `mark` is where its import stands.
    pub(super) fn hold_computed_name(&mut self, target: &PyExpr, value: &PyExpr, mark: usize) {
        let is_made = affixes(value).is_some() && self.out.ir.computed_imports.len() == mark + 1;
        if is_made && self.local(target).is_some_and(|it| it.bindings == 1 && it.place.is_none()) {
            let held = self.out.ir.computed_imports.pop();
            self.local(target).into_iter().for_each(|local| local.module_name = held);
        }
    }

    /// Takes an argument that is spelled like modules and loads none: a namespace of URLs, or what a wheel holds.
    /// Says whether it is one.
    pub(super) fn labels(&mut self, function: &str, keyword: &Keyword) -> bool {
        match (function, keyword.arg.as_deref(), &keyword.value) {
            ("include", Some("namespace"), PyExpr::StringLiteral(_)) => true,
            ("setup", Some("packages"), PyExpr::List(list))
                if list.elts.iter().all(PyExpr::is_string_literal_expr) =>
            {
                for package in list.elts.iter().filter_map(PyExpr::as_string_literal_expr) {
                    let form =
                        if package.value.to_str().contains('.') { Form::Replaced } else { Form::Imported };
                    self.out.mention(package.value.to_str(), form, self.at(package));
                }
                true
            }
            _ => false,
        }
    }

    /// Lowers an argument of a function with this name.
    pub(super) fn argument(
        &mut self,
        function: &str,
        position: usize,
        argument: &PyExpr,
        usage: Usage,
    ) -> ExprId {
        self.words_for_a_loader(function, argument);
        let is_label = LABEL_TAKERS.contains(&function);
        let is_patched = position == 0 && self.is_test && matches!(function, "patch" | "setattr" | "delattr");
        match argument {
            PyExpr::StringLiteral(_) if is_label => ExprId::PLAIN,
            PyExpr::StringLiteral(path)
                if is_patched && path.value.to_str().split('.').all(text::is_identifier) =>
            {
                self.out.mention(path.value.to_str(), Form::Replaced, self.at(argument));
                ExprId::PLAIN
            }
            _ if is_label && self.local(argument).is_some_and(|it| it.module_name.is_some()) => ExprId::PLAIN,
            _ => {
                let mark = self.out.ir.computed_imports.len();
                let value = self.consume(argument, usage);
                if is_label && affixes(argument).is_some() && self.out.ir.computed_imports.len() == mark + 1 {
                    self.out.ir.computed_imports.pop();
                }
                value
            }
        }
    }
}
