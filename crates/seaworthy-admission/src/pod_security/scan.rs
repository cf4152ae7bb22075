//! Looks through a pod for the checks, and words what they find.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};

use super::{Assessment, Failure};
use crate::request::shown;
use crate::{Cause, Container, FieldPath, Read, Request};

/// An unknown value is noted, and is never a hit.
pub(super) struct Scan<'r> {
    pub(super) pod: &'r Request<'r>,
    pub(super) minor: u32,
    pub(super) containers: Vec<Container<'r>>,
    failures: Vec<Failure>,
    gap: OnceCell<Gap>,
}

/// A field that fails a check.
pub(super) struct Hit<'r> {
    /// The container or volume that has it. Nothing for the pod.
    pub(super) holder: Option<&'r str>,
    pub(super) value: String,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Containers,
    PodAndContainers,
}

impl Hit<'_> {
    /// For an item of a list, whose cure keeps the items that are allowed.
    pub(super) fn leaving(self, kept: &[&Tree]) -> Self {
        if kept.is_empty() {
            return self;
        }
        let kept: Vec<_> = kept.iter().copied().cloned().collect();
        Self { cause: self.cause.set(Content::List(kept.into())), ..self }
    }
}

impl<'r> Scan<'r> {
    pub(super) fn new(pod: &'r Request<'r>, minor: u32) -> Self {
        let mut scan =
            Self { pod, minor, containers: Vec::new(), failures: Vec::new(), gap: OnceCell::new() };
        scan.containers = scan.known(pod.containers()).unwrap_or_default();
        scan
    }

    pub(super) fn finish(self) -> Assessment {
        Assessment { failures: self.failures, gap: self.gap.into_inner() }
    }

    pub(super) fn known<T>(&self, value: Result<T, Gap>) -> Option<T> {
        value.map_err(|gap| self.gap.set(gap)).ok()
    }

    pub(super) fn items(&self, holder: &'r Tree, keys: &[&str]) -> &'r [Tree] {
        self.known(holder.items_at(keys)).unwrap_or_default()
    }

    /// Whether a test of something that is there holds.
    pub(super) fn is(&self, tree: &Tree, test: impl Fn(&Content) -> bool) -> bool {
        self.known(tree.flag()).is_some() && test(&tree.content)
    }

    /// Whether a Windows pod is spared the Linux checks.
    pub(super) fn may_be_windows(&self) -> bool {
        let system = || self.known(self.pod.body.text_at(&["spec", "os", "name"]));
        self.minor >= 25 && system().is_none_or(|name| name == Some("windows"))
    }

    /// Whether the pod's root is not the node's, which relaxes some checks.
    pub(super) fn may_have_own_users(&self) -> bool {
        let host_users = || self.known(self.pod.body.flag_at(&["spec", "hostUsers"]));
        self.minor >= 35 && host_users().is_none_or(|flag| flag == Some(false))
    }

    /// The fields at `keys` in each `securityContext` that are bad. Their cure is to remove them.
    pub(super) fn forbidden(
        &self,
        within: Within,
        keys: &[&str],
        is_bad: impl Fn(&Content) -> bool,
    ) -> Vec<Hit<'r>> {
        let spec = self.pod.body.get("spec").filter(|_| within == Within::PodAndContainers);
        let containers = self.containers.iter().map(|own| (Some(own), own.body));
        let holders = spec.map(|spec| (None, spec)).into_iter().chain(containers);
        let hits = holders.filter_map(|(container, body)| {
            let field =
                body.get("securityContext")?.at(keys).filter(|own| self.is(own, &is_bad))?;
            let holder = container.map_or_else(|| FieldPath::of(&["spec"]), |own| own.path.clone());
            let path = holder.key("securityContext").keys(keys);
            Some(self.hit(container.map(|own| own.name), field, &path))
        });
        hits.collect()
    }

