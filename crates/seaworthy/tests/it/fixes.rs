//! `check --fix` and `--diff`. What each fix writes is in `cases/fixes.toml`.

use std::fs;

use crate::project::Project;

const UNSAFE: [&str; 3] = ["check", "--fix", "--unsafe-fixes"];

fn without_hostnames() -> Project {
    let project = Project::from_base("eks");
    project.replace("network.tf", "  enable_dns_hostnames = true\n", "");
    project
}

fn with_a_tight_budget() -> Project {
    let project = Project::from_base("aks");
    project.replace("workloads/orders.yaml", "minAvailable: 2", "minAvailable: 3");
    project
}

#[test]
fn a_safe_fix_needs_only_the_flag_and_restores_the_file() {
    let healthy = Project::from_base("eks").read("network.tf");
    let (wide, narrow) =
        (["cidr_block           =", "support   ="], ["cidr_block         =", "support ="]);
    let project = without_hostnames();
    project.replace("network.tf", wide[0], narrow[0]).replace("network.tf", wide[1], narrow[1]);
    let fix = &project.run(&["check", "--format", "json"]).json()["findings"][0]["fix"];
    assert_eq!(fix["safe"], true, "{fix}");
    let run = project.run(&["check", "--fix"]);
    assert_eq!((run.status, project.read("network.tf")), (0, healthy));
    assert!(
        run.stderr.starts_with("fixed api-unreachable of aws_eks_cluster.main"),
        "{}",
        run.stderr
    );
}

#[test]
fn an_unsafe_fix_is_withheld_and_says_why() {
    let project = with_a_tight_budget();
    let run = project.run(&["check", "--fix"]);
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains("it lets a drain take a pod"), "{}", run.stdout);
    assert!(run.stderr.contains("1 more finding may be fixed with --unsafe-fixes"));
    assert!(project.read("workloads/orders.yaml").contains("minAvailable: 3"));
}

#[test]
fn a_fix_that_reaches_a_healthy_environment_is_unsafe() {
    let project = Project::from_base("eks");
    project.replace(
        "network.tf",
        "enable_dns_hostnames = true",
        "enable_dns_hostnames = var.names",
    );
    project.write("names.tf", "variable \"names\" {\n  default = false\n}\n");
    project.write("prod.tfvars", "name = \"a\"\n").write("dev.tfvars", "names = true\n");
    let run = project.run(&["check", "--fix"]);
    assert!(run.stdout.contains("it may change other environments too"), "{}", run.stdout);
    assert!(project.read("names.tf").contains("false"));

    project.write("prod.tfvars", "names = false # why not\n");
    assert_eq!(project.run(&["check", "--fix"]).status, 0);
    assert_eq!(project.read("prod.tfvars"), "names = true # why not\n");
}

#[test]
fn a_fix_that_leads_to_another_finding_is_dropped() {
    let project = Project::from_base("eks");
    project.replace("terraform.tfvars", "172.20.0.0/16", "10.60.128.0/20");
    project.replace(
        "cluster.tf",
        "cidrhost(var.service_cidr, 10)",
        "cidrhost(\"10.60.128.0/20\", 10)",
    );
    let before = project.read("terraform.tfvars");
    let run = project.run(&UNSAFE);
    assert!(run.stderr.contains("it would lead to cluster-dns-mismatch"), "{}", run.stderr);
    assert_eq!((run.status, project.read("terraform.tfvars")), (1, before));
    assert!(!run.stdout.contains("= fix"), "{}", run.stdout);
}

#[test]
fn a_fix_that_leaves_its_check_undecided_is_kept_only_for_an_older_reason() {
    let project = without_hostnames();
    project.write("port.tf", "variable \"port\" {}\n").replace(
        "firewall.tf",
        "= 443",
        "= var.port",
    );
    let run = project.run(&["check", "--fix"]);
    let why = "but the check would be undecided: var.port has no value";
    assert!(run.status == 1 && run.stderr.contains(why), "{}", run.stderr);
    assert!(!project.read("network.tf").contains("enable_dns_hostnames"));

    // The same reason now leaves another check undecided before any fix is tried.
    project.replace("firewall.tf", "kubelet = 10250", "kubelet = var.port");
    let run = project.run(&["check", "--fix", "--verbose"]);
    let doubt = "api-unreachable of aws_eks_cluster.main in . (default): var.port has no value";
    assert!(run.status == 0 && run.stdout.contains(doubt), "{}{}", run.stderr, run.stdout);
    assert!(project.read("network.tf").contains("enable_dns_hostnames = true"));
}

