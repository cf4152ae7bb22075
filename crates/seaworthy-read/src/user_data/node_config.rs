//! The YAML in user data: nodeadm's `NodeConfig`, and the commands of a cloud-config.

use std::ops::Range;

use seaworthy_model::nodes::{Flaw, Join, Method};
use seaworthy_source::document::{Content, Node, parse_json, parse_yaml};

use super::target::Word;
use super::{Reading, unfollowed};

pub(super) const API_GROUP: &str = "node.eks.aws/";
pub(super) const DNS_FLAG: &str = "--cluster-dns=";

/// The modules of cloud-init that run something besides `bootcmd` and `runcmd`.
const PROVISIONERS: [&str; 5] = ["ansible", "chef", "puppet", "salt_minion", "snap"];

fn at<'n>(node: &'n Node, path: &str) -> Option<&'n Node> {
    path.split('.').try_fold(node, |node, key| node.get(key))
}

fn place_of(node: &Node, start: usize) -> Range<usize> {
    start + node.span.range().start..start + node.span.range().end
}

impl Reading<'_> {
    pub(super) fn node_config(&mut self, range: Range<usize>) {
        let file = self.passage.parsable(range.clone());
        if let Some(gap) = self.passage.lone_gap_in(range.clone()) {
            self.lose_track(gap);
        }
        match parse_json(&file).map(|only| vec![only]).or_else(|_| parse_yaml(&file)) {
            Ok(documents) => {
                let is_config =
                    |own: &&Node| own.get("kind").and_then(Node::as_str) == Some("NodeConfig");
                for document in documents.iter().filter(is_config) {
                    self.merge(document, range.start);
                }
            }
            Err(problem) => {
                let shapeless = self.passage.shapeless_gap_in(range.clone());
                if shapeless.is_none() {
                    let at = range.start + problem.span().map_or(0, |span| span.range().start);
                    self.found.flaws.push((Flaw::InvalidYaml, self.passage.origin(at..at + 1)));
                }
                self.lose_track(
                    shapeless.unwrap_or_else(|| unfollowed("a NodeConfig is not valid YAML")),
                );
            }
        }
    }

    /// Later documents win, field by field.
    fn merge(&mut self, document: &Node, start: usize) {
        let mut found = ["spec.cluster", "spec", "kind"].into_iter();
        let anchor = found.find_map(|path| {
            let (parent, key) = path
                .rsplit_once('.')
                .map_or((Some(document), path), |(parent, key)| (at(document, parent), key));
            parent?.members().iter().find(|member| member.key == key)
        });
        let anchor = anchor.map_or(document.span, |member| member.key_span).range();
        let origin = self.passage.origin(start + anchor.start..start + anchor.end);
        let position = self.found.joins.iter().position(|join| join.method == Method::NodeConfig);
        let earlier = position.map(|position| self.found.joins.remove(position));
        let earlier = earlier.unwrap_or_else(|| Join::new(Method::NodeConfig, origin.clone()));

        let word = |path| self.yaml_scalar(at(document, path)?, start);
        let join = Join {
            origin: if at(document, "spec.cluster").is_some() { origin } else { earlier.origin },
            cluster: word("spec.cluster.name")
                .map(|own| self.cluster_name(own))
                .or(earlier.cluster),
            endpoint: (word("spec.cluster.apiServerEndpoint").map(|own| self.credential(own)))
                .or(earlier.endpoint),
            authority: (word("spec.cluster.certificateAuthority").map(|own| self.credential(own)))
                .or(earlier.authority),
            service_range: (word("spec.cluster.cidr").map(|own| self.service_range(own)))
                .or(earlier.service_range),
            dns: self.kubelet_dns(document, start).map(|own| self.dns(own)).or(earlier.dns),
            ..earlier
        };
        self.found.joins.push(join);
        let sections =
            ["spec", "spec.cluster", "spec.kubelet", "spec.kubelet.config", "spec.kubelet.flags"];
        let hidden =
            sections.into_iter().filter_map(|path| at(document, path)).find_map(|section| {
                let is_scalar = section.members().is_empty() && section.items().is_empty();
                self.passage.gap_in(place_of(section, start)).filter(|_| is_scalar)
            });
        self.found.further_config = self.found.further_config.take().or(hidden);
    }

    /// A flag outranks the kubelet's configuration.
    fn kubelet_dns(&self, document: &Node, start: usize) -> Option<Word> {
        let flags = at(document, "spec.kubelet.flags").map(Node::items).unwrap_or_default();
        let flag = flags.iter().rev().find_map(|flag| {
            let place = self.passage.unquoted(place_of(flag, start));
            let is_dns = self.passage.at(place.clone()).starts_with(DNS_FLAG);
            self.scalar(place.start + DNS_FLAG.len()..place.end).filter(|_| is_dns)
        });
        flag.or_else(|| {
            let list = at(document, "spec.kubelet.config.clusterDNS")?;
            self.yaml_scalar(list.items().first().unwrap_or(list), start)
        })
    }

    fn yaml_scalar(&self, node: &Node, start: usize) -> Option<Word> {
        let place = place_of(node, start);
        match &node.content {
            Content::String(text) if self.passage.gap_in(place.clone()).is_none() => {
                let text = text.trim();
                (!text.is_empty()).then(|| Word { text: Ok(text.into()), place })
            }
            Content::String(_) | Content::Number(_) => self.scalar(place),
            _ => None,
        }
    }

    pub(super) fn cloud_config(&mut self, range: Range<usize>) {
        let documents = parse_yaml(&self.passage.parsable(range.clone()));
        let (Ok(documents), None) = (documents, self.passage.lone_gap_in(range.clone())) else {
            return self.lose_track(unfollowed("a cloud-config cannot be read in full"));
        };
        for document in &documents {
            if document.get("write_files").is_some() {
                self.note_side_effects(range.clone());
                self.found
                    .unfollowed
                    .get_or_insert_with(|| unfollowed("a cloud-config writes files"));
            }
            if PROVISIONERS.iter().any(|key| document.get(key).is_some()) {
                self.found
                    .unfollowed
                    .get_or_insert_with(|| unfollowed("a cloud-config hands over to another tool"));
            }
            let lists = ["bootcmd", "runcmd"].into_iter().filter_map(|key| document.get(key));
            let commands: Vec<_> = lists.flat_map(Node::items).collect();
            if commands.iter().all(|command| command.as_str().is_some()) {
                let places =
                    commands.iter().map(|own| self.passage.unquoted(place_of(own, range.start)));
                self.commands(&places.collect::<Vec<_>>());
            } else {
                self.lose_track(unfollowed("a cloud-config has a command that is not a string"));
            }
        }
    }
}
