//! Opens every resource and module in a value, for what needs the whole of it.

use seaworthy_source::Span;

use super::blocks::Object;
use super::error::MAX_VALUE_DEPTH;
use super::{Error, Evaluator, Outcome};
use crate::value::Objects;
use crate::{Entry, Handle, Kind, List, Map, Value};

/// Opening takes several times the work of evaluating a simple expression.
const STEPS_PER_MEMBER: usize = 4;
/// Its arguments are gathered into a map, and whoever asked goes through all of that.
const STEPS_PER_HANDLE: usize = 64;

impl Evaluator {
    /// A value with every handle in it replaced by the map of what is configured there.
    pub fn expanded(&self, value: &Value) -> Value {
        self.recover(self.opened(value, &mut Vec::new(), 0))
    }

    fn opened(&self, value: &Value, enclosing: &mut Vec<usize>, depth: u16) -> Outcome {
        self.budget.charge(if value.is_known() { value.steps() } else { STEPS_PER_MEMBER });
        let mut inner = |value: &Value| self.opened(value, enclosing, depth + 1);
        Ok(match &value.kind {
            _ if value.is_known() => value.clone(),
            Kind::Handle(handle) => return self.opened_handle(value, handle, enclosing, depth),
            Kind::List(list) => {
                let items = list.items().iter().map(inner).collect::<Outcome<_>>()?;
                value.replaced_by(List::new(list.shape().clone(), items))
            }
            Kind::Map(map) => {
                let entries = (map.entries().iter())
                    .map(|Entry { key, value }| Ok(Entry::new(key.clone(), inner(value)?)));
                let entries = entries.collect::<Outcome<_>>()?;
                let rest = map.rest().and_then(Value::first_unknown).cloned().map(Value::from);
                value.replaced_by(Map::new(map.shape().clone(), entries, rest))
            }
            _ => value.clone(),
        })
    }

    fn opened_handle(
        &self,
        value: &Value,
        handle: &Handle,
        enclosing: &mut Vec<usize>,
        depth: u16,
    ) -> Outcome {
        if enclosing.contains(&handle.index) {
            return Ok(handle.whole.clone().into());
        }
        if let Some(header) = self.header_of(handle) {
            self.budget.spend(STEPS_PER_HANDLE, header)?;
            if depth > MAX_VALUE_DEPTH {
                return Err(Error::too_deep(header));
            }
        }
        enclosing.push(handle.index);
        let opened = super::with_stack(|| self.opened(&self.open(handle), enclosing, depth));
        enclosing.pop();
        Ok(value.replaced_by(opened?))
    }

    fn header_of(&self, handle: &Handle) -> Option<Span> {
        match self.object(handle.index) {
            Object::Block(instance) => Some(instance.block.header),
            Object::Module(scope) => Some(scope.caller.as_ref()?.block.header),
        }
    }
}