#[test]
fn the_encoding_and_the_line_ends_stay() {
    let utf16 = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}# 東京\n{text}").replace('\n', "\r\n");
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let (plain, windows) = (Project::from_base("eks"), Project::from_base("eks"));
    plain.replace("firewall.tf", "kubelet = 10250, ", "");
    windows.write("firewall.tf", utf16(&plain.read("firewall.tf")));
    assert_eq!([&plain, &windows].map(|project| project.run(&UNSAFE).status), [0, 0]);
    let written = fs::read(windows.path().join("firewall.tf")).unwrap();
    assert_eq!(written, utf16(&plain.read("firewall.tf")));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = without_hostnames();
    let (link, real) = (project.path().join("network.tf"), project.path().join("network.shared"));
    fs::rename(&link, &real).unwrap();
    symlink("network.shared", &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(project.run(&["check", "--fix"]).status, 0);
    assert!(link.is_symlink() && project.read("network.shared").contains("enable_dns_hostnames"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_diff_writes_nothing_and_shows_no_secret() {
    let project = Project::from_base("aks");
    let values = "service_cidr = \"172.30.0.0/16\"\nwindows_password = \"hunter2\"\n";
    project.write("terraform.tfvars", values);
    let run = project.run(&["check", "--diff", "--unsafe-fixes"]);
    let diff = "--- a/terraform.tfvars\n+++ b/terraform.tfvars\n@@ -1,2 +1,2 @@\n\
        -service_cidr = \"172.30.0.0/16\"\n+service_cidr = \"172.16.0.0/16\"\n \
        windows_password = [redacted]\n";
    assert_eq!((run.status, run.stdout.as_str()), (1, diff));
    assert_eq!(project.read("terraform.tfvars"), values);
    let safe_only = project.run(&["check", "--diff"]);
    assert_eq!((safe_only.status, safe_only.stdout.as_str()), (0, ""));
}

#[test]
fn an_ignored_finding_is_not_fixed() {
    let project = with_a_tight_budget();
    project.run(&[&UNSAFE[..], &["--ignore", "drain-blocked"]].concat());
    assert!(project.read("workloads/orders.yaml").contains("minAvailable: 3"));
}

#[test]
fn a_downloaded_module_is_never_edited() {
    let project = Project::empty();
    let (module, folder) = (without_hostnames(), ".cache/seaworthy/modules/acme/cluster/aws/1.0.0");
    for file in
        fs::read_dir(module.path()).unwrap().map(Result::unwrap).filter(|own| own.path().is_file())
    {
        project.write(
            &format!("{folder}/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
    let inputs = module.read("terraform.tfvars");
    project.write(
        "main.tf",
        format!("module \"it\" {{\n  source = \"acme/cluster/aws\"\n{inputs}}}\n"),
    );
    let run = project.run(&UNSAFE);
    assert!(run.status == 1 && run.stdout.contains("api-unreachable"), "{}", run.stdout);
    assert_eq!(project.read(&format!("{folder}/network.tf")), module.read("network.tf"));
}

#[test]
fn a_value_that_other_settings_take_too_is_unsafe_to_change() {
    let project = Project::from_base("eks");
    project.replace("network.tf", "hostnames = true", "hostnames = local.names");
    project.write("flag.tf", "variable \"is_prod\" {}\nlocals {\n  names = var.is_prod\n}\n");
    project.write("flag.auto.tfvars", "is_prod = false\n");
    assert_eq!(project.run(&["check", "--diff"]).status, 1);
    project
        .write("more.tf", "resource \"aws_s3_bucket\" \"a\" {\n  force_destroy = local.names\n}\n");
    let run = project.run(&["check", "--fix"]);
    assert!(run.stdout.contains("other settings that take the same value"), "{}", run.stdout);
    assert_eq!(project.read("flag.auto.tfvars"), "is_prod = false\n");
}

#[cfg(unix)]
#[test]
fn a_file_that_another_root_links_to_is_unsafe_to_change() {
    let project = Project::empty();
    for root in ["dev", "prod"] {
        without_hostnames().copy_to(&project.path().join(root));
    }
    project.replace("prod/cluster.tf", "    endpoint_private_access = true\n", "");
    project.replace("prod/cluster.tf", "var.office_cidrs", "[\"0.0.0.0/0\"]");
    let log = project.run(&["check", "--diff"]).stderr;
    assert!(log.starts_with("would fix api-unreachable of aws_eks_cluster.main in dev"), "{log}");
    let link = project.path().join("prod/network.tf");
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("../dev/network.tf", link).unwrap();
    let run = project.run(&["check", "--fix"]);
    assert!(run.stdout.contains("it may change other environments too"), "{}", run.stdout);
}

#[test]
fn a_fix_leaves_no_ignored_finding_in_its_wake() {
    let project = Project::from_base("aks");
    project.replace("variables.tf", "172.21.0.0/16", "172.30.0.0/16");
    project.replace("cluster.tf", "cidrhost(var.service_cidr, 10)", "\"172.30.0.10\"");
    project.run(&[&UNSAFE[..], &["--ignore", "dns-address-invalid"]].concat());
    assert!(project.read("cluster.tf").contains("172.16.0.10"));
}

#[test]
fn a_fix_may_leave_an_ignore_unused() {
    let project = Project::from_base("eks");
    project.replace("network.tf", "hostnames = true", "hostnames = false");
    project.write("a.tfvars", "name = \"a\"\n").write("b.tfvars", "name = \"b\"\n");
    project
        .write("seaworthy.toml", "[[ignore]]\nenvironments = ['b']\nrules = ['api-unreachable']\n");
    let run = project.run(&UNSAFE);
    assert!(run.status == 0 && run.stdout.contains("is unused"), "{}", run.stderr);
}

#[test]
fn what_terraform_has_downloaded_is_not_edited_even_by_name() {
    let (project, folder) = (Project::empty(), ".terraform/modules/cluster");
    without_hostnames().copy_to(&project.path().join(folder));
    let before = project.contents();
    assert_eq!(project.run(&[&UNSAFE[..], &[folder]].concat()).status, 1);
    assert_eq!(project.contents(), before);
}

#[test]
fn a_rule_for_the_group_of_a_downloaded_module_goes_through_its_outputs() {
    let (project, module) = (Project::empty(), Project::from_base("eks"));
    module.replace("firewall.tf", "kubelet = 10250, ", "");
    for file in ["firewall.tf", "cluster.tf"] {
        for (old, new) in [("control_plane", "cluster"), ("nodes", "node")] {
            let text =
                module.read(file).replace(&format!("group.{old}."), &format!("group.{new}[0]."));
            let header = format!("group\" \"{new}\" {{\n  count = 1");
            module.write(file, text.replace(&format!("group\" \"{old}\" {{"), &header));
        }
    }
    let outputs = ["cluster", "node"].map(|name| {
        format!("output \"{name}_security_group_id\" {{\n  value = aws_security_group.{name}[0].id\n}}\n")
    });
    module.write("outputs.tf", outputs.concat());
    module.copy_to(
        &project.path().join(".cache/seaworthy/modules/terraform-aws-modules/eks/aws/21.0.0"),
    );
    let (source, inputs) = ("terraform-aws-modules/eks/aws", module.read("terraform.tfvars"));
    project.write("main.tf", format!("module \"eks\" {{\n  source = \"{source}\"\n{inputs}}}\n"));
    let run = project.run(&UNSAFE);
    assert_eq!(run.status, 0, "{}{}", run.stderr, run.stdout);
    let ends = "= module.eks.node_security_group_id\n  \
        referenced_security_group_id = module.eks.cluster_security_group_id\n";
    assert!(project.read("main.tf").contains(ends), "{}", project.read("main.tf"));
}

const KUBENET: &str = r#"
variable "subnet" {}
resource "azurerm_kubernetes_cluster" "shop" {
  name                    = "shop"
  node_os_upgrade_channel = "None"
  default_node_pool {
    name           = "system"
    node_count     = 1
    vnet_subnet_id = var.subnet
  }
  network_profile {
    network_plugin = "kubenet"
  }
}
output "name" {
  value = azurerm_kubernetes_cluster.shop.name
}
"#;

const ROUTED: &str = r#"
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = "shop"
  virtual_network_name = "shop"
  address_prefixes     = ["10.9.0.0/24"]
}
resource "azurerm_route_table" "nodes" {
  name                = "nodes"
  resource_group_name = "shop"
}
resource "azurerm_subnet_route_table_association" "nodes" {
  subnet_id      = azurerm_subnet.nodes.id
  route_table_id = azurerm_route_table.nodes.id
}
module "aks" {
  source = "./aks"
  subnet = azurerm_subnet.nodes.id
  depends_on = [
    azurerm_subnet.nodes # first
  ]
}
"#;

#[test]
fn the_call_of_a_module_is_made_to_wait_unless_that_is_a_cycle() {
    let project = Project::empty();
    project.write("aks/main.tf", KUBENET).write("main.tf", ROUTED);
    let log = project.run(&UNSAFE).stderr;
    assert!(log.contains("(unsafe: it delays the data sources of a module"), "{log}");
    let list = "nodes, # first\n    azurerm_subnet_route_table_association.nodes,\n  ]";
    assert!(project.read("main.tf").contains(list), "{}", project.read("main.tf"));

    let tagged = "  tags = { cluster = module.aks.name }\n}\nresource \"azurerm_subnet_route";
    let cyclic = ROUTED.replace("}\nresource \"azurerm_subnet_route", tagged);
    let run = project.write("main.tf", &cyclic).run(&UNSAFE);
    assert!(run.stdout.contains("created-too-early"), "{}", run.stdout);
    assert_eq!(project.read("main.tf"), cyclic);
}
