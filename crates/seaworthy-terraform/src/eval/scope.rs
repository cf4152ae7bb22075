use std::rc::Rc;
use std::sync::Arc;

use crate::syntax::{Block, Name};
use crate::{Module, Unknown, Value};

/// One instance of a module.
pub(crate) struct Scope {
    /// Its place among the evaluator's objects.
    pub(super) index: usize,
    pub(super) module: Arc<Module>,
    /// Such as `module.eks["a"]`; empty for the root.
    pub(super) address: String,
    pub(super) caller: Option<Caller>,
    /// What keeps it from being certain that this instance exists.
    pub(super) uncertainty: Option<Unknown>,
}

#[derive(Clone)]
pub(super) struct Caller {
    pub(super) block: Arc<Block>,
    pub(super) context: Context,
}

impl Scope {
    pub(super) fn root(module: Arc<Module>) -> Self {
        let uncertainty =
            module.unreliable.clone().map(|cause| Unknown::new("override", cause, None));
        Self { index: 0, module, address: String::new(), caller: None, uncertainty }
    }

    pub(super) fn qualify(&self, name: &str) -> String {
        if self.address.is_empty() { name.to_owned() } else { format!("{}.{name}", self.address) }
    }

    /// The calls that lead here, from the innermost outwards.
    pub(super) fn callers(&self) -> impl Iterator<Item = &Caller> {
        std::iter::successors(self.caller.as_ref(), |caller| caller.context.scope.caller.as_ref())
    }
}

/// The names that an expression can see.
#[derive(Clone)]
pub(crate) struct Context {
    pub(super) scope: Rc<Scope>,
    bindings: Option<Rc<Binding>>,
    /// Only the bindings are visible, as in a template file or a variable's default.
    pub(super) sealed: bool,
    /// How many templates are being rendered, one from within another.
    pub(super) template_depth: usize,
}

struct Binding {
    name: Name,
    value: Value,
    outer: Option<Rc<Binding>>,
}

/// A template may be given more variables than the stack has room to drop one within another.
impl Drop for Binding {
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(mut only) = outer.and_then(Rc::into_inner) {
            outer = only.outer.take();
        }
    }
}

impl Context {
    pub(super) fn of(scope: &Rc<Scope>) -> Self {
        Self { scope: Rc::clone(scope), bindings: None, sealed: false, template_depth: 0 }
    }

    pub(super) fn sealed(scope: &Rc<Scope>) -> Self {
        Self { sealed: true, ..Self::of(scope) }
    }

    pub(super) fn with(&self, name: &Name, value: Value) -> Self {
        let binding = Binding { name: Arc::clone(name), value, outer: self.bindings.clone() };
        Self { bindings: Some(Rc::new(binding)), scope: Rc::clone(&self.scope), ..*self }
    }

    pub(super) fn bound(&self, name: &str) -> Option<&Value> {
        std::iter::successors(self.bindings.as_deref(), |binding| binding.outer.as_deref())
            .find(|binding| &*binding.name == name)
            .map(|binding| &binding.value)
    }
}
