//! Calls of methods, and their arguments.

use arrears_cst::Syntax;
use arrears_ir::{Arguments, Expr, ExprId, Receives, Usage};
use tree_sitter::Node;

use super::Lowering;
use super::methods::{BLOCK, KEYWORDS};

/// Methods that give their receiver back.
const SAME: &[&str] = &["class", "clone", "dup", "freeze", "itself", "presence", "singleton_class"];

impl<'a> Lowering<'a> {
    pub(super) fn call(&mut self, node: Node<'a>) -> ExprId {
        let (method, object) = (node.field("method"), node.field("receiver"));
        let (name, at) = (method.map_or("call", |it| self.text(it)), method.unwrap_or(node).at());
        let list = node.field("arguments").map(|it| it.operands()).unwrap_or_default();
        if name == "super" && object.is_none() {
            let arguments = self.arguments(node, &list, ExprId::UNKNOWN);
            return self.call_super(arguments, at);
        } else if object.is_none() && self.load(name, &list) {
            return ExprId::PLAIN;
        }
        let receiver = object.map(|it| self.lower(it));
        let (name, list) = self.note_reflection(name, receiver, object, &list);
        let callee = match (receiver, name) {
            (Some(class), "new") => {
                self.out.member(class, name, at);
                class
            }
            (None, "new") => self.this(),
            _ => self.method_named(receiver, name, at),
        };
        let arguments = self.arguments(node, list, callee);
        if let Some(value) = receiver.and_then(|it| self.call_on_any_object(it, name, &arguments, at)) {
            return value;
        }
        let result = self.out.call_with(callee, arguments, at);
        self.outline_call(result, node, list);
        result
    }

    /// Reads a method. One of `self` goes by its name too, since a block or a mixin can change what that is.
    pub(super) fn method_named(&mut self, receiver: Option<ExprId>, name: &str, at: u32) -> ExprId {
        let this = self.this();
        if receiver.is_none_or(|it| it == this) {
            self.out.member(ExprId::UNKNOWN, name, at);
            self.out.read(Expr::Anywhere(name.into()), at);
        }
        // `be_open` asks for `open?`.
        let predicate =
            ["be_an_", "be_a_", "be_"].iter().find_map(|it| name.strip_prefix(it)).map(|it| format!("{it}?"));
        if let Some(predicate) =
            predicate.or(name.strip_prefix("have_").map(|it| format!("has_{it}?"))).filter(|_| self.is_test)
        {
            self.out.member(ExprId::UNKNOWN, &predicate, at);
        }
        match receiver {
            None if self.class.is_none() => self.out.read(Expr::Scoped(name.into()), at),
            _ => self.out.member(receiver.unwrap_or(this), name, at),
        }
    }

    /// A call that an operator or an assignment stands for.
    pub(super) fn operator(&mut self, receiver: ExprId, name: &str, operands: &[ExprId], at: u32) -> ExprId {
        let method = self.method_named(Some(receiver), name, at);
        self.out.apply(method, operands.iter().copied().collect(), at)
    }

    fn call_on_any_object(
        &mut self,
        receiver: ExprId,
        name: &str,
        arguments: &Arguments,
        at: u32,
    ) -> Option<ExprId> {
        match name {
            _ if SAME.contains(&name) => Some(receiver),
            "tap" | "then" | "yield_self" => {
                let result = self.out.apply(arguments.values().next()?, [receiver].into_iter().collect(), at);
                Some(if name == "tap" { receiver } else { result })
            }
            // Its methods then stand among those of a class that does not say so.
            "extend" | "include" | "prepend" => {
                arguments.values().for_each(|it| self.out.refer(it, Usage::Escapes, at));
                None
            }
            _ => None,
        }
    }

    /// A bare `super` passes on the arguments of the method around it.
    pub(super) fn call_super(&mut self, mut arguments: Arguments, at: u32) -> ExprId {
        let Some((class, (name, block))) = self.class.zip(self.scope.method) else {
            return self.out.call_with(ExprId::UNKNOWN, arguments, at);
        };
        arguments.name(BLOCK, block);
        self.out.member(ExprId::UNKNOWN, name, at);
        let base = self.out.expr(Expr::Super(class));
        let callee = if name == "initialize" { base } else { self.out.member(base, name, at) };
        self.out.call_with(callee, arguments, at)
    }

    pub(super) fn arguments(&mut self, call: Node<'a>, list: &[Node<'a>], callee: ExprId) -> Arguments {
        let (mut arguments, mut keywords) = (Arguments::default(), Vec::new());
        for &argument in list {
            match argument.kind() {
                "pair" => {
                    let (key, value) = self.pair(argument);
                    key.into_iter().for_each(|it| arguments.name(it, value));
                    keywords.push(value);
                }
                "block_argument" => arguments.name(BLOCK, self.block_argument(argument)),
                "forward_argument" | "hash_splat_argument" | "splat_argument" => {
                    let item = self.lower(argument);
                    arguments.spread(item);
                    keywords.extend((argument.kind() != "splat_argument").then_some(item));
                }
                _ => {
                    let value = self.lower(argument);
                    self.out.refer(value, Usage::Argument(callee), argument.at());
                    arguments.push(value);
                }
            }
        }
        if keywords.iter().any(|&it| it != ExprId::PLAIN) {
            let hash = self.out.collection(keywords);
            arguments.push(hash);
            arguments.name(KEYWORDS, hash);
        }
        if let Some(block) = call.field("block") {
            let takes_names = call.field("receiver").is_some_and(|it| self.is_a_list_of_names(it));
            arguments.name(BLOCK, self.block(block, takes_names));
        }
        arguments
    }

    fn block_argument(&mut self, argument: Node<'a>) -> ExprId {
        let Some(&value) = argument.operands().first() else {
            return self.scope.method.map_or(ExprId::UNKNOWN, |it| it.1);
        };
        let Some(name) = self.literal(value) else {
            let ends = self.text(value).ends_with(".to_sym").then(|| self.affixes(value).unwrap_or_default());
            let lowered = self.lower(value);
            let Some(ends) = ends else { return lowered };
            self.out.enter_function(Receives::Nothing);
            let given = self.out.param("", true);
            self.out.refer(given, Usage::Computed(ends), value.at());
            self.out.give_back(ExprId::UNKNOWN, value.at());
            return self.out.leave_function();
        };
        self.out.enter_function(Receives::Nothing);
        let given = self.out.param("", true);
        let result = self.operator(given, name, &[], value.at());
        self.out.give_back(result, value.at());
        self.out.leave_function()
    }

    /// Gives the key, if it is a name, and the value.
    pub(super) fn pair(&mut self, pair: Node<'a>) -> (Option<&'a str>, ExprId) {
        let Some(key) = pair.field("key") else { return (None, ExprId::UNKNOWN) };
        let name = if key.kind() == "hash_key_symbol" { Some(self.text(key)) } else { self.literal(key) };
        let key_value = self.lower(key);
        if let Some(name) = name {
            self.out.member(ExprId::UNKNOWN, &format!("{name}="), key.at());
            // A double has to have the methods that it fakes.
            if self.is_test {
                self.out.member(ExprId::UNKNOWN, name, key.at());
            }
        }
        let value = match pair.field("value") {
            Some(value) => self.lower(value),
            None => self.identifier(name.unwrap_or_default(), key.at()),
        };
        (name, if key_value == ExprId::PLAIN { value } else { self.out.one_of(&[key_value, value]) })
    }
}
