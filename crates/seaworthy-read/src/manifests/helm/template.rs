//! One run of `helm template`, on a copy of the chart.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use seaworthy_model::Gap;
use seaworthy_model::kubernetes::apis;
use seaworthy_model::nodes::minor_version;
use seaworthy_source::document::{Node, parse_yaml};
use seaworthy_source::{Cache, SourceFile};

use super::chart::Chart;
use super::source::ChartSource;
use super::traps;
use crate::manifests::files::SOURCE_COMMENT;
use crate::manifests::program;

/// Helm would fetch what it refers to, and refuse markers by their type.
const SCHEMA: &str = "values.schema.json";

/// All that decides the output.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Run {
    pub(super) chart: ChartSource,
    /// Such as `1.34.0`.
    pub(super) kubernetes: String,
    pub(super) name: String,
    pub(super) flags: Vec<String>,
    /// JSON.
    pub(super) values: String,
    pub(super) has_traps: bool,
}

pub(super) struct Document {
    /// Helm's name for its template.
    pub(super) source: String,
    pub(super) node: Node,
}

#[derive(Clone)]
pub(super) enum Failure {
    /// Helm could not be asked.
    Obstacle(Gap),
    /// What Helm says.
    Refusal(String),
}

/// Helm is run once for each different input.
#[derive(Default)]
pub(super) struct Runs(Cache<Run, Arc<Result<Vec<Document>, Failure>>>);

impl Runs {
    pub(super) fn output(&self, run: &Run, chart: &Chart) -> Arc<Result<Vec<Document>, Failure>> {
        self.0.get(run, || Arc::new(run.output(chart)))
    }
}

impl Run {
    pub(super) fn replacing(&self, marker: &str, by: &str) -> Self {
        Self {
            name: if by.is_empty() { self.name.clone() } else { self.name.replace(marker, by) },
            flags: self.flags.iter().map(|flag| flag.replace(marker, by)).collect(),
            values: self.values.replace(marker, by),
            ..self.clone()
        }
    }

    /// The value is `false` wherever it is nothing but the marker.
    pub(super) fn denying(&self, marker: &str) -> Self {
        let setting = format!("={marker}");
        Self {
            flags: self.flags.iter().map(|flag| flag.replace(&setting, "=false")).collect(),
            values: self.values.replace(&format!("\"{marker}\""), "false"),
            ..self.clone()
        }
    }

    pub(super) fn output(&self, chart: &Chart) -> Result<Vec<Document>, Failure> {
        let helm = program::find_program("helm").ok_or_else(|| {
            let need = "Helm: install it, as https://helm.sh/docs/intro/install/ describes";
            Failure::Obstacle(Gap::needing("helm is not on the PATH", need))
        })?;
        let minor = minor_version(&self.kubernetes).unwrap_or_default();
        let scratch = program::scratch_folder().map_err(Failure::Obstacle)?;
        self.write(chart, &scratch.path().join("chart"), &apis::unserved(minor))
            .map_err(|error| Failure::Obstacle(program::no_scratch(&error)))?;
        let served =
            apis::served(minor).flat_map(|(api, kind)| [api.into(), format!("{api}/{kind}")]);
        let mut command = program::isolated(&helm, scratch.path());
        command.args(["template", "--values=-", "--kube-version", &self.kubernetes]);
        command.args(["--api-versions", &served.collect::<Vec<_>>().join(",")]);
        command.args(&self.flags).args(["--", &self.name, "./chart"]);
        let output = program::run(&mut command, self.values.clone()).map_err(Failure::Refusal)?;
        documents(&output).map_err(Failure::Refusal)
    }

    fn write(&self, chart: &Chart, folder: &Path, unserved: &[&str]) -> io::Result<()> {
        copy(chart, folder, &|template| {
            let template = with_true_capabilities(template, unserved);
            if self.has_traps { traps::with_traps(&template).into() } else { template }
        })?;
        if self.has_traps {
            fs::create_dir_all(folder.join("templates"))?;
            fs::write(folder.join("templates/_zqtrap.tpl"), traps::helper())?;
        }
        Ok(())
    }
}

fn copy(chart: &Chart, folder: &Path, respell: &impl Fn(&str) -> Cow<'_, str>) -> io::Result<()> {
    for (inside, file) in chart.files.iter().filter(|(path, _)| *path != Path::new(SCHEMA)) {
        let path = folder.join(inside);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match str::from_utf8(&file.bytes).ok().filter(|_| inside.starts_with("templates")) {
            Some(template) => fs::write(path, &*respell(template))?,
            None => fs::write(path, &file.bytes)?,
        }
    }
    let mut subcharts = chart.subcharts.iter().enumerate();
    subcharts
        .try_for_each(|(index, own)| copy(own, &folder.join(format!("charts/{index}")), respell))
}

/// Without a cluster, Helm claims every API version that its library knows, removed ones too, and
/// no flag takes one away. So a question about one is respelled to get the cluster's answer.
fn with_true_capabilities<'t>(template: &'t str, unserved: &[&str]) -> Cow<'t, str> {
    if !template.contains(".Has ") {
        return template.into();
    }
    let respelled = unserved.iter().fold(template.to_owned(), |text, api| {
        text.replace(&format!(".Has \"{api}\""), &format!(".Has \"{api}/unserved\""))
    });
    respelled.into()
}

fn documents(output: &str) -> Result<Vec<Document>, String> {
    let mut documents = Vec::new();
    for section in format!("\n{output}").split(&format!("\n---\n{SOURCE_COMMENT}")).skip(1) {
        let (source, text) = section.split_once('\n').unwrap_or((section, ""));
        let nodes = parse_yaml(&SourceFile::detached(format!("{text}\n")))
            .map_err(|problem| format!("{source} renders {}", problem.message))?;
        documents.extend(nodes.into_iter().map(|node| Document { source: source.into(), node }));
    }
    Ok(documents)
}
