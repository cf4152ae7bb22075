//! Resources, their nested blocks and module instances, as objects that are read lazily.

use std::rc::Rc;
use std::sync::Arc;

use seaworthy_source::Span;

use super::comprehension::Iteration;
use super::memo::{Role, Slot};
use super::scope::Scope;
use super::{Context, Evaluator, Instance, Nested, Outcome};
use crate::config::Declaration;
use crate::syntax::{Block, Expression, Name, is_identifier};
use crate::value::{BYTES_PER_STEP, Objects};
use crate::{
    Cause, Entry, Handle, Kind, List, Map, MapShape, Marks, Mode, Refinement, Text, Unknown, Value,
};

/// A name goes into an id, and that into keys and subjects.
const COPIES_OF_A_TEXT: usize = 4;

/// Instructions to Terraform, which are no attributes of the resource.
const META_ARGUMENTS: [&str; 7] =
    ["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"];

#[derive(Clone)]
pub(super) enum Object {
    Module(Rc<Scope>),
    Block(Rc<BlockInstance>),
}

pub(super) struct BlockInstance {
    pub(super) index: usize,
    pub(super) address: String,
    pub(super) block: Arc<Block>,
    pub(super) context: Context,
    /// Nothing for a nested block or a provider.
    pub(super) resource: Option<Declaration>,
    /// For a nested block, the index of the block that it is in, and its kind there.
    pub(super) within: Option<(usize, Name)>,
    pub(super) whole: Unknown,
    pub(super) uncertainty: Option<Unknown>,
}

impl Object {
    pub(super) fn address(&self) -> &str {
        match self {
            Self::Module(scope) => &scope.address,
            Self::Block(instance) => &instance.address,
        }
    }
}

impl BlockInstance {
    /// The names that its configuration sets, each once.
    pub(super) fn argument_names(&self) -> Vec<&Name> {
        let mut names: Vec<_> =
            self.block.body.names().filter(|name| !self.is_meta(name)).collect();
        names.sort();
        names.dedup();
        names
    }

    fn is_meta(&self, name: &str) -> bool {
        self.resource.is_some() && META_ARGUMENTS.contains(&name)
    }
}

impl Evaluator {
    pub(super) fn object(&self, index: usize) -> Object {
        self.objects.borrow()[index].clone()
    }

    /// Nothing for a module.
    pub(super) fn block(&self, index: usize) -> Option<Rc<BlockInstance>> {
        if let Object::Block(instance) = self.object(index) { Some(instance) } else { None }
    }

    pub(super) fn add_object(&self, object: Object, whole: Unknown) -> Value {
        let mut objects = self.objects.borrow_mut();
        objects.push(object);
        Kind::Handle(Handle { index: objects.len() - 1, whole }).into()
    }

    pub(super) fn resource(
        &self,
        scope: &Rc<Scope>,
        mode: Mode,
        kind: &str,
        name: &str,
        span: Span,
    ) -> Value {
        let local_address = format!("{}{kind}.{name}", mode.prefix());
        let Some(declaration) = scope.module.resources.get(&local_address) else {
            return self.undeclared(scope, &local_address, "", span);
        };
        let slot = Slot(scope.index, Role::Resource, local_address.as_str().into());
        let block = &declaration.block;
        let value = self.memoised(slot, span, || {
            Ok(self.expand(block, &Context::of(scope), &|repetition| {
                let address = scope.qualify(&format!("{local_address}{}", repetition.suffix));
                let cause = if mode == Mode::Data {
                    Cause::DataSource { address: address.clone() }
                } else {
                    Cause::Computed { address: address.clone() }
                };
                self.add_block(BlockInstance {
                    index: 0,
                    whole: self.unknown((&address, repetition.key), cause, Some(block.header)),
                    address,
                    block: Arc::clone(block),
                    context: repetition.context,
                    resource: Some(declaration.clone()),
                    within: None,
                    uncertainty: repetition.uncertainty.or_else(|| scope.uncertainty.clone()),
                })
            }))
        });
        value.marked(if mode == Mode::Ephemeral { Marks::SENSITIVE } else { Marks::NONE })
    }

    /// Gives the instance its index.
    pub(super) fn add_block(&self, instance: BlockInstance) -> Value {
        self.budget.charge(instance.address.len() / BYTES_PER_STEP);
        let (whole, header) = (instance.whole.clone(), instance.block.header);
        let instance = BlockInstance { index: self.objects.borrow().len(), ..instance };
        self.add_object(Object::Block(Rc::new(instance)), whole).at(header)
    }

    /// What the configuration sets, and where. Nested blocks are a tuple of handles.
    pub(super) fn argument(&self, owner: &BlockInstance, name: &str) -> Option<(Value, Span)> {
        let body = &owner.block.body;
        let slot = |name: &Name| Slot(owner.index, Role::Argument, name.clone());
        if owner.is_meta(name) {
            return None;
        }
        if let Some(set) = body.attributes.first_named(name) {
            let evaluate = || {
                let value = self.evaluate(&set.value, &owner.context)?;
                let copies = if value.as_text().is_some() { COPIES_OF_A_TEXT } else { 1 };
                // Its reader will go through it, and perhaps copy it.
                self.budget.charge(copies * value.steps());
                let better = self.providers.argument(&owner.address, name, &value);
                Ok(better
                    .map_or_else(|| value.clone(), |own| own.marked(value.deep_marks().secrecy())))
            };
            return Some((
                self.memoised(slot(&set.name), set.value.span, evaluate),
                set.value.span,
            ));
        }
        let first = body.blocks.first_named(name)?;
        let blocks = || Ok(self.nested_blocks(owner, name)?.at(first.header));
        Some((self.memoised(slot(first.yields()), first.header, blocks), first.header))
    }

