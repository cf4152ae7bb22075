//! Renders Helm releases, each distinct one once.

mod chart;
mod loader;
mod search;
mod source;
mod stated;
mod template;
mod traps;
mod values;
mod variants;

use std::path::Path;
use std::sync::Arc;

pub(super) use chart::MANIFEST;
use seaworthy_model::kubernetes::{Delivery, Release};
use seaworthy_model::{Fact, Gap, Need, Origin};
use seaworthy_source::{Cache, Problem, Sources, Span};
pub(crate) use source::ChartSource;
pub use source::RemoteChart;
pub use stated::ChartRequest;
pub(crate) use stated::StatedChart;
pub(super) use stated::{local_dependencies, of_configuration, of_flags, with_defaults};
pub(super) use values::Values;

use self::chart::Chart;
use self::loader::Loader;
use self::search::Search;
use self::template::{Failure, Run, Runs};
use self::variants::{Draft, Variants};
use super::objects::{Arrival, Intake, Part};
use super::outline::{Outline, place_all_at};
use super::tree;

/// Of the values that cannot be tried all at once, so many are tried one by one.
const MAX_SINGLE_TRIES: usize = 8;

/// A release, as Terraform, `seaworthy.toml` or the command line asks for it.
#[derive(Clone)]
pub(super) struct Install {
    /// What stands for it while it is not rendered.
    pub(super) address: String,
    pub(super) origin: Origin,
    /// The name and the namespace may hold markers.
    pub(super) name: String,
    pub(super) namespace: Fact<String>,
    pub(super) chart: Result<ChartSource, Gap>,
    pub(super) values: Result<Values, Gap>,
    pub(super) options: Options,
}

#[derive(Clone, Default)]
pub(super) struct Options {
    pub(super) resource: Option<String>,
    pub(super) waits: bool,
    pub(super) creates_namespace: bool,
    /// Those of `helm template` that leave out hooks or put in definitions.
    pub(super) flags: Vec<&'static str>,
    pub(super) uncertainty: Option<Gap>,
    pub(super) assumption: Option<&'static str>,
    /// The user named it, so a chart that cannot be rendered fails the run.
    pub(super) is_named: bool,
}

/// A remote chart that a release needs.
#[derive(Clone, Debug)]
pub struct WantedChart {
    pub chart: RemoteChart,
    pub release: Span,
    pub is_cached: bool,
}

pub(super) struct Helm<'a> {
    sources: &'a Sources,
    cache: Option<&'a Path>,
    charts: Cache<ChartSource, Arc<Loaded>>,
    runs: Arc<Runs>,
}

type Loaded = (Result<Chart, Gap>, Vec<(RemoteChart, bool)>);

impl<'a> Helm<'a> {
    pub(super) fn new(sources: &'a Sources, cache: Option<&'a Path>) -> Self {
        Self { sources, cache, charts: Cache::new(), runs: Arc::default() }
    }

    pub(super) fn wanted_by(&self, install: &Install) -> Vec<WantedChart> {
        let loaded = install.chart.as_ref().map(|source| self.chart(source));
        let release = install.origin.written;
        let remote = loaded.iter().flat_map(|loaded| loaded.1.iter().cloned());
        remote.map(|(chart, is_cached)| WantedChart { chart, release, is_cached }).collect()
    }

    pub(super) fn render(&self, install: &Install, kubernetes: &str) -> Part {
        let complaint = match self.objects(install, kubernetes) {
            Ok(part) => return part,
            Err(Failure::Obstacle(gap)) => return Part::unread(&install.address, gap),
            Err(Failure::Refusal(complaint)) => complaint,
        };
        let values = install.values.as_ref().ok();
        // The fault may well be that of a stand-in.
        if let Some(hole) = values.and_then(|own| own.holes.all().first()) {
            let reason = format!("the chart fails while {}", hole.gap.reason);
            return Part::unread(&install.address, Gap { reason, ..hole.gap.clone() });
        }
        if install.options.assumption.is_some() {
            let reason = format!("the chart fails with its default values: {complaint}");
            let need = "the chart's values, under [[charts]] in seaworthy.toml";
            return Part::unread(&install.address, Gap::needing(reason, need));
        }
        let said = match values {
            Some(own) if !own.may_leak_through(&complaint) => &complaint,
            _ => "what it says is withheld, because the values are sensitive",
        };
        let gap = Gap::new(format!("{} cannot be rendered", install.address), Need::Repair);
        let problem = Problem::at(install.origin.written, format!("helm template fails: {said}"));
        let problems = vec![Problem { fatal: install.options.is_named, ..problem }];
        Part { problems, ..Part::unread(&install.address, gap) }
    }

