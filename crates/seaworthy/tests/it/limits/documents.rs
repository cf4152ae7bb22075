use std::fs::File;

use super::{Excess, assert_all_refused};
use crate::project::Project;

const NESTING: &str = "Nesting in JSON and YAML";
const ALIASES: &str = "What YAML aliases copy";

pub(super) const EXCESSES: &[Excess] = &[
    ("A file, or standard input", |own| {
        File::create(own.path().join("a.tf")).unwrap().set_len(65 << 20).unwrap();
    }),
    ("A file, or standard input", |own| {
        File::create(own.path().join("a.yaml")).unwrap().set_len(65 << 20).unwrap();
    }),
    ("`seaworthy.toml`", |own| _ = own.write("seaworthy.toml", " ".repeat(3 << 20))),
    (NESTING, |own| manifest(own, &"[".repeat(100_000))),
    (NESTING, |own| manifest(own, &format!("\n{}a", "- ".repeat(10_000)))),
    (NESTING, |own| variables(own, &"[".repeat(100_000))),
    ("Values in JSON", |own| variables(own, &format!("[{}", ",".repeat(4 << 20)))),
    ("Keys and values in YAML", |own| manifest(own, &format!("[[{}]]", "1,".repeat(3 << 20)))),
    ("Keys and values in YAML", |own| {
        let text = "x".repeat(3 << 20);
        manifest(own, &format!("{}{text}{}", "&a [".repeat(100), "]".repeat(100)));
    }),
    (ALIASES, |own| {
        let levels = (0..12).map(|at| format!("&a{} [{}]", at + 1, format!("*a{at},").repeat(9)));
        manifest(own, &format!("[&a0 x, {}]", levels.collect::<Vec<_>>().join(", ")));
    }),
    (ALIASES, |own| {
        manifest(own, &format!("[&a {}, {}]", "x".repeat(100_000), "*a,".repeat(90_000)));
    }),
];

fn manifest(project: &Project, data: &str) {
    let head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}";
    project.write("a.yaml", format!("{head}\ndata: {data}"));
}

fn variables(project: &Project, value: &str) {
    project.write("terraform.tfvars.json", format!(r#"{{"a": {value}}}"#));
}

#[test]
fn documents_past_a_limit_are_refused() {
    assert_all_refused(EXCESSES);
}
