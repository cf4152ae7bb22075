//! Bottlerocket's TOML.

use std::ops::Range;

use seaworthy_model::nodes::{Flaw, Join, Method};
use toml::de::DeTable;

use super::{Reading, unfollowed};

impl Reading<'_> {
    pub(super) fn settings(&mut self, range: Range<usize>) {
        let file = self.passage.parsable(range.clone());
        let place = |own: Range<usize>| range.start + own.start..range.start + own.end;
        let document = match DeTable::parse(file.text()) {
            Ok(document) => document.into_inner(),
            Err(error) => {
                let shapeless = self.passage.shapeless_gap_in(range.clone());
                if shapeless.is_none() {
                    let at = place(error.span().unwrap_or_default()).start;
                    self.found.flaws.push((Flaw::InvalidToml, self.passage.origin(at..at + 1)));
                }
                return self
                    .lose_track(shapeless.unwrap_or_else(|| unfollowed("the TOML is not valid")));
            }
        };
        let more = self.passage.lone_gap_in(range.clone());
        let settings = document.get("settings").map(toml::Spanned::get_ref);
        let containers = settings.and_then(|settings| settings.get("bootstrap-containers"));
        let more = more.or_else(|| {
            containers.map(|_| unfollowed("a bootstrap container may change the settings"))
        });
        let Some(kubernetes) = settings.and_then(|settings| settings.get("kubernetes")) else {
            self.found.unfollowed = more;
            return;
        };
        let word = |key: &str| {
            let value = kubernetes.get_ref().get(key)?;
            let first = value.get_ref().as_array().map_or(Some(value), |list| list.first())?;
            self.scalar(place(first.span()))
        };
        let join = Join {
            cluster: word("cluster-name").map(|own| self.cluster_name(own)),
            endpoint: word("api-server").map(|own| self.credential(own)),
            authority: word("cluster-certificate").map(|own| self.credential(own)),
            dns: word("cluster-dns-ip").map(|own| self.dns(own)),
            more,
            ..Join::new(Method::Settings, self.passage.origin(place(kubernetes.span())))
        };
        self.found.joins.push(join);
    }
}
