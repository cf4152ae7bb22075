//! A chart in memory, with its subcharts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use seaworthy_source::document::{Node, parse_yaml};
use seaworthy_source::{SourceFile, Sources};
use serde_json::Value as Json;

use super::values;

pub(crate) const MANIFEST: &str = "Chart.yaml";

pub(super) struct Chart {
    pub(super) name: String,
    /// By their paths within the chart, without those of subcharts.
    pub(super) files: BTreeMap<PathBuf, File>,
    pub(super) subcharts: Vec<Chart>,
    /// The other names of subcharts, each with the real one.
    pub(super) aliases: Vec<(String, String)>,
    /// The last word of each condition of a dependency, and its tags.
    pub(super) conditions: Vec<String>,
}

pub(super) struct File {
    pub(super) bytes: Vec<u8>,
    /// For a member of an archive, the archive's path and then its own.
    pub(super) place: PathBuf,
    text: OnceLock<Arc<SourceFile>>,
}

impl Chart {
    /// The template that Helm calls `CHART/charts/SUBCHART/templates/FILE`.
    pub(super) fn template(&self, sources: &Sources, name: &str) -> Option<Arc<SourceFile>> {
        let (_, inside) = name.split_once('/')?;
        let Some(nested) = inside.strip_prefix("charts/") else {
            return Some(self.files.get(Path::new(inside))?.text(sources));
        };
        let called = nested.split('/').next()?;
        let real = self.aliases.iter().find(|(alias, _)| alias == called);
        let real = real.map_or(called, |(_, real)| real);
        self.subcharts.iter().find(|own| own.name == real)?.template(sources, nested)
    }

    /// The path of each value that has a default, and with null of each that only a template names.
    pub(super) fn values(&self) -> BTreeMap<Vec<String>, Json> {
        let mut all = BTreeMap::new();
        for subchart in &self.subcharts {
            let aliases = self.aliases.iter().filter(|(_, real)| *real == subchart.name);
            for name in aliases.map(|(alias, _)| alias).chain([&subchart.name]) {
                let inner = subchart.values().into_iter();
                all.extend(inner.map(|(path, own)| ([vec![name.clone()], path].concat(), own)));
            }
        }
        let defaults = self.files.get(Path::new("values.yaml")).and_then(File::document);
        let mut pending = Vec::from_iter(defaults.map(|own| (Vec::new(), values::json(&own))));
        while let Some((path, mut value)) = pending.pop() {
            let members = value.as_object_mut().map(std::mem::take).into_iter().flatten();
            pending.extend(members.map(|(key, own)| ([path.clone(), vec![key]].concat(), own)));
            all.insert(path, value);
        }
        for (_, file) in self.files.iter().filter(|(path, _)| path.starts_with("templates")) {
            for rest in String::from_utf8_lossy(&file.bytes).split(".Values.").skip(1) {
                let name = rest.split(|own: char| !own.is_alphanumeric() && !"._".contains(own));
                let path = name.take(1).flat_map(|own| own.split('.')).map(str::to_owned);
                all.entry(path.collect()).or_default();
            }
        }
        all
    }

    /// Whether a value of this name may switch a subchart on or off.
    pub(super) fn has_condition(&self, name: &str) -> bool {
        self.conditions.iter().any(|own| own == name)
            || self.subcharts.iter().any(|own| own.has_condition(name))
    }
}

impl File {
    pub(super) fn new(bytes: Vec<u8>, place: PathBuf) -> Self {
        Self { bytes, place, text: OnceLock::new() }
    }

    fn text(&self, sources: &Sources) -> Arc<SourceFile> {
        let unpacked = |_| {
            sources.add_text(&self.place.to_string_lossy(), String::from_utf8_lossy(&self.bytes))
        };
        Arc::clone(self.text.get_or_init(|| sources.load(&self.place).unwrap_or_else(unpacked)))
    }

    pub(super) fn document(&self) -> Option<Node> {
        parse_yaml(&SourceFile::decoded(&self.bytes)?).ok()?.into_iter().next()
    }
}
