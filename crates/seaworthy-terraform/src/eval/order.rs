//! The order of creation. Like Terraform's own graph it follows what is written, not values.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use super::blocks::Object;
use super::scope::Scope;
use crate::Handle;
use crate::syntax::{Body, Expression, Form, Step};

/// The arguments of a module call that everything in the module waits for.
const GOVERNING: [&str; 3] = ["count", "depends_on", "for_each"];

/// Everything that Terraform finishes before it starts on one resource.
pub struct Predecessors<'a> {
    evaluator: &'a Evaluator,
    /// Each with the index of its module instance.
    reached: FxHashSet<(usize, Node)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    /// By its address within the module.
    Resource(String),
    Local(String),
    Variable(String),
    Output(String),
    /// A module call, with one of its outputs or else with all that is in it.
    Call(String, Option<String>),
    /// What the call of this module instance waits for.
    Start,
    /// All that is in this module instance.
    End,
}

impl Evaluator {
    /// Only modules that [`Self::instances`] has reached are looked into.
    pub fn predecessors(&self, resource: &Handle) -> Predecessors<'_> {
        let mut walk = Walk::default();
        for object in self.objects.borrow().iter() {
            if let Object::Module(scope) = object
                && let Some(caller) = &scope.caller
            {
                let call = (caller.context.scope.index, caller.block.labels[0].to_string());
                walk.instances.entry(call).or_default().push(Rc::clone(scope));
            }
        }
        if let Some((scope, node)) = self.node_of(resource) {
            walk.leave(&scope, &node);
        }
        while let Some((scope, node)) = walk.pending.pop() {
            walk.leave(&scope, &node);
        }
        Predecessors { evaluator: self, reached: walk.reached }
    }

    fn node_of(&self, resource: &Handle) -> Option<(Rc<Scope>, Node)> {
        let instance = self.block(resource.index)?;
        let own = instance.resource.as_ref()?;
        let address = format!("{}{}.{}", own.mode.prefix(), own.kind, own.block.labels[1]);
        Some((Rc::clone(&instance.context.scope), Node::Resource(address)))
    }
}

impl Predecessors<'_> {
    pub fn contains(&self, resource: &Handle) -> bool {
        let node = self.evaluator.node_of(resource);
        node.is_some_and(|(scope, node)| self.reached.contains(&(scope.index, node)))
    }
}

#[derive(Default)]
struct Walk {
    /// By the module instance that calls them, and the call's name.
    instances: FxHashMap<(usize, String), Vec<Rc<Scope>>>,
    reached: FxHashSet<(usize, Node)>,
    pending: Vec<(Rc<Scope>, Node)>,
}

impl Walk {
    fn reach(&mut self, scope: &Rc<Scope>, node: Node) {
        if self.reached.insert((scope.index, node.clone())) {
            self.pending.push((Rc::clone(scope), node));
        }
    }

    /// Reaches all that `node` waits for.
    fn leave(&mut self, scope: &Rc<Scope>, node: &Node) {
        let module = &scope.module;
        self.reach(scope, Node::Start);
        match node {
            Node::Resource(address) => {
                self.body(scope, module.resources.get(address).map(|own| &own.block.body));
            }
            Node::Local(name) => {
                self.expression(scope, module.locals.get(&**name).map(|own| &own.value));
            }
            Node::Output(name) => {
                self.body(scope, module.outputs.get(&**name).map(|own| &own.body));
            }
            Node::Variable(name) => self.argument(scope, name),
            Node::Call(name, output) => self.call(scope, name, output.as_deref()),
            Node::Start => {
                for name in GOVERNING {
                    self.argument(scope, name);
                }
            }
            Node::End => {
                let resources = module.resources.keys().cloned().map(Node::Resource);
                let calls = module.calls.keys().map(|name| Node::Call(name.to_string(), None));
                for inner in resources.chain(calls) {
                    self.reach(scope, inner);
                }
            }
        }
    }

    /// An argument of the call that made a module instance.
    fn argument(&mut self, scope: &Scope, name: &str) {
        let Some(caller) = &scope.caller else { return };
        let (outer, body) = (&caller.context.scope, &caller.block.body);
        self.reach(outer, Node::Start);
        self.expression(outer, body.attribute(name));
        self.quoted_dependencies(outer, body);
    }

    fn call(&mut self, scope: &Rc<Scope>, name: &str, output: Option<&str>) {
        let instances =
            self.instances.get(&(scope.index, name.into())).cloned().unwrap_or_default();
        // Any output of a module that cannot be seen may be made from any of its arguments.
        if output.is_none() || instances.is_empty() {
            self.body(scope, scope.module.calls.get(name).map(|call| &call.body));
        }
        for inner in &instances {
            self.reach(inner, output.map_or(Node::End, |name| Node::Output(name.into())));
        }
    }

    fn body(&mut self, scope: &Rc<Scope>, body: Option<&Body>) {
        let Some(body) = body else { return };
        body.visit_references(&mut |first, steps, _| self.reference(scope, first, names(steps)));
        self.quoted_dependencies(scope, body);
    }

    fn expression(&mut self, scope: &Rc<Scope>, expression: Option<&Expression>) {
        let Some(written) = expression else { return };
        written.visit_references(&mut |first, steps, _| self.reference(scope, first, names(steps)));
    }

    /// JSON, and Terraform before 0.12, write the entries of `depends_on` as strings.
    fn quoted_dependencies(&mut self, scope: &Rc<Scope>, body: &Body) {
        let entries = match body.attribute("depends_on").map(|list| &list.form) {
            Some(Form::Tuple(items)) => items.iter().filter_map(quoted).collect(),
            Some(Form::Literal(list)) => {
                let items = list.as_list().into_iter().flat_map(crate::List::items);
                items.filter_map(|item| item.as_str()).collect()
            }
            _ => Vec::new(),
        };
        for entry in entries {
            let mut names = entry.split(['.', '[']);
            self.reference(scope, names.next().unwrap_or_default(), names.take(2));
        }
    }

    fn reference<'n>(
        &mut self,
        scope: &Rc<Scope>,
        first: &str,
        mut names: impl Iterator<Item = &'n str>,
    ) {
        let Some(name) = names.next().map(str::to_owned) else { return };
        let node = match (first, names.next()) {
            ("var", _) => Node::Variable(name),
            ("local", _) => Node::Local(name),
            ("module", output) => Node::Call(name, output.map(str::to_owned)),
            ("data" | "ephemeral", Some(label)) => {
                Node::Resource(format!("{first}.{name}.{label}"))
            }
            ("resource", Some(label)) => Node::Resource(format!("{name}.{label}")),
            (kind, _) => Node::Resource(format!("{kind}.{name}")),
        };
        self.reach(scope, node);
    }
}

/// The names in a reference, as far as it is static. Literal keys only select instances.
fn names(steps: &[Step]) -> impl Iterator<Item = &str> {
    let is_key =
        |step: &&Step| matches!(step, Step::Index(Expression { form: Form::Literal(_), .. }));
    steps.iter().filter(move |step| !is_key(step)).map_while(Step::name)
}

fn quoted(item: &Expression) -> Option<&str> {
    item.as_literal()?.as_str()
}
