//! Recording where values go.

use arrears_model::{Name, SymbolTraits};

use super::{
    Assignment, Builder, CallSite, Closure, DeclarationId, Expr, ExprId, Param, Position, Receives, Usage,
};

/// A longer literal that holds no object of ours is data, and is not worth following.
const SMALL_LITERAL: usize = 8;

/// A function that is being lowered.
pub(super) struct Frame {
    params: Vec<Param>,
    result: ExprId,
    /// A value of the type that it declares for its result.
    declared: ExprId,
    receiver: Receives,
    yielded: Option<ExprId>,
    signature: Option<ExprId>,
}

/// The arguments of a call, as they are lowered.
#[derive(Clone, Default)]
pub struct Arguments {
    given: smallvec::SmallVec<[(Position, ExprId); 4]>,
    next: u16,
    has_spread: bool,
}

impl Arguments {
    pub fn push(&mut self, value: ExprId) {
        self.given
            .push((if self.has_spread { Position::From(self.next) } else { Position::At(self.next) }, value));
        self.next = self.next.saturating_add(u16::from(!self.has_spread));
    }

    /// Any number of arguments, each of which is `item`.
    pub fn spread(&mut self, item: ExprId) {
        self.has_spread = true;
        self.push(item);
    }

    pub fn at(&mut self, position: u16, value: ExprId) {
        self.given.push((Position::At(position), value));
    }

    pub fn name(&mut self, name: &str, value: ExprId) {
        self.given.push((Position::Named(name.into()), value));
    }

    pub fn values(&self) -> impl Iterator<Item = ExprId> {
        self.given.iter().map(|it| it.1)
    }
}

impl FromIterator<ExprId> for Arguments {
    fn from_iter<T: IntoIterator<Item = ExprId>>(values: T) -> Self {
        let mut arguments = Self::default();
        values.into_iter().for_each(|value| arguments.push(value));
        arguments
    }
}

