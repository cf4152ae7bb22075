//! Releases that no Terraform declares: those of `--chart` and `seaworthy.toml`, and charts that
//! merely lie in the named folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use seaworthy_model::{Fact, Gap, Need, Origin};
use seaworthy_source::document::{Node, parse_yaml};
use seaworthy_source::{Problem, Sources, Span, paths};
use serde::Deserialize;
use toml::Spanned;

use super::{ChartSource, Install, MANIFEST, Options, Values};
use crate::config::Config;

const WITH_DEFAULTS: &str = "the chart is installed in `default`, with no values but its own; \
    list it under [[charts]] in seaworthy.toml";
/// Helm's limit.
const MAX_NAME: usize = 53;

/// A chart to check before it is installed.
#[derive(Clone, Debug, Default)]
pub struct ChartRequest {
    pub reference: String,
    pub repository: Option<String>,
    pub version: Option<String>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub values: Vec<PathBuf>,
}

/// An entry of `[[charts]]`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StatedChart {
    pub(crate) chart: Spanned<String>,
    repository: Option<String>,
    version: Option<String>,
    name: Option<String>,
    namespace: Option<Spanned<String>>,
    #[serde(default)]
    values: Vec<String>,
    #[serde(default)]
    wait: bool,
    /// The root of the cluster that it is for.
    pub(crate) root: Option<Spanned<String>>,
    /// When there are any, it is installed only in these.
    #[serde(default)]
    pub(crate) environments: BTreeMap<Spanned<String>, StatedEnvironment>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StatedEnvironment {
    #[serde(default)]
    values: Vec<String>,
}

pub(in crate::manifests) fn of_flags(
    sources: &Sources,
    request: &ChartRequest,
    problems: &mut Vec<Problem>,
) -> Install {
    let ChartRequest { reference, repository, version, .. } = request;
    let here = sources.working_directory();
    let chart =
        ChartSource::parse(sources, here, repository.as_deref(), reference, version.as_deref());
    request.values.iter().for_each(|path| sources.admit(path));
    let label = match &chart {
        ChartSource::Remote(remote) => remote.label(),
        ChartSource::Local(path) => {
            sources.admit(path);
            sources.display(path)
        }
    };
    let flag = sources.add_text("<--chart>", label);
    let span = flag.span(0..flag.text().len());
    let values = read_values(sources, request.values.iter().cloned(), true, problems);
    let mut install = plain(sources, chart, values, span, problems);
    install.name = request.release.clone().unwrap_or(install.name);
    if let Some(namespace) = request.namespace.as_ref().filter(|own| !own.is_empty()) {
        let flag = sources.add_text("<--namespace>", namespace);
        install.namespace = Fact::new(namespace.clone(), Origin::at(flag.span(0..namespace.len())));
    }
    install.options.is_named = true;
    install
}

/// `environment` is one of the entry's own.
pub(in crate::manifests) fn of_configuration(
    sources: &Sources,
    config: &Config,
    stated: &StatedChart,
    environment: Option<&StatedEnvironment>,
    problems: &mut Vec<Problem>,
) -> Option<Install> {
    let StatedChart { chart, repository, version, .. } = stated;
    let source = ChartSource::parse(
        sources,
        &config.folder,
        repository.as_deref(),
        chart.get_ref(),
        version.as_deref(),
    );
    let files = stated.values.iter().chain(environment.iter().flat_map(|own| &own.values));
    let values = read_values(sources, files.map(|path| config.resolve(path)), true, problems);
    let mut install = plain(sources, source, values, config.span(chart)?, problems);
    install.name = stated.name.clone().unwrap_or(install.name);
    if let Some(namespace) = stated.namespace.as_ref().filter(|own| !own.get_ref().is_empty()) {
        install.namespace =
            Fact::new(namespace.get_ref().clone(), Origin::at(config.span(namespace)?));
    }
    install.options.waits = stated.wait;
    Some(install)
}

