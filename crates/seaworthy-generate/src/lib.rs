//! Turns a short spec into a Terraform root. It reads and writes nothing itself.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod addresses;
mod aks;
mod changes;
mod cloud;
mod configuration;
mod eks;
mod folder;
mod lock;
mod planning;
mod refusal;
mod spec;
mod stored;
mod text;
mod validate;

use std::collections::HashSet;

pub use folder::{Change, Record};
use jiff::Timestamp;
use jiff::tz::TimeZoneDatabase;
pub use refusal::{Cause, Note, Refusal};
use seaworthy_model::Range;
use seaworthy_source::SourceFile;
use serde_json::json;
pub use spec::{Service, schema};
pub use text::File;

use crate::addresses::Site;
use crate::cloud::{Cloud, Cluster};
use crate::lock::Lock;
use crate::planning::{Planned, Planning};
use crate::spec::{Complaint, Spec};
use crate::text::Variables;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The environments whose locked ranges may move when they no longer serve.
    pub replace: &'a [String],
    pub now: Timestamp,
    pub time_zones: &'a TimeZoneDatabase,
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub files: Vec<File>,
    /// The text of the lock file.
    pub lock: String,
    pub layouts: Vec<Layout>,
    pub notes: Vec<Note>,
    pub replacements: Vec<Replacement>,
}

/// The ranges of one environment.
#[derive(Clone, Debug)]
pub struct Layout {
    pub environment: String,
    pub cluster: String,
    pub ranges: Vec<(String, Range)>,
}

/// A cluster that applying the new files would replace.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub environment: String,
    pub cluster: String,
    pub reasons: Vec<Note>,
}

/// A commented spec that generates as it is.
pub fn starter(service: Service) -> &'static str {
    match service {
        Service::Aks => include_str!("../templates/aks/spec.yaml"),
        Service::Eks => include_str!("../templates/eks/spec.yaml"),
    }
}

pub fn generate(
    spec: &SourceFile,
    lock: Option<&SourceFile>,
    options: &Options<'_>,
) -> Result<Generated, Refusal> {
    let spec = Spec::read(spec)?;
    let lock = lock.map(Lock::read).transpose()?.unwrap_or_default();
    match spec.service {
        Service::Aks => generate_for::<spec::aks::Settings>(&spec, &lock, options),
        Service::Eks => generate_for::<spec::eks::Settings>(&spec, &lock, options),
    }
}

fn generate_for<S: Cloud>(
    spec: &Spec,
    lock: &Lock,
    options: &Options<'_>,
) -> Result<Generated, Refusal> {
    let environments = spec.environments::<S>()?;
    environments.iter().try_for_each(|own| S::validate(own, &environments))?;
    let environments = validate::in_stages(environments)?;
    let names: Vec<_> = environments.iter().map(|own| own.name.as_str()).collect();
    if let Some(unknown) = options.replace.iter().find(|name| !names.contains(&name.as_str())) {
        let complaint = Complaint::unknown("environment for --replace:", unknown, &names);
        return Err(complaint.at(spec.cursor().at("environments").span));
    }
    let sites = environments.iter().map(S::site).collect::<Result<Vec<_>, _>>()?;
    Site::agree(&sites)?;
    let stated: Vec<_> = sites.iter().flat_map(|site| site.ranges.clone()).collect();
    sites.iter().try_for_each(|site| site.validate(S::CLOUD, &stated))?;

    let planning =
        Planning { environments: &environments, sites: &sites, lock, replace: options.replace };
    let Planned { clusters, lock, mut notes, replacements } = planning.run()?;
    let files = files(spec, &clusters, options, &mut notes)?;
    let mut said = HashSet::new();
    notes.retain(|note| said.insert(note.clone()));
    let layouts = clusters.into_iter().map(|Cluster { environment, locked, .. }| Layout {
        environment: environment.name.clone(),
        cluster: environment.cluster.clone(),
        ranges: locked.ranges.into_iter().collect(),
    });
    Ok(Generated { files, lock: lock.text(), layouts: layouts.collect(), notes, replacements })
}

fn files<S: Cloud>(
    spec: &Spec,
    clusters: &[Cluster<'_, S>],
    options: &Options<'_>,
    notes: &mut Vec<Note>,
) -> Result<Vec<File>, Refusal> {
    let staged = if spec.has_environments() { clusters } else { &[] };
    let names: Vec<_> = staged.iter().map(|own| &own.environment.name).collect();
    let variable_files: Vec<_> =
        names.iter().map(|own| format!("environments/{own}.tfvars")).collect();
    let promotions = staged.iter().filter_map(|Cluster { environment, .. }| {
        Some(json!({ "from": environment.settings.promoted_from()?, "to": environment.name }))
    });
    let context = json!({
        "name": spec.name.0,
        "environments": names,
        "promotions": promotions.collect::<Vec<_>>(),
    });
    let mut root = S::root(clusters, context)?;
    for (index, cluster) in clusters.iter().enumerate() {
        let (environment, mut variables) = (cluster.environment, Variables::default());
        if spec.has_environments() {
            variables.set("environment", &environment.name, environment.cursor());
        }
        variables.set("name", &environment.cluster, environment.at("name"));
        S::variables(cluster, options, &mut variables, notes)?;
        let path = variable_files.get(index).map_or("terraform.tfvars", String::as_str);
        root.files.push(variables.into_file(path.into()));
    }
    root.files.push(configuration::file(clusters, &variable_files, root.unchecked));
    root.files.sort_by(|first, second| first.path.cmp(&second.path));
    Ok(root.files)
}
