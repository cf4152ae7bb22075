use seaworthy_model::access::Policy;
use seaworthy_terraform::{Entry, Instance, Kind, Map, MapShape, Mode, Refinement, Type, Value};

use super::{
    Offline, ambient, aws_lookups, blocks, hole, iam_policy, joined, provider_setting, setting,
    zones,
};

/// The types whose id AWS allocates, so that two resources never share one.
pub(crate) const ALLOCATED: &[&str] = &[
    "eip",
    "internet_gateway",
    "launch_template",
    "nat_gateway",
    "network_acl",
    "route_table",
    "security_group",
    "subnet",
    "vpc",
    "vpc_endpoint",
    "vpc_peering_connection",
];

/// The types whose id is their name.
pub(crate) const NAMED: &[&str] =
    &["eks_cluster", "iam_instance_profile", "iam_role", "launch_configuration"];

pub(super) fn attribute(providers: &Offline, resource: &Instance<'_>, name: &str) -> Option<Value> {
    let kind = resource.kind().strip_prefix("aws_")?;
    let opaque = |refinement| hole(resource.computed(name), refinement);
    match (resource.mode(), kind, name) {
        (Mode::Data, "availability_zones", _) => {
            zones::attribute(resource, &region(resource), name)
        }
        (Mode::Data, "region", "id" | "name" | "region") => {
            Some(resource.argument("name").unwrap_or_else(|| region(resource)))
        }
        (Mode::Data, "partition", "id" | "partition") => Some(partition(resource)),
        (Mode::Data, "partition", "dns_suffix") => Some(dns_suffix(resource)),
        (Mode::Data, "caller_identity", "id" | "account_id") => Some(ambient(resource, "account")),
        (Mode::Data, "service_principal", "name") => {
            joined([&resource.argument("service_name")?, &".amazonaws.com".into()])
        }
        (Mode::Data, "iam_policy_document", "json" | "minified_json") => {
            Some(iam_policy::document(resource))
        }
        (Mode::Data, "default_tags", "tags") => Some(with_default_tags(resource, None)),
        (Mode::Data, "vpc" | "subnet" | "subnets" | "subnet_ids", _) => {
            aws_lookups::attribute(providers, resource, name)
        }
        (Mode::Managed, "subnet" | "vpc", "region") => Some(region(resource)),
        (Mode::Managed, _, "tags_all") => {
            Some(with_default_tags(resource, resource.argument("tags").as_ref()))
        }
        (Mode::Managed, _, "id") if ALLOCATED.contains(&kind) => {
            Some(opaque(Refinement::Allocated))
        }
        (_, _, "id") if NAMED.contains(&kind) => Some(resource.attribute("name")),
        (Mode::Managed, _, "name") => {
            let suffix = opaque(Refinement::PathSegment);
            joined([&resource.argument("name_prefix")?, &suffix])
        }
        (Mode::Managed, "iam_role" | "iam_policy" | "iam_instance_profile", "arn") => {
            iam_arn(resource, kind)
        }
        (Mode::Data, "iam_policy", "arn" | "id") => managed_policy_arn(resource),
        (Mode::Data, "iam_role", "arn") => {
            joined([&opaque(Refinement::NotEmpty), &"/".into(), &resource.argument("name")?])
        }
        (Mode::Managed, "eip" | "nat_gateway", "public_ip") => Some(opaque(Refinement::Allocated)),
        (Mode::Managed, "vpc", "main_route_table_id") => {
            Some(resource.attribute("default_route_table_id"))
        }
        (
            Mode::Managed,
            "vpc",
            "default_route_table_id" | "default_network_acl_id" | "default_security_group_id",
        ) => default_of_vpc(&resource.attribute("id"), name),
        (Mode::Managed, "default_security_group", "id") => {
            default_of_vpc(&resource.argument("vpc_id")?, "default_security_group_id")
        }
        (Mode::Managed, "default_route_table" | "default_network_acl", "id") => {
            resource.argument(&format!("{kind}_id"))
        }
        (Mode::Data, "vpc_endpoint_service", "service_name") => endpoint_service(resource),
        (Mode::Managed, "eip", "allocation_id") | (Mode::Data, "ami", "image_id") => {
            Some(resource.attribute("id"))
        }
        (_, "eks_cluster", "endpoint" | "version")
        | (Mode::Data, "ssm_parameter", "value" | "insecure_value") => {
            Some(opaque(Refinement::NotEmpty))
        }
        (_, "eks_cluster", "kubernetes_network_config") => {
            let keys =
                ["elastic_load_balancing", "ip_family", "service_ipv4_cidr", "service_ipv6_cidr"];
            let members = keys.map(|key| (key, resource.computed(name).derive(key).into()));
            Some(Value::tuple(vec![Value::object(members)]))
        }
        (_, "eks_cluster", "certificate_authority") => {
            Some(Value::tuple(vec![Value::object([("data", opaque(Refinement::NotEmpty))])]))
        }
        _ => None,
    }
}

