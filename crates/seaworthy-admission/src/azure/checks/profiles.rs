//! Seccomp, `AppArmor` and `SELinux`.

use seaworthy_model::Gap;
use seaworthy_model::answer::{all, any};
use seaworthy_model::kubernetes::Tree;

use crate::azure::scene::{Found, NOTHING, Offence, Scene, printed_set, text};
use crate::{Container, FieldPath, Read};

const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";
const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";
const APPARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

/// Each type of seccomp profile, and an annotation that means the same.
const SPELLINGS: [(&str, &str); 3] = [
    ("RuntimeDefault", "runtime/default"),
    ("RuntimeDefault", "docker/default"),
    ("Unconfined", "unconfined"),
];

struct Seccomp<'t> {
    profile: &'t str,
    file: &'t str,
    found_at: String,
    /// The field that would outrank it.
    field: FieldPath,
}

pub(in crate::azure) fn seccomp(scene: &Scene<'_>, container: &Container<'_>) -> Found {
    let allowed = scene.list("allowedProfiles")?;
    if allowed.contains(&"*") {
        return NOTHING;
    }
    let Seccomp { profile, file, found_at, field } = seccomp_of(scene, container)?;
    let is_allowed = |entry: &&str| match (profile, entry.strip_prefix("localhost/")) {
        ("Localhost", Some(wanted)) => wanted == "*" || wanted == file,
        (_, Some("*")) => profile.starts_with("localhost/"),
        _ => {
            *entry == profile
                || SPELLINGS
                    .iter()
                    .any(|pair| [(profile, *entry), (*entry, profile)].contains(pair))
        }
    };
    if allowed.iter().any(is_allowed) {
        return NOTHING;
    }
    let mut equivalents = allowed.clone();
    for (kind, annotation) in SPELLINGS {
        equivalents.extend(allowed.contains(&kind).then_some(annotation));
        equivalents.extend(allowed.contains(&annotation).then_some(kind));
    }
    equivalents
        .extend(allowed.iter().any(|own| own.starts_with("localhost")).then_some("Localhost"));
    let with_file =
        if profile == "Localhost" { format!(" with file '{file}'") } else { String::new() };
    let message = format!(
        "Seccomp profile '{profile}'{with_file} is not allowed for container '{}'. Found at: {found_at}. Allowed profiles: {}",
        container.name,
        printed_set(equivalents)
    );
    let mut offence =
        Offence::new(message, scene.request.cause(&field.key("type")).set(text("RuntimeDefault")));
    if !file.is_empty() {
        offence.causes.push(scene.request.cause(&field.key("localhostProfile")).remove());
    }
    Ok(vec![offence])
}

fn seccomp_of<'t>(scene: &'t Scene<'_>, container: &Container<'t>) -> Result<Seccomp<'t>, Gap> {
    let of_pod = FieldPath::of(&["spec", "securityContext", "seccompProfile"]);
    if let Some((set, field)) = scene.inherited(container, "seccompProfile") {
        return Ok(Seccomp {
            profile: set.text_at(&["type"])?.unwrap_or_default(),
            file: set.text_at(&["localhostProfile"])?.unwrap_or_default(),
            found_at: format!(
                "{} securityContext",
                if field == of_pod { "pod" } else { "container" }
            ),
            field,
        });
    }
    for key in [&format!("{CONTAINER_SECCOMP}{}", container.name), POD_SECCOMP] {
        if let Some(profile) = scene.body().text_at(&["metadata", "annotations", key])? {
            return Ok(Seccomp {
                profile,
                file: "",
                found_at: format!("annotation {key}"),
                field: of_pod,
            });
        }
    }
    Ok(Seccomp {
        profile: "not configured",
        file: "",
        found_at: "no explicit profile found".into(),
        field: of_pod,
    })
}

pub(in crate::azure) fn apparmor(scene: &Scene<'_>, container: &Container<'_>) -> Found {
    let field = ["metadata", "annotations", &format!("{APPARMOR}{}", container.name)];
    let annotation = scene.body().text_at(&field)?;
    if scene.list("allowedProfiles")?.contains(&annotation.unwrap_or("runtime/default")) {
        return NOTHING;
    }
    let message = format!(
        "AppArmor profile is not allowed, pod: {}, container: {}. Allowed profiles: {}",
        scene.name(),
        container.name,
        scene.printed(&["allowedProfiles"])
    );
    // Some versions of Kubernetes write the annotation for a pod that has only the field.
    let is_plain = annotation.is_some() || scene.inherited(container, "appArmorProfile").is_none();
    Ok(vec![Offence::new(message, scene.cause(&field).remove()).confirmed_if(is_plain)])
}

pub(in crate::azure) fn selinux(scene: &Scene<'_>) -> Found {
    let mut found = Vec::new();
    let mut judge = |holder: &Tree, path: FieldPath, container: Option<&Container<'_>>| {
        let field = ["securityContext", "seLinuxOptions"];
        let Some(options) = holder.at(&field) else { return Ok::<_, Gap>(()) };
        if !are_allowed(scene, options)?
            && !container.map_or(Ok(false), |own| scene.excludes(own))?
        {
            let within =
                container.map(|own| format!(", container {}", own.name)).unwrap_or_default();
            let message = format!(
                "SELinux options is not allowed, pod: {}{within}. Allowed options: {}",
                scene.name(),
                scene.printed(&["allowedSELinuxOptions", "options"])
            );
            found.push(Offence::new(message, scene.request.cause(&path.keys(&field)).remove()));
        }
        Ok(())
    };
    if let Some(spec) = scene.body().get("spec") {
        judge(spec, FieldPath::of(&["spec"]), None)?;
    }
    for container in scene.request.containers()? {
        judge(container.body, container.path.clone(), Some(&container))?;
    }
    Ok(found)
}

fn are_allowed(scene: &Scene<'_>, options: &Tree) -> Result<bool, Gap> {
    let own = |key| Ok::<_, Gap>(options.text_at(&[key])?.filter(|own| !own.is_empty()));
    if scene.parameters.flag_at(&["enforcePSS"])? == Some(true) {
        let types = scene.list("allowedSELinuxTypes")?;
        return Ok(own("user")?.or(own("role")?).is_none()
            && own("type")?.is_none_or(|own| types.contains(&own)));
    }
    any(scene.parameters.items_at(&["allowedSELinuxOptions", "options"])?.iter().map(|entry| {
        all(["level", "role", "type", "user"].map(|key| {
            let wanted = own(key)?;
            Ok(wanted.is_none() || wanted == entry.text_at(&[key])?)
        }))
    }))
}
