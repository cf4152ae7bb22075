//! The labels and taints that pools declare, in each format's spelling.

use seaworthy_model::nodes::{Effect, NodeMarks, PoolSetup, Taint};
use seaworthy_model::{Fact, Gap, Listing, Origin};

use super::aks::Body;
use super::keyword;
use crate::aws::launch_template::{self, Template};
use crate::field::Field;
use crate::resource::Resource;
use crate::user_data;

const SPOT: &str = "kubernetes.azure.com/scalesetpriority";
const LABELS_FLAG: &str = "node-labels";
const TAINT_FLAGS: [&str; 2] = ["register-with-taints", "node-taints"];

type Labels = Listing<(String, Fact<String>)>;

pub(crate) fn aks(body: Body<'_, '_>, name: &Field<'_>, setup: &PoolSetup) -> NodeMarks {
    let mut marks =
        declared(&body.get("node_labels", "nodeLabels"), &body.get("node_taints", "nodeTaints"));
    let Some(pool) = setup.aks() else { return marks };
    let either = |flag: &Fact<bool>, on: &str, off: &str| {
        flag.clone().map(|flag| if flag { on } else { off }.to_owned())
    };
    let name = if name.is_set() { name.string() } else { keyword(name) };
    marks.labels.known.extend([
        ("agentpool".into(), name.clone()),
        ("kubernetes.azure.com/agentpool".into(), name),
        ("kubernetes.azure.com/mode".into(), either(&pool.system, "system", "user")),
        ("kubernetes.azure.com/priority".into(), either(&pool.spot, "spot", "regular")),
        ("kubernetes.azure.com/role".into(), Fact::new("agent".into(), pool.system.origin.clone())),
    ]);
    if pool.spot.known() != Some(&false) {
        marks.labels.known.push((SPOT.into(), either(&pool.spot, "spot", "")));
    }
    let reserved = body.get("only_critical_addons_enabled", "").flag_or_default(false, "AKS");
    for (flag, key, value) in
        [(pool.spot.clone(), SPOT, "spot"), (reserved, "CriticalAddonsOnly", "true")]
    {
        if flag.known() != Some(&false) {
            let taint = Taint { key: key.into(), value: value.into(), effect: Effect::NoSchedule };
            marks.taints.known.push(flag.map(|_| taint));
        }
    }
    marks
}

pub(crate) fn managed_group(group: &Resource<'_>, template: &Template<'_>) -> NodeMarks {
    let mut marks = declared(&group.get("labels"), &group.get("taint"));
    let capacity = group.get("capacity_type");
    let capacity = Fact { value: capacity.keyword_or("on_demand"), origin: capacity.origin() };
    marks
        .labels
        .known
        .push(("eks.amazonaws.com/capacityType".into(), capacity.map(|own| own.to_uppercase())));
    let name = group.get("node_group_name").if_set();
    marks.labels.known.extend(name.map(|own| ("eks.amazonaws.com/nodegroup".into(), own.string())));
    with_user_data(marks, template)
}

pub(crate) fn self_managed_group(template: &Template<'_>) -> NodeMarks {
    with_user_data(NodeMarks { labels: Listing::default(), taints: Listing::default() }, template)
}

pub(crate) fn eksctl(group: &Field<'_>, is_managed: bool) -> NodeMarks {
    let mut marks = declared(&group.get("labels"), &group.get("taints"));
    let keys = ["alpha.eksctl.io/nodegroup-name", "eks.amazonaws.com/nodegroup"];
    if let Some(name) = group.get("name").if_set() {
        let keys = keys.into_iter().take(1 + usize::from(is_managed));
        marks.labels.known.extend(keys.map(|key| (key.into(), name.string())));
    }
    let commands = group.get("overrideBootstrapCommand");
    add_flags(
        &mut marks,
        commands.text().unwrap_or_else(|| "".into()).spelling(),
        &commands.origin(),
    );
    if group.get("launchTemplate").is_set() || group.get("kubeletExtraConfig").is_set() {
        lose_track(
            &mut marks,
            &Gap::needing("a group's own settings may label its nodes", "its labels in the group"),
        );
    }
    marks
}

pub(crate) fn api_model(profile: &Field<'_>, is_master: bool) -> NodeMarks {
    let none = profile.with(None);
    let mut marks = declared(&profile.get_any_case("customNodeLabels"), &none);
    let origin = profile.origin();
    let fixed = |key: &str, value: &str| (key.into(), Fact::new(value.into(), origin.clone()));
    let system = keyword(&profile.get_any_case("osType"));
    let system = system.map(|own| if own.is_empty() { "linux".into() } else { own });
    let role = if is_master { "master" } else { "agent" };
    marks
        .labels
        .known
        .extend([("kubernetes.io/os".into(), system), fixed("kubernetes.io/role", role)]);
    if is_master {
        marks.labels.known.push(fixed("node-role.kubernetes.io/master", ""));
        let taint = Taint::parse("node-role.kubernetes.io/master=true:NoSchedule");
        marks.taints.known.extend(taint.map(|own| Fact::new(own, origin.clone())));
    }
    let name = profile.get_any_case("name").if_set();
    marks.labels.known.extend(name.map(|own| ("agentpool".into(), own.string())));
    let kubelet = profile.get_any_case("kubernetesConfig").get_any_case("kubeletConfig");
    for (flag, value) in kubelet.members() {
        let text = value.text().unwrap_or_else(|| "".into());
        add_flags(&mut marks, &format!("{flag}={}", text.spelling()), &value.origin());
    }
    marks
}

