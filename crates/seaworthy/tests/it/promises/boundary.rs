//! Nothing outside the named paths, their repository and the caches is read or written.

use std::os::unix::fs::symlink;

use rayon::prelude::*;
use seaworthy_loopback::Programs;

use crate::project::{Project, Run};

const PODS: &str = "10.177.0.0/24";
const CALL: &str = "module \"m\" { source = \"TO/module\" }";

/// A way for the input to lead to a file: the files and the links that it takes. `TO` is the way
/// from the repository to the folder that has the targets.
type Lure = (&'static [(&'static str, &'static str)], &'static [(&'static str, &'static str)]);

const LURES: [Lure; 22] = [
    (&[("a.tf", CALL)], &[]),
    (&[("a.tf", "module \"m\" { source = \"./link\" }")], &[("link", "TO/module")]),
    (&[("a.tf", "output \"o\" { value = file(\"TO/range\") }")], &[]),
    (&[("a.tf", "output \"o\" { value = file(\"link\") }")], &[("link", "TO/range")]),
    (&[("a.tf", "output \"o\" { value = filebase64(\"link/range\") }")], &[("link", "TO")]),
    (&[("a.tf", "output \"o\" { value = filesha256(abspath(\"TO/range\")) }")], &[]),
    (&[("a.tf", "output \"o\" { value = templatefile(\"TO/range\", {}) }")], &[]),
    (&[("a.tf", "output \"o\" { value = fileexists(\"TO/range\") }")], &[]),
    (&[("a.tf", "output \"o\" { value = fileset(\"link\", \"r*\") }")], &[("link", "TO")]),
    (&[("a.tf", "output \"o\" { value = fileset(\".\", \"TO/r*\") }")], &[]),
    (&[], &[("a.tf", "TO/outputs.tf")]),
    (&[], &[("terraform.tfvars", "TO/variables")]),
    (&[], &[("prod.tfvars", "TO/variables")]),
    (&[], &[("a.yaml", "TO/manifest")]),
    (&[], &[("seaworthy.toml", "TO/configuration")]),
    (&[("seaworthy.toml", "roots.\".\".environments.a.var_files = [\"TO/variables\"]")], &[]),
    (&[("seaworthy.toml", "charts = [{ chart = \"TO/chart\" }]")], &[]),
    (
        &[
            ("seaworthy.toml", "charts = [{ chart = \"c\", values = [\"TO/manifest\"] }]"),
            ("c/Chart.yaml", "name: c"),
        ],
        &[],
    ),
    (&[("c/Chart.yaml", "name: c")], &[("c/manifest", "../TO/manifest")]),
    (
        &[(
            "c/Chart.yaml",
            "{name: c, dependencies: [{name: d, repository: \"file://../TO/chart\"}]}",
        )],
        &[],
    ),
    (&[("k/kustomization.yaml", "resources: [link]")], &[("k/link", "../TO/base")]),
    (
        &[
            ("a.tf", "module \"m\" { source = \"acme/aks/azurerm\" }"),
            (
                ".terraform/modules/modules.json",
                r#"{"Modules": [{"Key": "m", "Dir": "TO/module"}]}"#,
            ),
        ],
        &[],
    ),
];

/// A repository `repo` with a cluster, in a folder that is none.
fn with_lure((files, links): Lure, way: &str) -> Project {
    let project = Project::empty();
    project.write("repo/.git/HEAD", "").write("repo/main.tf", cluster());
    for (file, content) in files {
        project.write(&format!("repo/{file}"), content.replace("TO", way));
    }
    for (link, target) in links {
        symlink(target.replace("TO", way), project.path().join("repo").join(link)).unwrap();
    }
    project
}

fn cluster() -> String {
    Project::from_base("small").read("infra/main.tf")
}

fn add_targets(project: &Project, folder: &str) {
    for (file, content) in [
        ("range", PODS.to_owned()),
        ("module/main.tf", cluster().replace("10.244.0.0/16", PODS)),
        ("outputs.tf", "output \"o\" { value = 1 }".into()),
        ("variables", format!("pods = \"{PODS}\"")),
        ("manifest", "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}}".into()),
        ("configuration", "[private]".into()),
        ("chart/Chart.yaml", "name: d".into()),
        ("base/kustomization.yaml", "resources: []".into()),
    ] {
        project.write(&format!("{folder}/{file}"), content);
    }
}

/// From above the repository, so that the working directory holds the targets too.
fn outputs(project: &Project, programs: &Programs) -> [String; 2] {
    [["check", "repo", "--verbose"], ["inspect", "repo", "--format=json"]].map(|arguments| {
        let run = Run::of(project.command(&arguments).env("PATH", programs.path()));
        format!("{} {}{}", run.status, run.stdout, run.stderr)
    })
}

/// The output tells of a target within the repository, and not even that one outside exists.
#[test]
fn no_lure_leads_out_of_the_repository() {
    let programs = Programs::with("helm", "exit 0");
    programs.add("kustomize", "exit 0");
    LURES.par_iter().for_each(|lure| {
        for (way, folder, is_read) in [("./.in", "repo/.in", true), ("../out", "out", false)] {
            let project = with_lure(*lure, way);
            let before = outputs(&project, &programs);
            add_targets(&project, folder);
            let after = outputs(&project, &programs);
            assert_eq!(before != after, is_read, "{lure:?} to {way}:\n{}\n{}", before[0], after[0]);
        }
    });
}

#[test]
fn kustomize_is_not_asked_about_a_file_outside() {
    let programs = Programs::with("kustomize", "echo 'it was run' >&2; exit 1");
    for (way, is_run) in [("./.in", true), ("../out", false)] {
        let lure: Lure = (
            &[(
                "k/kustomization.yaml",
                "{patches: [{path: ../TO/manifest}], commonAnnotations: {path: /metrics}}",
            )],
            &[],
        );
        let [report, _] = outputs(&with_lure(lure, way), &programs);
        assert_eq!(report.contains("it was run"), is_run, "{report}");
    }
}

#[test]
fn without_a_repository_only_terraform_under_the_working_directory_is_reached() {
    let reads = |file: &str, content: &str, link: Option<&str>| {
        let project = Project::empty();
        add_targets(&project, "out");
        project.write("root/main.tf", cluster()).write("root/a.tf", content);
        project.write("keys/range", PODS);
        link.inspect(|to| symlink(to, project.path().join(file)).unwrap());
        project.run(&["inspect", "root"]).stdout.contains(PODS)
    };
    assert!(reads("", &CALL.replace("TO", "../out"), None));
    let output = "output \"o\" { value = file(\"../keys/range\") }";
    assert!(!reads("", &format!("module \"m\" {{ source = \"../keys\" }}\n{output}"), None));
    assert!(!reads("root/b.tf", output, Some("../keys/range")));
}

#[test]
fn a_link_to_a_folder_is_not_searched() {
    let project = with_lure((&[], &[("link", "TO/module")]), "../out");
    add_targets(&project, "out");
    assert_eq!(project.run(&["check", "repo"]).status, 0);
}

#[test]
fn a_fix_is_written_through_no_link_that_leaves_the_repository() {
    for (folder, is_fixed) in [("repo/.in", true), ("out", false), ("cache", false)] {
        let project =
            with_lure((&[], &[("terraform.tfvars", "TO/variables")]), &format!("../{folder}"));
        add_targets(&project, folder);
        let before = project.contents();
        project.run(&["check", "repo", "--module-cache", "cache", "--fix", "--unsafe-fixes"]);
        assert_eq!(project.contents() != before, is_fixed, "{folder}");
    }
}
