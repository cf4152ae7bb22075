//! The same bytes come out for any number of threads.

use rayon::prelude::*;

use super::FORMATS;
use crate::project::{Project, Run, cases_folder};

/// Roots that look one another up, of every kind of input, with findings, gaps and problems.
fn monorepo() -> Project {
    let project = Project::empty();
    for base in ["aks", "apimodel", "azapi", "eks", "eks-saved", "eksctl", "groups", "platform"] {
        project.copy_from(&cases_folder().join("bases").join(base), base);
    }
    project.copy_from(&cases_folder().join("bases/small/infra"), "modules/cluster");
    for team in 0..6 {
        let call = format!(
            "module \"a\" {{\n  source = \"../modules/cluster\"\n  pods = \"10.{team}.0.0/24\"\n  nodes = var.undeclared\n}}\n"
        );
        project.write(&format!("team{team}/main.tf"), call);
        project.write(&format!("aks/workloads/{team}.yaml"), "apiVersion: v1\nkind: [");
    }
    project
        .replace("aks/network.tf", ", 7, 0)", ", 9, 0)")
        .replace("aks/workloads/orders.yaml", "Escalation: false", "Escalation: true")
        .write("seaworthy.toml", "roots.aks.workloads = [\"aks/workloads\"]");
    project
}

#[test]
fn no_output_depends_on_the_number_of_threads() {
    let project = monorepo();
    let mut commands =
        FORMATS.map(|format| ["check", "--verbose", "--format", format].to_vec()).to_vec();
    commands.extend([
        vec!["inspect", "--format", "json"],
        vec!["upgrade", "calendar", "--format", "json"],
    ]);
    commands.par_iter().for_each(|arguments| {
        let [one, several @ ..] = ["1", "2", "7"].map(|threads| {
            let run = Run::of(project.command(arguments).env("RAYON_NUM_THREADS", threads));
            (run.status, run.stdout, run.stderr)
        });
        assert!(one.0 < 2 && one.1.len() > 1000, "{arguments:?}: {one:?}");
        assert!(several.iter().all(|other| *other == one), "{arguments:?}");
    });
}
