//! Resources as readers and providers see them.

use std::rc::Rc;

use seaworthy_source::{Problem, Span};

use super::Evaluator;
use super::blocks::{BlockInstance, Object};
use super::scope::Scope;
use crate::syntax::Expression;
use crate::{Cause, Handle, Kind, Mode, Unknown, Value};

/// One instance of a resource or data source.
#[derive(Clone)]
pub struct Instance<'a> {
    evaluator: &'a Evaluator,
    inner: Rc<BlockInstance>,
}

/// A block within a resource.
pub struct Nested<'a> {
    pub kind: &'a str,
    pub block: &'a Instance<'a>,
}

/// What a block's configuration sets under one name.
#[derive(Clone, Debug)]
pub struct Argument {
    pub value: Value,
    /// The expression in the block, wherever its value was written.
    pub span: Span,
    /// It is written as nested blocks, and its value is a tuple of handles to them.
    pub is_block: bool,
}

impl Evaluator {
    /// The instances of the types that `wanted` accepts, in all modules, in a stable order.
    pub fn instances(&self, wanted: impl Fn(Mode, &str) -> bool) -> Vec<Instance<'_>> {
        // Expanding a call adds its instances to the objects, so this reaches every depth.
        let mut index = 0;
        while index < self.objects.borrow().len() {
            if let Object::Module(scope) = self.object(index) {
                self.expand_scope(&scope, &wanted);
            }
            index += 1;
        }
        let objects = self.objects.borrow();
        let blocks = objects.iter().filter_map(|object| match object {
            Object::Block(inner) => {
                let resource = inner.resource.as_ref()?;
                wanted(resource.mode, &resource.kind).then(|| Instance::new(self, Rc::clone(inner)))
            }
            Object::Module(_) => None,
        });
        let mut instances: Vec<_> = blocks.collect();
        instances.sort_by_cached_key(Instance::order);
        instances
    }

    /// What is configured under `name` in the block that a handle stands for.
    pub fn argument_of(&self, handle: &Handle, name: &str) -> Option<Argument> {
        let inner = self.block(handle.index)?;
        let is_block = inner.block.body.attribute(name).is_none();
        self.argument(&inner, name).map(|(value, span)| Argument { value, span, is_block })
    }

    /// A variable of the called module that has the block, if it declares one of that name.
    pub fn module_input(&self, handle: &Handle, name: &str) -> Option<Value> {
        let inner = self.block(handle.index)?;
        let scope = &inner.context.scope;
        (scope.caller.is_some() && scope.module.declares_variable(name))
            .then(|| self.variable(scope, name, inner.block.header))
    }

    /// Whether the `ignore_changes` of that resource covers an argument.
    pub fn ignores_changes(&self, handle: &Handle, name: &str) -> bool {
        let Some(inner) = self.block(handle.index) else { return false };
        let mut ignored = false;
        for lifecycle in inner.block.body.blocks_of("lifecycle") {
            if let Some(list) = lifecycle.body.attribute("ignore_changes") {
                list.visit_references(&mut |first, _, _| {
                    ignored |= first == name || first == "all";
                });
            }
        }
        ignored
    }

    /// All that is configured in that block, by name.
    pub fn arguments_of(&self, handle: &Handle) -> Vec<(String, Argument)> {
        let Some(inner) = self.block(handle.index) else { return Vec::new() };
        let names = inner.argument_names().into_iter();
        names.filter_map(|name| Some((name.to_string(), self.argument_of(handle, name)?))).collect()
    }

    /// Why the modules that were reached may declare more than was seen, if they may.
    pub fn incompleteness(&self) -> Option<Cause> {
        if self.is_cut_short.get() {
            return Some(Cause::Broken);
        }
        self.objects.borrow().iter().find_map(|object| match object {
            Object::Module(scope) => scope.module.incomplete.clone(),
            Object::Block(_) => None,
        })
    }

    /// Notes that a limit keeps some blocks from being read.
    pub fn cut_short(&self, problem: Problem) {
        self.is_cut_short.set(true);
        self.budget.note_limit();
        self.report(problem);
    }

    fn expand_scope(&self, scope: &Rc<Scope>, wanted: &impl Fn(Mode, &str) -> bool) {
        if scope.caller.is_some() && self.is_cut_short.get() {
            return;
        }
        for resource in scope.module.resources.values() {
            let block = &resource.block;
            if wanted(resource.mode, &resource.kind) && self.may_expand(scope, block.header) {
                self.resource(scope, resource.mode, &resource.kind, &block.labels[1], block.header);
            }
        }
        for (name, block) in &scope.module.calls {
            if self.may_expand(scope, block.header) {
                self.call(scope, name, block.header);
            }
        }
    }

    /// The root's own blocks are expanded when the steps have run out, so that its cluster is found.
    fn may_expand(&self, scope: &Scope, header: Span) -> bool {
        let room = match scope.caller {
            Some(_) => self.room_for(1, scope, header),
            None => self.within_instances(1, header),
        };
        let Err(error) = room else { return true };
        if !self.is_cut_short.get() {
            self.cut_short(Problem::at(error.span, error.message));
        }
        false
    }
}

