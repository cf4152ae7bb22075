//! Remote modules: installed, cached, missing and downloaded.

use serde_json::Value;

use crate::case::text;
use crate::project::{Project, Run};

const CALL: &str = "module \"aks\" {\n  source  = \"acme/aks/azurerm\"\n  version = \"~> 1.0\"\n  pods    = \"10.244.0.0/24\"\n}\n";

fn module(nodes: u32) -> String {
    Project::from_base("small")
        .read("infra/main.tf")
        .replace("default = 3", &format!("default = {nodes}"))
}

fn calling(call: &str) -> Project {
    let project = Project::empty();
    project.write("root/main.tf", call);
    project
}

fn check(project: &Project) -> Value {
    project.run(&["check", "root", "--module-cache", "cache", "--format", "json"]).json()
}

fn sum(report: &Value) -> &str {
    text(&report["findings"][0]["notes"][0])
}

#[test]
fn a_missing_module_is_one_line_with_its_cure() {
    let run = calling(CALL).run(&["check"]);
    let line = "problem: root/main.tf:1:1: module acme/aks/azurerm (~> 1.0) is not installed, and may hold a cluster; run `seaworthy check --get-modules`";
    assert!(run.status == 3 && run.stdout.starts_with(line), "{}", run.stdout);
}

#[test]
fn the_highest_cached_version_that_fits_is_used_unless_one_is_installed() {
    let project = calling(CALL);
    for (version, nodes) in [("1.2.0", 2), ("1.10.0", 10), ("2.0.0", 20)] {
        project.write(&format!("cache/acme/aks/azurerm/{version}/main.tf"), module(nodes));
    }
    assert_eq!(sum(&check(&project)), "10 nodes x 1 = 10");
    project.write("root/.terraform/modules/aks/main.tf", module(5)).write(
        "root/.terraform/modules/modules.json",
        r#"{"Modules": [{"Key": "aks", "Source": "acme/aks/azurerm", "Version": "1.5.0", "Dir": ".terraform/modules/aks"}]}"#,
    );
    assert_eq!(sum(&check(&project)), "5 nodes x 1 = 5");
}

#[test]
fn a_finding_points_at_the_callers_argument_and_shows_the_way_in() {
    let project = calling(
        "module \"aks\" {\n  source = \"git::https://me:hunter2@example.com/acme/all.git//aks?ref=fix/a\"\n  pods   = \"10.244.0.0/24\"\n}\n",
    );
    assert!(!project.run(&["check", "root"]).stdout.contains("hunter2"));
    project.write("cache/git/example.com/acme/all/fix%2Fa/aks/main.tf", module(3));
    let finding = &check(&project)["findings"][0];
    let place = |location: &Value| format!("{}:{}", text(&location["file"]), location["line"]);
    assert_eq!(place(&finding["location"]), "root/main.tf:3");
    assert_eq!(place(&finding["related"][0]), "root/main.tf:1");
    assert_eq!(
        place(&finding["related"][1]),
        "cache/git/example.com/acme/all/fix%2Fa/aks/main.tf:25"
    );
    assert!(!project.run(&["check", "root", "--module-cache", "cache"]).stdout.contains("hunter2"));
}

#[test]
fn a_downloaded_modules_default_is_told_at_the_call() {
    let project = calling(&CALL.replace("pods    = \"10.244.0.0/24\"", "nodes   = 300"));
    project.write("cache/acme/aks/azurerm/1.0.0/main.tf", module(3));
    let finding = &check(&project)["findings"][0];
    assert_eq!(finding["location"]["file"], "root/main.tf");
    assert!(finding["notes"].to_string().contains("the default of the module"));
}

/// A stand-in for Terraform; `cargo xtask conformance` downloads through the real one.
#[cfg(unix)]
#[test]
fn downloads_go_to_the_cache_and_leave_the_root_alone() {
    use std::os::unix::fs::PermissionsExt;

    let project = calling(CALL);
    let manifest = r#"{"Modules": [{"Key": "wanted", "Version": "1.4.0", "Dir": ".terraform/modules/wanted"}]}"#;
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = get ] || exit 0\nmkdir -p .terraform/modules/wanted/.git\ncat > .terraform/modules/wanted/main.tf <<'END'\n{}\nEND\necho '{manifest}' > .terraform/modules/modules.json\n",
        module(4)
    );
    project.write("bin/terraform", script);
    std::fs::set_permissions(
        project.path().join("bin/terraform"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let path = format!("{}:/usr/bin:/bin", project.path().join("bin").display());
    let arguments =
        ["check", "root", "--get-modules", "--module-cache", "cache", "--format", "json"];
    let run = Run::of(project.command(&arguments).env("PATH", path));

    assert_eq!(sum(&run.json()), "4 nodes x 1 = 4");
    assert_eq!(run.stderr, "getting module acme/aks/azurerm (~> 1.0) (1 of 1)\n");
    let entries = |folder| project.path().join(folder).read_dir().unwrap().count();
    assert_eq!(["root", "cache", "cache/acme/aks/azurerm/1.4.0"].map(entries), [1, 1, 1]);
}

#[test]
fn downloading_without_terraform_says_so() {
    let project = calling(CALL);
    let run = Run::of(project.command(&["check", "--get-modules"]).env("PATH", project.path()));
    assert_eq!(
        (run.status, run.stderr.as_str()),
        (2, "error: --get-modules needs terraform or tofu on the PATH\n")
    );
}
