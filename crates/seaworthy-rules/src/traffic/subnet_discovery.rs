//! The load balancers that manifests ask of AWS, and the subnets that their controller finds.

use seaworthy_model::kubernetes::Meta;
use seaworthy_model::traffic::{EksConnectivity, Paths, Tag};
use seaworthy_model::{Cluster, Fact, Gap, Id, Listing, Provenance, Subnet};

const SERVICE_PREFIX: &str = "service.beta.kubernetes.io/aws-load-balancer-";
const INGRESS_PREFIX: &str = "alb.ingress.kubernetes.io/";
const CLASSES: [&str; 2] = ["service.k8s.aws/nlb", "eks.amazonaws.com/nlb"];

pub(super) struct Balancer<'a> {
    pub(super) meta: &'a Meta,
    /// An application load balancer, for an Ingress.
    pub(super) is_application: bool,
    /// Only the AWS Load Balancer Controller takes it on, not the one built into Kubernetes.
    is_external: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scheme {
    Public,
    Internal,
}

impl Scheme {
    pub(super) fn role_tag(self) -> &'static str {
        match self {
            Self::Public => "kubernetes.io/role/elb",
            Self::Internal => "kubernetes.io/role/internal-elb",
        }
    }
}

pub(super) fn balancers(cluster: &Cluster) -> Vec<Balancer<'_>> {
    let is = |fact: &Fact<String>, any: &[&str]| {
        fact.known().is_some_and(|own| any.contains(&own.as_str()))
    };
    let services = cluster.manifests.load_balancers().filter_map(|service| {
        let class = service.load_balancer_class.as_ref();
        let own = Balancer { meta: &service.meta, is_application: false, is_external: false };
        let is_external = class.is_some()
            || own.annotation("type").is_some_and(|kind| is(kind, &["external", "nlb-ip"]));
        class.is_none_or(|class| is(class, &CLASSES)).then_some(Balancer { is_external, ..own })
    });
    let ingresses = cluster.manifests.ingresses.iter().filter(|ingress| {
        let class =
            ingress.class.as_ref().or(ingress.meta.annotations.get("kubernetes.io/ingress.class"));
        class.is_some_and(|class| is(class, &["alb"]))
    });
    let ingresses =
        ingresses.map(|own| Balancer { meta: &own.meta, is_application: true, is_external: true });
    services.chain(ingresses).collect()
}

impl<'a> Balancer<'a> {
    pub(super) fn annotation(&self, name: &str) -> Option<&'a Fact<String>> {
        let prefix = if self.is_application { INGRESS_PREFIX } else { SERVICE_PREFIX };
        self.meta.annotations.get(&format!("{prefix}{name}"))
    }

    /// Nothing when it depends on which controller takes the Service on.
    pub(super) fn scheme(&self) -> Result<Option<Scheme>, Gap> {
        let is_internal = match (self.annotation("scheme"), self.annotation("internal")) {
            (Some(scheme), _) => scheme.get()? != "internet-facing",
            (None, Some(internal)) => internal.get()? != "false",
            (None, None) if self.is_external => true,
            (None, None) => return Ok(None),
        };
        Ok(Some(if is_internal { Scheme::Internal } else { Scheme::Public }))
    }

    /// With groups of its own, it leaves those of the nodes alone unless it is told otherwise.
    pub(super) fn edits_node_groups(&self) -> bool {
        let managed = self.annotation("manage-backend-security-group-rules").map(Fact::known);
        self.meta.subject.uncertainty.is_none()
            && managed.map_or(self.annotation("security-groups").is_none(), |own| {
                own.is_some_and(|own| own == "true")
            })
    }
}

/// The subnets with the scheme's role tag; where there is none, those whose routes suit it.
pub(super) fn discover<'a>(
    paths: &Paths<'_>,
    eks: &EksConnectivity,
    subnets: &[(Id<Subnet>, &'a Subnet)],
    scheme: Scheme,
) -> Listing<&'a Subnet> {
    let (mut tagged, mut routed) = (Listing::default(), Listing::default());
    let mut any_has_the_role = false;
    for (id, subnet) in subnets {
        let mut tags = paths.tags(*id, &subnet.subject);
        if subnet.provenance != Provenance::Created {
            let reason = format!("the files do not show the tags of {}", subnet.subject.address);
            tags.more = Some(Gap::needing(reason, "the root that declares it"));
        }
        let has_role = has_role(&tags, scheme);
        any_has_the_role |= has_role == Ok(true);
        let suits = paths.is_public(*id).map(|is_public| is_public || scheme == Scheme::Internal);
        for (found, wanted) in [(&mut tagged, has_role), (&mut routed, suits)] {
            let usable =
                wanted.and_then(|wanted| Ok(wanted && !is_for_another_cluster(&tags, eks)?));
            match (usable, &subnet.subject.uncertainty) {
                (Ok(false), _) => {}
                (Ok(true), None) => found.known.push(*subnet),
                (usable, doubt) => found.more = usable.err().or(doubt.clone()),
            }
        }
    }
    if any_has_the_role { tagged } else { Listing { more: routed.more.or(tagged.more), ..routed } }
}

pub(super) fn cluster_tag<'a>(
    tags: &Listing<&'a Tag>,
    eks: &EksConnectivity,
) -> Result<Option<&'a Tag>, Gap> {
    if let Some(own) = tags.known.iter().find(|tag| tag.key == eks.tag) {
        return Ok(Some(own));
    }
    let doubt = tags.all()?.iter().find_map(|tag| {
        tag.doubt
            .as_ref()
            .or(eks.tag_doubt.as_ref().filter(|_| tag.key.starts_with(Tag::CLUSTER_PREFIX)))
    });
    doubt.cloned().map_or(Ok(None), Err)
}

fn has_role(tags: &Listing<&Tag>, scheme: Scheme) -> Result<bool, Gap> {
    match tags.known.iter().find(|tag| tag.key == scheme.role_tag()) {
        Some(tag) => Ok(matches!(tag.value.get()?.as_str(), "1" | "")),
        None => tags.all().map(|_| false),
    }
}

fn is_for_another_cluster(tags: &Listing<&Tag>, eks: &EksConnectivity) -> Result<bool, Gap> {
    let names_a_cluster = tags.known.iter().any(|tag| tag.key.starts_with(Tag::CLUSTER_PREFIX));
    Ok(names_a_cluster && cluster_tag(tags, eks)?.is_none())
}
