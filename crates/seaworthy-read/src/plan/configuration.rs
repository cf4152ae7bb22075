//! The `configuration` of a plan, which has of each expression only what it refers to.

use seaworthy_source::document::Node;

use super::address::{split_index, split_module, steps, without_index};

/// The root module's. A state has none.
#[derive(Clone, Copy)]
pub(super) struct Configuration<'a>(Option<&'a Node>);

impl<'a> Configuration<'a> {
    pub(super) fn of(plan: &'a Node) -> Self {
        Self(plan.get("configuration").and_then(|section| section.get("root_module")))
    }

    pub(super) fn variable(self, name: &str) -> Option<&'a Node> {
        self.0?.get("variables")?.get(name)
    }

    pub(super) fn resource(self, address: &str) -> Option<&'a Node> {
        let (module, local) = split_module(address);
        let (wanted, _) = split_index(local);
        let mut declared = self.module(module)?.get("resources")?.items().iter();
        declared.find(|own| own.get("address").and_then(Node::as_str) == Some(wanted))
    }

    pub(super) fn arguments(self, address: &str) -> Option<&'a Node> {
        self.resource(address)?.get("expressions")
    }

    pub(super) fn output(self, module: &str, name: &str) -> Option<&'a Node> {
        self.module(module)?.get("outputs")?.get(name)?.get("expression")
    }

    pub(super) fn call(self, caller: &str, name: &str) -> Option<&'a Node> {
        self.module(caller)?.get("module_calls")?.get(without_index(name))
    }

    fn module(self, address: &str) -> Option<&'a Node> {
        steps(address).as_chunks().0.iter().try_fold(self.0?, |module, [_, call]| {
            module.get("module_calls")?.get(without_index(call))?.get("module")
        })
    }
}

/// The references as they are written. Terraform follows each with its shorter forms.
pub(super) fn references(expression: &Node) -> Vec<&str> {
    let listed = expression.get("references").map(Node::items).unwrap_or_default();
    let listed: Vec<_> = listed.iter().filter_map(Node::as_str).collect();
    let shortens = |longer: &&str, shorter: &&str| {
        longer.strip_prefix(shorter).is_some_and(|rest| rest.starts_with(['.', '[']))
    };
    listed.chunk_by(shortens).filter_map(<[_]>::first).copied().collect()
}
