//! Finds the resources whose ids or ARNs an argument will have, when a plan does not know them yet.
//!
//! A plan tells what an expression refers to, but not what it does with it. So an id is certain
//! only when a single instance can be its source. Several ids, or one that an index picks, are
//! marked as inferred.

use rustc_hash::{FxHashMap, FxHashSet};
use seaworthy_source::document::Node;
use seaworthy_terraform::{List, Marks, Value};

use super::address::{qualify, split_index, split_module, steps, without_index};
use super::configuration::{Configuration, references};
use super::values::with_member;
use super::{Plan, Planned};

pub(super) fn complete(plan: &mut Plan, configuration: Configuration<'_>) {
    let mut instances: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for resource in &plan.resources {
        let (module, local) = split_module(&resource.address);
        instances.entry((module, split_index(local).0)).or_default().push(resource);
    }
    let linked = plan.resources.iter().map(|owner| {
        let linker = Linker { configuration, instances: &instances, owner };
        Some(linker.block(&owner.values, configuration.arguments(&owner.address)?, ""))
    });
    let linked: Vec<_> = linked.collect();
    for (resource, values) in plan.resources.iter_mut().zip(linked) {
        resource.values = values.unwrap_or_else(|| resource.values.clone());
    }
}

/// What an argument's name says that it takes.
struct Wanted<'a> {
    /// The last word of the resource type.
    noun: &'a str,
    /// `id` or `arn`.
    attribute: &'a str,
    is_list: bool,
}

struct Linker<'a> {
    configuration: Configuration<'a>,
    /// By module instance and declaration.
    instances: &'a FxHashMap<(&'a str, &'a str), Vec<&'a Planned>>,
    owner: &'a Planned,
}

/// Where an expression leads, through variables and outputs.
#[derive(Default)]
struct Trace<'a> {
    targets: Vec<&'a Planned>,
    /// It also uses something that is known, such as a condition or further ids.
    uses_values: bool,
    /// It uses the index or key of its own instance.
    uses_key: bool,
    /// Expressions, each with the module instance that it is written in.
    pending: Vec<(String, &'a Node)>,
}

impl<'a> Wanted<'a> {
    fn of(block: &'a str, argument: &'a str) -> Option<Self> {
        let (thing, suffix) = match argument {
            "id" => (block, "id"),
            "cluster_name" => ("cluster", "id"),
            "vpc_zone_identifier" => ("subnet", "ids"),
            _ => argument.rsplit_once('_')?,
        };
        let attribute = suffix.strip_suffix('s').unwrap_or(suffix);
        matches!(attribute, "id" | "arn").then(|| Self {
            noun: last_word(thing),
            attribute,
            is_list: attribute != suffix,
        })
    }
}

impl<'a> Linker<'a> {
    fn block(&self, values: &Value, written: &'a Node, name: &str) -> Value {
        written.members().iter().fold(values.clone(), |values, member| {
            let Some(value) = values.as_map().and_then(|map| map.get(&member.key)) else {
                return values;
            };
            let linked = match (value.as_list().map(List::items), member.value.items()) {
                _ if value.is_known() => None,
                (Some([only]), [block]) => {
                    Some(Value::tuple(vec![self.block(only, block, &member.key)]))
                }
                (None, []) => Wanted::of(name, &member.key)
                    .filter(|_| value.as_unknown().is_some())
                    .and_then(|wanted| self.link(&wanted, &member.value)),
                _ => None,
            };
            match linked {
                Some(linked) => with_member(&values, &member.key, value.replaced_by(linked)),
                None => values,
            }
        })
    }

