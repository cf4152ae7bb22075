//! Fills in the answers of a table of expressions, with one `apply` for them all.
//!
//! A case ends with a marker and its answer: `#=` when seaworthy agrees, `#?` when it leaves the
//! value unknown, and `#!` for a documented difference. The answer is `error`, or the value in
//! JSON, followed by its type unless the value shows that.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use super::apply;
use crate::oracles::Sandbox;

pub(super) fn answer(table: &str, sandbox: &Sandbox) -> Result<String> {
    let questions = questions(table);
    // A marker starts a comment, so a question can be pasted as it is.
    let attempts: Vec<_> =
        questions.iter().map(|question| format!("try([\n{question}\n], []),\n")).collect();
    let output = format!(
        "output \"answers\" {{\n  sensitive = true\n  value = [\n{}]\n}}\n",
        attempts.concat()
    );
    fs::write(sandbox.root().join("questions.tf"), output)?;
    let outputs = apply(sandbox, &[])?;
    let answered = questions.iter().enumerate().map(|(position, question)| {
        let attempt = outputs["answers"]["value"].get(position).context("an answer is missing")?;
        let answer = match attempt.get(0) {
            None => "error".to_owned(),
            Some(plain @ (Value::Bool(_) | Value::Number(_) | Value::String(_))) => {
                plain.to_string()
            }
            Some(value) => format!("{value} {}", outputs["answers"]["type"][1][position][1][0]),
        };
        Ok(format!("{question} {answer}\n"))
    });
    answered.collect()
}

/// Each case up to and including its marker, with the comments above it.
fn questions(table: &str) -> Vec<String> {
    let (mut questions, mut pending) = (Vec::new(), String::new());
    for line in table.split_inclusive('\n') {
        match ["#=", "#?", "#!"].iter().find_map(|marker| line.find(marker)) {
            Some(marker) => questions.push(std::mem::take(&mut pending) + &line[..marker + 2]),
            None => pending.push_str(line),
        }
    }
    questions
}