pub(crate) fn made_by(maker: &str) -> Gap {
    Gap::needing(format!("{maker} may add nodes"), "a look at the running nodes")
}

fn declared(labels: &Field<'_>, taints: &Field<'_>) -> NodeMarks {
    let members = labels.members();
    let map = labels.value().and_then(|own| own.as_map());
    let is_whole =
        map.is_some_and(|own| own.entries().len() == members.len() && own.rest().is_none());
    let known = members.iter().filter(|(_, value)| value.text().is_some());
    let labels = Labels {
        known: known.map(|(key, value)| ((*key).to_owned(), value.string())).collect(),
        more: labels.gap().filter(|_| !is_whole),
    };
    // eksctl also takes a map from keys to `value:Effect`.
    let taints = if taints.value().is_some_and(|own| own.as_map().is_some()) {
        let each = |(key, rest): (&str, Field<'_>)| {
            rest.parsed(|rest| written_taint(&format!("{key}={rest}")))
        };
        taints.members().into_iter().map(each).collect::<Vec<_>>().into()
    } else {
        taints.items().map(|own| taint(&own))
    };
    NodeMarks { labels, taints }
}

fn taint(field: &Field<'_>) -> Fact<Taint> {
    if field.text().is_some() {
        return field.parsed(written_taint);
    }
    let effect = field.get("effect").parsed(|name| {
        Effect::named(name).ok_or_else(|| format!("{name:?} is not an effect of a taint"))
    });
    let value = field.get("value").if_set().map_or(Ok(String::new()), |own| own.string().value);
    field
        .get("key")
        .string()
        .and_then(|key| Ok(Taint { key, value: value?, effect: effect.value? }))
}

fn written_taint(text: &str) -> Result<Taint, String> {
    Taint::parse(text)
        .ok_or_else(|| format!("{text:?} is not a taint such as key=value:NoSchedule"))
}

fn with_user_data(mut marks: NodeMarks, template: &Template<'_>) -> NodeMarks {
    let written =
        template.clone().map(|own| own.and_then(|own| launch_template::user_data(own).if_set()));
    match written {
        Ok(None) => {}
        Ok(Some(field)) => {
            let plain = user_data::decoded(&field)
                .or_else(|gap| field.text().filter(|own| own.spelling().contains('\n')).ok_or(gap));
            match plain {
                Ok(text) => add_flags(
                    &mut marks,
                    text.spelling(),
                    &Origin { sensitive: false, ..field.origin() },
                ),
                Err(gap) => lose_track(&mut marks, &gap),
            }
        }
        Err(gap) => lose_track(&mut marks, &gap),
    }
    marks
}

/// Reads the kubelet's flags where they are written plainly. Any other sign of them is a doubt.
fn add_flags(marks: &mut NodeMarks, text: &str, origin: &Origin) {
    let unfollowed = || {
        Gap::needing(
            "a group's user data may label or taint its nodes",
            "its labels and taints as plain flags",
        )
    };
    let lines = || text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    let lists = |flag: &'static str| {
        lines().flat_map(move |line| line.split(flag).skip(1)).map(|rest| {
            let list = rest.strip_prefix(['=', ' '])?.trim_start_matches(['"', '\'']);
            let list = list.split([' ', '"', '\'', '\\']).next()?;
            is_plain_list(list).then(|| list.split(','))
        })
    };
    for list in lists(LABELS_FLAG) {
        let Some(pairs) = list else {
            marks.labels.more.get_or_insert_with(unfollowed);
            continue;
        };
        let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        marks.labels.known.extend(
            pairs.map(|(key, value)| (key.into(), Fact::new(value.into(), origin.clone()))),
        );
    }
    for list in TAINT_FLAGS.into_iter().flat_map(lists) {
        match list.and_then(|each| each.map(Taint::parse).collect::<Option<Vec<_>>>()) {
            Some(taints) => marks
                .taints
                .known
                .extend(taints.into_iter().map(|own| Fact::new(own, origin.clone()))),
            None => marks.taints.more = Some(unfollowed()),
        }
    }
    let has_unknown_flags = |line: &str| {
        let line = line.to_ascii_lowercase().replace(['-', '_'], "");
        let Some((_, rest)) = line.split_once("kubeletextraargs") else { return false };
        let flags = rest.trim_start_matches([' ', '=', '"', '\'']).split(['"', '\'']).next();
        flags.is_some_and(|own| own.contains(['\0', '$']))
    };
    let has_unknown_part = lines().any(|line| line.starts_with('\0') || has_unknown_flags(line));
    if has_unknown_part || text.contains("registerWithTaints") || text.contains("kubectl label") {
        lose_track(marks, &unfollowed());
    }
}

fn is_plain_list(list: &str) -> bool {
    list.starts_with(|own: char| own.is_ascii_alphanumeric()) && !list.contains(['$', '\0', '`'])
}

fn lose_track(marks: &mut NodeMarks, gap: &Gap) {
    marks.labels.more.get_or_insert_with(|| gap.clone());
    marks.taints.more.get_or_insert_with(|| gap.clone());
}