impl<'a> Instance<'a> {
    pub(super) fn new(evaluator: &'a Evaluator, inner: Rc<BlockInstance>) -> Self {
        Self { evaluator, inner }
    }

    pub fn evaluator(&self) -> &'a Evaluator {
        self.evaluator
    }

    /// Such as `module.network.aws_subnet.private[0]`.
    pub fn address(&self) -> &str {
        &self.inner.address
    }

    pub fn mode(&self) -> Mode {
        self.inner.resource.as_ref().map_or(Mode::Managed, |resource| resource.mode)
    }

    /// Its type, such as `aws_subnet`.
    pub fn kind(&self) -> &str {
        self.inner.resource.as_ref().map_or("", |resource| &resource.kind)
    }

    pub fn header(&self) -> Span {
        self.inner.block.header
    }

    /// The module calls that lead to it, from the innermost outwards.
    pub fn callers(&self) -> Vec<Span> {
        self.inner.context.scope.callers().map(|caller| caller.block.header).collect()
    }

    /// Set when this instance stands for an unknown number of them, which may be none.
    pub fn uncertainty(&self) -> Option<&Unknown> {
        self.inner.uncertainty.as_ref()
    }

    /// The instance as a reference to it evaluates.
    pub fn value(&self) -> Value {
        let handle = Handle { index: self.inner.index, whole: self.inner.whole.clone() };
        Value::from(Kind::Handle(handle)).at(self.header())
    }

    /// What the configuration sets, unless that is null.
    pub fn argument(&self, name: &str) -> Option<Value> {
        let (value, _) = self.evaluator.argument(&self.inner, name)?;
        (!value.is_null()).then_some(value)
    }

    /// What a reference to the attribute gives.
    pub fn attribute(&self, name: &str) -> Value {
        self.evaluator.attribute(&self.inner, name)
    }

    /// The unknown that stands for one of its attributes.
    pub fn computed(&self, name: &str) -> Unknown {
        self.inner.whole.attribute(name)
    }

    /// The `provider` block that governs it, when there is one.
    pub fn provider(&self) -> Option<Value> {
        let named = self.inner.block.body.attribute("provider").and_then(Expression::dotted_name);
        let implied = self.kind().split('_').next().unwrap_or_default();
        self.evaluator.provider(&self.inner.context.scope, named.as_deref().unwrap_or(implied))
    }

    /// By module, then by declaration, then by instance, whatever was evaluated first.
    fn order(&self) -> (String, Option<usize>, usize) {
        let position = self.inner.resource.as_ref().map(|own| own.position);
        (self.inner.context.scope.address.clone(), position, self.inner.index)
    }
}