/// With the chart's own values file for the environment, if it has one. Nothing for a library.
pub(in crate::manifests) fn with_defaults(
    sources: &Sources,
    folder: &Path,
    environment: &str,
    problems: &mut Vec<Problem>,
) -> Option<Install> {
    let manifest = sources.load(&folder.join(MANIFEST)).ok()?;
    let is_library =
        |line: &str| line.strip_prefix("type:").is_some_and(|own| own.contains("library"));
    if manifest.text().lines().any(is_library) {
        return None;
    }
    let names = ["values-", "values.", "values/"].map(|start| format!("{start}{environment}.yaml"));
    let files = names.iter().map(|name| folder.join(name));
    let files = files.filter(|path| sources.file_system().is_file(path));
    let values = read_values(sources, files, false, problems);
    let named = manifest.text().lines().position(|line| line.starts_with("name:"));
    let span = manifest.span(manifest.line(named.unwrap_or_default() + 1));
    let mut install = plain(sources, ChartSource::Local(folder.into()), values, span, problems);
    install.options.assumption = Some(WITH_DEFAULTS);
    Some(install)
}

/// The folders that a `Chart.yaml` depends on.
pub(in crate::manifests) fn local_dependencies(sources: &Sources, manifest: &Path) -> Vec<PathBuf> {
    let documents = sources.load(manifest).ok().and_then(|file| parse_yaml(&file).ok());
    let listed = documents.iter().flatten().filter_map(|own| own.get("dependencies"));
    let places = listed.flat_map(Node::items).filter_map(|own| own.get("repository")?.as_str());
    let places = places.filter_map(|place| place.strip_prefix("file://"));
    places.map(|place| paths::normalize(&manifest.with_file_name(place))).collect()
}

/// As `helm install` has it, under the name of the chart.
fn plain(
    sources: &Sources,
    chart: ChartSource,
    values: Result<Values, Gap>,
    span: Span,
    problems: &mut Vec<Problem>,
) -> Install {
    let (label, name) = match &chart {
        ChartSource::Remote(remote) => (remote.label(), last_step(&remote.reference).to_owned()),
        ChartSource::Local(path) => {
            let is_an_archive =
                sources.resolve(path).is_ok_and(|real| sources.file_system().is_file(&real));
            if !is_an_archive
                && (sources.is_missing(path) || sources.is_missing(&path.join(MANIFEST)))
            {
                problems.push(Problem::at(span, "there is no such chart").fatal());
            }
            (sources.display(path), own_name(sources, path))
        }
    };
    let origin = Origin::at(span);
    Install {
        address: format!("chart {label}"),
        name: release_name(&name),
        namespace: Fact::new(
            "default".into(),
            Origin { default_of: Some("Helm"), ..origin.clone() },
        ),
        origin,
        chart: Ok(chart),
        values,
        options: Options { flags: vec!["--include-crds"], ..Options::default() },
    }
}

fn read_values(
    sources: &Sources,
    files: impl Iterator<Item = PathBuf>,
    are_named: bool,
    problems: &mut Vec<Problem>,
) -> Result<Values, Gap> {
    let mut values = Values::default();
    for path in files.map(|path| sources.absolute(&path)) {
        let file = sources
            .load(&path)
            .map_err(|error| Problem::with_path(&path, format!("cannot be read: {error}")));
        if let Err(problem) = file.and_then(|file| values.add_file(&file, false)) {
            problems.push(Problem { fatal: are_named, ..problem });
            return Err(Gap::new(
                format!("{} cannot be read", sources.display(&path)),
                Need::Repair,
            ));
        }
    }
    Ok(values)
}

fn own_name(sources: &Sources, chart: &Path) -> String {
    let manifest = sources.load(&chart.join(MANIFEST)).ok();
    let mut lines = manifest.iter().flat_map(|file| file.text().lines());
    let stated = lines.find_map(|line| line.strip_prefix("name:")?.split_whitespace().next());
    stated.unwrap_or(paths::file_name(chart)).to_owned()
}

fn last_step(reference: &str) -> &str {
    let bare = reference.split(['?', '#']).next().unwrap_or_default();
    bare.rsplit('/').next().unwrap_or_default()
}

/// `app` for `App-1.2.0.tgz` or `app:1.2.0`.
fn release_name(chart: &str) -> String {
    let lower = chart.to_ascii_lowercase();
    let stem = lower.split([':', '@']).next().unwrap_or_default();
    let words = stem.split(['-', '_']).take_while(|word| !word.contains('.'));
    let mut name = words.collect::<Vec<_>>().join("-");
    name.retain(|own| own.is_ascii_alphanumeric() || own == '-');
    name.truncate(MAX_NAME);
    Some(name.trim_matches('-')).filter(|own| !own.is_empty()).unwrap_or("release").to_owned()
}
