//! The charts of `--chart` and `seaworthy.toml` go where those say.

use seaworthy_source::{Problem, did_you_mean};
use toml::Spanned;

use super::{Binder, Host};
use crate::Request;
use crate::manifests::helm::{self, StatedChart};
use crate::manifests::supply::Item;

impl Binder<'_> {
    pub(super) fn add_stated_charts(&mut self, request: &Request) {
        if let Some(chart) = &request.chart {
            let install = helm::of_flags(self.sources, chart, &mut self.problems);
            self.add(Item::Release(install.into()), &self.hosts_where(|_| true));
        }
        for stated in &self.survey.config.settings.charts {
            match &stated.root {
                None if self.roots.len() > 1 => self.complain(
                    &stated.chart,
                    "there are several roots with a cluster; say which this chart is for with `root`",
                ),
                Some(root) if self.sources.is_missing(&self.survey.config.resolve(root.get_ref())) => {
                    self.complain(root, "there is no such root");
                }
                _ => self.add_configured(stated),
            }
            if request.has_all_environments() {
                self.check_environments(stated);
            }
        }
    }

    fn add_configured(&mut self, stated: &StatedChart) {
        let each = stated.environments.iter().map(Some);
        for environment in each.chain(stated.environments.is_empty().then_some(None)) {
            let hosts = self.hosts_where(|host| {
                self.is_root_of(host, stated)
                    && environment.is_none_or(|(name, _)| name.get_ref() == host.environment)
            });
            let (config, own) = (&self.survey.config, environment.map(|(_, own)| own));
            if let Some(install) =
                helm::of_configuration(self.sources, config, stated, own, &mut self.problems)
            {
                self.add(Item::Release(install.into()), &hosts);
            }
        }
    }

    fn check_environments(&mut self, stated: &StatedChart) {
        let clusters = self
            .hosts
            .iter()
            .filter(|host| host.cluster.is_some() && self.is_root_of(host, stated));
        let known: Vec<_> = clusters.map(|host| host.environment).collect();
        for name in stated.environments.keys() {
            if !known.is_empty() && !known.contains(&name.get_ref().as_str()) {
                let hint = did_you_mean(name.get_ref(), known.iter().copied());
                self.complain(name, &format!("the cluster has no such environment{hint}"));
            }
        }
    }

    fn is_root_of(&self, host: &Host<'_>, stated: &StatedChart) -> bool {
        let root = stated.root.as_ref().map(|own| self.survey.config.resolve(own.get_ref()));
        root.is_none_or(|root| root == self.folder(host.root))
    }

    fn complain(&mut self, about: &Spanned<String>, why: &str) {
        self.problems.extend(self.survey.config.span(about).map(|span| Problem::at(span, why)));
    }
}
