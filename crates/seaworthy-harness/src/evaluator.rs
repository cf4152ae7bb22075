//! An input is one expression, or the files of a project.

use std::hint::black_box;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use seaworthy_read::Request;
use seaworthy_terraform::{Evaluator, Loader, NoProviders, RootSettings};

use crate::files::{Files, pack, unpack};
use crate::{run, seeds};

const LANGUAGE: &str = "crates/seaworthy-terraform/tests/language";

/// What the seeds refer to: known, unknown and sensitive values.
const DECLARATIONS: &str = r#"
variable "name" { default = "Wörld" }
variable "empty" { default = "" }
variable "two" { default = 2 }
variable "yes" { default = true }
variable "names" { default = ["a", "b"] }
variable "tags" { default = { a = "x" } }
variable "unset" {}
variable "secret" {
  default   = "hunter2"
  sensitive = true
}
resource "cloud_thing" "a" { size = 1 }
locals {
  a    = cloud_thing.a.id
  b    = "${local.a}/x"
  name = "Rg-${var.unset}"
  both = toset([local.a, local.b])
}
"#;

static BESIDE: LazyLock<Files> = LazyLock::new(|| {
    let mut files = seeds::folder(&format!("{LANGUAGE}/setting"));
    files.retain(|name, _| name.starts_with("files/"));
    files
});

pub(crate) fn run(input: &[u8]) -> bool {
    let (expression, files) = unpack(input);
    if files.is_empty() {
        return evaluate(&String::from_utf8_lossy(&expression));
    }
    let request = Request { wants_details: true, ..run::request() };
    run::check(&run::sources(&files), &request).problems.is_empty()
}

fn evaluate(expression: &str) -> bool {
    let sources = run::sources(&BESIDE);
    let text = format!("{DECLARATIONS}output \"it\" {{\nvalue = (\n{expression}\n)\n}}\n");
    let file = sources.add_text("main.tf", text);
    let loader = Arc::new(Loader::new(sources, None));
    let root = loader.module_of_text(Path::new(run::FOLDER), &file);
    let is_sound = root.problems().is_empty();
    let evaluator = Evaluator::new(loader, root, RootSettings::default(), Rc::new(NoProviders));
    for (_, value) in evaluator.outputs() {
        black_box(evaluator.expanded(&value));
    }
    is_sound
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let tables = seeds::with_extension(seeds::folder(LANGUAGE), &["txt"]);
    let tables = tables.values().map(|table| String::from_utf8_lossy(table));
    let expressions = tables.flat_map(|table| expressions(&table));
    let roots = ["json", "modules", "overrides", "precedence", "repetition", "types"]
        .map(|name| seeds::folder(&format!("{LANGUAGE}/roots/{name}")));
    let projects = seeds::cases().into_iter().chain(roots);
    let projects = projects.map(|own| seeds::with_extension(own, &["tf", "tfvars", "tftpl"]));
    seeds::distinct(expressions.chain(projects.map(|files| pack(&files))))
}

/// Each ends at the marker before its answer.
fn expressions(table: &str) -> Vec<Vec<u8>> {
    let (mut expressions, mut above) = (Vec::new(), String::new());
    for line in table.split_inclusive('\n') {
        let end = ["#=", "#?", "#!"].into_iter().find_map(|marker| line.find(marker));
        above.push_str(&line[..end.unwrap_or(line.len())]);
        expressions.extend(end.map(|_| std::mem::take(&mut above).into_bytes()));
    }
    expressions
}
