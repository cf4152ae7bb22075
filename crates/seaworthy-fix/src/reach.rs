//! Which environments an edit changes.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use seaworthy_model::{Deployment, DeploymentId, Report};
use seaworthy_source::Sources;
use seaworthy_terraform::is_configuration_file;

use crate::edit::Edit;

pub(crate) struct Reach<'a> {
    sources: &'a Sources,
    report: &'a Report,
    /// Each file that was read through a link, and where that leads.
    links: OnceCell<Vec<(PathBuf, PathBuf)>>,
}

impl<'a> Reach<'a> {
    pub(crate) fn new(sources: &'a Sources, report: &'a Report) -> Self {
        Self { sources, report, links: OnceCell::new() }
    }

    /// Whether it may change a deployment other than those that are `meant`.
    pub(crate) fn goes_beyond(&self, edit: &Edit, meant: &[DeploymentId]) -> bool {
        let file = self.sources.file(edit.span.file());
        let (path, links) = (file.path(), self.links());
        let real = links.iter().find(|(link, _)| link == path).map_or(path, |(_, real)| real);
        let links = links.iter().filter(|(_, own)| own == real).map(|(link, _)| link.as_path());
        // Roots that were not read may have such a link too.
        real.parent() != path.parent()
            || links.chain([path]).any(|name| self.serves_others(name, meant))
    }

    fn links(&self) -> &[(PathBuf, PathBuf)] {
        self.links.get_or_init(|| {
            let files = self.sources.files().into_iter().map(|file| file.path().to_owned());
            let links = files.filter(|path| self.sources.file_system().is_link(path));
            links
                .filter_map(|link| self.sources.resolve(&link).ok().map(|real| (link, real)))
                .collect()
        })
    }

    fn serves_others(&self, path: &Path, meant: &[DeploymentId]) -> bool {
        let Report { estate, is_narrowed, .. } = self.report;
        let absolute = |path: &str| self.sources.absolute(Path::new(path));
        let all = || estate.deployments.iter().zip((0..).map(DeploymentId));
        let lists = |own: &Deployment| own.variable_files.iter().any(|own| absolute(own) == path);
        let holds = |own: &Deployment| {
            let root = absolute(&own.root);
            root == path || path.parent() == Some(&root)
        };
        let others = |uses: &dyn Fn(&Deployment) -> bool| {
            all().any(|(own, id)| uses(own) && !meant.contains(&id))
        };
        if all().any(|(own, _)| lists(own)) {
            let is_its_own = |id: &DeploymentId| is_named_after(path, &estate[*id].environment);
            others(&lists) || (*is_narrowed && !meant.iter().all(is_its_own))
        } else if all().any(|(own, _)| holds(own)) {
            *is_narrowed || others(&holds)
        } else {
            // A module or a manifest may serve any root, and one outside the roots may serve
            // roots that were not read.
            let is_module = is_configuration_file(path);
            let is_within = all().any(|(own, _)| path.starts_with(absolute(&own.root)));
            *is_narrowed || others(&|own| is_module || own.checked) || (is_module && !is_within)
        }
    }
}

/// As `prod.tfvars` and `prod/terraform.tfvars` are.
fn is_named_after(path: &Path, environment: &str) -> bool {
    let mut names = path.iter().rev().take(2).filter_map(|name| name.to_str());
    names.any(|name| name.split('.').next() == Some(environment))
}