    fn link(&self, wanted: &Wanted<'_>, expression: &'a Node) -> Option<Value> {
        let Trace { targets, uses_values, uses_key, .. } = self.trace(wanted, expression)?;
        let key = |resource: &'a Planned| split_index(split_module(&resource.address).1).1;
        let inferred = match (&targets[..], wanted.is_list, uses_key) {
            ([only], false, _) => return only.get(wanted.attribute),
            _ if uses_values => return None,
            ([_, ..], true, false) => Value::tuple(
                targets.iter().map(|target| target.get(wanted.attribute)).collect::<Option<_>>()?,
            ),
            (_, false, true) => {
                let mut namesakes = targets.iter().filter(|target| key(target) == key(self.owner));
                namesakes.next().filter(|_| namesakes.next().is_none())?.get(wanted.attribute)?
            }
            _ => return None,
        };
        Some(inferred.marked(Marks::INFERRED))
    }

    /// Nothing when anything but the wanted ids may be what is unknown in it.
    fn trace(&self, wanted: &Wanted<'_>, expression: &'a Node) -> Option<Trace<'a>> {
        let home = split_module(&self.owner.address).0;
        let mut trace = Trace { pending: vec![(home.into(), expression)], ..Trace::default() };
        let (mut seen, mut is_own) = (FxHashSet::default(), true);
        while let Some((module, expression)) = trace.pending.pop() {
            trace.uses_values |= references(expression).is_empty();
            for reference in references(expression) {
                match steps(reference)[..] {
                    ["count", "index"] | ["each", "key"] if is_own => trace.uses_key = true,
                    _ if !seen.insert((module.clone(), reference)) => {}
                    ["each", _, ..] if is_own => {
                        let declared = self.configuration.resource(&self.owner.address)?;
                        trace.pending.push((module.clone(), declared.get("for_each_expression")?));
                        trace.uses_key = true;
                    }
                    ref steps => self.follow(wanted, &module, steps, &mut trace)?,
                }
            }
            is_own = false;
        }
        Some(trace)
    }

    fn follow(
        &self,
        wanted: &Wanted<'_>,
        module: &str,
        reference: &[&str],
        trace: &mut Trace<'a>,
    ) -> Option<()> {
        match *reference {
            ["path" | "terraform" | "count", ..] | ["each", "key"] => trace.uses_values = true,
            ["var", ..] if module.is_empty() => trace.uses_values = true,
            ["var", name, ..] => {
                let steps = steps(module);
                let [caller @ .., _, call] = &steps[..] else { return None };
                let caller = caller.join(".");
                let arguments = self.configuration.call(&caller, call)?.get("expressions");
                match arguments.and_then(|own| own.get(without_index(name))) {
                    Some(argument) => trace.pending.push((caller, argument)),
                    None => trace.uses_values = true,
                }
            }
            ["module", call, output, ..] => {
                let called = qualify(module, &format!("module.{call}"));
                let expression = self.configuration.output(&called, without_index(output))?;
                trace.pending.push((called, expression));
            }
            // The expressions of locals are not in a plan.
            ["local" | "module" | "each" | "self", ..] => return None,
            _ => {
                let length = if reference.first() == Some(&"data") { 3 } else { 2 };
                let (local, attributes) = reference.split_at_checked(length)?;
                let attribute = attributes.first().copied().map(without_index);
                self.arrive(wanted, module, &local.join("."), attribute, trace)?;
            }
        }
        Some(())
    }

    fn arrive(
        &self,
        wanted: &Wanted<'_>,
        module: &str,
        local: &str,
        attribute: Option<&str>,
        trace: &mut Trace<'a>,
    ) -> Option<()> {
        let (declaration, index) = split_index(local);
        let instances = self.instances.get(&(module, declaration)).map(Vec::as_slice);
        let named = instances.unwrap_or_default().iter().filter(|own| own.address.ends_with(index));
        for instance in named {
            if last_word(&instance.kind) != wanted.noun
                || attribute.is_some_and(|own| own != wanted.attribute)
            {
                instance.get(attribute?).filter(Value::is_known)?;
                trace.uses_values = true;
            } else if !trace.targets.iter().any(|own| std::ptr::eq(*own, *instance)) {
                trace.targets.push(instance);
            }
        }
        Some(())
    }
}

fn last_word(name: &str) -> &str {
    name.rsplit_once('_').map_or(name, |(_, last)| last)
}