    fn chart(&self, source: &ChartSource) -> Arc<Loaded> {
        self.charts.get(source, || {
            let mut loader = Loader::new(self.sources, self.cache);
            Arc::new((loader.load(source, 0), loader.remote))
        })
    }

    fn objects(&self, install: &Install, kubernetes: &str) -> Result<Part, Failure> {
        let obstacle = |gap: &Gap| Failure::Obstacle(gap.clone());
        let source = install.chart.as_ref().map_err(obstacle)?;
        let loaded = self.chart(source);
        let chart = loaded.0.as_ref().map_err(obstacle)?;
        let values = install.values.as_ref().map_err(obstacle)?;
        let settings = values.settings.iter().map(|(flag, own)| format!("{flag}={own}"));
        let namespace = install.namespace.get().map_err(Failure::Obstacle)?;
        let flags = install.options.flags.iter().map(|own| (*own).to_owned());
        let run = Run {
            chart: source.clone(),
            kubernetes: kubernetes.into(),
            name: install.name.clone(),
            flags: flags.chain([format!("--namespace={namespace}")]).chain(settings).collect(),
            values: serde_json::Value::from(values.document.clone()).to_string(),
            has_traps: false,
        };
        let mut intake = Intake::default();
        let variants = Variants { runs: &self.runs, chart, values, intake: &mut intake };
        let (drafts, doubt) = variants.drafts(&run)?;
        let search = Search { chart: Arc::clone(&loaded), run, runs: Arc::clone(&self.runs) };
        let arrival = self.arrival(install, chart, values, search, doubt);
        if install.options.creates_namespace {
            add_namespace(&mut intake, &arrival);
        }
        for Draft { source, mut body, uncertainty } in drafts {
            match chart.template(self.sources, &source) {
                Some(file) => Outline::of(&file, 0..file.text().len()).place(&mut body),
                None => place_all_at(&mut body, install.origin.written),
            }
            let uncertainty = uncertainty.or_else(|| arrival.uncertainty.clone());
            intake.take(body, &Arrival { uncertainty, ..arrival.clone() });
        }
        Ok(intake.part)
    }

    fn arrival(
        &self,
        install: &Install,
        chart: &Chart,
        values: &Values,
        search: Search,
        doubt: Option<Gap>,
    ) -> Arrival {
        let Options { resource, waits, uncertainty, assumption, .. } = install.options.clone();
        let downloaded = match &install.chart {
            Ok(ChartSource::Local(path)) => self.sources.is_downloaded(path),
            _ => true,
        };
        let release = Release {
            name: values.holes.masked(&install.name),
            chart: chart.name.clone(),
            origin: install.origin.clone(),
            waits,
            resource,
            downloaded,
            values: Arc::new(search),
        };
        let namespace = install.namespace.clone().and_then(|name| {
            values.holes.within(&name).map_or(Ok(name), |hole| Err(hole.gap.clone()))
        });
        Arrival {
            delivery: Delivery::Helm(Arc::new(release)),
            namespace: Some(namespace),
            uncertainty: uncertainty.or(doubt),
            assumption,
            waits,
        }
    }
}

pub(super) const CREATES_NAMESPACE: &str =
    "the namespace does not exist before the release creates it";

/// The namespace as Helm creates it.
fn add_namespace(intake: &mut Intake, arrival: &Arrival) {
    let Some(Fact { value: Ok(name), origin }) = &arrival.namespace else { return };
    if name == "default" || name.starts_with("kube-") {
        return;
    }
    let text = |text| tree::text(text, origin.written);
    let map = |members: &[(&str, _)]| {
        let members = members.iter().cloned().map(|(key, value)| (key.into(), value));
        tree::map(members.collect(), origin.written)
    };
    let metadata = map(&[("name", text(name)), ("labels", map(&[("name", text(name))]))]);
    let body =
        map(&[("apiVersion", text("v1")), ("kind", text("Namespace")), ("metadata", metadata)]);
    intake.take(body, &Arrival { assumption: Some(CREATES_NAMESPACE), ..arrival.clone() });
}
