//! A repository of many cluster roots, on two shared modules and ten shared networks.
//!
//! Half are AKS, and find their subnet by name. Half are EKS, and read their network's state.

use std::fs;
use std::path::Path;

use anyhow::Result;

pub(super) const ENVIRONMENTS: [&str; 3] = ["dev", "staging", "prod"];
const NETWORKS_PER_CLOUD: usize = 5;

struct Cloud {
    name: &'static str,
    module: &'static str,
    network: &'static str,
    cluster: &'static str,
}

const CLOUDS: [Cloud; 2] = [
    Cloud {
        name: "azure",
        module: include_str!("azure/module.tf.in"),
        network: include_str!("azure/network.tf.in"),
        cluster: include_str!("azure/cluster.tf.in"),
    },
    Cloud {
        name: "aws",
        module: include_str!("aws/module.tf.in"),
        network: include_str!("aws/network.tf.in"),
        cluster: include_str!("aws/cluster.tf.in"),
    },
];

pub(super) fn write(top: &Path, roots: usize) -> Result<()> {
    let per_network = roots / CLOUDS.len() / NETWORKS_PER_CLOUD;
    fs::create_dir_all(top.join(".git"))?;
    for cloud in &CLOUDS {
        put(&top.join("modules").join(cloud.name).join("main.tf"), cloud.module)?;
        for number in 0..NETWORKS_PER_CLOUD {
            let network = format!("{}-{number}", cloud.name);
            let teams: Vec<_> = (0..per_network).map(|team| format!("{network}-{team}")).collect();
            let text = cloud.network.replace("TEAMS", &serde_json::to_string(&teams)?);
            root(&top.join("networks").join(&network), &text.replace("NETWORK", &network), |at| {
                format!("range = \"10.{}.0.0/16\"", number * ENVIRONMENTS.len() + at)
            })?;
            for team in &teams {
                let text = cloud.cluster.replace("NETWORK", &network).replace("TEAM", team);
                root(&top.join("clusters").join(team), &text, |at| format!("nodes = {}", at + 2))?;
            }
        }
    }
    Ok(())
}

fn root(folder: &Path, text: &str, setting: impl Fn(usize) -> String) -> Result<()> {
    put(&folder.join("main.tf"), text)?;
    ENVIRONMENTS.iter().enumerate().try_for_each(|(at, name)| {
        let variables = format!("environment = \"{name}\"\n{}\n", setting(at));
        put(&folder.join(format!("environments/{name}.tfvars")), &variables)
    })
}

fn put(path: &Path, text: &str) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, text)?)
}
