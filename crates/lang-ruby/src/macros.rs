//! The calls in the body of a class, which add to it.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Arguments, Decorator, Expr, ExprId, Receives, Sign, Usage};
use arrears_model::SymbolTraits;
use tree_sitter::Node;

use super::Lowering;

/// The macros whose words name models.
const ASSOCIATIONS: &[&str] =
    &["belongs_to", "composed_of", "delegated_type", "has_and_belongs_to_many", "has_many", "has_one"];

impl<'a> Lowering<'a> {
    pub(super) fn class_macro(&mut self, node: Node<'a>) {
        let (Some(class), None) = (self.class, node.field("receiver")) else {
            // Such a call may register the class, or change another.
            if node.field("receiver").is_some_and(|it| it.kind() != "self") {
                self.out.effect();
            }
            self.lower(node);
            return;
        };
        let (name, at) = (self.text(node.field("method").unwrap_or(node)), node.at());
        let (arguments, block) =
            (node.field("arguments").map(|it| it.operands()).unwrap_or_default(), node.field("block"));
        let names = Vec::from_iter(arguments.iter().filter_map(|&it| self.literal(it)));
        match (name, &arguments[..]) {
            (_, &[method]) if matches!(method.kind(), "method" | "singleton_method") => {
                self.method(method, node, name.starts_with("pr") || self.scope.is_hidden);
                // Any other macro takes the method into use.
                if !matches!(
                    name,
                    "memoize"
                        | "module_function"
                        | "private"
                        | "private_class_method"
                        | "protected"
                        | "public"
                ) {
                    self.out.owner = Some(class);
                    self.out.member(ExprId::UNKNOWN, method.field("name").map_or("", |it| self.text(it)), at);
                }
            }
            ("extend" | "include" | "prepend", [_, ..]) => {
                for argument in arguments.into_iter().filter(|it| it.kind() != "self") {
                    let module = self.lower(argument);
                    self.extend(class, module);
                }
            }
            ("attr_accessor" | "attr_reader" | "attr_writer", _) if names.len() == arguments.len() => {
                names.iter().for_each(|it| self.attribute(it, name != "attr_writer", name != "attr_reader"))
            }
            ("alias_method", [_, _]) if let [new, old] = names[..] => self.alias(new, old, at),
            ("class_methods", []) if let Some(block) = block => self.static_body(block.field("body")),
            ("concerning" | "included" | "prepended" | "with_options", _)
                if let Some(body) = block
                    .and_then(|it| it.field("body"))
                    .filter(|_| block.is_some_and(|it| it.field("parameters").is_none())) =>
            {
                self.note_words(name, &arguments);
                arguments.iter().for_each(|&it| _ = self.lower(it));
                self.body(body)
            }
            ("scope", &[_, query])
                if query.kind() == "lambda"
                    && block.is_none()
                    && let [scope] = names[..] =>
            {
                let id = self.declare_method(scope, Some(self.extent_of(node)), false);
                self.out.mark(id, SymbolTraits::STATIC);
                let code = self.lower(query);
                self.out.define(id, code);
            }
            _ => {
                let classes = self.note_words(name, &arguments);
                if let Some(association) = names.first().filter(|_| ASSOCIATIONS.contains(&name)) {
                    self.association(association, &classes, at);
                }
                self.note_delegation(name, &names, &arguments, at);
                self.lower(node);
                // What does not come from the class or from known code may call any method of it.
                if self.scope.locals.get(name).is_none() {
                    let this = self.this();
                    let expr = self.out.expr(Expr::Member(this, name.into()));
                    self.out.declaration(class).decorators.push(Decorator::new(expr));
                }
            }
        }
    }

    /// The method has to exist when the class loads, whether or not anything calls its second name.
    pub(super) fn alias(&mut self, new: &str, old: &str, at: u32) {
        let method = self.method_named(None, old, at);
        self.forward(new, method, at);
    }

    /// Declares a method that passes all its arguments on to another.
    fn forward(&mut self, name: &str, method: ExprId, at: u32) {
        let (owner, mut arguments) = (self.out.owner, Arguments::default());
        let id = self.declare_method(name, None, self.scope.is_hidden);
        self.out.enter_function(Receives::Nothing);
        arguments.spread(self.out.param("", true));
        let result = self.out.call_with(method, arguments, at);
        self.out.give_back(result, at);
        let code = self.out.leave_function();
        self.out.define(id, code);
        self.out.owner = owner;
    }