pub(super) fn block_attribute(resource: &Instance<'_>, block: &str, name: &str) -> Option<Value> {
    let is_primary_group = (resource.mode(), resource.kind(), block, name)
        == (Mode::Managed, "aws_eks_cluster", "vpc_config", "cluster_security_group_id");
    is_primary_group.then(|| hole(resource.computed(name), Refinement::Allocated))
}

/// The id of something that comes with a VPC, which is the same however it is reached.
fn default_of_vpc(vpc: &Value, attribute: &str) -> Option<Value> {
    let id = vpc.as_text()?.as_hole().filter(|id| id.is(Refinement::Allocated))?;
    Some(hole(id.derive(attribute), Refinement::Allocated))
}

fn endpoint_service(resource: &Instance<'_>) -> Option<Value> {
    joined([
        &"com.amazonaws.".into(),
        &region(resource),
        &".".into(),
        &resource.argument("service")?,
    ])
}

pub(super) fn region(resource: &Instance<'_>) -> Value {
    let set = resource.argument("region").or_else(|| provider_setting(resource, "region"));
    set.unwrap_or_else(|| ambient(resource, "region"))
}

fn partition(resource: &Instance<'_>) -> Value {
    match region(resource).as_str() {
        Some(region) if region.starts_with("cn-") => "aws-cn".into(),
        Some(region) if region.starts_with("us-gov-") => "aws-us-gov".into(),
        Some(region) if !region.contains("-iso") && !region.starts_with("eusc-") => "aws".into(),
        _ => ambient(resource, "partition"),
    }
}

fn dns_suffix(resource: &Instance<'_>) -> Value {
    match partition(resource).as_str() {
        Some("aws-cn") => "amazonaws.com.cn".into(),
        Some(_) => "amazonaws.com".into(),
        None => ambient(resource, "DNS suffix"),
    }
}

fn iam_arn(resource: &Instance<'_>, kind: &str) -> Option<Value> {
    let kind = format!(":{}", kind.strip_prefix("iam_")?.replace('_', "-"));
    let path = resource.argument("path").unwrap_or_else(|| "/".into());
    let account = ambient(resource, "account");
    joined([
        &"arn:".into(),
        &partition(resource),
        &":iam::".into(),
        &account,
        &kind.into(),
        &path,
        &resource.attribute("name"),
    ])
}

/// Such an ARN is told only as far as it takes to find the policy again.
fn managed_policy_arn(resource: &Instance<'_>) -> Option<Value> {
    if let Some(arn) = resource.argument("arn") {
        return Some(arn);
    }
    let name = resource.argument("name")?;
    Policy::managed_by_aws(name.as_str()?)?;
    joined([&hole(resource.computed("arn"), Refinement::NotEmpty), &":aws:policy/".into(), &name])
}

/// A resource's own tags win over the provider's. Unknown ones may hide any of the provider's.
fn with_default_tags(resource: &Instance<'_>, own: Option<&Value>) -> Value {
    let defaults =
        match resource.provider().map(|provider| blocks(resource, &provider, "default_tags")) {
            Some(Ok(blocks)) => blocks.first().and_then(|block| setting(resource, block, "tags")),
            Some(Err(unknown)) => Some(unknown.into()),
            None => None,
        };
    let (mut entries, mut rest) = (Vec::new(), None);
    for tags in defaults.iter().chain(own) {
        let (known, further) = match &tags.kind {
            Kind::Map(map) => (map.entries(), map.rest()),
            _ => (&[][..], Some(tags)),
        };
        if further.is_some() {
            entries.clear();
            rest = further.cloned();
        }
        let set = known.iter().filter(|entry| !entry.value.is_null());
        entries.extend(set.map(|entry| {
            let value = tags.member(&entry.value);
            Entry::new(
                entry.key.clone(),
                value.to_text().map_or_else(|| value.clone(), |text| value.replaced_by(text)),
            )
        }));
    }
    Map::new(MapShape::Map(Type::String), entries, rest).into()
}
