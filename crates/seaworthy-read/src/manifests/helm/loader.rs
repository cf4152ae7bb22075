//! Loads a chart and its dependencies through `Sources`, so that Helm can be given a copy and
//! never opens anything of the user's.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use flate2::read::GzDecoder;
use seaworthy_model::Gap;
use seaworthy_source::document::{Content, Node};
use seaworthy_source::{ReadError, Sources, paths};

use super::chart::{Chart, File, MANIFEST};
use super::source::{ChartSource, RemoteChart};

const MAX_ENTRIES: usize = 20_000;

const MAX_MIB: u64 = 100;

const MAX_DEPTH: usize = 10;

const NEVER_ENTERED: [&str; 3] = [".git", ".terraform", "node_modules"];

pub(super) struct Loader<'a> {
    sources: &'a Sources,
    cache: Option<&'a Path>,
    /// Each remote chart that was looked for, and whether the cache has it.
    pub(super) remote: Vec<(RemoteChart, bool)>,
    entries: usize,
    bytes: u64,
}

impl<'a> Loader<'a> {
    pub(super) fn new(sources: &'a Sources, cache: Option<&'a Path>) -> Self {
        Self { sources, cache, remote: Vec::new(), entries: 0, bytes: 0 }
    }

    pub(super) fn load(&mut self, source: &ChartSource, depth: usize) -> Result<Chart, Gap> {
        let path = match source {
            ChartSource::Local(path) => path.clone(),
            ChartSource::Remote(chart) => self.cached(chart)?,
        };
        self.sources.resolve(&path).map_err(|error| self.unreadable(&path, &error))?;
        let mut files = BTreeMap::new();
        if self.sources.file_system().is_folder(&path) {
            if !self.sources.file_system().exists(&path.join(MANIFEST)) {
                return Err(self.not_a_chart(&path));
            }
            self.walk(&path, Path::new(""), &mut files)?;
        } else {
            files = self.unpack(&self.file(&path)?)?;
        }
        self.assemble(files, &path, depth)
    }

    fn cached(&mut self, chart: &RemoteChart) -> Result<PathBuf, Gap> {
        let folder =
            self.cache.map(|cache| self.sources.absolute(cache).join(chart.cache_folder()));
        let folder = folder.filter(|own| self.sources.file_system().exists(&own.join(MANIFEST)));
        self.remote.push((chart.clone(), folder.is_some()));
        let folder = folder.ok_or_else(|| {
            let reason = format!("chart {} is not on disk", chart.label());
            Gap::needing(reason, "remote charts: run `seaworthy check --get-charts`")
        })?;
        self.sources.admit(&folder);
        self.sources.mark_downloaded(&folder);
        Ok(folder)
    }

    fn walk(
        &mut self,
        top: &Path,
        inside: &Path,
        into: &mut BTreeMap<PathBuf, File>,
    ) -> Result<(), Gap> {
        let folder = top.join(inside);
        for path in self.sources.list(&folder).map_err(|error| self.unreadable(&folder, &error))? {
            let name = paths::file_name(&path);
            if NEVER_ENTERED.contains(&name) {
                continue;
            }
            self.count(top, 0)?;
            if self.sources.file_system().is_folder(&path) {
                self.walk(top, &inside.join(name), into)?;
            } else {
                let file = self.file(&path)?;
                self.count(top, file.bytes.len() as u64)?;
                into.insert(inside.join(name), file);
            }
        }
        Ok(())
    }

    fn file(&self, path: &Path) -> Result<File, Gap> {
        let bytes = self.sources.bytes(path).map_err(|error| self.unreadable(path, &error))?;
        Ok(File::new(bytes, path.to_owned()))
    }

    fn unpack(&mut self, archive: &File) -> Result<BTreeMap<PathBuf, File>, Gap> {
        let broken = self.not_a_chart(&archive.place);
        self.sources.mark_downloaded(&archive.place);
        let mut tar = tar::Archive::new(GzDecoder::new(&*archive.bytes).take(MAX_MIB << 20));
        let mut files = BTreeMap::new();
        for entry in tar.entries().map_err(|_| broken.clone())? {
            let mut entry = entry.map_err(|_| broken.clone())?;
            self.count(&archive.place, entry.size())?;
            let path = entry.path().map_err(|_| broken.clone())?;
            let inside: PathBuf =
                path.components().filter(|own| *own != Component::CurDir).skip(1).collect();
            if !inside.components().all(|own| matches!(own, Component::Normal(_))) {
                return Err(broken);
            }
            if entry.header().entry_type().is_file() && inside.file_name().is_some() {
                let (mut bytes, place) = (Vec::new(), archive.place.join(&inside));
                entry.read_to_end(&mut bytes).map_err(|_| broken.clone())?;
                files.insert(inside, File::new(bytes, place));
            }
        }
        Ok(files)
    }