    pub(super) fn hit(&self, holder: Option<&'r str>, field: &Tree, path: &FieldPath) -> Hit<'r> {
        let value = match field.content {
            Content::Integer(number) if !field.sensitive => number.to_string(),
            _ => shown(field).to_owned(),
        };
        Hit { holder, value, cause: self.pod.cause(path).remove() }
    }

    /// A field of a container's `securityContext` that has to be set to `wanted`.
    pub(super) fn lack(
        &self,
        container: &Container<'r>,
        keys: &[&str],
        wanted: Content,
    ) -> Hit<'r> {
        let path = container.path.key("securityContext").keys(keys);
        let cause = self.pod.cause(&path).set(wanted);
        Hit { holder: Some(container.name), value: String::new(), cause }
    }

    /// The added capabilities that are not allowed.
    pub(super) fn added_capabilities(&self, allowed: &[&str]) -> Vec<Hit<'r>> {
        let keys = ["securityContext", "capabilities", "add"];
        let is_bad = |own: &Content| !is_one_of(own, allowed);
        let mut hits = Vec::new();
        for container in &self.containers {
            let added = self.items(container.body, &keys);
            let (bad, kept): (Vec<_>, Vec<_>) = added.iter().partition(|own| self.is(own, is_bad));
            for capability in bad {
                let hit = self.hit(Some(container.name), capability, &container.path.keys(&keys));
                hits.push(hit.leaving(&kept));
            }
        }
        hits
    }

    pub(super) fn fail(
        &mut self,
        reason: &'static str,
        hits: Vec<Hit<'r>>,
        detail: impl FnOnce(&[Hit<'r>]) -> String,
    ) {
        if !hits.is_empty() {
            let detail = detail(&hits);
            let mut causes: Vec<_> = hits.into_iter().map(|hit| hit.cause).collect();
            causes.dedup_by(|one, other| one.path == other.path);
            self.failures.push(Failure { reason, detail, causes });
        }
    }
}

pub(super) fn is_true(content: &Content) -> bool {
    matches!(content, Content::Bool(true))
}

pub(super) fn is_one_of(content: &Content, texts: &[&str]) -> bool {
    matches!(content, Content::Text(text) if texts.contains(&&**text))
}

pub(super) fn is_unconfined(profile_type: &Content) -> bool {
    !is_one_of(profile_type, &["RuntimeDefault", "Localhost"])
}

fn names<'r>(hits: &[Hit<'r>]) -> Vec<&'r str> {
    let mut names: Vec<_> = hits.iter().filter_map(|hit| hit.holder).collect();
    names.dedup();
    names
}

/// `container "a"`, `volumes "a", "b"`.
pub(super) fn holders(noun: &str, hits: &[Hit<'_>]) -> String {
    let names = names(hits);
    format!("{} {}", plural(noun, names.len()), quoted(names))
}

/// `container "a" uses`, `volumes "a", "b" use`.
pub(super) fn users(noun: &str, hits: &[Hit<'_>]) -> String {
    format!("{} {}", holders(noun, hits), if names(hits).len() == 1 { "uses" } else { "use" })
}

/// `pod`, `container "a"`, `pod and containers "a", "b"`.
pub(super) fn setters(hits: &[Hit<'_>]) -> String {
    let pod = hits.iter().any(|hit| hit.holder.is_none()).then(|| "pod".to_owned());
    let containers =
        hits.iter().any(|hit| hit.holder.is_some()).then(|| holders("container", hits));
    pod.into_iter().chain(containers).collect::<Vec<_>>().join(" and ")
}

pub(super) fn values<'h>(hits: &'h [Hit<'_>]) -> Vec<&'h str> {
    let distinct: BTreeSet<_> = hits.iter().map(|hit| hit.value.as_str()).collect();
    distinct.into_iter().collect()
}

pub(super) fn plural(noun: &str, count: usize) -> String {
    format!("{noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn quoted(texts: Vec<&str>) -> String {
    texts.into_iter().map(|text| format!("\"{text}\"")).collect::<Vec<_>>().join(", ")
}

pub(super) fn must_not_add(hits: &[Hit<'_>]) -> String {
    let (who, what) = (setters(hits), quoted(values(hits)));
    format!("{who} must not include {what} in securityContext.capabilities.add")
}

pub(super) fn must_not_set(field: &str, hits: &[Hit<'_>]) -> String {
    format!("{} must not set securityContext.{field} to {}", setters(hits), quoted(values(hits)))
}