    /// Declares the methods that `delegate` and `Forwardable` pass on to another object.
    fn note_delegation(&mut self, name: &str, names: &[&'a str], arguments: &[Node<'a>], at: u32) {
        let option = |key| {
            let is_it = |it: &&Node| it.field("key").is_some_and(|it| self.text(it).trim_matches(':') == key);
            arguments.iter().find(is_it).and_then(|it| it.field("value"))
        };
        let same = |methods: &[&'a str]| Vec::from_iter(methods.iter().map(|&it| (it.to_owned(), it)));
        let (target, methods) = match (name, names) {
            ("def_delegator", &[target, method, alias]) => (Some(target), vec![(alias.to_owned(), method)]),
            ("def_delegator" | "def_delegators", [target, methods @ ..]) => (Some(*target), same(methods)),
            ("delegate", _) => {
                let (target, mut methods) = (option("to").and_then(|it| self.literal(it)), same(names));
                if let Some(prefix) = option("prefix").and_then(|it| self.literal(it).or(target)) {
                    methods.iter_mut().for_each(|it| it.0 = format!("{prefix}_{}", it.1));
                }
                (target, methods)
            }
            _ => return,
        };
        let holder = match target {
            Some(field) if let Some(name) = field.strip_prefix('@') => self.instance_variable(name),
            Some(getter) if getter.starts_with(char::is_lowercase) => self.identifier(getter, at),
            _ => ExprId::UNKNOWN,
        };
        for (own, method) in methods {
            let method = self.out.member(holder, method, at);
            self.forward(&own, method, at);
        }
    }

    /// Declares the method by which the framework gives objects of other models.
    fn association(&mut self, name: &str, classes: &[ExprId], at: u32) {
        let (owner, this) = (self.out.owner, self.this());
        let id = self.declare_method(name, None, false);
        self.out.enter_function(Receives::Nothing);
        let loaded = self.out.apply_method(this, "association", [], at);
        self.out.give_back(loaded, at);
        self.out.declare_inner_types(self.out.result(), ExprId::UNKNOWN, classes);
        let code = self.out.leave_function();
        self.out.define(id, code);
        self.out.owner = owner;
    }

    fn attribute(&mut self, name: &'a str, reads: bool, writes: bool) {
        let owner = self.out.owner;
        let field = self.instance_variable(name);
        for name in reads.then(|| name.to_owned()).into_iter().chain(writes.then(|| format!("{name}="))) {
            let id = self.declare_method(&name, None, self.scope.is_hidden);
            self.out.enter_function(Receives::Nothing);
            if name.ends_with('=') {
                let given = self.out.param("", false);
                self.out.assign(field, given, 0);
            }
            self.out.give_back(field, 0);
            let code = self.out.leave_function();
            self.out.define(id, code);
        }
        self.out.owner = owner;
    }

    /// Rails makes the names of models, validators and helpers out of the words of a macro. Gives those classes.
    pub(super) fn note_words(&mut self, name: &str, arguments: &[Node<'a>]) -> Vec<ExprId> {
        let role = match name {
            _ if name.starts_with("validate") || name == "with_options" => "Validator",
            "helper" => "Helper",
            _ if ASSOCIATIONS.contains(&name) => "",
            _ => return Vec::new(),
        };
        let mut classes = Vec::new();
        for node in arguments.iter().flat_map(|&it| arrears_cst::descendants(it)) {
            let word = if node.kind() == "hash_key_symbol" {
                Some(self.text(node)).filter(|_| !role.is_empty())
            } else {
                self.literal(node)
            };
            word.into_iter()
                .flat_map(|it| it.split([':', '/']))
                .filter(|it| !it.is_empty())
                .for_each(|it| classes.push(self.class_named(it, role, node.at())));
        }
        classes
    }

    pub(super) fn is_routes(&self) -> bool {
        self.path.ends_with("routes.rb") || self.path.contains("config/routes/")
    }

    /// In a table of routes, any word may be a controller or an action.
    pub(super) fn note_route(&mut self, text: &str, at: u32) {
        if !self.is_routes() {
            return;
        }
        // Old versions let a part of the path choose them.
        let is_chosen = |part: &str| {
            ["/", "(", "\"", "'"].iter().any(|it| self.out.text.contains(&format!("{it}:{part}")))
        };
        let [any_action, any_controller] = ["action", "controller"].map(is_chosen);
        if any_controller {
            self.out.clue(Sign::NamesType("*Controller".into()), at);
        }
        for word in text
            .split(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | '-'))
            .filter(|it| !it.is_empty())
        {
            self.out.member(ExprId::UNKNOWN, &word.replace('-', "_"), at);
            let controller =
                self.class_named(if any_controller { "application" } else { word }, "Controller", at);
            if any_action {
                self.out.refer(controller, Usage::Computed(Affixes::default()), at);
            }
        }
    }
}
