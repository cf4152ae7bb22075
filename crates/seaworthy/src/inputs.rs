//! The flags that say what to read, which `check` and `inspect` share.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::Args;
use seaworthy_model::listed;
use seaworthy_read::{Reading, Request};
use seaworthy_source::{FileSystem, SourceFile, Sources, did_you_mean};

use crate::get_charts::Charts;
use crate::{clock, get_modules};

#[derive(Args)]
pub(crate) struct Inputs {
    /// Folders to search, files, or `-` for standard input: Terraform, plans, manifests, snapshots,
    /// or the saved output of az, aws and kubectl
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Use this variable file instead of looking for environments; may be repeated
    #[arg(long = "var-file", value_name = "FILE")]
    variable_files: Vec<PathBuf>,

    /// Set a variable; may be repeated, and wins over every file
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,

    /// Only this environment; with --var-file, the name to give it
    #[arg(long = "env", value_name = "NAME")]
    environment: Option<String>,

    /// The Terraform workspace, instead of those that the files suggest
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,

    /// Where remote modules are kept [default: seaworthy/modules in the user's cache]
    #[arg(long, value_name = "DIR", env = "SEAWORTHY_MODULE_CACHE")]
    module_cache: Option<PathBuf>,

    /// Download missing remote modules into the cache, through terraform or tofu
    #[arg(long)]
    get_modules: bool,

    /// Use this file instead of the nearest seaworthy.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    charts: Charts,
}

impl Inputs {
    pub(crate) fn read(&self, wants_details: bool) -> Result<(Arc<Sources>, Reading)> {
        self.read_from(FileSystem::disk(), |request| Request { wants_details, ..request })
    }

    pub(crate) fn takes_standard_input(&self) -> bool {
        self.paths.iter().any(|path| path == Path::new("-"))
    }

    pub(crate) fn read_from(
        &self,
        files: FileSystem,
        adjust: impl FnOnce(Request) -> Request,
    ) -> Result<(Arc<Sources>, Reading)> {
        let sources = sources(files)?;
        let request = adjust(self.request(&sources)?);
        let reading = if self.get_modules {
            let cache = request
                .module_cache
                .as_deref()
                .context("there is no cache folder; pass --module-cache")?;
            get_modules::read_with_downloads(&sources, &request, &sources.absolute(cache))?
        } else {
            seaworthy_read::read(&sources, &request)
        };
        let reading = self.charts.complete(reading, &sources, &request)?;
        self.check_environment(&sources, &reading)?;
        Ok((sources, reading))
    }

    fn request(&self, sources: &Sources) -> Result<Request> {
        let (paths, standard_input) = paths(&self.paths, sources)?;
        // The complaint does not repeat the text, which may be a secret without its name.
        let variables = self.variables.iter().map(|pair| match pair.split_once('=') {
            Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
            _ => bail!("--var takes NAME=VALUE"),
        });
        let environment_variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix("TF_VAR_")?.to_owned(), value.into_string().ok()?))
        });
        Ok(Request {
            paths,
            standard_input,
            config: self.config.clone(),
            variable_files: self.variable_files.clone(),
            variables: variables.collect::<Result<_>>()?,
            environment_variables: environment_variables.collect(),
            environment: self.environment.clone(),
            workspace: self.workspace.clone(),
            module_cache: self.module_cache.clone().or_else(|| default_cache("modules")),
            chart: self.charts.request(),
            chart_cache: self.charts.cache.clone().or_else(|| default_cache("charts")),
            now: Some(clock::now()?),
            ..Request::default()
        })
    }

    fn check_environment(&self, sources: &Sources, reading: &Reading) -> Result<()> {
        let Some(wanted) = &self.environment else { return Ok(()) };
        // Other roots of the repository may have been looked into.
        let is_asked_about = |root: &Path| {
            let mut paths = self.paths.iter().map(|path| sources.absolute(path));
            self.takes_standard_input()
                || paths.any(|path| root.starts_with(&path) || path.parent() == Some(root))
        };
        let deployments = reading.estate.deployments.iter();
        let own = deployments.filter(|own| is_asked_about(&sources.absolute(own.root.as_ref())));
        let mut names: Vec<_> = own.map(|own| own.environment.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        if names.is_empty() || names.contains(&wanted.as_str()) {
            return Ok(());
        }
        let hint = did_you_mean(wanted, names.iter().copied());
        bail!("there is no environment `{wanted}`, only {}{hint}", listed(&names))
    }
}

pub(crate) fn sources(file_system: FileSystem) -> Result<Arc<Sources>> {
    let sources = Sources::over(
        env::current_dir().context("cannot tell the working directory")?,
        file_system,
    );
    seaworthy_read::allow_snapshots(&sources);
    Ok(Arc::new(sources))
}

/// The real paths, and standard input if `-` is among them.
pub(crate) fn paths(
    given: &[PathBuf],
    sources: &Sources,
) -> Result<(Vec<PathBuf>, Option<Arc<SourceFile>>)> {
    let (dashes, paths): (Vec<_>, Vec<_>) =
        given.iter().cloned().partition(|path| path == Path::new("-"));
    let standard_input =
        dashes.first().map(|_| sources.load_stream("<stdin>", std::io::stdin().lock()));
    Ok((paths, standard_input.transpose().context("standard input cannot be read")?))
}

pub(crate) fn default_cache(kind: &str) -> Option<PathBuf> {
    let set =
        ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let base = set
        .into_iter()
        .find(|path| path.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(".cache")))?;
    Some(base.join("seaworthy").join(kind))
}
