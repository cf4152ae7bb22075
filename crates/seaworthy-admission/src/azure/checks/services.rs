//! Services and Ingresses.

use seaworthy_model::Gap;
use seaworthy_model::answer::any;
use seaworthy_model::kubernetes::{Service, Tree};

use super::has_port;
use crate::azure::scene::{Found, NOTHING, Offence, Scene, printed_set, text, without};
use crate::request::shown;
use crate::{FieldPath, Read};

const FORCED_REDIRECT: &str = "nginx.ingress.kubernetes.io/force-ssl-redirect";

pub(in crate::azure) fn public_balancer(scene: &Scene<'_>) -> Found {
    let field = &["metadata", "annotations", Service::AZURE_INTERNAL];
    if scene.body().text_at(&["spec", "type"])? != Some("LoadBalancer")
        || scene.body().text_at(field)? == Some("true")
    {
        return NOTHING;
    }
    let message = format!(
        "Load Balancers should not have public IPs. azure-load-balancer-internal annotation is required for {}",
        scene.name()
    );
    Ok(vec![Offence::new(message, scene.cause(field).set(text("true")))])
}

pub(in crate::azure) fn ports(scene: &Scene<'_>) -> Found {
    let mut found = Vec::new();
    for (index, port) in scene.body().items_at(&["spec", "ports"])?.iter().enumerate() {
        let Some(number) = port.integer_at(&["port"])? else { continue };
        let is_listed =
            scene.parameters.items_at(&["allowedServicePortsList"])?.iter().map(|entry| {
                Ok(entry.integer()? == Some(number)
                    || entry.text()?.is_some_and(|own| has_port(own, number)))
            });
        let is_of_the_api = || {
            Ok::<_, Gap>(
                scene.request.name()? == "kubernetes"
                    && scene.body().text_at(&["metadata", "namespace"])? == Some("default"),
            )
        };
        if !any(is_listed)? && !is_of_the_api()? {
            let message =
                format!("Port {number} for service {} has not been allowed.", scene.name());
            let path = FieldPath::of(&["spec", "ports"]).index(index).key("port");
            found.push(Offence::new(message, scene.request.cause(&path)));
        }
    }
    Ok(found)
}

pub(in crate::azure) fn external_addresses(scene: &Scene<'_>) -> Found {
    let field = &["spec", "externalIPs"];
    let is_unlisted = |own: &Tree| {
        Ok(!scene.list("allowedExternalIPs")?.contains(&own.text()?.unwrap_or_default()))
    };
    let all = scene.body().items_at(field)?;
    let Some(kept) = without(all, is_unlisted)? else { return NOTHING };
    let unlisted = all.iter().filter(|own| is_unlisted(own) == Ok(true)).map(shown).collect();
    let message = format!("service has forbidden external IPs: {}", printed_set(unlisted));
    Ok(vec![Offence::new(message, scene.cause(field).set(kept))])
}

/// Of two Services that clash, the one that comes later is refused.
pub(in crate::azure) fn shared_selector(scene: &Scene<'_>) -> Found {
    let subject = scene.request.subject;
    let Some(own) = Selection::of(&subject.body)? else { return NOTHING };
    let namespace = subject.namespace.as_ref().map(|own| own.get()).transpose()?;
    let services = scene.request.cluster.objects().known.iter().filter(|other| {
        other.is("", "Service") && other.namespace.as_ref().and_then(|own| own.known()) == namespace
    });
    for other in services.take_while(|other| other.subject.name != subject.subject.name) {
        if Selection::of(&other.body)?.is_some_and(|theirs| own.clashes_with(&theirs)) {
            let message = format!(
                "same selector as service <{}> in namespace <{}> with overlapping ports",
                other.subject.name,
                scene.body().at(&["metadata", "namespace"]).map_or("", shown)
            );
            return Ok(vec![Offence::new(message, scene.cause(&["spec", "selector"]))]);
        }
    }
    NOTHING
}

struct Selection<'t> {
    labels: Vec<(&'t str, Option<&'t str>)>,
    ports: Vec<(Option<i64>, &'t str)>,
}

impl<'t> Selection<'t> {
    /// Nothing for a Service that is headless, or has no selector.
    fn of(service: &'t Tree) -> Result<Option<Self>, Gap> {
        let labels = service
            .members_at(&["spec", "selector"])?
            .iter()
            .map(|(key, own)| Ok((&**key, own.text()?)));
        let mut labels: Vec<_> = labels.collect::<Result<_, Gap>>()?;
        labels.sort_unstable();
        let ports = service.items_at(&["spec", "ports"])?.iter().map(|port| {
            Ok((port.integer_at(&["port"])?, port.text_at(&["protocol"])?.unwrap_or("TCP")))
        });
        let counts = !labels.is_empty() && service.text_at(&["spec", "clusterIP"])? != Some("None");
        Ok(counts.then_some(Self { labels, ports: ports.collect::<Result<_, Gap>>()? }))
    }

    fn clashes_with(&self, other: &Self) -> bool {
        self.labels == other.labels && self.ports.iter().any(|port| other.ports.contains(port))
    }
}

pub(in crate::azure) fn plain_http(scene: &Scene<'_>) -> Found {
    let ingress = scene.body();
    let annotation = |key| ingress.text_at(&["metadata", "annotations", key]);
    let has_tls = !ingress.items_at(&["spec", "tls"])?.is_empty();
    let annotated_class = annotation("kubernetes.io/ingress.class")?;
    let mut causes = Vec::new();
    let wanted = if annotated_class == Some("azure/application-gateway") {
        if !has_tls && annotation("appgw.ingress.kubernetes.io/appgw-ssl-certificate")?.is_none() {
            causes.push(scene.cause(&["spec", "tls"]));
        }
        "tls configuration is".into()
    } else if ingress.text_at(&["spec", "ingressClassName"])?.or(annotated_class) == Some("nginx") {
        let encrypts = has_tls
            || annotation("nginx.ingress.kubernetes.io/auth-tls-secret")?.is_some()
            || annotation("nginx.ingress.kubernetes.io/ssl-passthrough")? == Some("true");
        if !encrypts {
            causes.push(scene.cause(&["spec", "tls"]));
        }
        let hosts =
            ingress.items_at(&["spec", "rules"])?.iter().map(|rule| rule.text_at(&["host"]));
        let hosts: Vec<_> = hosts.collect::<Result<_, _>>()?;
        // By default nginx redirects only the rules that name a host.
        let redirects_by_default = annotation("nginx.ingress.kubernetes.io/ssl-redirect")?
            != Some("false")
            && !hosts.is_empty()
            && !hosts.contains(&None);
        if !redirects_by_default && annotation(FORCED_REDIRECT)? != Some("true") {
            causes
                .push(scene.cause(&["metadata", "annotations", FORCED_REDIRECT]).set(text("true")));
        }
        format!("tls configuration and annotation {FORCED_REDIRECT}=true are")
    } else {
        return NOTHING;
    };
    let message =
        format!("Ingress should allow https only. {wanted} required for {}", scene.name());
    Ok(causes.into_iter().map(|cause| Offence::new(message.clone(), cause)).collect())
}
