//! Can every flow that the cluster needs get there and back?

mod api_unreachable;
mod blocked;
mod cluster_tag_ambiguous;
mod dns_unreachable;
mod kubelet_unreachable;
mod load_balancer_unplaceable;
mod no_egress;
mod outbound_type;
mod route_table_unattached;
mod service_port_blocked;
mod subnet_discovery;
mod webhook_unreachable;

pub(crate) const RULES: &[crate::Rule] = &[
    api_unreachable::RULE,
    kubelet_unreachable::RULE,
    dns_unreachable::RULE,
    webhook_unreachable::RULE,
    service_port_blocked::RULE,
    no_egress::RULE,
    load_balancer_unplaceable::RULE,
    cluster_tag_ambiguous::RULE,
    route_table_unattached::RULE,
];
