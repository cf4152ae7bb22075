//! Compares with the answers that `cargo xtask conformance` records from the real programs.

use std::fs;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use seaworthy_terraform::{
    Evaluator, Kind, Marks, NoProviders, Refinement, RootSettings, Type, Value, function_names,
};
use serde_json::{Value as Json, json};

use crate::support::{Case, cases, evaluate, loader, read, table};

fn listed(folder: &str) -> Vec<PathBuf> {
    loader(&cases()).sources().list(&cases().join(folder)).expect("a folder of cases")
}

/// Evaluates every case, and fails with those that `fault` finds a fault in.
fn check_tables(with_variables: bool, fault: impl Fn(&Case, &Value, bool) -> Option<String>) {
    let folder = cases().join("setting");
    let (loader, declarations) = (loader(&folder), read(&folder.join("main.tf")));
    let mut settings =
        RootSettings { workspace: Some("default".into()), ..RootSettings::default() };
    if with_variables {
        settings.assignments.add_automatic_files(&loader, &folder);
    }
    let all = listed("expressions").into_iter().flat_map(|path| table(&path));
    let chosen: Vec<_> =
        all.filter(|case| with_variables || case.expression.contains("var.")).collect();
    let faults = chosen.iter().filter_map(|case| {
        let (value, evaluator) =
            evaluate(&loader, &declarations, &case.expression, settings.clone(), NoProviders);
        let ours = fault(case, &value, !evaluator.problems().is_empty())?;
        Some(format!("{}\n  recorded: {}\n  ours:     {ours}", case.expression.trim(), case.answer))
    });
    let faults: Vec<_> = faults.collect();
    assert!(
        faults.is_empty(),
        "{}\n{} of {} differ",
        faults.join("\n"),
        faults.len(),
        chosen.len()
    );
    println!(
        "{} expressions are as recorded, {} their variables",
        chosen.len(),
        if with_variables { "with" } else { "without" }
    );
}

#[test]
fn expressions_give_the_same_value_and_type() {
    check_tables(true, |case, value, failed| {
        let ours = match (to_json(value), &value.kind) {
            _ if failed => "error".into(),
            (None, _) => "unknown".into(),
            (Some(plain), Kind::Bool(_) | Kind::Number(_) | Kind::String(_)) => plain.to_string(),
            (Some(json), _) => format!("{json} {}", type_to_json(&value.type_of())),
        };
        let expected = match case.marker {
            "#?" => ours == "unknown",
            "#!" => ours != case.answer,
            _ => ours == case.answer,
        };
        (!expected).then_some(ours)
    });
}

#[test]
fn what_is_known_without_the_variables_holds_with_them() {
    check_tables(false, |case, value, failed| {
        let real = serde_json::Deserializer::from_str(&case.answer).into_iter().next()?.ok()?;
        (failed || !may_become(value, &real)).then(|| format!("{:?}", to_json(value).ok_or(failed)))
    });
}

#[test]
fn layouts_hold_with_carriage_returns() {
    let folder = cases().join("setting");
    let (loader, declarations) = (loader(&folder), read(&folder.join("main.tf")));
    let answer = |expression: &str| {
        let mut settings = RootSettings::default();
        settings.assignments.add_automatic_files(&loader, &folder);
        let (value, _) = evaluate(&loader, &declarations, expression, settings, NoProviders);
        to_json(&value).expect("a known value").to_string().replace("\\r", "")
    };
    for Case { expression, .. } in table(&cases().join("expressions/layouts.txt")) {
        assert_eq!(answer(&expression.replace('\n', "\r\n")), answer(&expression));
    }
}

#[test]
fn roots_give_the_same_outputs() {
    for root in listed("roots") {
        let loader = loader(&root);
        let mut settings = RootSettings::default();
        let environment = fs::read_to_string(root.join("environment.txt")).unwrap_or_default();
        for (name, text) in
            environment.lines().filter_map(|line| line.strip_prefix("TF_VAR_")?.split_once('='))
        {
            settings.assignments.add_text(name, loader.sources().add_text(name, text));
        }
        settings.assignments.add_automatic_files(&loader, &root);
        let evaluator = Evaluator::new(
            Arc::clone(&loader),
            loader.module(&root),
            settings,
            Rc::new(NoProviders),
        );
        let outputs = to_json(&evaluator.expanded(&Value::object(evaluator.outputs())));
        assert_eq!(evaluator.problems(), [], "{}", root.display());
        assert_eq!(outputs, read(&root.join("outputs.json")).parse().ok(), "{}", root.display());
    }
}