    fn nested_blocks(&self, owner: &BlockInstance, name: &str) -> Outcome {
        let mut handles = Vec::new();
        let mut add = |block: &Arc<Block>, context| {
            handles.push(self.add_block(BlockInstance {
                index: 0,
                address: format!("{}.{name}[{}]", owner.address, handles.len()),
                block: Arc::clone(block),
                context,
                resource: None,
                within: Some((owner.index, name.into())),
                whole: owner.whole.derive((name, handles.len())),
                uncertainty: None,
            }));
        };
        let mut marks = Marks::NONE;
        for block in owner.block.body.blocks.named(name) {
            let dynamic =
                block.body.attribute("for_each").zip(block.body.blocks_of("content").next());
            let Some((for_each, content)) = dynamic.filter(|_| &*block.kind == "dynamic") else {
                self.room_for(1, &owner.context.scope, block.header)?;
                add(block, owner.context.clone());
                continue;
            };
            let collection = self.evaluate(for_each, &owner.context)?;
            let Iteration { items, more, .. } = self.iterate(&collection, for_each.span)?;
            if let Some(unknown) = more {
                return Ok(unknown.derive((&owner.whole, name)).into());
            }
            self.room_for(items.len(), &owner.context.scope, for_each.span)?;
            self.budget.spend(items.len() * owner.address.len() / BYTES_PER_STEP, for_each.span)?;
            // What the content takes from a sensitive collection is marked on its own.
            marks = marks | collection.marks.without(Marks::SENSITIVE);
            let iterator = block.body.attribute("iterator").and_then(Expression::dotted_name);
            let iterator = iterator.map_or_else(|| name.into(), Name::from);
            for item in items {
                let each = Value::object([("key", item.key), ("value", item.value)]);
                add(content, owner.context.with(&iterator, each));
            }
        }
        Ok(Value::tuple(handles).marked(marks))
    }

    /// What a reference reads: the configured value, else the provider's, else an unknown.
    pub(super) fn attribute(&self, owner: &Rc<BlockInstance>, name: &str) -> Value {
        let configured = self.argument(owner, name).map(|(value, _)| value);
        let no_blocks = |value: &Value| {
            owner.block.body.attribute(name).is_none()
                && value.as_list().map(List::items).is_some_and(<[Value]>::is_empty)
        };
        if let Some(value) = configured.filter(|value| !value.is_null() && !no_blocks(value)) {
            let is_set = value.as_list().is_some_and(|blocks| blocks.items().len() > 1)
                && self.providers.is_set(&Instance::new(self, Rc::clone(owner)), name);
            return value.marked(if is_set { Marks::UNORDERED } else { Marks::NONE });
        }
        let slot = Slot(owner.index, Role::Attribute, name.into());
        self.memoised(slot, owner.block.header, || {
            self.budget.charge(owner.address.len() / BYTES_PER_STEP);
            let instance = Instance::new(self, Rc::clone(owner));
            let provided = match &owner.within {
                Some((parent, kind)) => {
                    self.provided_in_block(*parent, &Nested { kind, block: &instance }, name)
                }
                None => {
                    owner.resource.as_ref().and_then(|_| self.providers.attribute(&instance, name))
                }
            };
            Ok(provided.unwrap_or_else(|| match (&owner.resource, name) {
                (Some(_), "id" | "arn") => {
                    Text::hole(instance.computed(name).refined(Refinement::NotEmpty)).into()
                }
                _ => instance.computed(name).into(),
            }))
        })
    }

    fn provided_in_block(&self, parent: usize, block: &Nested<'_>, name: &str) -> Option<Value> {
        let parent = self.block(parent)?;
        let resource = parent.resource.is_some().then(|| Instance::new(self, parent))?;
        self.providers.block_attribute(&resource, block, name)
    }
}

impl Objects for Evaluator {
    fn attribute_of(&self, handle: &Handle, name: &str) -> Option<Value> {
        match self.object(handle.index) {
            Object::Block(instance) => is_identifier(name).then(|| self.attribute(&instance, name)),
            Object::Module(scope) => self.output(&scope, name).or_else(|| {
                let cause = scope.module.incomplete.clone()?;
                Some(self.unknown((&handle.whole, name), cause, None).into())
            }),
        }
    }

    fn open(&self, handle: &Handle) -> Value {
        let object = self.object(handle.index);
        let (names, closed) = match &object {
            Object::Block(instance) => (instance.argument_names(), false),
            Object::Module(scope) => {
                (scope.module.outputs.keys().collect(), scope.module.incomplete.is_none())
            }
        };
        let entries = names.into_iter().filter_map(|name| {
            let value = match &object {
                Object::Block(instance) => self.argument(instance, name)?.0,
                Object::Module(scope) => self.output(scope, name)?,
            };
            (closed || !value.is_null()).then(|| Entry::new(name.clone(), value))
        });
        let rest = (!closed).then(|| Kind::Handle(handle.clone()).into());
        let opened = Value::from(Map::new(MapShape::Object, entries.collect(), rest));
        self.budget.charge(2 * opened.width());
        opened
    }

    fn affords(&self, steps: usize) -> bool {
        self.budget.charge(steps);
        !self.budget.is_exhausted()
    }
}
