//! What an object means to the rules on traffic, identity and nodes.

use std::collections::BTreeMap;

use seaworthy_model::kubernetes::{
    Container, ContainerPort, Content, Ingress, Manifests, Meta, Object, Protocol, Service,
    ServicePort, Target, Tree, Webhook, Workload,
};
use seaworthy_model::{Fact, Gap, Listing, Origin};
use seaworthy_source::Problem;

use super::converter::Spellings;
use super::tree::text_at;

pub(super) struct Meaning<'a> {
    pub(super) object: &'a Object,
    pub(super) spellings: &'a Spellings,
    pub(super) problems: &'a mut Vec<Problem>,
}

impl Meaning<'_> {
    pub(super) fn add_to(&mut self, into: &mut Manifests) {
        let (object, body) = (self.object, &self.object.body);
        match (object.group(), object.kind.as_str()) {
            ("", "Service") => into.services.push(self.service(body.get("spec").unwrap_or(body))),
            ("", "ServiceAccount") if may_have_items(body.get("imagePullSecrets")) => {
                into.pulling_accounts.push(self.meta());
            }
            ("networking.k8s.io" | "extensions", "Ingress") => {
                let meta = self.annotated_meta();
                let class = self.string(body.at(&["spec", "ingressClassName"]));
                let class =
                    class.or_else(|| meta.annotations.get("kubernetes.io/ingress.class").cloned());
                into.ingresses.push(Ingress { meta, class });
            }
            (
                "admissionregistration.k8s.io",
                "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration",
            ) => {
                for hook in items(body.get("webhooks")) {
                    let fails_open = text_at(hook, &["failurePolicy"]) == Some("Ignore");
                    let service = hook.at(&["clientConfig", "service"]);
                    into.webhooks.extend(service.map(|own| self.webhook(own, fails_open)));
                }
            }
            ("apiregistration.k8s.io", "APIService") => {
                let service = body.at(&["spec", "service"]);
                into.webhooks.extend(service.map(|own| self.webhook(own, false)));
            }
            ("apiextensions.k8s.io", "CustomResourceDefinition") => {
                let service =
                    body.at(&["spec", "conversion", "webhook", "clientConfig", "service"]);
                into.webhooks.extend(service.map(|own| self.webhook(own, false)));
            }
            _ => into.workloads.extend(object.pod_template().map(|own| self.workload(own))),
        }
    }

    fn meta(&self) -> Meta {
        let namespace = self.object.namespace.as_ref();
        let stated = namespace.filter(|own| own.origin.default_of != Some("kubectl"));
        Meta {
            subject: self.object.subject.clone(),
            namespace: stated.filter(|own| !own.origin.sensitive).and_then(Fact::known).cloned(),
            annotations: self.strings(self.object.body.at(&["metadata", "annotations"])),
            delivery: self.object.delivery.clone(),
        }
    }

    /// Annotations decide what kind of load balancer is made, so without them nothing is proved.
    fn annotated_meta(&self) -> Meta {
        let mut meta = self.meta();
        let annotations = self.object.body.at(&["metadata", "annotations"]);
        let unknown = annotations.and_then(|own| own.members().err());
        meta.subject.uncertainty = meta.subject.uncertainty.or(unknown);
        meta
    }

    fn workload(&mut self, template: &Tree) -> Workload {
        let of_pod = |key| template.at(&["spec", key]);
        let containers =
            ["initContainers", "containers"].into_iter().flat_map(|key| items(of_pod(key)));
        let host_network = of_pod("hostNetwork");
        Workload {
            meta: self.meta(),
            pod_labels: self.strings(template.at(&["metadata", "labels"])),
            host_network: Fact {
                value: host_network.map_or(Ok(None), Tree::flag).map(Option::unwrap_or_default),
                origin: self.object.origin_of(host_network.unwrap_or(template)),
            },
            service_account: self.string(of_pod("serviceAccountName")),
            has_pull_secrets: may_have_items(of_pod("imagePullSecrets")),
            node_selector: self.strings(of_pod("nodeSelector")),
            containers: containers.filter_map(|own| self.container(own)).collect(),
        }
    }

    fn container(&mut self, container: &Tree) -> Option<Container> {
        let image = self.string(container.get("image"))?;
        let printable = |own: &Tree| {
            let name = own.get("name").filter(|name| !name.sensitive)?;
            name.text().ok().flatten().map(str::to_owned)
        };
        let ports = items(container.get("ports")).iter().map(|port| ContainerPort {
            name: printable(port),
            number: self.port(port, "containerPort"),
        });
        let ports = ports.collect();
        let mut words = listing(container.get("command"));
        words.extend(listing(container.get("args")));
        let flags = words.filter_map(|word| {
            let text = word.text().ok().flatten().or_else(|| self.spellings.of(word))?;
            text.split('=').next().filter(|name| name.starts_with('-')).map(str::to_owned)
        });
        let mut environment = listing(container.get("env")).filter_map(printable);
        if container.get("envFrom").is_some() {
            environment.extend(Listing::unknown(Gap::needing(
                "a container takes variables from envFrom",
                "those variables under `env`",
            )));
        }
        Some(Container { image, ports, flags, environment })
    }

    fn service(&mut self, spec: &Tree) -> Service {
        let ports = items(spec.get("ports")).iter().map(|own| self.service_port(own)).collect();
        Service {
            meta: self.annotated_meta(),
            kind: (self.string(spec.get("type")))
                .unwrap_or_else(|| self.default(spec, "ClusterIP".into())),
            selector: self.strings(spec.get("selector")),
            ports,
            load_balancer_address: self.string(spec.get("loadBalancerIP")),
            load_balancer_class: self.string(spec.get("loadBalancerClass")),
        }
    }

    fn service_port(&mut self, own: &Tree) -> ServicePort {
        let port = self.port(own, "port");
        let target = self.string(own.get("targetPort")).map(|target| {
            target.map(|text| text.parse().map_or_else(|_| Target::Name(text), Target::Number))
        });
        let named = |name: &str| match name.to_ascii_uppercase().as_str() {
            "TCP" => Some(Protocol::Tcp),
            "UDP" => Some(Protocol::Udp),
            "SCTP" => Some(Protocol::Sctp),
            _ => None,
        };
        let protocol = match self.string(own.get("protocol")) {
            Some(name) => self.parsed(name, "TCP, UDP or SCTP", named),
            None => self.default(own, Protocol::Tcp),
        };
        let target = target.filter(|own| own.known() != Some(&Target::Number(0)));
        let target = target.unwrap_or_else(|| port.clone().map(Target::Number));
        ServicePort { port, target, protocol }
    }

    fn webhook(&mut self, service: &Tree, fails_open: bool) -> Webhook {
        Webhook {
            meta: self.meta(),
            service: self.required(service, "name"),
            service_namespace: self.required(service, "namespace"),
            port: match service.get("port") {
                Some(_) => self.port(service, "port"),
                None => self.default(service, 443),
            },
            fails_open,
        }
    }

    fn port(&mut self, owner: &Tree, key: &str) -> Fact<u16> {
        let written = self.required(owner, key);
        self.parsed(written, "a port number", |text| text.parse().ok())
    }

    fn required(&mut self, owner: &Tree, key: &str) -> Fact<String> {
        self.string(owner.get(key)).unwrap_or_else(|| {
            let gap = self.malformed(owner.span, format!("`{key}` is required here"));
            Fact::unknown(gap, self.object.origin_of(owner))
        })
    }

    fn parsed<T>(
        &mut self,
        written: Fact<String>,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Fact<T> {
        let Origin { written: span, sensitive, .. } = written.origin;
        written.and_then(|text| {
            let shown = || if sensitive { "a sensitive value".into() } else { format!("{text:?}") };
            parse(&text)
                .ok_or_else(|| self.malformed(span, format!("{} is not {expected}", shown())))
        })
    }

    fn malformed(&mut self, span: seaworthy_source::Span, why: String) -> Gap {
        self.problems.push(Problem::at(span, &why));
        Gap::malformed(why)
    }

    fn default<T>(&self, owner: &Tree, value: T) -> Fact<T> {
        let origin = Origin { sensitive: false, ..self.object.origin_of(owner) };
        Fact::new(value, Origin { default_of: Some("Kubernetes"), ..origin })
    }

    /// Nothing for an empty string, which Kubernetes takes for an unset field.
    fn string(&self, value: Option<&Tree>) -> Option<Fact<String>> {
        self.scalar(value?).filter(|own| own.known().is_none_or(|text| !text.is_empty()))
    }

    fn scalar(&self, tree: &Tree) -> Option<Fact<String>> {
        let value = tree.spelling().transpose()?.map(String::from);
        Some(Fact { value, origin: self.object.origin_of(tree) })
    }

    fn strings(&self, map: Option<&Tree>) -> BTreeMap<String, Fact<String>> {
        let members = map.and_then(|own| own.members().ok()).unwrap_or_default().iter();
        members.filter_map(|(key, value)| Some((key.to_string(), self.scalar(value)?))).collect()
    }
}

fn items(list: Option<&Tree>) -> &[Tree] {
    list.and_then(|own| own.items().ok()).unwrap_or_default()
}

fn listing(list: Option<&Tree>) -> Listing<&Tree> {
    let known = items(list).iter().filter(|own| !matches!(own.content, Content::Null)).collect();
    Listing { known, more: list.and_then(|own| own.items().err()) }
}

fn may_have_items(list: Option<&Tree>) -> bool {
    !listing(list).is_surely_empty()
}
