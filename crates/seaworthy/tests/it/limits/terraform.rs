use std::fmt::Write;

use super::{CLUSTER, Excess, assert_all_refused, assert_refused, capped, healthy, steady_report};
use crate::case::items;
use crate::project::Project;

const SIZE: &str = "The size of a value";
const STEPS: &str = "Evaluation of a root";
const INSTANCES: &str = "Instances in a root";
const KEYS: &str = "Keys of objects, in one file";
const NESTING: &str = "Nesting in Terraform's syntax";

const LARGE: &str = r#"
variable "unset" {}
locals {
  text = indent(4000000, "\n")
  list = flatten([for n in range(10) : range(1000)])
}
"#;

pub(super) const EXCESSES: &[Excess] = &[
    ("A file or template in Terraform's syntax", |own| _ = own.write("a.tf", " ".repeat(5 << 20))),
    (NESTING, |own| pods(own, &"(".repeat(100_000), "")),
    (NESTING, |own| pods(own, &format!("[1]{}", "[*]".repeat(20_000)), "")),
    ("An expression", |own| pods(own, &format!("1{}", " + 1".repeat(200_000)), "")),
    (KEYS, |own| pods(own, &object(200_000, "k@ = []\n"), "")),
    (KEYS, |own| pods(own, &object(20_000, "\"k@\" : true ? 1 : 2,"), "")),
    (KEYS, |own| pods(own, &object(20_000, "true ? @ : 0 : 1,"), "")),
    (KEYS, |own| pods(own, &object(2000, &format!("[{}@] = 1,", "1,".repeat(200))), "")),
    (KEYS, |own| pods(own, &object(300, &format!("[{}, @] = 1,", object(250, "k@=1,"))), "")),
    (KEYS, |own| pods(own, &format!("<<E\n${{{}}}\nE", object(20_000, "k@ = 1,")), "")),
    (KEYS, |own| {
        let template = format!("${{{}}}", object(20_000, "k@ = 1,"));
        own.write("a.tf.json", serde_json::json!({ "locals": { "a": template } }).to_string());
    }),
    ("Keys that an object repeats, in one file", |own| {
        pods(own, &format!("{{{}}}", "a=1,".repeat(300)), "");
    }),
    (SIZE, |own| pods(own, "local.l30", &chain(30, r#""${@}${@}""#))),
    (SIZE, |own| pods(own, "setproduct(range(1000), range(1000), range(1000))", "")),
    (SIZE, |own| pods(own.write("a", "1,".repeat(1 << 20)), r#"jsondecode(file("a"))"#, "")),
    ("The depth of a value", |own| pods(own, "one(flatten(local.l300))", &chain(300, "[@]"))),
    ("The depth of a value", |own| {
        pods(own, "one(local.l300)", &chain(300, "slice(tolist([@]), 0, 0)"));
    }),
    ("The depth of a value", |own| pods(own, "jsonencode(x.r300)", &resources(300))),
    ("A number", |own| pods(own, "local.l30", &chain(30, "@ * @").replace("\"ab\"", "3"))),
    ("`range`", |own| pods(own, "range(5000)", "")),
    ("Templates within templates", |own| {
        pods(own.write("a", r#"${templatefile("a", {})}"#), r#"templatefile("a", {})"#, "");
    }),
    ("Modules within modules", |own| modules(own, 40, r#"module "a" { source = "@" }"#)),
    (INSTANCES, |own| _ = own.write("a.tf", r#"resource "azurerm_subnet" "a" { count = 1e12 }"#)),
    (INSTANCES, |own| modules(own, 4, "module \"a\" {\nsource = \"@\"\ncount = 9000\n}")),
    ("Clusters, pools, policy assignments or parts of networks", |own| {
        own.write("a.tf", r#"resource "azurerm_subnet" "a" { count = 2501 }"#);
    }),
    (STEPS, |own| repeatedly(own, r#""${local.text}x" == """#)),
    (STEPS, |own| repeatedly(own, "length(local.text)")),
    (STEPS, |own| repeatedly(own, "local.text == local.text")),
    (STEPS, |own| pods(own, &format!("join(\"\"{})", ", local.list".repeat(2000)), LARGE)),
    (STEPS, |own| {
        let subnets = "resource \"azurerm_subnet\" \"a\" {\ncount = 100\nname = local.text\n}";
        own.write("a.tf", format!("{LARGE}{subnets}"));
    }),
    (STEPS, |own| {
        let arguments = numbered(20_000, "a@ = 1\n");
        own.write(
            "a.tf",
            format!("module \"a\" {{\nsource = \"a/b/c\"\ncount = 9000\n{arguments}}}"),
        );
    }),
    ("The same, once a root has passed a limit", doubling_in_each_environment),
    ("User data", |own| {
        own.copy_from(&crate::project::cases_folder().join("bases/eks"), "eks");
        own.write("eks/node.tftpl", format!("#!/bin/bash\n{}", "#".repeat(300 << 10)));
    }),
];

/// Has the cluster's pod range depend on an expression.
fn pods(project: &Project, expression: &str, declarations: &str) {
    project.write("main.tf", CLUSTER.replace("\"10.244.0.0/16\"", "local.pods"));
    project.write("pods.tf", format!("{declarations}\nlocals {{\npods = {expression}\n}}\n"));
}

/// The text so many times, with its number for each `@`.
fn numbered(count: usize, text: &str) -> String {
    (0..count).map(|at| text.replace('@', &at.to_string())).collect()
}

fn object(keys: usize, item: &str) -> String {
    format!("{{{}}}", numbered(keys, item))
}

fn doubling_in_each_environment(project: &Project) {
    let declarations = chain(30, r#""${@}${@}""#).replace("\"ab\"", "var.seed");
    pods(project, "local.l30", &format!("variable \"seed\" {{}}\n{declarations}"));
    for at in 10..30 {
        project.write(&format!("environments/e{at}.tfvars"), "seed = \"ab\"");
    }
}

fn repeatedly(project: &Project, expression: &str) {
    pods(project, &format!("[for n in local.list : {expression}]"), LARGE);
}

/// Locals up to `l{length}`, in each of which `@` is the one before.
fn chain(length: usize, link: &str) -> String {
    let mut text = "locals {\nl0 = \"ab\"\n".to_owned();
    for at in 0..length {
        writeln!(text, "l{} = {}", at + 1, link.replace('@', &format!("local.l{at}"))).unwrap();
    }
    text + "}"
}

/// Resources up to `x.r{length}`, each of which holds the one before.
fn resources(length: usize) -> String {
    let mut text = "resource \"x\" \"r0\" {}\n".to_owned();
    for at in 0..length {
        writeln!(text, "resource \"x\" \"r{}\" {{ a = x.r{at} }}", at + 1).unwrap();
    }
    text
}

/// Modules in each of which `@` is the next.
fn modules(project: &Project, depth: usize, body: &str) {
    project.write("a.tf", body.replace('@', "./m0"));
    for at in 0..depth {
        project.write(&format!("m{at}/main.tf"), body.replace('@', &format!("../m{}", at + 1)));
    }
    project.write(&format!("m{depth}/main.tf"), "");
}

#[test]
fn terraform_past_a_limit_is_refused() {
    assert_all_refused(EXCESSES);
}

#[test]
fn a_usual_root_is_checked_after_one_that_passed_a_limit() {
    let project = healthy();
    doubling_in_each_environment(&project);
    project.write("later/main.tf", CLUSTER.replace("10.244.0.0/16", "10.244.0.0/24"));
    let report = steady_report(&project);
    assert_eq!(items(&report["problems"]).count(), 2, "{report}");
    let errors = items(&report["findings"]).filter(|own| own["severity"] == "error");
    let files: Vec<_> = errors.map(|own| &own["location"]["file"]).collect();
    assert_eq!(files, ["later/main.tf"]);
}

/// Fails unless the pod range is read as one that is too small, with this many problems.
fn assert_proved(project: &Project, problems: usize) {
    let report = capped(project, &["check", "--format", "json"]).json();
    assert_eq!(items(&report["problems"]).count(), problems, "{:.2000}", report.to_string());
    assert!(items(&report["findings"]).any(|own| own["rule"] == "pod-range-too-small"));
}

#[test]
fn an_object_at_the_limit_is_read_whatever_its_values() {
    let project = healthy();
    let table = object(10_000, "\"k@\" = @ == 0 ? \"\" : \"10.244.0.0/24\" # a = b\n");
    pods(&project, &format!("{table}.k9999"), "");
    assert_proved(&project, 0);
}

#[test]
fn the_blocks_of_a_file_share_its_limit_on_keys() {
    let project = healthy();
    let tables = numbered(60, &format!("locals {{\nt@ = {}\n}}\n", object(1500, "k@=1,")));
    pods(&project, "local.t59.k0", &tables);
    assert_refused(&project, "10000 object keys");
    let report = capped(&project, &["check", "--format", "json"]).json();
    assert!(report["undecided"].to_string().contains("pods.tf cannot be read"), "{report}");
}

#[test]
fn very_wide_blocks_are_overridden_and_read() {
    let project = healthy();
    let wide = numbered(20_000, "a@ = 1\nb@ {}\n");
    let declarations = format!("resource \"x\" \"wide\" {{\n{wide}}}\nlocals {{\nold = 1\n}}");
    pods(&project, "merge(x.wide, {})[local.old]", &declarations);
    let changes = numbered(20_000, "resource \"x\" \"wide\" { b7 = @ }\nlocals { old = @ }\n");
    let last = "resource \"x\" \"wide\" { b7 = \"10.244.0.0/24\" }\nlocals { old = \"b7\" }\n";
    project.write("override.tf", changes + last);
    assert_proved(&project, 0);
}

#[test]
fn many_misspelt_arguments_do_not_cost_the_verdict() {
    let project = healthy();
    project.write("m/main.tf", numbered(3000, "variable \"setting_@\" { default = 1 }\n"));
    let call = format!("module \"m\" {{\nsource = \"./m\"\n{}}}", numbered(3000, "seting_@ = 1\n"));
    pods(&project, "\"10.244.0.0/24\"", &call);
    assert_proved(&project, 3000);
}

#[test]
fn a_misspelt_name_in_a_long_loop_is_one_problem_with_its_hint() {
    let project = healthy();
    let settings = format!("locals {{\n{}}}", numbered(100, "setting_@ = 1\n"));
    pods(&project, "[for n in range(1000) : local.seting_7][0]", &settings);
    let report = capped(&project, &["check", "--format", "json"]).json();
    let messages: Vec<_> = items(&report["problems"]).map(|own| &own["message"]).collect();
    assert_eq!(messages, ["local.seting_7 is not declared; did you mean `setting_7`?"]);
}

#[test]
fn a_module_that_calls_itself_is_refused() {
    assert_refused(healthy().write("a.tf", r#"module "a" { source = "./" }"#), "calls itself");
}

#[test]
fn nothing_holds_of_a_value_that_was_cut_short() {
    let undecided = |expression: &str| {
        let project = healthy();
        pods(&project, &format!(r#"{expression} ? "10.244.0.0/16" : "10.245.0.0/16""#), LARGE);
        let report = capped(&project, &["check", "--format", "json"]).json();
        items(&report["undecided"]).any(|own| own["rule"] == "pod-range-overlap")
    };
    assert!(!undecided("can(local.list)"));
    assert!(undecided("can([for n in local.list : local.text == local.text])"));
    assert!(undecided(r#"can(indent(999999999, "\n"))"#));
}