    fn assemble(
        &mut self,
        all: BTreeMap<PathBuf, File>,
        place: &Path,
        depth: usize,
    ) -> Result<Chart, Gap> {
        if depth > MAX_DEPTH {
            return Err(self.too_large(place));
        }
        let (mut files, mut folders) = (BTreeMap::new(), BTreeMap::<_, BTreeMap<_, _>>::new());
        for (path, file) in all {
            let mut steps = path.strip_prefix("charts").unwrap_or(Path::new("")).iter();
            match (steps.next().map(|own| own.to_string_lossy().into_owned()), steps.as_path()) {
                (None, _) => drop(files.insert(path, file)),
                (Some(name), _) if name.starts_with(['.', '_']) => {}
                (Some(name), rest) if rest.file_name().is_some() => {
                    folders.entry(name).or_default().insert(rest.to_owned(), file);
                }
                (Some(name), _) if Path::new(&name).extension() == Some("tgz".as_ref()) => {
                    folders.insert(name, self.unpack(&file)?);
                }
                _ => {}
            }
        }
        let manifest = files.get(Path::new(MANIFEST)).and_then(File::document);
        let name = manifest.and_then(|own| scalar(&own, "name"));
        let name = name.ok_or_else(|| self.not_a_chart(place))?;
        let subcharts = (folders.into_iter())
            .map(|(name, files)| self.assemble(files, &place.join("charts").join(name), depth + 1));
        let subcharts = subcharts.collect::<Result<_, _>>()?;
        let mut chart =
            Chart { name, files, subcharts, aliases: Vec::new(), conditions: Vec::new() };
        self.add_dependencies(&mut chart, place, depth)?;
        Ok(chart)
    }

    /// What `helm dependency build` would put into `charts/`.
    fn add_dependencies(
        &mut self,
        chart: &mut Chart,
        place: &Path,
        depth: usize,
    ) -> Result<(), Gap> {
        let listed = |names: [&str; 2]| -> Vec<Node> {
            let documents =
                names.iter().filter_map(|name| chart.files.get(Path::new(name))?.document());
            documents
                .filter_map(|own| Some(own.get("dependencies")?.items().to_vec()))
                .flatten()
                .collect()
        };
        let locked = listed(["Chart.lock", "requirements.lock"]);
        let mut obstacle = None;
        for wanted in listed([MANIFEST, "requirements.yaml"]) {
            let Some(name) = scalar(&wanted, "name") else { continue };
            chart.aliases.extend(scalar(&wanted, "alias").map(|alias| (alias, name.clone())));
            chart.conditions.extend(conditions(&wanted));
            if chart.subcharts.iter().any(|own| own.name == name) {
                continue;
            }
            let lock = locked.iter().find(|own| scalar(own, "name").as_ref() == Some(&name));
            let version = scalar(lock.unwrap_or(&wanted), "version");
            let repository = scalar(&wanted, "repository").unwrap_or_default();
            let source = match repository.strip_prefix("file://") {
                Some(path) => ChartSource::Local(paths::normalize(&place.join(path))),
                None if repository.is_empty() => {
                    ChartSource::Local(place.join("charts").join(&name))
                }
                None => {
                    let alias = repository.trim_start_matches('@').trim_start_matches("alias:");
                    ChartSource::parse(self.sources, place, Some(alias), &name, version.as_deref())
                }
            };
            // All that is missing is noted, so that one download brings it.
            match self.load(&source, depth + 1) {
                Ok(found) => chart.subcharts.push(found),
                Err(gap) => obstacle = obstacle.or(Some(gap)),
            }
        }
        obstacle.map_or(Ok(()), Err)
    }

    fn count(&mut self, place: &Path, bytes: u64) -> Result<(), Gap> {
        self.entries += 1;
        self.bytes = self.bytes.saturating_add(bytes);
        let fits = self.entries <= MAX_ENTRIES && self.bytes <= MAX_MIB << 20;
        if fits { Ok(()) } else { Err(self.too_large(place)) }
    }

    fn too_large(&self, place: &Path) -> Gap {
        let reason = format!(
            "chart {} is past the limit of {MAX_MIB} MiB, {MAX_ENTRIES} files or {MAX_DEPTH} levels, \
             or includes itself",
            self.sources.display(place)
        );
        Gap::needing(reason, BY_HAND)
    }

    fn not_a_chart(&self, place: &Path) -> Gap {
        let shown = self.sources.display(place);
        Gap::needing(
            format!("{shown} is not a chart"),
            format!("a {MANIFEST} with a name in {shown}"),
        )
    }

    fn unreadable(&self, path: &Path, error: &ReadError) -> Gap {
        let shown = self.sources.display(path);
        let need = if *error == ReadError::Outside {
            BY_HAND.into()
        } else {
            format!("a readable {shown}")
        };
        Gap::needing(format!("{shown} cannot be read: {error}"), need)
    }
}

pub(super) const BY_HAND: &str = "what the chart renders: `helm template … | seaworthy check . -`";

fn conditions(dependency: &Node) -> Vec<String> {
    let paths = scalar(dependency, "condition").unwrap_or_default();
    let names = paths.split(',').filter_map(|path| path.trim().rsplit('.').next());
    let tags = dependency.get("tags").map(Node::items).unwrap_or_default();
    names.chain(tags.iter().filter_map(Node::as_str)).map(str::to_owned).collect()
}

fn scalar(owner: &Node, key: &str) -> Option<String> {
    match &owner.get(key)?.content {
        Content::String(text) | Content::Number(text) => Some(text.clone()),
        _ => None,
    }
}
