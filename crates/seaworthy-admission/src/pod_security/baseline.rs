//! The checks of the level `baseline`.

use seaworthy_model::kubernetes::Content;

use super::Level;
use super::scan::Within::{Containers, PodAndContainers};
use super::scan::{
    Hit, Scan, holders, is_one_of, is_true, is_unconfined, must_not_add, must_not_set, plural,
    quoted, setters, users, values,
};
use crate::FieldPath;
use crate::request::shown_name;

const CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// Each with the minor version from which it is allowed.
const SYSCTLS: [(&str, u32); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];

/// At the level `restricted`, some give way to a stricter check.
pub(super) fn check(scan: &mut Scan<'_>, level: Level) {
    let minor = scan.minor;
    let gives_way = |since| level == Level::Restricted && minor >= since;
    app_armor(scan);
    if !gives_way(22) {
        scan.fail("non-default capabilities", scan.added_capabilities(&CAPABILITIES), must_not_add);
    }
    host_namespaces(scan);
    if !gives_way(0) {
        host_paths(scan);
    }
    host_ports(scan);
    if minor >= 34 {
        probe_hosts(scan);
    }
    scan.fail("privileged", scan.forbidden(Containers, &["privileged"], is_true), |hits| {
        format!("{} must not set securityContext.privileged=true", setters(hits))
    });
    if !gives_way(35) && !scan.may_have_own_users() {
        proc_mount(scan);
    }
    se_linux(scan);
    if minor < 19 {
        seccomp_annotations(scan);
    } else if !gives_way(19) {
        seccomp(scan);
    }
    sysctls(scan);
    let hits = scan.forbidden(PodAndContainers, &["windowsOptions", "hostProcess"], is_true);
    scan.fail("hostProcess", hits, |hits| {
        format!("{} must not set securityContext.windowsOptions.hostProcess=true", setters(hits))
    });
}

/// Their values are `key="value"`, sorted.
fn annotations<'r>(
    scan: &Scan<'r>,
    is_meant: impl Fn(&str) -> bool,
    allowed: &[&str],
) -> Vec<Hit<'r>> {
    let path = ["metadata", "annotations"];
    let all = scan.pod.body.at(&path).and_then(|all| scan.known(all.members()));
    let is_bad = |value: &Content| {
        !is_one_of(value, allowed)
            && !matches!(value, Content::Text(text) if text.starts_with("localhost/"))
    };
    let bad = all.into_iter().flatten().filter(|(key, own)| is_meant(key) && scan.is(own, is_bad));
    let hits = bad.map(|(key, value)| {
        let hit = scan.hit(None, value, &FieldPath::of(&path).key(key));
        Hit { value: format!("{key}={:?}", hit.value), ..hit }
    });
    let mut hits: Vec<_> = hits.collect();
    hits.sort_by(|one, other| one.value.cmp(&other.value));
    hits
}

