//! `seaworthy inspect`: the model, and the Terraform that it was read from.

pub(crate) mod budgets;
mod facts;
pub(crate) mod flows;
mod identities;
mod model;
mod nodes;
mod outline;

use seaworthy_model::{DeploymentId, Report};
use seaworthy_source::Sources;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::text::{self, Detail};
use crate::{JSON_VERSION, layout, pretty};

/// One root in one environment, evaluated in full.
#[derive(Debug)]
pub struct Root {
    pub deployment: DeploymentId,
    pub resources: Vec<Resource>,
    pub outputs: Map<String, Value>,
}

#[derive(Debug, Serialize)]
pub struct Resource {
    pub address: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub values: Value,
    /// Why it may not exist, or may be more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncertain: Option<String>,
}

pub fn json(sources: &Sources, report: &Report, roots: &[Root]) -> String {
    let roots = roots.iter().map(|root| {
        let deployment = &report.estate[root.deployment];
        json!({
            "path": deployment.root,
            "environment": deployment.environment,
            "variable_files": deployment.variable_files,
            "workspace": deployment.workspace,
            "providers": deployment.providers.iter().map(|(name, major)| ((*name).to_owned(), json!(major))).collect::<Map<_, _>>(),
            "assumptions": deployment.assumptions,
            "resources": root.resources,
            "outputs": root.outputs,
        })
    });
    pretty(&json!({
        "version": JSON_VERSION,
        "clusters": model::clusters(report),
        "roots": roots.collect::<Vec<_>>(),
        "problems": crate::problems::of(sources, report),
    }))
}

pub fn text(sources: &Sources, report: &Report, roots: &[Root]) -> String {
    let mut paragraphs: Vec<_> = model::clusters(report).into_iter().map(cluster_outline).collect();
    for root in roots {
        let deployment = &report.estate[root.deployment];
        let mut lines =
            vec![format!("root {} in environment {}", deployment.root, deployment.environment)];
        lines.extend(deployment.variable_files.iter().map(|file| format!("  with {file}")));
        lines.extend(
            deployment.assumptions.iter().map(|assumption| format!("  assumed: {assumption}")),
        );
        for resource in &root.resources {
            let doubt = resource
                .uncertain
                .as_ref()
                .map(|why| format!(" (may not exist: {why})"))
                .unwrap_or_default();
            outline::write(
                &mut lines,
                1,
                &format!("{}{doubt}", resource.address),
                &resource.values,
            );
        }
        for (name, value) in &root.outputs {
            outline::write(&mut lines, 1, &format!("output {name}"), value);
        }
        paragraphs.push(lines);
    }
    if paragraphs.is_empty() {
        paragraphs
            .push(vec!["Nothing to inspect: no Terraform root and no cluster was found.".into()]);
    }
    paragraphs.push(text::problems(sources, report, Detail::Full));
    layout::paragraphs(paragraphs)
}

fn cluster_outline(mut cluster: Value) -> Vec<String> {
    let rows = cluster.as_object_mut().and_then(|members| members.shift_remove("flows"));
    let mut lines = outline::titled("cluster", &cluster);
    lines.extend(flows::table(rows.as_ref().and_then(Value::as_array).map_or(&[], Vec::as_slice)));
    lines
}
