//! User data as a snapshot keeps it: what it tells a node, without its text.

use std::rc::Rc;

use seaworthy_model::nodes::{Dns, Flaw, Format, Join, Method, Naming, ServiceRange, UserData};
use seaworthy_model::{Fact, Gap, Origin, range};
use seaworthy_snapshot::bootstrap::{self as stored, Bootstrap, OwnCluster, Said};
use seaworthy_source::Sources;
use seaworthy_terraform::Text;

use super::{KnownCluster, Target, decoded, names_a_proxy, read_encoded, unfollowed};
use crate::field::Field;
use crate::site::{Notes, Site};

/// Converts both ways between an enum of the model and the stored one, which must not change when
/// the model does.
macro_rules! correspond {
    ($name:ident, $store:ident, $restore:ident: $($own:ident = $kept:ident),*) => {
        fn $store(value: $name) -> stored::$name {
            match value { $($name::$own => stored::$name::$kept),* }
        }

        fn $restore(value: stored::$name) -> $name {
            match value { $(stored::$name::$kept => $name::$own),* }
        }
    };
}

correspond!(Format, store_format, restore_format: Empty = Empty, Multipart = Multipart,
    Script = Script, CloudConfig = CloudConfig, NodeConfig = NodeConfig, Toml = Toml,
    PowerShell = Powershell, Plain = Plain);
correspond!(Flaw, store_flaw, restore_flaw: InvalidYaml = InvalidYaml, InvalidToml = InvalidToml,
    UntypedNodeConfig = UntypedNodeConfig, NotEncoded = NotEncoded);
correspond!(Method, store_method, restore_method: Script = Script, NodeConfig = NodeConfig,
    Settings = Settings, PowerShell = Powershell);

/// Reads a launch template's user data, which is in Base64.
pub fn bootstrap_facts(encoded: &str, own: &OwnCluster) -> Bootstrap {
    let (sources, notes) = (Sources::new(""), Notes::default());
    let site = Site::of_document(&sources, "", &notes);
    let field = Field::new(site, Rc::new([]), encoded.into(), sources.add_text("", "").span(0..0));
    let text = |own: &String| Text::from(own.as_str());
    let clusters = [KnownCluster {
        name: text(&own.name),
        has_sensitive_name: false,
        credentials: own.endpoint.iter().chain(&own.certificate_authority).map(text).collect(),
        service_ranges: own.service_ranges.iter().map(text).collect(),
    }];
    let found =
        match read_encoded(&field, &Target { name: text(&own.name), clusters: &clusters }).value {
            Ok(found) => found,
            Err(gap) => return Bootstrap { unfollowed: Some(gap.reason), ..Bootstrap::default() },
        };
    Bootstrap {
        format: Some(store_format(found.format)),
        compressed: found.compressed,
        proxy: decoded(&field).is_ok_and(|plain| names_a_proxy(&plain)),
        joins: found.joins.into_iter().map(store_join).collect(),
        flaws: found.flaws.into_iter().map(|(flaw, _)| store_flaw(flaw)).collect(),
        unfollowed: found.unfollowed.map(|gap| gap.reason),
        further_config: found.further_config.map(|gap| gap.reason),
    }
}

/// `origin` is the place of the facts in the snapshot.
pub(crate) fn restored(bootstrap: &Bootstrap, origin: &Origin) -> Fact<UserData> {
    let Some(format) = bootstrap.format else {
        let reason = bootstrap.unfollowed.as_deref().unwrap_or("the user data was not read");
        return Fact::unknown(unfollowed(reason), origin.clone());
    };
    let found = UserData {
        format: restore_format(format),
        compressed: bootstrap.compressed,
        joins: bootstrap.joins.iter().map(|join| restore_join(join, origin)).collect(),
        flaws: bootstrap.flaws.iter().map(|flaw| (restore_flaw(*flaw), origin.clone())).collect(),
        unfollowed: bootstrap.unfollowed.as_deref().map(unfollowed),
        further_config: bootstrap.further_config.as_deref().map(unfollowed),
    };
    Fact::new(found, origin.clone())
}

fn store_join(join: Join) -> stored::Join {
    fn said<T>(fact: Option<Fact<T>>, say: fn(T) -> Said) -> Option<Said> {
        Some(fact?.value.map_or_else(|gap| Said::Unknown(gap.reason), say))
    }
    let naming = |naming| match naming {
        Naming::Own => Said::Own,
        Naming::Other(name) => Said::Other(name),
    };
    stored::Join {
        method: store_method(join.method),
        cluster: said(join.cluster, naming),
        endpoint: said(join.endpoint, naming),
        authority: said(join.authority, naming),
        service_range: said(join.service_range, |range| match range {
            ServiceRange::Own => Said::Own,
            ServiceRange::Ipv4(range) => Said::Value(range.to_string()),
            ServiceRange::Ipv6 => Said::Ipv6,
            ServiceRange::Malformed => Said::Malformed(None),
        }),
        dns: said(join.dns, |dns| match dns {
            Dns::Address(address) => Said::Value(address.to_string()),
            Dns::Malformed(text) => Said::Malformed(text),
        }),
        more: join.more.map(|gap| gap.reason),
    }
}

fn restore_join(join: &stored::Join, origin: &Origin) -> Join {
    fn fact<T>(
        said: Option<&Said>,
        origin: &Origin,
        read: fn(&Said) -> Option<T>,
    ) -> Option<Fact<T>> {
        let value = match said? {
            Said::Unknown(reason) => Err(unfollowed(reason)),
            said => read(said).ok_or_else(|| {
                Gap::needing("the snapshot's facts of the user data are damaged", "a new snapshot")
            }),
        };
        Some(Fact { value, origin: origin.clone() })
    }
    let naming = |said: &Said| match said {
        Said::Own => Some(Naming::Own),
        Said::Other(name) => Some(Naming::Other(name.clone())),
        _ => None,
    };
    Join {
        method: restore_method(join.method),
        origin: origin.clone(),
        cluster: fact(join.cluster.as_ref(), origin, naming),
        endpoint: fact(join.endpoint.as_ref(), origin, naming),
        authority: fact(join.authority.as_ref(), origin, naming),
        service_range: fact(join.service_range.as_ref(), origin, |said| match said {
            Said::Own => Some(ServiceRange::Own),
            Said::Value(text) => range::parse(text).ok()?.map(ServiceRange::Ipv4),
            Said::Ipv6 => Some(ServiceRange::Ipv6),
            Said::Malformed(_) => Some(ServiceRange::Malformed),
            _ => None,
        }),
        dns: fact(join.dns.as_ref(), origin, |said| match said {
            Said::Value(text) => text.parse().ok().map(Dns::Address),
            Said::Malformed(text) => Some(Dns::Malformed(text.clone())),
            _ => None,
        }),
        more: join.more.as_deref().map(unfollowed),
    }
}