fn confined(mut hits: Vec<Hit<'_>>) -> Vec<Hit<'_>> {
    for hit in &mut hits {
        hit.cause = hit.cause.clone().set(Content::Text("RuntimeDefault".into()));
    }
    hits
}

fn app_armor(scan: &mut Scan<'_>) {
    let mut hits =
        confined(scan.forbidden(PodAndContainers, &["appArmorProfile", "type"], is_unconfined));
    let is_meant = |key: &str| key.starts_with("container.apparmor.security.beta.kubernetes.io/");
    let annotated = annotations(scan, is_meant, &["", "runtime/default"]);
    if hits.is_empty() && annotated.is_empty() {
        return;
    }
    let fields = (!hits.is_empty()).then(|| setters(&hits));
    let others = (!annotated.is_empty()).then(|| plural("annotation", annotated.len()));
    let who = fields.into_iter().chain(others).collect::<Vec<_>>().join(" and ");
    let what = [values(&hits), values(&annotated)].concat();
    let reason =
        if what.len() == 1 { "forbidden AppArmor profile" } else { "forbidden AppArmor profiles" };
    let detail = format!("{who} must not set AppArmor profile type to {}", quoted(what));
    hits.extend(annotated);
    scan.fail(reason, hits, |_| detail);
}

fn host_namespaces(scan: &mut Scan<'_>) {
    let hits = ["hostNetwork", "hostPID", "hostIPC"].into_iter().filter_map(|key| {
        let field = scan.pod.body.at(&["spec", key]).filter(|own| scan.is(own, is_true))?;
        Some(Hit {
            value: format!("{key}=true"),
            ..scan.hit(None, field, &FieldPath::of(&["spec", key]))
        })
    });
    scan.fail("host namespaces", hits.collect(), in_order);
}

fn in_order(hits: &[Hit<'_>]) -> String {
    hits.iter().map(|hit| hit.value.as_str()).collect::<Vec<_>>().join(", ")
}

fn host_paths(scan: &mut Scan<'_>) {
    let volumes = scan.items(&scan.pod.body, &["spec", "volumes"]).iter().enumerate();
    let hits = volumes.filter_map(|(index, volume)| {
        let source = volume.get("hostPath").filter(|own| scan.is(own, |_| true))?;
        let path = FieldPath::of(&["spec", "volumes"]).index(index).key("hostPath");
        let mut hit = scan.hit(Some(shown_name(volume)), source, &path);
        // Without its source it would be an empty folder, which is not what the pod needs.
        hit.cause.cure = None;
        Some(hit)
    });
    scan.fail("hostPath volumes", hits.collect(), |hits| holders("volume", hits));
}

fn host_ports(scan: &mut Scan<'_>) {
    let mut hits = Vec::new();
    for container in &scan.containers {
        for (index, port) in scan.items(container.body, &["ports"]).iter().enumerate() {
            if let Some(number) = port.get("hostPort").filter(|own| scan.is(own, |_| true)) {
                let path = container.path.key("ports").index(index).key("hostPort");
                hits.push(scan.hit(Some(container.name), number, &path));
            }
        }
    }
    scan.fail("hostPort", hits, |hits| {
        let ports = values(hits);
        format!(
            "{} {} {}",
            users("container", hits),
            plural("hostPort", ports.len()),
            ports.join(", ")
        )
    });
}

fn probe_hosts(scan: &mut Scan<'_>) {
    const HANDLERS: [&[&str]; 5] = [
        &["livenessProbe"],
        &["readinessProbe"],
        &["startupProbe"],
        &["lifecycle", "postStart"],
        &["lifecycle", "preStop"],
    ];
    let mut hits = Vec::new();
    for container in &scan.containers {
        for (way, call) in HANDLERS.iter().flat_map(|way| [(way, "httpGet"), (way, "tcpSocket")]) {
            let host = container.body.at(way).and_then(|handler| handler.at(&[call, "host"]));
            if let Some(host) = host.filter(|own| scan.is(own, |_| true)) {
                let path = container.path.keys(way).keys(&[call, "host"]);
                hits.push(scan.hit(Some(container.name), host, &path));
            }
        }
    }
    hits.sort_by_key(|hit| hit.holder);
    scan.fail("probe or lifecycle host", hits, |hits| {
        let hosts = values(hits);
        let noun = plural("probe or lifecycle host", hosts.len());
        format!("{} {noun} {}", users("container", hits), quoted(hosts))
    });
}

pub(super) fn proc_mount(scan: &mut Scan<'_>) {
    let hits = scan.forbidden(Containers, &["procMount"], |own| !is_one_of(own, &["Default"]));
    scan.fail("procMount", hits, |hits| must_not_set("procMount", hits));
}

fn se_linux(scan: &mut Scan<'_>) {
    let types = ["container_t", "container_init_t", "container_kvm_t", "container_engine_t"];
    let allowed = if scan.minor >= 31 { &types[..] } else { &types[..3] };
    let option = |key, allowed| {
        scan.forbidden(PodAndContainers, &["seLinuxOptions", key], |own| !is_one_of(own, allowed))
    };
    let mut hits = option("type", allowed);
    let mut faults = Vec::new();
    if !hits.is_empty() {
        let types = values(&hits);
        faults.push(format!("{} {}", plural("type", types.len()), quoted(types)));
    }
    for key in ["user", "role"] {
        let set = option(key, &[]);
        faults.extend((!set.is_empty()).then(|| format!("{key} may not be set")));
        hits.extend(set);
    }
    hits.sort_by_key(|hit| scan.containers.iter().position(|own| Some(own.name) == hit.holder));
    scan.fail("seLinuxOptions", hits, |hits| {
        format!(
            "{} set forbidden securityContext.seLinuxOptions: {}",
            setters(hits),
            faults.join("; ")
        )
    });
}

fn seccomp_annotations(scan: &mut Scan<'_>) {
    let is_meant =
        |key: &str| match key.strip_prefix("container.seccomp.security.alpha.kubernetes.io/") {
            Some(name) => scan.containers.iter().any(|own| own.name == name),
            None => key == "seccomp.security.alpha.kubernetes.io/pod",
        };
    let hits = annotations(scan, is_meant, &["runtime/default", "docker/default"]);
    scan.fail("seccompProfile", hits, |hits| {
        format!("forbidden {} {}", plural("annotation", hits.len()), in_order(hits))
    });
}

/// Whether it failed.
pub(super) fn seccomp(scan: &mut Scan<'_>) -> bool {
    let hits =
        confined(scan.forbidden(PodAndContainers, &["seccompProfile", "type"], is_unconfined));
    let failed = !hits.is_empty();
    scan.fail("seccompProfile", hits, |hits| must_not_set("seccompProfile.type", hits));
    failed
}

fn sysctls(scan: &mut Scan<'_>) {
    let keys = ["spec", "securityContext", "sysctls"];
    let is_bad = |name: &Content| {
        !SYSCTLS.iter().any(|(own, since)| scan.minor >= *since && is_one_of(name, &[own]))
    };
    let all = scan.items(&scan.pod.body, &keys).iter();
    let (bad, kept): (Vec<_>, Vec<_>) =
        all.partition(|own| own.get("name").is_some_and(|name| scan.is(name, is_bad)));
    let hits = bad.into_iter().map(|sysctl| {
        let hit = scan.hit(None, sysctl, &FieldPath::of(&keys)).leaving(&kept);
        Hit { value: shown_name(sysctl).to_owned(), ..hit }
    });
    scan.fail("forbidden sysctls", hits.collect(), in_order);
}
