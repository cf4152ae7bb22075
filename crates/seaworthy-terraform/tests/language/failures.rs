//! A failure is reported once, stays local and tells no secret.

use std::rc::Rc;
use std::sync::Arc;

use seaworthy_terraform::{Evaluator, NoProviders, RootSettings};

use crate::support::{cases, check_beyond, loader};

/// The outputs of a root that are known, and the messages of all its problems.
fn outcome(root: &str) -> (Vec<String>, Vec<String>) {
    let loader = loader(&cases());
    let module = loader.module_of_text(&cases(), &loader.sources().add_text("main.tf", root));
    let evaluator =
        Evaluator::new(loader, Arc::clone(&module), RootSettings::default(), Rc::new(NoProviders));
    let known = evaluator.outputs().into_iter().filter(|(_, value)| value.is_known());
    let known = known.map(|(name, _)| name.to_owned()).collect();
    let problems = module.problems().iter().cloned().chain(evaluator.problems());
    (known, problems.map(|problem| problem.message).collect())
}

/// Asserts that an output of `expression` fails with `words`, and that one before it does not.
fn assert_fails_alone(declarations: &str, expression: &str, words: &str) {
    let (known, problems) = outcome(&format!(
        "{declarations}\noutput \"sound\" {{ value = 1 }}\noutput \"broken\" {{ value = {expression} }}\n"
    ));
    assert_eq!(known, ["sound"]);
    assert!(matches!(problems.as_slice(), [only] if only.contains(words)), "{problems:?}");
}

/// Locals from `l0` to `l{length}`, each made by `link` from the name of the one before.
fn chain(length: usize, link: fn(&str) -> String) -> String {
    let links = (0..length).map(|at| format!("l{} = {}", at + 1, link(&format!("local.l{at}"))));
    format!("locals {{\nl0 = \"a\"\n{}\n}}", links.collect::<Vec<_>>().join("\n"))
}

#[test]
fn messages_name_the_fault_and_no_secret() {
    check_beyond("failures.txt", |case, _, evaluator| match evaluator.problems().as_slice() {
        [only] if only.message.contains(&case.answer) && !only.message.contains("hunter2") => {
            case.answer.clone()
        }
        other => format!("{other:?}"),
    });
}

#[test]
fn a_cycle_is_named() {
    assert_fails_alone(
        "locals {\na = local.b\nb = [local.a]\n}",
        "local.a",
        "local.a -> local.b -> local.a",
    );
}

#[test]
fn a_syntax_error_costs_only_its_block() {
    assert_fails_alone("locals {\n  a = [1,, 2]\n}", "local.a", "syntax error");
}

#[test]
fn an_endless_chain_of_references_is_cut() {
    assert_fails_alone(&chain(10_001, str::to_owned), "local.l10001", "limit of 10000 values");
}

#[test]
fn a_value_that_keeps_doubling_is_cut() {
    assert_fails_alone(
        &chain(30, |before| format!("[{before}, {before}]")),
        "local.l30",
        "limit of 32 MiB",
    );
}

#[test]
fn a_value_that_keeps_nesting_is_cut() {
    assert_fails_alone(
        &chain(300, |before| format!("[{before}]")),
        "local.l300",
        "limit of 256 levels",
    );
}

#[test]
fn loops_within_loops_are_cut() {
    let loops =
        r#""%{for a in local.r}%{for b in local.r}%{for c in local.r}%{endfor}%{endfor}%{endfor}""#;
    assert_fails_alone("locals { r = range(1000) }", loops, "million steps");
}

#[test]
fn a_huge_count_is_cut() {
    assert_fails_alone("resource \"a\" \"b\" { count = 1e9 }", "a.b", "limit of 25000 instances");
}
