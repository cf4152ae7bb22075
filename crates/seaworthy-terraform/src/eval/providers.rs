//! What providers compute, and which block configures one.

use std::rc::Rc;
use std::sync::Arc;

use super::blocks::BlockInstance;
use super::memo::{Role, Slot};
use super::scope::Scope;
use super::{Context, Evaluator, Instance, Nested};
use crate::syntax::{Expression, Form};
use crate::{Cause, Value};

/// What providers would compute, as far as it can be told offline.
pub trait Providers {
    /// An attribute of a resource that its configuration leaves unset.
    fn attribute(&self, resource: &Instance<'_>, name: &str) -> Option<Value>;

    /// The same in a block that lies directly in a resource.
    fn block_attribute(&self, _: &Instance<'_>, _block: &Nested<'_>, _name: &str) -> Option<Value> {
        None
    }

    /// Whether the blocks of a kind are a set, and so not in the order that they are written in.
    fn is_set(&self, _: &Instance<'_>, _block: &str) -> bool {
        false
    }

    /// A better value for an argument of the block at `owner` than the one that was evaluated.
    fn argument(&self, _owner: &str, _name: &str, _evaluated: &Value) -> Option<Value> {
        None
    }

    /// A function such as `provider::aws::arn_parse`.
    fn function(&self, _name: &str, _arguments: &[Value]) -> Option<Value> {
        None
    }
}

/// Leaves everything that a provider computes unknown.
#[derive(Debug)]
pub struct NoProviders;

impl Providers for NoProviders {
    fn attribute(&self, _: &Instance<'_>, _: &str) -> Option<Value> {
        None
    }
}

impl Evaluator {
    /// The block that configures `name`, such as `aws` or `aws.west`, as seen from `scope`.
    pub(super) fn provider(&self, scope: &Rc<Scope>, name: &str) -> Option<Value> {
        let own = scope.module.named_providers.get(name);
        // A block with nothing but an alias only declares that the caller passes one in.
        let configured = own.filter(|block| {
            scope.caller.is_none()
                || block.body.attributes.len() + block.body.blocks.len()
                    > usize::from(name.contains('.'))
        });
        let Some(block) = configured else {
            let caller = scope.caller.as_ref()?;
            let passed =
                caller.block.body.attribute("providers").and_then(|map| passed_as(map, name));
            return self.provider(&caller.context.scope, passed.as_deref().unwrap_or(name));
        };
        Some(self.memoised(Slot(scope.index, Role::Provider, name.into()), block.header, || {
            let address = scope.qualify(&format!("provider.{name}"));
            let cause = Cause::Computed { address: address.clone() };
            Ok(self.add_block(BlockInstance {
                index: 0,
                whole: self.unknown(&address, cause, Some(block.header)),
                address,
                block: Arc::clone(block),
                context: Context::of(scope),
                resource: None,
                within: None,
                uncertainty: None,
            }))
        }))
    }
}

fn passed_as(providers: &Expression, name: &str) -> Option<String> {
    let Form::Object(entries) = &providers.form else { return None };
    let entry = entries.iter().find(|(key, _)| key.dotted_name().is_some_and(|key| key == name));
    entry?.1.dotted_name()
}
