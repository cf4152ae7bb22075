//! Holds the admission engines to an API server, to OPA, and to the public test sets.

mod opa;
mod pods;
mod server;
pub(crate) mod sets;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use seaworthy_admission::{Literal, sample};
use seaworthy_model::kubernetes::{Content, Object, Tree};
use serde_json::Value;

use crate::workspace;

const POLICIES: &str = "crates/seaworthy-admission/tests/policies";
/// How a value that only the cluster knows is spelled in JSON.
const UNKNOWN: &str = "(unknown)";

pub(crate) fn compare() -> Result<()> {
    let policies = objects(&workspace::path(POLICIES).join("rego.yaml"))?;
    let tally = opa::compare(policies, 300)?;
    tally.finish("Rego verdicts agree with OPA")?;
    server::compare()
}

fn trees(path: &Path) -> Result<Vec<Tree>> {
    sample::trees(&workspace::read(path)?)
        .map_err(|problem| anyhow!("{}: {}", path.display(), problem.message))
}

fn objects(path: &Path) -> Result<Vec<Object>> {
    Ok(trees(path)?.into_iter().map(sample::object).collect())
}

fn object(value: &Value) -> Result<Object> {
    let anywhere = sample::trees("a: b").ok().and_then(|mut all| all.pop()).context("no YAML")?;
    Ok(sample::object(value.at(anywhere.span)))
}

fn json(tree: &Tree) -> Value {
    match &tree.content {
        Content::Null => Value::Null,
        Content::Bool(flag) => (*flag).into(),
        Content::Integer(number) => (*number).into(),
        Content::Float(number) => (*number).into(),
        Content::Text(text) => (**text).into(),
        Content::List(items) => items.iter().map(json).collect(),
        Content::Map(members) => members.iter().map(|(key, own)| (&**key, json(own))).collect(),
        Content::Unknown(_) => UNKNOWN.into(),
    }
}

#[derive(Default)]
struct Tally {
    right: usize,
    undecided: Vec<String>,
    wrong: Vec<String>,
}

impl Tally {
    fn count(&mut self, is_right: bool, describe: impl FnOnce() -> String) {
        if is_right {
            self.right += 1;
        } else {
            self.wrong.push(describe());
        }
    }

    fn total(&self) -> usize {
        self.right + self.undecided.len() + self.wrong.len()
    }

    /// Prints the figures, and fails unless every case is right.
    fn finish(self, what: &str) -> Result<()> {
        self.finish_allowing(what, 0)
    }

    fn finish_allowing(self, what: &str, undecided: usize) -> Result<()> {
        self.undecided.iter().take(20).for_each(|case| println!("undecided: {case}"));
        self.wrong.iter().take(8).for_each(|case| println!("wrong: {case}"));
        let (wrong, open) = (self.wrong.len(), self.undecided.len());
        println!("{} of {} {what} ({open} undecided, {wrong} wrong)", self.right, self.total());
        ensure!(self.right > 0 && wrong == 0 && open <= undecided, "too few {what}");
        Ok(())
    }
}