impl Builder<'_> {
    pub fn place(&mut self) -> ExprId {
        self.fresh(Expr::Place)
    }

    /// A new place that starts with this value.
    pub fn place_with(&mut self, value: ExprId) -> ExprId {
        let place = self.place();
        self.assign(place, value, 0);
        place
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId, offset: u32) {
        if value != ExprId::PLAIN && target != ExprId::PLAIN {
            let (owner, line) = (self.owner, if offset == 0 { 0 } else { self.line(offset) });
            self.ir.flow.assignments.push(Assignment { owner, line, target, value });
        }
    }

    /// Gives a variable or a field one of its values.
    pub fn initialise(&mut self, id: DeclarationId, value: ExprId) {
        let variable = self.expr(Expr::Declaration(id));
        self.assign(variable, value, 0);
    }

    pub fn item(&mut self, collection: ExprId) -> ExprId {
        self.expr(Expr::Item(collection))
    }

    /// Puts an item into a collection.
    pub fn put(&mut self, collection: ExprId, item: ExprId, offset: u32) {
        let target = self.item(collection);
        self.assign(target, item, offset);
    }

    pub fn collection(&mut self, items: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.literal(Expr::Collection, items.into_iter().map(|it| (None, it)).collect())
    }

    /// A place that holds any of these.
    pub fn one_of(&mut self, values: &[ExprId]) -> ExprId {
        let place = self.place();
        values.iter().for_each(|&it| self.assign(place, it, 0));
        place
    }

    /// An item with no name may be any of its members.
    pub fn record(&mut self, items: Vec<(Option<Name>, ExprId)>) -> ExprId {
        items.iter().filter_map(|it| it.0).for_each(|it| self.list_key(it));
        self.literal(Expr::Record, items)
    }

    fn list_key(&mut self, key: Name) {
        self.ir.flow.keys.extend(self.keys.insert(key).then_some(key));
    }

    fn literal(&mut self, kind: Expr, mut items: Vec<(Option<Name>, ExprId)>) -> ExprId {
        if items.len() > SMALL_LITERAL
            && items.iter().all(|it| matches!(it.1, ExprId::PLAIN | ExprId::UNKNOWN))
        {
            return ExprId::UNKNOWN;
        }
        let whole = self.fresh(kind);
        self.place();
        items.dedup();
        // A method of a literal may be run on it in any way.
        for &(_, item) in items.iter().filter(|_| kind == Expr::Record) {
            if let Expr::Closure(index) = self.ir.expr(item)
                && let Receives::In(this) = self.ir.flow.closures[index as usize].receiver
            {
                self.assign(this, whole, 0);
            }
        }
        self.ir.flow.items.extend(
            items.into_iter().filter(|it| it.1 != ExprId::PLAIN).map(|(name, item)| (whole, name, item)),
        );
        whole
    }

    /// Records a call that the source spells, and returns its result.
    pub fn call_with(&mut self, callee: ExprId, arguments: Arguments, offset: u32) -> ExprId {
        self.refer(callee, if self.deferred { Usage::Call } else { Usage::Run }, offset);
        self.apply(callee, arguments, offset)
    }

    /// The same for a call that the source only implies. It moves values, and is no use of the callee.
    pub fn apply(&mut self, callee: ExprId, arguments: Arguments, offset: u32) -> ExprId {
        let (callee, first) = (self.shortened(callee), self.ir.flow.arguments.len() as u32);
        for &(position, _) in &arguments.given {
            if let Position::Named(name) = position {
                self.list_key(name);
            }
        }
        self.ir.flow.arguments.extend(arguments.given.into_iter().filter(|it| it.1 != ExprId::PLAIN));
        let arguments = first..self.ir.flow.arguments.len() as u32;
        // Only arguments can tell two calls of one callee apart.
        let shared = self.plain_calls.get(&callee).filter(|_| arguments.is_empty());
        if let Some(&known) =
            shared.or((callee == ExprId::UNKNOWN && arguments.is_empty()).then_some(&callee))
        {
            return known;
        }
        let result = self.fresh(Expr::Call(callee));
        self.plain_calls.extend(arguments.is_empty().then_some((callee, result)));
        self.ir.flow.calls.push(CallSite { owner: self.owner, line: self.line(offset), result, arguments });
        result
    }

    /// Calls a method that the source only implies.
    pub fn apply_method(
        &mut self,
        receiver: ExprId,
        name: &str,
        arguments: impl IntoIterator<Item = ExprId>,
        offset: u32,
    ) -> ExprId {
        let method = self.expr(Expr::Member(receiver, name.into()));
        let result = self.apply(method, Arguments::from_iter(arguments), offset);
        self.typed(ExprId::UNKNOWN, result)
    }

    pub fn enter_function(&mut self, receiver: Receives) {
        let result = self.place();
        self.frames.push(Frame {
            params: Vec::new(),
            result,
            declared: ExprId::UNKNOWN,
            receiver,
            yielded: None,
            signature: None,
        });
    }

    /// Adds a parameter to the innermost function, and returns its place.
    pub fn param(&mut self, name: &str, is_rest: bool) -> ExprId {
        let place = self.place();
        self.frames
            .last_mut()
            .into_iter()
            .for_each(|it| it.params.push(Param { name: name.into(), place, is_rest }));
        place
    }

    /// Takes the classes that the declared type of a place, a field or a base names, and the value of that type as a whole.
    pub fn declare_inner_types(&mut self, holder: ExprId, whole: ExprId, classes: &[ExprId]) {
        let whole = self.ir.expr(whole);
        let inner = classes.iter().filter(|&&it| holder != ExprId::PLAIN && whole != Expr::Instance(it));
        self.ir.flow.inner_types.extend(inner.map(|&it| (holder, it)));
    }

    /// The places of its parameters so far.
    pub fn params(&self) -> Vec<ExprId> {
        self.frames.last().map(|it| it.params.iter().map(|it| it.place).collect()).unwrap_or_default()
    }

    /// Whoever holds the function can read this value from its signature.
    pub fn show_in_signature(&mut self, value: ExprId) {
        let Some(frame) = self.frames.last() else { return };
        if !matches!(value, ExprId::UNKNOWN | ExprId::PLAIN) {
            let place = frame.signature.unwrap_or_else(|| self.place());
            self.frames.last_mut().into_iter().for_each(|it| it.signature = Some(place));
            self.assign(place, value, 0);
        }
    }

    /// Says how it gets its receiver.
    pub fn receive(&mut self, receiver: Receives) {
        self.frames.last_mut().into_iter().for_each(|it| it.receiver = receiver);
    }

    /// Where its results go. Outside a function, they escape.
    pub fn result(&self) -> ExprId {
        self.frames.last().map_or(ExprId::UNKNOWN, |it| it.result)
    }

    pub fn declare_result(&mut self, declared: ExprId) {
        self.frames.last_mut().into_iter().for_each(|it| it.declared = declared);
    }

    pub fn give_back(&mut self, value: ExprId, offset: u32) {
        let value = self.annotated(self.frames.last().map_or(ExprId::UNKNOWN, |it| it.declared), value);
        self.assign(self.result(), value, offset);
    }

    /// Makes it a generator that gives this item. Returns what its caller may send in.
    pub fn generate(&mut self, item: ExprId, offset: u32) -> ExprId {
        let generator = self.frames.last().and_then(|it| it.yielded).unwrap_or_else(|| {
            let generator = self.collection([]);
            // What it returns at the end is found among its items.
            self.put(generator, self.result(), offset);
            self.give_back(generator, offset);
            self.frames.last_mut().into_iter().for_each(|it| it.yielded = Some(generator));
            generator
        });
        self.put(generator, item, offset);
        self.item(generator)
    }

    pub fn leave_function(&mut self) -> ExprId {
        let Some(Frame { params, result, receiver, signature, .. }) = self.frames.pop() else {
            return ExprId::UNKNOWN;
        };
        let flow = &mut self.ir.flow;
        let first = flow.params.len() as u32;
        flow.params.extend(params);
        flow.closures.push(Closure { params: first..flow.params.len() as u32, result, receiver, signature });
        self.fresh(Expr::Closure(self.ir.flow.closures.len() as u32 - 1))
    }

    /// Says what reading a function or a method gives. One with no definition is code from outside.
    pub fn define(&mut self, id: DeclarationId, value: ExprId) {
        self.ir.flow.definitions.push((id, value));
    }

    /// The function runs when the member is read or written. It gets what is written, and gives what is read.
    pub fn define_accessor(&mut self, id: DeclarationId, function: ExprId, is_setter: bool) {
        self.mark(id, if is_setter { SymbolTraits::SETTER } else { SymbolTraits::GETTER });
        let member = self.expr(Expr::Declaration(id));
        let written = self.expr(Expr::Perhaps(member));
        let read = self.apply(function, Arguments::from_iter([written]), 0);
        self.define(id, read);
    }
}
