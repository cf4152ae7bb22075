//! Workspaces as environments.

use seaworthy_terraform::RootSettings;

use super::environments::Sketch;
use super::{Planner, Root, Traits};

impl<'a> Planner<'a> {
    /// Gives each environment its workspace. One without a name becomes one for each workspace
    /// that the root expects.
    pub(super) fn with_workspaces(
        &self,
        root: &Root,
        mut sketches: Vec<Sketch<'a>>,
    ) -> Vec<Sketch<'a>> {
        let probed = sketches.first().filter(|_| root.traits.has(Traits::WORKSPACE));
        let settings =
            probed.map(|first| RootSettings { workspace: None, ..self.settings(root, first) });
        let expected = settings
            .map(|settings| self.probe(root, settings).expected_workspaces())
            .unwrap_or_default();
        // A root that knows other names, and holds no cluster itself, keeps its own workspaces.
        let applies = |name: &&String| {
            root.checked
                && (expected.is_empty()
                    || expected.contains(name)
                    || root.traits.has(Traits::CLUSTER)
                    || self.survey.roots.len() == 1)
        };
        let chosen = self.request.workspace.as_ref().filter(applies);
        let unnamed = sketches
            .iter()
            .position(|sketch| sketch.name.is_none())
            .filter(|_| root.traits.has(Traits::WORKSPACE))
            .map(|at| sketches.remove(at));
        let names = chosen.map_or(&expected[..], std::slice::from_ref);
        match unnamed {
            Some(base) if names.is_empty() => sketches.push(base),
            Some(base) => sketches.extend(
                names.iter().map(|name| Sketch { name: Some(name.clone()), ..base.clone() }),
            ),
            // Workspaces that the configuration does not mention are still environments.
            None if sketches
                .iter()
                .all(|sketch| sketch.configured.is_some() && sketch.files.is_empty()) =>
            {
                let taken = |name: &String| {
                    sketches
                        .iter()
                        .any(|own| own.workspace.as_ref().or(own.name.as_ref()) == Some(name))
                };
                let further: Vec<_> = names
                    .iter()
                    .filter(|name| !taken(name))
                    .map(|name| Sketch { name: Some(name.clone()), ..Sketch::default() })
                    .collect();
                sketches.extend(further);
            }
            None => {}
        }
        for sketch in &mut sketches {
            let same_name = sketch.name.clone().filter(|name| expected.contains(name));
            sketch.workspace = chosen.cloned().or(sketch.workspace.take()).or(same_name);
        }
        sketches
    }
}
