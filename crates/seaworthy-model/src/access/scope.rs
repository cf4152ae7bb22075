use std::fmt;

use super::Term;
use crate::Gap;
use crate::answer::{Answer, all};

const SUBSCRIPTION: usize = 1;
const GROUP: usize = 3;
const FIRST_NAME: usize = 7;

/// Where in Azure's hierarchy something is: what stands between the slashes of its id.
#[derive(Clone, Debug)]
pub enum Scope {
    Path(Vec<Term>),
    /// A resource of a type that holds nothing that a cluster needs, by its address.
    Unrelated(String),
}

impl Scope {
    /// `path` is a type such as `subnets`, or `providers/NAMESPACE/TYPE`.
    pub fn child(&self, path: &str, name: Term) -> Self {
        let own = path.split('/').map(Term::from).chain([name]);
        Self::Path(self.parts().iter().cloned().chain(own).collect())
    }

    /// The resource that this one is a part of, such as a subnet's network.
    pub fn parent(&self) -> Option<Self> {
        let (parent, _) = self.parts().split_last_chunk::<2>()?;
        (parent.len() > FIRST_NAME).then(|| Self::Path(parent.to_vec()))
    }

    /// The resource group of that name in this resource's subscription.
    pub fn group_beside(&self, name: Term) -> Self {
        let subscription = self.parts().iter().take(SUBSCRIPTION + 1).cloned();
        Self::Path(subscription.collect()).child("resourceGroups", name)
    }

    pub fn name(&self) -> Option<&Term> {
        self.parts().last()
    }

    /// Its resource id, when all of it is known.
    pub fn id(&self) -> Option<String> {
        let is_known =
            self.obscurity().is_none() && self.parts().iter().all(|own| own.gap().is_none());
        is_known
            .then(|| self.parts().iter().flat_map(|own| ["/".into(), own.to_string()]).collect())
    }

    /// Its innermost type in lower case, such as `subnets`.
    pub fn kind(&self) -> Option<&str> {
        let [.., kind, _] = self.parts() else { return None };
        Some(kind.spelling())
    }

    /// Why not even its place in the hierarchy is known, if it is not.
    pub fn obscurity(&self) -> Option<Gap> {
        let first = self.parts().first();
        if first.is_some_and(|first| first.spelling() == "subscriptions") {
            return None;
        }
        let above = || Gap::needing("a scope is not within a subscription", "a narrower scope");
        Some(first.and_then(Term::gap).cloned().unwrap_or_else(above))
    }

    /// Whether a role on this scope is inherited by `other`.
    pub fn covers(&self, other: &Self) -> Answer {
        let (Self::Path(own), Self::Path(theirs)) = (self, other) else { return Ok(false) };
        let pairs = || own.iter().zip(theirs);
        let fits = own.len() <= theirs.len();
        if let Some(gap) = self.obscurity().or_else(|| other.obscurity()) {
            let alike = fits && pairs().all(|(a, b)| a.spelling() == b.spelling());
            return if alike { Ok(true) } else { Err(gap) };
        }
        // One side usually has the subscription from the provider, and the other from a variable.
        let same = pairs().enumerate().map(|(position, (a, b))| match position {
            SUBSCRIPTION => Ok(a.equals(b).unwrap_or(true)),
            _ => a.equals(b),
        });
        all([Ok(fits)].into_iter().chain(same))
    }

    fn parts(&self) -> &[Term] {
        if let Self::Path(parts) = self { parts } else { &[] }
    }
}

/// For people, such as `subnet nodes`.
impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match (self, self.kind()) {
            (Self::Unrelated(address), _) => return out.write_str(address),
            (_, None) => return out.write_str("a scope that is not known"),
            (_, Some("subscriptions")) => return out.write_str("the subscription"),
            (Self::Path(parts), _) if parts.len() == GROUP + 1 => "resource group",
            (_, Some("managementgroups")) => "management group",
            (_, Some("privatednszones")) => "private DNS zone",
            (_, Some("publicipaddresses")) => "public address",
            (_, Some("registries")) => "registry",
            (_, Some("routetables")) => "route table",
            (_, Some("subnets")) => "subnet",
            (_, Some("userassignedidentities")) => "identity",
            (_, Some("virtualnetworks")) => "network",
            _ => "resource",
        };
        self.name().map_or(Ok(()), |name| write!(out, "{noun} {name}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(id: &str) -> Scope {
        let part = |part| match part {
            "?" => Term::unknown(Gap::needing("unknown", "a value")),
            known => Term::from(known),
        };
        Scope::Path(id.split('/').map(part).collect())
    }

    #[test]
    fn a_role_is_inherited_downwards_by_whole_names() {
        let network = scope("subscriptions/s/resourceGroups/shop/providers/N/virtualNetworks/a");
        let verdicts = [
            ("subscriptions/s", Some(true)),
            ("subscriptions/?/resourcegroups/SHOP", Some(true)),
            ("subscriptions/t", Some(false)),
            ("subscriptions/s/resourceGroups/sho", Some(false)),
            ("subscriptions/s/resourceGroups/?/providers/N/routeTables/a", Some(false)),
            ("subscriptions/s/resourceGroups/shop/providers/N/virtualNetworks/a/b/c", Some(false)),
            ("subscriptions/s/resourceGroups/?", None),
            ("providers/Microsoft.Management/managementGroups/all", None),
            ("?", None),
        ];
        for (id, verdict) in verdicts {
            assert_eq!(scope(id).covers(&network).ok(), verdict, "{id}");
        }
    }
}