#[test]
fn every_function_of_the_real_programs_is_built_in() {
    let built_in = function_names().into_iter().filter(|name| !name.starts_with("provider::"));
    assert_eq!(
        built_in.collect::<Vec<_>>(),
        read(&cases().join("functions.txt")).lines().collect::<Vec<_>>()
    );
}

#[test]
fn every_function_has_a_case() {
    let cases: Vec<_> = listed("expressions").iter().flat_map(|path| table(path)).collect();
    let before_calls = cases.iter().flat_map(|case| case.expression.rsplit('(').skip(1));
    let is_in_name = |each: char| each.is_alphanumeric() || "_:".contains(each);
    let called: Vec<_> =
        before_calls.filter_map(|text| text.rsplit(|each| !is_in_name(each)).next()).collect();
    let mut untried = function_names();
    untried.retain(|name| !called.contains(name));
    assert_eq!(untried, [""; 0]);
}

fn to_json(value: &Value) -> Option<Json> {
    Some(match &value.kind {
        Kind::Null(_) => Json::Null,
        Kind::Bool(truth) => json!(truth),
        // Terraform drops the sign of a zero on the way to its outputs.
        Kind::Number(number) if number.is_zero() => json!(0),
        Kind::Number(number) => number.to_string().parse().ok()?,
        Kind::String(text) => json!(text.as_str()?),
        Kind::List(list) => list.items().iter().map(to_json).collect::<Option<_>>()?,
        Kind::Map(map) if map.rest().is_none() => {
            let entries = map
                .entries()
                .iter()
                .map(|entry| Some((entry.key.as_str()?, to_json(&entry.value)?)));
            entries.collect::<Option<_>>()?
        }
        Kind::Map(_) | Kind::Handle(_) | Kind::Unknown(_) => return None,
    })
}

fn type_to_json(of: &Type) -> Json {
    match of {
        Type::Any => json!("dynamic"),
        Type::Bool => json!("bool"),
        Type::Number => json!("number"),
        Type::String => json!("string"),
        Type::List(element) => json!(["list", type_to_json(element)]),
        Type::Set(element) => json!(["set", type_to_json(element)]),
        Type::Map(element) => json!(["map", type_to_json(element)]),
        Type::Tuple(items) => json!(["tuple", items.iter().map(type_to_json).collect::<Json>()]),
        Type::Object(attributes) => {
            let attributes =
                attributes.iter().map(|own| (own.name.spelling(), type_to_json(&own.of)));
            json!(["object", attributes.collect::<Json>()])
        }
    }
}

/// Whether filling in the unknowns of `value` can give `real`.
fn may_become(value: &Value, real: &Json) -> bool {
    match (&value.kind, real) {
        (Kind::Unknown(unknown), Json::Null) => !unknown.is(Refinement::NotNull),
        (Kind::Unknown(unknown), _) => real != "" || !unknown.is(Refinement::NotEmpty),
        // An unknown has no type, so it cannot make a string of the number beside it.
        (_, Json::String(real)) => value
            .to_text()
            .is_some_and(|text| !matches!(text.equals(&real.as_str().into()), Ok(false))),
        (Kind::List(list), Json::Array(real)) => {
            let items = list.items();
            let contents_fit = if value.marks.has(Marks::UNORDERED) {
                items.iter().all(|item| real.iter().any(|real| may_become(item, real)))
                    && real.iter().all(|real| items.iter().any(|item| may_become(item, real)))
            } else {
                items.iter().zip(real).all(|(item, real)| may_become(item, real))
            };
            contents_fit && (items.len() == real.len() || value.marks.has(Marks::COLLAPSIBLE))
        }
        (Kind::Map(map), Json::Object(real)) => {
            let mut named =
                map.entries().iter().filter_map(|entry| Some((entry.key.as_str()?, &entry.value)));
            let closed = map.rest().is_none() && named.clone().count() == map.entries().len();
            (!closed || map.entries().len() == real.len())
                && named
                    .all(|(key, value)| real.get(key).is_some_and(|real| may_become(value, real)))
        }
        _ => to_json(value).as_ref() == Some(real),
    }
}
